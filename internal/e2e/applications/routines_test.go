package applications

import (
	"fmt"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/engine/access"
)

const routines = `
CREATE FUNCTION stocked(least_stock int, most int DEFAULT 100) RETURNS SETOF item STABLE LANGUAGE sql AS 'SELECT * FROM item WHERE stock BETWEEN least_stock AND most ORDER BY stock DESC';
CREATE FUNCTION costs(factor int) RETURNS TABLE(id int, total int) LANGUAGE sql AS 'SELECT id, cost * factor FROM item';
CREATE FUNCTION label(i item) RETURNS text STABLE LANGUAGE sql AS 'SELECT i.name || i.cost';
CREATE FUNCTION restock(amount int) RETURNS SETOF item LANGUAGE sql AS 'UPDATE item SET stock = stock + amount RETURNING *';
CREATE FUNCTION sneak() RETURNS int LANGUAGE sql AS 'DELETE FROM leaflet RETURNING 1';
CREATE FUNCTION one(i int) RETURNS item LANGUAGE sql AS 'SELECT * FROM item WHERE id = i';
CREATE FUNCTION unlisted() RETURNS int LANGUAGE sql AS 'SELECT 1';`

const served = `
sources:
  s:
    url: postgres://given
    routines: {stocked: query, costs: query, label: field, restock: mutation, sneak: query, one: query}
queries:
  dear: {sql: "SELECT id FROM s.costs(factor => :factor) WHERE total > 4 ORDER BY id"}
  some: {source: s, native: "SELECT name FROM item WHERE id = any(:ids) ORDER BY id", params: {ids: {type: "[Int]"}}}
roles:
  clerk:
    tables: {s.item: {columns: [id, name, owner, stock], rows: "owner = :sub"}, s.part: {}}
    routines: ["s.*"]
  auditor:
    inherits: [clerk]
    routines: [s.costs, s.label, s.one]
  idle:
    tables: ["s.*"]
`

func openRoutines(t *testing.T) (harness.Client, harness.Database) {
	t.Parallel()
	db := harness.NewPostgres(t, engines["postgres"].spell.Replace(shop)+routines)
	return harness.Open(t, harness.Governed(t, served, harness.Writable(db.Connect("s")))), db
}

func TestRoutinesGiveRowsThatFilterAndSortAsATablesDo(t *testing.T) {
	c, _ := openRoutines(t)
	c.LoadedSchema()
	c.Expect(`{ s_stocked(args: {least_stock: 1}, limit: 1) { name label parts { weight } } }`, `{"s_stocked":[{"name":"nut","label":"nut2","parts":[{"weight":9}]}]}`)
	c.Expect(`{ s_stocked_aggregate(args: {least_stock: 0, most: 5}) { aggregate { count } } }`, `{"s_stocked_aggregate":{"aggregate":{"count":2}}}`)
	c.Expect(`{ s_costs(args: {factor: 2}, where: {total: {_gt: 2}}, order_by: {total: desc}) { id } }`, `{"s_costs":[{"id":3},{"id":2}]}`)
	c.Expect(`{ dear(factor: 2) { id } s_item(where: {label: {_eq: "pin3"}}) { id } }`, `{"dear":[{"id":3}],"s_item":[{"id":3}]}`)
	c.Expect(`{ some(ids: [3, 1]) { name } }`, `{"some":[{"name":"bolt"},{"name":"pin"}]}`)
	c.Expect(`mutation { s_restock(args: {amount: 1}) { __typename } }`, `{"s_restock":[{"__typename":"s_item"},{"__typename":"s_item"},{"__typename":"s_item"}]}`)
	c.Expect(`{ s_item_by_pk(id: 3) { stock } }`, `{"s_item_by_pk":{"stock":1}}`)
	c.As("admin").CannotName(`{ s_unlisted { __typename } }`, `{ s_restock(args: {amount: 1}) { id } }`, `{ s_stocked { id } }`)

	if response := c.Ask(`{ s_sneak { __typename } }`); len(response.Errors) == 0 {
		t.Errorf("a query has written: %s", response.JSON())
	}
	c.Expect(`{ s_leaflet_aggregate { aggregate { count } } }`, `{"s_leaflet_aggregate":{"aggregate":{"count":2}}}`)
}

