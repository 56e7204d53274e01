package e2e

import (
	"fmt"
	"strings"
	"testing"

	"qis/internal/store"
)

const guardedTables = `
CREATE TABLE p(id int PRIMARY KEY, owner varchar(20), secret varchar(20));
CREATE TABLE page(id int PRIMARY KEY, title varchar(20), secret varchar(20), n int);
CREATE TABLE note(id int PRIMARY KEY, body varchar(20));
CREATE TABLE vault(id int PRIMARY KEY, body varchar(20));
INSERT INTO p VALUES (1, 'ann', 'hush1'), (2, 'bob', 'hush2');
INSERT INTO page VALUES (1, 'one', 'hush3', 1), (2, 'two', 'hush4', 0);
INSERT INTO note VALUES (1, 'open'), (2, 'plain');
INSERT INTO vault VALUES (1, 'hush5'), (2, 'hush6');`

const guardedRoles = `
queries:
  titles: {sql: "SELECT title FROM s.page ORDER BY id"}
roles:
  wide: {tables: {"s.*": {}, s.p: {columns: [id], rows: "owner = :sub"}, s.page: {columns: [id]}, s.vault: {columns: [id]}}}
  open: {tables: {"s.n*": {}, s.p: {columns: [id], rows: "owner = :sub"}}}
  reader: {tables: {s.page: {columns: [id, title]}, s.note: {}}}
  ruled: {tables: {s.page: {columns: [id], rows: "n = 1"}}}
  asker: {queries: [titles]}
`

func copyOf(table, name string) string {
	columns := map[string]string{"p": "owner varchar(20), secret varchar(20)", "note": "body varchar(20)"}[table]
	return fmt.Sprintf("CREATE TABLE %s(id int PRIMARY KEY, %s); INSERT INTO %[1]s SELECT * FROM %[3]s;", name, columns, table)
}

// eachGuarded runs a test on each database, with the roles above. migrate runs statements and has them captured.
func eachGuarded(t *testing.T, test func(t *testing.T, c client, migrate func(string))) {
	byEngine{}.run(t, guardedTables, func(t *testing.T, db database, _ string) {
		c := sampled(t, governed(t, guardedRoles, db.connect("s")))
		test(t, c, func(statements string) {
			t.Helper()
			db.exec(t, statements)
			c.capture()
		})
	})
}

func TestAPatternBesideARestrictionGrantsNoLaterTable(t *testing.T) {
	eachGuarded(t, func(t *testing.T, c client, migrate func(string)) {
		ann := c.as("wide", "sub", "ann")
		migrate(copyOf("p", "p_new"))
		ann.cannotName(`{ s_p_new { id } }`)
		migrate("ALTER TABLE p RENAME TO p_old; ALTER TABLE p_new RENAME TO p")
		ann.cannotName(`{ s_p_old { id } }`, `{ s_p { secret } }`, `{ s_p_new { secret } }`)
		ann.expect(`{ s_p { id } }`, `{"s_p":[{"id":1}]}`)

		c.as("curator").refused(`mutation { qisAcceptChange(source: "s", element: "p_old") { version } }`, "FORBIDDEN", "only an admin")
		c.settle("qisAcceptChange", `element: "p_old"`)
		ann.expect(`{ s_p_old { id } }`, `{"s_p_old":[{"id":1}]}`)
		ann.cannotName(`{ s_p_old { secret } }`)

		migrate(copyOf("note", "news"))
		c.as("open").expect(`{ s_news_by_pk(id: 1) { body } }`, `{"s_news_by_pk":{"body":"open"}}`)
		ann.cannotName(`{ s_news { id } }`)
		c.expectPending("REPLACED news")
		c.settle("qisAcceptChange", `element: "news"`)
		ann.expect(`{ s_news_by_pk(id: 1) { body } }`, `{"s_news_by_pk":{"body":"open"}}`)
		c.settle("qisUndoDecision", `element: "news"`)
		ann.cannotName(`{ s_news { id } }`)
	})
}

