// Package mysql is the connector for MySQL and MariaDB.
package mysql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"

	"qis/internal/panics"
	"qis/sources"
)

// Connector reads some databases of one server. MySQL calls them schemas too.
type Connector struct {
	pool       *sql.DB
	dialer     dialer
	schemas    []string
	validDates bool
	programs   sources.Programs
	// dialect is nil until the first capture.
	dialect  atomic.Pointer[dialect]
	captured atomic.Pointer[captured]
}

var _ sources.Connector = (*Connector)(nil)

// New is the connector for a mysql:// URL. With no schemas, it reads the database that the URL names.
func New(url string, schemas []string) (*Connector, error) {
	settings, err := parseURL(url)
	if err != nil {
		return nil, fmt.Errorf("the MySQL URL is not valid: %w", err)
	}
	if len(schemas) == 0 {
		if settings.config.DBName == "" {
			return nil, errors.New("name a database at the end of the MySQL URL, or some in `schemas`")
		}
		schemas = []string{settings.config.DBName}
	}
	plain, err := mysql.NewConnector(settings.config)
	if err != nil {
		return nil, err
	}
	c := &Connector{dialer: dialer{plain, settings.config.Timeout}, schemas: slices.Clone(schemas), validDates: settings.validDates}
	c.pool = sql.OpenDB(c.dialer)
	c.pool.SetMaxOpenConns(settings.poolSize)
	c.pool.SetMaxIdleConns(settings.poolSize)
	c.pool.SetConnMaxIdleTime(5 * time.Minute)
	return c, nil
}

// Close lets running statements finish, and fails those that start later.
func (c *Connector) Close() error { return c.pool.Close() }

// Connections implements sources.Pooled.
func (c *Connector) Connections() int { return c.pool.Stats().MaxOpenConnections }

// use lends work a session, and returns its error as it is.
func (c *Connector) use(ctx context.Context, work func(*session) error) error {
	conn, err := c.acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return c.on(conn, work)
}

// useForCheck is use for a check of health, which a pool that is merely busy must not fail.
func (c *Connector) useForCheck(ctx context.Context, work func(*session) error) error {
	if stats := c.pool.Stats(); stats.InUse < stats.MaxOpenConnections {
		return c.use(ctx, work)
	}
	conn, err := c.dialer.Connect(ctx)
	if numberOf(err) != 0 {
		return c.use(ctx, work) // the account may have no connection to spare
	} else if err != nil {
		return sources.Unavailable.Wrap(err)
	}
	defer conn.Close()
	return work(conn.(*session))
}

func (c *Connector) acquire(ctx context.Context) (*sql.Conn, error) {
	conn, err := c.pool.Conn(ctx)
	switch {
	case err == nil:
		return conn, nil
	case numberOf(err) == errDatabaseDenied:
		return nil, sources.Denied.Wrap(err)
	}
	return nil, sources.Unavailable.Wrap(err)
}

func (c *Connector) on(conn *sql.Conn, work func(*session) error) error {
	return conn.Raw(func(raw any) error {
		s := raw.(*session)
		err := work(s)
		if err != nil && !s.IsValid() {
			go panics.Run(nil, "the end of a MySQL session", func() { c.dialer.kill("CONNECTION", s.thread) })
		}
		return err
	})
}
