package sqlite

import (
	"errors"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"qis/catalog"
	"qis/sources"
)

var _ sources.Programmable = (*Connector)(nil)

// Serve implements sources.Programmable.
func (c *Connector) Serve(programs sources.Programs) error {
	if len(programs.Routines) > 0 {
		return errors.New("routines: SQLite has none")
	}
	c.natives = programs.Natives
	return nil
}

// addNatives describes each query, which runs nothing. A column that is an expression has no type, and so is text.
func (c capture) addNatives(natives []sources.Native, schema, previous *catalog.Schema) error {
	for _, native := range natives {
		statement, err := c.prepare("SELECT * FROM " + sources.FillParameters(native.SQL, func(string) string { return "NULL" }))
		if refused(err) {
			sources.ReportProgram(schema, previous, native.Table(), err)
			continue
		} else if err != nil {
			return err
		}
		table := &catalog.CapturedTable{TableDef: native.Def()}
		for i := range lib.Xsqlite3_column_count(c.tls, statement) {
			described := &column{}
			described.Name = libc.GoString(lib.Xsqlite3_column_name(c.tls, statement, i))
			described.Native = libc.GoString(lib.Xsqlite3_column_decltype(c.tls, statement, i))
			described.declared = declaredKind(described.Native, true)
			described.settle()
			if described.Type.Is(catalog.String) {
				described.Reading = readAsText
			}
			table.Columns = append(table.Columns, described.ColumnDef)
		}
		schema.Tables = append(schema.Tables, table)
	}
	return nil
}

// Called implements sqlgen.Calling.
func (dialect) Called(def *catalog.TableDef, args map[string]string) string {
	return sources.FillParameters(def.Routine.Reading, func(name string) string {
		// A Decimal is bound as text, which would compare as such with a computed number.
		if def.Input(name).Type.Is(catalog.Decimal) {
			return "CAST(" + args[name] + " AS NUMERIC)"
		}
		return args[name]
	})
}
