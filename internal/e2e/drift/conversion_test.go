package drift

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/sources/sqlite"
)

// Only bob's order has a k that is no number.
const codedOrders = `
	CREATE TABLE kind(id int PRIMARY KEY, name varchar(9));
	CREATE TABLE ord(id int PRIMARY KEY, owner varchar(9), k varchar(9), kind_id int, FOREIGN KEY (kind_id) REFERENCES kind(id));
	INSERT INTO kind VALUES (0, 'new'), (1, 'paid');
	INSERT INTO ord VALUES (1, 'ann', '0', 0), (2, 'ann', '1', 1), (3, 'bob', 'paid', 1), (4, 'ann', NULL, NULL)`

const overCodedOrders = `
links: [{from: s.ord.k, to: s.kind.id, name: coded, reverse: coded_orders}]
views:
  anns: {sql: "SELECT id, k FROM s.ord WHERE owner = 'ann'"}
  both: {sql: "SELECT id, k FROM s.ord UNION ALL SELECT id + 10, id FROM s.kind"}
queries:
  joined: {sql: "SELECT o.id FROM s.kind d JOIN s.ord o ON o.k = d.id WHERE d.name = 'paid'"}
  member: {sql: "SELECT id FROM s.kind WHERE id = 1 AND id IN (SELECT k FROM s.ord)"}
  tested: {sql: "SELECT EXISTS (SELECT 1 FROM s.ord WHERE k = 7) AS found"}
  grouped: {sql: "SELECT count(*) AS n FROM s.ord GROUP BY k HAVING k = 1"}
  united: {sql: "SELECT b.id FROM s.kind d JOIN both b ON b.k = d.id WHERE d.id = 1 ORDER BY 1"}
roles:
  owner: {tables: {s.ord: {rows: "owner = :sub"}, s.kind: {}, both: {}}, queries: [joined, member, tested, grouped, united]}
  viewer: {views: [anns]}
`

var decidedByK = map[string]string{
	`{ r: s_ord(where: {k: {_eq: 1}}) { id } }`:                            harness.WithIDs(2),
	`{ r: s_ord(where: {k: {_eq: 7}}) { id } }`:                            `[]`,
	`{ r: s_ord(where: {k: {_in: [1, 7]}}) { id } }`:                       harness.WithIDs(2),
	`{ r: s_ord(where: {k: {_in: []}}) { id } }`:                           `[]`,
	`{ r: s_ord(where: {k: {_neq: 1}}) { id } }`:                           harness.WithIDs(1),
	`{ r: s_ord(where: {k: {_gte: 0}}, limit: 1) { id } }`:                 harness.WithIDs(1),
	`{ r: s_ord(order_by: {k: asc}, limit: 1) { id } }`:                    harness.WithIDs(1),
	`{ r: s_ord_aggregate(where: {k: {_eq: 7}}) { aggregate { count } } }`: `{"aggregate":{"count":0}}`,
	`{ r: s_ord_aggregate { aggregate { max { k } } } }`:                   `{"aggregate":{"max":{"k":1}}}`,
	`{ r: s_ord_groups(by: [k], limit: 1) { key { k } } }`:                 `[{"key":{"k":0}}]`,
	`{ r: s_kind(where: {ords: {k: {_eq: 1}}}) { id } }`:                   harness.WithIDs(1),
	`{ r: s_kind_by_pk(id: 1) { ords(where: {k: {_eq: 1}}) { id } } }`:     `{"ords":` + harness.WithIDs(2) + `}`,
	`{ r: s_kind_by_pk(id: 1) { coded_orders(limit: 1) { id } } }`:         `{"coded_orders":` + harness.WithIDs(2) + `}`,
	`{ r: s_ord(where: {coded: {name: {_eq: "paid"}}}) { id } }`:           harness.WithIDs(2),
	`{ r: both(where: {k: {_eq: 7}}) { id } }`:                             `[]`,
	`{ r: joined { id } }`:                                                 harness.WithIDs(2),
	`{ r: member { id } }`:                                                 harness.WithIDs(1),
	`{ r: tested { found } }`:                                              `[{"found":false}]`,
	`{ r: grouped { n } }`:                                                 `[{"n":1}]`,
	`{ r: united { id } }`:                                                 harness.WithIDs(2, 11),
}

func expectKDeclared(c harness.Client) {
	for text, data := range decidedByK {
		c.Expect(text, `{"r":`+data+`}`, harness.DriftUnconvertible)
		c.As("owner", "sub", "ann").Expect(text, `{"r":`+data+`}`)
	}
	c.As("owner", "sub", "bob").Expect(`{ s_ord(where: {k: {_eq: 1}}) { id } }`, `{"s_ord":[]}`, harness.DriftUnconvertible)
	c.As("viewer").Expect(`{ anns(where: {k: {_eq: 1}}) { id } }`, `{"anns":`+harness.WithIDs(2)+`}`)
	c.Expect(`{ s_ord(where: {id: {_lt: 3}, k: {_eq: 1}}) { id } }`, `{"s_ord":`+harness.WithIDs(2)+`}`)
}

