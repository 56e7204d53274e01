package connectors

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/store"
	"qis/internal/testkit/testenv"
	"qis/sources/eav"
)

// expectEAVDeltas captures a source, and checks all its deltas so far.
func expectEAVDeltas(c harness.Client, source string, want ...string) {
	c.T.Helper()
	must(c.Capture(c.T.Context(), source))
	got := string(c.Ask(`{ qis { deltas(source: "` + source + `") { kind element } } }`).Data)
	for _, delta := range want {
		kind, element, _ := strings.Cut(delta, " ")
		if !strings.Contains(got, fmt.Sprintf(`{"kind":%q,"element":%q}`, kind, element)) {
			c.T.Errorf("no delta %s in %s", delta, got)
		}
	}
	if strings.Count(got, `"kind"`) != len(want) {
		c.T.Errorf("got the deltas %s, want %q", got, want)
	}
}

func TestPlainFactsBecomeTypedColumns(t *testing.T) {
	harness.EachEngine(t, harness.SampleFacts, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, harness.Pivoting(db.Connect("lab"), harness.PlainSamples()))
		c.Expect(`{ lab_sample(order_by: {id: asc}) { id mass pH taken code it_s____ } }`, `{"lab_sample": [
			{"id": 1, "mass": 9, "pH": "7.40", "taken": "2024-03-10", "code": null, "it_s____": true},
			{"id": 2, "mass": 10, "pH": "8", "taken": null, "code": "12", "it_s____": null},
			{"id": 3, "mass": null, "pH": null, "taken": null, "code": "007", "it_s____": null}]}`)
		c.Expect(`{ lab_sample_by_pk(id: 2) { pH } lab_sample_aggregate { aggregate { count sum { mass } } } }`,
			`{"lab_sample_by_pk": {"pH": "8"}, "lab_sample_aggregate": {"aggregate": {"count": 3, "sum": {"mass": "19"}}}}`)
		c.Expect(`{ lab_sample(where: {mass: {_is_null: true}}) { id } }`, `{"lab_sample": [{"id": 3}]}`)

		// As text, 10 would sort before 9.
		response := c.Expect(`{ lab_sample(where: {mass: {_gt: 8}}, order_by: {mass: desc}, limit: 1) { code } }`, `{"lab_sample": [{"code": "12"}]}`)
		if sent := harness.Statements(response); len(sent) != 1 || sent[0].Rows != 1 {
			t.Errorf("the source did not filter, sort and limit: %+v", sent)
		}
	})
}

func TestPlainFactsChange(t *testing.T) {
	harness.EachEngine(t, harness.SampleFacts, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, harness.Pivoting(db.Connect("lab"), harness.PlainSamples()))
		db.Exec(t, `INSERT INTO facts VALUES (3, 'colour', 'red')`)
		expectEAVDeltas(c, "lab", "ADDED sample.colour")
		c.Expect(`{ lab_sample_by_pk(id: 3) { colour } }`, `{"lab_sample_by_pk": {"colour": "red"}}`)

		// No watcher runs: each of these is met by the request itself.
		db.Exec(t, `UPDATE facts SET reading = '10.5' WHERE id = 2 AND kind = 'mass'`)
		c.Expect(`{ lab_sample(order_by: {id: asc}, limit: 2) { mass } }`, `{"lab_sample": [{"mass": 9}, {"mass": null}]}`, "VALUE_UNCONVERTIBLE")
		c.Expect(`{ lab_sample(where: {mass_v2: {_gt: 10}}) { mass_v2 } }`, `{"lab_sample": [{"mass_v2": "10.5"}]}`)

		db.Exec(t, `INSERT INTO facts VALUES (1, 'pH', '10')`)
		c.Expect(`{ lab_sample(order_by: {id: asc}, limit: 2) { pH } }`, `{"lab_sample": [{"pH": null}, {"pH": "8"}]}`, "VALUE_UNCONVERTIBLE")
		c.Expect(`{ lab_sample_by_pk(id: 1) { pH_v2 } }`, `{"lab_sample_by_pk": {"pH_v2": ["7.40", "10"]}}`)

		db.Exec(t, `DELETE FROM facts WHERE kind = 'code' AND id = 2`)
		c.Expect(`{ lab_sample(where: {code: {_eq: "007"}}) { id } }`, `{"lab_sample": [{"id": 3}]}`)
		db.Exec(t, `DELETE FROM facts WHERE kind = 'code'`)
		c.Expect(`{ lab_sample(where: {code: {_is_null: true}}) { id } }`, `{"lab_sample": null}`, "QUERY_OBSOLETE")
		c.Expect(`{ lab_sample_by_pk(id: 3) { code } }`, `{"lab_sample_by_pk": {"code": null}}`, "ELEMENT_REMOVED")
		expectEAVDeltas(c, "lab", "ADDED sample.colour", "RETYPED sample.mass", "RETYPED sample.pH", "REMOVED sample.code")
	})
}

