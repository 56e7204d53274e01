package mysql

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"qis/catalog"
	"qis/internal/testkit/mysqltest"
	"qis/internal/testkit/testproc"
	"qis/query"
	"qis/sources"
	"qis/sources/sourcetest"
)

func TestURLMistakesHoldNoPassword(t *testing.T) {
	for url, want := range map[string]string{
		"mysql://u:hunter2#x@h/db":               "percent-encoded",
		"mysql://u:hunter2/x@h/db":               "percent-encoded",
		"mysql://u:12?hunter2=x@h/db":            "percent-encoded",
		"mysql://u:hunter2@tcp(h:3306)/db":       "mysql://USER:PASSWORD@HOST:PORT/DATABASE",
		"mysql://u:hunter2@h":                    "name a database",
		"mysql://u:hunter2@h/db?useSSL=true":     `unknown option "useSSL"`,
		"mysql://u:hunter2@h/db?tls=yes":         "tls must be",
		"mysql://u:hunter2@h/db?tls_ca=none.pem": "none.pem",
	} {
		if _, err := New(url, nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func TestCaptureOfSeveralDatabases(t *testing.T) {
	first, second := mysqltest.New(t), mysqltest.New(t)
	second.Exec(t, "CREATE TABLE city(id int PRIMARY KEY, code char(3), UNIQUE(code)) COMMENT 'Cities'; INSERT INTO city VALUES (1, 'OSL')")
	first.Exec(t, fmt.Sprintf(`CREATE TABLE trip(src int NOT NULL COMMENT 'From', FOREIGN KEY (src) REFERENCES %s.city(id));
		CREATE TABLE log(n int) PARTITION BY HASH(n) PARTITIONS 2;
		CREATE TABLE gone(n int); CREATE VIEW broken AS SELECT n FROM gone; DROP TABLE gone`, second.Name))
	defer first.Exec(t, "DROP TABLE trip")
	c := sourcetest.Capture(t, connect(t, first.URL, first.Name, second.Name, "absent"))
	city, trip := c.Table(second.Name+".city"), c.Table("trip")
	wantKeys := []catalog.ForeignKey{{Columns: []string{"src"}, Target: city.Name, TargetColumns: []string{"id"}}}
	if len(c.Schema.Tables) != 3 || city.Comment != "Cities" || !city.Unique([]string{"code"}) || city.Columns[1].Sample == "" ||
		!reflect.DeepEqual(trip.ForeignKeys, wantKeys) || trip.Columns[0].Comment != "From" || !trip.Columns[0].NotNull {
		t.Errorf("got %d tables, with %+v and %+v", len(c.Schema.Tables), city, trip)
	}
	if problems := fmt.Sprint(c.Schema.Problems); !strings.Contains(problems, `"absent" does not exist`) || !strings.Contains(problems, "broken cannot be read") {
		t.Errorf("got the problems %s", problems)
	}
	scan, _ := c.Scan(city.Name.String())
	c.Expect(scan, query.Outputs(scan), "1|OSL")
}

func TestLostPrivilegesAreNoDrops(t *testing.T) {
	db := mysqltest.New(t)
	db.Exec(t, `CREATE TABLE t(a int, b int); CREATE TABLE u(a int); CREATE TABLE hidden(a int); INSERT INTO t VALUES (1, 2);
		CREATE USER reader IDENTIFIED BY 'p@ss/'; GRANT SELECT ON t TO reader; GRANT SELECT ON u TO reader`)
	defer db.Exec(t, "DROP USER reader")
	c := sourcetest.Capture(t, connect(t, strings.Replace(db.URL, "root", "reader:p%40ss%2F", 1)))
	for _, change := range []struct {
		sql    string
		denied []string
	}{{"REVOKE SELECT ON t FROM reader", []string{"a", "b"}}, {"GRANT SELECT (a) ON t TO reader", []string{"b"}}} {
		db.Exec(t, change.sql)
		c.Recapture()
		scan, _ := c.Scan("t")
		c.ExpectFailure(scan, sources.Denied)
		if len(c.Schema.Tables) != 2 || len(scan.Columns) != 2 || len(c.Schema.Problems) != 1 || !reflect.DeepEqual(c.Schema.Problems[0].Denied, change.denied) {
			t.Errorf("%s: got %+v", change.sql, c.Schema)
		}
	}
	scan, column := c.Scan("t")
	scan.Columns = scan.Columns[:1]
	c.Expect(scan, refs(column("a")), "1")
	db.Exec(t, "GRANT SELECT ON t TO reader; DROP TABLE u")
	if c.Recapture(); len(c.Schema.Tables) != 1 || len(c.Schema.Problems) != 0 {
		t.Errorf("after a drop got %+v", c.Schema)
	}
}

func TestAChangedTypeIsDriftEvenInAFilter(t *testing.T) {
	db, c := prepare(t, "CREATE TABLE t(id int, v int NOT NULL)")
	for _, change := range []string{"int", "int unsigned", "varchar(9)", "varbinary(9)"} {
		scan, column := c.Scan("t")
		db.Exec(t, "ALTER TABLE t MODIFY v "+change)
		if _, err := c.Rows(query.Where(scan, query.Test(query.OpIsNull, column("v"))), refs(column("id"))); sources.FailureOf(err) != sources.Drift {
			t.Errorf("%s: got %v", change, err)
		}
		c.Recapture()
	}
}

func TestCancellingStopsTheServer(t *testing.T) {
	db, c := prepare(t, "CREATE VIEW slow AS SELECT max(x.n) AS n FROM (SELECT benchmark(1e11, sha2(rand(), 256)) AS n UNION ALL SELECT 1) x")
	scan, _ := c.Scan("slow")
	statement, _ := c.Compile(scan, query.Outputs(scan)...)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() { _ = statement.Run(ctx, nil, &sourcetest.Collector{}) }()
	pool := db.Open(t)
	for _, want := range []bool{true, false} {
		running := !want
		for deadline := time.Now().Add(30 * time.Second); running != want; time.Sleep(5 * time.Millisecond) {
			err := pool.QueryRow("SELECT count(*) > 0 FROM information_schema.processlist WHERE info LIKE '%slow` t1%' AND id <> connection_id()").Scan(&running)
			if err != nil || time.Now().After(deadline) {
				t.Fatalf("running is still %v: %v", running, err)
			}
		}
		cancel()
	}
}

func TestOutageAndHostileSettings(t *testing.T) {
	server, err := mysqltest.Start()
	testproc.Check(t, err)
	t.Cleanup(server.Close)
	db := server.Create(t)
	db.Exec(t, `CREATE TABLE t(s char(3), m timestamp NULL); INSERT INTO t VALUES ('\', '2024-03-10 02:30:00'), ('', NULL)`)
	connector := connect(t, db.URL)
	c := sourcetest.Capture(t, connector)
	scan, column := c.Scan("t")
	server.Stop()
	c.ExpectFailure(scan, sources.Unavailable)
	if _, err := connector.Capture(t.Context(), c.Schema); sources.FailureOf(err) != sources.Unavailable {
		t.Errorf("a capture during an outage gave %v", err)
	}
	testproc.Check(t, server.Restart())
	db.Exec(t, "SET GLOBAL time_zone = '-05:00', GLOBAL sql_select_limit = 1, GLOBAL sql_mode = 'NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH,ANSI'")
	c.Expect(scan, query.Outputs(scan), `\|2024-03-10 02:30:00+00`, "|NULL")
	c.Expect(query.Where(scan, compare(column("s"), query.OpLike, `\\`)), refs(column("s")), `\`)
}