func TestALaterTableStaysDeniedAcrossRestartsAndEdits(t *testing.T) {
	db, catalogs := newSQLite(t, guardedTables), must(store.Open(t.Context(), ""))
	t.Cleanup(func() { catalogs.Close() })
	start := func() client {
		config := governed(t, guardedRoles, db.connect("s"))
		config.Store = catalogs
		return open(t, config)
	}
	const save = `mutation { qisSaveRole(name: "saved", description: %q, tables: [{table: "s.*"}, {table: "s.p", columns: ["id"]}]) { name } }`
	first := start()
	first.as("admin").succeeds(fmt.Sprintf(save, "first"))
	first.Close()
	db.exec(t, copyOf("p", "_p_gho"))
	c := start()
	c.as("admin").succeeds(fmt.Sprintf(save, "edited"))
	for _, role := range []string{"wide", "saved"} {
		neverSays(t, c.as(role).sdl(0), "_p_gho")
	}
}

func TestAnExportGrantsNoCopyOfARestrictedTable(t *testing.T) {
	const export = `
sources:
  s: {url: s.db, export: {"*": {}, p: {columns: [id], rows: "owner = 'ann'"}}}
`
	byEngine{}.run(t, guardedTables, func(t *testing.T, db database, _ string) {
		c := sampled(t, governed(t, export, db.connect("s")))
		db.exec(t, copyOf("p", "p__dbt_tmp")+copyOf("note", "news"))
		c.capture()
		c.as("admin").cannotName(`{ s_p__dbt_tmp { id } }`, `{ s_news { id } }`)
		c.settle("qisAcceptChange", `element: "news"`)
		c.expect(`{ s_news_by_pk(id: 1) { body } }`, `{"s_news_by_pk":{"body":"open"}}`)
		c.as("admin").cannotName(`{ s_p__dbt_tmp { id } }`)
	})
}

func TestARestrictionStaysWithItsTable(t *testing.T) {
	eachGuarded(t, func(t *testing.T, c client, migrate func(string)) {
		migrate("ALTER TABLE p RENAME TO names; CREATE TABLE p(id int PRIMARY KEY, owner varchar(20), secret varchar(20))")
		ann := c.as("open", "sub", "ann")
		ann.expect(`{ s_names { id } }`, `{"s_names":[{"id":1}]}`)
		ann.cannotName(`{ s_names { secret } }`, `{ s_p { secret } }`)
	})
}

func TestAHiddenColumnThatTakesAGrantedNameIsDenied(t *testing.T) {
	const titles = `{ s_page(order_by: {id: asc}) { title } }`
	for name, steps := range map[string][]string{
		"at once":  {"ALTER TABLE page DROP title; ALTER TABLE page RENAME COLUMN secret TO title"},
		"in steps": {"ALTER TABLE page DROP title", "ALTER TABLE page RENAME COLUMN secret TO title"},
	} {
		t.Run(name, func(t *testing.T) {
			eachGuarded(t, func(t *testing.T, c client, migrate func(string)) {
				for _, step := range steps {
					migrate(step)
				}
				reader := c.as("reader")
				reader.expect(titles, `{"s_page":null}`, "FORBIDDEN")
				reader.cannotName(`{ s_page { title_v2 } }`)
				reader.expect(`{ s_page_by_pk(id: 1) { id } }`, `{"s_page_by_pk":{"id":1}}`)
				neverSays(t, c.as("asker").ask(`{ titles { title } }`).JSON(), "hush")

				c.as("curator").refused(`mutation { qisAcceptChange(source: "s", element: "page.title") { version } }`, "FORBIDDEN", "only an admin")
				c.settle("qisAcceptChange", `element: "page.title"`)
				reader.expect(titles, `{"s_page":[{"title":"hush3"},{"title":"hush4"}]}`)
				c.settle("qisUndoDecision", `element: "page.title"`)
				reader.expect(titles, `{"s_page":null}`, "FORBIDDEN")
			})
		})
	}
}

