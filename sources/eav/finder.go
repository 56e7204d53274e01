package eav

import (
	"encoding/json"
	"slices"
	"strings"

	"qis/catalog"
)

// finder looks up the tables and columns that options name. A name means the inner source's element
// of that name or, where the source proves a rename, the one that it last stood for.
// After a failure it gives stand-ins, so that err needs checking only once.
type finder struct {
	// tables are those found so far.
	tables []catalog.TableName
	inner
	// before and now hold the origins of what the names stand for.
	before, now map[string]string
	err         error
}

// foundTable is a table, with the name by which the options know it.
type foundTable struct {
	*catalog.CapturedTable
	given string
}

// finder recalls origins from the last look or, after a restart, from the first table of the previous capture whose own has a prefix.
func (b *builder) finder(prefix string) *finder {
	f := &finder{inner: b.inner, now: map[string]string{}}
	b.finders[prefix] = f
	if last := b.last.finders[prefix]; last != nil && last.captured.Epoch == b.captured.Epoch {
		f.before = last.now
		return f
	}
	for _, table := range b.previous.Tables {
		if b.previous.Epoch == b.schema.Epoch && strings.HasPrefix(table.Origin, originMark+prefix) && len(table.Columns) > 0 {
			_ = json.Unmarshal([]byte(table.Columns[0].Reading), &f.before)
			break
		}
	}
	return f
}

// memory is the origins in a form that the catalog keeps across restarts.
func (f *finder) memory() string {
	if len(f.now) == 0 || f.captured.Epoch == "" {
		return ""
	}
	text, _ := json.Marshal(f.now)
	return string(text)
}

func (f *finder) fail(err *fault) {
	if f.err == nil {
		f.err = err
	}
}

// pick is the index of the element that a name stands for, or -1. Case counts only where it must.
func (f *finder) pick(path, name string, names, origins []string) int {
	i := slices.Index(names, name)
	if origin := f.before[path]; i < 0 && origin != "" {
		i = slices.Index(origins, origin)
	}
	if alike := func(other string) bool { return strings.EqualFold(other, name) }; i < 0 {
		i = slices.IndexFunc(names, alike)
		if i >= 0 && slices.ContainsFunc(names[i+1:], alike) {
			i = -1
		}
	}
	if i >= 0 && origins[i] != "" {
		f.now[path] = origins[i]
	}
	return i
}

func (f *finder) table(name string) foundTable {
	var names, origins []string
	for _, table := range f.captured.Tables {
		names = append(names, table.Name.String())
		origins = append(origins, table.Origin)
	}
	if i := f.pick(name, name, names, origins); i >= 0 {
		f.tables = append(f.tables, f.captured.Tables[i].Name)
		return foundTable{f.captured.Tables[i], name}
	}
	if slices.ContainsFunc(f.captured.Problems, func(p catalog.Problem) bool { return strings.EqualFold(p.Table.String(), name) }) {
		f.fail(&fault{message: "the table " + name + " cannot be read", passing: true})
	}
	f.fail(faultf("there is no table %s; the tables are %s", name, listed(names)))
	return foundTable{&catalog.CapturedTable{}, name}
}

// column is nil for the name "", that of an option which is left out.
func (f *finder) column(table foundTable, name string) *column {
	if name == "" {
		return nil
	}
	var names, origins []string
	for _, def := range table.Columns {
		names = append(names, def.Name)
		origins = append(origins, def.Origin)
	}
	i := f.pick(table.given+"."+catalog.QuoteName(name), name, names, origins)
	switch {
	case i < 0:
		f.fail(faultf("%s has no column %s; its columns are %s", table.given, name, listed(names)))
		return &column{ColumnDef: &catalog.ColumnDef{}}
	case table.Columns[i].Type.List:
		f.fail(faultf("%s.%s holds lists, where single values are needed", table.given, name))
	}
	return f.inner.column(table.CapturedTable, &table.Columns[i])
}

func (f *finder) columns(table foundTable, names []string) []*column {
	columns := make([]*column, len(names))
	for i, name := range names {
		columns[i] = f.column(table, name)
	}
	return columns
}

func (f *finder) store(facts Facts) *store {
	table := f.table(facts.Table)
	s := &store{
		table: table.CapturedTable, entity: f.columns(table, facts.Entity), attribute: f.column(table, facts.Attribute),
		value: f.column(table, facts.Value), unit: f.column(table, facts.Unit), order: f.column(table, facts.Order),
	}
	s.unique = table.Unique(append(namesOf(s.entity), s.attribute.Name))
	return s
}

// match checks that the facts of a store can be joined with the key of their entities.
func (f *finder) match(s *store, entities foundTable, key []*column) {
	if len(key) != len(s.entity) {
		f.fail(faultf("the key of %s has %d columns, and entity names %d", entities.given, len(key), len(s.entity)))
		return
	}
	for i, c := range key {
		if theirs := s.entity[i]; c.Type != theirs.Type && (!c.Type.Integer() || !theirs.Type.Integer()) {
			f.fail(faultf("%s.%s is of type %s, and cannot name a row of %s, whose %s is of type %s",
				s.table.Name, theirs.Name, theirs.Type, entities.given, c.Name, c.Type))
		}
	}
}

func namesOf(columns []*column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

func listed(names []string) string {
	const most = 20
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return strings.Join(names[:most], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
