package schema

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
)

// EnumName is a field's name as an enum value, where three names are not allowed.
func EnumName(table *catalog.Table, name string) string {
	if name != "true" && name != "false" && name != "null" {
		return name
	}
	return catalog.FreeName(name+"_", name, func(candidate string) bool {
		column, _ := ColumnField(table, candidate)
		return column != nil
	})
}

// ColumnField finds the column that a field of a table's type reads, or nil.
func ColumnField(table *catalog.Table, name string) (*catalog.Column, catalog.Field) {
	for _, column := range table.Columns {
		if i := slices.IndexFunc(column.Fields, func(f catalog.Field) bool { return f.Name == name }); i >= 0 {
			return column, column.Fields[i]
		}
	}
	return nil, catalog.Field{}
}

// tableTypes are the definitions that each column of a table adds to.
type tableTypes struct {
	row, filter, order, columns *ast.Definition
	// values, sums and averages are the nullable fields that aggregates and group keys are made of.
	values, sums, averages ast.FieldList
}

func (b *builder) table(source *catalog.Source, table *catalog.Table) {
	filterName := table.NameWith(catalog.SuffixFilter)
	types := &tableTypes{
		row: b.object(table.Published, tableDescription(source, table)),
		filter: b.input(filterName, "Conditions on a row, which must all hold.",
			field("_and", listOf(filterName, false), ""), field("_or", listOf(filterName, false), ""), field("_not", named(filterName), "")),
		order:   &ast.Definition{Kind: ast.InputObject, Name: table.NameWith(catalog.SuffixOrder), Description: "One term of a sort."},
		columns: &ast.Definition{Kind: ast.Enum, Name: table.NameWith(catalog.SuffixColumn)},
	}
	types.makeRoom(table)
	for _, column := range table.Columns {
		for _, published := range servedFields(column) {
			b.column(types, source, table, column, published)
		}
	}
	for _, relation := range table.Relations {
		b.relation(types, source, table, relation)
	}
	if sortable(table) {
		b.add(types.order)
		b.add(types.columns)
	}
	b.roots(types, source, table)
}

// makeRoom spares the lists their growth, which would leave as much garbage as they hold.
func (t *tableTypes) makeRoom(table *catalog.Table) {
	columns, relations := len(table.Columns), len(table.Relations)
	t.row.Fields = slices.Grow(t.row.Fields, columns+2*relations)
	t.filter.Fields = slices.Grow(t.filter.Fields, columns+relations)
	t.order.Fields = slices.Grow(t.order.Fields, columns+relations)
	t.columns.EnumValues = slices.Grow(t.columns.EnumValues, columns)
	t.values = slices.Grow(t.values, columns)
}

// servedFields lists each name under which a column is in the schema.
func servedFields(column *catalog.Column) []catalog.Field {
	if column.Retired > 0 {
		return nil
	}
	if len(column.Fields) == 1 {
		return column.Fields
	}
	var served []catalog.Field
	for _, published := range slices.Backward(column.Fields) {
		if !slices.ContainsFunc(served, func(f catalog.Field) bool { return f.Name == published.Name }) {
			served = append(served, published)
		}
	}
	slices.Reverse(served)
	return slices.DeleteFunc(served, func(f catalog.Field) bool { return f.Retired })
}

// sortable reports whether a table has something to sort by. GraphQL allows no empty input type or enum.
func sortable(table *catalog.Table) bool {
	return slices.ContainsFunc(table.Columns, func(column *catalog.Column) bool {
		return slices.ContainsFunc(servedFields(column), func(f catalog.Field) bool { return f.Type.Ordered() })
	})
}

var orderType = named("order_by")

func (b *builder) column(types *tableTypes, source *catalog.Source, table *catalog.Table, column *catalog.Column, published catalog.Field) {
	t := published.Type
	value := field(published.Name, b.scalar(t, false), ColumnDescription(column, published.Name))
	value.Directives = deprecated(ColumnDeprecation(source, table, column, t))
	as := func(t *ast.Type) *ast.FieldDefinition {
		retyped := *value
		retyped.Type = t
		return &retyped
	}
	if column.NonNull(t) && !source.AllNullable && table.Status != catalog.Removed {
		types.row.Fields = append(types.row.Fields, as(b.scalar(t, true)))
	} else {
		types.row.Fields = append(types.row.Fields, value)
	}
	// Input fields are never deprecated: tools that do not ask for those would report them as removed.
	types.filter.Fields = append(types.filter.Fields, field(published.Name, b.comparisons[t], ""))
	if !t.Ordered() {
		return
	}
	types.order.Fields = append(types.order.Fields, field(published.Name, orderType, ""))
	types.columns.EnumValues = append(types.columns.EnumValues, &ast.EnumValueDefinition{Name: EnumName(table, published.Name)})
	types.values = append(types.values, value)
	switch {
	case t.Integer():
		types.sums = append(types.sums, as(b.scalar(catalog.BigInt.Type(), false)))
		types.averages = append(types.averages, as(b.scalar(catalog.Decimal.Type(), false)))
	case t.Numeric():
		types.sums = append(types.sums, value)
		types.averages = append(types.averages, value)
	}
}

func (b *builder) relation(types *tableTypes, source *catalog.Source, table *catalog.Table, relation *catalog.Relation) {
	targetSource, target := b.Catalog.Table(relation.Target)
	if relation.Retired || !Served(targetSource, target) {
		return
	}
	reason, works := relationState(b.Catalog, table, relation)
	// Across sources a relation is nullable, so that one source's failure nulls only its own part.
	nonNull := works && targetSource == source && table.Status != catalog.Removed && !source.AllNullable
	types.filter.Fields = append(types.filter.Fields, field(relation.Name, named(target.NameWith(catalog.SuffixFilter)), ""))
	if relation.Many {
		types.row.Fields = append(types.row.Fields,
			&ast.FieldDefinition{Name: relation.Name, Type: listOf(target.Published, nonNull), Arguments: b.listArguments(target), Directives: deprecated(reason)},
			&ast.FieldDefinition{
				Name: relation.Aggregate, Type: &ast.Type{NamedType: target.NameWith(catalog.SuffixAggregate), NonNull: nonNull},
				Arguments: b.listArguments(target)[:1], Directives: deprecated(reason),
			})
		return
	}
	for i, id := range relation.Columns {
		nonNull = nonNull && relation.Enforced && reason == "" && table.ColumnByID(id).Def.NotNull && table.ColumnByID(id).Status != catalog.Restored &&
			target.ColumnByID(relation.TargetColumns[i]).Status != catalog.Restored
	}
	types.row.Fields = append(types.row.Fields,
		&ast.FieldDefinition{Name: relation.Name, Type: &ast.Type{NamedType: target.Published, NonNull: nonNull}, Directives: deprecated(reason)})
	if sortable(target) {
		types.order.Fields = append(types.order.Fields, field(relation.Name, named(target.NameWith(catalog.SuffixOrder)), ""))
	}
}
