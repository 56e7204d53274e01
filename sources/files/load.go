package files

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"qis/catalog"
	"qis/internal/panics"
	"qis/sources/files/fault"
	"qis/sources/files/format"
	"qis/sources/files/infer"
	"qis/sources/sqlite"
)

// rowNumber is the name under which SQLite numbers the rows of a table, from 1.
const rowNumber = "_rowid_"

// load reads a table twice: once for its types, and once for its values.
func (d *draft) load(ctx context.Context, s *settings, in *format.Input, text *format.Table, previous *catalog.Schema) (*loadedTable, error) {
	if strings.Contains(text.Name+strings.Join(text.Header, ""), "\x00") {
		return nil, fault.At(0, "the name of the table %q, or of one of its columns, holds a NUL character", text.Name)
	}
	in.Progress.Enter("finding the types of " + text.Name)
	known := infer.Known{Declared: s.declaredTypes(text.Name, text.Names()), Earlier: columnsIn(previous, text.Name)}
	found, err := infer.Columns(ctx, &text.Cells, &s.reading.Options, known)
	if err != nil {
		return nil, err
	}
	s.Log.Debug("found the types", "file", in.File.Name(), "table", text.Name, "rows", found.Rows)
	columns := found.Columns
	table := &loadedTable{Name: text.Name, Origin: text.Origin, Parent: text.Parent, Question: text.Inquiry.Question(""), Questions: text.Inquiry.Open}
	names := namespace{rowNumber: true, "rowid": true}
	for _, c := range columns {
		def := catalog.ColumnDef{Name: c.Name, Type: c.Type, Reading: sqlite.Clean, Comment: c.Hint.Origin, NotNull: c.Hint.Serial}
		def.Lossy = c.Type.Is(catalog.Float) && (c.Infinite || c.Declared.Is(catalog.Float) || c.Hint.Stated.Is(catalog.Float)) // it may hold NaN
		def.Inference = c.Inference
		def.Question = text.Inquiry.Question(c.Name)
		table.Columns = append(table.Columns, loadedColumn{
			ColumnDef: def, Stored: names.claim(c.Name), Found: c.Found, Earlier: c.Earlier, Widened: c.Widened(), Serial: c.Hint.Serial, Convention: c.Convention(),
		})
	}
	table.setKey(lookUp(s.Keys, text.Name))
	table.Indexes = chooseIndexes(table, lookUp(s.Indexes, text.Name), found.Rows)
	if err := d.create(ctx, table); err != nil {
		return nil, err
	}
	in.Progress.Enter("storing " + text.Name)
	rowsOf := &converter{columns: columns, table: table, samples: make([][]string, len(columns))}
	if err := d.fill(ctx, text, rowsOf); err != nil {
		return nil, err
	}
	for i, sample := range rowsOf.samples {
		table.Columns[i].Sample = catalog.NewSample(sample)
	}
	in.Progress.Enter("indexing " + text.Name)
	if err = d.index(ctx, table); isDuplicate(err) {
		err = d.findDuplicate(ctx, text, table, columns)
	}
	return table, err
}

// converter turns records into the values that SQLite stores.
type converter struct {
	columns []infer.Column
	table   *loadedTable
	rows    int
	samples [][]string
}

func (c *converter) appendRow(batch []driver.NamedValue, line int, cells []string) ([]driver.NamedValue, error) {
	c.rows++
	for i := range c.columns {
		col := &c.columns[i]
		stored, err := c.convert(i, cells[col.Position])
		switch {
		case err != nil:
			return nil, fault.At(line, "column %q: %v: mend the cell, list it under nulls, or change types", col.Name, err)
		case stored == nil && c.table.Columns[i].NotNull:
			return nil, fault.At(line, "column %q has no value, but is part of the key: mend the row, or change keys", col.Name)
		}
		batch = append(batch, driver.NamedValue{Ordinal: len(batch) + 1, Value: stored})
	}
	return batch, nil
}

func (c *converter) convert(i int, cell string) (driver.Value, error) {
	col, sampled := &c.columns[i], c.rows <= catalog.SampleRows
	if col.Type.Is(catalog.String) {
		if col.IsNull(cell) {
			return nil, nil
		}
		if sampled && col.Inference != catalog.FromNothing {
			c.samples[i] = append(c.samples[i], cell)
		}
		return cell, nil
	}
	if !sampled {
		if stored := col.PlainValue(cell); stored != nil && !col.IsNull(cell) {
			return stored, nil
		}
	}
	value, err := col.Value(cell)
	if value == nil || err != nil {
		return nil, err
	}
	if sampled {
		c.samples[i] = append(c.samples[i], string(value))
	}
	return sqlite.Store(col.Type, value), nil
}

// Bounds on one INSERT. Several rows in each spare the driver's cost for a call.
const (
	batchValues = 500
	batchBytes  = 1 << 20
)

// fill converts records on one core while SQLite stores them on another.
func (d *draft) fill(ctx context.Context, text *format.Table, rowsOf *converter) error {
	batches, spare := make(chan []driver.NamedValue, 2), make(chan []driver.NamedValue, 4)
	group, ctx := errgroup.WithContext(ctx)
	convert := func() error {
		defer close(batches)
		var batch []driver.NamedValue
		size := 0
		send := func() error {
			select {
			case batches <- batch:
			case <-ctx.Done():
				return ctx.Err()
			}
			batch, size = nil, 0
			if len(spare) > 0 {
				batch = <-spare
			}
			return nil
		}
		err := text.Each(ctx, func(line int, cells []string) (err error) {
			for _, cell := range cells {
				size += len(cell)
			}
			if batch, err = rowsOf.appendRow(batch, line, cells); err != nil || (len(batch) < batchValues && size < batchBytes) {
				return err
			}
			return send()
		})
		if err != nil || len(batch) == 0 {
			return err
		}
		return send()
	}
	insert := func() error {
		return fault.Storage(d.conn.Raw(func(conn any) error { return insertAll(conn.(driver.Conn), rowsOf.table, batches, spare) }))
	}
	group.Go(func() error { return panics.Catch(nil, "reading a file", convert) })
	group.Go(func() error { return panics.Catch(nil, "storing a file's rows", insert) })
	return group.Wait()
}

// insertAll goes to the driver itself, since database/sql would check and copy every value.
func insertAll(conn driver.Conn, table *loadedTable, batches <-chan []driver.NamedValue, spare chan<- []driver.NamedValue) (err error) {
	byRows := map[int]driver.Stmt{}
	defer func() {
		for _, insert := range byRows {
			err = errors.Join(err, insert.Close())
		}
	}()
	row := ",(?" + strings.Repeat(",?", len(table.Columns)-1) + ")"
	for batch := range batches {
		rows := len(batch) / len(table.Columns)
		if byRows[rows] == nil {
			insert, err := conn.Prepare(fmt.Sprintf("INSERT INTO main.%s VALUES %s", quote(table.Stored), strings.Repeat(row, rows)[1:]))
			if err != nil {
				return err
			}
			byRows[rows] = insert
		}
		if _, err := byRows[rows].(driver.StmtExecContext).ExecContext(context.Background(), batch); err != nil {
			return err
		}
		select {
		case spare <- batch[:0]:
		default:
		}
	}
	return nil
}
