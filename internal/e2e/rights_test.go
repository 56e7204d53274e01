package e2e

import (
	"fmt"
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
