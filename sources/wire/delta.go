package wire

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"qis/catalog"
)

// Delta turns one Schema into another. What it leaves out is unchanged.
type Delta struct {
	About    *About                   `json:"about,omitempty"`
	Tables   []TableDelta             `json:"tables,omitempty"`
	Dropped  []catalog.ID             `json:"dropped,omitempty"`
	Mappings *Splice[catalog.Mapping] `json:"mappings,omitempty"`
}

// TableDelta changes the table of an ID, or adds it.
type TableDelta struct {
	ID      catalog.ID      `json:"id"`
	Heading *Heading        `json:"heading,omitempty"`
	Columns *Splice[Column] `json:"columns,omitempty"`
}

// Splice takes some items out of a list at an index, and puts others in their place.
type Splice[T any] struct {
	At     int `json:"at"`
	Remove int `json:"remove,omitempty"`
	Insert []T `json:"insert,omitempty"`
}

// spliceOf is nil for equal lists.
func spliceOf[T any](from, to []T) *Splice[T] {
	at := 0
	for len(from) > 0 && len(to) > 0 && reflect.DeepEqual(&from[0], &to[0]) {
		from, to, at = from[1:], to[1:], at+1
	}
	for len(from) > 0 && len(to) > 0 && reflect.DeepEqual(&from[len(from)-1], &to[len(to)-1]) {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	if len(from)+len(to) == 0 {
		return nil
	}
	return &Splice[T]{at, len(from), to}
}

// apply leaves alone a list that the splice does not fit.
func (s *Splice[T]) apply(items []T) []T {
	if s == nil || s.At < 0 || s.Remove < 0 || s.Remove > len(items)-s.At {
		return items
	}
	return slices.Concat(items[:s.At], s.Insert, items[s.At+s.Remove:])
}

func changed[T any](from, to *T) *T {
	if reflect.DeepEqual(from, to) {
		return nil
	}
	return to
}

func byID(tables []*Table) map[catalog.ID]*Table {
	index := make(map[catalog.ID]*Table, len(tables))
	for _, table := range tables {
		index[table.ID] = table
	}
	return index
}

// Diff is the Delta from one schema to another.
func Diff(from, to *Schema) *Delta {
	delta, left := &Delta{About: changed(&from.About, &to.About), Mappings: spliceOf(from.Mappings, to.Mappings)}, byID(from.Tables)
	for _, table := range to.Tables {
		old := cmp.Or(left[table.ID], &Table{})
		delete(left, table.ID)
		if change := (TableDelta{table.ID, changed(&old.Heading, &table.Heading), spliceOf(old.Columns, table.Columns)}); change != (TableDelta{ID: table.ID}) {
			delta.Tables = append(delta.Tables, change)
		}
	}
	delta.Dropped = slices.Sorted(maps.Keys(left))
	return delta
}

// Apply makes the schema that follows from. Its Version shows whether the delta was meant for that.
func (d *Delta) Apply(from *Schema) *Schema {
	tables := byID(from.Tables)
	for _, id := range d.Dropped {
		delete(tables, id)
	}
	for _, change := range d.Tables {
		old := cmp.Or(tables[change.ID], &Table{})
		tables[change.ID] = &Table{change.ID, *cmp.Or(change.Heading, &old.Heading), change.Columns.apply(old.Columns)}
	}
	return &Schema{
		About:    *cmp.Or(d.About, &from.About),
		Tables:   slices.SortedFunc(maps.Values(tables), func(a, b *Table) int { return cmp.Compare(a.ID, b.ID) }),
		Mappings: d.Mappings.apply(from.Mappings),
	}
}
