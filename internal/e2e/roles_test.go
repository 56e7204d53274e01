package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"qis/internal/gateway"
)

func TestARoleSeesOnlyItsRowsAndColumns(t *testing.T) {
	eachDatabase(t, ownedDocs, func(t *testing.T, db database) {
		c := open(t, governed(t, authorRole, db.connect("s")))
		ann, bob := c.as("author", "sub", "ann"), c.as("author", "sub", "bob")
		for range 2 { // the second time from the cached plans
			ann.expect(`{ s_doc(order_by: {id: asc}) { id } }`, `{"s_doc":[{"id":1},{"id":3}]}`)
			bob.expect(`{ s_doc(order_by: {id: asc}) { id } }`, `{"s_doc":[{"id":2}]}`)
		}
		ann.expect(`{ s_doc_by_pk(id: 2) { id } }`, `{"s_doc_by_pk":null}`)
		ann.expect(`{ s_doc(where: {_or: [{id: {_eq: 2}}, {_not: {owner: {_eq: "ann"}}}]}) { id } }`, `{"s_doc":[]}`)
		ann.expect(`{ s_doc_aggregate { aggregate { count min { pages } } } }`, `{"s_doc_aggregate":{"aggregate":{"count":2,"min":{"pages":10}}}}`)
		ann.expect(`{ s_doc_groups(by: [owner]) { key { owner } aggregate { count } } }`, `{"s_doc_groups":[{"key":{"owner":"ann"},"aggregate":{"count":2}}]}`)
		ann.expect(`{ _entities(representations: [{__typename: "s_doc", id: 1}, {__typename: "s_doc", id: 2}]) { ... on s_doc { title } } }`,
			`{"_entities":[{"title":"11"},null]}`)
		c.as("author", "sub", "ann' OR '1'='1").expect(`{ s_doc { id } }`, `{"s_doc":[]}`)

		// A key that is NOT NULL leads to another owner's row.
		ann.expect(`{ s_note(order_by: {id: asc}) { doc { id } } }`, `{"s_note":[{"doc":{"id":1}},{"doc":null}]}`)
		ann.expect(`{ s_note(where: {doc: {owner: {_eq: "bob"}}}) { id } }`, `{"s_note":[]}`)
		ann.expect(`{ s_note(where: {_not: {doc: {}}}) { id } }`, `{"s_note":[{"id":2}]}`)
		ann.expect(`{ s_note(order_by: {doc: {pages: asc}}) { id } }`, `{"s_note":[{"id":1},{"id":2}]}`)
		if !strings.Contains(ann.sdl(0), "doc: s_doc\n") {
			t.Error("the relation must be nullable")
		}

		for _, text := range []string{
			`{ s_doc { secre } }`, `{ s_doc(where: {secre: {_eq: "x"}}) { id } }`, `{ s_doc(order_by: {secre: asc}) { id } }`,
			`{ s_doc_groups(by: [secre]) { aggregate { count } } }`, `{ s_doc(distinct_on: [secre]) { id } }`,
			`{ s_doc_aggregate { aggregate { max { secre } } } }`, `{ s_note(where: {doc: {secre: {_eq: "x"}}}) { id } }`, `{ s_vaul { id } }`,
		} {
			ann.cannotName(text, strings.NewReplacer("secre", "secret", "vaul", "vault").Replace(text))
			neverSays(t, ann.ask(text).JSON(), "secret", "vault")
		}
		neverSays(t, ann.sdl(0)+ann.sdl(1)+ann.succeeds(`{ __type(name: "s_doc") { fields { name } } }`), "secret", "vault", "qisCapture")
		neverSays(t, ann.succeeds(`{ _service { sdl } __schema { types { name } directives { name } } }`),
			"secret: order_by", "vault", `"QisSource"`, `"admins"`, "@admins", "@everyone", "@guests")
		neverSays(t, ann.ask(`{ s_doc { id } }`).JSON(), "SELECT")
		for _, sql := range []string{"SELECT secret FROM s.doc", "SELECT * FROM s.vault", "SELECT secre FROM s.doc"} {
			if response := ann.RunSQL(ann.ctx, sql, nil, gateway.Options{}); response.Data != nil || strings.Contains(response.Errors[0].Message, "mean") {
				t.Errorf("%s: %s", sql, response.JSON())
			}
		}
	})
}

