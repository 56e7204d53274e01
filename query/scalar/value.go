// Package scalar gives values one form and one meaning, whichever source they come from.
package scalar

import (
	"bytes"
	"math"
	"strconv"
	"time"
)

// Value is a value in canonical text, or nil for null. Its type is known from the tree, not from the value.
//
// The canonical text is what PostgreSQL prints in UTC with ISO dates, so that the commonest path,
// from a row to JSON, is a copy:
//
//	Int, BigInt    -12
//	Decimal        1.50 (the scale is kept), NaN
//	Float          1.5, 1e+20, NaN, Infinity
//	Boolean        t, f
//	Date           2024-03-10, infinity
//	Time           02:30:00.12
//	LocalDateTime  2024-03-10 02:30:00.12
//	DateTime       2024-03-10 02:30:00.12+00
//	UUID           in lower case, with hyphens
//	Bytes          \x00ff
//	JSON           any valid JSON text
//	a list         {4,NULL,"a b"}
type Value []byte

// Text is the value with a canonical text. It is never nil.
func Text(text string) Value { return append(Value{}, text...) }

var trueValue, falseValue = Text("t"), Text("f")

// Bool is a Boolean value.
func Bool(b bool) Value {
	if b {
		return trueValue[:1:1]
	}
	return falseValue[:1:1]
}

// IsTrue reports whether a Boolean is true, rather than false or null.
func (v Value) IsTrue() bool { return len(v) == 1 && v[0] == 't' }

// Clone copies v out of a buffer that will be reused. Null stays null.
func (v Value) Clone() Value { return bytes.Clone(v) }

// Integer is an Int or BigInt value.
func Integer(n int64) Value { return strconv.AppendInt(nil, n, 10) }

// Int64 reads an Int or BigInt.
func (v Value) Int64() int64 {
	n, _ := strconv.ParseInt(string(v), 10, 64)
	return n
}

// AddIntegers returns a sum, and false if it overflows.
func AddIntegers(a, b int64) (int64, bool) { return a + b, (a+b > a) == (b > 0) }

// Float64 reads any number.
func (v Value) Float64() float64 {
	f, _ := strconv.ParseFloat(string(v), 64)
	return f
}

// AppendFloat appends the canonical text of a Float.
func AppendFloat(dst Value, f float64) Value {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size != 0 && (size < 1e-4 || size >= 1e15):
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, 64)
}

// Layouts of the canonical dates and times, for package time.
const (
	DateLayout          = time.DateOnly
	TimeLayout          = "15:04:05.999999"
	LocalDateTimeLayout = DateLayout + " " + TimeLayout
	DateTimeLayout      = LocalDateTimeLayout + "-07"
)
