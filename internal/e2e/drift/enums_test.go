package drift

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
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

func rowsWith(ids ...int) string { return `{"rows": ` + harness.WithIDs(ids...) + "}" }

const (
	noRows   = `{"rows": null}`
	allSales = `{ rows: s_sale(order_by: {id: asc}) { id } }`
)

// directAndBehindSite runs a test on a database, and on one behind a source server.
func directAndBehindSite(t *testing.T, statements string, test func(t *testing.T, db harness.Database)) {
	t.Run("direct", func(t *testing.T) { test(t, harness.NewPostgres(t, statements)) })
	t.Run("site", func(t *testing.T) {
		db := harness.NewPostgres(t, statements)
		site := harness.NewSite(t, gateway.Config{Sources: []gateway.Source{harness.Writable(db.Connect("lab"))}})
		test(t, harness.Database{Exec: db.Exec, Connect: func(name string) gateway.Source { return site.AsSource(name, access.Admin) }})
	})
}

func expectQueryGrades(c harness.Client, want string) {
	c.T.Helper()
	got := c.As("admin").Succeeds(`{ qis { queries { name status } } }`)
	for pair := range slices.Chunk(strings.Fields(want), 2) {
		if !strings.Contains(got, fmt.Sprintf(`{"name":%q,"status":%q}`, pair[0], pair[1])) {
			c.T.Errorf("query %s is not %s: %s", pair[0], pair[1], got)
		}
	}
}

func TestClientsMayUseOldLabels(t *testing.T) {
	t.Parallel()
	directAndBehindSite(t, labelledSales, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, db.Connect("s"))
		plain := harness.Open(t, gateway.Config{Sources: []gateway.Source{db.Connect("s")}, Plain: true})
		expectPaid := func(c harness.Client, label string) {
			t.Helper()
			quoted := `"` + label + `"`
			c.Expect(salesWhere(`{st: {_eq: `+quoted+`}}`), rowsWith(2))
			c.Expect(salesWhere(`{dom: {_neq: `+quoted+`}}`), rowsWith(1, 3))
			c.Expect(salesWhere(`{st: {_in: ["new", `+quoted+`]}}`), rowsWith(1, 2))
			c.Expect(salesWhere(`{log: {_eq: ["new", `+quoted+`]}}`), rowsWith(2))
			one := "query($v: String) " + salesWhere(`{st: {_eq: $v}}`)
			c.Verify(c.Ask(one, `{"v": `+quoted+`}`), one, rowsWith(2))
			for where, want := range map[string]string{`{st: {_nin: $v}}`: rowsWith(3), `{log: {_eq: $v}}`: rowsWith(2)} {
				many := "query($v: [String!]) " + salesWhere(where)
				c.Verify(c.Ask(many, `{"v": ["new", `+quoted+`]}`), many, want)
			}
		}
		expectPaid(c, "paid")
		for _, rename := range [][2]string{{"paid", "settled"}, {"settled", "closed"}} {
			db.Exec(t, relabel(rename[0], rename[1]))
			for _, label := range []string{"paid", rename[0], rename[1]} {
				expectPaid(c, label)
				expectPaid(plain, label)
			}
		}
		c.Expect(`{ s_sale_by_pk(id: 2) { st dom log } }`, `{"s_sale_by_pk": {"st": "closed", "dom": "closed", "log": ["new", "closed"]}}`)

		var renames []string
		for _, delta := range must(c.Deltas(harness.AsOwner(t), "s", 0)) {
			if delta.Kind != versioning.Renamed || delta.Element == "sale.st" {
				renames = append(renames, fmt.Sprint(delta.Kind, " ", delta.From, " ", delta.To))
			}
		}
		slices.Sort(renames)
		if got := strings.Join(renames, ", "); got != "RENAMED paid settled, RENAMED settled closed" {
			t.Errorf("the deltas are %s", got)
		}

		// The history passes to new names of the column and the table.
		c.AlterAndCapture("s", db, `ALTER TABLE sale RENAME st TO stage; ALTER TABLE sale RENAME TO deal`)
		c.Expect(`{ rows: s_deal(where: {stage: {_eq: "paid"}}) { id } }`, rowsWith(2))
		expectPaid(c, "paid")
	})
}

