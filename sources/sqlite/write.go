package sqlite

import (
	"bytes"
	"context"
	"database/sql/driver"
	"errors"
	"slices"

	lib "modernc.org/sqlite/lib"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/sqlgen"
)

var _ sources.Writer = (*Connector)(nil)

// A table's own ON CONFLICT REPLACE would delete rows that the caller may have no right to.
var writeStyle = sqlgen.WriteStyle{Modifier: " OR ABORT", NoDefault: true, Returning: true}

// Write implements sources.Writer. It has a connection of its own, whose closing is the rollback.
func (c *Connector) Write(ctx context.Context, writes []*query.Write, fingerprint string) ([]sources.Written, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	s, err := withRetries(ctx, c.openForWriting)
	if errors.Is(err, errLocked) {
		return nil, sources.Refuse(sources.Contended, "%v", errLocked)
	}
	if err != nil {
		return nil, err
	}
	defer c.release(s, false)
	stop := s.watch(ctx)
	var written []sources.Written
	err = c.begin(s, stateOf(fingerprint))
	if err == nil {
		d := dialect{utf16: c.utf16.Load()}
		written, err = sources.Transaction{
			Write: func(write *query.Write, into *sources.Written) error {
				return sqlgen.InParts(write, 1, func(part *query.Write) error { return s.nameCause(refusalOf(s.write(d, part, into)), part) })
			},
			Read: func(write *query.Write, condition query.Expr, columns []query.Ref) (sources.Written, error) {
				return s.rowsOf(d, query.Where(write.Table, condition), columns)
			},
			// SQLite's own sums turn to reals in silence.
			Computes: func(*query.Write) bool { return false },
			RowID:    &rowID,
			Lend:     func(read func(context.Context)) error { return c.lendTransaction(ctx, s, read) },
		}.WriteEach(ctx, writes)
	}
	if !stop() || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err == nil && !isFile(c.path, s.file) {
		err = errChanged // the rows would go to a file that has been retired
	}
	if err == nil {
		err = s.each("COMMIT", nil, nil)
		if failure, ok := errors.AsType[*engineError](err); ok && failure.code == lib.SQLITE_IOERR {
			return nil, sources.Refuse(sources.OutcomeUnknown, "%v", err)
		}
	}
	if err != nil {
		return nil, c.classify(ctx, refusalOf(err))
	}
	return written, nil
}

// lendTransaction lets reads use a transaction as they would a snapshot.
func (c *Connector) lendTransaction(ctx context.Context, s *session, read func(context.Context)) error {
	lent := &snapshot{connector: c, session: s}
	read(lent.Bind(ctx))
	if lent.interrupted && ctx.Err() == nil {
		return sources.Refuse(sources.Contended, "a read of its rows was cut short")
	}
	return ctx.Err()
}

func (c *Connector) openForWriting() (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || c.loaded {
		return nil, c.unavailable(errors.New("the source is closed to writes"))
	}
	if err := c.lookAtFile(); err != nil {
		return nil, c.unavailable(err)
	}
	db, err := openDatabase(c.uri(), lib.SQLITE_OPEN_READWRITE)
	if err != nil {
		return nil, c.unavailable(err)
	}
	return c.newSession(db)
}

// begin starts a transaction on the file, if that is still in a state.
func (c *Connector) begin(s *session, state string) error {
	for _, statement := range []string{"PRAGMA foreign_keys = ON", "BEGIN IMMEDIATE"} {
		if err := s.each(statement, nil, nil); err != nil {
			return err
		}
	}
	err := s.each("PRAGMA schema_version", nil, func(r row) error { return c.refresh(s, r.cell(0).integer()) })
	if err == nil && s.state != state {
		return errChanged
	}
	return err
}

// write reads back what it has set, since a column's affinity changes values in silence: 007 to 7, a long decimal to a real.
func (s *session) write(d dialect, write *query.Write, into *sources.Written) error {
	write = rounded(write)
	stored := *write
	stored.Returning = slices.Concat(write.Returning, write.Columns)
	if len(write.Rows) > 0 {
		stored.Rows = [][]query.Cell{asStored(write)}
	}
	style := writeStyle
	style.Default = func(column *catalog.ColumnDef) string { return s.defaultOf(write.Table.Def, column) }
	sql, err := sqlgen.GenerateWrite(d, &stored, style)
	if err != nil {
		return err
	}
	readers := query.Map(sql.Columns, wideReaderFor)
	values := make([]scalar.Value, len(sql.Columns))
	err = s.each(sql.Text, paramsOf(sql, nil), func(r row) error {
		if write.Check != nil && string(r.cell(len(values)).text()) != sqlgen.Passed {
			return sources.Refuse(sources.CheckFailed, "a row would not meet its rules")
		}
		s.scratch.text = s.scratch.text[:0]
		for i, reader := range readers {
			var outcome verdict
			values[i], outcome = reader.read(r.cell(i), &s.scratch.text)
			if outcome != fits && i < len(write.Returning) {
				into.MarkUnreadable(i)
			}
		}
		if err := checkKept(write, values[len(write.Returning):]); err != nil {
			return err
		}
		return into.Keep(write, values)
	})
	into.Count += s.changes()
	return err
}