func TestAConvertedColumnThatDecidesRowsDeclaresWhatItLoses(t *testing.T) {
	t.Parallel()
	harness.EachDatabase(t, codedOrders, func(t *testing.T, db harness.Database) {
		harness.EachPlan(t, func() gateway.Config {
			return harness.Governed(t, overCodedOrders, harness.Typed(db.Connect("s"), "ord.k", catalog.Int))
		}, expectKDeclared)
	})
}

func TestASiteDeclaresWhatAConvertedColumnLoses(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, codedOrders)
	site := harness.NewSite(t, gateway.Config{Sources: []gateway.Source{harness.Typed(db.Connect("lab"), "ord.k", catalog.Int)}})
	const byK = `  coded: {tables: {s.ord: {rows: "k = 1"}}}`
	c := harness.Open(t, harness.Governed(t, overCodedOrders+byK, site.AsSource("s", access.Admin)))
	expectKDeclared(c)
	c.As("coded").Expect(`{ s_ord { id } }`, `{"s_ord":`+harness.WithIDs(2)+`}`)
}

func TestARetypedOrRestoredColumnDeclaresWhatItLoses(t *testing.T) {
	t.Parallel()
	eachPlanOf := func(statements string, test func(c harness.Client, db harness.Database)) {
		var db harness.Database
		harness.EachPlan(t, func() gateway.Config {
			db = harness.NewPostgres(t, statements)
			return gateway.Config{Sources: []gateway.Source{db.Connect("s")}}
		}, func(c harness.Client) { test(c, db) })
	}
	// The tables start empty, so that no change of meaning is in question.
	eachPlanOf(`CREATE TABLE t(k int PRIMARY KEY)`, func(c harness.Client, db harness.Database) {
		c.AlterAndCapture("s", db, `ALTER TABLE t ALTER k TYPE text`)
		db.Exec(t, `INSERT INTO t VALUES ('0'), ('1')`)
		c.Expect(`{ s_t_by_pk(k: 2) { k } }`, `{"s_t_by_pk":null}`)
		db.Exec(t, `INSERT INTO t VALUES ('02')`)
		c.Expect(`{ s_t_by_pk(k: 2) { k } }`, `{"s_t_by_pk":null}`, harness.DriftUnconvertible)
	})
	eachPlanOf(`CREATE TABLE t(id int PRIMARY KEY, k int, note text)`, func(c harness.Client, db harness.Database) {
		c.AlterAndCapture("s", db, `ALTER TABLE t DROP k; INSERT INTO t VALUES (1, '#1'), (2, '#paid')`)
		c.As("admin").Succeeds(`mutation { qisRestoreField(source: "s", element: "t.k", sql: "substr(note, 2)") { name } }`)
		c.Expect(`{ s_t(where: {k: {_eq: 1}}) { id } }`, `{"s_t":`+harness.WithIDs(1)+`}`, harness.DriftUnconvertible)
	})
}

func TestAFlagOrAFileCellThatDoesNotFitIsDeclaredByAFilter(t *testing.T) {
	t.Parallel()
	db := harness.NewMySQL(t, `CREATE TABLE t(id int PRIMARY KEY, flag tinyint(1)); INSERT INTO t VALUES (1, 1), (2, 0)`)
	c := harness.Serve(t, harness.Typed(db.Connect("s"), "t.flag", catalog.Boolean))
	const flagged = `{ s_t(where: {flag: {_eq: true}}) { id } }`
	c.Expect(flagged, `{"s_t":`+harness.WithIDs(1)+`}`)
	db.Exec(t, `INSERT INTO t VALUES (3, 7)`)
	c.Expect(flagged, `{"s_t":`+harness.WithIDs(1)+`}`, harness.DriftUnconvertible)

	path := harness.WriteFile(t, filepath.Join(t.TempDir(), "t.csv"), "id,price\n1,100\n2,200\n3,300\n")
	c = harness.Serve(t, harness.FileSource("s", path))
	harness.WriteFile(t, path, "id,price\n1,$100\n2,200\n3,300\n")
	must(c.Capture(t.Context(), "s"))
	c.Expect(`{ s_t(where: {price: {_eq: 100}}) { id } }`, `{"s_t":[]}`, harness.DriftUnconvertible)
}

func TestAUnionGoesOnWithoutAConvertedInputThatIsDown(t *testing.T) {
	t.Parallel()
	gone := filepath.Join(t.TempDir(), "gone.db")
	lite := must(sql.Open("sqlite", gone))
	must(lite.Exec(`CREATE TABLE t(k TEXT); INSERT INTO t VALUES ('1')`))
	must(0, lite.Close())
	c := harness.Open(t, harness.Governed(t, `views: {both: {sql: "SELECT k FROM a.t UNION ALL SELECT k FROM b.t"}}`,
		harness.Typed(gateway.Source{Name: "a", Connector: sqlite.New(gone)}, "t.k", catalog.Int),
		harness.NewPostgres(t, `CREATE TABLE t(k int); INSERT INTO t VALUES (1)`).Connect("b")))
	const ones = `{ both(where: {k: {_eq: 1}}) { k } }`
	c.Expect(ones, `{"both":[{"k":1},{"k":1}]}`)
	must(0, os.Remove(gone))
	c.Expect(ones, `{"both":[{"k":1}]}`, "SOURCE_SKIPPED")
}
