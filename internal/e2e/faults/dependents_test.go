//go:build linux

package faults

import (
	"crypto/rand"
	"strings"
	"testing"
)

const frogTerms = "format-version: 1.2\n\n[Term]\nid: F:1\nname: green\n"

func TestBoardsAndMappingsAreDependents(t *testing.T) {
	t.Parallel()
	const frogs = `CREATE TABLE frog (id integer PRIMARY KEY, colour text); INSERT INTO frog VALUES (1, 'green')`
	here := newFolder(t, "sources: {pond: {url: pond.db}}\nontologies: {f: {url: f.obo}}")
	here.write("f.obo", frogTerms)
	here.sqlite("pond.db", frogs)
	qis := here.serve(t, "--watch=0")
	here.sqlite("pond.db", `ALTER TABLE frog ADD COLUMN skin text`)
	qis.expect(`mutation { qisSaveMapping(element: "pond.frog.skin", value: "green", concept: "F:1") { element } }`, `"element":"pond.frog.skin"`)
	qis.expect(`mutation { qisSaveContinualQuery(name: "skins", graphql: "{ pond_frog(order_by: {skin: asc}) { id } }", trigger: "daily") { name } }`,
		`"name":"skins"`)
	qis.expect(`mutation { qisSaveBoard(title: "Pond", panels: [{name: "rows", kind: TABLE, query: "skins"}]) { title } }`, `"title":"Pond"`)

	here.sqlite("migrated.db", frogs)
	report, passed := here.command("check", "--against", "pond=migrated.db")
	if passed || !strings.Contains(report, "BROKEN       board") || !strings.Contains(report, "BROKEN       mapping pond.frog.skin") {
		t.Errorf("qis check said:\n%s", report)
	}

	here.sqlite("pond.db", `ALTER TABLE frog DROP COLUMN skin`)
	qis.expect(`mutation { qisRetireField(source: "pond", element: "frog.skin") { name } }`, "continual query skins, board ")
	qis.expect(`{ qis { deltas { affected { kind status } } alerts { kind } } }`,
		`[{"kind":"CONTINUAL_QUERY","status":"BROKEN"},{"kind":"BOARD","status":"BROKEN"},{"kind":"MAPPING","status":"BROKEN"}]`,
		"BOARD_STATUS", "MAPPING_STATUS")
}

func TestRemovingALinkedSourceLeavesTheRestServed(t *testing.T) {
	t.Parallel()
	here := newFolder(t, "sources: {a: {url: gene.csv}}\nadded_sources: {folder: uploads}")
	here.write("gene.csv", "id,symbol\n1,TP53\n")
	here.write("uploads/note.csv", "gene_id,note\n1,guardian\n")
	const add = `mutation { qisAddSource(name: "b", url: "note.csv") { health } }`
	qis := here.serve(t)
	qis.expect(add, "UP")
	qis.expect(`mutation { qisAddLink(from: "b.note.gene_id", to: "a.gene.id", name: "gene", reverse: "notes") { name } }`, `"name":"b"`)
	qis.expect(`mutation { qisRemoveSource(name: "b") }`, "link b_note.gene")
	qis.expect(`mutation { qisRemoveSource(name: "b", force: true) }`, `"qisRemoveSource":"b"`)
	if !qis.reload() {
		t.Error("the reload was refused")
	}
	qis.kill()

	qis = here.serve(t)
	qis.expect(`{ a_gene { symbol } qis { dependents { status } } }`, "TP53", `[{"status":"BROKEN"},{"status":"BROKEN"}]`)
	qis.expect(add, "UP")
	qis.expect(`{ a_gene { notes { note } } }`, "guardian")
}

func TestDeletingARoleThatTheFileNamesStopsNoStart(t *testing.T) {
	t.Parallel()
	const source = "sources: {a: {url: gene.csv}}\n"
	here := newFolder(t, source+"auth: {anonymous: admin}")
	here.write("gene.csv", "id,symbol\n1,TP53\n")
	key := "MADE_KEY=" + rand.Text() + rand.Text()
	qis := here.serve(t, key)
	qis.expect(`mutation { qisSaveRole(name: "made", tables: [{table: "a.gene"}]) { name } }`, `"name":"made"`)
	here.write("qis.yaml", source+"auth: {anonymous: admin, keys: [{key: '${MADE_KEY}', role: made}]}\n"+
		"continual_queries: {genes: {graphql: '{ a_gene { id } }', trigger: daily, role: made}}")
	if !qis.reload() {
		t.Fatal("the reload was refused")
	}
	qis.expect(`mutation { qisDeleteRole(name: "made") }`, `"qisDeleteRole":"made"`)
	qis.ask(`mutation { qisRunContinualQuery(name: "genes") { name } }`) // it may have stopped already
	qis.await(`{ qis { continualQueries { state } } }`, "STOPPED")
	qis.kill()

	here.serve(t, key).expect(`{ a_gene { symbol } }`, "TP53")
}