func wideReaderFor(column sqlgen.Term) reader {
	wide := readerFor(column)
	if wide.kind == catalog.Int {
		wide.kind = catalog.BigInt // Int says only that all its values have fitted so far
	}
	return wide
}

var rowID = query.ScanColumn{
	Ref: query.Ref{Slot: -1, Of: catalog.BigInt.Type()},
	Def: &catalog.ColumnDef{Name: "_rowid_", Type: catalog.BigInt.Type(), Reading: Clean},
}

// rowsOf is the Read of a transaction, which has the whole file locked.
func (s *session) rowsOf(d dialect, rows query.Node, columns []query.Ref) (found sources.Written, err error) {
	sql, err := sqlgen.Generate(d, rows, columns)
	if err != nil {
		return found, sources.Refuse(sources.Unsupported, "%w", err)
	}
	readers := query.Map(sql.Columns, wideReaderFor)
	err = s.each(sql.Text, paramsOf(sql, nil), func(r row) error {
		values := make([]scalar.Value, len(readers))
		for i, reader := range readers {
			value, outcome := reader.read(r.cell(i), new([]byte))
			values[i] = value.Clone()
			if outcome != fits {
				found.MarkUnreadable(i)
			}
		}
		found.Count++
		found.Rows = append(found.Rows, values)
		return nil
	})
	return found, refusalOf(err)
}

// defaultOf is the SQL of a column's default, since an update cannot say DEFAULT.
func (s *session) defaultOf(table *catalog.TableDef, column *catalog.ColumnDef) string {
	sql := sqlgen.Declined
	const lookUp = "SELECT coalesce(dflt_value, 'NULL') FROM pragma_table_info(?1) WHERE name = ?2"
	_ = s.each(lookUp, []driver.Value{table.Name.Name, column.Name}, func(r row) error { // after a failure, it stays declined
		sql = "(" + r.string(0) + ")"
		return nil
	})
	return sql
}

// rounded gives the decimals of a write's one row their columns' declared scale, which SQLite itself ignores.
func rounded(write *query.Write) *query.Write {
	if len(write.Rows) == 0 {
		return write
	}
	result, cells := *write, slices.Clone(write.Rows[0])
	for i, cell := range cells {
		if def := write.Table.DefOf(write.Columns[i]); cell.Value != nil && def.Type.Is(catalog.Decimal) && precision.MatchString(def.Native) {
			cells[i].Value = scalar.RoundDecimal(cell.Value, int64(declaredScale(def)))
		}
	}
	result.Rows = [][]query.Cell{cells}
	return &result
}

// asStored spells the cells of a write's one row as SQLite and its other users read them.
func asStored(write *query.Write) []query.Cell {
	cells := slices.Clone(write.Rows[0])
	for i, cell := range cells {
		switch t := write.Columns[i].Of; {
		case cell.Value == nil:
		case t.Is(catalog.DateTime):
			cells[i].Value = append(slices.Clip(cell.Value), ":00"...)
		case t.Is(catalog.Decimal) && bytes.HasSuffix(bytes.TrimRight(cell.Value, "0"), []byte(".")):
			cells[i].Value = scalar.Normal(t, cell.Value) // with a point, it would go through a real
		}
	}
	return cells
}

func checkKept(write *query.Write, kept []scalar.Value) error {
	for i, column := range write.Columns {
		given := write.Rows[0][i].Value
		if given != nil && (kept[i] == nil || !bytes.Equal(scalar.Normal(column.Of, given), scalar.Normal(column.Of, kept[i]))) {
			return sources.Refuse(sources.ValueRefused, "SQLite would not keep %s as it is in column %s",
				scalar.Excerpt(string(given)), write.Table.DefOf(column).Name)
		}
	}
	return nil
}

// reasons classifies by extended result code, or else by the primary one.
var reasons = map[int32]sources.Reason{
	lib.SQLITE_CONSTRAINT_PRIMARYKEY: sources.ViolatesUnique,
	lib.SQLITE_CONSTRAINT_UNIQUE:     sources.ViolatesUnique,
	lib.SQLITE_CONSTRAINT_ROWID:      sources.ViolatesUnique,
	lib.SQLITE_CONSTRAINT_FOREIGNKEY: sources.ViolatesForeignKey,
	lib.SQLITE_CONSTRAINT_NOTNULL:    sources.ViolatesNotNull,
	lib.SQLITE_CONSTRAINT_DATATYPE:   sources.ValueRefused,
	lib.SQLITE_CONSTRAINT:            sources.ViolatesCheck,
	lib.SQLITE_MISMATCH:              sources.ValueRefused,
	lib.SQLITE_TOOBIG:                sources.ValueRefused,
	lib.SQLITE_ERROR:                 sources.Unsupported, // as for a generated column
	lib.SQLITE_READONLY:              sources.NotPermitted,
	lib.SQLITE_BUSY:                  sources.Contended,
}

func refusalOf(err error) error {
	if failure, ok := errors.AsType[*engineError](err); ok {
		for _, code := range []int32{failure.extended, failure.code} {
			if reason, ok := reasons[code]; ok {
				return sources.Refuse(reason, "%s", failure.message)
			}
		}
	}
	return err
}
