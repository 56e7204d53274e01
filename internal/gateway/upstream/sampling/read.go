// Package sampling reads the rows that package evidence weighs, and keeps their samples fresh.
package sampling

import (
	"context"
	"errors"
	"slices"
	"time"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/versioning/evidence"
)

// A sample keeps a table's first rows and its last, since the newest may be the only ones with a value in a new column.
// More are read than kept, so that the kept ones are found again after others have come between.
const (
	keptFirst, keptLast = 96, 32
	readFirst, readLast = 256, 128
	// glanced is how many rows a quick look reads.
	glanced = 32
	// maxBytes ends a read of large values early.
	maxBytes = 4 << 20
	// readTimeout gives up on a table that is locked.
	readTimeout = 3 * time.Second
)

// reader reads rows of the tables that one capture found.
type reader struct {
	connector sources.Connector
	schema    *catalog.Schema
}

// canRead is false where even a few rows may cost a scan.
func (r reader) canRead(table *catalog.CapturedTable) bool {
	return !r.schema.Costly && !table.View && !table.IsCalled()
}

// rows reads a table for a sample. Each read has a limit, and goes by an index or by no order at all.
func (r reader) rows(ctx context.Context, table *catalog.CapturedTable) (*evidence.Rows, error) {
	first, whole, err := r.read(ctx, table, readFirst, false)
	if err != nil {
		return nil, err
	}
	rows := &evidence.Rows{Table: table, Values: first, Kept: min(len(first), keptFirst+keptLast), Whole: whole, At: time.Now()}
	if !table.KeyOrdered || len(first) <= rows.Kept {
		return rows, nil
	}
	rest := first[keptFirst:]
	var last [][]scalar.Value
	if whole {
		last, rest = rest, nil
		slices.Reverse(last)
	} else if last, _, err = r.read(ctx, table, readLast, true); err != nil {
		return nil, err
	}
	rows.Values = withoutRepeats(table, slices.Concat(first[:keptFirst], last, rest))
	rows.Kept = min(rows.Kept, len(rows.Values))
	return rows, nil
}

// glance reads enough rows to show a rescaling.
func (r reader) glance(ctx context.Context, table *catalog.CapturedTable) (*evidence.Rows, error) {
	if !table.KeyOrdered {
		return r.rows(ctx, table)
	}
	first, whole, err := r.read(ctx, table, glanced, false)
	return &evidence.Rows{Table: table, Values: first, Whole: whole, At: time.Now()}, err
}

// withoutRepeats drops the rows that both ends of a small table gave.
func withoutRepeats(table *catalog.CapturedTable, rows [][]scalar.Value) [][]scalar.Value {
	seen := map[string]bool{}
	return slices.DeleteFunc(rows, func(row []scalar.Value) bool {
		var key []byte
		for i, def := range table.Columns {
			if slices.Contains(table.Key, def.Name) {
				key = scalar.AppendKey(key, def.Type, row[i])
			}
		}
		repeated := seen[string(key)]
		seen[string(key)] = true
		return repeated
	})
}

// read gives a table's first rows, or its last from the end. whole says that it has no others.
func (r reader) read(ctx context.Context, table *catalog.CapturedTable, limit int, backward bool) (_ [][]scalar.Value, whole bool, _ error) {
	tree, columns := firstRows(table, limit, backward)
	statement, err := r.connector.Compile(tree, columns, r.schema.Fingerprint)
	if err != nil {
		return nil, false, err
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	sink := &collector{}
	err = statement.Run(ctx, nil, sink)
	if errors.Is(err, errEnough) {
		return sink.rows, false, nil
	}
	return sink.rows, len(sink.rows) < limit, err
}

func firstRows(table *catalog.CapturedTable, limit int, backward bool) (query.Node, []query.Ref) {
	slots := &query.Slots{}
	scan := &query.Scan{Def: &table.TableDef}
	byName := map[string]query.Ref{}
	var all []query.Ref
	var unread []query.Computed
	for i := range table.Columns {
		def := &table.Columns[i]
		ref := slots.New(def.Type)
		byName[def.Name] = ref
		all = append(all, ref)
		if def.Routine == (catalog.TableName{}) {
			scan.Columns = append(scan.Columns, query.ScanColumn{Ref: ref, Def: def})
		} else { // qis runs no routine unasked
			unread = append(unread, query.Computed{Ref: ref, Expr: query.Null(def.Type)})
		}
	}
	var tree query.Node = scan
	if table.KeyOrdered {
		sorted := &query.Sort{Input: scan}
		for _, name := range table.Key {
			sorted.Keys = append(sorted.Keys, query.SortKey{Expr: byName[name], Desc: backward, NullsFirst: backward})
		}
		tree = sorted
	}
	count := query.Literal(catalog.Int.Type(), string(scalar.Integer(int64(limit))))
	tree = &query.Limit{Input: tree, Count: count}
	if unread != nil {
		tree = &query.Project{Input: tree, Columns: unread}
	}
	return tree, all
}

var errEnough = errors.New("enough has been read")

type collector struct {
	rows  [][]scalar.Value
	bytes int
}

func (c *collector) Row(values []scalar.Value) error {
	row := make([]scalar.Value, len(values))
	for i, value := range values {
		row[i] = value.Clone()
		c.bytes += len(value)
	}
	c.rows = append(c.rows, row)
	if c.bytes > maxBytes {
		return errEnough
	}
	return nil
}

// Unreadable leaves the null in place, which is no evidence.
func (*collector) Unreadable(int) {}

// Notice lets a source server answer from a stale file.
func (*collector) Notice(query.Notice) {}
