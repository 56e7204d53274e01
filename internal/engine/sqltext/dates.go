package sqltext

import (
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

var (
	localType   = catalog.LocalDateTime.Type()
	instantType = catalog.DateTime.Type()
)

// zone binds the name of a time zone.
func (in invocation) zone(v value) query.Expr {
	name := in.as(v, stringType, "a time zone")
	if !v.isString() {
		return query.Apply(query.OpValidZone, stringType, name)
	}
	if _, err := scalar.Zone(v.literal.Text); err != nil {
		panic(v.at.Errorf("%s", err))
	}
	return name
}

// moment takes a date or a string for a DateTime, as PostgreSQL does.
func (in invocation) moment(v value, place string) query.Expr {
	if v.currentType() == localType {
		return in.settle(v)
	}
	return in.as(v, instantType, place)
}

// atTimeZone binds a call that has the zone first, and then the moment.
func atTimeZone(in invocation) query.Expr {
	zone := in.zone(in.args[0])
	moment := in.moment(in.args[1], "AT TIME ZONE")
	if moment.Type() == localType {
		return query.Apply(query.OpAtTimeZone, instantType, moment, zone)
	}
	return query.Apply(query.OpAtTimeZone, localType, moment, zone)
}

// word reads an argument that must be one of some words, written as a string.
func (in invocation) word(v value, what string, words []string) string {
	if !v.isString() {
		panic(v.at.Errorf("%s needs a %s written as a string, such as 'year'", in.parsed.Name, what))
	}
	word := strings.ToLower(v.literal.Text)
	if !slices.Contains(words, word) {
		panic(v.at.Errorf("the %[1]s %s is not supported: the %[1]ss are %[3]s", what, word, strings.Join(words, ", ")))
	}
	return word
}

func dateTrunc(in invocation) query.Expr {
	period := query.Literal(stringType, in.word(in.args[0], "period", scalar.Periods))
	if len(in.args) == 3 {
		return query.Apply(query.OpTruncate, instantType, period, in.as(in.args[1], instantType, in.parsed.Name), in.zone(in.args[2]))
	}
	moment := in.moment(in.args[1], in.parsed.Name)
	return query.Apply(query.OpTruncate, moment.Type(), period, moment)
}

func toChar(in invocation) query.Expr {
	v, format := in.args[0], in.args[1]
	if !format.isString() {
		panic(format.at.Errorf("to_char needs a format written as a string, such as 'YYYY-MM'"))
	}
	var operand query.Expr
	var err error
	if v.currentType().Numeric() {
		operand = in.convert(v, decimalType)
		_, err = scalar.ParseNumberFormat(format.literal.Text)
	} else {
		operand = in.moment(v, in.parsed.Name)
		_, err = scalar.ParseMomentFormat(format.literal.Text)
	}
	if err != nil {
		panic(format.at.Errorf("%s", err))
	}
	return query.Apply(query.OpFormat, stringType, operand, in.settle(format))
}

func extract(in invocation) query.Expr {
	field := in.word(in.args[0], "field", query.MomentFields)
	moment := in.args[1]
	arg := in.settle(moment)
	ofTime := slices.Contains(query.TimeFields, field)
	switch t := arg.Type(); {
	case in.isInterval(moment) && (scalar.Interval{}).Field(field) != nil:
		arg = in.interval(moment, in.parsed.Name)
	case !known(t), t == localType, t == instantType, t == dateType && !ofTime, t.Is(catalog.Time) && ofTime:
	case t == dateType && in.parsed.Name == "date_part":
		arg = query.Cast(arg, localType)
	default:
		panic(moment.at.Errorf("a value of type %s has no %s", t, field))
	}
	return query.Apply(query.OpExtract, decimalType, query.Literal(stringType, field), arg)
}

func now(kind catalog.Kind) function {
	return function{bind: func(invocation) query.Expr { return query.Cast(query.Apply(query.OpNow, instantType), kind.Type()) }}
}
