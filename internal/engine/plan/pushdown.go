package plan

import (
	"reflect"
	"slices"

	"qis/catalog"
	"qis/query"
)

// pushDown filters n by conditions, and moves those and n's own as near to the scans as they can go.
func pushDown(n query.Node, conditions ...query.Expr) query.Node {
	conditions = query.Conjuncts(query.And(conditions...))
	switch n := n.(type) {
	case *query.Filter:
		return pushDown(n.Input, n.Cond, query.And(conditions...))
	case *query.Join:
		return pushIntoJoin(n, conditions)
	case *query.SetOp:
		return pushIntoSetOp(n, conditions)
	case *query.Project:
		return &query.Project{Input: pushDown(n.Input, rebind(conditions, n.Columns)...), Columns: n.Columns}
	case *query.Scan, *query.Values:
		for i, condition := range conditions {
			conditions[i] = withBounds(withQuietFlagsSpelledOut(onBareColumn(condition)))
		}
		return query.Where(n, conditions...)
	}
	if limit, ok := n.(*query.Limit); ok && limit.Fence {
		// A bound on an invertible function can pass the fence, as a condition of its own.
		conditions = query.Conjuncts(query.And(query.Map(conditions, withBounds)...))
	}
	below, above := partition(conditions, func(condition query.Expr) bool { return passes(condition, n) })
	n = query.Rebuild(n, func(input query.Node) query.Node { return pushDown(input, below...) }, query.Keep)
	return query.Where(n, above...)
}

// passes reports whether a condition gives the same rows below a sort, aggregate, window or limit as above it.
func passes(condition query.Expr, n query.Node) bool {
	switch n := n.(type) {
	case *query.Aggregate:
		return len(n.Keys) > 0 && readsOnly(condition, n.Keys)
	case *query.Limit:
		if n.Fence {
			return passesFence(condition)
		}
		return dependsOnlyOn(condition, n.Per)
	case *query.Window:
		return dependsOnlyOn(condition, n.Partition)
	}
	return true
}

// dependsOnlyOn reports whether there are keys, and a condition reads nothing else of its row.
func dependsOnlyOn(condition query.Expr, keys []query.Expr) bool {
	withoutKeys := query.Replace(condition, func(part query.Expr) query.Expr {
		if slices.ContainsFunc(keys, func(key query.Expr) bool { return reflect.DeepEqual(key, part) }) {
			return query.Null(part.Type())
		}
		return nil
	})
	return len(keys) > 0 && len(query.Reads(withoutKeys)) == 0
}

func pushIntoSetOp(n *query.SetOp, conditions []query.Expr) query.Node {
	pushed := *n
	pushed.Inputs = nil
	for _, input := range n.Inputs {
		input.Node = pushDown(input.Node, rebind(conditions, inputColumns(n, input))...)
		pushed.Inputs = append(pushed.Inputs, input)
	}
	return &pushed
}

// inputColumns defines the columns of a set operation by those of one input.
func inputColumns(n *query.SetOp, input query.SetInput) []query.Computed {
	columns := make([]query.Computed, len(n.Columns))
	for i, ref := range n.Columns {
		columns[i] = query.Computed{Ref: ref, Expr: input.Columns[i]}
	}
	return columns
}

// rebind states conditions in terms of the expressions behind columns.
func rebind(conditions []query.Expr, columns []query.Computed) []query.Expr {
	writeOut := func(part query.Expr) query.Expr {
		for _, column := range columns {
			if part == query.Expr(column.Ref) {
				return column.Expr
			}
		}
		return checkPattern(part)
	}
	return query.Map(conditions, func(condition query.Expr) query.Expr { return query.Rewrite(condition, writeOut) })
}

func pushIntoJoin(n *query.Join, conditions []query.Expr) query.Node {
	left, right := query.Outputs(n.Left), query.Outputs(n.Right)
	only := func(side []query.Ref) func(query.Expr) bool {
		return func(condition query.Expr) bool { return readsOnly(condition, side) }
	}
	required := func(side []query.Ref) bool {
		return slices.ContainsFunc(conditions, func(condition query.Expr) bool { return rejectsNulls(condition, side) })
	}
	kind := n.Kind
	switch {
	case kind == query.FullJoin && required(left):
		return pushIntoJoin(&query.Join{Kind: query.LeftJoin, Left: n.Left, Right: n.Right, On: n.On}, conditions)
	case kind == query.FullJoin && required(right):
		return pushIntoJoin(&query.Join{Kind: query.LeftJoin, Left: n.Right, Right: n.Left, On: n.On}, conditions)
	case kind == query.LeftJoin && required(right):
		kind = query.InnerJoin
	}
	var toLeft, toRight, above []query.Expr
	on := query.Conjuncts(n.On)
	switch kind {
	case query.InnerJoin:
		toLeft, on = partition(append(on, conditions...), only(left))
		toRight, on = partition(on, only(right))
	case query.LeftJoin:
		toLeft, above = partition(conditions, only(left))
		toRight, on = partition(on, only(right))
	case query.FullJoin:
		above = conditions
	}
	join := &query.Join{Kind: kind, Left: pushDown(n.Left, toLeft...), Right: pushDown(n.Right, toRight...), On: query.And(on...)}
	return query.Where(join, above...)
}

// rejectsNulls reports whether a condition is sure not to hold where all of side is null.
func rejectsNulls(condition query.Expr, side []query.Ref) bool {
	return slices.ContainsFunc(query.NeededNotNull(condition), func(arg query.Expr) bool {
		return nullWithRow(arg) && readsAny(arg, side)
	})
}

// onBareColumn turns `convert(column) = value` into `column = convert(value)` where the two agree,
// so that an index still serves a column whose type has changed, or that a link casts.
// The result gives no notice: that is left to a check.
func onBareColumn(condition query.Expr) query.Expr {
	condition = onWideColumns(condition)
	if flag := flagOf(condition); flag != nil {
		return flagIs(flag, "1")
	}
	if not := asCall(condition, query.OpNot); not != nil && flagOf(not.Args[0]) != nil {
		return flagIs(flagOf(not.Args[0]), "0")
	}
	call := asCall(condition, query.OpEq, query.OpIn)
	if call == nil || len(call.Args) != 2 || !query.RowIndependent(call.Args[1]) {
		return condition
	}
	conversion := asCall(call.Args[0], query.OpCast, query.OpConvert)
	if conversion == nil {
		return condition
	}
	column, value := conversion.Args[0], call.Args[1]
	from, to := column.Type(), conversion.Of
	if from.Integer() && to.Is(catalog.BigInt) {
		return query.Test(call.Op, column, value)
	}
	inverse := query.Test(call.Op, column, query.Apply(query.OpConvert, from, value))
	switch {
	case from.Integer() && to.Is(catalog.Decimal, catalog.String), flagOf(conversion) != nil:
		return inverse
	case conversion.Op == query.OpConvert && to.Integer() && from.Is(catalog.String):
		// The value is narrowed first, since a wider one equals no converted column.
		return query.Test(call.Op, column, query.Apply(query.OpConvert, from, query.Apply(query.OpConvert, to, value)))
	case from.Is(catalog.UUID) && to.Is(catalog.String):
		// A UUID has many spellings, so the inverse only narrows the search.
		return query.And(inverse, query.Not(query.Not(condition)))
	}
	return condition
}
