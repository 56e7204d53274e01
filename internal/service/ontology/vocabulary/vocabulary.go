// Package vocabulary reads the files that ontologies are published in, into one model, and writes OBO.
package vocabulary

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Vocabulary is one release of an ontology. The catalog stores it as JSON, so its tags are a stored format.
type Vocabulary struct {
	Version string `json:"version,omitempty"`
	// Terms are in order of id.
	Terms []*Term `json:"terms"`
	// Prefixes are the abbreviations that ids may be written with. That of "" goes before an id with no colon.
	Prefixes map[string]string `json:"prefixes,omitempty"`
}

// Term is a concept as one vocabulary describes it.
type Term struct {
	ID         string    `json:"id"`
	Label      string    `json:"label"`
	Definition string    `json:"definition,omitempty"`
	Synonyms   []Synonym `json:"synonyms,omitempty"`
	Parents    []string  `json:"parents,omitempty"`
	// AltIDs are those of the terms that were merged into it.
	AltIDs     []string `json:"altIds,omitempty"`
	Obsolete   bool     `json:"obsolete,omitempty"`
	ReplacedBy []string `json:"replacedBy,omitempty"`
	Consider   []string `json:"consider,omitempty"`
}

// Synonym is another name of a term. One that is not Exact is broader, narrower or just related.
type Synonym struct {
	Text  string `json:"text"`
	Exact bool   `json:"exact,omitempty"`
}

// Options say how to read a vocabulary.
type Options struct {
	// Relations, such as part_of, place a term below another as is_a does.
	Relations []string `json:"relations,omitempty"`
	// Language is that of the labels, by default English. Names in the others are synonyms.
	Language string `json:"language,omitempty"`
}

// builder gathers what a file says, in any order.
type builder struct {
	Options
	Vocabulary
	terms map[string]*Term
	// edges are by relation, and kept only where Options name any. relationNames are the relations' labels.
	edges         map[string][][2]string
	relationNames map[string]string
	// labelFit and definitionFit say how well the language of what a term has so far suits.
	labelFit, definitionFit map[*Term]int
}

func newBuilder(options Options) *builder {
	return &builder{
		Options: options, Vocabulary: Vocabulary{Prefixes: map[string]string{}},
		terms: map[string]*Term{}, edges: map[string][][2]string{}, relationNames: map[string]string{},
		labelFit: map[*Term]int{}, definitionFit: map[*Term]int{},
	}
}

func (b *builder) term(id string) *Term {
	if b.terms[id] == nil {
		id = strings.Clone(id)
		b.terms[id] = &Term{ID: id}
	}
	return b.terms[id]
}

func (b *builder) relate(child, relation, parent string) {
	if len(b.Relations) > 0 {
		b.edges[relation] = append(b.edges[relation], [2]string{child, parent})
	}
}

// label offers a name. The one that fits best is the label, and the others are synonyms.
func (b *builder) label(term *Term, text string, fit int) {
	if term.Label == "" || fit > b.labelFit[term] {
		term.Label, text, b.labelFit[term] = text, term.Label, fit
	}
	term.addSynonym(text, true)
}

func (b *builder) define(term *Term, text string, fit int) {
	if term.Definition == "" || fit > b.definitionFit[term] {
		term.Definition, b.definitionFit[term] = text, fit
	}
}

func (t *Term) addSynonym(text string, exact bool) {
	text = strings.TrimSpace(text)
	if text == "" {
		return
	}
	if i := slices.IndexFunc(t.Synonyms, func(s Synonym) bool { return s.Text == text }); i >= 0 {
		t.Synonyms[i].Exact = t.Synonyms[i].Exact || exact
		return
	}
	t.Synonyms = append(t.Synonyms, Synonym{text, exact})
}

func (b *builder) finish() (*Vocabulary, error) {
	if err := b.followRelations(); err != nil {
		return nil, err
	}
	for _, term := range b.terms {
		for _, id := range term.AltIDs {
			// OWL keeps a merged term as a stub with no label, where OBO has only the alt_id.
			if stub := b.terms[id]; stub != nil && stub != term && stub.Label == "" {
				delete(b.terms, id)
			}
		}
	}
	if len(b.terms) == 0 {
		return nil, errors.New("it has no terms")
	}
	v := b.Vocabulary
	v.Terms = slices.SortedFunc(maps.Values(b.terms), func(a, b *Term) int { return strings.Compare(a.ID, b.ID) })
	for _, term := range v.Terms {
		term.Label = cmp.Or(strings.TrimSpace(term.Label), term.ID)
		term.Definition = strings.TrimSpace(term.Definition)
		term.Synonyms = slices.DeleteFunc(term.Synonyms, func(s Synonym) bool { return s.Text == term.Label })
		for _, ids := range []*[]string{&term.Parents, &term.AltIDs, &term.ReplacedBy, &term.Consider} {
			slices.Sort(*ids)
			*ids = slices.DeleteFunc(slices.Compact(*ids), func(id string) bool { return id == term.ID || id == "" })
		}
	}
	return &v, nil
}

func (b *builder) followRelations() error {
	nameOf := func(id string) string { return strings.ReplaceAll(cmp.Or(b.relationNames[id], id), " ", "_") }
	for _, wanted := range b.Relations {
		found := false
		var names []string
		for id, edges := range b.edges {
			names = append(names, nameOf(id))
			if id != wanted && !strings.EqualFold(nameOf(id), strings.ReplaceAll(wanted, " ", "_")) {
				continue
			}
			found = true
			for _, edge := range edges {
				if child := b.terms[edge[0]]; child != nil {
					child.Parents = append(child.Parents, edge[1])
				}
			}
		}
		if !found {
			slices.Sort(names)
			return fmt.Errorf("it has no relation %q: beside is_a it has %s", wanted, cmp.Or(strings.Join(names, ", "), "none"))
		}
	}
	return nil
}

var oboAddress = regexp.MustCompile(`^https?://purl\.obolibrary\.org/obo/([A-Za-z][A-Za-z0-9_]*?)_([A-Za-z0-9]+)$`)

// Compact writes the IRI of an OBO term as its id, such as CL:0000598, and leaves any other as it is.
func Compact(iri string) string {
	if strings.Contains(iri, "obolibrary") {
		if parts := oboAddress.FindStringSubmatch(iri); parts != nil {
			return parts[1] + ":" + parts[2]
		}
	}
	return iri
}
