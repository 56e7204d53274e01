package plan

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

// detached is a subquery taken apart: rows that stand alone, and how they must match the enclosing row.
type detached struct {
	rows            query.Node
	keys, outerKeys []query.Expr
	residual        []query.Expr
}

// detach is false for a subquery that reads the enclosing row from under an aggregate, limit or outer join.
// It is false too for one that stands for a value.
func (p *planner) detach(subquery *query.Exists) (detached, bool) {
	if _, isValue := subquery.Value(); isValue {
		return detached{}, false
	}
	outer := query.OuterReads(subquery.Query)
	rows, correlated := pullUp(subquery.Query, outer)
	if len(query.OuterReads(rows)) == 0 {
		rows, correlated = p.delegateMatch(rows, correlated)
	}
	d := detached{rows: rows}
	d.outerKeys, d.keys, d.residual = splitKeys(correlated, outer, query.Outputs(rows))
	return d, len(query.OuterReads(rows)) == 0
}

// within puts the subquery together again, over only the rows whose keys are in sets.
func (d detached) within(sets []int) query.Node {
	conditions := []query.Expr{inSets(d.keys, sets)}
	for i, key := range d.keys {
		conditions = append(conditions, query.Test(query.OpEq, key, d.outerKeys[i]))
	}
	return query.Where(d.rows, append(conditions, d.residual...)...)
}

// pullUp takes the conditions that read outer out of n.
func pullUp(n query.Node, outer []query.Ref) (query.Node, []query.Expr) {
	split := func(condition query.Expr) (correlated, own []query.Expr) {
		return partition(query.Conjuncts(condition), func(c query.Expr) bool { return readsAny(c, outer) })
	}
	switch n := n.(type) {
	case *query.Sort:
		return pullUp(n.Input, outer)
	case *query.Filter:
		input, below := pullUp(n.Input, outer)
		correlated, own := split(n.Cond)
		return query.Where(input, own...), append(below, correlated...)
	case *query.Join:
		if n.Kind == query.InnerJoin {
			left, fromLeft := pullUp(n.Left, outer)
			right, fromRight := pullUp(n.Right, outer)
			correlated, own := split(n.On)
			return &query.Join{Left: left, Right: right, On: query.And(own...)}, slices.Concat(fromLeft, fromRight, correlated)
		}
	}
	return n, nil
}

// rows plans a tree, after the steps that answer its subqueries on other sources.
func (p *planner) rows(n query.Node, need []query.Ref) Op {
	var steps Sequence
	n = p.extract(pushDown(n), &steps)
	return append(steps, p.op(n, need))
}

// extract replaces each subquery that a filter's source cannot run by a test against its keys, which
// steps will fetch. The source can then still filter, sort and limit.
func (p *planner) extract(n query.Node, steps *Sequence) query.Node {
	n = query.Rebuild(n, func(input query.Node) query.Node { return p.extract(input, steps) }, query.Keep)
	filter, ok := n.(*query.Filter)
	if !ok || p.Plain {
		return n
	}
	conditions := query.Conjuncts(filter.Cond)
	for i, condition := range conditions {
		conditions[i] = query.Replace(condition, func(part query.Expr) query.Expr {
			subquery, ok := part.(*query.Exists)
			if !ok {
				return nil
			}
			return p.extractSubquery(subquery, filter.Input, conditions, part == condition, steps)
		})
	}
	return query.Where(filter.Input, conditions...)
}

// extractSubquery gives the condition that stands for one subquery among the conditions on input.
// Where it is a whole condition, null may stand for false.
func (p *planner) extractSubquery(subquery *query.Exists, input query.Node, conditions []query.Expr, whole bool, steps *Sequence) query.Expr {
	source := soleSource(input)
	if d, ok := p.detach(subquery); ok && !p.readsAlone(d, source) {
		if len(d.residual) == 0 {
			test, _ := p.testKeys(d, input, conditions, whole, steps)
			return test
		}
		if len(d.keys) > 0 && (len(conditions) > 1 || filtered(input) || filtered(d.rows)) {
			// The gateway must compare the rows, but needs only those whose keys are on both sides.
			test, sets := p.testKeys(d, input, conditions, whole, steps)
			return query.And(test, &query.Exists{Query: p.extract(d.within(sets), steps)})
		}
	}
	return &query.Exists{Query: p.extract(subquery.Query, steps)}
}

