package gateway

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"qis/internal/gateway/publisher/alerts"
	"qis/internal/panics"
	"qis/internal/store"
	"qis/versioning"
)

// alertsOf tells of the deltas between two generations, and of each dependent whose grade differs in them.
// A fault in that must not hold back the version, so after a panic only the deltas are told.
func (g *Gateway) alertsOf(old, fresh *generation, deltas []versioning.Delta) []store.Alert {
	raised := deltaAlerts(deltas, queryDependents(fresh.queries))
	panics.Run(g.config.Log, "grading what is stored", func() {
		saved := g.savedOrLog(fresh.declared)
		after := inventoryOf(fresh, saved).dependents()
		raised = append(raised, statusAlerts(g.dependentsBefore(old, saved), after)...)
	})
	return raised
}

// dependentsBefore lists the dependents of the generation in force, or at the start those of the stored catalog.
// Roles and mappings are then those of today's configuration. One that names what the stored
// catalog lacks is new, or has been waiting for a source, and was never broken by a change.
func (g *Gateway) dependentsBefore(old *generation, saved Saved) []*Dependent {
	starting := old.schema == nil
	return slices.DeleteFunc(g.inventoryAt(old.catalog, saved).dependents(), func(d *Dependent) bool {
		return d.unknownName && (starting || d.Kind == MappingDependent)
	})
}

// deltaAlerts tells the curators of each delta, and the authors of the stored queries that it concerns.
func deltaAlerts(deltas []versioning.Delta, queries []*Dependent) []store.Alert {
	var raised []store.Alert
	index := indexUses(queries)
	for _, delta := range deltas {
		alert := store.Alert{Kind: store.DeltaAlert, Source: delta.Source, Element: delta.Element, Message: delta.Message}
		raised = append(raised, alert)
		concerned := index.affectedBy(delta)
		if delta.Kind == versioning.Added && delta.Column != 0 {
			alert.Kind, concerned = store.NewColumnAlert, index.usersBefore(delta.Table, delta)
		}
		for _, stored := range concerned {
			if stored.author != "" {
				alert.Query, alert.Recipient, alert.Status = stored.Name, stored.author, stored.Grade
				raised = append(raised, alert)
			}
		}
	}
	return raised
}

// statusAlerts tells of each dependent whose grade has changed.
func statusAlerts(before, after []*Dependent) (raised []store.Alert) {
	for _, c := range compareDependents(before, after) {
		if c.was.Grade == c.now.Grade {
			continue
		}
		alert, noun := alertAbout(c.now)
		alert.Status, alert.Recipient = c.now.Grade, c.now.author
		message := fmt.Sprintf("%s %s was %s and is now %s", noun, c.now.Name, c.was.Grade, c.now.Grade)
		if len(c.now.Reasons) > 0 {
			message += ": " + strings.Join(c.now.Reasons, "; ")
		}
		alert.Message = strings.TrimSuffix(message, ".") + "."
		raised = append(raised, alert)
	}
	return raised
}

// alertAbout starts the alert about a dependent's status, and gives the words that go before its name.
func alertAbout(d *Dependent) (alert store.Alert, noun string) {
	switch d.Kind {
	case ViewDependent:
		return store.Alert{Kind: store.ViewStatusAlert, View: d.Name}, "View"
	case OperationDependent:
		return store.Alert{Kind: store.OperationStatusAlert, Operation: d.operation.ID}, "Operation"
	case RoleDependent:
		return store.Alert{Kind: store.RoleStatusAlert, Role: d.Name}, "Role"
	case ExportDependent:
		return store.Alert{Kind: store.ExportStatusAlert, Source: d.Name}, "The export of source"
	case ContinualDependent:
		return store.Alert{Kind: store.ContinualStatusAlert, Query: d.Name}, "Continual query"
	case LinkDependent:
		return store.Alert{Kind: store.LinkStatusAlert, Dependent: d.Name}, "Link"
	case RestoredDependent:
		return store.Alert{Kind: store.RestoredStatusAlert, Dependent: d.Name}, "Restored column"
	case BoardDependent:
		return store.Alert{Kind: store.BoardStatusAlert, Dependent: d.Name}, "Board"
	case MappingDependent:
		return store.Alert{Kind: store.MappingStatusAlert, Dependent: d.Name}, "The mapping of"
	default:
		return store.Alert{Kind: store.QueryStatusAlert, Query: d.Name}, "Query"
	}
}

// findWebhooks comes before a configuration is published, so that a new webhook hears of what changed while qis was off.
func (g *Gateway) findWebhooks(ctx context.Context, declared []Webhook) (webhooks []*alerts.Webhook, _ error) {
	if g.config.Ephemeral {
		return nil, nil
	}
	for i, configured := range declared {
		webhook, err := g.feed.Webhook(ctx, i+1, configured.URL, configured.Secret)
		if err != nil {
			return nil, err
		}
		webhooks = append(webhooks, webhook)
	}
	return webhooks, nil
}

func addressedTo(recipient *string, batch []store.Alert) []store.Alert {
	return slices.DeleteFunc(batch, func(a store.Alert) bool { return recipient != nil && a.Recipient != *recipient })
}

// Alerts lists the alerts after an id: all of them, or those for one recipient.
func (g *Gateway) Alerts(ctx context.Context, after int64, recipient *string) ([]store.Alert, error) {
	stored, err := g.config.Store.Alerts(ctx, after, math.MaxInt32)
	return addressedTo(recipient, stored), err
}

// LastAlert is the id of the newest alert, or 0.
func (g *Gateway) LastAlert(ctx context.Context) (int64, error) { return g.config.Store.LastAlert(ctx) }

// FollowAlerts is Alerts, and then each new one until ctx ends or the gateway closes.
func (g *Gateway) FollowAlerts(ctx context.Context, after int64, recipient *string) iter.Seq[store.Alert] {
	return func(yield func(store.Alert) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(g.life, cancel)()
		for batch := range g.feed.Follow(ctx, after) {
			for _, alert := range addressedTo(recipient, batch) {
				if !yield(alert) {
					return
				}
			}
		}
	}
}
