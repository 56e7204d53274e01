package queries

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/limits"
)

// everyKindOfSource runs a test on table t of source db in PostgreSQL, SQLite and a CSV file.
func everyKindOfSource(t *testing.T, statements, csv string, test func(t *testing.T, c harness.Client)) {
	harness.EachEngine(t, statements, func(t *testing.T, db harness.Database) { test(t, harness.Serve(t, db.Connect("db"))) })
	t.Run("csv", func(t *testing.T) {
		test(t, harness.Serve(t, harness.FileSource("db", harness.WriteFile(t, filepath.Join(t.TempDir(), "t.csv"), csv))))
	})
}

func fieldNames(definition *ast.Definition) string {
	var names []string
	for _, field := range definition.Fields {
		names = append(names, field.Name)
	}
	return strings.Join(names, " ")
}

func TestOddColumnNamesAreReadFilteredAndSorted(t *testing.T) {
	everyKindOfSource(t, `CREATE TABLE t ("unit cost" int, "价格" int, "9-a" int, "__v" int, "order" int, "null" int, "_and" int, "a b" int, a_b int);
		INSERT INTO t VALUES (1, 2, 3, 4, 5, 6, 7, 8, 9), (11, 12, 13, 14, 15, 16, 17, 18, 19)`,
		"unit cost,价格,9-a,__v,order,null,_and,a b,a_b\n1,2,3,4,5,6,7,8,9\n11,12,13,14,15,16,17,18,19\n",
		func(t *testing.T, c harness.Client) {
			schema := c.LoadedSchema()
			for i, name := range []string{"unit cost", "价格", "9-a", "__v", "order", "null", "_and", "a b", "a_b"} {
				field, listed := schema.Types["db_t"].Fields[i], schema.Types["db_t_select_column"].EnumValues[i].Name
				if field.Name != name && !strings.Contains(field.Description, name) {
					t.Errorf("%s is described as %q", name, field.Description)
				}
				c.Expect(fmt.Sprintf(`{ a: db_t(where: {%[1]s: {_lt: 10}}) { v: %[1]s } b: db_t(order_by: {%[1]s: desc}, distinct_on: %[2]s) { v: %[1]s } }`, field.Name, listed),
					fmt.Sprintf(`{"a": [{"v": %d}], "b": [{"v": %d}, {"v": %[1]d}]}`, i+1, i+11))
			}
		})
}

func TestTablesWithoutKeysOrWithClashingNames(t *testing.T) {
	harness.EachEngine(t, `CREATE TABLE item (id int); CREATE TABLE item_aggregate (id int); INSERT INTO item VALUES (1); INSERT INTO item_aggregate VALUES (2);
		CREATE TABLE log (m text); INSERT INTO log VALUES ('x'), ('x'); CREATE VIEW recent AS SELECT m FROM log`,
		func(t *testing.T, c harness.Database) {
			served := harness.Serve(t, c.Connect("db"))
			roots := served.LoadedSchema().Query.Fields
			served.Expect(`{ db_log { m } db_recent { m } }`, `{"db_log": [{"m": "x"}, {"m": "x"}], "db_recent": [{"m": "x"}, {"m": "x"}]}`)
			if roots.ForName("db_log_by_pk") != nil || roots.ForName("db_recent_by_pk") != nil {
				t.Error("a table without a key has _by_pk")
			}
			var ids []string
			for _, root := range roots {
				if strings.HasPrefix(root.Name, "db_item") && root.Arguments.ForName("distinct_on") != nil {
					ids = append(ids, string(served.Ask("{ r: "+root.Name+" { id } }").Data))
				}
			}
			if got := strings.Join(ids, ""); got != `{"r":[{"id":1}]}{"r":[{"id":2}]}` {
				t.Errorf("the two tables give %s", got)
			}
		})
}

func TestPartitionedAndColumnlessTables(t *testing.T) {
	c := harness.Serve(t, harness.NewPostgres(t, `CREATE TABLE nothing (); CREATE TABLE p (id int) PARTITION BY RANGE (id);
		CREATE TABLE low PARTITION OF p FOR VALUES FROM (0) TO (5); CREATE TABLE high PARTITION OF p DEFAULT; INSERT INTO p VALUES (1), (9)`).Connect("db"))
	c.Expect(`{ db_p(order_by: {id: asc}) { id } }`, `{"db_p": [{"id": 1}, {"id": 9}]}`)
	if types := c.LoadedSchema().Types; types["db_low"] != nil || types["db_nothing"] != nil {
		t.Error("a partition or a table without columns is served")
	}
}

