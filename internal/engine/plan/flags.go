package plan

import (
	"qis/catalog"
	"qis/query"
)

// flagOf is the integer that e converts to a Boolean, or nil. MySQL and SQLite keep truth so, as 1 and 0.
func flagOf(e query.Expr) query.Expr {
	if call := asCall(e, query.OpConvert); call != nil && call.Of.Is(catalog.Boolean) && call.Args[0].Type().Is(catalog.Int) && !query.IsSet(e) {
		return call.Args[0]
	}
	return nil
}

func flagIs(flag query.Expr, digit string) query.Expr {
	return query.Test(query.OpEq, flag, query.Literal(flag.Type(), digit))
}

// spelledOut is a flag's conversion in terms that a source has. It gives no notice of a flag that is neither 1 nor 0.
func spelledOut(e query.Expr) query.Expr {
	flag := flagOf(e)
	if flag == nil {
		return e
	}
	return query.Test(query.OpCase, flagIs(flag, "1"), query.Bool(true), flagIs(flag, "0"), query.Bool(false), query.Null(e.Type()))
}

// withQuietFlagsSpelledOut lets a source test the flags that owe no notice, as those of a row rule.
func withQuietFlagsSpelledOut(condition query.Expr) query.Expr {
	return query.Replace(condition, func(part query.Expr) query.Expr {
		if flagOf(part) == nil || canLeak(part) {
			return nil
		}
		return spelledOut(part)
	})
}
