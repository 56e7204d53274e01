package lower

import (
	"cmp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/query"
)

// maxWrites bounds the statements of one mutation, which nested inserts and `_many` can multiply.
const maxWrites = 1000

// Write is one change to one table. A field of a mutation makes one or more.
type Write struct {
	query.Mutation
	// Field is the place of that field among those of Root.
	Field int
	// Shown is all that is read of the returned rows. It is nil for all but one write of a field.
	Shown *query.Object
}

// writes lowers a mutation that has a generated field.
func (l *lowerer) writes(fields []*selected) *query.Object {
	root := &query.Object{}
	for i, s := range fields {
		field := s.newField()
		switch target := l.api.Writes[s.Name]; {
		case s.Name == "__typename":
			field.Value = query.Literal(catalog.String.Type(), l.api.Mutation.Name)
		case target.Table == nil:
			l.fail(refuse(s.Position, "%s changes the catalog, which cannot share a transaction with a write to a source: send it in a request of its own", s.Name))
		default:
			l.writeField(target, s, i, &field)
		}
		root.Fields = append(root.Fields, field)
	}
	return root
}

func (l *lowerer) writeField(target schema.WriteRoot, s *selected, place int, field *query.Field) {
	r := l.call(target.Table, s)
	result := r.result(target, s, field)
	result.Field = place
	result.First = len(l.Writes)
	returning := query.Outputs(r.scan)

	argument := func(name string) input { return l.argument(s, name) }
	var own []*Write
	switch {
	case target.Kind == query.Invoke:
		own = append(own, r.newWrite(query.Invoke))
		l.addWrite(own[0])
	case target.Kind == query.Insert && target.Suffix == catalog.SuffixOne:
		own = append(own, r.insert([]newRow{{object: argument("object")}}, argument(schema.OnConflict)))
	case target.Kind == query.Insert:
		own = append(own, r.insert(newRows(argument("objects").items), argument(schema.OnConflict)))
	case target.Suffix == catalog.SuffixMany:
		for _, update := range argument("updates").items {
			own = append(own, r.change(target, update.member, update.at))
		}
		if own == nil && l.variables.placeholders {
			own = append(own, r.change(target, input{}.member, s.Position))
		}
	default:
		own = append(own, r.change(target, argument, s.Position))
	}
	if own == nil {
		*field = query.Field{Name: field.Name, Value: query.Literal(catalog.JSON.Type(), "[]")}
		return
	}

	own[0].Shown = result.Shown
	result.End = len(l.Writes)
	for i := result.First; i < result.End; i++ {
		l.Writes[i].Field = place
	}
	for _, w := range own {
		w.Returning = returning
		result.Own = append(result.Own, slices.Index(l.Writes, w))
	}
	l.Results = append(l.Results, result)
}

func (r *rows) newWrite(kind query.WriteKind) *Write {
	return &Write{Mutation: query.Mutation{Kind: kind, Table: r.scan}}
}

func (l *lowerer) addWrite(w *Write) {
	l.Writes = append(l.Writes, w)
	if len(l.Writes) == maxWrites+1 {
		l.fail(coded(query.LimitExceeded, nil, "the mutation needs more than %d writes: each of `updates` is one, as is each nested on_conflict", maxWrites))
	}
}

// change lowers an update or a delete.
func (r *rows) change(target schema.WriteRoot, argument func(name string) input, at *ast.Position) *Write {
	w := r.newWrite(target.Kind)
	r.addWrite(w)
	if target.Kind == query.Update {
		r.update(w, argument, at)
	}

	switch {
	case target.Suffix != catalog.SuffixByKey:
		w.Where = r.chosen(argument("where"))
		return w
	case target.Kind == query.Update:
		w.Where = r.withKey(argument("pk_columns").member)
	default:
		w.Where = r.withKey(argument)
	}
	w.MostReturned = 1 // a key that nothing enforces may have several rows
	return w
}

func (r *rows) update(w *Write, argument func(name string) input, at *ast.Position) {
	values := r.newValues(w, query.Update)
	values.addRow()
	values.give(argument("_set"))
	for _, edit := range query.Edits() {
		values.edit(edit, argument(string(edit)))
	}
	if len(w.Set) == 0 {
		r.failOfValue(refuse(cmp.Or(argument("_set").at, at), "_set gives no column a value"))
	}
}

// Reach is a selection that reads all that the writes touch, to show what they use.
func (l *Lowered) Reach(c *catalog.Catalog) *query.Object {
	root := &query.Object{}
	for _, w := range l.Writes {
		set := &query.Scan{Table: w.Table.Table}
		values := &query.Object{}
		read := func(id catalog.ID, as catalog.Type) {
			ref := l.Slots.New(as)
			set.Columns = append(set.Columns, query.ScanColumn{Ref: ref, Column: id})
			values.Fields = append(values.Fields, query.Field{Value: ref})
		}
		for _, column := range w.Set {
			read(column.Column, column.Of)
		}
		if w.Conflict != nil {
			_, table := c.Whole().Table(w.Table.Table)
			for _, id := range w.Conflict.Update {
				read(id, table.ColumnByID(id).Current().Type)
			}
		}

		chosen := &query.Nest{From: query.Where(w.Table, w.Where), Object: cmp.Or(w.Shown, &query.Object{})}
		root.Fields = append(root.Fields, query.Field{Nest: chosen})
		if set.Columns != nil {
			root.Fields = append(root.Fields, query.Field{Nest: &query.Nest{From: set, Object: values}})
		}
	}
	return root
}
