package vocabulary

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"qis/internal/testkit/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gzipped(text []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	must(writer.Write(text))
	must(0, writer.Close())
	return packed.Bytes()
}

func expectTerms(t *testing.T, v *Vocabulary, err error, want ...*Term) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if got, want := must(json.Marshal(v.Terms)), must(json.Marshal(want)); !bytes.Equal(got, want) {
		t.Errorf("\n got: %s\nwant: %s", got, want)
	}
}

func TestEveryFormatGivesTheSameTerms(t *testing.T) {
	savings := map[string]func([]byte) []byte{
		"plain": bytes.Clone,
		"gzip":  gzipped,
		"crlf":  func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) },
		"cr":    func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r")) },
		"bom":   func(text []byte) []byte { return append([]byte("\ufeff"), text...) },
		"utf-16": func(text []byte) []byte {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text))
		},
	}
	for _, format := range []string{"obo", "json", "ttl", "rdf"} {
		for saving, save := range savings {
			t.Run(format+" "+saving, func(t *testing.T) {
				v, err := Read(bytes.NewReader(save(must(os.ReadFile("testdata/transmitters."+format)))), Options{Relations: []string{"part_of"}})
				expectTerms(t, v, err,
					&Term{ID: "TX:1", Label: "transmitter"},
					&Term{
						ID: "TX:2", Label: "serotonin", Definition: `An amine, made from "tryptophan".`,
						Synonyms: []Synonym{{"5-HT", true}, {"entéramine", false}}, Parents: []string{"TX:1", "TX:4"}, AltIDs: []string{"TX:9"},
					},
					&Term{ID: "TX:3", Label: "obsolete amine", Obsolete: true, ReplacedBy: []string{"TX:2"}, Consider: []string{"TX:1"}},
					&Term{ID: "TX:4", Label: "system"})
				if v.Version != "2" {
					t.Errorf("version %q", v.Version)
				}
			})
		}
	}
}

func TestOBOAsPeopleTypeIt(t *testing.T) {
	v, err := Read(strings.NewReader(`! a comment
[term]
name : {2-[amino]ethyl} indole!   ! a name before the id
 id: A:1
exact_synonym: "old style" []
def: "two \
lines\nthree" []
is_a: A:2 {inferred="a ! b"} ! parent
is_a: A:2!again

[Instance]
id: someone

[Term]
id: A:1
name: second name {source="x"}
`), Options{})
	expectTerms(t, v, err, &Term{
		ID: "A:1", Label: "{2-[amino]ethyl} indole!", Definition: "two lines\nthree",
		Synonyms: []Synonym{{"old style", true}, {"second name", true}}, Parents: []string{"A:2"},
	})
}

