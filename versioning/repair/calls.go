package repair

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

func (r *repairer) aggregate(n *query.Aggregate, mayLose bool) query.Node {
	repaired := &query.Aggregate{Input: r.node(n.Input, mayLose && (len(n.Calls) == 0 || n.Merges())), Keys: n.Keys}
	role := Group
	if len(n.Calls) == 0 {
		role = distinct
	}
	r.use(role, query.AsExprs(n.Keys)...)
	project := &query.Project{Input: repaired}
	repaired.Calls, project.Columns = r.calls(n.Calls)
	return project
}

// window lets no row go missing, since the results of the others depend on it.
func (r *repairer) window(n *query.Window) query.Node {
	bare := *n
	bare.Calls = nil
	role := Sort
	if len(n.Order) == 0 {
		role = Group
	}
	repaired := query.Rebuild(&bare, func(input query.Node) query.Node { return r.node(input, false) }, func(e query.Expr) query.Expr {
		r.use(role, e)
		return r.condition(e, false)
	}).(*query.Window)
	project := &query.Project{Input: repaired}
	repaired.Calls, project.Columns = r.calls(n.Calls)
	return project
}

// calls repairs those of an aggregate or a window. One that reads a lost column gives way to a null.
func (r *repairer) calls(calls []query.AggregateCall) (repaired []query.AggregateCall, nulls []query.Computed) {
	for _, call := range calls {
		r.provenance[call.Slot] = r.provenance.of(call.Exprs()...)
		if call.Func.Picks() {
			r.origins.add(call.Slot, call.Arg)
		}
		if call.Func == query.Min || call.Func == query.Max {
			r.askOfOrder(call.Arg)
		}
		for _, key := range call.Order {
			r.askOfOrder(key.Expr)
		}
		lost := slices.ContainsFunc(r.provenance[call.Slot], Use.Lost)
		call = call.MapExprs(func(e query.Expr) query.Expr { return r.condition(e, false) })
		switch {
		case call.Func == query.Only:
			r.use(Compare, call.Arg) // what is done with a subquery's value is not known here
		case lost:
			nulls = append(nulls, query.Computed{Ref: call.Ref, Expr: query.Null(call.Of)})
			call = query.AggregateCall{Ref: r.slots.New(catalog.BigInt.Type()), Func: query.Count}
		}
		repaired = append(repaired, call)
	}
	return repaired, nulls
}
