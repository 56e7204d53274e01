package rights

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

func TestARoleSeesOnlyItsRowsAndColumns(t *testing.T) {
	harness.EachDatabase(t, harness.OwnedDocs, func(t *testing.T, db harness.Database) {
		c := harness.Open(t, harness.Governed(t, harness.AuthorRole, db.Connect("s")))
		ann, bob := c.As("author", "sub", "ann"), c.As("author", "sub", "bob")
		for range 2 { // the second time from the cached plans
			ann.Expect(`{ s_doc(order_by: {id: asc}) { id } }`, `{"s_doc":[{"id":1},{"id":3}]}`)
			bob.Expect(`{ s_doc(order_by: {id: asc}) { id } }`, `{"s_doc":[{"id":2}]}`)
		}
		ann.Expect(`{ s_doc_by_pk(id: 2) { id } }`, `{"s_doc_by_pk":null}`)
		ann.Expect(`{ s_doc(where: {_or: [{id: {_eq: 2}}, {_not: {owner: {_eq: "ann"}}}]}) { id } }`, `{"s_doc":[]}`)
		ann.Expect(`{ s_doc_aggregate { aggregate { count min { pages } } } }`, `{"s_doc_aggregate":{"aggregate":{"count":2,"min":{"pages":10}}}}`)
		ann.Expect(`{ s_doc_groups(by: [owner]) { key { owner } aggregate { count } } }`, `{"s_doc_groups":[{"key":{"owner":"ann"},"aggregate":{"count":2}}]}`)
		ann.Expect(`{ _entities(representations: [{__typename: "s_doc", id: 1}, {__typename: "s_doc", id: 2}]) { ... on s_doc { title } } }`,
			`{"_entities":[{"title":"11"},null]}`)
		c.As("author", "sub", "ann' OR '1'='1").Expect(`{ s_doc { id } }`, `{"s_doc":[]}`)

		// A key that is NOT NULL leads to another owner's row.
		ann.Expect(`{ s_note(order_by: {id: asc}) { doc { id } } }`, `{"s_note":[{"doc":{"id":1}},{"doc":null}]}`)
		ann.Expect(`{ s_note(where: {doc: {owner: {_eq: "bob"}}}) { id } }`, `{"s_note":[]}`)
		ann.Expect(`{ s_note(where: {_not: {doc: {}}}) { id } }`, `{"s_note":[{"id":2}]}`)
		ann.Expect(`{ s_note(order_by: {doc: {pages: asc}}) { id } }`, `{"s_note":[{"id":1},{"id":2}]}`)
		if !strings.Contains(ann.OwnSDL(0), "doc: s_doc\n") {
			t.Error("the relation must be nullable")
		}

		for _, text := range []string{
			`{ s_doc { secre } }`, `{ s_doc(where: {secre: {_eq: "x"}}) { id } }`, `{ s_doc(order_by: {secre: asc}) { id } }`,
			`{ s_doc_groups(by: [secre]) { aggregate { count } } }`, `{ s_doc(distinct_on: [secre]) { id } }`,
			`{ s_doc_aggregate { aggregate { max { secre } } } }`, `{ s_note(where: {doc: {secre: {_eq: "x"}}}) { id } }`, `{ s_vaul { id } }`,
		} {
			ann.CannotName(text, strings.NewReplacer("secre", "secret", "vaul", "vault").Replace(text))
			harness.NeverSays(t, ann.Ask(text).JSON(), "secret", "vault")
		}
		harness.NeverSays(t, ann.OwnSDL(0)+ann.OwnSDL(1)+ann.Succeeds(`{ __type(name: "s_doc") { fields { name } } }`), "secret", "vault", "qisCapture")
		harness.NeverSays(t, ann.Succeeds(`{ _service { sdl } __schema { types { name } directives { name } } }`),
			"secret: order_by", "vault", `"QisSource"`, `"admins"`, "@admins", "@everyone", "@guests")
		harness.NeverSays(t, ann.Ask(`{ s_doc { id } }`).JSON(), "SELECT")
		for _, sql := range []string{"SELECT secret FROM s.doc", "SELECT * FROM s.vault", "SELECT secre FROM s.doc"} {
			if response := ann.RunSQL(ann.Ctx, sql, nil, gateway.Options{}); response.Data != nil || strings.Contains(response.Errors[0].Message, "mean") {
				t.Errorf("%s: %s", sql, response.JSON())
			}
		}
	})
}

