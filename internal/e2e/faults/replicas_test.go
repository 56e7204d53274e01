//go:build linux

package faults

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"qis/internal/testkit/pgtest"
	"qis/internal/testkit/testproc"
)

const genes = `CREATE TABLE gene (id int PRIMARY KEY, symbol text NOT NULL, band text); INSERT INTO gene VALUES (1, 'TP53', 'p13')`

func geneSettings(t *testing.T) (*pgtest.DB, string) {
	source := pgtest.New(t)
	source.Exec(t, genes)
	return source, fmt.Sprintf("sources: {lab: {url: %q}}\n", source.URL)
}

func TestReplicasServeEachOthersChanges(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"postgres", "sqlite"} {
		t.Run(engine, func(t *testing.T) {
			source, settings := geneSettings(t)
			here := newFolder(t, settings+"added_sources: {folder: .}\nviews: {symbols: {sql: SELECT symbol FROM lab.gene}}")
			here.write("more.csv", "n\n7\n")
			catalog := "--catalog=shared.db"
			if engine == "postgres" {
				catalog = "--catalog=" + pgtest.New(t).URL
			}
			a, b := here.serve(t, catalog, "--watch=0"), here.serve(t, catalog, "--watch=0")
			if b.version() != 1 {
				t.Errorf("a second replica made version %d", b.version())
			}

			a.expect(`mutation { qisSaveQuery(name: "bands", sql: "SELECT band FROM lab.gene") { status } }`, "OK")
			b.expect(`mutation { qisSaveQuery(name: "again", sql: "SELECT * FROM bands") { status } }`, "OK")
			a.await(`{ again { band } }`, "p13")

			source.Exec(t, `ALTER TABLE gene RENAME band TO locus`)
			a.expect(`mutation { qisCapture(source: "lab") { version } }`, `"version":4`)
			b.await(`{ lab_gene { locus band } }`, `{"locus":"p13","band":"p13"}`)

			b.expect(`mutation { qisAddSource(name: "more", url: "more.csv") { health } }`, "UP")
			a.await(`{ more_more { n } }`, `"n":7`)
			a.expect(`mutation { qisRemoveSource(name: "more") }`, `"qisRemoveSource":"more"`)
			b.await(`{ qis { sources { name } } }`, `[{"name":"lab"}]`)
			b.expect(`{ qis { version } more: __type(name: "more_more") { name } }`, `"version":6`, `"more":null`)
		})
	}
}

func TestOneChangeMakesOneVersion(t *testing.T) {
	t.Parallel()
	source, settings := geneSettings(t)
	here, catalog := newFolder(t, settings), "--catalog="+pgtest.New(t).URL
	var replicas []*process
	for range 3 {
		replica := here.serve(t, catalog, "--watch=20ms")
		replica.load(`{ lab_gene { symbol } }`, func(a answer) {
			if a.data != `{"lab_gene":[{"symbol":"TP53"}]}` || !a.ok() {
				t.Errorf("during a migration: %s", a.whole)
			}
		})
		replicas = append(replicas, replica)
	}
	const changes = 12
	for i := range changes {
		source.Exec(t, fmt.Sprintf(`ALTER TABLE gene ADD c%d int DEFAULT %[1]d`, i))
		replicas[i%len(replicas)].await(fmt.Sprintf(`{ lab_gene { c%d } }`, i), fmt.Sprintf(`"c%d":%[1]d`, i))
	}
	for _, replica := range replicas {
		replica.await(fmt.Sprintf(`{ lab_gene { c%d } }`, changes-1), fmt.Sprintf(`:%d}`, changes-1))
		deltas := replica.ask(`{ qis { deltas { kind } } }`).data
		if replica.version() != 1+changes || strings.Count(deltas, "ADDED") != changes || strings.Count(deltas, "kind") != changes {
			t.Errorf("%d changes made version %d, with %s", changes, replica.version(), deltas)
		}
	}
}

