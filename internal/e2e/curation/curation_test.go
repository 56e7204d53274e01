package curation

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/versioning"
)

const curatedTables = `
	CREATE TABLE receptor (id integer PRIMARY KEY, name text NOT NULL, location text);
	INSERT INTO receptor VALUES (1, 'M1', '11q12-q13'), (2, 'D2', '11q23');`

const splitOfLocation = `
	ALTER TABLE receptor ADD COLUMN chromosome integer;
	ALTER TABLE receptor ADD COLUMN first_band text;
	ALTER TABLE receptor ADD COLUMN last_band text;
	UPDATE receptor SET chromosome = 11, first_band = 'q12', last_band = 'q13' WHERE id = 1;
	UPDATE receptor SET chromosome = 11, first_band = 'q23' WHERE id = 2;
	ALTER TABLE receptor DROP COLUMN location;`

// decide runs a mutation that must succeed.
func decide(c harness.Client, mutation string) {
	c.T.Helper()
	if response := c.Ask("mutation { " + mutation + " { __typename } }"); len(response.Errors) > 0 {
		c.T.Fatalf("%s: %s", mutation, response.JSON())
	}
}

// refuseDecision runs a mutation that must fail as the curator's mistake, say some things, and change nothing.
func refuseDecision(c harness.Client, mutation string, says ...string) {
	c.T.Helper()
	before := c.Catalog(c.T.Context())
	response := c.Expect("mutation { it: "+mutation+" { __typename } }", `{"it":null}`, "BAD_USER_INPUT")
	for _, part := range says {
		if !strings.Contains(response.Errors.Error(), part) {
			c.T.Errorf("%s: %q is not in: %v", mutation, part, response.Errors)
		}
	}
	if c.Catalog(c.T.Context()) != before {
		c.T.Errorf("%s changed the catalog", mutation)
	}
}

func TestCuratorRestoresASplitColumn(t *testing.T) {
	harness.EachEngine(t, curatedTables, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, db.Connect("s"))
		decide(c, `qisSaveQuery(name: "at", sql: "SELECT name FROM s.receptor WHERE location LIKE '%-%'")`)
		decide(c, `qisSaveQuery(name: "names", sql: "SELECT name FROM s.receptor")`)
		decide(c, `qisSaveQuery(name: "shown", sql: "SELECT location FROM s.receptor")`)
		restore := func(sql string) string {
			return fmt.Sprintf(`qisRestoreField(source: "s", element: "receptor.location", sql: %q)`, sql)
		}
		refuseDecision(c, restore("name"), "has not been removed")
		db.Exec(t, splitOfLocation)
		decide(c, `qisCapture(source: "s")`)
		c.Expect(`{ qis { queries { status } uses(source: "s", element: "receptor.location") { query role } } }`, `{"qis":{
			"queries":[{"status":"BROKEN"},{"status":"OK"},{"status":"PARTIAL"}],
			"uses":[{"query":"at","role":"FILTER"},{"query":"shown","role":"OUTPUT"}]}}`)

		refuseDecision(c, restore("chromosom || first_band"), "line 1, column 1", "did you mean chromosome")
		refuseDecision(c, restore("location || 'x'"), "reads location")
		refuseDecision(c, restore("max(name)"))
		const joined = `chromosome || first_band || coalesce('-' || last_band, '')`
		c.Expect(`{ qis { previewRestore(source: "s", element: "receptor.location", sql: "`+joined+`", limit: 1) { rows } } }`,
			`{"qis":{"previewRestore":{"rows":[{"chromosome":11,"first_band":"q12","last_band":"q13","location":"11q12-q13"}]}}}`)
		c.Expect(`{ shown(limit: 1) { location } }`, `{"shown":[{"location":null}]}`, "ELEMENT_REMOVED")

		decide(c, restore(joined))
		c.Expect(`{ s_receptor(order_by: {id: asc}) { location } at { name } }`,
			`{"s_receptor":[{"location":"11q12-q13"},{"location":"11q23"}],"at":[{"name":"M1"}]}`)
		c.Expect(`{ qis { deltas(source: "s", since: 5) { kind element affectedQueries { name status } } versions(since: 5) { actor action detail } } }`, `{"qis":{
			"deltas":[{"kind":"RESTORED","element":"receptor.location","affectedQueries":[{"name":"at","status":"REPAIRED"},{"name":"shown","status":"REPAIRED"}]}],
			"versions":[{"actor":"admin","action":"restore","detail":"s.receptor.location"}]}}`)

		decide(c, `qisDeprecateField(source: "s", element: "receptor.last_band", reason: "Unreliable.")`)
		refuseDecision(c, `qisRetireField(source: "s", element: "receptor.last_band")`, "the expression that restores s.receptor.location", "stored query at")
		decide(c, restore(""))
		c.Expect(`{ at { name } }`, `{"at":null}`, "QUERY_OBSOLETE")
	})
}

