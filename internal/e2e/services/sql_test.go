package services_test

import (
	"net/http"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

const storedReads = `
queries:
  dear: {sql: "SELECT name, shipping FROM products.products(first => :most, kind => 'TOOL', filter => '{\"name\": \"x\"}') WHERE price > 10"}
  names: {sql: "SELECT sku, weight FROM products.products ORDER BY sku"}
views:
  stock: {sql: "SELECT sku, price FROM products.products"}
roles:
  visitor: {queries: [dear, names]}`

const (
	dear       = `{ dear(most: 2) { name shipping } }`
	dearAnswer = `{"dear": [{"name": "Anvil", "shipping": 3}]}`
)

func TestStoredSQLReadsARootField(t *testing.T) {
	db := harness.NewSQLite(t, "CREATE TABLE sale (sku text, quantity int); INSERT INTO sale VALUES ('a', 2), ('b', 5), ('a', 1)")
	s := openShop(t, storedReads, db.Connect("db"))
	s.Expect(dear, dearAnswer)
	expectText(t, s.products.asked()[0], "first:", "TOOL", `"name":"x"`)
	s.Expect(`{ stock(where: {price: {_lt: 5}}) { sku } }`, `{"stock": [{"sku": "b"}]}`)
	s.products.asked()
	s.ExpectRowsOf(`SELECT p.name, sum(x.quantity * p.price) AS total FROM products.products p JOIN db.sale x USING (sku) GROUP BY 1 ORDER BY 1`,
		`[{"name": "Anvil", "total": "270"}, {"name": "Ball", "total": "15"}]`)
	if asked := s.products.asked(); len(asked) != 1 {
		t.Errorf("a join asked for %q", asked)
	}
	s.ExpectRowsOf(`SELECT * FROM products.products LIMIT 1`, `[{"sku": "a", "name": "Anvil", "price": 90, "weight": 500, "shipping": 3}]`)
	s.ExpectRowsOf(`SELECT count(*) AS n FROM products.products`, `[{"n": 2}]`)

	for text, says := range map[string]string{
		"products.product(sku => 'a')": "only a list of objects", "products.produce": "did you mean", "products.products(last => 1)": "no argument last",
		"products.products(1)": "have no order",
	} {
		expectText(t, string(s.RunSQL(harness.AsOwner(t), "SELECT 1 FROM "+text, nil, gateway.Options{}).JSON()), "BAD_USER_INPUT", says)
	}
}

func TestSQLOverAServiceIsRepaired(t *testing.T) {
	s := openShop(t, storedReads)
	s.reviews.change(` weight: Int @external reviews: [Review!] shipping: Int! @requires(fields: "weight")`, " weight: Int")
	s.products.change(" weight: Int", "")
	s.capture()
	s.Expect(`{ names { weight } }`, `{"names": [{"weight": 500}, {"weight": 1}]}`)
	s.Expect(dear, `{"dear": [{"name": "Anvil", "shipping": null}]}`, harness.DriftRemoved)

	s.products.change("name: String! price", "title: String! price")
	s.Expect(`{ dear(most: 2) { name } }`, `{"dear": [{"name": null}]}`, harness.DriftRemoved)
	s.curate(`qisConfirmRename(source: "products", from: "Product.name", to: "Product.title")`)
	s.Expect(`{ dear(most: 2) { name } }`, `{"dear": [{"name": "Anvil"}]}`)

	s.products.change("price: Int!", "price: String!")
	s.capture()
	s.Expect(`{ dear(most: 2) { name } }`, `{"dear": [{"name": "Anvil"}]}`, harness.DriftUnconvertible)
	s.products.change(" price: String!", "")
	s.Expect(`{ dear(most: 2) { name } }`, `{"dear": null}`, harness.DriftObsolete)

	s.products.change("first: Int,", "first: Int, shop: ID!,")
	s.Expect(`{ names { sku } }`, `{"names": null}`, harness.DriftObsolete)
	s.Expect(`{ qis { queries { name status } } }`, `{"qis": {"queries": [{"name": "dear", "status": "BROKEN"}, {"name": "names", "status": "BROKEN"}]}}`)
}

func TestAFailureOfAServiceFailsItsSQL(t *testing.T) {
	s := openShop(t, storedReads)
	s.products.change("weight: Int }", "weight: Int risk: Int }")
	s.capture()
	response := s.RunSQL(harness.AsOwner(t), "SELECT sum(risk) FROM products.products", nil, gateway.Options{})
	expectText(t, string(response.JSON()), "SERVICE_ERROR", "it is broken")
	s.products.stop()
	s.Expect(dear, `{"dear": null}`, harness.DriftUnavailable)
}

func TestSQLOverAServiceKeepsToRights(t *testing.T) {
	s := openShop(t, `
queries:
  costs: {sql: "SELECT sum(price) AS total FROM products.products", cache: 1h}
roles:
  visitor: {queries: [costs]}
  buyer: {fields: [products.Query.products, products.Product.name]}`)
	s.products.change("price: Int!", `price: Int! @requiresScopes(scopes: [["cost"]])`)
	s.capture()
	s.As("visitor", "scope", "cost").Expect(`{ costs { total } }`, `{"costs": [{"total": "93"}]}`)
	s.As("visitor").Expect(`{ costs { total } }`, `{"costs": null}`, "FORBIDDEN")
	if response := s.RunSQL(s.InRole("visitor"), "SELECT name FROM products.products", nil, gateway.Options{}); response.HasData() {
		t.Errorf("a role with no fields reads %s", response.Data)
	}
	s.Verify(s.RunSQL(s.InRole("buyer"), "SELECT * FROM products.products LIMIT 1", nil, gateway.Options{}), "buyer", `{"rows": [{"name": "Anvil"}]}`)
}

func TestACachedQueryKeepsForwardedHeadersApart(t *testing.T) {
	products := newSubgraph(t, "products", `type Query { products: [Product!]! } type Product { tenant: String }`)
	settings := harness.Governed(t, `queries: {tenants: {sql: "SELECT tenant FROM products.products LIMIT 1", cache: 1h}}`, products.source())
	c := harness.Open(t, settings)
	for _, tenant := range []string{"", "a", "b"} {
		header := http.Header{}
		if tenant != "" {
			header.Set("X-Tenant", tenant)
		}
		request := gateway.Request{Query: `{ tenants { tenant } }`, Options: gateway.Options{Header: &header}}
		c.Verify(c.Execute(harness.AsOwner(t), request), tenant, `{"tenants": [{"tenant": "`+tenant+`"}]}`)
	}
}

func TestSQLOverAServiceOutlivesWhatLeavesTheAPI(t *testing.T) {
	catalogs := harness.LastingStore(t)
	products := newSubgraph(t, "products", productsSDL)
	other := newSubgraph(t, "other", `type Query { echo(at: Int): String }`)
	open := func(sources ...gateway.Source) shop {
		settings := harness.Governed(t, `{queries: {names: {sql: "SELECT * FROM products.products LIMIT 1"}}, views: {weights: {sql: "SELECT weight FROM products.products"}}}`, sources...)
		settings.Store = catalogs
		return shop{Client: harness.Open(t, settings)}
	}
	s := open(products.source(), other.source())
	products.change(" weight: Int", " cost: Int")
	must(s.Capture(t.Context(), "products"))
	s.curate(`qisRetireField(source: "products", element: "Product.weight", force: true)`)
	s.Expect(`{ names { sku weight } }`, `{"names": [{"sku": "a", "weight": null}]}`, harness.DriftRemoved)
	s.Close()

	s = open(other.source())
	s.Expect(`{ names { sku } }`, `{"names": null}`, harness.DriftObsolete)
	s.Expect(`{ weights { weight } }`, `{"weights": null}`, harness.DriftObsolete)
}