func TestAMissingClaimDenies(t *testing.T) {
	c := open(t, governed(t, authorRole+`
  reader: {tables: {s.doc: {rows: "id IN (:docs) OR :docs_too"}}}`, newSQLite(t, ownedDocs).connect("s")))
	for _, m := range []member{c.as("author"), c.as("author", "sub", nil), c.as("author", "sub", []any{"ann"}), c.as("author", "sub", map[string]any{})} {
		m.expect(`{ s_doc { id } s_note_aggregate { aggregate { count } } }`, `{"s_doc":null,"s_note_aggregate":{"aggregate":{"count":2}}}`, "FORBIDDEN")
		m.refused(`{ s_note(where: {_not: {doc: {}}}) { id } }`, "FORBIDDEN", "needs the claim sub")
	}
	const ids = `{ s_doc(order_by: {id: asc}) { id } }`
	c.as("reader", "docs", []any{json.Number("1"), "2"}, "docs_too", false).expect(ids, `{"s_doc":[{"id":1},{"id":2}]}`)
	c.as("reader", "docs", []any{}, "docs_too", false).expect(ids, `{"s_doc":[]}`)
	c.as("reader", "docs", "one", "docs_too", false).expect(ids, `{"s_doc":null}`, "FORBIDDEN")
	c.as("reader", "docs_too", true).expect(ids, `{"s_doc":null}`, "FORBIDDEN")
	c.as("nobody").expect(ids, "", "FORBIDDEN")
}

func TestCallersShareNoCursorCacheOrLiveQuery(t *testing.T) {
	db := newSQLite(t, ownedDocs)
	c := open(t, governed(t, authorRole+`    queries: [ids]
queries:
  ids: {sql: SELECT id FROM s.doc ORDER BY id, cache: 1h}`, db.connect("s")))
	ann, bob := c.as("author", "sub", "ann"), c.as("author", "sub", "bob")
	for range 2 {
		for m, rows := range map[member]string{c.as("admin"): withIDs(1, 2, 3), ann: withIDs(1, 3), bob: withIDs(2)} {
			m.expect(`{ ids { id } }`, `{"ids":`+rows+`}`)
			m.check(m.RunOperation(m.ctx, "ids", nil, gateway.Options{}), "ids", `{"ids":`+rows+`}`)
		}
		c.as("author").expect(`{ ids { id } }`, `{"ids":null}`, "FORBIDDEN")
	}

	var first struct {
		Page struct{ PageInfo struct{ EndCursor string } }
	}
	must(0, json.Unmarshal([]byte(ann.succeeds(`{ page: s_doc_connection(first: 1) { pageInfo { endCursor } } }`)), &first))
	after := fmt.Sprintf(`{ page: s_doc_connection(first: 1, after: %q) { edges { node { id } } pageInfo { hasNextPage } } }`, first.Page.PageInfo.EndCursor)
	ann.expect(after, `{"page":{"edges":[{"node":{"id":3}}],"pageInfo":{"hasNextPage":false}}}`)
	bob.expect(after, `{"page":{"edges":[{"node":{"id":2}}],"pageInfo":{"hasNextPage":false}}}`)

	const live = `subscription { s_doc(order_by: {id: asc}) { id } }`
	anns, bobs := ann.watch(live), bob.watch(live)
	c.check(anns(), live, `{"s_doc":`+withIDs(1, 3)+`}`)
	c.check(bobs(), live, `{"s_doc":`+withIDs(2)+`}`)
	db.exec(t, `UPDATE doc SET owner = 'bob' WHERE id = 3`)
	c.check(anns(), live, `{"s_doc":`+withIDs(1)+`}`)
	c.check(bobs(), live, `{"s_doc":`+withIDs(2, 3)+`}`)
}

