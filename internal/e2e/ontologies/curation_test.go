package ontologies

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"qis/internal/app/config"
	"qis/internal/e2e/harness"
	"qis/internal/service/ontology/vocabulary"
)

func twoSourceLab(t *testing.T, yaml string) harness.ConceptLab {
	return newConceptLab(t, yaml, harness.NewSQLite(t, labRecordings).Connect("lab"), harness.NewSQLite(t, atlasImages).Connect("atlas"))
}

func TestProposalsWaitForACurator(t *testing.T) {
	lab := twoSourceLab(t, labMappings)
	const propose = `qisProposeMappings(element: "atlas") { skipped }`
	lab.Apply(propose)
	lab.ExpectQis(`mappingProposals { element value concept { id } score ambiguous }`, `[
		{"element": "atlas.astrocytes", "value": null, "concept": {"id": "C:5"}, "score": 0.85, "ambiguous": false},
		{"element": "atlas.image.shows", "value": "Pyramidal Cells", "concept": {"id": "C:3"}, "score": 0.75, "ambiguous": false},
		{"element": "atlas.image.shows", "value": "basket cell", "concept": {"id": "C:6"}, "score": 1, "ambiguous": true},
		{"element": "atlas.image.shows", "value": "basket cell", "concept": {"id": "C:7"}, "score": 0.7, "ambiguous": true},
		{"element": "atlas.image.shows", "value": "nerve cell", "concept": {"id": "C:2"}, "score": 0.9, "ambiguous": false}]`)
	const neurons = `{ atlas_image(where: {shows: {_concept: "C:2"}}) { id } }`
	lab.ExpectRefusal(neurons, "BAD_USER_INPUT", "no value of atlas.image.shows is mapped")
	lab.ExpectQis(`mappings(element: "atlas") { id }`, `[]`)

	waiting := qisField[[]struct{ ID string }](lab, `mappingProposals { id }`)
	lab.ExpectRefusal(fmt.Sprintf(`mutation { qisAcceptMappings(ids: [%q, "typo"]) { id } }`, waiting[0].ID), "BAD_USER_INPUT", "none was changed")
	lab.Apply(fmt.Sprintf(`qisAcceptMappings(ids: [%q, %q]) { id } qisRejectMappings(ids: [%q])`, waiting[1].ID, waiting[2].ID, waiting[4].ID))
	lab.Expect(neurons, `{"atlas_image": `+harness.WithIDs(1, 3)+"}")
	lab.Apply(propose)
	lab.ExpectQis(`mappingProposals { element }`, `[{"element": "atlas.astrocytes"}]`)

	lab.Apply(fmt.Sprintf(`qisDeleteMapping(id: %q)`, waiting[1].ID))
	lab.Expect(neurons, `{"atlas_image": `+harness.WithIDs(3)+"}")
	declared := qisField[[]struct{ ID string }](lab, `mappings(element: "lab") { id }`)
	lab.ExpectRefusal(fmt.Sprintf(`mutation { qisDeleteMapping(id: %q) }`, declared[0].ID), "BAD_USER_INPUT", "declared in qis.yaml")
}

func TestSymbolsAreNotProposedAsPlurals(t *testing.T) {
	genes := harness.NewSQLite(t, `CREATE TABLE gene (symbol text); INSERT INTO gene VALUES ('APCS'), ('APCs'), ('ANTIGENS')`)
	lab := newConceptLab(t, "{}", genes.Connect("lab"))
	lab.Apply(`qisSaveOntology(name: "a", text: "[Term]\nid: A:1\nname: APC\n[Term]\nid: A:2\nname: antigen") { size }
		qisProposeMappings(element: "lab") { skipped }`)
	lab.ExpectQis(`mappingProposals { value }`, `[{"value": "ANTIGENS"}, {"value": "APCs"}]`)
}

