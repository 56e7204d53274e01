package thesaurus

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"qis/internal/service/ontology/vocabulary"
	"qis/internal/testkit/testenv"
)

// ontologyOf reads terms that are each written "id; label; more OBO tags".
func ontologyOf(name string, terms ...string) *Ontology {
	var text strings.Builder
	for _, term := range terms {
		parts := strings.Split(term, "; ")
		fmt.Fprintf(&text, "[Term]\nid: %s\nname: %s\n", parts[0], strings.Join(parts[1:], "\n"))
	}
	v, err := vocabulary.Read(strings.NewReader(text.String()), vocabulary.Options{})
	if err != nil {
		panic(err)
	}
	return Index(name, v)
}

func ids(hits []Hit) string {
	var found []string
	for _, hit := range hits {
		found = append(found, hit.Term.ID)
	}
	return strings.Join(found, " ")
}

func TestSearchRanks(t *testing.T) {
	all := New(
		ontologyOf("a",
			`A:1; serotonin; synonym: "5-HT" EXACT []; alt_id: A:0`, `A:2; serotonin receptor; synonym: "5-HT receptor" EXACT []`,
			"A:3; serotonergic neuron", "A:4; nucleus", "A:5; obsolete nucleus; is_obsolete: true", "A:6; Ménière's disease",
			"A:7; α-synuclein", "A:8; receptor, serotonin", "A:9; 神经细胞", "A:10; CD4+ T cell"),
		ontologyOf("b", `B:1; brain nucleus; synonym: "nucleus" RELATED []`, "B:2; nucleus accumbens", "A:4; nucleus"))
	for _, c := range []struct {
		query Query
		want  string
	}{
		{Query{Text: "5-HT"}, "A:1 A:2"},
		{Query{Text: " 5ht "}, "A:1 A:2"},
		{Query{Text: "seroto"}, "A:1 A:2 A:3 A:8"},
		{Query{Text: "receptor serotonin"}, "A:8 A:2"},
		{Query{Text: "Serotonin receptors"}, "A:2 A:8"},
		{Query{Text: "neu ser"}, "A:3"},
		{Query{Text: "nucleus"}, "A:4 B:1 B:2"},
		{Query{Text: "nucleus", Whole: true}, "A:4 B:1"},
		{Query{Text: "nucleus", Ontology: "a", Obsolete: true}, "A:4 A:5"},
		{Query{Text: "nucleus", Limit: 2, Hidden: func(t *vocabulary.Term) bool { return t.ID == "A:4" }}, "B:1 B:2"},
		{Query{Text: "menieres"}, "A:6"},
		{Query{Text: "alpha synuclein"}, "A:7"},
		{Query{Text: "细胞"}, "A:9"},
		{Query{Text: "CD4- T cell", Whole: true}, ""},
		{Query{Text: "a:0"}, "A:1"},
		{Query{Text: "http://purl.obolibrary.org/obo/B_2"}, "B:2"},
		{Query{Text: "erotonin"}, ""},
		{Query{Text: " - "}, ""},
	} {
		if c.query.Limit == 0 {
			c.query.Limit = 10
		}
		if got := ids(all.Search(c.query)); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.query, got, c.want)
		}
	}
}

