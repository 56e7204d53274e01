package plan

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

// An expression that fails on a hidden row, or gives a notice, tells of that row, and both the planner and
// the sources are free to evaluate conditions in any order. So where a tree has such an expression, each
// row rule goes under OFFSET 0, past which no database moves a condition. Other trees stay as they are.

// fenced gives an inlined tree the fences that it needs. keys are what its rows will be matched by.
func (p *planner) fenced(tree query.Node, keys []query.Expr) query.Node {
	ruled := false
	needed := slices.ContainsFunc(keys, func(key query.Expr) bool { return canLeak(p.substitute(key)) })
	query.Walk(tree, func(n query.Node) {
		if filter, ok := n.(*query.Filter); ok && filter.Rule {
			ruled = true
			for _, scan := range rowSources(filter) {
				p.ruled[scan.Identity()] = true
			}
			p.noteRule(filter.Cond)
		}
		needed = needed || leaksEarly(n)
	})
	if !ruled || !needed {
		return tree
	}
	return fence(tree)
}

// leaksEarly reports whether a node has an expression that can leak, and might be evaluated before a rule below it.
func leaksEarly(n query.Node) bool {
	switch n := n.(type) {
	case *query.Aggregate:
		return false
	case *query.Sort:
		return slices.ContainsFunc(n.Keys, func(key query.SortKey) bool {
			_, widened := wideningOf(key.Expr)
			return !widened && canLeak(key.Expr)
		})
	}
	return slices.ContainsFunc(query.Exprs(n), canLeak)
}

// noteRule records what the condition of a rule reads.
func (p *planner) noteRule(rule query.Expr) {
	read := query.Reads(rule)
	for _, subquery := range query.Subqueries(rule) {
		for _, scan := range query.Scans(subquery.Query) {
			p.ruleScans[scan.Identity()] = true
			read = append(read, query.Outputs(scan)...)
		}
	}
	for _, ref := range read {
		p.ruleSlots[ref.Slot] = true
	}
}

// ofRule reports whether n is, or is part of, the subquery of a rule.
func (p *planner) ofRule(n query.Node) bool { return anyMarked(rowSources(n), p.ruleScans) }

func anyMarked(scans []*query.Scan, marks map[*query.Scan]bool) bool {
	return slices.ContainsFunc(scans, func(scan *query.Scan) bool { return marks[scan.Identity()] })
}

// screen marks the fetch of a ruled table whose rows the gateway filters, since some of them may be hidden.
func (p *planner) screen(local *Local) {
	filter, ok := local.Node.(*query.Filter)
	if !ok {
		return
	}
	if fetch, ok := local.Inputs[0].(*Fetch); ok {
		fetch.Screened = anyMarked(query.Scans(filter.Input), p.ruled)
	}
}

func fence(n query.Node) query.Node {
	n = query.Rebuild(n, fence, func(e query.Expr) query.Expr { return changeSubqueries(e, fence) })
	if filter, ok := n.(*query.Filter); ok && filter.Rule {
		return &query.Limit{Input: filter, Offset: query.Literal(catalog.Int.Type(), "0"), Fence: true}
	}
	return n
}

// passesFence reports whether a condition may be evaluated along with a rule, and so be served by an index.
func passesFence(condition query.Expr) bool {
	condition = onBareColumn(condition)
	comparison := asCall(condition, query.OpEq, query.OpNe, query.OpLt, query.OpLe, query.OpGt, query.OpGe, query.OpIn)
	if comparison == nil {
		return !canLeak(condition)
	}
	// An operand that reads no row is worked out before the source is asked.
	return !slices.ContainsFunc(comparison.Args, func(arg query.Expr) bool { return canLeak(arg) && !query.RowIndependent(arg) })
}

// canLeak reports whether an expression can fail, or give a notice, on some values.
// The caller may have written it, so even a failure on size counts.
func canLeak(e query.Expr) (leaks bool) {
	switch e := e.(type) {
	case *query.Exists:
		query.Walk(e.Query, func(n query.Node) {
			leaks = leaks || aggregateRisk(n) > query.NeverFails || slices.ContainsFunc(query.Exprs(n), canLeak)
		})
	case *query.Call:
		notices := e.Op == query.OpConvert && e.Element != ""
		leaks = notices || e.Risk() > query.NeverFails || slices.ContainsFunc(e.Args, canLeak)
	}
	return leaks
}

// aggregateRisk returns the greatest risk among the aggregate functions of one node.
func aggregateRisk(n query.Node) query.Risk {
	greatest := query.NeverFails
	for _, call := range query.CallsOf(n) {
		greatest = max(greatest, call.Risk())
	}
	return greatest
}
