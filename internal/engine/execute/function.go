package execute

import (
	"fmt"
	"time"

	"qis/query"
	"qis/query/scalar"
)

// function applies an operator to the values of its operands.
type function func(f *frame, args []scalar.Value) (scalar.Value, error)

var comparisons = map[query.Op]func(sign int) bool{
	query.OpEq: func(sign int) bool { return sign == 0 },
	query.OpNe: func(sign int) bool { return sign != 0 },
	query.OpLt: func(sign int) bool { return sign < 0 },
	query.OpLe: func(sign int) bool { return sign <= 0 },
	query.OpGt: func(sign int) bool { return sign > 0 },
	query.OpGe: func(sign int) bool { return sign >= 0 },
}

// functionFor implements a call. Unless it takesNulls, a null operand makes the result null without it.
func (c *compiler) functionFor(call *query.Call) (apply function, takesNulls bool) {
	if apply := nullAware(call); apply != nil {
		return apply, true
	}
	if call.Op == query.OpLabel {
		return label(call), false
	}
	if holds, ok := comparisons[call.Op]; ok {
		compare := c.comparer(call.CodePoint || call.Op == query.OpEq || call.Op == query.OpNe, call.Args...)
		return test(func(args []scalar.Value) bool { return holds(compare(args[0], args[1])) }), false
	}
	for _, lookUp := range []func(*query.Call) function{strict, textFunction, arithmetic} {
		if apply := lookUp(call); apply != nil {
			return apply, false
		}
	}
	panic(fmt.Sprintf("execute: unknown operator %q", call.Op))
}

func test(holds func(args []scalar.Value) bool) function {
	return func(_ *frame, args []scalar.Value) (scalar.Value, error) { return scalar.Bool(holds(args)), nil }
}

func nullAware(call *query.Call) function {
	if call.Op == query.OpCursor {
		return func(_ *frame, args []scalar.Value) (scalar.Value, error) { return encodeCursor(args), nil }
	}
	compare := scalar.Comparer(call.Args[0].Type())
	same := func(args []scalar.Value) bool {
		if args[0] == nil || args[1] == nil {
			return args[0] == nil && args[1] == nil
		}
		return compare(args[0], args[1]) == 0
	}
	switch call.Op {
	case query.OpIsNull:
		return test(func(args []scalar.Value) bool { return args[0] == nil })
	case query.OpNotDistinct:
		return test(same)
	case query.OpNullIf:
		return func(_ *frame, args []scalar.Value) (scalar.Value, error) {
			if same(args) {
				return nil, nil
			}
			return args[0], nil
		}
	case query.OpGreatest:
		return extreme(compare)
	case query.OpLeast:
		return extreme(func(a, b scalar.Value) int { return compare(b, a) })
	}
	return nil
}

func extreme(compare func(a, b scalar.Value) int) function {
	return func(_ *frame, args []scalar.Value) (best scalar.Value, _ error) {
		for _, v := range args {
			if v != nil && (best == nil || compare(v, best) > 0) {
				best = v
			}
		}
		return best, nil
	}
}

func strict(call *query.Call) function {
	from := call.Args[0].Type()
	switch call.Op {
	case query.OpNot:
		return test(func(args []scalar.Value) bool { return !args[0].IsTrue() })
	case query.OpCast:
		return func(_ *frame, args []scalar.Value) (scalar.Value, error) { return scalar.Cast(from, call.Of, args[0]) }
	case query.OpConvert:
		return func(f *frame, args []scalar.Value) (scalar.Value, error) {
			if converted, ok := scalar.Convert(from, call.Of, args[0]); ok {
				return converted, nil
			}
			if call.Element != "" {
				f.unconvertible(call.Element, call.Of)
			}
			return nil, nil
		}
	case query.OpRowCount:
		return func(_ *frame, args []scalar.Value) (scalar.Value, error) {
			if args[0].Int64() < 0 {
				return nil, query.Errorf(query.BadUserInput, "a limit or offset cannot be negative, and one is %s", args[0])
			}
			return args[0], nil
		}
	case query.OpFromCursor:
		return func(_ *frame, args []scalar.Value) (scalar.Value, error) {
			return decodeCursor(args[0], args[1], int(args[2].Int64()), call.Of)
		}
	case query.OpAtTimeZone:
		return atTimeZone(call)
	case query.OpExtract:
		return func(_ *frame, args []scalar.Value) (scalar.Value, error) {
			moment, err := scalar.ToTime(call.Args[1].Type().Kind, args[1])
			return extract(string(args[0]), moment), err
		}
	}
	return nil
}

func extract(part string, moment time.Time) scalar.Value {
	var n int
	switch part {
	case "year":
		n = moment.Year()
	case "quarter":
		n = (int(moment.Month()) + 2) / 3
	case "month":
		n = int(moment.Month())
	case "day":
		n = moment.Day()
	case "dow":
		n = int(moment.Weekday())
	case "doy":
		n = moment.YearDay()
	case "hour":
		n = moment.Hour()
	case "minute":
		n = moment.Minute()
	default:
		return fmt.Appendf(nil, "%d.%06d", moment.Second(), moment.Nanosecond()/int(time.Microsecond))
	}
	return scalar.Integer(int64(n))
}
