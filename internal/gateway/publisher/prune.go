package publisher

import (
	"cmp"
	"time"

	"qis/internal/limits"
	"qis/internal/store"
)

const (
	defaultHistory = 365 * 24 * time.Hour
	// So many of the newest are kept whatever their age, so a catalog that seldom changes loses nothing.
	keptVersions, keptAlerts = 1000, 10_000
	pruneInterval            = time.Hour
)

// keepPruning deletes old history. Replicas may all do so, since the second finds nothing to delete.
func (p *Publisher) keepPruning() {
	for now := range limits.Every(p.Life, pruneInterval) {
		config := p.Current().Config
		keep := store.Retention{Before: now.Add(-cmp.Or(config.History, defaultHistory)), Versions: keptVersions, Alerts: keptAlerts}
		for _, webhook := range config.Webhooks {
			keep.Webhooks = append(keep.Webhooks, webhook.URL)
		}
		if err := p.config.Store.Prune(p.Life, keep); err != nil && p.Life.Err() == nil {
			p.config.Log.Warn("old history cannot be pruned", "error", err)
		}
	}
}
