package eav

import (
	"slices"
	"testing"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources/sourcetest"
)

func TestTextIsReadAlikeHereAndInEachSource(t *testing.T) {
	narrowestKinds := map[catalog.Kind][]string{
		catalog.Int:           {"0", "-0", "7", " 7 ", "-2147483648"},
		catalog.BigInt:        {"2147483648", "-9223372036854775808"},
		catalog.Decimal:       {"9223372036854775808", "1.50", ".5", "-1.5e-3", "1e+5"},
		catalog.Boolean:       {"true", "FALSE"},
		catalog.Date:          {"2024-02-29", "2000-02-29", "9999-12-31"},
		catalog.LocalDateTime: {"2024-03-10T02:30", "2024-03-10 02:30:00.123456"},
		catalog.DateTime:      {"2024-03-10T02:30:00Z", "2024-03-10 02:30:00.5-05:30"},
		catalog.String: {
			"", "007", "1E5", "1,5", "7\n", "\n7", "+7", "٧", "NaN", "n/a", "1.5e400", "yes", "t", "2023-02-29", "1900-02-29", "2024-04-31",
			"2024-03-10 24:00", "03/10/2024", "today", "'; DROP TABLE words; --",
		},
	}
	words := sourcetest.Table{Name: "words", Columns: []sourcetest.Column{{Name: "w", Kind: catalog.String}}}
	for want, texts := range narrowestKinds {
		for _, text := range texts {
			if words.Rows = append(words.Rows, []string{text}); narrowest(scalar.Text(text)) != want {
				t.Errorf("%q is taken for a %s, not a %s", text, narrowest(scalar.Text(text)), want)
			}
		}
	}
	for _, e := range []engine{newPostgres(t), newSQLite(t)} {
		defer e.connector.Close()
		e.exec(words.SQL(func(catalog.Kind) string { return "text" }, e.literal))
		c := sourcetest.Capture(t, e.connector)
		scan, column := c.Scan("words")
		for _, kind := range append(slices.Clone(inferable), catalog.Float) {
			var want []string
			for _, row := range words.Rows {
				value := scalar.Fit(kind, scalar.Text(row[0]))
				if value == nil {
					value = scalar.Text(sourcetest.Null)
				}
				want = append(want, row[0]+"|"+string(value))
			}
			tree, fitted := c.Compute(scan, query.Apply(query.OpFit, kind.Type(), column("w")))
			c.Expect(tree, sourcetest.Refs(column("w"), fitted), want...)
		}
	}
}
