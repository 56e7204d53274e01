package applications

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

func TestTwentyIncrementsAtOnceAddTwenty(t *testing.T) {
	eachShop(t, func(c harness.Client, _ harness.Database) {
		var all sync.WaitGroup
		for range 20 {
			all.Go(func() {
				c.Expect(`mutation { update_s_item_by_pk(pk_columns: {id: 1}, _inc: {stock: 1}) { id } }`, `{"update_s_item_by_pk":{"id":1}}`)
			})
		}
		all.Wait()
		c.Expect(`{ s_item_by_pk(id: 1) { stock } }`, `{"s_item_by_pk":{"stock":25}}`)
	})
}

const counts = `{ s_shelf_aggregate { aggregate { count } } s_item_aggregate { aggregate { count } } s_part_aggregate { aggregate { count } } }`

func TestANestedInsertIsWrittenWholeOrNotAtAll(t *testing.T) {
	eachShop(t, func(c harness.Client, _ harness.Database) {
		const insert = `mutation { insert_s_item(objects: [
			{name: "cog", shelf: {data: {label: "new"}}, parts: {data: [{weight: 1}, {weight: 2}]}, leaflet: {data: {pages: 7}}},
			{name: "rod", shelf: {data: {label: "low"}, on_conflict: {constraint: shelf_label_key}}, parts: {data: [{weight: %d}]}}
		]) { affected_rows returning { name shelf { label } parts(order_by: {weight: asc}) { weight } leaflet { pages } } } }`
		before := string(c.Ask(counts).Data)
		failed := c.Expect(fmt.Sprintf(insert, -1), `{"insert_s_item":null}`, "CONSTRAINT_VIOLATION")
		if len(failed.Errors) != 1 {
			c.T.Errorf("one field has failed: %s", failed.JSON())
		}
		c.Expect(counts, before)

		c.Expect(fmt.Sprintf(insert, 3), `{"insert_s_item":{"affected_rows":7,"returning":[
			{"name":"cog","shelf":{"label":"new"},"parts":[{"weight":1},{"weight":2}],"leaflet":{"pages":7}},
			{"name":"rod","shelf":{"label":"low"},"parts":[{"weight":3}],"leaflet":null}]}}`)
		c.Expect(`mutation { insert_s_item_one(object: {name: "x", shelf_id: 1, shelf: {data: {label: "twice"}}}) { id } }`, `{"insert_s_item_one":null}`, "BAD_USER_INPUT")
	})
}

func TestANestedInsertChecksEachTable(t *testing.T) {
	eachShop(t, func(c harness.Client, _ harness.Database) {
		ann := c.As("clerk", "sub", "ann")
		before := string(c.Ask(counts).Data)
		const insert = `mutation { insert_s_item_one(object: {name: "cog", parts: {data: [{weight: %d}]}}) { owner parts { weight } } }`
		ann.Expect(fmt.Sprintf(insert, 100), `{"insert_s_item_one":null}`, "FORBIDDEN")
		c.Expect(counts, before)
		ann.Expect(fmt.Sprintf(insert, 99), `{"insert_s_item_one":{"owner":"ann","parts":[{"weight":99}]}}`)
		ann.CannotName(
			`mutation { insert_s_item_one(object: {name: "x", shelf: {data: {label: "x"}}}) { id } }`,
			`mutation { insert_s_item_one(object: {name: "x", owner: "bob"}) { id } }`,
			`mutation { update_s_item_by_pk(pk_columns: {id: 1}, _inc: {cost: 0}) { id } }`,
			`mutation { insert_s_part_one(object: {id: 1, item_id: 1, weight: 1}, on_conflict: {constraint: part_pkey}) { id } }`)
	})
}