func TestCuratorConfirmsARenameAndNotesFollow(t *testing.T) {
	harness.EachEngine(t, curatedTables, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, db.Connect("s"))
		decide(c, `qisSaveQuery(name: "q", sql: "SELECT id FROM s.receptor ORDER BY name")`)
		decide(c, `qisAnnotate(source: "s", element: "receptor.name", value: "M1", note: {caption: "Muscarinic", links: ["PMID:3037705"]})`)
		db.Exec(t, `ALTER TABLE receptor RENAME COLUMN name TO label`)
		decide(c, `qisCapture(source: "s")`)
		if strings.HasSuffix(t.Name(), "sqlite") {
			c.Expect(`{ qis { source(name: "s") { renameProposals { from to evidence { samePosition sameType valueOverlap } } } } }`,
				`{"qis":{"source":{"renameProposals":[{"from":"receptor.name","to":"receptor.label","evidence":{"samePosition":true,"sameType":true,"valueOverlap":1}}]}}}`)
			refuseDecision(c, `qisConfirmRename(source: "s", from: "receptor.name", to: "receptor.lable")`, "did you mean")
			decide(c, `qisConfirmRename(source: "s", from: "receptor.name", to: "receptor.label")`)
		}
		c.Expect(`{ q { id } qis { uses(source: "s", element: "receptor.label") { element role }
			source(name: "s") { renameProposals { to } table(name: "receptor") { columns { name status renamedTo annotations { value } } } } } }`, `{
			"q":[{"id":2},{"id":1}],
			"qis":{"uses":[{"element":"receptor.name","role":"SORT"}],"source":{"renameProposals":[],"table":{"columns":[
				{"name":"id","status":"LIVE","renamedTo":null,"annotations":[]},
				{"name":"name","status":"RENAMED","renamedTo":"label","annotations":[{"value":"M1"}]},
				{"name":"location","status":"LIVE","renamedTo":null,"annotations":[]},
				{"name":"label","status":"LIVE","renamedTo":null,"annotations":[{"value":"M1"}]}]}}}}`)
	})
}

