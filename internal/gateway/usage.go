package gateway

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"qis/internal/store"
	"qis/internal/telemetry"
)

const (
	// Callers choose their own names, so those past mostClients are counted together, and long ones are cut.
	mostClients       = 1000
	otherClients      = "(others)"
	longestClientName = 100
	usageInterval     = 30 * time.Second
)

type usageKey struct{ field, client string }

// usageCounter counts the uses of deprecated fields in memory, so that no request waits for the store.
type usageCounter struct {
	// flushing is held while counts are on their way to the store.
	flushing sync.Mutex

	mutex   sync.Mutex
	pending map[usageKey]store.Usage
	clients map[string]bool
}

func (g *Gateway) startCounting(ctx context.Context) error {
	if g.config.Ephemeral {
		return nil
	}
	if err := g.used.start(ctx, g.config.Store, g.current.Load().catalog); err != nil {
		return err
	}
	known, err := g.config.Store.Usage(ctx)
	if err != nil {
		return err
	}
	g.usage.pending, g.usage.clients = map[usageKey]store.Usage{}, map[string]bool{}
	for _, usage := range known {
		g.usage.clients[usage.Client] = true
	}
	g.keepRunning("the recorder of usage", func() {
		for closing := false; !closing; {
			select {
			case <-g.life.Done():
				closing = true
			case <-time.After(usageInterval):
			}
			if err := g.flushUsage(context.WithoutCancel(g.life)); err != nil {
				g.config.Log.Error("the use of deprecated fields cannot be recorded", "error", err)
			}
			if err := g.used.flush(context.WithoutCancel(g.life), g.config.Store); err != nil {
				g.config.Log.Error("the use of tables and columns cannot be recorded", "error", err)
			}
		}
	})
	return nil
}

func (g *Gateway) countUsage(fields []string, client string) {
	if len(fields) == 0 || g.config.Ephemeral {
		return
	}
	telemetry.CountDeprecated(fields)
	client = strings.ToValidUTF8(client[:min(len(client), longestClientName)], "")
	now, u := time.Now(), &g.usage
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if !u.clients[client] && len(u.clients) >= mostClients {
		client = otherClients
	}
	u.clients[client] = true
	for _, field := range fields {
		u.add(store.Usage{Field: field, Client: client, Count: 1, LastSeen: now})
	}
}

// add needs the mutex.
func (u *usageCounter) add(usage store.Usage) {
	key := usageKey{usage.Field, usage.Client}
	earlier := u.pending[key]
	if usage.Count += earlier.Count; earlier.LastSeen.After(usage.LastSeen) {
		usage.LastSeen = earlier.LastSeen
	}
	u.pending[key] = usage
}

// flushUsage moves the counts to the store, or keeps them if it cannot.
func (g *Gateway) flushUsage(ctx context.Context) error {
	u := &g.usage
	u.flushing.Lock()
	defer u.flushing.Unlock()
	u.mutex.Lock()
	counts := slices.Collect(maps.Values(u.pending))
	clear(u.pending)
	u.mutex.Unlock()
	if len(counts) == 0 {
		return nil
	}
	err := g.config.Store.RecordUsage(ctx, counts)
	if err != nil {
		u.mutex.Lock()
		defer u.mutex.Unlock()
		for _, usage := range counts {
			u.add(usage)
		}
	}
	return err
}

// DeprecatedUsage says who has asked for deprecated fields, up to this moment.
func (g *Gateway) DeprecatedUsage(ctx context.Context) ([]store.Usage, error) {
	if err := g.flushUsage(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	return g.config.Store.Usage(ctx)
}
