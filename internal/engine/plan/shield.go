package plan

import (
	"slices"

	"qis/query"
)

// A rule on a view stands above the view's tree, where an error or a notice would come before it, and so tell of a
// hidden row. The rule therefore sinks below all that can give one. Where it cannot, they wait for it: see deferral.

// shield puts the rules of one tree in their places.
type shield struct {
	*planner
	checks []check
}

// shielded gives an inlined tree in which no row that a rule hides causes an error or a notice, with the checks that this needs.
func (p *planner) shielded(tree query.Node) (query.Node, []check) {
	s := &shield{planner: p}
	tree = s.tree(tree)
	return tree, s.checks
}

func (s *shield) tree(n query.Node) query.Node { return s.rules(s.subqueries(n)) }

func (s *shield) subqueries(n query.Node) query.Node {
	return query.Rebuild(n, s.subqueries, func(e query.Expr) query.Expr { return changeSubqueries(e, s.tree) })
}

func (s *shield) rules(n query.Node) query.Node {
	if filter, ok := n.(*query.Filter); ok && filter.Rule {
		return s.sink(n, nil)
	}
	return query.Rebuild(n, s.rules, query.Keep)
}

// sink filters n by rules, of which the innermost is first.
func (s *shield) sink(n query.Node, rules []query.Expr) query.Node {
	if filter, ok := n.(*query.Filter); ok && filter.Rule {
		return s.sink(filter.Input, slices.Concat([]query.Expr{filter.Cond}, rules))
	}
	if !s.troubled(n, rules) {
		return underRules(n, rules)
	}
	below := func(input query.Node) query.Node { return s.sink(input, rules) }
	switch n := n.(type) {
	case *query.Filter:
		// The rules now meet rows that the view leaves out, and must not fail on those.
		rules = query.Map(rules, func(rule query.Expr) query.Expr { return eachPart(rule, tried) })
		return query.Rebuild(n, below, query.Keep)
	case *query.Sort:
		return query.Rebuild(n, below, query.Keep)
	case *query.Project:
		return &query.Project{Input: s.sink(n.Input, rulesOver(rules, n.Columns)), Columns: n.Columns}
	case *query.SetOp:
		sunk := *n
		sunk.Inputs = slices.Clone(n.Inputs)
		for i, input := range n.Inputs {
			sunk.Inputs[i].Node = s.sink(input.Node, rulesOver(rules, inputColumns(n, input)))
		}
		return &sunk
	case *query.Aggregate, *query.Window, *query.Limit:
		if passes(query.And(rules...), n) {
			return query.Rebuild(n, below, query.Keep)
		}
	}
	return s.deferred(n, rules)
}

func underRules(n query.Node, rules []query.Expr) query.Node {
	for _, rule := range rules {
		n = &query.Filter{Input: n, Cond: rule, Rule: true}
	}
	return n
}

func rulesOver(rules []query.Expr, columns []query.Computed) []query.Expr {
	writeOut := func(e query.Expr) query.Expr { return rebind([]query.Expr{e}, columns)[0] }
	return query.Map(rules, func(rule query.Expr) query.Expr { return ruleOver(rule, writeOut) })
}

// ruleOver writes out the computed columns that a rule reads. A row for which one of them fails is hidden.
func ruleOver(rule query.Expr, writeOut func(query.Expr) query.Expr) query.Expr {
	return eachPart(rule, func(part query.Expr) query.Expr {
		written := query.Rewrite(writeOut(part), func(e query.Expr) query.Expr {
			if asCall(e, query.OpConvert) != nil {
				return quiet(e)
			}
			return e
		})
		if slices.ContainsFunc(query.Reads(part), func(column query.Ref) bool { return fallible(writeOut(column)) }) {
			return query.Apply(query.OpTry, part.Type(), written)
		}
		return written
	})
}

// troubled reports whether working out the rows of n can give an error or a notice before rules have been tested.
func (s *shield) troubled(n query.Node, rules []query.Expr) bool {
	if _, table := n.(*query.Scan); table {
		return false
	}
	lossy := slices.ContainsFunc(query.Scans(n), func(scan *query.Scan) bool {
		return slices.ContainsFunc(scan.Columns, func(c query.ScanColumn) bool { return c.Def.Lossy })
	})
	// A source that runs it all sends no cell of a hidden row.
	return treeFails(n) || treeConverts(n) || lossy && !s.pushable(pushDown(n, rules...))
}

// treeFails reports whether some rows can make a tree fail.
func treeFails(tree query.Node) (fails bool) {
	query.Walk(tree, func(n query.Node) {
		fails = fails || aggregateRisk(n) > query.FailsOnSize || slices.ContainsFunc(query.Exprs(n), fallible)
	})
	return fails
}

// fallible reports whether e, apart from its subqueries, can fail on some rows and not on others.
// It is for views and rules, which no caller writes, so a failure on size does not count.
func fallible(e query.Expr) bool {
	call, ok := e.(*query.Call)
	if !ok || call.Op == query.OpTry || len(query.Reads(e)) == 0 {
		return false
	}
	return call.Risk() > query.FailsOnSize || slices.ContainsFunc(call.Args, fallible)
}