func TestReplicasServeWhileTheCatalogIsDown(t *testing.T) {
	t.Parallel()
	server, err := pgtest.Start()
	testproc.Check(t, err)
	defer server.Close()
	source, settings := geneSettings(t)
	here := newFolder(t, settings)
	qis := here.serve(t, "--catalog="+must(server.Create("catalog")), "--watch=20ms")
	const save = `mutation { qisSaveQuery(name: "late", sql: "SELECT id FROM lab.gene") { status } }`

	server.Stop()
	eventually(t, "qis misses its catalog", func() bool { return strings.Contains(qis.output.String(), "catalog cannot be read") })
	source.Exec(t, `INSERT INTO gene VALUES (2, 'EGFR'); ALTER TABLE gene ADD extra int`)
	qis.expect(`{ lab_gene { symbol } }`, "EGFR")
	qis.expect(save, "CATALOG_UNAVAILABLE")
	if status := qis.status("/readyz"); status != http.StatusOK {
		t.Errorf("/readyz gives %d", status)
	}

	must(0, server.Restart())
	qis.await(`{ lab_gene { extra } }`, `"extra":null`)
	qis.await(save, "OK")
}

func TestAnOldReplicaLeavesANewConfigurationAlone(t *testing.T) {
	t.Parallel()
	source, settings := geneSettings(t)
	catalog := "--catalog=" + pgtest.New(t).URL
	old := newFolder(t, settings+"views: {former: {sql: SELECT id FROM lab.gene}}").serve(t, catalog, "--watch=0")
	next := newFolder(t, strings.Replace(settings, "{lab:", "{more: {url: more.csv}, lab:", 1)+"views: {latter: {sql: SELECT * FROM lab.gene}}")
	next.write("more.csv", "n\n7\n")
	rolled := next.serve(t, catalog, "--watch=0")

	old.await(`{ latter { symbol } }`, "TP53")
	old.expect(`{ more_more { n } }`, "SOURCE_UNAVAILABLE")
	source.Exec(t, `ALTER TABLE gene ADD extra int DEFAULT 3`)
	old.expect(`mutation { qisCapture(source: "lab") { version } }`, `"version":3`)
	rolled.await(`{ latter { extra } more_more { n } }`, `{"latter":[{"extra":3}],"more_more":[{"n":7}]}`)
}

func TestReplicasThatSeeASourceDifferentlySaySo(t *testing.T) {
	t.Parallel()
	catalog := "--catalog=" + pgtest.New(t).URL
	var replicas []*process
	for _, header := range []string{"id,left", "id,right"} {
		here := newFolder(t, "sources: {f: {url: t.csv}}")
		here.write("t.csv", header+"\n1,2\n")
		replicas = append(replicas, here.serve(t, catalog, "--watch=20ms"))
	}
	eventually(t, "one gives up", func() bool {
		return strings.Contains(replicas[0].output.String()+replicas[1].output.String(), "keeps finding a different schema")
	})
}

func TestOneReplicaDeliversAlertsUntilItDies(t *testing.T) {
	t.Parallel()
	var mutex sync.Mutex
	received := map[string]int{}
	times := func(id string) int {
		mutex.Lock()
		defer mutex.Unlock()
		return received[id]
	}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		received[r.Header.Get("Qis-Alert-Id")]++
	}))
	defer receiver.Close()
	source, settings := geneSettings(t)
	here, catalog := newFolder(t, settings+fmt.Sprintf("webhooks: [{url: %q}]", receiver.URL)), "--catalog="+pgtest.New(t).URL
	raise := func(id string) {
		source.Exec(t, `ALTER TABLE gene ADD c`+id+` int`)
		eventually(t, "alert "+id+" arrives", func() bool { return times(id) > 0 })
	}
	first := here.serve(t, catalog, "--watch=20ms")
	raise("1")
	here.serve(t, catalog, "--watch=20ms")
	raise("2")
	raise("3")
	first.kill()
	raise("4")
	if times("1") != 1 || times("2") != 1 || times("4") != 1 {
		t.Errorf("deliveries by id: %v", received)
	}
}
