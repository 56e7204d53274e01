package lower

import (
	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/query"
)

// values fills the Set and the Rows of a write.
type values struct {
	*rows
	write *Write
	// settable has the columns that the role may set, of which the table may lack some.
	settable *catalog.Table
	// places has the index in Set of each name that has been given a value.
	places map[string]int
}

func (r *rows) newValues(w *Write, kind query.WriteKind) *values {
	return &values{rows: r, write: w, settable: r.settable(kind), places: map[string]int{}}
}

func (r *rows) settable(kind query.WriteKind) *catalog.Table {
	columns, _ := r.api.Rights(r.table.ID, kind)
	return &catalog.Table{Columns: columns}
}

func (v *values) addRow() {
	v.write.Rows = append(v.write.Rows, make([]query.Expr, len(v.write.Set)))
}

// put gives the last row a value. A column may come under several names: package access refuses a row that has two of them.
func (v *values) put(name string, column query.Assigned, value query.Expr) {
	w := v.write
	at, seen := v.places[name]
	if !seen {
		at = len(w.Set)
		v.places[name] = at
		w.Set = append(w.Set, column)
		for i := range w.Rows {
			w.Rows[i] = append(w.Rows[i], nil)
		}
	}
	w.Rows[len(w.Rows)-1][at] = value
}

// assigned is the column behind an input field. It is false for a relation.
func (v *values) assigned(name string) (query.Assigned, bool) {
	column, published := schema.ColumnField(v.settable, name)
	if column == nil {
		return query.Assigned{}, false
	}
	if _, seen := v.places[name]; !seen && schema.ColumnDeprecation(v.source, v.table, column, published.Type) != "" {
		v.deprecated(v.table.Published, name)
	}
	return query.Assigned{Column: column.ID, Of: published.Type}, true
}

// give sets the columns that an object has.
func (v *values) give(object input) {
	for i, name := range object.names {
		if column, isColumn := v.assigned(name); isColumn && object.items[i].given {
			v.put(name, column, v.operand(object.items[i], column.Of))
		}
	}
}

// edit changes the columns that an argument such as _inc has.
func (v *values) edit(edit query.Edit, object input) {
	for i, name := range object.names {
		column, _ := v.assigned(name)
		column.Edit = edit
		t, _ := edit.Operand(column.Of)
		switch operand := object.items[i]; {
		case operand.null:
			v.fail(refuse(operand.at, "%s: %s cannot take null, which would erase the value; to do that, use _set", name, edit))
		case operand.given:
			v.put(string(edit)+" "+name, column, v.operand(operand, t))
		}
	}
}
