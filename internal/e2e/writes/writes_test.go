package writes

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"qis/catalog"
	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/query"
	"qis/versioning"
)

const shop = `
	CREATE TABLE shelf(id int PRIMARY KEY, label varchar(20) NOT NULL);
	CREATE TABLE item(id int PRIMARY KEY, name varchar(20) NOT NULL UNIQUE, stock int DEFAULT 7 CHECK (stock >= 0), owner varchar(20), shelf_id int,
		FOREIGN KEY (shelf_id) REFERENCES shelf(id));
	INSERT INTO shelf VALUES (1, 'top'), (2, 'low');
	INSERT INTO item VALUES (1, 'nail', 10, 'ann', 1), (2, 'bolt', 0, 'bob', 2)`

const (
	allItems  = `{ s_item(order_by: {id: asc}) { id name stock } }`
	untouched = `{"s_item":[{"id":1,"name":"nail","stock":10},{"id":2,"name":"bolt","stock":0}]}`
)

func TestWrites(t *testing.T) {
	harness.EachDatabase(t, shop, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, harness.Writable(db.Connect("s")))
		const insert = `mutation($rows: [s_item_insert_input!]!) { __typename insert_s_item(objects: $rows) { affected_rows returning { id stock shelf { label } } } }`
		c.Verify(c.Ask(insert, `{"rows": [{"id": 4, "name": "'; --", "shelf_id": 2}, {"id": 3, "name": "nut", "stock": null}]}`), insert,
			`{"__typename":"Mutation","insert_s_item":{"affected_rows":2,"returning":[{"id":4,"stock":7,"shelf":{"label":"low"}},{"id":3,"stock":null,"shelf":null}]}}`)
		c.Expect(`mutation {
			a: update_s_item(where: {shelf: {label: {_eq: "top"}}}, _set: {stock: 3}) { returning { name stock } again: returning { __typename } }
			b: delete_s_item(where: {stock: {_in: [3, 7]}}) { affected_rows }
			c: delete_s_item(where: {id: {_eq: 3}}) { returning { __typename } }
			d: insert_s_item(objects: []) { affected_rows returning { id } } }`,
			`{"a":{"returning":[{"name":"nail","stock":3}],"again":[{"__typename":"s_item"}]},"b":{"affected_rows":2},
			  "c":{"returning":[{"__typename":"s_item"}]},"d":{"affected_rows":0,"returning":[]}}`)
		c.Expect(allItems, `{"s_item":[{"id":2,"name":"bolt","stock":0}]}`)
	})
}

func TestFailedWriteUndoesItsRequest(t *testing.T) {
	harness.EachDatabase(t, shop, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, harness.Writable(db.Connect("s")))
		for row, constraint := range map[string]string{
			`{id: 9, name: "nail"}`: "UNIQUE", `{id: 9}`: "NOT_NULL", `{id: 9, name: "x", stock: -1}`: "CHECK", `{id: 9, name: "x", shelf_id: 5}`: "FOREIGN_KEY",
		} {
			response := c.Expect(`mutation { a: delete_s_item(where: {id: {_eq: 2}}) { affected_rows } b: insert_s_item(objects: `+row+`) { affected_rows } }`,
				`{"a":null,"b":null}`, "CONSTRAINT_VIOLATION")
			if first := response.Errors[0]; fmt.Sprint(first.Extensions["constraint"]) != constraint || first.Path.String() != "b" || len(response.Errors) != 2 {
				t.Errorf("%s gave %s, want %s at b", row, response.JSON(), constraint)
			}
		}
		c.Expect(allItems, untouched)
	})
}

