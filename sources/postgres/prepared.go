package postgres

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

// tripwire spares a prepared statement its guard. The server analyses such a statement again after any change to one of its
// tables, and each time that it reads this constant it sends a notice, ahead of any row. The planner then drops the condition.
// So once a statement's guard has passed, its runs need none until a notice comes.
const tripwire = "''::tsquery IS NOT NULL"

// noteAnalysis knows the tripwire's notice by its place in the server's code, whatever language the server speaks.
func noteAnalysis(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if s, ok := conn.CustomData()[sessionKey].(*session); ok && notice.File == "tsquery.c" {
		s.analyses++
	}
}

// prepared is a statement that a session keeps.
type prepared struct {
	*pgconn.StatementDescription
	// wired says that the tripwire's notice came when it was prepared. A proxy may drop notices.
	wired bool
	// trusted says that its guard has passed, and that it has not been analysed since.
	trusted bool
}

// prepare checks the result's types once: the server fails a prepared statement whose types have changed.
func (s *session) prepare(ctx context.Context, statement *statement, changes uint64) (*prepared, error) {
	name := statement.name()
	if kept := s.prepared[name]; kept != nil && s.changes == changes {
		return kept, nil
	}
	if err := s.makeRoom(ctx, changes); err != nil {
		return nil, err
	}
	sql, err := statement.withTripwire()
	if err != nil {
		return nil, err
	}
	analyses := s.analyses
	description, err := s.conn.Prepare(ctx, name, sql.Text, nil)
	if err != nil {
		if failure, ok := errors.AsType[*pgconn.PrepareError](err); ok && failure.ParseComplete {
			_ = s.conn.Deallocate(ctx, name)
		}
		return nil, err
	}
	if err := checkFields(sql, description.Fields); err != nil {
		return nil, errors.Join(err, s.conn.Deallocate(ctx, name))
	}
	s.prepared[name] = &prepared{StatementDescription: description, wired: s.analyses != analyses}
	return s.prepared[name], nil
}

// trust records that a prepared statement's guard has just passed.
func (p *prepared) trust(g *guard) { p.trusted = p.wired && (g == nil || !g.everyRun) }

// prepareTrusted runs the guard of a statement that is not yet trusted. A change that follows it will set the tripwire off.
func (s *session) prepareTrusted(ctx context.Context, statement *statement, changes uint64) (*prepared, error) {
	kept, err := s.prepare(ctx, statement, changes)
	if err != nil || kept.trusted || !kept.wired {
		return kept, err
	}
	if err := s.verify(ctx, statement.guard); err != nil {
		return nil, err
	}
	kept.trust(statement.guard)
	return kept, nil
}

// distrust is for a notice that may be that of any of several statements.
func (s *session) distrust() {
	for _, kept := range s.prepared {
		kept.trusted = false
	}
}

// verify runs a guard by itself.
func (s *session) verify(ctx context.Context, g *guard) error {
	if g == nil {
		return nil
	}
	return g.verdict(s.conn.ExecParams(ctx, g.sql, g.params, nil, nil, nil))
}

// preamble is what goes before a statement in its transaction and its round trip.
type preamble struct {
	// begin is empty where the round trip's own transaction will do.
	begin string
	guard *guard
	// impatient is set where the transaction is to give up on a lock soon.
	impatient bool
	settings  []setting
}

// shortensWaits reports whether the transaction must set what a direct connection has for its whole session.
func (p preamble) shortensWaits(s *session) bool { return p.impatient && s.pooled && s.impatient }

// lengthensWaits reports whether the transaction must undo that, as one that writes does.
func (p preamble) lengthensWaits(s *session) bool {
	return !p.impatient && p.begin != "" && !s.pooled && s.impatient
}

func (p preamble) queue(s *session, batch *pgconn.Batch) {
	if p.begin != "" {
		batch.ExecParams(p.begin, nil, nil, nil, nil)
	}
	if !s.canonical {
		batch.ExecParams(makeCanonical, [][]byte{[]byte("t")}, nil, nil, nil)
	}
	if p.shortensWaits(s) {
		batch.ExecParams("SELECT set_config('lock_timeout', '"+lockPatience+"', true)", nil, nil, nil, nil)
	}
	if p.lengthensWaits(s) {
		batch.ExecParams("SET LOCAL lock_timeout TO DEFAULT", nil, nil, nil, nil)
	}
	for _, setting := range p.settings {
		setting.queue(batch)
	}
	if p.guard != nil {
		batch.ExecParams(p.guard.sql, p.guard.params, nil, nil, nil)
	}
}

// read takes the results of what was queued, and gives the guard's verdict. Any other error is left for results.Close.
func (p preamble) read(s *session, results *pgconn.MultiResultReader) error {
	steps := []bool{p.begin != "", !s.canonical, p.shortensWaits(s), p.lengthensWaits(s)}
	for _, queued := range append(steps, slices.Repeat([]bool{true}, len(p.settings))...) {
		if queued && results.NextResult() {
			_, _ = results.ResultReader().Close()
		}
	}
	if p.guard != nil && results.NextResult() {
		return p.guard.verdict(results.ResultReader())
	}
	return nil
}
