package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/lower"
	"qis/internal/engine/plan"
	"qis/internal/testkit/catalogtest"
	"qis/query"
	"qis/sources"
)

// compiler stands for a source that runs any tree, unless it holds one of the operators that it lacks.
type compiler struct{ lacks []query.Op }

// statement keeps its tree for the printer. It is never run.
type statement struct {
	sources.Statement
	tree query.Node
}

func (c compiler) Compile(tree query.Node, _ []query.Ref, _ string) (sources.Statement, error) {
	var err error
	query.RewriteAll(tree, func(e query.Expr) query.Expr {
		if call, ok := e.(*query.Call); ok && slices.Contains(c.lacks, call.Op) {
			err = sources.ErrDeclined
		}
		return e
	})
	return statement{tree: tree}, err
}

// world is two sources, which both lack ILIKE, and a role that plans are made for.
type world struct {
	*testing.T
	*catalogtest.History
	// grants are those of the role. With none, it is the admin.
	grants []access.Grant
	plain  bool
	cases  catalogtest.Cases
}

const (
	authors = "author#1(id#1*, name#2:String!)"
	books   = "book#2(id#1*, title#2:String!, pages#3, owner#4:String, author_id#5>author.id)"
)

// newWorld compares all that the test plans with a golden file, when the test ends.
func newWorld(t *testing.T, golden string) *world {
	w := &world{T: t, History: catalogtest.New(t)}
	w.Capture("shop", authors, books).Capture("crm", "review(id*, book_id!, stars)")
	w.Link("crm.review.book_id", "shop.book.id", "book", "reviews")
	t.Cleanup(func() { catalogtest.Golden(t, golden, w.cases.String()) })
	return w
}

func (w *world) policy() *access.Policy {
	if w.grants == nil {
		return access.New(w.Catalog, nil).Of(access.Admin)
	}
	return access.New(w.Catalog, []access.Role{{Name: "clerk", Tables: w.grants}}).Of("clerk")
}

func (w *world) options() plan.Options {
	source := plan.Source{Connector: compiler{[]query.Op{query.OpILike, query.OpConvert, query.OpCursor}}}
	return plan.Options{Sources: map[string]plan.Source{"shop": source, "crm": source}, Plain: w.plain}
}

func (w *world) printer() printer { return printer{catalogtest.NewPrinter(w.Catalog)} }

// read plans a GraphQL query, or a SELECT.
func (w *world) read(title, text string) {
	w.Helper()
	var root *query.Object
	slots := &query.Slots{}
	if strings.HasPrefix(text, "SELECT") {
		root = w.bind(text, slots)
	} else {
		request := catalogtest.Lower(w, catalogtest.API(w.policy()), text, "")
		root, slots = request.Root, request.Slots
	}
	planned := plan.New(w.policy().Authorize(root, slots, 0), w.options())
	w.cases.Add(title, text, w.printer().object(planned.Root))
}

func (w *world) bind(sql string, slots *query.Slots) *query.Object {
	w.Helper()
	bound, err := lower.Bind(w.Catalog, &catalog.Query{SQL: sql, Baseline: w.Catalog.Version}, slots)
	if err != nil {
		w.Fatalf("%s: %v", sql, err)
	}
	row := &query.Object{}
	for _, column := range bound.Columns {
		row.Fields = append(row.Fields, query.Field{Name: column.Name, Value: column.Ref})
	}
	return &query.Object{Fields: []query.Field{{Name: "rows", Nest: &query.Nest{From: bound.Root, Object: row}}}}
}

// write plans one field of a mutation.
func (w *world) write(title, field string) {
	w.Helper()
	request := catalogtest.Lower(w, catalogtest.API(w.policy()), "mutation { "+field+" }", "")
	lowered := request.Writes[0]
	var planned *plan.Write
	authorized, err := w.policy().AuthorizeMutation(&lowered.Mutation, lowered.Shown, request.Slots, 0)
	if err == nil {
		planned, err = plan.NewWrite(authorized, w.options())
	}
	if err != nil {
		w.cases.Add(title, field, fmt.Sprintf("%s: %s", err.Code, err.Message))
		return
	}
	w.cases.Add(title, field, w.printer().write(planned))
}

func ownBooks(rule string) []access.Grant {
	all := map[query.WriteKind][]string{query.Insert: nil, query.Update: nil, query.Delete: nil}
	return []access.Grant{
		{Share: catalog.Share{Table: "shop.book", Rows: rule}, Write: all},
		{Share: catalog.Share{Table: "*.*"}},
	}
}

