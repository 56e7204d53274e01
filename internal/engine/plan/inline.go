package plan

import (
	"qis/query"
)

// inline takes Projects out of a tree and puts their expressions where they are read. A column
// that only the gateway can compute then no longer stands between a source and a sort, limit or join.
func (p *planner) inline(n query.Node) query.Node {
	switch n := n.(type) {
	case *query.Project:
		input := p.inline(n.Input)
		for _, column := range n.Columns {
			p.inlined[column.Slot] = p.substitute(column.Expr)
		}
		return input
	case *query.Filter:
		if n.Rule {
			input := p.inline(n.Input)
			return &query.Filter{Input: input, Cond: ruleOver(n.Cond, p.substitute), Rule: true}
		}
	case *query.Aggregate:
		return query.Rebuild(n, func(input query.Node) query.Node { return p.restore(p.inline(input), n.Keys) }, p.substitute)
	case *query.SetOp:
		next := 0
		return query.Rebuild(n, func(input query.Node) query.Node {
			next++
			return p.restore(p.inline(input), n.Inputs[next-1].Columns)
		}, p.substitute)
	case *query.Join:
		left, right := p.inlineSide(n.Left, n.Kind == query.FullJoin), p.inlineSide(n.Right, n.Kind != query.InnerJoin)
		return &query.Join{Kind: n.Kind, Left: left, Right: right, On: p.substitute(n.On)}
	case *query.Limit:
		checked := &query.Limit{Input: n.Input, Count: checkRowCount(n.Count), Offset: checkRowCount(n.Offset), Per: n.Per}
		return query.Rebuild(checked, p.inline, p.substitute)
	}
	return query.Rebuild(n, p.inline, p.substitute)
}

// inlineSide keeps below an outer join the columns that would not be null in an unmatched row.
func (p *planner) inlineSide(side query.Node, nullable bool) query.Node {
	inlined := p.inline(side)
	if !nullable {
		return inlined
	}
	_, keep := partition(query.Outputs(side), func(ref query.Ref) bool { return nullWithRow(p.substitute(ref)) })
	return p.restore(inlined, keep)
}

// nullWithRow reports whether e is sure to be null in a row of nulls.
func nullWithRow(e query.Expr) bool {
	switch e := e.(type) {
	case query.Ref:
		return true
	case *query.Const:
		return e.Value == nil
	}
	call := asCall(e, query.OpCast, query.OpConvert)
	return call != nil && nullWithRow(call.Args[0])
}

// restore computes again, on top of n, those of refs that were inlined.
func (p *planner) restore(n query.Node, refs []query.Ref) query.Node {
	var columns []query.Computed
	for _, ref := range refs {
		if e, ok := p.inlined[ref.Slot]; ok {
			columns = append(columns, query.Computed{Ref: ref, Expr: e})
			delete(p.inlined, ref.Slot)
		}
	}
	return withColumns(n, columns)
}

func (p *planner) substitute(e query.Expr) query.Expr {
	return query.Replace(e, func(part query.Expr) query.Expr {
		switch part := part.(type) {
		case query.Ref:
			return p.inlined[part.Slot]
		case *query.Exists:
			return &query.Exists{Query: p.inline(part.Query)}
		case *query.Call:
			if part.Op.Operator().Validator != "" {
				return checkPattern(part.MapArgs(p.substitute))
			}
		}
		return nil
	})
}

// checkRowCount has the gateway refuse a negative count, which each source would treat in its own way.
func checkRowCount(count query.Expr) query.Expr {
	if constant, ok := count.(*query.Const); count == nil || (ok && constant.Value.Int64() >= 0) {
		return count
	}
	return query.Apply(query.OpRowCount, count.Type(), count)
}

// checkPattern has the gateway check a pattern up front, if it is the same for every row.
// A source would fail only on the rows that match up to the mistake, and so tell of them.
func checkPattern(e query.Expr) query.Expr {
	call, ok := e.(*query.Call)
	if !ok || call.Op.Operator().Validator == "" || !query.RowIndependent(call.Args[1]) {
		return e
	}
	if _, isParam := call.Args[1].(query.Param); !isParam && call.Risk() == query.NeverFails {
		return e
	}
	return withOperand(call, 1, query.Apply(call.Op.Operator().Validator, text, call.Args[1]))
}