func TestAHiddenKeyIsInNoCursorOrRelation(t *testing.T) {
	c := open(t, governed(t, `roles: {reader: {tables: {s.doc: {columns: [pages]}, s.note: {}}}}`, newSQLite(t, ownedDocs).connect("s")))
	reader := c.as("reader")
	reader.cannotName(`{ s_doc_by_pk(id: 1) { pages } }`, `{ s_doc_connection { edges { cursor } } }`, `{ s_note { doc { pages } } }`, `{ s_doc { notes { doc_id } } }`)
	reader.expect(`{ s_doc(limit: 2) { pages } }`, `{"s_doc":[{"pages":0},{"pages":10}]}`)
	reader.expect(`{ _entities(representations: [{__typename: "s_doc", id: 1}]) { __typename } }`, `{"_entities":[null]}`, "BAD_USER_INPUT")
}

func TestGrantedQueriesAndViews(t *testing.T) {
	db := newPostgres(t, ownedDocs)
	c := open(t, governed(t, `
sources: {s: {url: s.db, export: {doc: {rows: "id < 3"}, note: {}}}}
queries:
  lengths: {sql: "SELECT id, length(secret) AS n FROM s.doc ORDER BY id"}
  numbers: {sql: "SELECT CAST(secret AS int) AS n FROM s.doc"}
  everything: {sql: "SELECT * FROM s.doc"}
views:
  sizes: {sql: "SELECT id, owner, pages AS size FROM s.doc WHERE secret IS NOT NULL", key: [id]}
roles:
  visitor: {queries: [lengths, numbers], tables: {sizes: {columns: [id, size]}}}
  owner: {tables: {sizes: {columns: [size], rows: "owner = :sub"}}}`, db.connect("s")))
	visitor := c.as("visitor")
	visitor.expect(`{ lengths { id n } sizes(order_by: {id: asc}) { size } }`, `{"lengths":[{"id":1,"n":5},{"id":2,"n":5}],"sizes":[{"size":10},{"size":0}]}`)
	c.as("owner", "sub", "ann").expect(`{ sizes { size } }`, `{"sizes":[{"size":10}]}`)
	visitor.cannotName(`{ s_doc { id } }`, `{ everything { id } }`, `{ sizes { owner } }`)
	for _, name := range []string{"everything", "absent"} {
		visitor.check(visitor.RunOperation(visitor.ctx, name, nil, gateway.Options{}), name, "", "FORBIDDEN")
	}
	neverSays(t, visitor.expect(`{ numbers { n } }`, `{"numbers":null}`, "DATA_ERROR").JSON(), "hush", "secret")

	c.alterAndCapture("s", db, `ALTER TABLE doc DROP secret`)
	neverSays(t, visitor.expect(`{ lengths(limit: 1) { n } }`, `{"lengths":[{"n":null}]}`, "ELEMENT_REMOVED").JSON(), "secret", "doc")
	neverSays(t, visitor.expect(`{ sizes { size } }`, `{"sizes":null}`, "QUERY_OBSOLETE").JSON(), "secret", "doc")
	neverSays(t, visitor.sdl(0), "secret", "s_doc", "owner", "pages")
}

