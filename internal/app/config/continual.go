package config

import (
	"encoding/json"
	"strconv"
	"strings"

	"qis/internal/engine/access"
	"qis/internal/service/continual"
)

func (r *reader) continualQuery(named entry) continual.Declared {
	d, before := continual.Declared{Name: named.key, Role: access.Curator, Place: r.place(named.line)}, len(r.mistakes)
	values := func(e entry) map[string]any { return mapOf(r, e, func(e entry) any { return r.jsonValue(e.value) }) }
	r.keyed("continual query "+show(named.key), named, fields{
		"description":    func(e entry) { d.Description = r.remark(e) },
		"graphql":        func(e entry) { d.GraphQL = r.verbatim(e, "the text of a query, in quotes or after |") },
		"query":          r.into(&d.Stored),
		"variables":      func(e entry) { d.Variables, _ = json.Marshal(values(e)) }, // It holds only what JSON can.
		"role":           r.into(&d.Role),
		"claims":         func(e entry) { d.Claims = values(e) },
		"trigger":        r.into(&d.Trigger),
		"time_zone":      r.into(&d.TimeZone),
		"notify":         func(e entry) { d.Notify = r.notify(e) },
		"key":            func(e entry) { d.Key = r.names(e) },
		"history":        func(e entry) { d.History = r.atLeastOne(e) },
		"accept_partial": func(e entry) { d.AcceptPartial = r.boolean(e) },
		"end": func(e entry) {
			r.object("end", e.value, fields{
				"until":     r.into(&d.End.Until),
				"runs":      func(e entry) { d.End.Runs = r.atLeastOne(e) },
				"condition": func(e entry) { d.End.Condition = r.verbatim(e, "SQL") },
			})
		},
		"webhook": func(e entry) {
			hook := r.webhook(e.value)
			d.Webhook = &continual.Webhook{URL: hook.URL, Secret: hook.Secret}
			if hook.Secret == "" {
				r.fail(e.line, "the webhook needs a secret, with which its posts are signed")
			}
		},
	}, "trigger")
	if len(r.mistakes) > before {
		return d
	}
	for _, err := range []error{continual.CheckName(d.Name), d.Check()} {
		if err != nil {
			r.fail(named.line, "continual query %s: %v", show(named.key), err)
		}
	}
	return d
}

func (r *reader) notify(e entry) (notify continual.Notify) {
	if e.scalar() {
		return continual.Notify{When: continual.When(strings.ToUpper(r.choice(e, "each_run", "change")))}
	}
	r.object("notify", e.value, fields{
		"schedule":     r.into(&notify.Schedule),
		"growth":       func(e entry) { notify.Growth = r.atLeastOne(e) },
		"count_column": r.into(&notify.CountColumn),
		"condition":    func(e entry) { notify.Condition = r.verbatim(e, "SQL") },
	})
	return notify
}

func (r *reader) webhookHosts(e entry) []string {
	hosts := r.names(e)
	for _, host := range hosts {
		if continual.CheckHost(host) != nil {
			r.fail(e.line, "each of %s must be host, host:port or *.domain, with no scheme or path", e.key)
		}
	}
	return hosts
}

func (r *reader) atLeastOne(e entry) int {
	return scalarAs(r, e, "a whole number, at least 1", func(text string) (int, bool) {
		number, err := strconv.Atoi(text)
		return number, err == nil && number > 0
	})
}
