package sources

import (
	"context"
	"errors"
	"slices"

	"qis/query"
	"qis/query/scalar"
)

// Reader reads a source as some writes have left it, and is given their results.
// In ctx the connector's statements run within the transaction, and must do so one at a time.
type Reader func(ctx context.Context, written []Written)

type readersKey struct{}

// WithReaders gives the writes of a transaction their readers, by index. A write that needs none has nil.
// A Writer that cannot read within its transaction calls none of them.
func WithReaders(ctx context.Context, readers []Reader) context.Context {
	return context.WithValue(ctx, readersKey{}, readers)
}

// Transaction is a Writer's open transaction. What the source cannot do in one statement, it makes of several.
type Transaction struct {
	// Write does one write, whose cells are all values. It gets a Conflict only with Upserts, and Edits only where Computes says so.
	Write func(*query.Write, *Written) error
	// Read gives some columns of the rows of a write's table that meet a condition. Without Upserts, it must lock them and their gaps.
	Read func(write *query.Write, condition query.Expr, columns []query.Ref) (Written, error)
	// Lend calls read with a context in which statements run within the transaction. It fails if that has been lost meanwhile.
	Lend     func(read func(context.Context)) error
	Upserts  bool
	Computes func(*query.Write) bool
	// RowID, if it is set, is a column that tells apart the rows of a table with no key.
	RowID *query.ScanColumn
	// upserted has the stored key of each row that the write at hand has inserted or updated.
	upserted map[string]bool
}

// WriteEach does writes in order, each followed by its reader, up to the first that fails. It gives a *WriteError the index of that one.
func (t Transaction) WriteEach(ctx context.Context, writes []*query.Write) ([]Written, error) {
	readers, _ := ctx.Value(readersKey{}).([]Reader)
	written := make([]Written, len(writes))
	for i, write := range writes {
		t.upserted = map[string]bool{}
		write, err := withEarlierKeys(write, writes[:i], written)
		if err == nil {
			err = t.write(write, &written[i])
		}
		if err == nil && readers != nil && readers[i] != nil {
			err = t.Lend(func(ctx context.Context) { readers[i](ctx, written[:i+1]) })
		}
		if refusal, ok := errors.AsType[*WriteError](err); ok {
			refusal.Index = i
		}
		if err != nil {
			return nil, err
		}
	}
	return written, nil
}

// withEarlierKeys fills the cells that take their values from earlier writes. Those may come from anyone, so it checks them.
func withEarlierKeys(write *query.Write, earlier []*query.Write, written []Written) (*query.Write, error) {
	filled := *write
	filled.Rows = slices.Clone(write.Rows)
	for i, row := range write.Rows {
		for j, cell := range row {
			if cell.From == nil {
				continue
			}
			from := *cell.From
			if !from.Within(earlier) || !query.Alike(earlier[from.Write].Keys[from.Key].Of, write.Columns[j].Of) {
				return nil, Refuse(Unsupported, "a value is to come from a key that no earlier write gives")
			}
			if from.Written && slices.Contains(written[from.Write].Untouched, from.Row) {
				return nil, Refuse(ParentUntouched, "an upsert has left alone the row that this one came in")
			}
			key := written[from.Write].Keys[from.Row]
			if key == nil || key[from.Key] == nil {
				return nil, Refuse(ViolatesForeignKey, "the row that a nested one is to refer to has no key")
			}
			filled.Rows[i] = slices.Clone(filled.Rows[i])
			filled.Rows[i][j] = query.Cell{Value: key[from.Key]}
		}
	}
	return &filled, nil
}

func (t Transaction) write(write *query.Write, into *Written) error {
	switch {
	case repeatsRow(write):
		return errRepeatedRow()
	case len(write.Keys) > 0:
		return eachRow(write, func(row *query.Write) error { return t.insertKeyed(row, into) })
	case write.Conflict != nil && !t.Upserts:
		return eachRow(write, func(row *query.Write) error { return t.upsert(row, into) })
	case write.Edits != nil && !t.Computes(write):
		return t.editEach(write, into)
	}
	return t.Write(write, into)
}

func eachRow(write *query.Write, do func(*query.Write) error) error {
	for i := range write.Rows {
		row := *write
		row.Rows = write.Rows[i : i+1]
		if err := do(&row); err != nil {
			return err
		}
	}
	return nil
}

// insertKeyed inserts one row and notes its Keys. Those of an upsert that has left a row alone are that row's.
func (t Transaction) insertKeyed(write *query.Write, into *Written) error {
	wider := *write
	wider.Keys = nil
	wider.Returning = slices.Concat(write.Returning, write.Keys)
	var own Written
	if err := t.write(&wider, &own); err != nil {
		return err
	}
	into.Count += own.Count
	for _, column := range own.Unreadable {
		if column < len(write.Returning) {
			into.MarkUnreadable(column)
		}
	}
	if len(own.Rows) == 1 {
		into.Keys = append(into.Keys, own.Rows[0][len(write.Returning):])
		return into.Keep(write, own.Rows[0])
	}
	key, err := t.keyOfConflict(write)
	into.Untouched = append(into.Untouched, len(into.Keys))
	into.Keys = append(into.Keys, key)
	return err
}

// keyOfConflict is nil where no row that the write may see stands in the way of its own.
func (t Transaction) keyOfConflict(write *query.Write) ([]scalar.Value, error) {
	conflicts := conflicting(write)
	if conflicts == nil {
		return nil, nil
	}
	found, err := t.Read(write, query.And(conflicts, write.Conflict.Visible), write.Keys)
	if len(found.Rows) != 1 {
		return nil, err
	}
	return found.Rows[0], err
}
