package store

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
)

// Mirror holds all the records of a kind in memory, for those who wait on them. It is safe for concurrent use.
type Mirror[T any] struct {
	Records[T]
	refreshing sync.Mutex
	current    atomic.Pointer[Reflection[T]]
}

// Reflection is the records of a kind at one moment. Neither it nor its values may be changed.
type Reflection[T any] struct {
	Values map[string]*T
	// Stale is closed once the mirror has a newer reflection.
	Stale    chan struct{}
	revision int64
}

// MirrorOf starts empty: Refresh fills it.
func MirrorOf[T any](s *Store, kind string) *Mirror[T] {
	m := &Mirror[T]{Records: RecordsOf[T](s, kind)}
	m.current.Store(&Reflection[T]{Stale: make(chan struct{})})
	return m
}

// Now is the records as of the last Refresh.
func (m *Mirror[T]) Now() *Reflection[T] { return m.current.Load() }

// Refresh reads the records that have changed. One that has not keeps its address.
func (m *Mirror[T]) Refresh(ctx context.Context) error {
	m.refreshing.Lock()
	defer m.refreshing.Unlock()
	old := m.Now()
	revision, err := m.Revision(ctx)
	if err != nil || revision == old.revision {
		return err
	}
	records, err := list(ctx, m.store.db, func(record *Record[*T]) []any { return []any{&record.Name, asJSON{&record.Value}} },
		`SELECT name, CASE WHEN revision > $2 THEN body ELSE 'null' END FROM qis_records WHERE kind = $1`, m.kind, old.revision)
	if err != nil {
		return err
	}
	fresh := &Reflection[T]{Values: make(map[string]*T, len(records)), Stale: make(chan struct{}), revision: revision}
	for _, record := range records {
		fresh.Values[record.Name] = cmp.Or(record.Value, old.Values[record.Name])
	}
	m.current.Store(fresh)
	close(old.Stale)
	return nil
}

// Change is UpdateWith, after which the mirror shows the change.
func (m *Mirror[T]) Change(ctx context.Context, name string, change func(old *T, also *Writes) (*T, error)) error {
	if err := m.UpdateWith(ctx, name, change); err != nil {
		return err
	}
	return m.Refresh(context.WithoutCancel(ctx))
}
