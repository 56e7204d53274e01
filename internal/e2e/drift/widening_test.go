package drift

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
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
type widenedPair struct{ pushed, plain harness.Client }

func (w widenedPair) expect(text string, wantCodes ...string) *gateway.Response {
	t := w.pushed.T
	t.Helper()
	want := w.plain.Ask(text)
	if !slices.Equal(harness.Codes(want), wantCodes) {
		t.Errorf("%s: the plain plan gives %s", text, want.JSON())
	}
	got := w.pushed.Expect(text, string(want.Data), wantCodes...)
	expectFewRowsSent(t, text, got)
	return got
}

func expectFewRowsSent(t *testing.T, text string, response *gateway.Response) {
	t.Helper()
	for _, sent := range harness.Statements(response) {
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
	t.Parallel()
	const misfits = `INSERT INTO big(id, n) VALUES (5000000000, 8), (-5000000000, 9)`
	for name, engine := range map[string]struct {
		make             func(*testing.T, string) harness.Database
		keyType, widened string
	}{
		"postgres":         {harness.NewPostgres, "int", `ALTER TABLE big ALTER id TYPE bigint`},
		"postgres numeric": {harness.NewPostgres, "int", `ALTER TABLE big ALTER id TYPE numeric`},
		"mysql":            {harness.NewMySQL, "int", `ALTER TABLE big MODIFY id bigint`},
		"mysql decimal":    {harness.NewMySQL, "int", `ALTER TABLE big MODIFY id decimal(20,0)`},
		// SQLite's integers have one width, so the column widens by coming to hold a large one.
		"sqlite": {harness.NewSQLite, "INTEGER", `INSERT INTO big VALUES (6000000000, 0); ALTER TABLE big ADD later text`},
	} {
		t.Run(name, func(t *testing.T) {
			db := engine.make(t, numberedRows(engine.keyType))
			plain := harness.Governed(t, overBig, db.Connect("s"))
			plain.Plain = true
			w := widenedPair{harness.Open(t, harness.Governed(t, overBig, harness.Writable(db.Connect("s")))), harness.Open(t, plain)}
			w.pushed.AlterAndCapture("s", db, engine.widened)
			w.plain.AlterAndCapture("s", db, `DELETE FROM ref WHERE id = 0`)
			db.Exec(t, `DELETE FROM big WHERE id > 500`)
			w.expectAll()
			db.Exec(t, misfits)
			w.expectAll(harness.DriftUnconvertible)
			w.pushed.Expect(`{ s_big_aggregate { aggregate { max { id } } } }`, `{"s_big_aggregate":{"aggregate":{"max":{"id":500}}}}`, harness.DriftUnconvertible)
			if name != "mysql decimal" { // MySQL has no exact CASE for decimals, so the gateway sorts
				w.expect(`{ s_big(order_by: [{n: desc}, {id: asc}], limit: 3) { id n } }`, harness.DriftUnconvertible)
			}
			const last = `{ s_big(order_by: {id: desc}, limit: 1) { id } }`
			expectFewRowsSent(t, last, w.pushed.As("some").Expect(last, `{"s_big":`+harness.WithIDs(500)+`}`))
			expectOldWritesWork(w.pushed)
		})
	}
}

func expectOldWritesWork(c harness.Client) {
	c.Expect(`mutation { w: insert_s_big(objects: [{id: 501, n: 1}]) { returning { id } } }`, `{"w":{"returning":`+harness.WithIDs(501)+`}}`)
	c.Expect(`mutation { w: update_s_big(where: {id: {_eq: 501}}, _set: {id: 502}) { returning { id } } }`, `{"w":{"returning":`+harness.WithIDs(502)+`}}`)
	c.Expect(`mutation { w: delete_s_big(where: {id: {_gt: 499, _lt: 600}}) { affected_rows } }`, `{"w":{"affected_rows":2}}`)
	// The condition holds for a row whose key the old field cannot show.
	c.Expect(`mutation { w: delete_s_big(where: {id: {_gt: 490}}) { affected_rows } }`, `{"w":null}`, "BAD_USER_INPUT")
	c.Expect(`{ s_big_aggregate { aggregate { count } } }`, `{"s_big_aggregate":{"aggregate":{"count":501}}}`)
}

func TestADateThatBecameATimestampIsStillServedByItsSource(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, `CREATE TABLE t(id int PRIMARY KEY, day date, x real);
		INSERT INTO t SELECT i, date '2024-01-01' + i, i FROM generate_series(1, 300) i`)
	c := harness.Serve(t, harness.Writable(db.Connect("s")))
	c.AlterAndCapture("s", db, `ALTER TABLE t ALTER day TYPE timestamp, ALTER x TYPE double precision`)
	answers := map[string]string{
		`{ r: s_t(where: {day: {_lt: "2024-01-03"}}) { id } }`:            harness.WithIDs(1),
		`{ r: s_t(where: {day: {_in: ["2024-01-03"]}}) { id } }`:          harness.WithIDs(2),
		`{ r: s_t(order_by: {day: asc}, limit: 1) { id } }`:               harness.WithIDs(1),
		`{ r: s_t_aggregate { aggregate { max { day } } } }`:              `{"aggregate":{"max":{"day":"2024-10-27"}}}`,
		`{ r: s_t(where: {x: {_lt: 2}, day: {_is_null: false}}) { id } }`: harness.WithIDs(1),
	}
	for text, data := range answers {
		expectFewRowsSent(t, text, c.Expect(text, `{"r":`+data+`}`))
	}
	const update = `mutation { w: update_s_t(where: {day: {_eq: "2024-01-02"}}, _set: {day: "2024-01-02", x: 1.5}) { affected_rows } }`
	c.Expect(update, `{"w":{"affected_rows":1}}`)
	db.Exec(t, `INSERT INTO t VALUES (0, '2024-01-02 10:00', 0)`)
	for text, data := range answers {
		expectFewRowsSent(t, text, c.Expect(text, `{"r":`+data+`}`, harness.DriftUnconvertible))
	}
	c.Expect(update, `{"w":null}`, "BAD_USER_INPUT")
}
