package e2e

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/sources/sqlite"
)

// eachPlan runs a test with push-down on and off.
func eachPlan(t *testing.T, settings func() gateway.Config, test func(c client)) {
	for _, plain := range []bool{false, true} {
		t.Run(fmt.Sprint("plain=", plain), func(t *testing.T) {
			config := settings()
			config.Plain = plain
			test(open(t, config))
		})
	}
}

func typed(source gateway.Source, column string, kind catalog.Kind) gateway.Source {
	source.Options.Types = map[string]catalog.Type{column: kind.Type()}
	return source
}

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
	`{ r: s_ord(where: {k: {_eq: 1}}) { id } }`:                            withIDs(2),
	`{ r: s_ord(where: {k: {_eq: 7}}) { id } }`:                            `[]`,
	`{ r: s_ord(where: {k: {_in: [1, 7]}}) { id } }`:                       withIDs(2),
	`{ r: s_ord(where: {k: {_in: []}}) { id } }`:                           `[]`,
	`{ r: s_ord(where: {k: {_neq: 1}}) { id } }`:                           withIDs(1),
	`{ r: s_ord(where: {k: {_gte: 0}}, limit: 1) { id } }`:                 withIDs(1),
	`{ r: s_ord(order_by: {k: asc}, limit: 1) { id } }`:                    withIDs(1),
	`{ r: s_ord_aggregate(where: {k: {_eq: 7}}) { aggregate { count } } }`: `{"aggregate":{"count":0}}`,
	`{ r: s_ord_aggregate { aggregate { max { k } } } }`:                   `{"aggregate":{"max":{"k":1}}}`,
	`{ r: s_ord_groups(by: [k], limit: 1) { key { k } } }`:                 `[{"key":{"k":0}}]`,
	`{ r: s_kind(where: {ords: {k: {_eq: 1}}}) { id } }`:                   withIDs(1),
	`{ r: s_kind_by_pk(id: 1) { ords(where: {k: {_eq: 1}}) { id } } }`:     `{"ords":` + withIDs(2) + `}`,
	`{ r: s_kind_by_pk(id: 1) { coded_orders(limit: 1) { id } } }`:         `{"coded_orders":` + withIDs(2) + `}`,
	`{ r: s_ord(where: {coded: {name: {_eq: "paid"}}}) { id } }`:           withIDs(2),
	`{ r: both(where: {k: {_eq: 7}}) { id } }`:                             `[]`,
	`{ r: joined { id } }`:                                                 withIDs(2),
	`{ r: member { id } }`:                                                 withIDs(1),
	`{ r: tested { found } }`:                                              `[{"found":false}]`,
	`{ r: grouped { n } }`:                                                 `[{"n":1}]`,
	`{ r: united { id } }`:                                                 withIDs(2, 11),
}

func expectKDeclared(c client) {
	for text, data := range decidedByK {
		c.expect(text, `{"r":`+data+`}`, driftUnconvertible)
		c.as("owner", "sub", "ann").expect(text, `{"r":`+data+`}`)
	}
	c.as("owner", "sub", "bob").expect(`{ s_ord(where: {k: {_eq: 1}}) { id } }`, `{"s_ord":[]}`, driftUnconvertible)
	c.as("viewer").expect(`{ anns(where: {k: {_eq: 1}}) { id } }`, `{"anns":`+withIDs(2)+`}`)
	c.expect(`{ s_ord(where: {id: {_lt: 3}, k: {_eq: 1}}) { id } }`, `{"s_ord":`+withIDs(2)+`}`)
}

func TestAConvertedColumnThatDecidesRowsDeclaresWhatItLoses(t *testing.T) {
	eachDatabase(t, codedOrders, func(t *testing.T, db database) {
		eachPlan(t, func() gateway.Config {
			return governed(t, overCodedOrders, typed(db.connect("s"), "ord.k", catalog.Int))
		}, expectKDeclared)
	})
}

