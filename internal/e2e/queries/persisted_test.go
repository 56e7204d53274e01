package queries

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/declare"
	"qis/internal/declare/persisted"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/store"
)

func TestPersistedOperationsAreGradedAndOutliveDrift(t *testing.T) {
	db, catalogs := harness.NewSQLite(t, harness.PersistedBooks), must(store.Open(t.Context(), ""))
	defer catalogs.Close()
	operations := harness.OperationsIn(t, `
		query Titles($where: s_book_bool_exp, $first: Int, $last: Int, $after: String, $way: order_by) {
			s_book_connection(where: $where, first: $first, last: $last, after: $after, order_by: {title: $way}) { nodes { title } } }
		query Shows($id: Int!, $full: Boolean = false) { s_book_by_pk(id: $id) { title shelf @include(if: $full) } }
		query Filters($shelf: String) { s_book(where: {shelf: {_eq: $shelf}}) { title } }
		query Groups($by: [s_book_select_column!]!) { s_book_groups(by: $by) { key { title } } }
		query Defaults($where: s_book_bool_exp = {shelf: {_in: ["a"]}}) { s_book(where: $where) { title } }
		query Stored { shelves { shelf } }`)
	shelves := harness.StoredQuery("shelves", "SELECT shelf FROM s.book")
	shelves.Cache = 1 << 40
	start := func(more ...persisted.Operation) (harness.Client, error) {
		return harness.TryOpen(t, gateway.Config{
			Store: catalogs, Sources: []gateway.Source{db.Connect("s")}, Queries: []declare.Query{shelves}, Operations: append(more, operations...),
		})
	}
	if got := fmt.Sprint(harness.OperationGrades(must(start()))); got != "map[Defaults:OK Filters:OK Groups:OK Shows:OK Stored:OK Titles:OK]" {
		t.Errorf("at first: %s", got)
	}
	db.Exec(t, "ALTER TABLE book DROP COLUMN shelf")
	c := must(start())
	if got := fmt.Sprint(harness.OperationGrades(c)); got != "map[Defaults:BROKEN Filters:BROKEN Groups:OK Shows:PARTIAL Stored:PARTIAL Titles:OK]" {
		t.Errorf("after the drop: %s", got)
	}
	shows := c.RunOperation(harness.AsOwner(t), "Shows", map[string]any{"id": gateway.Text{"2"}, "full": true}, gateway.Options{})
	c.Verify(shows, "Shows", `{"s_book_by_pk": {"title": "Ulysses", "shelf": null}}`, "ELEMENT_REMOVED")

	for text, want := range map[string]string{
		"\nquery Typo { s_book { titel } }": `books.graphql:2: operation Typo: Cannot query field "titel"`,
		"query shelves { __typename }":      "a stored query is named shelves too",
	} {
		if _, err := start(harness.OperationsIn(t, text)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}

	// With its source out of the configuration, the schema lacks the operation's fields altogether.
	c = harness.Open(t, gateway.Config{Store: catalogs, Operations: operations})
	c.Verify(c.RunOperation(harness.AsOwner(t), "Filters", nil, gateway.Options{}), "Filters", "", "QUERY_OBSOLETE")
}

func TestPersistedOnly(t *testing.T) {
	const text = "query One { s_book_by_pk(id: 1) { ...title } }\n\nfragment title on s_book { title }"
	const emma = `{"s_book_by_pk": {"title": "Emma"}}`
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{harness.NewSQLite(t, harness.PersistedBooks).Connect("s")}, Operations: harness.OperationsIn(t, text), PersistedOnly: true})
	c.Expect("fragment title on s_book{title} # the same\nquery One{s_book_by_pk(id:1),{...title}}", emma)
	c.Expect(strings.Replace(text, "id: 1", "id: 2", 1), "", "FORBIDDEN")
	c.Expect("", "", "FORBIDDEN")

	const other = "{ s_book { title } }"
	automatic := gateway.Request{Query: other, Reference: &gateway.Reference{Hash: catalog.Hash(other)}}
	c.Verify(c.Execute(harness.AsOwner(t), automatic), "a new text with its hash", "", "FORBIDDEN")
	automatic.Query = ""
	c.Verify(c.Execute(harness.AsOwner(t), automatic), "that hash", "", "PERSISTED_QUERY_NOT_FOUND")
	automatic.Reference.Hash = catalog.Hash(text)
	c.Verify(c.Execute(harness.AsOwner(t), automatic), "a persisted hash", emma)
	for response := range c.Subscribe(harness.AsOwner(t), gateway.Request{Query: other}) {
		c.Verify(response, "over a socket", "", "FORBIDDEN")
	}
}

func TestCuratorsHearOfPersistedOperations(t *testing.T) {
	db := harness.NewSQLite(t, harness.PersistedBooks)
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{db.Connect("s")}, Operations: harness.OperationsIn(t, "query Declared { __typename }")})
	refused := func(mutation, why string) {
		t.Helper()
		if response := c.Ask("mutation { " + mutation + " }"); len(response.Errors) != 1 || !strings.Contains(response.Errors[0].Message, why) {
			t.Errorf("%s: got %s, want %s", mutation, response.JSON(), why)
		}
	}
	c.Expect(`mutation { q: qisSaveQuery(name: "titles", sql: "SELECT title FROM s.book", cache: "5m", refresh: "1m") { cache refresh }
		o: qisRegisterOperation(id: "1", author: "ann", graphql: "query Shelves { s_book { shelf } titles { title } }") { status } }`,
		`{"q": {"cache": "5m0s", "refresh": "1m0s"}, "o": {"status": "OK"}}`)
	refused(`qisSaveQuery(name: "titles", sql: "SELECT title FROM s.book", cache: "30s") { name }`, "needs a cache that is longer")
	refused(`qisSaveQuery(name: "Shelves", sql: "SELECT 1 AS n") { name }`, "a persisted operation has that name")
	refused(`qisDeleteQuery(name: "titles") { name }`, "persisted operation Shelves would be broken")
	refused(`qisDeleteOperation(id: "`+catalog.Hash("query Declared { __typename }")+`")`, "remove it there")

	db.Exec(t, "ALTER TABLE book DROP COLUMN shelf")
	must(c.Capture(t.Context(), "s"))
	refused(`qisRetireField(source: "s", element: "book.shelf") { name }`, "used by persisted operation Shelves")
	c.Expect(`mutation { qisRetireField(source: "s", element: "book.shelf", force: true) { name } }`, `{"qisRetireField": {"name": "s"}}`)
	c.Expect(`{ qis { alerts(recipient: "ann") { kind operation status } } }`, `{"qis": {"alerts": [
		{"kind": "OPERATION_STATUS", "operation": "1", "status": "PARTIAL"}, {"kind": "OPERATION_STATUS", "operation": "1", "status": "BROKEN"}]}}`)
}

func TestAManifestsIDMayHaveCapitals(t *testing.T) {
	manifest := `{"format": "apollo-persisted-query-manifest", "version": 1, "operations": [{"id": "GetItems+Ab==", "body": "{ __typename }"}]}`
	operations := must(persisted.Load(harness.WriteFile(t, filepath.Join(t.TempDir(), "manifest.json"), manifest)))
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{harness.NewSQLite(t, harness.PersistedBooks).Connect("s")}, Operations: operations})
	c.Verify(c.AskAs("admin", gateway.Request{Reference: &gateway.Reference{Hash: "GetItems+Ab=="}}), "by id", `{"__typename":"Query"}`)
}