func TestEveryForeignKeyGivesTwoRelations(t *testing.T) {
	harness.EachEngine(t, `CREATE TABLE city (id int PRIMARY KEY); CREATE TABLE trip (id int PRIMARY KEY, src int REFERENCES city, dst int REFERENCES city);
		CREATE TABLE emp (id int PRIMARY KEY, boss_id int REFERENCES emp); CREATE TABLE cell (x int, y int, PRIMARY KEY (x, y));
		CREATE TABLE hop (a int, b int, c int, d int, FOREIGN KEY (a, b) REFERENCES cell, FOREIGN KEY (c, d) REFERENCES cell);
		INSERT INTO city VALUES (1), (2); INSERT INTO trip VALUES (7, 1, 2); INSERT INTO emp VALUES (1, NULL), (2, 1);
		INSERT INTO cell VALUES (1, 2), (2, 1); INSERT INTO hop VALUES (1, 2, 2, 1)`,
		func(t *testing.T, db harness.Database) {
			c := harness.Serve(t, db.Connect("db"))
			c.Expect(`{ db_city_by_pk(id: 1) { trips_by_src { city_by_dst { id } } trips_by_dst { id } } }`,
				`{"db_city_by_pk": {"trips_by_src": [{"city_by_dst": {"id": 2}}], "trips_by_dst": []}}`)
			c.Expect(`{ db_emp(order_by: {id: asc}) { boss { id boss { id } } emps { id } } }`,
				`{"db_emp": [{"boss": null, "emps": [{"id": 2}]}, {"boss": {"id": 1, "boss": null}, "emps": []}]}`)
			c.Expect(`{ db_cell_by_pk(x: 1, y: 2) { hops_by_a_b { cell_by_c_d { x y } } hops_by_c_d { a } } }`,
				`{"db_cell_by_pk": {"hops_by_a_b": [{"cell_by_c_d": {"x": 2, "y": 1}}], "hops_by_c_d": []}}`)
			if first, second := fieldNames(c.LoadedSchema().Types["db_cell"]), fieldNames(harness.Serve(t, db.Connect("db")).LoadedSchema().Types["db_cell"]); first != second {
				t.Errorf("one start names %s, and another %s", first, second)
			}
		})
}

func TestWideNestedSelectionKeepsItsOrderAndAliases(t *testing.T) {
	var columns, values, fields, members []string
	for i := range 120 {
		columns, values = append(columns, fmt.Sprintf("c%d int", i)), append(values, fmt.Sprint(i))
		fields, members = append(fields, fmt.Sprintf("c%d", 119-i)), append(members, fmt.Sprintf(`"c%d": %[1]d`, 119-i))
	}
	long := strings.Repeat("a", 69)
	selection := fmt.Sprintf("%s %sx: c1 %[2]sy: c2", strings.Join(fields, " "), long)
	row := fmt.Sprintf(`%s, "%sx": 1, "%[2]sy": 2`, strings.Join(members, ","), long)
	harness.EachEngine(t, fmt.Sprintf("CREATE TABLE t (id int PRIMARY KEY, up_id int REFERENCES t, %s); INSERT INTO t VALUES (1, 1, %s)", strings.Join(columns, ","), strings.Join(values, ",")),
		func(t *testing.T, db harness.Database) {
			const depth = 15 // joined in one statement, these would pass PostgreSQL's 1,664 columns
			deep := gateway.Config{Sources: []gateway.Source{db.Connect("db")}, Limits: &limits.Settings{All: limits.Most}}
			harness.Open(t, deep).Expect("{ db_t { ts {"+strings.Repeat(selection+" up {", depth)+"id"+strings.Repeat("}", depth)+"} } }",
				`{"db_t": [{"ts": [{`+strings.Repeat(row+`, "up": {`, depth)+`"id": 1`+strings.Repeat("}", depth)+"}]}]}")
		})
}

