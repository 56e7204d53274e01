package services_test

import (
	"fmt"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

const prices = `{ products { name price } }`

func TestADroppedFieldStaysAsANullThatIsDeclared(t *testing.T) {
	s := openShop(t, "")
	s.products.change("price: Int!", "")
	s.Expect(prices, `{"products":[{"name":"Anvil","price":null},{"name":"Ball","price":null}]}`, "ELEMENT_REMOVED")
	price := s.LoadedSchema().Types["Product"].Fields.ForName("price")
	if price.Type.String() != "Int" || price.Directives.ForName("deprecated") == nil {
		t.Errorf("price is %s, with %v", price.Type, price.Directives)
	}
	s.Expect(`{ qis { deltas { kind source element } deprecatedUsage { field count } } }`,
		`{"qis":{"deltas":[{"kind":"REMOVED","source":"products","element":"Product.price"}],"deprecatedUsage":[{"field":"Product.price","count":1}]}}`)

	s.curate(`qisRetireField(source: "products", element: "Product.price")`)
	s.Expect(prices, "", "BAD_USER_INPUT")
	s.products.change("weight: Int", "weight: Int price: Int!")
	s.capture()
	s.Expect(prices, `{"products":[{"name":"Anvil","price":90},{"name":"Ball","price":3}]}`)
}

func TestWhatARequestSelectsByFailsOnlyTheFieldsThatNeedIt(t *testing.T) {
	for name, c := range map[string]struct{ old, now, call, spared string }{
		"an argument goes":        {"first: Int,", "", "products(first: 1)", "products"},
		"an argument is required": {"first: Int,", "first: Int, page: Int!,", "products", "products(page: 1)"},
		"one becomes required":    {"first: Int,", "first: Int!,", "products", "products(first: 1)"},
		"one is retyped":          {"first: Int,", "first: String,", "products(first: 1)", `products(first_v2: "1")`},
		"an input field goes":     {"maker: String", "", `products(filter: {maker: "x"})`, `products(filter: {name: "x"})`},
		"one is required":         {"maker: String", "maker: String zone: Int!", `products(filter: {name: "x"})`, `products(filter: {zone: 1})`},
		"an enum value goes":      {"TOOL TOY", "TOOL", "products(kind: TOY)", "products(kind: TOOL)"},
	} {
		t.Run(name, func(t *testing.T) {
			s := openShop(t, "")
			s.products.change("[Product!]!", "[Product!]")
			s.capture()
			s.products.change(c.old, c.now)
			s.Expect(`{ all: `+c.call+` { sku } product(sku: "a") { name } }`, `{"all":null,"product":{"name":"Anvil"}}`, "QUERY_OBSOLETE")
			s.Expect(`{ all: `+c.spared+` { sku } }`, `{"all":[{"sku":"a"},{"sku":"b"}]}`)
			s.LoadedSchema()
		})
	}
}

func TestADroppedArgumentThatIsNotGivenHarmsNothing(t *testing.T) {
	s := openShop(t, "")
	s.products.change("first: Int,", "")
	s.capture()
	const text = `query($n: Int) { products(first: $n) { sku } }`
	s.Verify(s.Ask(text, `{}`), text, `{"products":[{"sku":"a"},{"sku":"b"}]}`)
	s.Verify(s.Ask(text, `{"n": 1}`), text, `null`, "QUERY_OBSOLETE")
}

func TestALostKeyOrInputFailsWhatNeedsIt(t *testing.T) {
	t.Run("input", func(t *testing.T) {
		s := openShop(t, "")
		s.products.change("weight: Int", "")
		s.Expect(`{ product(sku: "b") { name shipping reviews { stars } } }`, `{"product":{"name":"Ball","shipping":null,"reviews":null}}`, "QUERY_OBSOLETE")
		expectText(t, string(s.Ask(`{ qis { source(name: "reviews") { health problems } } }`).Data), "DEGRADED", "Product.shipping in subgraph reviews cannot be reached")
	})
	t.Run("key", func(t *testing.T) {
		s := openShop(t, "")
		s.reviews.change(`@key(fields: "sku") { sku: ID!`, `@key(fields: "sku", resolvable: false) { sku: ID!`)
		s.capture()
		s.Expect(`{ product(sku: "a") { name reviews { stars } } latest { stars } }`, `{"product":{"name":"Anvil","reviews":null},"latest":{"stars":4}}`, "QUERY_OBSOLETE")
	})
}

func TestAFieldThatMovesIsFollowed(t *testing.T) {
	const want = `{"products":[{"name":"Anvil","price":90},{"name":"Ball","price":3}]}`
	t.Run("at once", func(t *testing.T) {
		s := openShop(t, "")
		s.products.change("price: Int!", "")
		s.reviews.change("sku: ID!", "sku: ID! price: Int!")
		s.Expect(prices, want)
	})
	t.Run("through a conflict", func(t *testing.T) {
		s := openShop(t, "")
		s.reviews.change("sku: ID!", "sku: ID! price: Int!")
		s.capture()
		s.Expect(prices, want)
		s.products.change("price: Int!", "")
		s.Expect(prices, want)
		s.Expect(`{ qis { sources { health } } }`, `{"qis":{"sources":[{"health":"UP"},{"health":"UP"}]}}`)
	})
	t.Run("by @override", func(t *testing.T) {
		s := openShop(t, "")
		s.reviews.change("sku: ID!", `sku: ID! price: Int! @override(from: "products")`)
		s.capture()
		s.Expect(prices, want)
		expectText(t, s.reviews.asked()[0], "price")
	})
}

func TestARenameIsProposedAndConfirmed(t *testing.T) {
	s := openShop(t, "")
	s.products.change("name: String! price", "title: String! price")
	s.Expect(`{ products { name } }`, `{"products":[{"name":null},{"name":null}]}`, "ELEMENT_REMOVED")
	s.Expect(`{ qis { source(name: "products") { renameProposals { from to } } } }`, `{"qis":{"source":{"renameProposals":[{"from":"Product.name","to":"Product.title"}]}}}`)
	s.curate(`qisConfirmRename(source: "products", from: "Product.name", to: "Product.title")`)
	s.Expect(`{ products { name title } }`, `{"products":[{"name":"Anvil","title":"Anvil"},{"name":"Ball","title":"Ball"}]}`)
	s.curate(`qisUndoDecision(source: "products", element: "Product.name")`)
	s.Expect(`{ products { name } }`, `{"products":[{"name":null},{"name":null}]}`, "ELEMENT_REMOVED")
}

func TestARetypedFieldIsConvertedAndGainsAVersion(t *testing.T) {
	s := openShop(t, "")
	s.products.change("price: Int!", "price: String!")
	s.Expect(`{ products { price } }`, `{"products":[{"price":90},{"price":null}]}`, "VALUE_UNCONVERTIBLE")
	s.Expect(`{ products { price_v2 } }`, `{"products":[{"price_v2":"90"},{"price_v2":"cheap"}]}`)
	s.products.change("price: String!", "price: Int!")
	s.Expect(`{ products { price price_v2 } }`, `{"products":[{"price":90,"price_v2":"90"},{"price":3,"price_v2":"3"}]}`)
	s.LoadedSchema()
}

func TestASchemaThatDoesNotComposeLeavesTheRestAsItWas(t *testing.T) {
	s := openShop(t, "")
	s.reviews.change("sku: ID!", "sku: ID! name: Int @shareable risk: Int")
	s.reviews.change("stars: Int!", "")
	s.Expect(`{ latest { stars product { name } } }`, `{"latest":{"stars":null,"product":{"name":"Ball"}}}`, "ELEMENT_REMOVED")
	s.Expect(`{ products { risk } }`, "", "BAD_USER_INPUT")
	expectText(t, string(s.Ask(`{ qis { sources { name health problems } } }`).Data),
		`"products","health":"UP"`, `"reviews","health":"DEGRADED"`, "Product.name is String! in subgraph products, and Int in subgraph reviews")
}

func TestANewFieldThatNoPlanCanReachIsAConflict(t *testing.T) {
	s := openShop(t, "")
	s.products.change("type Product", "type Review { stars: Int! @shareable cost: Int } type Product")
	s.reviews.change("stars: Int!", "stars: Int! @shareable")
	s.capture()
	expectText(t, string(s.Ask(`{ qis { sources { problems } } }`).Data), "Review.cost in subgraph products cannot be reached from subgraph reviews by the path Query.latest.cost")
}

func TestASubgraphThatIsDownFailsOnlyWhatNoOtherCanGive(t *testing.T) {
	t.Parallel()
	products, reviews := newSubgraph(t, "products", productsSDL), newSubgraph(t, "reviews", reviewsSDL)
	mirror := newSubgraph(t, "mirror", `type Product @key(fields: "sku") { sku: ID! name: String! @shareable }`)
	products.change("name: String! price", "name: String! @shareable price")
	catalogs := harness.LastingStore(t)
	open := func() harness.Client {
		return harness.Open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{products.source(), reviews.source(), mirror.source()}})
	}
	const text, up = `{ latest { product { name weight } } }`, `{"latest":{"product":{"name":"Ball","weight":1}}}`
	running := open()
	running.Expect(text, up)
	start := products.stop()
	for _, c := range []harness.Client{running, open()} {
		response := c.Expect(text, `{"latest":{"product":{"name":"Ball","weight":null}}}`, "SOURCE_UNAVAILABLE")
		expectText(t, paths(response), "latest.product.weight")
	}
	start()
	running.Expect(text, up)
}

