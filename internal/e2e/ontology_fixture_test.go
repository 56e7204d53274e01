package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qis/internal/app/config"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/service/ontology"
	"qis/internal/store"
	"qis/resolvers"
)

// cellTerms is a vocabulary in which basket cell is ambiguous.
const cellTerms = `data-version: 1
[Term]
id: C:1
name: cell
[Term]
id: C:2
name: neuron
synonym: "nerve cell" EXACT []
is_a: C:1
[Term]
id: C:3
name: pyramidal neuron
synonym: "pyramidal cell" EXACT []
is_a: C:2
[Term]
id: C:4
name: Purkinje cell
synonym: "Purkinje neuron" EXACT []
is_a: C:2
[Term]
id: C:5
name: astrocyte
is_a: C:1
[Term]
id: C:6
name: basket cell
is_a: C:2
[Term]
id: C:7
name: myoepithelial cell
synonym: "basket cell" RELATED []
is_a: C:1
`

const labRecordings = `
CREATE TABLE recording (id int PRIMARY KEY, cell text, owner text NOT NULL, code int);
INSERT INTO recording VALUES (1, 'pyr', 'ann', 10), (2, 'PC', 'bob', 20), (3, 'astro', 'ann', 30), (4, NULL, 'ann', NULL), (5, 'chandelier', 'bob', NULL);`

const atlasImages = `
CREATE TABLE image (id int PRIMARY KEY, shows text);
INSERT INTO image VALUES (1, 'Pyramidal Cells'), (2, 'nerve cell'), (3, 'basket cell'), (4, 'dust'), (5, 'dust');
CREATE TABLE astrocytes (id int PRIMARY KEY);
INSERT INTO astrocytes VALUES (7);`

const labMappings = `
ontologies:
  c: {url: cells.obo}
mappings:
  - {element: lab.recording.cell, value: pyr, concept: "C:3"}
  - {element: lab.recording.cell, value: PC, concept: "C:4"}
  - {element: lab.recording.cell, value: astro, concept: "C:5"}
  - {element: lab.recording.code, value: 10, concept: "C:3"}
`

// conceptLab is a gateway with its ontology service, and the folder of their qis.yaml and cells.obo.
type conceptLab struct {
	client
	service *ontology.Service
	folder  string
}

func newConceptLab(t *testing.T, yaml string, sources ...gateway.Source) conceptLab {
	t.Helper()
	lab, err := tryConceptLab(t, nil, yaml, sources...)
	if err != nil {
		t.Fatal(err)
	}
	return lab
}

func tryConceptLab(t *testing.T, catalogs *store.Store, yaml string, sources ...gateway.Source) (lab conceptLab, err error) {
	lab.t, lab.folder = t, t.TempDir()
	lab.write("cells.obo", cellTerms)
	lab.write("saved.graphql", `query neurons { qis { conceptRows(concept: "C:2") { table } } }`)
	settings, err := config.Load(lab.write("qis.yaml", yaml))
	if err != nil {
		return lab, err
	}
	if catalogs == nil {
		catalogs = must(store.Open(t.Context(), ""))
		t.Cleanup(func() { catalogs.Close() })
	}
	services := &resolvers.Services{}
	lab.Gateway = must(gateway.Open(t.Context(), gateway.Config{
		Store: catalogs, Static: services.Static, Sources: sources,
		Queries: settings.Queries, Views: settings.Views, Roles: settings.Roles, Operations: settings.Operations,
	}))
	t.Cleanup(func() { lab.Close() })
	lab.Service = services.Attach(lab.Gateway)
	lab.service, err = ontology.Open(t.Context(), ontology.Config{
		Settings: settings.OntologySettings(), Gateway: lab.Gateway, Store: catalogs, Watch: 20 * time.Millisecond,
	})
	if services.Ontology = lab.service; err == nil {
		t.Cleanup(lab.service.Close)
	}
	return lab, err
}

func (l conceptLab) write(name, text string) string {
	return writeFile(l.t, filepath.Join(l.folder, name), text)
}

// expectQis checks one field of qis.
func (l conceptLab) expectQis(field, value string, wantCodes ...string) {
	l.t.Helper()
	l.expectQisAs(nil, field, value, wantCodes...)
}

func (l conceptLab) expectQisAs(caller *access.Caller, field, value string, wantCodes ...string) {
	l.t.Helper()
	l.check(l.askAs(caller, "{ qis { it: "+field+" } }"), field, `{"qis": {"it": `+value+"}}", wantCodes...)
}

func (l conceptLab) askAs(caller *access.Caller, text string) *gateway.Response {
	return l.Execute(access.With(l.t.Context(), cmp.Or(caller, access.Owner)), gateway.Request{Query: text})
}

// expectRefusal checks that a request has one error, with a code and some words.
func (l conceptLab) expectRefusal(text, code, says string) {
	l.t.Helper()
	if response := l.ask(text); fmt.Sprint(codes(response)) != "["+code+"]" || !strings.Contains(response.Errors[0].Message, says) {
		l.t.Errorf("%s\n got: %s\nwant: %s %s", text, response.JSON(), code, says)
	}
}

// expectRecordings checks the ids of the rows of lab.recording that a filter matches.
func (l conceptLab) expectRecordings(where string, ids ...int) {
	l.t.Helper()
	l.expect("{ rows: lab_recording(where: "+where+", order_by: {id: asc}) { id } }", `{"rows": `+withIDs(ids...)+"}")
}

// qisField decodes one field of qis.
func qisField[T any](l conceptLab, field string) T {
	l.t.Helper()
	var data struct{ Qis struct{ It T } }
	response := l.ask("{ qis { it: " + field + " } }")
	if err := json.Unmarshal(response.Data, &data); err != nil || len(response.Errors) > 0 {
		l.t.Fatalf("%s: %s", field, response.JSON())
	}
	return data.Qis.It
}

func (l conceptLab) mutate(fields string) {
	l.t.Helper()
	if response := l.ask("mutation { " + fields + " }"); len(response.Errors) > 0 {
		l.t.Fatalf("%s: %s", fields, response.JSON())
	}
}

// withIDs is a JSON list of rows that have only an id.
func withIDs(ids ...int) string {
	rows := make([]string, len(ids))
	for i, id := range ids {
		rows[i] = fmt.Sprintf(`{"id": %d}`, id)
	}
	return "[" + strings.Join(rows, ", ") + "]"
}
