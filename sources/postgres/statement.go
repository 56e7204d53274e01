package postgres

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/query"
	"qis/sources"
	"qis/sources/sqlgen"
)

// largeSet is the size above which a statement is planned for its own sets. A prepared plan would
// search the set from its start for each row.
const largeSet = 256

type statement struct {
	connector *Connector
	sql       *sqlgen.Statement
	guard     *guard
	// outdated is set for a tree whose tables a later capture has found changed.
	outdated     error
	name         func() string
	withTripwire func() (*sqlgen.Statement, error)
	// forLargeSets is the statement in the form that hashes its sets.
	forLargeSets func() (*sqlgen.Statement, error)
	// asBytes is the statement in the form that takes any character. It is nil for a database in UTF-8.
	asBytes func() (*sqlgen.Statement, error)
	natives map[string]nativeType
	pace    pace
}

// Compile implements sources.Connector.
func (c *Connector) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	d := c.dialect.Load()
	if d == nil {
		return nil, sources.ErrNotCaptured
	}
	sql, err := sqlgen.Generate(d, tree, columns)
	if err != nil {
		return nil, err
	}
	columns = slices.Clone(columns)
	guard, outdated := c.guardOf(d, fingerprint, query.Scans(tree))
	read := &statement{
		connector:    c,
		sql:          sql,
		guard:        guard,
		outdated:     outdated,
		name:         sync.OnceValue(func() string { return nameOf(sql, guard) }),
		withTripwire: sync.OnceValues(func() (*sqlgen.Statement, error) { return sqlgen.Generate(d, tree, columns, tripwire) }),
		forLargeSets: sync.OnceValues(func() (*sqlgen.Statement, error) {
			large := *d
			large.largeSets = true
			return sqlgen.Generate(large, tree, columns)
		}),
		natives: d.natives,
	}
	if !d.utf8 {
		read.asBytes = sync.OnceValues(func() (*sqlgen.Statement, error) {
			universal := *d
			universal.asBytes = true
			return sqlgen.Generate(universal, tree, columns)
		})
	}
	return c.withLabelCheck(read, labelCheck(query.Scans(tree))), nil
}

// nameOf covers the expected types and the guard, since they are not checked at each run.
func nameOf(sql *sqlgen.Statement, g *guard) string {
	identity := []byte(sql.Text)
	if g != nil {
		identity = fmt.Appendf(identity, "\x00%s %q %d", g.sql, g.params, g.sum)
	}
	for _, column := range sql.Columns {
		identity = append(append(identity, 0), column.Type.String()...)
	}
	for _, witness := range sql.Witnesses {
		identity = append(append(identity, 0), witness.Type.String()+witness.Reading()...)
	}
	sum := sha256.Sum256(identity)
	return "qis_" + hex.EncodeToString(sum[:16])
}

func (s *statement) Text() string { return s.sql.Text }

// run is one run of a statement.
type run struct {
	statement *statement
	sql       *sqlgen.Statement
	// kept is unset for a statement that is not to be prepared.
	kept bool
	// asBytes is set where sql takes its texts as bytes.
	asBytes bool
	changes uint64
	args    []query.Arg
	sink    sources.Sink
	sinkErr error
	// bytes is the size of the rows so far.
	bytes int
}

func (s *statement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) (err error) {
	if s.outdated != nil {
		return s.outdated
	}
	r := run{statement: s, sql: s.sql, kept: true, changes: s.connector.changes.Load(), args: args, sink: sink}
	if slices.ContainsFunc(s.sql.Bindings, func(b sqlgen.Binding) bool { return b.IsSet && len(b.Arg(0, args).Set) > largeSet }) {
		r.kept = false
		if r.sql, err = s.forLargeSets(); err != nil {
			return sources.Invalid.Wrap(err)
		}
	}
	overlaps := s.connector.pipeline.running.Add(1) > 1
	defer s.connector.pipeline.running.Add(-1)
	if overlaps && r.kept && s.pace.quick.Load() && (s.guard == nil || !s.guard.everyRun) {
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
	if r.sinkErr != nil {
		return r.sinkErr
	}
	return err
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
	if kept.trusted && !r.statement.pace.long.Load() {
		if done, err := r.unguarded(ctx, s, kept); done {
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
	result := s.conn.ExecStatement(ctx, kept.StatementDescription, s.params, nil, nil)
	more := result.NextRow()
	if s.analyses == analyses {
		return true, r.stream(s, result, more)
	}
	_, err = result.Close()
	return s.conn.IsClosed(), err
}

// guarded sends the guard and the statement, which kept may hold prepared, as one transaction in one round trip.
func (r *run) guarded(ctx context.Context, s *session, kept *prepared) error {
	first := preamble{guard: r.statement.guard}
	if s.oneSnapshot {
		first.begin = "BEGIN ISOLATION LEVEL READ COMMITTED"
	}
	var batch pgconn.Batch
	first.queue(s, &batch)
	if kept != nil {
		batch.ExecStatement(kept.StatementDescription, s.params, nil, nil)
	} else {
		batch.ExecParams(r.sql.Text, s.params, nil, nil, nil)
	}
	if s.oneSnapshot {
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

// checkFields finds a type change that the server had no reason to refuse. A statement that failed has no fields.
func checkFields(sql *sqlgen.Statement, fields []pgconn.FieldDescription) error {
	for i, column := range sql.Columns[:min(len(fields), len(sql.Columns))] {
		if !holds(fields[i].DataTypeOID, column.Type) {
			return sources.Drift.Errorf("%s is no longer a %s", fields[i].Name, column.Type)
		}
	}
	return checkWitnesses(sql, fields)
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