func TestAMissingClaimDenies(t *testing.T) {
	c := harness.Open(t, harness.Governed(t, harness.AuthorRole+`
  reader: {tables: {s.doc: {rows: "id IN (:docs) OR :docs_too"}}}`, harness.NewSQLite(t, harness.OwnedDocs).Connect("s")))
	for _, m := range []harness.Member{c.As("author"), c.As("author", "sub", nil), c.As("author", "sub", []any{"ann"}), c.As("author", "sub", map[string]any{})} {
		m.Expect(`{ s_doc { id } s_note_aggregate { aggregate { count } } }`, `{"s_doc":null,"s_note_aggregate":{"aggregate":{"count":2}}}`, "FORBIDDEN")
		m.Refused(`{ s_note(where: {_not: {doc: {}}}) { id } }`, "FORBIDDEN", "needs the claim sub")
	}
	const ids = `{ s_doc(order_by: {id: asc}) { id } }`
	c.As("reader", "docs", []any{json.Number("1"), "2"}, "docs_too", false).Expect(ids, `{"s_doc":[{"id":1},{"id":2}]}`)
	c.As("reader", "docs", []any{}, "docs_too", false).Expect(ids, `{"s_doc":[]}`)
	c.As("reader", "docs", "one", "docs_too", false).Expect(ids, `{"s_doc":null}`, "FORBIDDEN")
	c.As("reader", "docs_too", true).Expect(ids, `{"s_doc":null}`, "FORBIDDEN")
	c.As("nobody").Expect(ids, "", "FORBIDDEN")
}

func TestCallersShareNoCursorCacheOrLiveQuery(t *testing.T) {
	db := harness.NewSQLite(t, harness.OwnedDocs)
	c := harness.Open(t, harness.Governed(t, harness.AuthorRole+`    queries: [ids]
queries:
  ids: {sql: SELECT id FROM s.doc ORDER BY id, cache: 1h}`, db.Connect("s")))
	ann, bob := c.As("author", "sub", "ann"), c.As("author", "sub", "bob")
	for range 2 {
		for m, rows := range map[harness.Member]string{c.As("admin"): harness.WithIDs(1, 2, 3), ann: harness.WithIDs(1, 3), bob: harness.WithIDs(2)} {
			m.Expect(`{ ids { id } }`, `{"ids":`+rows+`}`)
			m.Verify(m.RunOperation(m.Ctx, "ids", nil, gateway.Options{}), "ids", `{"ids":`+rows+`}`)
		}
		c.As("author").Expect(`{ ids { id } }`, `{"ids":null}`, "FORBIDDEN")
	}

	var first struct {
		Page struct{ PageInfo struct{ EndCursor string } }
	}
	must(0, json.Unmarshal([]byte(ann.Succeeds(`{ page: s_doc_connection(first: 1) { pageInfo { endCursor } } }`)), &first))
	after := fmt.Sprintf(`{ page: s_doc_connection(first: 1, after: %q) { edges { node { id } } pageInfo { hasNextPage } } }`, first.Page.PageInfo.EndCursor)
	ann.Expect(after, `{"page":{"edges":[{"node":{"id":3}}],"pageInfo":{"hasNextPage":false}}}`)
	bob.Expect(after, `{"page":{"edges":[{"node":{"id":2}}],"pageInfo":{"hasNextPage":false}}}`)

	const live = `subscription { s_doc(order_by: {id: asc}) { id } }`
	anns, bobs := ann.Watch(live), bob.Watch(live)
	c.Verify(anns(), live, `{"s_doc":`+harness.WithIDs(1, 3)+`}`)
	c.Verify(bobs(), live, `{"s_doc":`+harness.WithIDs(2)+`}`)
	db.Exec(t, `UPDATE doc SET owner = 'bob' WHERE id = 3`)
	c.Verify(anns(), live, `{"s_doc":`+harness.WithIDs(1)+`}`)
	c.Verify(bobs(), live, `{"s_doc":`+harness.WithIDs(2, 3)+`}`)
}

func TestAHiddenKeyIsInNoCursorOrRelation(t *testing.T) {
	c := harness.Open(t, harness.Governed(t, `roles: {reader: {tables: {s.doc: {columns: [pages]}, s.note: {}}}}`, harness.NewSQLite(t, harness.OwnedDocs).Connect("s")))
	reader := c.As("reader")
	reader.CannotName(`{ s_doc_by_pk(id: 1) { pages } }`, `{ s_doc_connection { edges { cursor } } }`, `{ s_note { doc { pages } } }`, `{ s_doc { notes { doc_id } } }`)
	reader.Expect(`{ s_doc(limit: 2) { pages } }`, `{"s_doc":[{"pages":0},{"pages":10}]}`)
	reader.Expect(`{ _entities(representations: [{__typename: "s_doc", id: 1}]) { __typename } }`, `{"_entities":[null]}`, "BAD_USER_INPUT")
}

