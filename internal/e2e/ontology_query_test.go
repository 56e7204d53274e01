package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/impact"
	"qis/internal/service/continual"
	"qis/internal/testkit/testenv"
)

func TestConceptFilter(t *testing.T) {
	eachDatabase(t, labRecordings, func(t *testing.T, db database) {
		lab := newConceptLab(t, labMappings, db.connect("lab"))
		lab.expectRecordings(`{cell: {_concept: "C:3"}}`, 1)
		lab.expectRecordings(`{cell: {_concept: "C:2"}}`, 1, 2)
		lab.expectRecordings(`{cell: {_concept: "http://purl.obolibrary.org/obo/C_1"}}`, 1, 2, 3)
		lab.expectRecordings(`{cell: {_concept: "C:6"}}`)
		lab.expectRecordings(`{_not: {cell: {_concept: "C:2"}}}`, 3, 4, 5)
		lab.expectRecordings(`{code: {_concept: "C:2"}}`, 1)
		lab.expectRowsOf(`SELECT id FROM lab.recording WHERE has_concept(cell, 'C:2') AND owner = 'bob'`, withIDs(2))
		lab.expectRowsOf(`SELECT id FROM (SELECT id, cell AS c FROM lab.recording) r WHERE has_concept(c, 'C:5')`, withIDs(3))

		const byVariable = `query($c: String!) { rows: lab_recording(where: {cell: {_concept: $c}}) { id } }`
		for _, id := range []int{1, 1, 2, 3, 1} {
			response := lab.check(lab.ask(byVariable, fmt.Sprintf(`{"c": "C:%d"}`, id+2)), byVariable, `{"rows": `+withIDs(id)+"}")
			if sent := statements(response); len(sent) != 1 || sent[0].Rows != 1 {
				t.Errorf("the source did not filter: %+v", sent)
			}
		}

		lab.expectRefusal(`{ lab_recording(where: {owner: {_concept: "C:2"}}) { id } }`, "BAD_USER_INPUT", "no value of lab.recording.owner is mapped")
		lab.expectRefusal(`{ lab_recording(where: {cell: {_concept: "C:99"}}) { id } }`, "BAD_USER_INPUT", `no concept "C:99"`)
		lab.expectRefusal(`{ lab_recording(where: {cell: {_concept: "nerve cell"}}) { id } }`, "BAD_USER_INPUT", "did you mean C:2")
	})
}

func TestSourceMapQueriesRun(t *testing.T) {
	atlas := newSQLite(t, atlasImages+`CREATE TABLE "odd table" ("order" text, "a.b" text, "say ""x""" text); INSERT INTO "odd table" VALUES ('it''s', NULL, NULL), (NULL, 'v', 'w'), ('no', NULL, NULL);`)
	lab := newConceptLab(t, labMappings+`
  - {element: atlas.astrocytes, concept: "C:5"}
  - {element: atlas.odd table.order, value: "it's", concept: "C:5"}
  - {element: 'atlas.odd table."a.b"', concept: "C:5"}
`, newSQLite(t, labRecordings).connect("lab"), atlas.connect("atlas"))

	want := []string{
		`{"atlas_astrocytes": [{"id": 7}]}`,
		`{"atlas_odd_table": [{"order": "it's", "a_b": null, "say__x_": null}, {"order": null, "a_b": "v", "say__x_": "w"}]}`,
		`{"lab_recording": [{"id": 3, "cell": "astro", "owner": "ann", "code": 30}]}`,
	}
	lab.expectQis(`sourceMap(concept: "C:5") { table count }`,
		`[{"table": "atlas.astrocytes", "count": 1}, {"table": "atlas.odd table", "count": 2}, {"table": "lab.recording", "count": 1}]`)
	for i, place := range qisField[[]struct{ Query string }](lab, `sourceMap(concept: "C:5") { query }`) {
		lab.expect(place.Query, want[i])
	}
	lab.expectQis(`conceptRows(concept: "C:1", limit: 1) { source row }`, `[{"source": "atlas", "row": {"id": 7}},
		{"source": "atlas", "row": {"order": "it's", "a_b": null, "say__x_": null}},
		{"source": "lab", "row": {"id": 1, "cell": "pyr", "owner": "ann", "code": 10}}]`)
	lab.expectQis(`sourceMap(concept: "C:7") { table }`, `[]`)
}