func TestOldLabelsAreWritten(t *testing.T) {
	t.Parallel()
	directAndBehindSite(t, labelledSales, func(t *testing.T, db harness.Database) {
		c := harness.Open(t, harness.Governed(t, `views: {deal: {sql: "SELECT id, st FROM s.sale"}}`, harness.Writable(db.Connect("s"))))
		db.Exec(t, relabel("paid", "settled"))
		c.Expect(`mutation { w: insert_s_sale(objects: [{id: 5, st: "paid", dom: "settled", log: ["paid"]}]) { returning { st dom log } } }`,
			`{"w": {"returning": [{"st": "settled", "dom": "settled", "log": ["settled"]}]}}`)
		db.Exec(t, relabel("new", "open"))
		c.Expect(`mutation { w: update_s_sale(where: {st: {_eq: "new"}}, _set: {dom: "paid"}) { returning { id dom } } }`,
			`{"w": {"returning": [{"id": 1, "dom": "settled"}]}}`)
		c.Expect(`mutation { w: insert_deal(objects: [{id: 6, st: "new"}]) { returning { st } } }`, `{"w": {"returning": [{"st": "open"}]}}`)

		// The spelling is taken again, and nothing has been captured since.
		db.Exec(t, `ALTER TYPE state ADD VALUE 'paid'`)
		c.Expect(`mutation { w: insert_s_sale(objects: [{id: 7, st: "paid"}]) { affected_rows } }`, `{"w": {"affected_rows": 1}}`)
		c.Expect(salesWhere(`{st: {_eq: "settled"}}`), rowsWith(2, 5))
		db.Exec(t, relabel("private", "secret"))
		c.Expect(`mutation { w: delete_s_sale(where: {st: {_eq: "private"}}) { affected_rows } }`, `{"w": {"affected_rows": 1}}`)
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
	t.Parallel()
	for name, change := range map[string]struct{ sql, now string }{
		"rename": {relabel("paid", "settled"), "settled"},
		"swap":   {swapLabels("paid", "new"), "new"},
		"reuse":  {relabel("paid", "settled") + `ALTER TYPE state ADD VALUE 'paid'`, "settled"},
	} {
		t.Run(name, func(t *testing.T) {
			db, catalogs := harness.NewPostgres(t, labelledSales), harness.LastingStore(t)
			start := func(yaml string) harness.Client {
				config := harness.Governed(t, yaml, db.Connect("s"))
				config.Store = catalogs
				return harness.Open(t, config)
			}
			expectAll := func(c harness.Client, now string) {
				t.Helper()
				c.Expect(`{ rows: paid { id } }`, rowsWith(2))
				c.Expect(`{ rows: unpaid { id } }`, rowsWith(1, 4))
				c.Expect(`{ rows: alike { id } }`, rowsWith(2))
				c.Expect(`{ rows: ranked { id } }`, rowsWith(1, 2))
				c.Expect(`{ rows: paired { id } }`, rowsWith(2))
				c.Expect(`{ named { st shout } paid_sale { st } }`, `{"named": [{"st": "`+now+`", "shout": "PAID"}], "paid_sale": [{"st": "`+now+`"}]}`)
				c.Expect(`{ rows: by_state(st: "`+now+`") { id } }`, rowsWith(2))
				c.Expect(`{ rows: any_sale(where: {st: {_eq: "`+now+`"}}) { id } }`, rowsWith(2))
				c.Expect(`{ rows: mixed(where: {st: {_eq: "paid"}}, order_by: {id: asc}) { id } }`, rowsWith(2, 8))
				c.Expect(`{ rows: merged(where: {st: {_eq: "paid"}}, order_by: {id: asc}) { id } }`, rowsWith(2, 8))
			}
			c := start(labelQueries)
			expectAll(c, "paid")
			c.Expect(`{ rows: joined { id } }`, rowsWith(8))
			expectQueryGrades(c, "paid OK alike OK named OK")

			db.Exec(t, change.sql)
			expectAll(c, change.now)
			c.Expect(`{ rows: joined { id } }`, noRows, "QUERY_OBSOLETE")
			expectQueryGrades(c, "paid REPAIRED alike REPAIRED named REPAIRED joined BROKEN")
			c.Close()

			// A later query that reads an earlier one has the spellings of its own time.
			c = start(labelQueries + `  later: {sql: "SELECT id FROM named WHERE st = '` + change.now + `'"}`)
			expectAll(c, change.now)
			c.Expect(`{ rows: later { id } }`, rowsWith(2))
		})
	}
}

func TestLinksMatchOldLabels(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, labelledSales)
	codes := harness.NewSQLite(t, `CREATE TABLE code (st text PRIMARY KEY, rank int); INSERT INTO code VALUES ('paid', 1), ('new', 2)`)
	c := harness.Open(t, harness.Governed(t, `links: [{from: s.sale.st, to: c.code.st, name: code, reverse: sales}]`, db.Connect("s"), codes.Connect("c")))
	expectAll := func() {
		t.Helper()
		c.Expect(`{ s_sale_by_pk(id: 2) { code { rank sales { id } } } }`, `{"s_sale_by_pk": {"code": {"rank": 1, "sales": [{"id": 2}]}}}`)
		c.Expect(salesWhere(`{code: {rank: {_eq: 1}}}`), rowsWith(2))
		c.Expect(`{ rows: s_sale(order_by: {code: {rank: asc}}, limit: 2) { id } }`, rowsWith(2, 1))
	}
	expectAll()
	db.Exec(t, relabel("paid", "settled"))
	expectAll()
	codes.Exec(t, `UPDATE code SET st = 'settled' WHERE rank = 1`)
	expectAll()
}

func TestRulesWaitForTheirLabels(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, labelledSales)
	reader := harness.Open(t, harness.Governed(t, `roles: {open: {tables: {s.sale: {rows: "st NOT IN ('private', 'void')"}}}}`, db.Connect("s"))).As("open")
	reader.Expect(allSales, noRows, "FORBIDDEN")
	db.Exec(t, `ALTER TYPE state ADD VALUE 'void'`)
	reader.Expect(allSales, rowsWith(1, 2))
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
	t.Parallel()
	for name, change := range map[string]string{
		"rename": relabel("private", "secret"),
		"swap":   swapLabels("private", "new"),
		"reuse":  relabel("private", "secret") + `ALTER TYPE state ADD VALUE 'private'`,
	} {
		t.Run(name, func(t *testing.T) {
			directAndBehindSite(t, labelledSales, func(t *testing.T, db harness.Database) {
				start := func(catalogs *store.Store) harness.Client {
					config := harness.Governed(t, labelRules, db.Connect("s"))
					config.Store = catalogs
					return harness.Open(t, config)
				}
				expectAll := func(c harness.Client) {
					t.Helper()
					c.As("open").Expect(allSales, rowsWith(1, 2))
					c.As("listed").Expect(allSales, rowsWith(1, 2))
					c.As("cleared", "level", "new").Expect(allSales, rowsWith(1))
					c.As("barred", "barred", []any{"private"}).Expect(allSales, rowsWith(1, 2))
					c.As("barred", "barred", []any{"bogus"}).Expect(allSales, noRows, "FORBIDDEN")
				}
				catalogs := harness.LastingStore(t)
				c := start(catalogs)
				expectAll(c)
				c.As("alike").Expect(allSales, rowsWith(1, 2))

				db.Exec(t, change)
				expectAll(c)
				harness.NeverSays(t, c.As("alike").Expect(allSales, noRows, "FORBIDDEN").JSON(), "sale.st", "priv")
				c.ExpectRoleGrade("open", "REPAIRED")
				c.ExpectRoleGrade("alike", "BROKEN")
				c.Close()

				db.Exec(t, relabel("paid", "settled"))
				expectAll(start(catalogs))
			})
		})
	}
}

