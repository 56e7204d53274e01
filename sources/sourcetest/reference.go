package sourcetest

import (
	"maps"
	"slices"

	"qis/query"
	"qis/query/scalar"
)

// record is a row by its slots, with those of the rows that enclose it. A missing slot is null.
type record map[query.Slot]scalar.Value

func (r record) with(other record) record {
	joined := maps.Clone(r)
	maps.Copy(joined, other)
	return joined
}

// reference runs the trees of testRandomTrees in the plainest way, over fixtures by name.
type reference map[string]Table

func (ref reference) rows(n query.Node, outer record) (result []record) {
	switch n := n.(type) {
	case *query.Scan:
		for _, cells := range ref[n.Def.Name.Name].Rows {
			row := outer.with(nil)
			for i, column := range n.Columns {
				if cells[i] != Null {
					row[column.Slot] = scalar.Text(cells[i])
				}
			}
			result = append(result, row)
		}
	case *query.Filter:
		return slices.DeleteFunc(ref.rows(n.Input, outer), func(row record) bool { return !ref.value(n.Cond, row).IsTrue() })
	case *query.Project:
		result = ref.rows(n.Input, outer)
		for _, row := range result {
			for _, column := range n.Columns {
				row[column.Slot] = ref.value(column.Expr, row)
			}
		}
	case *query.Join:
		return ref.join(n, outer)
	case *query.Aggregate:
		return ref.aggregate(n, outer)
	case *query.SetOp:
		return ref.setOp(n, outer)
	case *query.Sort:
		return slices.SortedFunc(slices.Values(ref.rows(n.Input, outer)), func(a, b record) int { return ref.compare(n.Keys, a, b) })
	case *query.Limit:
		seen := map[string]int64{}
		return slices.DeleteFunc(ref.rows(n.Input, outer), func(row record) bool {
			key := ref.key(n.Per, row)
			seen[key]++
			position := seen[key] - ref.value(n.Offset, nil).Int64()
			return position < 1 || position > ref.value(n.Count, nil).Int64()
		})
	}
	return result
}

func (ref reference) key(exprs []query.Expr, row record) string {
	var key []byte
	for _, e := range exprs {
		key = scalar.AppendKey(key, e.Type(), ref.value(e, row))
	}
	return string(key)
}

func (ref reference) compare(keys []query.SortKey, a, b record) int {
	for _, key := range keys {
		switch x, y := ref.value(key.Expr, a), ref.value(key.Expr, b); {
		case x == nil && y == nil:
		case x == nil || y == nil:
			if (x == nil) == key.NullsFirst {
				return -1
			}
			return 1
		default:
			if key.Desc {
				x, y = y, x
			}
			if order := scalar.Comparer(key.Expr.Type())(x, y); order != 0 {
				return order
			}
		}
	}
	return 0
}

func (ref reference) join(n *query.Join, outer record) (result []record) {
	rights := ref.rows(n.Right, outer)
	matched := make([]bool, len(rights))
	for _, left := range ref.rows(n.Left, outer) {
		before := len(result)
		for i, right := range rights {
			if pair := left.with(right); ref.value(n.On, pair).IsTrue() {
				result, matched[i] = append(result, pair), true
			}
		}
		if len(result) == before && n.Kind != query.InnerJoin {
			result = append(result, left)
		}
	}
	for i, right := range rights {
		if !matched[i] && n.Kind == query.FullJoin {
			result = append(result, right)
		}
	}
	return result
}

func (ref reference) aggregate(n *query.Aggregate, outer record) (result []record) {
	groups := map[string][]record{}
	if len(n.Keys) == 0 {
		groups[""] = nil
	}
	for _, row := range ref.rows(n.Input, outer) {
		key := ref.key(query.AsExprs(n.Keys), row)
		groups[key] = append(groups[key], row)
	}
	for _, group := range groups {
		row := outer.with(nil)
		for _, key := range n.Keys {
			row[key.Slot] = group[0][key.Slot]
		}
		for _, call := range n.Calls {
			row[call.Slot] = ref.fold(call, group)
		}
		result = append(result, row)
	}
	return result
}

