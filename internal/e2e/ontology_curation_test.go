package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"qis/internal/app/config"
	"qis/internal/service/ontology/vocabulary"
)

func twoSourceLab(t *testing.T, yaml string) conceptLab {
	return newConceptLab(t, yaml, newSQLite(t, labRecordings).connect("lab"), newSQLite(t, atlasImages).connect("atlas"))
}

func TestProposalsWaitForACurator(t *testing.T) {
	lab := twoSourceLab(t, labMappings)
	const propose = `qisProposeMappings(element: "atlas") { skipped }`
	lab.mutate(propose)
	lab.expectQis(`mappingProposals { element value concept { id } score ambiguous }`, `[
		{"element": "atlas.astrocytes", "value": null, "concept": {"id": "C:5"}, "score": 0.85, "ambiguous": false},
		{"element": "atlas.image.shows", "value": "Pyramidal Cells", "concept": {"id": "C:3"}, "score": 0.75, "ambiguous": false},
		{"element": "atlas.image.shows", "value": "basket cell", "concept": {"id": "C:6"}, "score": 1, "ambiguous": true},
		{"element": "atlas.image.shows", "value": "basket cell", "concept": {"id": "C:7"}, "score": 0.7, "ambiguous": true},
		{"element": "atlas.image.shows", "value": "nerve cell", "concept": {"id": "C:2"}, "score": 0.9, "ambiguous": false}]`)
	const neurons = `{ atlas_image(where: {shows: {_concept: "C:2"}}) { id } }`
	lab.expectRefusal(neurons, "BAD_USER_INPUT", "no value of atlas.image.shows is mapped")
	lab.expectQis(`mappings(element: "atlas") { id }`, `[]`)

	waiting := qisField[[]struct{ ID string }](lab, `mappingProposals { id }`)
	lab.expectRefusal(fmt.Sprintf(`mutation { qisAcceptMappings(ids: [%q, "typo"]) { id } }`, waiting[0].ID), "BAD_USER_INPUT", "none was changed")
	lab.mutate(fmt.Sprintf(`qisAcceptMappings(ids: [%q, %q]) { id } qisRejectMappings(ids: [%q])`, waiting[1].ID, waiting[2].ID, waiting[4].ID))
	lab.expect(neurons, `{"atlas_image": `+withIDs(1, 3)+"}")
	lab.mutate(propose)
	lab.expectQis(`mappingProposals { element }`, `[{"element": "atlas.astrocytes"}]`)

	lab.mutate(fmt.Sprintf(`qisDeleteMapping(id: %q)`, waiting[1].ID))
	lab.expect(neurons, `{"atlas_image": `+withIDs(3)+"}")
	declared := qisField[[]struct{ ID string }](lab, `mappings(element: "lab") { id }`)
	lab.expectRefusal(fmt.Sprintf(`mutation { qisDeleteMapping(id: %q) }`, declared[0].ID), "BAD_USER_INPUT", "declared in qis.yaml")
}

func TestSymbolsAreNotProposedAsPlurals(t *testing.T) {
	genes := newSQLite(t, `CREATE TABLE gene (symbol text); INSERT INTO gene VALUES ('APCS'), ('APCs'), ('ANTIGENS')`)
	lab := newConceptLab(t, "{}", genes.connect("lab"))
	lab.mutate(`qisSaveOntology(name: "a", text: "[Term]\nid: A:1\nname: APC\n[Term]\nid: A:2\nname: antigen") { size }
		qisProposeMappings(element: "lab") { skipped }`)
	lab.expectQis(`mappingProposals { value }`, `[{"value": "ANTIGENS"}, {"value": "APCs"}]`)
}

