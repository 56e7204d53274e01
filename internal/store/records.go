package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"qis/internal/limits"
	"qis/internal/panics"
)

// pollInterval is how soon a process notices what another has stored.
const pollInterval = 500 * time.Millisecond

// Records is the named values of one kind. A T is stored as JSON, so its tags are a stored format.
type Records[T any] struct {
	store *Store
	kind  string
}

// RecordsOf gives the records of a kind.
func RecordsOf[T any](s *Store, kind string) Records[T] { return Records[T]{s, kind} }

// Record is a stored value. Its Revision rises with each change, and is never 0.
type Record[T any] struct {
	Name     string
	Revision int64
	Value    T
}

func (r Records[T]) read(ctx context.Context, db querier, condition string, args ...any) ([]Record[T], error) {
	return list(ctx, db, func(record *Record[T]) []any { return []any{&record.Name, &record.Revision, asJSON{&record.Value}} },
		`SELECT name, revision, body FROM qis_records WHERE kind = $1`+condition, append([]any{r.kind}, args...)...)
}

// List gives all the records, in order of name.
func (r Records[T]) List(ctx context.Context) ([]Record[T], error) {
	records, err := r.read(ctx, r.store.db, "")
	slices.SortFunc(records, func(a, b Record[T]) int { return strings.Compare(a.Name, b.Name) })
	return records, err
}

// Get gives a record, whose Revision is 0 if there is none.
func (r Records[T]) Get(ctx context.Context, name string) (Record[T], error) {
	return r.get(ctx, r.store.db, name)
}

func (r Records[T]) get(ctx context.Context, db querier, name string) (Record[T], error) {
	records, err := r.read(ctx, db, ` AND name = $2`, name)
	if len(records) == 0 {
		return Record[T]{Name: name}, err
	}
	return records[0], err
}

// Update replaces a record by what change makes of it, with no other write in between. Nil stands for no
// record, both ways. An error from change stores nothing, and is returned. change must not use the store.
func (r Records[T]) Update(ctx context.Context, name string, change func(old *T) (*T, error)) error {
	return r.UpdateWith(ctx, name, func(old *T, _ *Writes) (*T, error) { return change(old) })
}

// Set stores several records at once, and deletes those that are nil.
func (r Records[T]) Set(ctx context.Context, values map[string]*T) error {
	return r.store.write(ctx, func(tx *sql.Tx) error { return r.set(ctx, tx, values) })
}

func (r Records[T]) set(ctx context.Context, tx *sql.Tx, values map[string]*T) error {
	var revision int64
	err := tx.QueryRowContext(ctx, `
		INSERT INTO qis_revisions (kind, revision) VALUES ($1, 1)
		ON CONFLICT (kind) DO UPDATE SET revision = qis_revisions.revision + 1 RETURNING revision`, r.kind).Scan(&revision)
	if err != nil {
		return err
	}
	var kept, deleted [][]any
	for name, value := range values {
		if value == nil {
			deleted = append(deleted, []any{r.kind, name})
		} else {
			kept = append(kept, []any{r.kind, name, revision, asJSON{value}})
		}
	}
	if err := execEach(ctx, tx, `DELETE FROM qis_records WHERE kind = $1 AND name = $2`, deleted); err != nil {
		return err
	}
	return execEach(ctx, tx, `
		INSERT INTO qis_records (kind, name, revision, body) VALUES ($1, $2, $3, $4)
		ON CONFLICT (kind, name) DO UPDATE SET revision = excluded.revision, body = excluded.body`, kept)
}

// Revision rises with each change to any record of the kind.
func (r Records[T]) Revision(ctx context.Context) (revision int64, err error) {
	err = r.store.db.QueryRowContext(ctx, `SELECT revision FROM qis_revisions WHERE kind = $1`, r.kind).Scan(&revision)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	}
	return revision, err
}

// Watch calls reload soon after each change by any process, until ctx ends, and again later if it fails or panics.
// A change that came just before Watch is not missed, since the first look reloads too.
func (r Records[T]) Watch(ctx context.Context, reload func(context.Context) error) {
	panics.Restart(ctx, nil, "the follower of "+r.kind+" records", func() { r.watch(ctx, reload) })
}

func (r Records[T]) watch(ctx context.Context, reload func(context.Context) error) {
	seen := int64(0)
	for range limits.Every(ctx, pollInterval) {
		if revision, err := r.Revision(ctx); err == nil && revision != seen && reload(ctx) == nil {
			seen = revision
		}
	}
}

// Writes are changes to records of any kinds, which are stored together or not at all.
type Writes []func(context.Context, *sql.Tx) error

// Put adds the storing of a record to writes, or with nil its deletion.
func (r Records[T]) Put(writes *Writes, name string, value *T) {
	*writes = append(*writes, func(ctx context.Context, tx *sql.Tx) error { return r.set(ctx, tx, map[string]*T{name: value}) })
}

// Amend adds to writes the replacing of a record by what change makes of it. A missing one counts as the zero value.
func (r Records[T]) Amend(writes *Writes, name string, change func(old T) T) {
	*writes = append(*writes, func(ctx context.Context, tx *sql.Tx) error {
		record, err := r.get(ctx, tx, name)
		if err != nil {
			return err
		}
		return r.set(ctx, tx, map[string]*T{name: new(change(record.Value))})
	})
}

// UpdateWith is Update, in one transaction with the writes that change adds.
func (r Records[T]) UpdateWith(ctx context.Context, name string, change func(old *T, also *Writes) (*T, error)) error {
	return r.store.write(ctx, func(tx *sql.Tx) error {
		record, err := r.get(ctx, tx, name)
		if err != nil {
			return err
		}
		old := &record.Value
		if record.Revision == 0 {
			old = nil
		}
		var writes Writes
		next, err := change(old, &writes)
		if err != nil {
			return err
		}
		r.Put(&writes, name, next)
		for _, write := range writes {
			if err := write(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
}
