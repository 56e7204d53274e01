package sqltext

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
	"qis/query/scalar"
)

var (
	intType     = catalog.Int.Type()
	decimalType = catalog.Decimal.Type()
	floatType   = catalog.Float.Type()
	booleanType = catalog.Boolean.Type()
	stringType  = catalog.String.Type()
	dateType    = catalog.Date.Type()
)

// known is false for the type of a parameter that no use has told yet, and of what is computed from it.
// Such a type passes every check, so that the pass can go on to the use that tells it.
func known(t catalog.Type) bool { return t != catalog.Type{} }

// value is a bound expression. Where expr is nil, it is a string, NULL or a parameter,
// and waits for its surroundings to give it a type.
type value struct {
	at      syntax.Position
	expr    query.Expr
	literal *syntax.Literal
	param   *parameter
}

// currentType is the type that a value has of itself, if any.
func (v value) currentType() catalog.Type {
	switch {
	case v.expr != nil:
		return v.expr.Type()
	case v.param != nil:
		return v.param.Type
	}
	return catalog.Type{}
}

func (v value) isString() bool { return v.literal != nil && v.literal.Kind == syntax.StringLiteral }

// suggest gives a parameter the type to take if no use tells one.
func (v value) suggest(t catalog.Type) {
	if v.param != nil {
		v.param.suggest(t)
	}
}

// settle gives a value its own type. That of a string or NULL is String.
func (b *binder) settle(v value) query.Expr {
	if v.expr == nil && v.param == nil {
		return parseConstant(v.literal, stringType)
	}
	return b.convert(v, v.currentType())
}

// convert casts a value, and does so at once if it is a constant.
func (b *binder) convert(v value, t catalog.Type) query.Expr {
	e := v.expr
	switch {
	case e == nil && v.param == nil:
		return parseConstant(v.literal, t)
	case e == nil:
		e = v.param.expr()
	}
	c, isConstant := e.(*query.Const)
	switch {
	case !isConstant || c.Of == t:
		return query.Cast(e, t)
	case c.Value == nil || !known(t):
		return query.Null(t)
	}
	converted, err := scalar.Cast(c.Of, t, c.Value)
	if err != nil {
		panic(v.at.Errorf("%s", err))
	}
	return constant(t, converted)
}

// as converts a value for a place that takes one type, where that needs no explicit cast.
func (b *binder) as(v value, t catalog.Type, place string) query.Expr {
	v = b.retyped(v, t)
	if v.param != nil {
		b.params.tell(v.param, t, v.at)
		if t == intType {
			b.params.pin(v.param)
		}
	}
	from := v.currentType()
	if common, _ := catalog.Common(from, t); known(from) && common != t && (!from.Integer() || !t.Integer()) {
		panic(v.at.Errorf("%s needs %s, not %s", place, t, from))
	}
	return b.convert(v, t)
}

// number settles a value that may be any kind of number.
func (b *binder) number(v value, place string) query.Expr {
	if v.expr == nil && v.param == nil {
		return b.convert(v, decimalType)
	}
	v.suggest(decimalType)
	e := b.settle(v)
	if t := e.Type(); known(t) && !t.Numeric() {
		panic(v.at.Errorf("%s needs a number, not %s", place, t))
	}
	return e
}

// commonType finds the type in which values are combined, and tells it to the parameters among them.
func (b *binder) commonType(place string, values []value) catalog.Type {
	b.meetIntervals(place, values)
	b.meetLists(values)
	t := widest(place, only(values, func(v value) bool { return v.expr != nil }))
	if !known(t) {
		t = widest(place, values)
	}
	hasString, waiting := slices.ContainsFunc(values, value.isString), false
	for _, v := range values {
		if v.param != nil {
			b.params.tell(v.param, t, v.at)
		}
		if hasString {
			v.suggest(stringType)
		}
		waiting = waiting || (!known(v.currentType()) && (v.expr != nil || v.param != nil))
	}
	t = widest(place, values)
	if known(t) || waiting {
		return t
	}
	return stringType
}

func widest(place string, values []value) catalog.Type {
	var t catalog.Type
	for _, v := range values {
		next := v.currentType()
		common, ok := catalog.Common(t, next)
		switch {
		case ok:
			t = common
		case !known(t):
			t = next
		case known(next):
			panic(v.at.Errorf("%s cannot mix %s and %s: add a CAST", place, t, next))
		}
	}
	return t
}

// alike gives values exactly one type.
func (b *binder) alike(place string, values []value) ([]query.Expr, catalog.Type) {
	t := b.commonType(place, values)
	return each(values, func(v value) query.Expr { return b.convert(v, t) }), t
}

// comparable is alike for the operands of a comparison or of arithmetic, where Int and BigInt mix.
func (b *binder) comparable(place string, values []value) ([]query.Expr, catalog.Type) {
	t := b.commonType(place, values)
	return each(values, func(v value) query.Expr {
		if v.currentType().Integer() && t.Integer() {
			return b.settle(v)
		}
		return b.convert(v, t)
	}), t
}
