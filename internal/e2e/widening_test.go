package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"qis/internal/gateway"
)

func numberedRows(keyType string) string {
	rows := make([]string, 500)
	for i := range rows {
		rows[i] = fmt.Sprintf("(%d, %d)", i+1, i%7)
	}
	return `CREATE TABLE big(id ` + keyType + ` PRIMARY KEY, n int); INSERT INTO big VALUES ` + strings.Join(rows, ", ") +
		`; CREATE TABLE ref(id int PRIMARY KEY, big_id int); INSERT INTO ref VALUES (1, 499), (2, 7)`
}

const overBig = `
queries:
  joined: {sql: "SELECT b.id FROM s.ref r JOIN s.big b ON b.id = r.big_id ORDER BY r.id"}
  latest: {sql: "SELECT id FROM s.big WHERE id IS NOT NULL ORDER BY id DESC LIMIT 2"}
  unmatched: {sql: "SELECT r.id FROM s.ref r WHERE NOT EXISTS (SELECT 1 FROM s.big b WHERE b.id = r.big_id AND b.id > 100)"}
roles:
  some: {tables: {s.big: {rows: "n < 7"}}}
`

var onTheOldKey = []string{
	`{ s_big(where: {id: {_gt: 497}}, order_by: {id: asc}) { id } }`,
	`{ s_big(where: {_not: {id: {_gte: 3}}}, order_by: {id: desc}) { id } }`,
	`{ s_big(where: {id: {_nin: [1, 2], _lte: 3}}) { id } }`,
	`{ s_big(where: {_or: [{id: {_is_null: true}}, {id: {_in: [5]}}]}, order_by: {n: asc}, limit: 9) { n } }`,
	`{ s_big_by_pk(id: 7) { n } }`,
	`{ s_big_aggregate { aggregate { count max { id } min { id } } } }`,
	`{ s_big(order_by: {id: asc}, limit: 1) { id } }`,
	`{ s_big(order_by: {id: desc}, limit: 3) { id n } }`,
	`{ s_big(order_by: {id: desc_nulls_last}, limit: 2, offset: 3) { id } }`,
	`{ joined { id } }`, `{ latest { id } }`, `{ unmatched { id } }`,
}

// widenedPair is two gateways that saw one change. The plain one says what the answers are.
type widenedPair struct{ pushed, plain client }

func (w widenedPair) expect(text string, wantCodes ...string) *gateway.Response {
	t := w.pushed.t
	t.Helper()
	want := w.plain.ask(text)
	if !slices.Equal(codes(want), wantCodes) {
		t.Errorf("%s: the plain plan gives %s", text, want.JSON())
	}
	got := w.pushed.expect(text, string(want.Data), wantCodes...)
	expectFewRowsSent(t, text, got)
	return got
}

func expectFewRowsSent(t *testing.T, text string, response *gateway.Response) {
	t.Helper()
	for _, sent := range statements(response) {
		if sent.Rows > 10 {
			t.Errorf("%s: %d rows came from %s", text, sent.Rows, sent.Text)
		}
	}
}

func (w widenedPair) expectAll(wantCodes ...string) {
	for _, text := range onTheOldKey {
		w.expect(text, wantCodes...)
	}
	for _, direction := range []string{"asc", "desc"} {
		after := ""
		for range 3 {
			page := w.expect(`{ c: s_big_connection(first: 2, order_by: {id: `+direction+`}`+after+`) { nodes { id n } pageInfo { endCursor } } }`, wantCodes...)
			var data struct {
				C struct{ PageInfo struct{ EndCursor string } }
			}
			must(0, json.Unmarshal(page.Data, &data))
			after = `, after: "` + data.C.PageInfo.EndCursor + `"`
		}
	}
}

