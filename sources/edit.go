package sources

import (
	"slices"
	"time"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// editEach does an update that the source cannot compute: it reads and locks the rows, and writes each one's new values by its key.
func (t Transaction) editEach(write *query.Write, into *Written) error {
	each := *write
	each.Edits = nil
	key := write.Table.Key()
	if key == nil && t.RowID != nil {
		scan := *write.Table
		scan.Columns = append(slices.Clip(scan.Columns), *t.RowID)
		each.Table = &scan
		key = []query.Ref{t.RowID.Ref}
	}
	if key == nil {
		return Refuse(Unsupported, "%s has no primary key, by which to edit each row", write.Table.Def.Name)
	}
	found, err := t.Read(&each, write.Where, slices.Concat(write.Columns, key))
	if err != nil {
		return err
	}
	for _, column := range found.Unreadable {
		if column >= len(write.Columns) || write.Edits[column] != "" {
			return Refuse(ValueRefused, "a row holds a value that does not fit its column's type, so it cannot be edited")
		}
	}
	for _, row := range found.Rows {
		if err := t.editRow(&each, write, key, row, into); err != nil {
			return err
		}
	}
	return nil
}

// editRow takes the old values of a row, and then those of its key. It fills in each, to write them.
func (t Transaction) editRow(each, write *query.Write, key []query.Ref, row []scalar.Value, into *Written) (err error) {
	cells := slices.Clone(write.Rows[0])
	for i, edit := range write.Edits {
		if edit == "" {
			continue
		}
		cells[i].Value, err = edited(edit, write.Columns[i].Of, row[i], cells[i].Value)
		if err != nil {
			return Refuse(ValueRefused, "%v", err)
		}
	}
	conditions := make([]query.Expr, len(key))
	for i, part := range key {
		conditions[i] = query.Test(query.OpEq, part, constantOf(part.Of, row[len(cells)+i]))
	}
	each.Rows = [][]query.Cell{cells}
	each.Where = query.And(conditions...)
	before := into.Count
	if err := t.Write(each, into); err != nil {
		return err
	}
	if into.Count != before+1 {
		return Refuse(Unsupported, "the key of %s does not single out a row, so it cannot be edited", write.Table.Def.Name)
	}
	return nil
}

func constantOf(t catalog.Type, v scalar.Value) *query.Const {
	return &query.Const{Arg: query.Arg{Value: v}, Of: t}
}

func edited(edit query.Edit, column catalog.Type, old, operand scalar.Value) (scalar.Value, error) {
	if old == nil || operand == nil {
		return nil, nil
	}
	operandType, _ := edit.Operand(column)
	call := edit.Of(constantOf(column, old), constantOf(operandType, operand))
	values := query.Map(call.Args, func(arg query.Expr) scalar.Value { return arg.(*query.Const).Value })
	return call.Op.Operator().Compute(call, nil)(editing{}, values)
}

// editing is the query.Run of an edit, whose result is no longer than what the source and the request hold already.
type editing struct{}

func (editing) Started() time.Time                 { return time.Now() }
func (editing) CheckLength(int) error              { return nil }
func (editing) Unconvertible(string, catalog.Type) {}
func (editing) Drifted(string)                     {}
