package lower

import (
	"encoding/binary"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/internal/engine/schema"
	"qis/query"
	"qis/query/scalar"
)

// Apart is a root field that neither the operation's own plan nor the static API answers:
// one of Apollo Federation's, or a stored query whose results are cached.
type Apart struct {
	Name, Alias string
	field       *selected
}

// keptApart reports whether a generated root field needs a plan of its own.
func (l *lowerer) keptApart(root schema.Root) bool {
	return root.Stored != nil && root.Stored.Cache > 0 && !l.variables.placeholders
}

// Field lowers a stored query's field as if it were the whole operation.
func (a Apart) Field(schema *schema.Schema, variables *Variables) (*Lowered, *gqlerror.Error) {
	l, field := newLowerer(schema, variables), a.field.newField()
	l.root(schema.Roots[a.Name], a.field, &field)
	l.Root = &query.Object{Fields: []query.Field{field}}
	return &l.Lowered, l.err
}

// Selected lists the fields that are selected directly under this one.
func (a Apart) Selected(schema *schema.Schema, variables *Variables) []*ast.Field {
	var fields []*ast.Field
	for _, child := range newLowerer(schema, variables).collect(a.field.children, nil) {
		fields = append(fields, child.Field)
	}
	return fields
}

// ResultKey is the same for two calls of a stored query only if they ask for the same JSON.
func (a Apart) ResultKey(schema *schema.Schema, variables *Variables) []byte {
	l := newLowerer(schema, variables)
	key := variables.callKey(schema.Roots[a.Name].Stored, func(name string) input { return l.argument(a.field, name) })
	for _, child := range a.Selected(schema, variables) {
		key = append(key, child.Alias+":"+child.Name+" "...)
	}
	return key
}

// WholeResultKey is the ResultKey of the call that Whole lowers.
func WholeResultKey(stored *schema.Stored, variables *Variables) []byte {
	key := variables.callKey(stored, variables.value)
	for _, column := range stored.Columns {
		key = append(key, column.Name+":"+column.Name+" "...)
	}
	return key
}

func (v *Variables) callKey(stored *schema.Stored, argument func(name string) input) []byte {
	key := append([]byte(stored.Name), 0)
	for _, parameter := range stored.Arguments {
		key = v.appendInput(key, argument(parameter.Name))
	}
	return v.appendInput(v.appendInput(key, argument("limit")), argument("offset"))
}

func (v *Variables) appendInput(key []byte, in input) []byte {
	if !in.present() {
		return append(key, '-')
	}
	values := v.scalars(in)
	key = binary.AppendUvarint(append(key, '+'), uint64(len(values)))
	for _, value := range values {
		if value == nil {
			key = append(key, 0)
		} else {
			key = append(binary.AppendUvarint(key, uint64(len(value))+1), value...)
		}
	}
	return key
}

// scalars gives the value of an input that is a scalar, or the values of one that is a list of them.
func (v *Variables) scalars(in input) []scalar.Value {
	var arg query.Arg
	switch e := in.expr.(type) {
	case *query.Const:
		arg = e.Arg
	case query.Param:
		arg = v.Args[e.Index]
	}
	if in.expr != nil && query.IsSet(in.expr) {
		return arg.Set
	}
	if in.expr != nil || !in.present() {
		return []scalar.Value{arg.Value}
	}
	var values []scalar.Value
	for _, item := range in.items {
		values = append(values, v.scalars(item)...)
	}
	return values
}
