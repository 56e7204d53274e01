package plan

import (
	"regexp"
	"slices"

	"qis/catalog"
	"qis/query"
)

// widening is a column that is read as a narrower type than it has, as after `int` has become `bigint`.
// The values that fit keep their order, so the column's own index can serve the reader.
type widening struct {
	conversion *query.Call
	column     query.Ref
}

func wideningOf(e query.Expr) (widening, bool) {
	conversion := asCall(e, query.OpConvert)
	if conversion == nil {
		return widening{}, false
	}
	column, bare := conversion.Args[0].(query.Ref)
	to := conversion.Of
	numbers := column.Of.Is(catalog.BigInt, catalog.Float) && to.Is(catalog.Int) || column.Of.Is(catalog.Decimal) && to.Integer()
	moments := column.Of.Is(catalog.LocalDateTime, catalog.DateTime) && to.Is(catalog.Date, catalog.LocalDateTime, catalog.DateTime)
	return widening{conversion, column}, bare && (numbers || moments)
}

// limits are the least and the greatest number that fit.
func (w widening) limits() (least, greatest query.Expr) {
	if w.conversion.Of.Is(catalog.Int) {
		return query.Literal(w.column.Of, "-2147483648"), query.Literal(w.column.Of, "2147483647")
	}
	return query.Literal(w.column.Of, "-9223372036854775808"), query.Literal(w.column.Of, "9223372036854775807")
}

// misfits are the ways in which a value may not fit: for a number, too low, then too high, then any other.
func (w widening) misfits() (ways []*query.Call) {
	if w.conversion.Of.Is(catalog.Date) {
		midnight := query.Cast(query.Cast(w.column, w.conversion.Of), w.column.Of)
		return []*query.Call{query.Test(query.OpNe, w.column, midnight)}
	}
	if !w.column.Of.Numeric() {
		return nil
	}
	least, greatest := w.limits()
	ways = []*query.Call{query.Test(query.OpLt, w.column, least), query.Test(query.OpGt, w.column, greatest)}
	if !w.column.Of.Integer() {
		ways = append(ways, query.Test(query.OpNe, w.column, query.Apply(query.OpFloor, w.column.Of, w.column)))
	}
	return ways
}

var opposite = map[query.Op]query.Op{
	query.OpEq: query.OpNe, query.OpNe: query.OpEq,
	query.OpLt: query.OpGe, query.OpGe: query.OpLt,
	query.OpGt: query.OpLe, query.OpLe: query.OpGt,
}

// fits is true where the reader sees a value.
func (w widening) fits() query.Expr {
	conditions := query.Map(w.misfits(), func(misfit *query.Call) query.Expr { return query.Test(opposite[misfit.Op], misfit.Args...) })
	if conditions == nil {
		return query.Not(isNull(w.column))
	}
	return query.And(conditions...)
}

// readsNull is true where the reader sees null.
func (w widening) readsNull() query.Expr {
	conditions := []query.Expr{isNull(w.column)}
	for _, misfit := range w.misfits() {
		conditions = append(conditions, misfit)
	}
	return query.Or(conditions...)
}

// onWideColumns states a condition in terms of the stored columns behind its widenings. The result gives no notice,
// and may be false where the condition is null.
func onWideColumns(condition query.Expr) query.Expr {
	call, ok := condition.(*query.Call)
	if !ok {
		return condition
	}
	switch call.Op {
	case query.OpAnd, query.OpOr:
		return call.MapArgs(onWideColumns)
	case query.OpNot:
		return negatedOnWideColumns(call)
	case query.OpIsNull:
		if w, ok := wideningOf(call.Args[0]); ok {
			return w.readsNull()
		}
	}
	wide, widenings := comparedWide(call)
	if widenings == nil {
		return condition
	}
	conditions := []query.Expr{wide}
	// What equals a value of the narrow type fits.
	equates := asCall(call, query.OpEq, query.OpIn) != nil && len(call.Args) == 2 && call.Args[0].Type() == call.Args[1].Type()
	if !equates || len(widenings) > 1 {
		conditions = append(conditions, query.Map(widenings, widening.fits)...)
	}
	return query.And(conditions...)
}

func negatedOnWideColumns(not *query.Call) query.Expr {
	call, ok := not.Args[0].(*query.Call)
	if !ok || !mentionsWidening(call) {
		return not
	}
	negated := query.Map(call.Args, query.Not)
	w, direct := wideningOf(call.Args[0])
	switch {
	case call.Op == query.OpNot:
		return onWideColumns(call.Args[0])
	case call.Op == query.OpAnd:
		return onWideColumns(query.Or(negated...))
	case call.Op == query.OpOr:
		return onWideColumns(query.And(negated...))
	case opposite[call.Op] != "":
		copied := *call
		copied.Op = opposite[call.Op]
		return onWideColumns(&copied)
	case call.Op == query.OpIsNull && direct:
		return w.fits()
	case call.Op == query.OpIn && direct && len(call.Args) == 2:
		wide, _ := comparedWide(call)
		setIsEmpty := query.Not(query.Test(query.OpIn, query.Null(w.conversion.Of), call.Args[1]))
		return query.Or(query.And(query.Not(wide), w.fits()), setIsEmpty)
	}
	return not
}

func mentionsWidening(e query.Expr) (found bool) {
	query.Inspect(e, func(part query.Expr) {
		_, widened := wideningOf(part)
		found = found || widened
	})
	return found
}

// comparedWide is a comparison, or an IN, of the stored values and not the converted ones. It lists the widenings that it undid.
func comparedWide(call *query.Call) (wide *query.Call, widenings []widening) {
	if opposite[call.Op] == "" && call.Op != query.OpIn {
		return call, nil
	}
	args := slices.Clone(call.Args)
	half := len(args) / 2
	for i := range half {
		before := len(widenings)
		for _, side := range []int{i, half + i} {
			if w, ok := wideningOf(args[side]); ok {
				args[side] = w.column
				widenings = append(widenings, w)
			}
		}
		if len(widenings) > before {
			common, _ := catalog.Common(args[i].Type(), args[half+i].Type())
			args[i] = query.Comparable(args[i], common)
			args[half+i] = query.Comparable(args[half+i], common)
		}
	}
	return query.Test(call.Op, args...), widenings
}

var wholeType = regexp.MustCompile(`^(bigint|(decimal|numeric)\(\d+, ?0\))`)

// withoutFractionTests settles a tree's tests for a fraction on the columns that can hold none, for sources that have no floor.
func withoutFractionTests(tree query.Node) query.Node {
	var whole []query.Expr
	for _, scan := range query.Scans(tree) {
		for _, column := range scan.Columns {
			if column.Of.Is(catalog.Decimal) && !column.Def.Lossy && wholeType.MatchString(column.Def.Native) {
				whole = append(whole, column.Ref)
			}
		}
	}
	if whole == nil {
		return tree
	}
	return query.RewriteAll(tree, func(e query.Expr) query.Expr {
		test := asCall(e, query.OpEq, query.OpNe)
		if test == nil || !slices.Contains(whole, test.Args[0]) {
			return e
		}
		if floor := asCall(test.Args[1], query.OpFloor); floor != nil && floor.Args[0] == test.Args[0] {
			return wholeTest(test.Op, test.Args[0])
		}
		return e
	})
}

// wholeTest is `column op floor(column)` for a whole number, in a form that a source sees through.
func wholeTest(op query.Op, column query.Expr) query.Expr {
	if op == query.OpEq {
		return query.Or(query.Not(isNull(column)), query.Null(catalog.Boolean.Type()))
	}
	return query.And(isNull(column), query.Null(catalog.Boolean.Type()))
}
