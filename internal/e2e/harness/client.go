// Package harness is what the end-to-end suites share: databases that a test can change,
// and a client that asks a gateway and checks its answers.
package harness

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	_ "modernc.org/sqlite" // the driver of NewSQLite

	"qis/internal/declare"
	"qis/internal/declare/persisted"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/service/auth"
	"qis/internal/service/curator"
	"qis/internal/store"
	"qis/internal/testkit/pgtest"
	"qis/resolvers"
)

// Main runs a suite, and then stops its servers. It puts the gateway in a zone with summer time, which must show in no answer.
func Main(m *testing.M) {
	time.Local = must(time.LoadLocation("America/New_York"))
	must(0, flag.Set("test.parallel", "6")) // most tests wait for a server, and not for a processor
	pgtest.Main(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// StoredQuery declares a stored query.
func StoredQuery(name, text string) (q declare.Query) {
	q.Name, q.SQL = name, text
	return q
}

// Client asks an open gateway.
type Client struct {
	*gateway.Gateway
	*curator.Service
	T *testing.T
}

// AsOwner is a context for the requests of an admin.
func AsOwner(t *testing.T) context.Context { return access.With(t.Context(), access.Owner) }

// TryOpen opens a gateway that is closed with the test. With no Store, it gets one in memory.
func TryOpen(t *testing.T, config gateway.Config) (Client, error) {
	if config.Store == nil {
		config.Store = must(store.Open(t.Context(), ""))
		t.Cleanup(func() { config.Store.Close() })
	}
	services := &resolvers.Services{}
	config.Static = services.Static
	g, err := gateway.Open(t.Context(), config)
	if err != nil {
		return Client{T: t}, err
	}
	t.Cleanup(func() { g.Close() })
	services.Auth = must(auth.Open(t.Context(), auth.Config{Store: config.Store, HasRole: g.HasRole}))
	t.Cleanup(services.Auth.Close)
	return Client{g, services.Attach(g), t}, nil
}

// Open is TryOpen for a configuration that must be valid.
func Open(t *testing.T, config gateway.Config) Client {
	t.Helper()
	c, err := TryOpen(t, config)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// Serve opens a gateway with the default settings.
func Serve(t *testing.T, sources ...gateway.Source) Client {
	t.Helper()
	return Open(t, gateway.Config{Sources: sources})
}

// Ask runs GraphQL, with variables as JSON if there are any, and explains it.
func (c Client) Ask(text string, variables ...string) *gateway.Response {
	request := gateway.Request{Query: text, Options: gateway.Options{Explain: true}}
	if len(variables) > 0 {
		decoder := json.NewDecoder(strings.NewReader(variables[0]))
		decoder.UseNumber()
		must(0, decoder.Decode(&request.Variables))
	}
	return c.Execute(AsOwner(c.T), request)
}

// Codes lists the codes of a response's errors, then of its notices, once each.
func Codes(response *gateway.Response) []string {
	var found []string
	for _, err := range response.Errors {
		found = append(found, fmt.Sprint(err.Extensions["code"]))
	}
	for _, notice := range response.Notices {
		found = append(found, string(notice.Code))
	}
	return slices.Compact(found)
}

// Expect checks the data of an answer, where "" is none at all, and the codes of its errors and notices.
func (c Client) Expect(text, data string, wantCodes ...string) *gateway.Response {
	c.T.Helper()
	return c.Verify(c.Ask(text), text, data, wantCodes...)
}

// Verify is Expect for a response that the test already has. asked is for the message.
func (c Client) Verify(response *gateway.Response, asked, data string, wantCodes ...string) *gateway.Response {
	c.T.Helper()
	var want bytes.Buffer
	if data != "" {
		must(0, json.Compact(&want, []byte(data)))
	}
	if !json.Valid(response.JSON()) || !bytes.Equal(response.Data, want.Bytes()) || !slices.Equal(Codes(response), wantCodes) {
		c.T.Errorf("%.500s\n got: %.3000s\nwant: %.3000s %v", asked, response.JSON(), cmp.Or(want.String(), "no data"), wantCodes)
	}
	return response
}

// Statements lists what an explained response sent to sources.
func Statements(response *gateway.Response) []gateway.Step {
	return slices.DeleteFunc(slices.Clone(response.Steps), func(step gateway.Step) bool { return step.Source == "" })
}

// TextRows is the column names of a result, and then its rows.
func TextRows(db *sql.DB, text string) [][]string {
	rows := must(db.Query(text))
	defer rows.Close()
	all := [][]string{must(rows.Columns())}
	for rows.Next() {
		cells, row := make([]any, len(all[0])), make([]string, len(all[0]))
		for i := range cells {
			cells[i] = new(sql.NullString)
		}
		must(0, rows.Scan(cells...))
		for i, cell := range cells {
			row[i] = cell.(*sql.NullString).String
		}
		all = append(all, row)
	}
	must(0, rows.Err())
	return all
}

// EachPlan runs a test with push-down on and off.
func EachPlan(t *testing.T, settings func() gateway.Config, test func(c Client)) {
	for _, plain := range []bool{false, true} {
		t.Run(fmt.Sprint("plain=", plain), func(t *testing.T) {
			config := settings()
			config.Plain = plain
			test(Open(t, config))
		})
	}
}

// LastingStore is a store on disk, for a test that opens several gateways in turn.
func LastingStore(t *testing.T) *store.Store {
	s := must(store.Open(t.Context(), filepath.Join(t.TempDir(), "catalog.db")))
	t.Cleanup(func() { s.Close() })
	return s
}

// AskAs runs a request as someone else.
func (c Client) AskAs(role string, request gateway.Request) *gateway.Response {
	return c.Execute(access.With(c.T.Context(), &access.Caller{Role: role}), request)
}

// LoadedSchema parses the current SDL, which must be valid.
func (c Client) LoadedSchema() *ast.Schema {
	c.T.Helper()
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: must(c.SDL(AsOwner(c.T), 0))})
	if err != nil {
		c.T.Fatal(err)
	}
	return schema
}

// ConnectionPage is the cursors and ids of one page.
type ConnectionPage struct {
	Edges []struct {
		Cursor string
		Node   struct{ ID int }
	}
	PageInfo struct {
		HasNextPage, HasPreviousPage bool
		StartCursor, EndCursor       *string
	}
}

// Page reads one page of a connection. The arguments name the cursor as $at.
func (c Client) Page(table, arguments string, cursor *string) ConnectionPage {
	c.T.Helper()
	text := fmt.Sprintf(`query($at: String) { page: %s_connection(%s) {
		edges { cursor node { id } } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } } }`, table, arguments)
	response := c.Ask(text, string(must(json.Marshal(map[string]any{"at": cursor}))))
	if len(response.Errors) > 0 {
		c.T.Fatalf("%s: %v", text, response.Errors)
	}
	var data struct{ Page ConnectionPage }
	must(0, json.Unmarshal(response.Data, &data))
	return data.Page
}

// ExpectPages walks a connection from each end, in pages of 1 and of 2, and checks the ids of its rows.
func (c Client) ExpectPages(table, arguments string, want ...int) {
	c.T.Helper()
	for _, form := range []string{"first: 1 after", "first: 2 after", "last: 1 before", "last: 2 before"} {
		var got []int
		var cursor *string
		for more := true; more && len(got) <= len(want); {
			page := c.Page(table, arguments+" "+form+": $at", cursor)
			var ids []int
			for _, edge := range page.Edges {
				ids = append(ids, edge.Node.ID)
			}
			if form[0] == 'f' {
				got, cursor, more = append(got, ids...), page.PageInfo.EndCursor, page.PageInfo.HasNextPage
			} else {
				got, cursor, more = append(ids, got...), page.PageInfo.StartCursor, page.PageInfo.HasPreviousPage
			}
		}
		if !slices.Equal(got, want) {
			c.T.Errorf("%s(%s %s) gives %v, want %v", table, arguments, form, got, want)
		}
	}
}

// OperationsIn loads persisted operations from the text of a file.
func OperationsIn(t *testing.T, text string) []persisted.Operation {
	return must(persisted.Load(WriteFile(t, filepath.Join(t.TempDir(), "books.graphql"), text)))
}

// OperationGrades gives the grade of each persisted operation, by name.
func OperationGrades(c Client) map[string]string {
	grades := map[string]string{}
	for _, status := range c.Operations(AsOwner(c.T)) {
		grades[status.Name] = string(status.Grade)
	}
	return grades
}

// AwaitData repeats a request until its data holds part.
func AwaitData(c Client, text, part string) {
	c.T.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(string(c.Ask(text).Data), part); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.T.Fatalf("%s never gave %s", text, part)
		}
	}
}

// ExpectRowsOf is Expect for SQL.
func (c Client) ExpectRowsOf(sql, rows string, wantCodes ...string) {
	c.T.Helper()
	c.Verify(c.RunSQL(AsOwner(c.T), sql, nil, gateway.Options{Explain: true}), sql, `{"rows":`+rows+`}`, wantCodes...)
}
