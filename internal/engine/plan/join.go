package plan

import (
	"slices"

	"qis/query"
)

// join plans a join that no one source takes.
func (p *planner) join(n *query.Join, need []query.Ref) Op {
	need = query.AddRefs(need, query.Reads(n.On)...)
	if n.Kind != query.InnerJoin {
		sides := query.Inputs(n)
		on := p.delegateJoin(n.Kind, sides, query.Conjuncts(n.On))
		need = query.AddRefs(need, query.Reads(on...)...)
		return p.hashJoin(n.Kind, p.op(sides[0], need), query.Outputs(sides[0]), sides[1], on, need)
	}
	inputs, conditions := p.flatten(n)
	inputs, conditions = p.regroup(inputs, conditions)
	conditions = p.delegateJoin(n.Kind, inputs, conditions)
	need = query.AddRefs(need, query.Reads(conditions...)...)
	var whole func(first int) Op
	if len(inputs) == 2 && streams(inputs[0]) && streams(inputs[1]) {
		whole = func(first int) Op {
			build, probe := inputs[first], inputs[1-first]
			join := newJoin(query.InnerJoin, query.Outputs(build), query.Outputs(probe), conditions, need)
			join.Build, join.Probe = p.op(build, need), p.op(probe, need)
			return p.afterIndexes(join, conditions...)
		}
	}
	return p.choose(inputs, func(first int) Op { return p.chain(inputs, first, conditions, need) }, whole)
}

// flatten lists the inputs and conditions of a run of inner joins, whose order is ours to choose.
func (p *planner) flatten(n *query.Join) (inputs []query.Node, conditions []query.Expr) {
	for _, side := range query.Inputs(n) {
		join, ok := side.(*query.Join)
		if !ok || join.Kind != query.InnerJoin || p.pushable(join) {
			inputs = append(inputs, side)
			continue
		}
		moreInputs, moreConditions := p.flatten(join)
		inputs, conditions = append(inputs, moreInputs...), append(conditions, moreConditions...)
	}
	return inputs, append(conditions, query.Conjuncts(n.On)...)
}

// regroup joins at their source the inputs that belong together, however far apart they were written.
func (p *planner) regroup(inputs []query.Node, conditions []query.Expr) ([]query.Node, []query.Expr) {
	for i, left := range inputs {
		for j, right := range inputs[:i] {
			on, rest := partition(conditions, func(condition query.Expr) bool {
				join := &query.Join{Left: left, Right: right, On: condition}
				return readsOnly(condition, query.Outputs(join)) && p.pushable(join)
			})
			if join := (&query.Join{Left: right, Right: left, On: query.And(on...)}); len(on) > 0 && p.pushable(join) {
				merged := slices.Delete(slices.Clone(inputs), i, i+1)
				merged[j] = join
				return p.regroup(merged, rest)
			}
		}
	}
	return inputs, conditions
}

// chain joins inputs one after another from the first, each restricted to the keys found so far.
func (p *planner) chain(inputs []query.Node, first int, conditions []query.Expr, need []query.Ref) Op {
	joined := query.Outputs(inputs[first])
	// An input that regroup has made can have conditions left that its source would not take.
	own, conditions := partition(conditions, func(condition query.Expr) bool { return readsOnly(condition, joined) })
	op := p.op(query.Where(inputs[first], own...), need)
	waiting := slices.Delete(slices.Clone(inputs), first, first+1)
	for len(waiting) > 0 {
		i := nextInput(waiting, joined, conditions)
		next, both := waiting[i], slices.Concat(joined, query.Outputs(waiting[i]))
		var on []query.Expr
		on, conditions = partition(conditions, func(condition query.Expr) bool { return readsOnly(condition, both) })
		op = p.hashJoin(query.InnerJoin, op, joined, next, on, need)
		joined, waiting = both, slices.Delete(waiting, i, i+1)
	}
	return op
}

// nextInput prefers an input that keys lead to, and among those one whose filter may shrink the result.
func nextInput(waiting []query.Node, joined []query.Ref, conditions []query.Expr) int {
	best, bestScore := 0, -1
	for i, input := range waiting {
		score := 0
		if keys, _, _ := splitKeys(conditions, joined, query.Outputs(input)); len(keys) > 0 {
			score += 2
		}
		if filtered(input) {
			score++
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

func newJoin(kind query.JoinKind, built, probed []query.Ref, on []query.Expr, need []query.Ref) *Join {
	buildKeys, probeKeys, residual := splitKeys(on, built, probed)
	return &Join{
		BuildColumns: within(need, built), ProbeColumns: within(need, probed),
		BuildKeys: buildKeys, ProbeKeys: probeKeys, Residual: query.And(residual...),
		KeepBuild: kind != query.InnerJoin, KeepProbe: kind == query.FullJoin,
	}
}

func (p *planner) hashJoin(kind query.JoinKind, build Op, built []query.Ref, probe query.Node, on []query.Expr, need []query.Ref) Op {
	join := newJoin(kind, built, query.Outputs(probe), on, need)
	ofLists := slices.ContainsFunc(join.ProbeKeys, func(key query.Expr) bool { return key.Type().List }) // no source takes a set of them
	if !join.KeepProbe && !ofLists {
		var matches query.Expr
		matches, join.Sets = p.inKeySets(join.ProbeKeys, join.BuildKeys)
		probe = pushDown(probe, matches)
	}
	join.Build, join.Probe = build, p.op(probe, need)
	return p.afterIndexes(join, on...)
}

// splitKeys finds the conditions that equate something of one side with something of the other, exactly.
func splitKeys(conditions []query.Expr, left, right []query.Ref) (leftKeys, rightKeys, rest []query.Expr) {
	of := func(e query.Expr, side []query.Ref) bool { return readsAny(e, side) && readsOnly(e, side) }
	for _, condition := range conditions {
		switch eq := asCall(condition, query.OpEq); {
		case eq != nil && eq.NeedsSource():
			rest = append(rest, condition)
		case eq != nil && of(eq.Args[0], left) && of(eq.Args[1], right):
			leftKeys, rightKeys = append(leftKeys, eq.Args[0]), append(rightKeys, eq.Args[1])
		case eq != nil && of(eq.Args[1], left) && of(eq.Args[0], right):
			leftKeys, rightKeys = append(leftKeys, eq.Args[1]), append(rightKeys, eq.Args[0])
		default:
			rest = append(rest, condition)
		}
	}
	return leftKeys, rightKeys, rest
}
