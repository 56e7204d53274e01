package trino

import (
	"slices"

	"qis/query"
)

// canPlan is false for the shapes of tree that Trino refuses. It runs a correlated subquery only as a join.
func canPlan(tree query.Node) bool {
	can := true
	query.Walk(tree, func(n query.Node) {
		var own []query.Ref
		for _, input := range query.Inputs(n) {
			own = query.AddRefs(own, query.Outputs(input)...)
		}
		for _, subquery := range query.Subqueries(query.Exprs(n)...) {
			can = can && query.HasAll(own, query.OuterReads(subquery.Query))
		}
		if join, ok := n.(*query.Join); ok && join.Kind != query.InnerJoin {
			can = can && canJoin(join)
		}
		if values, ok := n.(*query.Values); ok && len(values.Rows) > 1 { // a union, which gives all decimals one scale
			can = can && !slices.ContainsFunc(values.Columns, isDecimal)
		}
	})
	return can
}

// canJoin is false for an outer join whose ON may have a subquery: its own, a filter's of its right side, or a computed column's.
func canJoin(join *query.Join) bool {
	can := query.Subqueries(join.On) == nil
	query.Walk(join.Right, func(n query.Node) { can = can && query.Subqueries(query.Exprs(n)...) == nil })
	query.Walk(join.Left, func(n query.Node) {
		_, computes := n.(*query.Project)
		can = can && (!computes || query.Subqueries(query.Exprs(n)...) == nil)
	})
	return can
}
