// Package thesaurus looks terms up in several vocabularies as if they were one: by id, by hierarchy and by name.
package thesaurus

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"qis/internal/service/ontology/vocabulary"
)

// Ontology is a vocabulary with its indexes. It is immutable.
type Ontology struct {
	Name string
	*vocabulary.Vocabulary
	byID, byAltID map[string]*vocabulary.Term
	children      map[string][]string
	// index is built for the first search.
	index func() *index
}

// Index makes an Ontology.
func Index(name string, v *vocabulary.Vocabulary) *Ontology {
	o := &Ontology{
		Name: name, Vocabulary: v, index: sync.OnceValue(func() *index { return newIndex(v.Terms) }),
		byID: make(map[string]*vocabulary.Term, len(v.Terms)), byAltID: map[string]*vocabulary.Term{}, children: map[string][]string{},
	}
	for _, term := range v.Terms {
		o.byID[term.ID] = term
		for _, id := range term.AltIDs {
			o.byAltID[id] = term
		}
		for _, parent := range term.Parents {
			o.children[parent] = append(o.children[parent], term.ID)
		}
	}
	return o
}

// Warm builds the index of names ahead of the first search.
func (o *Ontology) Warm() { o.index() }

// Thesaurus is some ontologies. One may hold copies of another's terms, and place its own below them.
type Thesaurus struct {
	ontologies []*Ontology
	// adopted lists, by its current id, the children that name a parent by another.
	adopted func() map[string][]string
}

// New joins ontologies.
func New(ontologies ...*Ontology) *Thesaurus {
	t := &Thesaurus{ontologies: slices.SortedFunc(slices.Values(ontologies), func(a, b *Ontology) int { return strings.Compare(a.Name, b.Name) })}
	t.adopted = sync.OnceValue(func() map[string][]string {
		adopted := map[string][]string{}
		for _, o := range t.ontologies {
			for parent, children := range o.children {
				if current := t.Current(parent); current != parent {
					adopted[current] = append(adopted[current], children...)
				}
			}
		}
		return adopted
	})
	return t
}

// Has reports whether there is an ontology of a name.
func (t *Thesaurus) Has(name string) bool {
	return slices.ContainsFunc(t.ontologies, func(o *Ontology) bool { return o.Name == name })
}

// Find gives the term of an id, of an id that was merged into it, or of an IRI, with the name of its ontology. It is nil if there is none.
func (t *Thesaurus) Find(id string) (*vocabulary.Term, string) {
	id = vocabulary.Compact(strings.TrimSpace(id))
	if term, from := t.find(id); term != nil {
		return term, from
	}
	prefix, local, prefixed := strings.Cut(id, ":")
	if !prefixed {
		prefix, local = "", id
	}
	for _, o := range t.ontologies {
		if namespace := o.Prefixes[prefix]; namespace != "" {
			if term, from := t.find(vocabulary.Compact(namespace + local)); term != nil {
				return term, from
			}
		}
	}
	// OBO's addresses, and the tools that show them, write CL:0000540 as CL_0000540.
	if i := strings.LastIndexByte(id, '_'); !prefixed && i > 0 {
		return t.Find(id[:i] + ":" + id[i+1:])
	}
	return t.find(strings.ToUpper(prefix) + ":" + local)
}

// find prefers the ontology that is named after the id's prefix, and then one that says more than the id.
func (t *Thesaurus) find(id string) (best *vocabulary.Term, from string) {
	prefix, _, _ := strings.Cut(id, ":")
	for _, o := range t.ontologies {
		term := cmp.Or(o.byID[id], o.byAltID[id])
		if term != nil && strings.EqualFold(o.Name, prefix) {
			return term, o.Name
		}
		if term != nil && (best == nil || detail(term) > detail(best)) {
			best, from = term, o.Name
		}
	}
	return best, from
}

func detail(term *vocabulary.Term) int {
	switch {
	case term.Obsolete:
		return 3 // it is from the later release
	case term.Definition != "":
		return 2
	case term.Label != term.ID:
		return 1
	}
	return 0
}

// Current is the id that stands for an id today: its term's, or that of the one replacement of an obsolete term.
func (t *Thesaurus) Current(id string) string {
	var passed []string
	for {
		term, _ := t.Find(id)
		if term == nil {
			return id
		}
		if !term.Obsolete || len(term.ReplacedBy) != 1 || slices.Contains(passed, term.ID) {
			return term.ID
		}
		id = term.ReplacedBy[0]
		passed = append(passed, term.ID)
	}
}

// Parents lists the current ids of the terms just above one.
func (t *Thesaurus) Parents(id string) []string {
	var parents []string
	for _, o := range t.ontologies {
		if term := o.byID[id]; term != nil {
			for _, parent := range term.Parents {
				parents = append(parents, t.Current(parent))
			}
		}
	}
	return distinct(parents, id)
}

// Children lists the ids of the terms just below one.
func (t *Thesaurus) Children(id string) []string {
	var children []string
	for _, o := range t.ontologies {
		children = append(children, o.children[id]...)
	}
	return distinct(append(children, t.adopted()[id]...), id)
}

func distinct(ids []string, except string) []string {
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return id == except })
}

// Ancestors lists the ids of all the terms above one, nearest first.
func (t *Thesaurus) Ancestors(id string) []string { return reach(id, t.Parents) }

// Descendants lists the ids of all the terms below one, nearest first.
func (t *Thesaurus) Descendants(id string) []string { return reach(id, t.Children) }

// reach allows for cycles, which UMLS has.
func reach(start string, next func(string) []string) []string {
	found, seen := []string{start}, map[string]bool{start: true}
	for i := 0; i < len(found); i++ {
		for _, id := range next(found[i]) {
			if !seen[id] {
				found = append(found, id)
				seen[id] = true
			}
		}
	}
	return found[1:]
}

// Roots lists the ids of the terms in use that have no parent in their ontology: those of one, or for no name of all.
func (t *Thesaurus) Roots(ontology string) (roots []string) {
	for _, o := range t.ontologies {
		if ontology != "" && ontology != o.Name {
			continue
		}
		known := func(id string) bool {
			if o.byID[id] != nil || ontology != "" {
				return o.byID[id] != nil
			}
			term, _ := t.Find(id)
			return term != nil
		}
		for _, term := range o.Terms {
			if !term.Obsolete && !slices.ContainsFunc(term.Parents, known) && (ontology != "" || !slices.ContainsFunc(t.Parents(term.ID), known)) {
				roots = append(roots, term.ID)
			}
		}
	}
	return distinct(roots, "")
}
