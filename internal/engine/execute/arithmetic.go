package execute

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"time"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

func arithmetic(call *query.Call) function {
	switch {
	case call.Args[0].Type().Is(catalog.Date) || call.Of.Is(catalog.Date):
		return dateArithmetic(call)
	case call.Of.Integer():
		return integerArithmetic(call)
	case call.Of.Is(catalog.Float):
		return floatArithmetic(call.Op)
	}
	return decimalArithmetic(call.Op)
}

func addIntegers(a, b int64) (int64, bool) { return a + b, (a+b > a) == (b > 0) }

func subtractIntegers(a, b int64) (int64, bool) { return a - b, (a-b < a) == (b > 0) }

// integerOperators are false on overflow.
var integerOperators = map[query.Op]func(a, b int64) (int64, bool){
	query.OpAdd: addIntegers,
	query.OpSub: subtractIntegers,
	query.OpMul: func(a, b int64) (int64, bool) {
		return a * b, a == 0 || (a*b/a == b && (a != -1 || b != math.MinInt64))
	},
	query.OpDiv: func(a, b int64) (int64, bool) { return a / b, a != math.MinInt64 || b != -1 },
	query.OpMod: func(a, b int64) (int64, bool) { return a % b, true },
	query.OpNeg: func(a, _ int64) (int64, bool) { return subtractIntegers(0, a) },
	query.OpAbs: func(a, _ int64) (int64, bool) { return max(a, -a), a != math.MinInt64 },
}

func integerArithmetic(call *query.Call) function {
	operate := integerOperators[call.Op]
	if operate == nil {
		return nil
	}
	return func(_ *frame, args []scalar.Value) (scalar.Value, error) {
		a, b := args[0].Int64(), args[len(args)-1].Int64()
		if b == 0 && (call.Op == query.OpDiv || call.Op == query.OpMod) {
			return nil, scalar.ErrDivisionByZero
		}
		result, fits := operate(a, b)
		if !fits || (call.Of.Is(catalog.Int) && result != int64(int32(result))) {
			return nil, fmt.Errorf("a result is out of range for %s", call.Of)
		}
		return scalar.Integer(result), nil
	}
}

var floatOperators = map[query.Op]func(a, b float64) float64{
	query.OpAdd:   func(a, b float64) float64 { return a + b },
	query.OpSub:   func(a, b float64) float64 { return a - b },
	query.OpMul:   func(a, b float64) float64 { return a * b },
	query.OpDiv:   func(a, b float64) float64 { return a / b },
	query.OpMod:   math.Mod,
	query.OpPower: math.Pow,
	query.OpNeg:   func(a, _ float64) float64 { return -a },
	query.OpAbs:   unary(math.Abs),
	query.OpRound: unary(math.RoundToEven),
	query.OpFloor: unary(math.Floor),
	query.OpCeil:  unary(math.Ceil),
	query.OpSqrt:  unary(math.Sqrt),
	query.OpLn:    unary(math.Log),
	query.OpExp:   unary(math.Exp),
}

func unary(apply func(float64) float64) func(a, b float64) float64 {
	return func(a, _ float64) float64 { return apply(a) }
}

func floatArithmetic(op query.Op) function {
	operate := floatOperators[op]
	if operate == nil {
		return nil
	}
	finite := func(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
	return func(_ *frame, args []scalar.Value) (scalar.Value, error) {
		a, b := args[0].Float64(), args[len(args)-1].Float64()
		result := operate(a, b)
		switch {
		case b == 0 && op == query.OpDiv && !math.IsNaN(a):
			return nil, scalar.ErrDivisionByZero
		case !finite(result) && finite(a) && finite(b):
			return nil, fmt.Errorf("%s of %s has no result that is a Float", op, args[0])
		}
		return scalar.AppendFloat(nil, result), nil
	}
}

func decimalArithmetic(op query.Op) function {
	total := func(operate func(a, b scalar.Value) scalar.Value) function {
		return func(_ *frame, args []scalar.Value) (scalar.Value, error) {
			return operate(args[0], args[len(args)-1]), nil
		}
	}
	switch op {
	case query.OpAdd:
		return total(scalar.AddDecimal)
	case query.OpSub:
		return total(scalar.SubDecimal)
	case query.OpMul:
		return total(scalar.MulDecimal)
	case query.OpDiv:
		return func(_ *frame, args []scalar.Value) (scalar.Value, error) { return scalar.DivDecimal(args[0], args[1]) }
	case query.OpMod:
		return func(_ *frame, args []scalar.Value) (scalar.Value, error) { return scalar.ModDecimal(args[0], args[1]) }
	case query.OpNeg:
		return total(func(a, _ scalar.Value) scalar.Value { return scalar.SubDecimal(scalar.Integer(0), a) })
	case query.OpAbs:
		return total(func(a, _ scalar.Value) scalar.Value { return bytes.TrimPrefix(a, []byte("-")) })
	case query.OpFloor:
		return total(func(a, _ scalar.Value) scalar.Value { return scalar.FloorDecimal(a) })
	case query.OpCeil:
		return total(func(a, _ scalar.Value) scalar.Value { return scalar.CeilDecimal(a) })
	case query.OpRound:
		return func(_ *frame, args []scalar.Value) (scalar.Value, error) {
			if len(args) == 1 {
				return scalar.RoundDecimal(args[0], 0), nil
			}
			return scalar.RoundDecimal(args[0], args[1].Int64()), nil
		}
	}
	return nil
}

// dateArithmetic adds or subtracts, with each date as its number of days.
func dateArithmetic(call *query.Call) function {
	const secondsInDay = 24 * 60 * 60
	return func(_ *frame, args []scalar.Value) (scalar.Value, error) {
		var days [2]int64
		for i, arg := range args {
			if days[i] = arg.Int64(); call.Args[i].Type().Is(catalog.Date) {
				moment, err := scalar.ToTime(catalog.Date, arg)
				if err != nil {
					return nil, err
				}
				days[i] = moment.Unix() / secondsInDay
			}
		}
		result, _ := integerOperators[call.Op](days[0], days[1])
		if call.Of.Integer() {
			return scalar.Integer(result), nil
		}
		date := time.Unix(result*secondsInDay, 0).UTC()
		if date.Year() < 1 || date.Year() > 9999 {
			return nil, errors.New("a result is out of range for Date")
		}
		return scalar.FromTime(catalog.Date, date), nil
	}
}