func TestSavedSemanticQueriesFindLaterMappings(t *testing.T) {
	lab := newConceptLab(t, labMappings+`
operations: saved.graphql
queries:
  recorded: {sql: "SELECT id FROM lab.recording WHERE has_concept(cell, :concept) ORDER BY id", cache: 1h}
`, newSQLite(t, labRecordings).connect("lab"), newSQLite(t, atlasImages).connect("atlas"))
	expectNeurons := func(tables ...string) {
		t.Helper()
		lab.check(lab.RunOperation(asOwner(t), "neurons", nil, gateway.Options{}), "neurons",
			`{"qis": {"conceptRows": [{"table": "`+strings.Join(tables, `"}, {"table": "`)+`"}]}}`)
	}
	expectNeurons("lab.recording", "lab.recording")
	lab.expect(`{ recorded(concept: "C:2") { id } }`, `{"recorded": `+withIDs(1, 2)+"}")

	lab.mutate(`qisSaveMapping(element: "atlas.image.shows", value: "nerve cell", concept: "C:2") { id }`)
	expectNeurons("atlas.image", "lab.recording", "lab.recording")

	want := []string{withIDs(1, 2), withIDs(1, 2, 5)}
	for response := range lab.Subscribe(alertContext(t), gateway.Request{Query: `subscription { recorded(concept: "C:2") { id } }`}) {
		lab.check(response, "the live query", `{"recorded": `+want[0]+"}")
		if want = want[1:]; len(want) == 0 {
			return
		}
		lab.mutate(`qisSaveMapping(element: "lab.recording.cell", value: "chandelier", concept: "C:2") { id }`)
	}
	t.Error("the live query ended early")
}

func TestMappingsFollowRenamesAndDeclareDrops(t *testing.T) {
	db := newPostgres(t, labRecordings)
	lab := newConceptLab(t, labMappings, db.connect("lab"))
	lab.mutate(`qisSaveMapping(element: "lab.recording.cell", value: "chandelier", concept: "C:4") { id }`)
	lab.alterAndCapture("lab", db, "ALTER TABLE recording RENAME cell TO kind; ALTER TABLE recording RENAME TO trace")
	lab.expectRecordings(`{cell: {_concept: "C:4"}}`, 2, 5)
	lab.expect(`{ lab_trace(where: {kind: {_concept: "C:4"}}, order_by: {id: asc}) { id } }`, `{"lab_trace": `+withIDs(2, 5)+"}")
	lab.expectQis(`sourceMap(concept: "C:4") { query mappings { element origin } }`, `[{
		"query": "{ lab_trace(where: {kind: {_concept: \"C:4\"}}) { id kind owner code } }",
		"mappings": [{"element": "lab.trace.kind", "origin": "DECLARED"}, {"element": "lab.trace.kind", "origin": "CURATED"}]}]`)

	lab.alterAndCapture("lab", db, "ALTER TABLE trace DROP kind")
	lab.expectRefusal(`{ lab_trace(where: {kind: {_concept: "C:4"}}) { id } }`, "QUERY_OBSOLETE", "kind")
	lab.expectQis(`conceptRows(concept: "C:2") { row }`, `[{"row": {"id": 1, "owner": "ann", "code": 10}}]`, "SOURCE_SKIPPED")
	lab.expectQis(`conceptRows(concept: "C:6") { row }`, `[]`)
	lab.expectQis(`concept(id: "C:5") { mappings { status } }`, `{"mappings": [{"status": "ELEMENT_MISSING"}]}`)
	lab.mutate(`qisRetireField(source: "lab", element: "trace.kind") { version }`)
	lab.expectQis(`conceptRows(concept: "C:4") { row }`, `[]`)
}

