//go:build linux

package faults

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pressly/goose/v3"
	"golang.org/x/sys/unix"

	"qis/catalog"
	"qis/internal/store"
	"qis/internal/testkit/pgtest"
	"qis/versioning"
)

// acknowledged is what qis has said that it stored.
type acknowledged struct{ queries, columns []string }

// check finds a catalog whole: each version loads, and each column came with exactly one delta.
func (a *acknowledged) check(t *testing.T, location string, everyVersion bool) {
	t.Helper()
	catalogs, err := store.Open(t.Context(), location)
	if err != nil {
		t.Fatal(err)
	}
	defer catalogs.Close()
	latest := must(catalogs.Latest(t.Context()))
	for version := 1; everyVersion && version < latest.Version; version++ {
		must(catalogs.At(t.Context(), version))
	}
	for _, name := range a.queries {
		if latest.Query(name) == nil {
			t.Fatalf("query %s is lost", name)
		}
	}
	var columns, added []string
	for _, column := range latest.Source("lab").Table(catalog.TableName{Name: "gene"}).Columns[3:] {
		columns = append(columns, "gene."+column.Name)
	}
	for _, delta := range must(catalogs.Deltas(t.Context(), "", 0)) {
		if added = append(added, delta.Element); delta.Kind != versioning.Added {
			t.Fatalf("a delta from nowhere: %+v", delta)
		}
	}
	if !slices.Equal(columns, added) || slices.ContainsFunc(a.columns, func(name string) bool { return !slices.Contains(columns, "gene."+name) }) {
		t.Fatalf("columns %v, deltas %v, acknowledged %v", columns, added, a.columns)
	}
}

// work curates and captures until qis is gone.
func (a *acknowledged) work(qis *process, here folder, round int) {
	for step := 0; ; step++ {
		name := fmt.Sprintf("n%d_%d", round, step)
		var reply answer
		if (round+step)%3 == 0 && step < 9 {
			here.sqlite("lab.db", "ALTER TABLE gene ADD "+name+" int")
			if reply = qis.ask(`mutation { qisCapture(source: "lab") { version } }`); reply.ok() {
				a.columns = append(a.columns, name)
			}
		} else if reply = qis.ask(`mutation { qisSaveQuery(name: %q, sql: "SELECT id FROM lab.gene") { status } }`, name); reply.ok() {
			a.queries = append(a.queries, name)
		}
		if !reply.ok() {
			if reply.codes[0] != noAnswer {
				qis.t.Errorf("before the kill: %s", reply.whole)
			}
			return
		}
	}
}

func labFolder(t *testing.T) folder {
	here := newFolder(t, "sources: {lab: {url: lab.db}}")
	here.sqlite("lab.db", genes)
	return here
}

func TestKillsDuringCaptureAndCurationLoseNothingAcknowledged(t *testing.T) {
	t.Parallel()
	for engine, kills := range map[string]int{"sqlite": 45, "postgres": 25} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			here, random, done := labFolder(t), rand.New(rand.NewPCG(3, 4)), &acknowledged{}
			location := here.path("catalog.db")
			if engine == "postgres" {
				location = pgtest.New(t).URL
			}
			for round := range kills {
				qis := here.serve(t, "--catalog="+location)
				if round == 0 {
					qis.expect(`mutation { qisSaveQuery(name: "first", sql: "SELECT id FROM lab.gene") { status } }`, "OK")
					done.queries = append(done.queries, "first")
				}
				time.AfterFunc(time.Duration(random.Int64N(int64(60*time.Millisecond))), qis.kill)
				done.work(qis, here, round)
				<-qis.exited
				done.check(t, location, round == kills-1)
			}
		})
	}
}

