package sqlite

import (
	"strings"
	"testing"
)

func TestRevision(t *testing.T) {
	connector, c := prepare(t, `CREATE TABLE "t"(n INT); CREATE TABLE other(n INT)`)
	run := func(sql string) { execute(t, connector.path, sql) }
	c.ExpectRevised("t", false, "INSERT INTO t VALUES (1); DELETE FROM t; ALTER TABLE other ADD m", run)
	c.ExpectRevised("t", true, `CREATE TABLE "twin"(n INT); DROP TABLE t; ALTER TABLE twin RENAME TO t`, run)
	c.ExpectRevised("t", true, "ALTER TABLE t ADD m", run)
}

func TestKeyOrderedAgreesWithThePlanner(t *testing.T) {
	for definition, want := range map[string]bool{
		"(a INTEGER PRIMARY KEY, other)": true, "(a TEXT PRIMARY KEY, other)": true, "(a TEXT COLLATE NOCASE PRIMARY KEY, other) WITHOUT ROWID": true,
		"(a INT NOT NULL, b TEXT NOT NULL, other ANY, PRIMARY KEY (b, a)) STRICT": true,
		"(a INT PRIMARY KEY, other)": false, "(a TEXT, other, PRIMARY KEY (a COLLATE NOCASE))": false,
		"(a TEXT, b TEXT, other, PRIMARY KEY (a, b DESC)) WITHOUT ROWID": false,
	} {
		connector, c := prepare(t, "CREATE TABLE t"+definition)
		for _, desc := range []bool{false, true} {
			tree, outputs := c.FirstByKey("t", desc)
			compiled, err := c.Compile(tree, outputs...)
			if err != nil {
				t.Fatal(err)
			}
			plan := queryPlan(t, connector, compiled.Text())
			if got := c.Table("t").KeyOrdered; got != want || strings.Contains(plan, "TEMP B-TREE") == want {
				t.Errorf("%s: KeyOrdered is %v, with the plan %s", definition, got, plan)
			}
		}
	}
}
