package differential

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/e2e/harness"
)

// Table narrow is what PostgreSQL makes of table wide when its columns are read as narrower types.
const wideAndNarrow = `
	CREATE TABLE wide AS SELECT row_number() OVER ()::int AS id, a, b, c
	FROM unnest('{NULL,1,2,2147483647,2147483648,-2147483649}'::bigint[]) a, unnest('{NULL,1,2.0,1.5,NaN,-3e9}'::numeric[]) b,
		unnest('{NULL,2024-01-01,2024-01-02,2024-01-01 10:00}'::timestamp[]) c;
	ALTER TABLE wide ADD PRIMARY KEY (id);
	CREATE TABLE narrow AS SELECT id, CASE WHEN abs(a) < 2147483648 THEN a::int END AS a,
		CASE WHEN b IN (1, 2) THEN b::int END AS b, CASE WHEN c = c::date THEN c::date END AS c FROM wide;
	ALTER TABLE narrow ADD PRIMARY KEY (id)`

func conditionOnWidened(r *rand.Rand, depth int) string {
	if depth > 0 {
		switch r.IntN(4) {
		case 0:
			return "{_not: " + conditionOnWidened(r, depth-1) + "}"
		case 1, 2:
			return fmt.Sprintf("{%s: [%s, %s]}", oneOf(r, "_and", "_or"), conditionOnWidened(r, depth-1), conditionOnWidened(r, depth-1))
		}
	}
	column := oneOf(r, "a", "b", "c")
	value := oneOf(r, "1", "2", "2147483647")
	if column == "c" {
		value = oneOf(r, `"2024-01-01"`, `"2024-01-02"`)
	}
	comparison := oneOf(r, "_eq", "_neq", "_lt", "_lte", "_gt", "_gte") + ": " + value
	membership := oneOf(r, "_in", "_nin") + ": [" + oneOf(r, value, "") + "]"
	return fmt.Sprintf("{%s: {%s}}", column, oneOf(r, comparison, comparison, membership, "_is_null: "+oneOf(r, "true", "false")))
}

func TestWidenedColumnsFilterAndSortAsTheirConvertedValuesDo(t *testing.T) {
	source := harness.NewPostgres(t, wideAndNarrow).Connect("s")
	source.Options.Types = map[string]catalog.Type{"wide.a": catalog.Int.Type(), "wide.b": catalog.Int.Type(), "wide.c": catalog.Date.Type()}
	c := harness.Serve(t, source)
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		order := fmt.Sprintf("[{%s: %s}, {%s: desc}]", oneOf(r, "a", "b", "c"), oneOf(r, "asc", "desc", "asc_nulls_first", "desc_nulls_last"), oneOf(r, "a", "b", "id"))
		text := fmt.Sprintf(`{ rows: s_TABLE(where: %[1]s, order_by: %[2]s, limit: %[3]d, offset: 1) { id }
			figures: s_TABLE_aggregate(where: %[1]s) { aggregate { count min { a c } max { b } } } }`, conditionOnWidened(r, 3), order, r.IntN(150))
		want := c.Ask(strings.ReplaceAll(text, "TABLE", "narrow"))
		got := c.Ask(strings.ReplaceAll(text, "TABLE", "wide"))
		if len(want.Errors) > 0 || string(got.Data) != string(want.Data) {
			t.Fatalf("%s\n got: %s\nwant: %s", text, got.JSON(), want.JSON())
		}
	}
}
