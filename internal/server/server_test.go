package server_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"qis/catalog"
	"qis/internal/cli/demo"
	"qis/internal/declare"
	"qis/internal/gateway"
	"qis/internal/limits"
	"qis/internal/server"
	"qis/internal/service/auth"
	"qis/internal/store"
	"qis/resolvers"
	"qis/sources/sqlite"
)

// site is a real server over the demo's receptors.
type site struct {
	url, folder string
	handler     http.Handler
	auth        *auth.Authenticator
	// stop shuts it down, and waits.
	stop func()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// options are what a test's site has beyond the usual.
type options struct {
	auth   *auth.Settings
	limits *limits.Settings
}

func start(t testing.TB) *site { return startWith(t, options{}) }

func startWith(t testing.TB, with options) *site {
	t.Helper()
	folder, log := t.TempDir(), slog.New(slog.NewTextHandler(t.Output(), nil))
	must(t, demo.Write(t.Context(), folder))
	connector := sqlite.New(filepath.Join(folder, "pharm.db"))
	catalogs, err := store.Open(t.Context(), "")
	must(t, err)
	stored := func(name, sql string) declare.Query {
		return declare.Query{Query: catalog.Query{Name: name, SQL: sql, Declared: true}}
	}
	services := &resolvers.Services{}
	g, err := gateway.Open(t.Context(), gateway.Config{
		Store: catalogs, Sources: []gateway.Source{{Name: "pharm", Connector: connector}},
		Queries: []declare.Query{
			stored("byID", "SELECT name, location FROM pharm.receptor WHERE receptor_id IN (:ids) ORDER BY name"),
			stored("at", "SELECT name FROM pharm.receptor WHERE location = '5q35'"),
		},
		Timeout: time.Minute, Limits: with.limits, Static: services.Static, Log: log,
	})
	must(t, err)
	services.Attach(g)
	services.Auth, err = auth.Open(t.Context(), auth.Config{Settings: with.auth, Store: catalogs, HasRole: g.HasRole, Log: log})
	must(t, err)
	listener, err := auth.Listen("127.0.0.1:0", with.auth, log)
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	handler, done := server.New(g, services.Auth, log), make(chan error)
	go func() { done <- handler.Serve(ctx, listener) }()
	s := &site{url: "http://" + listener.Addr().String(), folder: folder, handler: handler, auth: services.Auth}
	s.stop = sync.OnceFunc(func() {
		cancel()
		must(t, <-done)
		services.Auth.Close()
		_ = g.Close()
		must(t, catalogs.Close())
	})
	t.Cleanup(s.stop)
	return s
}

// exchange is a request, and text that its response must hold in its headers or body.
type exchange struct {
	request, headers, body string
	status                 int
	want                   string
}

func (s *site) check(t *testing.T, exchanges []exchange) {
	t.Helper()
	for _, e := range exchanges {
		method, path, _ := strings.Cut(e.request, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, s.url+path, strings.NewReader(e.body))
		must(t, err)
		if e.body != "" {
			request.Header.Set("Content-Type", "application/json")
		}
		for line := range strings.Lines(e.headers) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			request.Header.Set(name, value)
		}
		if host := request.Header.Get("Host"); host != "" {
			request.Host = host
		}
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		var got strings.Builder
		must(t, response.Header.Write(&got))
		_, err = io.Copy(&got, response.Body)
		must(t, err)
		must(t, response.Body.Close())
		if response.StatusCode != e.status || !strings.Contains(got.String(), e.want) {
			t.Errorf("%s %q %.80s: want %d and %q, got %d\n%.1000s", e.request, e.headers, e.body, e.status, e.want, response.StatusCode, &got)
		}
	}
}

const (
	byKey    = `{"query":"{ pharm_receptor_by_pk(receptor_id: 1) { name } }"}`
	answer   = `{"data":{"pharm_receptor_by_pk":{"name":"M1"}}}`
	withID   = `query ($id: Int!) { pharm_receptor_by_pk(receptor_id: $id) { name } }`
	mutation = `mutation { qisCapture(source: "pharm") { version } }`
	strict   = "Accept: application/graphql-response+json"
	csv      = "Accept: text/csv"
)

func TestGraphQLOverHTTP(t *testing.T) {
	get := func(query, variables string) string {
		return "GET /graphql?" + url.Values{"query": {query}, "variables": {variables}}.Encode()
	}
	const post = "POST /graphql"
	start(t).check(t, []exchange{
		{post, "", byKey, 200, answer},
		{post, "", byKey, 200, "Content-Length: 47\r\nContent-Type: application/json; charset=utf-8"},
		{post, strict + ", application/json", byKey, 200, "Content-Type: application/graphql-response+json"},
		{post, strict + ";q=0.5, application/json", byKey, 200, "Content-Type: application/json"},
		{post, "Accept: application/json;q=0, */*", byKey, 200, "Content-Type: application/graphql-response+json"},
		{post, "Accept: image/png", byKey, 406, "application/json, "},
		{post, "", `{"query":"` + withID + `","variables":{"id":1},"operationName":null,"extensions":null}`, 200, answer},
		{get(withID, `{"id":1}`), "", "", 200, answer},
		{get(withID, `[1]`), "", "", 400, "variables must be a JSON object"},
		{get(mutation, ""), "", "", 405, "Allow: POST"},
		{"GET /graphql?query=100%", "", "", 400, "%25"},
		{"GET /graphql", "", "", 400, "no query"},
		{"PUT /graphql", "", byKey, 405, "Allow: POST"},
		{post, "", `{"query":"{ nope }"}`, 200, `"errors"`},
		{post, strict, `{"query":"{ nope }"}`, 400, `"errors"`},
		{post, "", `{"query":1}`, 400, "query must be a JSON string"},
		{post, "", `{"query":"{ a }","variables":"{}"}`, 400, "variables must be a JSON object"},
		{post, "", `"query"`, 400, "the body must be a JSON object"},
		{post, "", byKey + "x", 400, "not valid JSON"},
		{post, "", "{\"query\":\"\xe9\"}", 400, "not UTF-8"},
		{post, "", strings.Repeat(" ", 8<<20+1), 413, "LIMIT_EXCEEDED"},
		{post, "Content-Type: application/json; charset=UTF-8", byKey, 200, answer},
		{post, "Qis-Partial: maybe", byKey, 400, "allow or deny"},
		{post, "Qis-Explain: true", byKey, 200, "SELECT"},
		{post, "", strings.TrimSuffix(byKey, "}") + `,"extensions":{"explain":true}}`, 200, "SELECT"},
	})
}

