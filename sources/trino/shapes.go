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
		for _, subquery := range subqueriesOf(n) {
			can = can && len(query.AddRefs(own, query.OuterReads(subquery.Query)...)) == len(own)
		}
		if values, ok := n.(*query.Values); ok && len(values.Rows) > 1 { // a union, which gives all decimals one scale
			can = can && !slices.ContainsFunc(values.Columns, isDecimal)
		}
	})
	return can
}

func subqueriesOf(n query.Node) (all []*query.Exists) {
	for _, e := range query.Exprs(n) {
		all = append(all, query.Subqueries(e)...)
	}
	return all
}