func TestALimitKeepsTheBestOfManyAlike(t *testing.T) {
	all := New(ontologyOf("a", "A:1; cell", "A:2; cell", "A:3; cell", `A:4; unit; synonym: "Cells" RELATED []`, "A:5; cell wall"))
	for text, want := range map[string]string{"cells": "A:4 A:1", "cell": "A:1 A:2"} {
		if got := ids(all.Search(Query{Text: text, Limit: 2})); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestHierarchySpansOntologiesAndSurvivesCycles(t *testing.T) {
	all := New(
		ontologyOf("a", "A:1; top", "A:2; middle; is_a: A:1; alt_id: A:7", "A:3; old; is_obsolete: true; replaced_by: A:2",
			"A:4; x; is_a: A:5", "A:5; y; is_a: A:4; is_a: A:1", "A:8; p; is_obsolete: true; replaced_by: A:9", "A:9; q; is_obsolete: true; replaced_by: A:8"),
		ontologyOf("b", "B:1; under the old; is_a: A:3", "B:2; under the merged; is_a: A:7", "A:2; a stale copy"))
	copied, from := all.Find("A:2")
	for _, c := range [][2]any{
		{all.Descendants("A:1"), "[A:2 A:5 B:1 B:2 A:4]"},
		{all.Ancestors("B:1"), "[A:2 A:1]"},
		{all.Ancestors("A:4"), "[A:5 A:1]"},
		{all.Roots(""), "[A:1]"},
		{all.Roots("b"), "[A:2 B:1 B:2]"},
		{all.Current("A:8"), "A:8"},
		{copied.Label + " " + from, "middle a"},
	} {
		if fmt.Sprint(c[0]) != c[1] {
			t.Errorf("got %v, want %v", c[0], c[1])
		}
	}
}

func TestSearchPublishedOntologies(t *testing.T) {
	var loaded []*Ontology
	for name, file := range map[string]string{"cl": "cell-ontology/cl-basic.obo", "physh": "skos-physh/physh_skos_compat.ttl"} {
		v, err := vocabulary.Load(t.Context(), testenv.Data(t, file), vocabulary.Options{})
		if err != nil {
			t.Fatal(err)
		}
		loaded = append(loaded, Index(name, v))
	}
	all := New(loaded...)
	for text, want := range map[string]string{
		"pyramidal": "pyramidal neuron", "Purkinje neuron": "Purkinje cell", "5-HT neuron": "serotonergic neuron", "purk": "Purkinje cell",
		"Kerr microscopy": "Kerr effect", "physh:002b6f36-b205-41ef-8810-90d621c01e9a": "Sputtering",
	} {
		if hits := all.Search(Query{Text: text, Limit: 1}); len(hits) != 1 || hits[0].Term.Label != want {
			t.Errorf("%q finds %s", text, ids(hits))
		}
	}
}

// generated is an ontology of names of one to six words, a few of which are very common, as in real ones.
func generated(size, distinctWords int) *Ontology {
	random := rand.New(rand.NewPCG(1, 2))
	syllables := strings.Fields("a an ce cy to neu ro py ra mi dal re cep tor pro te in gen ase cor ti co ly sis mem bra ne su ba lo")
	pool := make([]string, distinctWords)
	for i := range pool {
		for range 2 + random.IntN(4) {
			pool[i] += syllables[random.IntN(len(syllables))]
		}
	}
	zipf := rand.NewZipf(random, 1.1, 2, uint64(len(pool)-1))
	name := func() string {
		parts := make([]string, 1+random.IntN(6))
		for i := range parts {
			parts[i] = pool[zipf.Uint64()]
		}
		return strings.Join(parts, " ")
	}
	v := &vocabulary.Vocabulary{}
	for i := range size {
		term := &vocabulary.Term{ID: fmt.Sprintf("G:%07d", i), Label: name()}
		for range random.IntN(4) {
			term.Synonyms = append(term.Synonyms, vocabulary.Synonym{Text: name(), Exact: true})
		}
		v.Terms = append(v.Terms, term)
	}
	return Index("g", v)
}

func TestSearchFindsWhatAScanDoes(t *testing.T) {
	o, random := generated(500, 200), rand.New(rand.NewPCG(3, 4))
	all := New(o)
	for range 100 {
		var typed []string
		for range 1 + random.IntN(2) {
			word := words(o.Terms[random.IntN(len(o.Terms))].Label)[0]
			typed = append(typed, word[:1+random.IntN(len(word))])
		}
		matches := func(name vocabulary.Synonym) bool {
			return !slices.ContainsFunc(stems(typed), func(start string) bool {
				return !slices.ContainsFunc(stems(words(name.Text)), func(word string) bool { return strings.HasPrefix(word, start) })
			})
		}
		var want []string
		for _, term := range o.Terms {
			if matches(vocabulary.Synonym{Text: term.Label}) || slices.ContainsFunc(term.Synonyms, matches) {
				want = append(want, term.ID)
			}
		}
		text := strings.Join(typed, " ")
		hits := all.Search(Query{Text: text, Limit: len(o.Terms)})
		if got := slices.Sorted(slices.Values(strings.Fields(ids(hits)))); !slices.Equal(got, want) {
			t.Fatalf("%q: got %v, want %v", text, got, want)
		}
		if first := all.Search(Query{Text: text, Limit: 5}); ids(first) != ids(hits[:min(5, len(hits))]) {
			t.Fatalf("%q: the first five are %s, of %s", text, ids(first), ids(hits))
		}
	}
}

func BenchmarkSearch(b *testing.B) {
	o := generated(500_000, 200_000)
	all, x := New(o), o.index()
	common := slices.SortedFunc(slices.Values(x.words), func(a, b string) int { return len(x.having(b, false)) - len(x.having(a, false)) })
	for _, search := range [][2]string{
		{"a whole name", o.Terms[250_000].Label},
		{"a rare word", common[len(common)/2]},
		{"the commonest word", common[0]},
		{"the three commonest words", strings.Join(common[:3], " ")},
		{"the start of a word", common[0][:3]},
		{"one letter", "c"},
		{"six single letters", "a c n p r t"},
		{"no match", common[0] + " zzz"},
	} {
		b.Run(search[0], func(b *testing.B) {
			for b.Loop() {
				all.Search(Query{Text: search[1], Limit: 25})
			}
		})
	}
	b.Run("building the index", func(b *testing.B) {
		for b.Loop() {
			newIndex(o.Terms)
		}
	})
}
