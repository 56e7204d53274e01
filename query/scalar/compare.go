package scalar

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"

	"qis/catalog"
)

// Comparer orders two values of a type that are not null. Text goes by code point, and NaN is
// above every number. For a type without an order, only whether the result is 0 has a meaning.
func Comparer(t catalog.Type) func(a, b Value) int {
	switch {
	case !t.Ordered():
		return func(a, b Value) int { return bytes.Compare(Normal(t, a), Normal(t, b)) }
	case t.Integer():
		return compareIntegers
	case t.Kind == catalog.Decimal:
		return compareDecimals
	case t.Kind == catalog.Float:
		return compareFloats
	case t.Kind == catalog.Interval:
		return compareIntervals
	case t.Is(catalog.Date, catalog.LocalDateTime, catalog.DateTime):
		return compareDates
	}
	return func(a, b Value) int { return bytes.Compare(a, b) }
}

func compareIntegers(a, b Value) int {
	if a[0] != '-' && b[0] != '-' {
		return compareDigits(a, b)
	}
	return compareSigned(a, b, compareDigits)
}

func compareDigits(a, b Value) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return bytes.Compare(a, b)
}

func compareDecimals(a, b Value) int {
	// As a Float, a finite Decimal might be infinite too.
	switch {
	case !finiteNumber(a) && !finiteNumber(b):
		return compareFloats(a, b)
	case !finiteNumber(a):
		return compareFloats(a, Value("0"))
	case !finiteNumber(b):
		return compareFloats(Value("0"), b)
	}
	return compareSigned(trimZeros(a), trimZeros(b), func(a, b Value) int {
		return cmp.Or(cmp.Compare(wholeDigits(a), wholeDigits(b)), bytes.Compare(a, b))
	})
}

func compareSigned(a, b Value, magnitudes func(a, b Value) int) int {
	switch {
	case a[0] == '-' && b[0] == '-':
		return magnitudes(b, a)
	case a[0] == '-':
		return -1
	case b[0] == '-':
		return 1
	}
	return magnitudes(a, b)
}

func wholeDigits(v Value) int {
	if point := bytes.IndexByte(v, '.'); point >= 0 {
		return point
	}
	return len(v)
}

func compareFloats(a, b Value) int {
	x, y := a.Float64(), b.Float64()
	if math.IsNaN(x) || math.IsNaN(y) {
		return -cmp.Compare(x, y) // package cmp puts NaN first
	}
	return cmp.Compare(x, y)
}

func compareDates(a, b Value) int {
	if ordinaryDate(a) && ordinaryDate(b) {
		return bytes.Compare(a, b)
	}
	return cmp.Or(cmp.Compare(signedYear(a), signedYear(b)), bytes.Compare(a, b))
}

func signedYear(v Value) float64 {
	year, _, _ := bytes.Cut(v[1:], []byte("-"))
	number := v[:1+len(year)].Float64() // "infinity" parses too
	if bytes.HasSuffix(v, []byte("BC")) {
		return -number
	}
	return number
}

func finiteNumber(v Value) bool { return v[len(v)-1] <= '9' }

// IsEndless reports whether a date or a moment is one of the two infinities.
func IsEndless(v Value) bool { return bytes.HasSuffix(v, []byte("infinity")) }

// ordinaryDate is false for infinity, and for years before 1 or after 9999.
func ordinaryDate(v Value) bool {
	return len(v) >= len(DateLayout) && v[4] == '-' && v[len(v)-1] <= '9'
}

func trimZeros(v Value) Value {
	if bytes.IndexByte(v, '.') < 0 {
		return v
	}
	return bytes.TrimSuffix(bytes.TrimRight(v, "0"), []byte("."))
}

// Normal is the one text that all values equal to v share: 1.5 for 1.50. It may share memory with v.
func Normal(t catalog.Type, v Value) Value {
	switch {
	case v == nil:
	case t.List:
		if normal, err := mapList(v, func(item Value) (Value, error) { return Normal(t.Kind.Type(), item), nil }); err == nil {
			return normal
		}
	case t.Kind == catalog.Decimal:
		return trimZeros(v)
	case t.Kind == catalog.Float && string(v) == "-0":
		return v[1:]
	case t.Kind == catalog.JSON:
		return normalJSON(v)
	case t.Kind == catalog.Interval:
		days, micros := v.Interval().length()
		return fmt.Appendf(nil, "%d %d", days, micros)
	}
	return v
}

// AppendKey appends v to a hash key. Keys are equal where all their values are equal or both null.
func AppendKey(key []byte, t catalog.Type, v Value) []byte {
	if v == nil {
		return append(key, 0)
	}
	v = Normal(t, v)
	return append(binary.AppendUvarint(key, uint64(len(v))+1), v...)
}

func normalJSON(v Value) Value {
	decoder := json.NewDecoder(bytes.NewReader(v))
	decoder.UseNumber()
	var document any
	if decoder.Decode(&document) != nil {
		return v
	}
	normal, err := json.Marshal(normalNumbers(document)) // Marshal sorts the keys
	if err != nil {
		return v
	}
	return normal
}

func normalNumbers(document any) any {
	switch document := document.(type) {
	case json.Number:
		if exact, err := parseDecimal(string(document)); err == nil {
			return json.Number(trimZeros(exact))
		}
	case []any:
		for i, item := range document {
			document[i] = normalNumbers(item)
		}
	case map[string]any:
		for key, item := range document {
			document[key] = normalNumbers(item)
		}
	}
	return document
}
