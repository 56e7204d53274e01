package query

import (
	"slices"

	"qis/catalog"
)

// AggregateFunc is an aggregate or window function, by its name in PostgreSQL.
type AggregateFunc string

// The aggregate functions. Count gives a BigInt. Sum gives a BigInt for integers, and otherwise the
// type of its argument. Avg gives a Decimal for integers, and otherwise the type of its argument.
const (
	Count   AggregateFunc = "count"
	Sum     AggregateFunc = "sum"
	Avg     AggregateFunc = "avg"
	Min     AggregateFunc = "min"
	Max     AggregateFunc = "max"
	BoolAnd AggregateFunc = "bool_and"
	BoolOr  AggregateFunc = "bool_or"
	// StringAgg has its separator in Extra. ArrayAgg keeps nulls, and so has the condition of its FILTER there.
	StringAgg AggregateFunc = "string_agg"
	ArrayAgg  AggregateFunc = "array_agg"
	// Once is the one String of a group, which names an input of a merge. A second is an error.
	// It runs only in the gateway, and makes a group of its own of each row with a null in its key.
	Once AggregateFunc = "once"
	// Only is the value of a subquery's one row. A second row is an error, if the call has an Element.
	Only AggregateFunc = "only"
)

// The functions that only a Window has.
const (
	RowNumber   AggregateFunc = "row_number"
	Rank        AggregateFunc = "rank"
	DenseRank   AggregateFunc = "dense_rank"
	PercentRank AggregateFunc = "percent_rank"
	CumeDist    AggregateFunc = "cume_dist"
	Ntile       AggregateFunc = "ntile"
	// Lag and Lead have a distance and a default in Extra, and NthValue a position.
	Lag        AggregateFunc = "lag"
	Lead       AggregateFunc = "lead"
	FirstValue AggregateFunc = "first_value"
	LastValue  AggregateFunc = "last_value"
	NthValue   AggregateFunc = "nth_value"
)

// Merges reports whether n is the grouping of a merge.
func (n *Aggregate) Merges() bool { return len(n.Calls) > 0 && n.Calls[0].Func == Once }

// Result is the function's type for an argument of type arg.
func (f AggregateFunc) Result(arg catalog.Type) catalog.Type {
	switch {
	case f == Count, f == RowNumber, f == Rank, f == DenseRank, f == Sum && arg.Integer():
		return catalog.BigInt.Type()
	case f == Avg && arg.Integer():
		return catalog.Decimal.Type()
	case f == PercentRank, f == CumeDist:
		return catalog.Float.Type()
	case f == ArrayAgg:
		return catalog.Type{Kind: arg.Kind, List: true}
	}
	return arg
}

// Picks reports whether the function gives one of its argument's values, unchanged.
func (f AggregateFunc) Picks() bool {
	return slices.Contains([]AggregateFunc{Min, Max, Only, Lag, Lead, FirstValue, LastValue, NthValue}, f)
}

// Collects reports whether the function's result holds all of its argument's values.
func (f AggregateFunc) Collects() bool { return f == StringAgg || f == ArrayAgg }

// AggregateCall defines a slot by an aggregate or window function. Arg is nil for count(*) and for a ranking.
type AggregateCall struct {
	Ref
	Func     AggregateFunc
	Arg      Expr
	Extra    []Expr
	Distinct bool
	// Order is that in which the values are collected.
	Order []SortKey
	// CodePoint and As are as in a Call.
	CodePoint bool
	As        *Comparison
	// Element describes the key, for the error of Once, or the subquery, for that of Only.
	Element string
}

// MapExprs copies a call with each of its expressions replaced.
func (c AggregateCall) MapExprs(change func(Expr) Expr) AggregateCall {
	if c.Arg != nil {
		c.Arg = change(c.Arg)
	}
	c.Extra = Map(c.Extra, change)
	c.Order = mapKeys(c.Order, change)
	return c
}

// Exprs lists all that the call evaluates.
func (c AggregateCall) Exprs() (exprs []Expr) {
	c.MapExprs(func(e Expr) Expr {
		exprs = append(exprs, e)
		return e
	})
	return exprs
}

// Choices lists the expressions of which a call that Picks gives a value.
func (c AggregateCall) Choices() []Expr {
	if c.Func == Lag || c.Func == Lead {
		return []Expr{c.Arg, c.Extra[1]}
	}
	return []Expr{c.Arg}
}

// CallsOf lists the calls of an aggregate or a window. The slice is the node's own.
func CallsOf(n Node) []AggregateCall {
	switch n := n.(type) {
	case *Aggregate:
		return n.Calls
	case *Window:
		return n.Calls
	}
	return nil
}

// OrdersOf lists the orders that a node puts rows or values in. Each slice is the node's own.
func OrdersOf(n Node) (orders [][]SortKey) {
	switch n := n.(type) {
	case *Sort:
		orders = append(orders, n.Keys)
	case *Window:
		orders = append(orders, n.Order)
	}
	for _, call := range CallsOf(n) {
		orders = append(orders, call.Order)
	}
	return orders
}

// Spread is a function of how far values lie from their mean.
type Spread struct{ Root, OfPopulation bool }

// Spreads has those functions by their names.
var Spreads = map[string]Spread{
	"variance": {}, "var_samp": {}, "var_pop": {OfPopulation: true},
	"stddev": {Root: true}, "stddev_samp": {Root: true}, "stddev_pop": {Root: true, OfPopulation: true},
}

// Of gives the Float from exact sums, so that it is the same from every source.
// number binds the argument anew, and call adds an aggregate.
func (s Spread) Of(number func() Expr, call func(AggregateFunc, Expr) Expr) Expr {
	exact := decimal.Type()
	times := func(a, b Expr) Expr { return Apply(OpMul, exact, a, b) }
	value := func() Expr { return Cast(number(), exact) }
	count := Cast(call(Count, number()), exact)
	sum := call(Sum, value())
	squares := call(Sum, times(value(), value()))
	freedom := count
	if !s.OfPopulation {
		freedom = Apply(OpSub, exact, count, Literal(exact, "1"))
	}
	divisor := Apply(OpNullIf, exact, times(count, freedom), Literal(exact, "0"))
	deviations := Apply(OpSub, exact, times(count, squares), times(sum, sum))
	variance := Apply(OpDiv, float.Type(), Cast(deviations, float.Type()), Cast(divisor, float.Type()))
	if s.Root {
		return Apply(OpSqrt, float.Type(), variance)
	}
	return variance
}
