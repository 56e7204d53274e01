package services_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

func TestEntitiesAreBatchedWithoutDuplicates(t *testing.T) {
	s := openShop(t, "")
	review := `{"product":{"name":"Anvil"}},{"product":{"name":"Ball"}}`
	s.Expect(`{ a: product(sku: "a") { ...F } b: product(sku: "a") { ...F } latest { product { name } } } fragment F on Product { reviews { product { name } } }`,
		`{"a":{"reviews":[`+review+`]},"b":{"reviews":[`+review+`]},"latest":{"product":{"name":"Ball"}}}`)
	if asked := s.reviews.asked(); len(asked) != 2 || strings.Count(asked[1], `"sku":"a"`) != 1 {
		t.Errorf("reviews was asked %q", asked)
	}
}

func TestErrorsKeepTheClientsPathsAndNullsSpread(t *testing.T) {
	for form, c := range map[string]struct{ data, path string }{
		"Int":  {`{"one":{"said":[{"of":{"name":"Anvil","odds":1}},{"of":{"name":"Ball","odds":null}}]}}`, "one.said[1].of.odds"},
		"Int!": {`{"one":{"said":[{"of":{"name":"Anvil","odds":1}},{"of":null}]}}`, "one.said[1].of.odds"},
	} {
		t.Run(form, func(t *testing.T) {
			s := openShop(t, "")
			s.products.change("weight: Int", "weight: Int risk: "+form)
			s.capture()
			response := s.Expect(`{ one: product(sku: "a") { said: reviews { of: product { name odds: risk } } } }`, c.data, "SERVICE_ERROR")
			if paths(response) != c.path || response.Errors[0].Message != "it is broken" {
				t.Errorf("%s", response.JSON())
			}
		})
	}
}

func TestAFieldFailsWithWhatItRequires(t *testing.T) {
	s := openShop(t, "")
	s.products.change("weight: Int", "weight: Int risk: Int")
	s.reviews.change(`shipping: Int! @requires(fields: "weight")`, `risk: Int @external shipping: Int @requires(fields: "weight risk")`)
	s.capture()
	response := s.Expect(`{ latest { product { shipping } } products { shipping reviews { stars } } }`,
		`{"latest":{"product":{"shipping":null}},"products":[{"shipping":3,"reviews":[{"stars":5},{"stars":4}]},{"shipping":null,"reviews":null}]}`, "SERVICE_ERROR")
	if got := paths(response); got != "latest.product.shipping products[1].shipping" {
		t.Error(got)
	}
}

func TestAnAnswerIsCheckedAgainstTheSchema(t *testing.T) {
	s := openShop(t, "")
	for body, code := range map[string]string{
		`{"data":{"latest":{"stars":"4"}}}`:                                "DATA_ERROR",
		`{"data":{"latest":{"stars":4.5}}}`:                                "DATA_ERROR",
		`{"data":{"latest":{"stars":4000000000}}}`:                         "DATA_ERROR",
		`{"data":{"latest":{"stars":null}}}`:                               "DATA_ERROR",
		`{"data":{"latest":{}}}`:                                           "DATA_ERROR",
		`{"data":{"latest":[{"stars":4}]}}`:                                "DATA_ERROR",
		`{"data":{"latest":4}}`:                                            "DATA_ERROR",
		`{"data":{}}`:                                                      "DATA_ERROR",
		`{"data":{"latest":{"stars":4}`:                                    "SOURCE_UNAVAILABLE",
		`{"data":{"latest":{"stars":4},"x":"` + "\xff" + `"}}`:             "SOURCE_UNAVAILABLE",
		`{"data":null}`:                                                    "SOURCE_UNAVAILABLE",
		`{"errors":"no"}`:                                                  "SOURCE_UNAVAILABLE",
		`<html>`:                                                           "SOURCE_UNAVAILABLE",
		`{"errors":[{"message":"Cannot query field secret"}]}`:             "SERVICE_ERROR",
		`{"errors":[{"message":"who?","extensions":{"code":"NO_LOGIN"}}]}`: "NO_LOGIN",
	} {
		s.reviews.answer(func(w http.ResponseWriter, _ *http.Request) { must(io.WriteString(w, body)) })
		s.Verify(s.Ask(`{ latest { stars } product(sku: "a") { name } }`), body, `{"latest":null,"product":{"name":"Anvil"}}`, code)
	}
	s.reviews.answer(func(w http.ResponseWriter, _ *http.Request) {
		must(io.WriteString(w, `{"data":{"_entities":[{"reviews":[]}]}}`))
	})
	s.Expect(`{ products { reviews { stars } } }`, `{"products":[{"reviews":null},{"reviews":null}]}`, "DATA_ERROR")
}

