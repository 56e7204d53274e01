package sqltext

import (
	"slices"

	"qis/query"
)

// pruner removes the columns that nothing reads, such as most of those of a subquery's *.
// It goes from the root down, so it has met every reader of a slot before it meets the definition.
type pruner struct {
	slots *query.Slots
	read  map[query.Slot]bool
}

func prune(root query.Node, outputs []query.Ref, slots *query.Slots) query.Node {
	p := pruner{slots, map[query.Slot]bool{}}
	p.keep(outputs...)
	return p.node(root)
}

func (p pruner) keep(refs ...query.Ref) {
	for _, ref := range refs {
		p.read[ref.Slot] = true
	}
}

func (p pruner) node(n query.Node) query.Node {
	switch n := n.(type) {
	case *query.Scan:
		scan := *n
		scan.Columns = only(n.Columns, func(c query.ScanColumn) bool { return p.read[c.Slot] })
		return &scan
	case *query.Window:
		window := *n
		window.Calls = only(n.Calls, func(c query.AggregateCall) bool { return p.read[c.Slot] })
		if len(window.Calls) == 0 {
			return p.node(n.Input)
		}
		return p.below(&window)
	case *query.Project:
		columns := only(n.Columns, func(c query.Computed) bool { return p.read[c.Slot] })
		if len(columns) == 0 {
			return p.node(n.Input)
		}
		return p.below(&query.Project{Input: n.Input, Columns: columns})
	case *query.Aggregate:
		p.keep(n.Keys...)
		calls := only(n.Calls, func(c query.AggregateCall) bool {
			return p.read[c.Slot] || c.Func == query.Once || c.Func == query.Only
		})
		if len(calls) == 0 && len(n.Keys) == 0 {
			// SQL has no way to ask for one group with nothing in it.
			calls = []query.AggregateCall{{Ref: p.slots.New(query.Count.Result(intType)), Func: query.Count}}
		}
		return p.below(&query.Aggregate{Input: n.Input, Keys: n.Keys, Calls: calls})
	case *query.SetOp:
		return p.below(p.setOperation(n))
	}
	return p.below(n)
}

// below prunes a node's expressions, and then its inputs.
func (p pruner) below(n query.Node) query.Node {
	n = query.Rebuild(n, query.Keep[query.Node], p.expr)
	return query.Rebuild(n, p.node, query.Keep[query.Expr])
}

func (p pruner) expr(e query.Expr) query.Expr {
	switch e := e.(type) {
	case query.Ref:
		p.keep(e)
	case *query.Call:
		return e.MapArgs(p.expr)
	case *query.Exists:
		return &query.Exists{Query: p.node(e.Query)}
	}
	return e
}

// setOperation narrows UNION ALL, to one column at the least. The other operations compare whole rows.
func (p pruner) setOperation(n *query.SetOp) *query.SetOp {
	var kept []int
	for i, ref := range n.Columns {
		if n.Kind != query.Union || !n.All || p.read[ref.Slot] {
			kept = append(kept, i)
		}
	}
	if kept == nil {
		kept = []int{0}
	}
	narrow := func(refs []query.Ref) []query.Ref { return each(kept, func(i int) query.Ref { return refs[i] }) }
	inputs := slices.Clone(n.Inputs)
	for i := range inputs {
		inputs[i].Columns = narrow(inputs[i].Columns)
		p.keep(inputs[i].Columns...)
	}
	return &query.SetOp{Kind: n.Kind, All: n.All, Inputs: inputs, Columns: narrow(n.Columns)}
}
