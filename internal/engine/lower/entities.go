package lower

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/query"
	"qis/query/scalar"
)

// Representations gives the JSON of each entity that an _entities field asks for.
func (a Apart) Representations(schema *schema.Schema, variables *Variables) ([]scalar.Value, *gqlerror.Error) {
	l := newLowerer(schema, variables)
	values := variables.scalars(l.argument(a.field, "representations"))
	return values, l.err
}

// Entities lowers what an _entities field selects of one table, as {"rows": [{"key": {…}, "entity": {…}}]}.
// After the arguments of the variables, it takes a set of values for each part of the key.
// With single, it takes one value for each, and matches those as the source's key does.
func (a Apart) Entities(schema *schema.Schema, variables *Variables, table *catalog.Table, single bool) (*Lowered, *gqlerror.Error) {
	l := newLowerer(schema, variables)
	r, key := l.read(table.ID), &query.Object{}
	var conditions []query.Expr
	for i, part := range table.Key {
		column := r.column(part.Column, part.Type)
		key.Fields = append(key.Fields, query.Field{Name: part.Name, Value: column})
		given := query.Param{Index: len(variables.Args) + i, Of: part.Type, IsSet: !single}
		if single {
			conditions = append(conditions, r.hasKey(part, given))
		} else {
			conditions = append(conditions, query.Test(query.OpIn, column, given))
		}
	}
	row := &query.Object{Fields: []query.Field{
		{Name: "key", Object: key}, {Name: "entity", Object: r.row(a.field.as(table))},
	}}
	if l.services != nil {
		l.fail(refuse(a.field.Position, "a link to a GraphQL service is not part of qis's own subgraph, and cannot be selected in _entities"))
	}
	nest := &query.Nest{From: query.Where(r.scan, conditions...), Object: row}
	l.Root = &query.Object{Fields: []query.Field{{Name: "rows", Element: table.Name.String(), Nest: nest}}}
	return &l.Lowered, l.err
}

// Representation is an entity's key, with its __typename, as JSON decodes it.
type Representation map[string]any

// UnmarshalJSON keeps every digit of a number.
func (r *Representation) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(r))
}

// Key reads the values of a table's key. identity is the same for keys that are equal, and empty for one with a null.
func (r Representation) Key(table *catalog.Table) (values []scalar.Value, identity string, _ error) {
	for _, part := range table.Key {
		given, present := r[part.Name]
		if !present {
			return nil, "", query.BadInput("a representation of %s needs its key field %s", table.Published, part.Name)
		}
		if given == nil {
			return nil, "", nil
		}
		value, err := scalarValue(schema.Literal(given), part.Type.Kind.String(), true)
		if err != nil {
			return nil, "", query.BadInput("key field %s of %s: %s", part.Name, table.Published, err.Message)
		}
		values = append(values, value)
		identity = fmt.Sprintf("%s%q", identity, []byte(scalar.Normal(part.Type, value)))
	}
	return values, identity, nil
}
