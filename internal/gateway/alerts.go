package gateway

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"qis/internal/alerts"
	"qis/internal/store"
	"qis/versioning"
)

// deltaAlerts tells the curators of each delta, and the authors of the stored queries that it concerns.
func deltaAlerts(deltas []versioning.Delta, queries []*storedQuery) []store.Alert {
	var raised []store.Alert
	index := indexUses(queries)
	for _, delta := range deltas {
		alert := store.Alert{Kind: store.DeltaAlert, Source: delta.Source, Element: delta.Element, Message: delta.Message}
		raised = append(raised, alert)
		concerned := index.affectedBy(delta)
		if delta.Kind == versioning.Added && delta.Column != 0 {
			alert.Kind, concerned = store.NewColumnAlert, index.users(delta.Table, delta.Version)
		}
		for _, stored := range concerned {
			if stored.Author != "" {
				raised = append(raised, about(stored, alert))
			}
		}
	}
	return raised
}

// statusAlerts tells of each stored query, view, persisted operation, role and export whose grade has changed.
func statusAlerts(before, after []dependent) (raised []store.Alert) {
	for _, c := range compareDependents(before, after) {
		if c.was.grade == c.now.grade {
			continue
		}
		alert := store.Alert{Status: c.now.grade, Recipient: c.now.author}
		var noun string
		switch c.now.kind {
		case ViewDependent:
			alert.Kind, alert.View, noun = store.ViewStatusAlert, c.now.name, "View"
		case OperationDependent:
			alert.Kind, alert.Operation, noun = store.OperationStatusAlert, c.now.id, "Operation"
		case RoleDependent:
			alert.Kind, alert.Role, noun = store.RoleStatusAlert, c.now.name, "Role"
		case ExportDependent:
			alert.Kind, alert.Source, noun = store.ExportStatusAlert, c.now.name, "The export of source"
		case ContinualDependent:
			alert.Kind, alert.Query, noun = store.ContinualStatusAlert, c.now.name, "Continual query"
		default:
			alert.Kind, alert.Query, noun = store.QueryStatusAlert, c.now.name, "Query"
		}
		message := fmt.Sprintf("%s %s was %s and is now %s", noun, c.now.name, c.was.grade, c.now.grade)
		if len(c.now.reasons) > 0 {
			message += ": " + strings.Join(c.now.reasons, "; ")
		}
		alert.Message = strings.TrimSuffix(message, ".") + "."
		raised = append(raised, alert)
	}
	return raised
}

// about addresses an alert to a query's author.
func about(stored *storedQuery, alert store.Alert) store.Alert {
	alert.Query, alert.Recipient = stored.Name, stored.Author
	alert.Status, _ = stored.grade()
	return alert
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
