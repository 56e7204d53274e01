package e2e

import (
	"strings"
	"testing"

	"qis/internal/store"
)

const (
	docIDs    = `{ s_doc(order_by: {id: asc}) { id } }`
	annsDocs  = `{"s_doc":[{"id":1},{"id":3}]}`
	noDocs    = `{"s_doc":null}`
	roleGrade = `{ qis { roles { name status } } }`
)

func (c client) expectRoleGrade(name, grade string) {
	c.t.Helper()
	if grades := c.as("admin").succeeds(roleGrade); !strings.Contains(grades, `{"name":"`+name+`","status":"`+grade+`"}`) {
		c.t.Errorf("role %s is not %s: %s", name, grade, grades)
	}
}

func TestRulesFailClosedOnDrops(t *testing.T) {
	eachDatabase(t, ownedDocs, func(t *testing.T, db database) {
		settings := func(catalogs *store.Store) client {
			config := governed(t, authorRole, db.connect("s"))
			config.Store = catalogs
			return open(t, config)
		}
		catalogs := lastingStore(t)
		c := settings(catalogs)
		ann := c.as("author", "sub", "ann")
		c.alterAndCapture("s", db, `ALTER TABLE doc ADD later int; ALTER TABLE note ADD later int`)
		ann.cannotName(`{ s_doc { later } }`)
		ann.succeeds(`{ s_note { later } }`)

		db.exec(t, `ALTER TABLE doc DROP COLUMN title`)
		ann.expect(`{ s_doc_by_pk(id: 1) { title pages } }`, `{"s_doc_by_pk":{"title":null,"pages":10}}`, "ELEMENT_REMOVED")
		c.expectRoleGrade("author", "PARTIAL")

		db.exec(t, `ALTER TABLE doc DROP COLUMN owner`)
		ann.expect(docIDs, noDocs, "FORBIDDEN")
		ann.expect(`{ s_note(where: {_not: {doc: {}}}) { id } }`, `{"s_note":null}`, "FORBIDDEN")
		ann.expect(`{ s_note_by_pk(id: 1) { id doc { id } } }`, `{"s_note_by_pk":{"id":1,"doc":null}}`, "FORBIDDEN")
		c.expectRoleGrade("author", "BROKEN")
		c.Close()

		ann = settings(catalogs).as("author", "sub", "ann")
		ann.expect(docIDs, noDocs, "FORBIDDEN")
		db.exec(t, `ALTER TABLE doc ADD owner varchar(20); UPDATE doc SET owner = 'ann' WHERE id <> 2`)
		ann.expect(docIDs, noDocs, "FORBIDDEN")
		db.exec(t, `UPDATE doc SET owner = 'bob' WHERE id = 2`)
		ann.expect(docIDs, annsDocs)
	})
}

func TestRulesFollowProvedRenames(t *testing.T) {
	db := newPostgres(t, ownedDocs)
	c := open(t, governed(t, authorRole+`  wide: {tables: {"s.*": {}, s.doc: {columns: [id], rows: "owner = :sub"}}}`, db.connect("s")))
	db.exec(t, `ALTER TABLE doc RENAME owner TO keeper; ALTER TABLE doc RENAME title TO heading; ALTER TABLE doc RENAME secret TO classified; ALTER TABLE doc RENAME TO paper`)
	for _, role := range []string{"author", "wide"} {
		ann := c.as(role, "sub", "ann")
		ann.expect(docIDs, annsDocs)
		ann.expect(`{ s_paper(order_by: {id: asc}) { id } }`, `{"s_paper":`+withIDs(1, 3)+`}`)
		neverSays(t, ann.sdl(0), "secret", "classified")
		c.expectRoleGrade(role, "REPAIRED")
	}
	c.as("author", "sub", "bob").expect(`{ s_paper { heading } s_doc { title } }`, `{"s_paper":[{"heading":"bobs"}],"s_doc":[{"title":"bobs"}]}`)
}

func TestARuleIsNotTrustedAfterItsColumnChangesType(t *testing.T) {
	db := newPostgres(t, ownedDocs)
	c := open(t, governed(t, `roles: {reader: {tables: {s.doc: {rows: "pages > 9"}}}}`, db.connect("s")))
	c.alterAndCapture("s", db, `ALTER TABLE doc ALTER pages TYPE bigint`)
	c.as("reader").expect(docIDs, annsDocs)
	c.alterAndCapture("s", db, `ALTER TABLE doc ALTER pages TYPE text`)
	c.as("reader").expect(docIDs, noDocs, "FORBIDDEN")
}

