package wire

import (
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// signature is the kind of a result, and then those of the operands. Int stands for either integer.
type signature []catalog.Kind

const (
	text    = catalog.String
	integer = catalog.Int
	decimal = catalog.Decimal
	float   = catalog.Float
	boolean = catalog.Boolean
	date    = catalog.Date
)

var (
	trimming = []signature{{text, text}, {text, text, text}}
	rounding = []signature{{float, float}, {decimal, decimal}}
	twoOfOne = []signature{{integer, integer, integer}, {decimal, decimal, decimal}, {float, float, float}}
	oneOfOne = append([]signature{{integer, integer}}, rounding...)
)

// signatures has the operators whose types can be listed. wellTyped knows the others.
var signatures = map[query.Op][]signature{
	query.OpNot:   {{boolean, boolean}},
	query.OpLike:  {{boolean, text, text}},
	query.OpILike: {{boolean, text, text}},

	query.OpAdd:   append([]signature{{date, date, integer}}, twoOfOne...),
	query.OpSub:   append([]signature{{date, date, integer}, {integer, date, date}}, twoOfOne...),
	query.OpMul:   twoOfOne,
	query.OpDiv:   twoOfOne,
	query.OpMod:   twoOfOne,
	query.OpNeg:   oneOfOne,
	query.OpAbs:   oneOfOne,
	query.OpRound: append([]signature{{decimal, decimal, integer}}, rounding...),
	query.OpFloor: rounding,
	query.OpCeil:  rounding,
	query.OpSqrt:  {{float, float}},
	query.OpLn:    {{float, float}},
	query.OpExp:   {{float, float}},
	query.OpPower: {{float, float, float}},

	query.OpConcat:    {{text, text, text}},
	query.OpLower:     {{text, text}},
	query.OpUpper:     {{text, text}},
	query.OpLength:    {{integer, text}},
	query.OpSubstr:    {{text, text, integer}, {text, text, integer, integer}},
	query.OpTrim:      trimming,
	query.OpLeftTrim:  trimming,
	query.OpRightTrim: trimming,
	query.OpReplace:   {{text, text, text, text}},
	query.OpStrpos:    {{integer, text, text}},
	query.OpSplitPart: {{text, text, text, integer}},
	query.OpLeft:      {{text, text, integer}},
	query.OpRight:     {{text, text, integer}},
}

func (s signature) matches(result catalog.Type, operands []catalog.Type) bool {
	return alike(result, s[0].Type()) && slices.EqualFunc(operands, s[1:], func(t catalog.Type, kind catalog.Kind) bool { return alike(t, kind.Type()) })
}

// alike reports whether two types can be compared with no cast.
func alike(a, b catalog.Type) bool { return a == b || a.Integer() && b.Integer() }

// fits reports whether each value of one type is a value of another.
func fits(from, to catalog.Type) bool { return from == to || from.Integer() && to.Is(catalog.BigInt) }

func typesOf(exprs []query.Expr) []catalog.Type { return each(exprs, query.Expr.Type) }

var extractable = []string{"year", "quarter", "month", "day", "dow", "doy", "hour", "minute", "second"}

// wellTyped is false for the operators that run only in a gateway, too.
func wellTyped(call *query.Call) bool {
	types, n, tests := typesOf(call.Args), len(call.Args), call.Of.Is(boolean)
	allFit := !slices.ContainsFunc(types, func(t catalog.Type) bool { return !fits(t, call.Of) })
	switch call.Op {
	case query.OpAnd, query.OpOr:
		return tests && n >= 2 && allFit
	case query.OpIsNull:
		return tests && n == 1
	case query.OpEq, query.OpNe, query.OpNotDistinct:
		return tests && n == 2 && alike(types[0], types[1])
	case query.OpLt, query.OpLe, query.OpGt, query.OpGe:
		return tests && n == 2 && alike(types[0], types[1]) && types[0].Ordered()
	case query.OpIn:
		return tests && n > 0 && slices.EqualFunc(types[:n/2], types[n/2:], alike)
	case query.OpCoalesce:
		return n > 0 && allFit
	case query.OpGreatest, query.OpLeast:
		return n > 0 && allFit && call.Of.Ordered()
	case query.OpNullIf:
		return n == 2 && fits(types[0], call.Of) && alike(types[0], types[1])
	case query.OpCast:
		return n == 1 && scalar.Castable(types[0], call.Of)
	case query.OpCase:
		for len(types) > 2 && types[0].Is(boolean) && fits(types[1], call.Of) {
			types = types[2:]
		}
		return len(types) == 1 && fits(types[0], call.Of)
	case query.OpExtract:
		if n != 2 || !call.Of.Is(decimal) || !types[1].Is(date, catalog.Time, catalog.LocalDateTime, catalog.DateTime) {
			return false
		}
		part, isConstant := call.Args[0].(*query.Const)
		return isConstant && part.Of.Is(text) && slices.Contains(extractable, string(part.Value))
	}
	return slices.ContainsFunc(signatures[call.Op], func(s signature) bool { return s.matches(call.Of, types) })
}

// neverFails reports whether a well-typed call has a result for every row.
func neverFails(call *query.Call) bool {
	switch call.Op {
	case query.OpAnd, query.OpOr, query.OpNot, query.OpIsNull, query.OpIn,
		query.OpEq, query.OpNe, query.OpNotDistinct, query.OpLt, query.OpLe, query.OpGt, query.OpGe,
		query.OpCase, query.OpCoalesce, query.OpNullIf, query.OpGreatest, query.OpLeast,
		query.OpLower, query.OpUpper, query.OpLength, query.OpStrpos, query.OpTrim, query.OpLeftTrim, query.OpRightTrim:
		return true
	case query.OpLike, query.OpILike:
		return isGiven(call.Args[1]) // the planner checks such a pattern before any row is read
	case query.OpCast:
		return call.Of.Is(text) || call.Args[0].Type().Integer() && call.Of.Is(catalog.BigInt, decimal, float)
	}
	return false
}

// aggregates reports whether a function takes a type.
func aggregates(f query.AggregateFunc, of catalog.Type) bool {
	switch f {
	case query.Count:
		return true
	case query.Sum, query.Avg:
		return of.Numeric()
	case query.Min, query.Max:
		return of.Ordered()
	case query.BoolAnd, query.BoolOr:
		return of.Is(boolean)
	}
	return false
}