func TestSharedConceptsAndTranslation(t *testing.T) {
	lab := twoSourceLab(t, labMappings+`
  - {element: atlas.image.shows, value: Pyramidal Cells, concept: "C:3"}
  - {element: atlas.image.shows, value: nerve cell, concept: "C:2"}
`)
	lab.ExpectQis(`sharedConcepts(source: "lab.recording.cell", other: "atlas") { concept { id } mappings { value } otherMappings { value } }`,
		`[{"concept": {"id": "C:3"}, "mappings": [{"value": "pyr"}], "otherMappings": [{"value": "Pyramidal Cells"}]}]`)
	lab.ExpectQis(`sharedConcepts(source: "lab", other: "atlas", below: true) { concept { id } }`, `[{"concept": {"id": "C:2"}}, {"concept": {"id": "C:3"}}]`)
	lab.ExpectQis(`translate(value: "pyr", from: "lab", to: "atlas") { value match }`, `[{"value": "Pyramidal Cells", "match": "EXACT"}]`)
	lab.ExpectQis(`translate(value: "PC", from: "lab", to: "atlas") { value match }`, `[{"value": "nerve cell", "match": "BROADER"}]`)
	lab.ExpectQis(`translate(value: "nerve cell", from: "atlas", to: "lab.recording.cell") { value match }`,
		`[{"value": "PC", "match": "NARROWER"}, {"value": "pyr", "match": "NARROWER"}]`)
	lab.ExpectQis(`translate(value: "astro", from: "lab", to: "atlas") { value }`, `[]`)
	lab.ExpectQis(`translate(value: "dust", from: "atlas", to: "lab") { value }`, `null`, "BAD_USER_INPUT")
}

func TestMappingsCountTheirRows(t *testing.T) {
	lab := twoSourceLab(t, `mappings:
  - {element: lab.recording, concept: "X:1"}
  - {element: lab.recording.cell, concept: "X:1"}
  - {element: lab.recording.code, value: 10, concept: "X:1"}
  - {element: lab.recording.owner, value: Ann, concept: "X:1"}
`)
	lab.ExpectQis(`mappings { count }`, `[{"count": 5}, {"count": 4}, {"count": 1}, {"count": 0}]`)
}

func TestLocalConcepts(t *testing.T) {
	lab := twoSourceLab(t, labMappings)
	lab.ExpectQis(`unmappedValues(element: "lab.recording.cell") { value count }`, `[{"value": "chandelier", "count": 1}]`)
	lab.Apply(`qisCreateConcept(parents: ["C:2"], element: "lab.recording.cell", value: "chandelier", definition: "Axo-axonic, \"so called\"!") { id }`)
	lab.ExpectQis(`unmappedValues(element: "lab.recording.cell") { value }`, `[]`)
	lab.ExpectRecordings(`{cell: {_concept: "C:2"}}`, 1, 2, 5)

	exported := must(vocabulary.Read(strings.NewReader(qisField[string](lab, "localConceptsOBO")), vocabulary.Options{})).Terms
	if got := fmt.Sprintln(exported[0].ID, exported[0].Label, exported[0].Parents, exported[0].Definition); got != "LOCAL:0000001 chandelier [C:2] Axo-axonic, \"so called\"!\n" {
		t.Error(got)
	}

	lab.Apply(`qisCreateConcept(parents: ["LOCAL:0000001"], label: "small chandelier") { id }`)
	lab.ExpectRefusal(`mutation { qisUpdateConcept(id: "LOCAL:0000001", parents: ["LOCAL:0000002"]) { id } }`, "BAD_USER_INPUT", "itself or below it")
	lab.ExpectRefusal(`mutation { qisCreateConcept(parents: [], label: "orphan") { id } }`, "BAD_USER_INPUT", "needs a parent")
	lab.ExpectRefusal(`mutation { qisUpdateConcept(id: "C:2", label: "mine") { id } }`, "BAD_USER_INPUT", "no local concept")
	lab.Apply(`qisRetireConcept(id: "LOCAL:0000001", replacedBy: "C:6") { id }`)
	lab.ExpectRecordings(`{cell: {_concept: "C:6"}}`, 5)
}

