package files

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"qis/catalog"
	"qis/internal/panics"
	"qis/sources/sqlite"
)

// rowNumber is the name under which SQLite numbers the rows of a table, from 1.
const rowNumber = "_rowid_"

// load reads a table twice: once for its types, and once for its values.
func (d *draft) load(ctx context.Context, in *input, text *textTable, previous *catalog.Schema) (*loadedTable, error) {
	s := in.settings
	if strings.Contains(text.name+strings.Join(text.header, ""), "\x00") {
		return nil, faultf(0, "the name of the table %q, or of one of its columns, holds a NUL character", text.name)
	}
	in.progress.enter("finding the types of " + text.name)
	found, err := infer(ctx, text, s, previous)
	if err != nil {
		return nil, err
	}
	s.Log.Debug("found the types", "file", in.file.name(), "table", text.name, "rows", found.rows)
	columns, table := found.columns, &loadedTable{Name: text.name, Origin: text.origin, Parent: text.parent, Warnings: found.warnings}
	names := namespace{rowNumber: true, "rowid": true}
	for _, c := range columns {
		def := catalog.ColumnDef{Name: c.name, Type: c.of, Reading: sqlite.Clean, Comment: c.hint.origin, NotNull: c.hint.serial}
		def.Lossy = c.declared.Is(catalog.Float) || c.hint.stated.Is(catalog.Float) // it may hold NaN
		table.Columns = append(table.Columns, loadedColumn{ColumnDef: def, Stored: names.claim(c.name), Found: c.found, Serial: c.hint.serial, Convention: c.convention()})
	}
	table.setKey(lookUp(s.Keys, text.name))
	table.Indexes = chooseIndexes(table, lookUp(s.Indexes, text.name), found.rows)
	if err := d.create(ctx, table); err != nil {
		return nil, err
	}
	in.progress.enter("storing " + text.name)
	rowsOf := &converter{columns: columns, table: table, samples: make([][]string, len(columns))}
	if err := d.fill(ctx, text, rowsOf); err != nil {
		return nil, err
	}
	for i, sample := range rowsOf.samples {
		table.Columns[i].Sample = catalog.NewSample(sample)
	}
	in.progress.enter("indexing " + text.name)
	if err = d.index(ctx, table); isDuplicate(err) {
		err = d.findDuplicate(ctx, text, table, columns)
	}
	return table, err
}

// converter turns records into the values that SQLite stores.
type converter struct {
	columns []column
	table   *loadedTable
	rows    int
	samples [][]string
}

func (c *converter) appendRow(batch []driver.NamedValue, line int, cells []string) ([]driver.NamedValue, error) {
	c.rows++
	for i := range c.columns {
		col := &c.columns[i]
		stored, err := c.convert(i, cells[col.position])
		switch {
		case err != nil:
			return nil, faultf(line, "column %q: %v: mend the cell, list it under nulls, or change types", col.name, err)
		case stored == nil && c.table.Columns[i].NotNull:
			return nil, faultf(line, "column %q has no value, but is part of the key: mend the row, or change keys", col.name)
		}
		batch = append(batch, driver.NamedValue{Ordinal: len(batch) + 1, Value: stored})
	}
	return batch, nil
}

func (c *converter) convert(i int, cell string) (driver.Value, error) {
	col, sampled := &c.columns[i], c.rows <= catalog.SampleRows
	if col.of.Is(catalog.String) {
		if col.settings.isNull(cell) {
			return nil, nil
		}
		if sampled {
			c.samples[i] = append(c.samples[i], cell)
		}
		return cell, nil
	}
	if !sampled {
		if stored := col.plainValue(cell); stored != nil && !col.settings.isNull(cell) {
			return stored, nil
		}
	}
	value, err := col.value(cell)
	if value == nil || err != nil {
		return nil, err
	}
	if sampled {
		c.samples[i] = append(c.samples[i], string(value))
	}
	return sqlite.Store(col.of, value), nil
}

// plainValue stores a plainly written number without going through its canonical text. It is nil for any other cell.
func (c *column) plainValue(cell string) driver.Value {
	switch {
	case c.of == catalog.Int.Type(), c.of == catalog.BigInt.Type():
		if n := len(cell); n > 0 && n < len("2147483647") && countDigits(cell) == n {
			return int64(digitsValue(cell))
		}
	case c.of == catalog.Float.Type():
		if n, ok := readNumber(cell, c.mark); ok {
			if f, err := strconv.ParseFloat(n.text, 64); err == nil {
				return f
			}
		}
	}
	return nil
}

// Bounds on one INSERT. Several rows in each spare the driver's cost for a call.
const (
	batchValues = 500
	batchBytes  = 1 << 20
)

// fill converts records on one core while SQLite stores them on another.
func (d *draft) fill(ctx context.Context, text *textTable, rowsOf *converter) error {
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
		err := text.each(ctx, func(line int, cells []string) (err error) {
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
		return storage(d.conn.Raw(func(conn any) error { return insertAll(conn.(driver.Conn), rowsOf.table, batches, spare) }))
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