func TestAHiddenTableThatTakesAGrantedNameIsDenied(t *testing.T) {
	eachGuarded(t, func(t *testing.T, c client, migrate func(string)) {
		const first = `{ s_note_by_pk(id: 1) { body } }`
		migrate("DROP TABLE note; ALTER TABLE vault RENAME TO note")
		c.as("reader").expect(first, `{"s_note_by_pk":null}`, "FORBIDDEN")
		neverSays(t, c.as("wide").ask(first).JSON(), "hush")
		c.expect(first, `{"s_note_by_pk":{"body":"hush5"}}`)

		migrate(copyOf("note", "note_new") + "DROP TABLE note; ALTER TABLE note_new RENAME TO note")
		c.as("reader").expect(first, `{"s_note_by_pk":null}`, "FORBIDDEN")
		c.settle("qisAcceptChange", `element: "note"`)
		c.as("reader").expect(first, `{"s_note_by_pk":{"body":"hush5"}}`)
	})
}

func TestARuleOnAReplacedColumnDeniesItsTable(t *testing.T) {
	eachGuarded(t, func(t *testing.T, c client, migrate func(string)) {
		ruled := c.as("ruled")
		ruled.expect(`{ s_page { id } }`, `{"s_page":[{"id":1}]}`)
		migrate("ALTER TABLE page DROP n; ALTER TABLE page ADD n int DEFAULT 1")
		ruled.expect(`{ s_page { id } }`, `{"s_page":null}`, "FORBIDDEN")
		c.settle("qisAcceptChange", `element: "page.n"`)
		ruled.expect(`{ s_page_aggregate { aggregate { count } } }`, `{"s_page_aggregate":{"aggregate":{"count":2}}}`)
	})
}

func TestRebuildsAndBackfillsLockNobodyOut(t *testing.T) {
	eachGuarded(t, func(t *testing.T, c client, migrate func(string)) {
		for night := range 2 {
			body := fmt.Sprint("night ", night)
			migrate(copyOf("note", "note_new") + "UPDATE note_new SET body = '" + body + "' WHERE id = 1")
			migrate("ALTER TABLE note RENAME TO note_old")
			migrate("ALTER TABLE note_new RENAME TO note")
			migrate("DROP TABLE note_old")
			for _, role := range []string{"reader", "wide", "open"} {
				c.as(role).expect(`{ s_note_by_pk(id: 1) { body } }`, `{"s_note_by_pk":{"body":"`+body+`"}}`)
			}
		}
		migrate("ALTER TABLE page ADD title2 varchar(50); ALTER TABLE page ADD n2 bigint")
		migrate("UPDATE page SET title2 = title, n2 = n")
		migrate("ALTER TABLE page DROP title; ALTER TABLE page DROP n; ALTER TABLE page RENAME COLUMN title2 TO title; ALTER TABLE page RENAME COLUMN n2 TO n")
		c.as("reader").expect(`{ s_page_by_pk(id: 1) { title } }`, `{"s_page_by_pk":{"title":"one"}}`)
		c.as("ruled").expect(`{ s_page { id } }`, `{"s_page":[{"id":1}]}`)
		c.as("asker").expect(`{ titles { title } }`, `{"titles":[{"title":"one"},{"title":"two"}]}`)
		c.expectPending("")
	})
}

func TestAViewByPatternShowsNoCopyOfARuledTable(t *testing.T) {
	const yaml = `
views:
  every: {tables: ["s.p*"], name_as: part}
roles:
  member: {tables: {every: {}, s.p: {rows: "owner = :sub"}}}
`
	db := newSQLite(t, guardedTables)
	c := open(t, governed(t, yaml, db.connect("s")))
	db.exec(t, copyOf("p", "p_new"))
	c.capture()
	c.as("member", "sub", "ann").expect(`{ every { secret } }`, `{"every":null}`, "FORBIDDEN")
	c.expectPending("REPLACED p_new")
}

func TestARuleOnAColumnThatIsAddedAgainAsItWasDeniesItsTable(t *testing.T) {
	const ruled = `roles: {ruled: {tables: {s.t: {rows: "n = 1"}}}}`
	eachEngine(t, "CREATE TABLE t(id int PRIMARY KEY, n int DEFAULT 1); INSERT INTO t VALUES (1, 1), (2, 0)", func(t *testing.T, db database) {
		c := sampled(t, governed(t, ruled, db.connect("s")))
		db.exec(t, "ALTER TABLE t DROP n; ALTER TABLE t ADD n int DEFAULT 1")
		c.as("ruled").expect(`{ s_t { id } }`, `{"s_t":null}`, "FORBIDDEN")
	})
}

