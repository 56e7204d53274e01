// Package publisher is the only writer of the current generation. It watches the sources, follows
// other replicas and reloads the configuration, and publishes each change as a new version.
//
// Its locks are taken in this order: reloading, the turn of one source, publishing.
// Nothing asks a source while it holds publishing.
package publisher

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"qis/internal/declare"
	"qis/internal/engine/access"
	"qis/internal/gateway/generation"
	"qis/internal/gateway/publisher/alerts"
	"qis/internal/gateway/upstream"
	"qis/internal/gateway/upstream/sampling"
	"qis/internal/panics"
	"qis/internal/store"
)

// Publisher is safe for concurrent use.
type Publisher struct {
	// Life ends at Close, which then waits for the background work.
	Life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup

	// config is that of the start. Only the part that a reload leaves alone is read here.
	config  generation.Config
	current atomic.Pointer[generation.Generation]
	// publishing is held from reading the current generation to swapping in the next.
	publishing sync.Mutex
	// reloading is held through a Reload, and guards stopWebhooks.
	reloading    sync.Mutex
	stopWebhooks context.CancelFunc

	// roles holds those that were made through the API.
	roles   *store.Mirror[access.Role]
	feed    *alerts.Feed
	Samples *sampling.Tables
}

// Open captures the sources and starts to watch them. A source that is down does not stop it,
// but a mistake in config does. The Publisher owns the connectors, even if Open fails.
func Open(ctx context.Context, config generation.Config) (*Publisher, error) {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	p := &Publisher{config: config, stopWebhooks: func() {}}
	if err := p.load(ctx); err != nil {
		upstream.CloseAll(config.Sources)
		return nil, err
	}
	p.Life, p.end = context.WithCancel(context.Background())
	if err := p.configure(ctx, config, store.AuditEntry{Actor: "qis", Action: "start"}); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	if !config.Ephemeral {
		p.KeepRunning("the follower of replicas", p.followReplicas)
		p.KeepRunning("the pruning of history", p.keepPruning)
		p.background.Go(func() { p.roles.Watch(p.Life, p.FollowRoles) })
	}
	return p, nil
}

// load reads what the store has, as the first generation.
func (p *Publisher) load(ctx context.Context) error {
	latest, err := p.config.Store.Latest(ctx)
	if err != nil {
		return err
	}
	p.feed = alerts.NewFeed(p.config.Store, p.config.Log)
	p.roles = store.MirrorOf[access.Role](p.config.Store, roleRecords)
	p.Samples, err = sampling.Open(ctx, p.config.Store)
	if err := errors.Join(err, p.roles.Refresh(ctx)); err != nil {
		return err
	}
	setup := generation.Setup{Config: &p.config, Declared: &declare.Declaration{Static: p.config.Static(nil).Schema()}}
	p.current.Store(generation.First(setup, latest, p.roles.Now()))
	return nil
}

// Current is the generation in force. It does not change during an edit that Publish runs.
func (p *Publisher) Current() *generation.Generation { return p.current.Load() }

// KeepRunning runs a loop that ends with Life, and starts it again if it panics.
func (p *Publisher) KeepRunning(what string, loop func()) {
	p.background.Go(func() { panics.Restart(p.Life, p.config.Log, what, loop) })
}

// Close stops the background work and closes the connectors. It leaves the store open.
func (p *Publisher) Close() error {
	p.end()
	p.reloading.Lock()
	defer p.reloading.Unlock()
	p.background.Wait()
	return p.Current().Sources.Close()
}
