package gateway

import (
	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// Meanings says which values stand for which concepts. It is immutable.
type Meanings interface {
	// Values lists, as text, the values of some columns that are mapped to a concept or to one below it.
	Values(c *catalog.Catalog, columns []query.Origin, concept string) ([]string, error)
}

// SetMeanings serves other meanings in a new generation, so that no plan or result outlives those that it was made from.
func (g *Gateway) SetMeanings(meanings Meanings) error {
	g.publishing.Lock()
	defer g.publishing.Unlock()
	old := g.current.Load()
	fresh := old.successor(nil)
	fresh.catalog, fresh.queries = old.catalog, old.queries
	g.meanings = meanings
	return g.swapIn(old, fresh)
}

// giveMeanings lets the tests of concepts in a repaired tree find their values.
func (gen *generation) giveMeanings(tests []*query.Mapped) {
	meanings, c := gen.meanings, gen.catalog.Whole()
	if meanings == nil {
		return
	}
	for _, test := range tests {
		test.Values = func(concept string) ([]scalar.Value, error) {
			texts, err := meanings.Values(c, test.Origins, concept)
			values := make([]scalar.Value, 0, len(texts))
			for _, text := range texts {
				// A value that was mapped when the column had another type is in no row.
				if value, err := scalar.Parse(test.Of, text); err == nil {
					values = append(values, value)
				}
			}
			return values, err
		}
	}
}
