package scalar

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// MomentFormat is a format of to_char, read.
type MomentFormat []func(dst Value, moment time.Time) Value

// momentNumbers are the codes that stand for a number, with its digits.
var momentNumbers = map[string]struct {
	digits int
	of     func(time.Time) int
}{
	"YYYY": {4, time.Time.Year},
	"YY":   {2, func(t time.Time) int { return t.Year() % 100 }},
	"IYYY": {4, func(t time.Time) int { year, _ := t.ISOWeek(); return year }},
	"Q":    {1, func(t time.Time) int { return (int(t.Month()) + 2) / 3 }},
	"MM":   {2, func(t time.Time) int { return int(t.Month()) }},
	"IW":   {2, func(t time.Time) int { _, week := t.ISOWeek(); return week }},
	"WW":   {2, func(t time.Time) int { return (t.YearDay() + 6) / 7 }},
	"W":    {1, func(t time.Time) int { return (t.Day() + 6) / 7 }},
	"DDD":  {3, time.Time.YearDay},
	"DD":   {2, time.Time.Day},
	"D":    {1, func(t time.Time) int { return int(t.Weekday()) + 1 }},
	"ID":   {1, ISOWeekday},
	"HH24": {2, time.Time.Hour},
	"HH12": {2, hourOfHalfDay},
	"HH":   {2, hourOfHalfDay},
	"MI":   {2, time.Time.Minute},
	"SS":   {2, time.Time.Second},
	"MS":   {3, func(t time.Time) int { return t.Nanosecond() / 1e6 }},
	"US":   {6, func(t time.Time) int { return t.Nanosecond() / 1e3 }},
}

func hourOfHalfDay(t time.Time) int { return (t.Hour()+11)%12 + 1 }

// momentWords are the codes that stand for a word, with its layout in package time.
var momentWords = map[string]string{"MONTH": "January", "MON": "Jan", "DAY": "Monday", "DY": "Mon", "AM": "PM", "PM": "PM"}

// formatPart is quoted text, a code, or one character that is no letter. The codes that qis lacks come first where they start with one that it has.
var formatPart = regexp.MustCompile(`^(?:"([^"\\]*)"|(FM|fm)?((?i:SSSS|IDDD|Y,YYY|YYYY|YYY|YY|IYYY|Q|MM|IW|WW|W|DDD|DD|ID|HH24|HH12|HH|MI|SS|MS|US|MONTH|MON|DAY|DY|D|AM|PM))|[^A-Za-z"\\])`)

// ParseMomentFormat reads a format. Any letter that is no code must be in double quotes.
func ParseMomentFormat(text string) (MomentFormat, error) {
	var format MomentFormat
	for rest := text; rest != ""; {
		parts := formatPart.FindStringSubmatch(rest)
		var write func(Value, time.Time) Value
		switch {
		case parts == nil:
		case parts[3] != "":
			write = writerOfCode(parts[3], parts[2] != "")
		default:
			write = func(dst Value, _ time.Time) Value { return append(dst, strings.Trim(parts[0], `"`)...) }
		}
		if write == nil {
			return nil, fmt.Errorf(`the format has no code %s: put plain text in "double quotes"`, Excerpt(rest))
		}
		format = append(format, write)
		rest = rest[len(parts[0]):]
	}
	return format, nil
}

// writerOfCode is nil for a code that is not known in that spelling.
func writerOfCode(code string, unpadded bool) func(Value, time.Time) Value {
	upper := strings.ToUpper(code)
	lower := strings.ToLower(code)
	if number, ok := momentNumbers[upper]; ok && (code == upper || code == lower) {
		if unpadded && upper != "MS" && upper != "US" {
			number.digits = 0
		}
		return func(dst Value, t time.Time) Value { return fmt.Appendf(dst, "%0*d", number.digits, number.of(t)) }
	}
	layout := momentWords[upper]
	spell := map[string]func(string) string{upper[:1] + lower[1:]: strings.Clone, upper: strings.ToUpper, lower: strings.ToLower}[code]
	if layout == "" || spell == nil || code == "Am" || code == "Pm" {
		return nil
	}
	width := 0
	if !unpadded && (upper == "MONTH" || upper == "DAY") {
		width = len("September")
	}
	return func(dst Value, t time.Time) Value { return fmt.Appendf(dst, "%-*s", width, spell(t.Format(layout))) }
}

// Of writes a moment. An empty format gives null.
func (f MomentFormat) Of(moment time.Time) (text Value) {
	for _, write := range f {
		text = write(text, moment)
	}
	return text
}
