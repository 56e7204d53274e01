package versioning

import (
	"reflect"
	"slices"

	"qis/catalog"
)

// edit is one change to one source. Tables are copied when they are first written to, and
// nothing reaches the draft before commit. Tables and columns are only ever appended, so
// an index means the same element before and after.
type edit struct {
	draft  *Draft
	before *catalog.Source
	source *catalog.Source
}

func (d *Draft) edit(before *catalog.Source) *edit {
	source := *before
	source.Tables = slices.Clone(before.Tables)
	return &edit{draft: d, before: before, source: &source}
}

// editSource starts an edit of the source of a name, which is a new element if the draft has none.
func (d *Draft) editSource(name string) *edit {
	if i := d.sourceIndex(name); i >= 0 {
		return d.edit(d.sources[i])
	}
	return d.edit(&catalog.Source{Element: d.newElement(), Name: name})
}

// owns reports whether the table at an index is this edit's own copy.
func (e *edit) owns(i int) bool {
	return i >= len(e.before.Tables) || e.source.Tables[i] != e.before.Tables[i]
}

// table returns a table whose own fields, columns and relations may be written to.
// The slices inside those are still shared: replace them, and never write into them.
func (e *edit) table(i int) *catalog.Table {
	if !e.owns(i) {
		table := *e.source.Tables[i]
		table.Columns, table.Relations = cloneEach(table.Columns), cloneEach(table.Relations)
		e.source.Tables[i] = &table
	}
	return e.source.Tables[i]
}

func cloneEach[T any](items []*T) []*T {
	clones := slices.Clone(items)
	for i, item := range clones {
		clones[i] = new(*item)
	}
	return clones
}

// commit raises the version of all that changed, and puts the source into the draft.
func (e *edit) commit() {
	d, source := e.draft, e.source
	changed := false
	for i, table := range source.Tables {
		if !e.owns(i) {
			continue
		}
		if i < len(e.before.Tables) {
			if reflect.DeepEqual(e.before.Tables[i], table) {
				source.Tables[i] = e.before.Tables[i]
				continue
			}
			raiseVersions(e.before.Tables[i], table, d.stamp.Version)
		}
		changed = true
		source.Version = max(source.Version, table.Version)
	}
	if !reflect.DeepEqual(sourceEssence(*e.before), sourceEssence(*source)) {
		changed, source.Version = true, d.stamp.Version
	}
	// A view of tables by pattern must declare those that it cannot read.
	changed = changed || !slices.Equal(source.Unreadable, e.before.Unreadable) && !source.HoldsViews() && d.hasPatterns()
	i := d.sourceIndex(source.Name)
	d.changed = d.changed || changed || i < 0 || source.Epoch != e.before.Epoch
	switch {
	case i < 0:
		d.sources = append(d.sources, source)
	case changed || source.Epoch != e.before.Epoch || !slices.Equal(source.Unreadable, e.before.Unreadable):
		d.sources[i] = source
	}
}

func raiseVersions(before, after *catalog.Table, version int) {
	for i, column := range after.Columns {
		if i >= len(before.Columns) || !reflect.DeepEqual(columnEssence(*before.Columns[i]), columnEssence(*column)) {
			column.Version, after.Version = version, version
		}
	}
	if !reflect.DeepEqual(tableEssence(*before), tableEssence(*after)) {
		after.Version = version
	}
}

// The essence of an element leaves out its children, and the notes that a capture
// keeps for the next one. A change in those notes is no change of the element.

func sourceEssence(s catalog.Source) catalog.Source {
	s.Tables, s.Epoch, s.Unreadable = nil, "", nil
	return s
}

func tableEssence(t catalog.Table) catalog.Table {
	t.Columns, t.Def.Origin = nil, ""
	return t
}

func columnEssence(c catalog.Column) catalog.Column {
	c.Def.Origin, c.Def.Sample, c.Position = "", "", 0
	c.Def.Inference = ""
	c.Def.Enum = "" // it holds origins too, and a label that goes is in the Relabelings
	return c
}

// appended is append for a slice that an earlier version may share.
func appended[T any](items []T, item T) []T { return append(slices.Clip(items), item) }
