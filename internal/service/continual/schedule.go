package continual

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // so that every replica knows the same zones, also in an empty container

	"github.com/robfig/cron/v3"
)

const leastInterval = time.Second

// schedule gives the first moment after now. Intervals count from anchor.
type schedule func(anchor, now time.Time) time.Time

// parseSchedule reads a trigger. The seed picks the moment of a loose one.
func parseSchedule(text string, zone *time.Location, seed string) (schedule, error) {
	text = strings.Join(strings.Fields(strings.ToLower(text)), " ")
	if every, isInterval := strings.CutPrefix(strings.TrimPrefix(text, "@"), "every "); isInterval || durationPart.MatchString(text) {
		if !isInterval {
			every = text
		}
		return parseInterval(every)
	}
	if strings.Contains(text, "tz=") {
		return nil, errors.New("give the time zone by itself, not in the cron line")
	}
	parsed, err := cron.ParseStandard(spread(text, seed))
	if err != nil {
		return nil, fmt.Errorf("write an interval such as @every 1h, a cron line of five fields such as 0 6 * * 1-5, or hourly, daily, weekly or monthly (%w)", err)
	}
	line := parsed.(*cron.SpecSchedule) // intervals have been dealt with
	line.Location = time.UTC
	if line.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, errors.New("that day never comes")
	}
	return func(_, now time.Time) time.Time { return nextOnClock(*line, zone, now) }, nil
}

var (
	durationPart = regexp.MustCompile(`^[\d.]+ ?[a-z]`)
	wholeUnits   = regexp.MustCompile(`^(\d{0,6}) ?(second|minute|hour|day|week|min|d|w)s?$`)
	units        = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': day, 'w': 7 * day}
)

const day = 24 * time.Hour

func parseInterval(text string) (schedule, error) {
	interval, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if parts := wholeUnits.FindStringSubmatch(text); parts != nil {
		count, missing := strconv.Atoi(parts[1])
		if missing != nil {
			count = 1
		}
		interval, err = time.Duration(min(float64(count)*float64(units[parts[2][0]]), float64(100*365*day))), nil
	}
	switch {
	case err != nil:
		return nil, errors.New("write an interval as 30s, 15m, 1h30m or 2d")
	case interval < leastInterval:
		return nil, fmt.Errorf("the least interval is %s", leastInterval)
	}
	return func(anchor, now time.Time) time.Time { return anchor.Add((now.Sub(anchor)/interval + 1) * interval) }, nil
}

// spread turns a loose word into a cron line, so that all who ask for "daily" do not meet at midnight.
func spread(text, seed string) string {
	sum := sha256.Sum256([]byte(seed))
	n := binary.BigEndian.Uint32(sum[:])
	minute, hour, date := n%60, n/60%24, n/(60*24)%28
	switch text {
	case "hourly":
		return fmt.Sprintf("%d * * * *", minute)
	case "daily":
		return fmt.Sprintf("%d %d * * *", minute, hour)
	case "weekly":
		return fmt.Sprintf("%d %d * * %d", minute, hour, date%7)
	case "monthly":
		return fmt.Sprintf("%d %d %d * *", minute, hour, date+1)
	}
	return text
}

// nextOnClock follows the clock on the wall: a time that summer time skips comes an hour late, and one that it repeats comes once.
func nextOnClock(line cron.SpecSchedule, zone *time.Location, now time.Time) time.Time {
	const everyHour = 1<<24 - 1
	if line.Hour&everyHour == everyHour {
		line.Location = zone
		return line.Next(now).UTC()
	}
	for wall := line.Next(reread(now.In(zone), time.UTC)); !wall.IsZero(); wall = line.Next(wall) {
		moment := reread(wall, zone)
		if early := wall.Sub(reread(moment, time.UTC)); early > 0 {
			moment = moment.Add(early)
		}
		if moment.After(now) {
			return moment.UTC()
		}
	}
	return time.Time{}
}

// reread is the moment at which a zone's clocks show what t's do.
func reread(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

// parseEnd gives the first moment at which nothing runs any more. A day lasts to its end.
func parseEnd(text string, zone *time.Location) (time.Time, error) {
	text = strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	if last, err := time.ParseInLocation(time.DateOnly, text, zone); err == nil {
		return last.AddDate(0, 0, 1), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if moment, err := time.ParseInLocation(layout, text, zone); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, errors.New("write a day such as 2030-10-31, or a moment such as 2030-10-31T18:00")
}

// first is zero for no schedule.
func (s schedule) first(anchor time.Time) time.Time {
	if s == nil {
		return time.Time{}
	}
	return s(anchor, anchor)
}