func TestSharedConceptsAndTranslation(t *testing.T) {
	lab := twoSourceLab(t, labMappings+`
  - {element: atlas.image.shows, value: Pyramidal Cells, concept: "C:3"}
  - {element: atlas.image.shows, value: nerve cell, concept: "C:2"}
`)
	lab.expectQis(`sharedConcepts(source: "lab.recording.cell", other: "atlas") { concept { id } mappings { value } otherMappings { value } }`,
		`[{"concept": {"id": "C:3"}, "mappings": [{"value": "pyr"}], "otherMappings": [{"value": "Pyramidal Cells"}]}]`)
	lab.expectQis(`sharedConcepts(source: "lab", other: "atlas", below: true) { concept { id } }`, `[{"concept": {"id": "C:2"}}, {"concept": {"id": "C:3"}}]`)
	lab.expectQis(`translate(value: "pyr", from: "lab", to: "atlas") { value match }`, `[{"value": "Pyramidal Cells", "match": "EXACT"}]`)
	lab.expectQis(`translate(value: "PC", from: "lab", to: "atlas") { value match }`, `[{"value": "nerve cell", "match": "BROADER"}]`)
	lab.expectQis(`translate(value: "nerve cell", from: "atlas", to: "lab.recording.cell") { value match }`,
		`[{"value": "PC", "match": "NARROWER"}, {"value": "pyr", "match": "NARROWER"}]`)
	lab.expectQis(`translate(value: "astro", from: "lab", to: "atlas") { value }`, `[]`)
	lab.expectQis(`translate(value: "dust", from: "atlas", to: "lab") { value }`, `null`, "BAD_USER_INPUT")
}

func TestMappingsCountTheirRows(t *testing.T) {
	lab := twoSourceLab(t, `mappings:
  - {element: lab.recording, concept: "X:1"}
  - {element: lab.recording.cell, concept: "X:1"}
  - {element: lab.recording.code, value: 10, concept: "X:1"}
  - {element: lab.recording.owner, value: Ann, concept: "X:1"}
`)
	lab.expectQis(`mappings { count }`, `[{"count": 5}, {"count": 4}, {"count": 1}, {"count": 0}]`)
}

func TestLocalConcepts(t *testing.T) {
	lab := twoSourceLab(t, labMappings)
	lab.expectQis(`unmappedValues(element: "lab.recording.cell") { value count }`, `[{"value": "chandelier", "count": 1}]`)
	lab.mutate(`qisCreateConcept(parents: ["C:2"], element: "lab.recording.cell", value: "chandelier", definition: "Axo-axonic, \"so called\"!") { id }`)
	lab.expectQis(`unmappedValues(element: "lab.recording.cell") { value }`, `[]`)
	lab.expectRecordings(`{cell: {_concept: "C:2"}}`, 1, 2, 5)

	exported := must(vocabulary.Read(strings.NewReader(qisField[string](lab, "localConceptsOBO")), vocabulary.Options{})).Terms
	if got := fmt.Sprintln(exported[0].ID, exported[0].Label, exported[0].Parents, exported[0].Definition); got != "LOCAL:0000001 chandelier [C:2] Axo-axonic, \"so called\"!\n" {
		t.Error(got)
	}

	lab.mutate(`qisCreateConcept(parents: ["LOCAL:0000001"], label: "small chandelier") { id }`)
	lab.expectRefusal(`mutation { qisUpdateConcept(id: "LOCAL:0000001", parents: ["LOCAL:0000002"]) { id } }`, "BAD_USER_INPUT", "itself or below it")
	lab.expectRefusal(`mutation { qisCreateConcept(parents: [], label: "orphan") { id } }`, "BAD_USER_INPUT", "needs a parent")
	lab.expectRefusal(`mutation { qisUpdateConcept(id: "C:2", label: "mine") { id } }`, "BAD_USER_INPUT", "no local concept")
	lab.mutate(`qisRetireConcept(id: "LOCAL:0000001", replacedBy: "C:6") { id }`)
	lab.expectRecordings(`{cell: {_concept: "C:6"}}`, 5)
}