func TestARoutineIsGrantedByNameUnlessItsRowsAreATables(t *testing.T) {
	c, _ := openRoutines(t)
	ann := c.As("clerk", "sub", "ann")
	ann.Expect(`{ s_stocked(args: {least_stock: 0}) { name } }`, `{"s_stocked":[{"name":"bolt"},{"name":"pin"}]}`)
	ann.Expect(`mutation { s_restock(args: {amount: 1}) { name } }`, `{"s_restock":[{"name":"bolt"},{"name":"pin"}]}`)
	ann.CannotName(`{ s_stocked(args: {least_stock: 0}) { cost } }`, `{ s_costs(args: {factor: 1}) { id } }`, `{ s_item { label } }`)
	c.As("auditor", "sub", "ann").Expect(`{ s_costs(args: {factor: 1}, where: {id: {_eq: 2}}) { total } s_item_by_pk(id: 1) { label } }`,
		`{"s_costs":[{"total":2}],"s_item_by_pk":{"label":"bolt1"}}`)
	c.As("idle").CannotName(`{ s_stocked(args: {least_stock: 0}) { id } }`, `{ s_costs(args: {factor: 1}) { id } }`, `{ s_item { label } }`)
}

func TestARoutineThatChangesIsRepairedOrObsolete(t *testing.T) {
	c, db := openRoutines(t)
	const ask = `{ dear(factor: 2) { id } }`
	c.AlterAndCapture("s", db, `DROP FUNCTION costs; CREATE FUNCTION costs(factor bigint, extra int DEFAULT 0) RETURNS TABLE(id int, total int) LANGUAGE sql AS 'SELECT id, (cost * factor)::int FROM item'`)
	c.Expect(ask, `{"dear":[{"id":3}]}`)
	c.Expect(`{ s_costs(args: {factor_BigInt: 1}, limit: 1, order_by: {id: asc}) { id } }`, `{"s_costs":[{"id":1}]}`)
	c.AlterAndCapture("s", db, `DROP FUNCTION costs; CREATE FUNCTION costs(times int) RETURNS TABLE(id int, total int) LANGUAGE sql AS 'SELECT id, cost * times FROM item'`)
	c.Expect(ask, `{"dear":null}`, "QUERY_OBSOLETE")
	c.Expect(`{ qis { query(name: "dear") { status } } }`, `{"qis":{"query":{"status":"BROKEN"}}}`)
	c.Expect(`{ s_costs(args: {factor: 2}) { id } }`, `{"s_costs":null}`, "QUERY_OBSOLETE")
	c.Expect(`{ s_costs(args: {times: 2}, where: {id: {_eq: 3}}) { total } }`, `{"s_costs":[{"total":6}]}`)
}

func TestARoutineThatLeavesATablesRulesWaitsForAnAdmin(t *testing.T) {
	c, db := openRoutines(t)
	const bobs = `{ s_one(args: {i: 2}) { id } }`
	ann := c.As("auditor", "sub", "ann")
	ann.Expect(bobs, `{"s_one":[]}`)
	c.Expect(`{ s_one(args: {i: 99}) { id } }`, `{"s_one":[]}`)

	c.AlterAndCapture("s", db, `DROP FUNCTION one; CREATE FUNCTION one(i int) RETURNS TABLE(id int, cost int) LANGUAGE sql AS 'SELECT id, cost FROM item WHERE id = i'`)
	ann.CannotName(bobs)
	c.ExpectRoleGrade("auditor", "BROKEN")
	c.As("curator").Refused(`mutation { qisAcceptChange(source: "s", element: "one") { name } }`, "FORBIDDEN", "admin")
	c.Settle("qisAcceptChange", `element: "one"`)
	ann.Expect(bobs, `{"s_one":[{"id":2}]}`)
}

