package schema

import (
	"cmp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/query"
)

var (
	limitArgument   = argument("limit", named("Int"), "The most rows to return; on a relation, for each parent.")
	offsetArgument  = argument("offset", named("Int"), "How many rows to skip first.")
	cursorArguments = ast.ArgumentDefinitionList{
		argument("first", named("Int"), ""), argument("after", named("String"), ""),
		argument("last", named("Int"), ""), argument("before", named("String"), ""),
	}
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

func (b *builder) pageArguments(table *catalog.Table) ast.ArgumentDefinitionList {
	return slices.Concat(cursorArguments, b.listArguments(table)[:2])
}

func (b *builder) keyArguments(table *catalog.Table) ast.ArgumentDefinitionList {
	return query.Map(table.Key, func(part catalog.KeyPart) *ast.ArgumentDefinition {
		return argument(part.Name, b.scalar(part.Type, true), "")
	})
}

// callArguments adds the type of a table's inputs, and returns the argument that takes them. It is nil if there are none.
func (b *builder) callArguments(table *catalog.Table) ast.ArgumentDefinitionList {
	if len(table.Arguments) == 0 {
		return nil
	}
	inputs := b.input(b.nameWith(table, catalog.SuffixArgs), "")
	t := named(inputs.Name)
	for _, input := range table.Arguments {
		inputs.Fields = append(inputs.Fields, field(input.Published, b.scalar(input.Type, input.Required), ""))
		t.NonNull = t.NonNull || input.Required
	}
	return ast.ArgumentDefinitionList{argument("args", t, "")}
}

// roots adds the fields of Query that read a table. Those of a routine that returns another's rows have that one's types.
func (b *builder) roots(source *catalog.Source, table *catalog.Table) {
	rows := source.RowsOf(table)
	call := b.callArguments(table)
	root := func(suffix string, t *ast.Type, description string, arguments ast.ArgumentDefinitionList, deprecation string) {
		f := field(table.NameWith(suffix), t, description)
		f.Arguments = arguments
		if call != nil {
			f.Arguments = slices.Concat(call, arguments)
		}
		f.Directives = deprecated(cmp.Or(TableDeprecation(source, table), deprecation))
		b.root(Root{Table: table, Suffix: suffix}, f)
	}

	root("", listOf(rows.Published, false), tableDescription(source, table), b.listArguments(rows), "")
	root(catalog.SuffixAggregate, named(rows.NameWith(catalog.SuffixAggregate)), "Figures over the rows that match.", b.listArguments(rows), "")
	if sortable(rows) {
		root(catalog.SuffixGroups, listOf(rows.NameWith(catalog.SuffixGroups), false),
			"Figures for each group of rows, in the order of their keys unless another is given.", b.groupArguments(rows), "")
	}
	if len(table.Key) > 0 {
		root(catalog.SuffixByKey, named(table.Published), "The row with a key.", b.keyArguments(table), keyDeprecation(table))
	}
	if hasCursors(table) {
		root(catalog.SuffixConnection, named(b.connection(table)), "Pages of rows, by cursor.", b.pageArguments(table), keyDeprecation(table))
	}
}

func hasCursors(table *catalog.Table) bool { return len(table.Key) > 0 && sortable(table) }

var (
	cursorField = field("cursor", required("String"), "")
	totalField  = field(TotalCount, countType, "The number of rows on all pages.")
)

func (b *builder) connection(table *catalog.Table) string {
	edge := b.object(table.NameWith(catalog.SuffixEdge), "", cursorField, field("node", required(table.Published), ""))
	return b.object(table.NameWith(catalog.SuffixConnection), "",
		field("edges", listOf(edge.Name, true), ""),
		field(NodesField, listOf(table.Published, true), ""),
		field("pageInfo", required(b.pageInfo), ""),
		totalField,
	).Name
}

// subscriptions makes each read a live query too.
func (b *builder) subscriptions() {
	root := *b.Subscription
	root.Fields = slices.Concat(b.Query.Fields, root.Fields)
	b.Subscription = b.add(&root)
}