func TestANewReleaseReportsItsMappings(t *testing.T) {
	lab := twoSourceLab(t, labMappings+`
  - {element: atlas.image.shows, value: basket cell, concept: "C:6"}
  - {element: atlas.image.shows, value: dust, concept: "C:7"}
  - {element: atlas.image, concept: "C:1"}
`)
	lab.write("cells.obo", "[Term]\nid: C:1\nis_a C:0")
	awaitData(lab.client, `{ qis { ontologies { problem } } }`, "line 3")
	lab.expectRecordings(`{cell: {_concept: "C:2"}}`, 1, 2)

	lab.write("cells.obo", strings.NewReplacer(
		"data-version: 1", "data-version: 2",
		"id: C:3\n", "id: C:3\nis_obsolete: true\nreplaced_by: C:8\n[Term]\nid: C:8\n",
		"id: C:4\n", "id: C:9\nalt_id: C:4\n",
		"name: astrocyte", "name: astroglial cell",
		"name: basket cell\nis_a: C:2", "name: basket cell\nis_a: C:1",
		"id: C:7", "id: C:70",
	).Replace(cellTerms))
	awaitData(lab.client, `{ qis { ontologies { version problem } } }`, `{"version":"2","problem":null}`)
	lab.expectQis(`ontologies { affected { value change replacements } }`, `[{"affected": [
		{"value": "pyr", "change": "OBSOLETED", "replacements": ["C:8"]}, {"value": "PC", "change": "MERGED", "replacements": ["C:9"]},
		{"value": "astro", "change": "RELABELLED", "replacements": []}, {"value": "10", "change": "OBSOLETED", "replacements": ["C:8"]},
		{"value": "basket cell", "change": "MOVED", "replacements": []}, {"value": "dust", "change": "REMOVED", "replacements": []}]}]`)
	for _, id := range []string{"C:3", "C:8"} {
		lab.expectRecordings(`{cell: {_concept: "`+id+`"}}`, 1)
	}
	lab.expectRecordings(`{cell: {_concept: "C:2"}}`, 1, 2)
	lab.expectRefusal(`mutation { qisSaveMapping(element: "lab.recording", concept: "C:3") { id } }`, "BAD_USER_INPUT", "obsolete: see C:8")

	// The mapping to the removed concept does not stop a reload.
	must(0, lab.service.Configure(asOwner(t), must(config.Load(filepath.Join(lab.folder, "qis.yaml"))).OntologySettings()))
	lab.expectQis(`mappings(element: "atlas.image.shows") { status }`, `[{"status": "OK"}, {"status": "UNKNOWN_CONCEPT"}]`)
}

func TestReplicasShareVocabulariesAndMappings(t *testing.T) {
	catalogs, db := lastingStore(t), newSQLite(t, labRecordings)
	start := func() conceptLab { return must(tryConceptLab(t, catalogs, "{}", db.connect("lab"))) }
	one, other := start(), start()
	one.mutate(fmt.Sprintf(`qisSaveOntology(name: "c", text: %q) { size }
		qisSaveMapping(element: "lab.recording.cell", value: "PC", concept: "C:4") { id }
		qisCreateConcept(parents: ["C:4"], element: "lab.recording.cell", value: "chandelier") { id }`, cellTerms))
	awaitData(other.client, `{ lab_recording(where: {cell: {_concept: "C:2"}}) { id } }`, `[{"id":2},{"id":5}]`)
	other.mutate(`qisReplaceConcept(from: "C:4", to: "C:5") { id }`)
	start().expectRecordings(`{cell: {_concept: "C:2"}}`, 5)
}

func TestMistakenMappingsNameTheirLine(t *testing.T) {
	db := newSQLite(t, labRecordings)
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
		_, err := tryConceptLab(t, nil, "ontologies: {c: {url: cells.obo}}\nmappings:\n  - "+mapping, db.connect("lab"))
		if err == nil || !strings.Contains(err.Error(), "qis.yaml:3") || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %s", mapping, err, says)
		}
	}
}

func TestAMistakenReloadChangesNothing(t *testing.T) {
	lab := twoSourceLab(t, labMappings)
	reload := func(yaml string) error {
		return lab.service.Configure(asOwner(t), must(config.Load(lab.write("qis.yaml", yaml))).OntologySettings())
	}
	if err := reload(strings.Replace(labMappings, "cells.obo", "absent.obo", 1)); err == nil || !strings.Contains(err.Error(), "qis.yaml:3: ontology c") {
		t.Error(err)
	}
	lab.expectRecordings(`{cell: {_concept: "C:2"}}`, 1, 2)
	must(0, reload(strings.Replace(labMappings, "value: PC", "value: chandelier", 1)))
	lab.expectRecordings(`{cell: {_concept: "C:2"}}`, 1, 5)
}
