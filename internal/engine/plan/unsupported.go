package plan

import (
	"slices"

	"qis/query"
)

// refuseUndelegated fails the nest that is being planned if the gateway is left with a comparison that only a source can make.
// It is the last word, so a path through the planner that knows nothing of such comparisons cannot give a wrong answer.
func (p *planner) refuseUndelegated(op Op) {
	switch op := op.(type) {
	case *Local:
		p.refuseInNode(op)
	case *Join:
		p.refuseIn(op.Residual)
		p.refuseIn(op.BuildKeys...)
		p.refuseIn(op.ProbeKeys...)
	case *Keys:
		p.refuseIn(op.Keys...)
	case *Index:
		p.refuseIn(op.Residual)
		p.refuseIn(op.Keys...)
		p.refuseIn(op.OuterKeys...)
	}
	for _, step := range stepsOf(op) {
		p.refuseUndelegated(step)
	}
}

func (p *planner) refuseInNode(local *Local) {
	p.refuseIn(query.Exprs(local.Node)...)
	var grouped []query.Expr
	switch n := local.Node.(type) {
	case *query.Window:
		grouped = slices.Clip(n.Partition)
	case *query.Limit:
		grouped = n.Per
	case *query.SetOp:
		if n.Kind != query.Union || !n.All {
			grouped = query.AsExprs(n.Columns)
		}
	case *query.Aggregate:
		for _, key := range n.Keys {
			if local.Ranks[key.Slot] == nil {
				grouped = append(grouped, key)
			}
		}
	}
	for _, key := range slices.Concat(query.OrdersOf(local.Node)...) {
		p.refuseOrder(key.As)
	}
	for _, call := range query.CallsOf(local.Node) {
		p.refuseOrder(call.As)
		if call.Distinct {
			grouped = append(grouped, call.Arg)
		}
	}
	for _, rank := range local.Ranks {
		p.refuseIn(rank)
	}
	if len(grouped) > 0 {
		p.comparisons.Learn(local.Node)
	}
	for _, e := range grouped {
		if as := p.comparisons.Of(e); as.GroupingNeedsSource() {
			p.fail(unsupported(as))
		}
	}
}

func (p *planner) refuseOrder(as *query.Comparison) {
	if as != nil && as.OrderNeedsSource() {
		p.fail(unsupported(*as))
	}
}

// refuseIn leaves out subqueries, which have steps of their own.
func (p *planner) refuseIn(exprs ...query.Expr) {
	for _, e := range exprs {
		query.Inspect(e, func(part query.Expr) {
			if asCall(part, query.OpSearch, query.OpRelevance) != nil {
				p.fail(query.Errorf(query.Unsupported, "only its source can search a column for words, and it cannot run this part of the query"))
			}
			if call, ok := part.(*query.Call); ok && call.NeedsSource() {
				p.fail(unsupported(p.comparisons.Of(call.Args...)))
			}
		})
	}
}

// unsupported names no column, since the caller may not be allowed to know of it.
func unsupported(as query.Comparison) *query.Error {
	const instead = "cast them to text in SQL to compare that instead"
	switch {
	case as.Native() && as.Unordered:
		return query.Errorf(query.Unsupported, "values of type %s cannot be compared in this way: %s", as.ComparedAs, instead)
	case as.Native() && as.Source == "":
		return query.Errorf(query.Unsupported, "values of type %s from several sources cannot be compared with each other: %s", as.ComparedAs, instead)
	case as.Native():
		return query.Errorf(query.Unsupported, "only source %s can compare values of type %s, and it cannot run this part of the query: %s",
			as.Source, as.ComparedAs, instead)
	}
	return query.Errorf(query.Unsupported, "only source %s can compare text by its collation, and it cannot run this part of the query: "+
		"`collation: binary` on the source orders its text by code point", as.Source)
}
