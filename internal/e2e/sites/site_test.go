package sites

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qis/catalog"
	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/sources/remote"
)

const ward = `
	CREATE TABLE patient(id int PRIMARY KEY, name text NOT NULL, dose int, is_public boolean NOT NULL);
	CREATE TABLE bed(id int PRIMARY KEY, patient_id int NOT NULL REFERENCES patient(id), free boolean);
	CREATE TABLE payroll(amount int);
	INSERT INTO patient VALUES (1, 'Ann', 5, true), (2, 'Bob', 7, true), (3, 'Cy', 0, false);
	INSERT INTO bed VALUES (1, 1, false), (2, 2, true);`

func sharing(name string, shares ...catalog.Share) access.Role {
	role := access.Role{Name: name, Declared: true}
	for _, share := range shares {
		role.Tables = append(role.Tables, access.Grant{Share: share})
	}
	return role
}

// wardSite exports the public patients. Its role staff sees those, visitor sees the name of one, and porter only beds.
func wardSite(t *testing.T, db harness.Database) *harness.SourceServer {
	source := db.Connect("lab")
	source.Options.Export = []catalog.Share{{Table: "patient", Columns: []string{"id", "name", "dose"}, Rows: "is_public"}, {Table: "bed"}}
	return harness.NewSite(t, gateway.Config{Sources: []gateway.Source{source}, Roles: []access.Role{
		sharing("staff", catalog.Share{Table: "lab.*"}),
		sharing("visitor", catalog.Share{Table: "lab.bed"}, catalog.Share{Table: "lab.patient", Columns: []string{"id", "name"}, Rows: "id = 1"}),
		sharing("porter", catalog.Share{Table: "lab.bed"}),
	}})
}

func keyedByRole(s *harness.SourceServer, key string, roleKeys map[string]string) gateway.Source {
	roleOf := func(ctx context.Context) string { return access.CallerOf(ctx).Role }
	return gateway.Source{Name: "s", ByRole: true, Connector: must(remote.New("qis+"+s.URL, remote.Options{Key: key, RoleKeys: roleKeys, RoleOf: roleOf}))}
}

func expectInRole(c harness.Client, role, text, data string, codes ...string) {
	c.T.Helper()
	c.Verify(c.Execute(c.InRole(role), gateway.Request{Query: text}), role+": "+text, data, codes...)
}

func TestSiteKeepsItsOwnRules(t *testing.T) {
	harness.EachEngine(t, ward, func(t *testing.T, db harness.Database) {
		s := wardSite(t, db)
		for key, hidden := range map[string][]string{"admin": {"payroll", "is_public"}, "visitor": {"payroll", "is_public", "dose"}} {
			sdl := must(harness.Serve(t, s.AsSource("s", key)).SDL(harness.AsOwner(t), 0))
			for _, name := range hidden {
				if strings.Contains(sdl, "  "+name+":") || strings.Contains(sdl, "s_"+name) {
					t.Errorf("the key of %s is told of %s", key, name)
				}
			}
		}
		harness.Serve(t, s.AsSource("s", "admin")).Expect(`{ s_patient_aggregate { aggregate { count } } }`, `{"s_patient_aggregate":{"aggregate":{"count":2}}}`)
		visitor := harness.Serve(t, s.AsSource("s", "visitor"))
		response := visitor.Expect(`{ s_bed(order_by: {id: asc}) { patient { name } } }`, `{"s_bed":[{"patient":{"name":"Ann"}},{"patient":null}]}`)
		if sent := harness.Statements(response); len(sent) != 1 || strings.Contains(sent[0].Text, "SELECT") {
			t.Errorf("want one tree, got %v", sent)
		}
		// Cy's dose is 0, and a division that met it would tell so.
		staff := harness.Open(t, gateway.Config{Sources: []gateway.Source{s.AsSource("s", "staff")}, Queries: []declare.Query{
			harness.StoredQuery("q", "SELECT name FROM s.patient WHERE 35 / dose = 5"),
		}})
		staff.Expect(`{ q { name } }`, `{"q":[{"name":"Bob"}]}`)
	})
}

