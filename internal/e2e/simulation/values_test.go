//go:build linux

package simulation

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"
	_ "time/tzdata" // so that the zones do not depend on the machine
)

// value is nil, a float64, a string or a moment. Equal values are equal under ==, wherever they were read.
type value = any

// moment is a time, in seconds since 1970. One with no zone counts as UTC.
type moment int64

func (m moment) time() time.Time { return time.Unix(int64(m), 0).UTC() }
func (m moment) String() string  { return m.time().Format(time.DateTime) }

type row map[string]value

// lost stands for a fact that no column holds any more. No answer equals it.
type lost struct{}

func (lost) String() string { return "(no longer stored)" }

const localDateTime = "2006-01-02T15:04:05"

// valueOf converts what a driver or a response gave. No text in the tables looks like a number or a time.
func valueOf(given any) value {
	switch v := given.(type) {
	case int64:
		return float64(v)
	case float64:
		return rounded(v)
	case time.Time:
		return moment(v.Unix())
	case []byte:
		return parseValue(string(v))
	case string:
		return parseValue(v)
	}
	return given
}

func parseValue(text string) value {
	if text == "" || text[0] > '9' {
		return text
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return rounded(number)
	}
	for _, layout := range []string{time.DateTime, time.DateTime + "Z07:00", time.DateTime + "Z07", localDateTime, time.RFC3339} {
		if at, err := time.Parse(layout, text); err == nil {
			return moment(at.Unix())
		}
	}
	return text
}

// rounded drops the noise of binary fractions. No number in the tables has more than four places.
func rounded(number float64) float64 {
	whole, fraction := math.Modf(number)
	return (whole*1e4 + math.Round(fraction*1e4)) / 1e4
}

// compareValues orders numbers and moments.
func compareValues(a, b value) int {
	return cmp.Compare(magnitude(a), magnitude(b))
}

func magnitude(v value) float64 {
	if at, ok := v.(moment); ok {
		return float64(at)
	}
	number, _ := v.(float64)
	return number
}

func sqlLiteral(v value) string {
	switch v := v.(type) {
	case nil:
		return "NULL"
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprintf("'%v'", v)
}

func graphqlLiteral(v value) string {
	switch v := v.(type) {
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case moment:
		return strconv.Quote(v.time().Format(localDateTime))
	}
	return fmt.Sprintf("%q", v)
}

// unit is one way to write a fact's values. Neither function is given a null.
type unit struct {
	encode func(value) value
	decode func(value) value
}

func scaled(factor float64) unit {
	return unit{
		encode: func(v value) value { return rounded(v.(float64) * factor) },
		decode: func(v value) value { return rounded(v.(float64) / factor) },
	}
}

// inUTC writes the wall-clock times of a zone as UTC.
func inUTC(zone *time.Location) unit {
	move := func(at time.Time, to *time.Location) value {
		return moment(time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), 0, to).Unix())
	}
	return unit{
		encode: func(v value) value { return move(v.(moment).time(), zone) },
		decode: func(v value) value { return move(v.(moment).time().In(zone), time.UTC) },
	}
}

// respelled writes some values as others, and leaves the rest.
func respelled(spellings map[value]value) unit {
	originals := map[value]value{}
	for original, spelling := range spellings {
		originals[spelling] = original
	}
	through := func(table map[value]value) func(value) value {
		return func(v value) value {
			if other, ok := table[v]; ok {
				return other
			}
			return v
		}
	}
	return unit{encode: through(spellings), decode: through(originals)}
}
