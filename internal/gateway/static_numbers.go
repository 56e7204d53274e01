package gateway

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
)

// exactNumbers holds a request's variables. It moves the numbers in JSON literals among them,
// since gqlgen would round a literal to a float, or panic on a long one.
type exactNumbers map[string]any

// field is a copy of a static field with its numbers moved. The document is shared, and stays as it is.
func (variables exactNumbers) field(field *ast.Field) *ast.Field {
	moved := *field
	moved.Arguments = slices.Clone(field.Arguments)
	for i, argument := range field.Arguments {
		moved.Arguments[i] = &ast.Argument{Name: argument.Name, Value: variables.value(argument.Value, false), Position: argument.Position}
	}
	moved.SelectionSet = variables.selections(field.SelectionSet)
	return &moved
}

func (variables exactNumbers) selections(set ast.SelectionSet) ast.SelectionSet {
	moved := slices.Clone(set)
	for i, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			moved[i] = variables.field(selection)
		case *ast.InlineFragment:
			fragment := *selection
			fragment.SelectionSet = variables.selections(selection.SelectionSet)
			moved[i] = &fragment
		}
	}
	return moved
}

// document is a copy with the numbers of its fragments moved. gqlgen finds those by name.
func (variables exactNumbers) document(document *ast.QueryDocument) *ast.QueryDocument {
	moved := *document
	moved.Fragments = nil
	for _, definition := range document.Fragments {
		fragment := *definition
		fragment.SelectionSet = variables.selections(definition.SelectionSet)
		moved.Fragments = append(moved.Fragments, &fragment)
	}
	return &moved
}

func (variables exactNumbers) value(value *ast.Value, inJSON bool) *ast.Value {
	moved := *value
	inJSON = inJSON || value.Definition != nil && value.Definition.Name == "JSON"
	if inJSON && (value.Kind == ast.IntValue || value.Kind == ast.FloatValue) {
		moved.Kind, moved.Raw = ast.Variable, strconv.Itoa(len(variables)) // no real variable starts with a digit
		variables[moved.Raw] = json.Number(value.Raw)
	}
	moved.Children = slices.Clone(value.Children)
	for i, child := range value.Children {
		moved.Children[i] = &ast.ChildValue{Name: child.Name, Value: variables.value(child.Value, inJSON)}
	}
	return &moved
}