func post(s *harness.SourceServer, key, route, body string) (int, string) {
	request := must(http.NewRequest(http.MethodPost, s.URL+"/source/"+route, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Content-Type", "application/json")
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	var text bytes.Buffer
	must(text.ReadFrom(response.Body))
	return response.StatusCode, text.String()
}

func scanOf(table, column string) string {
	return fmt.Sprintf(`{"kind":"scan","table":{"name":%q},"slots":[{"slot":0,"type":"Int","column":%q}]}`, table, column)
}

func queryOf(root string) string { return `{"tree":{"root":` + root + `,"columns":[0]}}` }

func TestSiteRefusesWhatNoGatewayWouldSend(t *testing.T) {
	s := wardSite(t, harness.NewSQLite(t, ward))
	dividing := func(table string) string {
		return `{"kind":"filter","inputs":[` + scanOf(table, "id") + `],"cond":{"op":"IS NULL","type":"Boolean","args":[` +
			`{"op":"/","type":"Int","args":[{"type":"Int","value":"1"},{"slot":0}]}]}}`
	}
	for _, test := range []struct {
		key, route, body string
		status           int
		want             string
	}{
		{"visitor", "v1/rows?source=lab", queryOf(scanOf("patient", "id")), 200, `{"rows":1}`},
		{"visitor", "v1/rows?source=lab", queryOf(scanOf("patient", "dose")), 409, "there is no column patient.dose"},
		{"visitor", "v1/rows?source=lab", queryOf(scanOf("patient", "absent")), 409, "there is no column patient.absent"},
		{"admin", "v1/rows?source=lab", queryOf(scanOf("payroll", "amount")), 409, "there is no table payroll"},
		{"admin", "v1/rows?source=lab", queryOf(scanOf("patient", "name")), 409, "not of the type"},
		{"admin", "v1/rows?source=lab", queryOf(dividing("bed")), 200, `{"rows":0}`},
		{"admin", "v1/rows?source=lab", queryOf(dividing("patient")), 409, "a table that has row rules"},
		{"admin", "v1/rows?source=lab", `{"sql":"SELECT * FROM payroll"}`, 400, "unknown field"},
		{"admin", "v1/rows?source=lab", queryOf(`{"kind":"scan","granted":true}`), 400, "unknown field"},
		{"admin", "v1/rows?source=lab", queryOf(`{"kind":"filter","inputs":[` + scanOf("bed", "id") + `],"cond":{"param":0}}`), 400, "no parameter 0"},
		{"admin", "v1/rows?source=other", queryOf(scanOf("bed", "id")), 403, "no source"},
		{"nobody", "v1/rows?source=lab", queryOf(scanOf("bed", "id")), 403, "no role"},
		{"admin", "v2/rows?source=lab", "{}", 400, "UNSUPPORTED_VERSION"},
	} {
		if status, got := post(s, test.key, test.route, test.body); status != test.status || !strings.Contains(got, test.want) {
			t.Errorf("%s %s\n got %d %q\nwant %d %s", test.key, test.body, status, got, test.status, test.want)
		}
	}
}

func TestRolesMapToKeys(t *testing.T) {
	s := wardSite(t, harness.NewPostgres(t, ward))
	names := harness.StoredQuery("names", "SELECT name FROM s.patient ORDER BY id")
	names.Cache = time.Hour
	var roles []access.Role
	for _, name := range []string{"doctor", "guestbook", "cleaner"} {
		roles = append(roles, sharing(name, catalog.Share{Table: "s.*"}))
		roles[len(roles)-1].Queries = []string{"names"}
	}
	keys := map[string]string{"doctor": "staff", "guestbook": "visitor"}
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{keyedByRole(s, "porter", keys)}, Roles: roles, Queries: []declare.Query{names}})
	answers := map[string]string{"doctor": `{"names":[{"name":"Ann"},{"name":"Bob"}]}`, "guestbook": `{"names":[{"name":"Ann"}]}`}
	for range 2 {
		for role, data := range answers {
			expectInRole(c, role, `{ names { name } }`, data)
		}
		expectInRole(c, "cleaner", `{ names { name } }`, `{"names":null}`, "FORBIDDEN")
	}
	expectInRole(c, "cleaner", `{ s_bed_by_pk(id: 2) { free } }`, `{"s_bed_by_pk":{"free":true}}`)
	expectInRole(c, "guestbook", `{ s_patient { dose } }`, `{"s_patient":null}`, "FORBIDDEN")
	expectInRole(c, "guestbook", `{ s_bed_by_pk(id: 2) { patient { name } } }`, `{"s_bed_by_pk":{"patient":null}}`)

	// The second subscribes while the first's poll is running.
	const live = `subscription { names { name } }`
	for first := range c.Subscribe(c.InRole("doctor"), gateway.Request{Query: live}) {
		c.Verify(first, live, answers["doctor"])
		for second := range c.Subscribe(c.InRole("guestbook"), gateway.Request{Query: live}) {
			c.Verify(second, live, answers["guestbook"])
			break
		}
		break
	}

	keyless := harness.Open(t, gateway.Config{Sources: []gateway.Source{keyedByRole(s, "", keys)}, Roles: roles[:2], Queries: []declare.Query{names}})
	keyless.Expect(`{ s_bed { id } }`, `{"s_bed":null}`, "FORBIDDEN")
	expectInRole(keyless, "doctor", `{ names { name } }`, answers["doctor"])
}

