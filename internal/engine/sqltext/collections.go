package sqltext

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
	"qis/query/scalar"
)

var (
	jsonType  = catalog.JSON.Type()
	textsType = catalog.Type{Kind: catalog.String, List: true}
)

// onCollections binds the operators of JSON and lists, and is nil for any other.
func (b *binder) onCollections(e *syntax.Operation, args []value) query.Expr {
	place := string(e.Op)
	document := func() query.Expr { return b.as(args[0], jsonType, place) }
	switch e.Op {
	case query.OpContains, query.OpOverlaps:
		return b.containment(e.Position, e.Op, args[0], args[1])
	case syntax.OpContainedIn:
		return b.containment(e.Position, query.OpContains, args[1], args[0])
	case query.OpHasKey:
		return query.Test(e.Op, document(), b.as(args[1], stringType, place))
	case query.OpHasAnyKey, query.OpHasAllKeys:
		return query.Test(e.Op, document(), b.as(args[1], textsType, place))
	case query.OpMember:
		return query.Apply(e.Op, jsonType, document(), b.keyOrPosition(args[1], place))
	case query.OpAtPath, query.OpWithoutPath:
		return query.Apply(e.Op, jsonType, document(), b.as(args[1], textsType, place))
	case syntax.OpMemberText:
		return query.Apply(query.OpJSONText, stringType, query.Apply(query.OpMember, jsonType, document(), b.keyOrPosition(args[1], place)))
	case syntax.OpPathText:
		return query.Apply(query.OpJSONText, stringType, query.Apply(query.OpAtPath, jsonType, document(), b.as(args[1], textsType, place)))
	case syntax.OpSubscript:
		list := b.list(args[0], "a subscript")
		return query.Apply(query.OpItem, list.Type().Kind.Type(), list, b.as(args[1], intType, "a subscript"))
	case query.OpSub:
		if args[0].currentType() == jsonType {
			return query.Apply(query.OpWithout, jsonType, document(), b.keyOrPosition(args[1], place))
		}
	case query.OpConcat:
		isOther := func(v value) bool { return v.expr != nil && v.currentType() != jsonType }
		if (args[0].currentType() == jsonType || args[1].currentType() == jsonType) && !slices.ContainsFunc(args, isOther) {
			return query.Apply(query.OpMerge, jsonType, document(), b.as(args[1], jsonType, place))
		}
	}
	return nil
}

func (b *binder) containment(at syntax.Position, op query.Op, whole, part value) query.Expr {
	operands, t := b.alike(string(op), []value{whole, part})
	test := query.Test(op, operands...)
	if known(t) && !test.WellTyped() {
		panic(at.Errorf("%s cannot compare values of type %s", op, t))
	}
	return test
}

func (b *binder) keyOrPosition(v value, place string) query.Expr {
	if v.currentType().Integer() {
		return b.as(v, intType, place)
	}
	return b.as(v, stringType, place)
}

func (b *binder) list(v value, place string) query.Expr {
	e := b.settle(v)
	if t := e.Type(); known(t) && !t.List {
		panic(v.at.Errorf("%s needs a list, not %s", place, t))
	}
	return e
}

func (b *binder) array(e *syntax.Array, s *scope) query.Expr {
	items, t := b.alike("ARRAY", b.values(e.Items, s))
	if t.List || t == intervalType {
		panic(e.Errorf("a list cannot hold values of type %s", t))
	}
	return query.Apply(query.OpList, catalog.Type{Kind: t.Kind, List: known(t)}, items...)
}

func writtenList(v value) *query.Call {
	if call, ok := v.expr.(*query.Call); ok && call.Op == query.OpList {
		return call
	}
	return nil
}

// retyped gives ARRAY[...] the items of another type of list.
func (b *binder) retyped(v value, t catalog.Type) value {
	list := writtenList(v)
	if list == nil || !t.List || !list.Of.List {
		return v
	}
	items := each(list.Args, func(item query.Expr) query.Expr {
		if _, written := item.(*query.Const); written && item.Type() == stringType {
			return b.convert(value{at: v.at, expr: item}, t.Kind.Type())
		}
		return b.as(value{at: v.at, expr: item}, t.Kind.Type(), "ARRAY")
	})
	return value{at: v.at, expr: query.Apply(query.OpList, t, items...)}
}

// meetLists gives each ARRAY[...] among some values the type of a list that it meets.
func (b *binder) meetLists(values []value) {
	other := slices.IndexFunc(values, func(v value) bool { return v.currentType().List && writtenList(v) == nil })
	for i := 0; other >= 0 && i < len(values); i++ {
		values[i] = b.retyped(values[i], values[other].currentType())
	}
}

// inArray binds `= ANY` of a list. Where only its being true matters, it takes a form that an index on the list serves.
func (b *binder) inArray(e *syntax.InArray, s *scope, onlyTruth bool) query.Expr {
	x := b.value(e.Operand, s)
	if p, ok := e.List.(*syntax.Placeholder); ok {
		return b.inParameter(x, p)
	}
	list := b.value(e.List, s)
	if list.expr == nil {
		item := b.settle(x).Type()
		list = value{at: list.at, expr: b.convert(list, catalog.Type{Kind: item.Kind, List: known(item)})}
	}
	t := b.list(list, "ANY").Type()
	if written, ok := list.expr.(*query.Const); ok && written.Value != nil {
		return b.inConstants(x, written)
	}
	item := b.as(x, t.Kind.Type(), "= ANY")
	if onlyTruth && query.RowIndependent(item) {
		return query.Test(query.OpContains, list.expr, query.Apply(query.OpList, t, item))
	}
	return query.Test(query.OpAmong, item, list.expr)
}

func (b *binder) inConstants(x value, list *query.Const) query.Expr {
	values := []value{x}
	for _, item := range scalar.Leaves(list.Value) {
		values = append(values, value{at: x.at, expr: constant(list.Of.Kind.Type(), item)})
	}
	return inSet(b.comparable("= ANY", values))
}

func cardinality(in invocation) query.Expr {
	return query.Apply(query.OpCardinality, intType, in.list(in.args[0], in.parsed.Name))
}

func arrayToString(in invocation) query.Expr {
	list := in.list(in.args[0], in.parsed.Name)
	if list.Type().Kind == catalog.Boolean {
		panic(in.args[0].at.Errorf("array_to_string cannot join values of type Boolean"))
	}
	if list.Type() != textsType {
		list = query.Cast(query.Cast(list, stringType), textsType)
	}
	return query.Apply(query.OpJoinItems, stringType, list, in.as(in.args[1], stringType, in.parsed.Name))
}
