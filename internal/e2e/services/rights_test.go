package services_test

import (
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/engine/access"
	"qis/internal/gateway"
)

const visitors = `
roles:
  visitor: {fields: [products.Query.products, products.Product.name, "reviews.Product.*", reviews.Review.stars]}
  all: {fields: ["*.*.*"]}
  buyer: {inherits: [visitor], fields: [products.Mutation.count]}
`

func TestARoleHasOnlyTheFieldsThatItLists(t *testing.T) {
	s := openShop(t, visitors)
	visitor := s.As("visitor")
	visitor.Expect(`{ products { name shipping } }`, `{"products":[{"name":"Anvil","shipping":3},{"name":"Ball","shipping":1}]}`)
	visitor.CannotName(`{ products { weight } }`, `{ product(sku: "a") { name } }`, `{ products { reviews { product { name } } } }`, `mutation { count }`)
	harness.NeverSays(t, visitor.OwnSDL(0), "price", "weight", "latest:")
	s.As("all").CannotName(`mutation { count }`)
	s.As("curator").CannotName(`mutation { count }`)
	s.As("buyer").Expect(`mutation { count }`, `{"count":1}`)

	s.products.change("weight: Int", "")
	response := visitor.Expect(`{ products { shipping } }`, `{"products":[{"shipping":null},{"shipping":null}]}`, "QUERY_OBSOLETE")
	harness.NeverSays(t, response.JSON(), "weight")
}

func TestAMistakenGrantIsRefused(t *testing.T) {
	t.Parallel()
	for grant, says := range map[string]string{
		"fields: [products.Product.prize]": "did you mean price", "fields: [products.Product]": "source.Type.field", "tables: [products.Product]": "list its fields under fields",
	} {
		_, err := harness.TryOpen(t, harness.Governed(t, "roles: {r: {"+grant+"}}", newSubgraph(t, "products", productsSDL).source()))
		if err == nil {
			t.Fatalf("%s is accepted", grant)
		}
		expectText(t, err.Error(), says)
	}
}

func TestAGrantFollowsAFieldAndAMoveGrantsNothing(t *testing.T) {
	s := openShop(t, visitors)
	s.products.change("name: String! price: Int!", "")
	s.reviews.change("sku: ID!", "sku: ID! name: String! price: Int! cost: Int")
	s.capture()
	s.As("visitor").Expect(`{ products { name cost } }`, `{"products":[{"name":"Anvil","cost":7},{"name":"Ball","cost":2}]}`)
	s.As("visitor").CannotName(`{ products { price } }`)
	s.ExpectRoleGrade("visitor", "OK")
}

func TestRestrictionsAreEnforcedFromTheLogin(t *testing.T) {
	s := openShop(t, visitors)
	s.products.change("weight: Int", `weight: Int @authenticated cost: Int @requiresScopes(scopes: [["a", "b"], ["c"]]) title: String @policy(policies: [["p"]])`)
	s.reviews.change("shipping: Int!", "shipping: Int")
	s.capture()
	anonymous := harness.Member{Client: s.Client, Ctx: access.With(t.Context(), &access.Caller{Name: access.Anonymous, Role: "all"})}
	anonymous.Expect(`{ product(sku: "b") { name weight shipping } }`, `{"product":{"name":"Ball","weight":null,"shipping":null}}`, "UNAUTHENTICATED")
	const cost, denied, given = `{ product(sku: "b") { weight cost } }`, `{"product":{"weight":1,"cost":null}}`, `{"product":{"weight":1,"cost":2}}`
	s.As("all", "scope", "b a").Expect(cost, given)
	s.As("all", "scope", "a").Expect(cost, denied, "FORBIDDEN")
	s.As("all", "scp", []any{"c"}).Expect(cost, given)
	s.As("curator").Expect(`{ product(sku: "b") { title } }`, `{"product":{"title":null}}`, "FORBIDDEN")
	s.Expect(`{ product(sku: "b") { title } }`, `{"product":{"title":"Ball"}}`)
}

func TestANewRestrictionHoldsAtOnceAndALiftedOneWaits(t *testing.T) {
	s := openShop(t, visitors)
	const weight, denied = `{ product(sku: "b") { weight } }`, `{"product":{"weight":null}}`
	s.products.change("weight: Int", `weight: Int @policy(policies: [["p"]]) reviews: Int`)
	s.products.change("price: Int!", "price: Int! @inaccessible")
	s.capture()
	expectText(t, string(s.Ask(`{ qis { sources { problems } } }`).Data), "does not compose")
	s.As("all").Expect(`{ product(sku: "b") { price } }`, `{"product":{"price":null}}`, "ELEMENT_REMOVED")
	s.As("all").Expect(weight, denied, "FORBIDDEN")

	s.products.change(`@policy(policies: [["p"]]) reviews: Int`, "")
	s.capture()
	s.As("all").Expect(weight, denied, "FORBIDDEN")
	s.Expect(`{ qis { source(name: "products") { pendingChanges { element } } } }`, `{"qis":{"source":{"pendingChanges":[{"element":"Product.weight"}]}}}`)
	const accept = `qisAcceptChange(source: "products", element: "Product.weight")`
	s.As("curator").Refused("mutation { "+accept+" { version } }", "FORBIDDEN", "only an admin")
	s.curate(accept)
	s.As("all").Expect(weight, `{"product":{"weight":1}}`)
}

func TestAServicesTypesAreNoTables(t *testing.T) {
	s := openShop(t, `roles: {reader: {tables: ["*.*"]}}`)
	s.As("reader").CannotName(`{ products { name } }`)
	response := s.RunSQL(harness.AsOwner(t), "SELECT * FROM products.Product", nil, gateway.Options{})
	expectText(t, string(response.JSON()), "is a GraphQL service")
}
