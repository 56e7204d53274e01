package config

import (
	"encoding/json"
	"strconv"
	"strings"

	"qis/internal/engine/access"
	"qis/internal/service/continual"
)

func (r *reader) continualQueries(e entry) (queries []continual.Declared) {
	for _, named := range r.entries(e.key, e.value) {
		queries = append(queries, r.continualQuery(named))
	}
	return queries
}

func (r *reader) continualQuery(named entry) continual.Declared {
	d, before := continual.Declared{Name: named.key, Role: access.Curator, Place: r.place(named.line)}, len(r.mistakes)
	named.value.line = named.line
	values := func(e entry) map[string]any { return mapOf(r, e, func(e entry) any { return r.jsonValue(e.value) }) }
	r.object("continual query "+show(named.key), named.value, fields{
		"description":    func(e entry) { d.Description = r.remark(e) },
		"graphql":        func(e entry) { d.GraphQL = r.verbatim(e, "the text of a query, in quotes or after |") },
		"query":          func(e entry) { d.Stored = r.nonEmpty(e) },
		"variables":      func(e entry) { d.Variables, _ = json.Marshal(values(e)) }, // It holds only what JSON can.
		"role":           func(e entry) { d.Role = r.nonEmpty(e) },
		"claims":         func(e entry) { d.Claims = values(e) },
		"trigger":        func(e entry) { d.Trigger = r.nonEmpty(e) },
		"time_zone":      func(e entry) { d.TimeZone = r.nonEmpty(e) },
		"notify":         func(e entry) { d.Notify = r.notify(e) },
		"key":            func(e entry) { d.Key = r.names(e) },
		"history":        func(e entry) { d.History = r.atLeastOne(e) },
		"accept_partial": func(e entry) { d.AcceptPartial = r.boolean(e) },
		"end": func(e entry) {
			r.object("end", e.value, fields{
				"until":     func(e entry) { d.End.Until = r.nonEmpty(e) },
				"runs":      func(e entry) { d.End.Runs = r.atLeastOne(e) },
				"condition": func(e entry) { d.End.Condition = r.verbatim(e, "SQL") },
			})
		},
		"webhook": func(e entry) {
			hook := r.webhook(e.value)
			if d.Webhook = (&continual.Webhook{URL: hook.URL, Secret: hook.Secret}); hook.Secret == "" {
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
		"schedule":     func(e entry) { notify.Schedule = r.nonEmpty(e) },
		"growth":       func(e entry) { notify.Growth = r.atLeastOne(e) },
		"count_column": func(e entry) { notify.CountColumn = r.nonEmpty(e) },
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

// verbatim is text that is stored and shown, so that the environment is never written into it.
func (r *reader) verbatim(e entry, wanted string) string {
	if !e.scalar() || strings.TrimSpace(e.text) == "" {
		r.reject(e, wanted)
	}
	return e.text
}

func (r *reader) atLeastOne(e entry) int {
	return scalarAs(r, e, "a whole number, at least 1", func(text string) (int, bool) {
		number, err := strconv.Atoi(text)
		return number, err == nil && number > 0
	})
}
