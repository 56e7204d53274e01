package gateway

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/dgraph-io/ristretto/v2"

	"qis/catalog"
	"qis/graph/project"
	"qis/internal/plan"
	"qis/internal/store"
	"qis/query"
	"qis/sources"
	"qis/versioning"
)

// generation is all that a request needs, as of one catalog version. It is immutable but for its caches.
type generation struct {
	catalog *catalog.Catalog
	schema  *project.Schema
	static  graphql.ExecutableSchema
	queries []*storedQuery
	// fingerprints holds that of each source's last capture. A source not captured since the start has none.
	fingerprints map[string]string
	planning     plan.Options
	// cache holds validated documents, and the plans made from them.
	cache *ristretto.Cache[[]byte, any]

	results   *results
	persisted *registry
	// operations grades the persisted operations, on first use.
	operations func() []OperationStatus
}

// publish makes the next catalog version by edit, stores it, and swaps in its generation.
// fingerprints, which edit may fill, are those of the captures in the version.
func (g *Gateway) publish(ctx context.Context, audit store.AuditEntry, fingerprints map[string]string, edit func(*versioning.Draft) error) (*generation, error) {
	g.publishing.Lock()
	defer g.publishing.Unlock()
	old := g.current.Load()
	next, queries, deltas, err := g.commit(ctx, old, audit, edit)
	if err != nil {
		return nil, err
	}
	fresh := &generation{catalog: next, schema: old.schema, static: old.static, queries: queries, fingerprints: map[string]string{}}
	maps.Copy(fresh.fingerprints, old.fingerprints)
	maps.Copy(fresh.fingerprints, fingerprints)
	if next != old.catalog || old.schema == nil {
		fresh.schema = g.project(next, fresh.queries)
		fresh.static = g.config.Static(g, fresh.schema.Schema)
	}
	if err := g.equip(fresh); err != nil {
		return nil, err
	}
	g.current.Store(fresh)
	g.feed.Wake()
	for _, delta := range deltas {
		g.config.Log.Info("a source changed", "source", delta.Source, "version", delta.Version, "change", delta.Message)
	}
	return fresh, nil
}

// commit stores, with its alerts, the version that edit makes of old's, or of the latest if another process has moved on.
func (g *Gateway) commit(
	ctx context.Context, old *generation, audit store.AuditEntry, edit func(*versioning.Draft) error,
) (*catalog.Catalog, []*storedQuery, []versioning.Delta, error) {
	for previous := old.catalog; ; {
		draft := versioning.Next(previous, time.Now())
		if err := edit(draft); err != nil {
			return nil, nil, nil, err
		}
		// Any edit may change a view's columns. A view's own faults are reported at the start and at each capture.
		_ = g.declareViews(draft)
		next, deltas := draft.Finish()
		queries := old.queriesAt(next)
		if g.config.Ephemeral || next == previous {
			return next, queries, deltas, nil
		}
		regraded := statusAlerts(g.dependentsAt(previous, old.queriesAt(previous)), g.dependentsAt(next, queries))
		alerts := append(deltaAlerts(deltas, queries), regraded...)
		// A caller that goes away must not leave it unknown whether the version was stored.
		err := g.config.Store.Publish(context.WithoutCancel(ctx), previous, next, deltas, audit, alerts...)
		if !errors.Is(err, store.ErrConflict) {
			return next, queries, deltas, err
		}
		if previous, err = g.config.Store.Latest(ctx); err != nil {
			return nil, nil, nil, err
		}
	}
}

// queriesAt examines a catalog's stored queries, unless the generation already has.
func (gen *generation) queriesAt(c *catalog.Catalog) []*storedQuery {
	if c == gen.catalog && gen.queries != nil {
		return gen.queries
	}
	return examineQueries(c)
}

func (g *Gateway) project(c *catalog.Catalog, queries []*storedQuery) *project.Schema {
	var signatures []*project.Stored
	for _, stored := range queries {
		if stored.signature != nil {
			signatures = append(signatures, stored.signature)
		}
	}
	return project.Build(g.static, c, signatures)
}

// equip gives a generation its sources and an empty cache.
func (g *Gateway) equip(gen *generation) (err error) {
	gen.planning = plan.Options{Sources: map[string]plan.Source{}, Plain: g.config.Plain}
	for _, source := range g.watched {
		planned := plan.Source{Connector: neverReached{source}, CodePoint: source.Options.CodePoint}
		if fingerprint, captured := gen.fingerprints[source.Name]; captured {
			planned.Connector, planned.Fingerprint = source.Connector, fingerprint
		}
		gen.planning.Sources[source.Name] = planned
	}
	schema := gen.schema
	gen.persisted = g.newRegistry(gen.catalog.Operations)
	gen.operations = sync.OnceValue(func() []OperationStatus { return gradeOperations(schema) })
	if gen.results, err = newResults(gen.catalog); err != nil {
		return err
	}
	const cacheBytes, counters = 32 << 20, 20_000
	gen.cache, err = ristretto.NewCache(&ristretto.Config[[]byte, any]{NumCounters: counters, MaxCost: cacheBytes, BufferItems: 64})
	if err == nil {
		// The cache's goroutines must end, but not before the last request on the generation does.
		runtime.AddCleanup(gen, (*ristretto.Cache[[]byte, any]).Close, gen.cache)
	}
	return err
}

// cached is the value under key, which create makes if need be. Its cost is reckoned from the length of the key.
func cached[T any](gen *generation, key []byte, create func() (T, bool)) T {
	defer runtime.KeepAlive(gen)
	if value, found := gen.cache.Get(key); found {
		return value.(T)
	}
	value, keep := create()
	if keep {
		const fixedCost, costPerByte = 4096, 64
		gen.cache.Set(key, value, int64(fixedCost+costPerByte*len(key)))
	}
	return value
}

// neverReached stands in for a source that has been down since the start, and so may have changed.
type neverReached struct{ *watched }

func (n neverReached) Compile(query.Node, []query.Ref, string) (sources.Statement, error) {
	return n, nil
}

func (neverReached) Text() string { return "(not sent: the source is down)" }

func (n neverReached) Run(context.Context, []query.Arg, sources.Sink) error {
	return &sources.Error{Failure: sources.Unavailable, Err: errors.Join(errors.New("it has not been reached since qis started"), n.health.Load().Err)}
}
