package rights

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/e2e/harness"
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
func curatorAPI(m harness.Member) string {
	schema := m.LoadedSchema()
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
			all += string(m.Ask("{ qis { " + field.Name + selection(target.Name, []string{"Qis"}) + "} }").JSON())
		}
	}
	return all
}

func TestExportHoldsForAdmins(t *testing.T) {
	harness.EachDatabase(t, harness.OwnedDocs, func(t *testing.T, db harness.Database) {
		c := harness.Open(t, harness.Governed(t, annsExport+`roles: {all: {tables: ["s.*"]}}`, db.Connect("s")))
		admin := c.As("admin")
		for _, m := range []harness.Member{admin, c.As("curator"), c.As("all")} {
			m.Expect(harness.DocIDs, harness.AnnsDocs)
			m.Expect(`{ s_note { id } }`, `{"s_note":[{"id":1}]}`)
			m.CannotName(`{ s_doc { secret } }`, `{ s_doc { owner } }`, `{ s_vault { id } }`)
			harness.NeverSays(t, m.OwnSDL(0), "s_vault", "secret: order_by")
		}
		preview := func(sql string) string { return fmt.Sprintf(`{ qis { previewQuery(sql: %q) { rows } } }`, sql) }
		admin.Expect(`{ qis { previewTable(source: "s", table: "note") { rows } } }`, `{"qis":{"previewTable":{"rows":[{"id":1,"doc_id":1,"body":"on one"}]}}}`)
		admin.Expect(preview("SELECT * FROM s.doc WHERE CAST(title AS int) < 20"), `{"qis":{"previewQuery":{"rows":[{"id":1,"title":"11","pages":10}]}}}`)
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
				admin.Refused(text, "BAD_USER_INPUT", "")
				if !strings.HasSuffix(name, "t") {
					harness.NeverSays(t, admin.Ask(text).JSON(), "secret", "vault")
				}
			}
		}

		c.AlterAndCapture("s", db, `ALTER TABLE doc DROP COLUMN title; ALTER TABLE doc ADD hush_a int; ALTER TABLE vault ADD hush_b int; CREATE TABLE hush_c(id int)`)
		for _, text := range []string{
			`{ qis { previewRestore(source: "s", element: "doc.title", sql: "secret") { rows } } }`,
			`mutation { qisRestoreField(source: "s", element: "doc.title", sql: "secret") { name } }`,
			`mutation { qisConfirmRename(source: "s", from: "doc.title", to: "doc.secret") { name } }`,
		} {
			admin.Refused(text, "BAD_USER_INPUT", "secret")
		}
		admin.Ask(`mutation { qisPruneAudit(before: "2999-01-01T00:00:00Z") }`) // it repeats the names that were guessed above
		api := curatorAPI(admin)
		if harness.NeverSays(t, api, "hush", "vault", "secret", "bobs"); !strings.Contains(api, "doc.title was removed") {
			t.Errorf("the curator API lacks an exported change: %s", api)
		}

		db.Exec(t, `ALTER TABLE doc DROP COLUMN owner`)
		admin.Expect(harness.DocIDs, harness.NoDocs, "FORBIDDEN")
	})
}

func TestNoFingerprintHoldsAWithheldValue(t *testing.T) {
	db := harness.NewSQLite(t, harness.OwnedDocs)
	settings := harness.Governed(t, annsExport+"      vault: {columns: [id]}", db.Connect("s"))
	settings.Store = harness.LastingStore(t)
	c := harness.Open(t, settings)
	c.AlterAndCapture("s", db, `ALTER TABLE doc RENAME title TO heading; ALTER TABLE note RENAME body TO words`)
	for version := 1; version <= 2; version++ {
		for _, table := range must(settings.Store.At(harness.AsOwner(t), version)).Source("s").Tables {
			for _, column := range table.Columns {
				if whole := table.Name.Name == "vault" && column.Name == "id"; whole != (column.Def.Sample != "") {
					t.Errorf("version %d: %s.%s has the sample %q", version, table.Name, column.Name, column.Def.Sample)
				}
			}
		}
	}
}

func TestANewExportHidesTheHistoryToo(t *testing.T) {
	db, catalogs := harness.NewSQLite(t, harness.OwnedDocs), harness.LastingStore(t)
	c := harness.Open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{db.Connect("s")}})
	c.AlterAndCapture("s", db, `ALTER TABLE vault ADD hush int`)
	c.Close()
	settings := harness.Governed(t, annsExport, db.Connect("s"))
	settings.Store = catalogs
	admin := harness.Open(t, settings).As("admin")
	harness.NeverSays(t, admin.Succeeds(`{ qis { deltas { message } sources { tables { name } } } }`)+admin.OwnSDL(2), "vault", "hush")
}

func TestTheProblemsOfAWithheldFileAreNotTold(t *testing.T) {
	folder := t.TempDir()
	harness.WriteFile(t, filepath.Join(folder, "open.csv"), "id\n1\n")
	must(0, os.WriteFile(filepath.Join(folder, "vault.csv"), []byte("id,pin\n1,\"hush\n"), 0o600))
	admin := harness.Open(t, harness.Governed(t, `sources: {s: {url: s, export: [open]}}`, harness.FileSource("s", folder))).As("admin")
	harness.NeverSays(t, curatorAPI(admin), "vault", "hush")
}
