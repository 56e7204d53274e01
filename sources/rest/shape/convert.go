package shape

import (
	"bytes"
	"strconv"
	"time"

	"qis/catalog"
	"qis/query/scalar"
)

var (
	trueValue  = scalar.Bool(true)
	falseValue = scalar.Bool(false)
)

// converter turns JSON into canonical text, which shares memory with the JSON where the two are the same.
type converter struct {
	// spelled holds the values that are written another way.
	spelled scalar.Value
}

// convert is false if the shape cannot hold the value, which is not null. An object or a list stays JSON.
func (c *converter) convert(s *Shape, value []byte) (scalar.Value, bool) {
	switch s.Form {
	case Unseen:
		return nil, false
	case Object:
		return value, value[0] == '{'
	case List:
		return value, value[0] == '['
	}
	kind := s.Type.Kind
	switch {
	case kind == catalog.JSON:
		return value, true
	case value[0] == '"':
		return c.fromString(kind, Unquote(value))
	case value[0] == '{', value[0] == '[':
		return nil, false
	case s.Mixed:
		return value, true
	case value[0] == 't':
		return trueValue, kind == catalog.Boolean
	case value[0] == 'f':
		return falseValue, kind == catalog.Boolean
	}
	return c.fromNumber(kind, value)
}

func (c *converter) fromString(kind catalog.Kind, text []byte) (scalar.Value, bool) {
	switch kind {
	case catalog.String:
		return text, true
	case catalog.DateTime:
		return c.fromMoment(kind, time.RFC3339, text)
	case catalog.LocalDateTime:
		return c.fromMoment(kind, "2006-01-02T15:04:05", text)
	case catalog.Date:
		return text, isDate(text)
	case catalog.Time, catalog.UUID, catalog.Bytes:
		value, err := scalar.Parse(kind.Type(), string(text))
		return value, err == nil
	}
	return nil, false
}

// isDate parses only the days that some months lack, since parsing would cost more than all else in a row.
func isDate(text []byte) bool {
	if len(text) != len(time.DateOnly) || text[4] != '-' || text[7] != '-' || !isDigits(text[:4]) || !isDigits(text[5:7]) || !isDigits(text[8:]) {
		return false
	}
	month := (text[5]-'0')*10 + text[6] - '0'
	day := (text[8]-'0')*10 + text[9] - '0'
	if day > 28 {
		_, err := time.Parse(time.DateOnly, string(text))
		return err == nil && string(text[:4]) != "0000"
	}
	return 1 <= month && month <= 12 && day >= 1 && string(text[:4]) != "0000"
}

// fromMoment cuts a time off at the microsecond, as qis holds no finer one.
func (c *converter) fromMoment(kind catalog.Kind, layout string, text []byte) (scalar.Value, bool) {
	moment, err := time.Parse(layout, string(text))
	if err != nil {
		return nil, false
	}
	moment = moment.UTC()
	if year := moment.Year(); year < 1 || year > 9999 {
		return nil, false
	}
	start := len(c.spelled)
	c.spelled = moment.Truncate(time.Microsecond).AppendFormat(c.spelled, time.RFC3339Nano) // the one layout that package time is quick with
	c.spelled[start+len(time.DateOnly)] = ' '
	c.spelled = c.spelled[:len(c.spelled)-len("Z")]
	if kind == catalog.DateTime {
		c.spelled = append(c.spelled, "+00"...)
	}
	return c.spelled[start:len(c.spelled):len(c.spelled)], true
}

func (c *converter) fromNumber(kind catalog.Kind, number []byte) (scalar.Value, bool) {
	const alwaysFits = 9 // digits, in 32 bits
	plain := number[0] != '-' || number[1] != '0'
	switch kind {
	case catalog.Int, catalog.BigInt:
		if plain && len(number) <= alwaysFits && isDigits(number[1:]) {
			return number, true
		}
	case catalog.Decimal:
		const longestExponent = len("e+308")
		exponent := exponentOf(number)
		if len(exponent) > longestExponent {
			return nil, false
		}
		if plain && len(exponent) == 0 {
			return number, true
		}
	case catalog.Float:
		parsed, err := strconv.ParseFloat(string(number), 64)
		start := len(c.spelled)
		c.spelled = scalar.AppendFloat(c.spelled, parsed)
		return c.spelled[start:len(c.spelled):len(c.spelled)], err == nil
	default:
		return nil, false
	}
	value, err := scalar.Parse(kind.Type(), string(number))
	return value, err == nil
}

func isDigits(text []byte) bool {
	for _, c := range text {
		if c < '0' || c > '9' {
			return false
		}
	}
	return true
}

func exponentOf(number []byte) []byte {
	i := max(bytes.IndexByte(number, 'e'), bytes.IndexByte(number, 'E'))
	if i < 0 {
		return nil
	}
	return number[i:]
}
