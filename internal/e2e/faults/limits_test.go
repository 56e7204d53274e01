//go:build linux

package faults

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"qis/internal/testkit/pgtest"
)

const (
	family = `CREATE TABLE parent (id INTEGER PRIMARY KEY); INSERT INTO parent VALUES (1);
		CREATE TABLE kid (id INTEGER PRIMARY KEY, parent_id INTEGER REFERENCES parent (id));
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50) INSERT INTO kid SELECT i, 1 FROM n`
	oneParent = `{ s_parent { id } }`
)

func cycle(turns int) string {
	return "{ s_kid {" + strings.Repeat(" parent { kids {", turns) + " id" + strings.Repeat(" } }", turns) + " } }"
}

// peak is the most memory that the process has had, in KiB.
func (p *process) peak() (size int) {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid)))), "VmHWM:")
	must(fmt.Sscan(rest, &size))
	return size
}

func TestBombsAreRefusedWhileOtherRequestsGoOn(t *testing.T) {
	t.Parallel()
	home := newFolder(t, "sources: {s: {url: s.db}}")
	home.sqlite("s.db", family)
	qis := home.serve(t)
	count := &tally{t: t, right: qis.ask(oneParent).data}
	defer qis.load(oneParent, count.judge)()

	fragments := "{ s_kid { ...f40 } } fragment f0 on s_kid { id }"
	for i := range 40 {
		fragments += fmt.Sprintf(" fragment f%d on s_kid { ...f%d ...f%[2]d }", i+1, i)
	}
	filter := "{ s_kid(where: " + strings.Repeat("{parent: {kids: ", 7) + "{id: {_eq: 0}}" + strings.Repeat("}}", 7) + ") { id } }"
	before := qis.peak()
	for _, bomb := range []string{"{ s_kid {" + strings.Repeat(" id", 4000) + " } }", fragments, cycle(7), filter} {
		qis.expect(bomb, "LIMIT_EXCEEDED")
		count.awaitMore("other requests go on", &count.whole)
	}
	if grown := qis.peak() - before; grown > 100<<10 {
		t.Errorf("the process grew by %d KiB", grown)
	}
}

func TestHangupReloadsTheLimits(t *testing.T) {
	t.Parallel()
	const sources = "sources: {s: {url: s.db}}\n"
	home := newFolder(t, sources)
	home.sqlite("s.db", family)
	qis := home.serve(t)
	for _, step := range []struct {
		limits, want string
		taken        bool
	}{
		{"{}", `"kids"`, true}, {"{depth: 2}", "limits.depth", true}, {"{depth: deep}", "limits.depth", false},
		{"{roles: {admin: {rows: 100}}}", "limits.rows", true}, {"{body: 4KiB, timeout: 1ns}", "TIMEOUT", true}, {"{}", `"kids"`, true},
	} {
		if home.write("qis.yaml", sources+"limits: "+step.limits); qis.reload() != step.taken {
			t.Errorf("limits %s: taken should be %t", step.limits, step.taken)
		}
		qis.expect(cycle(1), step.want)
	}
}

// A lock hangs every statement on its table for as long as the test likes.
func TestAHungSourceHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	source := pgtest.New(t)
	source.Exec(t, manyRows)
	home := newFolder(t, fmt.Sprintf("timeout: 10m\nsources: {s: {url: s.db}, stuck: {url: %q, statements: 2}, lab: {url: %[1]q, timeout: 1s}}", source.URL))
	home.sqlite("s.db", family)
	qis := home.serve(t, "--watch=0")
	holder := must(pgx.Connect(t.Context(), source.URL))
	defer holder.Close(t.Context())
	must(holder.Exec(t.Context(), "BEGIN; LOCK item"))

	var waiting sync.WaitGroup
	for range 20 {
		waiting.Go(func() { qis.expect(`{ stuck_item_by_pk(id: 1) { id } }`, `{"id":1}`) })
	}
	eventually(t, "the hung source has all its turns taken", func() bool {
		return strings.Contains(qis.get("/metrics"), `qis_source_statements_running{source="stuck"} 2`+"\n")
	})
	const both = `{ lab_item_by_pk(id: 1) { id } s_parent { id } }`
	a := qis.expect(both, `"s_parent":[{"id":1}]`, "within its timeout of 1s")
	if !slices.Equal(a.codes, []string{"SOURCE_UNAVAILABLE"}) || !strings.Contains(qis.get("/metrics"), `qis_source_up{source="lab"} 0`) {
		t.Errorf("the source should count as down: %s", a.whole)
	}

	must(holder.Exec(t.Context(), "COMMIT"))
	waiting.Wait()
	qis.await(both, `"lab_item_by_pk":{"id":1}`)
	if !strings.Contains(qis.get("/metrics"), `qis_source_up{source="lab"} 1`) {
		t.Error("the source should count as up again")
	}
}

func (p *process) get(path string) string {
	response := must(http.Get(p.url + path))
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body)))
}
