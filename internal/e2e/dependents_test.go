package e2e

import "testing"

func TestQueriesViewsAndOperationsAreTrackedAlike(t *testing.T) {
	db := newSQLite(t, persistedBooks)
	settings := must(declared(t, `
views:
  shelved: {sql: "SELECT id, shelf FROM s.book"}
  titled: {sql: "SELECT id, title FROM s.book"}
queries:
  onShelf: {sql: "SELECT id FROM shelved WHERE shelf = :shelf"}
`, db.connect("s")))
	settings.Operations = operationsIn(t, "query Shelves { shelved { shelf } }")
	c := open(t, settings)
	c.expect(`{ qis { uses(source: "s", element: "book.title") { kind query role } } }`,
		`{"qis": {"uses": [{"kind": "VIEW", "query": "titled", "role": "OUTPUT"}]}}`)
	c.expect(`{ qis { uses(source: "s", element: "book.shelf") { kind query role } } }`, `{"qis": {"uses": [
		{"kind": "QUERY", "query": "onShelf", "role": "FILTER"},
		{"kind": "VIEW", "query": "shelved", "role": "OUTPUT"},
		{"kind": "OPERATION", "query": "Shelves", "role": "OUTPUT"}]}}`)

	c.alterAndCapture("s", db, "ALTER TABLE book DROP COLUMN shelf")
	c.decide(`qisRestoreField(source: "s", element: "book.shelf", sql: "lower(title)")`)
	c.expect(`{ qis { alerts { kind view status } } }`, `{"qis": {"alerts": [
		{"kind": "DELTA", "view": null, "status": null},
		{"kind": "QUERY_STATUS", "view": null, "status": "BROKEN"},
		{"kind": "VIEW_STATUS", "view": "shelved", "status": "PARTIAL"},
		{"kind": "OPERATION_STATUS", "view": null, "status": "PARTIAL"},
		{"kind": "DELTA", "view": null, "status": null},
		{"kind": "QUERY_STATUS", "view": null, "status": "REPAIRED"},
		{"kind": "VIEW_STATUS", "view": "shelved", "status": "REPAIRED"},
		{"kind": "OPERATION_STATUS", "view": null, "status": "REPAIRED"}]}}`)
}
