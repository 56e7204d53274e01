package sqltext

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
	"qis/query/scalar"
)

func (b *binder) operation(e *syntax.Operation, s *scope) query.Expr {
	args := b.values(e.Args, s)
	if bound := b.onCollections(e, args); bound != nil {
		return bound
	}
	boolean := func(v value) query.Expr { return b.as(v, booleanType, string(e.Op)) }
	switch e.Op {
	case query.OpAnd, query.OpOr:
		return connect(e.Op, each(args, boolean))
	case query.OpNot:
		return query.Not(boolean(args[0]))
	case query.OpIsNull:
		return query.Test(query.OpIsNull, b.settle(args[0]))
	case syntax.OpIsUnknown:
		return query.Test(query.OpIsNull, boolean(args[0]))
	case syntax.OpIsTrue, syntax.OpIsFalse:
		return query.Test(query.OpNotDistinct, boolean(args[0]), query.Bool(e.Op == syntax.OpIsTrue))
	case query.OpLike, query.OpILike:
		return b.like(e.Op, args[0], args[1])
	case query.OpRegexp, query.OpCaselessRegexp:
		return query.Test(e.Op, b.as(args[0], stringType, string(e.Op)), b.pattern(args[1], scalar.RegexpUse{}))
	case query.OpConcat:
		return b.concatenation(e.Position, args)
	case syntax.OpPlus:
		return b.number(args[0], "+")
	case query.OpNeg:
		if b.isInterval(args[0]) {
			return query.Apply(query.OpNeg, intervalType, b.interval(args[0], "-"))
		}
		operand := b.number(args[0], "-")
		return query.Apply(query.OpNeg, operand.Type(), operand)
	case query.OpAdd, query.OpSub, query.OpMul, query.OpDiv, query.OpMod:
		return b.arithmetic(e.Position, e.Op, args[0], args[1])
	}
	return b.compare(e.Position, e.Op, args)
}

func connect(op query.Op, conditions []query.Expr) query.Expr {
	if op == query.OpAnd {
		return query.And(conditions...)
	}
	return query.Or(conditions...)
}

func (b *binder) compare(at syntax.Position, op query.Op, pair []value) query.Expr {
	operands, t := b.comparable("a comparison", pair)
	if op != query.OpEq && op != query.OpNe && op != query.OpNotDistinct && !t.Ordered() {
		panic(at.Errorf("values of type %s have no order, so %s cannot compare them", t, op))
	}
	return query.Test(op, operands...)
}

func (b *binder) like(op query.Op, text, pattern value) query.Expr {
	test := query.Test(op, b.as(text, stringType, string(op)), b.as(pattern, stringType, string(op)))
	if fixed, ok := test.Args[1].(*query.Const); ok {
		if err := scalar.CheckPattern(fixed.Value); err != nil {
			panic(pattern.at.Errorf("%s", err))
		}
	}
	return test
}

// concatenation joins text with any single value.
func (b *binder) concatenation(at syntax.Position, pair []value) query.Expr {
	types := each(pair, value.currentType)
	isText := func(t catalog.Type) bool { return !known(t) || t == stringType }
	isCollection := func(t catalog.Type) bool { return t.List || t.Is(catalog.JSON, catalog.Bytes) }
	if i := slices.IndexFunc(types, isCollection); i >= 0 {
		panic(pair[i].at.Errorf("|| joins text, not %s: add a CAST", types[i]))
	}
	if !slices.ContainsFunc(types, isText) {
		panic(at.Errorf("|| needs text on one side, not %s and %s: add a CAST", types[0], types[1]))
	}
	return query.Apply(query.OpConcat, stringType, b.text(pair[0]), b.text(pair[1]))
}

// text converts a value of any type to its text.
func (b *binder) text(v value) query.Expr {
	v.suggest(stringType)
	return b.convert(v, stringType)
}

func (b *binder) arithmetic(at syntax.Position, op query.Op, left, right value) query.Expr {
	if bound := b.intervalArithmetic(at, op, left, right); bound != nil {
		return bound
	}
	if op == query.OpAdd && right.currentType() == dateType {
		left, right = right, left
	}
	if (op == query.OpAdd || op == query.OpSub) && (left.currentType() == dateType || right.currentType() == dateType) {
		return b.dateArithmetic(op, left, right)
	}
	for _, v := range []value{left, right} {
		if t := v.currentType(); known(t) && !t.Numeric() {
			panic(v.at.Errorf("%s needs numbers, not %s%s", op, t, arithmeticHint(op, t)))
		}
	}
	if shift := op == query.OpAdd || op == query.OpSub; shift && left.param != nil && !known(left.param.Type) && right.currentType().Integer() {
		// It may be a date, which another use will tell.
		left.suggest(right.currentType())
		return b.settle(left)
	}
	operands, t := b.comparable(string(op), []value{left, right})
	switch {
	case t == stringType:
		panic(at.Errorf("%s needs numbers, not %s%s", op, t, arithmeticHint(op, t)))
	case op == query.OpMod && t == floatType:
		panic(at.Errorf("%% needs integers or Decimals, not Float: add a CAST"))
	}
	return query.Apply(op, t, operands...)
}

func arithmeticHint(op query.Op, t catalog.Type) string {
	if op == query.OpAdd && t == stringType {
		return ": || joins text"
	}
	return ""
}

// dateArithmetic moves a date by days, or counts the days between two.
func (b *binder) dateArithmetic(op query.Op, date, other value) query.Expr {
	day := b.as(date, dateType, "subtracting a date")
	if op == query.OpSub {
		if other.currentType() == dateType || other.isString() {
			return query.Apply(op, intType, day, b.convert(other, dateType))
		}
		if !known(other.currentType()) && other.literal == nil {
			// It may be a date or a number of days, which another use will tell.
			other.suggest(intType)
			return b.settle(other)
		}
	}
	return query.Apply(op, dateType, day, b.as(other, intType, "moving a date by days"))
}
