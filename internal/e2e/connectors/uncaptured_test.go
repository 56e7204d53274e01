package connectors

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/sources/sqlite"
)

func TestSQLBlamesASourceThatWasNeverRead(t *testing.T) {
	c := harness.Serve(t, gateway.Source{Name: "down", Connector: sqlite.New(filepath.Join(t.TempDir(), "absent.db"))})
	for text, code := range map[string]string{"SELECT * FROM down.t": "SOURCE_UNAVAILABLE", "SELECT * FROM other.t": "BAD_USER_INPUT"} {
		c.Verify(c.RunSQL(harness.AsOwner(t), text, nil, gateway.Options{}), text, "", code)
	}
}

func TestGraphQLBlamesASourceThatWasNeverRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "late.db")
	c := harness.Open(t, harness.Limited(t, "roles: {reader: {tables: {late.*: {}}}, other: {tables: {up.*: {}}}}",
		gateway.Source{Name: "late", Connector: sqlite.New(path)}, harness.NewSQLite(t, "CREATE TABLE t (id INTEGER)").Connect("up")))
	const text = "{ late_t { id } }"
	for role, want := range map[string]struct{ code, ending string }{
		"admin":  {"SOURCE_UNAVAILABLE", c.Health()[0].Err.Error()},
		"reader": {"SOURCE_UNAVAILABLE", "source late has never been read"},
		"other":  {"BAD_USER_INPUT", `on type "Query".`},
	} {
		response := c.Verify(c.Execute(access.With(t.Context(), &access.Caller{Role: role}), gateway.Request{Query: text}), text, "", want.code)
		if message := response.Errors[0].Message; !strings.HasSuffix(message, want.ending) {
			t.Errorf("%s is told: %s", role, message)
		}
	}
	c.Expect("{ up_typo { id } }", "", "BAD_USER_INPUT")

	late := must(sql.Open("sqlite", path))
	defer late.Close()
	must(late.Exec("CREATE TABLE t (id INTEGER); INSERT INTO t VALUES (1)"))
	c.Expect(text, `{"late_t":[{"id":1}]}`)
}

func TestABareTableNameGetsOneSuggestion(t *testing.T) {
	c := harness.Serve(t, harness.NewSQLite(t, "CREATE TABLE t (id INTEGER); CREATE TABLE invoice (id INTEGER)").Connect("s"))
	// The validator finds the second by its spelling, and the first is too unlike its field for that.
	for text, field := range map[string]string{"{ t { id } }": "s_t", "{ invoice { id } }": "s_invoice"} {
		message := c.Expect(text, "", "BAD_USER_INPUT").Errors[0].Message
		if strings.Count(message, "Did you mean") != 1 || !strings.Contains(message, `"`+field+`"`) {
			t.Errorf("%s: %s", text, message)
		}
	}
}