// readsAlone reports whether source can run a subquery, once the subqueries inside it have been extracted.
func (p *planner) readsAlone(d detached, source string) bool {
	rows := d.rows
	if filter, ok := rows.(*query.Filter); ok {
		plain, _ := partition(query.Conjuncts(filter.Cond), func(c query.Expr) bool { return len(query.Subqueries(c)) == 0 })
		rows = query.Where(filter.Input, plain...)
	}
	converted := slices.ContainsFunc(slices.Concat(d.keys, d.outerKeys), func(key query.Expr) bool {
		return asCall(key, query.OpConvert) != nil
	})
	return soleSource(rows) == source && !converted && p.pushable(rows)
}

// testKeys gives the condition that a row's keys are among the subquery's, and the arguments that hold those.
func (p *planner) testKeys(d detached, input query.Node, conditions []query.Expr, whole bool, steps *Sequence) (query.Expr, []int) {
	if len(d.keys) == 0 {
		found := p.newParam(catalog.Boolean.Type(), false)
		*steps = append(*steps, &Keys{From: p.rows(firstRow(d.rows), nil), Sets: []int{found.Index}})
		return found, nil
	}
	test, sets := p.inKeySets(d.outerKeys, d.keys)
	available := query.Outputs(input)
	// The keys of the outer rows may go to another source only once those rows have met every rule.
	narrowing, _ := partition(conditions, func(c query.Expr) bool {
		subqueries := query.Subqueries(c)
		isRule := slices.ContainsFunc(subqueries, func(subquery *query.Exists) bool { return p.ofRule(subquery.Query) })
		return (len(subqueries) == 0 || isRule) && readsOnly(c, available)
	})
	outer := query.Where(input, narrowing...)
	if p.ofRule(d.rows) || (!filtered(outer) && !p.bounded(outer)) || !repeatable(outer) || len(query.OuterReads(outer)) > 0 || !readsOnly(test, available) {
		*steps = append(*steps, p.keys(d.rows, d.keys, sets))
	} else {
		*steps = append(*steps, p.keysFromSmallerSide(d, outer, sets))
	}
	if whole {
		return onBareColumn(test), sets
	}
	for _, key := range d.outerKeys {
		test = query.And(query.Not(isNull(key)), test)
	}
	return test, sets
}

// repeatable is false where a second reading of n could give other rows: it limits them in no order, or numbers them.
func repeatable(n query.Node) bool {
	if limit, ok := n.(*query.Limit); ok && !ordered(limit.Input) {
		return false
	}
	if _, numbers := n.(*query.Window); numbers {
		return false
	}
	return !slices.ContainsFunc(query.Inputs(n), func(input query.Node) bool { return !repeatable(input) })
}

// keysFromSmallerSide fetches the subquery's keys: all of them, or only those that the outer rows have.
func (p *planner) keysFromSmallerSide(d detached, outer query.Node, sets []int) Op {
	inner := pushDown(d.rows)
	var steps Sequence
	inner = p.extract(inner, &steps)
	return append(steps, p.choose([]query.Node{inner, outer}, func(first int) Op {
		if first == 0 {
			return p.keys(inner, d.keys, sets)
		}
		wanted, wantedSets := p.inKeySets(d.keys, d.outerKeys)
		return Sequence{p.keys(outer, d.outerKeys, wantedSets), p.keys(query.Where(inner, wanted), d.keys, sets)}
	}, nil))
}

func (p *planner) keys(rows query.Node, keys []query.Expr, sets []int) Op {
	reads := query.Reads(keys...)
	if distinct := (&query.Aggregate{Input: rows, Keys: reads}); p.pushable(distinct, reads...) {
		rows = distinct
	}
	return p.afterIndexes(&Keys{From: p.rows(rows, reads), Keys: keys, Sets: sets}, keys...)
}
