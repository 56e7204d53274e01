package e2e

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"qis/internal/engine/access"
	"qis/internal/server/site"
)

func TestASourceServersMappingsReachTheGateway(t *testing.T) {
	db := newPostgres(t, labRecordings)
	there := newConceptLab(t, labMappings+`
roles:
  partner: {tables: {lab.recording: {columns: [id, cell]}}}
  ann: {tables: {lab.recording: {columns: [id, cell], rows: "owner = 'ann'"}}}
`, db.connect("lab"))
	handler := site.New(site.Config{Gateway: there.Gateway, Mappings: there.service.Exported, Log: slog.New(slog.DiscardHandler)})
	gatewayOf := func(role string) conceptLab {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handler.ServeHTTP(w, r.WithContext(access.With(r.Context(), &access.Caller{Name: role, Role: role})))
		}))
		t.Cleanup(server.Close)
		return newConceptLab(t, "ontologies: {c: {url: cells.obo}}", (&sourceServer{url: server.URL}).source("lab", role))
	}
	gatewayOf("ann").expectQis(`mappings { value origin }`, `[{"value": "astro", "origin": "SOURCE"}, {"value": "pyr", "origin": "SOURCE"}]`)

	here := gatewayOf("partner")
	here.expectRecordings(`{cell: {_concept: "C:2"}}`, 1, 2)
	there.mutate(`qisCreateConcept(parents: ["C:4"], element: "lab.recording.cell", value: "chandelier") { id }`)
	there.alterAndCapture("lab", db, "ALTER TABLE recording RENAME cell TO kind")
	must(here.Capture(t.Context(), "lab"))
	here.expectRecordings(`{cell: {_concept: "C:4"}}`, 2, 5)
	here.expectQis(`conceptRows(concept: "C:4") { row }`, `[{"row": {"id": 2, "kind": "PC"}}, {"row": {"id": 5, "kind": "chandelier"}}]`)

	there.alterAndCapture("lab", db, "ALTER TABLE recording DROP kind")
	must(here.Capture(t.Context(), "lab"))
	here.expectQis(`conceptRows(concept: "C:4") { row }`, `[]`, "SOURCE_SKIPPED")
}
