// Package restapi_test asks a gateway whose source s is a REST service. One that others wrote is run in clients/.
package restapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"qis/internal/app/config"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/store"
	"qis/sources/rest"
)

func TestMain(m *testing.M) { harness.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const unavailable = harness.DriftUnavailable

// service answers each address with what a test has set for it, and any other with 404.
type service struct {
	t   *testing.T
	url string

	mutex    sync.Mutex
	handlers map[string]http.HandlerFunc
	requests []*http.Request
}

// serve takes addresses and bodies in turn. An address without a query stands for all of its path that are not set.
func serve(t *testing.T, answers ...string) *service {
	s := &service{t: t, handlers: map[string]http.HandlerFunc{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	s.set(answers...)
	return s
}

// set reads the lines of a body that start with > as headers, and puts the service's origin in the place of ORIGIN.
func (s *service) set(answers ...string) {
	for pair := range slices.Chunk(answers, 2) {
		s.handle(pair[0], func(w http.ResponseWriter, _ *http.Request) {
			body := strings.ReplaceAll(pair[1], "ORIGIN", s.url)
			for strings.HasPrefix(body, ">") {
				var line string
				line, body, _ = strings.Cut(body[1:], "\n")
				name, value, _ := strings.Cut(line, ": ")
				w.Header().Add(name, value)
			}
			fmt.Fprint(w, body)
		})
	}
}

func (s *service) handle(address string, handler http.HandlerFunc) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.handlers[address] = handler
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	s.requests = append(s.requests, r)
	handler := s.handlers[r.RequestURI]
	if handler == nil {
		handler = s.handlers[r.URL.EscapedPath()]
	}
	s.mutex.Unlock()
	if handler == nil {
		handler = http.NotFound
	}
	handler(w, r)
}

// asked gives the requests since the last call.
func (s *service) asked() []*http.Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// expectAsked checks the addresses that have been asked for since the last call, in any order.
func (s *service) expectAsked(want ...string) {
	s.t.Helper()
	var got []string
	for _, r := range s.asked() {
		got = append(got, r.RequestURI)
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		s.t.Errorf("the service was asked for %q, want %q", got, want)
	}
}

// configure takes the keys of the source after its url, and then the rest of a qis.yaml.
func (s *service) configure(keys, more string, others ...gateway.Source) gateway.Config {
	s.t.Helper()
	yaml := fmt.Sprintf("sources: {s: {url: rest+ORIGIN, %s}}\n%s\n", keys, more)
	yaml = strings.ReplaceAll(yaml, "ORIGIN", s.url)
	declared := must(config.Load(harness.WriteFile(s.t, filepath.Join(s.t.TempDir(), "qis.yaml"), yaml))).Sources[0]
	options := declared.REST
	options.Client.Headers = declared.Headers
	options.Client.Backoff = time.Millisecond
	source := gateway.Source{Name: "s", Connector: must(rest.New(declared.URL, options)), Options: declared.Options}
	return harness.Governed(s.t, yaml, append(others, source)...)
}

// open is for a source with no more configuration than its own keys. It forgets the requests of the capture.
func (s *service) open(keys string) harness.Client { return s.openWith(keys, "") }

func (s *service) openWith(keys, more string, others ...gateway.Source) harness.Client {
	s.t.Helper()
	c := harness.Open(s.t, s.configure(keys, more, others...))
	s.asked()
	return c
}

func (s *service) openOn(catalogs *store.Store, keys string) harness.Client {
	s.t.Helper()
	settings := s.configure(keys, "")
	settings.Store = catalogs
	return harness.Open(s.t, settings)
}

// documented serves a document with some paths, as YAML, and opens a source on it.
func (s *service) documented(paths, keys string) harness.Client {
	s.t.Helper()
	s.document(paths)
	return s.open("openapi: ORIGIN/doc, " + keys)
}

func (s *service) document(paths string) {
	s.set("/doc", "openapi: 3.0.3\ninfo: {title: T, version: '1'}\npaths:\n"+paths)
}

// get is a path of a document, with the schema of its answer and its parameters.
func get(path, schema string, parameters ...string) string {
	return fmt.Sprintf("  %q: {get: {parameters: [%s], responses: {200: {description: d, content: {application/json: {schema: %s}}}}}}\n",
		path, strings.Join(parameters, ", "), schema)
}

func listOf(item string) string { return "{type: array, items: " + item + "}" }

func inQuery(name, schema string) string {
	return fmt.Sprintf("{name: %q, in: query, schema: %s}", name, schema)
}

const (
	integer = "{type: integer}"
	text    = "{type: string}"
	thing   = "{type: object, required: [id, name], properties: {id: {type: integer}, name: {type: string}, note: {type: string}}}"
)

// problems gives all that the source reports.
func problems(c harness.Client) string {
	for _, health := range c.Health() {
		if health.Name == "s" {
			return strings.Join(health.Problems, "\n")
		}
	}
	return ""
}

func expectText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is not in: %.2000s", part, got)
		}
	}
}

// expectFailure checks that a request has one code, and what it tells a curator.
func expectFailure(c harness.Client, request, code, says string) {
	c.T.Helper()
	response := c.Ask(request)
	if codes := harness.Codes(response); len(response.Errors) == 0 || !slices.Equal(codes, []string{code}) {
		c.T.Errorf("%s gives %s, want %s", request, response.JSON(), code)
	}
	expectText(c.T, string(response.JSON()), says)
}
