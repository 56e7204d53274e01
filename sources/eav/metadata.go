package eav

import (
	"context"
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// metadata is a table that describes classes or attributes.
type metadata struct {
	table *catalog.CapturedTable
	// columns are the id, the name and any others that decide how things are served. An optional one is nil.
	columns     []*column
	description *column
}

// metadataRow is a row of metadata, with "" for null. Its Cells are those of the columns.
type metadataRow struct {
	of          *metadata
	Cells       []string
	description string
}

func (r metadataRow) id() string { return r.Cells[0] }

func (r metadataRow) name() string { return strings.TrimSpace(r.Cells[1]) }

func (f *finder) metadata(names Names, more ...string) *metadata {
	table := f.table(names.Table)
	return &metadata{
		table:       table.CapturedTable,
		columns:     f.columns(table, append([]string{names.ID, names.Name}, more...)),
		description: f.column(table, names.Description),
	}
}

// scan reads those of the columns that there are.
func (m *metadata) scan() (*query.Scan, []query.Ref) {
	scan := &query.Scan{Def: &m.table.TableDef}
	present := slices.DeleteFunc(append(slices.Clone(m.columns), m.description), func(c *column) bool { return c == nil })
	return scan, readAll(&query.Slots{}, scan, present)
}

// row reads the values of a scan.
func (m *metadata) row(values []scalar.Value) metadataRow {
	row := metadataRow{of: m, Cells: make([]string, len(m.columns))}
	for i, c := range m.columns {
		if c != nil {
			row.Cells[i], values = string(values[0]), values[1:]
		}
	}
	if m.description != nil {
		row.description = string(values[0])
	}
	return row
}

// readMetadata gives the rows in the order of their ids, less those that lack an id or a name.
func (b *builder) readMetadata(ctx context.Context, m *metadata) ([]metadataRow, error) {
	var rows []metadataRow
	scan, columns := m.scan()
	err := b.each(ctx, scan, columns, func(values []scalar.Value) {
		if row := m.row(values); row.id() != "" {
			rows = append(rows, row)
		}
	})
	compare := scalar.Comparer(m.columns[0].Type)
	slices.SortFunc(rows, func(x, y metadataRow) int { return compare(scalar.Value(x.id()), scalar.Value(y.id())) })
	for i := 1; i < len(rows) && err == nil; i++ {
		if rows[i].id() == rows[i-1].id() {
			err = faultf("%s has two rows with the %s %s", m.table.Name, m.columns[0].Name, rows[i].id())
		}
	}
	return slices.DeleteFunc(rows, func(row metadataRow) bool {
		if row.name() == "" {
			b.problem("eav: the row %s of %s has no %s, and is not served", row.id(), m.table.Name, m.columns[1].Name)
		}
		return row.name() == ""
	}), err
}
