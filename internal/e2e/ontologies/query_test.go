package ontologies

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/impact"
	"qis/internal/service/continual"
	"qis/internal/testkit/testenv"
)

func TestConceptFilter(t *testing.T) {
	harness.EachDatabase(t, labRecordings, func(t *testing.T, db harness.Database) {
		lab := newConceptLab(t, labMappings, db.Connect("lab"))
		lab.ExpectRecordings(`{cell: {_concept: "C:3"}}`, 1)
		lab.ExpectRecordings(`{cell: {_concept: "C:2"}}`, 1, 2)
		lab.ExpectRecordings(`{cell: {_concept: "http://purl.obolibrary.org/obo/C_1"}}`, 1, 2, 3)
		lab.ExpectRecordings(`{cell: {_concept: "C:6"}}`)
		lab.ExpectRecordings(`{_not: {cell: {_concept: "C:2"}}}`, 3, 4, 5)
		lab.ExpectRecordings(`{code: {_concept: "C:2"}}`, 1)
		lab.ExpectRowsOf(`SELECT id FROM lab.recording WHERE has_concept(cell, 'C:2') AND owner = 'bob'`, harness.WithIDs(2))
		lab.ExpectRowsOf(`SELECT id FROM (SELECT id, cell AS c FROM lab.recording) r WHERE has_concept(c, 'C:5')`, harness.WithIDs(3))

		const byVariable = `query($c: String!) { rows: lab_recording(where: {cell: {_concept: $c}}) { id } }`
		for _, id := range []int{1, 1, 2, 3, 1} {
			response := lab.Verify(lab.Ask(byVariable, fmt.Sprintf(`{"c": "C:%d"}`, id+2)), byVariable, `{"rows": `+harness.WithIDs(id)+"}")
			if sent := harness.Statements(response); len(sent) != 1 || sent[0].Rows != 1 {
				t.Errorf("the source did not filter: %+v", sent)
			}
		}

		lab.ExpectRefusal(`{ lab_recording(where: {owner: {_concept: "C:2"}}) { id } }`, "BAD_USER_INPUT", "no value of lab.recording.owner is mapped")
		lab.ExpectRefusal(`{ lab_recording(where: {cell: {_concept: "C:99"}}) { id } }`, "BAD_USER_INPUT", `no concept "C:99"`)
		lab.ExpectRefusal(`{ lab_recording(where: {cell: {_concept: "nerve cell"}}) { id } }`, "BAD_USER_INPUT", "did you mean C:2")
	})
}

func TestSourceMapQueriesRun(t *testing.T) {
	atlas := harness.NewSQLite(t, atlasImages+`CREATE TABLE "odd table" ("order" text, "a.b" text, "say ""x""" text); INSERT INTO "odd table" VALUES ('it''s', NULL, NULL), (NULL, 'v', 'w'), ('no', NULL, NULL);`)
	lab := newConceptLab(t, labMappings+`
  - {element: atlas.astrocytes, concept: "C:5"}
  - {element: atlas.odd table.order, value: "it's", concept: "C:5"}
  - {element: 'atlas.odd table."a.b"', concept: "C:5"}
`, harness.NewSQLite(t, labRecordings).Connect("lab"), atlas.Connect("atlas"))

	want := []string{
		`{"atlas_astrocytes": [{"id": 7}]}`,
		`{"atlas_odd_table": [{"order": "it's", "a_b": null, "say__x_": null}, {"order": null, "a_b": "v", "say__x_": "w"}]}`,
		`{"lab_recording": [{"id": 3, "cell": "astro", "owner": "ann", "code": 30}]}`,
	}
	lab.ExpectQis(`sourceMap(concept: "C:5") { table count }`,
		`[{"table": "atlas.astrocytes", "count": 1}, {"table": "atlas.odd table", "count": 2}, {"table": "lab.recording", "count": 1}]`)
	for i, place := range qisField[[]struct{ Query string }](lab, `sourceMap(concept: "C:5") { query }`) {
		lab.Expect(place.Query, want[i])
	}
	lab.ExpectQis(`conceptRows(concept: "C:1", limit: 1) { source row }`, `[{"source": "atlas", "row": {"id": 7}},
		{"source": "atlas", "row": {"order": "it's", "a_b": null, "say__x_": null}},
		{"source": "lab", "row": {"id": 1, "cell": "pyr", "owner": "ann", "code": 10}}]`)
	lab.ExpectQis(`sourceMap(concept: "C:7") { table }`, `[]`)
}

