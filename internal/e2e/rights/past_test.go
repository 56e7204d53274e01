package rights

import (
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/store"
)

func TestANewExportHoldsForAllThatWasRecordedBeforeIt(t *testing.T) {
	db := harness.NewPostgres(t, harness.OwnedDocs)
	source := db.Connect("s")
	source.Options.Writable = true
	c := harness.Open(t, harness.Governed(t, "{}", source))
	admin := c.As("admin")
	for _, mutation := range []string{
		`qisSaveQuery(name: "pins", sql: "SELECT pin FROM s.vault WHERE pin <> 'hush9'", author: "ann") { name }`,
		`qisSaveQuery(name: "titles", sql: "SELECT title FROM s.doc WHERE secret <> 'hush8'") { name }`,
		`qisSaveQuery(name: "titles", sql: "SELECT title FROM s.doc") { name }`,
		`qisRegisterOperation(graphql: "query Old { s_doc { secret } }") { id }`,
		`qisDeprecateField(source: "s", element: "doc.secret", reason: "old") { name }`,
		`update_s_vault(where: {pin: {_eq: "hush4"}}, _set: {pin: "x"}) { affected_rows }`,
		`update_s_note(where: {body: {_eq: "bobs"}}, _set: {body: "x"}) { affected_rows }`,
	} {
		admin.Succeeds("mutation { " + mutation + " }")
	}
	admin.Succeeds(`{ s_doc { secret } }`)
	c.AlterAndCapture("s", db, `ALTER TABLE vault ADD code int; ALTER TABLE doc DROP COLUMN pages`)
	admin.Succeeds(`mutation { qisRestoreField(source: "s", element: "doc.pages", sql: "length(secret)") { name } }`)
	const earlier = `{ qis { tablesAt(source: "s", version: 1) { name columns { name } } } }`

	must(0, c.Reload(t.Context(), harness.Governed(t, annsExport, source), store.AuditEntry{}))
	told := curatorAPI(admin) + admin.Succeeds(earlier) + string(admin.Ask(`{ qis { exportQuery(name: "pins") } }`).JSON())
	told += string(admin.Watch(`subscription { qisAlerts(after: 0) { element message } }`)().JSON())
	harness.NeverSays(t, told, "vault", "secret", "hush", "bobs")
	for _, kept := range []string{"doc.pages was removed", "SELECT title FROM s.doc", `"name":"update"`, `"name":"pins"`} {
		if !strings.Contains(told, kept) {
			t.Errorf("%s is exported, and no longer told", kept)
		}
	}

	// What is written under the export is shown whatever it says, or it would answer a guess at a name.
	admin.Succeeds(`mutation { a: qisSaveQuery(name: "guess", sql: "SELECT 1 AS vault") { name } b: qisSaveQuery(name: "guess", sql: "SELECT 2 AS vault") { name } }`)
	admin.Expect(`{ qis { query(name: "guess") { revisions { sql } } } }`, `{"qis":{"query":{"revisions":[{"sql":"SELECT 1 AS vault"},{"sql":"SELECT 2 AS vault"}]}}}`)

	source.Options.Export = nil
	must(0, c.Reload(t.Context(), harness.Governed(t, "{}", source), store.AuditEntry{}))
	if got := admin.Succeeds(`{ qis { query(name: "pins") { sql } } }`); !strings.Contains(got, "hush9") {
		t.Errorf("with the export lifted, the query is %s", got)
	}
}

func TestOnlyAnAdminAddsToWhatAPersistedOnlyRoleCanCall(t *testing.T) {
	settings := harness.Governed(t, `
roles:
  app: {tables: [s.doc], persisted_only: true}
  kiosk: {tables: [s.note], persisted_only: true, operations: [Ids]}
  analyst: {tables: [s.vault]}`, harness.NewSQLite(t, harness.OwnedDocs).Connect("s"))
	settings.Operations = harness.OperationsIn(t, `query Ids { s_note { id } }`)
	c := harness.Open(t, settings)
	register := func(text string) string { return `mutation { qisRegisterOperation(graphql: "` + text + `") { id } }` }
	curator := c.As("curator")
	curator.Refused(register(`query Docs { s_doc { secret } }`), "FORBIDDEN", "role app")
	curator.Succeeds(register(`query Others { s_note { body } }`))
	curator.Succeeds(register(`query Pins { s_vault { pin } }`))
	c.As("admin").Succeeds(register(`query Docs { s_doc { secret } }`))
	curator.Succeeds(register(`query Docs { s_doc { secret } }`))

	app := c.As("app")
	for version := range 2 {
		if sdl, err := app.SDL(app.Ctx, version); err == nil || len(app.Examples(app.Ctx)) > 0 {
			t.Errorf("a role with persisted_only is told its schema: %.100s", sdl)
		}
	}
}

func TestARuleReachesAnyClaim(t *testing.T) {
	type object = map[string]any
	for claim, login := range map[string]struct{ good, confusable object }{
		`app.owner`:                   {object{"app": object{"owner": "ann"}, "app.owner": "bob"}, object{"app.owner": "ann"}},
		`"app.owner"`:                 {object{"app": object{"owner": "bob"}, "app.owner": "ann"}, object{"app": object{"owner": "ann"}}},
		`"https://example.org/a".b.c`: {object{"https://example.org/a": object{"b": object{"c": "ann"}}}, object{"https://example.org/a": object{"b.c": "ann"}}},
		`"custom:""owner"""`:          {object{`custom:"owner"`: "ann"}, object{"custom:owner": "ann"}},
		`"sub"::text`:                 {object{"sub": "ann"}, object{`"sub"`: "ann"}},
	} {
		c := harness.Open(t, harness.Governed(t, `roles: {r: {tables: {s.doc: {rows: 'owner = :`+claim+`'}}}}`, harness.NewSQLite(t, harness.OwnedDocs).Connect("s")))
		with := func(claims object) harness.Member {
			var pairs []any
			for name, value := range claims {
				pairs = append(pairs, name, value)
			}
			return c.As("r", pairs...)
		}
		with(login.good).Expect(harness.DocIDs, harness.AnnsDocs)
		with(login.confusable).Expect(harness.DocIDs, harness.NoDocs, "FORBIDDEN")
		c.As("admin").Refused(`mutation { qisSaveQuery(name: "q", sql: "SELECT id FROM s.doc WHERE owner = :a.b") { name } }`, "BAD_USER_INPUT", "")
	}
}
