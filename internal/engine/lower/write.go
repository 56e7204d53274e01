package lower

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/query"
)

// Write is a generated field of a mutation.
type Write struct {
	query.Mutation
	// Field is its place among the fields of Root. Until Answer, its nests are from Table.
	Field int
	// Shown is all that is read of the returned rows.
	Shown *query.Object
	// order sorts the returned rows, where the source's own order may follow a hidden column.
	order []query.SortKey
}

// unknownCount stands for affected_rows.
var unknownCount = query.Null(catalog.Int.Type())

// Answer is the write's field, given how many rows it has changed, and those that it has returned.
func (w *Write) Answer(field query.Field, count query.Expr, rows query.Node) query.Field {
	field.Object = &query.Object{Fields: slices.Clone(field.Object.Fields)}
	for i := range field.Object.Fields {
		switch part := &field.Object.Fields[i]; {
		case part.Value == query.Expr(unknownCount):
			part.Value = count
		case part.Nest != nil:
			part.Nest = &query.Nest{From: sorted(rows, w.order), Object: part.Nest.Object}
		}
	}
	return field
}

// writes lowers a mutation that has a generated field.
func (l *lowerer) writes(schema *schema.Schema, fields []*selected) *query.Object {
	root := &query.Object{}
	for i, s := range fields {
		field := s.newField()
		switch target := schema.Writes[s.Name]; {
		case s.Name == "__typename":
			field.Value = query.Literal(catalog.String.Type(), schema.Mutation.Name)
		case target.Table == nil:
			l.fail(refuse(s.Position, "%s changes the catalog, which cannot share a transaction with a write to a source: send it in a request of its own", s.Name))
		default:
			write := l.write(target, s, &field)
			write.Field = i
			l.Writes = append(l.Writes, write)
		}
		root.Fields = append(root.Fields, field)
	}
	return root
}

func (l *lowerer) write(target schema.WriteRoot, s *selected, field *query.Field) *Write {
	r := l.read(target.Table.ID)
	w := &Write{Mutation: query.Mutation{Kind: target.Kind, Table: r.scan}, Shown: &query.Object{}}
	field.Object = l.object(s, func(child *selected, part *query.Field) {
		if child.Name == schema.AffectedRows {
			part.Value = unknownCount
			return
		}
		part.Nest = &query.Nest{From: r.scan, Object: r.row(child)}
		w.Shown.Fields = append(w.Shown.Fields, query.Field{Object: part.Nest.Object})
	})
	w.Returning = query.Outputs(r.scan)
	switch target.Kind {
	case query.Insert:
		r.assign(w, target, l.argument(s, "objects").items)
		return w
	case query.Update:
		set := l.argument(s, "_set")
		r.assign(w, target, []input{set})
		if len(w.Set) == 0 && !l.variables.placeholders {
			l.fail(refuse(set.at, "_set gives no column a value"))
		}
	}
	if r.table.ColumnsHidden {
		for _, column := range w.Returning {
			w.order = append(w.order, ByValue(column))
		}
	}
	where := l.argument(s, "where")
	l.choosing = !l.variables.placeholders
	w.Where, l.choosing = r.condition(where), false
	if !l.variables.placeholders {
		l.requireMeaning(where, w.Where)
	}
	return w
}

func (r *rows) assign(w *Write, target schema.WriteRoot, objects []input) {
	settable := &catalog.Table{Columns: target.Settable}
	places := map[string]int{}
	for _, object := range objects {
		row := make([]query.Expr, len(w.Set))
		for i, name := range object.names {
			if !object.items[i].given {
				continue
			}
			at, seen := places[name]
			if !seen {
				column, published := schema.ColumnField(settable, name)
				if schema.ColumnDeprecation(r.source, r.table, column, published.Type) != "" {
					r.deprecated(r.table.Published, name)
				}
				at, places[name] = len(w.Set), len(w.Set)
				w.Set = append(w.Set, query.Assigned{Column: column.ID, Of: published.Type})
				row = append(row, nil)
			}
			row[at] = r.operand(object.items[i], w.Set[at].Of)
		}
		w.Rows = append(w.Rows, row)
	}
	for i, row := range w.Rows {
		w.Rows[i] = append(row, make([]query.Expr, len(w.Set)-len(row))...)
	}
}

// requireMeaning refuses a `where` that would choose all rows, or more than were meant, through something left out.
func (l *lowerer) requireMeaning(where input, condition query.Expr) {
	if _, constant := foregone(condition); constant {
		l.fail(refuse(where.at, "`where` says nothing about the rows: give a condition, or to mean every row, test a key with _is_null: false"))
	}
	var visit func(in input)
	visit = func(in input) {
		for _, item := range in.items {
			if !item.given {
				l.fail(refuse(item.at, "`where` has a variable that was not given, and so would choose other rows than it names"))
			}
			visit(item)
		}
	}
	visit(where)
}

// requireContent refuses an empty part of a write's `where`, which is what JSON leaves of one whose value is undefined.
func (l *lowerer) requireContent(name string, part input) {
	if l.choosing && len(part.items) == 0 {
		l.fail(refuse(part.at, "`where` says nothing under %s: give a condition, or to mean any row, test a key with _is_null: false", name))
	}
}

// foregone gives the value of a condition that has one whatever the row, as its empty parts can make it.
func foregone(condition query.Expr) (value, constant bool) {
	switch condition := condition.(type) {
	case *query.Const:
		return condition.Value.IsTrue(), true
	case *query.Call:
		if condition.Op == query.OpNot {
			value, constant = foregone(condition.Args[0])
			return !value, constant
		}
		if condition.Op != query.OpAnd && condition.Op != query.OpOr {
			break
		}
		decisive, all := condition.Op == query.OpOr, true
		for _, part := range condition.Args {
			value, constant = foregone(part)
			if constant && value == decisive {
				return decisive, true
			}
			all = all && constant
		}
		return !decisive, all
	}
	return false, false
}

// Reach is a selection that reads all that the writes touch, to show what they use.
func (l *Lowered) Reach() *query.Object {
	root := &query.Object{}
	for _, w := range l.Writes {
		set := &query.Scan{Table: w.Table.Table}
		values := &query.Object{}
		for _, column := range w.Set {
			ref := l.Slots.New(column.Of)
			set.Columns = append(set.Columns, query.ScanColumn{Ref: ref, Column: column.Column})
			values.Fields = append(values.Fields, query.Field{Value: ref})
		}
		root.Fields = append(root.Fields,
			query.Field{Nest: &query.Nest{From: query.Where(w.Table, w.Where), Object: w.Shown}}, query.Field{Nest: &query.Nest{From: set, Object: values}})
	}
	return root
}
