package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the driver
)

// A transaction takes the write lock at once, so that what it reads holds until it commits.
const sqliteSettings = "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)"

func openMemory(ctx context.Context) (*Store, error) {
	db, err := sql.Open("sqlite", "file:/"+rand.Text()+"?vfs=memdb&"+sqliteSettings)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(2) // the keeper, and one to work with
	s := &Store{db: db, dialect: goose.DialectSQLite3}
	s.keeper, err = db.Conn(ctx)
	if err == nil {
		err = s.migrate(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func openFile(ctx context.Context, path string) (*Store, error) {
	s := &Store{dialect: goose.DialectSQLite3}
	err := os.MkdirAll(filepath.Dir(path), 0o750)
	if err == nil {
		s.db, err = sql.Open("sqlite", "file:"+url.PathEscape(path)+"?"+sqliteSettings)
	}
	if err == nil {
		// The journal comes second, so that a file that is refused is not written to.
		err = s.setUp(ctx, s.migrate, s.logAhead)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the catalog %s: %w", path, err)
	}
	return s, nil
}

// logAhead lets readers go on while another process writes.
func (s *Store) logAhead(ctx context.Context) error {
	_, err := s.db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	return err
}

// tableNames lists the tables of today's format, each after those that it refers to.
func tableNames(ctx context.Context) ([]string, error) {
	model, err := openMemory(ctx)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	return list(ctx, model.db, func(name *string) []any { return []any{name} },
		`SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'qis_*' AND name <> 'qis_migrations' ORDER BY rowid`)
}
