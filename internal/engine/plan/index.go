package plan

import (
	"slices"

	"qis/query"
)

// afterIndexes runs op after the steps that let the gateway evaluate the subqueries in exprs.
func (p *planner) afterIndexes(op Op, exprs ...query.Expr) Op {
	var steps Sequence
	p.indexAll(exprs, &steps)
	if len(steps) == 0 {
		return op
	}
	return append(steps, op)
}

func (p *planner) indexAll(exprs []query.Expr, steps *Sequence) {
	for _, subquery := range query.Subqueries(exprs...) {
		if value, ok := subquery.Value(); ok {
			rows := p.dependent(pushDown(subquery.Query), []query.Ref{value}, steps)
			*steps = append(*steps, &Dependent{Subquery: subquery, Rows: rows})
			continue
		}
		d, ok := p.detach(subquery)
		if !ok {
			rows := p.dependent(pushDown(subquery.Query), nil, steps)
			*steps = append(*steps, &Dependent{Subquery: subquery, Rows: rows})
			continue
		}
		if len(d.keys) == 0 && len(d.residual) == 0 {
			d.rows = firstRow(d.rows)
		}
		p.index(subquery, d, nil, steps)
	}
}

func (p *planner) index(subquery *query.Exists, d detached, need []query.Ref, steps *Sequence) {
	p.indexAll(slices.Concat(d.residual, d.keys, d.outerKeys), steps)
	columns := within(query.AddRefs(need, query.Reads(d.residual...)...), query.Outputs(d.rows))
	*steps = append(*steps, &Index{
		Subquery: subquery, From: p.rows(d.rows, query.AddRefs(columns, query.Reads(d.keys...)...)),
		Columns: columns, Keys: d.keys, OuterKeys: d.outerKeys, Residual: query.And(d.residual...),
	})
}

// dependent plans a tree that runs anew for each enclosing row. It sends no statement: steps fetch
// and index, once, each part that can be detached.
func (p *planner) dependent(n query.Node, need []query.Ref, steps *Sequence) Op {
	need = within(need, query.Outputs(n))
	part := &query.Exists{Query: n}
	if len(query.OuterReads(n)) == 0 {
		p.index(part, detached{rows: n}, need, steps)
		return &Matches{Subquery: part}
	}
	if d, ok := p.detach(part); ok && !ordered(n) {
		p.index(part, d, need, steps)
		return &Matches{Subquery: part}
	}
	n, ranks := p.delegate(n)
	exprs := exprsOf(n, ranks)
	p.indexAll(exprs, steps)
	reads := query.AddRefs(need, query.Reads(exprs...)...)
	inputs := query.Map(query.Inputs(n), func(input query.Node) Op { return p.dependent(input, reads, steps) })
	if n, ok := n.(*query.Join); ok {
		join := newJoin(n.Kind, query.Outputs(n.Left), query.Outputs(n.Right), query.Conjuncts(n.On), reads)
		join.Build, join.Probe = inputs[0], inputs[1]
		return join
	}
	return &Local{Node: n, Inputs: inputs, Columns: need, Ranks: ranks}
}

// ordered reports whether the rows of n have an order, which detach would drop.
func ordered(n query.Node) bool {
	switch n := n.(type) {
	case *query.Sort:
		return true
	case *query.Filter:
		return ordered(n.Input)
	}
	return false
}
