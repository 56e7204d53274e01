package lower

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator/core"

	"qis/catalog"
	"qis/internal/engine/federation/published"
	"qis/internal/engine/schema"
	"qis/query"
	"qis/query/scalar"
)

// input is a coerced value. The zero input is one that was not given.
type input struct {
	given, null bool
	// expr is a scalar, or a set for a list of scalars.
	expr query.Expr
	// word is the name of an enum value, or true or false.
	word string
	// items are those of a list, or the values of an object's members, whose names are beside them.
	items []input
	names []string
	// unordered marks an object that came as JSON, where the order of members means nothing.
	unordered bool
	at        *ast.Position
	// misfit, on a variable, says why only a service can take it.
	misfit *gqlerror.Error
}

func (in input) present() bool { return in.given && !in.null }

// member is a field of an object. It is the zero input where that was not given.
func (in input) member(name string) input {
	if i := slices.Index(in.names, name); i >= 0 {
		return in.items[i]
	}
	return input{}
}

// coercer applies GraphQL's rules for input, to literals and variables alike.
type coercer struct {
	schema    *ast.Schema
	variables *Variables
	// validating accepts any variable, since none has a value yet.
	validating bool
	// fromJSON says that the value is a variable's. Its scalars become arguments, and the rest goes in the shape.
	fromJSON bool
	depth    int
	// forService says that the value goes to a service, which alone knows what its scalars take.
	forService bool
	// misfit is the first value that qis would refuse, in a scalar that it shares with a service.
	misfit *gqlerror.Error
}

var kinds = func() map[string]catalog.Kind {
	byName := map[string]catalog.Kind{"ID": catalog.String, schema.AnyScalar: catalog.JSON}
	for _, kind := range catalog.Kinds() {
		byName[kind.String()] = kind
	}
	return byName
}()

func (c *coercer) shape(parts ...string) {
	if c.fromJSON {
		for _, part := range parts {
			c.variables.Shape = append(c.variables.Shape, part...)
		}
	}
}

func (c *coercer) coerce(value *ast.Value, t *ast.Type) (in input, err *gqlerror.Error) {
	switch definition := c.schema.Types[t.Name()]; {
	case value.Kind == ast.Variable:
		if c.validating {
			return input{given: true}, nil
		}
		in = c.variables.value(value.Raw)
		if in.null && t.NonNull {
			return in, refuse(value.Position, "variable $%s is null where %s is expected", value.Raw, t)
		}
		if in.misfit != nil && !c.forService {
			return in, new(*in.misfit)
		}
		in.at = value.Position
		return in, nil
	case value.Kind == ast.NullValue:
		if t.NonNull {
			return in, refuse(value.Position, "expected %s, found null", t)
		}
		c.shape("null ")
		in.null = true
	case t.Elem != nil:
		in, err = c.list(value, t.Elem)
	case definition.Kind == ast.InputObject:
		in, err = c.object(value, definition)
	case definition.Kind == ast.Enum:
		in, err = c.enum(value, definition)
	default:
		in, err = c.scalar(value, t.NamedType)
	}
	in.given, in.at = true, value.Position
	return in, err
}

func (c *coercer) scalar(value *ast.Value, typeName string) (input, *gqlerror.Error) {
	if _, isOwn := kinds[typeName]; !isOwn {
		c.shape("* ")
		return input{}, nil
	}
	v, err := c.scalarValue(value, typeName)
	if typeName == "Boolean" {
		// Booleans steer @skip and _is_null, so each gets a plan of its own.
		c.shape(value.Raw, " ")
		return input{expr: query.Bool(v.IsTrue()), word: value.Raw}, err
	}
	if typeName == "ID" && c.fromJSON {
		c.shape(idShape(c.schema, v))
	}
	return input{expr: c.leaf(query.Arg{Value: v}, kinds[typeName], false)}, err
}

// scalarValue puts off the refusal of a value that a service might take, until it is known whom the value is for.
func (c *coercer) scalarValue(value *ast.Value, typeName string) (scalar.Value, *gqlerror.Error) {
	v, err := scalarValue(value, typeName, c.fromJSON)
	undecided := c.forService || c.validating || c.variables.coercing
	if err == nil || !undecided || value.Kind == ast.NullValue || c.schema.Types[typeName].Position != published.Position {
		return v, err
	}
	if c.misfit == nil {
		c.misfit = err
		c.shape("! ")
	}
	return nil, nil
}

