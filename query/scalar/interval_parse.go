package scalar

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	intervalClock = regexp.MustCompile(`^\s*([+-]?)(\d+):([0-5]?\d)(?::([0-5]?\d(?:\.\d+)?))?(?:\s|$)`)
	intervalPart  = regexp.MustCompile(`^\s*([+-]?(?:\d+\.?\d*|\.\d+))\s*([a-z]+),?`)
	isoInterval   = regexp.MustCompile(`^p(?:(-?[\d.]+)y)?(?:(-?[\d.]+)m)?(?:(-?[\d.]+)w)?(?:(-?[\d.]+)d)?(?:t(?:(-?[\d.]+)h)?(?:(-?[\d.]+)m)?(?:(-?[\d.]+)s)?)?$`)
)

var intervalUnits = func() map[string]Interval {
	units := map[string]Interval{}
	for names, unit := range map[string]Interval{
		"decade decades":                    {Months: 120},
		"y yr yrs year years":               {Months: 12},
		"mon mons month months":             {Months: 1},
		"w week weeks":                      {Days: 7},
		"d day days":                        {Days: 1},
		"h hr hrs hour hours":               {Micros: microsInHour},
		"m min mins minute minutes":         {Micros: microsInMinute},
		"s sec secs second seconds":         {Micros: microsInSecond},
		"ms msec millisecond milliseconds":  {Micros: 1000},
		"us usec microsecond microseconds ": {Micros: 1},
	} {
		for name := range strings.FieldsSeq(names) {
			units[name] = unit
		}
	}
	return units
}()

// parseInterval reads "1 year 2 mons 3 days 04:05:06", with an optional "ago", or ISO 8601's "P1Y2M3DT4H".
func parseInterval(text string) (span Interval, err error) {
	text = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "@")
	rest, ago := strings.CutSuffix(inWords(text), " ago")
	if rest == "" {
		return span, errSyntax
	}
	for rest != "" {
		var part Interval
		part, rest, err = cutIntervalPart(rest)
		if err != nil {
			return span, err
		}
		span = span.Add(part)
		if _, err := span.Value(); err != nil {
			return span, errRange
		}
	}
	if ago {
		return span.Negated(), nil
	}
	return span, nil
}

// inWords spells out an interval in ISO 8601 or a bare number of seconds, and leaves any other text alone.
func inWords(text string) string {
	if text != "" && strings.Trim(text, "+-.0123456789") == "" {
		return text + " sec"
	}
	counts := isoInterval.FindStringSubmatch(text)
	if counts == nil {
		return text
	}
	var words []string
	for i, unit := range []string{"year", "mon", "week", "day", "hour", "min", "sec"} {
		if counts[i+1] != "" {
			words = append(words, counts[i+1], unit)
		}
	}
	return strings.Join(words, " ")
}

func cutIntervalPart(text string) (part Interval, rest string, err error) {
	if clock := intervalClock.FindStringSubmatch(text); clock != nil {
		hours, err := strconv.ParseInt(clock[2], 10, 31)
		if err != nil {
			return part, "", errRange
		}
		seconds := int64(math.RoundToEven(Value(clock[4]).Float64() * 1e6))
		part.Micros = hours*microsInHour + Value(clock[3]).Int64()*microsInMinute + seconds
		if clock[1] == "-" {
			part = part.Negated()
		}
		return part, text[len(clock[0]):], nil
	}
	found := intervalPart.FindStringSubmatch(text)
	if found == nil || intervalUnits[found[2]] == (Interval{}) {
		return part, "", errSyntax
	}
	unit := intervalUnits[found[2]]
	count := Value(found[1]).Float64()
	part, err = unit.Scaled(func(n float64) float64 {
		if unit.Months > 1 { // a fraction of a year counts only in whole months
			return math.RoundToEven(n * count)
		}
		return n * count
	})
	if err != nil {
		return part, "", errRange
	}
	return part, text[len(found[0]):], nil
}
