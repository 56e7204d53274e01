package queries

import (
	"path/filepath"
	"testing"
	"time"

	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

func cachedQuery(name, text string) declare.Query {
	q := harness.StoredQuery(name, text)
	q.Cache = time.Hour
	return q
}

func TestCachedResults(t *testing.T) {
	db := harness.NewSQLite(t, harness.PersistedBooks)
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{db.Connect("s")}, Queries: []declare.Query{
		cachedQuery("books", "SELECT title, shelf FROM s.book WHERE id IN (:ids) ORDER BY id"),
	}})
	const emma = `[{"title": "Emma", "shelf": "a"}]`
	c.Expect("{ books(ids: [1]) { title shelf } }", `{"books": `+emma+`}`)
	db.Exec(t, "UPDATE book SET title = upper(title)")

	// The same call is served from the cache however it is written, and all else is read afresh.
	c.Verify(c.RunOperation(harness.AsOwner(t), "books", map[string]any{"ids": gateway.Text{"1"}}, gateway.Options{}), "by name", `{"books": `+emma+`}`)
	mixed := `query($id: Int!) { old: books(ids: [$id]) { title shelf } s_book_by_pk(id: $id) { title } __typename
		other: books(ids: [1, 2], limit: 1) { title shelf } swapped: books(ids: [1]) { title: shelf shelf: title } }`
	c.Verify(c.Ask(mixed, `{"id": 1}`), mixed, `{"old": `+emma+`, "s_book_by_pk": {"title": "EMMA"}, "__typename": "Query",
		"other": [{"title": "EMMA", "shelf": "a"}], "swapped": [{"title": "a", "shelf": "EMMA"}]}`)

	// A miss meets the drop, which empties the cache. What is partial is then read each time.
	db.Exec(t, "ALTER TABLE book DROP COLUMN shelf")
	c.Expect("{ books(ids: [2]) { shelf } }", `{"books": [{"shelf": null}]}`, "ELEMENT_REMOVED")
	c.Expect("{ books(ids: [1]) { title shelf } }", `{"books": [{"title": "EMMA", "shelf": null}]}`, "ELEMENT_REMOVED")
	db.Exec(t, "UPDATE book SET title = lower(title)")
	c.Expect("{ books(ids: [1]) { title shelf } }", `{"books": [{"title": "emma", "shelf": null}]}`, "ELEMENT_REMOVED")
}

func TestErrorsAreNotCached(t *testing.T) {
	db := harness.NewSQLite(t, "CREATE TABLE t (n integer); INSERT INTO t VALUES (0)")
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{db.Connect("s")}, Queries: []declare.Query{cachedQuery("q", "SELECT 6 / n AS v FROM s.t")}})
	c.Expect("{ q { v } }", `{"q": null}`, "DATA_ERROR")
	db.Exec(t, "UPDATE t SET n = 2")
	c.Expect("{ q { v } }", `{"q": [{"v": 3}]}`)
}

func TestReloadOfAFileEmptiesResults(t *testing.T) {
	path := harness.WriteFile(t, filepath.Join(t.TempDir(), "t.csv"), "n\n1\n")
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{harness.FileSource("f", path)}, Queries: []declare.Query{cachedQuery("q", "SELECT n FROM f.t")}, Watch: 10 * time.Millisecond})
	c.Expect("{ q { n } }", `{"q": [{"n": 1}]}`)
	harness.WriteFile(t, path, "n\n22\n")
	harness.AwaitData(c, "{ q { n } }", "22")
}

func TestCachedResultsAreRefreshed(t *testing.T) {
	db, q := harness.NewSQLite(t, harness.PersistedBooks), cachedQuery("q", "SELECT title FROM s.book WHERE id = :id")
	q.Refresh = time.Second
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{db.Connect("s")}, Queries: []declare.Query{q}})
	c.Expect("{ q(id: 2) { title } }", `{"q": [{"title": "Ulysses"}]}`)
	db.Exec(t, "UPDATE book SET title = 'Dubliners'")
	harness.AwaitData(c, "{ q(id: 2) { title } }", "Dubliners")
}
