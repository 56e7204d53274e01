package rights

import (
	"regexp"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/store"
)

func TestRolesThroughTheAPI(t *testing.T) {
	db, catalogs := harness.NewSQLite(t, harness.OwnedDocs), harness.LastingStore(t)
	start := func() harness.Client {
		settings := harness.Governed(t, harness.AuthorRole, db.Connect("s"))
		settings.Store = catalogs
		return harness.Open(t, settings)
	}
	c := start()
	admin := c.As("admin")
	save := func(arguments string) string { return `mutation { qisSaveRole(` + arguments + `) { claims status } }` }
	admin.Expect(save(`name: "editor", inherits: ["author"], tables: [{table: "s.vault", columns: ["id"]}]`), `{"qisSaveRole":{"claims":["sub"],"status":"OK"}}`)
	for arguments, says := range map[string]string{
		`name: "author"`: "declared in qis.yaml", `name: "admin"`: "built in", `name: "a b"`: "its name",
		`name: "editor", inherits: ["editor"]`:                                   "cycle",
		`name: "x", tables: [{table: "s.doc", rows: "ownr"}]`:                    "ownr",
		`name: "x", tables: [{table: "s.doc", rows: " "}]`:                       "rows",
		`name: "x", tables: [{table: "s.doc", rows: ""}]`:                        "rows",
		`name: "x", tables: [{table: "s.doc", columns: []}]`:                     "columns",
		`name: "x", operations: []`:                                              "operations",
		`name: "x", tables: [{table: ""}]`:                                       "view",
		`name: "x", tables: [{table: "s.doc"}, {table: "S.Doc", rows: "false"}]`: "twice",
	} {
		admin.Refused(save(arguments), "BAD_USER_INPUT", says)
	}
	c.Close()

	c = start()
	admin = c.As("admin")
	const live = `subscription { s_doc(order_by: {id: asc}) { id } }`
	next := c.As("editor", "sub", "ann").Watch(live)
	c.Verify(next(), live, harness.AnnsDocs)
	admin.Succeeds(save(`name: "editor", tables: [{table: "s.doc", rows: "owner <> :sub"}]`))
	c.Verify(next(), live, `{"s_doc":[{"id":2}]}`)
	admin.Succeeds(`mutation { qisDeleteRole(name: "editor") }`)
	c.Verify(next(), live, "", "FORBIDDEN")
}

func TestARoleIsSavedFromARevision(t *testing.T) {
	c := harness.Open(t, harness.Governed(t, harness.AuthorRole, harness.NewSQLite(t, harness.OwnedDocs).Connect("s")))
	admin := c.As("admin")
	save := func(revision string) string {
		return `mutation { qisSaveRole(name: "x", revision: ` + revision + `, tables: [{table: "s.*"}, {table: "s.doc", rows: "id = 1"}]) { name revision } }`
	}
	revisionIn := func(data string) string {
		return regexp.MustCompile(`"x","revision":("\w+")`).FindStringSubmatch(data)[1]
	}

	first := revisionIn(admin.Succeeds(save(`""`)))
	admin.Refused(save(`""`), "CONFLICT", "exists already")
	if listed := revisionIn(admin.Succeeds(`{ qis { roles { name revision } } }`)); listed != first {
		t.Errorf("saved as %s, and listed as %s", first, listed)
	}
	second := revisionIn(admin.Succeeds(`mutation { qisSaveRole(name: "x", revision: ` + first + `) { name revision } }`))
	admin.Refused(save(first), "CONFLICT", "has been changed")
	admin.Refused(`mutation { qisDeleteRole(name: "x", revision: `+first+`) }`, "CONFLICT", "has been changed")
	admin.Succeeds(`mutation { qisDeleteRole(name: "x", revision: ` + second + `) }`)
	admin.Refused(save(second), "CONFLICT", "has been removed")
}

func TestAReloadChangesRolesAndExports(t *testing.T) {
	source := harness.NewSQLite(t, harness.OwnedDocs).Connect("s")
	c := harness.Open(t, harness.Governed(t, harness.AuthorRole, source))
	ann := c.As("author", "sub", "ann")
	reload := func(yaml string) error {
		return c.Reload(t.Context(), harness.Governed(t, yaml, source), store.AuditEntry{})
	}
	ann.Expect(harness.DocIDs, harness.AnnsDocs)
	if reload(`roles: {author: {tables: [s.dog]}}`) == nil {
		t.Error("a role with a mistake is loaded")
	}
	ann.Expect(harness.DocIDs, harness.AnnsDocs)
	must(0, reload(`roles: {author: {tables: {s.doc: {rows: "id = 2"}}}}`))
	ann.Expect(harness.DocIDs, `{"s_doc":[{"id":2}]}`)
	must(0, reload(`roles: {other: {tables: [s.doc]}}`))
	ann.Expect(harness.DocIDs, "", "FORBIDDEN")
}

func TestPersistedOnlyByRole(t *testing.T) {
	settings := harness.Governed(t, `
persisted_only: true
roles:
  admin: {persisted_only: false}
  app: {tables: {s.doc: {columns: [id], rows: "owner = :sub"}, s.note: {}}}
  kiosk: {inherits: [app], operations: [Notes]}
  analyst: {inherits: [app], persisted_only: false}`, harness.NewSQLite(t, harness.OwnedDocs).Connect("s"))
	settings.Operations = harness.OperationsIn(t, `query Docs `+harness.DocIDs+` query Notes { s_note(limit: 1) { id } } query Secrets { s_doc { secret } }`)
	c := harness.Open(t, settings)
	call := func(role, name, data string, codes ...string) {
		t.Helper()
		m := c.As(role, "sub", "ann")
		harness.NeverSays(t, m.Verify(m.RunOperation(m.Ctx, name, nil, gateway.Options{}), role+" "+name, data, codes...).JSON(), "secret")
	}
	call("app", "Docs", harness.AnnsDocs)
	call("app", "Secrets", "", "FORBIDDEN")
	call("kiosk", "Notes", `{"s_note":[{"id":1}]}`)
	call("kiosk", "Docs", "", "FORBIDDEN")
	c.As("kiosk", "sub", "ann").Expect(`query Docs `+harness.DocIDs, "", "FORBIDDEN")
	const other = `{ s_note_by_pk(id: 1) { id } }`
	c.As("app").Expect(other, "", "FORBIDDEN")
	c.As("curator").Expect(other, "", "FORBIDDEN")
	c.As("analyst").Succeeds(other)
	c.As("admin").Succeeds(other)
}

func TestARequestWithNoCallerIsDenied(t *testing.T) {
	c := harness.Serve(t, harness.NewSQLite(t, "CREATE TABLE t(id int)").Connect("s"))
	nobody := t.Context()
	c.Verify(c.Execute(nobody, gateway.Request{Query: `{ s_t { id } }`}), "GraphQL", "", "UNAUTHENTICATED")
	c.Verify(c.RunSQL(nobody, "SELECT id FROM s.t", nil, gateway.Options{}), "SQL", "", "UNAUTHENTICATED")
	_, schemaErr := c.SDL(nobody, 0)
	_, decisionErr := c.Deprecate(nobody, "s", "t", "old")
	if schemaErr == nil || decisionErr == nil || c.Rights(nobody) != "" {
		t.Errorf("the schema gave %v, a decision %v, and the rights are %q", schemaErr, decisionErr, c.Rights(nobody))
	}
}
