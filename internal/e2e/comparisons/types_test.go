package comparisons

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

// sample is a type with some of its values, as SQL, whose order differs from that of their text where it can.
type sample struct {
	sqlType string
	values  []string
	// text marks ordinary text, whose equality is exact under any collation.
	text bool
	// refused lists the checks that qis may answer with a coded error, although the server has an answer.
	refused string
}

// truth is what the server says of a table of one sample. Rows count from 1, and the last holds a null.
type truth struct {
	sample
	table string
	// printed is each value's text. rank is nil if the server cannot sort the values, and equal if it cannot compare them.
	printed map[int]string
	rank    map[int]int
	equal   map[[2]int]bool
}

// learn makes the table of a sample. It is false if the server does not have the type.
func learn(t *testing.T, db *sql.DB, s sample, table, printed string) (truth, bool) {
	if _, err := db.Exec(fmt.Sprintf("CREATE TABLE %s (id integer PRIMARY KEY, v %s)", table, s.sqlType)); err != nil {
		return truth{}, false
	}
	for i, value := range append(slices.Clone(s.values), s.values[0], "NULL") {
		if _, err := db.Exec(fmt.Sprintf("INSERT INTO %s VALUES (%d, %s)", table, i+1, value)); err != nil {
			t.Fatalf("%s: %s: %v", s.sqlType, value, err)
		}
	}
	known := truth{sample: s, table: table, printed: map[int]string{}}
	each := func(text string, visit func(id int, other string)) bool {
		rows, err := db.Query(strings.ReplaceAll(text, "$t", table))
		if err != nil {
			return false
		}
		defer rows.Close()
		for rows.Next() {
			var id int
			var other string
			must(0, rows.Scan(&id, &other))
			visit(id, other)
		}
		return rows.Err() == nil
	}
	number := func(text string) (n int) {
		must(fmt.Sscan(text, &n))
		return n
	}
	each("SELECT id, "+printed+" FROM $t WHERE id <= "+fmt.Sprint(len(s.values)+1), func(id int, text string) { known.printed[id] = text })
	rank := map[int]int{}
	if each("SELECT id, dense_rank() OVER (ORDER BY v) FROM $t WHERE id <= "+fmt.Sprint(len(s.values)+1), func(id int, n string) { rank[id] = number(n) }) {
		known.rank = rank
	}
	equal := map[[2]int]bool{}
	if each("SELECT a.id, b.id FROM $t a JOIN $t b ON a.v = b.v", func(a int, b string) { equal[[2]int{a, number(b)}] = true }) && !s.text {
		known.equal = equal
	}
	return known, true
}

func (k truth) ids() []int { return slices.Sorted(maps.Keys(k.printed)) }

func (k truth) same(a, b int) bool {
	if k.equal == nil {
		return k.printed[a] == k.printed[b]
	}
	return k.equal[[2]int{a, b}]
}

func (k truth) where(test func(id int) bool) []int {
	return slices.DeleteFunc(k.ids(), func(id int) bool { return !test(id) })
}

// typeCheck compares one gateway with the truth about one table.
type typeCheck struct {
	harness.Client
	truth
	// served is each row's value as qis gives it, and scalar its type in GraphQL.
	served map[int]json.RawMessage
	scalar string
}

// checkTypes runs every check on every table, under both plans.
func checkTypes(t *testing.T, source func() gateway.Source, tables []truth) {
	settings := func() gateway.Config { return gateway.Config{Sources: []gateway.Source{harness.Writable(source())}} }
	harness.EachPlan(t, settings, func(c harness.Client) {
		schema := c.LoadedSchema()
		for _, known := range tables {
			c.T.Run(known.sqlType, func(t *testing.T) {
				check := &typeCheck{Client: c, truth: known}
				check.T = t
				check.scalar = strings.TrimSuffix(schema.Types["s_"+known.table].Fields.ForName("v").Type.String(), "!")
				check.output()
				check.equality()
				check.joins()
				check.grouping()
				if check.scalar != "JSON" && check.scalar[0] != '[' {
					check.order()
				}
				check.writes()
			})
		}
	})
}

type row struct {
	ID, Other, N int
	V            json.RawMessage
}