func TestPushDown(t *testing.T) {
	w := newWorld(t, "pushdown")
	const page = `{ book(where: {pages: {_gt: 100}}, order_by: {title: asc}, limit: 5) { title } }`
	w.read("a source takes all that it can", page)
	w.read("what it declines stays in the gateway with the limit, and the rest still goes",
		`{ book(where: {pages: {_gt: 100}, title: {_ilike: "a%"}}, order_by: {title: asc}, limit: 5) { id } }`)
	w.read("groups", `SELECT author_id, sum(pages) AS pages FROM shop.book GROUP BY author_id HAVING author_id > 1 AND count(*) > 2`)
	w.read("what reads no row is computed once", `SELECT id FROM shop.book WHERE pages > 6 * 7`)
	w.read("but not in a branch that guards it", `SELECT id FROM shop.book WHERE CASE WHEN pages > 0 THEN 1 ELSE 1 / 0 END = 1`)
	w.read("a filter passes into each input of a union", `SELECT id FROM (SELECT id FROM shop.book UNION ALL SELECT id FROM crm.review) u WHERE id < 3`)
	w.read("but not under a limit", `SELECT id FROM (SELECT id FROM shop.book ORDER BY id LIMIT 10) b WHERE id > 3`)
	w.plain = true
	w.read("a plain plan asks only for whole tables", page)
}

func TestRelations(t *testing.T) {
	w := newWorld(t, "relations")
	w.read("to one in the same source is a join", `{ book { title author { name } } }`)
	w.read("to many is one statement for all parents, sorted in the gateway", `{ author { books(order_by: {pages: desc}) { id } } }`)
	w.read("with a limit, the source sorts", `{ author { books(order_by: {pages: desc}, limit: 2) { id } } }`)
	w.read("to one in another source", `{ review { book { title } } }`)
	w.read("figures for each parent", `{ book { reviews_aggregate { aggregate { count } } } }`)
}

func TestJoinsAcrossSources(t *testing.T) {
	w := newWorld(t, "joins")
	const join = `SELECT b.title, r.stars FROM shop.book b JOIN crm.review r ON r.book_id = b.id`
	w.read("one source joins its own tables", `SELECT a.name FROM shop.book b JOIN shop.author a ON a.id = b.author_id WHERE b.pages > 9`)
	w.read("an input that a key bounds goes first", join+` WHERE r.id = 1`)
	w.read("otherwise the sources count", join)
	w.read("a left join keeps its condition on the right out of the left",
		`SELECT b.title, r.stars FROM shop.book b LEFT JOIN crm.review r ON r.book_id = b.id AND r.stars = 5 WHERE b.id = 1`)
	w.read("a subquery's keys come first, so that the outer source can limit", `{ book(where: {reviews: {stars: {_eq: 5}}}, limit: 3) { title } }`)
}

func TestFenceOverRules(t *testing.T) {
	w := newWorld(t, "fence")
	w.grants = ownBooks("owner = :user")
	w.read("a comparison cannot fail, and joins the rule", `SELECT id FROM shop.book WHERE pages > 100`)
	w.read("a division could fail on a hidden row, and the comparison beside it still passes", `SELECT id FROM shop.book WHERE 100 / pages > 1 AND id < 50`)
	w.read("so could a cast", `SELECT id FROM shop.book WHERE CAST(title AS integer) = 1`)
	w.read("and the key of a join", `SELECT a.id FROM shop.author a JOIN shop.book b ON a.id = 100 / b.pages`)
	w.read("and a condition in a subquery", `SELECT id FROM shop.author a WHERE EXISTS (SELECT 1 FROM shop.book b WHERE b.author_id = a.id AND 100 / pages > 1)`)
	w.read("a table with no rule needs no fence", `SELECT id FROM shop.author WHERE 100 / id > 1`)
	w.grants = ownBooks("owner ILIKE :user")
	w.read("where the gateway runs the rule, the division waits for it", `SELECT id FROM shop.book WHERE 100 / pages > 1 AND id < 50`)
}

func TestChangedTables(t *testing.T) {
	w := newWorld(t, "changes")
	w.Capture("shop", authors, "book#2(id#1*, name#2:String!, pages#3:BigInt, author_id#5>author.id)")
	w.read("a renamed column is read by its new name", `{ book(where: {title: {_eq: "Emma"}}) { title } }`)
	w.read("a removed column is null", `{ book { id owner } }`)
	w.read("and fails only the field that filters by it", `{ book(where: {owner: {_eq: "Ann"}}) { id } author { id } }`)
	w.read("a condition on a widened column is restated on the stored one", `{ book(where: {pages: {_gt: 100}}) { id } }`)
	w.write("a write follows a rename", `update_book(where: {id: {_eq: 1}}, _set: {title: "Emma"}) { affected_rows }`)
	w.write("but not a removal", `update_book(where: {id: {_eq: 1}}, _set: {owner: "Ann"}) { affected_rows }`)
}

func TestWrites(t *testing.T) {
	w := newWorld(t, "writes")
	w.write("an insert", `insert_book(objects: [{id: 1, title: "Emma"}, {id: 2}]) { returning { pages } }`)
	w.write("the keys of another source are fetched first", `delete_book(where: {reviews: {stars: {_eq: 1}}}) { affected_rows }`)
	w.write("the source itself must test the condition", `delete_book(where: {title: {_ilike: "a%"}}) { affected_rows }`)
	w.grants = ownBooks("owner = :user")
	w.write("a rule holds after an insert", `insert_book(objects: {id: 1}) { affected_rows }`)
	w.write("before and after an update", `update_book(where: {id: {_eq: 1}}, _set: {owner: "Bob"}) { affected_rows }`)
	w.write("and before a delete", `delete_book(where: {id: {_eq: 1}}) { affected_rows }`)
}
