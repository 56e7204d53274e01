package sqltext

import (
	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
)

// candidate is what decides between the things that one name may mean.
type candidate struct {
	name string
	// added is the catalog version in which it appeared, or 0 if the text itself names it.
	added int
	// gone marks an element that had left its source by the baseline.
	gone bool
}

// candidate describes a source, table or column. It is false for one that is withheld, or was retired by the baseline.
func (b *binder) candidate(name string, e catalog.Element) (candidate, bool) {
	present := e.Status == catalog.Live || e.Status == catalog.Restored || e.Left.Version > b.baseline
	return candidate{name: name, added: e.Added, gone: !present}, (e.Retired == 0 || e.Retired > b.baseline) && (b.withheld || !e.Withheld)
}

func (c candidate) described() candidate { return c }

type describable interface{ described() candidate }

// gained reports whether something appeared after the text was written.
func (b *binder) gained(c describable) bool { return c.described().added > b.baseline }

// lookUp lists the best meanings of a name: more than one where it is ambiguous.
// What existed at the baseline comes first, so that a later addition never changes a text's meaning.
func lookUp[T describable](b *binder, id syntax.Identifier, among []T) []T {
	found := only(among, func(c T) bool { return id.Matches(c.described().name) })
	found = prefer(found, func(c T) bool { return !b.gained(c) })
	found = prefer(found, func(c T) bool { return c.described().name == id.Text })
	return prefer(found, func(c T) bool { return !c.described().gone })
}

func namesOf[T describable](items []T) []string {
	return each(items, func(c T) string { return c.described().name })
}

// didYouMeanName is syntax.DidYouMean for names that may need quotes.
func didYouMeanName(typed string, known []string) string {
	return syntax.Suggest(syntax.Closest(typed, known), each(known, func(name string) string { return syntax.Spell(name) }))
}