func TestConceptRowsGoOnWithoutASource(t *testing.T) {
	folder := t.TempDir()
	slides, outage := writeFile(t, filepath.Join(folder, "slide.csv"), "id,cell\n1,star\n"), &fuse{}
	lab := newConceptLab(t, labMappings+`
  - {element: shelf.slide.cell, value: star, concept: "C:5"}
  - {element: unread.box, concept: "C:7"}
`, newSQLite(t, labRecordings).connect("lab"), outage.before(fileSource("shelf", slides)), fileSource("unread", filepath.Join(folder, "box.csv")))
	lab.expectQis(`conceptRows(concept: "C:5") { source }`, `[{"source": "lab"}, {"source": "shelf"}]`)
	lab.expectQis(`conceptRows(concept: "C:7") { source }`, `[]`, "SOURCE_SKIPPED")

	outage.left.Store(1)
	lab.expectQis(`conceptRows(concept: "C:5") { source }`, `[{"source": "lab"}]`, "SOURCE_SKIPPED")
	const beside = `{ lab_recording_by_pk(id: 1) { id } qis { conceptRows(concept: "C:5") { source } } }`
	outage.left.Store(1)
	denied := lab.Execute(asOwner(t), gateway.Request{Query: beside, Options: gateway.Options{DenyPartial: true}})
	if len(denied.Errors) != 1 || !strings.Contains(denied.Errors[0].Message, "the rows of shelf.slide are left out") {
		t.Errorf("%s", denied.JSON())
	}
}

func TestConceptsThroughViews(t *testing.T) {
	lab := newConceptLab(t, labMappings+`
  - {element: atlas.image.shows, value: Pyramidal Cells, concept: "C:3"}
views:
  seen: {sql: "SELECT id, cell FROM lab.recording UNION ALL SELECT id + 100, shows FROM atlas.image"}
`, newSQLite(t, labRecordings).connect("lab"), newSQLite(t, atlasImages).connect("atlas"))
	const pyramidal = `{ seen(where: {cell: {_concept: "C:3"}}, order_by: {id: asc}) { id } }`
	lab.expect(pyramidal, `{"seen": `+withIDs(1, 101)+"}")

	lab.mutate(`qisSaveMapping(element: "atlas.image.shows", value: "pyr", concept: "C:5") { id }`)
	lab.expectRefusal(pyramidal, "BAD_USER_INPUT", "two meanings")
	lab.mutate(`qisSaveMapping(element: "seen.cell", value: "pyr", concept: "C:3") { id }`)
	lab.expect(pyramidal, `{"seen": `+withIDs(1, 101)+"}")
}

