package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"qis/internal/declare"
	"qis/internal/gateway"
	"qis/internal/store"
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
func (c client) decide(mutation string) {
	c.t.Helper()
	if response := c.ask("mutation { " + mutation + " { __typename } }"); len(response.Errors) > 0 {
		c.t.Fatalf("%s: %s", mutation, response.JSON())
	}
}

// refuseDecision runs a mutation that must fail as the curator's mistake, say some things, and change nothing.
func (c client) refuseDecision(mutation string, says ...string) {
	c.t.Helper()
	before := c.Catalog(c.t.Context())
	response := c.expect("mutation { it: "+mutation+" { __typename } }", `{"it":null}`, "BAD_USER_INPUT")
	for _, part := range says {
		if !strings.Contains(response.Errors.Error(), part) {
			c.t.Errorf("%s: %q is not in: %v", mutation, part, response.Errors)
		}
	}
	if c.Catalog(c.t.Context()) != before {
		c.t.Errorf("%s changed the catalog", mutation)
	}
}

func lastingStore(t *testing.T) *store.Store {
	s := must(store.Open(t.Context(), filepath.Join(t.TempDir(), "catalog.db")))
	t.Cleanup(func() { s.Close() })
	return s
}

func TestCuratorRestoresASplitColumn(t *testing.T) {
	eachEngine(t, curatedTables, func(t *testing.T, db database) {
		c := serve(t, db.connect("s"))
		c.decide(`qisSaveQuery(name: "at", sql: "SELECT name FROM s.receptor WHERE location LIKE '%-%'")`)
		c.decide(`qisSaveQuery(name: "names", sql: "SELECT name FROM s.receptor")`)
		c.decide(`qisSaveQuery(name: "shown", sql: "SELECT location FROM s.receptor")`)
		restore := func(sql string) string {
			return fmt.Sprintf(`qisRestoreField(source: "s", element: "receptor.location", sql: %q)`, sql)
		}
		c.refuseDecision(restore("name"), "has not been removed")
		db.exec(t, splitOfLocation)
		c.decide(`qisCapture(source: "s")`)
		c.expect(`{ qis { queries { status } uses(source: "s", element: "receptor.location") { query role } } }`, `{"qis":{
			"queries":[{"status":"BROKEN"},{"status":"OK"},{"status":"PARTIAL"}],
			"uses":[{"query":"at","role":"FILTER"},{"query":"shown","role":"OUTPUT"}]}}`)

		c.refuseDecision(restore("chromosom || first_band"), "line 1, column 1", "did you mean chromosome")
		c.refuseDecision(restore("location || 'x'"), "reads location")
		c.refuseDecision(restore("max(name)"))
		const joined = `chromosome || first_band || coalesce('-' || last_band, '')`
		c.expect(`{ qis { previewRestore(source: "s", element: "receptor.location", sql: "`+joined+`", limit: 1) { rows } } }`,
			`{"qis":{"previewRestore":{"rows":[{"chromosome":11,"first_band":"q12","last_band":"q13","location":"11q12-q13"}]}}}`)
		c.expect(`{ shown(limit: 1) { location } }`, `{"shown":[{"location":null}]}`, "ELEMENT_REMOVED")

		c.decide(restore(joined))
		c.expect(`{ s_receptor(order_by: {id: asc}) { location } at { name } }`,
			`{"s_receptor":[{"location":"11q12-q13"},{"location":"11q23"}],"at":[{"name":"M1"}]}`)
		c.expect(`{ qis { deltas(source: "s", since: 5) { kind element affectedQueries { name status } } versions(since: 5) { actor action detail } } }`, `{"qis":{
			"deltas":[{"kind":"RESTORED","element":"receptor.location","affectedQueries":[{"name":"at","status":"REPAIRED"},{"name":"shown","status":"REPAIRED"}]}],
			"versions":[{"actor":"admin","action":"restore","detail":"s.receptor.location"}]}}`)

		c.decide(`qisDeprecateField(source: "s", element: "receptor.last_band", reason: "Unreliable.")`)
		c.refuseDecision(`qisRetireField(source: "s", element: "receptor.last_band")`, "the expression that restores s.receptor.location", "stored query at")
		c.decide(restore(""))
		c.expect(`{ at { name } }`, `{"at":null}`, "QUERY_OBSOLETE")
	})
}

