package mysql

import (
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/testkit/mysqltest"
	"qis/sources/sourcetest"
	"qis/sources/sqlgen"
)

var columnTypes = map[catalog.Kind]string{
	catalog.Int: "int", catalog.BigInt: "bigint", catalog.Decimal: "decimal(30,3)", catalog.Float: "double", catalog.Boolean: "bit(1)",
	catalog.String: "varchar(100)", catalog.Date: "date", catalog.Time: "time(6)", catalog.LocalDateTime: "datetime(6)",
	catalog.DateTime: "timestamp(6) NULL", catalog.UUID: "uuid", catalog.Bytes: "blob", catalog.JSON: "json",
}

func TestConformance(t *testing.T) {
	sourcetest.Run(t, func(t *testing.T) sourcetest.Source { return conforming(t, "") })
}

func TestConformanceWithValidDates(t *testing.T) {
	sourcetest.RunReads(t, func(t *testing.T) sourcetest.Source { return conforming(t, "?valid_dates=true") })
}

func conforming(t *testing.T, options string) sourcetest.Source {
	db := mysqltest.New(t)
	source := sourcetest.Source{
		Connector: connect(t, db.URL+options),
		Write: func(table sourcetest.Table) {
			// A foreign key must follow the order of an index, and the suite has one that does not follow the key's.
			sql := table.SQL(func(kind catalog.Kind) string { return columnTypes[kind] }, literal)
			db.Exec(t, strings.Replace(sql, `PRIMARY KEY ("y", "x")`, `PRIMARY KEY ("y", "x"), UNIQUE ("x", "y")`, 1))
		},
		Drop:       func(name string) { db.Exec(t, "DROP TABLE "+sqlgen.QuoteIdentifier(name)) },
		CannotHold: []string{"-Infinity", "Infinity", "1969-12-31 23:59:59+00"},
	}
	if !isMariaDB(t, db) {
		source.Lacks = []catalog.Kind{catalog.UUID}
	}
	return source
}

func isMariaDB(t *testing.T, db *mysqltest.DB) (is bool) {
	if err := db.Open(t).QueryRow("SELECT version() LIKE '%MariaDB%'").Scan(&is); err != nil {
		t.Fatal(err)
	}
	return is
}

func literal(kind catalog.Kind, text string) string {
	switch kind {
	case catalog.Boolean:
		return map[string]string{"t": "1", "f": "0"}[text]
	case catalog.Bytes:
		return "X'" + text[2:] + "'"
	case catalog.DateTime:
		text = strings.TrimSuffix(text, "+00")
	}
	return sourcetest.Quoted(text)
}

func connect(t *testing.T, url string, schemas ...string) *Connector {
	t.Helper()
	connector, err := New(url, schemas)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { connector.Close() })
	return connector
}

// prepare captures a new database after running some SQL in it.
func prepare(t *testing.T, sql string) (*mysqltest.DB, *sourcetest.Captured) {
	t.Helper()
	db := mysqltest.New(t)
	db.Exec(t, sql)
	return db, sourcetest.Capture(t, connect(t, db.URL))
}
