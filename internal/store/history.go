package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"qis/catalog"
	"qis/versioning"
)

// AuditEntry says who made a version, and why.
type AuditEntry struct {
	Version int
	At      time.Time
	Actor   string
	Action  string
	Detail  string
}

// Delta is a stored delta.
type Delta struct {
	ID int64
	versioning.Delta
	Annotations []catalog.Annotation
}

// QueryRevision is a stored query as one catalog version wrote it.
type QueryRevision struct {
	catalog.Stamp
	catalog.Query
	// Actor is the login that saved it.
	Actor string
}

// Versions lists the versions, oldest first.
func (s *Store) Versions(ctx context.Context) ([]catalog.Stamp, error) {
	return list(ctx, s.db, func(v *catalog.Stamp) []any { return []any{&v.Version, asTime{&v.At}} },
		`SELECT version, made_at FROM qis_versions ORDER BY version`)
}

// Audit lists the entry of each version, oldest first.
func (s *Store) Audit(ctx context.Context) ([]AuditEntry, error) {
	fields := func(e *AuditEntry) []any { return []any{&e.Version, asTime{&e.At}, &e.Actor, &e.Action, &e.Detail} }
	return list(ctx, s.db, fields, `SELECT version, made_at, actor, action, detail FROM qis_versions ORDER BY version`)
}

// QueryRevisions lists the revisions of a stored query, oldest first, even after it is deleted.
func (s *Store) QueryRevisions(ctx context.Context, name string) ([]QueryRevision, error) {
	fields := func(r *QueryRevision) []any { return []any{&r.Version, asTime{&r.At}, &r.Actor, asJSON{&r.Query}} }
	revisions, err := list(ctx, s.db, fields, `
		SELECT q.version, v.made_at, v.actor, q.body FROM qis_queries q JOIN qis_versions v ON v.version = q.version
		WHERE q.name = $1 AND q.body IS NOT NULL ORDER BY q.version`, name)
	// A query is written again, under the same revision, when it gets its baseline.
	return slices.CompactFunc(revisions, func(a, b QueryRevision) bool { return a.Revision == b.Revision && a.SQL == b.SQL }), err
}

func deltaFields(d *Delta) []any { return []any{&d.ID, asJSON{&d.Delta}, asJSON{&d.Annotations}} }

// Deltas lists, in order, the deltas of the versions after sinceVersion. An empty source means all sources.
func (s *Store) Deltas(ctx context.Context, source string, sinceVersion int) ([]Delta, error) {
	return list(ctx, s.db, deltaFields,
		`SELECT id, body, annotations FROM qis_deltas WHERE version > $1 AND $2 IN ('', source) ORDER BY id`,
		sinceVersion, source)
}

// AnnotateDelta replaces a delta's notes with what edit makes of them.
func (s *Store) AnnotateDelta(ctx context.Context, id int64, edit func([]catalog.Annotation) ([]catalog.Annotation, error)) (Delta, error) {
	var delta Delta
	err := s.write(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, `SELECT id, body, annotations FROM qis_deltas WHERE id = $1`, id).Scan(deltaFields(&delta)...)
		if errors.Is(err, sql.ErrNoRows) {
			return fmt.Errorf("delta %d: %w", id, ErrNotFound)
		}
		if err == nil {
			delta.Annotations, err = edit(delta.Annotations)
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, `UPDATE qis_deltas SET annotations = $1 WHERE id = $2`, asJSON{delta.Annotations}, id)
		}
		return err
	})
	return delta, err
}
