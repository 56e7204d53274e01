package resilience

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/store"
	"qis/versioning"
)

func linkOf(from, to, reverse string) []versioning.Link {
	return []versioning.Link{{From: []string{from}, To: []string{to}, Name: "far", Reverse: reverse}}
}

// settle gives the cleanups of old generations their turn, and stops early once the process is within bounds.
func settle(heapBound uint64, goroutineBound int) (heap uint64, goroutines int) {
	for range 20 {
		runtime.GC()
		time.Sleep(20 * time.Millisecond)
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		if heap, goroutines = stats.HeapAlloc, runtime.NumGoroutine(); heap <= heapBound && goroutines <= goroutineBound {
			break
		}
	}
	return heap, goroutines
}

// QIS_SOAK_ROUNDS makes the soak longer.
func TestSoakKeepsMemoryAndGoroutinesFlat(t *testing.T) {
	rounds := must(strconv.Atoi(cmp.Or(os.Getenv("QIS_SOAK_ROUNDS"), "60")))
	db := harness.NewPostgres(t, `CREATE TABLE gene (id int PRIMARY KEY, band text); INSERT INTO gene VALUES (1, 'p13')`)
	notes := harness.WriteFile(t, filepath.Join(t.TempDir(), "notes.csv"), "gene,note\n1,n\n")
	catalogs := must(store.Open(t.Context(), filepath.Join(t.TempDir(), "catalog.db")))
	t.Cleanup(func() { catalogs.Close() })
	config := gateway.Config{
		Store: catalogs, Sources: []gateway.Source{db.Connect("s"), harness.FileSource("f", notes)}, Links: linkOf("f.notes.gene", "s.gene.id", "notes"),
		Queries: []declare.Query{harness.StoredQuery("bands", `SELECT band FROM s.gene`)},
	}
	config.Queries[0].Cache = time.Hour
	c := harness.Open(t, config)

	soak := func(rounds int) {
		for round := range rounds {
			db.Exec(t, `ALTER TABLE gene RENAME band TO locus`)
			c.Expect(`{ s_gene { band } bands { band } }`, `{"s_gene":[{"band":"p13"}],"bands":[{"band":"p13"}]}`)
			db.Exec(t, `ALTER TABLE gene RENAME locus TO band`)
			note := fmt.Sprint("n", round)
			harness.WriteFile(t, notes, "gene,note\n1,"+note+"\n")
			must(c.Capture(t.Context(), "f"))
			must(0, c.Reload(t.Context(), config, store.AuditEntry{Action: "reload"}))
			c.Expect(`{ s_gene { locus notes { `+note+`: note } } }`, fmt.Sprintf(`{"s_gene":[{"locus":"p13","notes":[{%q:%[1]q}]}]}`, note))
		}
	}
	soak(20)
	warmHeap, warmGoroutines := settle(0, 0)
	soak(rounds)
	const heapSlack, goroutineSlack = 2 << 20, 10
	heap, goroutines := settle(warmHeap, warmGoroutines)
	t.Logf("%d schema changes: heap %d to %d KB, goroutines %d to %d", 2*rounds, warmHeap>>10, heap>>10, warmGoroutines, goroutines)
	if heap > warmHeap+heapSlack || goroutines > warmGoroutines+goroutineSlack {
		t.Error("the process grows")
	}
}
