package route

import (
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/selection"
	"qis/query"
)

type solutionKey struct {
	set *selection.Set
	placeKey
}

// solve is nil only for a selection that depends on itself, or once the work has passed its bound.
func (p *planner) solve(set *selection.Set, at place) *Solution {
	return remember(p, p.solutions, solutionKey{set, at.key()}, func() *Solution {
		switch {
		case !set.Abstract():
			return p.solveObject(set.Type, set.Own.Fields, at)
		case at.local.InterfaceObject:
			return p.solveStandIn(set, at)
		}
		return p.solveAbstract(set, at)
	})
}

func (p *planner) solveObject(t *compose.Type, fields []*selection.Field, at place) *Solution {
	s := p.newSolution(at)
	b := p.branch(p.site(t, at), fields)
	s.add(b.Branch, b.estimate)
	if b.left != nil {
		s.left = p.Set(t, &selection.Case{Type: t, Fields: b.left}, nil)
	}
	return s
}

// solveAbstract solves a union or an interface for each type that the subgraph can give.
func (p *planner) solveAbstract(set *selection.Set, at place) *Solution {
	possible := p.Graph.PossibleIn(at.subgraph, at.local)
	if len(possible) == 0 && set.Type.Kind == ast.Interface {
		return p.solveObject(set.Type, set.Own.Fields, at)
	}
	var branches []*branch
	solveAll := func(stranded map[int32]bool) {
		branches = nil
		for _, t := range possible {
			if wanted := set.Case(t.ID); wanted != nil {
				branches = append(branches, p.solveCase(wanted, at, stranded))
			}
		}
	}
	solveAll(nil)

	// An interface's field comes from one subgraph for all types. Two might not agree on which object it is.
	stranded := map[int32]bool{}
	for _, b := range branches {
		for _, field := range b.left {
			if field.OnInterface && slices.Contains(set.Case(b.Type.ID).Fields, field) {
				stranded[field.Key] = true
			}
		}
	}
	if len(stranded) > 0 {
		solveAll(stranded)
	}

	s := p.newSolution(at)
	s.Typed = true
	s.byType = map[int32]*Branch{}
	var left []*selection.Case
	for _, b := range branches {
		s.add(b.Branch, b.estimate)
		if b.left != nil {
			left = append(left, &selection.Case{Type: b.Type, Fields: b.left})
		}
	}
	if left != nil {
		s.left = p.Set(set.Type, &selection.Case{Type: set.Type}, left)
	}
	return s
}

func (p *planner) solveCase(wanted *selection.Case, at place, stranded map[int32]bool) *branch {
	var fields, left []*selection.Field
	var disputed []Failure
	peer := p.disputing(wanted.Type, at)
	for _, field := range wanted.Fields {
		switch {
		case peer != nowhere && field.Binding != nil && field.Asked():
			disputed = append(disputed, Failure{Key: field.Key, Notice: &query.Notice{
				Code: query.DataAmbiguous, Element: field.Binding.String(),
				Message: fmt.Sprintf("field %s is null, since %s share the field that leads to it, and do not agree that this can give a %s",
					field.Binding, p.Graph.Named(at.subgraph, peer), wanted.Type.Name),
			}})
		case stranded[field.Key] && field.Asked():
			left = append(left, field)
		default:
			fields = append(fields, field)
		}
	}
	b := p.branch(p.site(wanted.Type, at), fields)
	b.Failed = append(b.Failed, disputed...)
	b.left = append(b.left, left...)
	b.missing = plus(b.missing, len(left))
	return b
}

// disputing finds a subgraph that could as well have given a value, and in which that cannot be of some type. Subgraphs that share
// a field must give the same for it, so what is selected of such a value would otherwise depend on the plan.
func (p *planner) disputing(t *compose.Type, at place) int {
	for _, peer := range at.peers {
		local := p.Graph.Type(at.local.Name).In[peer]
		if local != nil && !slices.Contains(p.Graph.PossibleIn(peer, local), t) {
			return peer
		}
	}
	return nowhere
}

