package lower

import (
	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/schema"
	"qis/query"
)

// Sketch lowers all that a valid operation may read, with placeholders for its variables.
// The tree shows what the operation uses, and is not for running.
func Sketch(schema *schema.Schema, operation *ast.OperationDefinition) *Lowered {
	// A comparison needs its variable, while first and last exclude each other.
	var sketch *Lowered
	for _, withOptional := range []bool{true, false} {
		variables := &Variables{definitions: operation.VariableDefinitions, placeholders: true}
		for _, definition := range operation.VariableDefinitions {
			var value input
			if definition.DefaultValue != nil {
				value, _ = (&coercer{schema: schema.Schema, variables: variables}).coerce(definition.DefaultValue, definition.Type) // it is valid
			}
			if !value.present() && (withOptional || definition.Type.NonNull) {
				value = placeholder(schema.Schema, definition.Type)
			}
			variables.values = append(variables.values, value)
		}
		lowered, err := Operation(schema, operation, variables)
		if err == nil {
			return lowered
		}
		if sketch == nil {
			sketch = lowered
		}
	}
	return sketch
}

// placeholder is a value that names no column of its own: an input object or a list of them is empty.
func placeholder(schema *ast.Schema, t *ast.Type) input {
	value := input{given: true}
	if kind, isScalar := kinds[t.Name()]; isScalar {
		value.expr = query.Param{Of: kind.Type(), IsSet: t.Elem != nil}
	} else if options := schema.Types[t.Name()].EnumValues; len(options) > 0 && t.Elem == nil {
		value.word = options[0].Name
	}
	return value
}

// undecided reports whether a sketch must take both ways of a @skip or @include.
func (l *lowerer) undecided(directive *ast.Directive) bool {
	return l.variables.placeholders && directive.Arguments.ForName("if").Value.Kind == ast.Variable
}
