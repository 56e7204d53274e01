package postgres

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/sqlgen"
)

// maxCells leaves room for a rule's values among the 65,535 parameters of a statement.
const maxCells = 50_000

var _ sources.Writer = (*Connector)(nil)

// Write implements sources.Writer.
func (c *Connector) Write(ctx context.Context, writes []*query.Write, fingerprint string) (written []sources.Written, err error) {
	captured := c.dialect.Load()
	if captured == nil {
		return nil, sources.ErrNotCaptured
	}
	d := *captured
	d.largeSets = true // each statement is planned for its own values
	var scans []*query.Scan
	for _, write := range writes {
		scans = append(scans, sqlgen.ScansOfWrite(write)...)
	}
	guard, err := c.guardOf(&d, fingerprint, scans)
	if err != nil {
		return nil, err
	}
	var refusal error
	err = c.use(ctx, func(s *session) (err error) {
		written, err = s.transact(ctx, d, preamble{begin: "BEGIN", guard: guard, settings: c.transactionSettings(ctx, false)}, func() ([]sources.Written, error) {
			return sources.Transaction{
				Write: func(write *query.Write, into *sources.Written) error {
					err := sqlgen.InParts(write, maxCells, func(part *query.Write) error { return s.write(ctx, d, part, into) })
					return d.refusalOf(err, write)
				},
				Read: func(write *query.Write, condition query.Expr, columns []query.Ref) (sources.Written, error) {
					return s.read(ctx, d, query.Where(write.Table, condition), columns)
				},
				Upserts:  true,
				Computes: func(*query.Write) bool { return true },
				Lend:     func(read func(context.Context)) error { return c.lend(ctx, s, read) },
			}.WriteEach(ctx, writes)
		})
		if _, refused := errors.AsType[*sources.WriteError](err); refused {
			refusal, err = err, nil // it stands even if ctx has ended meanwhile
		}
		return err
	})
	if err = errors.Join(refusal, err); err != nil {
		return nil, err
	}
	return written, nil
}

// lend lets reads use a transaction as they would a snapshot, so that one which fails spares the writes.
func (c *Connector) lend(ctx context.Context, s *session, read func(context.Context)) error {
	if err := s.conn.Exec(ctx, "SAVEPOINT qis").Close(); err != nil {
		return err
	}
	s.inSnapshot = true
	read((&snapshot{connector: c, session: s}).Bind(ctx))
	s.inSnapshot = false
	return s.conn.Exec(ctx, "RELEASE qis").Close()
}

// begin starts a transaction in which the guard's tables are as they were captured.
func (s *session) begin(ctx context.Context, first preamble) error {
	if s.oneSnapshot {
		// Wait for a running migration here, or the transaction's snapshot would not show it.
		if err := s.verifyPatiently(ctx, first.guard); err != nil {
			return err
		}
	}

	var batch pgconn.Batch
	first.queue(s, &batch)
	results := s.conn.ExecBatch(ctx, &batch)
	verdict := first.read(s, results)
	return cmp.Or(results.Close(), verdict)
}

func (s *session) verifyPatiently(ctx context.Context, g *guard) error {
	for {
		if err := s.verify(ctx, g); !s.gaveUpOnLock(err) {
			return err
		}
	}
}

func (s *session) transact(ctx context.Context, d dialect, first preamble, work func() ([]sources.Written, error)) (written []sources.Written, err error) {
	err = d.refusalOf(s.begin(ctx, first), nil)
	if err != nil && s.conn.TxStatus() == 'I' {
		return nil, err
	}
	s.delivered = true
	if err == nil {
		written, err = work()
	}
	if err == nil {
		err = ctx.Err()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sources.CommitTimeout)
	defer cancel()
	if err != nil {
		_ = s.conn.Exec(ctx, "ROLLBACK").Close() // the pool closes a connection that is still in a transaction
		return nil, err
	}
	err = s.conn.Exec(ctx, "COMMIT").Close()
	// A pooler or a server that is going down hangs up with its error, and may have committed first.
	if _, answered := errors.AsType[*pgconn.PgError](err); err != nil && (!answered || s.conn.IsClosed()) {
		return nil, sources.Refuse(sources.OutcomeUnknown, "%w", err)
	}
	return written, d.refusalOf(err, nil)
}

