//go:build linux

package faults

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestTerminationFinishesTheRequestsUnderWay(t *testing.T) {
	t.Parallel()
	source, settings := geneSettings(t)
	qis := newFolder(t, settings).serve(t, "--watch=0")
	blocker := must(pgx.Connect(t.Context(), source.URL))
	defer blocker.Close(t.Context())
	must(blocker.Exec(t.Context(), `BEGIN; LOCK gene`))
	answered := make(chan answer)
	go func() { answered <- qis.ask(`{ lab_gene { symbol } }`) }()
	eventually(t, "the request waits at the source", func() (waits bool) {
		must(0, blocker.QueryRow(t.Context(), `SELECT count(*) > 0 FROM pg_locks WHERE NOT granted AND relation = 'gene'::regclass`).Scan(&waits))
		return waits
	})

	must(0, qis.Process.Signal(syscall.SIGTERM))
	eventually(t, "qis takes no more requests", func() bool { return qis.status("/readyz") != 200 })
	must(blocker.Exec(t.Context(), `COMMIT`))
	if a := <-answered; !strings.Contains(a.data, "TP53") {
		t.Errorf("the request got %s", a.whole)
	}
	if <-qis.exited; !qis.ProcessState.Success() {
		t.Errorf("qis ended with %v", qis.ProcessState)
	}
}

func TestHangupReloadsTheConfigurationWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	const first = "sources:\n  a: {url: a.db}\n"
	here := newFolder(t, first)
	here.sqlite("a.db", genes)
	here.write("b.csv", "gene_id,note\n1,guardian\n")
	qis := here.serve(t)
	qis.load(`{ a_gene { symbol } }`, func(a answer) {
		if !a.ok() || !strings.Contains(a.data, "TP53") {
			t.Errorf("during a reload: %s", a.whole)
		}
	})

	const second = first + "  b: {url: b.csv}\nlinks: [{from: b.b.gene_id, to: a.gene.id}]\nqueries: {notes: {sql: SELECT note FROM b.b}}\n"
	here.write("qis.yaml", second)
	if !qis.reload() {
		t.Fatal("a good file was refused")
	}
	version := qis.version()
	for _, bad := range []struct{ settings, cause string }{
		{"sources: [", "not valid YAML"},
		{second + "tiemout: 1s", "qis.yaml:6: unknown key"},
		{first + "  c: {url: missing.csv}", "missing.csv"},
		{first + "  c: {url: b.csv}\nqueries: {broken: {sql: SELECT nothing FROM c.b}}", "query broken"},
		{first + "auth: {anonymous: admin}", "auth"},
	} {
		here.write("qis.yaml", bad.settings)
		if qis.reload() || !strings.Contains(qis.output.String(), bad.cause) || qis.version() != version {
			t.Errorf("%q was taken, or refused without %q", bad.settings, bad.cause)
		}
		qis.expect(`{ notes { note } b_b { gene { symbol } } }`, `{"notes":[{"note":"guardian"}],"b_b":[{"gene":{"symbol":"TP53"}}]}`)
	}

	here.write("qis.yaml", "# Only the lines have moved.\n"+second)
	if !qis.reload() || qis.version() != version {
		t.Errorf("the same settings made version %d after %d", qis.version(), version)
	}
	here.sqlite("moved.db", genes+`; UPDATE gene SET band = 'q21'`)
	here.write("qis.yaml", strings.Replace(first, "a.db", "moved.db", 1))
	qis.reload()
	qis.expect(`{ a_gene { band } }`, "q21")
	qis.expect(`{ notes { note } }`, "Cannot query field")
}

