package comparisons

import (
	"fmt"
	"path/filepath"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

func serving(db harness.Database) func() gateway.Config {
	return func() gateway.Config {
		return gateway.Config{Sources: []gateway.Source{harness.Writable(db.Connect("s"))}}
	}
}

// withIDs is a list of objects that have nothing but these ids.
func withIDs(ids ...int) string {
	list := ""
	for _, id := range ids {
		list += fmt.Sprintf(`,{"id":%d}`, id)
	}
	return "[" + list[min(1, len(list)):] + "]"
}

func expectIDs(c harness.Client, field string, ids ...int) {
	c.T.Helper()
	c.Expect(`{ rows: `+field+` { id } }`, `{"rows":`+withIDs(ids...)+`}`)
}

const stays = `CREATE TABLE stay (id integer PRIMARY KEY, d interval, ip inet);
	INSERT INTO stay VALUES (1, '9 days', '10.1.1.1'), (2, '10 days', '9.1.1.1'), (3, '100 days', '10.1.1.0/24'), (4, '216 hours', NULL)`

func TestADeleteGoesByTheIntervalsValue(t *testing.T) {
	t.Parallel()
	c := harness.Open(t, serving(harness.NewPostgres(t, stays))())
	c.Expect(`mutation { delete_s_stay(where: {d: {_lt: "30 days"}}) { affected_rows } }`, `{"delete_s_stay":{"affected_rows":3}}`)
	expectIDs(c, `s_stay`, 3)
}

func TestAValueMayBeSpelledInAnyWayThatItsTypeTakes(t *testing.T) {
	t.Parallel()
	harness.EachPlan(t, serving(harness.NewPostgres(t, stays)), func(c harness.Client) {
		expectIDs(c, `s_stay(where: {d: {_eq: "P9D"}}, order_by: {id: asc})`, 1, 4)
		expectIDs(c, `s_stay(where: {ip: {_in: ["10.1.1.1/32"]}})`, 1)
		expectIDs(c, `s_stay(where: {ip: {_like: "%.1"}}, order_by: {ip: asc})`, 2, 1)
		expectIDs(c, `s_stay(distinct_on: d, order_by: {d: desc})`, 3, 2, 1)
		c.Expect(`{ s_stay(where: {d: {_lt: "a while"}}) { id } }`, `{"s_stay":null}`, "BAD_USER_INPUT")
		c.ExpectRowsOf(`SELECT id FROM s.stay WHERE d::text < '2' ORDER BY d::text`, withIDs(2, 3))
		c.ExpectRowsOf(`SELECT id FROM s.stay WHERE d BETWEEN '1 week' AND '9 days' OR id / 2 = 99 ORDER BY 1`, withIDs(1, 4))
		c.ExpectRowsOf(`SELECT id FROM s.stay WHERE coalesce(ip, '0.0.0.0') < '10.0.0.0' ORDER BY 1`, withIDs(2, 4))
		c.ExpectRowsOf(`SELECT id FROM s.stay WHERE nullif(d, '9 days') IS NULL ORDER BY 1`, withIDs(1, 4))
		c.ExpectRowsOf(`SELECT greatest(d, '30 days') AS d FROM s.stay WHERE id IN (1, 3) ORDER BY id`, `[{"d":"30 days"},{"d":"100 days"}]`)
		c.ExpectRowsOf(`SELECT count(DISTINCT d)::int AS n FROM s.stay`, `[{"n":3}]`)
		c.ExpectRowsOf(`SELECT id FROM s.stay WHERE d IN (SELECT d FROM s.stay WHERE id = 1) ORDER BY 1`, withIDs(1, 4))
	})
}

func TestIntervalsOfTwoSourcesAreFilteredByEachAndNeverSortedAsText(t *testing.T) {
	t.Parallel()
	a, b := harness.NewPostgres(t, stays), harness.NewPostgres(t, stays)
	c := harness.Serve(t, a.Connect("a"), b.Connect("b"))
	const both = `(SELECT id, d FROM a.stay UNION ALL SELECT id + 10, d FROM b.stay) u`
	c.ExpectRowsOf(`SELECT id FROM `+both+` WHERE d > '30 days' ORDER BY id`, withIDs(3, 13))
	c.ExpectRowsOf(`SELECT id FROM `+both+` ORDER BY d`, `null`, "UNSUPPORTED")
	c.ExpectRowsOf(`SELECT x.id FROM a.stay x JOIN b.stay y ON x.d = y.d`, `null`, "UNSUPPORTED")
	c.ExpectRowsOf(`SELECT x.id FROM a.stay x JOIN b.stay y ON x.ip = y.ip ORDER BY 1`, withIDs(1, 2, 3))
}

const events = `INSERT INTO event VALUES (1, 'fatal'), (2, 'mild'), (3, 'severe'), (4, 'moderate')`

func eachEnum(t *testing.T, test func(t *testing.T, db harness.Database)) {
	const postgres = `CREATE TYPE grade AS ENUM ('mild', 'moderate', 'severe', 'fatal'); CREATE TABLE event (id integer PRIMARY KEY, g grade);`
	t.Run("postgres", func(t *testing.T) { test(t, harness.NewPostgres(t, postgres+events)) })
	t.Run("site", func(t *testing.T) { test(t, harness.NewPostgresSite(t, postgres+events)) })
	t.Run("mysql", func(t *testing.T) {
		test(t, harness.NewMySQL(t, `CREATE TABLE event (id integer PRIMARY KEY, g enum('mild', 'moderate', 'severe', 'fatal'));`+events))
	})
}

func TestEnumsGoByTheirDeclaredOrder(t *testing.T) {
	t.Parallel()
	eachEnum(t, func(t *testing.T, db harness.Database) {
		settings := func() gateway.Config {
			return gateway.Config{Sources: []gateway.Source{db.Connect("s"), db.Connect("twin")}}
		}
		harness.EachPlan(t, settings, func(c harness.Client) {
			expectIDs(c, `s_event(where: {g: {_gte: "severe"}}, order_by: {g: asc})`, 3, 1)
			c.Expect(`{ s_event(where: {g: {_gte: "grave"}}) { id } }`, `{"s_event":null}`, "BAD_USER_INPUT")
			c.Expect(`{ s_event_aggregate { aggregate { min { g } max { g } } } }`, `{"s_event_aggregate":{"aggregate":{"min":{"g":"mild"},"max":{"g":"fatal"}}}}`)
			c.ExpectRowsOf(`SELECT g FROM s.event GROUP BY g HAVING g > 'moderate' ORDER BY g DESC`, `[{"g":"fatal"},{"g":"severe"}]`)
			c.ExpectRowsOf(`SELECT id FROM s.event ORDER BY g::text`, withIDs(1, 2, 4, 3))
			c.ExpectRowsOf(`SELECT id FROM (SELECT id, g FROM s.event UNION ALL SELECT id + 10, g FROM twin.event) u
				WHERE g >= 'severe' ORDER BY g, id`, withIDs(3, 13, 1, 11))
			c.ExpectRowsOf(`SELECT id FROM (SELECT id, g FROM s.event UNION ALL SELECT 9, 'fatal' FROM s.event WHERE id = 1) u
				WHERE g >= 'severe' ORDER BY g, id`, withIDs(3, 1, 9))
		})
	})
}

const graveEvents = `roles: {doctor: {tables: {s.event: {rows: "g >= 'severe'"}}}}`

func TestARuleOnARangeOfLabelsFollowsARename(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, `CREATE TYPE grade AS ENUM ('mild', 'moderate', 'severe', 'fatal'); CREATE TABLE event (id integer PRIMARY KEY, g grade);`+events)
	c := harness.Open(t, harness.Governed(t, graveEvents, db.Connect("s")))
	const ask = `{ s_event(order_by: {id: asc}) { id } }`
	c.As("doctor").Expect(ask, `{"s_event":`+withIDs(1, 3)+`}`)
	db.Exec(t, `ALTER TYPE grade RENAME VALUE 'severe' TO 'acute'`)
	c.As("doctor").Expect(ask, `{"s_event":`+withIDs(1, 3)+`}`)
}

