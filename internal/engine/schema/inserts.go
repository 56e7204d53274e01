package schema

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/query"
)

// OnConflict is the argument, or the field of a nested insert, that makes an insert an upsert.
const OnConflict = "on_conflict"

func (w writeBuilder) inserts() {
	values := w.settable(w.table, query.Insert)
	if values == nil {
		return
	}
	row := w.input(w.table.NameWith(catalog.SuffixInsertInput), "", values...)
	for _, way := range Ways(w.Catalog, w.table) {
		if w.nests(way) && values.ForName(way.Name) == nil {
			row.Fields = append(row.Fields, field(way.Name, named(w.nested(way)), ""))
		}
	}

	conflict := w.onConflict(w.table)
	w.write(query.Insert, "", named(w.response()), "Adds rows. A column that is left out gets its default.",
		append(ast.ArgumentDefinitionList{argument("objects", listOf(row.Name, true), "")}, conflict...)...)
	w.write(query.Insert, catalog.SuffixOne, named(w.table.Published), "Adds one row. It is null where an upsert leaves a row as it was.",
		append(ast.ArgumentDefinitionList{argument("object", required(row.Name), "")}, conflict...)...)
}

// nests reports whether an insert can bring the rows at the end of a way: by a foreign key that the role may set.
// One that has stopped working stays, so that old documents stay valid.
func (w writeBuilder) nests(way Way) bool {
	if way.Then != nil || way.First.Link || w.settable(way.Target, query.Insert) == nil {
		return false
	}
	referring, key := w.table, way.First.Columns
	if way.First.Many {
		referring, key = way.Target, way.First.TargetColumns
	}
	columns, _ := w.Rights(referring.ID, query.Insert)
	isFixed := func(id catalog.ID) bool {
		return !slices.ContainsFunc(columns, func(c *catalog.Column) bool { return c.ID == id })
	}
	return !slices.ContainsFunc(key, isFixed)
}

// nested names the input for the rows at the end of a way, and adds it if it is the first to.
func (w writeBuilder) nested(way Way) string {
	row := way.Target.NameWith(catalog.SuffixInsertInput)
	name, data := w.nameWith(way.Target, catalog.SuffixNestedOne), required(row)
	if way.Many {
		name, data = w.nameWith(way.Target, catalog.SuffixNestedMany), listOf(row, true)
	}
	if w.Types[name] == nil {
		w.input(name, "What to insert with a related row, in the same transaction.", append(ast.FieldList{field("data", data, "")}, asFields(w.onConflict(way.Target))...)...)
	}
	return name
}

// onConflict is the argument of an upsert. It is nil where the table has no constraint for one, or the role may not update.
func (b *builder) onConflict(table *catalog.Table) ast.ArgumentDefinitionList {
	if len(table.Arbiters) == 0 {
		return nil
	}
	name := b.nameWith(table, catalog.SuffixOnConflict)
	arguments := ast.ArgumentDefinitionList{argument(OnConflict, named(name), "")}
	if b.Types[name] != nil {
		return arguments
	}
	values := b.settable(table, query.Update)
	if values == nil {
		return nil
	}

	constraints := b.add(&ast.Definition{Kind: ast.Enum, Name: b.nameWith(table, catalog.SuffixConstraint)})
	for _, arbiter := range table.Arbiters {
		names := query.Map(arbiter.Columns, func(id catalog.ID) string { return table.ColumnByID(id).Current().Name })
		constraints.EnumValues = append(constraints.EnumValues, &ast.EnumValueDefinition{Name: arbiter.Name, Description: "Unique: " + strings.Join(names, ", ") + "."})
	}
	columns := b.add(&ast.Definition{Kind: ast.Enum, Name: b.nameWith(table, catalog.SuffixUpdateColumn)})
	for _, value := range values {
		columns.EnumValues = append(columns.EnumValues, &ast.EnumValueDefinition{Name: EnumName(table, value.Name)})
	}

	updated := field("update_columns", listOf(columns.Name, true), "The columns that take the new row's values. With none, the old row is left alone.")
	updated.DefaultValue = &ast.Value{Kind: ast.ListValue}
	b.input(name, "What to do with a row that would repeat another's values in a unique constraint.",
		field("constraint", required(constraints.Name), ""),
		updated,
		field("where", named(table.NameWith(catalog.SuffixFilter)), "Update the old row only if it meets this."))
	return arguments
}