// Each case fills t, lets qis sample it, writes some more, and then migrates. The sample alone never proves what has happened.
func TestANameIsDeniedWhereTheSampleCannotVouchForIt(t *testing.T) {
	const (
		table    = "CREATE TABLE t(id int PRIMARY KEY, title varchar(9), secret varchar(9), n int DEFAULT 1);"
		roles    = `roles: {r: {tables: {s.t: {columns: [id, title], rows: "n = 1"}}}}`
		takeName = "ALTER TABLE t DROP title; ALTER TABLE t RENAME COLUMN secret TO title"
		fourRows = "INSERT INTO t VALUES (1, 'a', 'hush', 0), (2, 'b', 'hush', 0), (3, 'c', 'hush', 0), (4, 'd', 'hush', 1)"
		allShown = "INSERT INTO t VALUES (1, 'a', 'hush', 1), (2, 'b', 'hush', 1)"
	)
	for name, c := range map[string]struct{ sampled, migration string }{
		"one row":          {"INSERT INTO t VALUES (1, 'a', 'hush', 1)", takeName},
		"no row":           {"DELETE FROM t", allShown + ";" + takeName},
		"nulls":            {"INSERT INTO t(id) VALUES (1), (2)", "UPDATE t SET secret = 'hush';" + takeName},
		"other rows":       {allShown, "UPDATE t SET id = id + 9, title = 'x', secret = 'hush2';" + takeName},
		"a swap":           {"DELETE FROM t", allShown + "; ALTER TABLE t RENAME COLUMN title TO x; ALTER TABLE t RENAME COLUMN secret TO title; ALTER TABLE t RENAME COLUMN x TO secret"},
		"a rule's column":  {allShown, "UPDATE t SET n = 0; ALTER TABLE t RENAME COLUMN n TO n_old; ALTER TABLE t ADD n int DEFAULT 1"},
		"a rebuilt column": {fourRows, strings.Replace(table, " t(", " t2(", 1) + "INSERT INTO t2(id, title, secret) SELECT id, title, secret FROM t; DROP TABLE t; ALTER TABLE t2 RENAME TO t"},
	} {
		t.Run(name, func(t *testing.T) {
			byEngine{}.run(t, table+c.sampled, func(t *testing.T, db database, _ string) {
				admin := sampled(t, governed(t, roles, db.connect("s")))
				db.exec(t, c.migration)
				admin.capture()
				admin.as("r").expect(`{ s_t { title } }`, `{"s_t":null}`, "FORBIDDEN")
			})
		})
	}
}

func TestARuleStaysDeniedUnderItsTablesNextName(t *testing.T) {
	const roles = `roles: {r: {tables: {"s.*": {}, s.t: {rows: "n = 1"}}}}`
	byEngine{}.run(t, "CREATE TABLE t(id int PRIMARY KEY, n int, body text); INSERT INTO t VALUES (1, 1, 'open'), (2, 0, 'hush')", func(t *testing.T, db database, _ string) {
		c := sampled(t, governed(t, roles, db.connect("s")))
		for _, step := range []string{
			"ALTER TABLE t DROP n; ALTER TABLE t ADD n int DEFAULT 1", "CREATE TABLE t_tmp AS SELECT * FROM t",
			"ALTER TABLE t RENAME TO t_backup", "ALTER TABLE t_tmp RENAME TO t",
		} {
			db.exec(t, step)
			c.capture()
			for _, name := range []string{"t", "t_backup"} {
				neverSays(t, c.as("r").ask(`{ s_`+name+` { body } }`).JSON(), "hush")
			}
		}
	})
}

func TestOneCopyAndSwapAfterAnotherLocksNobodyOut(t *testing.T) {
	eachGuarded(t, func(t *testing.T, c client, migrate func(string)) {
		columns := "id int PRIMARY KEY, owner varchar(20), secret varchar(20)"
		for round := range 3 {
			columns += fmt.Sprintf(", extra%d int", round)
			migrate("CREATE TABLE _p_gho(" + columns + ")")
			migrate("INSERT INTO _p_gho(id, owner, secret) SELECT id, owner, secret FROM p")
			migrate("ALTER TABLE p RENAME TO _p_del; ALTER TABLE _p_gho RENAME TO p")
			migrate("DROP TABLE _p_del")
			c.as("wide", "sub", "ann").expect(`{ s_p { id } }`, `{"s_p":[{"id":1}]}`)
		}
	})
}

