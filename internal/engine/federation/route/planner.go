package route

import (
	"math"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/selection"
	"qis/query"
)

// maxSteps bounds the work on one plan. Real operations take some hundreds.
const maxSteps = 500_000

// What a fetch from a subgraph that is down costs, and a field that fails, beside 1 for any other fetch.
const (
	downCost   = 1 << 10
	failedCost = 1 << 20
)

type planner struct {
	*selection.Builder
	// down and writable say so of each subgraph. Either may be short.
	down, writable []bool
	// lost is nil at first. If that leaves fields without a plan, it holds those that composition has found out of reach.
	lost map[string]bool

	sites      map[siteKey]*site
	solutions  map[solutionKey]*memo[*Solution]
	approaches map[approachKey]*memo[*approach]
	obtained   map[obtainKey]*memo[[]*way]
	sizes      map[*selection.Set]int
	lastID     int32
	steps      int
	// open counts the results that are being worked out, and lowest is the first of them that a later one has asked for.
	open, lowest int
}

func newPlanner(builder *selection.Builder) *planner {
	return &planner{
		Builder: builder, sites: map[siteKey]*site{}, solutions: map[solutionKey]*memo[*Solution]{},
		approaches: map[approachKey]*memo[*approach]{}, obtained: map[obtainKey]*memo[[]*way]{},
		sizes: map[*selection.Set]int{}, lowest: math.MaxInt,
	}
}

// New plans an operation. It keeps away from the subgraphs that are down wherever another can give a field.
func New(operation *selection.Operation, down []bool) (*Plan, *query.Error) {
	plan, missing, err := attempt(operation, down, nil)
	if missing != nil && len(operation.API.Unreachable) > 0 {
		plan, missing, err = attempt(operation, down, operation.API.Unreachable)
	}
	if missing != nil {
		return nil, selection.Obsolete(missing.Binding.String(), "no subgraph can give %s where it is selected", missing.Binding)
	}
	return plan, err
}

func attempt(operation *selection.Operation, down []bool, lost map[string]bool) (_ *Plan, missing *selection.Field, _ *query.Error) {
	p := newPlanner(operation.Builder.Fork())
	p.down = down
	p.writable = operation.API.Writable
	p.lost = lost
	root := operation.Root
	stages := [][]*selection.Field{root.Own.Fields}
	if operation.Kind == ast.Mutation && !slices.ContainsFunc(root.Own.Fields, isTabled) {
		stages = slices.Collect(slices.Chunk(root.Own.Fields, 1))
	}
	plan := &Plan{Operation: operation}
	for _, fields := range stages {
		stage := p.solveObject(root.Type, fields, place{subgraph: nowhere})
		if p.steps > maxSteps {
			return nil, nil, query.Errorf(query.LimitExceeded, "the operation has too many ways through the subgraphs to be planned: split it")
		}
		if stage.left != nil {
			return nil, firstLeft(stage.left), nil
		}
		plan.Stages = append(plan.Stages, stage)
	}
	newPrinter(p, plan).print()
	return plan, nil, nil
}

func isTabled(f *selection.Field) bool { return f.Kind == selection.Tabled }

// firstLeft is the innermost field of a client's that a set starts with.
func firstLeft(set *selection.Set) *selection.Field {
	for _, c := range append(slices.Clip(set.Cases), set.Own) {
		for _, field := range c.Fields {
			if field.Sub != nil {
				if inner := firstLeft(field.Sub); inner != nil {
					return inner
				}
			}
			if field.Binding != nil && field.Asked() {
				return field
			}
		}
	}
	return nil
}

// memo is a result that is known, or is being worked out at some depth.
type memo[V any] struct {
	value V
	open  bool
	depth int
}

// remember works a result out once. One that depends on itself, as a key may on a field that needs the key, gets the zero value
// for itself. What was worked out under that assumption is not kept, since it may be otherwise when it is asked for first.
func remember[K comparable, V any](p *planner, known map[K]*memo[V], key K, work func() V) (zero V) {
	if m := known[key]; m != nil {
		if m.open {
			p.lowest = min(p.lowest, m.depth)
		}
		return m.value
	}
	if p.steps++; p.steps > maxSteps {
		return zero
	}
	m := &memo[V]{open: true, depth: p.open}
	known[key] = m
	outer := p.lowest
	p.lowest = math.MaxInt
	p.open++
	m.value = work()
	p.open--
	m.open = false
	if p.lowest < m.depth {
		delete(known, key)
		outer = min(outer, p.lowest)
	}
	p.lowest = outer
	return m.value
}

func (p *planner) price(subgraph int) int {
	if subgraph >= 0 && subgraph < len(p.down) && p.down[subgraph] {
		return downCost
	}
	return 1
}

// plus adds counts, which shared selections could otherwise make overflow.
func plus(a, b int) int { return min(a+b, math.MaxInt32) }

func (p *planner) newSolution(at place) *Solution {
	p.lastID++
	return &Solution{ID: p.lastID, at: at}
}

// add makes a branch part of a solution.
func (s *Solution) add(b *Branch, e estimate) {
	s.Branches = append(s.Branches, b)
	if s.Typed {
		s.byType[b.Type.ID] = b
	}
	s.cost = plus(s.cost, e.cost)
	s.depth = max(s.depth, e.depth)
	s.missing = plus(s.missing, e.missing)
	s.later = plus(s.later, e.later)
	s.Busy = s.Busy || len(b.Jumps)+len(b.Failed) > 0 || slices.ContainsFunc(b.Picks, func(pick *Pick) bool { return pick.Sub != nil && pick.Sub.Busy })
}

// holding is the solution for an object to which an answer has added some fields.
func (p *planner) holding(t *compose.Type, at place, picks []*Pick) *Solution {
	var e estimate
	for _, pick := range picks {
		if pick.Sub != nil {
			e.cost = plus(e.cost, pick.Sub.cost)
			e.depth = max(e.depth, pick.Sub.depth)
			e.later = plus(e.later, pick.Sub.later)
		}
	}
	s := p.newSolution(at)
	s.add(&Branch{Type: t, Picks: picks}, e)
	return s
}
