package queries

import (
	"fmt"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

const ranked = `CREATE TABLE t (id int PRIMARY KEY, n int, s text);
	INSERT INTO t VALUES (5, NULL, ''), (1, 2, 'b'), (2, NULL, NULL), (3, 1, 'a "q", {x}'), (4, 2, 'NULL'), (6, 2, 'b')`

func TestCursorsGiveEachRowOnce(t *testing.T) {
	harness.EachEngine(t, ranked, func(t *testing.T, db harness.Database) {
		c := harness.Linked(t, "db.t.n", "other.t.id", false, db.Connect("db"), db.Connect("other"))
		c.ExpectPages("db_t", "", 1, 2, 3, 4, 5, 6)
		c.ExpectPages("db_t", "order_by: {n: asc}", 3, 1, 4, 6, 2, 5)
		c.ExpectPages("db_t", "order_by: {n: desc}", 2, 5, 1, 4, 6, 3)
		c.ExpectPages("db_t", "order_by: [{n: desc_nulls_last}, {s: asc_nulls_first}, {id: desc}]", 4, 6, 1, 3, 2, 5)
		c.ExpectPages("db_t", "order_by: {s: asc}", 5, 4, 3, 1, 6, 2)
		c.ExpectPages("db_t", "order_by: {far: {s: asc}}", 3, 1, 2, 4, 5, 6)
		c.ExpectPages("db_t", "where: {far: {n: {_is_null: true}}} order_by: {s: desc}", 1, 6, 4)
		c.ExpectPages("db_t", "where: {id: {_gt: 9}}")

		edges := c.Page("db_t", "order_by: {n: asc} after: $at", nil).Edges
		between := fmt.Sprintf(`{ r: db_t_connection(order_by: {n: asc}, after: %q, before: %q) { nodes { id far { id } near: __typename } } }`, edges[2].Cursor, edges[4].Cursor)
		c.Expect(between, `{"r": {"nodes": [{"id": 6, "far": {"id": 2}, "near": "db_t"}]}}`)
		for _, arguments := range []string{fmt.Sprintf("after: %q", edges[0].Cursor), `after: "junk"`, `after: ""`, "first: -1"} {
			c.Expect(`{ r: db_t_connection(`+arguments+`) { nodes { id } } }`, `{"r": null}`, "BAD_USER_INPUT")
		}
		c.Expect(`{ r: db_t_connection(first: 0) { nodes { id } pageInfo { hasNextPage endCursor } } }`,
			`{"r": {"nodes": [], "pageInfo": {"hasNextPage": true, "endCursor": null}}}`)
	})
}

func TestTextGoesByItsSourcesCollationUnlessThatIsBinary(t *testing.T) {
	const rows = `INSERT INTO t (id, s) VALUES (1, 'b'), (2, 'A'), (3, 'C'), (4, 'a'), (5, 'B'), (6, 'A'); UPDATE t SET u = s`
	lite := harness.NewSQLite(t, `CREATE TABLE t (id int PRIMARY KEY, s text COLLATE NOCASE, u text COLLATE NOCASE);`+rows)
	pg := harness.NewPostgres(t, `CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
		CREATE TABLE t (id int PRIMARY KEY, s text COLLATE loose, u text COLLATE "und-x-icu");`+rows)
	for name, db := range map[string]harness.Database{"sqlite": lite, "postgres": pg} {
		t.Run(name, func(t *testing.T) {
			binary := db.Connect("binary")
			binary.Options.CodePoint = true
			c := harness.Linked(t, "db.t.id", "binary.t.id", false, db.Connect("db"), binary)
			c.ExpectPages("db_t", "order_by: {s: asc}", 2, 4, 6, 1, 5, 3)
			c.ExpectPages("db_t", `where: {_or: [{far: {id: {_lt: 5}}}, {s: {_gt: "b"}}]} order_by: {s: asc}`, 2, 4, 1, 3)
			c.ExpectPages("db_t", `where: {s: {_gt: "a"}}`, 1, 3, 5)
			c.ExpectPages("db_t", `where: {s: {_eq: "a"}}`, 4)
			c.ExpectPages("db_t", `where: {s: {_in: ["a", "B"]}}`, 4, 5)
			c.ExpectPages("db_t", `where: {s: {_like: "A%"}}`, 2, 6)
			c.ExpectPages("db_t", "order_by: {far: {s: asc}}", 2, 6, 5, 3, 4, 1)
			c.ExpectPages("binary_t", "order_by: {s: asc}", 2, 6, 5, 3, 4, 1)
			c.ExpectPages("binary_t", `where: {s: {_gt: "C"}}`, 1, 4)
			c.Expect(`{ r: db_t(distinct_on: s, order_by: {id: desc}) { id } }`, `{"r": [{"id": 6}, {"id": 5}, {"id": 4}, {"id": 3}, {"id": 1}]}`)
			c.Expect(`{ r: db_t_aggregate { aggregate { max { s } avg { id } } } }`, `{"r": {"aggregate": {"max": {"s": "C"}, "avg": {"id": "3.5000000000000000"}}}}`)
			c.Expect(`{ r: db_t_groups(by: u, where: {id: {_lt: 4}}) { key { s: u } aggregate { avg { id } } } }`, `{"r": [
				{"key": {"s": "A"}, "aggregate": {"avg": {"id": "2.0000000000000000"}}}, {"key": {"s": "b"}, "aggregate": {"avg": {"id": "1.00000000000000000000"}}},
				{"key": {"s": "C"}, "aggregate": {"avg": {"id": "3.0000000000000000"}}}]}`)
			for text, want := range map[string]string{
				`SELECT a.s FROM db.t a JOIN binary.t b ON a.id = b.id WHERE a.s > 'B' ORDER BY a.s LIMIT 2`: `[{"s": "C"}]`,
				`SELECT s FROM db.t WHERE id < 4 AND round(id * 1.5) > 0 ORDER BY s`:                         `[{"s": "A"}, {"s": "b"}, {"s": "C"}]`,
				`SELECT s FROM db.t WHERE id < 4 ORDER BY s, id % 2`:                                         `[{"s": "A"}, {"s": "b"}, {"s": "C"}]`,
				`SELECT s FROM db.t WHERE id < 4 AND (s > 'b' OR id % 9 = 0)`:                                `[{"s": "C"}]`,
			} {
				c.Verify(c.RunSQL(harness.AsOwner(t), text, nil, gateway.Options{Explain: true}), text, `{"rows": `+want+`}`)
			}
		})
	}
}
