package lower

import (
	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/schema"
)

// Outline is a field as it appears in the response, with its fragments merged and what is skipped left out.
type Outline struct {
	*ast.Field
	Children []Outline
}

// Outlines are the root fields of a valid operation.
func Outlines(schema *schema.Schema, operation *ast.OperationDefinition, variables *Variables) []Outline {
	return newLowerer(schema, variables).outlines(operation.SelectionSet)
}

func (l *lowerer) outlines(set ast.SelectionSet) (fields []Outline) {
	for _, s := range l.collect(set, nil) {
		fields = append(fields, Outline{s.Field, l.outlines(s.children)})
	}
	return fields
}
