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
	figures                     figureFields
}

func (b *builder) table(source *catalog.Source, table *catalog.Table) {
	if source.RowsOf(table) == table {
		b.rowTypes(source, table)
	}
	if table.Def.Routine.Kind != catalog.MutationRoutine {
		b.roots(source, table)
	}
}

// rowTypes adds the type of a table's rows, and those by which they are chosen, sorted and summed up.
func (b *builder) rowTypes(source *catalog.Source, table *catalog.Table) {
	filterName := table.NameWith(catalog.SuffixFilter)
	types := &tableTypes{
		row:     b.object(table.Published, tableDescription(source, table)),
		filter:  &ast.Definition{Kind: ast.InputObject, Name: filterName, Description: "Conditions on a row, which must all hold.", Fields: connectives(filterName)},
		order:   &ast.Definition{Kind: ast.InputObject, Name: table.NameWith(catalog.SuffixOrder), Description: "One term of a sort."},
		columns: &ast.Definition{Kind: ast.Enum, Name: table.NameWith(catalog.SuffixColumn)},
	}
	types.makeRoom(table)
	for _, column := range table.Columns {
		for _, published := range servedFields(column) {
			b.column(types, source, table, column, published)
		}
	}
	for _, way := range ways(b.Catalog, table, anyWay) {
		b.way(types, source, table, way)
	}
	if IsNode(table) {
		b.nodeID(types.row, table)
	}
	if table.Def.Routine.Kind == catalog.MutationRoutine {
		return // its rows are only shown
	}

	if SearchesRows(table) {
		types.filter.Fields = append(types.filter.Fields, searchField)
	}
	if Ranks(table) {
		types.order.Fields = append(types.order.Fields, rankField)
	}
	b.add(types.filter)
	if sortable(table) {
		b.add(types.order)
		b.add(types.columns)
	}
	b.aggregates(table, &types.figures)
}

func connectives(filter string) ast.FieldList {
	several := listOf(filter, false)
	return ast.FieldList{field("_and", several, ""), field("_or", several, ""), field("_not", named(filter), "")}
}

// makeRoom spares the lists their growth, which would leave as much garbage as they hold.
func (t *tableTypes) makeRoom(table *catalog.Table) {
	columns, relations := len(table.Columns), len(table.Relations)
	t.row.Fields = slices.Grow(t.row.Fields, columns+3*relations+1)
	t.filter.Fields = slices.Grow(t.filter.Fields, columns+2*relations)
	t.order.Fields = slices.Grow(t.order.Fields, columns+relations+1)
	t.columns.EnumValues = slices.Grow(t.columns.EnumValues, columns)
	t.figures.makeRoom(table)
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
func sortable(table *catalog.Table) bool { return hasFieldOf(table, catalog.Type.Ordered) }

func hasFieldOf(table *catalog.Table, fits func(catalog.Type) bool) bool {
	return slices.ContainsFunc(table.Columns, func(column *catalog.Column) bool {
		return slices.ContainsFunc(servedFields(column), func(f catalog.Field) bool { return fits(f.Type) })
	})
}

var (
	orderType     = named("order_by")
	pathArguments = ast.ArgumentDefinitionList{argument("path", named("String"), "Give only the part at a path, such as `sizes[0].width`.")}
)

func (b *builder) column(types *tableTypes, source *catalog.Source, table *catalog.Table, column *catalog.Column, published catalog.Field) {
	t := published.Type
	value := b.member(published.Name, b.scalar(t, false))
	description := ColumnDescription(column, published.Name)
	deprecation := ColumnDeprecation(source, table, column, t)
	if description != "" || deprecation != "" || t.Is(catalog.JSON) {
		value = field(value.Name, value.Type, description)
		value.Directives = deprecated(deprecation)
	}
	if t.Is(catalog.JSON) {
		value.Arguments = pathArguments
	}
	nonNull := column.NonNull(t) && !source.AllNullable && table.Status != catalog.Removed
	types.row.Fields = append(types.row.Fields, b.retyped(value, b.scalar(t, nonNull)))

	// Input fields are never deprecated: tools that do not ask for those would report them as removed.
	types.filter.Fields = append(types.filter.Fields, b.member(published.Name, b.comparisons[t]))
	if t.Ordered() {
		types.order.Fields = append(types.order.Fields, b.member(published.Name, orderType))
		types.columns.EnumValues = append(types.columns.EnumValues, &ast.EnumValueDefinition{Name: EnumName(table, published.Name)})
		b.figuresOf(&types.figures, value, t)
	}
}

func (b *builder) retyped(f *ast.FieldDefinition, t *ast.Type) *ast.FieldDefinition {
	switch {
	case f.Type == t:
		return f
	case f.Description == "" && f.Directives == nil && f.Arguments == nil:
		return b.member(f.Name, t)
	}
	other := *f
	other.Type = t
	return &other
}
