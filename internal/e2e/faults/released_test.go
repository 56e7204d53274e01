package faults

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"qis/internal/testkit/pgtest"
)

var keep = flag.String("keep", "", "write a catalog of this version to a new folder of testdata/catalogs with this name")

// exchange is a request with the data that the version which wrote a catalog gave.
type exchange struct {
	Request string
	Data    json.RawMessage
}

var listedField = regexp.MustCompile(`,(\{"name":"\w+"),"isDeprecated":\w+\}`)

// withoutNewFields lets a type have gained fields since an answer to introspection was kept.
func withoutNewFields(got, kept string) string {
	return listedField.ReplaceAllStringFunc(got, func(field string) string {
		if strings.Contains(kept, listedField.FindStringSubmatch(field)[1]) {
			return field
		}
		return ""
	})
}

// Each folder holds a catalog as one version wrote it, with its sources. None is ever changed.
func TestKeptCatalogsOpenWhole(t *testing.T) {
	t.Parallel()
	folders := must(filepath.Glob("testdata/catalogs/*"))
	if len(folders) == 0 {
		t.Fatal("no catalog is kept")
	}
	for _, kept := range folders {
		var exchanges []exchange
		must(0, json.Unmarshal(must(os.ReadFile(kept+"/answers.json")), &exchanges))
		unpack := func(t *testing.T) folder {
			here := folder(t.TempDir())
			must(0, os.CopyFS(string(here), os.DirFS(kept)))
			here.sqlite("lab.db", string(must(os.ReadFile(kept+"/lab.sql"))))
			here.write("catalog.db", string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(kept+"/catalog.db.gz")))))))))
			return here
		}
		compare := func(t *testing.T, qis *process) {
			for _, e := range exchanges {
				var want bytes.Buffer
				must(0, json.Compact(&want, e.Data))
				if got := qis.ask("%s", e.Request); withoutNewFields(got.data, want.String()) != want.String() {
					t.Errorf("%s\n got: %s\nwant: %s", e.Request, got.whole, &want)
				}
			}
		}
		t.Run(filepath.Base(kept)+"/sqlite", func(t *testing.T) { compare(t, unpack(t).serve(t, "--catalog=catalog.db")) })
		t.Run(filepath.Base(kept)+"/postgres", func(t *testing.T) {
			here, location := unpack(t), "--catalog="+pgtest.New(t).URL
			if printed, ok := here.command("catalog", "import", "catalog.db", location); !ok {
				t.Fatal(printed)
			}
			compare(t, here.serve(t, location))
		})
	}
}

const (
	keptSettings = `sources:
  lab: {url: lab.db, writable: true, export: {gene: {}, probe: {rows: "id > 0"}, "kit*": {}}}
added_sources: {folder: .}
functions:
  twice: {args: [x], sql: "x * 2", inverse: "x / 2"}
views:
  doubled: {sql: "SELECT id, twice(size) AS size FROM lab.gene", key: [id]}
roles:
  guarded: {tables: {"lab.*": {}, lab.gene: {columns: [id]}}, features: [boards]}
queries:
  places: {sql: "SELECT symbol, location FROM lab.gene ORDER BY id"}
`
	keptTables = `CREATE TABLE gene(id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, location TEXT, size INTEGER, note TEXT, old TEXT);
CREATE TABLE probe(id INTEGER PRIMARY KEY, gene_id INTEGER REFERENCES gene);
CREATE TABLE private(id INTEGER);
INSERT INTO gene VALUES (1, 'TP53', '17p13', 19, 'a', 'b'), (2, 'EGFR', '7p11', 192, 'c', 'd');
INSERT INTO probe VALUES (1, 1);
CREATE TABLE kit(id INTEGER PRIMARY KEY, price INTEGER, mass INTEGER, depth INTEGER, state TEXT);
INSERT INTO kit VALUES (1, 500, 3, 7, 'new'), (2, 1200, 4, 9, 'sold');
`
	keptMigration = `ALTER TABLE gene RENAME symbol TO name;
ALTER TABLE gene ADD band TEXT;
UPDATE gene SET band = location;
ALTER TABLE gene DROP location;
ALTER TABLE gene DROP note;
ALTER TABLE gene DROP old;
UPDATE kit SET price = price / 100, mass = mass * 1000, depth = depth * 10;
ALTER TABLE kit DROP state;
ALTER TABLE kit ADD state VARCHAR(9);
CREATE TABLE kit_accepted(id INTEGER);
CREATE TABLE kit_waiting(id INTEGER);
`
)

