package scalar

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"qis/catalog"
)

// Castable reports whether SQL may cast from one type to the other.
func Castable(from, to catalog.Type) bool {
	_, related := catalog.Common(from, to)
	return related || from.Is(catalog.String) || to.Is(catalog.String) ||
		(from.Is(catalog.Int, catalog.Boolean) && to.Is(catalog.Int, catalog.Boolean)) ||
		(from.Is(catalog.LocalDateTime, catalog.DateTime) && to.Is(catalog.Time))
}

// Cast is SQL's CAST of a value that is not null: it may round, and fails where no result is near.
func Cast(from, to catalog.Type, v Value) (Value, error) {
	switch {
	case from == to:
		return v, nil
	case from.Is(catalog.Boolean) && to.Is(catalog.String):
		return Text(strconv.FormatBool(v.IsTrue())), nil
	case to.Is(catalog.String):
		return v, nil
	case from.Is(catalog.String):
		return Parse(to, strings.TrimSpace(string(v)))
	case from.Numeric() && to.Numeric():
		return castNumber(from, to, v)
	case from.Is(catalog.Boolean) && to.Numeric():
		if v.IsTrue() {
			return Integer(1), nil
		}
		return Integer(0), nil
	case from.Numeric() && to.Is(catalog.Boolean):
		return Bool(v.Float64() != 0), nil
	case from.List && to.List:
		return mapList(v, func(item Value) (Value, error) { return Cast(from.Kind.Type(), to.Kind.Type(), item) })
	case !Castable(from, to):
		return nil, fmt.Errorf("%s cannot be cast to %s", from, to)
	case strings.HasSuffix(string(v), "infinity") && to.Kind != catalog.Time:
		return v, nil
	}
	moment, err := ToTime(from.Kind, v)
	return FromTime(to.Kind, moment), err
}

func castNumber(from, to catalog.Type, v Value) (Value, error) {
	switch {
	case !finiteNumber(v) && !to.Integer():
		return v, nil
	case from.Kind == catalog.Float && to.Integer():
		return Parse(to, strconv.FormatFloat(math.RoundToEven(v.Float64()), 'f', 0, 64))
	case from.Kind == catalog.Float:
		const floatDigits = 15 // as many as a Float is sure to hold
		return Parse(to, strconv.FormatFloat(v.Float64(), 'g', floatDigits, 64))
	case from.Kind == catalog.Decimal && to.Integer():
		v = RoundDecimal(v, 0)
	}
	return Parse(to, string(v))
}

// Convert gives a value that is not null another type, if that loses nothing: "7" becomes 7,
// but "007", 7.5 and a time of day do not fit an Int or a Date.
func Convert(from, to catalog.Type, v Value) (Value, bool) {
	switch {
	case from.List && to.List:
		converted, err := mapList(v, func(item Value) (Value, error) {
			if converted, ok := Convert(from.Kind.Type(), to.Kind.Type(), item); ok {
				return converted, nil
			}
			return nil, errRange
		})
		return converted, err == nil
	case from.Is(catalog.Float) && to.Is(catalog.Decimal):
		converted, err := parseDecimal(string(v))
		return converted, err == nil
	case to.Is(catalog.JSON) && !from.Is(catalog.String):
		return EncoderFor(from)(nil, v)
	case from.Is(catalog.JSON) && !to.Is(catalog.String):
		var text string
		if json.Unmarshal(v, &text) == nil {
			v = Text(text)
		}
		return Convert(catalog.String.Type(), to, v)
	}
	converted, err := Cast(from, to, v)
	if err != nil {
		return nil, false
	}
	if to.Is(catalog.String) || (from.Is(catalog.String) && !to.Integer()) {
		return converted, true
	}
	back, ok := converted, true
	if !from.Is(catalog.String) {
		back, ok = undo(from, to, converted)
	}
	return converted, ok && Comparer(from)(back, v) == 0
}

func undo(from, to catalog.Type, converted Value) (Value, bool) {
	if to.Is(catalog.Float) && from.Is(catalog.Decimal) {
		return Convert(to, from, converted)
	}
	back, err := Cast(to, from, converted)
	return back, err == nil
}
