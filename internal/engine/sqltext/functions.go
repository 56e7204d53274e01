package sqltext

import (
	"fmt"
	"maps"
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// function binds the calls that have from least to most arguments.
type function struct {
	least, most int
	bind        func(invocation) query.Expr
}

// invocation is one call of a function, with its arguments bound.
type invocation struct {
	*binder
	parsed *syntax.Call
	args   []value
	// again binds an argument anew, for a function that uses it more than once.
	again func(index int) value
}

const maxArguments = 100

// functions has the functions of SQL by name: those in the table of operators, and those that are written in terms of them.
var functions = withOperators(map[string]function{
	"substring":             {2, 3, substring},
	"concat":                {1, maxArguments, concat},
	"concat_ws":             {2, maxArguments, concatWithSeparator},
	"date_part":             {2, 2, func(in invocation) query.Expr { return query.Cast(extract(in), floatType) }},
	"date_trunc":            {2, 3, dateTrunc},
	"to_char":               {2, 2, toChar},
	"regexp_match":          {2, 3, regexpMatch},
	"regexp_replace":        {3, 4, regexpReplace},
	"cardinality":           {1, 1, cardinality},
	"array_to_string":       {2, 2, arrayToString},
	"localtimestamp":        now(catalog.LocalDateTime),
	"current_date":          now(catalog.Date),
	syntax.TimeZoneOperator: {2, 2, atTimeZone},
})

func withOperators(named map[string]function) map[string]function {
	for op, operator := range query.Operators() {
		for _, name := range operator.Names {
			named[name] = functionOf(op)
		}
	}
	return named
}

// functionOf binds an operator by its signatures, unless PostgreSQL types its arguments by a rule of its own.
func functionOf(op query.Op) function {
	switch op {
	case query.OpCoalesce, query.OpGreatest, query.OpLeast:
		return function{1, maxArguments, choosing(op)}
	case query.OpNullIf:
		return function{2, 2, choosing(op)}
	case query.OpConcept:
		return function{2, 2, hasConcept}
	case query.OpMod:
		return function{2, 2, mod}
	case query.OpRound:
		return function{1, 2, round}
	case query.OpExtract:
		return function{2, 2, extract}
	}
	counts := each(op.Operator().Signatures, func(s query.Signature) int { return len(s) - 1 })
	return function{slices.Min(counts), slices.Max(counts), func(in invocation) query.Expr { return in.apply(op) }}
}

// otherDialects maps the functions of other databases to those that do the same here.
var otherDialects = map[string]string{"ifnull": "coalesce", "nvl": "coalesce", "len": "length", "instr": "strpos", "getdate": "now"}

func (b *binder) call(parsed *syntax.Call, s *scope) query.Expr {
	if parsed.Over != nil {
		return b.windowed(parsed, s)
	}
	f, ok := b.function(parsed.Name)
	_, needsWindow := windowFunctions[query.AggregateFunc(parsed.Name)]
	switch {
	case !ok && isAggregate(parsed.Name):
		return b.aggregate(parsed, s)
	case !ok && needsWindow:
		panic(parsed.Errorf("%s needs OVER", parsed.Name))
	case !ok:
		names := slices.Concat(slices.Sorted(maps.Keys(functions)), slices.Sorted(maps.Keys(aggregates)), slices.Sorted(maps.Keys(b.catalog.Functions())))
		meant := parsed.Name
		if otherDialects[meant] != "" {
			meant = otherDialects[meant]
		}
		panic(parsed.Errorf("the function %s is not supported%s", parsed.Name, syntax.DidYouMean(meant, names)))
	case parsed.Star || parsed.Distinct || parsed.Filter != nil || parsed.Order != nil:
		panic(parsed.Errorf("%s is not an aggregate, so it takes no *, DISTINCT or FILTER", parsed.Name))
	case len(parsed.Args) < f.least || len(parsed.Args) > f.most:
		panic(parsed.Errorf("%s takes %s, not %d", parsed.Name, f.arity(), len(parsed.Args)))
	}
	return f.bind(invocation{b, parsed, b.values(parsed.Args, s), func(i int) value { return b.value(parsed.Args[i], s) }})
}

func (f function) arity() string {
	switch {
	case f.least != f.most:
		return fmt.Sprintf("%d to %d arguments", f.least, f.most)
	case f.least == 1:
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", f.least)
}

// apply calls an operator by the signature that has as many operands as there are arguments.
// If it has several, it is a function of one number, of any kind.
func (in invocation) apply(op query.Op) query.Expr {
	signatures := only(op.Operator().Signatures, func(s query.Signature) bool { return len(s)-1 == len(in.args) })
	if len(signatures) > 1 {
		return in.applyToNumber(op)
	}
	args := make([]query.Expr, len(in.args))
	for i, arg := range in.args {
		args[i] = in.as(arg, signatures[0][i+1].Type(), in.parsed.Name)
	}
	return query.Apply(op, signatures[0][0].Type(), args...)
}

// applyToNumber makes a Float of an integer that the operator does not take, as PostgreSQL does.
func (in invocation) applyToNumber(op query.Op) query.Expr {
	arg := in.number(in.args[0], in.parsed.Name)
	call := query.Apply(op, arg.Type(), arg)
	if arg.Type().Integer() && !call.WellTyped() {
		return query.Apply(op, floatType, in.convert(in.args[0], floatType))
	}
	return call
}

// choosing binds a function that gives one of its arguments.
func choosing(op query.Op) func(invocation) query.Expr {
	return func(in invocation) query.Expr {
		args, t := in.alike(in.parsed.Name, in.args)
		if (op == query.OpGreatest || op == query.OpLeast) && !t.Ordered() {
			panic(in.parsed.Errorf("values of type %s have no order, so %s cannot compare them", t, op))
		}
		if len(args) == 1 {
			return args[0]
		}
		return query.Apply(op, t, args...)
	}
}

func substring(in invocation) query.Expr {
	from := in.args[1]
	if !from.isString() && from.currentType() != stringType {
		return in.apply(query.OpSubstr)
	}
	if len(in.args) > 2 {
		panic(from.at.Errorf("substring with a pattern takes no FOR"))
	}
	return query.Apply(query.OpItem, stringType, regexpMatch(in), integer(1))
}

func concat(in invocation) query.Expr { return joinPresent(each(in.args, in.printed)) }

// concatWithSeparator puts the separator before each value that is not null, and cuts off the first.
func concatWithSeparator(in invocation) query.Expr {
	separator := func() query.Expr { return in.as(in.again(0), stringType, in.parsed.Name) }
	joined := joinPresent(each(in.args[1:], func(v value) query.Expr {
		return query.Apply(query.OpConcat, stringType, separator(), in.printed(v))
	}))
	start := query.Apply(query.OpAdd, intType, query.Apply(query.OpLength, intType, separator()), integer(1))
	return query.Apply(query.OpSubstr, stringType, joined, start)
}

// printed is a value's text as concat has it, in which a Boolean is t or f.
func (in invocation) printed(v value) query.Expr {
	if v.currentType() == booleanType {
		return query.Apply(query.OpLeft, stringType, in.text(v), integer(1))
	}
	return in.text(v)
}

// joinPresent concatenates the texts that are not null.
func joinPresent(texts []query.Expr) query.Expr {
	var joined query.Expr
	for _, text := range texts {
		if c, ok := text.(*query.Const); !ok || c.Value == nil {
			text = query.Apply(query.OpCoalesce, stringType, text, query.Literal(stringType, ""))
		}
		if joined != nil {
			text = query.Apply(query.OpConcat, stringType, joined, text)
		}
		joined = text
	}
	return joined
}

func mod(in invocation) query.Expr {
	return in.arithmetic(in.parsed.Position, query.OpMod, in.args[0], in.args[1])
}

func round(in invocation) query.Expr {
	if len(in.args) == 2 && in.args[0].currentType() == floatType {
		panic(in.args[0].at.Errorf("round with digits needs Decimal, not Float: write CAST(... AS numeric)"))
	}
	return in.apply(query.OpRound)
}
