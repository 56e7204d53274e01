package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// startSession overrides each of the server's settings that would change an answer. The server sorts
// by only the first max_sort_length bytes of a text, and needs a buffer for 15 rows of such keys.
// At this level of isolation a read in a transaction locks no rows, and sees what it would by itself.
// MariaDB's subquery cache would give `Ann` the result that it has kept for `ann`.
const startSession = `SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;
	SET NAMES utf8mb4, time_zone = '+00:00', autocommit = 1, sql_auto_is_null = 0, sql_quote_show_create = 1, completion_type = 0,
	sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO', sql_select_limit = 18446744073709551615,
	max_sort_length = 16384, sort_buffer_size = CAST(greatest(@@sort_buffer_size, 4194304) AS UNSIGNED)
	/*M! , in_predicate_conversion_threshold = 0, optimizer_switch = 'subquery_cache=off' */;
	SELECT version(), connection_id(), (SELECT host FROM information_schema.processlist WHERE id = connection_id()), ` + serverName

// serverName tells apart the servers behind a balancer.
const serverName = "concat(@@hostname, ':', @@port)"

// drainTime is how long it is worth reading unwanted rows, to keep a connection.
const drainTime = 20 * time.Millisecond

// connection is what the driver's connections can do.
type connection interface {
	driver.Conn
	driver.QueryerContext
	driver.ExecerContext
	driver.SessionResetter
	driver.Validator
}

// result is what the driver's results can do.
type result interface {
	driver.RowsNextResultSet
	driver.RowsColumnTypeDatabaseTypeName
	driver.RowsColumnTypeNullable
}

// session is a connection with qis's settings.
type session struct {
	connection
	version string
	server  string
	thread  thread
	// stopQuery, if it is set, ends a statement whose rows are not wanted. Otherwise the connection is closed for that.
	stopQuery func()
}

// thread is a session as the server lists it.
type thread struct{ id, client string }

// dialer makes sessions.
type dialer struct {
	driver.Connector
	timeout time.Duration
}

func (d dialer) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	conn, err := d.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	s := &session{connection: conn.(connection)}
	err = s.query(ctx, startSession, eachRow(func(r []string) {
		s.version = r[0]
		s.thread = thread{r[1], r[2]}
		s.server = r[3]
	}))
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return s, nil
}

// kill stops the CONNECTION or the QUERY of a session, whose work the server would otherwise finish. It checks the
// client's address, since after a restart or behind a balancer the id may be another's.
func (d dialer) kill(what string, t thread) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*d.timeout)
	defer cancel()
	conn, err := d.Connect(ctx)
	if err != nil {
		return
	}
	defer conn.Close()
	s, found := conn.(*session), false
	err = s.query(ctx, "SELECT host FROM information_schema.processlist WHERE id = "+t.id, eachRow(func(r []string) { found = r[0] == t.client }))
	if err == nil && found && s.thread.id != t.id {
		_, _ = s.ExecContext(ctx, "KILL "+what+" "+t.id, nil)
	}
}

func (s *session) isMariaDB() bool { return strings.Contains(s.version, "MariaDB") }

// query runs statements in one round trip, with a reader for each that has a result.
func (s *session) query(ctx context.Context, statements string, readers ...func(result) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := s.QueryContext(ctx, statements, nil)
	if err != nil {
		return err
	}
	results := rows.(result)
	for i := 0; i < len(readers) && err == nil; i++ {
		if i > 0 {
			err = results.NextResultSet()
		}
		if err == nil {
			err = readers[i](results)
		}
	}
	if err == nil {
		return results.Close()
	}
	// Closing would read the rest with no limit. The driver hangs up if the context ends first.
	stop, stopped := s.stopQuery, make(chan struct{})
	if stop == nil {
		stop = cancel
	}
	timer := time.AfterFunc(drainTime, func() {
		defer close(stopped)
		stop()
	})
	defer func() {
		if !timer.Stop() {
			<-stopped // or it could meet the next statement
		}
	}()
	for more := true; more; {
		more = results.NextResultSet() == nil
	}
	_ = results.Close()
	return err
}

// rollBack ends a read's transaction after a failure, or else the session, so that no lock goes back to the pool.
func (s *session) rollBack(ctx context.Context) {
	if !s.IsValid() {
		return
	}
	if _, err := s.ExecContext(ctx, "ROLLBACK", nil); err != nil {
		_ = s.Close()
	}
}

// eachValues visits the rows of a result. Their bytes are valid only until visit returns.
func eachValues(r result, visit func([]driver.Value) error) error {
	values := make([]driver.Value, len(r.Columns()))
	for {
		switch err := r.Next(values); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if err := visit(values); err != nil {
			return err
		}
	}
}

// eachRow reads rows as text, with "" for null.
func eachRow(visit func([]string)) func(result) error {
	return func(r result) error {
		return eachValues(r, func(values []driver.Value) error {
			texts := make([]string, len(values))
			for i, value := range values {
				switch value := value.(type) {
				case nil:
				case []byte:
					texts[i] = string(value)
				default:
					texts[i] = fmt.Sprint(value)
				}
			}
			visit(texts)
			return nil
		})
	}
}
