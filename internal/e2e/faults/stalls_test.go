//go:build linux

package faults

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"qis/internal/testkit/mysqltest"
	"qis/internal/testkit/pgtest"
	"qis/internal/testkit/testproc"
)

const freeTable = "; CREATE TABLE free (id int PRIMARY KEY); INSERT INTO free VALUES (7)"

// While the lock is held, the other table is answered or the test never ends.
func TestALockedTableHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, url string, lock, unlock func()) {
		qis := newFolder(t, "timeout: 10m\nsources: {s: "+at(url)+"}").serve(t, "--watch=0")
		lock()
		var waiting sync.WaitGroup
		for i := range 60 {
			request := []string{nestedLedger, `{ s_entry { amt } }`, `{ s_entry_by_pk(id: 1) { amt acct { bal } } }`}[i%3]
			waiting.Go(func() { qis.expect(request, `"amt":0`) })
		}
		for range 50 {
			qis.expect(`{ s_free { id } }`, `{"id":7}`)
			qis.expect(`{ s_free { id } s_acct { bal } }`, `{"id":7}`)
		}
		unlock()
		waiting.Wait()
	}
	t.Run("postgres", func(t *testing.T) {
		db := pgtest.New(t)
		db.Exec(t, accounts+freeTable)
		holder := must(pgx.Connect(t.Context(), db.URL))
		defer holder.Close(t.Context())
		run := func(sql string) func() { return func() { must(holder.Exec(t.Context(), sql)) } }
		check(t, db.URL+"&pool_max_conns=4", run("BEGIN; ALTER TABLE entry ADD note text"), run("ROLLBACK"))
	})
	t.Run("mysql", func(t *testing.T) {
		server, err := mysqltest.Start()
		testproc.Check(t, err)
		defer server.Close()
		db := server.Create(t)
		db.Exec(t, accounts+freeTable)
		holder := must(db.Open(t).Conn(t.Context()))
		defer holder.Close()
		run := func(sql string) func() { return func() { must(holder.ExecContext(t.Context(), sql)) } }
		check(t, db.URL, run("LOCK TABLES entry WRITE"), run("UNLOCK TABLES"))
	})
}

// processesOf lists the postmaster of a server that the test has started, and then the processes under it.
func processesOf(t *testing.T, url string) []int {
	conn := must(pgx.Connect(t.Context(), url))
	defer conn.Close(t.Context())
	var pidFile string
	var backends []int
	const listing = "SELECT pg_read_file('postmaster.pid'), array_agg(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
	must(0, conn.QueryRow(t.Context(), listing).Scan(&pidFile, &backends))
	return append([]int{must(strconv.Atoi(strings.Fields(pidFile)[0]))}, backends...)
}

func TestAFrozenSourceIsDown(t *testing.T) {
	t.Parallel()
	server, err := pgtest.Start()
	testproc.Check(t, err)
	defer server.Close()
	db := &pgtest.DB{URL: must(server.Create("lab"))}
	db.Exec(t, accounts)
	home := newFolder(t, fmt.Sprintf(`
timeout: 10m
sources: {lab: {url: %q, check_timeout: 2s}, s: {url: s.db}}
views: {ids: {sql: SELECT id FROM lab.acct UNION ALL SELECT id + 10 FROM s.parent}}`, db.URL))
	home.sqlite("s.db", family)
	qis := home.serve(t, "--watch=100ms")
	const union, health = `{ ids(order_by: {id: asc}) { id } }`, `{ qis { sources { name health } } }`
	qis.expect(union, `[{"id":1},{"id":2},{"id":11}]`)

	processes := processesOf(t, db.URL)
	signal := func(signal syscall.Signal) {
		for _, pid := range processes {
			_ = syscall.Kill(pid, signal) // a backend may have ended
		}
	}
	signal(syscall.SIGSTOP)
	defer signal(syscall.SIGCONT)
	qis.await(health, `{"name":"lab","health":"DOWN"}`)
	qis.expect(union, `[{"id":11}]`, "SOURCE_SKIPPED")
	qis.expect(`{ lab_acct { entries { id } } }`, "SOURCE_UNAVAILABLE", "check_timeout")

	signal(syscall.SIGCONT)
	qis.await(health, `{"name":"lab","health":"UP"}`)
	qis.expect(union, `[{"id":1},{"id":2},{"id":11}]`)
}