func TestGrantedQueriesAndViews(t *testing.T) {
	db := harness.NewPostgres(t, harness.OwnedDocs)
	c := harness.Open(t, harness.Governed(t, `
sources: {s: {url: s.db, export: {doc: {rows: "id < 3"}, note: {}}}}
queries:
  lengths: {sql: "SELECT id, length(secret) AS n FROM s.doc ORDER BY id"}
  numbers: {sql: "SELECT CAST(secret AS int) AS n FROM s.doc"}
  everything: {sql: "SELECT * FROM s.doc"}
views:
  sizes: {sql: "SELECT id, owner, pages AS size FROM s.doc WHERE secret IS NOT NULL", key: [id]}
roles:
  visitor: {queries: [lengths, numbers], tables: {sizes: {columns: [id, size]}}}
  owner: {tables: {sizes: {columns: [size], rows: "owner = :sub"}}}`, db.Connect("s")))
	visitor := c.As("visitor")
	visitor.Expect(`{ lengths { id n } sizes(order_by: {id: asc}) { size } }`, `{"lengths":[{"id":1,"n":5},{"id":2,"n":5}],"sizes":[{"size":10},{"size":0}]}`)
	c.As("owner", "sub", "ann").Expect(`{ sizes { size } }`, `{"sizes":[{"size":10}]}`)
	visitor.CannotName(`{ s_doc { id } }`, `{ everything { id } }`, `{ sizes { owner } }`)
	for _, name := range []string{"everything", "absent"} {
		visitor.Verify(visitor.RunOperation(visitor.Ctx, name, nil, gateway.Options{}), name, "", "FORBIDDEN")
	}
	harness.NeverSays(t, visitor.Expect(`{ numbers { n } }`, `{"numbers":null}`, "DATA_ERROR").JSON(), "hush", "secret")

	c.AlterAndCapture("s", db, `ALTER TABLE doc DROP secret`)
	harness.NeverSays(t, visitor.Expect(`{ lengths(limit: 1) { n } }`, `{"lengths":[{"n":null}]}`, "ELEMENT_REMOVED").JSON(), "secret", "doc")
	harness.NeverSays(t, visitor.Expect(`{ sizes { size } }`, `{"sizes":null}`, "QUERY_OBSOLETE").JSON(), "secret", "doc")
	harness.NeverSays(t, visitor.OwnSDL(0), "secret", "s_doc", "owner", "pages")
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
	people := harness.WriteFile(t, filepath.Join(t.TempDir(), "person.csv"), "name,login\nann,a\nbob,b\n")
	harness.EachDatabase(t, harness.OwnedDocs, func(t *testing.T, db harness.Database) {
		for _, rule := range []string{
			"lower(upper(lower(trim(owner)))) = :login || 'nn'",
			"nullif(owner, 'bob') = :login || 'nn'",
			"id IN (SELECT 2 * id - 1 FROM s.note) AND :login = 'a'",
			"owner IN (SELECT name FROM p.person WHERE login = :login)",
			"EXISTS (SELECT 1 FROM p.person WHERE name >= doc.owner AND login = :login)",
		} {
			for _, plain := range []bool{false, true} {
				settings := harness.Governed(t, fmt.Sprintf(yaml, rule), db.Connect("s"), harness.FileSource("p", people))
				settings.Plain = plain
				c := harness.Open(t, settings)
				c.As("author", "login", "a").Expect(`{ parsed(least: 0) { id } divided { id } joined { id } sorted { id } tested { id }
					shares(where: {share: {_eq: 1}}) { id } }`, fmt.Sprintf(`{"parsed":%s,"divided":%s,"joined":%[2]s,"sorted":%s,"tested":%[2]s,"shares":%[4]s}`,
					harness.WithIDs(1, 3), harness.WithIDs(1), harness.WithIDs(3, 1), harness.WithIDs(3)))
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
	db := harness.NewPostgres(t, harness.OwnedDocs)
	ann := harness.Open(t, harness.Governed(t, yaml, db.Connect("s"))).As("author", "sub", "ann")
	ann.Expect(`{ r: inlined(pattern: "1%") { id } }`, `{"r":`+harness.WithIDs(1)+`}`)
	for _, start := range []string{"bob", "zed"} {
		ann.Expect(`{ r: inlined(pattern: "`+start+`\\") { id } }`, `{"r":null}`, "BAD_USER_INPUT")
	}
}

func TestOnlyVisibleRowsGiveNotices(t *testing.T) {
	for _, plain := range []bool{false, true} {
		db := harness.NewSQLite(t, harness.OwnedDocs)
		settings := harness.Governed(t, harness.AuthorRole, db.Connect("s"))
		settings.Plain = plain
		c := harness.Open(t, settings)
		db.Exec(t, `UPDATE doc SET pages = 'n/a' WHERE id = 2`)
		const pages = `{ s_doc(order_by: {id: asc}) { pages } }`
		c.As("author", "sub", "ann").Expect(pages, `{"s_doc":[{"pages":10},{"pages":30}]}`)
		c.As("author", "sub", "bob").Expect(pages, `{"s_doc":[{"pages":null}]}`, "VALUE_UNCONVERTIBLE")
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
	db := harness.NewSQLite(t, harness.OwnedDocs)
	c := harness.Open(t, harness.Governed(t, parents+`
  either: {inherits: [own, empty]}
  heir: {inherits: either, tables: {s.note: {columns: [id]}}}`, db.Connect("s")))
	const ids = `{ s_doc(order_by: {id: asc}) { id } pins { id } }`
	c.As("heir", "sub", "ann").Expect(ids, `{"s_doc":`+harness.WithIDs(1, 2, 3)+`,"pins":[{"id":1}]}`)
	c.As("heir", "sub", "cy").Expect(ids, `{"s_doc":`+harness.WithIDs(2)+`,"pins":[{"id":1}]}`)
	c.As("heir").Expect(ids, `{"s_doc":`+harness.WithIDs(2)+`,"pins":[{"id":1}]}`)
	c.As("heir").CannotName(`{ s_note { body } }`, `{ s_doc { pages } }`)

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
		if _, err := harness.TryOpen(t, harness.Governed(t, parents+"  "+role, db.Connect("s"))); err == nil || !strings.Contains(err.Error(), says) || !strings.Contains(err.Error(), "qis.yaml:7") {
			t.Errorf("%s: %v, want its line and %q", role, err, says)
		}
	}
}

// The schema of a numbered version is built anew, and the current one from definitions that roles share.
func TestRolesShareOnlyTheDefinitionsThatTheySeeAlike(t *testing.T) {
	db := harness.NewPostgres(t, harness.OwnedDocs)
	c := harness.Open(t, harness.Governed(t, harness.AuthorRole+`  whole: {tables: ["s.*"]}
  ruled: {tables: {"s.*": {rows: "id > 0"}}}
  keyless: {tables: {s.doc: {columns: [title, pages]}, s.note: {}}}`, db.Connect("s")))
	c.AlterAndCapture("s", db, `ALTER TABLE doc DROP title`)
	admin := c.As("admin")
	admin.Succeeds(`mutation { qisRestoreField(source: "s", element: "doc.title", sql: "left(secret, 1)") { name } }`)
	admin.Succeeds(`mutation { qisAnnotate(source: "s", element: "doc.owner", value: "bob", note: {text: "On leave."}) { name } }`)
	for _, role := range []string{"whole", "ruled", "author", "keyless", "curator"} {
		if m := c.As(role); m.OwnSDL(0) != m.OwnSDL(c.Catalog(t.Context()).Version) {
			t.Errorf("role %s has a definition of another role", role)
		}
	}
	harness.NeverSays(t, c.As("author").OwnSDL(0), "secret", "bob")
}

func TestAPatternsRuleIsFittedToEachTable(t *testing.T) {
	db := harness.NewPostgres(t, `CREATE TABLE a(id int, team int); CREATE TABLE b(id int, team int); CREATE TABLE c(id int, team text);
		CREATE TABLE d(id int); CREATE TABLE e(id int, team int);
		INSERT INTO b VALUES (1, 7), (2, 8); INSERT INTO c VALUES (1, '8'), (2, '7'); INSERT INTO e VALUES (1, 7)`)
	c := harness.Open(t, harness.Governed(t, `roles: {member: {tables: {"s.*": {rows: "team = :team"}}}}`, db.Connect("s")))
	m := c.As("member", "team", "7")
	m.Expect(`{ s_b { id } s_c { id } s_e { id } }`, `{"s_b":[{"id":1}],"s_c":[{"id":2}],"s_e":[{"id":1}]}`)
	m.CannotName(`{ s_d { id } }`)
	c.AlterAndCapture("s", db, `ALTER TABLE b DROP team; ALTER TABLE e ALTER team TYPE text`)
	m.Expect(`{ s_a { id } s_b { id } s_e { id } }`, `{"s_a":[],"s_b":null,"s_e":null}`, "FORBIDDEN")
}
