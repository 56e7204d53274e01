package lower

import (
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/selection"
	"qis/internal/engine/schema"
	"qis/query"
	"qis/versioning"
)

// tabled is a field of the plan for the tables, with the way to each link within it.
func (l *lowerer) tabled(field query.Field) *selection.Field {
	object := field.Object
	if field.Nest != nil {
		object = field.Nest.Object
	}
	b := l.ofServices()
	if lookup := b.lookups[object]; lookup != nil {
		return lookup
	}
	if object == nil {
		return b.Tabled(field.Name, nil)
	}
	within := query.Map(object.Fields, l.tabled)
	if !slices.ContainsFunc(within, func(f *selection.Field) bool { return f.Kind == selection.Lookup || f.Sub != nil }) {
		return b.Tabled(field.Name, nil)
	}
	return b.Tabled(field.Name, b.Row(within...))
}

// serviceKey reads the columns of a link, as an object and as what that is to package selection.
func (r *rows) serviceKey(link schema.ServiceLink, alias string) (*query.Object, *selection.Field) {
	b := r.ofServices()
	key := &query.Object{}
	var columns []*selection.Field
	for i, id := range link.Columns {
		column := r.table.ColumnByID(id)
		as := column.Current().Type
		if !versioning.IsLinkable(as) {
			as = catalog.String.Type()
		}
		name := "k" + strconv.Itoa(i)
		key.Fields = append(key.Fields, query.Field{Name: name, Value: r.column(id, as), Source: r.source.Name, Element: query.ElementName(r.table.Name, column.Name)})
		columns = append(columns, b.Tabled(name, nil))
	}
	return key, b.Tabled(alias, b.Row(columns...))
}

// lookUp lowers a link from a row to an object. The plan for the tables puts the row's key in its place.
func (r *rows) lookUp(link schema.ServiceLink, s *selected, field *query.Field) {
	b := r.ofServices()
	var key *selection.Field
	field.Object, key = r.serviceKey(link, s.Alias)
	lookup := selection.Field{
		Kind: selection.Lookup, Alias: s.Alias, Key: b.Keys.Of(s.Alias, "lookup"), Type: s.Definition.Type,
		Link: &selection.Link{ServiceLink: link.ServiceLink, Key: key},
	}
	if t := b.Graph.Type(link.Type); t == nil || t.Hidden() {
		lookup.Err = selection.Obsolete(link.Source, "the link %s cannot be followed: source %s has dropped %s", link.Name, link.Source, link.Type)
	} else {
		lookup.Sub = r.serviceSet(link.Type, s.children)
	}
	b.lookups[field.Object] = b.Field(lookup)
}

// linkedRows lowers a link from an object to a table, as a plan of its own that reads the rows of all objects.
// After the arguments of the variables, it takes a set of values for each column of the link.
func (l *lowerer) linkedRows(link schema.ServiceLink, s *selected) *selection.Field {
	b := l.ofServices()
	own := newLowerer(l.api, l.variables)
	own.services = b
	r := own.read(link.Table.ID)
	key, keyField := r.serviceKey(link, "key")
	made := &selection.Link{ServiceLink: link.ServiceLink}
	var conditions, per []query.Expr
	for i, column := range key.Fields {
		made.KeyTypes = append(made.KeyTypes, column.Value.Type())
		value := column.Value
		if def := r.table.ColumnByID(link.Columns[i]).Def; value.Type().Is(catalog.String) && (def.ComparedAs != "" || def.Enum != "") {
			value = query.AsText(value) // a service's text need not be a value of the source's own type
		}
		test := query.Test(query.OpIn, value, query.Param{Index: len(l.variables.Args) + i, Of: value.Type(), IsSet: true})
		test.CodePoint = true
		conditions = append(conditions, test)
		per = append(per, value)
	}
	r.joined = query.Where(r.scan, conditions...)
	list := r.list(s, s, per)
	row := query.Field{Name: "row", Object: list.Object}
	whole := &query.Object{Fields: []query.Field{{Name: "key", Object: key}, row}}
	own.Root = &query.Object{Fields: []query.Field{{Name: "rows", Element: r.table.Name.String(), Nest: &query.Nest{From: list.From, Object: whole}}}}

	rowField := l.tabled(row)
	made.Answer = b.Row(b.Tabled("rows", b.Row(keyField, rowField)))
	own.KeySets = len(key.Fields)
	made.Plan = len(b.rows)
	b.rows = append(b.rows, &own.Lowered)
	if own.err != nil {
		l.fail(own.err)
	}
	for _, name := range own.Deprecated {
		if !slices.Contains(l.Deprecated, name) {
			l.Deprecated = append(l.Deprecated, name)
		}
	}
	return b.Field(selection.Field{
		Kind: selection.Rows, Alias: s.Alias, Key: b.Keys.Of(s.Alias, "rows", strconv.Itoa(made.Plan)), Type: rowsType(link), Sub: rowField.Sub, Link: made,
	})
}

func rowsType(link schema.ServiceLink) *ast.Type {
	if link.OneRow {
		return ast.NamedType(link.Table.Published, nil)
	}
	return ast.ListType(ast.NonNullNamedType(link.Table.Published, nil), nil)
}