func TestAWidenedKeyIsStillServedByItsSource(t *testing.T) {
	const misfits = `INSERT INTO big(id, n) VALUES (5000000000, 8), (-5000000000, 9)`
	for name, engine := range map[string]struct {
		make             func(*testing.T, string) database
		keyType, widened string
	}{
		"postgres":         {newPostgres, "int", `ALTER TABLE big ALTER id TYPE bigint`},
		"postgres numeric": {newPostgres, "int", `ALTER TABLE big ALTER id TYPE numeric`},
		"mysql":            {newMySQL, "int", `ALTER TABLE big MODIFY id bigint`},
		"mysql decimal":    {newMySQL, "int", `ALTER TABLE big MODIFY id decimal(20,0)`},
		// SQLite's integers have one width, so the column widens by coming to hold a large one.
		"sqlite": {newSQLite, "INTEGER", `INSERT INTO big VALUES (6000000000, 0); ALTER TABLE big ADD later text`},
	} {
		t.Run(name, func(t *testing.T) {
			db := engine.make(t, numberedRows(engine.keyType))
			plain := governed(t, overBig, db.connect("s"))
			plain.Plain = true
			w := widenedPair{open(t, governed(t, overBig, writable(db.connect("s")))), open(t, plain)}
			w.pushed.alterAndCapture("s", db, engine.widened)
			w.plain.alterAndCapture("s", db, `DELETE FROM ref WHERE id = 0`)
			db.exec(t, `DELETE FROM big WHERE id > 500`)
			w.expectAll()
			db.exec(t, misfits)
			w.expectAll(driftUnconvertible)
			w.pushed.expect(`{ s_big_aggregate { aggregate { max { id } } } }`, `{"s_big_aggregate":{"aggregate":{"max":{"id":500}}}}`, driftUnconvertible)
			if name != "mysql decimal" { // MySQL has no exact CASE for decimals, so the gateway sorts
				w.expect(`{ s_big(order_by: [{n: desc}, {id: asc}], limit: 3) { id n } }`, driftUnconvertible)
			}
			const last = `{ s_big(order_by: {id: desc}, limit: 1) { id } }`
			expectFewRowsSent(t, last, w.pushed.as("some").expect(last, `{"s_big":`+withIDs(500)+`}`))
			expectOldWritesWork(w.pushed)
		})
	}
}

func expectOldWritesWork(c client) {
	c.expect(`mutation { w: insert_s_big(objects: [{id: 501, n: 1}]) { returning { id } } }`, `{"w":{"returning":`+withIDs(501)+`}}`)
	c.expect(`mutation { w: update_s_big(where: {id: {_eq: 501}}, _set: {id: 502}) { returning { id } } }`, `{"w":{"returning":`+withIDs(502)+`}}`)
	c.expect(`mutation { w: delete_s_big(where: {id: {_gt: 499, _lt: 600}}) { affected_rows } }`, `{"w":{"affected_rows":2}}`)
	// The condition holds for a row whose key the old field cannot show.
	c.expect(`mutation { w: delete_s_big(where: {id: {_gt: 490}}) { affected_rows } }`, `{"w":null}`, "BAD_USER_INPUT")
	c.expect(`{ s_big_aggregate { aggregate { count } } }`, `{"s_big_aggregate":{"aggregate":{"count":501}}}`)
}

func TestADateThatBecameATimestampIsStillServedByItsSource(t *testing.T) {
	db := newPostgres(t, `CREATE TABLE t(id int PRIMARY KEY, day date, x real);
		INSERT INTO t SELECT i, date '2024-01-01' + i, i FROM generate_series(1, 300) i`)
	c := serve(t, writable(db.connect("s")))
	c.alterAndCapture("s", db, `ALTER TABLE t ALTER day TYPE timestamp, ALTER x TYPE double precision`)
	answers := map[string]string{
		`{ r: s_t(where: {day: {_lt: "2024-01-03"}}) { id } }`:            withIDs(1),
		`{ r: s_t(where: {day: {_in: ["2024-01-03"]}}) { id } }`:          withIDs(2),
		`{ r: s_t(order_by: {day: asc}, limit: 1) { id } }`:               withIDs(1),
		`{ r: s_t_aggregate { aggregate { max { day } } } }`:              `{"aggregate":{"max":{"day":"2024-10-27"}}}`,
		`{ r: s_t(where: {x: {_lt: 2}, day: {_is_null: false}}) { id } }`: withIDs(1),
	}
	for text, data := range answers {
		expectFewRowsSent(t, text, c.expect(text, `{"r":`+data+`}`))
	}
	const update = `mutation { w: update_s_t(where: {day: {_eq: "2024-01-02"}}, _set: {day: "2024-01-02", x: 1.5}) { affected_rows } }`
	c.expect(update, `{"w":{"affected_rows":1}}`)
	db.exec(t, `INSERT INTO t VALUES (0, '2024-01-02 10:00', 0)`)
	for text, data := range answers {
		expectFewRowsSent(t, text, c.expect(text, `{"r":`+data+`}`, driftUnconvertible))
	}
	c.expect(update, `{"w":null}`, "BAD_USER_INPUT")
}
