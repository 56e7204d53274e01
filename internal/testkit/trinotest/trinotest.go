// Package trinotest gives tests a throw-away Trino. It is large, so they run only where QIS_TEST_TRINO names its folder.
package trinotest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"qis/internal/testkit/testproc"
)

const (
	variable  = "QIS_TEST_TRINO"
	openRules = `{"catalogs": [{"allow": "owner"}]}`
)

var shared = sync.OnceValues(func() (*server, error) { return start(os.Getenv(variable)) })

// Catalog is a catalog that one test has to itself.
type Catalog struct {
	Name string
	// ServerURL names no catalog, and URL names this one.
	ServerURL, URL string
	server         *server
}

// New adds a catalog, with properties as CREATE CATALOG takes them, to the package's server.
func New(t testing.TB, connector string, properties ...string) *Catalog {
	t.Helper()
	if os.Getenv(variable) == "" {
		t.Skip("needs Trino: set " + variable + " to a conda environment with trino-server")
	}
	s, err := shared()
	testproc.Check(t, err)
	c := &Catalog{Name: fmt.Sprintf("c%d", time.Now().UnixNano()), ServerURL: "trino://qis@" + s.address(), server: s}
	c.URL = c.ServerURL + "/" + c.Name
	create := "CREATE CATALOG " + c.Name + " USING " + connector
	if len(properties) > 0 {
		create += " WITH (" + strings.Join(properties, ", ") + ")"
	}
	c.Exec(t, create)
	t.Cleanup(func() { _ = s.execute("DROP CATALOG " + c.Name) })
	return c
}

// Exec runs statements in the catalog's schema "default", and fails the test if one fails.
func (c *Catalog) Exec(t testing.TB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if err := c.server.executeIn(c.Name, statement); err != nil {
			t.Fatalf("%v\nin: %.500s", err, statement)
		}
	}
}

// SetRules replaces the server's rules of access for the rest of the test.
func (c *Catalog) SetRules(t testing.TB, rules string) {
	t.Helper()
	set := func(rules string) {
		testproc.Check(t, c.server.write("rules.json", rules))
		time.Sleep(200 * time.Millisecond) // the server keeps them for half of this
	}
	set(rules)
	t.Cleanup(func() { set(openRules) })
}

func (s *server) execute(statement string) error { return s.executeIn("system", statement) }

// executeIn shares no code with the connector, which it is there to test.
func (s *server) executeIn(catalog, statement string) error {
	method, address := http.MethodPost, "http://"+s.address()+"/v1/statement"
	for address != "" {
		request, err := http.NewRequest(method, address, strings.NewReader(statement))
		if err != nil {
			return err
		}
		request.Header = http.Header{"X-Trino-User": {"owner"}, "X-Trino-Catalog": {catalog}, "X-Trino-Schema": {"default"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		var page struct {
			NextURI string
			Error   *struct{ Message string }
		}
		err = json.NewDecoder(response.Body).Decode(&page)
		_ = response.Body.Close()
		if err != nil {
			return err
		}
		if page.Error != nil {
			return errors.New(page.Error.Message)
		}
		method, address, statement = http.MethodGet, page.NextURI, ""
	}
	return nil
}