func TestARuleOnARangeOfLabelsIsDeniedOnceTheirOrderChanges(t *testing.T) {
	t.Parallel()
	for _, retyped := range []string{`enum('severe', 'mild', 'moderate', 'fatal')`, `varchar(9)`} {
		db := harness.NewMySQL(t, `CREATE TABLE event (id integer PRIMARY KEY, g enum('mild', 'moderate', 'severe', 'fatal'));`+events)
		c := harness.Open(t, harness.Governed(t, graveEvents, db.Connect("s")))
		db.Exec(t, `ALTER TABLE event MODIFY g `+retyped)
		c.Recapture()
		c.As("doctor").Expect(`{ s_event { id } }`, `{"s_event":null}`, "FORBIDDEN")
	}
}

func TestCitextIgnoresCaseExceptAgainstAClaim(t *testing.T) {
	t.Parallel()
	// Off the search path, the server itself would take `=` for that of text.
	db := harness.NewPostgres(t, `CREATE SCHEMA ext; CREATE EXTENSION citext SCHEMA ext;
		CREATE TABLE doc (id integer PRIMARY KEY, owner ext.citext); INSERT INTO doc VALUES (1, 'Ann'), (2, 'ann'), (3, 'Bob')`)
	settings := func() gateway.Config {
		return harness.Governed(t, `roles: {member: {tables: {s.doc: {rows: "owner = :sub"}}}}`, db.Connect("s"))
	}
	harness.EachPlan(t, settings, func(c harness.Client) {
		expectIDs(c, `s_doc(where: {owner: {_eq: "ANN"}}, order_by: {id: asc})`, 1, 2)
		expectIDs(c, `s_doc(where: {owner: {_like: "b%"}})`, 3)
		c.ExpectRowsOf(`SELECT id FROM s.doc WHERE owner::text = 'ann'`, withIDs(2))
		c.As("member", "sub", "ann").Expect(`{ s_doc(where: {owner: {_eq: "ANN"}}) { id } }`, `{"s_doc":`+withIDs(2)+`}`)
	})
}

