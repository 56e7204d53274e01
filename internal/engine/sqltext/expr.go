package sqltext

import (
	"fmt"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
	"qis/query/scalar"
)

// typed binds an expression in a place that says nothing of its type.
func (b *binder) typed(e syntax.Expr, s *scope) query.Expr { return b.settle(b.value(e, s)) }

func (b *binder) values(list []syntax.Expr, s *scope) []value {
	return each(list, func(e syntax.Expr) value { return b.value(e, s) })
}

func (b *binder) value(e syntax.Expr, s *scope) value {
	v := value{at: e.Pos()}
	b.spend(v.at, 1)
	b.depth.Enter(v.at)
	defer b.depth.Leave()
	switch e := e.(type) {
	case *syntax.Literal:
		v.literal, v.expr = e, typedLiteral(e)
	case *syntax.Placeholder:
		v.param = b.params.use(e, false)
		if v.param.declared {
			v.expr = v.param.expr()
		}
	case syntax.Path:
		v = b.named(e, s)
	case *syntax.Operation:
		v.expr = b.operation(e, s)
	case *syntax.Call:
		v.expr = b.call(e, s)
	case *syntax.Case:
		v.expr = b.choice(e, s)
	case *syntax.Cast:
		v.expr = b.explicitCast(e, s)
	case *syntax.InList:
		v.expr = b.inList(e, s)
	case *syntax.InSubquery:
		v.expr = membership{b, e, s}.exact()
	case *syntax.InArray:
		v.expr = b.inArray(e, s, false)
	case *syntax.Array:
		v.expr = b.array(e, s)
	case *syntax.Subquery:
		v.expr = b.valueOf(e, s)
	case *syntax.Exists:
		v.expr = exists(b.subquery(e.Query, s, forExistence).node)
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
func typedLiteral(e *syntax.Literal) query.Expr {
	switch e.Kind {
	case syntax.BooleanLiteral:
		return query.Bool(e.Text == "TRUE")
	case syntax.NumberLiteral:
		for _, t := range []catalog.Type{intType, catalog.BigInt.Type()} {
			if n, err := scalar.Parse(t, e.Text); err == nil {
				return constant(t, n)
			}
		}
		return parseConstant(e, decimalType)
	}
	return nil
}

// condition binds an expression of which only matters whether it is true, not whether it is false or null.
// That lets IN with a subquery take a simpler form.
func (b *binder) condition(e syntax.Expr, s *scope, place string) query.Expr {
	switch e := e.(type) {
	case *syntax.InSubquery:
		return membership{b, e, s}.holds()
	case *syntax.InArray:
		test := b.inArray(e, s, true)
		b.date(test)
		return test
	case *syntax.Operation:
		if in, ok := e.Args[0].(*syntax.InSubquery); ok && e.Op == query.OpNot {
			return membership{b, in, s}.fails()
		}
		if e.Op == query.OpAnd || e.Op == query.OpOr {
			return connect(e.Op, each(e.Args, func(arg syntax.Expr) query.Expr { return b.condition(arg, s, string(e.Op)) }))
		}
	}
	return b.as(b.value(e, s), booleanType, place)
}

func (b *binder) choice(e *syntax.Case, s *scope) query.Expr {
	conditions := each(e.Conditions, func(when syntax.Expr) query.Expr { return b.condition(when, s, "WHEN") })
	results, t := b.alike("CASE", b.values(e.Results, s))
	var args []query.Expr
	for i, condition := range conditions {
		args = append(args, condition, results[i])
	}
	return query.Apply(query.OpCase, t, append(args, results[len(conditions)])...)
}

func (b *binder) explicitCast(e *syntax.Cast, s *scope) query.Expr {
	v := b.value(e.Operand, s)
	if e.To.Type == intervalType {
		v.suggest(stringType)
	}
	v = b.retyped(v, e.To.Type)
	v.suggest(e.To.Type)
	if from := v.currentType(); known(from) && !scalar.Castable(from, e.To.Type) {
		panic(e.Errorf("%s cannot be cast to %s", from, e.To.Type))
	}
	converted := b.convert(v, e.To.Type)
	if ref, ok := v.expr.(query.Ref); ok && ref.Of == e.To.Type && ref.Of.Is(catalog.String) {
		if scanned, found := b.scanned[ref.Slot]; found && (scanned.column.Def.ComparedAs != "" || scanned.column.Def.Enum != "") {
			converted = query.AsText(ref)
		}
	}
	switch {
	case !e.To.Sized:
		return converted
	case e.To.Kind == catalog.Decimal:
		return query.Apply(query.OpRound, decimalType, converted, integer(e.To.Size))
	}
	return query.Apply(query.OpLeft, stringType, converted, integer(e.To.Size))
}

func constant(t catalog.Type, v scalar.Value) *query.Const {
	return &query.Const{Arg: query.Arg{Value: v}, Of: t}
}

func integer(n int) *query.Const { return constant(intType, scalar.Integer(int64(n))) }

func parseConstant(e *syntax.Literal, t catalog.Type) *query.Const {
	if e.Kind == syntax.NullLiteral || !known(t) {
		return query.Null(t)
	}
	text := e.Text
	if t != stringType {
		text = strings.TrimSpace(text)
	}
	// Parse would read other text as base64, which is not PostgreSQL's meaning.
	if t.Is(catalog.Bytes) && !strings.HasPrefix(text, `\x`) {
		panic(e.Errorf(`write Bytes in hexadecimal, as '\x00ff'`))
	}
	v, err := scalar.Parse(t, text)
	if err != nil {
		panic(e.Errorf("%s", err))
	}
	return constant(t, v)
}
