package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

func write(t testing.TB, folder, name, content string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t testing.TB, location string, options Options) *Connector {
	t.Helper()
	c, err := New(location, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return c
}

func capture(t testing.TB, c *Connector, previous *catalog.Schema) *catalog.Schema {
	t.Helper()
	schema, err := c.Capture(t.Context(), previous)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func scanOf(t testing.TB, schema *catalog.Schema, name string) *query.Scan {
	t.Helper()
	for _, table := range schema.Tables {
		if table.Name.Name != name {
			continue
		}
		scan, slots := &query.Scan{Def: &table.TableDef}, query.Slots{}
		for i := range table.Columns {
			scan.Columns = append(scan.Columns, query.ScanColumn{Ref: slots.New(table.Columns[i].Type), Def: &table.Columns[i]})
		}
		return scan
	}
	t.Fatalf("no table %q; problems: %v", name, schema.Problems)
	return nil
}

func compile(t testing.TB, c *Connector, schema *catalog.Schema, tree query.Node) sources.Statement {
	t.Helper()
	statement, err := c.Compile(tree, query.Outputs(tree), schema.Fingerprint)
	if err != nil {
		t.Fatal(err)
	}
	return statement
}

// rowSink takes rows as text, with ∅ for null.
type rowSink func(cells []string)

func (sink rowSink) Row(values []scalar.Value) error {
	cells := make([]string, len(values))
	for i, value := range values {
		if cells[i] = string(value); value == nil {
			cells[i] = "∅"
		}
	}
	sink(cells)
	return nil
}

func (rowSink) Unreadable(int) { panic("a loaded copy has no unreadable cells") }

func rowsOf(t testing.TB, statement sources.Statement) (rows [][]string) {
	t.Helper()
	if err := statement.Run(t.Context(), nil, rowSink(func(cells []string) { rows = append(rows, cells) })); err != nil {
		t.Fatal(err)
	}
	return rows
}

// show writes a table as "id:Int|name:String / 1|Ann".
func show(t testing.TB, c *Connector, schema *catalog.Schema, table string) string {
	t.Helper()
	scan := scanOf(t, schema, table)
	var header []string
	for _, column := range scan.Columns {
		header = append(header, column.Def.Name+":"+column.Def.Type.String())
	}
	text := strings.Join(header, "|")
	for _, row := range rowsOf(t, compile(t, c, schema, scan)) {
		text += " / " + strings.Join(row, "|")
	}
	return text
}

func expect[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}

func expectError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error should mention %q, but is: %v", part, err)
		}
	}
}
