package scalar

import (
	"errors"

	"github.com/cockroachdb/apd/v3"
)

// ErrDivisionByZero is the error of / and % for every kind of number.
var ErrDivisionByZero = errors.New("division by zero")

var ten = apd.NewBigInt(10)

func toDecimal(v Value) *apd.Decimal {
	d, _, err := apd.NewFromString(string(v))
	if err != nil {
		return &apd.Decimal{Form: apd.NaN}
	}
	return d
}

func fromDecimal(d *apd.Decimal) Value {
	if d.IsZero() {
		d.Negative, d.Exponent = false, min(d.Exponent, 0)
	}
	return d.Append(nil, 'f')
}

func exactly(operation func(result, a, b *apd.Decimal) (apd.Condition, error), a, b Value) Value {
	var result apd.Decimal
	if _, err := operation(&result, toDecimal(a), toDecimal(b)); err != nil {
		return Text("NaN")
	}
	return fromDecimal(&result)
}

// AddDecimal is the exact sum of two integers or Decimals.
func AddDecimal(a, b Value) Value { return exactly(apd.BaseContext.Add, a, b) }

// SubDecimal is the exact difference of two integers or Decimals.
func SubDecimal(a, b Value) Value { return exactly(apd.BaseContext.Sub, a, b) }

// MulDecimal is the exact product of two integers or Decimals.
func MulDecimal(a, b Value) Value { return exactly(apd.BaseContext.Mul, a, b) }

// DivDecimal divides to as many places as PostgreSQL does, so that the digits do not depend on who divides.
func DivDecimal(a, b Value) (Value, error) {
	x, y := toDecimal(a), toDecimal(b)
	switch {
	case y.IsZero() && x.Form != apd.NaN:
		return nil, ErrDivisionByZero
	case x.Form == apd.Finite && y.Form == apd.Infinite:
		return Integer(0), nil
	case x.Form != apd.Finite || y.Form != apd.Finite:
		return exactly(apd.BaseContext.WithPrecision(1).Quo, a, b), nil
	}
	const significantDigits, mostPlaces = 16, 1000
	xWeight, xLead := leadingGroup(x)
	yWeight, yLead := leadingGroup(y)
	weight := xWeight - yWeight
	if xLead <= yLead {
		weight--
	}
	places := min(max(significantDigits-4*weight, -x.Exponent, -y.Exponent, 0), mostPlaces)
	return fromDecimal(quotient(x, y, places, halfAwayFromZero)), nil
}

// leadingGroup is the position and value of the first non-zero digit of d in base 10,000.
func leadingGroup(d *apd.Decimal) (weight int32, digit int64) {
	if d.IsZero() {
		return 0, 0
	}
	weight = (int32(d.NumDigits()) + d.Exponent - 1) >> 2
	return weight, quotient(d, apd.New(1, 4*weight), 0, towardZero).Coeff.Int64()
}

// ModDecimal is the remainder of a division that is cut off at the point.
func ModDecimal(a, b Value) (Value, error) {
	x, y := toDecimal(a), toDecimal(b)
	switch {
	case y.IsZero() && x.Form != apd.NaN:
		return nil, ErrDivisionByZero
	case x.Form == apd.Finite && y.Form == apd.Infinite:
		return a, nil
	case x.Form != apd.Finite || y.Form != apd.Finite:
		return Text("NaN"), nil
	}
	return SubDecimal(a, MulDecimal(fromDecimal(quotient(x, y, 0, towardZero)), b)), nil
}

// RoundDecimal rounds to a number of places, halves away from zero, and shows exactly that many.
func RoundDecimal(v Value, places int64) Value {
	const most = 2000
	return rescale(v, int32(max(min(places, most), -most)), halfAwayFromZero)
}

// FloorDecimal is the greatest integer that is not above v.
func FloorDecimal(v Value) Value {
	return rescale(v, 0, func(negative bool, _ int) bool { return negative })
}

// CeilDecimal is the least integer that is not below v.
func CeilDecimal(v Value) Value {
	return rescale(v, 0, func(negative bool, _ int) bool { return !negative })
}

func rescale(v Value, places int32, round rounding) Value {
	d := toDecimal(v)
	if d.Form != apd.Finite {
		return v
	}
	return fromDecimal(quotient(d, apd.New(1, 0), places, round))
}

// rounding says whether an inexact result moves away from zero. half compares the remainder with one half.
type rounding func(negative bool, half int) bool

func halfAwayFromZero(_ bool, half int) bool { return half >= 0 }

func towardZero(bool, int) bool { return false }

func quotient(x, y *apd.Decimal, places int32, round rounding) *apd.Decimal {
	var dividend, divisor, power, remainder apd.BigInt
	dividend.Set(&x.Coeff)
	divisor.Set(&y.Coeff)
	if shift := int64(x.Exponent - y.Exponent + places); shift >= 0 {
		dividend.Mul(&dividend, power.Exp(ten, apd.NewBigInt(shift), nil))
	} else {
		divisor.Mul(&divisor, power.Exp(ten, apd.NewBigInt(-shift), nil))
	}
	result := &apd.Decimal{Negative: x.Negative != y.Negative, Exponent: -places}
	result.Coeff.QuoRem(&dividend, &divisor, &remainder)
	if remainder.Sign() != 0 && round(result.Negative, remainder.Lsh(&remainder, 1).Cmp(&divisor)) {
		result.Coeff.Add(&result.Coeff, apd.NewBigInt(1))
	}
	return result
}