func TestAStrangerThatTakesAGrantedNameIsDenied(t *testing.T) {
	for name, steps := range map[string][]string{
		"a view":           {"DROP TABLE note; CREATE VIEW note AS SELECT id, secret AS body, owner FROM p"},
		"an altered table": {"DROP TABLE note; ALTER TABLE vault ADD z int; ALTER TABLE vault RENAME TO note"},
		"a later table":    {"CREATE TABLE safe(id int PRIMARY KEY, body varchar(20)); INSERT INTO safe VALUES (7, 'hush')", "DROP TABLE note; ALTER TABLE safe RENAME TO note"},
	} {
		t.Run(name, func(t *testing.T) {
			eachGuarded(t, func(t *testing.T, c client, migrate func(string)) {
				for _, step := range steps {
					migrate(step)
				}
				c.as("reader").expect(`{ s_note { body } }`, `{"s_note":null}`, "FORBIDDEN")
				neverSays(t, c.as("wide", "sub", "ann").ask(`{ s_note { body } }`).JSON(), "hush")
			})
		})
	}
}

func TestAnAdminConfirmsTheRenameOfAColumnThatAnExportLists(t *testing.T) {
	db := newSQLite(t, guardedTables)
	c := sampled(t, governed(t, `sources: {s: {url: s.db, export: {page: {columns: [id, title]}}}}`, db.connect("s")))
	db.exec(t, "ALTER TABLE page RENAME COLUMN title TO heading")
	c.capture()
	c.as("admin").refused(`mutation { qisConfirmRename(source: "s", from: "page.title", to: "page.secret") { version } }`, "BAD_USER_INPUT", "no column secret")
	c.settle("qisConfirmRename", `from: "page.title", to: "page.heading"`)
	c.expect(`{ s_page_by_pk(id: 1) { title } }`, `{"s_page_by_pk":{"title":"one"}}`)
}

func TestARuleOnAnEnumThatBecomesTextNeedsItsLabelsSampled(t *testing.T) {
	db := newPostgres(t, `CREATE TYPE state AS ENUM ('open', 'private'); CREATE TABLE t(id int PRIMARY KEY, st state);
		INSERT INTO t SELECT i, (CASE i WHEN 500 THEN 'private' ELSE 'open' END)::state FROM generate_series(1, 1000) i`)
	c := sampled(t, governed(t, `roles: {r: {tables: {s.t: {rows: "st <> 'private'"}}}, lister: {tables: {s.t: {columns: [id, st]}}}}`, db.connect("s")))
	db.exec(t, "ALTER TABLE t ALTER st TYPE text USING replace(st::text, 'private', 'hidden')")
	c.capture()
	c.as("r").expect(`{ s_t_by_pk(id: 500) { id } }`, `{"s_t_by_pk":null}`, "FORBIDDEN")
	c.as("lister").expect(`{ s_t_by_pk(id: 1) { st } }`, `{"s_t_by_pk":{"st":"open"}}`)
}

func TestANightlyRebuildMayMoveAndResetValues(t *testing.T) {
	const table = "CREATE TABLE %s(k int PRIMARY KEY, today int, yesterday int, hits int);"
	byEngine{}.run(t, fmt.Sprintf(table, "t")+"INSERT INTO t VALUES (1, 517, 31, 4), (2, 629, 47, 9), (3, 733, 59, 2), (4, 841, 67, 7)", func(t *testing.T, db database, _ string) {
		c := sampled(t, governed(t, "{}", db.connect("s")))
		db.exec(t, fmt.Sprintf(table, "t_new")+"INSERT INTO t_new SELECT k, k * 1013 + 77, today, 0 FROM t; DROP TABLE t; ALTER TABLE t_new RENAME TO t")
		c.capture()
		c.expect(`{ s_t_by_pk(k: 1) { yesterday hits } }`, `{"s_t_by_pk":{"yesterday":517,"hits":0}}`)
	})
}