func TestAnUnprovedRenameEscapesNoRule(t *testing.T) {
	db := newSQLite(t, ownedDocs)
	c := open(t, governed(t, `roles: {wide: {tables: {"s.*": {}, s.doc: {columns: [id], rows: "owner = :sub"}}}}`, db.connect("s")))
	ann := c.as("wide", "sub", "ann")
	c.alterAndCapture("s", db, `ALTER TABLE doc RENAME TO paper`)
	ann.cannotName(`{ s_paper { id } }`)
	const confirm, retire = `mutation { qisConfirmRename(source: "s", from: "doc", to: "paper") { name } }`, `mutation { qisRetireField(source: "s", element: "doc", force: true) { name } }`
	c.as("curator").refused(confirm, "FORBIDDEN", "only an admin")
	c.as("admin").succeeds(confirm)
	ann.expect(`{ s_paper(order_by: {id: asc}) { id } }`, `{"s_paper":`+withIDs(1, 3)+`}`)
	ann.cannotName(`{ s_paper { secret } }`)
	c.as("admin").succeeds(retire)
	ann.expect(`{ s_paper(order_by: {id: asc}) { id } }`, `{"s_paper":`+withIDs(1, 3)+`}`)
}

func TestOnlyAnAdminAltersWhatARoleSees(t *testing.T) {
	db := newSQLite(t, ownedDocs)
	c := open(t, governed(t, authorRole, db.connect("s")))
	admin, curator := c.as("admin"), c.as("curator")
	save := func(name, sql string) string {
		return `mutation { qisSaveQuery(name: "` + name + `", sql: "` + sql + `", force: true) { name } }`
	}
	curator.succeeds(save("base", "SELECT body AS v FROM s.note"))
	curator.succeeds(save("shown", "SELECT v FROM base"))
	admin.succeeds(`mutation { qisSaveRole(name: "visitor", queries: ["shown"]) { name } }`)
	c.alterAndCapture("s", db, `ALTER TABLE doc RENAME owner TO keeper; ALTER TABLE doc DROP title; ALTER TABLE vault RENAME pin TO code; ALTER TABLE note DROP body`)

	curator.succeeds(`mutation { qisConfirmRename(source: "s", from: "vault.pin", to: "vault.code") { name } }`)
	curator.succeeds(`mutation { qisAnnotate(source: "s", element: "doc.pages", note: {text: "Printed."}) { name } }`)
	curator.succeeds(save("other", "SELECT secret FROM s.doc"))
	for _, change := range []string{
		`mutation { qisConfirmRename(source: "s", from: "doc.title", to: "doc.secret", force: true) { name } }`,
		`mutation { qisRestoreField(source: "s", element: "doc.owner", sql: "'ann'") { name } }`,
	} {
		curator.refused(change, "FORBIDDEN", "what role author sees")
	}
	curator.refused(`mutation { qisDeleteQuery(name: "shown", force: true) { name } }`, "FORBIDDEN", "what role visitor sees")
	for _, change := range []string{
		`mutation { qisConfirmRename(source: "s", from: "doc.owner", to: "doc.keeper") { name } }`,
		`mutation { qisRestoreField(source: "s", element: "doc.title", sql: "secret") { name } }`,
		`mutation { qisRestoreField(source: "s", element: "note.body", sql: "CAST(doc_id AS text)") { name } }`,
		save("base", "SELECT secret AS v FROM s.doc"),
		save("shown", "SELECT code AS v FROM s.vault"),
	} {
		curator.refused(change, "FORBIDDEN", "only an admin")
		admin.succeeds(change)
	}
	c.as("author", "sub", "bob").expect(`{ s_doc { title } }`, `{"s_doc":[{"title":"hush2"}]}`)
	curator.cannotName(roleGrade, `{ qis { keys { name } } }`, `mutation { qisSaveRole(name: "x") { name } }`, `mutation { qisDeleteRole(name: "visitor") }`)
	c.as("visitor").cannotName(`{ qis { sources { name } } }`, save("mine", "SELECT 1 AS n"), `subscription { qisAlerts { id } }`)
}
