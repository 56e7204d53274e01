package mysql

import (
	"slices"
	"strings"
	"unicode/utf8"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources/sqlgen"
)

// searchIndexed is the Search of a column that has a FULLTEXT index of its own.
const searchIndexed = "fulltext"

// addSearch takes the columns of a FULLTEXT index. One of several columns can be searched only as a whole.
func addSearch(table *catalog.CapturedTable, columns []string) {
	table.RanksByAllRows = true
	if len(columns) == 1 {
		table.Column(columns[0]).Search = searchIndexed
	}
	if len(columns) > len(table.Searched) {
		table.Searched = columns
	}
}

// search needs the columns straight from their table, and in the order of their index.
func (dialect) search(call *query.Call, args []sqlgen.Term) string {
	var columns []string
	for _, column := range slices.Concat(args[:1], args[2:]) {
		if column.Row.Table == nil {
			return sqlgen.Declined
		}
		columns = append(columns, column.SQL)
	}
	relevance := sqlgen.Function("MATCH ", columns...) + " AGAINST (" + sqlgen.Styled(styleWords, args[1].SQL) + " IN BOOLEAN MODE)"
	if call.Op == query.OpRelevance {
		return "(" + relevance + " + 0e0)"
	}
	return "(" + relevance + " > 0)"
}

// unindexed are the words that InnoDB leaves out by default, beside those of under three letters.
var unindexed = strings.Fields("about are com for from how that the this was what when where who will with und www")

// booleanSearch writes a search for MATCH. It leaves out a word that is not indexed, since no row would have it.
func booleanSearch(words scalar.Value) scalar.Value {
	text := scalar.Value{}
	for _, phrases := range scalar.ParseSearch(string(words)) {
		var terms []string
		for _, phrase := range phrases {
			first := strings.ToLower(phrase.Words[0])
			if len(phrase.Words) == 1 && (utf8.RuneCountInString(first) < 3 || slices.Contains(unindexed, first)) {
				continue
			}
			sign := "+"
			if phrase.Excluded {
				sign = "-"
			}
			terms = append(terms, sign+`"`+strings.Join(phrase.Words, " ")+`"`)
		}
		if terms != nil {
			text = append(text, "("+strings.Join(terms, " ")+") "...)
		}
	}
	return text
}