// An error or a notice that a hidden row caused would tell of that row.
func TestNothingIsComputedOnHiddenRows(t *testing.T) {
	const yaml = `
queries:
  parsed: {sql: "SELECT id FROM s.doc WHERE CAST(title AS int) > :least ORDER BY id"}
  divided: {sql: "SELECT id FROM s.doc WHERE 30 / pages = 3"}
  joined: {sql: "SELECT d.id FROM s.note n JOIN s.doc d ON d.id = n.doc_id AND n.id / d.pages = 0"}
  sorted: {sql: "SELECT id FROM s.doc ORDER BY 30 / pages"}
  tested: {sql: "SELECT n.id FROM s.note n WHERE EXISTS (SELECT 1 FROM s.doc d WHERE d.id = n.doc_id AND 1 / d.pages = 0)"}
views:
  shares: {sql: "SELECT id, 30 / pages AS share FROM s.doc"}
roles:
  author: {tables: {shares: {}, s.doc: {rows: %q}}, queries: [parsed, divided, joined, sorted, tested]}`
	people := writeFile(t, filepath.Join(t.TempDir(), "person.csv"), "name,login\nann,a\nbob,b\n")
	eachDatabase(t, ownedDocs, func(t *testing.T, db database) {
		for _, rule := range []string{
			"lower(upper(lower(trim(owner)))) = :login || 'nn'",
			"nullif(owner, 'bob') = :login || 'nn'",
			"id IN (SELECT 2 * id - 1 FROM s.note) AND :login = 'a'",
			"owner IN (SELECT name FROM p.person WHERE login = :login)",
			"EXISTS (SELECT 1 FROM p.person WHERE name >= doc.owner AND login = :login)",
		} {
			for _, plain := range []bool{false, true} {
				settings := governed(t, fmt.Sprintf(yaml, rule), db.connect("s"), fileSource("p", people))
				settings.Plain = plain
				c := open(t, settings)
				c.as("author", "login", "a").expect(`{ parsed(least: 0) { id } divided { id } joined { id } sorted { id } tested { id }
					shares(where: {share: {_eq: 1}}) { id } }`, fmt.Sprintf(`{"parsed":%s,"divided":%s,"joined":%[2]s,"sorted":%s,"tested":%[2]s,"shares":%[4]s}`,
					withIDs(1, 3), withIDs(1), withIDs(3, 1), withIDs(3)))
				if c.Close(); t.Failed() {
					t.Fatalf("under %s, plain=%v", rule, plain)
				}
			}
		}
	})
}

// PostgreSQL fails on a broken pattern only in a row that matches up to the mistake.
func TestABrokenPatternFailsAlikeWhateverIsHidden(t *testing.T) {
	const yaml = `
queries:
  inlined: {sql: "SELECT id FROM (SELECT id, title, CAST(:pattern AS text) AS p FROM s.doc) d WHERE title LIKE p"}
roles:
  author: {tables: {s.doc: {rows: "lower(upper(lower(owner))) = :sub"}}, queries: [inlined]}`
	db := newPostgres(t, ownedDocs)
	ann := open(t, governed(t, yaml, db.connect("s"))).as("author", "sub", "ann")
	ann.expect(`{ r: inlined(pattern: "1%") { id } }`, `{"r":`+withIDs(1)+`}`)
	for _, start := range []string{"bob", "zed"} {
		ann.expect(`{ r: inlined(pattern: "`+start+`\\") { id } }`, `{"r":null}`, "BAD_USER_INPUT")
	}
}

func TestOnlyVisibleRowsGiveNotices(t *testing.T) {
	for _, plain := range []bool{false, true} {
		db := newSQLite(t, ownedDocs)
		settings := governed(t, authorRole, db.connect("s"))
		settings.Plain = plain
		c := open(t, settings)
		db.exec(t, `UPDATE doc SET pages = 'n/a' WHERE id = 2`)
		const pages = `{ s_doc(order_by: {id: asc}) { pages } }`
		c.as("author", "sub", "ann").expect(pages, `{"s_doc":[{"pages":10},{"pages":30}]}`)
		c.as("author", "sub", "bob").expect(pages, `{"s_doc":[{"pages":null}]}`, "VALUE_UNCONVERTIBLE")
	}
}

