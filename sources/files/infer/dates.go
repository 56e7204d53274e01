package infer

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"qis/catalog"
	"qis/query/scalar"
)

var (
	yearFirst  = regexp.MustCompile(`^(\d{4})(?:[-/](\d\d?)[-/](\d\d?)|\.(\d\d)\.(\d\d))`)
	dayMonth   = regexp.MustCompile(`^(\d\d?)[- ]([A-Za-z]{3,9})\.?[- ](\d{4}|\d\d)`)
	monthDay   = regexp.MustCompile(`^([A-Za-z]{3,9})\.? (\d\d?),? (\d{4})`)
	clockShape = regexp.MustCompile(`^(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?([AaPp][Mm])? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$`)
)

// dateOrder says how to read a date whose year comes last.
type dateOrder struct {
	dayFirst bool
	// stated is set where date_order says so. Only then may a year have two digits.
	stated bool
}

// moment is a cell read as a date or time.
type moment struct {
	kind  catalog.Kind
	value scalar.Value
}

// readMoment reads the usual spellings by turning them into ISO 8601.
func readMoment(cell string, order dateOrder) (moment, bool) {
	const shortest, longest = len("1:00"), len("September 30, 2024 12:00:00.000000000 PM +00:00")
	if len(cell) < shortest || len(cell) > longest {
		return moment{}, false
	}
	if m, ok := readISO(cell); ok {
		return m, true
	}
	date, rest := readDate(cell, order)
	if date != "" && rest == "" {
		return readISO(date)
	}
	if date == "" {
		// 1:23 is as likely to be a score, a ratio or a place on a chromosome.
		clock, zone, ok := readClock(cell)
		if !ok || zone != "" || len(cell) == shortest {
			return moment{}, false
		}
		return parseMoment(catalog.Time, clock)
	}
	clock, zone, ok := readClock(strings.TrimLeft(rest, "T, "))
	switch {
	case !ok || countDigits(rest) > 0:
		return moment{}, false
	case len(clock) == len("15:04"):
		clock += ":00"
	}
	return readISO(date + " " + clock + zone)
}

func parseMoment(kind catalog.Kind, iso string) (moment, bool) {
	value, err := scalar.Parse(kind.Type(), iso)
	return moment{kind, value}, err == nil
}

// splitYearLast splits a cell that begins like 31/1/2024. It is by hand since a pattern would slow a large load severalfold.
func splitYearLast(cell string) (parts [3]string, mark byte, rest string) {
	rest = cell
	for i := range parts {
		n := countDigits(rest)
		parts[i], rest = rest[:n], rest[n:]
		if i == len(parts)-1 {
			break
		}
		if n < 1 || n > 2 || rest == "" || strings.IndexByte("-/.", rest[0]) < 0 || (i > 0 && rest[0] != mark) {
			return parts, 0, cell
		}
		mark, rest = rest[0], rest[1:]
	}
	return parts, mark, rest
}

// readDate gives the date that a cell begins with, or "". A date with dots has its day first, unless stated otherwise.
func readDate(cell string, order dateOrder) (iso, rest string) {
	var whole, year, month, day string
	if parts, mark, after := splitYearLast(cell); mark != 0 {
		whole, month, day, year = cell[:len(cell)-len(after)], parts[0], parts[1], parts[2]
		if order.dayFirst || (mark == '.' && !order.stated) {
			month, day = day, month
		}
	} else if m := yearFirst.FindStringSubmatch(cell); m != nil {
		whole, year, month, day = m[0], m[1], cmp.Or(m[2], m[4]), cmp.Or(m[3], m[5])
	} else if m := dayMonth.FindStringSubmatch(cell); m != nil {
		whole, day, month, year = m[0], m[1], monthNumber(m[2]), m[3]
	} else if m := monthDay.FindStringSubmatch(cell); m != nil {
		whole, month, day, year = m[0], monthNumber(m[1]), m[2], m[3]
	}
	if len(year) == 2 && order.stated {
		century, _ := time.Parse("06", year)
		year = strconv.Itoa(century.Year())
	}
	if len(year) != 4 {
		return "", cell
	}
	return year + "-" + twoDigits(month) + "-" + twoDigits(day), cell[len(whole):]
}

func twoDigits(digits string) string { return "00"[len(digits):] + digits }

func monthNumber(name string) string {
	for month := time.January; month <= time.December; month++ {
		if full := month.String(); len(name) <= len(full) && strings.EqualFold(name, full[:len(name)]) {
			return strconv.Itoa(int(month))
		}
	}
	return ""
}

func readClock(text string) (clock, zone string, ok bool) {
	m := clockShape.FindStringSubmatch(text)
	if m == nil {
		return "", "", false
	}
	hour, _ := strconv.Atoi(m[1])
	if half := strings.ToLower(m[3]); half != "" {
		if hour < 1 || hour > 12 {
			return "", "", false
		}
		hour %= 12
		if half == "pm" {
			hour += 12
		}
	}
	zone = m[4]
	if zone == "UTC" || zone == "GMT" {
		zone = "Z"
	}
	return twoDigits(strconv.Itoa(hour)) + m[2], zone, true
}

// dependsOnOrder is true of the cells that may begin with either the day or the month.
func dependsOnOrder(cell string) bool {
	n := countDigits(cell)
	return (n == 1 || n == 2) && n < len(cell) && (cell[n] == '/' || cell[n] == '-')
}

// momentValue converts a cell. Where `types` asks for a date, 20240310 and a spreadsheet's 45361 are dates too.
func momentValue(t catalog.Type, cell string, order dateOrder) (scalar.Value, error) {
	if m, ok := readMoment(cell, order); ok {
		if m.kind == t.Kind {
			return m.value, nil
		}
		if value, ok := scalar.Convert(m.kind.Type(), t, m.value); ok {
			return value, nil
		}
	}
	if day, err := time.Parse("20060102", cell); err == nil && t.Kind != catalog.Time {
		return scalar.FromTime(t.Kind, day), nil
	}
	if days, err := strconv.ParseFloat(cell, 64); err == nil && countDigits(cell) == 5 && t.Kind != catalog.Time {
		return serialValue(t, days)
	}
	return scalar.Parse(t, cell)
}

func serialValue(t catalog.Type, days float64) (scalar.Value, error) {
	const secondsADay, lastSerial = 24 * 60 * 60, 99999
	seconds := int(days*secondsADay + 0.5)
	if days > lastSerial || (t.Kind == catalog.Date && seconds%secondsADay != 0) {
		return nil, fmt.Errorf("%v is not a valid %s", days, t)
	}
	return scalar.FromTime(t.Kind, time.Date(1899, 12, 30, 0, 0, seconds, 0, time.UTC)), nil
}
