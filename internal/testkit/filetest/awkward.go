package filetest

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"
)

// pools holds the cells that a column of each sort draws on.
var pools = [][]string{
	{"1", "9", "100", "-7", "0", "3000000000", "", "NA", "NULL", "."},
	{"1.5", "1.50", "2.25", "250.10", "250.1", "401.9", "3", "3.0", "0.001", "", "NaN"},
	{"9", "100", "<5", ">1000", "n.d.", "12", ""},
	{"007", "7", "0123", "123", "1E5", "+49"},
	{"2024-01-31", "1999-12-01", "2024-02-29", "", "N/A", "-"},
	{"12,8", "7,10", "7,1", "1,54"},
	{`"`, `5" disk`, `"Big" gene`, `"x"`, "x", "it's", `a\b`, "#1", "# note", "!", "*", ""},
	{"a,b", "a;b", "a\tb", "a|b", "a b", "two\nlines", "1\n2", "é", "价格", "😀", "NA", "Total", "Note: see the text above", ""},
}

// Awkward is a random table of cells that readers tend to get wrong.
func Awkward(random *rand.Rand) Table {
	table := Table{Name: "t", Header: []string{"id"}}
	var drawn [][]string
	for i := range 1 + random.IntN(4) {
		table.Header = append(table.Header, "c"+strconv.Itoa(i))
		pool := slices.Clone(pools[random.IntN(len(pools))])
		random.Shuffle(len(pool), func(a, b int) { pool[a], pool[b] = pool[b], pool[a] })
		drawn = append(drawn, pool[:1+random.IntN(len(pool))])
	}
	label := []string{"", "r", "#"}[random.IntN(3)]
	for r := range 1 + random.IntN(12) {
		row := []string{label + strconv.Itoa(r+1)}
		for _, pool := range drawn {
			row = append(row, pool[random.IntN(len(pool))])
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// Dialects are Formats, and the other ways in which programs write delimited text.
var Dialects = slices.Concat(Formats, []Format{
	{"csv", quotedWhereNeeded(",", "\n")},
	{"csv", quotedWhereNeeded(";", "\r\n")},
	{"psv", quotedWhereNeeded("|", "\n")},
	{"tsv", quotedWhereNeeded("\t", "\n")},
	{"tsv", neverQuoted},
	{"txt", asUnicodeText},
	{"txt", asRWrites},
	{"csv", func(t testing.TB, table Table) string {
		return "\ufeffTable S1\n\n" + quotedWhereNeeded(",", "\n")(t, table) + "\n* The means of three\n"
	}},
})

func (table Table) lines(ending string, line func(row []string) string) string {
	text := ""
	for _, row := range append([][]string{table.Header}, table.Rows...) {
		text += line(slices.Clone(row)) + ending
	}
	return text
}

func quotedWhereNeeded(separator, ending string) func(testing.TB, Table) string {
	return func(_ testing.TB, table Table) string {
		return table.lines(ending, func(row []string) string {
			for i, cell := range row {
				if strings.ContainsAny(cell, separator+"\"\n") {
					row[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
				}
			}
			return strings.Join(row, separator)
		})
	}
}

// neverQuoted falls back on quotes for a table that it cannot hold. That includes one whose every quote
// encloses a whole cell, since those are the very bytes that a writer which quotes gives for other cells.
func neverQuoted(t testing.TB, table Table) string {
	all := slices.Concat(table.Rows...)
	if slices.ContainsFunc(all, func(cell string) bool { return strings.ContainsAny(cell, "\t\n") || cell == `"x"` }) {
		return quotedWhereNeeded("\t", "\n")(t, table)
	}
	return table.lines("\n", func(row []string) string { return strings.Join(row, "\t") })
}

func asUnicodeText(t testing.TB, table Table) string {
	return string(packed(utf16.Encode([]rune("\ufeff" + quotedWhereNeeded("\t", "\r\n")(t, table)))))
}

// asRWrites is write.table with no row names.
func asRWrites(_ testing.TB, table Table) string {
	return table.lines("\n", func(row []string) string {
		for i, cell := range row {
			if !isInteger(cell) {
				row[i] = `"` + strings.ReplaceAll(cell, `"`, `\"`) + `"`
			}
		}
		return strings.Join(row, " ")
	})
}

// Served is a table as a reader gives it.
type Served struct {
	Header []string
	// Rows has nil for a null.
	Rows [][]*string
	// Text marks the columns that are served as text.
	Text []bool
	// Doubted reports whether a question is open about the values of a column, or about the table for "".
	Doubted func(column string) bool
}

// Misread says how a table differs from what is served of it with no question, or is empty.
func (table Table) Misread(served Served) string {
	switch {
	case served.Doubted(""):
		return ""
	case !slices.Equal(served.Header, table.Header):
		return fmt.Sprintf("the columns are %q", served.Header)
	case len(served.Rows) != len(table.Rows):
		return fmt.Sprintf("there are %d rows of %d", len(served.Rows), len(table.Rows))
	}
	for c, name := range table.Header {
		cellOf := map[string]string{}
		for r, row := range table.Rows {
			got := served.Rows[r][c]
			if served.Doubted(name) {
				break
			}
			if !standsFor(got, row[c], served.Text[c]) {
				return fmt.Sprintf("%q in row %d of %s is misread", row[c], r+1, name)
			}
			if got == nil {
				continue
			}
			if other, met := cellOf[*got]; met && other != row[c] {
				return fmt.Sprintf("%q and %q in %s are both %s", other, row[c], name, *got)
			}
			cellOf[*got] = row[c]
		}
	}
	return ""
}

func standsFor(got *string, cell string, asText bool) bool {
	switch {
	case got == nil:
		return cell == "" || !asText && slices.Contains([]string{"NA", "N/A", "NaN", "NULL", ".", "-"}, cell)
	case *got == cell || asText:
		return *got == cell
	}
	value, isNumber := new(big.Rat).SetString(*got)
	meant, wasNumber := new(big.Rat).SetString(strings.Replace(cell, ",", ".", 1))
	return isNumber && wasNumber && value.Cmp(meant) == 0 && !strings.HasPrefix(cell, "00")
}
