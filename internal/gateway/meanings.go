package gateway

import (
	"context"
	"sync/atomic"

	"qis/catalog"
	"qis/internal/engine/access"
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

// Policy is what the caller may do in the request's generation. One who has no rights is a guest, who reads nothing.
func (g *Gateway) Policy(ctx context.Context) *access.Policy {
	gen := g.generationOf(ctx)
	if _, policy, err := g.policyOf(ctx, gen); err == nil {
		return policy
	}
	return gen.policies.Of(access.Guest)
}

// Notify adds a notice to the response that ctx's resolver is part of.
func Notify(ctx context.Context, notice query.Notice) { notify(ctx, []query.Notice{notice}) }

// conceptValues is the values of a column that one concept matches.
type conceptValues struct {
	concept string
	values  []scalar.Value
}

// giveMeanings lets the tests of concepts in a repaired tree find their values. Each keeps those that it last found.
func (gen *generation) giveMeanings(tests []*query.Mapped) {
	meanings, c := gen.meanings, gen.catalog.Whole()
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

// CheckConcepts gives the error that a reading's tests of concepts would meet now. It asks no source.
func (g *Gateway) CheckConcepts(ctx context.Context, r Reading) error {
	gen, denied := g.generationFor(ctx)
	if denied != nil {
		return denied
	}
	bound, invalid := r.bind(gen.schema)
	if invalid != nil {
		return Coded(invalid)
	}
	trees, invalid := bound.lower(gen.schema)
	if invalid != nil {
		return Coded(invalid)
	}
	args := bound.variables.Args
	for _, tree := range trees {
		report := gen.policy.Authorize(tree.Root, tree.Slots, len(args)+len(tree.StaticNames)).Report()
		if len(report.Errors) > 0 {
			continue // the run reports those, and a denied test must tell nothing
		}
		gen.giveMeanings(report.Mapped)
		for _, test := range report.Mapped {
			if id := givenValue(test.Concept, args); id != nil && test.Values != nil {
				if _, err := test.Values(string(id)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// givenValue is that of a literal or an argument, and nil for anything computed.
func givenValue(e query.Expr, args []query.Arg) scalar.Value {
	switch e := e.(type) {
	case *query.Const:
		return e.Value
	case query.Param:
		if e.Index < len(args) {
			return args[e.Index].Value
		}
	}
	return nil
}
