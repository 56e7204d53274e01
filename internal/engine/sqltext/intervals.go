package sqltext

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

var intervalType = catalog.Interval.Type()

// isInterval reports whether a value is an Interval, or a column that its source holds as one.
func (b *binder) isInterval(v value) bool {
	if ref, ok := v.expr.(query.Ref); ok && ref.Of == stringType && b.scanned[ref.Slot].column != nil {
		return b.scanned[ref.Slot].column.Def.ComparedAs == "interval"
	}
	return v.currentType() == intervalType
}

// interval converts a value for a place that takes an Interval. A client gives one as a String.
func (b *binder) interval(v value, place string) query.Expr {
	switch {
	case v.param != nil:
		return query.Cast(b.as(v, stringType, place), intervalType)
	case v.expr != nil && known(v.expr.Type()) && !b.isInterval(v):
		panic(v.at.Errorf("%s needs an interval, not %s", place, v.expr.Type()))
	}
	return b.convert(v, intervalType)
}

func isMoment(v value) bool {
	return v.currentType().Is(catalog.Time, catalog.LocalDateTime, catalog.DateTime)
}

// intervalArithmetic is nil unless an operand is an interval, or a time or moment.
func (b *binder) intervalArithmetic(at syntax.Position, op query.Op, left, right value) query.Expr {
	commutes := op == query.OpAdd || op == query.OpMul
	if commutes && (op == query.OpMul && b.isInterval(right) || op == query.OpAdd && (isMoment(right) || right.currentType() == dateType)) {
		left, right = right, left
	}
	shifts := op == query.OpAdd || op == query.OpSub
	place := string(op)
	switch {
	case b.isInterval(left) && shifts:
		return query.Apply(op, intervalType, b.interval(left, place), b.interval(right, place))
	case b.isInterval(left) && op != query.OpMod:
		return query.Apply(op, intervalType, b.interval(left, place), b.as(right, floatType, place))
	case !shifts:
	case left.currentType() == dateType && b.isInterval(right):
		return query.Apply(op, localType, b.convert(left, localType), b.interval(right, place))
	case isMoment(left) && (op == query.OpAdd || b.isInterval(right) || right.currentType() == stringType):
		return query.Apply(op, left.currentType(), b.settle(left), b.interval(right, place))
	case left.param != nil && !known(left.param.Type) && b.isInterval(right):
		left.suggest(instantType) // unless another use tells
		return b.settle(left)
	case (isMoment(left) || isMoment(right)) && (left.currentType().Numeric() || right.currentType().Numeric()):
		panic(at.Errorf("a time moves by an interval, not by a number: write INTERVAL '1 day'"))
	case isMoment(left) || isMoment(right):
		moments, _ := b.alike(place, []value{left, right})
		return query.Apply(op, intervalType, moments...)
	}
	return nil
}

// meetIntervals makes Intervals of all the values, if one is.
func (b *binder) meetIntervals(place string, values []value) {
	if !slices.ContainsFunc(values, func(v value) bool { return v.currentType() == intervalType }) {
		return
	}
	for i, v := range values {
		values[i] = value{at: v.at, expr: b.interval(v, place)}
	}
}

// showIntervals serves each output that is an Interval as its text.
func showIntervals(r *result) {
	for _, output := range r.outputs {
		if output.currentType() == intervalType {
			output.expr = query.Cast(output.expr, stringType)
		}
	}
}
