package rights

import (
	"context"
	"slices"
	"sync"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// The rows are stored in the order of the secret.
const rankedBySecret = `
	CREATE TABLE keyed(id int PRIMARY KEY, team int, secret int);
	CREATE TABLE loose(id int, team int, secret int);
	INSERT INTO keyed VALUES (3, 1, 1), (1, 1, 2), (2, 1, 3);
	INSERT INTO loose SELECT * FROM keyed`

func TestTheOrderOfRowsFollowsNoHiddenColumn(t *testing.T) {
	db := harness.NewPostgres(t, rankedBySecret)
	const roles = `
roles:
  narrow: {tables: {s.keyed: {columns: [id, team], write: {update: true}}, s.loose: {columns: [id, team]}}}
  whole: {tables: [s.keyed]}`
	c := harness.Open(t, harness.Governed(t, roles, harness.Writable(db.Connect("s"))))
	site := harness.NewSite(t, harness.Governed(t, roles, db.Connect("s")))
	for _, reader := range []harness.Member{c.As("narrow"), harness.Serve(t, site.AsSource("s", "narrow")).As(access.Admin)} {
		for _, table := range []string{"s_keyed", "s_loose"} {
			reader.Expect(`{ r: `+table+` { id } }`, `{"r":`+harness.WithIDs(1, 2, 3)+`}`)
			reader.Expect(`{ r: `+table+`(order_by: {team: asc}) { id } }`, `{"r":`+harness.WithIDs(1, 2, 3)+`}`)
			reader.Expect(`{ r: `+table+`(limit: 1) { id } }`, `{"r":`+harness.WithIDs(1)+`}`)
		}
	}
	// A role that sees every column pays for no sort.
	c.As("whole").Expect(`{ r: s_keyed { id } }`, `{"r":`+harness.WithIDs(3, 1, 2)+`}`)
	c.As("narrow").Expect(`mutation { w: update_s_keyed(where: {team: {_eq: 1}}, _set: {team: 2}) { returning { id } } }`,
		`{"w":{"returning":`+harness.WithIDs(1, 2, 3)+`}}`)
}

// overheard is a connector that records the members of the sets that its statements are sent.
type overheard struct {
	sources.Connector
	mu   sync.Mutex
	keys []string
}

type overheardStatement struct {
	sources.Statement
	by   *overheard
	sets []int
}

func (o *overheard) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	s := overheardStatement{by: o}
	query.RewriteAll(tree, func(e query.Expr) query.Expr {
		if param, ok := e.(query.Param); ok && param.IsSet {
			s.sets = append(s.sets, param.Index)
		}
		return e
	})
	var err error
	s.Statement, err = o.Connector.Compile(tree, columns, fingerprint)
	return s, err
}

func (s overheardStatement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	var members []scalar.Value
	for _, set := range s.sets {
		members = append(members, args[set].Set...)
	}
	s.by.mu.Lock()
	for _, member := range members {
		s.by.keys = append(s.by.keys, string(member))
	}
	s.by.mu.Unlock()
	return s.Statement.Run(ctx, args, sink)
}

func TestTheKeysOfHiddenRowsReachNoOtherSource(t *testing.T) {
	docs := harness.NewPostgres(t, harness.OwnedDocs)
	other := harness.NewSQLite(t, `CREATE TABLE tag(doc_id INTEGER, word TEXT); INSERT INTO tag VALUES (1, 'a'), (7, 'a'), (8, 'a'), (9, 'a'), (9, 'b')`).Connect("o")
	heard := &overheard{Connector: other.Connector}
	other.Connector = heard
	c := harness.Open(t, harness.Governed(t, `
links: [{from: o.tag.doc_id, to: s.doc.id, name: doc, reverse: tags}]
roles:
  noted: {tables: {o.tag: {}, s.doc: {rows: "id IN (SELECT doc_id FROM s.note WHERE body = 'on one')"}}}
  tagged: {tables: {o.tag: {}, s.doc: {rows: "id IN (SELECT doc_id FROM o.tag)"}}}`, docs.Connect("s"), other))
	for _, role := range []string{"noted", "tagged"} {
		for _, where := range []string{`{id: {_in: [1, 2]}}`, `{id: {_in: [1, 2]}, tags: {word: {_eq: "a"}}}`} {
			c.As(role).Expect(`{ s_doc(where: `+where+`) { id } }`, `{"s_doc":`+harness.WithIDs(1)+`}`)
		}
	}
	if !slices.Contains(heard.keys, "1") || slices.Contains(heard.keys, "2") {
		t.Errorf("the other source was sent the keys %v", heard.keys)
	}
}

