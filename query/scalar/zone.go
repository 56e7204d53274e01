package scalar

import (
	"fmt"
	"regexp"
	"sync"
	"time"
	_ "time/tzdata" // for machines that have no zone files

	"qis/catalog"
)

// zoneName leaves out abbreviations. PostgreSQL reads CET as a fixed offset, and IANA gives it summer time.
var zoneName = regexp.MustCompile(`^(UTC|[A-Z][A-Za-z]*(/[A-Za-z0-9_+-]+)+)$`)

// zones holds those that have been found, since finding one reads a file.
var zones sync.Map

// Zone finds UTC, or a zone by its IANA name.
func Zone(name string) (*time.Location, error) {
	if known, found := zones.Load(name); found {
		return known.(*time.Location), nil
	}
	if zoneName.MatchString(name) {
		zone, err := time.LoadLocation(name)
		if err == nil {
			zones.Store(name, zone)
			return zone, nil
		}
	}
	return nil, fmt.Errorf("%s is not a time zone: write 'UTC' or a name such as 'America/New_York'", Excerpt(name))
}

// CheckZone refuses a name that Zone would.
func CheckZone(name Value) error {
	_, err := Zone(string(name))
	return err
}

// AtTimeZone turns a DateTime into the LocalDateTime of a zone, or a LocalDateTime of that zone into a DateTime.
func AtTimeZone(from catalog.Kind, v Value, zone *time.Location) (Value, error) {
	if IsEndless(v) {
		return v, nil
	}
	moment, err := ToTime(from, v)
	if err != nil {
		return nil, err
	}
	to := catalog.DateTime
	if from == catalog.DateTime {
		to = catalog.LocalDateTime
		moment = moment.Add(offsetAt(moment, zone))
	} else {
		moment = instantOf(moment, zone)
	}
	if moment.Year() < 1 || moment.Year() > 9999 {
		return nil, fmt.Errorf("a result is out of range for %s", to)
	}
	return FromTime(to, moment), nil
}

// instantOf is when a zone's clocks showed a time. As in PostgreSQL, a repeated time is the later one, and
// a skipped time has the offset from before the change. time.Date promises neither.
func instantOf(clock time.Time, zone *time.Location) time.Time {
	const day = 24 * time.Hour
	after := offsetAt(clock.Add(day), zone)
	instant := clock.Add(-after)
	if offsetAt(instant, zone) == after {
		return instant
	}
	return clock.Add(-offsetAt(clock.Add(-day), zone))
}

func offsetAt(instant time.Time, zone *time.Location) time.Duration {
	_, seconds := instant.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}
