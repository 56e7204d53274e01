package rest

import (
	"bytes"
	"context"
	"hash/maphash"
	"net/url"
	"sync"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/rest/client"
)

// keptPerCache bounds what all the moments of one source hold, as a multiple of its cache. Past it, a page is fetched again.
const keptPerCache = 4

// moment lets the statements of one request share what they have fetched. A service has no snapshots,
// but so a row and its nested lists come from one answer, and no page is asked for twice. A nil moment keeps nothing.
type moment struct {
	connector *Connector
	account   client.Account
	// statements counts those of each list, and nested marks the lists of which one reads a nested table.
	statements map[string]int
	nested     map[string]bool

	mutex   sync.Mutex
	answers map[string]*client.Answer
	// digests stand in for the answers that there was no room for.
	digests map[string]uint64
	rows    map[keptRow][]byte
	size    int64
}

type keptRow struct{ list, key string }

type momentKey struct{ connector *Connector }

// Snapshot implements sources.Snapshotter.
func (c *Connector) Snapshot(_ context.Context, statements []sources.Statement) (sources.Snapshot, error) {
	m := &moment{
		connector: c, account: c.client.NewAccount(), statements: map[string]int{}, nested: map[string]bool{},
		answers: map[string]*client.Answer{}, digests: map[string]uint64{}, rows: map[keptRow][]byte{},
	}
	for _, compiled := range statements {
		if s, ok := compiled.(*statement); ok {
			origin := s.table.list.origin
			m.statements[origin]++
			m.nested[origin] = m.nested[origin] || s.table.parent != nil
		}
	}
	return m, nil
}

func (m *moment) Bind(ctx context.Context) context.Context {
	return context.WithValue(ctx, momentKey{m.connector}, m)
}

func (m *moment) Close(context.Context) error {
	m.connector.keptBytes.Add(-m.size)
	m.account.Close()
	return nil
}

func (c *Connector) momentOf(ctx context.Context) *moment {
	m, _ := ctx.Value(momentKey{c}).(*moment)
	return m
}

// reserve is false where there is no room. The caller must hold the mutex.
func (m *moment) reserve(ctx context.Context, size int) bool {
	const overhead = 100
	wanted := int64(size + overhead)
	if m.connector.keptBytes.Add(wanted) > keptPerCache*int64(m.connector.client.CacheSize) || m.account.Take(ctx, int(wanted)) != nil {
		m.connector.keptBytes.Add(-wanted)
		return false
	}
	m.size += wanted
	return true
}

// fetch gives the answer that the moment has for an address, or else asks the service.
func (r *run) fetch(ctx context.Context, address *url.URL) (*client.Answer, error) {
	m := r.moment
	if m == nil || m.statements[r.list.origin] < 2 {
		return r.connector.client.Get(ctx, address)
	}
	key := address.String()
	m.mutex.Lock()
	answer := m.answers[key]
	m.mutex.Unlock()
	if answer != nil {
		return answer, nil
	}
	answer, err := r.connector.client.Get(ctx, address)
	if err != nil {
		return nil, err
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	earlier, fetchedBefore := m.digests[key]
	switch {
	case fetchedBefore && r.numbered && earlier != maphash.Bytes(keySeed, answer.Body):
		return nil, sources.Unavailable.Errorf("the list has changed since its rows were numbered: give it a key")
	case m.reserve(ctx, cap(answer.Body)):
		m.answers[key] = answer
	case !fetchedBefore:
		m.digests[key] = maphash.Bytes(keySeed, answer.Body)
	}
	return answer, nil
}

// keepRow keeps a row whose nested lists the request will ask for.
func (m *moment) keepRow(r *run, key, row []byte) {
	if m == nil || !m.nested[r.list.origin] {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	place := keptRow{r.list.origin, string(key)}
	if m.rows[place] == nil && m.reserve(context.Background(), len(row)) {
		m.rows[place] = bytes.Clone(row)
	}
}

// rowsOf is false unless the moment has the row of every key.
func (m *moment) rowsOf(r *run, keys *test) ([][]byte, bool) {
	if m == nil || len(r.levels) == 1 {
		return nil, false
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	rows := make([][]byte, len(keys.tuples))
	for i, tuple := range keys.tuples {
		rows[i] = m.rows[keptRow{r.list.origin, string(scalar.AppendKey(nil, catalog.String.Type(), tuple[0]))}]
		if rows[i] == nil {
			return nil, false
		}
	}
	return rows, true
}
