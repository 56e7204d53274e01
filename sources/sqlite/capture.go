package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"

	"qis/catalog"
	"qis/sources/sqlgen"
)

// viewSurveyRows bounds the look at a view, which may be costly, until a read has outgrown a type.
const viewSurveyRows = 10_000

// listedTable is a row of PRAGMA table_list.
type listedTable struct {
	name                            string
	view, rowid, strict, searchable bool
}

type capture struct {
	*session
	previous map[string]*catalog.CapturedTable
	thorough bool
	utf16    bool
}

// Capture implements sources.Connector.
func (c *Connector) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	schema := &catalog.Schema{}
	err := c.read(ctx, func(s *session) error {
		outgrown := c.outgrown.Load()
		schema.Fingerprint = fingerprintOf(s.state, outgrown)
		capture := capture{session: s, previous: map[string]*catalog.CapturedTable{}, thorough: outgrown > 0}
		if previous != nil {
			for _, table := range previous.Tables {
				capture.previous[table.Name.Name] = table
			}
		}
		if s.file.Size() == 0 && len(capture.previous) > 0 {
			return c.unavailable(errors.New("it is empty, as if it were being rewritten"))
		}
		err := s.each("SELECT encoding <> 'UTF-8' FROM pragma_encoding", nil, func(r row) error {
			capture.utf16 = r.flag(0)
			return nil
		})
		if err != nil {
			return err
		}
		c.utf16.Store(capture.utf16)
		if err := capture.tables(schema); err != nil {
			return err
		}
		return capture.addNatives(c.natives, schema, previous)
	})
	if err != nil {
		return nil, err
	}
	return schema, nil
}

func (r row) string(column int) string { return string(r.cell(column).text()) }

func (r row) flag(column int) bool { return r.cell(column).integer() != 0 }

func (c capture) tables(schema *catalog.Schema) error {
	const list = `SELECT name, type = 'view', type = 'table' AND NOT wr, strict,
		name IN (SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE%USING%fts5%') FROM pragma_table_list
		WHERE schema = 'main' AND type <> 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`
	var listed []listedTable
	err := c.each(list, nil, func(r row) error {
		listed = append(listed, listedTable{r.string(0), r.flag(1), r.flag(2), r.flag(3), r.flag(4)})
		return nil
	})
	if err != nil {
		return err
	}
	revisions, err := c.revisions()
	if err != nil {
		return err
	}
	for _, entry := range listed {
		switch table, err := c.table(entry); {
		case refused(err):
			name := catalog.TableName{Name: entry.name}
			schema.Report(name, "%s cannot be read: %v", name, err)
		case err != nil:
			return err
		default:
			table.Revision = revisions[entry.name]
			schema.Tables = append(schema.Tables, table)
		}
	}
	return c.foreignKeys(schema.Tables)
}

func (c capture) table(entry listedTable) (*catalog.CapturedTable, error) {
	table := &catalog.CapturedTable{TableDef: catalog.TableDef{Name: catalog.TableName{Name: entry.name}, View: entry.view}}
	keyIndexed, err := c.keys(&table.TableDef)
	if err != nil {
		return nil, err
	}
	// Only the rowid is a primary key with no index.
	rowidKey := entry.rowid && len(table.Key) == 1 && !keyIndexed
	columns, err := c.columns(entry, rowidKey)
	if err != nil {
		return nil, err
	}
	if err := c.sample(entry, columns); err != nil {
		return nil, err
	}
	if err := c.survey(entry, columns); err != nil {
		return nil, err
	}
	for _, column := range columns {
		column.settle()
		column.Comparison = column.comparison(c.utf16)
		if entry.searchable && column.Type.Is(catalog.String) {
			column.Search = searchIndexed
			table.Searched = append(table.Searched, column.Name)
			table.RanksByAllRows = true
		}
		table.Columns = append(table.Columns, column.ColumnDef)
	}
	table.KeyOrdered = rowidKey
	if keyIndexed {
		table.KeyOrdered, err = c.keyOrdered(table)
	}
	return table, err
}

func (c capture) columns(entry listedTable, rowidKey bool) (columns []*column, err error) {
	const list = `SELECT name, type, "notnull", pk, hidden FROM pragma_table_xinfo(?1) WHERE hidden <> 1 ORDER BY cid`
	err = c.each(list, []driver.Value{entry.name}, func(r row) error {
		isRowid, generated := rowidKey && r.flag(3), r.flag(4)
		column := &column{
			ColumnDef: catalog.ColumnDef{Name: r.string(0), Native: r.string(1), NotNull: r.flag(2) || isRowid, Generated: generated},
			enforced:  isRowid || (entry.strict && !generated),
		}
		column.declared = declaredKind(column.Native, entry.view)
		column.collation = c.collation(entry.name, column.Name)
		if before := c.previous[entry.name]; before != nil {
			column.previous = before.Column(column.Name)
		}
		columns = append(columns, column)
		return nil
	})
	return columns, err
}

// cells visits the given columns of a table's first rows, or of all if rows is negative.
func (c capture) cells(table string, columns []*column, rows int64, visit func(column int, c cell)) error {
	if len(columns) == 0 {
		return nil
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = sqlgen.QuoteIdentifier(column.Name)
	}
	sql := "SELECT " + strings.Join(names, ", ") + " FROM " + sqlgen.QuoteIdentifier(table) + " NOT INDEXED LIMIT ?1"
	return c.each(sql, []driver.Value{rows}, func(r row) error {
		for i := range columns {
			visit(i, r.cell(i))
		}
		return nil
	})
}

func (c capture) sample(entry listedTable, columns []*column) error {
	values := make([][]string, len(columns))
	err := c.cells(entry.name, columns, catalog.SampleRows, func(i int, c cell) {
		if c.class() != classNull {
			values[i] = append(values[i], string(c.text()))
		}
	})
	for i, column := range columns {
		column.Sample = catalog.NewSample(values[i])
	}
	return err
}

// survey finds what the columns hold, for those whose type depends on it.
func (c capture) survey(entry listedTable, columns []*column) error {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return !c.dependsOnValues() })
	rows := int64(-1)
	if entry.view && !c.thorough {
		rows = viewSurveyRows
	}
	return c.cells(entry.name, columns, rows, func(i int, c cell) { columns[i].found |= contentsOf(c) })
}
