package evidence

import (
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // the zones must be known on a machine that has none

	"qis/catalog"
)

// commonZones has one zone for each common set of rules. Where several explain the rows, the first is proposed.
const commonZones = `America/New_York America/Chicago America/Denver America/Los_Angeles Europe/London Europe/Berlin
Europe/Helsinki Europe/Moscow Asia/Kolkata Asia/Shanghai Asia/Tokyo Australia/Sydney America/Sao_Paulo America/Phoenix
America/Mexico_City America/Bogota America/Halifax America/St_Johns America/Anchorage America/Santiago Pacific/Honolulu
Pacific/Auckland Australia/Adelaide Australia/Brisbane Australia/Darwin Asia/Dubai Asia/Tehran Asia/Jerusalem Asia/Karachi
Asia/Kathmandu Asia/Dhaka Asia/Yangon Asia/Bangkok Africa/Lagos Africa/Cairo Africa/Johannesburg`

func zoneShifts() (shifts []*conversion) {
	names := strings.Fields(commonZones)
	for hours := -14; hours <= 12; hours++ {
		if hours != 0 {
			names = append(names, fmt.Sprintf("Etc/GMT%+d", hours))
		}
	}
	var reverse []*conversion
	for _, name := range names {
		if zone, err := time.LoadLocation(name); err == nil {
			shifts = append(shifts, toUTC(zone))
			reverse = append(reverse, fromUTC(zone))
		}
	}
	return append(shifts, reverse...)
}

// toUTC is a column that held the local times of a zone, and now holds UTC.
func toUTC(zone *time.Location) *conversion {
	return &conversion{
		family:   isMoment,
		describe: "were shifted, as from the local time of " + zone.String() + " to UTC",
		undo:     func(v value) value { return momentValue(sameClock(v.moment.In(zone), time.UTC)) },
		restore: func(column string, _, now catalog.Type) string {
			return atZone(column, now, catalog.DateTime, zone)
		},
	}
}

// fromUTC is a column that held UTC, and now holds the local times of a zone.
func fromUTC(zone *time.Location) *conversion {
	return &conversion{
		family:   isMoment,
		describe: "were shifted, as from UTC to the local time of " + zone.String(),
		undo:     func(v value) value { return momentValue(sameClock(v.moment, zone)) },
		restore: func(column string, _, now catalog.Type) string {
			return atZone(column, now, catalog.LocalDateTime, zone)
		},
	}
}

// sameClock is the moment at which a zone's clocks show what those of another did.
func sameClock(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}

// atZone applies AT TIME ZONE to a column, which it first reads as the kind that gives the right direction.
func atZone(column string, is catalog.Type, wanted catalog.Kind, zone *time.Location) string {
	switch {
	case is.Is(wanted):
	case is.Is(catalog.DateTime, catalog.LocalDateTime):
		column = "(" + column + " AT TIME ZONE 'UTC')"
	case wanted == catalog.DateTime:
		column = "CAST(" + column + " AS timestamptz)"
	default:
		column = "CAST(" + column + " AS timestamp)"
	}
	return column + " AT TIME ZONE '" + zone.String() + "'"
}
