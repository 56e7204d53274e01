package continual

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"qis/internal/impact"
	"qis/internal/service/sheet"
	"qis/query"
)

const (
	defaultHistory = 20
	mostHistory    = 100
)

// Definition is all that the owner of a continual query decides. Its tags, like all in this package, are a stored format.
type Definition struct {
	impact.Reading
	Description string `json:"description,omitempty"`
	// Trigger is empty for a query that runs once, in the background.
	Trigger  string   `json:"trigger,omitempty"`
	TimeZone string   `json:"timeZone,omitempty"`
	Notify   Notify   `json:"notify"`
	End      End      `json:"end"`
	Webhook  *Webhook `json:"webhook,omitempty"`
	Key      []string `json:"key,omitempty"`
	History  int      `json:"history"`
	// AcceptPartial lets a result that lacks a source's rows become the latest.
	AcceptPartial bool `json:"acceptPartial,omitempty"`
}

// When is a kind of rule for notifying.
type When string

// The kinds of rule.
const (
	EachRun     When = "EACH_RUN"
	OnChange    When = "CHANGE"
	OnSchedule  When = "SCHEDULE"
	OnGrowth    When = "GROWTH"
	OnCondition When = "CONDITION"
)

// Notify says which results the owner is told of.
type Notify struct {
	When        When   `json:"when"`
	Schedule    string `json:"schedule,omitempty"`
	Growth      int    `json:"growth,omitempty"`
	CountColumn string `json:"countColumn,omitempty"`
	Condition   string `json:"condition,omitempty"`
}

// End says when to stop: at the first of its parts to be met.
type End struct {
	Until     string `json:"until,omitempty"`
	Runs      int    `json:"runs,omitempty"`
	Condition string `json:"condition,omitempty"`
}

// Webhook is where notifications are posted. That of a declared query is stored empty, so that its secrets stay in qis.yaml.
type Webhook struct {
	URL    string `json:"url,omitempty"`
	Secret string `json:"secret,omitempty"`
}

// Background reports whether the query runs only once.
func (d *Definition) Background() bool { return d.Trigger == "" }

// Check finds the mistakes that need no schema to see, and fills in the defaults.
func (d *Definition) Check() error {
	d.History, d.TimeZone = cmp.Or(d.History, defaultHistory), cmp.Or(strings.TrimSpace(d.TimeZone), "UTC")
	switch {
	case (strings.TrimSpace(d.GraphQL) == "") == (d.Stored == ""):
		return query.BadInput("give either a GraphQL query or the name of a stored one")
	case d.History < 1 || d.History > mostHistory:
		return query.BadInput("history must be from 1 to %d, not %d", mostHistory, d.History)
	case d.End.Runs < 0:
		return query.BadInput("the number of runs to end after must be at least 1, not %d", d.End.Runs)
	}
	if err := d.Notify.check(); err != nil {
		return err
	}
	_, err := d.timing("")
	return err
}

func (n *Notify) check() error {
	details := []struct {
		when  When
		name  string
		given bool
	}{{OnSchedule, "schedule", n.Schedule != ""}, {OnGrowth, "growth", n.Growth != 0}, {OnCondition, "condition", n.Condition != ""}}
	for _, detail := range details {
		if detail.given && n.When == "" {
			n.When = detail.when
		}
		switch {
		case detail.given && n.When != detail.when:
			return query.BadInput("notify has one rule: %s does not go with %s", detail.name, n.When)
		case !detail.given && n.When == detail.when:
			return query.BadInput("to notify on %s, give the %[1]s", detail.name)
		}
	}
	if n.When = cmp.Or(n.When, OnChange); n.Growth < 0 {
		return query.BadInput("growth must be at least 1, not %d", n.Growth)
	}
	return nil
}

// timing is a definition's schedules. Those that it lacks are nil, or zero.
type timing struct {
	trigger, digest schedule
	until           time.Time
}

func (d *Definition) timing(name string) (t timing, _ error) {
	zone, err := time.LoadLocation(d.TimeZone)
	if err != nil || zone == time.Local {
		return t, query.BadInput("there is no time zone %q: write one such as Europe/Paris or UTC", d.TimeZone)
	}
	if d.Trigger != "" {
		if t.trigger, err = parseSchedule(d.Trigger, zone, name); err != nil {
			return t, query.BadInput("trigger %q: %v", d.Trigger, err)
		}
	}
	if d.Notify.Schedule != "" {
		if t.digest, err = parseSchedule(d.Notify.Schedule, zone, name); err != nil {
			return t, query.BadInput("schedule %q: %v", d.Notify.Schedule, err)
		}
	}
	if d.End.Until != "" {
		if t.until, err = parseEnd(d.End.Until, zone); err != nil {
			return t, query.BadInput("until %q: %v", d.End.Until, err)
		}
	}
	return t, nil
}

// arrange gives the first layout the key and the count that the definition names.
func (d *Definition) arrange(layouts []sheet.Layout) error {
	if len(layouts) == 0 {
		return query.BadInput("the query selects no data")
	}
	first := &layouts[0]
	for _, name := range slices.Concat(d.Key, []string{d.Notify.CountColumn}) {
		if first.Index(name) < 0 && (name != "" || slices.Contains(d.Key, "")) {
			return query.BadInput("%s has no column %q: its columns are %s", first.Name, name, columnNames(*first))
		}
	}
	if count := d.Notify.CountColumn; count != "" {
		if t := first.Columns[first.Index(count)].Type; !t.Integer() {
			return query.BadInput("the column that counts rows must hold whole numbers, and %s is %s", count, t)
		}
		first.Count = count
	}
	if len(d.Key) > 0 {
		first.Key = d.Key
	}
	return first.Need(append([]string{d.Notify.CountColumn}, d.Key...)...)
}

func columnNames(layout sheet.Layout) string {
	names := make([]string, len(layout.Columns))
	for i, column := range layout.Columns {
		names[i] = column.Name
	}
	return strings.Join(names, ", ")
}

func plural(count int64, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
