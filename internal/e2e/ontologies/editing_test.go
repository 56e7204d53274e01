package ontologies

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"testing"

	"qis/internal/e2e/harness"
)

const brainParts = `[Term]
id: B:1
name: brain
[Term]
id: B:2
name: nucleus
relationship: part_of B:1
`

func gzipped(text string) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.Bytes()
}

func TestAVocabularyKeepsItsSettings(t *testing.T) {
	lab := newConceptLab(t, "{}", harness.NewSQLite(t, labRecordings).Connect("lab"))
	save := func(arguments string) string { return `qisSaveOntology(name: "brain", ` + arguments + `) { size }` }
	upload := func(file []byte) string {
		return save(fmt.Sprintf("base64: %q", base64.StdEncoding.EncodeToString(file)))
	}
	revision := func() string {
		return fmt.Sprintf("revision: %q", qisField[[]struct{ Revision string }](lab, `ontologies { revision }`)[0].Revision)
	}
	const parts = `concept(id: "B:1") { children { id } }`

	first := save(fmt.Sprintf(`text: %q, relations: ["part_of"], language: "de", revision: ""`, brainParts))
	lab.Apply(first)
	lab.ExpectRefusal("mutation { "+first+" }", "CONFLICT", "exists already")
	stale := revision()
	next := gzipped(brainParts + "[Term]\nid: B:3\nname: tract\nrelationship: part_of B:1\n")
	lab.Apply(upload(next))
	lab.ExpectQis(`ontologies { relations language uploaded }`, `[{"relations": ["part_of"], "language": "de", "uploaded": true}]`)
	lab.ExpectQis(parts, `{"children": [{"id": "B:2"}, {"id": "B:3"}]}`)

	lab.ExpectRefusal("mutation { "+save(`relations: [], `+stale)+" }", "CONFLICT", "has been changed")
	lab.ExpectRefusal(`mutation { qisDeleteOntology(name: "brain", `+stale+`) }`, "CONFLICT", "has been changed")
	lab.ExpectRefusal("mutation { "+upload(next[:len(next)/2])+" }", "BAD_USER_INPUT", "damaged gzip")
	lab.ExpectRefusal("mutation { "+upload(bytes.Repeat(gzipped(string(make([]byte, 1<<20))), 257))+" }", "BAD_USER_INPUT", "256 MiB")

	// The settings change with no file, both ways.
	lab.Apply(save(`relations: [], ` + revision()))
	lab.ExpectQis(parts, `{"children": []}`)
	lab.Apply(save(`relations: ["part_of"], language: ""`))
	lab.ExpectQis(parts, `{"children": [{"id": "B:2"}, {"id": "B:3"}]}`)
	lab.ExpectQis(`ontologies { language }`, `[{"language": null}]`)

	for _, id := range []string{"B_2", "b_2", " B:2"} {
		lab.ExpectQis(fmt.Sprintf(`concepts(search: %q) { id }`, id), `[{"id": "B:2"}]`)
	}
	lab.Apply(`qisDeleteOntology(name: "brain", ` + revision() + `)`)
	lab.ExpectRefusal("mutation { "+save(`relations: []`)+" }", "BAD_USER_INPUT", "give the file")
}

func TestALocalConceptIsEditedFromARevision(t *testing.T) {
	lab := newConceptLab(t, "{}", harness.NewSQLite(t, labRecordings).Connect("lab"))
	lab.Apply(fmt.Sprintf(`qisSaveOntology(name: "brain", text: %q) { size } qisCreateConcept(label: "lobe", parents: ["B:1"]) { id }`, brainParts))
	lab.ExpectQis(`concept(id: "B:1") { revision }`, `{"revision": null}`)
	seen := fmt.Sprintf(`id: "LOCAL:0000001", revision: %q`, qisField[struct{ Revision string }](lab, `concept(id: "LOCAL:0000001") { revision }`).Revision)
	lab.Apply(`qisUpdateConcept(` + seen + `, label: "first") { id }`)
	lab.ExpectRefusal(`mutation { qisUpdateConcept(`+seen+`, label: "second") { id } }`, "CONFLICT", "has been changed")
	lab.ExpectRefusal(`mutation { qisRetireConcept(`+seen+`) { id } }`, "CONFLICT", "has been changed")
	lab.ExpectQis(`concept(id: "LOCAL:0000001") { label obsolete }`, `{"label": "first", "obsolete": false}`)
}