func TestExportsBindToLabels(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, labelledSales)
	site := harness.NewSite(t, harness.Governed(t, `sources: {lab: {url: lab, export: {sale: {columns: [id], rows: "st <> 'private'"}}}}`, db.Connect("lab")))
	c := harness.Serve(t, site.AsSource("s", access.Admin))
	c.Expect(allSales, rowsWith(1, 2))
	db.Exec(t, swapLabels("private", "paid"))
	c.Expect(allSales, rowsWith(1, 2))
}

func TestNoRowLeaksWhileLabelsKeepSwapping(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, labelledSales)
	reader := harness.Open(t, harness.Governed(t, labelRules, db.Connect("s"))).As("open")
	swapped := make(chan struct{})
	go func() {
		defer close(swapped)
		for range 30 {
			db.Exec(t, swapLabels("private", "new"))
		}
	}()
	for running := true; running; {
		select {
		case <-swapped:
			running = false
		default:
		}
		if response := reader.Ask(allSales); len(response.Errors) == 0 || !running {
			reader.Verify(response, allSales, rowsWith(1, 2))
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
	t.Parallel()
	t.Run("postgres", func(t *testing.T) {
		testUnknownLabels(t, harness.NewPostgres(t, labelledSales), func(label string) string { return "ALTER TYPE state ADD VALUE '" + label + "'" }, `
			ALTER TYPE state RENAME TO former; CREATE TYPE state AS ENUM ('new', 'paid', 'late', 'void', 'secret');
			ALTER TABLE sale ALTER st TYPE state USING replace(st::text, 'private', 'secret')::state`)
	})
	t.Run("mysql", func(t *testing.T) {
		labels := "'new', 'paid', 'private'"
		add := func(label string) string {
			labels += ", '" + label + "'"
			return "ALTER TABLE sale MODIFY st enum(" + labels + ", 'secret')"
		}
		testUnknownLabels(t, harness.NewMySQL(t, mysqlSales), add,
			`UPDATE sale SET st = 'secret' WHERE id = 3; ALTER TABLE sale MODIFY st enum('new', 'paid', 'late', 'void', 'secret')`)
	})
}

func testUnknownLabels(t *testing.T, db harness.Database, add func(label string) string, replacePrivate string) {
	config := harness.Governed(t, unknownLabels, harness.Writable(db.Connect("s")))
	config.Operations = harness.OperationsIn(t, `query Hidden { s_sale(where: {st: {_eq: "private"}}) { id } }`)
	c := harness.Open(t, config)
	byVariable := "query($v: String) " + salesWhere(`{st: {_neq: $v}}`)
	c.Expect(salesWhere(`{st: {_in: ["paid", "late"]}}`), noRows, "BAD_USER_INPUT")
	c.Verify(c.Ask(byVariable, `{"v": "PAID"}`), byVariable, noRows, "BAD_USER_INPUT")
	c.Expect(`mutation { w: insert_s_sale(objects: [{id: 5, st: "void"}]) { affected_rows } }`, `{"w": null}`, "BAD_USER_INPUT")
	harness.NeverSays(t, c.As("asker").Expect(`{ rows: by_state(st: "late") { id } }`, noRows, "BAD_USER_INPUT").JSON(), "sale")

	db.Exec(t, add("late"))
	c.Expect(salesWhere(`{st: {_in: ["paid", "late"]}}`), rowsWith(2))
	db.Exec(t, add("void"))
	c.Verify(c.Ask(byVariable, `{"v": "void"}`), byVariable, rowsWith(1, 2, 3))
	c.Expect(`{ rows: hidden { id } }`, rowsWith(3))
	c.As("open").Expect(allSales, rowsWith(1, 2))

	db.Exec(t, replacePrivate)
	harness.NeverSays(t, c.As("open").Expect(allSales, noRows, "FORBIDDEN").JSON(), "sale.st", "private")
	harness.NeverSays(t, c.As("asker").Expect(`{ rows: hidden { id } }`, noRows, "QUERY_OBSOLETE").JSON(), "sale", "private")
	c.Expect(salesWhere(`{st: {_eq: "private"}}`), noRows, "BAD_USER_INPUT")
	c.Expect(`{ rows: alike { id } }`, noRows, "QUERY_OBSOLETE")
	expectQueryGrades(c, "hidden BROKEN alike BROKEN shout OK by_state OK")
	if grade := harness.OperationGrades(c)["Hidden"]; grade != "BROKEN" {
		t.Errorf("the operation is %s", grade)
	}

	// The spelling returns, but nothing shows that the rows which the rule hid have it.
	db.Exec(t, strings.Replace(add("private"), "'private', ", "", 1))
	c.Expect(`{ rows: hidden { id } }`, rowsWith())
	c.As("open").Expect(allSales, noRows, "FORBIDDEN")
}

func TestMySQLLabelsAreReadExactly(t *testing.T) {
	t.Parallel()
	c := harness.Serve(t, harness.NewMySQL(t, `CREATE TABLE sale (id int PRIMARY KEY, st enum('it''s', 'a,b', 'c\n', 'd`+"\n"+`e', 'é'), mood enum('😀', 'flat') CHARSET utf8mb4);
		INSERT INTO sale VALUES (1, 1, 1), (2, 2, 2), (3, 3, 2), (4, 4, 2), (5, 5, 2)`).Connect("s"))
	for i, label := range []string{`it's`, `a,b`, `c\\n`, `d\ne`, `é`} {
		c.Expect(salesWhere(`{st: {_eq: "`+label+`"}}`), rowsWith(i+1))
	}
	c.Expect(salesWhere(`{mood: {_eq: "😀"}}`), rowsWith(1))
}

func TestMappingsStayWithTheirLabels(t *testing.T) {
	t.Parallel()
	const yaml = `
ontologies: {c: {url: cells.obo}}
views: {cells: {sql: "SELECT id, cell FROM lab.recording"}}
mappings: [{element: lab.recording.cell, value: pyr, concept: "C:3"}]`
	db := harness.NewPostgres(t, `CREATE TYPE state AS ENUM ('pyr', 'astro'); CREATE TABLE recording (id int PRIMARY KEY, cell state);
		INSERT INTO recording VALUES (1, 'pyr'), (2, 'astro')`)
	catalogs := harness.LastingStore(t)
	expectAll := func(lab harness.ConceptLab) {
		t.Helper()
		lab.ExpectRecordings(`{cell: {_concept: "C:3"}}`, 1)
		lab.ExpectRecordings(`{cell: {_concept: "C:5"}}`, 2)
		lab.Expect(`{ rows: cells(where: {cell: {_concept: "C:2"}}) { id } }`, rowsWith(1))
	}
	lab := must(harness.TryConceptLab(t, catalogs, yaml, db.Connect("lab")))
	lab.Apply(`qisSaveMapping(element: "lab.recording.cell", value: "astro", concept: "C:5") { id }`)
	expectAll(lab)
	db.Exec(t, swapLabels("pyr", "astro"))
	expectAll(lab)
	lab.Ontology.Close()
	lab.Close()
	db.Exec(t, relabel("astro", "pyramidal"))
	expectAll(must(harness.TryConceptLab(t, catalogs, yaml, db.Connect("lab"))))
}
