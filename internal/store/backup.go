package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Export writes all that the store holds, as of one moment, to a new SQLite file,
// which is itself a catalog. The file appears whole or not at all.
func (s *Store) Export(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists: export makes a new file", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("cannot make %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	if err := draft.Close(); err != nil {
		return err
	}
	backup, err := openFile(ctx, draft.Name())
	if err != nil {
		return err
	}
	err = backup.copyFrom(ctx, s)
	if err == nil {
		// This leaves everything in the one file.
		_, err = backup.db.ExecContext(ctx, "PRAGMA journal_mode = DELETE")
	}
	if err = errors.Join(err, backup.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// Import fills an empty store, whole or not at all, from what Export wrote in this or an earlier release.
func (s *Store) Import(ctx context.Context, path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if !bytes.Contains(content, []byte("CREATE TABLE qis_versions")) {
		return fmt.Errorf("%s is not a catalog: make one with `qis catalog export`", path)
	}
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		return fmt.Errorf("%s is in use, or was not closed: import what `qis catalog export` makes of it", path)
	}
	// Opening migrates, which must not touch the backup.
	folder, err := os.MkdirTemp("", "qis-import")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	duplicate := filepath.Join(folder, filepath.Base(path))
	if err := os.WriteFile(duplicate, content, 0o600); err != nil {
		return err
	}
	backup, err := openFile(ctx, duplicate)
	if err != nil {
		return fmt.Errorf("cannot import %s: %w", path, errors.Unwrap(err))
	}
	defer backup.Close()
	return s.copyFrom(ctx, backup)
}

var errNotEmpty = errors.New("the catalog is not empty: import into a new one, before any gateway has started on it")

func (s *Store) copyFrom(ctx context.Context, origin *Store) error {
	tables, err := tableNames(ctx)
	if err != nil {
		return err
	}
	from, err := origin.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer from.Rollback() //nolint:errcheck // it only read
	return s.write(ctx, func(to *sql.Tx) error {
		for _, table := range tables {
			var filled bool
			if err := to.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM `+table+`)`).Scan(&filled); err != nil {
				return err
			}
			if filled {
				return errNotEmpty
			}
			if err := copyTable(ctx, from, to, table); err != nil {
				return fmt.Errorf("cannot copy %s: %w", table, err)
			}
		}
		return nil
	})
}

func copyTable(ctx context.Context, from, to *sql.Tx, table string) error {
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, places, marks := make([]any, len(columns)), make([]any, len(columns)), make([]string, len(columns))
	for i, column := range columns {
		columns[i] = `"` + strings.ReplaceAll(column, `"`, `""`) + `"`
		places[i], marks[i] = &values[i], fmt.Sprint("$", i+1)
	}
	insert, err := to.PrepareContext(ctx, fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, table, strings.Join(columns, ", "), strings.Join(marks, ", ")))
	if err != nil {
		return err
	}
	defer insert.Close()
	for rows.Next() {
		if err := rows.Scan(places...); err != nil {
			return err
		}
		if _, err := insert.ExecContext(ctx, values...); err != nil {
			return err
		}
	}
	return rows.Err()
}
