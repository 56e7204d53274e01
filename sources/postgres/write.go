package postgres

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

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
		written, err = s.transact(ctx, guard, func() ([]sources.Written, error) {
			return sources.Transaction{
				Write: func(write *query.Write, into *sources.Written) error {
					return refusalOf(sqlgen.InParts(write, maxCells, func(part *query.Write) error { return s.write(ctx, d, part, into) }))
				},
				Lend: func(read func(context.Context)) error { return c.lend(ctx, s, read) },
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
func (s *session) begin(ctx context.Context, g *guard) error {
	if s.oneSnapshot {
		// Wait for a running migration here, or the transaction's snapshot would not show it.
		if err := s.verifyPatiently(ctx, g); err != nil {
			return err
		}
	}
	first := preamble{begin: "BEGIN", guard: g}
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

func (s *session) transact(ctx context.Context, g *guard, work func() ([]sources.Written, error)) (written []sources.Written, err error) {
	err = refusalOf(s.begin(ctx, g))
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
	return written, refusalOf(err)
}

func (s *session) write(ctx context.Context, d dialect, write *query.Write, into *sources.Written) error {
	sql, err := sqlgen.GenerateWrite(d, write, sqlgen.WriteStyle{Returning: true})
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
		if write.Check != nil && string(cells[len(cells)-1]) != sqlgen.Passed {
			err = sources.Refuse(sources.CheckFailed, "a row would not meet its rules")
		} else {
			err = into.Keep(write, values)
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

// reasons classifies by SQLSTATE, or else by its class. What is not here means the same as for a read.
var reasons = map[string]sources.Reason{
	"23505": sources.ViolatesUnique,
	"23503": sources.ViolatesForeignKey,
	"23001": sources.ViolatesForeignKey,
	"23502": sources.ViolatesNotNull,
	"23":    sources.ViolatesCheck,
	"P0":    sources.ViolatesCheck, // raised by a trigger
	"22":    sources.ValueRefused,
	"428C9": sources.ValueRefused, // a generated column
	"42501": sources.NotPermitted,
	"25006": sources.NotPermitted, // a standby, or a read-only account
	"40001": sources.Contended,
	"40P01": sources.Contended,
	"55P03": sources.Contended,
	"55000": sources.Unsupported, // as for a published table with no replica identity
}

func refusalOf(err error) error {
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
		for _, code := range []string{answer.Code, answer.Code[:min(2, len(answer.Code))]} {
			if reason, ok := reasons[code]; ok {
				return sources.Refuse(reason, "%w", err)
			}
		}
	}
	return err
}
