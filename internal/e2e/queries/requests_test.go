package queries

import (
	"fmt"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/versioning"
)

const (
	threeRows    = `CREATE TABLE t (id int PRIMARY KEY, s text); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, NULL)`
	threeRowsCSV = "id,s\n1,a\n2,b\n3,\n"
)

func idRows(ids ...int) string {
	rows := make([]string, len(ids))
	for i, id := range ids {
		rows[i] = fmt.Sprintf(`{"id": %d}`, id)
	}
	return `{"db_t": [` + strings.Join(rows, ",") + `]}`
}

func TestNullsAndListsInFilters(t *testing.T) {
	var many, alternatives []string
	for i := range 70_000 {
		many = append(many, fmt.Sprint(i+2))
	}
	for _, id := range many[:3_000] {
		alternatives = append(alternatives, `{"id": {"_eq": `+id+`}}`)
	}
	list := strings.Join(many, ",")
	everyKindOfSource(t, threeRows, threeRowsCSV, func(_ *testing.T, c harness.Client) {
		c.Expect(`{ db_t(where: {s: {_eq: null}}) { id } }`, "", "BAD_USER_INPUT")
		c.Expect(`query($v: String) { db_t(where: {s: {_eq: $v}}) { id } }`, "", "BAD_USER_INPUT")
		c.Expect(`{ db_t(where: {s: {_like: "a\\"}}) { id } }`, `{"db_t": null}`, "BAD_USER_INPUT")
		c.Expect(`{ db_t(where: {s: {_in: []}}) { id } }`, idRows())
		c.Expect(`{ db_t(where: {s: {_nin: []}}) { id } }`, idRows(1, 2, 3))
		c.Expect(`{ db_t(where: {s: {_nin: ["a"]}}) { id } }`, idRows(2))
		c.Expect(`{ db_t(where: {id: {_in: [`+list+`]}}) { id } }`, idRows(2, 3))
		c.Verify(c.Ask(`query($v: [Int!]) { db_t(where: {id: {_nin: $v}}) { id } }`, `{"v": [`+list+`]}`), "a long list", idRows(1))
		c.Verify(c.Ask(`query($w: db_t_bool_exp) { db_t(where: $w) { id } }`, `{"w": {"_or": [`+strings.Join(alternatives, ",")+`]}}`), "a long _or", idRows(2, 3))
		c.Verify(c.Ask(`query($w: db_t_bool_exp) { db_t(where: $w) { id } }`, `{"w": {"_and": [`+strings.Repeat(alternatives[0]+",", 1_500)+`{}]}}`), "a long _and", idRows(2))
	})
}

func TestVariablesAreCoercedAndNeverMixed(t *testing.T) {
	c := harness.Serve(t, harness.NewSQLite(t, threeRows).Connect("db"))
	const text = `query($w: db_t_bool_exp, $o: [db_t_order_by!] = {id: asc}, $n: Int = 2, $skip: Int) { db_t(where: $w, order_by: $o, limit: $n, offset: $skip) { id } }`
	for range 3 { // the later rounds find the plans cached
		for variables, want := range map[string]string{
			`{}`:                                 idRows(1, 2),
			`{"n": 1}`:                           idRows(1),
			`{"n": 3.0}`:                         idRows(1, 2, 3),
			`{"n": null}`:                        idRows(1, 2, 3),
			`{"skip": 1}`:                        idRows(2, 3),
			`{"o": {"id": "desc"}}`:              idRows(3, 2),
			`{"o": [{"id": "asc"}]}`:             idRows(1, 2),
			`{"w": null, "unknown": 1}`:          idRows(1, 2),
			`{"w": {"id": {"_eq": 3}}}`:          idRows(3),
			`{"w": {"id": {"_eq": 2}}}`:          idRows(2),
			`{"w": {"id": {"_in": 2}}}`:          idRows(2),
			`{"w": {"id": {"_in": []}}}`:         idRows(),
			`{"w": {"s": {"_is_null": true}}}`:   idRows(3),
			`{"w": {"s": {"_is_null": false}}}`:  idRows(1, 2),
			`{"w": {"_or": []}}`:                 idRows(),
			`{"w": {"_or": {"s": {"_gt": ""}}}}`: idRows(1, 2),
		} {
			c.Verify(c.Ask(text, variables), variables, want)
		}
	}
	for _, variables := range []string{
		`{"n": "5"}`, `{"n": 1.5}`, `{"n": 2147483648}`, `{"n": [1]}`, `{"n": 1e999999999}`, `{"w": []}`, `{"w": {"idd": {}}}`, `{"w": {"s": {"_eq": 1}}}`,
		`{"w": {"id": {"_in": [null]}}}`, `{"w": {"s": {"_eq": "\u0000"}}}`, `{"o": {"id": "up"}}`, `{"o": {"id": "asc", "s": "asc"}}`,
	} {
		c.Verify(c.Ask(text, variables), variables, "", "BAD_USER_INPUT")
	}
	c.Verify(c.Ask(text, `{"n": -1}`), "a negative limit", `{"db_t": null}`, "BAD_USER_INPUT")
	c.Verify(c.Ask(`query($a: Int!) { db_t(where: {id: {_in: [$a, 1]}}) { id } }`, `{"a": 3}`), "a variable in a list", idRows(1, 3))
	c.Expect(`query($a: Int!) { db_t_by_pk(id: $a) { id } }`, "", "BAD_USER_INPUT")
}

