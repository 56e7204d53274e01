package query

import (
	"bytes"
	"fmt"
	"math"

	"qis/query/scalar"
)

// An operation of one operand is given it twice. That on integers is false on overflow.
type (
	integerOperation func(a, b int64) (int64, bool)
	floatOperation   func(a, b float64) float64
	decimalOperation func(a, b scalar.Value) (scalar.Value, error)
)

// arithmetic picks an operation by the type of a call. One for a type that the operator does not take is nil.
func arithmetic(onIntegers integerOperation, onFloats floatOperation, onDecimals decimalOperation) compute {
	return func(call *Call, _ Order) Function {
		switch {
		case hasInterval(call):
			return intervalArithmetic(call)
		case call.Args[0].Type().Is(date) || call.Of.Is(date):
			return dateArithmetic(call, onIntegers)
		case call.Of.Integer():
			return integerArithmetic(call, onIntegers)
		case call.Of.Is(float):
			return floatArithmetic(call.Op, onFloats)
		}
		return func(_ Run, args []scalar.Value) (scalar.Value, error) { return onDecimals(args[0], args[len(args)-1]) }
	}
}

func integerArithmetic(call *Call, operate integerOperation) Function {
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		a := args[0].Int64()
		b := args[len(args)-1].Int64()
		if b == 0 && (call.Op == OpDiv || call.Op == OpMod) {
			return nil, scalar.ErrDivisionByZero
		}
		result, fits := operate(a, b)
		if !fits || (call.Of.Is(integer) && result != int64(int32(result))) {
			return nil, fmt.Errorf("a result is out of range for %s", call.Of)
		}
		return scalar.Integer(result), nil
	}
}

func subtractIntegers(a, b int64) (int64, bool) { return a - b, (a-b < a) == (b > 0) }

func multiplyIntegers(a, b int64) (int64, bool) {
	return a * b, a == 0 || (a*b/a == b && (a != -1 || b != math.MinInt64))
}

func divideIntegers(a, b int64) (int64, bool) { return a / b, a != math.MinInt64 || b != -1 }

func negateInteger(a, _ int64) (int64, bool) { return subtractIntegers(0, a) }

func absInteger(a, _ int64) (int64, bool) { return max(a, -a), a != math.MinInt64 }

func floatArithmetic(op Op, operate floatOperation) Function {
	finite := func(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		a := args[0].Float64()
		b := args[len(args)-1].Float64()
		result := operate(a, b)
		switch {
		case b == 0 && op == OpDiv && !math.IsNaN(a):
			return nil, scalar.ErrDivisionByZero
		case !finite(result) && finite(a) && finite(b):
			return nil, fmt.Errorf("%s of %s has no result that is a Float", op, args[0])
		}
		return scalar.AppendFloat(nil, result), nil
	}
}

func unary(apply func(float64) float64) floatOperation {
	return func(a, _ float64) float64 { return apply(a) }
}

func exact(operate func(a, b scalar.Value) scalar.Value) decimalOperation {
	return func(a, b scalar.Value) (scalar.Value, error) { return operate(a, b), nil }
}

func unaryDecimal(apply func(scalar.Value) scalar.Value) decimalOperation {
	return func(a, _ scalar.Value) (scalar.Value, error) { return apply(a), nil }
}

func negateDecimal(v scalar.Value) scalar.Value { return scalar.SubDecimal(scalar.Integer(0), v) }

func absDecimal(v scalar.Value) scalar.Value { return bytes.TrimPrefix(v, []byte("-")) }

func round(call *Call, _ Order) Function {
	if call.Of.Is(float) {
		return floatArithmetic(call.Op, unary(math.RoundToEven))
	}
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		if len(args) == 1 {
			return scalar.RoundDecimal(args[0], 0), nil
		}
		return scalar.RoundDecimal(args[0], args[1].Int64()), nil
	}
}