func TestANewReleaseReportsItsMappings(t *testing.T) {
	lab := twoSourceLab(t, labMappings+`
  - {element: atlas.image.shows, value: basket cell, concept: "C:6"}
  - {element: atlas.image.shows, value: dust, concept: "C:7"}
  - {element: atlas.image, concept: "C:1"}
`)
	lab.Write("cells.obo", "[Term]\nid: C:1\nis_a C:0")
	harness.AwaitData(lab.Client, `{ qis { ontologies { problem } } }`, "line 3")
	lab.ExpectRecordings(`{cell: {_concept: "C:2"}}`, 1, 2)

	lab.Write("cells.obo", strings.NewReplacer(
		"data-version: 1", "data-version: 2",
		"id: C:3\n", "id: C:3\nis_obsolete: true\nreplaced_by: C:8\n[Term]\nid: C:8\n",
		"id: C:4\n", "id: C:9\nalt_id: C:4\n",
		"name: astrocyte", "name: astroglial cell",
		"name: basket cell\nis_a: C:2", "name: basket cell\nis_a: C:1",
		"id: C:7", "id: C:70",
	).Replace(harness.CellTerms))
	harness.AwaitData(lab.Client, `{ qis { ontologies { version problem } } }`, `{"version":"2","problem":null}`)
	lab.ExpectQis(`ontologies { affected { value change replacements } }`, `[{"affected": [
		{"value": "pyr", "change": "OBSOLETED", "replacements": ["C:8"]}, {"value": "PC", "change": "MERGED", "replacements": ["C:9"]},
		{"value": "astro", "change": "RELABELLED", "replacements": []}, {"value": "10", "change": "OBSOLETED", "replacements": ["C:8"]},
		{"value": "basket cell", "change": "MOVED", "replacements": []}, {"value": "dust", "change": "REMOVED", "replacements": []}]}]`)
	for _, id := range []string{"C:3", "C:8"} {
		lab.ExpectRecordings(`{cell: {_concept: "`+id+`"}}`, 1)
	}
	lab.ExpectRecordings(`{cell: {_concept: "C:2"}}`, 1, 2)
	lab.ExpectRefusal(`mutation { qisSaveMapping(element: "lab.recording", concept: "C:3") { id } }`, "BAD_USER_INPUT", "obsolete: see C:8")

	// The mapping to the removed concept does not stop a reload.
	must(0, lab.Ontology.Configure(harness.AsOwner(t), must(config.Load(filepath.Join(lab.Folder, "qis.yaml"))).OntologySettings()))
	lab.ExpectQis(`mappings(element: "atlas.image.shows") { status }`, `[{"status": "OK"}, {"status": "UNKNOWN_CONCEPT"}]`)
}

func TestReplicasShareVocabulariesAndMappings(t *testing.T) {
	catalogs, db := harness.LastingStore(t), harness.NewSQLite(t, labRecordings)
	start := func() harness.ConceptLab { return must(harness.TryConceptLab(t, catalogs, "{}", db.Connect("lab"))) }
	one, other := start(), start()
	one.Apply(fmt.Sprintf(`qisSaveOntology(name: "c", text: %q) { size }
		qisSaveMapping(element: "lab.recording.cell", value: "PC", concept: "C:4") { id }
		qisCreateConcept(parents: ["C:4"], element: "lab.recording.cell", value: "chandelier") { id }`, harness.CellTerms))
	harness.AwaitData(other.Client, `{ lab_recording(where: {cell: {_concept: "C:2"}}) { id } }`, `[{"id":2},{"id":5}]`)
	other.Apply(`qisReplaceConcept(from: "C:4", to: "C:5") { id }`)
	start().ExpectRecordings(`{cell: {_concept: "C:2"}}`, 5)
}

func TestMistakenMappingsNameTheirLine(t *testing.T) {
	db := harness.NewSQLite(t, labRecordings)
	for mapping, says := range map[string]string{
		`{element: lab.recording.cel, concept: "C:1"}`:            "cel",
		`{element: lab, concept: "C:1"}`:                          "names no table",
		`{element: lab.recording, value: x, concept: "C:1"}`:      "only a column has values",
		`{element: lab.recording.code, value: x, concept: "C:1"}`: `"x"`,
		`{element: lab.recording, concept: "C:99"}`:               "has no concept C:99",
		`{element: lab.recording, concept: neuron}`:               "did you mean C:2",
		`{element: lab.recording.cell, value: , concept: "C:1"}`:  "one value as text",
		`{element: lab.recording}`:                                "concept",
	} {
		_, err := harness.TryConceptLab(t, nil, "ontologies: {c: {url: cells.obo}}\nmappings:\n  - "+mapping, db.Connect("lab"))
		if err == nil || !strings.Contains(err.Error(), "qis.yaml:3") || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %s", mapping, err, says)
		}
	}
}

func TestAMistakenReloadChangesNothing(t *testing.T) {
	lab := twoSourceLab(t, labMappings)
	reload := func(yaml string) error {
		return lab.Ontology.Configure(harness.AsOwner(t), must(config.Load(lab.Write("qis.yaml", yaml))).OntologySettings())
	}
	if err := reload(strings.Replace(labMappings, "cells.obo", "absent.obo", 1)); err == nil || !strings.Contains(err.Error(), "qis.yaml:3: ontology c") {
		t.Error(err)
	}
	lab.ExpectRecordings(`{cell: {_concept: "C:2"}}`, 1, 2)
	must(0, reload(strings.Replace(labMappings, "value: PC", "value: chandelier", 1)))
	lab.ExpectRecordings(`{cell: {_concept: "C:2"}}`, 1, 5)
}
