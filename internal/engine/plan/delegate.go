package plan

import (
	"maps"
	"slices"

	"qis/catalog"
	"qis/query"
)

// The gateway cannot compare intervals, or order text by a database's collation. Where a step that does so must run in the
// gateway, the source computes that part as one more column of the rows that the step reads: the result of a condition,
// or a rank to sort or group by.

// maxDelegated bounds the columns that one plan asks of sources in this way.
const maxDelegated = 2000

// delegation rewrites one step, and adds the columns that it needs to the step's inputs.
type delegation struct {
	*planner
	inputs []query.Node
}

// delegate gives the node for the gateway to run, and its Local.Ranks. What cannot be delegated stays, for refuseUndelegated.
func (p *planner) delegate(n query.Node) (query.Node, map[query.Slot]query.Expr) {
	d := &delegation{p, query.Inputs(n)}
	if join, ok := n.(*query.Join); ok {
		on := p.delegateJoin(join.Kind, d.inputs, query.Conjuncts(join.On))
		return &query.Join{Kind: join.Kind, Left: d.inputs[0], Right: d.inputs[1], On: query.And(on...)}, nil
	}
	// A source that has declined the very step that was made for it would be asked without end.
	if len(d.inputs) != 1 || p.isDelegated(n) && p.pushable(n) {
		return n, nil
	}
	var ranks map[query.Slot]query.Expr
	n = query.Rebuild(n, query.Keep, d.expr)
	// Rebuild has copied the slices that are changed here.
	for _, keys := range query.OrdersOf(n) {
		for i, key := range keys {
			if key.As != nil && key.As.OrderNeedsSource() {
				keys[i] = query.SortKey{Expr: d.rank(key.Expr, *key.As), Desc: key.Desc, NullsFirst: key.NullsFirst}
			}
		}
	}
	switch n := n.(type) {
	case *query.Limit:
		n.Per = query.Map(n.Per, d.grouped)
	case *query.Window:
		n.Partition = query.Map(n.Partition, d.grouped)
		ranks = d.ranks(nil, n.Calls)
	case *query.Aggregate:
		ranks = d.ranks(n.Keys, n.Calls)
	}
	return query.Rebuild(n, func(query.Node) query.Node { return d.inputs[0] }, query.Keep), ranks
}

// exprsOf lists all that a delegated node evaluates.
func exprsOf(n query.Node, ranks map[query.Slot]query.Expr) []query.Expr {
	exprs := query.Exprs(n)
	for _, slot := range slices.Sorted(maps.Keys(ranks)) {
		exprs = append(exprs, ranks[slot])
	}
	return exprs
}

// ranks may change the calls.
func (d *delegation) ranks(keys []query.Ref, calls []query.AggregateCall) map[query.Slot]query.Expr {
	ranks := map[query.Slot]query.Expr{}
	for _, key := range keys {
		if by := d.grouped(key); by != query.Expr(key) {
			ranks[key.Slot] = by
		}
	}
	for i := range calls {
		switch call := &calls[i]; {
		case call.As != nil && call.As.OrderNeedsSource():
			ranks[call.Slot] = d.rank(call.Arg, *call.As)
			call.As = nil
		case call.Func == query.Count && call.Distinct:
			call.Arg = d.grouped(call.Arg)
		}
	}
	return ranks
}

// grouped is what the gateway can group by in place of e.
func (d *delegation) grouped(e query.Expr) query.Expr {
	if e.Type().Kind != catalog.String {
		return e
	}
	d.comparisons.Learn(d.inputs[0])
	if as := d.comparisons.Of(e); as.GroupingNeedsSource() {
		return d.rank(e, as)
	}
	return e
}

func (d *delegation) rank(e query.Expr, as query.Comparison) query.Expr {
	rank := query.Apply(query.OpRank, catalog.BigInt.Type(), e)
	rank.As = []query.Comparison{as}
	return d.column(rank, as.Parsed)
}

// expr replaces each part of e that only a source can compute, and that reads one input, by a column of that input.
func (d *delegation) expr(e query.Expr) query.Expr {
	if !needsSource(e) {
		return e
	}
	return query.Replace(e, func(part query.Expr) query.Expr {
		switch part := part.(type) {
		case *query.Exists:
			return &query.Exists{Query: d.outerParts(part.Query)}
		case *query.Call:
			if part.NeedsSource() {
				// A rank that is in the tree already goes to another gateway, which could count the gaps in it.
				return d.column(part, part.Op == query.OpRank || part.Risk() > query.NeverFails)
			}
		}
		return nil
	})
}

