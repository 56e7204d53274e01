package lower

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/internal/engine/sqltext"
	"qis/query"
)

// Bind gives the tree of a stored query's text, as of the version that it was written at.
func Bind(c *catalog.Catalog, stored *catalog.Query, slots *query.Slots) (*sqltext.Statement, error) {
	env := sqltext.Env{Catalog: c, Baseline: stored.Baseline, Slots: slots, Params: stored.Params}
	// One that a role's part of the catalog holds is granted, and reads more than the role may. Any other text reads only the part.
	if c.Query(stored.Name) == stored {
		env.Catalog, env.Granted = c.Whole(), true
	}
	return sqltext.Bind(stored.SQL, env)
}

// Parameters are the variables of a stored query that is run by itself, and not as a field.
func Parameters(stored *schema.Stored) ast.VariableDefinitionList {
	var definitions ast.VariableDefinitionList
	for _, argument := range stored.Field().Arguments {
		definitions = append(definitions, &ast.VariableDefinition{Variable: argument.Name, Type: argument.Type, DefaultValue: argument.DefaultValue})
	}
	return definitions
}

// Whole lowers all the columns of a stored query, with variables for its Parameters.
func Whole(schema *schema.Schema, stored *schema.Stored, variables *Variables) (*Lowered, *gqlerror.Error) {
	l := newLowerer(schema, variables)
	nest, fields := l.stored(stored, variables.value)
	if l.err != nil {
		return nil, l.err
	}
	nest.Object = &query.Object{Fields: fields}
	for _, column := range stored.Columns {
		if column.Deprecation != "" {
			l.deprecated(stored.Name+catalog.RowSuffix, column.Name)
		}
	}
	l.Root = &query.Object{Fields: []query.Field{{Name: stored.Name, Nest: nest}}}
	return &l.Lowered, nil
}

func (l *lowerer) storedField(stored *schema.Stored, s *selected) *query.Nest {
	nest, fields := l.stored(stored, func(name string) input { return l.argument(s, name) })
	if nest == nil {
		return nil
	}
	nest.Object = l.object(s, func(child *selected, field *query.Field) {
		*field = fields[slices.IndexFunc(fields, func(f query.Field) bool { return f.Name == child.Name })]
		field.Name = child.Alias
	})
	return nest
}

// stored gives a stored query's rows for some arguments, and a field for each of its columns.
func (l *lowerer) stored(stored *schema.Stored, argument func(name string) input) (*query.Nest, []query.Field) {
	statement, err := Bind(l.catalog, stored.Query, l.Slots)
	if err != nil {
		l.fail(coded(query.QueryObsolete, nil, "stored query %s: %v", stored.Name, err))
		return nil, nil
	}
	values := make([]query.Expr, len(stored.Arguments))
	for i, parameter := range stored.Arguments {
		in := argument(parameter.Name)
		if !parameter.IsSet {
			values[i] = l.operand(in, parameter.Type)
			continue
		}
		values[i] = l.set(in, parameter.Type)
		if in.null {
			l.fail(refuse(in.at, "%s takes a list, not null", parameter.Name))
		}
	}
	tree := query.RewriteAll(statement.Root, func(e query.Expr) query.Expr {
		if parameter, ok := e.(query.Param); ok {
			return query.Rewrite(values[parameter.Index], markGiven)
		}
		return e
	})
	fields := make([]query.Field, len(stored.Columns))
	for i, column := range stored.Columns {
		output := statement.Columns[i]
		fields[i] = query.Field{Name: column.Name, NonNull: column.NonNull, Value: output.Ref, Element: stored.Name + "." + column.Name}
		if source, table := l.catalog.Whole().Table(output.Table); table != nil {
			fields[i].Source = source.Name
			fields[i].Element = query.ElementName(table.Name, table.ColumnByID(output.Column).Name)
		}
	}
	return &query.Nest{From: limited(tree, argument("limit").expr, argument("offset").expr, nil)}, fields
}

// markGiven sets a client's literal apart from those of the stored text, which repair reads as of its baseline.
func markGiven(e query.Expr) query.Expr {
	literal, ok := e.(*query.Const)
	if !ok {
		return e
	}
	given := *literal
	given.Given = true
	return &given
}