func TestLabelsFollowTheLanguage(t *testing.T) {
	const text = `<urn:a> <http://www.w3.org/2004/02/skos/core#prefLabel> "Zelle"@de, "cell"@en, "cellule"@fr-CA .`
	for language, want := range map[string]string{"": "cell", "de": "Zelle", "fr": "cellule", "it": "cell"} {
		if term := must(Read(strings.NewReader(text), Options{Language: language})).Terms[0]; term.Label != want || len(term.Synonyms) != 2 {
			t.Errorf("%q: %+v", language, term)
		}
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	const rdfRoot = `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">`
	long := gzipped([]byte("[Term]\nid: A:1\n" + strings.Repeat("comment: more\n", 20_000)))
	for text, want := range map[string]string{
		" \n":                                 "it is empty",
		"id,name\n1,a\n":                      "it is not OBO",
		"format-version: 1.2\n":               "it has no terms",
		"[Term]\nname: a\n[Term]\nid: A:1":    "line 3: the stanza before this one has no id",
		"[Term]\nid: A:1\n\nid: A:2":          "line 4: this id starts no stanza",
		"[Term]\nid: A:1\nis_a A:2":           `line 3: "is_a A:2" is not`,
		"[Term]\nid: A:1\nis_a: A:2, A:3":     "line 3: is_a needs one id",
		"[Term]\nid: A:1\ndef: “curly” []":    "line 3: def needs its text in straight double quotes",
		"[Term]\nid: A:1\ndef: \"a \"b\" c\"": "line 3: def goes on after its closing quote",
		"[Term]\nid: A:1\nis_obsolete: yes":   "line 3: is_obsolete must be true or false",
		"[Term]\nid: A:1\nname: caf\xe9":      "line 3: the text is not UTF-8",
		string(long[:len(long)-20]):           "unexpected EOF",
		"{\n\"graphs\": [}":                   "line 2: this is not valid JSON",
		"{\"graphs\": [\n{\"nodes\": 1}]}":    "line 2: in OBO Graphs JSON, Graphs.Nodes cannot be a JSON number",
		"[Term]\nid: A:1\n\x1b[32mis_a: A:2":  "line 3:",
		`{"graphs": [{"nodes": [{"id": "A:1", "type": "class "}, {"id": "A:2", "type": "term"}]}]}`: "the type of node 2 must be",
		`{"@context": {}}`:                      `has no "graphs"`,
		"@prefix a: <urn:> .\na:b c:d a:e .":    `line 2: the prefix "c:" has no @prefix`,
		"@prefix a: <urn:> .\na:b a:c \"d .\n":  `line 2: this line lacks a closing "`,
		"@prefix a: <urn:> .\na:b a:c a:d":      "line 2: the file ends where Turtle needs '.'",
		"<urn:a> <urn:b> \"\\q\" .":             "line 1: Turtle needs an escape",
		"_:a <b> " + strings.Repeat("(", 1e5):   "nested too deeply",
		"<!DOCTYPE html>\n<html></html>":        "line 2: it starts with <html>",
		rdfRoot + "\n<rdf:Description>":         "line 2: this is not valid XML",
		rdfRoot + "<rdf:Description><s:label/>": "the prefix of <s:label> has no xmlns",
	} {
		if _, err := Read(strings.NewReader(text), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
	_, err := Load(t.Context(), "testdata/transmitters.obo", Options{Relations: []string{"partof"}})
	if err == nil || err.Error() != `it has no relation "partof": beside is_a it has part_of` {
		t.Error(err)
	}
}

func TestUMLS(t *testing.T) {
	packed := t.TempDir()
	for _, file := range umlsFiles {
		must(0, os.WriteFile(filepath.Join(packed, file.name+".gz"), gzipped(must(os.ReadFile("testdata/umls/"+file.name))), 0o600))
	}
	web := httptest.NewServer(http.FileServer(http.Dir(packed)))
	defer web.Close()
	for _, location := range []string{"testdata/umls", "testdata/umls/MRCONSO.RRF", packed, web.URL + "/MRCONSO.RRF.gz"} {
		v, err := Load(t.Context(), location, Options{})
		expectTerms(t, v, err,
			&Term{ID: "UMLS:C9000001", Label: "Transmitter"},
			&Term{
				ID: "UMLS:C9000002", Label: "Serotonin", Definition: "An amine.",
				Synonyms: []Synonym{{"Sérotonine", true}, {"5-HT", true}}, Parents: []string{"UMLS:C9000001"},
			},
			&Term{ID: "UMLS:C9000003", Label: "Amine", Obsolete: true},
			&Term{ID: "UMLS:C9000004", Label: "Dopamine", Parents: []string{"UMLS:C9000001"}},
			&Term{ID: "UMLS:C9000005", Label: "UMLS:C9000005", Obsolete: true, ReplacedBy: []string{"UMLS:C9000002"}})
	}
	french := must(Load(t.Context(), packed, Options{Language: "fr", Relations: []string{"RB"}})).Terms
	if french[1].Label != "Sérotonine" || french[1].Definition != "Une amine." || len(french[3].Parents) != 2 {
		t.Errorf("%+v %+v", french[1], french[3])
	}

	must(0, os.WriteFile(filepath.Join(packed, "MRDEF.RRF"), []byte("\nC9000002|A2|\n"), 0o600))
	if _, err := Load(t.Context(), packed, Options{}); err == nil || !strings.HasPrefix(err.Error(), "MRDEF.RRF: line 2: a row needs 8 fields") {
		t.Error(err)
	}
	must(0, os.WriteFile(filepath.Join(packed, "MRCONSO.RRF"), nil, 0o600))
	if _, err := Load(t.Context(), packed, Options{}); err == nil || !strings.HasPrefix(err.Error(), "MRCONSO.RRF: it is empty") {
		t.Error(err)
	}
	if _, err := Load(t.Context(), t.TempDir(), Options{}); err == nil || err.Error() != "MRCONSO.RRF: file does not exist" {
		t.Error(err)
	}
}

func TestPublishedOntologies(t *testing.T) {
	type counts struct{ terms, obsolete, parents int }
	load := func(name string) (byID map[string]*Term, got counts) {
		byID = map[string]*Term{}
		for _, term := range must(Load(t.Context(), testenv.Data(t, name), Options{})).Terms {
			byID[term.ID] = term
			got.terms, got.parents = got.terms+1, got.parents+len(term.Parents)
			if term.Obsolete {
				got.obsolete++
			}
		}
		return byID, got
	}
	for name, want := range map[string]counts{
		"cell-ontology/cl-basic.obo":       {2692, 157, 3561},
		"go-nucleus/go-nucleus.obo":        {176, 0, 221},
		"skos-physh/physh_skos_compat.ttl": {3925, 8, 4422},
		"skos-physh/physh.rdf.gz":          {3847, 8, 3629},
	} {
		if _, got := load(name); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
	terms, _ := load("go-nucleus/go-nucleus.obo")
	for _, name := range []string{"go-nucleus/go-nucleus.json", "go-nucleus/go-nucleus.owl"} {
		others, _ := load(name)
		for id, term := range terms {
			other := others[id]
			if other == nil || other.Label != term.Label || other.Definition != term.Definition ||
				!slices.Equal(other.Parents, term.Parents) || len(other.Synonyms) != len(term.Synonyms) {
				t.Errorf("%s has %+v for %+v", name, other, term)
			}
		}
	}
}

// FuzzOBO checks that whatever is read can be written, and then reads the same.
func FuzzOBO(f *testing.F) {
	f.Add(string(must(os.ReadFile("testdata/transmitters.obo"))))
	f.Add("[Term]\nname: a \\! b {c=d} ! e\nid: A:1\ndef: \"x\\\n\\\\\" []\nsynonym: \"\\\"\\W\" NARROW\n")
	f.Add("[Term]\r\nid: http://purl.obolibrary.org/obo/A_1\r\nis_a: A:1\r\nalt_id: A:2\r\n[Term]\r\nid: A:2\\")
	f.Fuzz(func(t *testing.T, text string) {
		b := newBuilder(Options{})
		if b.readOBO(strings.NewReader(text)) != nil {
			return
		}
		if v, err := b.finish(); err == nil {
			written := OBO("fuzz", v.Terms)
			again, err := Read(strings.NewReader(written), Options{})
			if !utf8.ValidString(written) || err != nil || !reflect.DeepEqual(must(json.Marshal(again.Terms)), must(json.Marshal(v.Terms))) {
				t.Errorf("%v, reading back:\n%s", err, written)
			}
		}
	})
}

// FuzzRead checks that no text makes a reader panic, or give a term that has no label.
func FuzzRead(f *testing.F) {
	for _, format := range []string{"json", "ttl", "rdf"} {
		f.Add(must(os.ReadFile("testdata/transmitters." + format)))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		v, err := Read(bytes.NewReader(text), Options{})
		if err == nil && slices.ContainsFunc(v.Terms, func(term *Term) bool { return term.ID == "" || term.Label == "" }) {
			t.Errorf("%q", text)
		}
	})
}
