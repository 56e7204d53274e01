// Package pgtest gives tests and benchmarks a throw-away PostgreSQL, from the installed binaries.
package pgtest

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/internal/testkit/testproc"
)

var (
	started   atomic.Pointer[Server]
	databases atomic.Int64
	shared    = sync.OnceValues(func() (*Server, error) {
		server, err := Start()
		started.Store(server)
		return server, err
	})
)

// Main runs a package's tests from its TestMain, and then removes the server if any of them started it.
func Main(m *testing.M) {
	code := m.Run()
	if server := started.Load(); server != nil {
		server.Close()
	}
	os.Exit(code)
}

// DB is a database that one test has to itself.
type DB struct {
	// URL connects as a superuser.
	URL string
}

// New makes an empty database on the package's server. It skips the test if PostgreSQL is not installed.
func New(t testing.TB) *DB {
	t.Helper()
	server, err := shared()
	testproc.Check(t, err)
	name := fmt.Sprintf("test%d", databases.Add(1))
	url, err := server.Create(name)
	testproc.Check(t, err)
	t.Cleanup(func() { _ = execute(server.URL("postgres"), "DROP DATABASE "+name+" WITH (FORCE)") })
	return &DB{URL: url}
}

// lacksICU finds the errors of a server that was built without ICU.
var lacksICU = regexp.MustCompile(`ICU is not supported|collation "[^"]*-x-icu" .*does not exist`)

// Exec runs one or more statements, and fails the test if they fail. It skips one that needs ICU on a server without it.
func (db *DB) Exec(t testing.TB, sql string) {
	t.Helper()
	if err := execute(db.URL, sql); err != nil {
		if lacksICU.MatchString(err.Error()) {
			t.Skip(err)
		}
		t.Fatalf("%v\nin: %.500s", err, sql)
	}
}

func pinger(url string) func() error { return func() error { return execute(url, "SELECT 1") } }

func execute(url, sql string) error {
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return conn.Exec(ctx, sql).Close()
}
