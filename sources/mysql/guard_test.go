package mysql

import (
	"strings"
	"testing"
	"time"

	"qis/internal/testkit/mysqltest"
	"qis/query"
	"qis/sources"
	st "qis/sources/sourcetest"
)

const swapColumns = "ALTER TABLE t CHANGE title secret varchar(9), CHANGE secret title varchar(9)"

func TestMigrationsAreDrift(t *testing.T) {
	for name, change := range map[string]string{
		"columns swap names":      swapColumns,
		"a column takes a name":   "ALTER TABLE t DROP title; ALTER TABLE t CHANGE secret title varchar(9)",
		"a filter's column again": "ALTER TABLE t DROP n; ALTER TABLE t ADD n int DEFAULT 1",
		"another scale":           "ALTER TABLE t MODIFY price numeric(12,4)",
		"another character set":   "ALTER TABLE t CONVERT TO CHARACTER SET ascii",
		"the key gains a column":  "ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (id, n)",
		"a dropped name is back":  "ALTER TABLE t ADD gone int",
		"an alias is taken":       "RENAME TABLE twin TO former",
		"a twin takes the name":   "DO sleep(1.1); CREATE TABLE copy LIKE t; INSERT INTO copy SELECT * FROM twin; RENAME TABLE t TO old, copy TO t",
		"what no listing shows":   "ALTER TABLE t ADD CHECK (n > 0)",
	} {
		t.Run(name, func(t *testing.T) {
			db := mysqltest.New(t)
			db.Exec(t, st.MigratedTables)
			st.ExpectDrift(t, connect(t, db.URL+"?pool_max_conns=1"), name == "an alias is taken", func() { db.Exec(t, change) })
		})
	}
}

func TestMigrationsAreDriftWithPrivilegesOnColumns(t *testing.T) {
	db := mysqltest.New(t)
	db.Exec(t, st.MigratedTables+"; CREATE USER partial; GRANT SELECT (id, title, secret, price, n), UPDATE (n) ON t TO partial")
	defer db.Exec(t, "DROP USER partial")
	st.ExpectDrift(t, connect(t, strings.Replace(db.URL, "root", "partial", 1)), false, func() { db.Exec(t, swapColumns) })
}

func TestPrivilegesThatMoveToColumnsLeadToACapture(t *testing.T) {
	db := mysqltest.New(t)
	db.Exec(t, "CREATE TABLE t(n int); INSERT INTO t VALUES (1); CREATE USER moved; GRANT SELECT ON t TO moved")
	defer db.Exec(t, "DROP USER moved")
	connector := connect(t, strings.Replace(db.URL, "root", "moved", 1))
	c := st.Capture(t, connector)
	scan, _ := c.Scan("t")
	db.Exec(t, "REVOKE SELECT ON t FROM moved; GRANT SELECT (n) ON t TO moved")
	c.ExpectFailure(scan, sources.Drift)
	if now, _ := connector.Fingerprint(t.Context()); now == c.Schema.Fingerprint {
		t.Error("the fingerprint is as it was")
	}
	c.Recapture()
	c.Expect(scan, query.Outputs(scan), "1")
}

func TestAViewOfAChangedTableIsDrift(t *testing.T) {
	db, c := prepare(t, "CREATE TABLE t(v varchar(9) CHARACTER SET latin1); CREATE VIEW w AS SELECT v FROM t")
	db.Exec(t, "ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4; INSERT INTO t VALUES ('日本')")
	for _, name := range []string{"t", "w"} {
		scan, column := c.Scan(name)
		c.ExpectFailure(query.Where(scan, st.Compare(column("v"), query.OpEq, "日本")), sources.Drift)
	}
	c.Recapture()
	scan, column := c.Scan("w")
	c.Expect(query.Where(scan, st.Compare(column("v"), query.OpEq, "日本")), query.Outputs(scan), "日本")
}

func TestNewRowsAreNoDriftAndReadsKeepNoLock(t *testing.T) {
	db, c := prepare(t, "CREATE TABLE t(id int AUTO_INCREMENT PRIMARY KEY); CREATE TABLE u(id int)")
	scan, _ := c.Scan("t")
	other, _ := c.Scan("u")
	db.Exec(t, "INSERT INTO t VALUES (), (); DROP TABLE u")
	c.Expect(scan, query.Outputs(scan), "1", "2")
	c.ExpectFailure(&query.Join{Left: scan, Right: other}, sources.Drift)
	db.Exec(t, "SET lock_wait_timeout = 5; DROP TABLE t")
}

func TestAReadThatWaitsForAMigrationIsDrift(t *testing.T) {
	db, c := prepare(t, st.MigratedTables)
	scan, _ := c.Scan("t")
	pool := db.Open(t)
	owner, err := pool.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer owner.Close()
	execute := func(sql string) {
		if _, err := owner.ExecContext(t.Context(), sql); err != nil {
			t.Fatal(err)
		}
	}
	execute("LOCK TABLES t WRITE")
	failure := make(chan error, 1)
	go func() {
		_, err := c.Rows(scan, query.Outputs(scan))
		failure <- err
	}()
	for waiting := false; !waiting && len(failure) == 0; time.Sleep(5 * time.Millisecond) {
		_ = pool.QueryRow("SELECT count(*) > 0 FROM information_schema.processlist WHERE db = database() AND state LIKE '%metadata lock'").Scan(&waiting)
	}
	execute(swapColumns)
	execute("UNLOCK TABLES")
	if err := <-failure; sources.FailureOf(err) != sources.Drift {
		t.Errorf("got %v", err)
	}
}

func BenchmarkByKey(b *testing.B) {
	db := mysqltest.New(b)
	db.Exec(b, st.MigratedTables)
	connector, _ := New(db.URL, nil)
	defer connector.Close()
	schema, err := connector.Capture(b.Context(), nil)
	if err != nil {
		b.Fatal(err)
	}
	var slots query.Slots
	table := schema.Tables[0]
	id := slots.New(table.Columns[0].Type)
	scan := &query.Scan{Def: &table.TableDef, Columns: []query.ScanColumn{{Ref: id, Def: &table.Columns[0]}}}
	compiled, _ := connector.Compile(query.Where(scan, st.Compare(id, query.OpEq, "1")), st.Refs(id), schema.Fingerprint)
	guard := compiled.(*statement).guard
	steps := strings.SplitAfter(guard.text, ";")
	for i, name := range []string{"guarded", "without the time", "probe alone"} {
		guard.text = strings.Join(steps[:3-i], "")
		guard.checks = guard.checks[:3-i]
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := compiled.Run(b.Context(), nil, &st.Collector{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
