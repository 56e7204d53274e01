// Package store keeps every version of the catalog, with its deltas, alerts and usage counts.
// Several processes may share one store. Only this file is particular to SQLite.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the driver
)

//go:embed migrations/*.sql
var migrations embed.FS

// A transaction takes the write lock at once, so that what it reads holds until it commits.
const settings = "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)"

var errNewer = errors.New("it was written by a newer qis: upgrade qis, or use another catalog")

// Store is an open catalog database. It is safe for concurrent use.
type Store struct {
	db *sql.DB
	// keeper holds a database in memory open while the pool replaces a cancelled connection.
	keeper *sql.Conn
}

// Open opens the SQLite file at location, making it and its folder if need be, and brings its
// tables up to date. With no location the store is in memory.
func Open(ctx context.Context, location string) (*Store, error) {
	if scheme, _, isURL := strings.Cut(location, "://"); isURL {
		return nil, fmt.Errorf("the catalog cannot be kept at a %s:// URL yet: give the path of a SQLite file", scheme)
	}
	if location == "" {
		return openMemory(ctx)
	}
	s, err := openFile(ctx, location)
	if err != nil {
		return nil, fmt.Errorf("cannot open the catalog %s: %w", location, err)
	}
	return s, nil
}

func openMemory(ctx context.Context) (*Store, error) {
	db, err := sql.Open("sqlite", "file:/"+rand.Text()+"?vfs=memdb&"+settings)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(2) // the keeper, and one to work with
	s := &Store{db: db}
	if s.keeper, err = db.Conn(ctx); err == nil {
		err = s.migrate(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func openFile(ctx context.Context, path string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+"?"+settings)
	if err != nil {
		return nil, err
	}
	s := &Store{db: db}
	// Processes that start together race to make the tables. The losers find them made.
	for attempt := 1; ; attempt++ {
		if err = s.migrate(ctx); err == nil {
			_, err = db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		}
		if err == nil {
			return s, nil
		}
		if attempt == 5 || errors.Is(err, errNewer) || ctx.Err() != nil {
			return nil, errors.Join(err, s.Close())
		}
		time.Sleep(time.Duration(attempt) * 20 * time.Millisecond)
	}
}

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.db, files,
		goose.WithTableName("qis_migrations"), goose.WithDisableGlobalRegistry(true), goose.WithLogger(goose.NopLogger()))
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case current > known:
		return errNewer
	case current < known:
		_, err = provider.Up(ctx)
	}
	return err
}

// Close releases the database. A store in memory is lost.
func (s *Store) Close() error {
	var err error
	if s.keeper != nil {
		err = s.keeper.Close()
	}
	return errors.Join(err, s.db.Close())
}