func TestAnUpsertActsOnItsOwnConstraintAndOnNoHiddenRow(t *testing.T) {
	eachShop(t, func(c harness.Client, _ harness.Database) {
		upsert := func(object, rest string) string {
			return `mutation { row: insert_s_item_one(object: {` + object + `}, on_conflict: {constraint: item_name_key, ` + rest + `}) { id stock } }`
		}
		c.Expect(upsert(`name: "bolt", stock: 9`, "update_columns: [stock]"), `{"row":{"id":1,"stock":9}}`)
		c.Expect(upsert(`name: "bolt", stock: 1`, "update_columns: []"), `{"row":null}`)
		c.Expect(upsert(`name: "bolt", stock: 1`, "update_columns: [stock], where: {stock: {_lt: 9}}"), `{"row":null}`)
		c.Expect(upsert(`name: "new", code: "b", stock: 1`, "update_columns: [stock]"), `{"row":null}`, "CONSTRAINT_VIOLATION")
		c.Expect(upsert(`name: "bolt", parts: {data: [{weight: 1}]}`, "update_columns: []"), `{"row":null}`, "BAD_USER_INPUT")
		c.Expect(upsert(`name: "bolt"`, "update_columns: [stock], where: {}"), "", "BAD_USER_INPUT")
		c.Expect(`mutation { rows: insert_s_item(objects: [{name: "x"}, {name: "x"}], on_conflict: {constraint: item_name_key, update_columns: [stock]}) { affected_rows } }`,
			`{"rows":null}`, "BAD_USER_INPUT")

		ann := c.As("clerk", "sub", "ann")
		ann.Expect(upsert(`name: "bolt", stock: 8`, "update_columns: [stock]"), `{"row":{"id":1,"stock":8}}`)
		// Whatever the hidden row holds, the answer is that of a plain insert.
		for _, rest := range []string{"update_columns: [stock]", "update_columns: []", "update_columns: [stock], where: {stock: {_eq: 7}}", "update_columns: [stock], where: {stock: {_eq: 6}}"} {
			ann.Expect(upsert(`name: "nut", stock: 1`, rest), `{"row":null}`, "CONSTRAINT_VIOLATION")
		}
		c.Expect(`{ s_item(order_by: {id: asc}) { owner stock } }`, `{"s_item":[{"owner":"ann","stock":8},{"owner":"bob","stock":7},{"owner":"ann","stock":0}]}`)
	})
}

func TestEachOfManyUpdatesHasItsOwnResult(t *testing.T) {
	eachShop(t, func(c harness.Client, _ harness.Database) {
		c.Expect(`mutation { many: update_s_item_many(updates: [
			{where: {id: {_eq: 1}}, _inc: {stock: 10}}, {where: {id: {_eq: 9}}, _set: {stock: 1}}, {where: {stock: {_gt: 10}}, _inc: {stock: -1}, _delete_key: {spec: "uses"}}
		]) { affected_rows returning { stock shelf { label } } } }`,
			`{"many":[{"affected_rows":1,"returning":[{"stock":15,"shelf":{"label":"top"}}]},{"affected_rows":0,"returning":[]},
			{"affected_rows":1,"returning":[{"stock":14,"shelf":{"label":"top"}}]}]}`)
		c.Expect(`{ s_item(where: {spec: {_has_key: "uses"}}) { id } }`, `{"s_item":[]}`)
		c.Expect(`mutation { update_s_item_many(updates: []) { affected_rows } }`, `{"update_s_item_many":[]}`)
		c.Expect(`mutation { update_s_item_many(updates: [{where: {}, _set: {stock: 1}}]) { affected_rows } }`, "", "BAD_USER_INPUT")
		c.Expect(`mutation { update_s_item_by_pk(pk_columns: {id: 1}, _inc: {stock: null}) { id } }`, "", "BAD_USER_INPUT")
		c.Expect(`mutation { update_s_item_by_pk(pk_columns: {id: 1}, _inc: {stock: 1}, _set: {stock: 1}) { id } }`, `{"update_s_item_by_pk":null}`, "BAD_USER_INPUT")
		c.Expect(`mutation { a: delete_s_item_by_pk(id: 3) { name } b: delete_s_item_by_pk(id: 3) { __typename } }`, `{"a":{"name":"pin"},"b":null}`)

		tooMany := `{"all": [` + strings.Repeat(`{"where": {"id": {"_eq": 1}}, "_inc": {"stock": 1}},`, 1000) + `{"where": {"id": {"_eq": 1}}, "_inc": {"stock": 1}}]}`
		c.Verify(c.Ask(`mutation($all: [s_item_updates!]!) { update_s_item_many(updates: $all) { affected_rows } }`, tooMany), "1001 updates", "", "LIMIT_EXCEEDED")
	})
}

