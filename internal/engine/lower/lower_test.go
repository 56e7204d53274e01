package lower_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/schema"
	"qis/internal/testkit/catalogtest"
	"qis/query"
)

const (
	authors = "author(id*, name:String!)"
	books   = "book(id*, title:String!, price:Decimal, pages, author_id>author.id)"
	values  = "value(id*, big:BigInt, real:Float, flag:Boolean, day:Date, at:DateTime, doc:JSON, tags:[String])"
)

func apiOf(c *catalog.Catalog, stored ...*schema.Stored) *schema.Schema {
	return catalogtest.API(access.New(c, nil).Of(access.Admin), stored...)
}

func library(t *testing.T) *schema.Schema {
	return apiOf(catalogtest.New(t).Capture("shop", authors, books, values).Catalog)
}

type example struct{ title, text, variables string }

// golden lowers each example, and compares the trees and refusals with a golden file.
func golden(t *testing.T, name string, api *schema.Schema, examples []example) {
	t.Helper()
	var cases catalogtest.Cases
	for _, e := range examples {
		input := strings.TrimSpace(e.text + "\n" + e.variables)
		request, err := catalogtest.TryLower(t, api, e.text, e.variables)
		if err != nil {
			cases.Add(e.title, input, fmt.Sprintf("%s at %v: %s", err.Extensions["code"], err.Locations, err.Message))
		} else {
			cases.Add(e.title, input, describe(api.Catalog, request))
		}
	}
	catalogtest.Golden(t, name, cases.String())
}

func describe(c *catalog.Catalog, request catalogtest.Request) string {
	p := catalogtest.NewPrinter(c)
	var lines []string
	if len(request.Writes) == 0 {
		lines = append(lines, p.Object(request.Root))
	}
	for _, write := range request.Writes {
		lines = append(lines, describeWrite(c, p, &write.Mutation))
	}
	for i, arg := range request.Variables.Args {
		if arg.Set != nil {
			lines = append(lines, fmt.Sprintf("$%d = %s", i, arg.Set))
		} else {
			lines = append(lines, fmt.Sprintf("$%d = %s", i, arg.Value))
		}
	}
	if len(request.StaticNames) > 0 {
		lines = append(lines, fmt.Sprint("static: ", request.StaticNames))
	}
	if len(request.Deprecated) > 0 {
		lines = append(lines, fmt.Sprint("deprecated: ", request.Deprecated))
	}
	return strings.Join(lines, "\n")
}

func describeWrite(c *catalog.Catalog, p *catalogtest.Printer, m *query.Mutation) string {
	p.NameSlots(m.Table)
	_, table := c.Table(m.Table.Table)
	columns := catalogtest.List(m.Set, func(set query.Assigned) string { return table.ColumnByID(set.Column).Name })
	return catalogtest.Block(string(m.Kind)+" "+table.Published,
		catalogtest.Mark(len(m.Set) > 0, "set ("+columns+") to "+catalogtest.List(m.Rows, p.Row)),
		catalogtest.Mark(m.Where != nil, "where "+p.Expr(m.Where)),
		"returning "+cmp.Or(catalogtest.List(m.Returning, p.Ref), "nothing"))
}

func TestSelections(t *testing.T) {
	golden(t, "selections", library(t), []example{
		{"a list with every argument", `{ book(where: {pages: {_gt: 100, _lte: 300}}, order_by: [{price: desc_nulls_last}], limit: 5, offset: 10) { title } }`, ""},
		{"a row by its key", `{ book_by_pk(id: 7) { name: title __typename } }`, ""},
		{"connectives", `{ book(where: {_or: [{title: {_like: "A%"}}, {_not: {price: {_is_null: true}}}]}) { id } }`, ""},
		{"an empty _or matches nothing", `{ book(where: {_or: []}) { id } }`, ""},
		{"sets", `{ book(where: {id: {_in: [1, 2]}, pages: {_nin: 3}}) { id } }`, ""},
		{"the first row of each value", `{ book(distinct_on: [author_id], order_by: [{author_id: asc}, {pages: desc}]) { id } }`, ""},
		{"figures", `{ book_aggregate { aggregate { count sum { pages } avg { price } } } }`, ""},
		{"groups", `{ book_groups(by: [author_id]) { key { author_id } aggregate { max { price } } } }`, ""},
		{"fragments merge, and skipped fields go", `query($no: Boolean!) { book { id ...more title @skip(if: $no) } } fragment more on book { id pages }`, `{"no": true}`},
		{"a static field is an argument after the variables", `query($id: Int!) { version book_by_pk(id: $id) { id } }`, `{"id": 3}`},
	})
}

