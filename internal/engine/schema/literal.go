package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// Literal writes a value, as encoding/json decodes it with UseNumber, as a GraphQL literal.
func Literal(value any) *ast.Value {
	switch value := value.(type) {
	case nil:
		return &ast.Value{Kind: ast.NullValue, Raw: "null"}
	case string:
		return &ast.Value{Kind: ast.StringValue, Raw: value}
	case bool:
		return &ast.Value{Kind: ast.BooleanValue, Raw: fmt.Sprint(value)}
	case json.Number:
		if strings.ContainsAny(string(value), ".eE") {
			return &ast.Value{Kind: ast.FloatValue, Raw: string(value)}
		}
		return &ast.Value{Kind: ast.IntValue, Raw: string(value)}
	case []any:
		list := &ast.Value{Kind: ast.ListValue}
		for _, item := range value {
			list.Children = append(list.Children, &ast.ChildValue{Value: Literal(item)})
		}
		return list
	case map[string]any:
		object := &ast.Value{Kind: ast.ObjectValue}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			object.Children = append(object.Children, &ast.ChildValue{Name: name, Value: Literal(value[name])})
		}
		return object
	}
	return Literal(json.Number(fmt.Sprint(value))) // one of Go's own numbers
}
