package lower

import (
	"fmt"
	"slices"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/query"
)

// newRow is a row to insert.
type newRow struct {
	object input
	// references are its foreign keys to rows that are inserted with it.
	references []reference
}

type reference struct {
	column catalog.ID
	value  query.EarlierValue
}

func newRows(objects []input) []newRow {
	return query.Map(objects, func(object input) newRow { return newRow{object: object} })
}

// insert lowers one with all that is nested in it: first the rows that it refers to, then its own, then those that refer to it.
func (r *rows) insert(added []newRow, conflict input) *Write {
	settable := r.settable(query.Insert)
	ways := slices.DeleteFunc(schema.Ways(r.catalog, r.table), func(way schema.Way) bool {
		column, _ := schema.ColumnField(settable, way.Name)
		return column != nil
	})
	for _, way := range ways {
		if !way.First.Many {
			r.insertReferred(way, added)
		}
	}

	w := r.newWrite(query.Insert)
	r.addWrite(w)
	values := r.newValues(w, query.Insert)
	for _, row := range added {
		values.addRow()
		values.give(row.object)
		for _, key := range row.references {
			column := query.Assigned{Column: key.column, Of: settable.ColumnByID(key.column).Current().Type}
			values.put(fmt.Sprint(key.column, " by ", key.value.Write), column, key.value)
		}
	}
	if conflict.present() {
		r.upsert(w, conflict)
	}

	place := len(r.Writes) - 1
	for _, way := range ways {
		if way.First.Many {
			r.insertReferring(way, added, place)
		}
	}
	return w
}

// nestedInsert is rows for one write at the end of a way. parents has, for each, the index of the row that it came in.
type nestedInsert struct {
	rows     []newRow
	parents  []int
	conflict input
}

// nestedInserts gathers what some rows have under a way. All with no on_conflict share one write.
func (r *rows) nestedInserts(way schema.Way, parents []newRow) (inserts []*nestedInsert) {
	var plain *nestedInsert
	for i, parent := range parents {
		nested := parent.object.member(way.Name)
		objects := []input{nested.member("data")}
		if way.Many {
			objects = objects[0].items
		}
		if !nested.present() || len(objects) == 0 && !r.variables.placeholders {
			continue
		}

		into := plain
		if conflict := nested.member(schema.OnConflict); conflict.present() || plain == nil {
			into = &nestedInsert{conflict: conflict}
			inserts = append(inserts, into)
		}
		if !into.conflict.present() {
			plain = into
		}
		into.rows = append(into.rows, newRows(objects)...)
		into.parents = append(into.parents, slices.Repeat([]int{i}, len(objects))...)
	}
	return inserts
}

// insertReferred inserts the rows that some others are to refer to, and gives those their keys.
func (r *rows) insertReferred(way schema.Way, referring []newRow) {
	for _, nested := range r.nestedInserts(way, referring) {
		if r.err != nil {
			return
		}
		target := r.next(way.Name, way.First)
		place := slices.Index(r.Writes, target.insert(nested.rows, nested.conflict))
		for row, parent := range nested.parents {
			keys := target.references(place, row, way.First.TargetColumns, way.First.Columns)
			referring[parent].references = append(referring[parent].references, keys...)
		}
	}
}

// insertReferring inserts the rows that refer to those of the write at some place.
func (r *rows) insertReferring(way schema.Way, referred []newRow, place int) {
	for _, nested := range r.nestedInserts(way, referred) {
		if r.err != nil {
			return
		}
		for row, parent := range nested.parents {
			nested.rows[row].references = r.references(place, parent, way.First.Columns, way.First.TargetColumns)
		}
		r.next(way.Name, way.First).insert(nested.rows, nested.conflict)
	}
}

// references has a write of the table keep a row's key, and gives that to the columns of a foreign key.
func (r *rows) references(place, row int, key, foreign []catalog.ID) (references []reference) {
	w := r.Writes[place]
	for i, id := range key {
		column := r.column(id, r.table.ColumnByID(id).Current().Type)
		w.Keys = query.AddRefs(w.Keys, column)
		earlier := query.Earlier{Write: place, Row: row, Key: slices.Index(w.Keys, column)}
		references = append(references, reference{foreign[i], query.EarlierValue{Earlier: earlier, Of: column.Of}})
	}
	return references
}

// upsert lowers on_conflict.
func (r *rows) upsert(w *Write, conflict input) {
	i := slices.IndexFunc(r.table.Arbiters, func(a catalog.Arbiter) bool { return a.Name == conflict.member("constraint").word })
	if i < 0 {
		return // it is a placeholder
	}
	r.scan.Unique = r.table.Arbiters[i].Columns
	w.Conflict = &query.OnConflict{}

	updatable := r.newValues(w, query.Update)
	for _, item := range conflict.member("update_columns").items {
		column, _ := updatable.assigned(r.fieldOfEnum(updatable.settable, item.word))
		w.Conflict.Update = query.AppendNew(w.Conflict.Update, column.Column)
	}
	if where := conflict.member("where"); where.present() {
		r.requireGiven(where)
		w.Where = r.condition(where)
	}
}