// solveStandIn solves an interface for a subgraph that has it as an object, and so cannot say which type that is.
func (p *planner) solveStandIn(set *selection.Set, at place) *Solution {
	abstract := p.Graph.Type(at.local.Name)
	s := p.site(abstract, at)
	var common []*selection.Field
	if set.Type == abstract {
		common = slices.DeleteFunc(slices.Clone(set.Own.Fields), func(field *selection.Field) bool { return !isCommon(set, field) })
	}
	longer := func(c *selection.Case) bool { return len(c.Fields) > len(common) }
	if set.Type == abstract && len(set.Cases) == len(abstract.Possible) && !longer(set.Own) && !slices.ContainsFunc(set.Cases, longer) {
		if untyped := p.solveObject(abstract, common, at); untyped.left == nil {
			untyped.Assumed = abstract
			untyped.Busy = true
			return untyped
		}
	}

	// Its own subgraph gives what it can. One that has the interface says the type, and leads to the rest.
	own := slices.DeleteFunc(common, func(field *selection.Field) bool {
		if !field.Asked() || field.Kind != selection.Served {
			return true
		}
		w := p.bestWay(s, field, nil, func(jump *approach) (int, int) { return jump.cost, 0 })
		return w == nil || w.jump != nil || w.estimate().missing > 0
	})
	rest := p.without(set, own)
	b := p.newBranch(s)
	b.coverAll(own)
	solution := p.newSolution(at)
	switch jump, then := p.retype(s, rest); {
	case jump != nil:
		b.retype(jump, then)
		solution.left = then.left
	case len(p.lost) > 0:
		b.fail(selection.TypenameKey, selection.Obsolete(abstract.Name, "no subgraph can say any longer which type of %s this is", abstract.Name))
	default:
		b.missing++
		solution.left = rest
	}
	b.finish()
	solution.add(b.Branch, b.estimate)
	return solution
}

// isCommon reports whether a field of an interface is wanted alike of each of its types.
func isCommon(set *selection.Set, field *selection.Field) bool {
	alike := func(other *selection.Field) bool {
		return other.Key == field.Key && other.Sub == field.Sub && other.Asked() == field.Asked()
	}
	return field.Kind != selection.Typename && !slices.ContainsFunc(set.Cases, func(c *selection.Case) bool { return !slices.ContainsFunc(c.Fields, alike) })
}

func (p *planner) without(set *selection.Set, fields []*selection.Field) *selection.Set {
	cut := func(c *selection.Case) *selection.Case {
		return &selection.Case{Type: c.Type, Fields: slices.DeleteFunc(slices.Clone(c.Fields), func(field *selection.Field) bool {
			return slices.ContainsFunc(fields, func(other *selection.Field) bool { return other.Key == field.Key })
		})}
	}
	return p.Set(set.Type, cut(set.Own), query.Map(set.Cases, cut))
}

// typers lists the ways to the subgraphs that have the site's interface as one, and so know an object's type.
func (p *planner) typers(s *site) (found []*approach) {
	for _, i := range s.of.Holders() {
		if local := s.of.In[i]; !local.InterfaceObject {
			if jump := p.approach(s, i, local, nil); jump != nil {
				found = append(found, jump)
			}
		}
	}
	return found
}

func (p *planner) retype(s *site, set *selection.Set) (best *approach, then *Solution) {
	rank := func(jump *approach, solution *Solution) []int {
		return []int{solution.missing, plus(jump.cost, solution.cost)}
	}
	for _, jump := range p.typers(s) {
		solution := p.solve(set, place{subgraph: jump.subgraph, local: jump.local})
		if solution != nil && (best == nil || slices.Compare(rank(jump, solution), rank(best, then)) < 0) {
			best, then = jump, solution
		}
	}
	return best, then
}
