package schema

import (
	"slices"

	"qis/catalog"
)

const searchSyntax = "Words, which must all occur. Double quotes make a phrase, `or` gives a choice, and `-` before a word rules it out."

var (
	searchField = field(catalog.SearchField, named("String"), "A search of the table's full-text index. "+searchSyntax)
	rankField   = field(catalog.RankField, orderType, "How well a row matches the `_search` in `where`: `desc` puts the best first.")
)

// SearchesRows reports whether a table's filter has a _search of the whole row.
func SearchesRows(table *catalog.Table) bool {
	return table.Def.Searched != nil && !table.HasField(catalog.SearchField)
}

// Ranks reports whether a table's order has _rank. Where a rank depends on all rows, it would tell of hidden ones.
func Ranks(table *catalog.Table) bool {
	tellsOfHidden := table.Def.RanksByAllRows && (table.RowsHidden || table.ColumnsHidden)
	return searchable(table) && !tellsOfHidden && !table.HasField(catalog.RankField)
}

func searchable(table *catalog.Table) bool {
	return table.Def.Searched != nil || slices.ContainsFunc(table.Columns, func(c *catalog.Column) bool { return c.Def.Search != "" })
}

// searches reports whether anything in a catalog can be searched.
func searches(c *catalog.Catalog) bool {
	return slices.ContainsFunc(c.Sources, func(s *catalog.Source) bool { return slices.ContainsFunc(s.Tables, searchable) })
}
