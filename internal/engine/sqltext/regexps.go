package sqltext

import (
	"qis/query"
	"qis/query/scalar"
)

// pattern binds a regular expression, and checks it now if it is written out.
func (b *binder) pattern(v value, use scalar.RegexpUse) query.Expr {
	e := b.as(v, stringType, "a regular expression")
	if fixed, ok := e.(*query.Const); ok && fixed.Value != nil {
		if _, err := scalar.Regexp(fixed.Value, use); err != nil {
			panic(v.at.Errorf("%s", err))
		}
	}
	return e
}

// flags binds those that may follow a number of other arguments.
func (in invocation) flags(after int, mayRepeat bool) query.Expr {
	if len(in.args) == after {
		return query.Literal(stringType, "")
	}
	v := in.args[after]
	if !v.isString() {
		panic(v.at.Errorf("%s needs its flags written as a string", in.parsed.Name))
	}
	_, everywhere, err := query.RegexpFlags(v.literal.Text)
	if err != nil {
		panic(v.at.Errorf("%s", err))
	}
	if everywhere && !mayRepeat {
		panic(v.at.Errorf("%s does not take the flag g", in.parsed.Name))
	}
	return in.settle(v)
}

func (in invocation) textAndPattern() []query.Expr {
	return []query.Expr{in.as(in.args[0], stringType, in.parsed.Name), in.pattern(in.args[1], scalar.RegexpUse{Extracts: true})}
}

func regexpMatch(in invocation) query.Expr {
	return query.Apply(query.OpRegexpMatch, textsType, append(in.textAndPattern(), in.flags(2, false))...)
}

func regexpReplace(in invocation) query.Expr {
	replacement := in.as(in.args[2], stringType, in.parsed.Name)
	return query.Apply(query.OpRegexpReplace, stringType, append(in.textAndPattern(), replacement, in.flags(3, true))...)
}
