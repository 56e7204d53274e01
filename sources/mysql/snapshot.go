package mysql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"
	"time"

	"qis/internal/panics"
	"qis/sources"
)

// The server takes the snapshot at the transaction's first read of a row. Probes read none, so every table's definition is locked by then.
const beginSnapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;" + beginReadOnly

type snapshot struct {
	connector *Connector
	conn      *sql.Conn
	// use lends work the session.
	use  func(work func(*session) error) error
	lost bool
}

var _ sources.Snapshotter = (*Connector)(nil)

// Snapshot implements sources.Snapshotter.
func (c *Connector) Snapshot(ctx context.Context, statements []sources.Statement) (sources.Snapshot, error) {
	var probes []string
	for _, part := range statements {
		if read, own := part.(*statement); own {
			probes = append(probes, read.guard.locks(sources.IsImpatient(ctx))...)
		}
	}
	slices.Sort(probes)
	conn, err := c.acquire(ctx)
	if err != nil {
		return nil, classify(ctx, err)
	}
	s := &snapshot{connector: c, conn: conn}
	s.use = func(work func(*session) error) error { return c.on(conn, work) }
	if err := s.use(func(session *session) error { return session.beginSnapshot(ctx, slices.Compact(probes)) }); err != nil {
		s.end(ctx)
		return nil, classify(ctx, err)
	}
	return s, nil
}

// locks lists a statement for each table that takes its lock, and no more.
func (g *guard) locks(impatient bool) (statements []string) {
	for _, p := range g.probes {
		sql := probe{table: p.table}.sql(g.dialect)
		if impatient {
			sql = g.dialect.impatiently(sql)
		}
		statements = append(statements, sql)
	}
	return statements
}

func (s *session) beginSnapshot(ctx context.Context, probes []string) error {
	isOwnFailure := func(err error) bool { return !slices.Contains([]uint16{0, errLockWait, errDeadlock}, numberOf(err)) }
	_, err := s.ExecContext(ctx, beginSnapshot+strings.Join(probes, "")+"DO 0", nil)
	if !isOwnFailure(err) {
		return err
	}
	// A table is gone or forbidden. Its statements will say so, and the others can go on.
	for _, probe := range probes {
		if _, err := s.ExecContext(ctx, probe+"DO 0", nil); !isOwnFailure(err) && err != nil {
			return err
		}
	}
	return nil
}

// Bind implements sources.Snapshot. The connector is the key.
func (s *snapshot) Bind(ctx context.Context) context.Context {
	return context.WithValue(ctx, s.connector, s)
}

func (s *snapshot) query(ctx context.Context, statements string, readers []func(result) error) error {
	if s.lost {
		return sources.ErrSnapshotLost
	}
	return s.use(func(session *session) error {
		session.stopQuery = func() { s.connector.dialer.kill("QUERY", session.thread) }
		defer func() { session.stopQuery = nil }()
		err := session.query(ctx, statements, readers...)
		s.lost = !session.IsValid() || numberOf(err) == errDeadlock // which rolls the transaction back
		return err
	})
}

// Close implements sources.Snapshot. The caller need not wait for the transaction to end.
func (s *snapshot) Close(ctx context.Context) error {
	go panics.Run(nil, "the end of a snapshot", func() { s.end(ctx) })
	return nil
}

func (s *snapshot) end(ctx context.Context) {
	const closeTimeout = 5 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	defer s.conn.Close()
	_ = s.conn.Raw(func(raw any) error {
		if _, err := raw.(*session).ExecContext(ctx, "ROLLBACK", nil); err != nil {
			return errors.Join(err, driver.ErrBadConn) // so that no lock goes back to the pool
		}
		return nil
	})
}