func TestTheWatcherSeesNewAttributesAndValues(t *testing.T) {
	db := harness.NewSQLite(t, harness.SampleFacts)
	connector := harness.Pivoting(db.Connect("lab"), harness.PlainSamples()).Connector
	defer connector.Close()
	schema := must(connector.Capture(t.Context(), nil))
	for _, step := range []struct {
		fact    string
		changes bool
	}{{"4, 'mass', '3'", false}, {"4, 'colour', 'red'", true}, {"5, 'mass', '0.5'", true}, {"4, 'colour', 'blue'", true}} {
		db.Exec(t, "INSERT INTO facts VALUES ("+step.fact+")")
		if changed := must(connector.Fingerprint(harness.AsOwner(t))) != schema.Fingerprint; changed != step.changes {
			t.Errorf("after (%s), changed is %t", step.fact, changed)
		}
		schema = must(connector.Capture(t.Context(), schema))
	}
}

func TestDeclaredAttributeTypesDoNotWiden(t *testing.T) {
	harness.EachEngine(t, harness.SampleFacts+`, (4, 'mass', 'n/a'), (5, 'mass', '1'), (5, 'mass', '2')`, func(t *testing.T, db harness.Database) {
		options := harness.PlainSamples()
		options.Types = map[string]catalog.Type{"sample.mass": catalog.Int.Type(), "sample.code": {Kind: catalog.String, List: true}}
		c := harness.Serve(t, harness.Pivoting(db.Connect("lab"), options))
		c.Expect(`{ lab_sample(where: {mass: {_lt: 10}}) { id code } }`, `{"lab_sample": [{"id": 1, "code": []}]}`)
		c.Expect(`{ lab_sample(where: {id: {_gt: 3}}) { mass } }`, `{"lab_sample": [{"mass": null}, {"mass": null}]}`, "VALUE_UNCONVERTIBLE")
		c.Expect(`{ lab_sample_aggregate { aggregate { max { mass } } } }`, `{"lab_sample_aggregate": {"aggregate": {"max": {"mass": 10}}}}`, "VALUE_UNCONVERTIBLE")
	})
}

func TestEntitiesAndNamedAttributes(t *testing.T) {
	const statements = `CREATE TABLE ward (id integer PRIMARY KEY, name text); INSERT INTO ward VALUES (1, 'east');
		CREATE TABLE visit (patient text, day integer, ward_id integer REFERENCES ward, PRIMARY KEY (patient, day));
		INSERT INTO visit VALUES ('a', 1, 1), ('a', 2, 1), ('b', 1, NULL);
		CREATE TABLE code (id integer PRIMARY KEY, name text); INSERT INTO code VALUES (1, 'pulse'), (2, 'day'), (3, 'unused');
		CREATE TABLE obs (patient text, day integer, code integer, value text, unit text, PRIMARY KEY (patient, day, code));
		INSERT INTO obs VALUES ('a', 1, 1, '60', '/min'), ('a', 2, 1, '72', 'bpm'), ('a', 1, 2, 'Monday', NULL)`
	options := eav.Options{Plain: []eav.Plain{{
		Name: "visit", Entities: &eav.Entities{Table: "visit"}, Attributes: &eav.Names{Table: "code", ID: "id", Name: "name"},
		Facts: eav.Facts{Table: "obs", Entity: []string{"patient", "day"}, Attribute: "code", Value: "value", Unit: "unit"},
	}}}
	harness.EachEngine(t, statements, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, harness.Pivoting(db.Connect("h"), options))
		c.Expect(`{ h_visit(order_by: {pulse: desc}) { patient pulse pulse_unit day_attribute ward { name } } }`, `{"h_visit": [
			{"patient": "b", "pulse": null, "pulse_unit": null, "day_attribute": null, "ward": null},
			{"patient": "a", "pulse": 72, "pulse_unit": "bpm", "day_attribute": null, "ward": {"name": "east"}},
			{"patient": "a", "pulse": 60, "pulse_unit": "/min", "day_attribute": "Monday", "ward": {"name": "east"}}]}`)
		db.Exec(t, `UPDATE code SET name = 'heart_rate' WHERE id = 1`)
		c.Expect(`{ h_ward { visits(where: {pulse: {_gt: 65}}) { day } } }`, `{"h_ward": [{"visits": [{"day": 2}]}]}`)
		expectEAVDeltas(c, "h", "RENAMED visit.pulse", "RENAMED visit.pulse_unit")
	})
}

