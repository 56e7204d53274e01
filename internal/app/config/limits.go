package config

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"qis/internal/limits"
)

const (
	maxStatements                  = 10_000
	minTotalMemory, maxTotalMemory = 32 << 20, 1 << 42
)

func (r *reader) limits(section entry) *limits.Settings {
	settings := &limits.Settings{All: limits.Default}
	var roles entry
	known := r.limitFields(&settings.All)
	known["roles"] = func(e entry) { roles = e }
	known["total_memory"] = func(e entry) { settings.TotalMemory = int64(r.byteSize(e, minTotalMemory, maxTotalMemory)) }
	r.object("limits", section.value, known)
	settings.Roles = mapOf(r, roles, func(role entry) *limits.Limits {
		own := settings.All
		r.object("the limits of "+show(role.key), role.value, r.limitFields(&own))
		return &own
	})
	return settings
}

func (r *reader) limitFields(l *limits.Limits) fields {
	// minBody lets the standard introspection query through.
	const minBody = 4 << 10
	most := &limits.Most
	return fields{
		"body":          func(e entry) { l.Body = r.byteSize(e, minBody, most.Body) },
		"tokens":        func(e entry) { l.Tokens = r.wholeNumber(e, 1, most.Tokens) },
		"depth":         func(e entry) { l.Depth = r.wholeNumber(e, 1, most.Depth) },
		"aliases":       func(e entry) { l.Aliases = r.wholeNumber(e, 0, most.Aliases) },
		"repeats":       func(e entry) { l.Repeats = r.wholeNumber(e, 1, most.Repeats) },
		"selections":    func(e entry) { l.Selections = r.wholeNumber(e, 1, most.Selections) },
		"values":        func(e entry) { l.Values = r.wholeNumber(e, 1, most.Values) },
		"sql":           func(e entry) { l.SQL = r.byteSize(e, 1, most.SQL) },
		"rows":          func(e entry) { l.Rows = r.wholeNumber(e, 1, most.Rows) },
		"result":        func(e entry) { l.Result = r.byteSize(e, 1, most.Result) },
		"memory":        func(e entry) { l.Memory = r.byteSize(e, 1<<20, most.Memory) },
		"timeout":       func(e entry) { l.Timeout = r.duration(e) },
		"rate":          func(e entry) { l.Rate = r.rate(e) },
		"subscriptions": func(e entry) { l.Subscriptions = r.wholeNumber(e, 0, most.Subscriptions) },
	}
}

var groupedDigits = regexp.MustCompile(`^\d{1,3}([,_]\d{3})+$`)

// parseWhole takes digits in groups of three too: 20,000 or 20_000.
func parseWhole(text string) (int, bool) {
	if groupedDigits.MatchString(text) {
		text = strings.NewReplacer(",", "", "_", "").Replace(text)
	}
	number, err := strconv.ParseInt(text, 10, 32)
	return int(number), err == nil
}

func (r *reader) wholeNumber(e entry, least, most int) int {
	return scalarAs(r, e, fmt.Sprintf("a whole number from %d to %d", least, most), func(text string) (int, bool) {
		number, ok := parseWhole(text)
		return number, ok && least <= number && number <= most
	})
}

func (r *reader) byteSize(e entry, least, most int) int {
	wanted := fmt.Sprintf("a size with its unit, from %s to %s", limits.Size(least), limits.Size(most))
	return scalarAs(r, e, wanted, func(text string) (int, bool) {
		size, ok := parseSize(text)
		return int(size), ok && int64(least) <= size && size <= int64(most)
	})
}

func parseSize(text string) (int64, bool) {
	size, err := humanize.ParseBytes(text)
	return int64(size), err == nil && int64(size) > 0 && !strings.Contains(text, ",") // it would read 1,5GB as 15GB
}

var periods = map[string]string{"s": "1s", "sec": "1s", "second": "1s", "m": "1m", "min": "1m", "minute": "1m", "h": "1h", "hour": "1h", "d": "24h", "day": "24h"}

func (r *reader) rate(e entry) limits.Rate {
	return scalarAs(r, e, "requests in a time, such as 100/s, 600/min or 50/10s, or none", func(text string) (limits.Rate, bool) {
		text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
		if text == "none" {
			return limits.Rate{}, true
		}
		number, period, _ := strings.Cut(text, "/")
		if spelled, ok := periods[period]; ok {
			period = spelled
		}
		count, ok := parseWhole(number)
		per, err := time.ParseDuration(period)
		return limits.Rate{Count: count, Per: per}, ok && err == nil && count > 0 && per > 0
	})
}