// outerParts applies expr to the parts of a subquery that read nothing but the enclosing row.
func (d *delegation) outerParts(n query.Node) query.Node {
	return query.RewriteAll(n, func(part query.Expr) query.Expr {
		if call, ok := part.(*query.Call); ok && call.NeedsSource() && !query.RowIndependent(call) {
			return d.column(call, call.Risk() > query.NeverFails)
		}
		return part
	})
}

// column has a source compute a call, or else returns the call. telling says that it must not meet a row which a rule hides.
func (d *delegation) column(call *query.Call, telling bool) query.Expr {
	unordered := slices.ContainsFunc(call.As, func(as query.Comparison) bool { return as.Unordered })
	if unordered && call.Op.Operator().Compares == query.Ordering || len(d.delegated) > maxDelegated {
		return call
	}
	computed := query.Computed{Ref: d.slots.New(call.Of), Expr: call}
	d.delegated[computed.Slot] = true
	for i, input := range d.inputs {
		if !readsOnly(call, query.Outputs(input)) {
			continue
		}
		if extended := d.computeBelow(input, computed, telling); extended != nil {
			d.inputs[i] = extended
			return computed.Ref
		}
	}
	return call
}

// computeBelow gives the rows of n with one more column, which a source computes as far down as is needed. It is nil if none can.
func (p *planner) computeBelow(n query.Node, column query.Computed, telling bool) query.Node {
	here := withColumns(n, []query.Computed{column})
	if !p.Plain && p.pushable(here, column.Ref) {
		return here
	}
	hides := telling && anyMarked(query.Scans(n), p.ruled)
	lower := p.inInput(n, column.Expr, hides, func(input query.Node) query.Node { return p.computeBelow(input, column, telling) })
	switch {
	case lower != nil:
		return lower
	case p.Plain && p.pushable(here, column.Ref):
		return here
	}
	return p.lookedUp(n, column)
}

// inInput rebuilds n with a change to the input that e reads, if n passes that input's slots on. It is nil if that fails.
// hides says that n has a row rule below it, whose rows the change must not meet.
func (p *planner) inInput(n query.Node, e query.Expr, hides bool, change func(query.Node) query.Node) query.Node {
	inputs := query.Inputs(n)
	i := slices.IndexFunc(inputs, func(input query.Node) bool { return readsOnly(e, query.Outputs(input)) })
	switch n := n.(type) {
	case *query.Sort, *query.Limit, *query.Project:
	case *query.Filter:
		if hides {
			return nil
		}
	case *query.Join:
		// Where a row has no match, the new column is null like the others, whatever e makes of nulls.
		nullable := n.Kind == query.FullJoin || n.Kind == query.LeftJoin && i == 1
		if hides || nullable && !nullOnNulls(e) {
			return nil
		}
	default:
		return nil
	}
	if i < 0 {
		return nil
	}
	changed := change(inputs[i])
	if changed == nil {
		return nil
	}
	return query.Rebuild(n, func(input query.Node) query.Node {
		if input == inputs[i] {
			return changed
		}
		return input
	}, query.Keep)
}

// nullOnNulls reports whether e is sure to be null where all that it reads is.
func nullOnNulls(e query.Expr) bool {
	call, ok := e.(*query.Call)
	if !ok {
		return nullWithRow(e)
	}
	return call.Op.Operator().Nulls == query.Strict && slices.ContainsFunc(call.Args, nullOnNulls)
}

// isDelegated reports whether a source must run n even in a plain plan.
func (p *planner) isDelegated(n query.Node) bool {
	switch n := n.(type) {
	case *query.Project:
		return slices.ContainsFunc(n.Columns, func(c query.Computed) bool { return p.delegated[c.Slot] })
	case *query.Join:
		return p.isDomain(n.Right)
	}
	return false
}

// needsSource reports whether e, or a subquery in it, has a part that only a source can compute.
func needsSource(e query.Expr) (found bool) {
	query.Inspect(e, func(part query.Expr) {
		switch part := part.(type) {
		case *query.Call:
			found = found || part.NeedsSource()
		case *query.Exists:
			query.Walk(part.Query, func(n query.Node) { found = found || slices.ContainsFunc(query.Exprs(n), needsSource) })
		}
	})
	return found
}
