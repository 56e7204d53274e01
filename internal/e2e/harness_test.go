package e2e

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"qis/internal/declare"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/service/auth"
	"qis/internal/service/curator"
	"qis/internal/store"
	"qis/internal/testkit/pgtest"
	"qis/resolvers"
	"qis/sources/files"
	"qis/sources/postgres"
	"qis/sources/sqlite"
)

// TestMain puts the gateway in a zone with summer time, which must show in no answer.
func TestMain(m *testing.M) {
	time.Local = must(time.LoadLocation("America/New_York"))
	pgtest.Main(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// database is a source that a test can change.
type database struct {
	exec    func(t *testing.T, statements string)
	connect func(name string) gateway.Source
}

func postgresAt(url, name string) gateway.Source {
	return gateway.Source{Name: name, Connector: must(postgres.New(url, nil))}
}

func newPostgres(t *testing.T, statements string) database {
	db := pgtest.New(t)
	db.Exec(t, statements)
	return database{
		exec:    func(t *testing.T, statements string) { t.Helper(); db.Exec(t, statements) },
		connect: func(name string) gateway.Source { return postgresAt(db.URL, name) },
	}
}

func newSQLite(t *testing.T, statements string) database {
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
	return database{exec, func(name string) gateway.Source { return gateway.Source{Name: name, Connector: sqlite.New(path)} }}
}

// eachEngine runs a test on a PostgreSQL and on a SQLite database that the same statements make.
func eachEngine(t *testing.T, statements string, test func(t *testing.T, db database)) {
	t.Run("postgres", func(t *testing.T) { test(t, newPostgres(t, statements)) })
	t.Run("sqlite", func(t *testing.T) { test(t, newSQLite(t, statements)) })
}

func fileSource(name, path string) gateway.Source {
	return gateway.Source{Name: name, Connector: must(files.New(path, files.Options{}))}
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func storedQuery(name, text string) (q declare.Query) {
	q.Name, q.SQL = name, text
	return q
}

// client asks an open gateway.
type client struct {
	*gateway.Gateway
	*curator.Service
	t *testing.T
}

// asOwner is a context for the requests of an admin.
func asOwner(t *testing.T) context.Context { return access.With(t.Context(), access.Owner) }

func tryOpen(t *testing.T, config gateway.Config) (client, error) {
	if config.Store == nil {
		config.Store = must(store.Open(t.Context(), ""))
		t.Cleanup(func() { config.Store.Close() })
	}
	services := &resolvers.Services{}
	config.Static = services.Static
	g, err := gateway.Open(t.Context(), config)
	if err != nil {
		return client{t: t}, err
	}
	t.Cleanup(func() { g.Close() })
	services.Auth = must(auth.Open(t.Context(), auth.Config{Store: config.Store, HasRole: g.HasRole}))
	t.Cleanup(services.Auth.Close)
	return client{g, services.Attach(g), t}, nil
}

func open(t *testing.T, config gateway.Config) client {
	t.Helper()
	c, err := tryOpen(t, config)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func serve(t *testing.T, sources ...gateway.Source) client {
	t.Helper()
	return open(t, gateway.Config{Sources: sources})
}

// ask runs GraphQL, with variables as JSON if there are any, and explains it.
func (c client) ask(text string, variables ...string) *gateway.Response {
	request := gateway.Request{Query: text, Options: gateway.Options{Explain: true}}
	if len(variables) > 0 {
		decoder := json.NewDecoder(strings.NewReader(variables[0]))
		decoder.UseNumber()
		must(0, decoder.Decode(&request.Variables))
	}
	return c.Execute(asOwner(c.t), request)
}

// codes lists the codes of a response's errors, then of its notices, once each.
func codes(response *gateway.Response) []string {
	var found []string
	for _, err := range response.Errors {
		found = append(found, fmt.Sprint(err.Extensions["code"]))
	}
	for _, notice := range response.Notices {
		found = append(found, string(notice.Code))
	}
	return slices.Compact(found)
}

// expect checks the data of an answer, where "" is none at all, and the codes of its errors and notices.
func (c client) expect(text, data string, wantCodes ...string) *gateway.Response {
	c.t.Helper()
	return c.check(c.ask(text), text, data, wantCodes...)
}

func (c client) check(response *gateway.Response, asked, data string, wantCodes ...string) *gateway.Response {
	c.t.Helper()
	var want bytes.Buffer
	if data != "" {
		must(0, json.Compact(&want, []byte(data)))
	}
	if !json.Valid(response.JSON()) || !bytes.Equal(response.Data, want.Bytes()) || !slices.Equal(codes(response), wantCodes) {
		c.t.Errorf("%.500s\n got: %.3000s\nwant: %.3000s %v", asked, response.JSON(), cmp.Or(want.String(), "no data"), wantCodes)
	}
	return response
}

// statements lists what an explained response sent to sources.
func statements(response *gateway.Response) []gateway.Step {
	return slices.DeleteFunc(slices.Clone(response.Steps), func(step gateway.Step) bool { return step.Source == "" })
}