func (ref reference) fold(call query.AggregateCall, group []record) scalar.Value {
	var values []scalar.Value
	for _, row := range group {
		if call.Arg == nil {
			values = append(values, nil)
		} else if value := ref.value(call.Arg, row); value != nil {
			values = append(values, value)
		}
	}
	switch {
	case call.Func == query.Count:
		return scalar.Integer(int64(len(values)))
	case len(values) == 0:
		return nil
	case call.Func == query.Min:
		return slices.MinFunc(values, scalar.Comparer(call.Of))
	}
	return slices.MaxFunc(values, scalar.Comparer(call.Of))
}

// setOp takes two inputs.
func (ref reference) setOp(n *query.SetOp, outer record) (result []record) {
	var all []record
	counts := [2]map[string]int{{}, {}}
	columns := query.AsExprs(n.Columns)
	for side, input := range n.Inputs {
		for _, cells := range ref.rows(input.Node, outer) {
			row := outer.with(nil)
			for i, column := range n.Columns {
				row[column.Slot] = cells[input.Columns[i].Slot]
			}
			all = append(all, row)
			if key := ref.key(columns, row); n.All || counts[side][key] == 0 {
				counts[side][key]++
			}
		}
	}
	given := map[string]int{}
	for _, row := range all {
		key := ref.key(columns, row)
		left, right := counts[0][key], counts[1][key]
		wanted := map[query.SetKind]int{query.Union: left + right, query.Intersect: min(left, right), query.Except: left - right}[n.Kind]
		if given[key]++; given[key] <= wanted && (n.All || given[key] == 1) {
			result = append(result, row)
		}
	}
	return result
}

func (ref reference) value(e query.Expr, row record) scalar.Value {
	switch e := e.(type) {
	case query.Ref:
		return row[e.Slot]
	case *query.Const:
		return e.Value
	case *query.Exists:
		return scalar.Bool(len(ref.rows(e.Query, row)) > 0)
	case *query.Call:
		args := make([]scalar.Value, len(e.Args))
		for i, arg := range e.Args {
			args[i] = ref.value(arg, row)
		}
		return apply(e, args)
	}
	return nil
}

func apply(call *query.Call, args []scalar.Value) scalar.Value {
	hasNull := slices.ContainsFunc(args, func(v scalar.Value) bool { return v == nil })
	compare := scalar.Comparer(call.Args[0].Type())
	switch call.Op {
	case query.OpAnd, query.OpOr:
		decisive := call.Op == query.OpOr
		if slices.ContainsFunc(args, func(v scalar.Value) bool { return v != nil && v.IsTrue() == decisive }) {
			return scalar.Bool(decisive)
		}
		return unlessNull(hasNull, func() bool { return !decisive })
	case query.OpIsNull:
		return scalar.Bool(hasNull)
	case query.OpCoalesce:
		return pick(args[0] != nil, args[0], args[1])
	case query.OpCase:
		return pick(args[0].IsTrue(), args[1], args[2])
	case query.OpIn:
		members := call.Args[1].(*query.Const).Set
		return unlessNull(args[0] == nil && len(members) > 0, func() bool {
			return slices.ContainsFunc(members, func(member scalar.Value) bool { return compare(args[0], member) == 0 })
		})
	case query.OpNot:
		return unlessNull(hasNull, func() bool { return !args[0].IsTrue() })
	}
	return unlessNull(hasNull, func() bool {
		order := compare(args[0], args[1])
		return map[query.Op]bool{query.OpEq: order == 0, query.OpNe: order != 0, query.OpLt: order < 0, query.OpGe: order >= 0}[call.Op]
	})
}

func pick(first bool, a, b scalar.Value) scalar.Value {
	if first {
		return a
	}
	return b
}

func unlessNull(null bool, test func() bool) scalar.Value {
	if null {
		return nil
	}
	return scalar.Bool(test())
}