func TestARefusedKeyStopsOnlyItsRole(t *testing.T) {
	s := wardSite(t, harness.NewSQLite(t, ward))
	c := harness.Open(t, gateway.Config{
		Sources: []gateway.Source{keyedByRole(s, "porter", map[string]string{"doctor": "staff"})},
		Roles:   []access.Role{sharing("doctor", catalog.Share{Table: "s.*"})},
	})
	s.Between = func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		if access.CallerOf(r.Context()).Role == "staff" {
			r = r.WithContext(access.With(r.Context(), &access.Caller{Role: "revoked"}))
		}
		site.ServeHTTP(w, r)
	}
	must(c.Capture(t.Context(), "s"))
	c.Expect(`{ s_bed_by_pk(id: 2) { free } }`, `{"s_bed_by_pk":{"free":true}}`)
	expectInRole(c, "doctor", `{ s_patient { name } }`, `{"s_patient":null}`, "FORBIDDEN")
	if problems := c.Health()[0].Problems; harness.DeltasOf(c) != "" || len(problems) == 0 || !strings.Contains(problems[0], "the key of role doctor") {
		t.Errorf("got deltas %q and problems %q", harness.DeltasOf(c), problems)
	}
}

func TestRenamesConfirmedAtTheSite(t *testing.T) {
	db := harness.NewSQLite(t, harness.GenesAndProteins)
	s := harness.NewSite(t, gateway.Config{Sources: []gateway.Source{db.Connect("lab")}})
	early, late := harness.Serve(t, s.AsSource("s", "admin")), harness.Serve(t, s.AsSource("s", "admin"))
	const old = `{ s_gene_by_pk(id: 1) { location } s_pseudo_by_pk(id: 3) { location } }`

	db.Exec(t, "ALTER TABLE gene RENAME location TO locus; ALTER TABLE pseudo RENAME location TO band")
	early.Expect(old, `{"s_gene_by_pk":{"location":null},"s_pseudo_by_pk":{"location":null}}`, harness.DriftRemoved)
	must(s.ConfirmRename(harness.AsOwner(t), "lab", "gene.location", "gene.locus", false))
	must(s.ConfirmRename(harness.AsOwner(t), "lab", "pseudo.location", "pseudo.band", false))
	must(early.Capture(t.Context(), "s"))
	db.Exec(t, "ALTER TABLE pseudo RENAME TO fossil")
	must(early.Capture(t.Context(), "s"))
	must(s.ConfirmRename(harness.AsOwner(t), "lab", "pseudo", "fossil", false))
	must(early.Capture(t.Context(), "s"))

	for c, deltas := range map[harness.Client]string{
		late: "RENAMED fossil.location, RENAMED gene.location, RENAMED pseudo",
		early: "ADDED fossil, ADDED gene.locus, ADDED pseudo.band, REMOVED gene.location, REMOVED pseudo, REMOVED pseudo.location, " +
			"RENAMED gene.location, RENAMED pseudo, RENAMED pseudo.location",
	} {
		c.Expect(old, `{"s_gene_by_pk":{"location":"1p"},"s_pseudo_by_pk":{"location":"3p"}}`)
		if must(c.Capture(t.Context(), "s")); harness.DeltasOf(c) != deltas {
			t.Errorf("got %s\nwant %s", harness.DeltasOf(c), deltas)
		}
	}
}

