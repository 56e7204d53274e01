package published

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/subgraph"
)

// Elements is what one source gives to the API of a graph, in the form of a capture: a table for each type, with
// a column for each member. The names are the service's own, and the types are those that clients see.
func Elements(graph *compose.Graph, source string) *catalog.Schema {
	schema := &catalog.Schema{Costly: true}
	tables := map[string]*catalog.CapturedTable{}
	for i, s := range graph.Subgraphs {
		if s.Source != source {
			continue
		}
		for _, local := range s.Types {
			t := graph.Type(local.Name)
			shown := graph.Accessible(t)
			if shown == nil {
				continue
			}
			if tables[t.Name] == nil {
				name := catalog.TableName{Name: subgraph.ElementName(local.Own, local.Name)}
				tables[t.Name] = &catalog.CapturedTable{TableDef: catalog.TableDef{Name: name, Kind: string(t.Kind), View: true, Comment: t.Description}}
				schema.Tables = append(schema.Tables, tables[t.Name])
			}
			addMembers(tables[t.Name], t, shown, i)
		}
	}
	for _, table := range schema.Tables {
		if len(table.Columns) == 0 {
			table.Columns = []catalog.ColumnDef{member(wholeType, "", nil, false)}
		}
	}
	return schema
}

// wholeType is the one column of a type that has no members, as a scalar has none.
const wholeType = "(value)"

func addMembers(table *catalog.CapturedTable, t *compose.Type, shown *ast.Definition, index int) {
	local := t.In[index]
	add := func(def catalog.ColumnDef) {
		if table.Column(def.Name) == nil {
			table.Columns = append(table.Columns, def)
		}
	}
	for _, field := range shown.Fields {
		if t.Kind == ast.InputObject {
			add(member(field.Name, field.Description, field.Type, field.DefaultValue == nil))
			continue
		}
		if !slices.ContainsFunc(t.Field(field.Name).Resolvers, func(r compose.Resolver) bool { return r.Type == local }) {
			continue
		}
		own := local.Field(field.Name).Own
		add(member(own, field.Description, field.Type, true))
		for _, argument := range field.Arguments {
			add(member(catalog.ArgumentMember(own, argument.Name), argument.Description, argument.Type, argument.DefaultValue == nil))
		}
	}
	for _, value := range shown.EnumValues {
		if local.EnumValues.ForName(value.Name) != nil {
			add(member(value.Name, value.Description, nil, false))
		}
	}
	for _, name := range shown.Types {
		if slices.Contains(local.Types, name) {
			add(member(catalog.UnionMember+name, "", nil, false))
		}
	}
	for _, name := range shown.Interfaces {
		if slices.Contains(local.Interfaces, name) {
			add(member(catalog.Implemented+name, "", nil, false))
		}
	}
	for _, key := range local.Keys {
		if key.Resolvable {
			table.Uniques = append(table.Uniques, keyFields(key.Fields))
		}
	}
}

// member describes one whose type, if it has any, may be non-null. An input with a default is not.
func member(name, description string, t *ast.Type, mayBeNonNull bool) catalog.ColumnDef {
	def := catalog.ColumnDef{Name: name, Comment: description, Type: catalog.JSON.Type()}
	if t == nil {
		return def
	}
	def.Native = strings.TrimSuffix(t.String(), "!")
	def.NotNull = t.NonNull && mayBeNonNull
	if subgraph.IsBuiltInScalar(t.Name()) {
		def.Type, _ = catalog.ParseType(strings.Replace(t.Name(), "ID", "String", 1))
		def.Type.List = t.Elem != nil
	}
	return def
}

func keyFields(set ast.SelectionSet) (names []string) {
	for _, selection := range set {
		field, isField := selection.(*ast.Field)
		switch {
		case !isField:
		case field.SelectionSet == nil:
			names = append(names, field.Name)
		default:
			names = append(names, field.Name+" { "+strings.Join(keyFields(field.SelectionSet), " ")+" }")
		}
	}
	return names
}