func TestSavedSemanticQueriesFindLaterMappings(t *testing.T) {
	lab := newConceptLab(t, labMappings+`
operations: saved.graphql
queries:
  recorded: {sql: "SELECT id FROM lab.recording WHERE has_concept(cell, :concept) ORDER BY id", cache: 1h}
`, harness.NewSQLite(t, labRecordings).Connect("lab"), harness.NewSQLite(t, atlasImages).Connect("atlas"))
	expectNeurons := func(tables ...string) {
		t.Helper()
		lab.Verify(lab.RunOperation(harness.AsOwner(t), "neurons", nil, gateway.Options{}), "neurons",
			`{"qis": {"conceptRows": [{"table": "`+strings.Join(tables, `"}, {"table": "`)+`"}]}}`)
	}
	expectNeurons("lab.recording", "lab.recording")
	lab.Expect(`{ recorded(concept: "C:2") { id } }`, `{"recorded": `+harness.WithIDs(1, 2)+"}")

	lab.Apply(`qisSaveMapping(element: "atlas.image.shows", value: "nerve cell", concept: "C:2") { id }`)
	expectNeurons("atlas.image", "lab.recording", "lab.recording")

	want := []string{harness.WithIDs(1, 2), harness.WithIDs(1, 2, 5)}
	for response := range lab.Subscribe(harness.AlertContext(t), gateway.Request{Query: `subscription { recorded(concept: "C:2") { id } }`}) {
		lab.Verify(response, "the live query", `{"recorded": `+want[0]+"}")
		if want = want[1:]; len(want) == 0 {
			return
		}
		lab.Apply(`qisSaveMapping(element: "lab.recording.cell", value: "chandelier", concept: "C:2") { id }`)
	}
	t.Error("the live query ended early")
}

func TestMappingsFollowRenamesAndDeclareDrops(t *testing.T) {
	db := harness.NewPostgres(t, labRecordings)
	lab := newConceptLab(t, labMappings, db.Connect("lab"))
	lab.Apply(`qisSaveMapping(element: "lab.recording.cell", value: "chandelier", concept: "C:4") { id }`)
	lab.AlterAndCapture("lab", db, "ALTER TABLE recording RENAME cell TO kind; ALTER TABLE recording RENAME TO trace")
	lab.ExpectRecordings(`{cell: {_concept: "C:4"}}`, 2, 5)
	lab.Expect(`{ lab_trace(where: {kind: {_concept: "C:4"}}, order_by: {id: asc}) { id } }`, `{"lab_trace": `+harness.WithIDs(2, 5)+"}")
	lab.ExpectQis(`sourceMap(concept: "C:4") { query mappings { element origin } }`, `[{
		"query": "{ lab_trace(where: {kind: {_concept: \"C:4\"}}) { id kind owner code } }",
		"mappings": [{"element": "lab.trace.kind", "origin": "DECLARED"}, {"element": "lab.trace.kind", "origin": "CURATED"}]}]`)

	lab.AlterAndCapture("lab", db, "ALTER TABLE trace DROP kind")
	lab.ExpectRefusal(`{ lab_trace(where: {kind: {_concept: "C:4"}}) { id } }`, "QUERY_OBSOLETE", "kind")
	lab.ExpectQis(`conceptRows(concept: "C:2") { row }`, `[{"row": {"id": 1, "owner": "ann", "code": 10}}]`, "SOURCE_SKIPPED")
	lab.ExpectQis(`conceptRows(concept: "C:6") { row }`, `[]`)
	lab.ExpectQis(`concept(id: "C:5") { mappings { status } }`, `{"mappings": [{"status": "ELEMENT_MISSING"}]}`)
	lab.Apply(`qisRetireField(source: "lab", element: "trace.kind") { version }`)
	lab.ExpectQis(`conceptRows(concept: "C:4") { row }`, `[]`)
}

