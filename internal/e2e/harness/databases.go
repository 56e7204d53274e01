package harness

import (
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qis/internal/gateway"
	"qis/internal/testkit/mysqltest"
	"qis/internal/testkit/pgtest"
	"qis/internal/testkit/trinotest"
	"qis/sources/files"
	"qis/sources/mysql"
	"qis/sources/postgres"
	"qis/sources/sqlite"
	"qis/sources/trino"
)

// Database is a source that a test can change.
type Database struct {
	Exec    func(t *testing.T, statements string)
	Connect func(name string) gateway.Source
}

// PostgresAt is the source for a database that already exists.
func PostgresAt(url, name string) gateway.Source {
	return gateway.Source{Name: name, Connector: must(postgres.New(url, nil))}
}

// NewPostgres makes a database on the suite's server, and runs statements in it.
func NewPostgres(t *testing.T, statements string) Database {
	db := pgtest.New(t)
	db.Exec(t, statements)
	return Database{
		Exec:    func(t *testing.T, statements string) { t.Helper(); db.Exec(t, statements) },
		Connect: func(name string) gateway.Source { return PostgresAt(db.URL, name) },
	}
}

// NewSQLite makes a database file, and runs statements in it.
func NewSQLite(t *testing.T, statements string) Database {
	path := filepath.Join(t.TempDir(), "test.db")
	db := must(sql.Open("sqlite", "file:"+path+"?_pragma=busy_timeout(10000)&_pragma=synchronous(off)"))
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	exec := func(t *testing.T, statements string) {
		t.Helper()
		if _, err := db.Exec(statements); err != nil {
			t.Fatalf("%v, in: %.300s", err, statements)
		}
	}
	exec(t, statements)
	return Database{exec, func(name string) gateway.Source { return gateway.Source{Name: name, Connector: sqlite.New(path)} }}
}

// EachEngine runs a test on a PostgreSQL and on a SQLite database that the same statements make.
func EachEngine(t *testing.T, statements string, test func(t *testing.T, db Database)) {
	t.Run("postgres", func(t *testing.T) { test(t, NewPostgres(t, statements)) })
	t.Run("sqlite", func(t *testing.T) { test(t, NewSQLite(t, statements)) })
}

// FileSource is the source for a data file or a folder.
func FileSource(name, path string) gateway.Source {
	return gateway.Source{Name: name, Connector: must(files.New(path, files.Options{}))}
}

// WriteFile returns the path that it wrote to.
func WriteFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Quoted writes text as a SQL string.
func Quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// ByEngine holds a migration as each database needs it written. An empty one is that of PostgreSQL, and "-" is none.
type ByEngine struct{ Postgres, MySQL, SQLite string }

// Run runs a test on each engine, with that engine's migration.
func (m ByEngine) Run(t *testing.T, setup string, test func(t *testing.T, db Database, migration string)) {
	for _, engine := range []struct {
		name, migration string
		make            func(*testing.T, string) Database
	}{{"postgres", m.Postgres, NewPostgres}, {"mysql", m.MySQL, NewMySQL}, {"sqlite", m.SQLite, NewSQLite}} {
		if engine.migration == "" {
			engine.migration = m.Postgres
		}
		if engine.migration != "-" {
			t.Run(engine.name, func(t *testing.T) { test(t, engine.make(t, setup), engine.migration) })
		}
	}
}

// NewMySQL makes a database on MariaDB or MySQL, and runs statements in it.
func NewMySQL(t *testing.T, statements string) Database {
	db := mysqltest.New(t)
	db.Exec(t, statements)
	return Database{
		Exec: func(t *testing.T, statements string) { t.Helper(); db.Exec(t, statements) },
		Connect: func(name string) gateway.Source {
			return gateway.Source{Name: name, Connector: must(mysql.New(db.URL, nil))}
		},
	}
}

// EachDatabase is eachEngine with MySQL too.
func EachDatabase(t *testing.T, statements string, test func(t *testing.T, db Database)) {
	EachEngine(t, statements, test)
	t.Run("mysql", func(t *testing.T) { test(t, NewMySQL(t, statements)) })
}

// TrinoOver is a catalog that shows a PostgreSQL database.
func TrinoOver(t *testing.T, databaseURL string) *trinotest.Catalog {
	target := must(url.Parse(databaseURL))
	return trinotest.New(t, "postgresql", `"connection-user" = `+Quoted(target.User.Username()),
		`"connection-url" = `+Quoted("jdbc:postgresql://"+target.Host+target.Path))
}

// NewTrino has its owner change the database behind Trino's back. Each table's key is id.
func NewTrino(t *testing.T, statements string) Database {
	db := pgtest.New(t)
	shown := TrinoOver(t, db.URL)
	db.Exec(t, statements)
	return Database{
		Exec: func(t *testing.T, statements string) { t.Helper(); db.Exec(t, statements) },
		Connect: func(name string) gateway.Source {
			source := gateway.Source{Name: name, Connector: must(trino.New(shown.URL+"/public", nil))}
			source.Options.Keys = map[string][]string{"gene": {"id"}, "protein": {"id"}, "pseudo": {"id"}}
			return source
		},
	}
}

// Writable lets mutations change a source.
func Writable(source gateway.Source) gateway.Source {
	source.Options.Writable = true
	return source
}
