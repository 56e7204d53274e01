package sqltext

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

// presence is how sure a client is to get a value. Each level promises less than the one before.
type presence uint8

const (
	always presence = iota
	// nullable may be null.
	nullable
	// unshowable may also be a value, such as NaN, that coalesce passes and JSON shows as null.
	unshowable
	// unpromised depends on a column of which nothing is promised, so even a count of it may be null.
	unpromised
)

// nullability works out the presence of every slot of a tree, from the leaves up.
type nullability struct {
	*binder
	slots map[query.Slot]presence
}

func (n nullability) node(node query.Node) {
	for _, input := range query.Inputs(node) {
		n.node(input)
	}
	switch node := node.(type) {
	case *query.Scan:
		for _, c := range node.Columns {
			n.slots[c.Slot] = n.scanColumn(c.Ref)
		}
	case *query.Values:
		for _, row := range node.Rows {
			for i, ref := range node.Columns {
				n.slots[ref.Slot] = max(n.slots[ref.Slot], n.expr(row[i]))
			}
		}
	case *query.Project:
		for _, c := range node.Columns {
			n.slots[c.Slot] = n.expr(c.Expr)
		}
	case *query.Join:
		if node.Kind != query.InnerJoin {
			n.pad(node.Right)
		}
		if node.Kind == query.FullJoin {
			n.pad(node.Left)
		}
	case *query.Aggregate:
		for _, call := range node.Calls {
			n.slots[call.Slot] = n.aggregateCall(call, len(node.Keys) > 0)
		}
	case *query.Window:
		for _, call := range node.Calls {
			n.slots[call.Slot] = n.aggregateCall(call, call.Arg == nil)
		}
	case *query.SetOp:
		for i, ref := range node.Columns {
			n.slots[ref.Slot] = slices.Max(each(node.Inputs, func(input query.SetInput) presence { return n.expr(input.Columns[i]) }))
		}
	}
}

// pad marks the side of an outer join that is null in unmatched rows.
func (n nullability) pad(side query.Node) {
	for _, ref := range query.Outputs(side) {
		n.slots[ref.Slot] = max(n.slots[ref.Slot], nullable)
	}
}

func (n nullability) scanColumn(ref query.Ref) presence {
	c, stored := n.scanned[ref.Slot]
	if !stored { // it is a field of a service
		return unpromised
	}
	source, _ := n.catalog.Table(c.table.ID)
	switch {
	case source.AllNullable || (c.column.Status != catalog.Live && c.column.Status != catalog.Renamed):
		return unpromised
	case c.column.NonNull(ref.Of):
		return always
	case c.column.Def.Lossy:
		return unshowable
	}
	return nullable
}

func (n nullability) aggregateCall(call query.AggregateCall, grouped bool) presence {
	arg := slices.Max(append(each(call.Exprs(), n.expr), always))
	switch {
	case call.Func == query.Count:
		return neverNull(arg)
	case grouped && !call.Func.Collects():
		return arg
	default:
		return max(arg, nullable)
	}
}

// neverNull is the presence of a function that has a value whatever its argument is.
func neverNull(arg presence) presence {
	if arg == unpromised {
		return arg
	}
	return always
}

func (n nullability) expr(e query.Expr) presence {
	switch e := e.(type) {
	case query.Ref:
		return n.slots[e.Slot]
	case query.Param:
		return nullable
	case *query.Const:
		if e.Value == nil && !e.IsSet {
			return nullable
		}
	case *query.Exists:
		if _, isValue := e.Value(); isValue {
			return max(unshowable, n.subqueryReads(e.Query))
		}
		return neverNull(n.subqueryReads(e.Query))
	case *query.Call:
		if len(e.Args) > 0 {
			return callPresence(e, each(e.Args, n.expr))
		}
	}
	return always
}

// subqueryReads is the least presence among what a subquery reads.
func (n nullability) subqueryReads(subquery query.Node) presence {
	worst := always
	for _, scan := range query.Scans(subquery) {
		for _, c := range scan.Columns {
			worst = max(worst, n.scanColumn(c.Ref))
		}
	}
	for _, ref := range query.OuterReads(subquery) {
		worst = max(worst, n.slots[ref.Slot])
	}
	return worst
}

func callPresence(call *query.Call, args []presence) presence {
	worst := slices.Max(args)
	switch call.Op {
	case query.OpIsNull, query.OpNotDistinct:
		return neverNull(worst)
	case query.OpCoalesce, query.OpGreatest, query.OpLeast:
		if worst == nullable {
			return slices.Min(args)
		}
	case query.OpNullIf, query.OpMember, query.OpAtPath, query.OpJSONText, query.OpRegexpMatch, query.OpFormat, query.OpAmong:
		return max(worst, nullable)
	case query.OpCase:
		for i := 0; i < len(args)-1; i += 2 {
			args[i] = neverNull(args[i])
		}
		return slices.Max(args)
	case query.OpItem:
		return max(worst, unshowable)
	case query.OpAdd, query.OpSub:
		if call.Of.Is(catalog.Date, catalog.LocalDateTime, catalog.DateTime) { // it may leave the years 1 to 9999
			return max(worst, unshowable)
		}
	case query.OpCast:
		if call.Args[0].Type() == stringType && !call.Of.Integer() { // a source may read 'NaN' or 'infinity'
			return max(worst, unshowable)
		}
	}
	return worst
}