// read gives the rows of a response. It is false after a refusal, which fails the test unless it is allowed.
func (c *typeCheck) read(check, asked string, response *gateway.Response) ([]row, bool) {
	c.T.Helper()
	if codes := harness.Codes(response); len(codes) > 0 {
		allowed := strings.Contains(c.refused, check) || c.rank == nil && check == "order"
		if !allowed || !slices.Contains([]string{"UNSUPPORTED", "BAD_USER_INPUT"}, codes[0]) {
			c.T.Errorf("%s: %s gives %s", check, asked, response.JSON())
		}
		return nil, false
	}
	var data struct{ Rows []row }
	must(0, json.Unmarshal(response.Data, &data))
	return data.Rows, true
}

func (c *typeCheck) sql(check, text string) ([]row, bool) {
	c.T.Helper()
	text = strings.ReplaceAll(text, "$t", "s."+c.table)
	return c.read(check, text, c.RunSQL(harness.AsOwner(c.T), text, nil, gateway.Options{}))
}

// expectIDs reads a list with some arguments, in which $v is the value of a row.
func (c *typeCheck) expectIDs(check, arguments string, of int, want []int) {
	c.T.Helper()
	text := fmt.Sprintf(`query($v: %s!) { rows: s_%s(%s) { id } }`, c.scalar, c.table, arguments)
	rows, ok := c.read(check, text+string(c.served[of]), c.Ask(text, `{"v":`+string(c.served[of])+`}`))
	if got := idsOf(rows); ok && !slices.Equal(got, want) {
		c.T.Errorf("%s with %s gives %v, want %v", arguments, c.served[of], got, want)
	}
}

func idsOf(rows []row) (ids []int) {
	for _, r := range rows {
		ids = append(ids, r.ID)
	}
	return ids
}

func (c *typeCheck) output() {
	text := fmt.Sprintf(`{ rows: s_%s(where: {id: {_lte: %d}}) { id v } }`, c.table, len(c.printed))
	rows, _ := c.read("output", text, c.Ask(text))
	c.served = map[int]json.RawMessage{}
	for _, r := range rows {
		c.served[r.ID] = r.V
		var got string
		if c.scalar == "String" && (json.Unmarshal(r.V, &got) != nil || got != c.printed[r.ID]) {
			c.T.Errorf("row %d reads %s, and the server prints %q", r.ID, r.V, c.printed[r.ID])
		}
	}
	if len(c.served) != len(c.printed) {
		c.T.Fatalf("%d rows of %d", len(c.served), len(c.printed))
	}
}

func (c *typeCheck) equality() {
	for _, id := range c.ids()[1:] {
		equal := c.where(func(other int) bool { return c.same(id, other) })
		unequal := c.where(func(other int) bool { return !c.same(id, other) })
		c.expectIDs("equality", `where: {v: {_eq: $v}}, order_by: {id: asc}`, id, equal)
		c.expectIDs("equality", `where: {v: {_neq: $v}}, order_by: {id: asc}`, id, unequal)
		if c.scalar[0] != '[' {
			c.expectIDs("equality", `where: {v: {_in: [$v]}}, order_by: {id: asc}`, id, equal)
			c.expectIDs("equality", `where: {v: {_nin: [$v]}}, order_by: {id: asc}`, id, unequal)
		}
	}
}

func (c *typeCheck) joins() {
	var want, got [][2]int
	for _, a := range c.ids() {
		for _, b := range c.where(func(b int) bool { return c.same(a, b) }) {
			want = append(want, [2]int{a, b})
		}
	}
	rows, ok := c.sql("joins", `SELECT a.id, b.id AS other FROM $t a JOIN $t b ON a.v = b.v ORDER BY 1, 2`)
	for _, r := range rows {
		got = append(got, [2]int{r.ID, r.Other})
	}
	if ok && !slices.Equal(got, want) {
		c.T.Errorf("the join gives %v, want %v", got, want)
	}
}

func (c *typeCheck) grouping() {
	var want, got [][2]int
	together := c.same
	if c.rank == nil { // the server then has no groups, and only the very same values belong together
		together = func(a, b int) bool { return c.printed[a] == c.printed[b] }
	}
	for _, id := range c.ids() {
		if group := c.where(func(other int) bool { return together(id, other) }); group[0] == id {
			want = append(want, [2]int{id, len(group)})
		}
	}
	rows, ok := c.sql("grouping", `SELECT min(id) AS id, count(*)::int AS n FROM $t WHERE v IS NOT NULL GROUP BY v ORDER BY 1`)
	for _, r := range rows {
		got = append(got, [2]int{r.ID, r.N})
	}
	if ok && !slices.Equal(got, want) {
		c.T.Errorf("the groups are %v, want %v", got, want)
	}
}