func TestRelations(t *testing.T) {
	golden(t, "relations", library(t), []example{
		{"to one", `{ book { author { name } } }`, ""},
		{"to many, with a limit for each parent", `{ author { books(order_by: {pages: desc}, limit: 2) { title } } }`, ""},
		{"figures for each parent", `{ author { books_aggregate { aggregate { count } } } }`, ""},
		{"a condition through a relation", `{ author(where: {books: {pages: {_gt: 500}}}) { id } }`, ""},
		{"an order through a relation", `{ book(order_by: {author: {name: asc}}) { id } }`, ""},
	})
}

func TestCursors(t *testing.T) {
	golden(t, "cursors", library(t), []example{
		{"a page reads one row more", `{ book_connection(first: 2) { edges { cursor node { id } } pageInfo { hasNextPage hasPreviousPage } } }`, ""},
		{"the key needs no test for null", `query($c: String) { book_connection(first: 2, after: $c) { nodes { id } } }`, `{"c": "x"}`},
		{"the key breaks ties, and nulls come last", `query($c: String) { book_connection(after: $c, order_by: {pages: asc}) { nodes { id } } }`, `{"c": "x"}`},
		{"last reads backward", `query($c: String) { book_connection(last: 2, before: $c) { pageInfo { hasNextPage hasPreviousPage startCursor } } }`, `{"c": "x"}`},
		{"first excludes last", `{ book_connection(first: 1, last: 1) { nodes { id } } }`, ""},
	})
}

func TestCoercion(t *testing.T) {
	const byID = `query($v: Int!) { book_by_pk(id: $v) { id } }`
	const byFilter = `query($w: book_bool_exp) { book(where: $w) { id } }`
	golden(t, "coercion", library(t), []example{
		{"numbers stay exact", `{ value(where: {big: {_eq: 9007199254740993}}) { id } book(where: {price: {_eq: 0.10000000000000000001}}) { id } }`, ""},
		{"a moment goes to UTC", `{ value(where: {at: {_gt: "2024-03-10T14:30:00+02:00"}}) { id } }`, ""},
		{"JSON is written as a value", `{ value(where: {doc: {_eq: {a: [1, "b", null]}}}) { id } }`, ""},
		{"a variable's scalars become arguments", byFilter, `{"w": {"id": {"_in": [1, 2]}, "title": {"_eq": "Emma"}}}`},
		{"JSON does not tell 5.0 from 5", byID, `{"v": 5.0}`},
		{"a default", `query($v: Int = 4) { book(limit: $v) { id } }`, ""},
		{"a fraction is no Int", byID, `{"v": 5.5}`},
		{"nor is a literal 5.0", `{ book_by_pk(id: 5.0) { id } }`, ""},
		{"nor a string", byID, `{"v": "5"}`},
		{"an Int has 32 bits", byID, `{"v": 2147483648}`},
		{"a missing variable", byID, ""},
		{"null for a required variable", byID, `{"v": null}`},
		{"a day that does not exist", `{ value(where: {day: {_eq: "2023-02-29"}}) { id } }`, ""},
		{"a comparison with null", `{ book(where: {pages: {_eq: null}}) { id } }`, ""},
		{"a misspelt member", byFilter, `{"w": {"titel": {"_eq": "Emma"}}}`},
		{"a misspelt enum value", `{ book(order_by: {id: descc}) { id } }`, ""},
		{"the members of JSON have no order", `query($o: [book_order_by!]) { book(order_by: $o) { id } }`, `{"o": {"title": "asc", "id": "desc"}}`},
	})
}

