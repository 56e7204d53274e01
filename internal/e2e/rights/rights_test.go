package rights

import (
	"fmt"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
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
func eachGuarded(t *testing.T, test func(t *testing.T, c harness.Client, migrate func(string))) {
	harness.ByEngine{}.Run(t, guardedTables, func(t *testing.T, db harness.Database, _ string) {
		c := harness.Sampled(t, harness.Governed(t, guardedRoles, db.Connect("s")))
		test(t, c, func(statements string) {
			t.Helper()
			db.Exec(t, statements)
			c.Recapture()
		})
	})
}

func TestAPatternBesideARestrictionGrantsNoLaterTable(t *testing.T) {
	eachGuarded(t, func(_ *testing.T, c harness.Client, migrate func(string)) {
		ann := c.As("wide", "sub", "ann")
		migrate(copyOf("p", "p_new"))
		ann.CannotName(`{ s_p_new { id } }`)
		migrate("ALTER TABLE p RENAME TO p_old; ALTER TABLE p_new RENAME TO p")
		ann.CannotName(`{ s_p_old { id } }`, `{ s_p { secret } }`, `{ s_p_new { secret } }`)
		ann.Expect(`{ s_p { id } }`, `{"s_p":[{"id":1}]}`)

		c.As("curator").Refused(`mutation { qisAcceptChange(source: "s", element: "p_old") { version } }`, "FORBIDDEN", "only an admin")
		c.Settle("qisAcceptChange", `element: "p_old"`)
		ann.Expect(`{ s_p_old { id } }`, `{"s_p_old":[{"id":1}]}`)
		ann.CannotName(`{ s_p_old { secret } }`)

		migrate(copyOf("note", "news"))
		c.As("open").Expect(`{ s_news_by_pk(id: 1) { body } }`, `{"s_news_by_pk":{"body":"open"}}`)
		ann.CannotName(`{ s_news { id } }`)
		c.ExpectPending("REPLACED news")
		c.Settle("qisAcceptChange", `element: "news"`)
		ann.Expect(`{ s_news_by_pk(id: 1) { body } }`, `{"s_news_by_pk":{"body":"open"}}`)
		c.Settle("qisUndoDecision", `element: "news"`)
		ann.CannotName(`{ s_news { id } }`)
	})
}

func TestALaterTableStaysDeniedAcrossRestartsAndEdits(t *testing.T) {
	db, catalogs := harness.NewSQLite(t, guardedTables), must(store.Open(t.Context(), ""))
	t.Cleanup(func() { catalogs.Close() })
	start := func() harness.Client {
		config := harness.Governed(t, guardedRoles, db.Connect("s"))
		config.Store = catalogs
		return harness.Open(t, config)
	}
	const save = `mutation { qisSaveRole(name: "saved", description: %q, tables: [{table: "s.*"}, {table: "s.p", columns: ["id"]}]) { name } }`
	first := start()
	first.As("admin").Succeeds(fmt.Sprintf(save, "first"))
	first.Close()
	db.Exec(t, copyOf("p", "_p_gho"))
	c := start()
	c.As("admin").Succeeds(fmt.Sprintf(save, "edited"))
	for _, role := range []string{"wide", "saved"} {
		harness.NeverSays(t, c.As(role).OwnSDL(0), "_p_gho")
	}
}

func TestAnExportGrantsNoCopyOfARestrictedTable(t *testing.T) {
	const export = `
sources:
  s: {url: s.db, export: {"*": {}, p: {columns: [id], rows: "owner = 'ann'"}}}
`
	harness.ByEngine{}.Run(t, guardedTables, func(t *testing.T, db harness.Database, _ string) {
		c := harness.Sampled(t, harness.Governed(t, export, db.Connect("s")))
		db.Exec(t, copyOf("p", "p__dbt_tmp")+copyOf("note", "news"))
		c.Recapture()
		c.As("admin").CannotName(`{ s_p__dbt_tmp { id } }`, `{ s_news { id } }`)
		c.Settle("qisAcceptChange", `element: "news"`)
		c.Expect(`{ s_news_by_pk(id: 1) { body } }`, `{"s_news_by_pk":{"body":"open"}}`)
		c.As("admin").CannotName(`{ s_p__dbt_tmp { id } }`)
	})
}

func TestARestrictionStaysWithItsTable(t *testing.T) {
	eachGuarded(t, func(_ *testing.T, c harness.Client, migrate func(string)) {
		migrate("ALTER TABLE p RENAME TO names; CREATE TABLE p(id int PRIMARY KEY, owner varchar(20), secret varchar(20))")
		ann := c.As("open", "sub", "ann")
		ann.Expect(`{ s_names { id } }`, `{"s_names":[{"id":1}]}`)
		ann.CannotName(`{ s_names { secret } }`, `{ s_p { secret } }`)
	})
}

func TestAHiddenColumnThatTakesAGrantedNameIsDenied(t *testing.T) {
	const titles = `{ s_page(order_by: {id: asc}) { title } }`
	for name, steps := range map[string][]string{
		"at once":  {"ALTER TABLE page DROP title; ALTER TABLE page RENAME COLUMN secret TO title"},
		"in steps": {"ALTER TABLE page DROP title", "ALTER TABLE page RENAME COLUMN secret TO title"},
	} {
		t.Run(name, func(t *testing.T) {
			eachGuarded(t, func(t *testing.T, c harness.Client, migrate func(string)) {
				for _, step := range steps {
					migrate(step)
				}
				reader := c.As("reader")
				reader.Expect(titles, `{"s_page":null}`, "FORBIDDEN")
				reader.CannotName(`{ s_page { title_v2 } }`)
				reader.Expect(`{ s_page_by_pk(id: 1) { id } }`, `{"s_page_by_pk":{"id":1}}`)
				harness.NeverSays(t, c.As("asker").Ask(`{ titles { title } }`).JSON(), "hush")

				c.As("curator").Refused(`mutation { qisAcceptChange(source: "s", element: "page.title") { version } }`, "FORBIDDEN", "only an admin")
				c.Settle("qisAcceptChange", `element: "page.title"`)
				reader.Expect(titles, `{"s_page":[{"title":"hush3"},{"title":"hush4"}]}`)
				c.Settle("qisUndoDecision", `element: "page.title"`)
				reader.Expect(titles, `{"s_page":null}`, "FORBIDDEN")
			})
		})
	}
}

func TestAHiddenTableThatTakesAGrantedNameIsDenied(t *testing.T) {
	eachGuarded(t, func(t *testing.T, c harness.Client, migrate func(string)) {
		const first = `{ s_note_by_pk(id: 1) { body } }`
		migrate("DROP TABLE note; ALTER TABLE vault RENAME TO note")
		c.As("reader").Expect(first, `{"s_note_by_pk":null}`, "FORBIDDEN")
		harness.NeverSays(t, c.As("wide").Ask(first).JSON(), "hush")
		c.Expect(first, `{"s_note_by_pk":{"body":"hush5"}}`)

		migrate(copyOf("note", "note_new") + "DROP TABLE note; ALTER TABLE note_new RENAME TO note")
		c.As("reader").Expect(first, `{"s_note_by_pk":null}`, "FORBIDDEN")
		c.Settle("qisAcceptChange", `element: "note"`)
		c.As("reader").Expect(first, `{"s_note_by_pk":{"body":"hush5"}}`)
	})
}

func TestARuleOnAReplacedColumnDeniesItsTable(t *testing.T) {
	eachGuarded(t, func(_ *testing.T, c harness.Client, migrate func(string)) {
		ruled := c.As("ruled")
		ruled.Expect(`{ s_page { id } }`, `{"s_page":[{"id":1}]}`)
		migrate("ALTER TABLE page DROP n; ALTER TABLE page ADD n int DEFAULT 1")
		ruled.Expect(`{ s_page { id } }`, `{"s_page":null}`, "FORBIDDEN")
		c.Settle("qisAcceptChange", `element: "page.n"`)
		ruled.Expect(`{ s_page_aggregate { aggregate { count } } }`, `{"s_page_aggregate":{"aggregate":{"count":2}}}`)
	})
}

func TestRebuildsAndBackfillsLockNobodyOut(t *testing.T) {
	eachGuarded(t, func(_ *testing.T, c harness.Client, migrate func(string)) {
		for night := range 2 {
			body := fmt.Sprint("night ", night)
			migrate(copyOf("note", "note_new") + "UPDATE note_new SET body = '" + body + "' WHERE id = 1")
			migrate("ALTER TABLE note RENAME TO note_old")
			migrate("ALTER TABLE note_new RENAME TO note")
			migrate("DROP TABLE note_old")
			for _, role := range []string{"reader", "wide", "open"} {
				c.As(role).Expect(`{ s_note_by_pk(id: 1) { body } }`, `{"s_note_by_pk":{"body":"`+body+`"}}`)
			}
		}
		migrate("ALTER TABLE page ADD title2 varchar(50); ALTER TABLE page ADD n2 bigint")
		migrate("UPDATE page SET title2 = title, n2 = n")
		migrate("ALTER TABLE page DROP title; ALTER TABLE page DROP n; ALTER TABLE page RENAME COLUMN title2 TO title; ALTER TABLE page RENAME COLUMN n2 TO n")
		c.As("reader").Expect(`{ s_page_by_pk(id: 1) { title } }`, `{"s_page_by_pk":{"title":"one"}}`)
		c.As("ruled").Expect(`{ s_page { id } }`, `{"s_page":[{"id":1}]}`)
		c.As("asker").Expect(`{ titles { title } }`, `{"titles":[{"title":"one"},{"title":"two"}]}`)
		c.ExpectPending("")
	})
}

func TestAViewByPatternShowsNoCopyOfARuledTable(t *testing.T) {
	const yaml = `
views:
  every: {tables: ["s.p*"], name_as: part}
roles:
  member: {tables: {every: {}, s.p: {rows: "owner = :sub"}}}
`
	db := harness.NewSQLite(t, guardedTables)
	c := harness.Open(t, harness.Governed(t, yaml, db.Connect("s")))
	db.Exec(t, copyOf("p", "p_new"))
	c.Recapture()
	c.As("member", "sub", "ann").Expect(`{ every { secret } }`, `{"every":null}`, "FORBIDDEN")
	c.ExpectPending("REPLACED p_new")
}

func TestARuleOnAColumnThatIsAddedAgainAsItWasDeniesItsTable(t *testing.T) {
	const ruled = `roles: {ruled: {tables: {s.t: {rows: "n = 1"}}}}`
	harness.EachEngine(t, "CREATE TABLE t(id int PRIMARY KEY, n int DEFAULT 1); INSERT INTO t VALUES (1, 1), (2, 0)", func(t *testing.T, db harness.Database) {
		c := harness.Sampled(t, harness.Governed(t, ruled, db.Connect("s")))
		db.Exec(t, "ALTER TABLE t DROP n; ALTER TABLE t ADD n int DEFAULT 1")
		c.As("ruled").Expect(`{ s_t { id } }`, `{"s_t":null}`, "FORBIDDEN")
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
			harness.ByEngine{}.Run(t, table+c.sampled, func(t *testing.T, db harness.Database, _ string) {
				admin := harness.Sampled(t, harness.Governed(t, roles, db.Connect("s")))
				db.Exec(t, c.migration)
				admin.Recapture()
				admin.As("r").Expect(`{ s_t { title } }`, `{"s_t":null}`, "FORBIDDEN")
			})
		})
	}
}

