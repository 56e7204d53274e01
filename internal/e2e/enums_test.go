package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/store"
	"qis/versioning"
)

const labelledSales = `
CREATE TYPE state AS ENUM ('new', 'paid', 'private');
CREATE DOMAIN checked AS state;
CREATE TABLE sale (id int PRIMARY KEY, st state, dom checked, log state[]);
INSERT INTO sale VALUES (1, 'new', 'new', '{new}'), (2, 'paid', 'paid', '{new,paid}'), (3, 'private', 'private', '{private}'), (4, NULL, NULL, NULL);
CREATE TABLE legacy (id int PRIMARY KEY, st text);
INSERT INTO legacy VALUES (8, 'paid'), (9, 'new');`

const mysqlSales = `
CREATE TABLE sale (id int PRIMARY KEY, st enum('new', 'paid', 'private'));
INSERT INTO sale VALUES (1, 'new'), (2, 'paid'), (3, 'private'), (4, NULL);`

func relabel(from, to string) string {
	return fmt.Sprintf("ALTER TYPE state RENAME VALUE '%s' TO '%s';", from, to)
}

func swapLabels(a, b string) string { return relabel(a, "x") + relabel(b, a) + relabel("x", b) }

func salesWhere(where string) string {
	return "{ rows: s_sale(where: " + where + ", order_by: {id: asc}) { id } }"
}

func rowsWith(ids ...int) string { return `{"rows": ` + withIDs(ids...) + "}" }

const (
	noRows   = `{"rows": null}`
	allSales = `{ rows: s_sale(order_by: {id: asc}) { id } }`
)

// directAndBehindSite runs a test on a database, and on one behind a source server.
func directAndBehindSite(t *testing.T, statements string, test func(t *testing.T, db database)) {
	t.Run("direct", func(t *testing.T) { test(t, newPostgres(t, statements)) })
	t.Run("site", func(t *testing.T) {
		db := newPostgres(t, statements)
		site := newSite(t, gateway.Config{Sources: []gateway.Source{writable(db.connect("lab"))}})
		test(t, database{db.exec, func(name string) gateway.Source { return site.source(name, access.Admin) }})
	})
}

func (c client) expectQueryGrades(want string) {
	c.t.Helper()
	got := c.as("admin").succeeds(`{ qis { queries { name status } } }`)
	for pair := range slices.Chunk(strings.Fields(want), 2) {
		if !strings.Contains(got, fmt.Sprintf(`{"name":%q,"status":%q}`, pair[0], pair[1])) {
			c.t.Errorf("query %s is not %s: %s", pair[0], pair[1], got)
		}
	}
}

func TestClientsMayUseOldLabels(t *testing.T) {
	directAndBehindSite(t, labelledSales, func(t *testing.T, db database) {
		c := serve(t, db.connect("s"))
		plain := open(t, gateway.Config{Sources: []gateway.Source{db.connect("s")}, Plain: true})
		expectPaid := func(c client, label string) {
			t.Helper()
			quoted := `"` + label + `"`
			c.expect(salesWhere(`{st: {_eq: `+quoted+`}}`), rowsWith(2))
			c.expect(salesWhere(`{dom: {_neq: `+quoted+`}}`), rowsWith(1, 3))
			c.expect(salesWhere(`{st: {_in: ["new", `+quoted+`]}}`), rowsWith(1, 2))
			c.expect(salesWhere(`{log: {_eq: ["new", `+quoted+`]}}`), rowsWith(2))
			one := "query($v: String) " + salesWhere(`{st: {_eq: $v}}`)
			c.check(c.ask(one, `{"v": `+quoted+`}`), one, rowsWith(2))
			for where, want := range map[string]string{`{st: {_nin: $v}}`: rowsWith(3), `{log: {_eq: $v}}`: rowsWith(2)} {
				many := "query($v: [String!]) " + salesWhere(where)
				c.check(c.ask(many, `{"v": ["new", `+quoted+`]}`), many, want)
			}
		}
		expectPaid(c, "paid")
		for _, rename := range [][2]string{{"paid", "settled"}, {"settled", "closed"}} {
			db.exec(t, relabel(rename[0], rename[1]))
			for _, label := range []string{"paid", rename[0], rename[1]} {
				expectPaid(c, label)
				expectPaid(plain, label)
			}
		}
		c.expect(`{ s_sale_by_pk(id: 2) { st dom log } }`, `{"s_sale_by_pk": {"st": "closed", "dom": "closed", "log": ["new", "closed"]}}`)

		var renames []string
		for _, delta := range must(c.Deltas(asOwner(t), "s", 0)) {
			if delta.Kind != versioning.Renamed || delta.Element == "sale.st" {
				renames = append(renames, fmt.Sprint(delta.Kind, " ", delta.From, " ", delta.To))
			}
		}
		slices.Sort(renames)
		if got := strings.Join(renames, ", "); got != "RENAMED paid settled, RENAMED settled closed" {
			t.Errorf("the deltas are %s", got)
		}

		// The history passes to new names of the column and the table.
		c.alterAndCapture("s", db, `ALTER TABLE sale RENAME st TO stage; ALTER TABLE sale RENAME TO deal`)
		c.expect(`{ rows: s_deal(where: {stage: {_eq: "paid"}}) { id } }`, rowsWith(2))
		expectPaid(c, "paid")
	})
}

