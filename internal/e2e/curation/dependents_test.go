package curation

import (
	"fmt"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
)

func TestQueriesViewsAndOperationsAreTrackedAlike(t *testing.T) {
	db := harness.NewSQLite(t, harness.PersistedBooks)
	settings := must(harness.Declared(t, `
views:
  shelved: {sql: "SELECT id, shelf FROM s.book"}
  titled: {sql: "SELECT id, title FROM s.book"}
queries:
  onShelf: {sql: "SELECT id FROM shelved WHERE shelf = :shelf"}
`, db.Connect("s")))
	settings.Operations = harness.OperationsIn(t, "query Shelves { shelved { shelf } }")
	c := harness.Open(t, settings)
	c.Expect(`{ qis { uses(source: "s", element: "book.title") { kind query role } } }`,
		`{"qis": {"uses": [{"kind": "VIEW", "query": "titled", "role": "OUTPUT"}]}}`)
	c.Expect(`{ qis { uses(source: "s", element: "book.shelf") { kind query role } } }`, `{"qis": {"uses": [
		{"kind": "QUERY", "query": "onShelf", "role": "FILTER"},
		{"kind": "VIEW", "query": "shelved", "role": "OUTPUT"},
		{"kind": "OPERATION", "query": "Shelves", "role": "OUTPUT"}]}}`)

	c.AlterAndCapture("s", db, "ALTER TABLE book DROP COLUMN shelf")
	decide(c, `qisRestoreField(source: "s", element: "book.shelf", sql: "lower(title)")`)
	c.Expect(`{ qis { alerts { kind view status } } }`, `{"qis": {"alerts": [
		{"kind": "DELTA", "view": null, "status": null},
		{"kind": "QUERY_STATUS", "view": null, "status": "BROKEN"},
		{"kind": "VIEW_STATUS", "view": "shelved", "status": "PARTIAL"},
		{"kind": "OPERATION_STATUS", "view": null, "status": "PARTIAL"},
		{"kind": "DELTA", "view": null, "status": null},
		{"kind": "QUERY_STATUS", "view": null, "status": "REPAIRED"},
		{"kind": "VIEW_STATUS", "view": "shelved", "status": "REPAIRED"},
		{"kind": "OPERATION_STATUS", "view": null, "status": "REPAIRED"}]}}`)
}

