package comparisons

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"

	"qis/internal/gateway"
	"qis/sources/sqlite"
)

var sqliteSamples = []sample{
	bare("INTEGER", "10|9|-1"), bare("BIGINT", "10|9|9007199254740993"), bare("REAL", "10|9.1|1e300"), bare("NUMERIC(10,2)", "10|9.5|-0.25"),
	bare("BOOLEAN", "1|0"), bare("BLOB", "X'10'|X'09ff'"), bare("", "10|9|-1"),
	quoted("DATE", "2024-02-29|1999-12-31"), quoted("TIME", "10:00:00|09:00:00.5"), quoted("DATETIME", "2024-01-01 10:00:00|1999-01-01 09:00:00"),
	quoted("TIMESTAMPTZ", "2024-01-01 10:00:00Z|1999-01-01 09:00:00Z"), quoted("JSON", `{"a":1}|[1]|"x"`).refusing("deletes"),
	words("TEXT"), words("VARCHAR(9) COLLATE NOCASE"), words("TEXT COLLATE RTRIM"),
	{sqlType: "COLLATE NOCASE", values: []string{"'b'", "'Ann'", "'ann'", "'Zoe'"}, text: true},
	{sqlType: "CLOB COLLATE RTRIM", values: []string{"'a '", "'a'", "'a\t'", "'B'"}, text: true},
}

func TestEveryTypeOfSQLite(t *testing.T) {
	t.Parallel()
	for _, encoding := range []string{"UTF-8", "UTF-16le"} {
		t.Run(encoding, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "types.db")
			db := must(sql.Open("sqlite", "file:"+path+"?_pragma=synchronous(off)"))
			db.SetMaxOpenConns(1)
			must(db.Exec("PRAGMA encoding = '" + encoding + "'"))
			var tables []truth
			for i, s := range append(sqliteSamples, quoted("CHAR(1)", "ā|b|ÿ")) {
				known, found := learn(t, db, s, fmt.Sprint("t", i), "iif(typeof(v) = 'blob', hex(v), CAST(v AS TEXT))")
				if !found {
					t.Fatalf("SQLite refuses %s", s.sqlType)
				}
				tables = append(tables, known)
			}
			must(0, db.Close())
			checkTypes(t, func() gateway.Source { return gateway.Source{Name: "s", Connector: sqlite.New(path)} }, tables)
		})
	}
}