func TestOldLabelsAreWritten(t *testing.T) {
	directAndBehindSite(t, labelledSales, func(t *testing.T, db database) {
		c := open(t, governed(t, `views: {deal: {sql: "SELECT id, st FROM s.sale"}}`, writable(db.connect("s"))))
		db.exec(t, relabel("paid", "settled"))
		c.expect(`mutation { w: insert_s_sale(objects: [{id: 5, st: "paid", dom: "settled", log: ["paid"]}]) { returning { st dom log } } }`,
			`{"w": {"returning": [{"st": "settled", "dom": "settled", "log": ["settled"]}]}}`)
		db.exec(t, relabel("new", "open"))
		c.expect(`mutation { w: update_s_sale(where: {st: {_eq: "new"}}, _set: {dom: "paid"}) { returning { id dom } } }`,
			`{"w": {"returning": [{"id": 1, "dom": "settled"}]}}`)
		c.expect(`mutation { w: insert_deal(objects: [{id: 6, st: "new"}]) { returning { st } } }`, `{"w": {"returning": [{"st": "open"}]}}`)

		// The spelling is taken again, and nothing has been captured since.
		db.exec(t, `ALTER TYPE state ADD VALUE 'paid'`)
		c.expect(`mutation { w: insert_s_sale(objects: [{id: 7, st: "paid"}]) { affected_rows } }`, `{"w": {"affected_rows": 1}}`)
		c.expect(salesWhere(`{st: {_eq: "settled"}}`), rowsWith(2, 5))
		db.exec(t, relabel("private", "secret"))
		c.expect(`mutation { w: delete_s_sale(where: {st: {_eq: "private"}}) { affected_rows } }`, `{"w": {"affected_rows": 1}}`)
	})
}

const labelQueries = `
views:
  paid_sale: {sql: "SELECT id, st FROM s.sale WHERE st = 'paid'"}
  any_sale: {sql: "SELECT id, st FROM s.sale"}
  mixed: {sql: "SELECT id, st FROM s.sale UNION ALL SELECT id, st FROM s.legacy"}
  merged: {merge: [s.sale, s.legacy], key: [id]}
queries:
  paid: {sql: "SELECT id FROM s.sale WHERE st = 'paid'"}
  unpaid: {sql: "SELECT id FROM s.sale WHERE coalesce(st, 'new') NOT IN ('paid', 'private') ORDER BY id"}
  alike: {sql: "SELECT id FROM s.sale WHERE st LIKE 'pa%'"}
  ranked: {sql: "SELECT id FROM s.sale ORDER BY st LIMIT 2"}
  named: {sql: "SELECT id, st, upper(st) AS shout FROM s.sale WHERE id = 2"}
  by_state: {sql: "SELECT id FROM s.sale WHERE st = :st"}
  paired: {sql: "SELECT a.id FROM s.sale a JOIN s.sale b ON a.st = b.dom WHERE b.id = 2"}
  joined: {sql: "SELECT l.id FROM s.sale a JOIN s.legacy l ON a.st = l.st WHERE a.id = 2"}
`