func TestRefusedWrites(t *testing.T) {
	db := harness.NewSQLite(t, shop)
	c := harness.Serve(t, harness.Writable(db.Connect("s")), harness.Writable(harness.NewSQLite(t, shop).Connect("other")), db.Connect("readonly"))
	for _, where := range []string{
		`{}`, `{id: {}}`, `{_and: []}`, `{_or: []}`, `{_not: {_or: []}}`, `{_or: [{id: {_eq: 1}}, {}]}`, `{_and: [{}, {name: {}}]}`,
		`{id: {_eq: null}}`, `{id: $unset, stock: {_gte: 0}}`,
		`{id: {}, stock: {_gte: 0}}`, `{shelf: {}}`, `{shelf: {label: {}}}`, `{shelf: {_and: []}}`, `{shelf: {_or: [{id: {_eq: 1}}, {}]}}`,
	} {
		for _, field := range []string{`delete_s_item(where: ` + where + `)`, `update_s_item(where: ` + where + `, _set: {stock: 1})`} {
			variables := ""
			if strings.Contains(where, "$") {
				variables = "($unset: Int_comparison_exp)"
			}
			c.Expect(`mutation`+variables+` { `+field+` { affected_rows } }`, "", "BAD_USER_INPUT")
		}
	}
	const remove = `delete_s_item(where: {id: {_eq: 1}}) { affected_rows }`
	c.Expect(`mutation { update_s_item(where: {id: {_eq: 1}}, _set: {}) { affected_rows } }`, "", "BAD_USER_INPUT")
	c.Expect(`mutation { delete_readonly_item(where: {id: {_eq: 1}}) { affected_rows } }`, "", "BAD_USER_INPUT")
	c.Expect(`mutation { `+remove+` qisCapture(source: "s") { version } }`, "", "BAD_USER_INPUT")
	c.Expect(`mutation { `+remove+` delete_other_item(where: {id: {_eq: 1}}) { affected_rows } }`, `{"delete_s_item":null,"delete_other_item":null}`, "BAD_USER_INPUT")
	if got := c.Execute(harness.AsOwner(t), gateway.Request{Query: `mutation { ` + remove + ` }`, Options: gateway.Options{ReadOnly: true}}); got.Outcome != gateway.MutationRefused {
		t.Errorf("a read-only request gave %s", got.JSON())
	}
	c.Expect(allItems, untouched)
}

func TestSQLiteKeepsWhatItIsGiven(t *testing.T) {
	source := harness.Writable(harness.NewSQLite(t, `CREATE TABLE t(id INTEGER PRIMARY KEY ON CONFLICT REPLACE, code STRING, price NUMERIC(30,3), n INTEGER);
		INSERT INTO t VALUES (1, 'x', 1, 1)`).Connect("s"))
	source.Options.Types = map[string]catalog.Type{"t.n": catalog.BigInt.Type()}
	c := harness.Serve(t, source)
	for row, code := range map[string]string{`{id: 1}`: "CONSTRAINT_VIOLATION", `{code: "007"}`: "BAD_USER_INPUT", `{price: "12345678901234567.891"}`: "BAD_USER_INPUT"} {
		c.Expect(`mutation { insert_s_t(objects: `+row+`) { affected_rows } }`, `{"insert_s_t":null}`, code)
	}
	c.Expect(`mutation { insert_s_t(objects: [{price: 0.1, n: "9007199254740993"}, {}]) { returning { id price n } } }`,
		`{"insert_s_t":{"returning":[{"id":2,"price":"0.100","n":"9007199254740993"},{"id":3,"price":null,"n":null}]}}`)
}

func TestMySQLWrites(t *testing.T) {
	c := harness.Serve(t, harness.Writable(harness.NewMySQL(t, `CREATE TABLE t(id int AUTO_INCREMENT PRIMARY KEY, size enum('s', 'm'));
		CREATE TABLE keyless(n int); CREATE TABLE old(n int) ENGINE = MyISAM`).Connect("s")))
	c.Expect(`mutation { insert_s_t(objects: [{size: "m"}, {}]) { returning { id size } } }`, `{"insert_s_t":{"returning":[{"id":1,"size":"m"},{"id":2,"size":null}]}}`)
	c.Expect(`mutation { insert_s_t(objects: {size: "xl"}) { affected_rows } }`, `{"insert_s_t":null}`, "BAD_USER_INPUT")
	c.Expect(`mutation { insert_s_old(objects: {n: 1}) { affected_rows } }`, `{"insert_s_old":null}`, "BAD_USER_INPUT")
	c.Expect(`mutation { insert_s_keyless(objects: {n: 1}) { returning { n } } }`, `{"insert_s_keyless":null}`, "BAD_USER_INPUT")
	c.Expect(`mutation { insert_s_keyless(objects: {n: 2}) { affected_rows } }`, `{"insert_s_keyless":{"affected_rows":1}}`)
	c.Expect(`{ s_old { n } s_keyless { n } }`, `{"s_old":[],"s_keyless":[{"n":2}]}`)
}