func (c *coercer) leaf(arg query.Arg, kind catalog.Kind, isSet bool) query.Expr {
	if !c.fromJSON {
		return &query.Const{Arg: arg, Of: kind.Type(), IsSet: isSet}
	}
	c.shape("? ")
	c.variables.Args = append(c.variables.Args, arg)
	return query.Param{Index: len(c.variables.Args) - 1, Of: kind.Type(), IsSet: isSet}
}

func (c *coercer) list(value *ast.Value, item *ast.Type) (in input, err *gqlerror.Error) {
	children := value.Children
	if value.Kind != ast.ListValue {
		children = ast.ChildValueList{{Value: value}}
	}
	hasVariable := slices.ContainsFunc(children, func(child *ast.ChildValue) bool { return child.Value.Kind == ast.Variable })
	if kind, isScalar := kinds[item.NamedType]; isScalar && !hasVariable {
		set := make([]scalar.Value, len(children))
		for i, child := range children {
			if child.Value.Kind != ast.NullValue || item.NonNull {
				if set[i], err = c.scalarValue(child.Value, item.NamedType); err != nil {
					return in, err
				}
			}
		}
		if slices.ContainsFunc(set, func(v scalar.Value) bool { return v == nil }) {
			c.shape("null in ") // a service may have stopped taking one
		}
		return input{expr: c.leaf(query.Arg{Set: set}, kind, true)}, nil
	}
	c.shape("[")
	in.items = make([]input, len(children))
	for i, child := range children {
		if in.items[i], err = c.coerce(child.Value, item); err != nil {
			return in, err
		}
	}
	c.shape("]")
	return in, nil
}

func (c *coercer) object(value *ast.Value, definition *ast.Definition) (in input, _ *gqlerror.Error) {
	if value.Kind != ast.ObjectValue {
		return in, mismatch(value, definition.Name)
	}
	defer func() { c.depth-- }()
	c.depth++
	if c.depth > maxNesting {
		return in, coded(query.LimitExceeded, value.Position, "the value nests more than %d deep", maxNesting)
	}
	in.unordered = c.fromJSON
	c.shape("{")
	for _, child := range value.Children {
		member := definition.Fields.ForName(child.Name)
		if member == nil {
			names := make([]string, len(definition.Fields))
			for i, field := range definition.Fields {
				names[i] = field.Name
			}
			return in, refuse(child.Position, "%s has no field %s%s", definition.Name, scalar.Excerpt(child.Name), suggest(child.Name, names))
		}
		c.shape(child.Name, ":")
		item, err := c.coerce(child.Value, member.Type)
		if err != nil {
			err.Message = child.Name + ": " + err.Message
			return in, err
		}
		in.names = append(in.names, child.Name)
		in.items = append(in.items, item)
	}
	c.shape("}")
	if definition.Directives.ForName("oneOf") != nil && (len(in.items) != 1 || in.items[0].null) {
		return in, refuse(value.Position, "%s takes exactly one field, which is not null", definition.Name)
	}
	for _, member := range definition.Fields {
		if member.Type.NonNull && member.DefaultValue == nil && !slices.Contains(in.names, member.Name) {
			return in, refuse(value.Position, "%s needs field %q", definition.Name, member.Name)
		}
	}
	return in, nil
}

func (c *coercer) enum(value *ast.Value, definition *ast.Definition) (input, *gqlerror.Error) {
	written := value.Kind == ast.EnumValue || (c.fromJSON && value.Kind == ast.StringValue)
	if written && definition.EnumValues.ForName(value.Raw) != nil {
		c.shape(value.Raw, " ")
		return input{word: value.Raw}, nil
	}
	names := make([]string, len(definition.EnumValues))
	for i, option := range definition.EnumValues {
		names[i] = option.Name
	}
	err := mismatch(value, definition.Name)
	err.Message += suggest(value.Raw, names)
	return input{}, err
}

func suggest(typed string, names []string) string {
	const longest = 200
	if len(typed) > longest {
		return ""
	}
	if near := core.SuggestionList(typed, names); len(near) > 0 {
		return "; did you mean " + near[0] + "?"
	}
	return ""
}

func mismatch(value *ast.Value, typeName string) *gqlerror.Error {
	found := value.Raw
	switch value.Kind {
	case ast.StringValue, ast.BlockValue:
		found = "the string " + scalar.Excerpt(value.Raw)
	case ast.ListValue:
		found = "a list"
	case ast.ObjectValue:
		found = "an object"
	}
	return refuse(value.Position, "expected %s, found %s", typeName, found)
}
