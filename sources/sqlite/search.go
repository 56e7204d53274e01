package sqlite

import (
	"database/sql/driver"
	"slices"
	"strings"

	"qis/query"
	"qis/query/scalar"
	"qis/sources/sqlgen"
)

// searchIndexed is the Search of a column of an FTS5 table.
const searchIndexed = "fts5"

// search asks the table again by its rowid, since MATCH cannot stand under OR or NOT.
func search(call *query.Call, args []sqlgen.Term) string {
	row := args[0].Row
	if row.Table == nil {
		return sqlgen.Declined
	}
	var names []string
	for _, column := range slices.Concat(args[:1], args[2:]) {
		names = append(names, sqlgen.QuoteIdentifier(column.Stored.Name))
	}
	columns := "'" + strings.ReplaceAll(strings.Join(names, " "), "'", "''") + "'"
	matches := sqlgen.QuoteIdentifier(row.Table.Name.Name) + "(" + sqlgen.Function(funcWords, args[1].SQL, columns) + ") found"
	if call.Op == query.OpRelevance {
		return "coalesce((SELECT -found.rank FROM " + matches + " WHERE found.rowid = " + row.Alias + ".rowid), 0.0)"
	}
	return "(" + row.Alias + ".rowid IN (SELECT found.rowid FROM " + matches + "))"
}

// searchWords takes a search and the columns to look in, and gives a query of FTS5.
func searchWords(args arguments) (driver.Value, error) {
	var alternatives []string
	for _, phrases := range scalar.ParseSearch(string(args[0].text())) {
		var wanted []string
		excluded := ""
		for _, phrase := range phrases {
			quoted := `"` + strings.Join(phrase.Words, " ") + `"`
			if phrase.Excluded {
				excluded += " NOT " + quoted
			} else {
				wanted = append(wanted, quoted)
			}
		}
		alternatives = append(alternatives, "(("+strings.Join(wanted, " AND ")+")"+excluded+")")
	}
	if alternatives == nil {
		return `""`, nil // which no row matches
	}
	return "{" + string(args[1].text()) + "} : (" + strings.Join(alternatives, " OR ") + ")", nil
}
