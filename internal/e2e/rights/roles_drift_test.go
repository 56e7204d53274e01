package rights

import (
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/store"
)

func TestRulesFailClosedOnDrops(t *testing.T) {
	harness.EachDatabase(t, harness.OwnedDocs, func(t *testing.T, db harness.Database) {
		settings := func(catalogs *store.Store) harness.Client {
			config := harness.Governed(t, harness.AuthorRole, db.Connect("s"))
			config.Store = catalogs
			return harness.Open(t, config)
		}
		catalogs := harness.LastingStore(t)
		c := settings(catalogs)
		ann := c.As("author", "sub", "ann")
		c.AlterAndCapture("s", db, `ALTER TABLE doc ADD later int; ALTER TABLE note ADD later int`)
		ann.CannotName(`{ s_doc { later } }`)
		ann.Succeeds(`{ s_note { later } }`)

		db.Exec(t, `ALTER TABLE doc DROP COLUMN title`)
		ann.Expect(`{ s_doc_by_pk(id: 1) { title pages } }`, `{"s_doc_by_pk":{"title":null,"pages":10}}`, "ELEMENT_REMOVED")
		c.ExpectRoleGrade("author", "PARTIAL")

		db.Exec(t, `ALTER TABLE doc DROP COLUMN owner`)
		ann.Expect(harness.DocIDs, harness.NoDocs, "FORBIDDEN")
		ann.Expect(`{ s_note(where: {_not: {doc: {}}}) { id } }`, `{"s_note":null}`, "FORBIDDEN")
		ann.Expect(`{ s_note_by_pk(id: 1) { id doc { id } } }`, `{"s_note_by_pk":{"id":1,"doc":null}}`, "FORBIDDEN")
		c.ExpectRoleGrade("author", "BROKEN")
		c.Close()

		ann = settings(catalogs).As("author", "sub", "ann")
		ann.Expect(harness.DocIDs, harness.NoDocs, "FORBIDDEN")
		db.Exec(t, `ALTER TABLE doc ADD owner varchar(20); UPDATE doc SET owner = 'ann' WHERE id <> 2`)
		ann.Expect(harness.DocIDs, harness.NoDocs, "FORBIDDEN")
		db.Exec(t, `UPDATE doc SET owner = 'bob' WHERE id = 2`)
		ann.Expect(harness.DocIDs, harness.AnnsDocs)
	})
}

func TestRulesFollowProvedRenames(t *testing.T) {
	db := harness.NewPostgres(t, harness.OwnedDocs)
	c := harness.Open(t, harness.Governed(t, harness.AuthorRole+`  wide: {tables: {"s.*": {}, s.doc: {columns: [id], rows: "owner = :sub"}}}`, db.Connect("s")))
	db.Exec(t, `ALTER TABLE doc RENAME owner TO keeper; ALTER TABLE doc RENAME title TO heading; ALTER TABLE doc RENAME secret TO classified; ALTER TABLE doc RENAME TO paper`)
	for _, role := range []string{"author", "wide"} {
		ann := c.As(role, "sub", "ann")
		ann.Expect(harness.DocIDs, harness.AnnsDocs)
		ann.Expect(`{ s_paper(order_by: {id: asc}) { id } }`, `{"s_paper":`+harness.WithIDs(1, 3)+`}`)
		harness.NeverSays(t, ann.OwnSDL(0), "secret", "classified")
		c.ExpectRoleGrade(role, "REPAIRED")
	}
	c.As("author", "sub", "bob").Expect(`{ s_paper { heading } s_doc { title } }`, `{"s_paper":[{"heading":"bobs"}],"s_doc":[{"title":"bobs"}]}`)
}

func TestARuleIsNotTrustedAfterItsColumnChangesType(t *testing.T) {
	db := harness.NewPostgres(t, harness.OwnedDocs)
	c := harness.Open(t, harness.Governed(t, `roles: {reader: {tables: {s.doc: {rows: "pages > 9"}}}}`, db.Connect("s")))
	c.AlterAndCapture("s", db, `ALTER TABLE doc ALTER pages TYPE bigint`)
	c.As("reader").Expect(harness.DocIDs, harness.AnnsDocs)
	c.AlterAndCapture("s", db, `ALTER TABLE doc ALTER pages TYPE text`)
	c.As("reader").Expect(harness.DocIDs, harness.NoDocs, "FORBIDDEN")
}

