package postgres

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"qis/query/scalar"
)

const (
	sessionKey    = "qis"
	maxStatements = 256
	// drainTime is how long it is worth reading unwanted rows, to keep a connection.
	drainTime = 20 * time.Millisecond
	// lockPatience is how many milliseconds a read waits for a table's lock before it lets its connection go.
	lockPatience = "100"
)

// setStartupParameters sets what every pooler passes on, in place of whatever the URL says of it.
func setStartupParameters(parameters map[string]string) {
	for name, value := range map[string]string{"client_encoding": "UTF8", "DateStyle": "ISO", "TimeZone": "UTC"} {
		maps.DeleteFunc(parameters, func(given, _ string) bool { return strings.EqualFold(given, name) })
		parameters[name] = value
	}
	if parameters["application_name"] == "" {
		parameters["application_name"] = "qis"
	}
}

const (
	// inspectSession tells whether the server prints values in their canonical text, holds notices back, and keeps one snapshot for a transaction.
	inspectSession = `SELECT pg_backend_pid(), current_setting('extra_float_digits')::int > 0
		AND current_setting('bytea_output') = 'hex' AND current_setting('TimeZone') = 'UTC'
		AND current_setting('DateStyle') LIKE 'ISO%', current_setting('client_min_messages') IN ('warning', 'error'),
		current_setting('default_transaction_isolation') IN ('repeatable read', 'serializable'), current_setting('lock_timeout') = '0'`
	// makeCanonical makes it print that text: for the transaction if $1 is true, or else for the session.
	makeCanonical = `SELECT set_config('extra_float_digits', '3', $1), set_config('bytea_output', 'hex', $1),
		set_config('TimeZone', 'UTC', $1), set_config('DateStyle', 'ISO', $1)`
)

// session is a connection with its prepared statements and the memory that its runs reuse.
type session struct {
	conn *pgconn.PgConn
	// pooled is set behind a pooler, where nothing outlasts a transaction.
	pooled bool
	// canonical is unset where each transaction must first run makeCanonical.
	canonical bool
	// oneSnapshot is set where a transaction sees the catalog as it was before it waited for any lock.
	oneSnapshot bool
	// impatient is set where reads give up on a lock after lockPatience. An account's own lock_timeout is left as it is.
	impatient bool
	// inSnapshot is set while it serves a snapshot.
	inSnapshot bool

	prepared map[string]*prepared
	// analyses counts the notices of tripwires.
	analyses uint64
	// changes is the connector's count when the statements were prepared.
	changes uint64

	// delivered is set once the current work has passed on a row, and so cannot be repeated.
	delivered bool
	params    [][]byte
	values    []scalar.Value
}

func startSession(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, conn.Config().ConnectTimeout)
	defer cancel()
	s := &session{conn: conn.PgConn(), prepared: map[string]*prepared{}}
	s.conn.CustomData()[sessionKey] = s
	var quiet bool
	err := s.each(ctx, inspectSession, nil, func(r row) {
		s.pooled, s.canonical = r.number(0) != s.conn.PID(), r.flag(1)
		quiet = r.flag(2)
		s.oneSnapshot = r.flag(3)
		s.impatient = r.flag(4)
	})
	if err == nil && s.impatient && !s.pooled {
		err = s.conn.Exec(ctx, "SET lock_timeout = "+lockPatience).Close()
	}
	if err == nil && quiet && !s.pooled {
		err = s.conn.Exec(ctx, "SET client_min_messages = notice").Close()
	}
	if err != nil || s.canonical || s.pooled {
		return err
	}
	s.canonical = true
	return s.each(ctx, makeCanonical, [][]byte{scalar.Bool(false)}, func(row) {})
}

func sessionOf(conn *pgx.Conn) *session { return conn.PgConn().CustomData()[sessionKey].(*session) }

// gaveUpOnLock reports whether an error is due to lockPatience.
func (s *session) gaveUpOnLock(err error) bool {
	const lockNotAvailable = "55P03"
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	return refused && refusal.Code == lockNotAvailable && s.impatient
}

// row is a row of text, valid until the next.
type row [][]byte

func (r row) flag(i int) bool { return scalar.Value(r[i]).IsTrue() }

func (r row) number(i int) uint32 {
	n, _ := strconv.ParseUint(string(r[i]), 10, 32)
	return uint32(n)
}

// each runs an unnamed statement, and visits its rows.
func (s *session) each(ctx context.Context, sql string, params [][]byte, visit func(row)) error {
	result := s.conn.ExecParams(ctx, sql, params, nil, nil, nil)
	for result.NextRow() {
		visit(result.Values())
	}
	_, err := result.Close()
	return err
}

// makeRoom drops the prepared statements if they may be stale, and one of them if they are too many.
func (s *session) makeRoom(ctx context.Context, changes uint64) error {
	if s.changes != changes && len(s.prepared) > 0 {
		if err := s.conn.Exec(ctx, "DEALLOCATE ALL").Close(); err != nil {
			return err
		}
		clear(s.prepared)
	}
	s.changes = changes
	for name := range s.prepared {
		if len(s.prepared) < maxStatements {
			break
		}
		if err := s.conn.Deallocate(ctx, name); err != nil {
			return err
		}
		delete(s.prepared, name)
	}
	return nil
}

// abandon ends a result early. If its rest does not come at once, pgconn cancels the statement and
// closes the connection.
func (s *session) abandon(result *pgconn.ResultReader) {
	if s.inSnapshot {
		s.cancelRest(result)
		return
	}
	_ = s.conn.Conn().SetReadDeadline(time.Now().Add(drainTime))
	_, _ = result.Close()
	if !s.conn.IsClosed() {
		_ = s.conn.Conn().SetReadDeadline(time.Time{})
	}
}