func TestADropListsAndGradesAllThatItBreaks(t *testing.T) {
	db := harness.NewSQLite(t, harness.OwnedDocs)
	c := harness.Open(t, harness.Governed(t, `
links: [{from: s.note.body, to: s.doc.title, name: titled}]
views: {shelf: {sql: "SELECT id, title FROM s.doc"}}
queries: {byTitle: {sql: "SELECT id FROM s.doc WHERE title = :title"}}
roles:
  asker: {queries: [byTitle]}
  heir: {inherits: [asker]}
  viewer: {tables: {shelf: {}}}
  counter: {tables: {shelf: {columns: [id]}}}`, db.Connect("s")))
	c.AlterAndCapture("s", db, `ALTER TABLE doc DROP COLUMN secret`)
	decide(c, `qisRestoreField(source: "s", element: "doc.secret", sql: "upper(title)")`)
	c.Expect(`{ qis { dependents(kind: RESTORED_COLUMN) { name status } } }`, `{"qis": {"dependents": [{"name": "s.doc.secret", "status": "OK"}]}}`)
	c.Expect(`{ qis { uses(source: "s", element: "doc.title") { kind query role } } }`, `{"qis": {"uses": [
		{"kind": "QUERY", "query": "byTitle", "role": "FILTER"}, {"kind": "VIEW", "query": "shelf", "role": "OUTPUT"},
		{"kind": "ROLE", "query": "asker", "role": "FILTER"}, {"kind": "ROLE", "query": "heir", "role": "FILTER"},
		{"kind": "ROLE", "query": "viewer", "role": "OUTPUT"}, {"kind": "LINK", "query": "s_note.titled", "role": "JOIN"},
		{"kind": "RESTORED_COLUMN", "query": "s.doc.secret", "role": "OUTPUT"}]}}`)

	before := c.Catalog(t.Context()).Version
	seen := must(c.LastAlert(harness.AsOwner(t)))
	c.AlterAndCapture("s", db, `ALTER TABLE doc DROP COLUMN title`)
	affected := fmt.Sprintf(`{ qis { deltas(since: %d) { affected { name status } } } }`, before)
	c.Expect(affected, `{"qis": {"deltas": [{"affected": [
		{"name": "byTitle", "status": "BROKEN"}, {"name": "shelf", "status": "PARTIAL"},
		{"name": "asker", "status": "BROKEN"}, {"name": "heir", "status": "BROKEN"}, {"name": "viewer", "status": "PARTIAL"},
		{"name": "s_note.titled", "status": "BROKEN"}, {"name": "s.doc.secret", "status": "BROKEN"}]}]}}`)
	if told := c.As("curator").Succeeds(affected); strings.Contains(told, "asker") {
		t.Errorf("a curator is told of roles: %s", told)
	}
	c.Expect(fmt.Sprintf(`{ qis { alerts(after: %d) { kind } } }`, seen), `{"qis": {"alerts": [
		{"kind": "DELTA"}, {"kind": "QUERY_STATUS"}, {"kind": "VIEW_STATUS"}, {"kind": "ROLE_STATUS"}, {"kind": "ROLE_STATUS"},
		{"kind": "ROLE_STATUS"}, {"kind": "LINK_STATUS"}, {"kind": "RESTORED_COLUMN_STATUS"}]}}`)
	c.Expect(`{ qis { roles { status } } }`, `{"qis": {"roles": [
		{"status": "OK"}, {"status": "OK"}, {"status": "BROKEN"}, {"status": "BROKEN"}, {"status": "PARTIAL"}, {"status": "OK"}]}}`)
	refuseDecision(c, `qisRetireField(source: "s", element: "doc.title")`, "stored query byTitle", "view shelf", "link s_note.titled", "restores s.doc.secret")

	const lost, fields = "has been removed too", `{ __type(name: "s_doc") { fields(includeDeprecated: true) { deprecationReason } } }`
	if reasons := c.As("admin").Succeeds(fields); !strings.Contains(reasons, lost) {
		t.Errorf("the restored column looks fine: %s", reasons)
	}
	decide(c, `qisSaveQuery(name: "secrets", sql: "SELECT secret FROM s.doc")`)
	if reasons := c.As("admin").Succeeds(strings.Replace(fields, "s_doc", "secrets_row", 1)); !strings.Contains(reasons, lost) {
		t.Errorf("a query's column that shows the restored one looks fine: %s", reasons)
	}
	c.AlterAndCapture("s", db, `ALTER TABLE doc ADD COLUMN title varchar(20)`)
	if reasons := c.As("admin").Succeeds(fields); strings.Contains(reasons, lost) {
		t.Errorf("the restored column has its input back: %s", reasons)
	}
}

func TestRetiringWhatARoleRestsOnNeedsForce(t *testing.T) {
	db := harness.NewSQLite(t, harness.OwnedDocs)
	c := harness.Open(t, harness.Governed(t, harness.AuthorRole, db.Connect("s")))
	c.AlterAndCapture("s", db, `ALTER TABLE doc DROP COLUMN owner; ALTER TABLE doc DROP COLUMN pages`)
	const retire = `qisRetireField(source: "s", element: "doc.owner")`
	refuseDecision(c, retire, "role author")
	c.As("curator").Refused(`mutation { `+retire+` { name } }`, "BAD_USER_INPUT", "used by a role:")
	decide(c, `qisRetireField(source: "s", element: "doc.pages")`)
}