func TestCuratorConfirmsARenameAndNotesFollow(t *testing.T) {
	eachEngine(t, curatedTables, func(t *testing.T, db database) {
		c := serve(t, db.connect("s"))
		c.decide(`qisSaveQuery(name: "q", sql: "SELECT id FROM s.receptor ORDER BY name")`)
		c.decide(`qisAnnotate(source: "s", element: "receptor.name", value: "M1", note: {caption: "Muscarinic", links: ["PMID:3037705"]})`)
		db.exec(t, `ALTER TABLE receptor RENAME COLUMN name TO label`)
		c.decide(`qisCapture(source: "s")`)
		if strings.HasSuffix(t.Name(), "sqlite") {
			c.expect(`{ qis { source(name: "s") { renameProposals { from to evidence { samePosition sameType valueOverlap } } } } }`,
				`{"qis":{"source":{"renameProposals":[{"from":"receptor.name","to":"receptor.label","evidence":{"samePosition":true,"sameType":true,"valueOverlap":1}}]}}}`)
			c.refuseDecision(`qisConfirmRename(source: "s", from: "receptor.name", to: "receptor.lable")`, "did you mean")
			c.decide(`qisConfirmRename(source: "s", from: "receptor.name", to: "receptor.label")`)
		}
		c.expect(`{ q { id } qis { uses(source: "s", element: "receptor.label") { element role }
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
	db := newPostgres(t, curatedTables+`CREATE TABLE drug (id integer PRIMARY KEY, target text);`)
	config := func() gateway.Config {
		return gateway.Config{Sources: []gateway.Source{db.connect("s")}, Links: []versioning.Link{
			{From: []string{"s.drug.target"}, To: []string{"s.receptor.name"}, Name: "receptor", Reverse: "drugs"},
		}}
	}
	first := config()
	first.Store = lastingStore(t)
	c := open(t, first)
	c.decide(`qisSaveQuery(name: "q", sql: "SELECT id, location FROM s.receptor WHERE id = 1")`)
	c.refuseDecision(`qisRetireField(source: "s", element: "receptor.location")`, "not deprecated")
	c.refuseDecision(`qisRetireField(source: "t", element: "receptor.location")`, `no source "t"`)
	db.exec(t, `ALTER TABLE receptor DROP COLUMN location; ALTER TABLE receptor RENAME name TO label;
		ALTER TABLE receptor ALTER id TYPE bigint; ALTER TABLE drug RENAME TO compound`)
	c.decide(`qisCapture(source: "s")`)

	c.refuseDecision(`qisRetireField(source: "s", element: "receptor.location")`, "stored query q")
	c.refuseDecision(`qisRetireField(source: "s", element: "receptor.id")`, "stored query q")
	c.refuseDecision(`qisRetireField(source: "s", element: "receptor.name")`, "link s_drug.receptor")
	c.refuseDecision(`qisRetireField(source: "s", element: "drug")`, "link s_receptor.drugs")
	c.decide(`qisRetireField(source: "s", element: "receptor.location", force: true)`)
	c.decide(`qisRetireField(source: "s", element: "drug", force: true)`)
	c.expect(`{ q { id location } }`, `{"q":[{"id":1,"location":null}]}`, "ELEMENT_REMOVED")
	c.decide(`qisSaveQuery(name: "q", sql: "SELECT id FROM s.receptor WHERE id = 1", force: true)`)
	c.decide(`qisRetireField(source: "s", element: "receptor.id")`)

	c.Close()
	second := config()
	second.Store = first.Store
	c = open(t, second)
	c.expect(`{ q { id } s_receptor(limit: 1) { id_v2 drugs { id } } }`, `{"q":[{"id":"1"}],"s_receptor":[{"id_v2":"1","drugs":[]}]}`)
	for _, gone := range []string{`{ s_receptor { location } }`, `{ s_receptor { id } }`, `{ s_drug { id } }`} {
		if c.ask(gone).Outcome != gateway.Invalid {
			t.Errorf("%s is still valid", gone)
		}
	}
}

func TestCuratorAnnotates(t *testing.T) {
	db := newSQLite(t, curatedTables)
	c := serve(t, db.connect("s"))
	for _, link := range []string{"javascript:alert(1)", "example.org", "https://", "doi:abc", "PMID:x", "https://ann:pw@example.org"} {
		c.refuseDecision(`qisAnnotate(source: "s", note: {links: ["`+link+`"]})`, "link 1")
	}
	c.refuseDecision(`qisAnnotate(source: "s", note: {text: " "})`, "needs a caption")
	c.refuseDecision(`qisAnnotate(source: "s", element: "receptor", value: "x", note: {text: "x"})`, "only a column has values")
	c.expect(`mutation { qisAnnotate(source: "s", note: {text: "Ours.", author: "ann", links: ["https://example.org/a", "doi:10.1000/182"]})
		{ version annotations { index text author links } } }`,
		`{"qisAnnotate":{"version":2,"annotations":[{"index":0,"text":"Ours.","author":"ann","links":["https://example.org/a","doi:10.1000/182"]}]}}`)
	c.decide(`qisRemoveAnnotation(source: "s", index: 0)`)
	c.refuseDecision(`qisRemoveAnnotation(source: "s", index: 0)`, "no annotation 0")
	c.decide(`qisAnnotate(source: "s", element: "receptor", note: {caption: "Receptors"})`)
	c.expect(`{ __type(name: "s_receptor") { description } }`, `{"__type":{"description":"**Receptors**\n\nTable `+"`receptor`"+` of source s."}}`)

	db.exec(t, `ALTER TABLE receptor DROP COLUMN location`)
	c.decide(`qisCapture(source: "s")`)
	c.refuseDecision(`qisAnnotateDelta(id: 9, note: {text: "x"})`, "no delta 9")
	c.refuseDecision(`qisAnnotateDelta(id: 1, note: {links: "ftp://example.org"})`, "link 1")
	c.decide(`qisAnnotateDelta(id: 1, note: {text: "Wrong."})`)
	c.decide(`qisAnnotateDelta(id: 1, note: {text: "Planned."})`)
	c.decide(`qisRemoveDeltaAnnotation(id: 1, index: 0)`)
	c.refuseDecision(`qisRemoveDeltaAnnotation(id: 1, index: 1)`, "no annotation 1")
	c.expect(`{ qis { deltas { id annotations { text } } } }`, `{"qis":{"deltas":[{"id":1,"annotations":[{"text":"Planned."}]}]}}`)
}

func TestCuratorManagesStoredQueries(t *testing.T) {
	db := newSQLite(t, curatedTables)
	c := open(t, gateway.Config{Sources: []gateway.Source{db.connect("s")}, Queries: []declare.Query{storedQuery("fixed", "SELECT id FROM s.receptor")}})
	save := func(name, sql, more string) string {
		return fmt.Sprintf(`qisSaveQuery(name: %q, sql: %q, %s)`, name, sql, more)
	}
	c.expect(`mutation { `+save("q", "SELECT id, name FROM s.receptor WHERE id = :id", `author: "ann", params: {name: "id", default: 2}`)+
		` { status revision parameters { name type default } columns { name type nullable } } }`, `{"qisSaveQuery":{"status":"OK","revision":1,
		"parameters":[{"name":"id","type":"Int","default":2}],
		"columns":[{"name":"id","type":"Int","nullable":false},{"name":"name","type":"String","nullable":false}]}}`)
	c.decide(save("over", "SELECT name FROM q", `params: {name: "id", default: 2}`))
	c.expect(`{ over { name } }`, `{"over":[{"name":"D2"}]}`)

	c.refuseDecision(save("fixed", "SELECT 1", "force: true"), "qis.yaml")
	c.refuseDecision(`qisDeleteQuery(name: "fixed", force: true)`, "qis.yaml")
	c.refuseDecision(`qisDeleteQuery(name: "none")`, "no stored query")
	c.refuseDecision(save("s_receptor", "SELECT 1", ""), "already has")
	c.refuseDecision(save("new", "SELECT nam FROM s.receptor", ""), "line 1, column 8")
	c.refuseDecision(save("new", "SELECT id FROM s.receptor WHERE id = :id", `params: {name: "id", default: "x"}`), "default of :id")
	c.refuseDecision(save("q", "SELECT name FROM over", "force: true"), "cycle")
	c.refuseDecision(save("q", "SELECT id FROM s.receptor WHERE id = :id", ""), "q would lose column name", "over would be broken")
	c.refuseDecision(save("q", "SELECT name AS id, location AS name FROM s.receptor WHERE id = :id", ""), "column id as String, not Int", "name nullable")
	c.refuseDecision(save("q", "SELECT id, name FROM s.receptor WHERE name = :n", ""), "lose parameter :id", "require parameter :n")
	c.refuseDecision(`qisDeleteQuery(name: "q")`, "over would be broken")

	before := c.Catalog(t.Context())
	c.expect(`{ qis {
		bad: validateQuery(sql: "SELECT 1 +") { query { status } }
		revised: validateQuery(name: "over", sql: "SELECT id FROM q") { error breaks query { revision } }
		previewQuery(sql: "SELECT name FROM s.receptor WHERE id > :least", variables: {least: 1}) { rows }
		previewTable(source: "s", table: "receptor", limit: 1) { rows } } }`, `{"qis":{
		"bad":{"query":null},"revised":{"error":null,"breaks":["over would lose column name"],"query":{"revision":2}},
		"previewQuery":{"rows":[{"name":"D2"}]},"previewTable":{"rows":[{"id":1,"name":"M1","location":"11q12-q13"}]}}}`)
	for _, mistaken := range []string{`previewTable(source: "s", table: "receptor", limit: 1001)`, `previewTable(source: "s", table: "receptor.id")`,
		`previewQuery(sql: "SELECT :a + 1")`, `previewQuery(sql: "SELECT 1", variables: 1)`} {
		c.expect(`{ qis { it: `+mistaken+` { rows } } }`, `{"qis":{"it":null}}`, "BAD_USER_INPUT")
	}
	if c.Catalog(t.Context()) != before {
		t.Error("a preview changed the catalog")
	}

	c.decide(save("q", "SELECT id, name, location FROM s.receptor WHERE id = :id", ""))
	c.expect(`{ q { location } qis { query(name: "q") { revisions { revision author } } } }`,
		`{"q":[{"location":"11q23"}],"qis":{"query":{"revisions":[{"revision":1,"author":"ann"},{"revision":2,"author":"ann"}]}}}`)
	c.decide(`qisDeleteQuery(name: "q", force: true)`)
	c.expect(`{ qis { queries { name status declared } } }`,
		`{"qis":{"queries":[{"name":"fixed","status":"OK","declared":true},{"name":"over","status":"BROKEN","declared":false}]}}`)
}

func TestCuratorsNumbersStayExact(t *testing.T) {
	c := serve(t, newSQLite(t, curatedTables).connect("s"))
	for _, number := range []string{"0.10000000000000000001", "123456789012345678901234567890"} {
		c.decide(`qisSaveQuery(name: "q", sql: "SELECT :n AS n", params: {name: "n", type: "Decimal", default: ` + number + `})`)
		c.expect(`{ q { n } qis { ...preview } } fragment preview on Qis { previewQuery(sql: "SELECT CAST(:n AS numeric) AS n", variables: {n: `+number+`}) { rows } }`,
			`{"q":[{"n":"`+number+`"}],"qis":{"previewQuery":{"rows":[{"n":"`+number+`"}]}}}`)
	}
}

func TestCuratorSeesSourcesThatAreDown(t *testing.T) {
	db := newSQLite(t, curatedTables+`CREATE TABLE drug (id integer PRIMARY KEY, receptor_id integer REFERENCES receptor);`)
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "good.csv"), "a\n1\n")
	writeFile(t, filepath.Join(folder, "empty.csv"), "")
	c := serve(t, db.connect("s"), fileSource("f", folder), fileSource("gone", filepath.Join(t.TempDir(), "gone.csv")))
	c.expect(`{ qis { sources { name health version } gone: source(name: "gone") { tables { name } } deltas(source: "gone") { id }
		source(name: "s") { table(name: "drug") { key relations { name many columns targetTable targetColumns } } } } }`, `{"qis":{
		"sources":[{"name":"s","health":"UP","version":1},{"name":"f","health":"DEGRADED","version":1},{"name":"gone","health":"DOWN","version":0}],
		"gone":{"tables":[]},"deltas":[],
		"source":{"table":{"key":["id"],"relations":[{"name":"receptor","many":false,"columns":["receptor_id"],"targetTable":"receptor","targetColumns":["id"]}]}}}}`)
	c.expect(`mutation { qisAnnotate(source: "gone", note: {text: "x"}) { name } }`, `{"qisAnnotate":null}`, "SOURCE_UNAVAILABLE")
}

func TestCuratorSeesWhoUsesDeprecatedFields(t *testing.T) {
	db, catalog := newSQLite(t, curatedTables), lastingStore(t)
	start := func(ephemeral bool) client {
		return open(t, gateway.Config{Store: catalog, Sources: []gateway.Source{db.connect("s")}, Ephemeral: ephemeral})
	}
	askAs := func(c client, name string) {
		c.Execute(asOwner(t), gateway.Request{Query: `{ s_receptor { id location } }`, Options: gateway.Options{Client: name}}).Release()
	}
	c := start(false)
	askAs(c, "early")
	c.decide(`qisDeprecateField(source: "s", element: "receptor.location", reason: "Outdated.")`)
	for _, name := range []string{"web", "", "web"} {
		askAs(c, name)
	}
	c.Close()

	c = start(true)
	askAs(c, "web")
	c.expect(`mutation { qisSaveQuery(name: "q", sql: "SELECT 1") { name } }`, `{"qisSaveQuery":null}`, "FORBIDDEN")
	c.Close()

	c = start(false)
	askAs(c, "web")
	c.expect(`{ qis { version deprecatedUsage { field client count } } }`, `{"qis":{"version":2,"deprecatedUsage":[
		{"field":"s_receptor.location","client":null,"count":1},{"field":"s_receptor.location","client":"web","count":3}]}}`)
	for i := range 1008 {
		askAs(c, fmt.Sprint("client ", i))
	}
	if usage := must(c.Usage.Deprecated(asOwner(t))); len(usage) != 1001 || usage[1].Client != "(others)" || usage[1].Count != 10 {
		t.Errorf("%d clients are counted, among them %+v", len(usage), usage[1])
	}
}