func TestPostgresWrites(t *testing.T) {
	c := harness.Serve(t, harness.Writable(harness.NewPostgres(t, `CREATE TYPE size AS ENUM ('s', 'on hold'); CREATE TABLE up(id int PRIMARY KEY);
		CREATE TABLE t(id int GENERATED ALWAYS AS IDENTITY, size size, tags text[], code varchar(2), up int REFERENCES up DEFERRABLE INITIALLY DEFERRED)`).Connect("s")))
	c.Expect(`mutation { insert_s_t(objects: [{size: "on hold", tags: ["a,b", null]}, {}]) { returning { id size tags } } }`,
		`{"insert_s_t":{"returning":[{"id":1,"size":"on hold","tags":["a,b",null]},{"id":2,"size":null,"tags":null}]}}`)
	for row, code := range map[string]string{`{size: "xl"}`: "BAD_USER_INPUT", `{code: "abc"}`: "BAD_USER_INPUT", `{up: 1}`: "CONSTRAINT_VIOLATION"} {
		c.Expect(`mutation { insert_s_t(objects: `+row+`) { affected_rows } }`, `{"insert_s_t":null}`, code)
	}
	c.Expect(`mutation { insert_s_t(objects: {up: 1}) { affected_rows } insert_s_up(objects: {id: 1}) { affected_rows } }`,
		`{"insert_s_t":{"affected_rows":1},"insert_s_up":{"affected_rows":1}}`)
}

func TestWritesUnderRules(t *testing.T) {
	harness.EachDatabase(t, shop, func(t *testing.T, db harness.Database) {
		share := catalog.Share{Table: "s.item", Columns: []string{"id", "name", "stock"}, Rows: "owner = :sub"}
		c := harness.Open(t, gateway.Config{Sources: []gateway.Source{harness.Writable(db.Connect("s"))}, Roles: []access.Role{
			{Name: "keeper", Declared: true, Tables: []access.Grant{{Share: share, WriteRows: "stock < 100", Write: map[query.WriteKind][]string{
				query.Insert: {"id", "name", "owner"}, query.Update: {"stock", "owner"},
			}}}},
			{Name: "reader", Declared: true, Tables: []access.Grant{{Share: share}}},
		}})
		ann := c.Under("keeper", "ann")
		for _, refused := range []string{
			`insert_s_item(objects: [{id: 3, name: "a", owner: "ann"}, {id: 4, name: "b", owner: "bob"}])`, `insert_s_item(objects: {id: 3, name: "a"})`,
			`update_s_item(where: {id: {_eq: 1}}, _set: {owner: "bob"})`, `update_s_item(where: {id: {_eq: 1}}, _set: {stock: 100})`,
		} {
			ann.Expect(`mutation { w: `+refused+` { affected_rows } }`, `{"w":null}`, "FORBIDDEN")
		}
		for _, invalid := range []string{
			`delete_s_item(where: {id: {_eq: 1}}) { affected_rows }`, `update_s_item(where: {id: {_eq: 1}}, _set: {name: "x"}) { affected_rows }`,
			`update_s_item(where: {owner: {_eq: "bob"}}, _set: {stock: 1}) { affected_rows }`, `update_s_item(where: {id: {_eq: 1}}, _set: {stock: 1}) { returning { owner } }`,
		} {
			ann.Expect(`mutation { `+invalid+` }`, "", "BAD_USER_INPUT")
		}
		const restock = `mutation { w: update_s_item(where: {id: {_gt: 0}}, _set: {stock: 5}) { affected_rows returning { id } } }`
		c.Under("reader", "ann").Expect(restock, "", "BAD_USER_INPUT")
		harness.Under{Client: c, Caller: &access.Caller{Role: access.Curator}}.Expect(restock, "", "BAD_USER_INPUT")
		harness.Under{Client: c, Caller: &access.Caller{Role: "keeper"}}.Expect(restock, `{"w":null}`, "FORBIDDEN")
		c.Expect(allItems, untouched)

		ann.Expect(restock, `{"w":{"affected_rows":1,"returning":[{"id":1}]}}`)
		c.Under("keeper", "cy").Expect(restock, `{"w":{"affected_rows":0,"returning":[]}}`)
		ann.Expect(`mutation { w: insert_s_item(objects: {id: 3, name: "a", owner: "ann"}) { returning { stock } } }`, `{"w":{"returning":[{"stock":7}]}}`)
		if told := ann.Expect(`mutation { w: insert_s_item(objects: {id: 4, name: "bolt", owner: "ann"}) { affected_rows } }`, `{"w":null}`, "CONSTRAINT_VIOLATION"); strings.Contains(told.Errors[0].Message, "item") {
			t.Errorf("a role was told the source's own words: %s", told.JSON())
		}
		c.Expect(allItems, `{"s_item":[{"id":1,"name":"nail","stock":5},{"id":2,"name":"bolt","stock":0},{"id":3,"name":"a","stock":7}]}`)
	})
}