func TestWrites(t *testing.T) {
	golden(t, "writes", library(t), []example{
		{"a column left out has no value, which is not null", `mutation { insert_book(objects: [{id: 1}, {id: 2, pages: null}]) { affected_rows } }`, ""},
		{"an update", `mutation($p: Decimal) { update_book(where: {id: {_eq: 1}}, _set: {price: $p}) { returning { title } } }`, `{"p": "9.50"}`},
		{"a delete through a relation", `mutation { delete_book(where: {author: {name: {_eq: "Anon"}}}) { affected_rows } }`, ""},
		{"an empty where", `mutation { delete_book(where: {}) { affected_rows } }`, ""},
		{"an empty part, which would match every row", `mutation { delete_book(where: {_or: [{}, {id: {_eq: 1}}]}) { affected_rows } }`, ""},
		{"a where that lacks a variable", `mutation($w: Int_comparison_exp) { delete_book(where: {id: $w, pages: {_eq: 1}}) { affected_rows } }`, ""},
		{"nothing to set", `mutation { update_book(where: {id: {_eq: 1}}, _set: {}) { affected_rows } }`, ""},
		{"a write beside a change of the catalog", `mutation { refresh delete_book(where: {id: {_eq: 1}}) { affected_rows } }`, ""},
	})
}

func TestDeprecatedFieldsAreListed(t *testing.T) {
	h := catalogtest.New(t).
		Capture("shop", "book#1(id#1*, title#2:String, pages#3, isbn#4:String)").
		Capture("shop", "book#1(id#1*, name#2:String, pages#3)")
	golden(t, "deprecations", apiOf(h.Catalog), []example{
		{"present fields", `{ book { name pages } }`, ""},
		{"each old field is listed once, and is left for repair", `{ book { title again: title isbn } }`, ""},
		{"in a condition and an order", `{ book(where: {title: {_eq: "Emma"}}, order_by: {isbn: asc}) { id } }`, ""},
		{"in a write", `mutation { insert_book(objects: {title: "Emma"}) { affected_rows } }`, ""},
	})
}

func TestStoredQueries(t *testing.T) {
	c := catalogtest.New(t).Capture("shop", authors, books).Catalog
	long := &schema.Stored{
		Query:     &catalog.Query{Name: "long", SQL: "SELECT title FROM shop.book WHERE pages > :least", Baseline: c.Version},
		Arguments: []schema.StoredArgument{{Name: "least", Type: catalog.Int.Type(), Spec: catalog.ParamSpec{Default: "500"}}},
		Columns:   []schema.StoredColumn{{Name: "title", Type: catalog.String.Type(), NonNull: true}},
	}
	golden(t, "stored", apiOf(c, long), []example{
		{"a parameter's default", `{ long { title } }`, ""},
		{"a variable for a parameter", `query($n: Int) { long(least: $n, limit: 3) { name: title } }`, `{"n": 900}`},
	})
}

// Plans are cached by shape, so requests must share one just when they lower to the same tree.
func TestShapeHoldsAllButScalars(t *testing.T) {
	api := library(t)
	shape := func(filter string) string {
		request := catalogtest.Lower(t, api, `query($w: book_bool_exp) { book(where: $w) { id } }`, `{"w": `+filter+`}`)
		return string(request.Variables.Shape)
	}
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{`{"id": {"_eq": 1}}`, `{"id": {"_eq": 2}}`, true},
		{`{"id": {"_in": [1]}}`, `{"id": {"_in": [1, 2, 3]}}`, true},
		{`{"id": {"_eq": 1}}`, `{"id": {"_gt": 1}}`, false},
		{`{"id": {"_eq": 1}}`, `{"pages": {"_eq": 1}}`, false},
		{`{"id": {"_is_null": true}}`, `{"id": {"_is_null": false}}`, false},
		{`{"_or": [{}]}`, `{"_or": [{}, {}]}`, false},
	} {
		if same := shape(c.a) == shape(c.b); same != c.same {
			t.Errorf("%s and %s have the same shape: %v, want %v", c.a, c.b, same, c.same)
		}
	}
}
