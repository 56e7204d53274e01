package plan

import (
	"qis/catalog"
	"qis/query"
)

// averagesBySums has the source sum and count, and leaves only the division to the gateway. It is for a source
// that rounds an average its own way, and would otherwise send every row. It is nil where that does not help.
func (p *planner) averagesBySums(n *query.Aggregate) query.Node {
	averages, calls := partition(n.Calls, func(call query.AggregateCall) bool { return call.Func == query.Avg && call.Of == decimal })
	if len(averages) == 0 {
		return nil
	}
	var quotients []query.Computed
	for _, average := range averages {
		sum := query.AggregateCall{Ref: p.slots.New(decimal), Func: query.Sum, Arg: query.Cast(average.Arg, decimal), Distinct: average.Distinct}
		count := query.AggregateCall{Ref: p.slots.New(catalog.BigInt.Type()), Func: query.Count, Arg: average.Arg, Distinct: average.Distinct}
		calls = append(calls, sum, count)
		quotients = append(quotients, query.Computed{Ref: average.Ref, Expr: query.Apply(query.OpDiv, decimal, sum.Ref, query.Cast(count.Ref, decimal))})
	}
	sums := &query.Aggregate{Input: n.Input, Keys: n.Keys, Calls: calls}
	if !p.pushable(sums, query.Outputs(sums)...) {
		return nil
	}
	return &query.Project{Input: sums, Columns: quotients}
}