func (c *typeCheck) order() {
	rows, ok := c.sql("order", `SELECT id FROM $t ORDER BY v, id`)
	if !ok {
		return
	}
	if c.rank == nil {
		c.T.Fatalf("qis sorts what the server cannot")
	}
	sorted := c.ids()
	slices.SortStableFunc(sorted, func(a, b int) int { return c.rank[a] - c.rank[b] })
	withNull := append(slices.Clone(sorted), len(sorted)+1)
	if got := idsOf(rows); !slices.Equal(got, withNull) {
		c.T.Errorf("the order is %v, want %v", got, withNull)
	}
	c.ExpectPages("s_"+c.table, `order_by: {v: asc}`, withNull...)
	for _, id := range c.ids()[1:] {
		c.expectIDs("range", `where: {v: {_lt: $v}}, order_by: {id: asc}`, id, c.where(func(other int) bool { return c.rank[other] < c.rank[id] }))
		c.expectIDs("range", `where: {v: {_gte: $v}}, order_by: {id: asc}`, id, c.where(func(other int) bool { return c.rank[other] >= c.rank[id] }))
	}
	if slices.Contains([]string{"Boolean", "Bytes", "UUID"}, c.scalar) {
		return // stored SQL is PostgreSQL's, which has no min of these
	}
	for function, extreme := range map[string]int{"min": sorted[0], "max": sorted[len(sorted)-1]} {
		rows, ok := c.sql("extremes", `SELECT `+function+`(v) AS v FROM $t`)
		ties := c.where(func(id int) bool {
			return ok && c.rank[id] == c.rank[extreme] && string(c.served[id]) == string(rows[0].V)
		})
		if ok && len(ties) == 0 {
			c.T.Errorf("the %s is %s, want %s", function, rows[0].V, c.served[extreme])
		}
	}
}

func (c *typeCheck) writes() {
	for _, id := range c.ids()[1:] {
		variables := `{"v":` + string(c.served[id]) + `}`
		insert := fmt.Sprintf(`mutation($v: %s) { insert_s_%s(objects: [{id: 100, v: $v}]) { affected_rows } }`, c.scalar, c.table)
		if _, ok := c.read("writes", insert+variables, c.Ask(insert, variables)); !ok {
			continue
		}
		if rows, ok := c.sql("output", `SELECT v FROM $t WHERE id = 100`); ok && compact(rows[0].V) != compact(c.served[id]) {
			c.T.Errorf("%s is written, and %s read back", c.served[id], rows[0].V)
		}
		remove := `mutation($v: %s!) { gone: delete_s_%s(where: {id: {_eq: 100}, v: {_eq: $v}}) { affected_rows } }`
		removed := c.Ask(fmt.Sprintf(remove, c.scalar, c.table), variables)
		if _, ok := c.read("deletes", "a delete by "+variables, removed); ok {
			c.Verify(removed, "a delete by "+variables, `{"gone":{"affected_rows":1}}`)
		}
		c.Ask(fmt.Sprintf(`mutation { delete_s_%s(where: {id: {_eq: 100}}) { affected_rows } }`, c.table))
	}
}

func compact(value json.RawMessage) string { return string(must(json.Marshal(value))) }

// quoted makes a sample of values that are written in quotes, with a bar between them.
func quoted(sqlType, values string) sample {
	s := sample{sqlType: sqlType}
	for value := range strings.SplitSeq(values, "|") {
		s.values = append(s.values, harness.Quoted(value))
	}
	return s
}

// bare is quoted for values that are written as they are.
func bare(sqlType, values string) sample {
	return sample{sqlType: sqlType, values: strings.Split(values, "|")}
}

// words is ordinary text, which collations order in several ways.
func words(sqlType string) sample {
	s := quoted(sqlType, "b|Ann|ann|Zoe|élan|_x|a b|10|9")
	s.text = true
	return s
}

func (s sample) refusing(checks string) sample {
	s.refused = checks
	return s
}