func TestFragmentsDirectivesAndStaticFields(t *testing.T) {
	c := harness.Serve(t, harness.NewSQLite(t, threeRows).Connect("db"))
	const text = `query($on: Boolean!) { __typename ...Root one: db_t_by_pk(id: 1) { ... @include(if: $on) { s } ... on db_t { id } }
			qis @skip(if: $on) { ...Names } type: __type(name: "db_t") @include(if: $on) { name } }
		fragment Root on Query { one: db_t_by_pk(id: 1) { kind: __typename id @skip(if: $on) } }
		fragment Names on Qis { sources { name } }`
	c.Verify(c.Ask(text, `{"on": true}`), text, `{"__typename": "Query", "one": {"kind": "db_t", "s": "a", "id": 1}, "type": {"name": "db_t"}}`)
	c.Verify(c.Ask(text, `{"on": false}`), text, `{"__typename": "Query", "one": {"kind": "db_t", "id": 1}, "qis": {"sources": [{"name": "db"}]}}`)
	c.Expect(`{ db_t { id @skip(if: true) } }`, `{"db_t": [{}, {}, {}]}`)
	c.Expect(`{ db_t @skip(if: true) { id } }`, `{}`)
	c.Expect(`{ a: db_t_aggregate { __typename } g: db_t_groups(by: s, limit: 1) { __typename } c: db_t_connection { __typename } }`,
		`{"a": {"__typename": "db_t_aggregate"}, "g": [{"__typename": "db_t_groups"}], "c": {"__typename": "db_t_connection"}}`)
	c.Expect(`{ db_t { id id: s } }`, "", "BAD_USER_INPUT")
	c.Expect(`{ db_t { ...F } } fragment F on db_t { ...F }`, "", "BAD_USER_INPUT")
	c.Expect(`{ db_t_groups(by: s) { key { id } } }`, "", "BAD_USER_INPUT")
}

func TestRequestsAreBounded(t *testing.T) {
	c := harness.Serve(t, harness.NewSQLite(t, threeRows).Connect("db"))
	doubling := "{ db_t { ...F0 } } fragment F40 on db_t { id }"
	for i := range 40 {
		doubling += fmt.Sprintf(" fragment F%d on db_t { ...F%d ...F%[2]d }", i, i+1)
	}
	c.Expect(doubling, "", "LIMIT_EXCEEDED")
	c.Expect("{ db_t { "+strings.Repeat("id ", 4000)+"} }", "", "LIMIT_EXCEEDED")
	c.Expect("{ db_t(where: "+strings.Repeat("{_not: ", 2000)+"{}"+strings.Repeat("}", 2000)+") { id } }", "", "LIMIT_EXCEEDED")
	deep := `{"w": ` + strings.Repeat(`{"_not": `, 2000) + "{}" + strings.Repeat("}", 2001)
	c.Verify(c.Ask(`query($w: db_t_bool_exp) { db_t(where: $w) { id } }`, deep), "a deep variable", "", "LIMIT_EXCEEDED")
}

func TestLongChainsOfRelationsAndJoins(t *testing.T) {
	harness.EachEngine(t, threeRows, func(t *testing.T, db harness.Database) {
		for _, target := range []string{"db.t.id", "other.t.id"} {
			c := harness.Linked(t, "db.t.id", target, false, db.Connect("db"), db.Connect("other"))
			where := strings.Repeat(`{id: {_gt: 1}, far: {s: {_is_null: false}, near: `, 5) + "{}" + strings.Repeat("}}", 5)
			c.Expect(`{ db_t(where: `+where+`) { id } }`, idRows(2))
		}
		c, text := harness.Serve(t, db.Connect("db"), db.Connect("other")), "SELECT x0.id FROM db.t x0"
		for i := 1; i < 60; i++ {
			text += fmt.Sprintf(" %s JOIN %s.t x%d ON x%[3]d.id = x%d.id", []string{"", "", "LEFT"}[i%3], []string{"db", "other"}[i%2], i, i/3)
		}
		c.Verify(c.RunSQL(harness.AsOwner(t), text+" ORDER BY 1 LIMIT 1", nil, gateway.Options{}), text, `{"rows": [{"id": 1}]}`)
	})
}

