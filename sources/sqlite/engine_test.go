package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"
)

const benchmarkTable = `CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT, note TEXT, price REAL, stock INTEGER);
	WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000)
	INSERT INTO t SELECT i, 'name ' || i, printf('%040d', i), i / 4.0, i * 7 FROM n`

const benchmarkColumns = 5

// BenchmarkBindings compares the bindings of engine.go with database/sql, on one file and one build of SQLite.
// Each keeps its connection and its prepared statement, can be cancelled, and reads every cell in its own storage class.
func BenchmarkBindings(b *testing.B) {
	path := filepath.Join(b.TempDir(), "t.db")
	standard, err := sql.Open("sqlite", path)
	if err != nil {
		b.Fatal(err)
	}
	defer standard.Close()
	if _, err := standard.Exec(benchmarkTable); err != nil {
		b.Fatal(err)
	}
	own, err := openDatabase(uriOf(path), lib.SQLITE_OPEN_READONLY)
	if err != nil {
		b.Fatal(err)
	}
	defer own.close()

	for _, read := range []struct {
		name, sql string
		key       int64
		rows      int
	}{
		{"key", "SELECT * FROM t WHERE id = ?", 5000, 1},
		{"scan", "SELECT * FROM t WHERE id > ?", 0, 10000},
	} {
		statement, err := standard.Prepare(read.sql)
		if err != nil {
			b.Fatal(err)
		}
		defer statement.Close()
		measure := func(way string, countRows func(context.Context) (int, error)) {
			b.Run(read.name+"/"+way, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					rows, err := countRows(b.Context())
					if err != nil || rows != read.rows {
						b.Fatalf("got %d rows, want %d: %v", rows, read.rows, err)
					}
				}
			})
		}
		measure("bindings", func(ctx context.Context) (int, error) { return readByBindings(ctx, own, read.sql, read.key) })
		measure("standard", func(ctx context.Context) (int, error) { return readByStandard(ctx, statement, read.key) })
	}
}

func readByBindings(ctx context.Context, db *database, text string, key int64) (rows int, err error) {
	defer db.watch(ctx)()
	err = db.each(text, []driver.Value{key}, func(r row) error {
		for i := range benchmarkColumns {
			switch c := r.cell(i); c.class() {
			case classInteger:
				c.integer()
			case classReal:
				c.real()
			default:
				c.text()
			}
		}
		rows++
		return nil
	})
	return rows, err
}

func readByStandard(ctx context.Context, statement *sql.Stmt, key int64) (rows int, err error) {
	result, err := statement.QueryContext(ctx, key)
	if err != nil {
		return 0, err
	}
	defer result.Close()
	var cells [benchmarkColumns]any
	targets := []any{&cells[0], &cells[1], &cells[2], &cells[3], &cells[4]}
	for result.Next() {
		if err := result.Scan(targets...); err != nil {
			return 0, err
		}
		rows++
	}
	return rows, result.Err()
}
