package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"slices"
	"time"
)

// Alert tells a curator, or the author of a stored query, of a change.
type Alert struct {
	ID        int64     `json:"id"`
	At        time.Time `json:"at"`
	Version   int       `json:"version"`
	Kind      string    `json:"kind"`
	Source    string    `json:"source,omitempty"`
	Element   string    `json:"element,omitempty"`
	Query     string    `json:"query,omitempty"`
	Recipient string    `json:"recipient,omitempty"`
	Message   string    `json:"message"`
}

// AddAlerts stores alerts, and returns them with ids, which rise in the order of storing.
func (s *Store) AddAlerts(ctx context.Context, alerts []Alert) ([]Alert, error) {
	added := slices.Clone(alerts)
	err := s.write(ctx, func(tx *sql.Tx) error {
		var id int64
		if err := tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(id), 0) FROM qis_alerts`).Scan(&id); err != nil {
			return err
		}
		rows := make([][]any, len(added))
		for i := range added {
			id++
			added[i].ID, added[i].At = id, added[i].At.UTC()
			rows[i] = []any{id, asJSON{added[i]}}
		}
		return execEach(ctx, tx, `INSERT INTO qis_alerts (id, body) VALUES ($1, $2)`, rows)
	})
	if err != nil {
		return nil, err
	}
	return added, nil
}

// Alerts lists the alerts after an id, oldest first.
func (s *Store) Alerts(ctx context.Context, afterID int64) ([]Alert, error) {
	return list(ctx, s.db, body[Alert], `SELECT body FROM qis_alerts WHERE id > $1 ORDER BY id`, afterID)
}

// Delivered is the id of the last alert that a webhook took. It is false for a hook never marked.
func (s *Store) Delivered(ctx context.Context, hook string) (int64, bool, error) {
	var id int64
	err := s.db.QueryRowContext(ctx, `SELECT alert_id FROM qis_deliveries WHERE hook = $1`, hookKey(hook)).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, false, nil
	}
	return id, err == nil, err
}

// MarkDelivered moves a webhook's cursor forward to an alert. It never moves it back.
func (s *Store) MarkDelivered(ctx context.Context, hook string, id int64) error {
	_, err := s.db.ExecContext(ctx, `
		INSERT INTO qis_deliveries AS d (hook, alert_id) VALUES ($1, $2)
		ON CONFLICT (hook) DO UPDATE SET alert_id = excluded.alert_id WHERE excluded.alert_id > d.alert_id`,
		hookKey(hook), id)
	return err
}

// hookKey keeps a webhook's address, which is often its secret, out of the catalog.
func hookKey(hook string) string {
	sum := sha256.Sum256([]byte(hook))
	return hex.EncodeToString(sum[:])
}
