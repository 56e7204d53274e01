package store

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"time"
)

// Retention says what history may go: only what is both older than Before and not among the newest.
type Retention struct {
	Before           time.Time
	Versions, Alerts int
	// Webhooks are those that alerts are sent to. An alert stays until each has taken it.
	Webhooks []string
}

const oldestVersionRecord = "oldest version"

func (s *Store) pruning() Records[int] { return RecordsOf[int](s, "pruning") }

// OldestVersion is the first version that can still be loaded, and after which every delta is kept. It is 0 if nothing was pruned.
func (s *Store) OldestVersion(ctx context.Context) (int, error) {
	record, err := s.pruning().Get(ctx, oldestVersionRecord)
	return record.Value, err
}

// Prune deletes old history. The present catalog has all that clients and decisions rest on, such as aliases and labels, so none of that
// is lost. Notes on deltas, the revisions of queries and operations, and the entries of whatever a person did stay too.
func (s *Store) Prune(ctx context.Context, keep Retention) error {
	return errors.Join(s.pruneVersions(ctx, keep), s.pruneAlerts(ctx, keep))
}

var versionPrunings = []string{
	`DELETE FROM qis_tables WHERE version < $1 AND EXISTS
		(SELECT 1 FROM qis_tables later WHERE later.id = qis_tables.id AND later.version > qis_tables.version AND later.version <= $1)`,
	`DELETE FROM qis_sources WHERE version < $1 AND EXISTS
		(SELECT 1 FROM qis_sources later WHERE later.id = qis_sources.id AND later.version > qis_sources.version AND later.version <= $1)`,
	// The newest delta stays, so that no id comes twice.
	`DELETE FROM qis_deltas WHERE version <= $1 AND annotations IN ('null', '[]') AND id < (SELECT MAX(id) FROM qis_deltas)`,
	`DELETE FROM qis_versions WHERE version < $1 AND actor = 'qis' AND version NOT IN (
		SELECT version FROM qis_tables UNION SELECT version FROM qis_sources UNION SELECT version FROM qis_deltas
		UNION SELECT version FROM qis_queries UNION SELECT version FROM qis_operations)`,
}

func (s *Store) pruneVersions(ctx context.Context, keep Retention) error {
	var oldest int
	err := s.db.QueryRowContext(ctx, `SELECT COALESCE(MAX(version), 0) FROM qis_versions
		WHERE made_at < $1 AND version <= (`+latestVersion+`) - $2`, keep.Before.UnixMicro(), keep.Versions).Scan(&oldest)
	if err != nil || oldest == 0 {
		return err
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		known, err := s.pruning().get(ctx, tx, oldestVersionRecord)
		if err != nil || known.Value >= oldest {
			return err
		}
		for _, statement := range versionPrunings {
			if _, err := tx.ExecContext(ctx, statement, oldest); err != nil {
				return err
			}
		}
		return s.pruning().set(ctx, tx, map[string]*int{oldestVersionRecord: &oldest})
	})
}

func (s *Store) pruneAlerts(ctx context.Context, keep Retention) error {
	const batch = 1000
	last, err := s.LastAlert(ctx)
	if err != nil {
		return err
	}
	mayGo := last - int64(max(keep.Alerts, 1)) // the newest stays, so that no id comes twice
	for _, hook := range keep.Webhooks {
		delivered, marked, err := s.Delivered(ctx, hook)
		if err != nil {
			return err
		}
		if !marked {
			delivered = math.MaxInt64 // it starts with the next alert
		}
		mayGo = min(mayGo, delivered)
	}
	for {
		oldest, err := s.Alerts(ctx, 0, batch)
		var upTo int64
		for _, alert := range oldest {
			if alert.ID <= mayGo && alert.At.Before(keep.Before) {
				upTo = alert.ID
			}
		}
		if err != nil || upTo == 0 {
			return err
		}
		if _, err := s.db.ExecContext(ctx, `DELETE FROM qis_alerts WHERE id <= $1`, upTo); err != nil {
			return err
		}
	}
}