// people sort as a, B, c, D, e in each of these databases, and otherwise by code point.
const people = `INSERT INTO person VALUES (1, 'D', 0), (2, 'a', 0), (3, 'e', 1), (4, 'B', 1), (5, 'c', 0);
	INSERT INTO guest VALUES (6, 'b2', 1.5), (7, 'C2', 2)`

func eachCollation(t *testing.T, test func(t *testing.T, db harness.Database)) {
	tables := func(text string) string {
		return fmt.Sprintf(`CREATE TABLE person (id integer PRIMARY KEY, name %[1]s, ward integer);
			CREATE TABLE guest (id integer PRIMARY KEY, name %[1]s, fee numeric(5,2));`, text) + people
	}
	t.Run("postgres", func(t *testing.T) { test(t, harness.NewPostgres(t, tables(`text COLLATE "und-x-icu"`))) })
	t.Run("site", func(t *testing.T) { test(t, harness.NewPostgresSite(t, tables(`text COLLATE "und-x-icu"`))) })
	t.Run("mysql", func(t *testing.T) { test(t, harness.NewMySQL(t, tables(`varchar(9)`))) })
	t.Run("sqlite", func(t *testing.T) { test(t, harness.NewSQLite(t, tables(`text COLLATE NOCASE`))) })
}

const linkedNotes = `
links: [{from: s.person.id, to: f.note.id, name: note}]
views: {everyone: {merge: [s.person, s.guest], key: [id]}}
`

