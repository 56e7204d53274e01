package schema_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/schema"
	"qis/internal/testkit/catalogtest"
	"qis/versioning"
)

func apiOf(h *catalogtest.History, stored ...*schema.Stored) *schema.Schema {
	return catalogtest.API(access.New(h.Catalog, nil).Of(access.Admin), stored...)
}

// sdl prints the types whose names pass a test. It first checks that the whole schema is valid, which Build does not.
func sdl(t *testing.T, api *schema.Schema, wanted func(name string) bool) string {
	t.Helper()
	if _, err := gqlparser.LoadSchema(&ast.Source{Input: api.SDL()}); err != nil {
		t.Fatal(err)
	}
	types := maps.Clone(api.Types)
	maps.DeleteFunc(types, func(name string, _ *ast.Definition) bool { return !wanted(name) })
	return (&schema.Schema{Schema: &ast.Schema{Types: types}}).SDL()
}

func named(names ...string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}

func TestAllThatATablePublishes(t *testing.T) {
	api := apiOf(catalogtest.New(t).Capture("shop", "book(id*, title:String!, price:Decimal, tags:[String])"))
	catalogtest.Golden(t, "table", sdl(t, api, func(name string) bool {
		return strings.HasPrefix(name, "book") || named("Query", "Mutation", "String_comparison_exp", "String_array_comparison_exp")(name)
	}))
}

func TestRootsNeedAKeyOrSomethingToSort(t *testing.T) {
	api := apiOf(catalogtest.New(t).Capture("shop", "log(line:String, null)", "blob(doc:JSON)"))
	catalogtest.Golden(t, "keyless", sdl(t, api, named("Query", "log_select_column", "blob_aggregate_fields")))
}

// A relation is non-null only within one source, and to one row only where a foreign key guarantees the row.
func TestRelations(t *testing.T) {
	h := catalogtest.New(t).
		Capture("shop", "author(id*)", "book(id*, author_id!>author.id, editor_id>author.id)").
		Capture("crm", "review(id*, book_id!)").
		Link("crm.review.book_id", "shop.book.id", "book", "reviews")
	catalogtest.Golden(t, "relations", sdl(t, apiOf(h), named("author", "book", "review", "book_bool_exp", "book_order_by")))
}

func TestChangesDeprecateAndRemoveNothing(t *testing.T) {
	h := catalogtest.New(t).
		Capture("shop", "author#1(id*)", "shelf#3(id*)", "book#2(id#1*, title#2:String!, isbn#3:String!, pages#4!, author_id#5!>author.id, shelf_id#6!>shelf.id)").
		Capture("shop", "writer#1(id*)", "book#2(id#1*, name#2:String!, pages#4:String!, author_id#5!, shelf_id#6!)")
	api := apiOf(h)
	catalogtest.Golden(t, "changes", sdl(t, api, named("book", "book_bool_exp", "shelf")))
	for root, want := range map[string]string{
		"author": "Table author was renamed to writer on 2026-01-02 (version 2). Use `writer`.",
		"shelf":  "Table shelf was removed from source shop on 2026-01-02 (version 2).",
	} {
		directive := api.Query.Fields.ForName(root).Directives.ForName("deprecated")
		if directive == nil || directive.Arguments[0].Value.Raw != want {
			t.Errorf("%s is not deprecated with %q", root, want)
		}
	}

	h.Change(func(d *versioning.Draft) error { return d.Retire("shop", "book.isbn") })
	h.Change(func(d *versioning.Draft) error { return d.Retire("shop", "shelf") })
	if text := apiOf(h).SDL(); strings.Contains(text, "isbn") || strings.Contains(text, "shelf:") || strings.Contains(text, "type shelf") {
		t.Error("what was retired is still in the schema")
	}
}

func TestStoredQuery(t *testing.T) {
	text := catalog.String.Type()
	stored := &schema.Stored{
		Query: &catalog.Query{Name: "search", Description: "Finds books."},
		Arguments: []schema.StoredArgument{
			{Name: "words", Type: text, IsSet: true},
			{Name: "shelf", Type: text, Spec: catalog.ParamSpec{Default: "11"}},
			{Name: "least", Type: catalog.Int.Type(), Spec: catalog.ParamSpec{Default: "11"}},
		},
		Columns: []schema.StoredColumn{{Name: "title", Type: text, NonNull: true}, {Name: "isbn", Type: text, Deprecation: "It is gone."}},
	}
	api := apiOf(catalogtest.New(t), stored)
	catalogtest.Golden(t, "stored", sdl(t, api, named("Query", "Subscription", "search"+catalog.RowSuffix)))
}

func TestSubgraphHasKeysAndNoStaticFields(t *testing.T) {
	api := apiOf(catalogtest.New(t).Capture("shop", "line(order_id*, n*)", "log(text:String)"))
	text := api.SubgraphSDL()
	for part, want := range map[string]bool{
		`type line @key(fields: "order_id n") {`: true, "type log {": true, "type PageInfo @shareable": true, "insert_line(": true,
		"version": false, "refresh": false, "_entities": false, "Subscription": false,
	} {
		if strings.Contains(text, part) != want {
			t.Errorf("the subgraph has %q: want %v", part, want)
		}
	}
}

// Sharing definitions between roles must never show one role the table as another sees it.
func TestReuseChangesNoSchema(t *testing.T) {
	c := catalogtest.New(t).Capture("shop", "author(id*, name:String)", "book(id*, cost, author_id!>author.id)").Catalog
	role := func(name string, author, book catalog.Share) access.Role {
		author.Table, book.Table = "shop.author", "shop.book"
		return access.Role{Name: name, Tables: []access.Grant{{Share: author}, {Share: book}}}
	}
	policies := access.New(c, []access.Role{
		role("all", catalog.Share{}, catalog.Share{}),
		role("some_rows", catalog.Share{Rows: "id > 1"}, catalog.Share{}),
		role("no_cost", catalog.Share{}, catalog.Share{Columns: []string{"id", "author_id"}}),
		role("no_key", catalog.Share{}, catalog.Share{Columns: []string{"cost", "author_id"}}),
	})
	var shared schema.Reuse
	seen := map[string]bool{}
	for _, role := range policies.Roles() {
		part := policies.Of(role.Name).Catalog()
		alone := new(schema.Reuse).Build(catalogtest.Static(), part, nil).SDL()
		if shared.Build(catalogtest.Static(), part, nil).SDL() != alone {
			t.Errorf("role %s gets another schema after the roles before it", role.Name)
		}
		if seen[alone] {
			t.Errorf("role %s has the schema of an earlier one", role.Name)
		}
		seen[alone] = true
	}
}
