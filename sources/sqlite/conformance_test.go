package sqlite

import (
	"context"
	"database/sql"
	"encoding/hex"
	"path/filepath"
	"strings"
	"testing"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources/sourcetest"
	"qis/sources/sqlgen"
)

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "a b#c%20.db") }

func execute(t *testing.T, path, statements string) {
	t.Helper()
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(statements); err != nil {
		t.Fatalf("%v\nin: %.500s", err, statements)
	}
}

// prepare captures a new file after running some SQL in it.
func prepare(t *testing.T, statements string) (*Connector, *sourcetest.Captured) {
	t.Helper()
	connector := New(newPath(t))
	t.Cleanup(func() { connector.Close() })
	execute(t, connector.path, statements)
	return connector, sourcetest.Capture(t, connector)
}

var declaredTypes = map[catalog.Kind]string{
	catalog.Int: "INTEGER", catalog.BigInt: "BIGINT", catalog.Decimal: "NUMERIC(30,3)", catalog.Float: "REAL",
	catalog.Boolean: "BOOLEAN", catalog.String: "TEXT COLLATE NOCASE", catalog.Date: "DATE", catalog.Time: "TIME",
	catalog.LocalDateTime: "DATETIME", catalog.DateTime: "TIMESTAMPTZ", catalog.Bytes: "BLOB", catalog.JSON: "JSON",
}

func storedLiteral(kind catalog.Kind, text string) string {
	switch stored := Store(kind.Type(), scalar.Text(text)).(type) {
	case int64:
		return string(scalar.Integer(stored))
	case float64:
		return strings.Replace(text, "Infinity", "9e999", 1)
	case []byte:
		return "x'" + hex.EncodeToString(stored) + "'"
	}
	return sourcetest.Quoted(text)
}

// ownersLiteral writes a whole Decimal as an integer: from text with a point, SQLite would round it to a real.
func ownersLiteral(kind catalog.Kind, text string) string {
	if kind == catalog.Decimal {
		return strings.TrimSuffix(text, ".000")
	}
	return storedLiteral(kind, text)
}

func TestConformance(t *testing.T) {
	open := func(t *testing.T) sourcetest.Source {
		path := newPath(t)
		return sourcetest.Source{
			Connector: New(path),
			Write: func(table sourcetest.Table) {
				execute(t, path, table.SQL(func(kind catalog.Kind) string { return declaredTypes[kind] }, ownersLiteral))
			},
			Drop:  func(name string) { execute(t, path, "DROP TABLE "+sqlgen.QuoteIdentifier(name)) },
			Lacks: []catalog.Kind{catalog.UUID},
		}
	}
	sourcetest.Run(t, open)
	sourcetest.RunWrites(t, open)
}

// described is a loaded file with the schema that its writer gives it.
type described struct {
	*Connector
	schema catalog.Schema
}

func (d *described) Capture(context.Context, *catalog.Schema) (*catalog.Schema, error) {
	return &d.schema, nil
}

func TestConformanceOfLoadedFile(t *testing.T) {
	sourcetest.RunReads(t, func(t *testing.T) sourcetest.Source {
		loaded := &described{Connector: NewLoaded(newPath(t))}
		return sourcetest.Source{Connector: loaded, Write: func(table sourcetest.Table) {
			execute(t, loaded.path, table.SQL(func(kind catalog.Kind) string { return ColumnType(kind.Type()) }, storedLiteral))
			captured := &catalog.CapturedTable{TableDef: catalog.TableDef{Name: catalog.TableName{Name: table.Name}}}
			for _, column := range table.Columns {
				captured.Columns = append(captured.Columns, catalog.ColumnDef{Name: column.Name, Type: column.Kind.Type(), Reading: Clean})
			}
			loaded.schema.Tables = append(loaded.schema.Tables, captured)
		}}
	})
}
