package ontologies

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/engine/access"
	"qis/internal/server/site"
)

func TestASourceServersMappingsReachTheGateway(t *testing.T) {
	db := harness.NewPostgres(t, labRecordings)
	there := newConceptLab(t, labMappings+`
roles:
  partner: {tables: {lab.recording: {columns: [id, cell]}}}
  ann: {tables: {lab.recording: {columns: [id, cell], rows: "owner = 'ann'"}}}
`, db.Connect("lab"))
	handler := site.New(site.Config{Gateway: there.Gateway, Mappings: there.Ontology.Exported, Log: slog.New(slog.DiscardHandler)})
	gatewayOf := func(role string) harness.ConceptLab {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handler.ServeHTTP(w, r.WithContext(access.With(r.Context(), &access.Caller{Name: role, Role: role})))
		}))
		t.Cleanup(server.Close)
		return newConceptLab(t, "ontologies: {c: {url: cells.obo}}", (&harness.SourceServer{URL: server.URL}).AsSource("lab", role))
	}
	gatewayOf("ann").ExpectQis(`mappings { value origin }`, `[{"value": "astro", "origin": "SOURCE"}, {"value": "pyr", "origin": "SOURCE"}]`)

	here := gatewayOf("partner")
	here.ExpectRecordings(`{cell: {_concept: "C:2"}}`, 1, 2)
	there.Apply(`qisCreateConcept(parents: ["C:4"], element: "lab.recording.cell", value: "chandelier") { id }`)
	there.AlterAndCapture("lab", db, "ALTER TABLE recording RENAME cell TO kind")
	must(here.Capture(t.Context(), "lab"))
	here.ExpectRecordings(`{cell: {_concept: "C:4"}}`, 2, 5)
	here.ExpectQis(`conceptRows(concept: "C:4") { row }`, `[{"row": {"id": 2, "kind": "PC"}}, {"row": {"id": 5, "kind": "chandelier"}}]`)

	there.AlterAndCapture("lab", db, "ALTER TABLE recording DROP kind")
	must(here.Capture(t.Context(), "lab"))
	here.ExpectQis(`conceptRows(concept: "C:4") { row }`, `[]`, "SOURCE_SKIPPED")
}