func TestASubgraphThatWasNeverReadJoinsWhenItComes(t *testing.T) {
	t.Parallel()
	products, reviews := newSubgraph(t, "products", productsSDL), newSubgraph(t, "reviews", reviewsSDL)
	start := products.stop()
	c := harness.Serve(t, products.source(), reviews.source())
	c.Expect(`{ latest { stars } }`, `{"latest":{"stars":4}}`)
	c.Expect(`{ products { sku } }`, "", "BAD_USER_INPUT", "SOURCE_UNAVAILABLE")
	start()
	c.Expect(`{ products { shipping } }`, `{"products":[{"shipping":3},{"shipping":1}]}`)
}

func TestPersistedOperationsAreGradedAndReplicasFollow(t *testing.T) {
	t.Parallel()
	products, reviews := newSubgraph(t, "products", productsSDL), newSubgraph(t, "reviews", reviewsSDL)
	catalogs := harness.LastingStore(t)
	operations := harness.OperationsIn(t, `query Prices `+prices+` query Few { products(first: 1) { sku } } query Stars { latest { stars } }`)
	open := func() harness.Client {
		return harness.Open(t, gateway.Config{Store: catalogs, Operations: operations, Sources: []gateway.Source{products.source(), reviews.source()}})
	}
	first, second := open(), open()
	products.change("price: Int!", "")
	products.change("first: Int,", "")
	must(first.Capture(t.Context(), "products"))
	if err := second.Follow(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(harness.OperationGrades(second)); got != "map[Few:BROKEN Prices:PARTIAL Stars:OK]" {
		t.Error(got)
	}
	second.Expect(`{ qis { deltas { element affected { name } } } }`,
		`{"qis":{"deltas":[{"element":"Product.price","affected":[{"name":"Prices"}]},{"element":"Query.products(first:)","affected":[{"name":"Few"}]}]}}`)
	second.Expect(prices, `{"products":[{"name":"Anvil","price":null},{"name":"Ball","price":null}]}`, "ELEMENT_REMOVED")
	if second.Current().Catalog.Version != first.Current().Catalog.Version {
		t.Error("the replicas have different versions")
	}
}