func TestConceptRowsGoOnWithoutASource(t *testing.T) {
	folder := t.TempDir()
	slides, outage := harness.WriteFile(t, filepath.Join(folder, "slide.csv"), "id,cell\n1,star\n"), &harness.Fuse{}
	lab := newConceptLab(t, labMappings+`
  - {element: shelf.slide.cell, value: star, concept: "C:5"}
  - {element: unread.box, concept: "C:7"}
`, harness.NewSQLite(t, labRecordings).Connect("lab"), outage.Before(harness.FileSource("shelf", slides)), harness.FileSource("unread", filepath.Join(folder, "box.csv")))
	lab.ExpectQis(`conceptRows(concept: "C:5") { source }`, `[{"source": "lab"}, {"source": "shelf"}]`)
	lab.ExpectQis(`conceptRows(concept: "C:7") { source }`, `[]`, "SOURCE_SKIPPED")

	outage.Left.Store(1)
	lab.ExpectQis(`conceptRows(concept: "C:5") { source }`, `[{"source": "lab"}]`, "SOURCE_SKIPPED")
	const beside = `{ lab_recording_by_pk(id: 1) { id } qis { conceptRows(concept: "C:5") { source } } }`
	outage.Left.Store(1)
	denied := lab.Execute(harness.AsOwner(t), gateway.Request{Query: beside, Options: gateway.Options{DenyPartial: true}})
	if len(denied.Errors) != 1 || !strings.Contains(denied.Errors[0].Message, "the rows of shelf.slide are left out") {
		t.Errorf("%s", denied.JSON())
	}
}

func TestConceptsThroughViews(t *testing.T) {
	lab := newConceptLab(t, labMappings+`
  - {element: atlas.image.shows, value: Pyramidal Cells, concept: "C:3"}
views:
  seen: {sql: "SELECT id, cell FROM lab.recording UNION ALL SELECT id + 100, shows FROM atlas.image"}
`, harness.NewSQLite(t, labRecordings).Connect("lab"), harness.NewSQLite(t, atlasImages).Connect("atlas"))
	const pyramidal = `{ seen(where: {cell: {_concept: "C:3"}}, order_by: {id: asc}) { id } }`
	lab.Expect(pyramidal, `{"seen": `+harness.WithIDs(1, 101)+"}")

	lab.Apply(`qisSaveMapping(element: "atlas.image.shows", value: "pyr", concept: "C:5") { id }`)
	lab.ExpectRefusal(pyramidal, "BAD_USER_INPUT", "two meanings")
	lab.Apply(`qisSaveMapping(element: "seen.cell", value: "pyr", concept: "C:3") { id }`)
	lab.Expect(pyramidal, `{"seen": `+harness.WithIDs(1, 101)+"}")
}

func TestConceptsShowOnlyWhatARoleReads(t *testing.T) {
	db := harness.NewSQLite(t, labRecordings)
	lab := newConceptLab(t, labMappings+`
  - {element: atlas.astrocytes, concept: "C:5"}
  - {element: atlas.image.shows, value: nerve cell, concept: "C:2"}
roles:
  student:
    tables:
      lab.recording: {columns: [id, cell], rows: "owner = :sub"}
`, db.Connect("lab"), harness.NewSQLite(t, atlasImages).Connect("atlas"))
	lab.Apply(`qisCreateConcept(parents: ["C:2"], element: "lab.recording.cell", value: "chandelier") { id }`)
	student := func(name string) *access.Caller {
		return &access.Caller{Name: name, Role: "student", Claims: map[string]any{"sub": name}}
	}
	ann, bob := student("ann"), student("bob")

	lab.ExpectQisAs(ann, `mappings { element value }`, `[{"element": "lab.recording.cell", "value": "astro"}, {"element": "lab.recording.cell", "value": "pyr"}]`)
	lab.ExpectQisAs(bob, `mappings { value }`, `[{"value": "PC"}, {"value": "chandelier"}]`)
	lab.ExpectQisAs(ann, `conceptRows(concept: "C:1") { row }`, `[{"row": {"id": 1, "cell": "pyr"}}, {"row": {"id": 3, "cell": "astro"}}]`)
	lab.ExpectQisAs(ann, `sourceMap(concept: "C:2") { count query }`, `[{"count": 1, "query": "{ lab_recording(where: {cell: {_concept: \"C:2\"}}) { id cell } }"}]`)
	lab.ExpectQisAs(ann, `sourceMap(concept: "C:4") { table }`, `[]`)
	lab.ExpectQisAs(ann, `concepts(search: "purkinje") { mappings { value } }`, `[{"mappings": []}]`)

	// A local concept is named by a value, which only bob's rows have.
	lab.ExpectQisAs(bob, `concepts(search: "chand") { id }`, `[{"id": "LOCAL:0000001"}]`)
	lab.ExpectQisAs(ann, `concepts(search: "chand") { id }`, `[]`)
	lab.ExpectQisAs(ann, `concept(id: "C:2") { children { id } }`, `{"children": [{"id": "C:6"}, {"id": "C:4"}, {"id": "C:3"}]}`)

	for _, text := range []string{
		`{ qis { mappings(element: "lab.recording.code") { value } } }`,
		`{ qis { sharedConcepts(source: "lab", other: "atlas.image") { concept { id } } } }`,
		`{ qis { translate(value: "PC", from: "lab", to: "lab") { value } } }`,
		`{ qis { unmappedValues(element: "lab.recording.cell") { value } } }`,
		`{ qis { localConceptsOBO } }`,
		`mutation { qisSaveMapping(element: "lab.recording", concept: "C:1") { id } }`,
	} {
		if response := lab.AskAs(ann, text); len(response.Errors) == 0 {
			t.Errorf("%s: %s", text, response.JSON())
		}
	}

	// What is said of a lost column does not depend on the values of hidden rows.
	lab.AlterAndCapture("lab", db, "ALTER TABLE recording DROP cell")
	lab.ExpectQisAs(ann, `sourceMap(concept: "C:4") { table }`, `[]`, "SOURCE_SKIPPED")
	lab.ExpectQisAs(ann, `sourceMap(concept: "C:7") { table }`, `[]`, "SOURCE_SKIPPED")
}

