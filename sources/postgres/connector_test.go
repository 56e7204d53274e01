package postgres

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"qis/internal/testkit/pgtest"
	"qis/internal/testkit/testproc"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	st "qis/sources/sourcetest"
)

func TestBadURLHidesPassword(t *testing.T) {
	for url, cause := range map[string]string{
		"postgres://u:hunter@127.0.0.1/db?sslmode=maybe":          "sslmode",
		"postgres://127.0.0.1/db?password=hunter&sslmode=maybe":   "sslmode",
		"postgres://u:hunter@127.0.0.1:port/db":                   "port",
		"postgres://u:hunter%zz@127.0.0.1/db":                     "percent-encoded",
		"postgres://u:hunter/2@127.0.0.1/db":                      "percent-encoded",
		"postgres://u:a@hunter@127.0.0.1/db":                      "percent-encoded",
		"postgres://u:hunter@127.0.0.1/db?pool_max_conns=several": "pool_max_conns",
	} {
		if _, err := New(url, nil); err == nil || strings.Contains(err.Error(), "hunter") || !strings.Contains(strings.ToLower(err.Error()), cause) {
			t.Errorf("%s: got %v, want it to name %q", url, err, cause)
		}
	}
	for _, url := range []string{"postgres://127.0.0.1/db?user=me@example&password=hunter%3Fa%3Db", "postgres://u:hunter?a=b@127.0.0.1/db"} {
		if config, err := parseURL(url); err != nil || config.ConnConfig.Password != "hunter?a=b" {
			t.Errorf("%s was misread: %v", url, err)
		}
	}
}

func TestOutage(t *testing.T) {
	server, err := pgtest.Start()
	testproc.Check(t, err)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	defer server.Close()
	url, err := server.Create("outage")
	must(err)
	(&pgtest.DB{URL: url}).Exec(t, "CREATE TABLE t AS SELECT 1 AS n")
	connector := connect(t, url+"&password=hunter")
	c := st.Capture(t, connector)
	scan, _ := c.Scan("t")

	must(server.Restart())
	c.Expect(scan, query.Outputs(scan), "1")
	server.Stop()
	c.ExpectFailure(scan, sources.Unavailable)
	if _, err := connector.Capture(t.Context(), nil); sources.FailureOf(err) != sources.Unavailable || strings.Contains(err.Error(), "hunter") {
		t.Errorf("got %v", err)
	}
	must(server.Restart())
	c.Expect(scan, query.Outputs(scan), "1")
}

func TestCancellationReachesTheServer(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, `CREATE VIEW slow AS SELECT 1 AS n FROM pg_sleep(3600);
		CREATE VIEW sleepers AS SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()`)
	for _, url := range []string{db.URL, pgtest.Bouncer(t, db)} {
		c := st.Capture(t, connect(t, url))
		sleepers, _ := c.Scan("sleepers")
		await := func(count int) {
			for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
				if rows, _ := c.Rows(sleepers, nil); len(rows) == count {
					return
				} else if time.Now().After(deadline) {
					t.Fatalf("%d statements are running, want %d", len(rows), count)
				}
			}
		}
		slow, _ := c.Scan("slow")
		statement, _ := c.Compile(slow)
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error, 1)
		go func() { done <- statement.Run(ctx, nil, discard{}) }()
		await(1)
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		await(0)
	}
}

func TestPreparedStatementsAreBounded(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, "CREATE TABLE t(n int); CREATE VIEW prepared AS SELECT name FROM pg_prepared_statements")
	c := st.Capture(t, connect(t, db.URL+"&pool_max_conns=1"))
	scan, column := c.Scan("t")
	var columns []query.Ref
	for range maxStatements + 10 {
		columns = append(columns, column("n"))
		c.Expect(scan, columns)
	}
	prepared, _ := c.Scan("prepared")
	c.Expect(prepared, nil, make([]string, maxStatements)...)
}

type discard struct{}

func (discard) Row([]scalar.Value) error { return nil }

func (discard) Unreadable(int) {}

func TestRowsAllocateNothing(t *testing.T) {
	_, c := prepare(t, "CREATE TABLE t AS SELECT n, 'w' || n AS w FROM generate_series(1, 1000) n")
	scan, column := c.Scan("t")
	statement, _ := c.Compile(query.Where(scan, st.Compare(column("n"), query.OpGt, "0")), query.Outputs(scan)...)
	if allocations := testing.AllocsPerRun(20, func() { _ = statement.Run(t.Context(), nil, discard{}) }); allocations > 12 {
		t.Errorf("1,000 rows took %v allocations", allocations)
	}
}
