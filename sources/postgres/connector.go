// Package postgres is the connector for PostgreSQL, directly or behind a pooler.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"qis/internal/panics"
	"qis/sources"
	"qis/sources/sqlgen"
)

const (
	connectTimeout = 5 * time.Second
	cancelInterval = 250 * time.Millisecond
)

// Connector reads some schemas of one database.
type Connector struct {
	pool     *pgxpool.Pool
	schemas  []string
	settings Settings
	programs sources.Programs
	// dialect is nil until the first capture.
	dialect atomic.Pointer[dialect]
	history atomic.Pointer[sqlgen.History[definition]]
	// changes counts the signs that the schema has changed. Each makes every connection prepare anew.
	changes  atomic.Uint64
	captured string
	pipeline pipeline
	lastSeen atomic.Pointer[sighting]
}

var _ sources.Connector = (*Connector)(nil)

// New is the connector for a postgres:// URL. With no schemas, it reads the connection's current one.
func New(url string, schemas []string) (*Connector, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, fmt.Errorf("the PostgreSQL URL is not valid: %w", err)
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = int32(max(16, 2*runtime.NumCPU()))
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if err := applyLibpqOptions(&config.ConnConfig.Config); err != nil {
		return nil, fmt.Errorf("the PostgreSQL URL is not valid: %w", err)
	}
	setStartupParameters(config.ConnConfig.RuntimeParams)
	config.ConnConfig.OnNotice = noteAnalysis
	config.AfterConnect = startSession
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	return &Connector{pool: pool, schemas: slices.Clone(schemas)}, nil
}

var errUnescaped = errors.New("write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
	"with any of @ / ? # % and spaces in the user or password percent-encoded")

// parseURL never quotes the URL: in one that is malformed there is no telling where the password ends.
func parseURL(url string) (*pgxpool.Config, error) {
	_, rest, _ := strings.Cut(url, "://")
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		_, options, _ := strings.Cut(rest[:at], "?")
		if strings.ContainsAny(rest[:at], "@/?#") && !strings.Contains(options, "=") {
			return nil, errUnescaped
		}
	}
	config, err := pgxpool.ParseConfig(url)
	if err == nil {
		return config, nil
	}
	failure, ok := errors.AsType[*pgconn.ParseConfigError](err)
	if !ok || strings.Contains(err.Error(), "failed to parse as") {
		return nil, errUnescaped
	}
	failure.ConnString = ""
	return nil, errors.New(strings.TrimPrefix(failure.Error(), "cannot parse ``: "))
}

// Close waits for the statements that are running.
func (c *Connector) Close() error {
	c.pool.Close()
	return nil
}

// use lends work a session: that of the context's snapshot, or else one of the pool.
func (c *Connector) use(ctx context.Context, work func(*session) error) (err error) {
	if held, inSnapshot := ctx.Value(c).(*snapshot); inSnapshot {
		err = held.use(ctx, work)
	} else {
		err = c.usePool(ctx, work)
	}
	if err == nil {
		return nil
	}
	if err = classify(ctx, err); sources.FailureOf(err) == sources.Drift {
		c.changes.Add(1)
	}
	return err
}

// usePool tries again for as long as a patient caller meets a lock. It also tries once more with a new session
// if the first turns out to have died in the pool, before work has passed anything on.
func (c *Connector) usePool(ctx context.Context, work func(*session) error) error {
	for {
		dead, err := c.attempt(ctx, work)
		if dead && ctx.Err() == nil {
			c.pool.Reset()
			_, err = c.attempt(ctx, work)
		}
		if sources.FailureOf(err) != sources.Locked || sources.IsImpatient(ctx) {
			return err
		}
	}
}

// useForCheck is use for a check of health, which a pool that is merely busy must not fail.
func (c *Connector) useForCheck(ctx context.Context, work func(*session) error) error {
	if stat := c.pool.Stat(); stat.AcquiredConns() < stat.MaxConns() {
		return c.use(ctx, work)
	}
	conn, err := pgx.ConnectConfig(ctx, c.pool.Config().ConnConfig)
	if _, answered := errors.AsType[*pgconn.PgError](err); answered {
		return c.use(ctx, work) // the account may have no connection to spare
	} else if err != nil {
		return classify(ctx, sources.Unavailable.Wrap(err))
	}
	defer conn.Close(ctx)
	if err = startSession(ctx, conn); err == nil {
		err = work(sessionOf(conn))
	}
	if err != nil {
		return classify(ctx, err)
	}
	return nil
}

func (c *Connector) attempt(ctx context.Context, work func(*session) error) (dead bool, err error) {
	conn, err := c.pool.Acquire(ctx)
	if err != nil {
		return false, sources.Unavailable.Wrap(err)
	}
	defer conn.Release()
	s := sessionOf(conn.Conn())
	s.delivered = false
	err = work(s)
	if s.gaveUpOnLock(err) && !s.delivered {
		return false, sources.Locked.Wrap(err)
	}
	if err == nil || !s.conn.IsClosed() {
		return false, err
	}
	go panics.Run(nil, "the end of a PostgreSQL session", func() { keepCancelling(s.conn) })
	return !s.delivered, err
}

// keepCancelling repeats the request that pgconn sends as it closes a busy connection, until the
// server hangs up. The server forgets one that comes just before the statement starts to run.
func keepCancelling(conn *pgconn.PgConn) {
	for {
		select {
		case <-conn.CleanupDone():
			return
		case <-time.After(cancelInterval):
			ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
			_ = conn.CancelRequest(ctx)
			cancel()
		}
	}
}
