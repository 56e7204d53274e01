package store

import (
	"context"
	"database/sql"
)

// Writes are changes to records of any kinds, which are stored together or not at all.
type Writes []func(context.Context, *sql.Tx) error

// Put adds the storing of a record to writes, or with nil its deletion.
func (r Records[T]) Put(writes *Writes, name string, value *T) {
	*writes = append(*writes, func(ctx context.Context, tx *sql.Tx) error { return r.set(ctx, tx, map[string]*T{name: value}) })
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