func TestCuratorRetiresOnlyWhatNothingUses(t *testing.T) {
	db := harness.NewPostgres(t, curatedTables+`CREATE TABLE drug (id integer PRIMARY KEY, target text);`)
	config := func() gateway.Config {
		return gateway.Config{Sources: []gateway.Source{db.Connect("s")}, Links: []versioning.Link{
			{From: []string{"s.drug.target"}, To: []string{"s.receptor.name"}, Name: "receptor", Reverse: "drugs"},
		}}
	}
	first := config()
	first.Store = harness.LastingStore(t)
	c := harness.Open(t, first)
	decide(c, `qisSaveQuery(name: "q", sql: "SELECT id, location FROM s.receptor WHERE id = 1")`)
	refuseDecision(c, `qisRetireField(source: "s", element: "receptor.location")`, "not deprecated")
	refuseDecision(c, `qisRetireField(source: "t", element: "receptor.location")`, `no source "t"`)
	db.Exec(t, `ALTER TABLE receptor DROP COLUMN location; ALTER TABLE receptor RENAME name TO label;
		ALTER TABLE receptor ALTER id TYPE bigint; ALTER TABLE drug RENAME TO compound`)
	decide(c, `qisCapture(source: "s")`)

	refuseDecision(c, `qisRetireField(source: "s", element: "receptor.location")`, "stored query q")
	refuseDecision(c, `qisRetireField(source: "s", element: "receptor.id")`, "stored query q")
	refuseDecision(c, `qisRetireField(source: "s", element: "receptor.name")`, "link s_drug.receptor")
	refuseDecision(c, `qisRetireField(source: "s", element: "drug")`, "link s_receptor.drugs")
	decide(c, `qisRetireField(source: "s", element: "receptor.location", force: true)`)
	decide(c, `qisRetireField(source: "s", element: "drug", force: true)`)
	c.Expect(`{ q { id location } }`, `{"q":[{"id":1,"location":null}]}`, "ELEMENT_REMOVED")
	decide(c, `qisSaveQuery(name: "q", sql: "SELECT id FROM s.receptor WHERE id = 1", force: true)`)
	decide(c, `qisRetireField(source: "s", element: "receptor.id")`)

	c.Close()
	second := config()
	second.Store = first.Store
	c = harness.Open(t, second)
	c.Expect(`{ q { id } s_receptor(limit: 1) { id_v2 drugs { id } } }`, `{"q":[{"id":"1"}],"s_receptor":[{"id_v2":"1","drugs":[]}]}`)
	for _, gone := range []string{`{ s_receptor { location } }`, `{ s_receptor { id } }`, `{ s_drug { id } }`} {
		if c.Ask(gone).Outcome != gateway.Invalid {
			t.Errorf("%s is still valid", gone)
		}
	}
}

func TestCuratorAnnotates(t *testing.T) {
	db := harness.NewSQLite(t, curatedTables)
	c := harness.Serve(t, db.Connect("s"))
	for _, link := range []string{"javascript:alert(1)", "example.org", "https://", "doi:abc", "PMID:x", "https://ann:pw@example.org"} {
		refuseDecision(c, `qisAnnotate(source: "s", note: {links: ["`+link+`"]})`, "link 1")
	}
	refuseDecision(c, `qisAnnotate(source: "s", note: {text: " "})`, "needs a caption")
	refuseDecision(c, `qisAnnotate(source: "s", element: "receptor", value: "x", note: {text: "x"})`, "only a column has values")
	c.Expect(`mutation { qisAnnotate(source: "s", note: {text: "Ours.", author: "ann", links: ["https://example.org/a", "doi:10.1000/182"]})
		{ version annotations { index text author links } } }`,
		`{"qisAnnotate":{"version":2,"annotations":[{"index":0,"text":"Ours.","author":"ann","links":["https://example.org/a","doi:10.1000/182"]}]}}`)
	decide(c, `qisRemoveAnnotation(source: "s", index: 0)`)
	refuseDecision(c, `qisRemoveAnnotation(source: "s", index: 0)`, "no annotation 0")
	decide(c, `qisAnnotate(source: "s", element: "receptor", note: {caption: "Receptors"})`)
	c.Expect(`{ __type(name: "s_receptor") { description } }`, `{"__type":{"description":"**Receptors**\n\nTable `+"`receptor`"+` of source s."}}`)

	db.Exec(t, `ALTER TABLE receptor DROP COLUMN location`)
	decide(c, `qisCapture(source: "s")`)
	refuseDecision(c, `qisAnnotateDelta(id: 9, note: {text: "x"})`, "no delta 9")
	refuseDecision(c, `qisAnnotateDelta(id: 1, note: {links: "ftp://example.org"})`, "link 1")
	decide(c, `qisAnnotateDelta(id: 1, note: {text: "Wrong."})`)
	decide(c, `qisAnnotateDelta(id: 1, note: {text: "Planned."})`)
	decide(c, `qisRemoveDeltaAnnotation(id: 1, index: 0)`)
	refuseDecision(c, `qisRemoveDeltaAnnotation(id: 1, index: 1)`, "no annotation 1")
	c.Expect(`{ qis { deltas { id annotations { text } } } }`, `{"qis":{"deltas":[{"id":1,"annotations":[{"text":"Planned."}]}]}}`)
}

