// Package gateway holds the current generation of the API, and takes each request through the
// pipeline: lower, repair, plan, execute. It watches the sources, and swaps in a new generation
// when one changes.
package gateway

import (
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
	"qis/internal/alerts"
	"qis/internal/persisted"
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
	// Watch is how often sources are checked for changes, and Timeout how long a request may take. 0 means never.
	Watch, Timeout time.Duration
	// Ephemeral reads the store and writes nothing to it.
	Ephemeral bool
	// Plain asks sources for whole tables only, and does all else in the gateway. Tests compare its answers with the usual ones.
	Plain  bool
	Static StaticAPI
	Log    *slog.Logger

	Operations []persisted.Operation
	// PersistedOnly refuses all GraphQL that is not a persisted operation.
	PersistedOnly bool

	// RequireCaller refuses a context with no access.Caller, which is otherwise access.Owner's.
	RequireCaller bool
}

// Source is a configured source.
type Source struct {
	Name      string
	Connector sources.Connector
	Options   versioning.SourceOptions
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

// Gateway answers requests. It is safe for concurrent use.
type Gateway struct {
	config  Config
	static  *ast.Schema
	watched []*watched
	current atomic.Pointer[generation]
	// publishing is held from reading the current generation to swapping in the next.
	publishing sync.Mutex
	feed       *alerts.Feed
	usage      usageCounter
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
	if config.Log == nil {
		config.Log = slog.New(slog.DiscardHandler)
	}
	automatic, err := newAutomaticCache()
	if err != nil {
		return nil, err
	}
	g := &Gateway{config: config, automatic: automatic}
	runtime.AddCleanup(g, (*ristretto.Cache[string, string]).Close, automatic)
	g.life, g.end = context.WithCancel(context.Background())
	g.static = config.Static(g, nil).Schema()
	for _, source := range config.Sources {
		g.watched = append(g.watched, &watched{Source: source, turn: make(chan struct{}, 1)})
	}
	if err := errors.Join(g.startWebhooks(ctx), g.startCounting(ctx), g.start(ctx)); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	for _, source := range g.watched {
		if config.Watch > 0 {
			g.background.Go(func() { g.watch(source) })
		}
	}
	if !config.Ephemeral {
		g.background.Go(g.keepResultsFresh)
	}
	return g, nil
}

// start publishes, as one version, whatever has changed in the sources and the configuration since the last run.
func (g *Gateway) start(ctx context.Context) error {
	latest, err := g.config.Store.Latest(ctx)
	if err != nil {
		return err
	}
	g.current.Store(&generation{catalog: latest})

	schemas := make([]*catalog.Schema, len(g.watched))
	var captures sync.WaitGroup
	for i, source := range g.watched {
		captures.Go(func() {
			var err error
			schemas[i], err = source.Connector.Capture(ctx, versioning.Captured(latest.Source(source.Name)))
			g.noteHealth(source, schemas[i], err)
		})
	}
	captures.Wait()

	fingerprints := map[string]string{}
	_, err = g.publish(ctx, store.AuditEntry{Actor: "qis", Action: "start"}, fingerprints, func(draft *versioning.Draft) error {
		draft.KeepSources(g.sourceNames())
		g.dropUndeclaredOperations(draft)
		for i, source := range g.watched {
			if schemas[i] == nil {
				continue
			}
			if err := draft.Capture(source.Name, source.Options, schemas[i]); err != nil {
				return err
			}
			fingerprints[source.Name] = schemas[i].Fingerprint
		}
		return errors.Join(ctx.Err(), g.declareQueries(draft), draft.SetLinks(g.config.Links, g.sourceNames()), g.declareOperations(draft))
	})
	return err
}

func (g *Gateway) sourceNames() []string {
	names := make([]string, len(g.watched))
	for i, source := range g.watched {
		names[i] = source.Name
	}
	return names
}

// Close stops the background work and closes the connectors. It leaves the store open.
func (g *Gateway) Close() error {
	g.end()
	g.background.Wait()
	var errs []error
	for _, source := range g.watched {
		source.turn <- struct{}{} // no capture is under way, and none will start
		errs = append(errs, source.Connector.Close())
		<-source.turn
	}
	return errors.Join(errs...)
}