func TestMySQLServesFunctionsAndProcedures(t *testing.T) {
	t.Parallel()
	db := harness.NewMySQL(t, engines["mysql"].spell.Replace(shop))
	db.Exec(t, "CREATE FUNCTION stock_of(item_id int) RETURNS int READS SQL DATA RETURN (SELECT stock FROM item WHERE id = item_id)")
	db.Exec(t, "CREATE PROCEDURE restock(amount int) UPDATE item SET stock = stock + amount")
	db.Exec(t, "CREATE PROCEDURE halfway() BEGIN DELETE FROM leaflet; COMMIT; UPDATE item SET stock = -1; END")
	c := harness.Open(t, harness.Governed(t, "sources: {s: {url: 'mysql://given', routines: {stock_of: query, restock: mutation, halfway: mutation}}}", harness.Writable(db.Connect("s"))))
	c.Expect(`mutation { s_restock(args: {amount: 2}) { done } }`, `{"s_restock":[{"done":true}]}`)
	c.Expect(`{ s_stock_of(args: {item_id: 1}) { stock_of } }`, `{"s_stock_of":[{"stock_of":7}]}`)
	c.Expect(`mutation { s_restock(args: {amount: -9}) { done } }`, `{"s_restock":null}`, "CONSTRAINT_VIOLATION")
	c.Expect(`mutation { a: s_halfway { done } b: delete_s_tag_by_pk(id: 9) { id } }`, `{"a":null,"b":null}`, "BAD_USER_INPUT")
	c.Expect(`mutation { s_halfway { done } }`, `{"s_halfway":null}`, "OUTCOME_UNKNOWN")

	const sameToMySQL = `[{name: "new", stock: 1}, {name: "NEW", stock: 2}]`
	c.Expect(`mutation { rows: insert_s_item(objects: `+sameToMySQL+`, on_conflict: {constraint: item_name_key, update_columns: [stock]}) { affected_rows } }`,
		`{"rows":null}`, "BAD_USER_INPUT")
}

func TestANativeQueryIsReadOnlyAndGrantedByName(t *testing.T) {
	const declared = `
sources: {s: {url: given.db}}
queries:
  holding:
    source: s
    native: "SELECT id, name FROM item WHERE stock >= :least AND name <> :but AND name <> ':least' -- :none"
    params: {least: {type: Int}, but: {default: ""}}
  sorted: {source: s, native: "SELECT id FROM item ORDER BY stock DESC -- no limit here"}
  top: {source: s, native: "SELECT id FROM item ORDER BY stock DESC LIMIT :k OFFSET :k /* (top) */", params: {k: {type: Int}}}
roles:
  reader: {queries: [holding]}
  idle: {tables: ["*.*"]}
`
	eachEngine(t, shop, func(t *testing.T, db harness.Database) {
		c := harness.Open(t, harness.Governed(t, declared, db.Connect("s")))
		c.LoadedSchema()
		c.As("reader").Expect(`{ holding(least: 5, but: "bolt") { id name } }`, `{"holding":[{"id":2,"name":"nut"}]}`)
		c.As("reader").Expect(`{ holding(least: 7, but: "' OR 1=1 --") { id } }`, `{"holding":[{"id":2}]}`)
		c.Expect(`{ sorted(limit: 1) { id } top(k: 1) { id } }`, `{"sorted":[{"id":2}],"top":[{"id":1}]}`)
		c.As("idle").CannotName(`{ holding(least: 5) { id } }`)

		c.AlterAndCapture("s", db, "ALTER TABLE item RENAME COLUMN name TO title")
		c.Expect(`{ holding(least: 5) { id } }`, `{"holding":null}`, "QUERY_OBSOLETE")
		c.Expect(`{ qis { query(name: "holding") { status } } }`, `{"qis":{"query":{"status":"BROKEN"}}}`)
	})
}