func TestAWriteChoosesRowsByRelatedFiguresButNotByAnEmptyCondition(t *testing.T) {
	eachShop(t, func(c harness.Client, _ harness.Database) {
		update := func(where string) string {
			return `mutation { rows: update_s_item(where: {parts_aggregate: ` + where + `}, _inc: {stock: 1}) { returning { id } } }`
		}
		if strings.HasSuffix(c.T.Name(), "sqlite") { // only the gateway can group by a column that may hold any type
			c.Expect(update(`{count: {predicate: {_gt: 1}}}`), `{"rows":null}`, "BAD_USER_INPUT")
		} else {
			c.Expect(update(`{count: {predicate: {_gt: 1}}}`), `{"rows":{"returning":[{"id":1}]}}`)
			c.Expect(update(`{count: {predicate: {_eq: 0}}}`), `{"rows":{"returning":[{"id":3}]}}`)
		}
		for _, empty := range []string{`{}`, `{count: {predicate: {}}}`, `{count: {predicate: {_gt: 1}, filter: {}}}`, `{sum: {}}`, `{sum: {weight: {}}}`} {
			c.Expect(update(empty), "", "BAD_USER_INPUT")
		}
		c.Expect(`mutation { row: update_s_item_by_pk(pk_columns: {id: 1}, _inc: {stock: 2147483647}) { stock } }`, `{"row":null}`, "BAD_USER_INPUT")
	})
}

func TestAWriteByAKeyThatSeveralRowsHaveChangesNone(t *testing.T) {
	eachEngine(t, "CREATE TABLE twin(id int, n int); INSERT INTO twin VALUES (1, 1), (1, 2)", func(t *testing.T, db harness.Database) {
		source := harness.Writable(db.Connect("s"))
		source.Options.Keys = map[string][]string{"twin": {"id"}}
		c := harness.Serve(t, source)
		c.Expect(`mutation { delete_s_twin_by_pk(id: 1) { __typename } }`, `{"delete_s_twin_by_pk":null}`, "DATA_ERROR")
		c.Expect(`{ s_twin_aggregate { aggregate { count } } }`, `{"s_twin_aggregate":{"aggregate":{"count":2}}}`)
	})
}

func TestAnErrorNamesTheConstraintAndColumnsThatTheRoleMayKnow(t *testing.T) {
	eachShop(t, func(c harness.Client, db harness.Database) {
		ann := c.As("clerk", "sub", "ann")
		insert := func(object string) *gateway.Response {
			return ann.Ask(`mutation { insert_s_item_one(object: {` + object + `}) { id } }`)
		}
		expectExtensions(c.T, insert(`name: "bolt"`), `{"columns":["name"],"constraint":"UNIQUE","constraintName":"item_name_key","table":"s_item"}`)
		expectExtensions(c.T, insert(`stock: 1`), `{"columns":["name"],"constraint":"NOT_NULL","table":"s_item"}`)

		c.AlterAndCapture("s", db, "CREATE UNIQUE INDEX one_of_each_cost ON item(shelf_id, cost); UPDATE item SET cost = 1 WHERE id = 3")
		const move = `mutation { update_s_item_by_pk(pk_columns: {id: 3}, _set: {shelf_id: 1}) { id } }`
		expectExtensions(c.T, ann.Ask(move), `{"constraint":"UNIQUE"}`)
		harness.NeverSays(c.T, ann.Ask(move).JSON(), "cost")
		expectExtensions(c.T, c.Ask(move), `{"columns":["shelf_id","cost"],"constraint":"UNIQUE","constraintName":"one_of_each_cost","table":"s_item"}`)
	})
}

