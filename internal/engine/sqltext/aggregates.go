package sqltext

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

var aggregates = map[string]query.AggregateFunc{
	"count": query.Count, "sum": query.Sum, "avg": query.Avg, "min": query.Min, "max": query.Max,
	"bool_and": query.BoolAnd, "every": query.BoolAnd, "bool_or": query.BoolOr,
	"string_agg": query.StringAgg, "array_agg": query.ArrayAgg,
}

func isAggregate(name string) bool {
	_, isSpread := query.Spreads[name]
	return isSpread || aggregates[name] != ""
}

// aggregate adds a call to the scope's grouping.
func (b *binder) aggregate(parsed *syntax.Call, s *scope) query.Expr {
	g := s.grouping
	if g == nil {
		panic(parsed.Errorf("aggregates are not allowed in %s", s.clause))
	}
	return b.aggregateOf(parsed, s.in("an aggregate"), func(call query.AggregateCall) query.Expr {
		reads := query.Reads(call.Exprs()...)
		own := slotsOf(g.input)
		if len(reads) > 0 && !slices.ContainsFunc(reads, func(ref query.Ref) bool { return own[ref.Slot] }) {
			panic(parsed.Errorf("an aggregate over only an outer query's columns is not supported"))
		}
		return b.addCall(parsed, &g.calls, call)
	})
}

// addCall adds a call to some others, unless they have an equal one, and gives its slot.
func (b *binder) addCall(parsed *syntax.Call, calls *[]query.AggregateCall, call query.AggregateCall) query.Expr {
	for _, other := range *calls {
		alike := other.Func == call.Func && other.Distinct == call.Distinct && sameOrder(other.Order, call.Order)
		if alike && slices.EqualFunc(other.Exprs(), call.Exprs(), same) {
			return other.Ref
		}
	}
	if len(*calls) == syntax.MaxItems {
		panic(parsed.Errorf("a query can have at most %d aggregates", syntax.MaxItems))
	}
	argumentType := intType
	if call.Arg != nil {
		argumentType = call.Arg.Type()
	}
	call.Ref = b.slots.New(call.Func.Result(argumentType))
	*calls = append(*calls, call)
	return call.Ref
}

// aggregateOf binds an aggregate function, for a group or a window, whose calls add takes.
func (b *binder) aggregateOf(parsed *syntax.Call, s *scope, add func(query.AggregateCall) query.Expr) query.Expr {
	f := aggregates[parsed.Name]
	if f.Collects() {
		return add(b.collecting(parsed, f, s))
	}
	b.sortKeys(parsed.Order, s) // the result does not depend on it
	spread, isSpread := query.Spreads[parsed.Name]
	if !isSpread {
		return add(query.AggregateCall{Func: f, Arg: b.aggregateArgument(parsed, f, s), Distinct: parsed.Distinct})
	}
	if parsed.Distinct {
		panic(parsed.Errorf("%s takes no DISTINCT: use it over a subquery that has one", parsed.Name))
	}
	number := func() query.Expr {
		return b.number(value{at: parsed.Position, expr: b.aggregateArgument(parsed, query.Sum, s)}, parsed.Name)
	}
	return spread.Of(number, func(f query.AggregateFunc, arg query.Expr) query.Expr {
		return add(query.AggregateCall{Func: f, Arg: arg})
	})
}

// aggregateArgument is nil for a plain count(*).
func (b *binder) aggregateArgument(parsed *syntax.Call, f query.AggregateFunc, s *scope) query.Expr {
	switch {
	case parsed.Star && f == query.Count && parsed.Filter == nil:
		return nil
	case parsed.Star && f == query.Count:
		return b.filtered(integer(1), parsed, s)
	case len(parsed.Args) != 1:
		panic(parsed.Errorf("%s takes 1 argument", parsed.Name))
	}
	return b.filtered(b.aggregated(parsed.Name, f, b.value(parsed.Args[0], s)), parsed, s)
}

// filtered writes FILTER as a CASE, for an aggregate that skips nulls.
func (b *binder) filtered(arg query.Expr, parsed *syntax.Call, s *scope) query.Expr {
	if parsed.Filter == nil {
		return arg
	}
	return query.Apply(query.OpCase, arg.Type(), b.condition(parsed.Filter, s, "FILTER"), arg, query.Null(arg.Type()))
}

func (b *binder) aggregated(name string, f query.AggregateFunc, v value) query.Expr {
	switch f {
	case query.Sum, query.Avg:
		if b.isInterval(v) {
			return b.interval(v, name)
		}
		return b.number(v, name)
	case query.BoolAnd, query.BoolOr:
		return b.as(v, booleanType, name)
	}
	arg := b.settle(v)
	if t := arg.Type(); f != query.Count && (!t.Ordered() || t.Is(catalog.Boolean, catalog.UUID, catalog.Bytes)) {
		panic(v.at.Errorf("%s needs a number, text, date or time, not %s", name, t))
	}
	return arg
}

// collecting binds string_agg or array_agg.
func (b *binder) collecting(parsed *syntax.Call, f query.AggregateFunc, s *scope) query.AggregateCall {
	call := query.AggregateCall{Func: f, Distinct: parsed.Distinct, Order: b.sortKeys(parsed.Order, s)}
	args := b.values(parsed.Args, s)
	switch {
	case f == query.StringAgg && len(args) == 2:
		call.Arg = b.as(args[0], stringType, parsed.Name)
		call.Extra = []query.Expr{b.as(args[1], stringType, parsed.Name)}
	case f == query.StringAgg:
		panic(parsed.Errorf("string_agg takes 2 arguments: a text and a separator"))
	case len(args) != 1:
		panic(parsed.Errorf("array_agg takes 1 argument"))
	case args[0].currentType().List, args[0].currentType() == intervalType:
		panic(args[0].at.Errorf("array_agg cannot collect values of type %s", args[0].currentType()))
	default:
		call.Arg = b.settle(args[0])
		call.Extra = []query.Expr{query.Bool(true)}
	}
	if call.Distinct && slices.ContainsFunc(call.Order, func(key query.SortKey) bool { return !same(key.Expr, call.Arg) }) {
		panic(parsed.Errorf("with DISTINCT, the ORDER BY of %s can use only its argument", parsed.Name))
	}
	if call.Distinct && call.Order == nil && call.Arg.Type().Ordered() {
		call.Order = []query.SortKey{{Expr: b.typed(parsed.Args[0], s)}} // as PostgreSQL has it, by the way it finds the distinct values
	}
	if f == query.StringAgg {
		call.Arg = b.filtered(call.Arg, parsed, s)
	} else if parsed.Filter != nil {
		call.Extra[0] = b.condition(parsed.Filter, s, "FILTER")
	}
	return call
}
