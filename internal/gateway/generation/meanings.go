package generation

import (
	"sync/atomic"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// Meanings says which values stand for which concepts. It is immutable.
type Meanings interface {
	// Values lists, as text, the values of some columns that are mapped to a concept or to one below it.
	Values(c *catalog.Catalog, columns []query.Origin, concept string) ([]string, error)
}

// conceptValues is the values of a column that one concept matches.
type conceptValues struct {
	concept string
	values  []scalar.Value
}

// GiveMeanings lets the tests of concepts in a repaired tree find their values. Each keeps those that it last found.
func (gen *Generation) GiveMeanings(tests []*query.Mapped) {
	meanings := gen.Meanings
	c := gen.Catalog.Whole()
	if meanings == nil {
		return
	}
	for _, test := range tests {
		var last atomic.Pointer[conceptValues]
		test.Values = func(concept string) ([]scalar.Value, error) {
			if known := last.Load(); known != nil && known.concept == concept {
				return known.values, nil
			}
			texts, err := meanings.Values(c, test.Origins, concept)
			if err != nil {
				return nil, err
			}
			values := make([]scalar.Value, 0, len(texts))
			for _, text := range texts {
				// A value that was mapped when the column had another type is in no row.
				if value, err := scalar.Parse(test.Of, text); err == nil {
					values = append(values, value)
				}
			}
			last.Store(&conceptValues{concept, values})
			return values, nil
		}
	}
}
