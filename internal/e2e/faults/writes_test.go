package faults

import (
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"testing"

	"qis/internal/testkit/mysqltest"
	"qis/internal/testkit/pgtest"
)

// The table has no key, so that a write that was made twice would show.
const ledger = `CREATE TABLE entry(round int, side varchar(9))`

func TestAWriteThatIsCutIsWholeOrAbsentAndSaysWhich(t *testing.T) {
	t.Parallel()
	for engine, create := range map[string]func(*testing.T) string{
		"postgres": func(t *testing.T) string { db := pgtest.New(t); db.Exec(t, ledger); return db.URL },
		"mysql":    func(t *testing.T) string { db := mysqltest.New(t); db.Exec(t, ledger); return db.URL },
	} {
		t.Run(engine, func(t *testing.T) {
			direct := create(t)
			listener := must(net.Listen("tcp", "127.0.0.1:0"))
			defer listener.Close()
			server, cut := must(url.Parse(direct)).Host, &cutter{}
			cut.left.Store(-1)
			go cut.relay(listener, server)
			qis := newFolder(t, fmt.Sprintf("sources: {cut: {url: %q, writable: true}, direct: {url: %q}}",
				strings.Replace(direct, server, listener.Addr().String(), 1), direct)).serve(t, "--watch=0")
			write := func(round int) answer {
				return qis.ask(`mutation { a: insert_cut_entry(objects: {round: %d, side: "debit"}) { affected_rows }
					b: insert_cut_entry(objects: {round: %[1]d, side: "credit"}) { affected_rows } }`, round)
			}
			const plenty, steps = 1 << 30, 40
			// Background reads and new connections add to what a write is answered, so the least of a few counts.
			size, seen := int64(plenty), map[string]bool{}
			for range 5 {
				cut.left.Store(plenty)
				write(-1)
				size = min(size, plenty-cut.left.Load())
			}
			for round := range steps + 1 {
				cut.left.Store(-1)
				write(-1) // so that the pool has a connection
				cut.left.Store((size - 1) * int64(round) / steps)
				told := write(round)
				rows := strings.Count(qis.ask(`{ direct_entry(where: {round: {_eq: %d}}) { side } }`, round).data, "side")
				code := strings.Join(slices.Compact(told.codes), " ")
				if seen[code] = true; !slices.Contains(map[string][]int{"": {2}, "OUTCOME_UNKNOWN": {0, 2}, "SOURCE_UNAVAILABLE": {0}}[code], rows) {
					t.Errorf("%d rows were written, and the answer was %s", rows, told.whole)
				}
				if code == "OUTCOME_UNKNOWN" {
					qis.expect(`{ qis { audit(limit: 1) { outcome code } } }`, `{"outcome":"UNKNOWN","code":"OUTCOME_UNKNOWN"}`)
				}
			}
			if !seen["OUTCOME_UNKNOWN"] || !seen["SOURCE_UNAVAILABLE"] {
				t.Errorf("the cuts gave only %v", seen)
			}
		})
	}
}

func TestHangupOpensAndClosesASourceToWrites(t *testing.T) {
	t.Parallel()
	const insert = `mutation { insert_s_entry(objects: {round: 1}) { affected_rows } }`
	here := newFolder(t, "sources: {s: {url: s.db}}")
	here.sqlite("s.db", ledger)
	qis := here.serve(t)
	qis.expect(insert, "BAD_USER_INPUT")
	for _, step := range []struct{ settings, want string }{
		{"sources: {s: {url: s.db, writable: true}}", `"affected_rows":1`}, {"sources: {s: {url: s.db}}", "BAD_USER_INPUT"},
	} {
		if here.write("qis.yaml", step.settings); !qis.reload() {
			t.Fatal(qis.output.String())
		}
		qis.expect(insert, step.want)
	}
	here.write("t.csv", "a\n1\n")
	if here.write("qis.yaml", "sources: {t: {url: t.csv, writable: true}}"); qis.reload() || !strings.Contains(qis.output.String(), "writable is for") {
		t.Errorf("a writable file gave %s", qis.output.String())
	}
}
