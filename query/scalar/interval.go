package scalar

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
)

// Interval is a span of time. As in PostgreSQL its parts stay apart, since a month has no fixed number of days.
type Interval struct{ Months, Days, Micros int64 }

const (
	microsInSecond = int64(1_000_000)
	microsInMinute = 60 * microsInSecond
	microsInHour   = 60 * microsInMinute
	microsInDay    = 24 * microsInHour
	daysInMonth    = 30
)

// ErrIntervalRange is a result that an Interval cannot hold.
var ErrIntervalRange = errors.New("a result is out of range for Interval")

// Interval reads a value of that type.
func (v Value) Interval() Interval {
	span, _ := parseInterval(string(v))
	return span
}

// Value is the canonical text.
func (i Interval) Value() (Value, error) {
	// With half the range of its integers, adding two cannot overflow them.
	if max(abs(i.Months), abs(i.Days)) > math.MaxInt32 || abs(i.Micros) > math.MaxInt64/2 {
		return nil, ErrIntervalRange
	}
	var parts []string
	plus := ""
	for _, part := range []struct {
		count int64
		unit  string
	}{{i.Months / 12, "year"}, {i.Months % 12, "mon"}, {i.Days, "day"}} {
		if part.count == 0 {
			continue
		}
		if part.count != 1 {
			part.unit += "s"
		}
		parts = append(parts, fmt.Sprintf("%s%d %s", signOf(part.count, plus, ""), part.count, part.unit))
		plus = signOf(part.count, "", "+")
	}
	if i.Micros != 0 || parts == nil {
		parts = append(parts, signOf(i.Micros, plus, "-")+clockOf(abs(i.Micros)))
	}
	return Text(strings.Join(parts, " ")), nil
}

func signOf(n int64, positive, negative string) string {
	if n < 0 {
		return negative
	}
	return positive
}

func abs(n int64) int64 { return max(n, -n) }

func clockOf(micros int64) string {
	withinHour := time.UnixMicro(micros % microsInHour).UTC()
	return fmt.Sprintf("%02d:%s", micros/microsInHour, withinHour.Format("04:05.999999"))
}

// length is in days of 24 hours and months of 30 days, by which intervals compare.
func (i Interval) length() (days, micros int64) {
	days = i.Months*daysInMonth + i.Days + i.Micros/microsInDay
	micros = i.Micros % microsInDay
	if micros < 0 {
		return days - 1, micros + microsInDay
	}
	return days, micros
}

func compareIntervals(a, b Value) int {
	aDays, aMicros := a.Interval().length()
	bDays, bMicros := b.Interval().length()
	return cmp.Or(cmp.Compare(aDays, bDays), cmp.Compare(aMicros, bMicros))
}

// Add is the sum, part by part.
func (i Interval) Add(other Interval) Interval {
	return Interval{i.Months + other.Months, i.Days + other.Days, i.Micros + other.Micros}
}

// Negated is the opposite.
func (i Interval) Negated() Interval { return Interval{-i.Months, -i.Days, -i.Micros} }

// Scaled applies a multiplication or a division to each part. A fraction of a month goes to the days, and one of a day to the time.
func (i Interval) Scaled(scale func(float64) float64) (Interval, error) {
	const secondsInDay = 86400
	toMicros := func(x float64) float64 { return math.RoundToEven(x*1e6) / 1e6 }
	months, monthPart := math.Modf(scale(float64(i.Months)))
	days, dayPart := math.Modf(scale(float64(i.Days)))
	moreDays, anotherPart := math.Modf(toMicros(monthPart * daysInMonth))
	seconds := toMicros((dayPart + anotherPart) * secondsInDay)
	days += moreDays + math.Trunc(seconds/secondsInDay)
	micros := math.RoundToEven(scale(float64(i.Micros)) + math.Mod(seconds, secondsInDay)*1e6)
	if size := max(math.Abs(months), math.Abs(days), math.Abs(micros)); math.IsNaN(size) || size > math.MaxInt64/2 {
		return Interval{}, ErrIntervalRange
	}
	return Interval{int64(months), int64(days), int64(micros)}, nil
}

// Between is the interval from one moment to another, in days and time.
func Between(from, to time.Time) Interval {
	micros := to.UnixMicro() - from.UnixMicro()
	return Interval{Days: micros / microsInDay, Micros: micros % microsInDay}
}

// After is the moment that lies the interval after another. A day that the month lacks becomes its last.
func (i Interval) After(moment time.Time) time.Time {
	shifted := moment.AddDate(0, int(i.Months), 0)
	if shifted.Day() != moment.Day() {
		shifted = shifted.AddDate(0, 0, -shifted.Day())
	}
	shifted = shifted.AddDate(0, 0, int(i.Days+i.Micros/microsInDay))
	return shifted.Add(time.Duration(i.Micros%microsInDay) * time.Microsecond)
}

// Field is a part of the interval as extract gives it. It is nil for a field that intervals lack.
func (i Interval) Field(name string) Value {
	const secondsInYear = 31_557_600
	asSeconds := func(micros int64) Value { return MulDecimal(Integer(micros), Value("0.000001")) }
	switch name {
	case "year":
		return Integer(i.Months / 12)
	case "month":
		return Integer(i.Months % 12)
	case "day":
		return Integer(i.Days)
	case "hour":
		return Integer(i.Micros / microsInHour)
	case "minute":
		return Integer(i.Micros % microsInHour / microsInMinute)
	case "second":
		return asSeconds(i.Micros % microsInMinute)
	case "epoch":
		days := i.Months%12*daysInMonth + i.Days
		return AddDecimal(Integer(i.Months/12*secondsInYear+days*(microsInDay/microsInSecond)), asSeconds(i.Micros))
	}
	return nil
}