func TestConceptsShowOnlyWhatARoleReads(t *testing.T) {
	db := newSQLite(t, labRecordings)
	lab := newConceptLab(t, labMappings+`
  - {element: atlas.astrocytes, concept: "C:5"}
  - {element: atlas.image.shows, value: nerve cell, concept: "C:2"}
roles:
  student:
    tables:
      lab.recording: {columns: [id, cell], rows: "owner = :sub"}
`, db.connect("lab"), newSQLite(t, atlasImages).connect("atlas"))
	lab.mutate(`qisCreateConcept(parents: ["C:2"], element: "lab.recording.cell", value: "chandelier") { id }`)
	student := func(name string) *access.Caller {
		return &access.Caller{Name: name, Role: "student", Claims: map[string]any{"sub": name}}
	}
	ann, bob := student("ann"), student("bob")

	lab.expectQisAs(ann, `mappings { element value }`, `[{"element": "lab.recording.cell", "value": "astro"}, {"element": "lab.recording.cell", "value": "pyr"}]`)
	lab.expectQisAs(bob, `mappings { value }`, `[{"value": "PC"}, {"value": "chandelier"}]`)
	lab.expectQisAs(ann, `conceptRows(concept: "C:1") { row }`, `[{"row": {"id": 1, "cell": "pyr"}}, {"row": {"id": 3, "cell": "astro"}}]`)
	lab.expectQisAs(ann, `sourceMap(concept: "C:2") { count query }`, `[{"count": 1, "query": "{ lab_recording(where: {cell: {_concept: \"C:2\"}}) { id cell } }"}]`)
	lab.expectQisAs(ann, `sourceMap(concept: "C:4") { table }`, `[]`)
	lab.expectQisAs(ann, `concepts(search: "purkinje") { mappings { value } }`, `[{"mappings": []}]`)

	// A local concept is named by a value, which only bob's rows have.
	lab.expectQisAs(bob, `concepts(search: "chand") { id }`, `[{"id": "LOCAL:0000001"}]`)
	lab.expectQisAs(ann, `concepts(search: "chand") { id }`, `[]`)
	lab.expectQisAs(ann, `concept(id: "C:2") { children { id } }`, `{"children": [{"id": "C:6"}, {"id": "C:4"}, {"id": "C:3"}]}`)

	for _, text := range []string{
		`{ qis { mappings(element: "lab.recording.code") { value } } }`,
		`{ qis { sharedConcepts(source: "lab", other: "atlas.image") { concept { id } } } }`,
		`{ qis { translate(value: "PC", from: "lab", to: "lab") { value } } }`,
		`{ qis { unmappedValues(element: "lab.recording.cell") { value } } }`,
		`{ qis { localConceptsOBO } }`,
		`mutation { qisSaveMapping(element: "lab.recording", concept: "C:1") { id } }`,
	} {
		if response := lab.askAs(ann, text); len(response.Errors) == 0 {
			t.Errorf("%s: %s", text, response.JSON())
		}
	}

	// What is said of a lost column does not depend on the values of hidden rows.
	lab.alterAndCapture("lab", db, "ALTER TABLE recording DROP cell")
	lab.expectQisAs(ann, `sourceMap(concept: "C:4") { table }`, `[]`, "SOURCE_SKIPPED")
	lab.expectQisAs(ann, `sourceMap(concept: "C:7") { table }`, `[]`, "SOURCE_SKIPPED")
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
`, testenv.Data(t, "cell-ontology/cl-basic.obo"), testenv.Data(t, "go-nucleus/go-nucleus.json")), newSQLite(t, labRecordings).connect("lab"))
	lab.expectQis(`concepts(search: "pyramidal", limit: 1) { id label mappings { value } }`,
		`[{"id": "CL:0000598", "label": "pyramidal neuron", "mappings": [{"value": "pyr"}]}]`)
	lab.expectRecordings(`{cell: {_concept: "CL:0000540"}}`, 1, 2) // neuron
	lab.expectRecordings(`{code: {_concept: "GO:0005634"}}`, 2)    // the nuclear membrane is part of the nucleus
}

func TestAMistypedConceptIsFoundEarlyAndSpoilsNothingElse(t *testing.T) {
	lab := newConceptLab(t, labMappings+`
queries:
  under: {sql: "SELECT id FROM lab.recording WHERE has_concept(cell, :c)"}`, newSQLite(t, labRecordings).connect("lab"))
	for id, want := range map[string]string{"C:2": "<nil>", "C:99": `no concept "C:99"`} {
		variables := []byte(`{"c": "` + id + `"}`)
		for _, reading := range []impact.Reading{
			{GraphQL: `{ lab_recording(where: {cell: {_concept: "` + id + `"}}) { id } }`},
			{GraphQL: `query($c: String!) { lab_recording(where: {cell: {_concept: $c}}) { id } }`, Variables: variables},
			{Stored: "under", Variables: variables},
		} {
			if got := fmt.Sprint(continual.CheckConcepts(asOwner(t), lab.Gateway, reading)); !strings.Contains(got, want) {
				t.Errorf("%s%s with %s: got %s, want %s", reading.GraphQL, reading.Stored, id, got, want)
			}
		}
	}
	lab.expect(`{ qis { sourceMap(concept: "C:99") { table } } lab_recording_by_pk(id: 1) { id } }`,
		`{"qis": {"sourceMap": null}, "lab_recording_by_pk": {"id": 1}}`, "BAD_USER_INPUT")
}
