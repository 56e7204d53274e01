package sourcetest

import (
	"testing"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// MigratedTables is what the changes of ExpectDrift start from.
const MigratedTables = `CREATE TABLE t(id int PRIMARY KEY, title varchar(9), secret varchar(9), price numeric(10,2), n int);
	CREATE TABLE twin(id int PRIMARY KEY, title varchar(9), secret varchar(9), price numeric(10,2), n int);
	INSERT INTO t VALUES (1, 'a', 'b', 5, 1); INSERT INTO twin VALUES (1, 'c', 'd', 6, 1)`

// ExpectDrift makes a change between runs of statements on the table t of MigratedTables. They once read a column `gone`,
// and if aliased, they know the table as `former`. None may then deliver or change a row, the fingerprint must change, and after a capture all must work.
func ExpectDrift(t *testing.T, connector sources.Connector, aliased bool, change func()) {
	t.Helper()
	c := Capture(t, connector)
	used := c.useMigrated(aliased)
	for range 3 { // enough for a connector to prepare it
		used.expectSuccess(t, c)
	}
	unused := c.useMigrated(aliased)
	change()
	expectRefused := func(when string, uses ...migratedUse) {
		for _, use := range uses {
			var rows Collector
			if err := use.read.Run(t.Context(), nil, &rows); sources.FailureOf(err) != sources.Drift || rows.Rows != nil {
				t.Errorf("%s: a read gave %q and the error %v", when, rows.Rows, err)
			}
			if _, err := connector.(sources.Writer).Write(t.Context(), use.writes, use.fingerprint); sources.FailureOf(err) != sources.Drift {
				t.Errorf("%s: a write gave the error %v", when, err)
			}
		}
	}
	expectRefused("before a capture", used, used, unused)
	if now, err := connector.Fingerprint(t.Context()); err != nil || now == c.Schema.Fingerprint {
		t.Errorf("the fingerprint is as it was, or has the error %v", err)
	}
	outdated := *c
	c.Recapture()
	expectRefused("before the capture is published", used, outdated.useMigrated(aliased))
	c.useMigrated(aliased).expectSuccess(t, c)
}

type migratedUse struct {
	read        sources.Statement
	writes      []*query.Write
	fingerprint string
}

// useMigrated shows only the title and price, so that n is read by a condition alone.
func (c *Captured) useMigrated(aliased bool) migratedUse {
	c.t.Helper()
	scan, column := c.Scan("t")
	scan.FormerColumns = []string{"gone"}
	if aliased {
		scan.FormerName = &catalog.TableName{Name: "former"}
	}
	condition := Compare(column("n"), query.OpEq, "1")
	read, err := c.Compile(query.Where(scan, condition), column("title"), column("price"))
	if err != nil {
		c.t.Fatal(err)
	}
	update := &query.Write{Kind: query.Update, Table: scan, Where: condition, Columns: Refs(column("n")), Rows: [][]query.Cell{{{Value: scalar.Integer(1)}}}}
	return migratedUse{read, []*query.Write{update}, c.Schema.Fingerprint}
}

func (u migratedUse) expectSuccess(t *testing.T, c *Captured) {
	t.Helper()
	var rows Collector
	if err := u.read.Run(t.Context(), nil, &rows); err != nil || len(rows.Rows) != 1 {
		t.Fatalf("a read gave %q and the error %v", rows.Rows, err)
	}
	if written, err := c.write(t.Context(), u.writes...); err != nil || written[0].Count != 1 {
		t.Fatalf("a write gave %v and the error %v", written, err)
	}
}
