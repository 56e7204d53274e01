package sqltext

import (
	"fmt"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// typed binds an expression in a place that says nothing of its type.
func (b *binder) typed(e expression, s *scope) query.Expr { return b.settle(b.value(e, s)) }

func (b *binder) values(list []expression, s *scope) []value {
	return each(list, func(e expression) value { return b.value(e, s) })
}

func (b *binder) value(e expression, s *scope) value {
	v := value{at: e.pos()}
	b.spend(v.at, 1)
	b.depth.enter(v.at)
	defer b.depth.leave()
	switch e := e.(type) {
	case *literal:
		v.literal, v.expr = e, typedLiteral(e)
	case *placeholder:
		if v.param = b.params.use(e, false); v.param.declared {
			v.expr = v.param.expr()
		}
	case path:
		v = b.named(e, s)
	case *operation:
		v.expr = b.operation(e, s)
	case *functionCall:
		v.expr = b.call(e, s)
	case *caseExpression:
		v.expr = b.choice(e, s)
	case *castExpression:
		v.expr = b.explicitCast(e, s)
	case *inList:
		v.expr = b.inList(e, s)
	case *inSubquery:
		v.expr = membership{b, e, s}.exact()
	case *existsSubquery:
		v.expr = exists(b.subquery(e.query, s, forExistence).node)
	default:
		panic(fmt.Sprintf("sqltext: unknown expression %T", e))
	}
	b.date(v.expr)
	return v
}

// date gives new calls the baseline of the text being read. A stored query that it names may know an enum's labels by other spellings.
func (b *binder) date(e query.Expr) {
	if call, ok := e.(*query.Call); ok && call.Baseline == 0 {
		call.Baseline = b.baseline
		for _, arg := range call.Args {
			b.date(arg)
		}
	}
}

// typedLiteral is nil for strings and NULL, whose types come from their surroundings.
func typedLiteral(e *literal) query.Expr {
	switch e.kind {
	case booleanLiteral:
		return query.Bool(e.text == "TRUE")
	case numberLiteral:
		for _, t := range []catalog.Type{intType, catalog.BigInt.Type()} {
			if n, err := scalar.Parse(t, e.text); err == nil {
				return constant(t, n)
			}
		}
		return parseConstant(e, decimalType)
	}
	return nil
}

// condition binds an expression of which only matters whether it is true, not whether it is false or null.
// That lets IN with a subquery take a simpler form.
func (b *binder) condition(e expression, s *scope, place string) query.Expr {
	switch e := e.(type) {
	case *inSubquery:
		return membership{b, e, s}.holds()
	case *operation:
		if in, ok := e.args[0].(*inSubquery); ok && e.op == query.OpNot {
			return membership{b, in, s}.fails()
		}
		if e.op == query.OpAnd || e.op == query.OpOr {
			return connect(e.op, each(e.args, func(arg expression) query.Expr { return b.condition(arg, s, string(e.op)) }))
		}
	}
	return b.as(b.value(e, s), booleanType, place)
}

func (b *binder) choice(e *caseExpression, s *scope) query.Expr {
	conditions := each(e.conditions, func(when expression) query.Expr { return b.condition(when, s, "WHEN") })
	results, t := b.alike("CASE", b.values(e.results, s))
	var args []query.Expr
	for i, condition := range conditions {
		args = append(args, condition, results[i])
	}
	return query.Apply(query.OpCase, t, append(args, results[len(conditions)])...)
}

func (b *binder) explicitCast(e *castExpression, s *scope) query.Expr {
	v := b.value(e.operand, s)
	v.suggest(e.to.Type)
	if from := v.currentType(); known(from) && !scalar.Castable(from, e.to.Type) {
		panic(e.errorf("%s cannot be cast to %s", from, e.to.Type))
	}
	converted := b.convert(v, e.to.Type)
	switch {
	case !e.to.sized:
		return converted
	case e.to.Kind == catalog.Decimal:
		return query.Apply(query.OpRound, decimalType, converted, integer(e.to.size))
	}
	return query.Apply(query.OpLeft, stringType, converted, integer(e.to.size))
}

func constant(t catalog.Type, v scalar.Value) *query.Const {
	return &query.Const{Arg: query.Arg{Value: v}, Of: t}
}

func integer(n int) *query.Const { return constant(intType, scalar.Integer(int64(n))) }

func parseConstant(e *literal, t catalog.Type) *query.Const {
	if e.kind == nullLiteral || !known(t) {
		return query.Null(t)
	}
	text := e.text
	if t != stringType {
		text = strings.TrimSpace(text)
	}
	// Parse would read other text as base64, which is not PostgreSQL's meaning.
	if t.Is(catalog.Bytes) && !strings.HasPrefix(text, `\x`) {
		panic(e.errorf(`write Bytes in hexadecimal, as '\x00ff'`))
	}
	v, err := scalar.Parse(t, text)
	if err != nil {
		panic(e.errorf("%s", err))
	}
	return constant(t, v)
}
