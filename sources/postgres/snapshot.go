package postgres

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"qis/internal/panics"
	"qis/sources"
)

// A table that is rewritten, truncated or swapped after a snapshot was taken reads as empty in it. So a snapshot first locks
// every table, which LOCK does without taking one. Its statements run under a savepoint, so that the failure of one spares the rest.

const (
	beginSnapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ;"
	// fixSnapshot ends the locking. From then on a statement has more to lose by giving up on a lock than by waiting.
	fixSnapshot  = "SELECT; SET LOCAL lock_timeout TO DEFAULT; SAVEPOINT qis"
	undoFailure  = "ROLLBACK TO qis"
	closeTimeout = 5 * time.Second
)

type snapshot struct {
	connector *Connector
	conn      *pgxpool.Conn
	session   *session
	// labelChecks are those of the statements that have run. Within the transaction they would see the labels of its start.
	labelChecks []string
}

var _ sources.Snapshotter = (*Connector)(nil)

// Connections implements sources.Pooled.
func (c *Connector) Connections() int { return int(c.pool.Config().MaxConns) }

// Snapshot implements sources.Snapshotter.
func (c *Connector) Snapshot(ctx context.Context, statements []sources.Statement) (sources.Snapshot, error) {
	var locks []string
	for _, part := range statements {
		if read, own := part.(*statement); own && read.guard != nil {
			locks = append(locks, read.guard.locks...)
		}
	}
	slices.Sort(locks) // LOCK comes before SELECT
	locks = slices.Compact(locks)
	for tries := 1; ; tries++ {
		conn, err := c.pool.Acquire(ctx)
		if err != nil {
			return nil, classify(ctx, sources.Unavailable.Wrap(err))
		}
		s := &snapshot{connector: c, conn: conn, session: sessionOf(conn.Conn())}
		if err = s.begin(ctx, locks); err == nil {
			return s, nil
		}
		dead, locked := s.session.conn.IsClosed(), s.session.gaveUpOnLock(err)
		s.end(ctx)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case locked && sources.IsImpatient(ctx):
			return nil, sources.Locked.Wrap(err)
		case dead && tries == 1:
			c.pool.Reset()
		case !locked:
			return nil, classify(ctx, err)
		}
	}
}

func (s *snapshot) begin(ctx context.Context, locks []string) error {
	s.session.inSnapshot = true
	begin := beginSnapshot
	if s.session.pooled && s.session.impatient {
		begin += "SET LOCAL lock_timeout = " + lockPatience + ";"
	}
	err := s.exec(ctx, begin+strings.Join(locks, "")+fixSnapshot)
	if !s.isOwnFailure(err) {
		return err
	}
	// A table is gone or forbidden. Its statements will say so, and the others can go on.
	if err := s.exec(ctx, "ROLLBACK;"+begin); err != nil {
		return err
	}
	for _, lock := range locks {
		err := s.exec(ctx, "SAVEPOINT qis;"+lock)
		if s.isOwnFailure(err) {
			err = s.exec(ctx, undoFailure)
		}
		if err != nil {
			return err
		}
	}
	return s.exec(ctx, fixSnapshot)
}

// isOwnFailure reports whether an error concerns one table, and not the connection or a lock.
func (s *snapshot) isOwnFailure(err error) bool {
	return err != nil && !s.session.conn.IsClosed() && !s.session.gaveUpOnLock(err)
}

func (s *snapshot) exec(ctx context.Context, sql string) error {
	return s.session.conn.Exec(ctx, sql).Close()
}

// Bind implements sources.Snapshot. The connector is the key.
func (s *snapshot) Bind(ctx context.Context) context.Context {
	return context.WithValue(ctx, s.connector, s)
}

// use lends work the snapshot's session.
func (s *snapshot) use(ctx context.Context, work func(*session) error) error {
	if s.session.conn.IsClosed() {
		return sources.ErrSnapshotLost
	}
	err := work(s.session)
	if s.session.conn.IsClosed() {
		go panics.Run(nil, "the end of a PostgreSQL session", func() { keepCancelling(s.session.conn) })
	} else if undone := s.session.resume(ctx); err == nil {
		err = undone
	}
	return err
}

// resume lets a snapshot's transaction go on after a statement has failed in it.
func (s *session) resume(ctx context.Context) error {
	if !s.inSnapshot || s.conn.TxStatus() != 'E' {
		return nil
	}
	return s.conn.Exec(ctx, undoFailure).Close()
}

// cancelRest ends a result early without losing the connection: if its rest does not come at once, it cancels the statement.
func (s *session) cancelRest(result *pgconn.ResultReader) {
	cancelled := make(chan struct{})
	timer := time.AfterFunc(drainTime, func() {
		defer close(cancelled)
		ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
		defer cancel()
		_ = s.conn.CancelRequest(ctx) // failing that, the rest is read
	})
	_, _ = result.Close()
	if !timer.Stop() {
		<-cancelled // or it could meet the next statement
	}
}

// Close implements sources.Snapshot. Unless there are labels to check, the caller need not wait for the transaction to end.
func (s *snapshot) Close(ctx context.Context) error {
	if len(s.labelChecks) == 0 || s.session.conn.IsClosed() {
		go panics.Run(nil, "the end of a snapshot", func() { s.end(ctx) })
		return nil
	}
	defer s.end(ctx)
	slices.Sort(s.labelChecks)
	if err := s.exec(ctx, "ROLLBACK;"+strings.Join(slices.Compact(s.labelChecks), ";")); err != nil {
		return sources.Drift.Wrap(err)
	}
	return nil
}

func (s *snapshot) end(ctx context.Context) {
	defer s.conn.Release()
	s.session.inSnapshot = false
	if s.session.conn.TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
		defer cancel()
		_ = s.exec(ctx, "ROLLBACK") // the pool closes a connection that is still in a transaction
	}
}
