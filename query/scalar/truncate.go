package scalar

import (
	"fmt"
	"time"

	"qis/catalog"
)

// Periods are what a moment can be truncated to, from the longest to the shortest. A week starts on Monday.
var Periods = []string{"year", "quarter", "month", "week", "day", "hour", "minute", "second"}

// Truncate is date_trunc: the start of the period that a Date, LocalDateTime or DateTime lies in, by the clocks of a zone.
func Truncate(kind catalog.Kind, v Value, period string, zone *time.Location) (Value, error) {
	if IsEndless(v) {
		return v, nil
	}
	moment, err := ToTime(kind, v)
	if err != nil {
		return nil, err
	}
	offset := offsetAt(moment, zone)
	clock := moment.Add(offset)
	var start time.Time
	// Within a day the offset stays, so that the two hours which share a name in autumn stay apart.
	if length, short := map[string]time.Duration{"hour": time.Hour, "minute": time.Minute, "second": time.Second}[period]; short {
		start = clock.Truncate(length).Add(-offset)
	} else {
		start = instantOf(firstDay(clock, period), zone)
	}
	if start.Year() < 1 || start.Year() > 9999 {
		return nil, fmt.Errorf("a result is out of range for %s", kind)
	}
	return FromTime(kind, start), nil
}

func firstDay(clock time.Time, period string) time.Time {
	year, month, day := clock.Date()
	switch period {
	case "year":
		month = time.January
		day = 1
	case "quarter":
		month -= (month - 1) % 3
		day = 1
	case "month":
		day = 1
	case "week":
		day -= ISOWeekday(clock) - 1
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// ISOWeekday is 1 for Monday, and 7 for Sunday.
func ISOWeekday(moment time.Time) int { return (int(moment.Weekday())+6)%7 + 1 }
