package scalar

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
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
		return castText(to, strings.TrimSpace(string(v)))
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
	}
	return castMoment(to, string(v))
}

var (
	numberWords = map[string]string{"nan": "NaN", "infinity": "Infinity", "-infinity": "-Infinity"}
	zone        = regexp.MustCompile(`(:\d\d(\.\d+)?)(Z|[+-]\d\d(:?\d\d)?)$`)
)

// castText accepts more than Parse: NaN, infinity, and a moment that has more parts than the type keeps.
func castText(to catalog.Type, text string) (Value, error) {
	value, err := Parse(to, text)
	switch word := strings.ToLower(text); {
	case err == nil:
	case to.Is(catalog.Decimal, catalog.Float) && numberWords[word] != "":
		return Text(numberWords[word]), nil
	case to.Is(catalog.Date, catalog.LocalDateTime, catalog.DateTime) && strings.TrimPrefix(word, "-") == "infinity":
		return Text(word), nil
	case to.Is(catalog.Date, catalog.LocalDateTime), to.Is(catalog.Time) && strings.Contains(text, ":"):
		if local, err := Parse(catalog.LocalDateTime.Type(), zone.ReplaceAllString(text, "$1")); err == nil {
			return castMoment(to, string(local))
		}
	}
	return value, err
}

// castMoment works on the text, since package time cannot read the years before 1 or after 9999.
func castMoment(to catalog.Type, text string) (Value, error) {
	if strings.HasSuffix(text, "infinity") {
		if to.Kind == catalog.Time {
			return nil, fmt.Errorf("%s has no time of day", text)
		}
		return Text(text), nil
	}
	moment := strings.TrimSuffix(text, " BC")
	era := text[len(moment):]
	day, clock, _ := strings.Cut(strings.TrimSuffix(moment, "+00"), " ")
	clock = cmp.Or(clock, "00:00:00")
	switch to.Kind {
	case catalog.Date:
		return Text(day + era), nil
	case catalog.Time:
		return Text(clock), nil
	case catalog.DateTime:
		clock += "+00"
	}
	return Text(day + " " + clock + era), nil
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
	if from.List && !to.List && !to.Is(catalog.JSON) {
		// A column that has come to hold lists still serves its old readers wherever it holds one value.
		if items, _ := Items(v); len(items) == 1 && items[0] != nil {
			return Convert(from.Kind.Type(), to, items[0])
		}
	}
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
	if from.Is(catalog.String) && !to.Is(catalog.String) {
		converted, err = Parse(to, strings.TrimSpace(string(v))) // a cast would drop a time of day or a zone
	}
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
