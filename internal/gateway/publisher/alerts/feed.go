// Package alerts carries stored alerts to subscribers and webhooks. Each reads the store from
// a cursor of its own, so a slow one holds up nobody and misses nothing.
package alerts

import (
	"context"
	"iter"
	"log/slog"
	"sync"
	"time"

	"qis/internal/store"
)

const (
	batchSize = 100
	// pollInterval is how soon a follower finds an alert that another process stored.
	pollInterval = 5 * time.Second
)

// Feed follows the alerts of a store. It is safe for concurrent use.
type Feed struct {
	store *store.Store
	log   *slog.Logger

	mutex sync.Mutex
	// news is closed, and replaced, when alerts have been stored.
	news chan struct{}
}

// NewFeed makes a Feed.
func NewFeed(s *store.Store, log *slog.Logger) *Feed {
	return &Feed{store: s, log: log, news: make(chan struct{})}
}

// Wake tells the followers that alerts have been stored. It never waits for them.
func (f *Feed) Wake() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	close(f.news)
	f.news = make(chan struct{})
}

// Follow gives the alerts after an id, in order and in batches, until ctx ends.
func (f *Feed) Follow(ctx context.Context, after int64) iter.Seq[[]store.Alert] {
	return func(yield func([]store.Alert) bool) {
		for ctx.Err() == nil {
			f.mutex.Lock()
			news := f.news // taken before reading, so that no Wake falls in between
			f.mutex.Unlock()

			batch, err := f.store.Alerts(ctx, after, batchSize)
			if err != nil && ctx.Err() == nil {
				f.log.Error("alerts cannot be read", "error", err)
			}
			if len(batch) > 0 {
				if after = batch[len(batch)-1].ID; !yield(batch) {
					return
				}
				continue
			}
			select {
			case <-ctx.Done():
			case <-news:
			case <-time.After(pollInterval):
			}
		}
	}
}
