package e2e

import (
	"testing"

	"qis/internal/gateway"
	"qis/internal/store"
)

func TestRolesThroughTheAPI(t *testing.T) {
	db, catalogs := newSQLite(t, ownedDocs), lastingStore(t)
	start := func() client {
		settings := governed(t, authorRole, db.connect("s"))
		settings.Store = catalogs
		return open(t, settings)
	}
	c := start()
	admin := c.as("admin")
	save := func(arguments string) string { return `mutation { qisSaveRole(` + arguments + `) { claims status } }` }
	admin.expect(save(`name: "editor", inherits: ["author"], tables: [{table: "s.vault", columns: ["id"]}]`), `{"qisSaveRole":{"claims":["sub"],"status":"OK"}}`)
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
		admin.refused(save(arguments), "BAD_USER_INPUT", says)
	}
	c.Close()

	c = start()
	admin = c.as("admin")
	const live = `subscription { s_doc(order_by: {id: asc}) { id } }`
	next := c.as("editor", "sub", "ann").watch(live)
	c.check(next(), live, annsDocs)
	admin.succeeds(save(`name: "editor", tables: [{table: "s.doc", rows: "owner <> :sub"}]`))
	c.check(next(), live, `{"s_doc":[{"id":2}]}`)
	admin.succeeds(`mutation { qisDeleteRole(name: "editor") }`)
	c.check(next(), live, "", "FORBIDDEN")
}

func TestAReloadChangesRolesAndExports(t *testing.T) {
	source := newSQLite(t, ownedDocs).connect("s")
	c := open(t, governed(t, authorRole, source))
	ann := c.as("author", "sub", "ann")
	reload := func(yaml string) error { return c.Reload(t.Context(), governed(t, yaml, source), store.AuditEntry{}) }
	ann.expect(docIDs, annsDocs)
	if reload(`roles: {author: {tables: [s.dog]}}`) == nil {
		t.Error("a role with a mistake is loaded")
	}
	ann.expect(docIDs, annsDocs)
	must(0, reload(`roles: {author: {tables: {s.doc: {rows: "id = 2"}}}}`))
	ann.expect(docIDs, `{"s_doc":[{"id":2}]}`)
	must(0, reload(`roles: {other: {tables: [s.doc]}}`))
	ann.expect(docIDs, "", "FORBIDDEN")
}

func TestPersistedOnlyByRole(t *testing.T) {
	settings := governed(t, `
persisted_only: true
roles:
  admin: {persisted_only: false}
  app: {tables: {s.doc: {columns: [id], rows: "owner = :sub"}, s.note: {}}}
  kiosk: {inherits: [app], operations: [Notes]}
  analyst: {inherits: [app], persisted_only: false}`, newSQLite(t, ownedDocs).connect("s"))
	settings.Operations = operationsIn(t, `query Docs `+docIDs+` query Notes { s_note(limit: 1) { id } } query Secrets { s_doc { secret } }`)
	c := open(t, settings)
	call := func(role, name, data string, codes ...string) {
		t.Helper()
		m := c.as(role, "sub", "ann")
		neverSays(t, m.check(m.RunOperation(m.ctx, name, nil, gateway.Options{}), role+" "+name, data, codes...).JSON(), "secret")
	}
	call("app", "Docs", annsDocs)
	call("app", "Secrets", "", "FORBIDDEN")
	call("kiosk", "Notes", `{"s_note":[{"id":1}]}`)
	call("kiosk", "Docs", "", "FORBIDDEN")
	c.as("kiosk", "sub", "ann").expect(`query Docs `+docIDs, "", "FORBIDDEN")
	const other = `{ s_note_by_pk(id: 1) { id } }`
	c.as("app").expect(other, "", "FORBIDDEN")
	c.as("curator").expect(other, "", "FORBIDDEN")
	c.as("analyst").succeeds(other)
	c.as("admin").succeeds(other)
}

func TestARequestWithNoCallerIsDenied(t *testing.T) {
	c := serve(t, newSQLite(t, "CREATE TABLE t(id int)").connect("s"))
	nobody := t.Context()
	c.check(c.Execute(nobody, gateway.Request{Query: `{ s_t { id } }`}), "GraphQL", "", "UNAUTHENTICATED")
	c.check(c.RunSQL(nobody, "SELECT id FROM s.t", nil, gateway.Options{}), "SQL", "", "UNAUTHENTICATED")
	_, schemaErr := c.SDL(nobody, 0)
	_, decisionErr := c.Deprecate(nobody, "s", "t", "old")
	if schemaErr == nil || decisionErr == nil || c.Rights(nobody) != "" {
		t.Errorf("the schema gave %v, a decision %v, and the rights are %q", schemaErr, decisionErr, c.Rights(nobody))
	}
}