func TestCuratorManagesStoredQueries(t *testing.T) {
	db := harness.NewSQLite(t, curatedTables)
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{db.Connect("s")}, Queries: []declare.Query{harness.StoredQuery("fixed", "SELECT id FROM s.receptor")}})
	save := func(name, sql, more string) string {
		return fmt.Sprintf(`qisSaveQuery(name: %q, sql: %q, %s)`, name, sql, more)
	}
	c.Expect(`mutation { `+save("q", "SELECT id, name FROM s.receptor WHERE id = :id", `author: "ann", params: {name: "id", default: 2}`)+
		` { status revision parameters { name type default } columns { name type nullable } } }`, `{"qisSaveQuery":{"status":"OK","revision":1,
		"parameters":[{"name":"id","type":"Int","default":2}],
		"columns":[{"name":"id","type":"Int","nullable":false},{"name":"name","type":"String","nullable":false}]}}`)
	decide(c, save("over", "SELECT name FROM q", `params: {name: "id", default: 2}`))
	c.Expect(`{ over { name } }`, `{"over":[{"name":"D2"}]}`)

	refuseDecision(c, save("fixed", "SELECT 1", "force: true"), "qis.yaml")
	refuseDecision(c, `qisDeleteQuery(name: "fixed", force: true)`, "qis.yaml")
	refuseDecision(c, `qisDeleteQuery(name: "none")`, "no stored query")
	refuseDecision(c, save("s_receptor", "SELECT 1", ""), "already has")
	refuseDecision(c, save("new", "SELECT nam FROM s.receptor", ""), "line 1, column 8")
	refuseDecision(c, save("new", "SELECT id FROM s.receptor WHERE id = :id", `params: {name: "id", default: "x"}`), "default of :id")
	refuseDecision(c, save("q", "SELECT name FROM over", "force: true"), "cycle")
	refuseDecision(c, save("q", "SELECT id FROM s.receptor WHERE id = :id", ""), "q would lose column name", "over would be broken")
	refuseDecision(c, save("q", "SELECT name AS id, location AS name FROM s.receptor WHERE id = :id", ""), "column id as String, not Int", "name nullable")
	refuseDecision(c, save("q", "SELECT id, name FROM s.receptor WHERE name = :n", ""), "lose parameter :id", "require parameter :n")
	refuseDecision(c, `qisDeleteQuery(name: "q")`, "over would be broken")

	before := c.Catalog(t.Context())
	c.Expect(`{ qis {
		bad: validateQuery(sql: "SELECT 1 +") { query { status } }
		revised: validateQuery(name: "over", sql: "SELECT id FROM q") { error breaks query { revision } }
		previewQuery(sql: "SELECT name FROM s.receptor WHERE id > :least", variables: {least: 1}) { rows }
		previewTable(source: "s", table: "receptor", limit: 1) { rows } } }`, `{"qis":{
		"bad":{"query":null},"revised":{"error":null,"breaks":["over would lose column name"],"query":{"revision":2}},
		"previewQuery":{"rows":[{"name":"D2"}]},"previewTable":{"rows":[{"id":1,"name":"M1","location":"11q12-q13"}]}}}`)
	for _, mistaken := range []string{`previewTable(source: "s", table: "receptor", limit: 1001)`, `previewTable(source: "s", table: "receptor.id")`,
		`previewQuery(sql: "SELECT :a + 1")`, `previewQuery(sql: "SELECT 1", variables: 1)`} {
		c.Expect(`{ qis { it: `+mistaken+` { rows } } }`, `{"qis":{"it":null}}`, "BAD_USER_INPUT")
	}
	if c.Catalog(t.Context()) != before {
		t.Error("a preview changed the catalog")
	}

	decide(c, save("q", "SELECT id, name, location FROM s.receptor WHERE id = :id", ""))
	c.Expect(`{ q { location } qis { query(name: "q") { revisions { revision author } } } }`,
		`{"q":[{"location":"11q23"}],"qis":{"query":{"revisions":[{"revision":1,"author":"ann"},{"revision":2,"author":"ann"}]}}}`)
	decide(c, `qisDeleteQuery(name: "q", force: true)`)
	c.Expect(`{ qis { queries { name status declared } } }`,
		`{"qis":{"queries":[{"name":"fixed","status":"OK","declared":true},{"name":"over","status":"BROKEN","declared":false}]}}`)
}