const exactRoles = `
roles:
  equal: {tables: {s.doc: {rows: "owner = :sub", write: {insert: true, update: true, delete: true}}}}
  listed: {tables: {s.doc: {rows: "owner IN (:sub)"}}}
  either: {tables: {s.doc: {rows: "owner IN (:sub, 'nobody') OR nullif(owner, :sub) IS NULL OR owner IS NOT DISTINCT FROM :sub"}}}
  member: {tables: {s.doc: {rows: "owner IN (SELECT name FROM s.person WHERE name = :sub)"}}}
  related: {tables: {s.doc: {rows: "EXISTS (SELECT 1 FROM s.person p WHERE p.name = doc.owner AND p.name IN (:sub))"}}}
  nested: {tables: {s.doc: {rows: "n = 9 OR owner IN (SELECT name FROM s.person WHERE name = :sub)"}}}
  unequal: {tables: {s.doc: {rows: "owner <> :sub"}}}
  unlisted: {tables: {s.doc: {rows: "owner NOT IN (:sub)"}}}
  stranger: {tables: {s.doc: {rows: "owner NOT IN (SELECT name FROM s.person WHERE name = :sub)"}}}
`

func TestInARuleTextEqualsAClaimOnlyExactly(t *testing.T) {
	const loosely = `CREATE EXTENSION citext; CREATE DOMAIN login AS citext;
		CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1-ka-shifted', deterministic = false);`
	for _, column := range []struct {
		make            func(*testing.T, string) harness.Database
		before, textual string
	}{
		{harness.NewPostgres, loosely, "citext"}, {harness.NewPostgres, loosely, "login"}, {harness.NewPostgres, loosely, "text COLLATE loose"},
		{harness.NewPostgres, loosely, "char(6)"}, {harness.NewPostgres, loosely, "char(6) COLLATE loose"},
		{harness.NewMySQL, "", "varchar(9) COLLATE utf8mb4_general_ci"}, {harness.NewMySQL, "", "varchar(9) COLLATE utf8mb4_bin"},
		{harness.NewMySQL, "", "char(6) CHARACTER SET latin1"},
		{harness.NewSQLite, "", "TEXT COLLATE NOCASE"}, {harness.NewSQLite, "", "TEXT COLLATE RTRIM"},
	} {
		t.Run(column.textual, func(t *testing.T) {
			db := column.make(t, column.before+`
				CREATE TABLE doc(id int PRIMARY KEY, owner `+column.textual+`, n int); CREATE INDEX by_owner ON doc(owner);
				CREATE TABLE person(name `+column.textual+`);
				INSERT INTO doc VALUES (1, 'ann', 0), (2, 'Ann', 0), (3, 'änn', 0); INSERT INTO person VALUES ('ann')`)
			harness.EachPlan(t, func() gateway.Config { return harness.Governed(t, exactRoles, db.Connect("s")) }, expectExactReads)
			expectExactWrites(harness.Open(t, harness.Governed(t, exactRoles, harness.Writable(db.Connect("s")))))
		})
	}
}

func expectExactReads(c harness.Client) {
	for _, role := range []string{"equal", "listed", "either", "member", "related", "nested"} {
		c.As(role, "sub", "ann").Expect(harness.DocIDs, `{"s_doc":`+harness.WithIDs(1)+`}`)
		c.As(role, "sub", "ANN").Expect(harness.DocIDs, `{"s_doc":[]}`)
		c.As(role, "sub", "ann ").Expect(harness.DocIDs, `{"s_doc":[]}`)
	}
	for _, role := range []string{"unequal", "unlisted", "stranger"} {
		c.As(role, "sub", "ann").Expect(harness.DocIDs, `{"s_doc":`+harness.WithIDs(2, 3)+`}`)
		c.As(role, "sub", "ann ").Expect(harness.DocIDs, `{"s_doc":`+harness.WithIDs(1, 2, 3)+`}`)
	}
}

func expectExactWrites(c harness.Client) {
	const update = `mutation { w: update_s_doc(where: {id: {_gt: 0}}, _set: {n: 1}) { affected_rows } }`
	ann := c.As("equal", "sub", "ann")
	for _, claim := range []string{"ANN", "ann "} {
		other := c.As("equal", "sub", claim)
		other.Expect(update, `{"w":{"affected_rows":0}}`)
		other.Expect(`mutation { w: delete_s_doc(where: {id: {_gt: 0}}) { affected_rows } }`, `{"w":{"affected_rows":0}}`)
		other.Expect(`mutation { w: insert_s_doc(objects: [{id: 9, owner: "ann"}]) { affected_rows } }`, `{"w":null}`, "FORBIDDEN")
	}
	ann.Expect(update, `{"w":{"affected_rows":1}}`)
	ann.Expect(`mutation { w: update_s_doc(where: {id: {_eq: 1}}, _set: {owner: "ANN"}) { affected_rows } }`, `{"w":null}`, "FORBIDDEN")
}
