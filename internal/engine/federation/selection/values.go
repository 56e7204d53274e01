package selection

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/published"
	"qis/query/scalar"
	"qis/versioning/repair"
)

// Argument is one that a field is given. A service gets it as a variable, so no client's text is ever part of a query.
type Argument struct {
	// Name is the graph's.
	Name string
	Uses []repair.Use

	value *ast.Value
	// api is nil for a constant in a subgraph's schema, which needs no fitting.
	api               *published.API
	published, wanted *ast.Type
}

// Unknown stands for the value of a variable in an operation that is only being graded.
type Unknown struct{}

func (a *Argument) String() string { return a.Name + ":" + a.value.String() }

func signature(arguments []*Argument) string {
	texts := make([]string, len(arguments))
	for i, argument := range arguments {
		texts[i] = argument.String()
	}
	slices.Sort(texts)
	return strings.Join(texts, " ")
}

func (b *Builder) argument(a Argument) *Argument {
	identity := fmt.Sprint(&a, " ", a.published, " ", a.wanted)
	if len(a.Uses) > 0 {
		identity += fmt.Sprint(" ", a.Uses[0].ID())
	}
	if b.arguments[identity] == nil {
		b.arguments[identity] = &a
	}
	return b.arguments[identity]
}

func (b *Builder) constant(given *ast.Argument) *Argument {
	return b.argument(Argument{Name: given.Name, value: given.Value})
}

// Append appends the argument's JSON for some variables. Its error says what the service no longer takes.
func (a *Argument) Append(dst []byte, variables map[string]any) ([]byte, error) {
	value, _ := valueOf(a.value, variables)
	if a.api == nil {
		return appendJSON(dst, value)
	}
	return fitter{a.api}.value(dst, value, a.published, a.wanted)
}

// Constant is a literal with no variables as JSON would decode it, with every digit of its numbers.
func Constant(literal *ast.Value) any {
	value, _ := valueOf(literal, nil)
	return value
}

// valueOf is false for a variable that was not given.
func valueOf(literal *ast.Value, variables map[string]any) (value any, present bool) {
	switch literal.Kind {
	case ast.Variable:
		value, present = variables[literal.Raw]
		return value, present
	case ast.NullValue:
		return nil, true
	case ast.IntValue, ast.FloatValue:
		return json.Number(literal.Raw), true
	case ast.BooleanValue:
		return literal.Raw == "true", true
	case ast.ListValue:
		items := make([]any, len(literal.Children))
		for i, child := range literal.Children {
			items[i], _ = valueOf(child.Value, variables)
		}
		return items, true
	case ast.ObjectValue:
		members := map[string]any{}
		for _, child := range literal.Children {
			if member, present := valueOf(child.Value, variables); present {
				members[child.Name] = member
			}
		}
		return members, true
	default:
		return literal.Raw, true
	}
}

func appendJSON(dst []byte, value any) ([]byte, error) {
	switch value := value.(type) {
	case string:
		dst, _ = scalar.AppendJSONString(dst, scalar.Value(value))
		return dst, nil
	case json.Number:
		return append(dst, value...), nil
	}
	text, err := json.Marshal(value)
	return append(dst, text...), err
}

// fitter writes a value that is valid for a type of the API as one that is valid for a type of the graph.
type fitter struct{ api *published.API }

func (f fitter) value(dst []byte, value any, given, wanted *ast.Type) ([]byte, error) {
	if _, unknown := value.(Unknown); unknown {
		return dst, nil
	}
	from, to := given.Name(), wanted.Name()
	target := f.api.Graph.Type(to)
	switch {
	case value == nil && wanted.NonNull:
		return nil, fmt.Errorf("it is now %s, which takes no null", wanted)
	case value == nil:
		return append(dst, "null"...), nil
	case given.Elem != nil && wanted.Elem != nil:
		return f.list(dst, value, given.Elem, wanted.Elem)
	case wanted.Elem != nil: // one value is a list of one
		return f.value(dst, value, given, wanted.Elem)
	case given.Elem != nil:
	case target != nil && target.Kind == ast.InputObject:
		if members, isObject := value.(map[string]any); isObject && f.api.Type(from) != nil && f.api.Type(from).Kind == ast.InputObject {
			return f.object(dst, members, f.api.Type(from), target)
		}
	case target != nil && target.Kind == ast.Enum:
		if name, _ := value.(string); target.EnumValues.ForName(name) == nil || from != to {
			return nil, fmt.Errorf("%s no longer has the value %v", from, value)
		}
		return appendJSON(dst, value)
	case from == "ID" && to == "String":
		return appendJSON(dst, fmt.Sprint(value))
	case from == to, from == "Int" && (to == "Float" || to == "ID"), from == "String" && to == "ID":
		return appendJSON(dst, value)
	}
	return nil, fmt.Errorf("it has changed from %s to %s", given, wanted)
}

func (f fitter) list(dst []byte, value any, given, wanted *ast.Type) (_ []byte, err error) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if dst, err = f.value(dst, item, given, wanted); err != nil {
			return nil, err
		}
	}
	return append(dst, ']'), nil
}

func (f fitter) object(dst []byte, members map[string]any, given *ast.Definition, wanted *compose.Type) (_ []byte, err error) {
	var written []string
	dst = append(dst, '{')
	for _, member := range slices.Sorted(maps.Keys(members)) {
		name := f.api.InputName(given.Name, member)
		field := wanted.Fields.ForName(name)
		switch {
		case field == nil:
			return nil, fmt.Errorf("the input field %s.%s was removed", given.Name, member)
		case slices.Contains(written, name):
			return nil, fmt.Errorf("two versions of the input field %s.%s are given", given.Name, name)
		case written != nil:
			dst = append(dst, ',')
		}
		written = append(written, name)
		dst = append(append(append(dst, '"'), name...), `":`...)
		if dst, err = f.value(dst, members[member], given.Fields.ForName(member).Type, field.Type); err != nil {
			return nil, fmt.Errorf("%s: %w", member, err)
		}
	}
	for _, field := range wanted.Fields {
		if field.Type.NonNull && field.DefaultValue == nil && !slices.Contains(written, field.Name) {
			return nil, fmt.Errorf("the input field %s.%s is now required", given.Name, field.Name)
		}
	}
	return append(dst, '}'), nil
}
