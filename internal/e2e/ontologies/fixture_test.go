package ontologies

import (
	"encoding/json"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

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

func newConceptLab(t *testing.T, yaml string, sources ...gateway.Source) harness.ConceptLab {
	t.Helper()
	lab, err := harness.TryConceptLab(t, nil, yaml, sources...)
	if err != nil {
		t.Fatal(err)
	}
	return lab
}

// qisField decodes one field of qis.
func qisField[T any](l harness.ConceptLab, field string) T {
	l.T.Helper()
	var data struct{ Qis struct{ It T } }
	response := l.Ask("{ qis { it: " + field + " } }")
	if err := json.Unmarshal(response.Data, &data); err != nil || len(response.Errors) > 0 {
		l.T.Fatalf("%s: %s", field, response.JSON())
	}
	return data.Qis.It
}
