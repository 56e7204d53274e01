package publisher

import (
	"context"
	"iter"
	"math"
	"slices"

	"qis/internal/gateway/generation"
	"qis/internal/gateway/publisher/alerts"
	"qis/internal/impact"
	"qis/internal/panics"
	"qis/internal/store"
	"qis/versioning"
)

// alertsOf tells of the deltas between two generations, and of each dependent whose grade differs in them.
// A fault in that must not hold back the version, so after a panic only the deltas are told.
func (p *Publisher) alertsOf(old, fresh *generation.Generation, deltas []versioning.Delta) []store.Alert {
	raised := impact.DeltaAlerts(deltas, fresh.Queries)
	panics.Run(p.config.Log, "grading what is stored", func() {
		saved := fresh.Saved(p.Life)
		before := old.Inventory(old.Catalog, saved)
		after := fresh.Inventory(fresh.Catalog, saved)
		raised = append(raised, impact.StatusAlerts(before, after, old.Admin == nil)...)
	})
	return raised
}

// findWebhooks comes before a configuration is published, so that a new webhook hears of what changed while qis was off.
func (p *Publisher) findWebhooks(ctx context.Context, declared []generation.Webhook) (webhooks []*alerts.Webhook, _ error) {
	if p.config.Ephemeral {
		return nil, nil
	}
	for i, configured := range declared {
		webhook, err := p.feed.Webhook(ctx, i+1, configured.URL, configured.Secret)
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
func (p *Publisher) Alerts(ctx context.Context, after int64, recipient *string) ([]store.Alert, error) {
	stored, err := p.config.Store.Alerts(ctx, after, math.MaxInt32)
	return addressedTo(recipient, stored), err
}

// LastAlert is the id of the newest alert, or 0.
func (p *Publisher) LastAlert(ctx context.Context) (int64, error) {
	return p.config.Store.LastAlert(ctx)
}

// FollowAlerts is Alerts, and then each new one until ctx ends or the gateway closes.
func (p *Publisher) FollowAlerts(ctx context.Context, after int64, recipient *string) iter.Seq[store.Alert] {
	return func(yield func(store.Alert) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(p.Life, cancel)()
		for batch := range p.feed.Follow(ctx, after) {
			for _, alert := range addressedTo(recipient, batch) {
				if !yield(alert) {
					return
				}
			}
		}
	}
}
