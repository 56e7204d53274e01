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
	Stamp  string
	Tables []*loadedTable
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
	Warnings       []string
}

type loadedColumn struct {
	catalog.ColumnDef
	Stored string
	Found  catalog.Kind
	Serial bool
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

// describe adds the tables to a schema, with their warnings and the sheets that cannot be served.
func (m manifest) describe(schema *catalog.Schema) {
	for _, name := range slices.Sorted(maps.Keys(m)) {
		file := m[name]
		schema.Problems = append(schema.Problems, file.Unread...)
		for _, table := range file.Tables {
			schema.Tables = append(schema.Tables, table.captured())
			place := name
			if len(file.Tables) > 1 {
				place = fmt.Sprintf("%s: table %q", name, table.Name)
			}
			for _, warning := range table.Warnings {
				schema.Warnings = append(schema.Warnings, place+": "+warning)
			}
		}
	}
}

func (t *loadedTable) captured() *catalog.CapturedTable {
	captured := &catalog.CapturedTable{}
	conventions := map[string]string{}
	captured.Name, captured.Comment, captured.Key = catalog.TableName{Name: t.Name}, t.Origin, slices.Clone(t.Key)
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

// typedFor reports whether loading the file again after previous would give the same types.
func (f *loadedFile) typedFor(previous *catalog.Schema, s *settings) bool {
	for _, table := range f.Tables {
		earlier, declared := typesIn(previous, table.Name), s.declaredTypes(table.Name, table.columnNames())
		for _, c := range table.Columns {
			if !c.Serial && s.reading.TypeOf(declared[c.Name], c.Found, earlier[c.Name]) != c.Type {
				return false
			}
		}
	}
	return true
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

// typesIn gives the types of a table's columns in a schema.
func typesIn(schema *catalog.Schema, name string) map[string]catalog.Type {
	types := map[string]catalog.Type{}
	if table := schema.Table(catalog.TableName{Name: name}); table != nil {
		for _, c := range table.Columns {
			types[c.Name] = c.Type
		}
	}
	return types
}
