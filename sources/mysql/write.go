package mysql

import (
	"context"
	"database/sql/driver"
	"errors"

	"qis/query"
	"qis/sources"
	"qis/sources/sqlgen"
)

var _ sources.Writer = (*Connector)(nil)

// At this level each read locks its rows, so that those read before or after a change are the ones that it changed.
const begin = "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; START TRANSACTION"

// Write implements sources.Writer.
func (c *Connector) Write(ctx context.Context, writes []*query.Write, fingerprint string) (written []sources.Written, err error) {
	d, err := c.currentDialect()
	if err != nil {
		return nil, err
	}
	if err := refuseSharedProcedure(writes); err != nil {
		return nil, err
	}
	var failure error
	err = c.use(ctx, func(s *session) error {
		t := transaction{s, d, map[*query.Scan]string{}}
		_, failure = s.ExecContext(ctx, begin, nil)
		if failure == nil {
			written, failure = sources.Transaction{
				Write: func(write *query.Write, into *sources.Written) error {
					err := refusalOf(t.write(ctx, write, c.guardOf(d, fingerprint, sqlgen.ScansOfWrite(write)), into))
					return t.nameCause(err, write.Table.Def, c.captured.Load().indexNames)
				},
				Read: func(write *query.Write, condition query.Expr, columns []query.Ref) (sources.Written, error) {
					found, err := t.lock(ctx, write, c.guardOf(d, fingerprint, sqlgen.ScansOfWrite(write)), condition, columns)
					return found, refusalOf(err)
				},
				Computes: computes,
				Lend:     func(read func(context.Context)) error { return c.lend(ctx, s, read) },
			}.WriteEach(ctx, writes)
		}
		if failure == nil {
			failure = ctx.Err()
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sources.CommitTimeout)
		defer cancel()
		if failure == nil {
			_, failure = s.ExecContext(ctx, "COMMIT", nil)
			if failure == nil {
				return nil
			}
			if numberOf(failure) != errDeadlock { // which is how a cluster refuses a commit
				failure = sources.Refuse(sources.OutcomeUnknown, "%w", failure)
				return driver.ErrBadConn
			}
		}
		if _, err := s.ExecContext(ctx, "ROLLBACK", nil); err != nil {
			return driver.ErrBadConn
		}
		return nil
	})
	if failure == nil {
		return written, classify(ctx, err)
	}
	if refusal, ok := errors.AsType[*sources.WriteError](refusalOf(failure)); ok {
		return nil, refusal
	}
	return nil, classify(ctx, failure)
}

// lend lets reads use a transaction as they would a snapshot.
func (c *Connector) lend(ctx context.Context, s *session, read func(context.Context)) error {
	lent := &snapshot{connector: c, use: func(work func(*session) error) error { return work(s) }}
	read(lent.Bind(ctx))
	if lent.lost && ctx.Err() == nil {
		return sources.Refuse(sources.Contended, "the transaction was lost while its rows were read")
	}
	return ctx.Err()
}

// reasons classifies by error number. What is not here means the same as for a read.
var reasons = map[uint16]sources.Reason{
	1062:              sources.ViolatesUnique,
	1586:              sources.ViolatesUnique,
	1451:              sources.ViolatesForeignKey,
	1452:              sources.ViolatesForeignKey,
	1216:              sources.ViolatesForeignKey, // the same two, where the account may not be told the constraint
	1217:              sources.ViolatesForeignKey,
	1048:              sources.ViolatesNotNull,
	1364:              sources.ViolatesNotNull, // no value, and no default
	3819:              sources.ViolatesCheck,
	4025:              sources.ViolatesCheck,
	1644:              sources.ViolatesCheck, // a trigger's SIGNAL
	1369:              sources.ViolatesCheck, // a view's check option
	1288:              sources.Unsupported,   // a view that does not take this write
	1348:              sources.Unsupported,
	1393:              sources.Unsupported,
	1394:              sources.Unsupported,
	1395:              sources.Unsupported,
	1471:              sources.Unsupported,
	1423:              sources.ViolatesNotNull,
	1690:              sources.ValueRefused,
	1264:              sources.ValueRefused, // out of range
	1265:              sources.ValueRefused, // not one of an enum's labels
	1292:              sources.ValueRefused,
	1366:              sources.ValueRefused,
	1406:              sources.ValueRefused, // too long
	1416:              sources.ValueRefused, // a geometry
	3037:              sources.ValueRefused,
	3643:              sources.ValueRefused,
	3140:              sources.ValueRefused, // not JSON
	1906:              sources.ValueRefused, // a generated column
	3105:              sources.ValueRefused,
	errDatabaseDenied: sources.NotPermitted,
	errTableDenied:    sources.NotPermitted,
	errColumnDenied:   sources.NotPermitted,
	1290:              sources.NotPermitted, // a read-only server
	1792:              sources.NotPermitted,
	errDeadlock:       sources.Contended,
	errLockWait:       sources.Contended,
}

func refusalOf(err error) error {
	if _, refused := errors.AsType[*sources.WriteError](err); !refused && reasons[numberOf(err)] != "" {
		return sources.Refuse(reasons[numberOf(err)], "%w", err)
	}
	return err
}
