// Package store keeps every version of the catalog, with its deltas, alerts and usage counts, in
// SQLite or PostgreSQL. Several processes may share one store. Only the files named after an engine are particular to it.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

var errNewer = errors.New("it was written by a newer qis: upgrade qis, or use another catalog")

// Store is an open catalog database. It is safe for concurrent use.
type Store struct {
	db      *sql.DB
	dialect goose.Dialect
	// lock, if any, is the statement by which a transaction becomes the only writer.
	lock string
	// keeper holds a database in memory open while the pool replaces a cancelled connection.
	keeper *sql.Conn
	audit  auditQueue
}

// Open opens a postgres:// URL or the path of a SQLite file, makes what is missing, and brings
// the tables up to date. With no location the store is in memory.
func Open(ctx context.Context, location string) (*Store, error) {
	switch scheme, _, isURL := strings.Cut(location, "://"); {
	case location == "":
		return openMemory(ctx)
	case !isURL:
		return openFile(ctx, location)
	case scheme == "postgres" || scheme == "postgresql":
		return openPostgres(ctx, location)
	default:
		return nil, fmt.Errorf("the catalog cannot be kept at a %s:// URL: give a postgres:// URL or the path of a SQLite file", scheme)
	}
}

// setUp runs steps, and closes the store if they fail. Processes that start together
// race to make the tables; the losers try again, and find them made.
func (s *Store) setUp(ctx context.Context, steps ...func(context.Context) error) error {
	const maxFailures = 10
	for failures := 0; len(steps) > 0; {
		err := steps[0](ctx)
		if err == nil {
			steps = steps[1:]
			continue
		}
		failures++
		if failures == maxFailures || errors.Is(err, errNewer) || ctx.Err() != nil {
			return errors.Join(err, s.Close())
		}
		time.Sleep(time.Duration(failures) * 10 * time.Millisecond)
	}
	return nil
}

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(s.dialect, s.db, files,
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