func TestAdminsWriteOnlyWhatIsExported(t *testing.T) {
	db := harness.NewSQLite(t, shop)
	source := harness.Writable(db.Connect("s"))
	source.Options.Export = []catalog.Share{{Table: "item", Columns: []string{"id", "name", "stock"}, Rows: "stock > 0"}}
	c := harness.Serve(t, source)
	c.Expect(`mutation { w: update_s_item(where: {id: {_eq: 1}}, _set: {stock: 0}) { affected_rows } }`, `{"w":null}`, "FORBIDDEN")
	c.Expect(`mutation { w: update_s_item(where: {id: {_eq: 1}}, _set: {owner: "x"}) { affected_rows } }`, "", "BAD_USER_INPUT")
	c.Expect(`mutation { w: delete_s_item(where: {id: {_gt: 0}}) { returning { id } } }`, `{"w":{"returning":[{"id":1}]}}`)
	harness.Serve(t, db.Connect("s")).Expect(allItems, `{"s_item":[{"id":2,"name":"bolt","stock":0}]}`)
}

func TestWriteByAnotherSource(t *testing.T) {
	harness.EachDatabase(t, shop, func(t *testing.T, db harness.Database) {
		people := harness.NewSQLite(t, `CREATE TABLE person(name TEXT PRIMARY KEY, gone BOOLEAN); INSERT INTO person VALUES ('ann', 0), ('bob', 1)`)
		c := harness.Open(t, gateway.Config{
			Sources: []gateway.Source{harness.Writable(db.Connect("s")), people.Connect("hr")},
			Links:   []versioning.Link{{From: []string{"s.item.owner"}, To: []string{"hr.person.name"}, Name: "person", Reverse: "items"}},
		})
		c.Expect(`mutation {
			insert_s_item(objects: [{id: 3, name: "a", owner: "bob"}, {id: 4, name: "b"}]) { returning { person { gone } } }
			update_s_item(where: {_not: {person: {gone: {_eq: true}}}}, _set: {stock: 1}) { affected_rows }
			delete_s_item(where: {person: {gone: {_eq: true}}}) { affected_rows } }`,
			`{"insert_s_item":{"returning":[{"person":{"gone":true}},{"person":null}]},"update_s_item":{"affected_rows":2},"delete_s_item":{"affected_rows":2}}`)
		people.Exec(t, `DROP TABLE person`)
		c.Expect(`mutation { delete_s_item(where: {_not: {person: {gone: {_eq: true}}}}) { affected_rows } }`, `{"delete_s_item":null}`, "QUERY_OBSOLETE")
		c.Expect(allItems, `{"s_item":[{"id":1,"name":"nail","stock":1},{"id":4,"name":"b","stock":1}]}`)
	})
}

