package query

import (
	"fmt"
	"slices"

	"qis/catalog"
	"qis/query/scalar"
)

func hasInterval(call *Call) bool {
	return call.Of.Is(interval) || slices.ContainsFunc(call.Args, func(arg Expr) bool { return arg.Type().Is(interval) })
}

func intervalArithmetic(call *Call) Function {
	first := call.Args[0].Type().Kind
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		switch {
		case call.Op == OpNeg:
			return args[0].Interval().Negated().Value()
		case call.Op == OpMul, call.Op == OpDiv:
			return scaleInterval(call.Op, args[0].Interval(), args[1].Float64())
		case call.Args[1].Type().Kind != interval:
			return intervalBetween(first, args[1], args[0])
		}
		span := args[1].Interval()
		if call.Op == OpSub {
			span = span.Negated()
		}
		if first == interval {
			return args[0].Interval().Add(span).Value()
		}
		return shift(first, args[0], span)
	}
}

func scaleInterval(op Op, span scalar.Interval, number float64) (scalar.Value, error) {
	if op == OpDiv && number == 0 {
		return nil, scalar.ErrDivisionByZero
	}
	scaled, err := span.Scaled(func(part float64) float64 {
		if op == OpDiv {
			return part / number
		}
		return part * number
	})
	if err != nil {
		return nil, err
	}
	return scaled.Value()
}

func intervalBetween(kind catalog.Kind, from, to scalar.Value) (scalar.Value, error) {
	start, err := scalar.ToTime(kind, from)
	if err != nil {
		return nil, err
	}
	end, err := scalar.ToTime(kind, to)
	if err != nil {
		return nil, err
	}
	return scalar.Between(start, end).Value()
}

func shift(kind catalog.Kind, v scalar.Value, span scalar.Interval) (scalar.Value, error) {
	if scalar.IsEndless(v) {
		return v, nil
	}
	moment, err := scalar.ToTime(kind, v)
	if err != nil {
		return nil, err
	}
	moment = span.After(moment)
	if kind != catalog.Time && (moment.Year() < 1 || moment.Year() > 9999) {
		return nil, fmt.Errorf("a result is out of range for %s", kind)
	}
	return scalar.FromTime(kind, moment), nil
}
