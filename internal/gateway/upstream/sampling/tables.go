package sampling

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"qis/catalog"
	"qis/internal/store"
	"qis/versioning/evidence"
)

// Tables is what a process knows of the samples of all tables. The samples themselves stay in the store. It is safe for concurrent use.
type Tables struct {
	store *store.Store
	mutex sync.Mutex
	byID  map[catalog.ID]*Table
}

// Table is what is known of one table's samples.
type Table struct {
	// used says that a request has read the table since its last sample.
	used atomic.Bool
	// watchedUntil, in seconds since 1970, is when a retype of one of its columns stops being watched.
	watchedUntil atomic.Int64
	// suspect says that a look has found something that the next capture must weigh.
	suspect atomic.Bool
	last    atomic.Pointer[look]
}

// look is the last time that a table was sampled, or could not be.
type look struct {
	// at is zero where another sample is due at once, as it is for one that an earlier process took.
	at       time.Time
	revision string
	// fingerprint is that of the source at the time.
	fingerprint string
	// Another sample soon follows the first, to find the columns that move, and a thin one, which has very few rows.
	first, thin bool
}

// Open reads which tables have samples.
func Open(ctx context.Context, s *store.Store) (*Tables, error) {
	tables := &Tables{store: s, byID: map[catalog.ID]*Table{}}
	headings, err := s.SampleHeadings(ctx)
	for _, heading := range headings {
		table := tables.Of(heading.Table)
		table.last.Store(&look{revision: heading.Revision})
		table.watchedUntil.Store(max(heading.WatchedUntil.Unix(), 0))
	}
	return tables, err
}

// Of is the state of the table whose live element has an id.
func (ts *Tables) Of(id catalog.ID) *Table {
	ts.mutex.Lock()
	defer ts.mutex.Unlock()
	if ts.byID[id] == nil {
		ts.byID[id] = &Table{}
	}
	return ts.byID[id]
}

// Watched reports whether a column was retyped so lately that an UPDATE may yet rescale it.
func (t *Table) Watched() bool {
	until := t.watchedUntil.Load()
	return until != 0 && time.Now().Unix() < until
}

// note records a history that is now in the store.
func (t *Table) note(history evidence.History, fingerprint string) {
	const fewRows = 16
	latest := history.Latest()
	t.last.Store(&look{
		at:          time.Now(),
		revision:    latest.Revision,
		fingerprint: fingerprint,
		first:       t.last.Load() == nil,
		thin:        latest.Whole && latest.Rows < fewRows,
	})
	t.watchedUntil.Store(max(history.WatchedUntil().Unix(), 0))
	t.suspect.Store(false)
}

// noteFailure puts off the next try at a table that cannot be read.
func (t *Table) noteFailure(fingerprint string) {
	failed := &look{at: time.Now(), fingerprint: fingerprint}
	if last := t.last.Load(); last != nil {
		failed.revision = last.revision
	}
	t.last.Store(failed)
}
