package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/versioning"
)

// ErrConflict means that another version was published first. Load the Latest, and draft again.
var ErrConflict = errors.New("another process has changed the catalog")

// Publish stores next, the version after previous, whole or not at all. It writes only the sources,
// tables and queries that the two do not share, and does nothing if they are the same catalog.
// The audit entry and the alerts take their Version and At from next.
func (s *Store) Publish(ctx context.Context, previous, next *catalog.Catalog, deltas []versioning.Delta, audit AuditEntry, alerts ...Alert) error {
	if next == previous {
		return nil
	}
	if next.Version != previous.Version+1 {
		return fmt.Errorf("catalog version %d cannot follow version %d", next.Version, previous.Version)
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		var latest int
		if err := tx.QueryRowContext(ctx, latestVersion).Scan(&latest); err != nil {
			return err
		}
		if latest != previous.Version {
			return ErrConflict
		}
		if _, err := tx.ExecContext(ctx,
			`INSERT INTO qis_versions (version, made_at, last_id, actor, action, detail) VALUES ($1, $2, $3, $4, $5, $6)`,
			next.Version, next.At.UnixMicro(), next.LastID, asText(audit.Actor), audit.Action, asText(audit.Detail)); err != nil {
			return err
		}
		if err := operations.write(ctx, tx, previous.Operations, next.Operations, next.Version); err != nil {
			return err
		}
		if err := writeSources(ctx, tx, previous, next); err != nil {
			return err
		}
		if err := queries.write(ctx, tx, previous.Queries, next.Queries, next.Version); err != nil {
			return err
		}
		if err := writeAlerts(ctx, tx, next.Stamp, alerts); err != nil {
			return err
		}
		return writeDeltas(ctx, tx, next.Version, deltas)
	})
}

// shared reports whether an item is unchanged. Sources and tables keep their places from version to version.
func shared[T any](before []*T, i int, item *T) bool { return i < len(before) && before[i] == item }

func writeSources(ctx context.Context, tx *sql.Tx, previous, next *catalog.Catalog) error {
	var sources, tables [][]any
	for i, source := range next.Sources {
		if shared(previous.Sources, i, source) {
			continue
		}
		sources = append(sources, []any{source.ID, next.Version, asJSON{source}})
		var before []*catalog.Table
		if i < len(previous.Sources) {
			before = previous.Sources[i].Tables
		}
		for j, table := range source.Tables {
			if !shared(before, j, table) {
				tables = append(tables, []any{table.ID, next.Version, source.ID, table})
			}
		}
	}
	if err := execEach(ctx, tx, `INSERT INTO qis_sources (id, version, body) VALUES ($1, $2, $3)`, sources); err != nil {
		return err
	}
	return writeTables(ctx, tx, tables)
}

// writeTables takes rows that end with a table. It goes by batches, so as never to hold the JSON of a whole catalog.
func writeTables(ctx context.Context, tx *sql.Tx, rows [][]any) error {
	const batchSize = 256
	for batch := range slices.Chunk(rows, batchSize) {
		if err := inParallel(batch, encodeLast); err != nil {
			return err
		}
		if err := execEach(ctx, tx, `INSERT INTO qis_tables (id, version, source_id, body) VALUES ($1, $2, $3, $4)`, batch); err != nil {
			return err
		}
		clear(batch)
	}
	return nil
}

// encodeLast replaces a row's last value with its JSON.
func encodeLast(row *[]any) (err error) {
	last := &(*row)[len(*row)-1]
	*last, err = asJSON{*last}.Value()
	return err
}

// write adds a row for each item that is new, changed or gone.
func (n named[T]) write(ctx context.Context, tx *sql.Tx, previous, next []*T, version int) error {
	var rows [][]any
	left := map[string]*T{}
	for _, item := range previous {
		left[n.key(item)] = item
	}
	for _, item := range next {
		if left[n.key(item)] != item {
			rows = append(rows, []any{n.key(item), version, asJSON{item}})
		}
		delete(left, n.key(item))
	}
	for key := range left {
		rows = append(rows, []any{key, version, nil})
	}
	return execEach(ctx, tx, fmt.Sprintf(`INSERT INTO %s (%s, version, body) VALUES ($1, $2, $3)`, n.table, n.keyColumn), rows)
}

func writeDeltas(ctx context.Context, tx *sql.Tx, version int, deltas []versioning.Delta) error {
	rows := make([][]any, len(deltas))
	for i, delta := range deltas {
		rows[i] = []any{version, delta.Source, asJSON{delta}}
	}
	return execEach(ctx, tx, `
		INSERT INTO qis_deltas (id, version, source, body)
		VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM qis_deltas), $1, $2, $3)`, rows)
}
