// Package gateway holds the current generation of the API, and takes each request through the
// pipeline: lower, repair, plan, execute. It watches the sources, and swaps in a new generation
// when one changes.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/dgraph-io/ristretto/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/declare/persisted"
	"qis/internal/engine/access"
	"qis/internal/gateway/live"
	"qis/internal/gateway/publisher/alerts"
	"qis/internal/gateway/publisher/sampling"
	"qis/internal/limits"
	"qis/internal/panics"
	"qis/internal/store"
	"qis/sources"
	"qis/versioning"
)

// Config is all that a Gateway is made from.
type Config struct {
	Store     *store.Store
	Sources   []Source
	Links     []versioning.Link
	Queries   []Query
	Views     []View
	Functions []Function
	Webhooks  []Webhook
	Roles     []access.Role
	Limits    *limits.Settings
	// Watch is how often sources are checked for changes, and Timeout how long a request may take. 0 means never.
	Watch, Timeout time.Duration
	// Ephemeral reads the store and writes nothing to it but the audit log.
	Ephemeral bool
	// Plain asks sources for whole tables only, and does all else in the gateway. Tests compare its answers with the usual ones.
	Plain  bool
	Static StaticAPI
	Log    *slog.Logger

	// LiveInterval is the pause between the polls of a live query. 0 means a second.
	LiveInterval time.Duration

	Operations []persisted.Operation
	// PersistedOnly refuses all GraphQL that is not a persisted operation, but for the roles that say otherwise.
	PersistedOnly bool

	// Saved reads what other services keep, so that it is graded too. It may be nil.
	Saved func(context.Context, *store.Store) (Saved, error)

	// RequireCaller refuses a context with no access.Caller, which is otherwise access.Owner's.
	RequireCaller bool
}

// Source is a configured source.
type Source struct {
	Name      string
	Connector sources.Connector
	Options   versioning.SourceOptions
	Limits    limits.Source
	// ByRole marks a source that may give each role other rows, as a source server does that has a key for each.
	ByRole bool
}

// Query is a stored query from qis.yaml. Place, such as "qis.yaml:12", goes before error messages.
type Query struct {
	catalog.Query
	Place string
}

// Webhook is an address that alerts are posted to, signed with Secret.
type Webhook struct{ URL, Secret string }

// StaticAPI makes the executor of the static fields. It introspects schema, or its own if that is nil.
type StaticAPI func(g *Gateway, schema *ast.Schema) graphql.ExecutableSchema

// fixed is the part of a Config that Reload leaves as it is. The rest is in each generation's declaration.
type fixed struct {
	Store                           *store.Store
	Watch                           time.Duration
	Ephemeral, Plain, RequireCaller bool
	Static                          StaticAPI
	Log                             *slog.Logger
}

func (c Config) fixed() fixed {
	return fixed{
		Store: c.Store, Watch: c.Watch, Ephemeral: c.Ephemeral, Plain: c.Plain, RequireCaller: c.RequireCaller,
		Static: c.Static, Log: cmp.Or(c.Log, slog.New(slog.DiscardHandler)),
	}
}

// Gateway answers requests. It is safe for concurrent use.
type Gateway struct {
	config  fixed
	static  *ast.Schema
	current atomic.Pointer[generation]
	// publishing is held from reading the current generation to swapping in the next.
	publishing sync.Mutex
	// roles holds those that were made through the API.
	roles *store.Mirror[access.Role]
	// meanings, which publishing guards, go into each generation.
	meanings Meanings
	// reloading is held through a Reload, and guards stopWebhooks.
	reloading    sync.Mutex
	stopWebhooks context.CancelFunc
	feed         *alerts.Feed
	usage        usageCounter
	used         usedElements
	samples      *sampling.Tables
	live         live.Hub[liveKey, polled]
	// tried are the continual queries that Check grades, having no store.
	tried []Standing
	// automatic holds the automatic persisted queries, by hash.
	automatic *ristretto.Cache[string, string]

	// life ends at Close, which then waits for the background work.
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup
}

// Open captures the sources and starts to watch them. A source that is down does not stop it,
// but a mistake in config does. The Gateway owns the connectors, even if Open fails.
func Open(ctx context.Context, config Config) (*Gateway, error) {
	automatic, err := newAutomaticCache()
	if err != nil {
		return nil, err
	}
	g := &Gateway{config: config.fixed(), automatic: automatic, stopWebhooks: func() {}}
	runtime.AddCleanup(g, (*ristretto.Cache[string, string]).Close, automatic)
	g.life, g.end = context.WithCancel(context.Background())
	g.static = config.Static(g, nil).Schema()
	g.feed = alerts.NewFeed(g.config.Store, g.config.Log)

	latest, err := config.Store.Latest(ctx)
	if err == nil {
		g.samples, err = sampling.Open(ctx, config.Store)
	}
	g.roles = store.MirrorOf[access.Role](config.Store, roleRecords)
	err = errors.Join(err, g.roles.Refresh(ctx))
	policies := access.New(latest, allRoles(config.Roles, rolesIn(g.roles.Now())))
	g.current.Store(&generation{catalog: latest, declared: g.declare(Config{}, nil), policies: policies})
	if err == nil {
		err = g.startCounting(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, closeSources(g.declare(config, nil).watched), g.Close())
	}
	if err := g.configure(ctx, config, store.AuditEntry{Actor: "qis", Action: "start"}); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	if !config.Ephemeral {
		g.keepRunning("the refresher of results", g.keepResultsFresh)
		g.keepRunning("the follower of replicas", g.followReplicas)
		g.keepRunning("the retirement of what is unused", g.keepRetiringUnused)
		g.background.Go(func() { g.roles.Watch(g.life, g.followRoles) })
	}
	return g, nil
}

// keepRunning runs a loop that ends with g.life, and starts it again if it panics.
func (g *Gateway) keepRunning(what string, loop func()) {
	g.background.Go(func() { panics.Restart(g.life, g.config.Log, what, loop) })
}

// Close stops the background work and closes the connectors. It leaves the store open.
func (g *Gateway) Close() error {
	g.end()
	g.reloading.Lock()
	defer g.reloading.Unlock()
	g.background.Wait()
	return closeSources(g.declared().watched)
}
