package store

import (
	"context"
	"database/sql"
	"time"

	"qis/catalog"
	"qis/versioning/evidence"
)

// SampleHeading is what a process must know of each table's samples when it starts.
type SampleHeading struct {
	Table    catalog.ID
	Revision string
	// WatchedUntil is that of the table's evidence.History.
	WatchedUntil time.Time
}

// SampleHeadings lists the tables that have samples. It reads none of those.
func (s *Store) SampleHeadings(ctx context.Context) ([]SampleHeading, error) {
	return list(ctx, s.db, func(h *SampleHeading) []any { return []any{&h.Table, &h.Revision, asTime{&h.WatchedUntil}} },
		`SELECT table_id, revision, watched_until FROM qis_samples`)
}

// Samples is empty for a table that has none.
func (s *Store) Samples(ctx context.Context, table catalog.ID) (evidence.History, error) {
	found, err := list(ctx, s.db, body[evidence.History], `SELECT body FROM qis_samples WHERE table_id = $1`, table)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], err
}

// PutSamples replaces the samples of some tables.
func (s *Store) PutSamples(ctx context.Context, histories map[catalog.ID]evidence.History) error {
	if len(histories) == 0 {
		return nil
	}
	var rows [][]any
	for table, history := range histories {
		rows = append(rows, []any{table, asText(history.Latest().Revision), history.WatchedUntil().UnixMicro(), asJSON{history}})
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		return execEach(ctx, tx, `
			INSERT INTO qis_samples (table_id, revision, watched_until, body) VALUES ($1, $2, $3, $4)
			ON CONFLICT (table_id) DO UPDATE SET revision = excluded.revision, watched_until = excluded.watched_until, body = excluded.body`, rows)
	})
}
