package harness

import (
	"cmp"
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

// CellTerms is a vocabulary in which basket cell is ambiguous.
const CellTerms = `data-version: 1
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

// ConceptLab is a gateway with its ontology service, and the folder of their qis.yaml and cells.obo.
type ConceptLab struct {
	Client
	Ontology *ontology.Service
	Folder   string
}

// TryConceptLab opens a lab on a qis.yaml. catalogs may be nil, for a store in memory.
func TryConceptLab(t *testing.T, catalogs *store.Store, yaml string, sources ...gateway.Source) (lab ConceptLab, err error) {
	lab.T, lab.Folder = t, t.TempDir()
	lab.Write("cells.obo", CellTerms)
	lab.Write("saved.graphql", `query neurons { qis { conceptRows(concept: "C:2") { table } } }`)
	settings, err := config.Load(lab.Write("qis.yaml", yaml))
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
	lab.Ontology, err = ontology.Open(t.Context(), ontology.Config{
		Settings: settings.OntologySettings(), Gateway: lab.Gateway, Store: catalogs, Watch: 20 * time.Millisecond,
	})
	if services.Ontology = lab.Ontology; err == nil {
		t.Cleanup(lab.Ontology.Close)
	}
	return lab, err
}

// Write makes a file in the lab's folder, and returns its path.
func (l ConceptLab) Write(name, text string) string {
	return WriteFile(l.T, filepath.Join(l.Folder, name), text)
}

// ExpectQis checks one field of qis.
func (l ConceptLab) ExpectQis(field, value string, wantCodes ...string) {
	l.T.Helper()
	l.ExpectQisAs(nil, field, value, wantCodes...)
}

// ExpectQisAs is ExpectQis for a caller.
func (l ConceptLab) ExpectQisAs(caller *access.Caller, field, value string, wantCodes ...string) {
	l.T.Helper()
	l.Verify(l.AskAs(caller, "{ qis { it: "+field+" } }"), field, `{"qis": {"it": `+value+"}}", wantCodes...)
}

// AskAs runs a request as someone else.
func (l ConceptLab) AskAs(caller *access.Caller, text string) *gateway.Response {
	return l.Execute(access.With(l.T.Context(), cmp.Or(caller, access.Owner)), gateway.Request{Query: text})
}

// ExpectRefusal checks that a request has one error, with a code and some words.
func (l ConceptLab) ExpectRefusal(text, code, says string) {
	l.T.Helper()
	if response := l.Ask(text); fmt.Sprint(Codes(response)) != "["+code+"]" || !strings.Contains(response.Errors[0].Message, says) {
		l.T.Errorf("%s\n got: %s\nwant: %s %s", text, response.JSON(), code, says)
	}
}

// ExpectRecordings checks the ids of the rows of lab.recording that a filter matches.
func (l ConceptLab) ExpectRecordings(where string, ids ...int) {
	l.T.Helper()
	l.Expect("{ rows: lab_recording(where: "+where+", order_by: {id: asc}) { id } }", `{"rows": `+WithIDs(ids...)+"}")
}

// Apply runs the fields of a mutation, which must succeed.
func (l ConceptLab) Apply(fields string) {
	l.T.Helper()
	if response := l.Ask("mutation { " + fields + " }"); len(response.Errors) > 0 {
		l.T.Fatalf("%s: %s", fields, response.JSON())
	}
}

// WithIDs is a JSON list of rows that have only an id.
func WithIDs(ids ...int) string {
	rows := make([]string, len(ids))
	for i, id := range ids {
		rows[i] = fmt.Sprintf(`{"id": %d}`, id)
	}
	return "[" + strings.Join(rows, ", ") + "]"
}
