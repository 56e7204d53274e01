package gateway

import (
	"context"
	"encoding/binary"
	"errors"
	"runtime"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/dgraph-io/ristretto/v2"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/plan"
	"qis/internal/engine/schema"
	"qis/internal/store"
	"qis/query"
	"qis/sources"
)

// generation is all that a request needs, as of one catalog version. It is immutable but for its caches.
// As published it is what admins see. generationFor gives a copy whose schema, queries and operations are those of another role.
type generation struct {
	catalog *catalog.Catalog
	// declared is the configuration that it serves.
	declared *declaration
	// superseded says that another replica has since published a configuration that differs from declared.
	superseded bool
	schema     *schema.Schema
	static     graphql.ExecutableSchema
	queries    []*storedQuery
	// fingerprints holds that of each source's last capture. A source has none until this process has captured it as the catalog has it.
	fingerprints map[string]string
	planning     plan.Options
	meanings     Meanings
	// cache holds validated documents, and the plans made from them.
	cache *ristretto.Cache[[]byte, any]

	policies    *access.Policies
	storedRoles *store.Reflection[access.Role]
	faces       *faces
	audiences   *audiences
	// policy is that of the callers who see it so. A copy has an origin, and a scope that keeps its keys in the cache apart.
	policy *access.Policy
	origin *generation
	scope  uint32

	results   *results
	persisted *registry
	// operations grades the persisted operations, on first use.
	operations func() []OperationStatus
}

// queriesAt examines a catalog's stored queries, unless the generation already has.
func (gen *generation) queriesAt(c *catalog.Catalog) []*storedQuery {
	if c == gen.catalog && gen.queries != nil {
		return gen.queries
	}
	return examineQueries(c)
}

// equip gives a generation its sources and an empty cache.
func (g *Gateway) equip(gen *generation) (err error) {
	gen.planning = plan.Options{Sources: map[string]plan.Source{}, Plain: g.config.Plain}
	for _, source := range gen.catalog.Sources {
		if !source.Detached && !source.HoldsViews() {
			gen.planning.Sources[source.Name] = plan.Source{Connector: notConfigured(), CodePoint: source.CodePoint}
		}
	}
	for _, source := range gen.declared.watched {
		planned := plan.Source{Connector: neverReached{source}, CodePoint: source.Options.CodePoint}
		if fingerprint, captured := gen.fingerprints[source.Name]; captured {
			planned.Connector, planned.Fingerprint = gated{g, source}, fingerprint
		}
		gen.planning.Sources[source.Name] = planned
	}
	schema := gen.schema
	gen.meanings = g.meanings
	gen.audiences = &audiences{}
	gen.persisted = g.newRegistry(gen.catalog.Operations, access.Admin, g.persistedOnly(gen, gen.policy))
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
	key = binary.BigEndian.AppendUint32(key, gen.scope)
	kept, found := gen.cache.Get(key)
	if cacheOf(key).Count(found); found {
		return kept.(T)
	}
	value, keep := create()
	if keep {
		const fixedCost, costPerByte = 4096, 64
		gen.cache.Set(key, value, int64(fixedCost+costPerByte*len(key)))
	}
	return value
}

var errNeverReached = errors.New("it has not been reached since qis started, or since it changed")

// neverReached stands in for a source that has not been captured as the catalog has it.
type neverReached struct{ *watched }

func (n neverReached) Compile(query.Node, []query.Ref, string) (sources.Statement, error) {
	return n, nil
}

func (neverReached) Text() string { return "(not sent: the source is down)" }

func (n neverReached) Run(context.Context, []query.Arg, sources.Sink) error {
	return &sources.Error{Failure: sources.Unavailable, Err: errors.Join(errNeverReached, n.health.Load().Err)}
}

// notConfigured stands in for a source that only another replica knows so far.
func notConfigured() neverReached {
	source := &watched{}
	source.health.Store(&SourceHealth{Err: errors.New("it is not in the configuration of this replica")})
	return neverReached{source}
}