// keptDecisions leave something of each kind that a catalog stores.
const keptDecisions = `qisCapture(source: "lab") { version }
qisConfirmRename(source: "lab", from: "gene.symbol", to: "gene.name") { version }
qisRestoreField(source: "lab", element: "gene.location", sql: "upper(band)") { version }
qisRetireField(source: "lab", element: "gene.old") { version }
qisRestoreField(source: "lab", element: "kit.price", sql: "price * 100") { version }
qisAcceptChange(source: "lab", element: "kit.mass") { version }
qisAcceptChange(source: "lab", element: "kit_accepted") { version }
qisSaveRole(name: "keeper", tables: [{table: "lab.*"}, {table: "lab.gene", columns: ["id"]}], features: [CONTINUAL]) { name }
qisDeprecateField(source: "lab", element: "gene.size", reason: "In kilobases.") { version }
qisAnnotate(source: "lab", element: "gene.name", note: {text: "As approved.", links: ["https://example.org/"]}) { version }
qisAnnotateDelta(id: 1, note: {text: "Planned."}) { id }
qisSaveQuery(name: "sized", sql: "SELECT name FROM lab.gene WHERE size > :least", params: [{name: "least", default: 100}], cache: "1m") { status }
qisRegisterOperation(graphql: "query names { lab_gene { symbol } }") { status }
qisAddSource(name: "notes", url: "notes.csv", options: {keys: {notes: ["gene"]}}) { version }
qisAddLink(from: "lab.gene.name", to: "notes.notes.gene", name: "remark") { version }
qisSaveRole(name: "clerk", tables: [{table: "lab.gene", columns: ["id", "name"], rows: "name = :sub", write: [{operation: UPDATE, columns: ["name"]}]}], queries: ["sized"]) { name }
qisCreateKey(name: "desk", role: "clerk", claims: {sub: "TP53"}, networks: ["10.0.0.0/8"]) { key { name } }
qisSaveOntology(name: "o", text: "[Term]\nid: O:1\nname: gene\n[Term]\nid: O:2\nname: suppressor\nis_a: O:1") { size }
qisSaveMapping(element: "lab.gene.name", value: "TP53", concept: "O:2") { id }
qisCreateConcept(parents: ["O:1"], element: "lab.gene.name", value: "EGFR") { id }
qisSetWebhookHosts(hosts: ["hooks.example.org"])
qisSaveContinualQuery(name: "genes", graphql: "{ lab_gene { id size } }", trigger: "@every 1h", end: {runs: 1}) { name }
qisSaveBoard(title: "Sizes", panels: [{name: "all", kind: TABLE, query: "genes"}]) { id }
insert_lab_probe(objects: {id: 2, gene_id: 2}) { affected_rows }`

const keptRequests = `{ lab_gene(order_by: {id: asc}) { id symbol name location note size remark { text } probes { id } } doubled { size } }
{ places { symbol location } sized { name } }
{ lab_gene(where: {name: {_concept: "O:1"}}, order_by: {id: asc}) { id } }
{ __type(name: "lab_gene") { fields(includeDeprecated: true) { name isDeprecated } } }
{ qis { deltas { id version kind element annotations { text } } queries { name status sql } operations { id name status } } }
{ qis { source(name: "lab") { table(name: "gene") { columns { name annotations { text links } } } } tablesAt(source: "lab", version: 1) { name } } }
{ qis { addedSources { name url } keys { name role claims networks } roles { name queries tables { table columns rows write { operation columns } } } } }
{ qis { ontologies { name size } mappings { element value concept { id label } } webhookHosts } }
{ qis { continualQueries { name latest state runs history { number } } boards { id title panels { name kind query } } } }
{ lab_kit(order_by: {id: asc}) { price price_v2 mass mass_v2 depth depth_v2 state } }
{ qis { source(name: "lab") { pendingChanges { kind element proposedSql } } roles { name status features } } }
{ qis { alerts { id kind element } audit { id at actor name outcome rows } } }`

// Run this when a release changes what is stored: go test ./internal/e2e/faults -run Keep -keep NAME
func TestKeepACatalog(t *testing.T) {
	if *keep == "" {
		t.Skip("-keep names no folder")
	}
	const notes = "gene,text\nTP53,guardian\n"
	here, kept := newFolder(t, keptSettings), folder(filepath.Join("testdata/catalogs", *keep))
	here.write("notes.csv", notes)
	here.sqlite("lab.db", keptTables)
	qis := here.serve(t, "--watch=0")
	here.sqlite("lab.db", keptMigration)
	for decision := range strings.Lines(keptDecisions) {
		if reply := qis.ask("mutation { %s }", decision); !reply.ok() {
			t.Fatal(decision, reply.whole)
		}
	}
	qis.await(`{ qis { continualQueries { state } } }`, "ENDED")
	var exchanges []exchange
	for request := range strings.Lines(keptRequests) {
		reply := qis.ask("%s", request)
		if reply.data == "" {
			t.Fatal(request, reply.whole)
		}
		exchanges = append(exchanges, exchange{strings.TrimSpace(request), json.RawMessage(reply.data)})
	}
	if printed, ok := here.command("catalog", "export", "kept.db"); !ok {
		t.Fatal(printed)
	}
	var packed, answers bytes.Buffer
	packer, encoder := gzip.NewWriter(&packed), json.NewEncoder(&answers)
	must(packer.Write(must(os.ReadFile(here.path("kept.db")))))
	must(0, packer.Close())
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	must(0, encoder.Encode(exchanges))
	must(0, os.Mkdir(string(kept), 0o755))
	for name, content := range map[string]string{
		"qis.yaml": keptSettings, "lab.sql": keptTables + keptMigration + "INSERT INTO probe VALUES (2, 2);\n", "notes.csv": notes,
		"catalog.db.gz": packed.String(), "answers.json": answers.String(),
	} {
		kept.write(name, content)
	}
}