func TestAnEditedNativeQueryHasItsNewColumnsAndParameters(t *testing.T) {
	eachEngine(t, shop, func(t *testing.T, db harness.Database) {
		lasting := harness.LastingStore(t)
		open := func(definition string) harness.Client {
			config := harness.Governed(t, "sources: {s: {url: given.db}}\nqueries: {found: {source: s, "+definition+"}}", db.Connect("s"))
			config.Store = lasting
			return harness.Open(t, config)
		}
		c := open(`native: "SELECT id, cost FROM item WHERE name = :key"`)
		c.Expect(`{ found(key: "nut") { id } }`, `{"found":[{"id":2}]}`)
		c.Close()
		c = open(`native: "SELECT name, stock FROM item WHERE id = :key", params: {key: {type: Int}}`)
		c.Expect(`{ found(key: 2) { name stock } }`, `{"found":[{"name":"nut","stock":7}]}`)
		c.As("admin").CannotName(`{ found(key: 2) { cost } }`)
	})
}

func TestRoutinesAreCalledThroughASourceServer(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, engines["postgres"].spell.Replace(shop)+routines)
	site := harness.NewSite(t, harness.Governed(t, served, harness.Writable(db.Connect("s"))))
	c := harness.Serve(t, harness.Writable(site.AsSource("far", access.Admin)))
	c.Expect(`mutation { far_restock(args: {amount: 1}) { stock } }`, `{"far_restock":[{"stock":6},{"stock":8},{"stock":1}]}`)
	c.Expect(`{ far_stocked(args: {least_stock: 7}) { label } far_costs(args: {factor: 2}, where: {id: {_eq: 3}}) { total } }`,
		`{"far_stocked":[{"label":"nut2"}],"far_costs":[{"total":6}]}`)
	c.Expect(`{ far_item(where: {name: {_search: "bolt"}}, order_by: {_rank: desc}) { id } }`, `{"far_item":[{"id":1}]}`)
	harness.Serve(t, site.AsSource("far", "idle")).As("admin").CannotName(`{ far_costs(args: {factor: 2}) { total } }`)
}

func TestPostgreSQLIsToldEachCallersOwnClaims(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, `
		CREATE FUNCTION caller() RETURNS text STABLE LANGUAGE sql AS $$SELECT nullif(current_setting('request.jwt.claims', true), '')::jsonb ->> 'sub'$$;
		CREATE TABLE memo(id int PRIMARY KEY, author text DEFAULT caller(), weight float8 NOT NULL DEFAULT 1);
		CREATE VIEW mine AS SELECT id FROM memo WHERE author = caller()`)
	c := harness.Open(t, harness.Governed(t, `
sources: {s: {url: "postgres://given", claims_setting: request.jwt.claims, finite: true}}
queries: {own: {sql: "SELECT id FROM s.mine", cache: 1h}}
roles: {member: {tables: {s.mine: {}, s.memo: {write: [insert]}}, queries: [own]}}`, harness.Writable(db.Connect("s"))))
	for id, name := range []string{"ann", "o'bob"} {
		member := c.As("member", "sub", name)
		member.Expect(fmt.Sprintf(`mutation { insert_s_memo_one(object: {id: %d}) { author } }`, id), `{"insert_s_memo_one":{"author":"`+name+`"}}`)
		member.Expect(`{ s_mine { id } own { id } }`, fmt.Sprintf(`{"s_mine":[{"id":%d}],"own":[{"id":%[1]d}]}`, id))
	}
	c.As("member").Expect(`{ s_mine { id } own { id } }`, `{"s_mine":[],"own":[]}`)
	if weight := c.LoadedSchema().Types["s_memo"].Fields.ForName("weight"); weight.Type.String() != "Float!" {
		t.Errorf("a finite number that is NOT NULL is a %s", weight.Type)
	}
}
