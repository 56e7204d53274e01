package plan

import (
	"reflect"
	"slices"

	"qis/catalog"
	"qis/query"
)

// firstByWideColumns has the source find the first rows in an order that reads widened columns. It is nil for any other.
func (p *planner) firstByWideColumns(n *query.Limit, need []query.Ref) Op {
	sort, ok := n.Input.(*query.Sort)
	if p.Plain || !ok || n.Count == nil || len(n.Per) > 0 {
		return nil
	}
	keys := slices.Clone(sort.Keys)
	var widenings []widening
	for i, key := range keys {
		if w, ok := wideningOf(key.Expr); ok {
			keys[i].Expr = query.Apply(query.OpCase, w.column.Of, w.fits(), w.column, query.Null(w.column.Of))
			widenings = append(widenings, w)
		}
	}
	if widenings == nil {
		return nil
	}
	runs := []query.Node{&query.Sort{Input: sort.Input, Keys: keys}}
	if w, leads := wideningOf(sort.Keys[0].Expr); leads {
		runs = w.runs(sort.Input, keys)
	}
	if !p.allPushable(runs) {
		return nil
	}
	var steps Sequence
	for _, w := range widenings {
		steps = append(steps, p.checkSteps(check{rows: sort.Input, conversion: w.conversion})...)
	}
	for _, run := range runs {
		steps = append(steps, p.op(&query.Limit{Input: run, Count: rowsReached(n)}, need))
	}
	return &Local{Node: n, Inputs: []Op{steps}, Columns: need}
}

// rowsReached is how many rows a limit skips or keeps.
func rowsReached(n *query.Limit) query.Expr {
	if n.Offset == nil {
		return n.Count
	}
	offset := query.Apply(query.OpCoalesce, n.Offset.Type(), n.Offset, query.Literal(n.Offset.Type(), "0"))
	return query.Apply(query.OpAdd, catalog.BigInt.Type(), n.Count, offset)
}

// runs splits an order that starts with the widening into parts that follow each other, and that an index gives in order:
// the rows whose value fits, and before or after them those that read as null.
func (w widening) runs(rows query.Node, keys []query.SortKey) []query.Node {
	first := keys[0]
	first.Expr = w.column
	rest := keys[1:]
	// A widened key breaks ties by its stored value, which tells apart only the rows that read as null.
	byItself := len(rest) > 0 && sameColumn(rows, rest[0].Expr, w.column)
	ties := rest
	if byItself {
		ties = rest[1:]
	}
	fitting := []query.Node{sorted(pushDown(w.assumingFit(rows), w.fits()), slices.Concat([]query.SortKey{first}, ties))}
	var nulls []query.Node
	switch {
	case w.column.Of.Integer() && byItself:
		nulls = w.rangesOfNulls(rows, rest)
	case w.column.Of.Integer() && len(rest) == 0:
		nulls = w.rangesOfNulls(rows, []query.SortKey{{Expr: w.column}})
	default:
		nulls = []query.Node{sorted(pushDown(rows, w.readsNull()), rest)}
	}
	if first.NullsFirst {
		return slices.Concat(nulls, fitting)
	}
	return slices.Concat(fitting, nulls)
}

// rangesOfNulls gives the rows that read as null, in an order that starts with the stored value. Asked for all
// the ranges at once, a source without statistics would walk its whole index.
func (w widening) rangesOfNulls(rows query.Node, keys []query.SortKey) []query.Node {
	misfits := w.misfits()
	ranges := []query.Expr{misfits[0], misfits[1]}
	if keys[0].Desc {
		slices.Reverse(ranges)
	}
	if keys[0].NullsFirst {
		ranges = slices.Insert(ranges, 0, isNull(w.column))
	} else {
		ranges = append(ranges, isNull(w.column))
	}
	return query.Map(ranges, func(condition query.Expr) query.Node { return sorted(pushDown(rows, condition), keys) })
}

func sorted(rows query.Node, keys []query.SortKey) query.Node {
	if len(keys) == 0 {
		return rows
	}
	return &query.Sort{Input: rows, Keys: keys}
}

