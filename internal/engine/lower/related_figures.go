package lower

import (
	"slices"

	"qis/internal/engine/schema"
	"qis/query"
)

// related is a grouping of the rows at the end of a way, by their parents.
type related struct {
	grouping
	// near are the keys of the parent.
	near []query.Expr
}

// relatedGroups groups the related rows that meet a filter, which need not be given.
func (r *rows) relatedGroups(name string, filter input) related {
	way := r.follow(name)
	per := r.parentOfEach(way)
	return related{way.target.groupBy(query.Where(way.target.all(), way.target.condition(filter)), per), way.near}
}

// ofParent is true of the group of the parent's own rows.
func (g related) ofParent() query.Expr {
	conditions := make([]query.Expr, len(g.near))
	for i, key := range g.near {
		test := query.Test(query.OpEq, g.Keys[i], key)
		test.CodePoint = true // parentOfEach has given the parent's own spelling
		conditions[i] = test
	}
	return query.And(conditions...)
}

// orNone gives a figure the value that it has for no rows, where the parent has no group.
func (g related) orNone(figure query.Expr) query.Expr {
	return g.replaceCalls(figure, func(call query.AggregateCall) query.Expr {
		if call.Func == query.Count {
			return query.Apply(query.OpCoalesce, call.Of, call.Ref, ofNoRows(call))
		}
		return call.Ref
	})
}

func (g related) replaceCalls(e query.Expr, by func(query.AggregateCall) query.Expr) query.Expr {
	return query.Rewrite(e, func(part query.Expr) query.Expr {
		if i := slices.IndexFunc(g.Calls, func(call query.AggregateCall) bool { return part == query.Expr(call.Ref) }); i >= 0 {
			return by(g.Calls[i])
		}
		return part
	})
}

func ofNoRows(call query.AggregateCall) query.Expr {
	if call.Func == query.Count {
		return query.Literal(call.Of, "0")
	}
	return query.Null(call.Of)
}

// byFigures lowers a condition such as `parts_aggregate: {count: {predicate: {_gt: 3}}}`. Like one on a relation, it is never null.
func (r *rows) byFigures(name string, functions input) query.Expr {
	return r.each(functions, func(function string, operand input) query.Expr {
		var filter input
		if function == schema.CountField {
			filter = operand.member("filter")
		}
		g := r.relatedGroups(name, filter)
		g.call(query.Count, nil)

		var holds query.Expr
		if function == schema.CountField {
			holds = r.comparisons(name, g.count(operand.member("arguments"), operand.member("distinct")), operand.member("predicate"))
		} else {
			holds = g.test(function, operand)
		}
		ofGroup := &query.Exists{Query: query.Where(g.Aggregate, g.ofParent(), holds)}

		// A parent with no rows has no group, and yet its count is 0.
		holdsOfNone := query.Apply(query.OpCoalesce, holds.Type(), g.replaceCalls(holds, ofNoRows), query.Bool(false))
		return query.Or(ofGroup, query.And(holdsOfNone, query.Not(r.follow(name).has(filter))))
	})
}

// orderByFigures lowers a term such as `parts_aggregate: {count: desc}`, and joins the figures to tree.
func (r *rows) orderByFigures(tree query.Node, name string, term input) (query.Node, []query.SortKey) {
	g := r.relatedGroups(name, input{})
	g.call(query.Count, nil)
	var keys []query.SortKey
	for function, operand := range r.sortTerms(term) {
		keys = append(keys, g.order(function, operand)...)
	}
	for i := range keys {
		keys[i].Expr = g.orNone(keys[i].Expr)
	}
	r.orderedAcrossSources = r.orderedAcrossSources || g.rows.source != r.source
	return &query.Join{Kind: query.LeftJoin, Left: tree, Right: g.Aggregate, On: g.ofParent()}, keys
}
