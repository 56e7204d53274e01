package files

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"qis/catalog"
	"qis/sources/files/format"
	"qis/sources/files/infer"
)

// manifest describes what a loaded copy holds, by file name. It is kept in the copy.
type manifest map[string]*loadedFile

type loadedFile struct {
	Stamp string
	// Answers are all that the source had when it was loaded.
	Answers []catalog.Answer
	Tables  []*loadedTable
	// Unread has the sheets that cannot be served.
	Unread []catalog.Problem
}

// loadedTable is a table of a copy. SQLite ignores case and reserves some names, so Stored may differ from Name.
type loadedTable struct {
	Name, Stored string
	// Origin is where the table lies in its file, and Parent the table that it is nested in.
	Origin, Parent string
	Columns        []loadedColumn
	Key            []string
	Indexes        [][]string
	// Question is that of the table itself. Questions has those of its columns too.
	Question  catalog.Question
	Questions []catalog.OpenQuestion
}

type loadedColumn struct {
	catalog.ColumnDef
	Stored string
	Found  catalog.Kind
	// Earlier is the type that it had to keep, and Widened says that this made a difference.
	Earlier catalog.Type `json:",omitzero"`
	Widened bool
	Serial  bool
	// Convention is for catalog.CapturedTable.Conventions.
	Convention string `json:",omitempty"`
}

func (m manifest) table(name string) *loadedTable {
	for _, file := range m {
		for _, table := range file.Tables {
			if table.Name == name {
				return table
			}
		}
	}
	return nil
}

// describe adds the tables to a schema, with their questions and the sheets that cannot be served.
func (m manifest) describe(schema *catalog.Schema) {
	for _, name := range slices.Sorted(maps.Keys(m)) {
		file := m[name]
		schema.Problems = append(schema.Problems, file.Unread...)
		for _, table := range file.Tables {
			schema.Tables = append(schema.Tables, table.captured())
			schema.Questions = append(schema.Questions, table.Questions...)
		}
	}
}

func (t *loadedTable) captured() *catalog.CapturedTable {
	captured := &catalog.CapturedTable{}
	conventions := map[string]string{}
	captured.Name, captured.Comment, captured.Key = catalog.TableName{Name: t.Name}, t.Origin, slices.Clone(t.Key)
	captured.Question = t.Question
	for _, c := range t.Columns {
		captured.Columns = append(captured.Columns, c.ColumnDef)
		if c.Convention != "" {
			conventions[c.Name] = c.Convention
		}
	}
	if len(conventions) > 0 {
		captured.Conventions = conventions
		captured.Revision = fmt.Sprint(conventions)
	}
	if t.numbered() && !captured.Unique([]string{format.RowColumn}) {
		captured.Uniques = [][]string{{format.RowColumn}}
	}
	if t.Parent != "" {
		captured.ForeignKeys = []catalog.ForeignKey{{
			Columns: []string{format.ParentColumn}, Target: catalog.TableName{Name: t.Parent}, TargetColumns: []string{format.RowColumn}, Enforced: true,
		}}
	}
	return captured
}

// numbered reports whether qis has added the column of row numbers.
func (t *loadedTable) numbered() bool { return t.Columns[0].Serial }

// readAsFor reports whether loading the file again after previous would give the same tables.
func (f *loadedFile) readAsFor(previous *catalog.Schema) bool {
	for _, table := range f.Tables {
		if !slices.Equal(answersOf(f.Answers, table.Name), answersOf(previous.Answers, table.Name)) {
			return false
		}
		known := infer.Known{Earlier: columnsIn(previous, table.Name)}
		for _, c := range table.Columns {
			kept := known.Kept(c.Name)
			if !c.Serial && kept != c.Earlier && kept != c.Type && (kept.Kind != 0 || c.Widened) {
				return false
			}
		}
	}
	return true
}

func answersOf(answers []catalog.Answer, table string) []catalog.Answer {
	return slices.DeleteFunc(slices.Clone(answers), func(a catalog.Answer) bool { return a.Table.Name != table })
}

func (t *loadedTable) columnNames() []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}

func (t *loadedTable) column(name string) *loadedColumn {
	if i := t.position(name); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

func (t *loadedTable) position(name string) int {
	return slices.IndexFunc(t.Columns, func(c loadedColumn) bool { return c.Name == name })
}

func (t *loadedTable) storedNames(names []string) []string {
	stored := slices.Clone(names)
	for i, name := range names {
		if c := t.column(name); c != nil {
			stored[i] = c.Stored
		}
	}
	return stored
}

// namespace hands out names that SQLite tells apart.
type namespace map[string]bool

func (n namespace) claim(wanted string) string {
	name := infer.Numbered(wanted, func(name string) bool { return n[strings.ToLower(name)] })
	n[strings.ToLower(name)] = true
	return name
}

// reportUnmatched reports the options that name nothing, unless a file that could not be read may hold it.
func (s *settings) reportUnmatched(m manifest, schema *catalog.Schema) {
	known := schema.Problems
	tables := map[string]*loadedTable{}
	for _, file := range m {
		for _, table := range file.Tables {
			tables[table.Name] = table
		}
	}
	check := func(option, name string, columns []string) {
		table := lookUp(tables, name)
		if table == nil && !slices.ContainsFunc(known, func(p catalog.Problem) bool { return strings.EqualFold(p.Table.Name, name) }) {
			schema.Report(catalog.TableName{}, "%s: there is no table %q: the tables are %s", option, name, format.Listed(slices.Sorted(maps.Keys(tables))))
		}
		for _, column := range columns {
			if table != nil && table.resolve([]string{column}) == nil {
				schema.Report(catalog.TableName{}, "%s: table %q has no column %q", option, name, column)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Keys)) {
		check("keys", name, s.Keys[name])
	}
	for _, name := range slices.Sorted(maps.Keys(s.types)) {
		check("types", name, slices.Sorted(maps.Keys(s.types[name])))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Tables)) {
		check("tables", name, nil)
	}
}

// columnsIn gives a table's columns in a schema, by their names.
func columnsIn(schema *catalog.Schema, name string) map[string]catalog.ColumnDef {
	columns := map[string]catalog.ColumnDef{}
	if table := schema.Table(catalog.TableName{Name: name}); table != nil {
		for _, c := range table.Columns {
			columns[c.Name] = c
		}
	}
	return columns
}