func TestNoRedirectIsFollowed(t *testing.T) {
	s := openShop(t, "")
	s.reviews.answer(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, s.products.url, http.StatusTemporaryRedirect)
	})
	s.Expect(`{ latest { stars } }`, `{"latest":null}`, "SOURCE_UNAVAILABLE")
	if asked := s.products.asked(); asked != nil {
		t.Errorf("the other address was asked %q", asked)
	}
}

func TestAnswersAndResultsAreBounded(t *testing.T) {
	t.Parallel()
	products, reviews := newSubgraph(t, "products", productsSDL), newSubgraph(t, "reviews", reviewsSDL)
	c := harness.Open(t, harness.Limited(t, "limits: {result: 2kB, rows: 30, depth: 30}", products.source(), reviews.source()))
	deep := strings.Repeat("reviews { product { ", 12) + "name" + strings.Repeat(" } }", 12)
	c.Expect(`{ product(sku: "a") { a: `+deep+` b: `+deep+` } }`, "null", "LIMIT_EXCEEDED")
	reviews.answer(func(w http.ResponseWriter, _ *http.Request) {
		for {
			if _, err := io.WriteString(w, strings.Repeat(" ", 1000)); err != nil {
				return
			}
		}
	})
	c.Expect(`{ latest { stars } }`, `{"latest":null}`, "LIMIT_EXCEEDED")
}

func TestAPlanGrowsWithTheDocumentAndNotWithThePossibleTypes(t *testing.T) {
	t.Parallel()
	sdl := "type Query { node: Node } interface Node { next: Node }"
	for _, letter := range "ABCDEFGHIJKLMNOPQRST" {
		sdl += " type " + string(letter) + " implements Node { next: Node }"
	}
	nodes := newSubgraph(t, "nodes", sdl)
	harness.Serve(t, nodes.source()).Expect("{ node "+strings.Repeat("{ next ", 10)+"{ __typename }"+strings.Repeat(" }", 11), `{"node":null}`)
	if size := len(nodes.asked()[0]); size > 10_000 {
		t.Errorf("the request has %d bytes", size)
	}
}

