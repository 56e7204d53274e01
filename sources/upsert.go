package sources

import (
	"slices"

	"qis/query"
)

// upsert does that of one row as a read, and then an insert or an update. So it acts on its own constraint alone,
// and a row that it may not see stops the insert as it would any other.
func (t Transaction) upsert(write *query.Write, into *Written) error {
	var found Written
	conflicts := conflicting(write)
	if conflicts != nil {
		var err error
		found, err = t.Read(write, query.And(conflicts, write.Conflict.Visible), nil)
		if err != nil {
			return err
		}
	}
	plain := *write
	plain.Conflict = nil
	plain.Where = nil
	switch {
	case found.Count == 0:
		return t.Write(&plain, into)
	case len(write.Conflict.Update) == 0:
		return nil
	}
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
