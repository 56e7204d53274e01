package thesaurus

import (
	"cmp"
	"slices"

	"qis/internal/service/ontology/vocabulary"
)

// Closeness is how much of a name a search gives.
type Closeness uint8

// The degrees, from the closest.
const (
	Same      Closeness = iota // the name, but for case, accents and punctuation
	SameWords                  // its words, in another order or number
	someWords
	startsOfWords
)

// Hit is a term that a search found, by one of its names.
type Hit struct {
	Term      *vocabulary.Term
	Name      string
	Kind      Kind
	Closeness Closeness
	found     *name
}

// Query is a search.
type Query struct {
	Text string
	// Ontology, unless it is empty, is the one to look in.
	Ontology string
	Obsolete bool
	// Whole finds only the names that have no other words than the Text.
	Whole bool
	Limit int
	// Hidden, unless it is nil, leaves terms out.
	Hidden func(*vocabulary.Term) bool
}

// Search finds terms by id, label and synonym, best first.
func (t *Thesaurus) Search(q Query) []Hit {
	var hits []Hit
	term, from := t.Find(q.Text)
	if term != nil && (q.Ontology == "" || q.Ontology == from) && (q.Hidden == nil || !q.Hidden(term)) {
		hits = append(hits, Hit{Term: term, Name: term.ID, found: &name{term: term}})
	}
	for _, o := range t.ontologies {
		if q.Ontology == "" || q.Ontology == o.Name {
			hits = append(hits, t.searchIn(o, q)...)
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(a.Closeness, b.Closeness), compareNames(a.found, b.found))
	})
	seen := map[string]bool{}
	hits = slices.DeleteFunc(hits, func(hit Hit) bool {
		again := seen[hit.Term.ID]
		seen[hit.Term.ID] = true
		return again
	})
	return hits[:min(len(hits), q.Limit)]
}

// searchIn gives at least the best Limit terms of one ontology, perhaps some of them twice.
func (t *Thesaurus) searchIn(o *Ontology, q Query) (hits []Hit) {
	typed := words(q.Text)
	wanted := stems(typed)
	// found[c] are the terms with a hit of closeness c, or a closer one.
	var found [startsOfWords + 1]map[*vocabulary.Term]bool
	for i := range found {
		found[i] = map[*vocabulary.Term]bool{}
	}
	full := func(c Closeness) bool { return len(found[c]) >= q.Limit }
	add := func(n *name, closeness Closeness) {
		// An ontology's copy of another's term may be out of date.
		term, _ := t.Find(n.term.ID)
		if (q.Obsolete || !term.Obsolete) && (q.Hidden == nil || !q.Hidden(term)) {
			hits = append(hits, Hit{term, n.text, n.kind, closeness, n})
			for _, terms := range found[closeness:] {
				terms[term] = true
			}
		}
	}
	spelling := spellingOf(typed)
	for n := range o.index().matching(wanted, false) {
		closeness := someWords
		switch longer := int(n.words) > len(typed); {
		case full(Same), longer && (q.Whole || full(someWords)):
			return hits
		case full(SameWords) && n.spelling != spelling:
			continue
		case !longer:
			closeness = compareWords(typed, words(n.text))
		}
		if closeness < someWords || !q.Whole {
			add(n, closeness)
		}
	}
	if q.Whole {
		return hits
	}
	for n := range o.index().matching(wanted, true) {
		if full(startsOfWords) {
			break
		}
		add(n, startsOfWords)
	}
	return hits
}

func compareWords(typed, own []string) Closeness {
	switch {
	case slices.Equal(typed, own):
		return Same
	case slices.Equal(slices.Sorted(slices.Values(stems(typed))), slices.Sorted(slices.Values(stems(own)))):
		return SameWords
	}
	return someWords
}
