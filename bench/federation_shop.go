package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"

	"qis/internal/cli/demo/service"
)

const federationLink = `extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key", "@external", "@requires", "@provides", "@shareable"])` + "\n"

// shopSubgraphs are the four of a shop, by name. wholeShop is the same schema in one piece, which gives the right answers.
var shopSubgraphs = map[string]string{
	"accounts": `type Query { users(from: Int!): [User!]! }
		type User @key(fields: "id") { id: ID! name: String username: String @shareable }`,
	"products": `type Query { products(from: Int!): [Product!]! catalogue: [Product!]! }
		type Product @key(fields: "upc") { upc: String! name: String price: Int weight: Int }`,
	"inventory": `type Product @key(fields: "upc") {
			upc: String! price: Int @external weight: Int @external inStock: Boolean shipping: Int @requires(fields: "price weight") }`,
	"reviews": `type Review @key(fields: "id") { id: ID! body: String author: User @provides(fields: "username") product: Product }
		type User @key(fields: "id") { id: ID! username: String @external reviews: [Review!] }
		type Product @key(fields: "upc") { upc: String! reviews: [Review!] }`,
}

const wholeShop = `type Query { users(from: Int!): [User!]! products(from: Int!): [Product!]! catalogue: [Product!]! }
	type User { id: ID! name: String username: String reviews: [Review!] }
	type Product { upc: String! name: String price: Int weight: Int inStock: Boolean shipping: Int reviews: [Review!] }
	type Review { id: ID! body: String author: User product: Product }`

const (
	heavyQuery = `query Heavy($n: Int!) {
		users(from: $n) { ...User reviews { ...Review product { ...Product reviews { ...Review author { ...User reviews { ...Review product { ...Product } } } } } } }
		products(from: $n) { ...Product reviews { ...Review author { ...User reviews { ...Review product { ...Product } } } } } }
		fragment User on User { id name username } fragment Review on Review { id body }
		fragment Product on Product { upc name price weight inStock shipping }`
	largeQuery = `query Large { catalogue { upc name price weight } }`
	// shopSize is the number of users, and of products. Each has three reviews.
	shopSize = 60
)

// shopData gives every subgraph the same objects, of which its schema shows a part.
func shopData() (root service.Object, entities map[string][]service.Object) {
	var users, products, reviews, catalogue []service.Object
	shipping := func(_, product service.Object) (any, error) {
		price, _ := strconv.Atoi(fmt.Sprint(product["price"]))
		weight, _ := strconv.Atoi(fmt.Sprint(product["weight"]))
		return price/100 + weight/2, nil
	}
	product := func(i int) service.Object {
		return service.Object{"upc": fmt.Sprint("upc-", i), "name": fmt.Sprint("Product number ", i), "price": 100 + 7*i%900, "weight": 10 + i%90}
	}
	for i := range shopSize {
		users = append(users, service.Object{"id": strconv.Itoa(i), "name": fmt.Sprint("User number ", i), "username": fmt.Sprint("user", i)})
		products = append(products, product(i))
		products[i]["inStock"], products[i]["shipping"] = i%3 > 0, shipping
	}
	for i := range 3 * shopSize {
		author, of := users[i/3], products[i*7%shopSize]
		review := service.Object{"id": strconv.Itoa(i), "body": strings.Repeat("A fine thing to have. ", 1+i%4), "author": author, "product": of}
		reviews = append(reviews, review)
		for _, holder := range []service.Object{author, of} {
			held, _ := holder["reviews"].([]service.Object)
			holder["reviews"] = append(held, review)
		}
	}
	const inEightMegabytes = 110_000
	for i := range inEightMegabytes {
		catalogue = append(catalogue, product(i))
	}
	page := func(all []service.Object) service.Resolver {
		return func(arguments, _ service.Object) (any, error) {
			from, _ := strconv.Atoi(fmt.Sprint(arguments["from"]))
			return all[from : from+5], nil
		}
	}
	root = service.Object{"users": page(users), "products": page(products), "catalogue": catalogue}
	return root, map[string][]service.Object{"User": users, "Product": products, "Review": reviews}
}

// remembering answers a request that it has seen from memory, so that the subgraphs leave the processors to the gateway.
type remembering struct {
	*service.Service
	answers sync.Map
}

func (s *remembering) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a broken one fails below
	answer, known := s.answers.Load(string(body))
	if !known {
		var request service.Request
		if err := json.Unmarshal(body, &request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		answer = s.Answer(request)
		s.answers.Store(string(body), answer)
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(answer.([]byte))))
	_, _ = w.Write(answer.([]byte))
}

// shop is the running subgraphs, and the service that has the whole schema.
type shop struct {
	whole   *service.Service
	servers map[string]*httptest.Server
}

func startShop() (*shop, error) {
	root, entities := shopData()
	whole, err := service.New(wholeShop, root, nil)
	if err != nil {
		return nil, err
	}
	s := &shop{whole, map[string]*httptest.Server{}}
	for name, sdl := range shopSubgraphs {
		subgraph, err := service.New(federationLink+sdl, root, entities)
		if err != nil {
			s.close()
			return nil, err
		}
		s.servers[name] = httptest.NewServer(&remembering{Service: subgraph})
	}
	return s, nil
}

func (s *shop) close() {
	for _, server := range s.servers {
		server.Close()
	}
}
