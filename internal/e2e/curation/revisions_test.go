package curation

import (
	"fmt"
	"testing"

	"qis/internal/e2e/harness"
)

func TestAQueryIsSavedOnlyOverTheRevisionThatItsEditBeganFrom(t *testing.T) {
	c := harness.Serve(t, harness.NewSQLite(t, harness.PersistedBooks).Connect("s"))
	saving := func(limit, revision int) string {
		return fmt.Sprintf(`mutation { q: qisSaveQuery(name: "q", sql: "SELECT id FROM s.book LIMIT %d", revision: %d) { revision } }`, limit, revision)
	}
	c.Expect(saving(1, 0), `{"q": {"revision": 1}}`)
	c.Expect(saving(2, 0), `{"q": null}`, "CONFLICT")
	c.Expect(saving(3, 1), `{"q": {"revision": 2}}`)
	c.Expect(saving(4, 1), `{"q": null}`, "CONFLICT")

	decide(c, `qisDeleteQuery(name: "q")`)
	c.Expect(saving(5, 2), `{"q": null}`, "CONFLICT")
	c.Expect(saving(6, 0), `{"q": {"revision": 3}}`)
	c.Expect(saving(7, 1), `{"q": null}`, "CONFLICT")
}

func TestRestoringARevisionBringsBackAllItsSettings(t *testing.T) {
	c := harness.Serve(t, harness.NewSQLite(t, harness.PersistedBooks).Connect("s"))
	decide(c, `qisSaveQuery(name: "q", sql: "SELECT id FROM s.book WHERE id > :least", params: [{name: "least", description: "An id."}])`)
	decide(c, `qisSaveQuery(name: "q", sql: "SELECT id, title FROM s.book WHERE id > :least", description: "Titles.", cache: "1m",
		params: [{name: "least", default: 1}])`)
	const restoring = `mutation { q: qisRestoreQuery(name: "q", %s) { revision sql description cache parameters { default description } } }`
	c.Expect(`{ qis { query(name: "q") { revisions { version cache params { name default } } } } }`, `{"qis": {"query": {"revisions": [
		{"version": 2, "cache": null, "params": [{"name": "least", "default": null}]},
		{"version": 3, "cache": "1m0s", "params": [{"name": "least", "default": "1"}]}]}}}`)
	c.Expect(fmt.Sprintf(restoring, "version: 1"), `{"q": null}`, "BAD_USER_INPUT")
	c.Expect(fmt.Sprintf(restoring, "version: 2"), `{"q": null}`, "BAD_USER_INPUT") // it would remove a column
	c.Expect(fmt.Sprintf(restoring, "version: 2, revision: 1, force: true"), `{"q": null}`, "CONFLICT")
	c.Expect(fmt.Sprintf(restoring, "version: 2, revision: 2, force: true"), `{"q": {"revision": 3, "sql": "SELECT id FROM s.book WHERE id > :least",
		"description": null, "cache": null, "parameters": [{"default": null, "description": "An id."}]}}`)
}
