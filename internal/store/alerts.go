package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"time"

	"qis/catalog"
	"qis/versioning/repair"
)

// AlertKind is what an alert tells of.
type AlertKind string

// The kinds of alert.
const (
	DeltaAlert           AlertKind = "DELTA"
	NewColumnAlert       AlertKind = "NEW_COLUMN"
	QueryStatusAlert     AlertKind = "QUERY_STATUS"
	ViewStatusAlert      AlertKind = "VIEW_STATUS"
	OperationStatusAlert AlertKind = "OPERATION_STATUS"
	ContinualStatusAlert AlertKind = "CONTINUAL_QUERY_STATUS"
	RoleStatusAlert      AlertKind = "ROLE_STATUS"
	ExportStatusAlert    AlertKind = "EXPORT_STATUS"
	LinkStatusAlert      AlertKind = "LINK_STATUS"
	RestoredStatusAlert  AlertKind = "RESTORED_COLUMN_STATUS"
	BoardStatusAlert     AlertKind = "BOARD_STATUS"
	MappingStatusAlert   AlertKind = "MAPPING_STATUS"
)

// Alert tells the curators, or the author of a stored query, of a change. Its JSON is a webhook's body.
type Alert struct {
	ID        int64        `json:"id"`
	At        time.Time    `json:"at"`
	Version   int          `json:"version"`
	Kind      AlertKind    `json:"kind"`
	Source    string       `json:"source,omitempty"`
	Element   string       `json:"element,omitempty"`
	Query     string       `json:"query,omitempty"`
	View      string       `json:"view,omitempty"`
	Operation string       `json:"operation,omitempty"`
	Role      string       `json:"role,omitempty"`
	Dependent string       `json:"dependent,omitempty"`
	Status    repair.Grade `json:"status,omitempty"`
	Recipient string       `json:"recipient,omitempty"`
	Message   string       `json:"message"`
}

const lastAlert = `SELECT COALESCE(MAX(id), 0) FROM qis_alerts`

// writeAlerts gives alerts the stamp of their version, and ids that rise in the order of storing.
func writeAlerts(ctx context.Context, tx *sql.Tx, stamp catalog.Stamp, alerts []Alert) error {
	var id int64
	if err := tx.QueryRowContext(ctx, lastAlert).Scan(&id); err != nil {
		return err
	}
	rows := make([][]any, len(alerts))
	for i, alert := range alerts {
		id++
		alert.ID, alert.Version, alert.At = id, stamp.Version, stamp.At
		rows[i] = []any{id, asJSON{alert}}
	}
	return execEach(ctx, tx, `INSERT INTO qis_alerts (id, body) VALUES ($1, $2)`, rows)
}

// LastAlert is the id of the newest alert, or 0.
func (s *Store) LastAlert(ctx context.Context) (id int64, err error) {
	err = s.db.QueryRowContext(ctx, lastAlert).Scan(&id)
	return id, err
}

// Alerts lists at most limit of the alerts after an id, oldest first.
func (s *Store) Alerts(ctx context.Context, afterID int64, limit int) ([]Alert, error) {
	return list(ctx, s.db, body[Alert], `SELECT body FROM qis_alerts WHERE id > $1 ORDER BY id LIMIT $2`, afterID, limit)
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
