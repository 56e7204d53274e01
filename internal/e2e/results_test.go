package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qis/internal/declare"
	"qis/internal/gateway"
)

func cachedQuery(name, text string) declare.Query {
	q := storedQuery(name, text)
	q.Cache = time.Hour
	return q
}

func TestCachedResults(t *testing.T) {
	db := newSQLite(t, persistedBooks)
	c := open(t, gateway.Config{Sources: []gateway.Source{db.connect("s")}, Queries: []declare.Query{
		cachedQuery("books", "SELECT title, shelf FROM s.book WHERE id IN (:ids) ORDER BY id"),
	}})
	const emma = `[{"title": "Emma", "shelf": "a"}]`
	c.expect("{ books(ids: [1]) { title shelf } }", `{"books": `+emma+`}`)
	db.exec(t, "UPDATE book SET title = upper(title)")

	// The same call is served from the cache however it is written, and all else is read afresh.
	c.check(c.RunOperation(asOwner(t), "books", map[string]any{"ids": gateway.Text{"1"}}, gateway.Options{}), "by name", `{"books": `+emma+`}`)
	mixed := `query($id: Int!) { old: books(ids: [$id]) { title shelf } s_book_by_pk(id: $id) { title } __typename
		other: books(ids: [1, 2], limit: 1) { title shelf } swapped: books(ids: [1]) { title: shelf shelf: title } }`
	c.check(c.ask(mixed, `{"id": 1}`), mixed, `{"old": `+emma+`, "s_book_by_pk": {"title": "EMMA"}, "__typename": "Query",
		"other": [{"title": "EMMA", "shelf": "a"}], "swapped": [{"title": "a", "shelf": "EMMA"}]}`)

	// A miss meets the drop, which empties the cache. What is partial is then read each time.
	db.exec(t, "ALTER TABLE book DROP COLUMN shelf")
	c.expect("{ books(ids: [2]) { shelf } }", `{"books": [{"shelf": null}]}`, "ELEMENT_REMOVED")
	c.expect("{ books(ids: [1]) { title shelf } }", `{"books": [{"title": "EMMA", "shelf": null}]}`, "ELEMENT_REMOVED")
	db.exec(t, "UPDATE book SET title = lower(title)")
	c.expect("{ books(ids: [1]) { title shelf } }", `{"books": [{"title": "emma", "shelf": null}]}`, "ELEMENT_REMOVED")
}

func TestErrorsAreNotCached(t *testing.T) {
	db := newSQLite(t, "CREATE TABLE t (n integer); INSERT INTO t VALUES (0)")
	c := open(t, gateway.Config{Sources: []gateway.Source{db.connect("s")}, Queries: []declare.Query{cachedQuery("q", "SELECT 6 / n AS v FROM s.t")}})
	c.expect("{ q { v } }", `{"q": null}`, "DATA_ERROR")
	db.exec(t, "UPDATE t SET n = 2")
	c.expect("{ q { v } }", `{"q": [{"v": 3}]}`)
}

func TestReloadOfAFileEmptiesResults(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "t.csv"), "n\n1\n")
	c := open(t, gateway.Config{Sources: []gateway.Source{fileSource("f", path)}, Queries: []declare.Query{cachedQuery("q", "SELECT n FROM f.t")}, Watch: 10 * time.Millisecond})
	c.expect("{ q { n } }", `{"q": [{"n": 1}]}`)
	writeFile(t, path, "n\n22\n")
	awaitData(c, "{ q { n } }", "22")
}

func TestCachedResultsAreRefreshed(t *testing.T) {
	db, q := newSQLite(t, persistedBooks), cachedQuery("q", "SELECT title FROM s.book WHERE id = :id")
	q.Refresh = time.Second
	c := open(t, gateway.Config{Sources: []gateway.Source{db.connect("s")}, Queries: []declare.Query{q}})
	c.expect("{ q(id: 2) { title } }", `{"q": [{"title": "Ulysses"}]}`)
	db.exec(t, "UPDATE book SET title = 'Dubliners'")
	awaitData(c, "{ q(id: 2) { title } }", "Dubliners")
}

func awaitData(c client, text, part string) {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(string(c.ask(text).Data), part); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("%s never gave %s", text, part)
		}
	}
}