func TestARuleStaysDeniedUnderItsTablesNextName(t *testing.T) {
	const roles = `roles: {r: {tables: {"s.*": {}, s.t: {rows: "n = 1"}}}}`
	harness.ByEngine{}.Run(t, "CREATE TABLE t(id int PRIMARY KEY, n int, body text); INSERT INTO t VALUES (1, 1, 'open'), (2, 0, 'hush')", func(t *testing.T, db harness.Database, _ string) {
		c := harness.Sampled(t, harness.Governed(t, roles, db.Connect("s")))
		for _, step := range []string{
			"ALTER TABLE t DROP n; ALTER TABLE t ADD n int DEFAULT 1", "CREATE TABLE t_tmp AS SELECT * FROM t",
			"ALTER TABLE t RENAME TO t_backup", "ALTER TABLE t_tmp RENAME TO t",
		} {
			db.Exec(t, step)
			c.Recapture()
			for _, name := range []string{"t", "t_backup"} {
				harness.NeverSays(t, c.As("r").Ask(`{ s_`+name+` { body } }`).JSON(), "hush")
			}
		}
	})
}

func TestOneCopyAndSwapAfterAnotherLocksNobodyOut(t *testing.T) {
	eachGuarded(t, func(_ *testing.T, c harness.Client, migrate func(string)) {
		columns := "id int PRIMARY KEY, owner varchar(20), secret varchar(20)"
		for round := range 3 {
			columns += fmt.Sprintf(", extra%d int", round)
			migrate("CREATE TABLE _p_gho(" + columns + ")")
			migrate("INSERT INTO _p_gho(id, owner, secret) SELECT id, owner, secret FROM p")
			migrate("ALTER TABLE p RENAME TO _p_del; ALTER TABLE _p_gho RENAME TO p")
			migrate("DROP TABLE _p_del")
			c.As("wide", "sub", "ann").Expect(`{ s_p { id } }`, `{"s_p":[{"id":1}]}`)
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
			eachGuarded(t, func(t *testing.T, c harness.Client, migrate func(string)) {
				for _, step := range steps {
					migrate(step)
				}
				c.As("reader").Expect(`{ s_note { body } }`, `{"s_note":null}`, "FORBIDDEN")
				harness.NeverSays(t, c.As("wide", "sub", "ann").Ask(`{ s_note { body } }`).JSON(), "hush")
			})
		})
	}
}

