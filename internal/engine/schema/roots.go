package schema

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
)

var (
	limitArgument  = argument("limit", named("Int"), "The most rows to return; on a relation, for each parent.")
	offsetArgument = argument("offset", named("Int"), "How many rows to skip first.")
)

// listArguments are those of a list of a table's rows: where, and if it can be sorted order_by, come first.
func (b *builder) listArguments(table *catalog.Table) ast.ArgumentDefinitionList {
	if b.arguments[table.ID] == nil {
		arguments := ast.ArgumentDefinitionList{argument("where", named(table.NameWith(catalog.SuffixFilter)), ""), limitArgument, offsetArgument}
		if sortable(table) {
			arguments = slices.Insert(arguments, 1, argument("order_by", listOf(table.NameWith(catalog.SuffixOrder), false), ""))
			arguments = append(arguments, argument("distinct_on", listOf(table.NameWith(catalog.SuffixColumn), false),
				"Keep only the first row for each value of these columns."))
		}
		b.arguments[table.ID] = arguments
	}
	return b.arguments[table.ID]
}

func (b *builder) roots(types *tableTypes, source *catalog.Source, table *catalog.Table) {
	list := b.listArguments(table)
	root := func(suffix string, t *ast.Type, description string, arguments ...*ast.ArgumentDefinition) *ast.FieldDefinition {
		f := field(table.NameWith(suffix), t, description)
		f.Arguments, f.Directives = arguments, deprecated(TableDeprecation(source, table))
		b.root(Root{Table: table, Suffix: suffix}, f)
		return f
	}
	root("", listOf(table.Published, false), types.row.Description, list...)

	aggregate := field("aggregate", required(b.aggregateFields(types, table)), "")
	summary := b.object(table.NameWith(catalog.SuffixAggregate), "", aggregate)
	root(catalog.SuffixAggregate, named(summary.Name), "Figures over the rows that match.", list[0])
	if sortable(table) {
		key := b.object(table.NameWith(catalog.SuffixGroupKey), "The values that a group's rows share. Select only columns in `by`.", types.values...)
		group := b.object(table.NameWith(catalog.SuffixGroups), "", field("key", required(key.Name), ""), aggregate)
		root(catalog.SuffixGroups, listOf(group.Name, false), "Figures for each group of rows, in the order of their keys.",
			argument("by", listOf(types.columns.Name, true), ""), list[0], limitArgument, offsetArgument)
	}
	if len(table.Key) == 0 {
		return
	}
	var key ast.ArgumentDefinitionList
	for _, part := range table.Key {
		key = append(key, argument(part.Name, b.scalar(part.Type, true), ""))
	}
	keyed := []*ast.FieldDefinition{root(catalog.SuffixByKey, named(table.Published), "The row with a key.", key...)}
	if sortable(table) {
		keyed = append(keyed, root(catalog.SuffixConnection, named(b.connection(table)), "Pages of rows, by cursor.",
			slices.Concat(pageArguments, list[:2])...))
	}
	for _, f := range keyed {
		if table.KeyLost.Version > 0 && f.Directives == nil {
			f.Directives = deprecated("The key that it goes by stopped being unique " + on(table.KeyLost) + ".")
		}
	}
}

func (b *builder) aggregateFields(types *tableTypes, table *catalog.Table) string {
	figures := b.object(table.NameWith(catalog.SuffixAggregateFields), "", countField)
	for _, function := range []struct {
		name, suffix string
		fields       ast.FieldList
	}{
		{"sum", catalog.SuffixSum, types.sums}, {"avg", catalog.SuffixAvg, types.averages},
		{"min", catalog.SuffixMin, types.values}, {"max", catalog.SuffixMax, types.values},
	} {
		if len(function.fields) > 0 {
			columns := b.object(table.NameWith(function.suffix), "", function.fields...)
			figures.Fields = append(figures.Fields, field(function.name, required(columns.Name), ""))
		}
	}
	return figures.Name
}

var (
	countField    = field("count", required("Int"), "")
	pageArguments = ast.ArgumentDefinitionList{
		argument("first", named("Int"), ""), argument("after", named("String"), ""),
		argument("last", named("Int"), ""), argument("before", named("String"), ""),
	}
)

func (b *builder) connection(table *catalog.Table) string {
	edge := b.object(table.NameWith(catalog.SuffixEdge), "", field("cursor", required("String"), ""), field("node", required(table.Published), ""))
	return b.object(table.NameWith(catalog.SuffixConnection), "",
		field("edges", listOf(edge.Name, true), ""), field("nodes", listOf(table.Published, true), ""), field("pageInfo", required(b.pageInfo), "")).Name
}

// subscriptions makes each read a live query too.
func (b *builder) subscriptions() {
	root := *b.Subscription
	root.Fields = slices.Concat(b.Query.Fields, root.Fields)
	b.Subscription = b.add(&root)
}