func TestStoredSQLKeepsItsLabels(t *testing.T) {
	for name, change := range map[string]struct{ sql, now string }{
		"rename": {relabel("paid", "settled"), "settled"},
		"swap":   {swapLabels("paid", "new"), "new"},
		"reuse":  {relabel("paid", "settled") + `ALTER TYPE state ADD VALUE 'paid'`, "settled"},
	} {
		t.Run(name, func(t *testing.T) {
			db, catalogs := newPostgres(t, labelledSales), lastingStore(t)
			start := func(yaml string) client {
				config := governed(t, yaml, db.connect("s"))
				config.Store = catalogs
				return open(t, config)
			}
			expectAll := func(c client, now string) {
				t.Helper()
				c.expect(`{ rows: paid { id } }`, rowsWith(2))
				c.expect(`{ rows: unpaid { id } }`, rowsWith(1, 4))
				c.expect(`{ rows: alike { id } }`, rowsWith(2))
				c.expect(`{ rows: ranked { id } }`, rowsWith(1, 2))
				c.expect(`{ rows: paired { id } }`, rowsWith(2))
				c.expect(`{ named { st shout } paid_sale { st } }`, `{"named": [{"st": "`+now+`", "shout": "PAID"}], "paid_sale": [{"st": "`+now+`"}]}`)
				c.expect(`{ rows: by_state(st: "`+now+`") { id } }`, rowsWith(2))
				c.expect(`{ rows: any_sale(where: {st: {_eq: "`+now+`"}}) { id } }`, rowsWith(2))
				c.expect(`{ rows: mixed(where: {st: {_eq: "paid"}}, order_by: {id: asc}) { id } }`, rowsWith(2, 8))
				c.expect(`{ rows: merged(where: {st: {_eq: "paid"}}, order_by: {id: asc}) { id } }`, rowsWith(2, 8))
			}
			c := start(labelQueries)
			expectAll(c, "paid")
			c.expect(`{ rows: joined { id } }`, rowsWith(8))
			c.expectQueryGrades("paid OK alike OK named OK")

			db.exec(t, change.sql)
			expectAll(c, change.now)
			c.expect(`{ rows: joined { id } }`, noRows, "QUERY_OBSOLETE")
			c.expectQueryGrades("paid REPAIRED alike REPAIRED named REPAIRED joined BROKEN")
			c.Close()

			// A later query that reads an earlier one has the spellings of its own time.
			c = start(labelQueries + `  later: {sql: "SELECT id FROM named WHERE st = '` + change.now + `'"}`)
			expectAll(c, change.now)
			c.expect(`{ rows: later { id } }`, rowsWith(2))
		})
	}
}

func TestLinksMatchOldLabels(t *testing.T) {
	db := newPostgres(t, labelledSales)
	codes := newSQLite(t, `CREATE TABLE code (st text PRIMARY KEY, rank int); INSERT INTO code VALUES ('paid', 1), ('new', 2)`)
	c := open(t, governed(t, `links: [{from: s.sale.st, to: c.code.st, name: code, reverse: sales}]`, db.connect("s"), codes.connect("c")))
	expectAll := func() {
		t.Helper()
		c.expect(`{ s_sale_by_pk(id: 2) { code { rank sales { id } } } }`, `{"s_sale_by_pk": {"code": {"rank": 1, "sales": [{"id": 2}]}}}`)
		c.expect(salesWhere(`{code: {rank: {_eq: 1}}}`), rowsWith(2))
		c.expect(`{ rows: s_sale(order_by: {code: {rank: asc}}, limit: 2) { id } }`, rowsWith(2, 1))
	}
	expectAll()
	db.exec(t, relabel("paid", "settled"))
	expectAll()
	codes.exec(t, `UPDATE code SET st = 'settled' WHERE rank = 1`)
	expectAll()
}

func TestRulesWaitForTheirLabels(t *testing.T) {
	db := newPostgres(t, labelledSales)
	reader := open(t, governed(t, `roles: {open: {tables: {s.sale: {rows: "st NOT IN ('private', 'void')"}}}}`, db.connect("s"))).as("open")
	reader.expect(allSales, noRows, "FORBIDDEN")
	db.exec(t, `ALTER TYPE state ADD VALUE 'void'`)
	reader.expect(allSales, rowsWith(1, 2))
}

const labelRules = `
roles:
  open: {tables: {s.sale: {columns: [id], rows: "st <> 'private'"}}}
  listed: {tables: {"s.sal*": {rows: "dom IN ('new', 'paid')"}}}
  cleared: {tables: {s.sale: {rows: "st = :level"}}}
  barred: {tables: {s.sale: {rows: "st NOT IN (:barred)"}}}
  alike: {tables: {s.sale: {rows: "st NOT LIKE 'priv%'"}}}
`