func TestAnUnprovedRenameEscapesNoRule(t *testing.T) {
	db := harness.NewSQLite(t, harness.OwnedDocs)
	c := harness.Open(t, harness.Governed(t, `roles: {wide: {tables: {"s.*": {}, s.doc: {columns: [id], rows: "owner = :sub"}}}}`, db.Connect("s")))
	ann := c.As("wide", "sub", "ann")
	c.AlterAndCapture("s", db, `ALTER TABLE doc RENAME TO paper`)
	ann.CannotName(`{ s_paper { id } }`)
	const confirm, retire = `mutation { qisConfirmRename(source: "s", from: "doc", to: "paper") { name } }`, `mutation { qisRetireField(source: "s", element: "doc", force: true) { name } }`
	c.As("curator").Refused(confirm, "FORBIDDEN", "only an admin")
	c.As("admin").Succeeds(confirm)
	ann.Expect(`{ s_paper(order_by: {id: asc}) { id } }`, `{"s_paper":`+harness.WithIDs(1, 3)+`}`)
	ann.CannotName(`{ s_paper { secret } }`)
	c.As("admin").Succeeds(retire)
	ann.Expect(`{ s_paper(order_by: {id: asc}) { id } }`, `{"s_paper":`+harness.WithIDs(1, 3)+`}`)
}

func TestOnlyAnAdminAltersWhatARoleSees(t *testing.T) {
	db := harness.NewSQLite(t, harness.OwnedDocs)
	c := harness.Open(t, harness.Governed(t, harness.AuthorRole, db.Connect("s")))
	admin, curator := c.As("admin"), c.As("curator")
	save := func(name, sql string) string {
		return `mutation { qisSaveQuery(name: "` + name + `", sql: "` + sql + `", force: true) { name } }`
	}
	curator.Succeeds(save("base", "SELECT body AS v FROM s.note"))
	curator.Succeeds(save("shown", "SELECT v FROM base"))
	admin.Succeeds(`mutation { qisSaveRole(name: "visitor", queries: ["shown"]) { name } }`)
	c.AlterAndCapture("s", db, `ALTER TABLE doc RENAME owner TO keeper; ALTER TABLE doc DROP title; ALTER TABLE vault RENAME pin TO code; ALTER TABLE note DROP body`)

	curator.Succeeds(`mutation { qisConfirmRename(source: "s", from: "vault.pin", to: "vault.code") { name } }`)
	curator.Succeeds(`mutation { qisAnnotate(source: "s", element: "doc.pages", note: {text: "Printed."}) { name } }`)
	curator.Succeeds(save("other", "SELECT secret FROM s.doc"))
	for _, change := range []string{
		`mutation { qisConfirmRename(source: "s", from: "doc.title", to: "doc.secret", force: true) { name } }`,
		`mutation { qisRestoreField(source: "s", element: "doc.owner", sql: "'ann'") { name } }`,
	} {
		curator.Refused(change, "FORBIDDEN", "what role author sees")
	}
	curator.Refused(`mutation { qisDeleteQuery(name: "shown", force: true) { name } }`, "FORBIDDEN", "what role visitor sees")
	for _, change := range []string{
		`mutation { qisConfirmRename(source: "s", from: "doc.owner", to: "doc.keeper") { name } }`,
		`mutation { qisRestoreField(source: "s", element: "doc.title", sql: "secret") { name } }`,
		`mutation { qisRestoreField(source: "s", element: "note.body", sql: "CAST(doc_id AS text)") { name } }`,
		save("base", "SELECT secret AS v FROM s.doc"),
		save("shown", "SELECT code AS v FROM s.vault"),
	} {
		curator.Refused(change, "FORBIDDEN", "only an admin")
		admin.Succeeds(change)
	}
	c.As("author", "sub", "bob").Expect(`{ s_doc { title } }`, `{"s_doc":[{"title":"hush2"}]}`)
	curator.CannotName(harness.RoleGrade, `{ qis { keys { name } } }`, `mutation { qisSaveRole(name: "x") { name } }`, `mutation { qisDeleteRole(name: "visitor") }`)
	c.As("visitor").CannotName(`{ qis { sources { name } } }`, save("mine", "SELECT 1 AS n"), `subscription { qisAlerts { id } }`)
}