func TestRolesInherit(t *testing.T) {
	const parents = `
queries: {pins: {sql: SELECT id FROM s.vault}}
roles:
  own: {tables: {s.doc: {columns: [id, title], rows: "owner = :sub"}}, queries: [pins]}
  empty: {tables: {s.doc: {columns: [id, title], rows: "pages = 0"}, s.note: {}}}
  sizes: {tables: {s.doc: {columns: [id, pages]}}}
`
	db := newSQLite(t, ownedDocs)
	c := open(t, governed(t, parents+`
  either: {inherits: [own, empty]}
  heir: {inherits: either, tables: {s.note: {columns: [id]}}}`, db.connect("s")))
	const ids = `{ s_doc(order_by: {id: asc}) { id } pins { id } }`
	c.as("heir", "sub", "ann").expect(ids, `{"s_doc":`+withIDs(1, 2, 3)+`,"pins":[{"id":1}]}`)
	c.as("heir", "sub", "cy").expect(ids, `{"s_doc":`+withIDs(2)+`,"pins":[{"id":1}]}`)
	c.as("heir").expect(ids, `{"s_doc":`+withIDs(2)+`,"pins":[{"id":1}]}`)
	c.as("heir").cannotName(`{ s_note { body } }`, `{ s_doc { pages } }`)

	for role, says := range map[string]string{
		"x: {inherits: [own, sizes]}":                      "differ in both columns and rows",
		"x: {inherits: [x]}":                               "cycle: x -> x",
		"x: {inherits: [owm]}":                             "no such role",
		"x: {inherits: [admin]}":                           "built in",
		"curator: {tables: [s.doc]}":                       "built in",
		"x: {tables: [s.dog]}":                             "did you mean doc",
		"x: {tables: {s.doc: {columns: [titel]}}}":         "did you mean title",
		"x: {tables: {s.doc: {rows: ownr = :sub}}}":        "ownr",
		"x: {tables: {s.doc: {rows: pages}}}":              "row rule",
		"x: {tables: {s.doc: {rows: count(*) > 1}}}":       "row rule",
		"x: {tables: {s.doc: {rows: \"true) OR (true\"}}}": "row rule",
		"x: {queries: [pin]}":                              "no stored query pin",
	} {
		if _, err := tryOpen(t, governed(t, parents+"  "+role, db.connect("s"))); err == nil || !strings.Contains(err.Error(), says) || !strings.Contains(err.Error(), "qis.yaml:7") {
			t.Errorf("%s: %v, want its line and %q", role, err, says)
		}
	}
}

// The schema of a numbered version is built anew, and the current one from definitions that roles share.
func TestRolesShareOnlyTheDefinitionsThatTheySeeAlike(t *testing.T) {
	db := newPostgres(t, ownedDocs)
	c := open(t, governed(t, authorRole+`  whole: {tables: ["s.*"]}
  ruled: {tables: {"s.*": {rows: "id > 0"}}}
  keyless: {tables: {s.doc: {columns: [title, pages]}, s.note: {}}}`, db.connect("s")))
	c.alterAndCapture("s", db, `ALTER TABLE doc DROP title`)
	admin := c.as("admin")
	admin.succeeds(`mutation { qisRestoreField(source: "s", element: "doc.title", sql: "left(secret, 1)") { name } }`)
	admin.succeeds(`mutation { qisAnnotate(source: "s", element: "doc.owner", value: "bob", note: {text: "On leave."}) { name } }`)
	for _, role := range []string{"whole", "ruled", "author", "keyless", "curator"} {
		if m := c.as(role); m.sdl(0) != m.sdl(c.Catalog(t.Context()).Version) {
			t.Errorf("role %s has a definition of another role", role)
		}
	}
	neverSays(t, c.as("author").sdl(0), "secret", "bob")
}

func TestAPatternsRuleIsFittedToEachTable(t *testing.T) {
	db := newPostgres(t, `CREATE TABLE a(id int, team int); CREATE TABLE b(id int, team int); CREATE TABLE c(id int, team text);
		CREATE TABLE d(id int); CREATE TABLE e(id int, team int);
		INSERT INTO b VALUES (1, 7), (2, 8); INSERT INTO c VALUES (1, '8'), (2, '7'); INSERT INTO e VALUES (1, 7)`)
	c := open(t, governed(t, `roles: {member: {tables: {"s.*": {rows: "team = :team"}}}}`, db.connect("s")))
	m := c.as("member", "team", "7")
	m.expect(`{ s_b { id } s_c { id } s_e { id } }`, `{"s_b":[{"id":1}],"s_c":[{"id":2}],"s_e":[{"id":1}]}`)
	m.cannotName(`{ s_d { id } }`)
	c.alterAndCapture("s", db, `ALTER TABLE b DROP team; ALTER TABLE e ALTER team TYPE text`)
	m.expect(`{ s_a { id } s_b { id } s_e { id } }`, `{"s_a":[],"s_b":null,"s_e":null}`, "FORBIDDEN")
}