func TestRulesBindToLabels(t *testing.T) {
	for name, change := range map[string]string{
		"rename": relabel("private", "secret"),
		"swap":   swapLabels("private", "new"),
		"reuse":  relabel("private", "secret") + `ALTER TYPE state ADD VALUE 'private'`,
	} {
		t.Run(name, func(t *testing.T) {
			directAndBehindSite(t, labelledSales, func(t *testing.T, db database) {
				start := func(catalogs *store.Store) client {
					config := governed(t, labelRules, db.connect("s"))
					config.Store = catalogs
					return open(t, config)
				}
				expectAll := func(c client) {
					t.Helper()
					c.as("open").expect(allSales, rowsWith(1, 2))
					c.as("listed").expect(allSales, rowsWith(1, 2))
					c.as("cleared", "level", "new").expect(allSales, rowsWith(1))
					c.as("barred", "barred", []any{"private"}).expect(allSales, rowsWith(1, 2))
					c.as("barred", "barred", []any{"bogus"}).expect(allSales, noRows, "FORBIDDEN")
				}
				catalogs := lastingStore(t)
				c := start(catalogs)
				expectAll(c)
				c.as("alike").expect(allSales, rowsWith(1, 2))

				db.exec(t, change)
				expectAll(c)
				neverSays(t, c.as("alike").expect(allSales, noRows, "FORBIDDEN").JSON(), "sale.st", "priv")
				c.expectRoleGrade("open", "REPAIRED")
				c.expectRoleGrade("alike", "BROKEN")
				c.Close()

				db.exec(t, relabel("paid", "settled"))
				expectAll(start(catalogs))
			})
		})
	}
}

func TestExportsBindToLabels(t *testing.T) {
	db := newPostgres(t, labelledSales)
	site := newSite(t, governed(t, `sources: {lab: {url: lab, export: {sale: {columns: [id], rows: "st <> 'private'"}}}}`, db.connect("lab")))
	c := serve(t, site.source("s", access.Admin))
	c.expect(allSales, rowsWith(1, 2))
	db.exec(t, swapLabels("private", "paid"))
	c.expect(allSales, rowsWith(1, 2))
}

func TestNoRowLeaksWhileLabelsKeepSwapping(t *testing.T) {
	db := newPostgres(t, labelledSales)
	reader := open(t, governed(t, labelRules, db.connect("s"))).as("open")
	swapped := make(chan struct{})
	go func() {
		defer close(swapped)
		for range 30 {
			db.exec(t, swapLabels("private", "new"))
		}
	}()
	for running := true; running; {
		select {
		case <-swapped:
			running = false
		default:
		}
		if response := reader.ask(allSales); len(response.Errors) == 0 || !running {
			reader.check(response, allSales, rowsWith(1, 2))
		}
	}
}

const unknownLabels = `
queries:
  hidden: {sql: "SELECT id FROM s.sale WHERE st = 'private'"}
  alike: {sql: "SELECT id FROM s.sale WHERE st LIKE 'priv%'"}
  shout: {sql: "SELECT upper(st) AS st FROM s.sale WHERE id = 2"}
  by_state: {sql: "SELECT id FROM s.sale WHERE st = :st"}
roles:
  open: {tables: {s.sale: {columns: [id], rows: "st <> 'private'"}}}
  asker: {queries: [hidden, by_state]}
`

func TestLabelsThatAnEnumLacks(t *testing.T) {
	t.Run("postgres", func(t *testing.T) {
		testUnknownLabels(t, newPostgres(t, labelledSales), func(label string) string { return "ALTER TYPE state ADD VALUE '" + label + "'" }, `
			ALTER TYPE state RENAME TO former; CREATE TYPE state AS ENUM ('new', 'paid', 'late', 'void', 'secret');
			ALTER TABLE sale ALTER st TYPE state USING replace(st::text, 'private', 'secret')::state`)
	})
	t.Run("mysql", func(t *testing.T) {
		labels := "'new', 'paid', 'private'"
		add := func(label string) string {
			labels += ", '" + label + "'"
			return "ALTER TABLE sale MODIFY st enum(" + labels + ", 'secret')"
		}
		testUnknownLabels(t, newMySQL(t, mysqlSales), add,
			`UPDATE sale SET st = 'secret' WHERE id = 3; ALTER TABLE sale MODIFY st enum('new', 'paid', 'late', 'void', 'secret')`)
	})
}

