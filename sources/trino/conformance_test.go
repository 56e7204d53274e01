package trino

import (
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/testkit/trinotest"
	"qis/sources/sourcetest"
	"qis/sources/sqlgen"
)

func TestConformance(t *testing.T) {
	sourcetest.Run(t, func(t *testing.T) sourcetest.Source {
		t.Parallel() // a statement spends most of its time waiting
		memory := trinotest.New(t, "memory")
		return sourcetest.Source{
			Connector: connect(t, memory.URL+"/default"),
			Write: func(table sourcetest.Table) {
				table.Key = nil
				sql := table.SQL(columnType, fixtureLiteral)
				sql = strings.NewReplacer("; CREATE TABLE ", "\x00CREATE TABLE ", "; INSERT INTO ", "\x00INSERT INTO ").Replace(sql)
				memory.Exec(t, strings.Split(sql, "\x00")...)
			},
			Drop:   func(name string) { memory.Exec(t, "DROP TABLE "+sqlgen.QuoteIdentifier(name)) },
			NoKeys: true,
			Trees:  400,
			// Trino keeps JSON without its spaces. TestTypes has these.
			CannotHold: []string{`[1, null]`, `{"n": 9007199254740993}`},
		}
	})
}

func columnType(kind catalog.Kind) string {
	switch kind {
	case catalog.Decimal:
		return "decimal(30, 3)"
	case catalog.JSON:
		return "json"
	}
	return sqlTypes[kind]
}

func fixtureLiteral(kind catalog.Kind, text string) string {
	switch kind {
	case catalog.Int, catalog.BigInt:
		return text
	case catalog.String:
		return sourcetest.Quoted(text)
	case catalog.Bytes:
		return "X'" + text[2:] + "'"
	case catalog.JSON:
		return "JSON " + sourcetest.Quoted(text)
	case catalog.DateTime:
		return "TIMESTAMP '" + text + ":00' AT TIME ZONE 'Asia/Tokyo'"
	}
	return cast(sourcetest.Quoted(text), columnType(kind))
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
