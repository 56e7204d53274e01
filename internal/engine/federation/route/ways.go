package route

import (
	"math"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/selection"
)

// way gets a field, or a part of what is selected within it, from one subgraph.
type way struct {
	source
	field *selection.Field
	sub   *Solution
}

// estimate is that of what is selected within the field.
func (w *way) estimate() estimate {
	if w.sub == nil {
		return estimate{}
	}
	return w.sub.estimate
}

// ready is how many waves after the object all of the value is there.
func (w *way) ready() int {
	if w.jump == nil {
		return w.estimate().depth
	}
	return w.jump.wait + 1 + w.estimate().depth
}

// pricing says what a jump would add to those that are made anyway, and how many other fields it could serve.
type pricing func(*approach) (cost, favour int)

// cover finds how to get a field. It takes several ways where no one subgraph leads to all that is selected within,
// as when each has a part of a type with no key. left is nil, or the field with what is still missing.
func (p *planner) cover(s *site, field *selection.Field, price pricing) (ways []*way, left *selection.Field) {
	for missing := -1; ; {
		best := p.bestWay(s, field, ways, price)
		if best == nil || missing >= 0 && best.estimate().missing >= missing {
			return ways, field
		}
		ways = append(ways, best)
		if best.sub == nil || best.sub.left == nil {
			return ways, nil
		}
		rest := *field
		rest.Sub = best.sub.left
		field, missing = p.Field(rest), best.sub.missing
		if s.of.Name == catalog.MutationType || s.of.Name == catalog.SubscriptionType {
			return ways, field // a second way would do it twice
		}
	}
}

func (p *planner) bestWay(s *site, field *selection.Field, taken []*way, price pricing) (best *way) {
	var bestRank []int
	try := func(from source) {
		if slices.ContainsFunc(taken, func(w *way) bool { return w.Subgraph == from.Subgraph }) {
			return
		}
		w := &way{source: from, field: field}
		if field.Sub != nil {
			if w.sub = p.solve(field.Sub, p.within(s, field.Def, from)); w.sub == nil {
				return
			}
		}
		cost, favour, throughInterface := 0, math.MaxInt, 0
		if from.jump != nil {
			cost, favour = price(from.jump)
		}
		if from.Type.Kind == ast.Interface {
			throughInterface = 1
		}
		rank := []int{w.estimate().missing, plus(cost, w.estimate().cost), w.ready(), -favour, w.estimate().later, throughInterface}
		if best == nil || slices.Compare(rank, bestRank) < 0 {
			best, bestRank = w, rank
		}
	}
	if from, isLocal := p.local(s, field.Def); isLocal {
		if try(from); best != nil && best.estimate() == (estimate{}) {
			return best
		}
	}
	for _, from := range p.remote(s, field.Def) {
		try(from)
	}
	return best
}