func (s *session) write(ctx context.Context, d dialect, write *query.Write, into *sources.Written) error {
	if write.Table.Def.Routine.Reading == isProcedure {
		return s.callProcedure(ctx, d, write, into)
	}
	sql, err := sqlgen.GenerateWrite(d, write, sqlgen.WriteStyle{Returning: true, Raise: raiseHidden})
	if err != nil {
		return err
	}
	r := run{sql: sql}
	result := s.conn.ExecParams(ctx, sql.Text, r.appendParams(nil), nil, nil, nil)
	values := make([]scalar.Value, len(sql.Columns))
	for err = checkFields(sql, result.FieldDescriptions()); err == nil && result.NextRow(); {
		cells := result.Values()
		for i := range values {
			values[i] = cells[i]
		}
		switch {
		case write.Check == nil || string(cells[len(values)+len(sql.Witnesses)]) == sqlgen.Passed:
			err = into.Keep(write, values)
		case write.Kind == query.Invoke:
			into.Count-- // the row is hidden
		default:
			err = sources.Refuse(sources.CheckFailed, "a row would not meet its rules")
		}
	}
	if err != nil {
		s.abandon(result)
		return err
	}
	tag, err := result.Close()
	into.Count += tag.RowsAffected()
	if err != nil {
		return err
	}
	return s.checkWrittenLabels(ctx, write)
}

func (s *session) callProcedure(ctx context.Context, d dialect, write *query.Write, into *sources.Written) error {
	sql, err := sqlgen.GenerateCall(d, write.Table)
	if err != nil {
		return err
	}
	r := run{sql: sql}
	if err := s.each(ctx, sql.Text, r.appendParams(nil), func(row) {}); err != nil {
		return err
	}
	return into.KeepDone(write)
}

// read is the Read of a transaction.
func (s *session) read(ctx context.Context, d dialect, rows query.Node, columns []query.Ref) (found sources.Written, err error) {
	sql, err := sqlgen.Generate(d, rows, columns)
	if err != nil {
		return found, sources.Refuse(sources.Unsupported, "%w", err)
	}
	r := run{sql: sql}
	err = s.each(ctx, sql.Text, r.appendParams(nil), func(cells row) {
		found.Count++
		found.Rows = append(found.Rows, query.Map(cells[:len(columns)], func(cell []byte) scalar.Value { return slices.Clone(cell) }))
	})
	return found, err
}

// hiddenConflict is in the error of an upsert that has met a row which it may not touch.
const hiddenConflict = "qis: a hidden row is in the way"

// raiseHidden reads the column, so that the server cannot evaluate it before it has a row.
func raiseHidden(column string) string {
	return "concat('" + hiddenConflict + "', left(" + column + "::text, 0))::bool"
}

// reasons classifies by SQLSTATE, or else by its class. What is not here means the same as for a read.
var reasons = map[string]sources.Reason{
	"23505": sources.ViolatesUnique,
	"23503": sources.ViolatesForeignKey,
	"23001": sources.ViolatesForeignKey,
	"23502": sources.ViolatesNotNull,
	"23":    sources.ViolatesCheck,
	"P0":    sources.ViolatesCheck, // raised by a trigger
	"44":    sources.ViolatesCheck, // a view's check option
	"21":    sources.RepeatedRow,
	"22":    sources.ValueRefused,
	"428C9": sources.ValueRefused, // a generated column
	"42501": sources.NotPermitted,
	"25006": sources.NotPermitted, // a standby, or a read-only account
	"40001": sources.Contended,
	"40P01": sources.Contended,
	"55P03": sources.Contended,
	"55000": sources.Unsupported, // as for a published table with no replica identity
}

// refusalOf classifies the failure of a write, which is nil outside one.
func (d dialect) refusalOf(err error, write *query.Write) error {
	answer, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	reason := cmp.Or(reasons[answer.Code], reasons[answer.Code[:min(2, len(answer.Code))]])
	isUpsert := write != nil && write.Conflict != nil
	refusal := &sources.WriteError{Reason: reason, Index: sources.AtCommit, Err: err, Constraint: answer.ConstraintName}
	refusal.Table = catalog.TableName{Name: answer.TableName}
	if answer.SchemaName != d.firstSchema {
		refusal.Table.Schema = answer.SchemaName
	}
	switch {
	case reason == "", reason == sources.RepeatedRow && !isUpsert:
		return err
	case isUpsert && strings.Contains(answer.Message, hiddenConflict):
		names := query.Map(write.Conflict.Columns, func(column query.Ref) string { return write.Table.DefOf(column).Name })
		refusal.Reason = sources.ViolatesUnique
		refusal.Table = write.Table.Def.Name
		refusal.Constraint = write.Table.Def.ArbiterOn(names).Name
	case answer.ColumnName != "":
		refusal.Columns = []string{answer.ColumnName}
	}
	return refusal
}