func testUnknownLabels(t *testing.T, db database, add func(label string) string, replacePrivate string) {
	config := governed(t, unknownLabels, writable(db.connect("s")))
	config.Operations = operationsIn(t, `query Hidden { s_sale(where: {st: {_eq: "private"}}) { id } }`)
	c := open(t, config)
	byVariable := "query($v: String) " + salesWhere(`{st: {_neq: $v}}`)
	c.expect(salesWhere(`{st: {_in: ["paid", "late"]}}`), noRows, "BAD_USER_INPUT")
	c.check(c.ask(byVariable, `{"v": "PAID"}`), byVariable, noRows, "BAD_USER_INPUT")
	c.expect(`mutation { w: insert_s_sale(objects: [{id: 5, st: "void"}]) { affected_rows } }`, `{"w": null}`, "BAD_USER_INPUT")
	neverSays(t, c.as("asker").expect(`{ rows: by_state(st: "late") { id } }`, noRows, "BAD_USER_INPUT").JSON(), "sale")

	db.exec(t, add("late"))
	c.expect(salesWhere(`{st: {_in: ["paid", "late"]}}`), rowsWith(2))
	db.exec(t, add("void"))
	c.check(c.ask(byVariable, `{"v": "void"}`), byVariable, rowsWith(1, 2, 3))
	c.expect(`{ rows: hidden { id } }`, rowsWith(3))
	c.as("open").expect(allSales, rowsWith(1, 2))

	db.exec(t, replacePrivate)
	neverSays(t, c.as("open").expect(allSales, noRows, "FORBIDDEN").JSON(), "sale.st", "private")
	neverSays(t, c.as("asker").expect(`{ rows: hidden { id } }`, noRows, "QUERY_OBSOLETE").JSON(), "sale", "private")
	c.expect(salesWhere(`{st: {_eq: "private"}}`), noRows, "BAD_USER_INPUT")
	c.expect(`{ rows: alike { id } }`, noRows, "QUERY_OBSOLETE")
	c.expectQueryGrades("hidden BROKEN alike BROKEN shout OK by_state OK")
	if grade := operationGrades(c)["Hidden"]; grade != "BROKEN" {
		t.Errorf("the operation is %s", grade)
	}

	// The spelling returns, but nothing shows that the rows which the rule hid have it.
	db.exec(t, strings.Replace(add("private"), "'private', ", "", 1))
	c.expect(`{ rows: hidden { id } }`, rowsWith())
	c.as("open").expect(allSales, noRows, "FORBIDDEN")
}

func TestMySQLLabelsAreReadExactly(t *testing.T) {
	c := serve(t, newMySQL(t, `CREATE TABLE sale (id int PRIMARY KEY, st enum('it''s', 'a,b', 'c\n', 'd`+"\n"+`e', 'é'), mood enum('😀', 'flat') CHARSET utf8mb4);
		INSERT INTO sale VALUES (1, 1, 1), (2, 2, 2), (3, 3, 2), (4, 4, 2), (5, 5, 2)`).connect("s"))
	for i, label := range []string{`it's`, `a,b`, `c\\n`, `d\ne`, `é`} {
		c.expect(salesWhere(`{st: {_eq: "`+label+`"}}`), rowsWith(i+1))
	}
	c.expect(salesWhere(`{mood: {_eq: "😀"}}`), rowsWith(1))
}

func TestMappingsStayWithTheirLabels(t *testing.T) {
	const yaml = `
ontologies: {c: {url: cells.obo}}
views: {cells: {sql: "SELECT id, cell FROM lab.recording"}}
mappings: [{element: lab.recording.cell, value: pyr, concept: "C:3"}]`
	db := newPostgres(t, `CREATE TYPE state AS ENUM ('pyr', 'astro'); CREATE TABLE recording (id int PRIMARY KEY, cell state);
		INSERT INTO recording VALUES (1, 'pyr'), (2, 'astro')`)
	catalogs := lastingStore(t)
	expectAll := func(lab conceptLab) {
		t.Helper()
		lab.expectRecordings(`{cell: {_concept: "C:3"}}`, 1)
		lab.expectRecordings(`{cell: {_concept: "C:5"}}`, 2)
		lab.expect(`{ rows: cells(where: {cell: {_concept: "C:2"}}) { id } }`, rowsWith(1))
	}
	lab := must(tryConceptLab(t, catalogs, yaml, db.connect("lab")))
	lab.mutate(`qisSaveMapping(element: "lab.recording.cell", value: "astro", concept: "C:5") { id }`)
	expectAll(lab)
	db.exec(t, swapLabels("pyr", "astro"))
	expectAll(lab)
	lab.service.Close()
	lab.Close()
	db.exec(t, relabel("astro", "pyramidal"))
	expectAll(must(tryConceptLab(t, catalogs, yaml, db.connect("lab"))))
}