// sameColumn reports whether one scan reads a column into both slots.
func sameColumn(rows query.Node, a, b query.Expr) bool {
	return slices.ContainsFunc(query.Scans(rows), func(scan *query.Scan) bool {
		i := slices.IndexFunc(scan.Columns, func(c query.ScanColumn) bool { return a == c.Ref })
		j := slices.IndexFunc(scan.Columns, func(c query.ScanColumn) bool { return b == c.Ref })
		return i >= 0 && j >= 0 && scan.Columns[i].Def.Name == scan.Columns[j].Def.Name
	})
}

// assumingFit simplifies a filter for the rows whose value fits. A cursor's condition allows for nulls,
// which hides from the source where in its index to start.
func (w widening) assumingFit(rows query.Node) query.Node {
	filter, ok := rows.(*query.Filter)
	if !ok {
		return rows
	}
	readsNull := w.readsNull()
	var conditions []query.Expr
	for _, condition := range query.Conjuncts(filter.Cond) {
		switch or := asCall(condition, query.OpOr); {
		case or == nil || len(or.Args) != 2:
			conditions = append(conditions, condition)
		case reflect.DeepEqual(or.Args[1], readsNull):
			conditions = append(conditions, or.Args[0])
		default:
			conditions = append(conditions, w.impliedBound(or), condition)
		}
	}
	return query.Where(filter.Input, conditions...)
}

// impliedBound is `column <= coalesce(value, greatest)` for `column <= value OR value IS NULL`, and otherwise true.
func (w widening) impliedBound(or *query.Call) query.Expr {
	parts := query.Conjuncts(or.Args[0])
	absent := asCall(or.Args[1], query.OpIsNull)
	if len(parts) == 0 || absent == nil || !w.column.Of.Numeric() {
		return query.Bool(true)
	}
	comparison := asCall(parts[0], query.OpLe, query.OpGe)
	value := query.Comparable(absent.Args[0], w.column.Of)
	if comparison == nil || !reflect.DeepEqual(comparison.Args, []query.Expr{w.column, value}) {
		return query.Bool(true)
	}
	limit, greatest := w.limits()
	if comparison.Op == query.OpLe {
		limit = greatest
	}
	return query.Test(comparison.Op, w.column, query.Apply(query.OpCoalesce, w.column.Of, value, limit))
}

// extremesByWideColumns has the source find each min and max of a widened column, in a statement of its own so that
// an index serves. It is nil where there is none.
func (p *planner) extremesByWideColumns(n *query.Aggregate, need []query.Ref) Op {
	needed, _ := partition(n.Calls, func(call query.AggregateCall) bool { return slices.Contains(need, call.Ref) })
	extremes, others := partition(needed, func(call query.AggregateCall) bool {
		w, widened := wideningOf(call.Arg)
		return widened && (call.Func == query.Min || call.Func == query.Max) && p.pushable(pushDown(n.Input, w.fits()))
	})
	if p.Plain || len(n.Keys) > 0 || len(extremes) == 0 {
		return nil
	}
	var figures query.Node = &query.Values{Rows: [][]query.Expr{nil}}
	if len(others) > 0 {
		figures = &query.Aggregate{Input: n.Input, Calls: others}
	}
	result := p.op(figures, need)
	known := query.Outputs(figures)
	var steps Sequence
	for _, call := range extremes {
		w, _ := wideningOf(call.Arg)
		steps = append(steps, p.checkSteps(check{rows: n.Input, conversion: w.conversion})...)
		wide := query.AggregateCall{Ref: p.slots.New(w.column.Of), Func: call.Func, Arg: w.column}
		extreme := &query.Project{
			Input:   &query.Aggregate{Input: pushDown(n.Input, w.fits()), Calls: []query.AggregateCall{wide}},
			Columns: []query.Computed{{Ref: call.Ref, Expr: query.Convert(wide.Ref, call.Of, "")}},
		}
		join := newJoin(query.InnerJoin, known, []query.Ref{call.Ref}, nil, need)
		join.Build = result
		join.Probe = p.op(extreme, need)
		result = join
		known = append(known, call.Ref)
	}
	return append(steps, result)
}
