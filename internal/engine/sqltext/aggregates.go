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
}

// aggregate adds a call to the scope's grouping, unless it has an equal one, and gives the call's slot.
func (b *binder) aggregate(parsed *syntax.Call, f query.AggregateFunc, s *scope) query.Expr {
	g := s.grouping
	switch {
	case g == nil:
		panic(parsed.Errorf("aggregates are not allowed in %s", s.clause))
	case len(g.calls) == syntax.MaxItems:
		panic(parsed.Errorf("a query can have at most %d aggregates", syntax.MaxItems))
	}
	call := query.AggregateCall{Func: f, Arg: b.aggregateArgument(parsed, f, s.in("an aggregate")), Distinct: parsed.Distinct}
	argumentType := intType
	if call.Arg != nil {
		argumentType = call.Arg.Type()
		reads, own := query.Reads(call.Arg), slotsOf(g.input)
		if len(reads) > 0 && !slices.ContainsFunc(reads, func(ref query.Ref) bool { return own[ref.Slot] }) {
			panic(parsed.Errorf("an aggregate over only an outer query's columns is not supported"))
		}
	}
	for _, other := range g.calls {
		if other.Func == f && other.Distinct == call.Distinct && same(other.Arg, call.Arg) {
			return other.Ref
		}
	}
	call.Ref = b.slots.New(f.Result(argumentType))
	g.calls = append(g.calls, call)
	return call.Ref
}

// aggregateArgument is nil for a plain count(*). FILTER becomes a CASE, as every aggregate skips nulls.
func (b *binder) aggregateArgument(parsed *syntax.Call, f query.AggregateFunc, s *scope) query.Expr {
	var arg query.Expr
	switch {
	case parsed.Star && f == query.Count:
		if parsed.Filter == nil {
			return nil
		}
		arg = integer(1)
	case len(parsed.Args) != 1:
		panic(parsed.Errorf("%s takes 1 argument", parsed.Name))
	default:
		arg = b.aggregated(parsed.Name, f, b.value(parsed.Args[0], s))
	}
	if parsed.Filter == nil {
		return arg
	}
	return query.Apply(query.OpCase, arg.Type(), b.condition(parsed.Filter, s, "FILTER"), arg, query.Null(arg.Type()))
}

func (b *binder) aggregated(name string, f query.AggregateFunc, v value) query.Expr {
	switch f {
	case query.Sum, query.Avg:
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
