package sources

import (
	"slices"

	"qis/query"
	"qis/query/scalar"
)

// upsert does that of one row as a read, and then an insert or an update. So it acts on its own constraint alone,
// and a row that it may not see stops the insert as it would any other.
func (t Transaction) upsert(write *query.Write, into *Written) error {
	var found Written
	conflicts := conflicting(write)
	if conflicts != nil {
		var err error
		found, err = t.Read(write, query.And(conflicts, write.Conflict.Visible), write.Conflict.Columns)
		if err != nil {
			return err
		}
	}
	plain := *write
	plain.Conflict = nil
	plain.Where = nil
	switch {
	case found.Count == 0:
		t.upserted[identityOf(write.Conflict.Columns, conflictKey(write, 0))] = true
		return t.Write(&plain, into)
	case len(write.Conflict.Update) == 0:
		return nil
	}
	// Keys that are spelled differently may be one to the source.
	stored := identityOf(write.Conflict.Columns, found.Rows[0])
	if t.upserted[stored] {
		return errRepeatedRow()
	}
	t.upserted[stored] = true
	plain.Kind = query.Update
	plain.Where = query.And(conflicts, write.Where)
	plain.Columns = write.Conflict.Update
	plain.Rows = [][]query.Cell{query.Map(plain.Columns, func(column query.Ref) query.Cell { return cellOf(write, column) })}
	return t.Write(&plain, into)
}

// cellOf is what the one row of an insert gives a column.
func cellOf(write *query.Write, column query.Ref) query.Cell {
	if i := slices.Index(write.Columns, column); i >= 0 {
		return write.Rows[0][i]
	}
	return query.Cell{Default: true}
}

// conflicting is the condition for the row that the one row of an upsert would repeat.
// It is nil where a part of its key is null, or is left to the source.
func conflicting(write *query.Write) query.Expr {
	if write.Conflict == nil {
		return nil
	}
	var conditions []query.Expr
	for _, column := range write.Conflict.Columns {
		cell := cellOf(write, column)
		if cell.Value == nil {
			return nil
		}
		value := constantOf(column.Of, cell.Value)
		test := query.Test(query.OpEq, column, value)
		if def := write.Table.DefOf(column); def.Loose || def.ComparedAs != "" {
			test = query.Test(query.OpKeyEq, value, column)
			test.As = []query.Comparison{query.StoredComparison(def)}
		}
		conditions = append(conditions, test)
	}
	return query.And(conditions...)
}

// repeatsRow reports whether an upsert would update one row twice, so that one of its own would be lost.
func repeatsRow(write *query.Write) bool {
	if write.Conflict == nil || len(write.Conflict.Update) == 0 {
		return false
	}
	seen := map[string]bool{}
	for i := range write.Rows {
		identity := identityOf(write.Conflict.Columns, conflictKey(write, i))
		if seen[identity] && identity != "" {
			return true
		}
		seen[identity] = true
	}
	return false
}

func errRepeatedRow() error {
	return Refuse(RepeatedRow, "two rows have the same values in the constraint")
}

func conflictKey(write *query.Write, row int) []scalar.Value {
	one := query.Write{Columns: write.Columns, Rows: write.Rows[row:]}
	return query.Map(write.Conflict.Columns, func(column query.Ref) scalar.Value { return cellOf(&one, column).Value })
}

// identityOf is the same for equal keys, and empty for one with a null.
func identityOf(columns []query.Ref, key []scalar.Value) string {
	var identity []byte
	for i, value := range key {
		if value == nil {
			return ""
		}
		identity = scalar.AppendKey(identity, columns[i].Of, value)
	}
	return string(identity)
}
