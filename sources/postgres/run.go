package postgres

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/query"
	"qis/sources"
	"qis/sources/sqlgen"
)

// run is one run of a statement.
type run struct {
	statement *statement
	sql       *sqlgen.Statement
	// kept is unset for a statement that is not to be prepared.
	kept bool
	// asBytes is set where sql takes its texts as bytes.
	asBytes bool
	// labelCheck follows the statement in its round trip, unless it is empty.
	labelCheck string
	// settings are those of its transaction.
	settings []setting
	changes  uint64
	args     []query.Arg
	sink     sources.Sink
	sinkErr  error
	// bytes is the size of the rows so far.
	bytes int
}

func (s *statement) run(ctx context.Context, args []query.Arg, sink sources.Sink, largeSets bool) (err error) {
	if s.outdated != nil {
		return s.outdated
	}
	r := run{statement: s, sql: s.sql, kept: !largeSets, changes: s.connector.changes.Load(), args: args, sink: sink}
	if largeSets {
		if r.sql, err = s.forLargeSets(); err != nil {
			return sources.Invalid.Wrap(err)
		}
	}
	r.settings = s.connector.transactionSettings(ctx, s.calls)
	held, inSnapshot := ctx.Value(s.connector).(*snapshot)
	if !inSnapshot {
		r.labelCheck = s.labelCheck
	} else if s.labelCheck != "" {
		held.labelChecks = append(held.labelChecks, s.labelCheck)
	}
	overlaps := s.connector.pipeline.running.Add(1) > 1
	defer s.connector.pipeline.running.Add(-1)
	if overlaps && r.kept && r.settings == nil && !inSnapshot && s.canShare() {
		if done, err := s.share(ctx, &r); done {
			return err
		}
	}
	err = s.connector.use(ctx, func(session *session) error {
		start := time.Now()
		err := r.on(ctx, session)
		if err == nil && r.kept && !session.pooled {
			s.pace.alone(time.Since(start), r.bytes)
		}
		return err
	})
	if err != nil && r.sinkErr == nil && r.bytes == 0 {
		err = r.recover(ctx, err)
	}
	return cmp.Or(r.sinkErr, err)
}

// canShare reports whether a run may travel in a batch, where nothing goes before it or after it.
func (s *statement) canShare() bool {
	return s.pace.quick.Load() && s.labelCheck == "" && (s.guard == nil || !s.guard.everyRun)
}

func (r *run) on(ctx context.Context, s *session) error {
	s.params = r.appendParams(s.params[:0])
	defer clear(s.params)
	if s.pooled || !r.kept {
		return r.guarded(ctx, s, nil)
	}
	kept, err := s.prepare(ctx, r.statement, r.changes)
	if err != nil {
		return err
	}
	// Where a transaction has one snapshot, only the guarded form lets the check of labels see a change.
	if kept.trusted && r.settings == nil && !r.statement.pace.long.Load() && (r.labelCheck == "" || !s.oneSnapshot) {
		if done, err := r.unguarded(ctx, s, kept); done {
			return err
		}
		if err := s.resume(ctx); err != nil {
			return err
		}
	}
	kept.trusted = false
	if err := r.guarded(ctx, s, kept); err != nil {
		return err
	}
	kept.trust(r.statement.guard)
	return nil
}

// unguarded runs a trusted statement. If the server has analysed it again, it passes nothing on and is not done.
func (r *run) unguarded(ctx context.Context, s *session, kept *prepared) (done bool, err error) {
	analyses := s.analyses
	var result *pgconn.ResultReader
	closeRest := func() error { return nil }
	if r.labelCheck == "" {
		result = s.conn.ExecStatement(ctx, kept.StatementDescription, s.params, nil, nil)
	} else {
		var batch pgconn.Batch
		batch.ExecStatement(kept.StatementDescription, s.params, nil, nil)
		batch.ExecParams(r.labelCheck, nil, nil, nil, nil)
		results := s.conn.ExecBatch(ctx, &batch)
		if !results.NextResult() {
			_ = results.Close() // the guarded run meets the same failure
			return false, nil
		}
		result, closeRest = results.ResultReader(), results.Close
	}
	more := result.NextRow()
	if s.analyses == analyses {
		err = r.stream(s, result, more)
		return true, cmp.Or(err, closeRest())
	}
	_, err = result.Close()
	_ = closeRest()
	return s.conn.IsClosed(), err
}

// guarded sends the guard and the statement, which kept may hold prepared, as one transaction in one round trip.
func (r *run) guarded(ctx context.Context, s *session, kept *prepared) error {
	first := preamble{guard: r.statement.guard, impatient: !s.inSnapshot, settings: r.settings}
	ownTransaction := s.oneSnapshot && !s.inSnapshot
	if ownTransaction {
		first.begin = "BEGIN ISOLATION LEVEL READ COMMITTED"
	}
	var batch pgconn.Batch
	first.queue(s, &batch)
	if kept != nil {
		batch.ExecStatement(kept.StatementDescription, s.params, nil, nil)
	} else {
		batch.ExecParams(r.sql.Text, s.params, nil, nil, nil)
	}
	if r.labelCheck != "" {
		batch.ExecParams(r.labelCheck, nil, nil, nil, nil)
	}
	if ownTransaction {
		batch.ExecParams("COMMIT", nil, nil, nil, nil) // after a failure, the pool closes the connection
	}
	results := s.conn.ExecBatch(ctx, &batch)
	err := first.read(s, results)
	if results.NextResult() {
		result := results.ResultReader()
		if err == nil {
			err = checkFields(r.sql, result.FieldDescriptions())
		}
		if err == nil {
			err = r.stream(s, result, result.NextRow())
		} else {
			s.refuse(result)
		}
	}
	return cmp.Or(err, results.Close())
}

// stream passes on the rows of a result, and closes it. more says whether it is on its first row.
func (r *run) stream(s *session, result *pgconn.ResultReader, more bool) error {
	s.values = slices.Grow(s.values[:0], len(r.sql.Columns))
	values := s.values[:len(r.sql.Columns)]
	for ; more; more = result.NextRow() {
		for i, value := range result.Values()[:len(values)] {
			values[i] = value
			r.bytes += len(value) + 1
		}
		s.delivered = true
		r.sinkErr = r.sink.Row(values)
		if r.sinkErr != nil {
			s.abandon(result)
			return r.sinkErr
		}
	}
	_, err := result.Close()
	return err
}

// refuse abandons a result for a reason that another connection would meet too.
func (s *session) refuse(result *pgconn.ResultReader) {
	s.delivered = true
	s.abandon(result)
}
