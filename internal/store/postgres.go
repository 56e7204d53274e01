package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const (
	// A schema of its own keeps the catalog out of a source that shares its database.
	defaultSchema = "qis_catalog"
	// The time limits keep a replica that hangs in a transaction from stopping the others.
	postgresLock = `SET LOCAL lock_timeout = '40s'; SET LOCAL idle_in_transaction_session_timeout = '30s';
		SELECT pg_advisory_xact_lock('qis_versions'::regclass::oid::bigint)`
	maxConnections = 8
)

func openPostgres(ctx context.Context, address string) (*Store, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		// The library's message may quote the password.
		return nil, errors.New("the catalog's URL is not valid: write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded")
	}
	schema := cmp.Or(config.RuntimeParams["search_path"], defaultSchema)
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)
	config.RuntimeParams["search_path"] = pgx.Identifier{schema}.Sanitize()
	// A writer must see what was committed while it waited for the lock.
	config.RuntimeParams["default_transaction_isolation"] = "read committed"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "qis catalog")

	s := &Store{db: stdlib.OpenDB(*config), dialect: goose.DialectPostgres, lock: postgresLock}
	s.db.SetMaxOpenConns(maxConnections)
	s.db.SetMaxIdleConns(maxConnections)
	if err = s.db.PingContext(ctx); err != nil {
		err = errors.Join(err, s.Close())
	} else {
		err = s.setUp(ctx, func(ctx context.Context) error { return s.makeSchema(ctx, schema) }, s.migrate)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the catalog in database %s at %s: %w", config.Database, config.Host, err)
	}
	return s, nil
}

// makeSchema looks first, since IF NOT EXISTS needs the right to create even where the schema is there.
func (s *Store) makeSchema(ctx context.Context, name string) error {
	var current sql.NullString
	if err := s.db.QueryRowContext(ctx, `SELECT current_schema()`).Scan(&current); err != nil || current.Valid {
		return err
	}
	_, err := s.db.ExecContext(ctx, `CREATE SCHEMA `+pgx.Identifier{name}.Sanitize())
	return err
}