// firstFormat copies what a catalog has published into one that no later migration has touched.
func firstFormat(t *testing.T, here folder, from string) []byte {
	db := must(sql.Open("sqlite", "file:"+here.path("first.db")))
	db.SetMaxOpenConns(1)
	provider := must(goose.NewProvider(goose.DialectSQLite3, db, os.DirFS("../../store/migrations"), goose.WithTableName("qis_migrations")))
	must(provider.UpTo(t.Context(), 1))
	must(db.Exec(`ATTACH ? AS today`, from))
	for _, table := range strings.Fields("versions sources tables queries deltas") {
		must(db.Exec(fmt.Sprintf(`INSERT INTO qis_%s SELECT * FROM today.qis_%[1]s`, table)))
	}
	must(0, db.Close())
	return must(os.ReadFile(here.path("first.db")))
}

func TestKillsDuringAMigrationLoseNothing(t *testing.T) {
	t.Parallel()
	here, random := labFolder(t), rand.New(rand.NewPCG(5, 6))
	writer := here.serve(t, "--catalog=today.db")
	writer.expect(`mutation { qisSaveQuery(name: "kept", sql: "SELECT id FROM lab.gene") { status } }`, "OK")
	writer.kill()
	old := firstFormat(t, here, here.path("today.db"))
	for round := range 30 {
		name := fmt.Sprintf("old%d.db", round)
		here.write(name, string(old))
		qis := here.launch(t, "--catalog="+name)
		// The journal shows that a migration is being written, and the log that all are done.
		for !qis.ended() && unix.Access(here.path(name+"-journal"), unix.F_OK) != nil && qis.output.String() == "" {
			time.Sleep(50 * time.Microsecond)
		}
		time.Sleep(time.Duration(random.Int64N(int64(3 * time.Millisecond))))
		qis.kill()
		(&acknowledged{queries: []string{"kept"}}).check(t, here.path(name), true)
	}
}

// A limit on the size of files fails a write just where a full disk would, and needs no privileges.
func TestAFullDiskStopsOnlyWhatMustBeStored(t *testing.T) {
	t.Parallel()
	here := newFolder(t, "sources: {lab: {url: lab.db}, notes: {url: notes.csv}}")
	here.sqlite("lab.db", genes)
	here.write("notes.csv", "n\n1\n")
	qis, done := here.serve(t, "--watch=50ms"), &acknowledged{}
	limit := func(bytes uint64) {
		must(0, unix.Prlimit(qis.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	save := func(name string) answer {
		reply := qis.ask(`mutation { qisSaveQuery(name: %q, sql: "SELECT id FROM lab.gene") { status } }`, name)
		if reply.ok() {
			done.queries = append(done.queries, name)
		}
		return reply
	}

	limit(uint64(must(os.Stat(here.path(".qis/catalog.db-wal"))).Size()) + 100_000)
	for save(fmt.Sprint("q", len(done.queries))).ok() {
	}
	if reply := save("refused"); !slices.Equal(reply.codes, []string{"CATALOG_UNAVAILABLE"}) {
		t.Errorf("on a full disk: %s", reply.whole)
	}
	qis.expect(`{ refused { id } }`, "Cannot query field")
	qis.expect(`{ q0 { id } }`, `{"q0":[{"id":1}]}`)
	limit(4096)
	here.write("notes.csv", "n\n"+strings.Repeat("2\n", 50_000))
	eventually(t, "the load fails", func() bool { return strings.Contains(qis.output.String(), "writing the loaded copy") })
	qis.expect(`{ notes_notes { n } qis { source(name: "notes") { health } } }`, `[{"n":1}]`, "DOWN")

	limit(unix.RLIM_INFINITY)
	if reply := save("later"); !reply.ok() {
		t.Errorf("with room again: %s", reply.whole)
	}
	qis.expect(`mutation { qisCapture(source: "notes") { health } }`, "UP")
	qis.expect(`{ notes_notes_aggregate { aggregate { count } } }`, `"count":50000`)
	qis.kill()
	done.check(t, here.path(".qis/catalog.db"), true)
}