func TestGeneratedColumnsTakeNoValueAndUpdatableViewsDo(t *testing.T) {
	const tables = `CREATE TABLE box(id int PRIMARY KEY, side int, area int GENERATED ALWAYS AS (side * side) STORED);
		CREATE VIEW small AS SELECT id, side FROM box; CREATE VIEW total AS SELECT sum(side) AS sides FROM box`
	eachEngine(t, tables, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, harness.Writable(db.Connect("s")))
		c.Expect(`mutation { insert_s_box_one(object: {id: 1, side: 3}) { area } }`, `{"insert_s_box_one":{"area":9}}`)
		c.As("admin").CannotName(
			`mutation { insert_s_box_one(object: {id: 2, area: 3}) { id } }`,
			`mutation { delete_s_total(where: {sides: {_is_null: false}}) { affected_rows } }`)

		const throughView = `mutation { update_s_small(where: {id: {_eq: 1}}, _inc: {side: 1}) { affected_rows } }`
		if strings.HasSuffix(t.Name(), "sqlite") { // its views are read-only
			c.As("admin").CannotName(throughView)
			return
		}
		c.Expect(throughView, `{"update_s_small":{"affected_rows":1}}`)
		c.Expect(`{ s_box { area } }`, `{"s_box":[{"area":16}]}`)
	})
}

func TestNewWritesFollowARenameAndAreGraded(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, engines["postgres"].spell.Replace(shop))
	const upsert = `mutation upsert { insert_s_item_one(object: {name: "bolt", stock: 9}, on_conflict: {constraint: item_name_key, update_columns: [stock]}) { stock } }`
	const add = `mutation add { update_s_item_by_pk(pk_columns: {id: 1}, _inc: {stock: 1}) { stock } }`
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{harness.Writable(db.Connect("s"))}, Operations: harness.OperationsIn(t, upsert+add+`
		mutation many($all: [s_item_updates!]!) { update_s_item_many(updates: $all) { returning { cost } } }
		mutation nested($parts: [s_part_insert_input!]!) { insert_s_item_one(object: {name: "x", parts: {data: $parts}}) { id } }
		query refetch($id: ID!) { node(nodeId: $id) { ... on s_item { cost } } }`)})
	expectGrades := func(want string) {
		t.Helper()
		if got := fmt.Sprint(harness.OperationGrades(c)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	expectGrades("map[add:OK many:OK nested:OK refetch:OK upsert:OK]")

	c.AlterAndCapture("s", db, "ALTER TABLE item RENAME stock TO held; ALTER TABLE item RENAME CONSTRAINT item_name_key TO named")
	c.Expect(upsert, `{"insert_s_item_one":{"stock":9}}`)
	c.Expect(add, `{"update_s_item_by_pk":{"stock":10}}`)

	c.AlterAndCapture("s", db, "ALTER TABLE item DROP CONSTRAINT named; ALTER TABLE item DROP cost; DROP TABLE part")
	c.Expect(upsert, `{"insert_s_item_one":null}`, "QUERY_OBSOLETE")
	expectGrades("map[add:REPAIRED many:BROKEN nested:BROKEN refetch:PARTIAL upsert:BROKEN]")

	audit := c.As("admin").Succeeds(`{ qis { audit { detail } } }`)
	if !strings.Contains(audit, "held by _inc") || !strings.Contains(audit, "on conflict of name update held") {
		t.Errorf("the audit log has %s", audit)
	}
}
