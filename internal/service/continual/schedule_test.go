package continual

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func moments(t *testing.T, trigger, zone, from string, count int) string {
	t.Helper()
	timing, err := (&Definition{Trigger: trigger, TimeZone: zone}).timing("frogs")
	if err != nil {
		return err.Error()
	}
	anchor, _ := time.Parse(time.RFC3339, from)
	var all []string
	for at := anchor; len(all) < count; {
		at = timing.trigger(anchor, at)
		all = append(all, at.UTC().Format("01-02 15:04"))
	}
	return strings.Join(all, ", ")
}

func TestTriggers(t *testing.T) {
	for _, c := range []struct{ trigger, zone, from, want string }{
		{"@every 1h30m", "UTC", "2030-01-01T00:10:00Z", "01-01 01:40, 01-01 03:10, 01-01 04:40"},
		{" Every  2 days ", "UTC", "2030-01-01T00:10:00Z", "01-03 00:10, 01-05 00:10, 01-07 00:10"},
		{"15m", "UTC", "2030-01-01T00:10:00Z", "01-01 00:25, 01-01 00:40, 01-01 00:55"},
		{"@daily", "Asia/Kolkata", "2030-01-01T00:00:00Z", "01-01 18:30, 01-02 18:30, 01-03 18:30"},
		{"0 6 * * MON-FRI", "Europe/Paris", "2030-01-03T12:00:00Z", "01-04 05:00, 01-07 05:00, 01-08 05:00"},
		// New York skips 02:30 on 10 March 2030, and has 01:30 twice on 3 November.
		{"30 2 * * *", "America/New_York", "2030-03-09T00:00:00Z", "03-09 07:30, 03-10 07:30, 03-11 06:30"},
		{"30 1 * * *", "America/New_York", "2030-11-02T00:00:00Z", "11-02 05:30, 11-03 05:30, 11-04 06:30"},
		{"30 * * * *", "America/New_York", "2030-11-03T05:00:00Z", "11-03 05:30, 11-03 06:30, 11-03 07:30"},
		{"30 2 * * *", "Europe/Paris", "2030-03-30T00:00:00Z", "03-30 01:30, 03-31 01:30, 04-01 00:30"},
		{"0 0 30 2 *", "UTC", "", "never comes"},
		{"@every 10ms", "UTC", "", "least interval is 1s"},
		{"every 0 days", "UTC", "", "least interval is 1s"},
		{"@every soon", "UTC", "", "write an interval"},
		{"0 0 6 * * *", "UTC", "", "five fields"},
		{"TZ=UTC", "UTC", "", "time zone by itself"},
		{"daily", "Paris", "", `no time zone "Paris"`},
		{"daily", "Local", "", `no time zone "Local"`},
	} {
		if got := moments(t, c.trigger, c.zone, c.from, 3); !strings.Contains(got, c.want) {
			t.Errorf("%q in %s gave %s, not %s", c.trigger, c.zone, got, c.want)
		}
	}
}

func TestLooseDailyIsSpreadOverTheDay(t *testing.T) {
	var hours [24]int
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range 2400 {
		daily, _ := parseSchedule("daily", time.UTC, fmt.Sprint("query", i))
		first := daily(start, start)
		if hours[first.Hour()]++; daily(start, first).Sub(first) != day {
			t.Fatalf("query %d does not run a day after %v", i, first)
		}
	}
	for hour, count := range hours {
		if count < 60 || count > 140 {
			t.Errorf("%d of 2400 run in hour %d", count, hour)
		}
	}
}

func TestHosts(t *testing.T) {
	hosts := Hosts{"Hooks.example.org", "*.lab.example.org", "example.net:8443", "example.com:443", "[::1]"}
	for address, want := range map[string]bool{
		"https://HOOKS.example.org/x": true, "http://hooks.example.org:81": true, "https://a.b.lab.example.org": true,
		"https://example.net:8443": true, "https://example.com": true, "http://[::1]:9/": true,
		"http://example.com": false, "https://example.net": false, "https://lab.example.org": false, "https://xlab.example.org": false,
		"https://hooks.example.org.example.net": false, "https://hooks.example.org@example.org": false, "ftp://hooks.example.org": false, "hooks.example.org": false,
	} {
		if err := hosts.admit(address); (err == nil) != want {
			t.Errorf("%s: %v", address, err)
		}
	}
	for _, entry := range []string{"", "*", "*.", "https://example.org", "example.org/x", "a b", "u@example.org", "example.org:x", "::1", "a.org,b.org"} {
		if CheckHost(entry) == nil {
			t.Errorf("%q passes for a host", entry)
		}
	}
}
