package sqltext

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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

const mostArguments = 100

var functions = map[string]function{
	"coalesce": {1, mostArguments, choosing(query.OpCoalesce)},
	"nullif":   {2, 2, choosing(query.OpNullIf)},
	"greatest": {1, mostArguments, choosing(query.OpGreatest)},
	"least":    {1, mostArguments, choosing(query.OpLeast)},

	"lower":            fixed(query.OpLower, stringType, 1, stringType),
	"upper":            fixed(query.OpUpper, stringType, 1, stringType),
	"length":           fixed(query.OpLength, intType, 1, stringType),
	"char_length":      fixed(query.OpLength, intType, 1, stringType),
	"character_length": fixed(query.OpLength, intType, 1, stringType),
	"substr":           substr,
	"substring":        {2, 3, substring},
	"trim":             fixed(query.OpTrim, stringType, 1, stringType, stringType),
	"btrim":            fixed(query.OpTrim, stringType, 1, stringType, stringType),
	"ltrim":            fixed(query.OpLeftTrim, stringType, 1, stringType, stringType),
	"rtrim":            fixed(query.OpRightTrim, stringType, 1, stringType, stringType),
	"replace":          fixed(query.OpReplace, stringType, 3, stringType, stringType, stringType),
	"strpos":           fixed(query.OpStrpos, intType, 2, stringType, stringType),
	"position":         fixed(query.OpStrpos, intType, 2, stringType, stringType),
	"split_part":       fixed(query.OpSplitPart, stringType, 3, stringType, stringType, intType),
	"left":             fixed(query.OpLeft, stringType, 2, stringType, intType),
	"right":            fixed(query.OpRight, stringType, 2, stringType, intType),
	"concat":           {1, mostArguments, concat},
	"concat_ws":        {2, mostArguments, concatWithSeparator},

	"has_concept": {2, 2, hasConcept},

	"abs":     {1, 1, abs},
	"mod":     {2, 2, mod},
	"round":   {1, 2, round},
	"floor":   {1, 1, rounding(query.OpFloor)},
	"ceil":    {1, 1, rounding(query.OpCeil)},
	"ceiling": {1, 1, rounding(query.OpCeil)},
	"sqrt":    fixed(query.OpSqrt, floatType, 1, floatType),
	"ln":      fixed(query.OpLn, floatType, 1, floatType),
	"exp":     fixed(query.OpExp, floatType, 1, floatType),
	"power":   fixed(query.OpPower, floatType, 2, floatType, floatType),
	"pow":     fixed(query.OpPower, floatType, 2, floatType, floatType),
	"^":       fixed(query.OpPower, floatType, 2, floatType, floatType),

	"extract":               {2, 2, extract},
	"date_part":             {2, 2, func(in invocation) query.Expr { return query.Cast(extract(in), floatType) }},
	syntax.TimeZoneOperator: {2, 2, atTimeZone},
	"now":                   now(catalog.DateTime),
	"current_timestamp":     now(catalog.DateTime),
	"localtimestamp":        now(catalog.LocalDateTime),
	"current_date":          now(catalog.Date),
}

var substr = fixed(query.OpSubstr, stringType, 2, stringType, intType, intType)

// otherDialects maps the functions of other databases to those that do the same here.
var otherDialects = map[string]string{"ifnull": "coalesce", "nvl": "coalesce", "len": "length", "instr": "strpos", "getdate": "now"}

func (b *binder) call(parsed *syntax.Call, s *scope) query.Expr {
	if f, ok := aggregates[parsed.Name]; ok {
		return b.aggregate(parsed, f, s)
	}
	f, ok := b.function(parsed.Name)
	switch {
	case !ok:
		names := slices.Concat(slices.Sorted(maps.Keys(functions)), slices.Sorted(maps.Keys(aggregates)), slices.Sorted(maps.Keys(b.catalog.Functions())))
		meant := parsed.Name
		if otherDialects[meant] != "" {
			meant = otherDialects[meant]
		}
		panic(parsed.Errorf("the function %s is not supported%s", parsed.Name, syntax.DidYouMean(meant, names)))
	case parsed.Star || parsed.Distinct || parsed.Filter != nil:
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

// fixed is a function whose arguments each have one type. Those past least are optional.
func fixed(op query.Op, result catalog.Type, least int, types ...catalog.Type) function {
	return function{least, len(types), func(in invocation) query.Expr {
		args := make([]query.Expr, len(in.args))
		for i, arg := range in.args {
			args[i] = in.as(arg, types[i], in.parsed.Name)
		}
		return query.Apply(op, result, args...)
	}}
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
	if from := in.args[1]; from.isString() || from.currentType() == stringType {
		panic(from.at.Errorf("substring with a pattern is not supported"))
	}
	return substr.bind(in)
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

func abs(in invocation) query.Expr {
	arg := in.number(in.args[0], in.parsed.Name)
	return query.Apply(query.OpAbs, arg.Type(), arg)
}

func mod(in invocation) query.Expr {
	return in.arithmetic(in.parsed.Position, query.OpMod, in.args[0], in.args[1])
}

// rounding binds a function of a Decimal or Float. As in PostgreSQL, an integer becomes a Float.
func rounding(op query.Op) func(invocation) query.Expr {
	return func(in invocation) query.Expr {
		arg := in.number(in.args[0], in.parsed.Name)
		if arg.Type().Integer() {
			arg = in.convert(in.args[0], floatType)
		}
		return query.Apply(op, arg.Type(), arg)
	}
}

func round(in invocation) query.Expr {
	if len(in.args) == 1 {
		return rounding(query.OpRound)(in)
	}
	if in.args[0].currentType() == floatType {
		panic(in.args[0].at.Errorf("round with digits needs Decimal, not Float: write CAST(... AS numeric)"))
	}
	return fixed(query.OpRound, decimalType, 2, decimalType, intType).bind(in)
}

var (
	dateFields = []string{"year", "quarter", "month", "day", "dow", "doy"}
	timeFields = []string{"hour", "minute", "second"}
)

func extract(in invocation) query.Expr {
	name, moment := in.args[0], in.args[1]
	if !name.isString() {
		panic(name.at.Errorf("%s needs a field written as a string, such as 'year'", in.parsed.Name))
	}
	field, fields := strings.ToLower(name.literal.Text), slices.Concat(dateFields, timeFields)
	if !slices.Contains(fields, field) {
		panic(name.at.Errorf("the field %s is not supported: the fields are %s", field, strings.Join(fields, ", ")))
	}
	arg, ofTime := in.settle(moment), slices.Contains(timeFields, field)
	switch t := arg.Type(); {
	case !known(t), t.Is(catalog.LocalDateTime, catalog.DateTime), t == dateType && !ofTime, t.Is(catalog.Time) && ofTime:
	case t == dateType && in.parsed.Name == "date_part":
		arg = query.Cast(arg, catalog.LocalDateTime.Type())
	default:
		panic(moment.at.Errorf("a value of type %s has no %s", t, field))
	}
	return query.Apply(query.OpExtract, decimalType, query.Literal(stringType, field), arg)
}

func now(kind catalog.Kind) function {
	return function{bind: func(invocation) query.Expr {
		return query.Cast(query.Apply(query.OpNow, catalog.DateTime.Type()), kind.Type())
	}}
}