func TestOperations(t *testing.T) {
	s := start(t)
	const rows = `{"data":{"byID":[{"name":"D1","location":"5q35"},{"name":"M1","location":"11q12-q13"}]}}`
	s.check(t, []exchange{
		{"GET /operations/byID?ids=1&ids=5", "", "", 200, rows},
		{"POST /operations/byID", "", `{"ids":[1,5]}`, 200, rows},
		{"POST /operations/at", "", "", 200, `"D1"`},
		{"POST /operations/at", "", "null", 200, `"D1"`},
		{"GET /operations/byID?ids=1&ids=5&limit=1", csv, "", 200, "\nname,location\nD1,5q35\n"},
		{"GET /operations/byID?ids=0", csv, "", 200, "\nname,location\n"},
		{"GET /operations/byID?ids=x", csv, "", 400, "BAD_USER_INPUT"},
		{"GET /operations/byID", "", "", 400, "ids"},
		{"GET /operations/at?typo=1", "", "", 400, "typo"},
		{"POST /operations/byID?ids=1", "", `{"ids":[5]}`, 400, "both"},
		{"GET /operations/absent", "", "", 404, "absent"},
	})
	must(t, demo.Alter(t.Context(), s.folder, demo.Receptors, demo.DropColumn+"; UPDATE receptor SET name = '=1+1' WHERE name = 'D1'"))
	s.check(t, []exchange{
		{"GET /operations/byID?ids=1", "", "", 200, `[{"name":"M1","location":null}]`},
		{"GET /operations/byID?ids=1", "Qis-Partial: deny", "", 200, "ELEMENT_REMOVED"},
		{"GET /operations/byID?ids=1", csv, "", 502, "ELEMENT_REMOVED"},
		{"GET /operations/byID?ids=5", csv + "\nQis-Partial: allow", "", 200, "\nname,location\n'=1+1,\n"},
		{"GET /operations/byID?ids=5", csv + "\nQis-Partial: allow", "", 200, "Qis-Notice: ELEMENT_REMOVED"},
		{"GET /operations/at", "", "", 502, "QUERY_OBSOLETE"},
		{"POST /graphql", strict, `{"query":"{ at { name } }"}`, 200, "QUERY_OBSOLETE"},
	})
}

func TestOtherRoutes(t *testing.T) {
	start(t).check(t, []exchange{
		{"GET /healthz", "", "", 200, "ok"},
		{"HEAD /readyz", "", "", 200, ""},
		{"GET /", "", "", 200, "<title>qis"},
		{"GET /assets/icon.svg", "", "", 200, "<svg"},
		{"GET /graphiql/examples.json", "", "", 200, `"query":`},
		{"GET /schema.graphql", "", "", 200, "type pharm_receptor"},
		{"GET /schema.graphql?version=1", "", "", 200, "type pharm_receptor"},
		{"GET /schema.graphql?version=99", "", "", 404, "99"},
		{"GET /schema.graphql?version=x", "", "", 400, "whole number"},
		{"GET /absent", "", "", 404, "/graphql"},
	})
}

func TestOnlyThisMachinesOwnPagesAreAnswered(t *testing.T) {
	s := start(t)
	const post = "POST /graphql"
	s.check(t, []exchange{
		{post, "Origin: " + s.url, byKey, 200, answer},
		{post, "Host: localhost:4000", byKey, 200, answer},
		{post, "Host: [::1]", byKey, 200, answer},
		{post, "Host: localhost.example", byKey, 403, "Host"},
		{post, "Host: 127.0.0.1.example:4000", byKey, 403, "Host"},
		{post, "Origin: https://site.example", byKey, 403, "Origin"},
		{post, "Origin: null", byKey, 403, "Origin"},
		{post, "Content-Type: text/plain", byKey, 415, "application/json"},
		{"POST /operations/at", "Content-Type: application/x-www-form-urlencoded", "a=1", 415, "application/json"},
		{"GET /graphql", "Upgrade: websocket\nOrigin: https://site.example", "", 403, "Origin"},
		{"GET /operations/at", "Sec-Fetch-Site: cross-site\nSec-Fetch-Dest: script", "", 403, "other sites"},
		{"GET /graphiql", "Sec-Fetch-Site: cross-site\nSec-Fetch-Dest: document", "", 200, "<title>"},
	})
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if _, err := auth.Listen(address, nil, nil); err == nil || !strings.Contains(err.Error(), "loopback only") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
