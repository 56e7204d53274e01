package main

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"
)

// row holds values in PostgreSQL's text form, nil for null, until the next row is read.
type row = [][]byte

type database struct{ pool *pgxpool.Pool }

func connect(ctx context.Context, url string) (database, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return database{}, err
	}
	config.MaxConns = 16
	// Left to choose, PostgreSQL may plan a prepared statement anew on every run.
	config.ConnConfig.RuntimeParams["plan_cache_mode"] = "force_generic_plan"
	pool, err := pgxpool.NewWithConfig(ctx, config)
	return database{pool}, err
}

// each runs a statement of one parameter, which it prepares once on each connection.
func (d database) each(sql string, parameter []byte, visit func(row)) error {
	ctx := context.Background()
	conn, err := d.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	statement, err := conn.Conn().Prepare(ctx, sql, sql)
	if err != nil {
		return err
	}
	result := conn.Conn().PgConn().ExecStatement(ctx, statement, [][]byte{parameter}, nil, nil)
	for result.NextRow() {
		visit(result.Values())
	}
	_, err = result.Close()
	return err
}
