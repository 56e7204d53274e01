package services_test

import (
	"net/http"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

const sales = `CREATE TABLE sale (id INTEGER PRIMARY KEY, sku VARCHAR(9), clerk VARCHAR(9) NOT NULL);
	INSERT INTO sale VALUES (1, 'a', 'x'), (2, 'b', 'y'), (3, 'a', 'y'), (4, 'gone', 'x'), (5, NULL, 'x'), (6, 'A', 'x')`

const linked = `
links:
  - {from: shop.sale.sku, to: products.Product.sku, name: product, reverse: sales}
  - {from: shop.sale.sku, to: products.Product.sku, name: found, via: product}
roles:
  clerk:
    tables: {shop.sale: {rows: "clerk = :sub"}}
    fields: [products.Query.products, products.Product.sku, products.Product.name]
  blind:
    tables: {shop.sale: {columns: [id]}}
    fields: ["products.*"]
  tabler: {tables: [shop.sale]}
`

func TestLinksLeadBothWaysInBatches(t *testing.T) {
	t.Parallel()
	harness.EachDatabase(t, sales, func(t *testing.T, db harness.Database) {
		s := shop{products: newSubgraph(t, "products", productsSDL), reviews: newSubgraph(t, "reviews", reviewsSDL)}
		s.Client = harness.Open(t, harness.Governed(t, linked, db.Connect("shop"), s.products.source(), s.reviews.source()))
		s.LoadedSchema()
		for _, field := range []string{"product", "found"} {
			anvil, ball, none := `{"it":{"name":"Anvil","shipping":3}}`, `{"it":{"name":"Ball","shipping":1}}`, `{"it":null}`
			s.Expect(`{ shop_sale(order_by: {id: asc}) { it: `+field+` { name shipping } } }`, `{"shop_sale":[`+strings.Join([]string{anvil, ball, anvil, none, none, none}, ",")+`]}`)
			if asked := s.products.asked(); len(asked) != 1 || strings.Count(asked[0], `"a"`) != 1 {
				t.Errorf("products was asked %q", asked)
			}
		}
		s.Expect(`{ shop_sale_connection(first: 1) { edges { node { id product { sku } } } pageInfo { hasNextPage } } qis { __typename } }`,
			`{"shop_sale_connection":{"edges":[{"node":{"id":1,"product":{"sku":"a"}}}],"pageInfo":{"hasNextPage":true}},"qis":{"__typename":"Qis"}}`)

		response := s.Expect(`{ products { sales(order_by: {id: desc}, limit: 1) { id product { name } } } }`,
			`{"products":[{"sales":[{"id":3,"product":{"name":"Anvil"}}]},{"sales":[{"id":2,"product":{"name":"Ball"}}]}]}`)
		if count := len(harness.Statements(response)); count != 3 {
			t.Errorf("it took %d requests and statements", count)
		}
		const text = `query($who: String) { latest { product { sales(where: {clerk: {_eq: $who}}) { id } } } }`
		s.Verify(s.Ask(text, `{"who": "x"}`), text, `{"latest":{"product":{"sales":[]}}}`)
		s.Verify(s.Ask(text, `{"who": "y"}`), text, `{"latest":{"product":{"sales":[{"id":2}]}}}`)

		s.As("clerk", "sub", "y").Expect(`{ products { sales { id } } }`, `{"products":[{"sales":[{"id":3}]},{"sales":[{"id":2}]}]}`)
		s.As("clerk").Expect(`{ products { sales { id } } }`, `{"products":[{"sales":null},{"sales":null}]}`, "FORBIDDEN")
		s.As("blind").CannotName(`{ products { sales { id } } }`, `{ shop_sale { product { name } } }`)
		s.As("tabler").CannotName(`{ shop_sale { product { name } } }`)
	})
}

func TestALinkDeclaresWhatEitherEndHasLost(t *testing.T) {
	db := harness.NewSQLite(t, sales)
	s := openShop(t, linked, harness.Writable(db.Connect("shop")))
	s.Expect(`mutation { insert_shop_sale(objects: {id: 7, sku: "b", clerk: "z"}) { returning { product { name } } } }`,
		`{"insert_shop_sale":{"returning":[{"product":{"name":"Ball"}}]}}`)

	start := s.products.stop()
	response := s.Expect(`mutation { insert_shop_sale(objects: {id: 8, sku: "b", clerk: "z"}) { returning { id product { name } } } }`,
		`{"insert_shop_sale":{"returning":[{"id":8,"product":null}]}}`, "SOURCE_UNAVAILABLE")
	expectText(t, string(response.JSON()), `"committed":true`, `"path":["insert_shop_sale","returning",0,"product"]`)
	start()

	s.products.change("product(sku: ID!): Product", "")
	s.Expect(`{ shop_sale_by_pk(id: 1) { found { name } product { name } } }`, `{"shop_sale_by_pk":{"found":null,"product":{"name":"Anvil"}}}`, "QUERY_OBSOLETE")
	s.Expect(`{ qis { dependents(kind: LINK) { name status } } }`,
		`{"qis":{"dependents":[{"name":"shop_sale.product","status":"OK"},{"name":"shop_sale.found","status":"BROKEN"}]}}`)

	s.AlterAndCapture("shop", db, "ALTER TABLE sale DROP COLUMN sku")
	s.Expect(`{ shop_sale_by_pk(id: 1) { product { name } } }`, `{"shop_sale_by_pk":{"product":null}}`, "ELEMENT_REMOVED")
	s.Expect(`{ product: latest { product { sales { id } } } }`, `{"product":{"product":{"sales":null}}}`, "QUERY_OBSOLETE")
}

func TestAMistakenLinkIsRefused(t *testing.T) {
	t.Parallel()
	db := harness.NewSQLite(t, sales)
	for link, says := range map[string]string{
		"to: products.Product.name":                 "has no @key of just name",
		"to: products.Product.sku, via: products":   "must take sku",
		"to: products.Product.sku, via: nothing":    "has no root field nothing",
		"to: products.Product.sku, name: clerk":     "already has a field clerk",
		"to: products.Product.sku, reverse: weight": "already has a field weight",
	} {
		config := harness.Governed(t, "links: [{from: shop.sale.sku, "+link+"}]", db.Connect("shop"), newSubgraph(t, "products", productsSDL).source())
		_, err := harness.TryOpen(t, config)
		if err == nil {
			t.Fatalf("%s is accepted", link)
		}
		expectText(t, err.Error(), says)
	}
}

func TestLiveQueriesWithOtherForwardedHeadersShareNothing(t *testing.T) {
	s := openShop(t, linked, harness.NewSQLite(t, sales).Connect("shop"))
	s.products.change("weight: Int", "weight: Int tenant: String")
	s.capture()
	var follow func(tenants ...string)
	follow = func(tenants ...string) {
		options := gateway.Options{Header: &http.Header{"X-Tenant": tenants[:1]}}
		for response := range s.Subscribe(harness.AsOwner(t), gateway.Request{Query: `subscription { shop_sale_by_pk(id: 1) { product { tenant } } }`, Options: options}) {
			s.Verify(response, tenants[0], `{"shop_sale_by_pk":{"product":{"tenant":"`+tenants[0]+`"}}}`)
			if len(tenants) > 1 {
				follow(tenants[1:]...)
			}
			return
		}
	}
	follow("north", "south")
}