func TestABranchThatIsNotTakenCannotFail(t *testing.T) {
	harness.EachEngine(t, threeRows, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, db.Connect("db"))
		const text = `SELECT id FROM db.t WHERE id <= CASE WHEN :n = 0 THEN id ELSE 4 / :n END ORDER BY id DESC LIMIT 1`
		for n, want := range map[string]string{"0": "3", "2": "2"} {
			c.Verify(c.RunSQL(harness.AsOwner(t), text, map[string]any{"n": gateway.Text{n}}, gateway.Options{}), text, `{"rows": [{"id": `+want+`}]}`)
		}
	})
}

func TestValuesThatAnExpressionCannotWorkOnAreErrors(t *testing.T) {
	everyKindOfSource(t, threeRows, threeRowsCSV, func(t *testing.T, c harness.Client) {
		for _, expression := range []string{"1 / (id - 1)", "2147483647 + id", "CAST(s AS int)", "sqrt(-id)", "1.5 % (id - 1)", "sum(9223372036854775800 + id)"} {
			c.Verify(c.RunSQL(harness.AsOwner(t), "SELECT "+expression+" FROM db.t", nil, gateway.Options{}), expression, `{"rows": null}`, "DATA_ERROR")
		}
	})
}

func TestLinksOfDifferentTypesNeedACast(t *testing.T) {
	numbers := harness.NewPostgres(t, `CREATE TABLE t (id bigint PRIMARY KEY); INSERT INTO t VALUES (7), (8)`)
	harness.EachEngine(t, `CREATE TABLE t (code text PRIMARY KEY); INSERT INTO t VALUES ('007'), ('7'), ('x')`, func(t *testing.T, db harness.Database) {
		_, err := harness.TryOpen(t, gateway.Config{
			Sources: []gateway.Source{numbers.Connect("a"), db.Connect("b")},
			Links:   []versioning.Link{{From: []string{"a.t.id"}, To: []string{"b.t.code"}}},
		})
		if err == nil || !strings.Contains(err.Error(), "cast: text") {
			t.Errorf("the link gives %v", err)
		}
		c := harness.Linked(t, "a.t.id", "b.t.code", true, numbers.Connect("a"), db.Connect("b"))
		c.Expect(`{ a_t(limit: 2) { far { code } } }`, `{"a_t": [{"far": {"code": "7"}}, {"far": null}]}`)
		c.Expect(`{ b_t(limit: 3) { near(limit: 1) { id } near_aggregate { aggregate { count } } } }`, `{"b_t": [{"near": [], "near_aggregate": {"aggregate": {"count": 0}}},
			{"near": [{"id": "7"}], "near_aggregate": {"aggregate": {"count": 1}}}, {"near": [], "near_aggregate": {"aggregate": {"count": 0}}}]}`)
		c.Expect(`{ b_t(where: {near: {}}) { code } a_t(where: {far: {code: {_like: "0%"}}}) { id } }`, `{"b_t": [{"code": "7"}], "a_t": []}`)
	})
}

func TestAFailureNullsTheNearestNullableField(t *testing.T) {
	db := harness.NewPostgres(t, `CREATE TABLE t (id int PRIMARY KEY, k int); CREATE TABLE child (t_id int NOT NULL REFERENCES t);
		INSERT INTO t VALUES (1, 1), (2, 1); INSERT INTO child VALUES (1)`)
	c := harness.Linked(t, "a.t.id", "b.t.k", false, db.Connect("a"), db.Connect("b"))
	response := c.Expect(`{ a_t(limit: 2) { id far { id } } }`, `{"a_t": [{"id": 1, "far": null}, {"id": 2, "far": null}]}`, "DATA_ERROR")
	if len(response.Errors) != 1 || response.Errors[0].Path.String() != "a_t[0].far" {
		t.Errorf("the errors are %v", response.Errors)
	}
	c.Expect(`{ a_t { children(limit: -1) { t_id } } b_t_by_pk(id: 1) { id } }`, `{"a_t": null, "b_t_by_pk": {"id": 1}}`, "BAD_USER_INPUT")
}
