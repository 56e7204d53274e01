package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// write runs work in one transaction, while no other process or goroutine writes.
func (s *Store) write(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after a commit
	if s.lock != "" {
		if _, err := tx.ExecContext(ctx, s.lock); err != nil {
			return err
		}
	}
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// execEach runs one statement for each row of arguments.
func execEach(ctx context.Context, tx *sql.Tx, statement string, rows [][]any) error {
	if len(rows) == 0 {
		return nil
	}
	prepared, err := tx.PrepareContext(ctx, statement)
	if err != nil {
		return err
	}
	defer prepared.Close()
	for _, args := range rows {
		if _, err := prepared.ExecContext(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// list reads a T from each row of a query, into the places that fields gives.
func list[T any](ctx context.Context, db querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var items []T
	for rows.Next() {
		var item T
		if err := rows.Scan(fields(&item)...); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// asJSON writes a value to a text column, or reads one through a pointer.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	var text strings.Builder // json.Marshal would make a second copy
	err := json.NewEncoder(&text).Encode(j.value)
	return strings.TrimSuffix(text.String(), "\n"), err
}

func (j asJSON) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("found %T in place of JSON text", column)
	}
	return json.Unmarshal([]byte(text), j.value)
}

// asText makes a label fit for PostgreSQL, which takes neither a NUL nor malformed UTF-8.
func asText(label string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(label, "\uFFFD"), "\x00", "\uFFFD")
}

// asTime reads a column of microseconds since 1970.
type asTime struct{ time *time.Time }

func (t asTime) Scan(column any) error {
	micros, ok := column.(int64)
	if !ok {
		return fmt.Errorf("found %T in place of a time", column)
	}
	*t.time = time.UnixMicro(micros).UTC()
	return nil
}