func TestAdminsManageSources(t *testing.T) {
	t.Parallel()
	source, _ := geneSettings(t)
	here := newFolder(t, "sources: {fixed: {url: outside.csv}}\nadded_sources: {folder: uploads}")
	here.write("outside.csv", "n\n1\n")
	here.write("uploads/prices.csv", "id;price\n1;2,5\n")
	here.write("uploads/ragged.csv", "a,b\n1,2\n1,2,3\n")
	must(0, syscall.Symlink(here.path("outside.csv"), here.path("uploads/link.csv")))
	environment := []string{"QIS_SOURCE_LAB=" + source.URL, "QIS_SOURCE_WORD=hunter2", "PRIVATE=hunter2"}
	qis := here.serve(t, environment...)

	for arguments, cause := range map[string]string{
		`name: "x", url: "../outside.csv"`:                                      "no such file under the folder",
		fmt.Sprintf(`name: "x", url: %q`, here.path("outside.csv")):             "no such file under the folder",
		`name: "x", url: "link.csv"`:                                            "no such file under the folder",
		`name: "x", url: "ragged.csv"`:                                          "ragged.csv",
		`name: "x", url: "postgres://u:typed@127.0.0.1/db"`:                     "give the password as",
		`name: "x", url: "${QIS_SOURCE_LAB}&x=1?a&passfile=outside.csv"`:        "may be a secret or a file",
		`name: "x", url: "postgres://u:${PRIVATE}@127.0.0.1/db"`:                "PRIVATE is not one of QIS_SOURCE_*",
		`name: "x", url: "prices.csv", options: {prefix: "${QIS_SOURCE_WORD}"}`: "prefix cannot read the environment",
		`name: "x", url: "prices.csv", options: {separatr: ";"}`:                "did you mean",
		`name: "x", url: "prices.csv", options: {types: {nothing: "Int"}}`:      "nothing",
		`name: "x", url: "${QIS_SOURCE_LAB}&dbname=${QIS_SOURCE_WORD}"`:         "SOURCE_UNAVAILABLE",
		`name: "FIXED", url: "prices.csv"`:                                      "declared in qis.yaml",
		`name: "a.b", url: "prices.csv"`:                                        "a source's name is",
	} {
		if a := qis.expect(`mutation { qisAddSource(`+arguments+`) { name } }`, cause); strings.Contains(a.whole, "hunter2") {
			t.Errorf("a secret came back: %s", a.whole)
		}
	}
	qis.expect(`mutation { qisTestSource(url: "${QIS_SOURCE_LAB}") { error tables } }`, `{"error":null,"tables":["gene"]}`)
	qis.expect(`{ qis { version addedSources { name } sourceAllowance { files variables } } }`,
		`"version":1,"addedSources":[]`, `"prices.csv"`, `["QIS_SOURCE_LAB","QIS_SOURCE_WORD"]`)

	qis.expect(`mutation { qisAddSource(name: "lab", url: "${QIS_SOURCE_LAB}") { health } }`, "UP")
	qis.expect(`mutation { qisAddSource(name: "shop", url: "prices.csv") { health } }`, "UP")
	qis.expect(`mutation { qisAddSource(name: "Shop", url: "prices.csv") { health } }`, "already")
	qis.expect(`mutation { qisChangeSource(name: "shop", url: "prices.csv", options: {keys: {prices: ["id"]}}) { health } }`, "UP")
	qis.expect(`mutation { qisChangeSource(name: "shop", url: "prices.csv", revision: "earlier") { health } }`, "CONFLICT")
	qis.expect(`mutation { qisSaveQuery(name: "priced", sql: "SELECT symbol, price FROM lab.gene JOIN shop.prices USING (id)") { status } }`, "OK")
	qis.expect(`mutation { qisRemoveSource(name: "shop") }`, "read by query priced")

	qis.kill()
	qis = here.serve(t, environment...)
	qis.expect(`{ priced { symbol } shop_prices_by_pk(id: 1) { id } qis { addedSources { url } } }`, "TP53", `{"id":1}`, `"${QIS_SOURCE_LAB}"`)

	qis.kill()
	qis = here.serve(t)
	qis.expect(`{ lab_gene { id } qis { source(name: "lab") { error } } }`, "SOURCE_UNAVAILABLE", "QIS_SOURCE_LAB is not set")
	qis.expect(`mutation { qisRemoveSource(name: "lab", force: true) }`, `"qisRemoveSource":"lab"`)
	qis.expect(`{ qis { queries { status } } }`, "BROKEN")
}
