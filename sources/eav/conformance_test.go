package eav

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"qis/catalog"
	"qis/internal/testkit/pgtest"
	"qis/sources"
	"qis/sources/postgres"
	"qis/sources/sourcetest"
	"qis/sources/sqlite"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// engine is an empty database.
type engine struct {
	connector sources.Connector
	exec      func(statements string)
	types     map[catalog.Kind]string
	literal   func(catalog.Kind, string) string
}

func newPostgres(t *testing.T) engine {
	db := pgtest.New(t)
	connector, err := postgres.New(db.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	return engine{
		connector: connector, exec: func(statements string) { db.Exec(t, statements) },
		literal: func(_ catalog.Kind, text string) string { return sourcetest.Quoted(text) },
		types: map[catalog.Kind]string{
			catalog.Int: "int", catalog.BigInt: "bigint", catalog.Decimal: "numeric(30,3)", catalog.Float: "float8",
			catalog.Boolean: "bool", catalog.String: "text", catalog.Date: "date", catalog.Time: "time", catalog.UUID: "uuid",
			catalog.LocalDateTime: "timestamp", catalog.DateTime: "timestamptz", catalog.Bytes: "bytea", catalog.JSON: "jsonb",
		},
	}
}

func newSQLite(t *testing.T) engine {
	path := filepath.Join(t.TempDir(), "facts.db")
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return engine{
		connector: sqlite.New(path),
		exec: func(statements string) {
			if _, err := db.Exec(statements); err != nil {
				t.Fatalf("%v\nin: %.500s", err, statements)
			}
		},
		literal: func(kind catalog.Kind, text string) string {
			switch kind {
			case catalog.Float:
				return strings.Replace(text, "Infinity", "9e999", 1)
			case catalog.Decimal:
				return strings.TrimSuffix(text, ".000")
			case catalog.Bytes:
				return "x'" + text[2:] + "'"
			case catalog.Boolean:
				return fmt.Sprint(text == "t")
			}
			return sourcetest.Quoted(text)
		},
		types: map[catalog.Kind]string{
			catalog.Int: "INTEGER", catalog.BigInt: "BIGINT", catalog.Decimal: "NUMERIC(30,3)", catalog.Float: "REAL",
			catalog.Boolean: "BOOLEAN", catalog.String: "TEXT COLLATE NOCASE", catalog.Date: "DATE", catalog.Time: "TIME",
			catalog.LocalDateTime: "DATETIME", catalog.DateTime: "TIMESTAMPTZ", catalog.Bytes: "BLOB", catalog.JSON: "JSON",
		},
	}
}

// classStore writes the suite's tables as classes.
type classStore struct {
	engine
	lastID int
}

func newClassStore(e engine, unique bool) sourcetest.Source {
	classes := &Classes{
		Classes:    Names{Table: "class", ID: "id", Name: "name"},
		Attributes: Attributes{Names: Names{Table: "attribute", ID: "id", Name: "name"}, Class: "class", Type: "type"},
		Objects:    Objects{Table: "object", ID: "id", Class: "class"},
		Key:        objectKey,
	}
	statements := `CREATE TABLE class (id int PRIMARY KEY, name text); CREATE TABLE object (id int PRIMARY KEY, class int);
		CREATE TABLE attribute (id int PRIMARY KEY, class int, name text, type text);`
	source := sourcetest.Source{HoldsRows: true}
	for _, kind := range catalog.Kinds() {
		if e.types[kind] == "" {
			source.Lacks = append(source.Lacks, kind)
			continue
		}
		table, index := "values_"+strings.ToLower(kind.String()), "INDEX"
		if unique {
			index = "UNIQUE INDEX"
		}
		statements += fmt.Sprintf("CREATE TABLE %s (o int, a int, v %s); CREATE %s %[1]s_key ON %[1]s (o, a);", table, e.types[kind], index)
		facts := Facts{Table: table, Entity: []string{"o"}, Attribute: "a", Value: "v"}
		classes.Values = append(classes.Values, Values{Datatype: kind.String(), Facts: facts})
	}
	e.exec(statements)
	store := &classStore{engine: e}
	source.Connector, source.Write, source.Drop = keyless{New(e.connector, Options{Classes: classes})}, store.write, store.drop
	return source
}

func (s *classStore) drop(name string) {
	s.exec("DELETE FROM class WHERE name = " + sourcetest.Quoted(name))
}

func (s *classStore) write(table sourcetest.Table) {
	if table.Rows == nil && (table.Key != nil || table.ForeignKeys != nil) { // a class has one key, its objects' id
		s.exec(table.SQL(func(kind catalog.Kind) string { return s.types[kind] }, s.literal))
		return
	}
	s.drop(table.Name)
	rows := map[string][]string{}
	insert := func(table string, cells ...any) {
		rows[table] = append(rows[table], fmt.Sprintf("(%v"+strings.Repeat(", %v", len(cells)-1)+")", cells...))
	}
	class := s.lastID + 1
	insert("class", class, sourcetest.Quoted(table.Name))
	for i, column := range table.Columns {
		insert("attribute", class+i, class, sourcetest.Quoted(column.Name), sourcetest.Quoted(column.Kind.String()))
	}
	for object, row := range table.Rows {
		insert("object", class+object, class)
		for i, text := range row {
			if kind := table.Columns[i].Kind; text != sourcetest.Null {
				insert("values_"+kind.String(), class+object, class+i, s.literal(kind, text))
			}
		}
	}
	s.lastID += max(len(table.Columns), len(table.Rows))
	for table, values := range rows {
		s.exec("INSERT INTO " + table + " VALUES " + strings.Join(values, ", "))
	}
}

const objectKey = "object key"

// keyless hides the key of each class, which the suite's tables do not have.
type keyless struct{ *Connector }

func (k keyless) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	captured, err := k.Connector.Capture(ctx, previous)
	if err != nil {
		return nil, err
	}
	schema := *captured
	schema.Tables = slices.Clone(schema.Tables)
	for i, table := range schema.Tables {
		if pivoted(table) {
			schema.Tables[i] = &catalog.CapturedTable{TableDef: table.TableDef, Columns: table.Columns[1:]}
			schema.Tables[i].Key = nil
		}
	}
	return &schema, nil
}

func TestConformance(t *testing.T) {
	t.Run("postgres, one fact a cell", func(t *testing.T) {
		sourcetest.Run(t, func(t *testing.T) sourcetest.Source { return newClassStore(newPostgres(t), true) })
	})
	t.Run("sqlite, any facts a cell", func(t *testing.T) {
		sourcetest.Run(t, func(t *testing.T) sourcetest.Source { return newClassStore(newSQLite(t), false) })
	})
}
