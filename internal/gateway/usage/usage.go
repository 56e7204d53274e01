// Package usage records what clients ask for: who uses deprecated fields, and which tables and columns are used at all.
// It counts in memory, so that no request waits for the store.
package usage

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"qis/internal/store"
	"qis/internal/telemetry"
)

const (
	// Callers choose their own names, so those past maxClients are counted together, and long ones are cut.
	maxClients    = 1000
	otherClients  = "(others)"
	maxClientName = 100
	usageInterval = 30 * time.Second
)

type usageKey struct{ field, client string }

// Recorder is safe for concurrent use. Until Start, it records nothing.
type Recorder struct {
	Store    *store.Store
	Elements Elements

	// flushing is held while counts are on their way to the store.
	flushing sync.Mutex
	mutex    sync.Mutex
	pending  map[usageKey]store.Usage
	clients  map[string]bool
}

// Start must come before the first capture is published, so that recording covers all that this adds.
func (u *Recorder) Start(ctx context.Context) error {
	if err := u.Elements.start(ctx, u.Store); err != nil {
		return err
	}
	known, err := u.Store.Usage(ctx)
	u.pending = map[usageKey]store.Usage{}
	u.clients = map[string]bool{}
	for _, usage := range known {
		u.clients[usage.Client] = true
	}
	return err
}

// Run stores what has been recorded from time to time, and once more when life ends.
func (u *Recorder) Run(life context.Context, log *slog.Logger) {
	ctx := context.WithoutCancel(life)
	for closing := false; !closing; {
		select {
		case <-life.Done():
			closing = true
		case <-time.After(usageInterval):
		}
		if err := u.flush(ctx); err != nil {
			log.Error("the use of deprecated fields cannot be recorded", "error", err)
		}
		if err := u.Elements.flush(ctx, u.Store); err != nil {
			log.Error("the use of tables and columns cannot be recorded", "error", err)
		}
	}
}

// Count records that a client has asked for some deprecated fields.
func (u *Recorder) Count(fields []string, client string) {
	if len(fields) == 0 || u.pending == nil {
		return
	}
	telemetry.CountDeprecated(fields)
	client = strings.ToValidUTF8(client[:min(len(client), maxClientName)], "")
	now := time.Now()
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if !u.clients[client] && len(u.clients) >= maxClients {
		client = otherClients
	}
	u.clients[client] = true
	for _, field := range fields {
		u.add(store.Usage{Field: field, Client: client, Count: 1, LastSeen: now})
	}
}

// add needs the mutex.
func (u *Recorder) add(usage store.Usage) {
	key := usageKey{usage.Field, usage.Client}
	earlier := u.pending[key]
	usage.Count += earlier.Count
	if earlier.LastSeen.After(usage.LastSeen) {
		usage.LastSeen = earlier.LastSeen
	}
	u.pending[key] = usage
}

// flush moves the counts to the store, or keeps them if it cannot.
func (u *Recorder) flush(ctx context.Context) error {
	u.flushing.Lock()
	defer u.flushing.Unlock()
	u.mutex.Lock()
	counts := slices.Collect(maps.Values(u.pending))
	clear(u.pending)
	u.mutex.Unlock()
	if len(counts) == 0 {
		return nil
	}
	err := u.Store.RecordUsage(ctx, counts)
	if err != nil {
		u.mutex.Lock()
		defer u.mutex.Unlock()
		for _, usage := range counts {
			u.add(usage)
		}
	}
	return err
}

// Deprecated says who has asked for deprecated fields, up to this moment.
func (u *Recorder) Deprecated(ctx context.Context) ([]store.Usage, error) {
	if err := u.flush(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	return u.Store.Usage(ctx)
}
