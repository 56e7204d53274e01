package trino

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"qis/internal/testkit/testproc"
	"qis/internal/testkit/trinotest"
	"qis/query"
	"qis/sources"
	"qis/sources/sourcetest"
)

func TestMistakesHoldNoPassword(t *testing.T) {
	for url, want := range map[string]string{
		"trino://u:hunter2#x@h/c":             "percent-encoded",
		"trino://u:12/hunter2@h/c":            "percent-encoded",
		"trino://u:hunter2@h/c/s/t":           "CATALOG/SCHEMA",
		"trino://u:hunter2@h?catalog=tpch":    "go in the path",
		"trino://u:hunter2@h?tls=false":       "needs tls=true",
		"trino://u:hunter2@h?SSL=true":        `unknown option "SSL"`,
		"trino://u:hunter2@h?tls_ca=no.pem":   "no.pem",
		"trino://u@h?auth=jwt":                "needs the password or token",
		"trino://u:hunter2@h?auth=kerberos":   "password or jwt",
		"trino://u:hunter2@h tiny":            "CATALOG.SCHEMA",
		"trino://u:hunter2@h/tpch tpch.tiny.": "CATALOG.SCHEMA",
	} {
		words := strings.Fields(url)
		if _, err := New(words[0], words[1:]); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func TestAnAbsentOrForeignServerIsAnOutage(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") }))
	connector := connect(t, "trino://"+other.Listener.Addr().String()+"/tpch")
	for _, want := range []string{"does not answer as Trino does", "refused"} {
		if _, err := connector.Capture(t.Context(), nil); sources.FailureOf(err) != sources.Unavailable || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		other.Close()
		connector.Close()
	}
}

func tableNames(c *sourcetest.Captured) (names []string) {
	for _, table := range c.Schema.Tables {
		names = append(names, table.Name.String())
	}
	return names
}

func TestCaptureOfSeveralCatalogs(t *testing.T) {
	first, second := trinotest.New(t, "memory"), trinotest.New(t, "memory")
	first.Exec(t, "CREATE TABLE a(n int COMMENT 'A number') COMMENT 'A table'", `CREATE SCHEMA "x.y"`, `CREATE VIEW "x.y".b AS SELECT 2 AS n`)
	second.Exec(t, "CREATE TABLE c AS SELECT 2 AS n")
	b, other := `"""x.y""".b`, `"`+second.Name+`.default".c`
	c := sourcetest.Capture(t, connect(t, first.URL, "DEFAULT", `"x.y"`, second.Name+".*", "absent", "gone.too"))
	if a := c.Table("a"); !slices.Equal(tableNames(c), []string{"a", b, other}) || a.Comment != "A table" || a.Columns[0].Comment != "A number" || !c.Table(b).View {
		t.Errorf("got %q and %+v", tableNames(c), a)
	}
	if problems := fmt.Sprint(c.Schema.Problems); len(c.Schema.Problems) != 2 || !strings.Contains(problems, ".absent does not exist") || !strings.Contains(problems, `"gone"`) {
		t.Errorf("got the problems %s", problems)
	}
	left, leftColumn := c.Scan(b)
	right, rightColumn := c.Scan(other)
	c.Expect(&query.Join{Left: left, Right: right, On: query.Test(query.OpEq, leftColumn("n"), rightColumn("n"))}, query.Outputs(left), "2")
	if all := tableNames(sourcetest.Capture(t, connect(t, first.ServerURL))); !slices.Contains(all, other) || strings.Contains(fmt.Sprint(all), "system") {
		t.Errorf("the whole server has %q", all)
	}
}

func TestLostPrivilegesAreNoDrops(t *testing.T) {
	memory := trinotest.New(t, "memory")
	memory.Exec(t, "CREATE TABLE t AS SELECT 1 AS a, 2 AS b", "CREATE TABLE u(a int)")
	c := sourcetest.Capture(t, connect(t, memory.URL+"/default"))
	for rule, denied := range map[string][]string{
		`"privileges": []`: {"a", "b"}, `"privileges": ["SELECT"], "columns": [{"name": "b", "allow": false}]`: {"b"},
	} {
		memory.SetRules(t, `{"catalogs": [{"allow": "owner"}], "tables": [{"table": "t", `+rule+`}, {"privileges": ["SELECT", "OWNERSHIP"]}]}`)
		c.Recapture()
		scan, _ := c.Scan("t")
		c.ExpectFailure(scan, sources.Denied)
		if len(c.Schema.Tables) != 2 || len(scan.Columns) != 2 || len(c.Schema.Problems) != 1 || !slices.Equal(c.Schema.Problems[0].Denied, denied) {
			t.Errorf("%s: got %+v", rule, c.Schema)
		}
	}
	memory.Exec(t, "DROP TABLE u")
	if c.Recapture(); !slices.Equal(tableNames(c), []string{"t"}) {
		t.Errorf("after a drop got %q", tableNames(c))
	}
}

func TestCancellingStopsTheServer(t *testing.T) {
	tpch := trinotest.New(t, "tpch")
	connector := connect(t, tpch.URL+"/sf100000")
	c := sourcetest.Capture(t, connector)
	scan, _ := c.Scan("lineitem")
	statement, _ := c.Compile(&query.Aggregate{Input: scan, Calls: []query.AggregateCall{c.Call(query.Count, nil)}})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() { _ = statement.Run(ctx, nil, &sourcetest.Collector{}) }()
	for _, want := range []string{"RUNNING", "FAILED"} {
		var states [][]string
		for deadline := time.Now().Add(time.Minute); !slices.Contains(slices.Concat(states...), want); {
			var err error
			states, err = connector.client.rows(t.Context(), "SELECT state FROM system.runtime.queries WHERE query = "+quoteText(statement.Text()))
			if err != nil || time.Now().After(deadline) {
				t.Fatalf("got %q and %v, want %s", states, err, want)
			}
		}
		cancel()
	}
}

// The proxy stands where a load balancer would: it ends TLS, checks the login, and is busy at first.
func TestLoginsGoOverTLSToTheURLsHostAlone(t *testing.T) {
	tpch := trinotest.New(t, "tpch")
	target, err := url.Parse(strings.Replace(tpch.ServerURL, "trino://qis@", "http://", 1))
	testproc.Check(t, err)
	forward := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Header.Del("Authorization")
	}}
	requests := make(chan string, 1000)
	proxy := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests <- r.Method
		switch _, password, _ := r.BasicAuth(); {
		case len(requests) == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case password == "p@ss", r.Header.Get("Authorization") == "Bearer a.b.c":
			forward.ServeHTTP(w, r)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer proxy.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	testproc.Check(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw}), 0o600))
	address := "@" + proxy.Listener.Addr().String() + "/" + tpch.Name + "/tiny"
	trusted := address + "?tls_ca=" + authority
	for login, want := range map[string]string{
		"p%40ss" + trusted: "<nil>", "a.b.c" + trusted + "&auth=jwt": "<nil>", "wrong" + trusted: "401 Unauthorized", "p%40ss" + address: "certificate",
	} {
		if _, err := connect(t, "trino://qis:"+login).Fingerprint(t.Context()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", login, err, want)
		}
	}
	if len(requests) < 6 {
		t.Errorf("only %d requests went through the proxy", len(requests))
	}
}
