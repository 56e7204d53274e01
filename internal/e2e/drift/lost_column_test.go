package drift

import (
	"strings"
	"testing"

	"qis/internal/e2e/harness"
)

func TestAnObsoleteQuerySaysHowItUsedTheColumn(t *testing.T) {
	t.Parallel()
	db := harness.NewSQLite(t, "CREATE TABLE t (id INTEGER PRIMARY KEY, kind TEXT)")
	c := harness.Open(t, must(harness.Declared(t, `
queries:
  kinds: {sql: SELECT DISTINCT kind FROM s.t}
  firsts: {sql: SELECT DISTINCT ON (kind) id FROM s.t}
  counts: {sql: "SELECT kind, count(*) FROM s.t GROUP BY kind"}`, db.Connect("s"))))
	c.AlterAndCapture("s", db, "ALTER TABLE t DROP kind")
	for text, verb := range map[string]string{
		"{ kinds { kind } }": "finds distinct rows by", "{ firsts { id } }": "finds distinct rows by", "{ counts { count } }": "groups by",
	} {
		if got := string(c.Ask(text).JSON()); !strings.Contains(got, "the query "+verb+" it") {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

func TestConflictsDeclareALostColumn(t *testing.T) {
	t.Parallel()
	db := harness.NewSQLite(t, `CREATE TABLE a (id INTEGER, x INTEGER, y INTEGER); INSERT INTO a VALUES (1, 1, 1);
		CREATE TABLE b (id INTEGER, x INTEGER, y INTEGER); INSERT INTO b VALUES (1, 2, 2)`)
	c := harness.Open(t, must(harness.Declared(t, "views: {both: {merge: [s.a, s.b], key: [id]}}", db.Connect("s"))))
	const conflicts = `qis { conflicts(view: "both") { column } }`
	c.Expect("{"+conflicts+"}", `{"qis":{"conflicts":[{"column":"x"},{"column":"y"}]}}`)
	db.Exec(t, "ALTER TABLE b DROP y")
	response := c.Expect("{"+conflicts+"}", `{"qis":{"conflicts":[{"column":"x"}]}}`, "ELEMENT_REMOVED")
	if len(response.Notices) != 1 || response.Notices[0].Element != "b.y" {
		t.Errorf("the notices are %v", response.Notices)
	}
	c.Expect("{ s_a { id } "+conflicts+"}", `{"s_a":[{"id":1}],"qis":{"conflicts":[{"column":"x"}]}}`, "ELEMENT_REMOVED")
}
