package plan

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

// limitInputs has each input of a union that the gateway runs give no more rows than a limit above it can keep.
// It is the limit as it was where there is no such union.
func (p *planner) limitInputs(n *query.Limit) *query.Limit {
	rows := n.Input
	var order []query.SortKey
	if sort, ok := rows.(*query.Sort); ok {
		rows, order = sort.Input, sort.Keys
	}
	union, ok := rows.(*query.SetOp)
	most := mostKept(n)
	if !ok || union.Kind != query.Union || !union.All || most == nil {
		return n
	}
	limited := *union
	limited.Inputs = slices.Clone(union.Inputs)
	for i, input := range union.Inputs {
		keys := slices.Clone(order)
		for j, key := range keys {
			keys[j].Expr = rebind([]query.Expr{key.Expr}, inputColumns(union, input))[0]
		}
		first := &query.Limit{Input: sorted(input.Node, keys), Count: most}
		if p.pushable(first, input.Columns...) {
			limited.Inputs[i].Node = first
		}
	}
	return &query.Limit{Input: sorted(&limited, order), Count: n.Count, Offset: n.Offset}
}

// mostKept is the number of rows that a limit reads at most, or nil.
func mostKept(n *query.Limit) query.Expr {
	switch {
	case n.Count == nil, len(n.Per) > 0:
		return nil
	case n.Offset == nil:
		return n.Count
	}
	// The sum of two Ints is always a BigInt. Larger amounts are no limit worth sending.
	small := func(e query.Expr) query.Expr {
		return query.Cast(query.Apply(query.OpConvert, catalog.Int.Type(), e), catalog.BigInt.Type())
	}
	offset := query.Apply(query.OpCoalesce, n.Offset.Type(), n.Offset, query.Literal(n.Offset.Type(), "0"))
	return query.Apply(query.OpAdd, catalog.BigInt.Type(), small(n.Count), small(offset))
}