func TestWhatTheSiteCuratesReachesTheGateway(t *testing.T) {
	db := harness.NewSQLite(t, harness.GenesAndProteins+"UPDATE gene SET size = 'n/a' WHERE id = 2")
	s := harness.NewSite(t, gateway.Config{Sources: []gateway.Source{db.Connect("lab")}})
	c := harness.Serve(t, s.AsSource("s", "admin"))
	c.Expect(`{ s_gene(order_by: {id: asc}) { size } }`, `{"s_gene":[{"size":10},{"size":null}]}`, harness.DriftUnconvertible)
	db.Exec(t, "ALTER TABLE gene DROP location")
	s.Ask(`mutation { qisCapture(source: "lab") { version } qisRestoreField(source: "lab", element: "gene.location", sql: "symbol || '!'") { version } }`)
	must(s.Annotate(harness.AsOwner(t), "lab", "gene.symbol", catalog.Annotation{Caption: "HGNC", Text: "As approved."}))
	c.Expect(`{ s_gene(where: {location: {_eq: "B!"}}) { location } }`, `{"s_gene":[{"location":"B!"}]}`)
	if must(c.Capture(t.Context(), "s")); !strings.Contains(must(c.SDL(harness.AsOwner(t), 0)), "**HGNC** As approved.") {
		t.Error("the schema lacks the site's annotation")
	}
}

func TestAOneColumnChangeIsASmallDelta(t *testing.T) {
	var tables strings.Builder
	for i := range 50 {
		fmt.Fprintf(&tables, "CREATE TABLE measurement_%d(id int PRIMARY KEY, a text, b text, c text, d numeric(10,2), e date);", i)
	}
	db := harness.NewPostgres(t, tables.String())
	s := harness.NewSite(t, gateway.Config{Sources: []gateway.Source{db.Connect("lab")}})
	var largest int
	s.Between = func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		answer := httptest.NewRecorder()
		site.ServeHTTP(answer, r)
		largest = max(largest, answer.Body.Len())
		w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
		must(answer.Body.WriteTo(w))
	}
	c := harness.Serve(t, s.AsSource("s", "admin"))
	t.Logf("the whole schema: %d bytes", largest)
	for _, change := range []string{"ADD temperature numeric(4,1)", "RENAME b TO barcode", "ALTER c TYPE varchar(20)", "DROP a"} {
		largest = 0
		db.Exec(t, "ALTER TABLE measurement_7 "+change)
		must(c.Capture(t.Context(), "s"))
		if t.Logf("%s: %d bytes", change, largest); largest > 300 {
			t.Errorf("%s took %d bytes", change, largest)
		}
	}
	if got, want := harness.DeltasOf(c), "ADDED measurement_7.temperature, REMOVED measurement_7.a, RENAMED measurement_7.b, RESIZED measurement_7.c"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAStreamThatEndsEarlyIsAnError(t *testing.T) {
	db := harness.NewPostgres(t, "CREATE TABLE n AS SELECT i, 20000 - i AS rest FROM generate_series(1, 20000) i")
	s := harness.NewSite(t, gateway.Config{Sources: []gateway.Source{db.Connect("lab")}})
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{s.AsSource("s", "admin")}, Queries: []declare.Query{harness.StoredQuery("q", "SELECT i / rest AS x FROM s.n")}})
	c.Expect(`{ q { x } }`, `{"q":null}`, "DATA_ERROR")
	for _, kept := range []func(int) int{func(int) int { return 0 }, func(n int) int { return n / 2 }, func(n int) int { return n - 1 }} {
		// A proxy that ends the body in good order leaves HTTP no way to tell.
		s.Between = func(w http.ResponseWriter, r *http.Request, site http.Handler) {
			answer := httptest.NewRecorder()
			site.ServeHTTP(answer, r)
			w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
			must(w.Write(answer.Body.Bytes()[:kept(answer.Body.Len())]))
		}
		c.Expect(`{ s_n { i } }`, `{"s_n":null}`, harness.DriftUnavailable)
	}
}

func TestAStaleFileAtTheSiteIsDeclared(t *testing.T) {
	path := harness.WriteFile(t, filepath.Join(t.TempDir(), "note.csv"), "id,text\n1,a\n")
	s := harness.NewSite(t, gateway.Config{Sources: []gateway.Source{harness.FileSource("lab", path)}})
	c := harness.Serve(t, s.AsSource("s", "admin"))
	harness.WriteFile(t, path, "id,text\n1,a\n2,\"b\n")
	_, _ = s.Capture(t.Context(), "lab")
	c.Expect(`{ s_note { text } }`, `{"s_note":[{"text":"a"}]}`, "SOURCE_STALE")
}