func TestWritesFollowOnlyRenames(t *testing.T) {
	db := harness.NewPostgres(t, shop)
	c := harness.Serve(t, harness.Writable(db.Connect("s")))
	db.Exec(t, `ALTER TABLE item RENAME name TO title; ALTER TABLE item RENAME TO part`)
	c.Settle("qisAcceptChange", `element: "item"`)
	c.Expect(`mutation { w: insert_s_item(objects: {id: 3, name: "nut"}) { returning { name } } }`, `{"w":{"returning":[{"name":"nut"}]}}`)
	c.Expect(`mutation { w: insert_s_item(objects: [{id: 4, name: "a"}, {id: 5, title: "b"}]) { returning { title } } }`, `{"w":{"returning":[{"title":"a"},{"title":"b"}]}}`)
	c.Expect(`mutation { w: insert_s_item(objects: {id: 6, name: "c", title: "d"}) { affected_rows } }`, `{"w":null}`, "BAD_USER_INPUT")
	c.Expect(`mutation { qisRegisterOperation(graphql: "mutation own { update_s_item(where: {id: {_eq: 1}}, _set: {owner: \"x\"}) { affected_rows } }") { status } }`,
		`{"qisRegisterOperation":{"status":"REPAIRED"}}`)

	db.Exec(t, `ALTER TABLE part DROP owner; ALTER TABLE part DROP CONSTRAINT item_stock_check, ALTER stock TYPE text`)
	for _, obsolete := range []string{
		`insert_s_item(objects: {id: 7, name: "e", stock: 1}) { affected_rows }`, `insert_s_item(objects: {id: 7, name: "e", owner: "ann"}) { affected_rows }`,
		`insert_s_item(objects: {id: 7, name: "e"}) { returning { owner } }`, `delete_s_item(where: {owner: {_is_null: true}}) { affected_rows }`,
		`delete_s_item(where: {stock: {_eq: 0}}) { affected_rows }`,
	} {
		c.Expect(`mutation { w: `+obsolete+` }`, `{"w":null}`, "QUERY_OBSOLETE")
	}
	c.Expect(`{ qis { operations { status } } }`, `{"qis":{"operations":[{"status":"BROKEN"}]}}`)
	c.Expect(`mutation { w: update_s_part(where: {id: {_eq: 1}}, _set: {stock_v2: "many"}) { affected_rows } }`, `{"w":{"affected_rows":1}}`)
	c.Expect(`{ s_part_aggregate { aggregate { count } } }`, `{"s_part_aggregate":{"aggregate":{"count":5}}}`)
}

func TestWritableViews(t *testing.T) {
	harness.EachDatabase(t, `CREATE TABLE buch(isbn int PRIMARY KEY, titel varchar(20), preis numeric(8,2)); INSERT INTO buch VALUES (1, 'Faust', 10)`, func(t *testing.T, db harness.Database) {
		view := func(name, sql string) declare.View { return declare.View{View: catalog.View{Name: name, SQL: sql}} }
		c := harness.Open(t, gateway.Config{
			Sources: []gateway.Source{harness.Writable(db.Connect("de"))},
			Functions: []declare.Function{
				{Name: "cents", Function: catalog.Function{Args: []string{"x"}, SQL: "x * 100", Inverse: "x / 100"}},
				{Name: "shout", Function: catalog.Function{Args: []string{"x"}, SQL: "upper(x)"}},
			},
			Views: []declare.View{
				view("books", "SELECT isbn, titel AS title, cents(preis) AS price FROM de.buch"), view("offers", "SELECT isbn AS id, cents(price) AS tiny FROM books"),
				view("loud", "SELECT isbn, shout(titel) AS title FROM de.buch"), view("cheap", "SELECT * FROM de.buch WHERE preis < 5"),
			},
			Roles: []access.Role{{Name: "clerk", Declared: true, Tables: []access.Grant{
				{Share: catalog.Share{Table: "books", Rows: "title <> 'Faust'"}, Write: map[query.WriteKind][]string{query.Insert: nil, query.Delete: nil}},
			}}},
		})
		clerk := c.Under("clerk", "ann")
		clerk.Expect(`mutation { w: insert_books(objects: {isbn: 2, title: "Momo", price: 1250}) { returning { title price } } }`,
			`{"w":{"returning":[{"title":"Momo","price":"1250.00"}]}}`)
		clerk.Expect(`mutation { w: insert_books(objects: {isbn: 3, title: "Faust"}) { affected_rows } }`, `{"w":null}`, "FORBIDDEN")
		clerk.Expect(`mutation { w: delete_books(where: {isbn: {_eq: 1}}) { affected_rows } }`, `{"w":{"affected_rows":0}}`)
		c.Expect(`mutation { w: update_offers(where: {id: {_eq: 1}}, _set: {tiny: 25000}) { affected_rows } }`, `{"w":{"affected_rows":1}}`)
		c.Expect(`{ de_buch(order_by: {isbn: asc}) { titel preis } }`, `{"de_buch":[{"titel":"Faust","preis":"2.50"},{"titel":"Momo","preis":"12.50"}]}`)
		for _, name := range []string{"loud", "cheap"} {
			c.Expect(`mutation { delete_`+name+`(where: {isbn: {_eq: 1}}) { affected_rows } }`, "", "BAD_USER_INPUT")
		}
	})
}