func TestLargeNumbersStayExact(t *testing.T) {
	everyKindOfSource(t, `CREATE TABLE t (id bigint PRIMARY KEY); INSERT INTO t VALUES (9007199254740992), (9007199254740993)`,
		"id\n9007199254740992\n9007199254740993\n", func(_ *testing.T, c harness.Client) {
			const want = `{"db_t": [{"id": "9007199254740993"}]}`
			c.Expect(`{ db_t(where: {id: {_eq: 9007199254740993}}) { id } }`, want)
			c.Verify(c.Ask(`query($v: [BigInt!]) { db_t(where: {id: {_in: $v}}) { id } }`, `{"v": [9007199254740993]}`), "a variable", want)
			c.Expect(`{ db_t_aggregate { aggregate { sum { id } } } }`, `{"db_t_aggregate": {"aggregate": {"sum": {"id": "18014398509481985"}}}}`)
		})
	db := harness.NewPostgres(t, `CREATE TABLE t (id int PRIMARY KEY, n numeric, j jsonb);
		INSERT INTO t VALUES (1, 12345678901234567.891, NULL), (2, 12345678901234567.890, '{"a": 9007199254740993}')`)
	c := harness.Linked(t, "a.t.n", "b.t.n", false, db.Connect("a"), db.Connect("b"))
	c.Expect(`{ a_t(where: {n: {_eq: 12345678901234567.890}, j: {_eq: {a: 9007199254740993}}}) { n far { id } } }`,
		`{"a_t": [{"n": "12345678901234567.890", "far": {"id": 2}}]}`)
	if data := string(c.Ask(`{ a_t_by_pk(id: 2) { j } }`).Data); !strings.Contains(data, "9007199254740993") {
		t.Errorf("JSON lost digits: %s", data)
	}
	c.ExpectPages("a_t", "order_by: {n: asc}", 2, 1)
}

func TestValuesThatJSONCannotHoldAreDeclared(t *testing.T) {
	c := harness.Serve(t, harness.NewPostgres(t, `CREATE TABLE t (id int PRIMARY KEY, f float8 NOT NULL, r real);
		INSERT INTO t VALUES (1, 'Infinity', 0.1), (2, 'NaN', 0.1), (3, 1.5, 0.7)`).Connect("db"))
	c.Expect(`{ db_t(limit: 3) { f } }`, `{"db_t": [{"f": null}, {"f": null}, {"f": 1.5}]}`, "VALUE_UNCONVERTIBLE")
	c.Expect(`{ db_t(where: {r: {_eq: 0.7}}) { r } }`, `{"db_t": [{"r": 0.7}]}`)
	c.ExpectPages("db_t", "order_by: {f: asc}", 3, 1, 2)
	c.ExpectPages("db_t", "order_by: {r: desc}", 3, 1, 2)

	c = harness.Serve(t, harness.NewSQLite(t, `CREATE TABLE t (id integer PRIMARY KEY, n integer NOT NULL); INSERT INTO t VALUES (1, 'n/a'), (2, 5), (3, 4)`).Connect("db"))
	c.Expect(`{ db_t(limit: 2) { id n } }`, `{"db_t": [{"id": 1, "n": null}, {"id": 2, "n": 5}]}`, "VALUE_UNCONVERTIBLE")
	c.ExpectPages("db_t", "order_by: {n: desc}", 1, 2, 3)
}

func TestEnumsDomainsBytesAndWallTimes(t *testing.T) {
	c := harness.Serve(t, harness.NewPostgres(t, `CREATE TYPE state AS ENUM ('on hold', '', '2x'); CREATE DOMAIN numbers AS int[];
		CREATE TABLE t (id int PRIMARY KEY, e state, l numbers, b bytea, at timestamp);
		INSERT INTO t VALUES (1, '', '{4,NULL}', '\x00ff', '2024-03-10 02:30:00.123456'), (2, 'on hold', '{}', '', NULL), (3, '2x', NULL, NULL, NULL)`).Connect("db"))
	c.Expect(`{ db_t(limit: 3) { e l b at } }`, `{"db_t": [{"e": "", "l": [4, null], "b": "AP8=", "at": "2024-03-10T02:30:00.123456"},
		{"e": "on hold", "l": [], "b": "", "at": null}, {"e": "2x", "l": null, "b": null, "at": null}]}`)
	c.Expect(`{ db_t(where: {e: {_in: ["", "no label"]}}) { id } }`, `{"db_t":null}`, "BAD_USER_INPUT")
	for _, where := range []string{`e: {_eq: ""}`, `e: {_in: [""]}`, `l: {_eq: [4, null]}`, `b: {_eq: "AP8="}`, `at: {_eq: "2024-03-10T02:30:00.123456"}`} {
		c.Expect(`{ db_t(where: {`+where+`}) { id } }`, `{"db_t": [{"id": 1}]}`)
	}
	c.ExpectPages("db_t", "order_by: {b: asc}", 2, 1, 3)
	c.ExpectPages("db_t", "order_by: {at: desc}", 2, 3, 1)
	c.ExpectPages("db_t", "order_by: {e: asc}", 2, 1, 3)
}
