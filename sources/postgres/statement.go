package postgres

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/sqlgen"
)

// largeSet is the size above which a statement is planned for its own sets. A prepared plan would
// search the set from its start for each row.
const largeSet = 256

var errNotCaptured = &sources.Error{Failure: sources.Unavailable, Err: errors.New("the source has not been captured yet")}

type statement struct {
	connector *Connector
	sql       *sqlgen.Statement
	name      func() string
	// forLargeSets is the statement in the form that hashes its sets.
	forLargeSets func() (*sqlgen.Statement, error)
	pace         pace
}

// Compile implements sources.Connector. The server itself tells of drift, so the fingerprint goes unused.
func (c *Connector) Compile(tree query.Node, columns []query.Ref, _ string) (sources.Statement, error) {
	d := c.dialect.Load()
	if d == nil {
		return nil, errNotCaptured
	}
	sql, err := sqlgen.Generate(d, tree, columns)
	if err != nil {
		return nil, err
	}
	columns = slices.Clone(columns)
	return &statement{
		connector: c,
		sql:       sql,
		name:      sync.OnceValue(func() string { return nameOf(sql) }),
		forLargeSets: sync.OnceValues(func() (*sqlgen.Statement, error) {
			large := *d
			large.largeSets = true
			return sqlgen.Generate(large, tree, columns)
		}),
	}, nil
}

// nameOf covers the expected types, since they are checked only when the statement is prepared.
func nameOf(sql *sqlgen.Statement) string {
	identity := []byte(sql.Text)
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
	sql *sqlgen.Statement
	// name is empty for a statement that is not to be kept.
	name    string
	changes uint64
	args    []query.Arg
	sink    sources.Sink
	sinkErr error
	// bytes is the size of the rows so far.
	bytes int
}

func (s *statement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) (err error) {
	r := run{sql: s.sql, name: s.name(), changes: s.connector.changes.Load(), args: args, sink: sink}
	if slices.ContainsFunc(s.sql.Bindings, func(b sqlgen.Binding) bool { return b.IsSet && len(b.Arg(0, args).Set) > largeSet }) {
		r.name = ""
		if r.sql, err = s.forLargeSets(); err != nil {
			return &sources.Error{Failure: sources.Invalid, Err: err}
		}
	}
	overlaps := s.connector.pipeline.running.Add(1) > 1
	defer s.connector.pipeline.running.Add(-1)
	if overlaps && r.name != "" && s.pace.quick.Load() {
		if done, err := s.share(ctx, &r); done {
			return err
		}
	}
	err = s.connector.use(ctx, func(session *session) error {
		start := time.Now()
		err := r.on(ctx, session)
		if err == nil && r.name != "" && !session.pooled {
			s.pace.alone(time.Since(start), r.bytes)
		}
		return err
	})
	if r.sinkErr != nil {
		return r.sinkErr
	}
	return err
}

func (r *run) appendParams(params [][]byte) [][]byte {
	for _, binding := range r.sql.Bindings {
		arg := binding.Arg(0, r.args)
		if binding.IsSet {
			arg.Value = scalar.AppendList(nil, arg.Set)
		}
		params = append(params, arg.Value)
	}
	return params
}

func (r *run) on(ctx context.Context, s *session) error {
	s.params = r.appendParams(s.params[:0])
	defer clear(s.params)
	switch {
	case !s.canonical:
		return r.withSettings(ctx, s)
	case s.pooled || r.name == "":
		result := s.conn.ExecParams(ctx, r.sql.Text, s.params, nil, nil, nil)
		return r.stream(s, result, r.check(result.FieldDescriptions()))
	}
	prepared, err := r.prepare(ctx, s)
	if err != nil {
		return err
	}
	return r.stream(s, s.conn.ExecStatement(ctx, prepared, s.params, nil, nil), nil)
}

// prepare checks the result's types once: the server fails a prepared statement whose types have changed.
func (r *run) prepare(ctx context.Context, s *session) (*pgconn.StatementDescription, error) {
	if prepared := s.prepared[r.name]; prepared != nil && s.changes == r.changes {
		return prepared, nil
	}
	if err := s.makeRoom(ctx, r.changes); err != nil {
		return nil, err
	}
	prepared, err := s.conn.Prepare(ctx, r.name, r.sql.Text, nil)
	if err != nil {
		if failure, ok := errors.AsType[*pgconn.PrepareError](err); ok && failure.ParseComplete {
			_ = s.conn.Deallocate(ctx, r.name)
		}
		return nil, err
	}
	if err := r.check(prepared.Fields); err != nil {
		return nil, errors.Join(err, s.conn.Deallocate(ctx, r.name))
	}
	s.prepared[r.name] = prepared
	return prepared, nil
}

// withSettings sends the settings and the statement as one transaction, in one round trip.
func (r *run) withSettings(ctx context.Context, s *session) error {
	var batch pgconn.Batch
	batch.ExecParams(makeCanonical, [][]byte{scalar.Bool(true)}, nil, nil, nil)
	batch.ExecParams(r.sql.Text, s.params, nil, nil, nil)
	results := s.conn.ExecBatch(ctx, &batch)
	var err error
	if results.NextResult() {
		if _, err = results.ResultReader().Close(); err == nil && results.NextResult() {
			result := results.ResultReader()
			err = r.stream(s, result, r.check(result.FieldDescriptions()))
		}
	}
	if ending := results.Close(); err == nil {
		return ending
	}
	return err
}

// check finds a type change that the server had no reason to refuse. A statement that failed has no fields.
func (r *run) check(fields []pgconn.FieldDescription) error {
	for i, column := range r.sql.Columns[:min(len(fields), len(r.sql.Columns))] {
		if !holds(fields[i].DataTypeOID, column.Type) {
			return &sources.Error{Failure: sources.Drift, Err: fmt.Errorf("%s is no longer a %s", fields[i].Name, column.Type)}
		}
	}
	return checkWitnesses(r.sql, fields)
}

// stream passes on the rows of a result, unless refusal is set, and closes it.
func (r *run) stream(s *session, result *pgconn.ResultReader, refusal error) error {
	s.values = slices.Grow(s.values[:0], len(r.sql.Columns))
	values := s.values[:len(r.sql.Columns)]
	for refusal == nil && result.NextRow() {
		for i, value := range result.Values()[:len(values)] {
			values[i] = value
			r.bytes += len(value) + 1
		}
		s.delivered = true
		r.sinkErr = r.sink.Row(values)
		refusal = r.sinkErr
	}
	if refusal == nil {
		_, err := result.Close()
		return err
	}
	s.delivered = true
	s.abandon(result)
	return refusal
}
