// Package mysqltest gives tests a throw-away MariaDB or MySQL, from the installed binaries.
package mysqltest

import (
	"database/sql"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-sql-driver/mysql"

	"qis/internal/testkit/testproc"
)

var (
	databases atomic.Int64
	shared    = sync.OnceValues(Start)
)

// DB is a database that one test has to itself.
type DB struct {
	Name string
	// URL connects as the server's root user.
	URL    string
	server *Server
}

// New makes an empty database on the package's server. It skips the test if MariaDB is not installed.
func New(t testing.TB) *DB {
	t.Helper()
	server, err := shared()
	testproc.Check(t, err)
	return server.Create(t)
}

// Create makes an empty database, which lasts as long as the test.
func (s *Server) Create(t testing.TB) *DB {
	t.Helper()
	name := fmt.Sprintf("test%d", databases.Add(1))
	testproc.Check(t, s.execute("", "CREATE DATABASE "+name))
	t.Cleanup(func() { _ = s.execute("", "DROP DATABASE "+name) })
	return s.database(name)
}

func (s *Server) database(name string) *DB {
	return &DB{Name: name, URL: "mysql://root@" + s.address() + "/" + name, server: s}
}

// Exec runs one or more statements, and fails the test if they fail. Quotes and backslashes are as in standard SQL.
func (db *DB) Exec(t testing.TB, statements string) {
	t.Helper()
	if err := db.server.execute(db.Name, statements); err != nil {
		t.Fatalf("%v\nin: %.500s", err, statements)
	}
}

// Open connects as Exec does, for the rest of the test.
func (db *DB) Open(t testing.TB) *sql.DB {
	t.Helper()
	pool, err := db.server.open(db.Name)
	testproc.Check(t, err)
	t.Cleanup(func() { _ = pool.Close() })
	return pool
}

func (s *Server) open(database string) (*sql.DB, error) {
	config := mysql.NewConfig()
	config.User, config.Addr, config.DBName, config.MultiStatements = "root", s.address(), database, true
	config.Params = map[string]string{"sql_mode": "'ANSI_QUOTES,NO_BACKSLASH_ESCAPES,PIPES_AS_CONCAT'", "time_zone": "'+00:00'"}
	config.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

func (s *Server) execute(database, statements string) error {
	pool, err := s.open(database)
	if err != nil {
		return err
	}
	defer pool.Close()
	_, err = pool.Exec(statements)
	return err
}