func TestAnAdminConfirmsTheRenameOfAColumnThatAnExportLists(t *testing.T) {
	db := harness.NewSQLite(t, guardedTables)
	c := harness.Sampled(t, harness.Governed(t, `sources: {s: {url: s.db, export: {page: {columns: [id, title]}}}}`, db.Connect("s")))
	db.Exec(t, "ALTER TABLE page RENAME COLUMN title TO heading")
	c.Recapture()
	c.As("admin").Refused(`mutation { qisConfirmRename(source: "s", from: "page.title", to: "page.secret") { version } }`, "BAD_USER_INPUT", "no column secret")
	c.Settle("qisConfirmRename", `from: "page.title", to: "page.heading"`)
	c.Expect(`{ s_page_by_pk(id: 1) { title } }`, `{"s_page_by_pk":{"title":"one"}}`)
}

func TestARuleOnAnEnumThatBecomesTextNeedsItsLabelsSampled(t *testing.T) {
	db := harness.NewPostgres(t, `CREATE TYPE state AS ENUM ('open', 'private'); CREATE TABLE t(id int PRIMARY KEY, st state);
		INSERT INTO t SELECT i, (CASE i WHEN 500 THEN 'private' ELSE 'open' END)::state FROM generate_series(1, 1000) i`)
	c := harness.Sampled(t, harness.Governed(t, `roles: {r: {tables: {s.t: {rows: "st <> 'private'"}}}, lister: {tables: {s.t: {columns: [id, st]}}}}`, db.Connect("s")))
	db.Exec(t, "ALTER TABLE t ALTER st TYPE text USING replace(st::text, 'private', 'hidden')")
	c.Recapture()
	c.As("r").Expect(`{ s_t_by_pk(id: 500) { id } }`, `{"s_t_by_pk":null}`, "FORBIDDEN")
	c.As("lister").Expect(`{ s_t_by_pk(id: 1) { st } }`, `{"s_t_by_pk":{"st":"open"}}`)
}

func TestANightlyRebuildMayMoveAndResetValues(t *testing.T) {
	const table = "CREATE TABLE %s(k int PRIMARY KEY, today int, yesterday int, hits int);"
	harness.ByEngine{}.Run(t, fmt.Sprintf(table, "t")+"INSERT INTO t VALUES (1, 517, 31, 4), (2, 629, 47, 9), (3, 733, 59, 2), (4, 841, 67, 7)", func(t *testing.T, db harness.Database, _ string) {
		c := harness.Sampled(t, harness.Governed(t, "{}", db.Connect("s")))
		db.Exec(t, fmt.Sprintf(table, "t_new")+"INSERT INTO t_new SELECT k, k * 1013 + 77, today, 0 FROM t; DROP TABLE t; ALTER TABLE t_new RENAME TO t")
		c.Recapture()
		c.Expect(`{ s_t_by_pk(k: 1) { yesterday hits } }`, `{"s_t_by_pk":{"yesterday":517,"hits":0}}`)
	})
}
