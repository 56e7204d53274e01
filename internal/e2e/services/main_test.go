// Package services_test asks a gateway whose sources are GraphQL services. Those in clients/ are run by Apollo's own libraries.
package services_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"qis/internal/cli/demo/service"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/sources/graphql"
)

func TestMain(m *testing.M) { harness.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type object = service.Object

const link = `extend schema @link(url: "https://specs.apollo.dev/federation/v2.5",
	import: ["@key", "@shareable", "@external", "@requires", "@override", "@inaccessible", "@authenticated", "@requiresScopes", "@policy"])
`

const productsSDL = `
	type Query { products(first: Int, kind: Kind, filter: Filter): [Product!]! product(sku: ID!): Product }
	type Mutation { restock(sku: ID!): Product fail: Int! count: Int }
	enum Kind { TOOL TOY }
	input Filter { name: String maker: String }
	type Product @key(fields: "sku") { sku: ID! name: String! price: Int! weight: Int }`

const reviewsSDL = `
	type Query { latest: Review }
	type Review { stars: Int! product: Product }
	type Product @key(fields: "sku") { sku: ID! weight: Int @external reviews: [Review!] shipping: Int! @requires(fields: "weight") }`

// subgraph is a server whose schema a test changes. All of them serve parts of the same objects.
type subgraph struct {
	t    *testing.T
	name string
	url  string

	mutex    sync.Mutex
	sdl      string
	instead  http.HandlerFunc
	requests []string
	counted  int
}

func newSubgraph(t *testing.T, name, sdl string) *subgraph {
	s := &subgraph{t: t, name: name, sdl: sdl}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *subgraph) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := must(io.ReadAll(r.Body))
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.mutex.Lock()
	sdl, instead := s.sdl, s.instead
	isCapture := bytes.Contains(body, []byte("_service"))
	if !isCapture {
		s.requests = append(s.requests, string(body))
	}
	s.mutex.Unlock()
	if instead != nil && (!isCapture || sdl == "") {
		instead(w, r)
		return
	}
	root, entities := s.data(r.Header)
	must(service.New(link+sdl, root, entities)).ServeHTTP(w, r)
}

func (s *subgraph) data(header http.Header) (object, map[string][]object) {
	shipping := func(_, product object) (any, error) { return len(fmt.Sprint(product["weight"])), nil }
	broken := func(_, _ object) (any, error) { return nil, errors.New("it is broken") }
	anvil := object{"sku": "a", "name": "Anvil", "title": "Anvil", "price": 90, "label": "90", "weight": 500, "risk": 1, "cost": 7}
	ball := object{"sku": "b", "name": "Ball", "title": "Ball", "price": 3, "label": "cheap", "weight": 1, "risk": broken, "cost": 2}
	anvil["reviews"] = []object{{"stars": 5, "product": anvil}, {"stars": 4, "product": ball}}
	all := []object{anvil, ball}
	for _, product := range all {
		product["shipping"], product["tenant"] = shipping, header.Get("X-Tenant")
		if strings.Contains(s.schema(), "price: String") {
			product["price"] = product["label"]
		}
	}
	bySKU := func(arguments, _ object) (any, error) {
		for _, product := range all {
			if product["sku"] == arguments["sku"] {
				return product, nil
			}
		}
		return nil, nil
	}
	count := func(_, _ object) (any, error) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.counted++
		return s.counted, nil
	}
	echo := func(arguments, _ object) (any, error) { return fmt.Sprint(arguments["at"]), nil }
	root := object{
		"products": all, "product": bySKU, "restock": bySKU, "fail": broken, "count": count, "echo": echo,
		"latest": object{"stars": 4, "product": ball}, "page": object{"hasNextPage": true, "total": 2}, "shop_sale": 1,
	}
	return root, map[string][]object{"Product": all}
}

func (s *subgraph) schema() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.sdl
}

// change replaces a part of the schema, without telling the gateway.
func (s *subgraph) change(old, now string) {
	s.t.Helper()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !strings.Contains(s.sdl, old) {
		s.t.Fatalf("%s has no %q", s.name, old)
	}
	s.sdl = strings.Replace(s.sdl, old, now, 1)
}

// answer has a handler take every request but those for the schema. nil ends that.
func (s *subgraph) answer(instead http.HandlerFunc) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.instead = instead
}

// stop makes it unavailable until start is called.
func (s *subgraph) stop() (start func()) {
	sdl := s.schema()
	s.change(sdl, "")
	s.answer(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	return func() {
		s.change("", sdl)
		s.answer(nil)
	}
}

// asked gives the requests since the last call.
func (s *subgraph) asked() (requests []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	requests, s.requests = s.requests, nil
	return requests
}

func (s *subgraph) source() gateway.Source {
	return gateway.Source{Name: s.name, Connector: must(graphql.New(graphql.Scheme+s.url, graphql.Options{Forward: []string{"X-Tenant"}}))}
}

// shop is a gateway over the two usual subgraphs.
type shop struct {
	harness.Client
	products, reviews *subgraph
}

func openShop(t *testing.T, yaml string, more ...gateway.Source) shop {
	t.Parallel()
	s := shop{products: newSubgraph(t, "products", productsSDL), reviews: newSubgraph(t, "reviews", reviewsSDL)}
	s.Client = harness.Open(t, harness.Governed(t, yaml+"\n", append(more, harness.Writable(s.products.source()), s.reviews.source())...))
	return s
}

func (s shop) capture() {
	for _, name := range []string{"products", "reviews"} {
		must(s.Capture(s.T.Context(), name))
	}
	s.LoadedSchema()
}

func (s shop) curate(mutation string) {
	s.T.Helper()
	if response := s.Ask("mutation { " + mutation + " { version } }"); len(response.Errors) > 0 {
		s.T.Fatalf("%s: %s", mutation, response.JSON())
	}
	s.LoadedSchema()
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in: %.3000s", part, text)
		}
	}
}

func paths(response *gateway.Response) (all string) {
	for _, err := range response.Errors {
		all += err.Path.String() + " "
	}
	return strings.TrimSpace(all)
}
