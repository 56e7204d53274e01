package generation

import (
	"bytes"
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/dgraph-io/ristretto/v2"

	"qis/catalog"
	"qis/internal/limits"
	"qis/internal/telemetry"
)

// maxRefreshed is how many calls of one query are refreshed: those most recently made.
const maxRefreshed = 100

// Results caches the rows of stored queries. It belongs to one generation, so any delta or reload of a file empties it.
type Results struct {
	rows *ristretto.Cache[[]byte, []byte]

	mu sync.Mutex
	// recent holds the calls to refresh, by query, with the latest last.
	recent map[string][]Call
	// filling has a channel for each key whose rows are being read, which is closed when that ends.
	filling map[string]chan struct{}
}

// Call is a call of a stored query that can be made again.
type Call struct {
	Key     []byte
	Refresh func()
}

// newResults is nil where no query is cached.
func newResults(c *catalog.Catalog) *Results {
	if !slices.ContainsFunc(c.Queries, func(q *catalog.Query) bool { return q.Cache > 0 }) {
		return nil
	}
	const cacheBytes, counters = 256 << 20, 200_000
	r := &Results{recent: map[string][]Call{}, filling: map[string]chan struct{}{}}
	r.rows = newCache[[]byte, []byte](r, counters, limits.Memory.CacheSize(cacheBytes, resultsShare))
	return r
}

// Get gives rows that must not be written to.
func (r *Results) Get(key []byte) (rows []byte, found bool) {
	defer runtime.KeepAlive(r)
	rows, found = r.rows.Get(key)
	telemetry.Results.Count(found)
	return rows, found
}

// Peek is Get for a second look, which the metrics do not count.
func (r *Results) Peek(key []byte) (rows []byte, found bool) {
	defer runtime.KeepAlive(r)
	return r.rows.Get(key)
}

// Await waits for whoever is reading the rows of a key. If nobody is, the caller is now, and must call done when it has finished.
func (r *Results) Await(ctx context.Context, key []byte) (done func()) {
	r.mu.Lock()
	ended, found := r.filling[string(key)]
	if !found {
		ended = make(chan struct{})
		r.filling[string(key)] = ended
	}
	r.mu.Unlock()
	if found {
		select {
		case <-ended:
		case <-ctx.Done():
		}
		return nil
	}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.filling, string(key))
		close(ended)
	}
}

// Put keeps a copy of some rows for a time.
func (r *Results) Put(key, rows []byte, life time.Duration) {
	defer runtime.KeepAlive(r)
	if int64(len(rows)) > r.rows.MaxCost() {
		return
	}
	r.rows.SetWithTTL(key, bytes.Clone(rows), int64(len(rows)), life)
	r.rows.Wait()
}

// Remember adds to the recent calls of a query.
func (r *Results) Remember(name string, call Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	calls := slices.DeleteFunc(r.recent[name], func(old Call) bool { return bytes.Equal(old.Key, call.Key) })
	calls = append(calls, call)
	r.recent[name] = slices.Delete(calls, 0, max(0, len(calls)-maxRefreshed))
}

// Recent lists the recent calls of a query.
func (r *Results) Recent(name string) []Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.recent[name])
}
