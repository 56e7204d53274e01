// Package testkit loads files through the connector, for the tests of it and of its parts.
package testkit

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qis/sources/files"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// Write makes a file, and returns its path.
func Write(t testing.TB, folder, name, content string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Open makes a connector that is closed with the test.
func Open(t testing.TB, location string, options files.Options) *files.Connector {
	t.Helper()
	c, err := files.New(location, options)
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

// Capture fails the test if the files cannot be loaded.
func Capture(t testing.TB, c *files.Connector, previous *catalog.Schema) *catalog.Schema {
	t.Helper()
	schema, err := c.Capture(t.Context(), previous)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

// ScanOf reads all the columns of a table.
func ScanOf(t testing.TB, schema *catalog.Schema, name string) *query.Scan {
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

// Compile makes a statement for all the outputs of a tree.
func Compile(t testing.TB, c *files.Connector, schema *catalog.Schema, tree query.Node) sources.Statement {
	t.Helper()
	statement, err := c.Compile(tree, query.Outputs(tree), schema.Fingerprint)
	if err != nil {
		t.Fatal(err)
	}
	return statement
}

// RowSink takes rows as text, with ∅ for null.
type RowSink func(cells []string)

// Row implements sources.Sink.
func (sink RowSink) Row(values []scalar.Value) error {
	cells := make([]string, len(values))
	for i, value := range values {
		if cells[i] = string(value); value == nil {
			cells[i] = "∅"
		}
	}
	sink(cells)
	return nil
}

// Unreadable implements sources.Sink.
func (RowSink) Unreadable(int) { panic("a loaded copy has no unreadable cells") }

// RowsOf runs a statement that has no arguments.
func RowsOf(t testing.TB, statement sources.Statement) (rows [][]string) {
	t.Helper()
	if err := statement.Run(t.Context(), nil, RowSink(func(cells []string) { rows = append(rows, cells) })); err != nil {
		t.Fatal(err)
	}
	return rows
}

// Show writes a table as "id:Int|name:String / 1|Ann".
func Show(t testing.TB, c *files.Connector, schema *catalog.Schema, table string) string {
	t.Helper()
	scan := ScanOf(t, schema, table)
	var header []string
	for _, column := range scan.Columns {
		header = append(header, column.Def.Name+":"+column.Def.Type.String())
	}
	text := strings.Join(header, "|")
	for _, row := range RowsOf(t, Compile(t, c, schema, scan)) {
		text += " / " + strings.Join(row, "|")
	}
	return text
}

// Expect compares two values.
func Expect[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}

// ExpectError wants an error that holds each of the parts.
func ExpectError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error should mention %q, but is: %v", part, err)
		}
	}
}

// Zipped compresses with gzip.
func Zipped(t testing.TB, content string) string {
	t.Helper()
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	if _, err := writer.Write([]byte(content)); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return out.String()
}

// Loaded is Show for the table t of a new file.
func Loaded(t *testing.T, fileName, content string, options files.Options) string {
	t.Helper()
	c := Open(t, Write(t, t.TempDir(), fileName, content), options)
	return Show(t, c, Capture(t, c, nil), "t")
}

// Typed declares the type of a column of the table t.
func Typed(column string, kind catalog.Kind) files.Options {
	return files.Options{Types: map[string]catalog.Type{"t." + column: kind.Type()}}
}

// ShowAll writes each table on a line, after its name and its parent's.
func ShowAll(t testing.TB, c *files.Connector, schema *catalog.Schema) string {
	t.Helper()
	var lines []string
	for _, table := range schema.Tables {
		name := table.Name.Name
		for _, key := range table.ForeignKeys {
			name += " in " + key.Target.Name
		}
		lines = append(lines, name+" = "+Show(t, c, schema, table.Name.Name))
	}
	return strings.Join(lines, "\n")
}

// LoadedAll is ShowAll for a new file.
func LoadedAll(t *testing.T, fileName, content string, options files.Options) string {
	t.Helper()
	c := Open(t, Write(t, t.TempDir(), fileName, content), options)
	return ShowAll(t, c, Capture(t, c, nil))
}

// RefusalOf is the error from loading a new file.
func RefusalOf(t *testing.T, fileName, content string, options files.Options) error {
	t.Helper()
	_, err := Open(t, Write(t, t.TempDir(), fileName, content), options).Capture(t.Context(), nil)
	return err
}

// Asked lists the open questions of a schema, as "t.count:type".
func Asked(schema *catalog.Schema) string {
	var asked []string
	for _, open := range schema.Questions {
		asked = append(asked, open.Element()+":"+open.Topic)
	}
	return strings.Join(asked, " ")
}

// Case is a file whose tables are to be read in one way. Want is as ShowAll gives them, but needs no name for a lone table t.
type Case struct {
	Content, Want, Asked string
	Options              files.Options
	// Answered is the table after each answer to the first question.
	Answered map[string]string
}

// Check loads each case from a file of some name.
func Check(t *testing.T, fileName string, cases map[string]Case) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			connector := Open(t, Write(t, t.TempDir(), fileName, c.Content), c.Options)
			schema := Capture(t, connector, nil)
			Expect(t, strings.TrimPrefix(ShowAll(t, connector, schema), "t = "), c.Want)
			Expect(t, Asked(schema), c.Asked)
			Expect(t, len(schema.Problems), 0)
			for choice, want := range c.Answered {
				previous := *schema
				previous.Answers = []catalog.Answer{{Subject: schema.Questions[0].Subject, Choice: choice}}
				answered := Capture(t, connector, &previous)
				Expect(t, strings.TrimPrefix(ShowAll(t, connector, answered), "t = "), want)
				Expect(t, Asked(answered), "")
			}
		})
	}
}
