package ontology

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"qis/internal/service/ontology/thesaurus"
	"qis/internal/service/ontology/vocabulary"
	"qis/query"
)

// Concept is a term, as a caller sees it.
type Concept struct {
	ID, Label string
	// Ontology is nil for a concept that no loaded vocabulary has. Matched is the name that a search found.
	Ontology, Definition, Matched *string
	Obsolete                      bool

	view *View
	term *vocabulary.Term
}

// Concept is nil if there is none of that id.
func (v *View) Concept(ctx context.Context, id string) *Concept {
	term, from := v.thesaurus.Find(id)
	if term == nil || v.hides(ctx, term) {
		return nil
	}
	return &Concept{
		ID: term.ID, Label: term.Label, Ontology: &from, Definition: optional(term.Definition), Obsolete: term.Obsolete, view: v, term: term,
	}
}

// conceptOrID stands in for a concept of which only the id is to be had.
func (v *View) conceptOrID(ctx context.Context, id string) *Concept {
	return cmp.Or(v.Concept(ctx, id), &Concept{ID: id, Label: id, view: v, term: &vocabulary.Term{ID: id}})
}

func (v *View) concepts(ctx context.Context, ids []string) (concepts []*Concept) {
	for _, id := range ids {
		if term, _ := v.thesaurus.Find(id); term == nil || !v.hides(ctx, term) {
			concepts = append(concepts, v.conceptOrID(ctx, id))
		}
	}
	return concepts
}

func byLabel(concepts []*Concept) []*Concept {
	slices.SortFunc(concepts, func(a, b *Concept) int {
		return cmp.Or(strings.Compare(strings.ToLower(a.Label), strings.ToLower(b.Label)), strings.Compare(a.ID, b.ID))
	})
	return concepts
}

func (v *View) checkOntology(name string) error {
	if name != "" && !v.thesaurus.Has(name) {
		return query.BadInput("there is no ontology %q", name)
	}
	return nil
}

// Search finds concepts by id, label and synonym, best first.
func (v *View) Search(ctx context.Context, q thesaurus.Query) (concepts []*Concept, err error) {
	if q.Limit < 0 {
		return nil, query.BadInput("limit cannot be negative")
	}
	q.Hidden = func(term *vocabulary.Term) bool { return v.hides(ctx, term) }
	for _, hit := range v.thesaurus.Search(q) {
		concept := v.conceptOrID(ctx, hit.Term.ID)
		concept.Matched = &hit.Name
		concepts = append(concepts, concept)
	}
	return concepts, v.checkOntology(q.Ontology)
}

// Roots lists the concepts with nothing above them: in one ontology, or for no name in all.
func (v *View) Roots(ctx context.Context, ontology string) ([]*Concept, error) {
	return byLabel(v.concepts(ctx, v.thesaurus.Roots(ontology))), v.checkOntology(ontology)
}

// Synonyms lists its other names.
func (c *Concept) Synonyms() []string {
	names := make([]string, len(c.term.Synonyms))
	for i, synonym := range c.term.Synonyms {
		names[i] = synonym.Text
	}
	return names
}

// ReplacedBy lists what takes the place of an obsolete concept.
func (c *Concept) ReplacedBy(ctx context.Context) []*Concept {
	return c.view.concepts(ctx, c.term.ReplacedBy)
}

// Consider lists what might.
func (c *Concept) Consider(ctx context.Context) []*Concept {
	return c.view.concepts(ctx, c.term.Consider)
}

// Parents lists the concepts just above.
func (c *Concept) Parents(ctx context.Context) []*Concept {
	return c.view.concepts(ctx, c.view.thesaurus.Parents(c.ID))
}

// Children lists the concepts just below, by label.
func (c *Concept) Children(ctx context.Context) []*Concept {
	return byLabel(c.view.concepts(ctx, c.view.thesaurus.Children(c.ID)))
}

// Ancestors lists all the concepts above, nearest first.
func (c *Concept) Ancestors(ctx context.Context) []*Concept {
	return c.view.concepts(ctx, c.view.thesaurus.Ancestors(c.ID))
}

// Descendants lists all the concepts below, nearest first.
func (c *Concept) Descendants(ctx context.Context) []*Concept {
	return c.view.concepts(ctx, c.view.thesaurus.Descendants(c.ID))
}

// Mappings lists the mappings to the concept, and with below to those under it.
func (c *Concept) Mappings(ctx context.Context, below bool) []*Mapping {
	current := c.view.thesaurus.Current(c.ID)
	if below {
		return c.view.mappings(ctx, c.view.under(current))
	}
	return c.view.mappings(ctx, where(c.view.byConcept[current], func(m *binding) bool { return current == c.ID || m.Concept == c.ID }))
}

// under lists the mappings to a concept and to those below it.
func (v *View) under(concept string) []*binding {
	return where(v.all, func(m *binding) bool { return v.lineage(m.concept)[concept] })
}

func where[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