func TestConcurrentWritesAreEachAudited(t *testing.T) {
	harness.EachDatabase(t, shop, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, harness.Writable(db.Connect("s")))
		const writers = 20
		var running sync.WaitGroup
		for n := range writers {
			running.Go(func() {
				const insert = `mutation($n: Int, $name: String) { w: insert_s_item(objects: {id: $n, name: $name}) { returning { id } } }`
				c.Verify(c.Ask(insert, fmt.Sprintf(`{"n": %d, "name": "n%[1]d"}`, n+10)), insert, fmt.Sprintf(`{"w":{"returning":[{"id":%d}]}}`, n+10))
			})
		}
		running.Wait()
		var got struct {
			Qis struct{ Audit []struct{ Outcome string } }
		}
		must(0, json.Unmarshal(c.Ask(`{ qis { audit { outcome } } }`).Data, &got))
		if want := strings.TrimSpace(strings.Repeat("{DONE} ", writers)); fmt.Sprint(got.Qis.Audit) != "["+want+"]" {
			t.Errorf("the audit log has %v", got.Qis.Audit)
		}
	})
}

func TestAuditLog(t *testing.T) {
	c := harness.Serve(t, harness.Writable(harness.NewSQLite(t, shop).Connect("s")))
	boss, curator := c.Under(access.Admin, "boss"), c.Under(access.Curator, "cy")
	boss.Expect(`mutation { w: update_s_item(where: {id: {_in: [1, 2]}, name: {_neq: "x"}}, _set: {owner: "private"}) { affected_rows } }`, `{"w":{"affected_rows":2}}`)
	boss.Expect(`mutation { w: insert_s_item(objects: {id: 1, name: "x"}) { affected_rows } }`, `{"w":null}`, "CONSTRAINT_VIOLATION")
	curator.Expect(`mutation { qisDeprecateField(source: "s", element: "item.stock", reason: "old") { name } }`, `{"qisDeprecateField":{"name":"s"}}`)
	curator.Expect(`{ qis { audit { id } } }`, "", "BAD_USER_INPUT")
	c.Expect(`{ qis { audit { actor role name source element detail outcome code rows } } }`, `{"qis":{"audit":[
		{"actor":"key:cy","role":"curator","name":"qisDeprecateField","source":"s","element":null,"detail":"element: item.stock","outcome":"DONE","code":null,"rows":null},
		{"actor":"key:boss","role":"admin","name":"insert","source":"s","element":"item","detail":"set id, name","outcome":"FAILED","code":"CONSTRAINT_VIOLATION","rows":null},
		{"actor":"key:boss","role":"admin","name":"update","source":"s","element":"item","detail":"set owner where id IN {1,2} AND name <> \"x\"","outcome":"DONE","code":null,"rows":2}]}}`)
	c.Expect(`{ qis { audit(actor: "key:boss", before: 2) { id } } }`, `{"qis":{"audit":[{"id":"1"}]}}`)
	c.Expect(`mutation { qisPruneAudit(before: "2999-01-01T00:00:00Z") }`, `{"qisPruneAudit":3}`)
	c.Expect(`{ qis { audit { id name } } }`, `{"qis":{"audit":[{"id":"4","name":"qisPruneAudit"}]}}`)
}

func TestWriteDoesNotFailOnAHiddenRow(t *testing.T) {
	db := harness.NewPostgres(t, `CREATE TABLE t(id int PRIMARY KEY, n numeric); CREATE TABLE mine(id int);
		INSERT INTO t VALUES (1, 0), (2, 4); INSERT INTO mine VALUES (2)`)
	c := harness.Open(t, gateway.Config{
		Sources:   []gateway.Source{harness.Writable(db.Connect("s"))},
		Functions: []declare.Function{{Name: "flip", Function: catalog.Function{Args: []string{"x"}, SQL: "1 / x", Inverse: "1 / x"}}},
		Views:     []declare.View{{View: catalog.View{Name: "v", SQL: "SELECT id, flip(n) AS flipped FROM s.t"}}},
		Roles: []access.Role{{Name: "r", Declared: true, Tables: []access.Grant{
			{Share: catalog.Share{Table: "v", Rows: "id IN (SELECT id FROM s.mine)"}, Write: map[query.WriteKind][]string{query.Delete: nil}},
		}}},
	})
	c.Under("r", "ann").Expect(`mutation { w: delete_v(where: {flipped: {_gt: 0}}) { returning { id } } }`, `{"w":{"returning":[{"id":2}]}}`)
}
