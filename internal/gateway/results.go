package gateway

import (
	"bytes"
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/dgraph-io/ristretto/v2"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/lower"
	"qis/internal/telemetry"
	"qis/query"
)

const (
	resultBytes = 256 << 20
	// mostRefreshed is how many calls of one query are refreshed: those most recently made.
	mostRefreshed = 100
)

// results caches the rows of stored queries. It belongs to one generation, so any delta or reload of a file empties it.
type results struct {
	rows *ristretto.Cache[[]byte, []byte]

	mu sync.Mutex
	// recent holds the calls to refresh, by query, with the latest last.
	recent map[string][]call
}

// call is a stored query with its arguments and selection.
type call struct {
	query *catalog.Query
	key   []byte
	plan  *prepared
	args  []query.Arg
	// caller is one of those who share the result.
	caller *access.Caller
}

// newCall keeps apart the results of callers for whom the plan's row rules differ, or a source's own.
func (gen *generation) newCall(ctx context.Context, stored *catalog.Query, key []byte, plan *prepared, args []query.Arg) call {
	caller := cmp.Or(access.CallerOf(ctx), access.Owner)
	if slices.ContainsFunc(gen.declared.watched, func(source *watched) bool { return source.ByRole && slices.Contains(plan.read, source.Name) }) {
		key = slices.Concat(key, []byte("\x00role\x00"+caller.Role))
	}
	return call{stored, plan.authorized.AppendKey(key, caller), plan, args, caller}
}

// newResults is nil where no query is cached.
func newResults(c *catalog.Catalog) (*results, error) {
	if !slices.ContainsFunc(c.Queries, func(q *catalog.Query) bool { return q.Cache > 0 }) {
		return nil, nil
	}
	const counters = 200_000
	rows, err := ristretto.NewCache(&ristretto.Config[[]byte, []byte]{NumCounters: counters, MaxCost: resultBytes, BufferItems: 64})
	if err != nil {
		return nil, err
	}
	r := &results{rows: rows, recent: map[string][]call{}}
	runtime.AddCleanup(r, (*ristretto.Cache[[]byte, []byte]).Close, rows)
	return r, nil
}

// cachedField answers the root field of a cached query.
func (gen *generation) cachedField(ctx context.Context, op operation, field lower.Apart) attempt {
	ready, err := gen.planApart(op, field.Alias, 0, func() (*lower.Lowered, *gqlerror.Error) { return field.Field(gen.schema, op.variables) })
	if err != nil {
		return attempt{Response: refusal(Invalid, err)}
	}
	c := gen.newCall(ctx, gen.schema.Roots[field.Name].Stored.Query, field.ResultKey(gen.schema, op.variables), ready, op.args)
	a := gen.results.answer(ctx, c, op.request.Explain)
	if a.Data != nil {
		a.Data = c.rowsIn(a.Data)
	}
	return a
}

// opening is what comes before the rows in the data of a call.
func (c call) opening() string { return `{"` + c.plan.Root.Fields[0].Name + `":` }

func (c call) rowsIn(data []byte) []byte { return data[len(c.opening()) : len(data)-1] }

// answer runs a call, unless its rows are at hand.
func (r *results) answer(ctx context.Context, c call, explain bool) attempt {
	defer runtime.KeepAlive(r)
	if c.query.Refresh > 0 {
		r.remember(c)
	}
	rows, found := r.rows.Get(c.key)
	if telemetry.Results.Count(found); !found {
		return r.fill(ctx, c, explain)
	}
	response := newResponse()
	response.fill(append(append(append(*response.buffer, c.opening()...), rows...), '}'))
	response.Notices = slices.Concat(c.plan.notices, c.plan.staleNotices())
	if explain {
		response.Steps = []Step{{Text: "cached result of " + c.query.Name}}
	}
	return attempt{Response: response, deprecated: c.plan.Deprecated}
}

// fill runs a call, and keeps its rows if they are whole.
func (r *results) fill(ctx context.Context, c call, explain bool) attempt {
	defer runtime.KeepAlive(r)
	a := c.plan.run(ctx, c.args, explain)
	if len(a.Errors)+len(a.suspects) == 0 && slices.Equal(a.Notices, c.plan.notices) && !slices.ContainsFunc(a.Notices, query.Notice.Lacks) {
		rows := bytes.Clone(c.rowsIn(a.Data))
		r.rows.SetWithTTL(c.key, rows, int64(len(rows)), c.query.Cache)
		r.rows.Wait()
	}
	return a
}

func (r *results) remember(c call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	calls := append(slices.DeleteFunc(r.recent[c.query.Name], func(old call) bool { return bytes.Equal(old.key, c.key) }), c)
	r.recent[c.query.Name] = slices.Delete(calls, 0, max(0, len(calls)-mostRefreshed))
}

func (r *results) remembered(name string) []call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.recent[name])
}

// keepResultsFresh refreshes each query that has a schedule when that is due, and after its results are emptied.
func (g *Gateway) keepResultsFresh() {
	ticker := time.NewTicker(catalog.LeastRefresh)
	defer ticker.Stop()
	var known *generation
	var due map[string]time.Time
	for {
		select {
		case <-g.life.Done():
			return
		case now := <-ticker.C:
			if gen := g.current.Load(); gen != known {
				known, due = gen, map[string]time.Time{}
			}
			for _, stored := range known.catalog.Queries {
				if stored.Cache > 0 && stored.Refresh > 0 && !now.Before(due[stored.Name]) {
					due[stored.Name] = now.Add(stored.Refresh - catalog.LeastRefresh/2) // ticks are not exact
					g.refresh(known, stored.Name)
				}
			}
		}
	}
}

// refresh runs a query's recent calls again, or with none its defaults. One that fails leaves its old rows until they expire.
func (g *Gateway) refresh(gen *generation, name string) {
	calls := gen.results.remembered(name)
	if len(calls) == 0 {
		g.RunOperation(access.With(g.life, access.Owner), name, nil, Options{Client: "qis refresh"}).Release()
	}
	for _, c := range calls {
		g.serve(access.With(g.life, c.caller), Options{}, func(ctx context.Context, current *generation) attempt {
			if current.whole() != gen {
				return attempt{Response: &Response{}}
			}
			a := gen.results.fill(ctx, c, false)
			a.deprecated = nil // no client asked
			return a
		}).Release()
	}
}