func TestCuratorsNumbersStayExact(t *testing.T) {
	c := harness.Serve(t, harness.NewSQLite(t, curatedTables).Connect("s"))
	for _, number := range []string{"0.10000000000000000001", "123456789012345678901234567890"} {
		decide(c, `qisSaveQuery(name: "q", sql: "SELECT :n AS n", params: {name: "n", type: "Decimal", default: `+number+`})`)
		c.Expect(`{ q { n } qis { ...preview } } fragment preview on Qis { previewQuery(sql: "SELECT CAST(:n AS numeric) AS n", variables: {n: `+number+`}) { rows } }`,
			`{"q":[{"n":"`+number+`"}],"qis":{"previewQuery":{"rows":[{"n":"`+number+`"}]}}}`)
	}
}

func TestCuratorSeesSourcesThatAreDown(t *testing.T) {
	db := harness.NewSQLite(t, curatedTables+`CREATE TABLE drug (id integer PRIMARY KEY, receptor_id integer REFERENCES receptor);`)
	folder := t.TempDir()
	harness.WriteFile(t, filepath.Join(folder, "good.csv"), "a\n1\n")
	harness.WriteFile(t, filepath.Join(folder, "empty.csv"), "")
	c := harness.Serve(t, db.Connect("s"), harness.FileSource("f", folder), harness.FileSource("gone", filepath.Join(t.TempDir(), "gone.csv")))
	c.Expect(`{ qis { sources { name health version } gone: source(name: "gone") { tables { name } } deltas(source: "gone") { id }
		source(name: "s") { table(name: "drug") { key relations { name many columns targetTable targetColumns } } } } }`, `{"qis":{
		"sources":[{"name":"s","health":"UP","version":1},{"name":"f","health":"DEGRADED","version":1},{"name":"gone","health":"DOWN","version":0}],
		"gone":{"tables":[]},"deltas":[],
		"source":{"table":{"key":["id"],"relations":[{"name":"receptor","many":false,"columns":["receptor_id"],"targetTable":"receptor","targetColumns":["id"]}]}}}}`)
	c.Expect(`mutation { qisAnnotate(source: "gone", note: {text: "x"}) { name } }`, `{"qisAnnotate":null}`, "SOURCE_UNAVAILABLE")
}

func TestCuratorSeesWhoUsesDeprecatedFields(t *testing.T) {
	db, catalog := harness.NewSQLite(t, curatedTables), harness.LastingStore(t)
	start := func(ephemeral bool) harness.Client {
		return harness.Open(t, gateway.Config{Store: catalog, Sources: []gateway.Source{db.Connect("s")}, Ephemeral: ephemeral})
	}
	askAs := func(c harness.Client, name string) {
		c.Execute(harness.AsOwner(t), gateway.Request{Query: `{ s_receptor { id location } }`, Options: gateway.Options{Client: name}}).Release()
	}
	c := start(false)
	askAs(c, "early")
	decide(c, `qisDeprecateField(source: "s", element: "receptor.location", reason: "Outdated.")`)
	for _, name := range []string{"web", "", "web"} {
		askAs(c, name)
	}
	c.Close()

	c = start(true)
	askAs(c, "web")
	c.Expect(`mutation { qisSaveQuery(name: "q", sql: "SELECT 1") { name } }`, `{"qisSaveQuery":null}`, "FORBIDDEN")
	c.Close()

	c = start(false)
	askAs(c, "web")
	c.Expect(`{ qis { version deprecatedUsage { field client count } } }`, `{"qis":{"version":2,"deprecatedUsage":[
		{"field":"s_receptor.location","client":null,"count":1},{"field":"s_receptor.location","client":"web","count":3}]}}`)
	for i := range 1008 {
		askAs(c, fmt.Sprint("client ", i))
	}
	if usage := must(c.Usage.Deprecated(harness.AsOwner(t))); len(usage) != 1001 || usage[1].Client != "(others)" || usage[1].Count != 10 {
		t.Errorf("%d clients are counted, among them %+v", len(usage), usage[1])
	}
}
