package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/gateway"
)

const annsExport = `
sources:
  s:
    url: s.db
    export:
      doc: {columns: [id, title, pages], rows: "owner = 'ann'"}
      note: {rows: "doc_id IN (SELECT id FROM s.doc WHERE owner = 'ann')"}
`

func needsArgument(field *ast.FieldDefinition) bool {
	return slices.ContainsFunc(field.Arguments, func(a *ast.ArgumentDefinition) bool { return a.Type.NonNull && a.DefaultValue == nil })
}

// curatorAPI is all that a role can read of the curator API without giving an argument.
func (m member) curatorAPI() string {
	schema := m.loadedSchema()
	var selection func(name string, within []string) string
	selection = func(name string, within []string) string {
		text := "__typename"
		for _, field := range schema.Types[name].Fields {
			switch target := schema.Types[field.Type.Name()]; {
			case needsArgument(field):
			case target.IsLeafType():
				text += " " + field.Name
			case !slices.Contains(within, target.Name) && len(within) < 4:
				text += " " + field.Name + selection(target.Name, append(within, name))
			}
		}
		return "{" + text + "}"
	}
	all := ""
	// One field that fails would null the rest.
	for _, field := range schema.Types["Qis"].Fields {
		if target := schema.Types[field.Type.Name()]; !target.IsLeafType() && !needsArgument(field) {
			all += string(m.ask("{ qis { " + field.Name + selection(target.Name, []string{"Qis"}) + "} }").JSON())
		}
	}
	return all
}

func TestExportHoldsForAdmins(t *testing.T) {
	eachDatabase(t, ownedDocs, func(t *testing.T, db database) {
		c := open(t, governed(t, annsExport+`roles: {all: {tables: ["s.*"]}}`, db.connect("s")))
		admin := c.as("admin")
		for _, m := range []member{admin, c.as("curator"), c.as("all")} {
			m.expect(docIDs, annsDocs)
			m.expect(`{ s_note { id } }`, `{"s_note":[{"id":1}]}`)
			m.cannotName(`{ s_doc { secret } }`, `{ s_doc { owner } }`, `{ s_vault { id } }`)
			neverSays(t, m.sdl(0), "s_vault", "secret: order_by")
		}
		preview := func(sql string) string { return fmt.Sprintf(`{ qis { previewQuery(sql: %q) { rows } } }`, sql) }
		admin.expect(`{ qis { previewTable(source: "s", table: "note") { rows } } }`, `{"qis":{"previewTable":{"rows":[{"id":1,"doc_id":1,"body":"on one"}]}}}`)
		admin.expect(preview("SELECT * FROM s.doc WHERE CAST(title AS int) < 20"), `{"qis":{"previewQuery":{"rows":[{"id":1,"title":"11","pages":10}]}}}`)
		for _, name := range []string{"secre", "secret", "vaul", "vault"} {
			column, table := strings.Replace(name, "vaul", "secre", 1), strings.Replace(name, "secre", "vaul", 1)
			for _, text := range []string{
				preview("SELECT " + column + " FROM s.doc"), preview("SELECT * FROM s." + table),
				`{ qis { previewTable(source: "s", table: "` + table + `") { rows } } }`,
				`{ qis { uses(source: "s", element: "doc.` + column + `") { query } } }`,
				`mutation { qisSaveQuery(name: "q", sql: "SELECT ` + column + ` FROM s.doc") { name } }`,
				`mutation { qisSaveRole(name: "r", tables: [{table: "s.doc", rows: "` + column + ` = 'x'"}]) { name } }`,
				`mutation { qisAnnotate(source: "s", element: "` + table + `", note: {text: "x"}) { name } }`,
			} {
				admin.refused(text, "BAD_USER_INPUT", "")
				if !strings.HasSuffix(name, "t") {
					neverSays(t, admin.ask(text).JSON(), "secret", "vault")
				}
			}
		}

		c.alterAndCapture("s", db, `ALTER TABLE doc DROP COLUMN title; ALTER TABLE doc ADD hush_a int; ALTER TABLE vault ADD hush_b int; CREATE TABLE hush_c(id int)`)
		for _, text := range []string{
			`{ qis { previewRestore(source: "s", element: "doc.title", sql: "secret") { rows } } }`,
			`mutation { qisRestoreField(source: "s", element: "doc.title", sql: "secret") { name } }`,
			`mutation { qisConfirmRename(source: "s", from: "doc.title", to: "doc.secret") { name } }`,
		} {
			admin.refused(text, "BAD_USER_INPUT", "secret")
		}
		admin.ask(`mutation { qisPruneAudit(before: "2999-01-01T00:00:00Z") }`) // it repeats the names that were guessed above
		api := admin.curatorAPI()
		if neverSays(t, api, "hush", "vault", "secret", "bobs"); !strings.Contains(api, "doc.title was removed") {
			t.Errorf("the curator API lacks an exported change: %s", api)
		}

		db.exec(t, `ALTER TABLE doc DROP COLUMN owner`)
		admin.expect(docIDs, noDocs, "FORBIDDEN")
	})
}

func TestNoFingerprintHoldsAWithheldValue(t *testing.T) {
	db := newSQLite(t, ownedDocs)
	settings := governed(t, annsExport+"      vault: {columns: [id]}", db.connect("s"))
	settings.Store = lastingStore(t)
	c := open(t, settings)
	c.alterAndCapture("s", db, `ALTER TABLE doc RENAME title TO heading; ALTER TABLE note RENAME body TO words`)
	for version := 1; version <= 2; version++ {
		for _, table := range must(settings.Store.At(asOwner(t), version)).Source("s").Tables {
			for _, column := range table.Columns {
				if whole := table.Name.Name == "vault" && column.Name == "id"; whole != (column.Def.Sample != "") {
					t.Errorf("version %d: %s.%s has the sample %q", version, table.Name, column.Name, column.Def.Sample)
				}
			}
		}
	}
}

func TestANewExportHidesTheHistoryToo(t *testing.T) {
	db, catalogs := newSQLite(t, ownedDocs), lastingStore(t)
	c := open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{db.connect("s")}})
	c.alterAndCapture("s", db, `ALTER TABLE vault ADD hush int`)
	c.Close()
	settings := governed(t, annsExport, db.connect("s"))
	settings.Store = catalogs
	admin := open(t, settings).as("admin")
	neverSays(t, admin.succeeds(`{ qis { deltas { message } sources { tables { name } } } }`)+admin.sdl(2), "vault", "hush")
}

func TestTheProblemsOfAWithheldFileAreNotTold(t *testing.T) {
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "open.csv"), "id\n1\n")
	must(0, os.WriteFile(filepath.Join(folder, "vault.csv"), []byte("id,pin\n1,\"hush\n"), 0o600))
	admin := open(t, governed(t, `sources: {s: {url: s, export: [open]}}`, fileSource("s", folder))).as("admin")
	neverSays(t, admin.curatorAPI(), "vault", "hush")
}