func TestMutationsAreMadeInOrderAndOnlyOnce(t *testing.T) {
	s := openShop(t, "")
	s.Expect(`mutation { a: count restock(sku: "a") { shipping } b: count __typename }`, `{"a":1,"restock":{"shipping":3},"b":2,"__typename":"Mutation"}`)
	s.Expect(`mutation { a: count fail b: count }`, `null`, "SERVICE_ERROR")
	s.Expect(`mutation { count }`, `{"count":4}`)
	s.Expect(`mutation { count qisCapture(source: "reviews") { version } }`, "", "BAD_USER_INPUT")
	expectText(t, string(s.Ask(`{ qis { audit { source element outcome } } }`).Data), `"element":"Mutation.fail","outcome":"FAILED"`, `"element":"Mutation.count","outcome":"DONE"`)

	s.products.asked()
	s.products.answer(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	s.Expect(`mutation { count }`, `{"count":null}`, "OUTCOME_UNKNOWN")
	s.products.answer(nil)
	s.products.change("count: Int", "")
	s.Expect(`mutation { count }`, `{"count":null}`, "SERVICE_ERROR")
	s.Expect(`mutation { count }`, `{"count":null}`, "QUERY_OBSOLETE")
	if asked := s.products.asked(); len(asked) != 2 {
		t.Errorf("the service was asked %q", asked)
	}
}

func TestMutationsNeedAWritableSource(t *testing.T) {
	t.Parallel()
	harness.Serve(t, newSubgraph(t, "products", productsSDL).source()).Expect(`mutation { count }`, "", "BAD_USER_INPUT")
}

func TestRelaysNamesStayWithWhoeverHadThemFirst(t *testing.T) {
	t.Parallel()
	db := harness.NewSQLite(t, `CREATE TABLE sale (id INTEGER PRIMARY KEY)`)
	relay := newSubgraph(t, "relay", `interface Node { id: ID! } type Pet implements Node { id: ID! } type Query { node(id: ID!): Node }`)
	expectRoots := func(c harness.Client, ofService, ofTables string) {
		t.Helper()
		roots := c.LoadedSchema().Query.Fields
		if roots.ForName(ofService).Arguments.ForName("id") == nil || roots.ForName(ofTables).Arguments.ForName("nodeId") == nil {
			t.Errorf("%s is not the service's, or %s not that of the tables", ofService, ofTables)
		}
	}
	expectRoots(harness.Serve(t, db.Connect("shop"), relay.source()), "node", "qis_node")

	catalogs := harness.LastingStore(t)
	harness.Open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{db.Connect("shop")}}).Close()
	expectRoots(harness.Open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{db.Connect("shop"), relay.source()}}), "relay_node", "node")
}

func TestAServicesNamesStopNothing(t *testing.T) {
	t.Parallel()
	db := harness.NewSQLite(t, `CREATE TABLE sale (id INTEGER PRIMARY KEY, at TIMESTAMP); INSERT INTO sale VALUES (1, NULL)`)
	const sdl = `scalar LocalDateTime type PageInfo { hasNextPage: Boolean! total: Int } type Qis { id: ID }
		type Query { echo(at: LocalDateTime): String page: PageInfo shop_sale: Int other: Qis }`
	pages := newSubgraph(t, "pages", sdl)
	t.Run("in a new catalog", func(t *testing.T) {
		c := harness.Serve(t, db.Connect("shop"), pages.source())
		schema := c.LoadedSchema()
		if schema.Types["PageInfo"].Fields.ForName("total") == nil || schema.Types["pages_Qis"] == nil {
			t.Error("the service's types are not served")
		}
		c.Expect(`{ shop_sale page { total } }`, `{"shop_sale":1,"page":{"total":2}}`)
		harness.NeverSays(t, string(c.Ask(`{ _service { sdl } }`).Data), "echo", "total:")
	})
	t.Run("after the tables", func(t *testing.T) {
		catalogs := harness.LastingStore(t)
		harness.Open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{db.Connect("shop")}}).Close()
		c := harness.Open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{db.Connect("shop"), pages.source()}})
		c.LoadedSchema()
		c.Expect(`{ shop_sale_connection { pageInfo { __typename } } pages_shop_sale page { __typename } }`,
			`{"shop_sale_connection":{"pageInfo":{"__typename":"PageInfo"}},"pages_shop_sale":1,"page":{"__typename":"pages_PageInfo"}}`)

		// Each side reads the scalar that they share in its own way.
		const forService, forTable = `query($at: LocalDateTime) { echo(at: $at) }`, `query($at: LocalDateTime) { shop_sale(where: {at: {_eq: $at}}) { id } }`
		c.Verify(c.Ask(forService, `{"at": "noon"}`), forService, `{"echo":"noon"}`)
		c.Expect(`{ echo(at: "2024-01-01T00:00:00.000") }`, `{"echo":"2024-01-01T00:00:00.000"}`)
		c.Verify(c.Ask(forTable, `{"at": "2024-01-01T00:00:00"}`), forTable, `{"shop_sale":[]}`)
		c.Verify(c.Ask(forTable, `{"at": "noon"}`), forTable, "", "BAD_USER_INPUT")
		c.Expect(`{ shop_sale(where: {at: {_eq: "noon"}}) { id } }`, "", "BAD_USER_INPUT")
	})
}