func TestTextKeepsItsCollationWhateverThePlan(t *testing.T) {
	t.Parallel()
	notes := harness.WriteFile(t, filepath.Join(t.TempDir(), "note.csv"), "id,n\n1,1\n2,1\n3,1\n4,1\n5,1\n")
	eachCollation(t, func(t *testing.T, db harness.Database) {
		settings := func() gateway.Config {
			return must(harness.Declared(t, linkedNotes, db.Connect("s"), harness.FileSource("f", notes)))
		}
		harness.EachPlan(t, settings, func(c harness.Client) {
			for _, text := range []string{
				`SELECT id FROM s.person WHERE name < 'c' ORDER BY name`,
				`SELECT p.id FROM s.person p JOIN f.note USING (id) WHERE name < 'c' ORDER BY name`,
				`SELECT p.id FROM f.note n LEFT JOIN s.person p ON p.id = n.id WHERE name < 'c' OR n.n = 99 ORDER BY n.n, name`,
				`SELECT id FROM s.person WHERE name < 'c' OR id / 2 = 99 ORDER BY name`,
				`SELECT id FROM s.person p WHERE EXISTS (SELECT 1 FROM f.note n WHERE n.id = p.id AND (p.name < 'c' OR n.n = 99)) ORDER BY name`,
				`SELECT id FROM s.person WHERE id / 1 > 0 ORDER BY coalesce(name, name) IS NULL, name LIMIT 2`,
			} {
				c.ExpectRowsOf(text, withIDs(2, 4))
			}
			expectIDs(c, `s_person(order_by: [{name: asc}, {note: {n: asc}}])`, 2, 4, 5, 1, 3)
			c.ExpectPages("s_person", `order_by: [{note: {n: asc}}, {name: asc}]`, 2, 4, 5, 1, 3)
			c.ExpectRowsOf(`SELECT min(name) AS lo, max(name) AS hi FROM s.person JOIN f.note USING (id) WHERE id < 5`, `[{"lo":"a","hi":"e"}]`)
			c.ExpectRowsOf(`SELECT ward, min(name) AS lo FROM s.person JOIN f.note USING (id) GROUP BY ward ORDER BY 2`, `[{"ward":0,"lo":"a"},{"ward":1,"lo":"B"}]`)
			c.ExpectRowsOf(`SELECT id FROM (SELECT id, name, 0.0 AS fee FROM s.person UNION ALL SELECT id, name, fee FROM s.guest) u
				WHERE fee >= 0 ORDER BY name`, withIDs(2, 4, 6, 5, 7, 1, 3))
			c.ExpectPages("everyone", `order_by: {name: asc}`, 2, 4, 6, 5, 7, 1, 3)
		})
	})
}

func TestTextOfSeveralSourcesGoesByCodePoint(t *testing.T) {
	t.Parallel()
	eachCollation(t, func(t *testing.T, db harness.Database) {
		binary := db.Connect("binary")
		binary.Options.CodePoint = true
		c := harness.Serve(t, db.Connect("s"), binary)
		c.ExpectRowsOf(`SELECT id FROM (SELECT id, name FROM s.person UNION ALL SELECT id, name FROM "binary".guest) u WHERE name < 'c' ORDER BY name`,
			withIDs(4, 7, 1, 2, 6))
		expectIDs(c, `binary_person(order_by: {name: asc})`, 4, 1, 2, 5, 3)
	})
}

func TestAFunctionOfTextKeepsItsCollationOrIsRefused(t *testing.T) {
	t.Parallel()
	db := harness.NewMySQL(t, `CREATE TABLE person (id integer PRIMARY KEY, name varchar(9), ward integer);
		CREATE TABLE guest (id integer, name text, fee float);`+people)
	harness.EachPlan(t, serving(db), func(c harness.Client) {
		c.ExpectRowsOf(`SELECT id FROM s.person ORDER BY trim(left(name || '!', 1))`, withIDs(2, 4, 5, 1, 3))
		c.ExpectRowsOf(`SELECT id FROM s.person ORDER BY split_part(name, ' ', 1)`, `null`, "UNSUPPORTED")
	})
}