func TestCellOntologyAnswersByMeaning(t *testing.T) {
	lab := newConceptLab(t, fmt.Sprintf(`
ontologies:
  cl: {url: %q}
  go: {url: %q, relations: [part_of]}
mappings:
  - {element: lab.recording.cell, value: pyr, concept: "CL:0000598"}
  - {element: lab.recording.cell, value: PC, concept: "CL:0000121"}
  - {element: lab.recording.cell, value: astro, concept: "CL:0000127"}
  - {element: lab.recording.code, value: 20, concept: "GO:0031965"}
`, testenv.Data(t, "cell-ontology/cl-basic.obo"), testenv.Data(t, "go-nucleus/go-nucleus.json")), harness.NewSQLite(t, labRecordings).Connect("lab"))
	lab.ExpectQis(`concepts(search: "pyramidal", limit: 1) { id label mappings { value } }`,
		`[{"id": "CL:0000598", "label": "pyramidal neuron", "mappings": [{"value": "pyr"}]}]`)
	lab.ExpectRecordings(`{cell: {_concept: "CL:0000540"}}`, 1, 2) // neuron
	lab.ExpectRecordings(`{code: {_concept: "GO:0005634"}}`, 2)    // the nuclear membrane is part of the nucleus
}

func TestAMistypedConceptIsFoundEarlyAndSpoilsNothingElse(t *testing.T) {
	lab := newConceptLab(t, labMappings+`
queries:
  under: {sql: "SELECT id FROM lab.recording WHERE has_concept(cell, :c)"}`, harness.NewSQLite(t, labRecordings).Connect("lab"))
	for id, want := range map[string]string{"C:2": "<nil>", "C:99": `no concept "C:99"`} {
		variables := []byte(`{"c": "` + id + `"}`)
		for _, reading := range []impact.Reading{
			{GraphQL: `{ lab_recording(where: {cell: {_concept: "` + id + `"}}) { id } }`},
			{GraphQL: `query($c: String!) { lab_recording(where: {cell: {_concept: $c}}) { id } }`, Variables: variables},
			{Stored: "under", Variables: variables},
		} {
			if got := fmt.Sprint(continual.CheckConcepts(harness.AsOwner(t), lab.Gateway, reading)); !strings.Contains(got, want) {
				t.Errorf("%s%s with %s: got %s, want %s", reading.GraphQL, reading.Stored, id, got, want)
			}
		}
	}
	lab.Expect(`{ qis { sourceMap(concept: "C:99") { table } } lab_recording_by_pk(id: 1) { id } }`,
		`{"qis": {"sourceMap": null}, "lab_recording_by_pk": {"id": 1}}`, "BAD_USER_INPUT")
}