func TestASiteDeclaresWhatAConvertedColumnLoses(t *testing.T) {
	db := newPostgres(t, codedOrders)
	site := newSite(t, gateway.Config{Sources: []gateway.Source{typed(db.connect("lab"), "ord.k", catalog.Int)}})
	const byK = `  coded: {tables: {s.ord: {rows: "k = 1"}}}`
	c := open(t, governed(t, overCodedOrders+byK, site.source("s", access.Admin)))
	expectKDeclared(c)
	c.as("coded").expect(`{ s_ord { id } }`, `{"s_ord":`+withIDs(2)+`}`)
}

func TestARetypedOrRestoredColumnDeclaresWhatItLoses(t *testing.T) {
	eachPlanOf := func(statements string, test func(c client, db database)) {
		var db database
		eachPlan(t, func() gateway.Config {
			db = newPostgres(t, statements)
			return gateway.Config{Sources: []gateway.Source{db.connect("s")}}
		}, func(c client) { test(c, db) })
	}
	// The tables start empty, so that no change of meaning is in question.
	eachPlanOf(`CREATE TABLE t(k int PRIMARY KEY)`, func(c client, db database) {
		c.alterAndCapture("s", db, `ALTER TABLE t ALTER k TYPE text`)
		db.exec(t, `INSERT INTO t VALUES ('0'), ('1')`)
		c.expect(`{ s_t_by_pk(k: 2) { k } }`, `{"s_t_by_pk":null}`)
		db.exec(t, `INSERT INTO t VALUES ('02')`)
		c.expect(`{ s_t_by_pk(k: 2) { k } }`, `{"s_t_by_pk":null}`, driftUnconvertible)
	})
	eachPlanOf(`CREATE TABLE t(id int PRIMARY KEY, k int, note text)`, func(c client, db database) {
		c.alterAndCapture("s", db, `ALTER TABLE t DROP k; INSERT INTO t VALUES (1, '#1'), (2, '#paid')`)
		c.as("admin").succeeds(`mutation { qisRestoreField(source: "s", element: "t.k", sql: "substr(note, 2)") { name } }`)
		c.expect(`{ s_t(where: {k: {_eq: 1}}) { id } }`, `{"s_t":`+withIDs(1)+`}`, driftUnconvertible)
	})
}

func TestAFlagOrAFileCellThatDoesNotFitIsDeclaredByAFilter(t *testing.T) {
	db := newMySQL(t, `CREATE TABLE t(id int PRIMARY KEY, flag tinyint(1)); INSERT INTO t VALUES (1, 1), (2, 0)`)
	c := serve(t, typed(db.connect("s"), "t.flag", catalog.Boolean))
	const flagged = `{ s_t(where: {flag: {_eq: true}}) { id } }`
	c.expect(flagged, `{"s_t":`+withIDs(1)+`}`)
	db.exec(t, `INSERT INTO t VALUES (3, 7)`)
	c.expect(flagged, `{"s_t":`+withIDs(1)+`}`, driftUnconvertible)

	path := writeFile(t, filepath.Join(t.TempDir(), "t.csv"), "id,price\n1,100\n2,200\n3,300\n")
	c = serve(t, fileSource("s", path))
	writeFile(t, path, "id,price\n1,$100\n2,200\n3,300\n")
	must(c.Capture(t.Context(), "s"))
	c.expect(`{ s_t(where: {price: {_eq: 100}}) { id } }`, `{"s_t":[]}`, driftUnconvertible)
}

func TestAUnionGoesOnWithoutAConvertedInputThatIsDown(t *testing.T) {
	gone := filepath.Join(t.TempDir(), "gone.db")
	lite := must(sql.Open("sqlite", gone))
	must(lite.Exec(`CREATE TABLE t(k TEXT); INSERT INTO t VALUES ('1')`))
	must(0, lite.Close())
	c := open(t, governed(t, `views: {both: {sql: "SELECT k FROM a.t UNION ALL SELECT k FROM b.t"}}`,
		typed(gateway.Source{Name: "a", Connector: sqlite.New(gone)}, "t.k", catalog.Int),
		newPostgres(t, `CREATE TABLE t(k int); INSERT INTO t VALUES (1)`).connect("b")))
	const ones = `{ both(where: {k: {_eq: 1}}) { k } }`
	c.expect(ones, `{"both":[{"k":1},{"k":1}]}`)
	must(0, os.Remove(gone))
	c.expect(ones, `{"both":[{"k":1}]}`, "SOURCE_SKIPPED")
}
