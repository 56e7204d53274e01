//go:build linux

package faults

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"qis/internal/testkit/pgtest"
)

const (
	pond         = "sources: {pond: {url: pond.db}}\nwebhook_hosts: [127.0.0.1]\n"
	latestOfFrog = `{ qis { continualQuery(name: "frogs") { latest } } }`
)

func pondFolder(t *testing.T) folder {
	here := newFolder(t, pond)
	here.sqlite("pond.db", `CREATE TABLE frog (id INTEGER PRIMARY KEY, species TEXT); INSERT INTO frog VALUES (1, 'green')`)
	return here
}

type news struct {
	ID      string
	Number  int
	Run     int
	Changes []struct{ Added []struct{ ID int } }
}

// inbox is a webhook's receiver, which keeps what it takes.
type inbox struct {
	url      string
	mutex    sync.Mutex
	refusing bool
	taken    []news
}

func newInbox(t *testing.T) *inbox {
	box := &inbox{}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		box.mutex.Lock()
		defer box.mutex.Unlock()
		var n news
		if box.refusing || json.NewDecoder(r.Body).Decode(&n) != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		box.taken = append(box.taken, n)
	}))
	t.Cleanup(receiver.Close)
	box.url = receiver.URL
	return box
}

func (b *inbox) refuse(refusing bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.refusing = refusing
}

// distinct removes duplicates by id, as a receiver should.
func (b *inbox) distinct() (all []news) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	seen := map[string]bool{}
	for _, n := range b.taken {
		if !seen[n.ID] {
			seen[n.ID], all = true, append(all, n)
		}
	}
	return all
}

func (b *inbox) follow(qis *process, rule string) {
	qis.expect(fmt.Sprintf(`mutation { qisSaveContinualQuery(name: "frogs", graphql: "{ pond_frog { id } }", %s, webhook: {url: %q, secret: "s"}) { name } }`,
		rule, b.url), `"name":"frogs"`)
}

func TestKillsLoseNoDefinitionResultOrNotification(t *testing.T) {
	t.Parallel()
	here, box := pondFolder(t), newInbox(t)
	box.refuse(true)
	qis := here.serve(t)
	box.follow(qis, `trigger: "@every 1s"`)
	const frogs = 4
	for id := 2; id <= frogs; id++ {
		here.sqlite("pond.db", fmt.Sprintf(`INSERT INTO frog VALUES (%d, 'wood')`, id))
		stored := fmt.Sprintf(`{"id":%d}`, id)
		qis.await(latestOfFrog, stored)
		qis.kill()

		must(0, os.Rename(here.path("pond.db"), here.path("away.db")))
		qis = here.serve(t)
		qis.expect(latestOfFrog, stored)
		must(0, os.Rename(here.path("away.db"), here.path("pond.db")))
	}
	box.refuse(false)
	var added []int
	eventually(t, "every frog has been told of", func() bool {
		added = nil
		for i, n := range box.distinct() {
			if n.Number != i+1 {
				t.Fatalf("notification %d came in place %d", n.Number, i+1)
			}
			for _, change := range n.Changes {
				for _, frog := range change.Added {
					added = append(added, frog.ID)
				}
			}
		}
		return len(added) >= frogs
	})
	if fmt.Sprint(added) != "[1 2 3 4]" {
		t.Errorf("the frogs told of are %v", added)
	}
}

func TestReplicasRunEachTurnOnceAndTakeOver(t *testing.T) {
	t.Parallel()
	here, box, catalog := pondFolder(t), newInbox(t), "--catalog="+pgtest.New(t).URL
	first, second := here.serve(t, catalog), here.serve(t, catalog)
	began := time.Now()
	box.follow(first, `trigger: "@every 1s", notify: {when: EACH_RUN}`)
	eventually(t, "it has run three times", func() bool { return len(box.distinct()) >= 3 })
	if runs, turns := len(box.distinct()), 1+int(time.Since(began)/time.Second); runs > turns {
		t.Errorf("%d runs in %d turns", runs, turns)
	}
	first.kill()
	here.sqlite("pond.db", `INSERT INTO frog VALUES (2, 'wood')`)
	second.await(latestOfFrog, `{"id":2}`)
	for i, n := range box.distinct() {
		if n.Number != i+1 || n.Run != i+1 {
			t.Errorf("notification %d, of run %d, came in place %d", n.Number, n.Run, i+1)
		}
	}
}

// command runs qis to its end, and gives what it printed.
func (f folder) command(args ...string) (output string, succeeded bool) {
	command := exec.Command(must(os.Executable()), args...)
	command.Dir, command.Env = string(f), append(os.Environ(), asBinary+"=1")
	printed, err := command.CombinedOutput()
	return string(printed), err == nil
}

func TestContinualQueriesThroughReloadCheckAndBackup(t *testing.T) {
	t.Parallel()
	const declared = "continual_queries: {greens: {graphql: '{ pond_frog(where: {%s: {_eq: \"green\"}}) { id } }', trigger: daily}}"
	here := pondFolder(t)
	qis := here.serve(t)
	newInbox(t).follow(qis, `trigger: "daily"`)
	qis.await(latestOfFrog, `{"id":1}`)
	qis.expect(`mutation { qisSaveBoard(title: "Pond", panels: [{name: "rows", kind: TABLE, query: "frogs"}]) { title } }`, `"title":"Pond"`)

	if here.write("qis.yaml", pond+fmt.Sprintf(declared, "colour")); qis.reload() {
		t.Error("a query of no such column was taken")
	}
	if here.write("qis.yaml", pond+fmt.Sprintf(declared, "species")); !qis.reload() {
		t.Error("a good query was refused")
	}
	qis.await(`{ qis { continualQuery(name: "greens") { latest } } }`, `{"id":1}`)

	here.sqlite("next.db", `CREATE TABLE frog (id INTEGER PRIMARY KEY)`)
	if report, passed := here.command("check", "--against", "pond=next.db"); passed || !strings.Contains(report, "continual query greens") {
		t.Errorf("qis check said:\n%s", report)
	}

	for _, args := range []string{"catalog export backup.db", "catalog import backup.db --catalog=restored.db"} {
		if output, succeeded := here.command(strings.Fields(args)...); !succeeded {
			t.Fatal(output)
		}
	}
	qis.kill()
	here.write("qis.yaml", pond)
	here.sqlite("pond.db", `DELETE FROM frog`)
	here.serve(t, "--catalog=restored.db").expect(`{ qis { continualQueries { name latest } boards { contents { sheet { rows } } } } }`,
		`"continualQueries":[{"name":"frogs","latest":{"pond_frog":[{"id":1}]}}]`, `"rows":[{"id":1}]`)
}

func TestARoleWithAShortTimeoutKeepsItInTheBackground(t *testing.T) {
	t.Parallel()
	here := pondFolder(t)
	here.write("qis.yaml", pond+`
live_interval: 5s
limits: {roles: {curator: {timeout: 1ns}}}
continual_queries: {frogs: {graphql: "{ pond_frog { id } }", trigger: daily}}`)
	here.serve(t).await(`{ qis { continualQueries { history { errors { code } } } } }`, `"code":"TIMEOUT"`)
}
