package store

import (
	"context"
	"database/sql"
	"sync"
	"time"
)

// Outcome is how an Action ended.
type Outcome string

// The outcomes. An action is Unknown from its start until its end is recorded.
const (
	Unknown Outcome = "UNKNOWN"
	Done    Outcome = "DONE"
	Failed  Outcome = "FAILED"
)

// Action is an entry of the audit log. Its JSON is a stored format.
type Action struct {
	ID    int64     `json:"id"`
	At    time.Time `json:"at"`
	Actor string    `json:"actor"`
	Role  string    `json:"role"`
	// Name is insert, update, delete, or a field of the curator API.
	Name    string  `json:"name"`
	Source  string  `json:"source,omitempty"`
	Element string  `json:"element,omitempty"`
	Detail  string  `json:"detail,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Code is that of the error of an action that failed, and Rows the count of a write that was done.
	Code string `json:"code,omitempty"`
	Rows *int64 `json:"rows,omitempty"`
}

// auditQueue lets the requests that wait during one commit share the next.
type auditQueue struct {
	joining, flushing sync.Mutex
	open              *auditBatch
}

type auditBatch struct {
	actions []*Action
	flushed bool
	err     error
}

// PutActions stores actions, and gives those that are new their ids. The end of ctx does not stop it.
func (s *Store) PutActions(ctx context.Context, actions ...*Action) error {
	q := &s.audit
	q.joining.Lock()
	if q.open == nil {
		q.open = &auditBatch{}
	}
	batch := q.open
	batch.actions = append(batch.actions, actions...)
	q.joining.Unlock()

	q.flushing.Lock()
	defer q.flushing.Unlock()
	if !batch.flushed {
		q.joining.Lock()
		q.open = nil
		q.joining.Unlock()
		const patience = 10 * time.Second
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		batch.flushed = true
		batch.err = s.write(ctx, func(tx *sql.Tx) error { return putActions(ctx, tx, batch.actions) })
	}
	return batch.err
}

func putActions(ctx context.Context, tx *sql.Tx, actions []*Action) error {
	var last int64
	if err := tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(id), 0) FROM qis_audit`).Scan(&last); err != nil {
		return err
	}
	rows := make([][]any, len(actions))
	for i, action := range actions {
		if action.ID == 0 {
			last++
			action.ID = last
		}
		rows[i] = []any{action.ID, action.At.UnixMicro(), asText(action.Actor), asText(action.Source), asJSON{action}}
	}
	return execEach(ctx, tx, `INSERT INTO qis_audit (id, made_at, actor, source, body) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (id) DO UPDATE SET body = excluded.body`, rows)
}

// ActionFilter chooses among actions. A field that is zero chooses all.
type ActionFilter struct {
	BeforeID      int64
	Actor, Source string
}

// Actions lists at most limit actions, newest first.
func (s *Store) Actions(ctx context.Context, filter ActionFilter, limit int) ([]Action, error) {
	return list(ctx, s.db, body[Action], `SELECT body FROM qis_audit
		WHERE (CAST($1 AS BIGINT) = 0 OR id < $1) AND $2 IN ('', actor) AND $3 IN ('', source) ORDER BY id DESC LIMIT $4`,
		filter.BeforeID, asText(filter.Actor), asText(filter.Source), limit)
}

// PruneActions deletes and counts the actions that started before a time. The newest stays, so that no id comes twice.
func (s *Store) PruneActions(ctx context.Context, before time.Time) (count int64, err error) {
	err = s.write(ctx, func(tx *sql.Tx) error {
		deleted, err := tx.ExecContext(ctx, `DELETE FROM qis_audit WHERE made_at < $1 AND id < (SELECT MAX(id) FROM qis_audit)`, before.UnixMicro())
		if err == nil {
			count, err = deleted.RowsAffected()
		}
		return err
	})
	return count, err
}