func TestTheNamesInEAVOptionsFollowProvedRenames(t *testing.T) {
	db, catalogs := harness.NewPostgres(t, harness.SampleFacts), must(store.Open(t.Context(), ""))
	defer catalogs.Close()
	start := func() harness.Client {
		return harness.Open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{harness.Pivoting(db.Connect("lab"), harness.PlainSamples())}})
	}
	c := start()
	db.Exec(t, `ALTER TABLE facts RENAME reading TO result`)
	c.Expect(`{ lab_sample_by_pk(id: 1) { mass } }`, `{"lab_sample_by_pk": {"mass": 9}}`)
	c.Close()
	db.Exec(t, `ALTER TABLE facts RENAME TO findings`)
	c = start()
	c.Expect(`{ lab_sample_by_pk(id: 1) { mass } }`, `{"lab_sample_by_pk": {"mass": 9}}`)
	db.Exec(t, `ALTER TABLE findings DROP result`)
	c.Expect(`{ lab_sample { mass } }`, `{"lab_sample": null}`, "QUERY_OBSOLETE")
	if problems := c.Health()[0].Problems; len(problems) != 1 || !strings.Contains(problems[0], "facts has no column reading; its columns are id, kind") {
		t.Errorf("the problems are %q", problems)
	}
}

// The same data is served from an ordinary table and from facts, and each is asked the same questions.
func TestFactsAnswerAsATableDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 7))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	values := map[string][]string{"n": {"-3", "2", "10", "11"}, "w": {"ab", "AB", "b", "10x"}, "d": {"2024-01-09", "2024-01-10"}}
	statements := `CREATE TABLE wide (id integer PRIMARY KEY, n integer, w text, d date); CREATE TABLE facts (id integer, kind text, reading text);`
	for id := range 40 {
		statements += fmt.Sprintf("INSERT INTO wide (id) VALUES (%d); INSERT INTO facts VALUES (%[1]d, 'other', 'x');", id)
		for _, name := range []string{"n", "w", "d"} {
			if random.IntN(4) > 0 {
				statements += fmt.Sprintf("UPDATE wide SET %s = '%s' WHERE id = %d; INSERT INTO facts VALUES (%[3]d, '%[1]s', '%[2]s');", name, pick(values[name]...), id)
			}
		}
	}
	var condition func(depth int) string
	condition = func(depth int) string {
		name := pick("n", "w", "d")
		value := "'" + pick(values[name]...) + "'"
		if depth == 0 {
			return pick("a."+name+pick(" = ", " <> ", " > ", " <= ")+value, "a."+name+pick(" IS NULL", " IS NOT NULL"), "a."+name+" IN ("+value+")",
				"a.id IN (1, 2, 3, 5, 8, 13)", "a.id < 20", "EXISTS (SELECT 1 FROM @ e WHERE e.id = a.n AND e."+name+" = "+value+")")
		}
		return pick("", "", "NOT ") + "(" + condition(depth-1) + pick(" AND ", " AND ", " OR ") + condition(random.IntN(depth)) + ")"
	}
	harness.EachEngine(t, statements, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, harness.Pivoting(db.Connect("lab"), harness.PlainSamples()))
		for _, change := range []string{"ANALYZE", "CREATE UNIQUE INDEX one ON facts (id, kind)"} {
			db.Exec(t, change)
			must(c.Capture(t.Context(), "lab"))
			for range 60 {
				text := fmt.Sprintf(pick(
					"SELECT a.id, a.n, a.w, a.d FROM @ a WHERE %s ORDER BY a.n DESC, a.id LIMIT 9",
					"SELECT a.w, count(*) AS c, sum(a.n) AS s FROM @ a WHERE %s GROUP BY a.w ORDER BY a.w",
					"SELECT a.id, b.w, b.d FROM @ a LEFT JOIN @ b ON b.id = a.n AND b.w <> 'b' WHERE %s ORDER BY a.id",
					"SELECT a.n FROM @ a WHERE %s UNION SELECT b.id FROM @ b WHERE b.w = 'ab' ORDER BY 1",
				), condition(random.IntN(3)))
				ask := func(table string) *gateway.Response {
					return c.RunSQL(harness.AsOwner(t), strings.ReplaceAll(text, "@", table), nil, gateway.Options{})
				}
				want := ask("lab.wide")
				if len(want.Errors) > 0 {
					t.Fatalf("%s: %s", text, want.JSON())
				}
				c.Verify(ask("lab.sample"), text, string(want.Data))
			}
		}
	})
}

func TestRealMeasurements(t *testing.T) {
	facts := eav.Facts{Table: "mof", Entity: []string{"eventID"}, Attribute: "measurementType", Value: "measurementValue", Unit: "measurementUnit"}
	path := filepath.Join(testenv.Data(t, "eav-measurements"), "mof.csv")
	c := harness.Serve(t, harness.Pivoting(harness.FileSource("fish", path), eav.Options{Plain: []eav.Plain{{Name: "event", Facts: facts}}}))
	c.Expect(`{ all: fish_event_aggregate { aggregate { count } } weighed: fish_event_aggregate(where: {weight: {_is_null: false}}) { aggregate { count } }
		fish_event_by_pk(eventID: "VIS_394") { weight weight_unit dissolved_oxygen length } }`,
		`{"all": {"aggregate": {"count": 21536}}, "weighed": {"aggregate": {"count": 21047}},
		"fish_event_by_pk": {"weight": 3.5, "weight_unit": "g", "dissolved_oxygen": 2.2, "length": null}}`)
}
