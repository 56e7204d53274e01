package mysql

import (
	"strings"
	"testing"
	"time"
)

func TestRevision(t *testing.T) {
	db, c := prepare(t, "CREATE TABLE t(id int AUTO_INCREMENT PRIMARY KEY, n int); CREATE TABLE other(n int)")
	execute := func(sql string) { db.Exec(t, sql) }
	time.Sleep(1100 * time.Millisecond) // the server keeps the time of a table's making to the second
	c.ExpectRevised("t", false, "INSERT INTO t(n) VALUES (1); ALTER TABLE other ADD m int", execute)
	for _, change := range []string{
		"CREATE TABLE twin LIKE t; RENAME TABLE t TO old, twin TO t", "ALTER TABLE t DROP n; ALTER TABLE t ADD n int DEFAULT 1", "ALTER TABLE t MODIFY n bigint",
	} {
		c.ExpectRevised("t", true, change, execute)
	}
}

func TestKeyOrderedAgreesWithThePlanner(t *testing.T) {
	for definition, want := range map[string]bool{
		"(a int unsigned PRIMARY KEY)": true, "(a varchar(9), b decimal(9), PRIMARY KEY (b, a))": true,
		"(a varchar(9), PRIMARY KEY (a(4)))": false, "(a int, b int, PRIMARY KEY (a, b DESC))": false,
		"(a int PRIMARY KEY) ENGINE=MEMORY": false, "(a year PRIMARY KEY)": false, "(a int, b date DEFAULT '2024-01-01', PRIMARY KEY (a, b))": false,
	} {
		db, c := prepare(t, "CREATE TABLE t"+definition)
		db.Exec(t, "SET sql_mode = ''; INSERT INTO t(a) VALUES (2001), (2002), (2003)")
		for _, desc := range []bool{false, true} {
			tree, outputs := c.FirstByKey("t", desc)
			compiled, err := c.Compile(tree, outputs...)
			if err != nil {
				t.Fatal(err)
			}
			read := compiled.(*statement)
			text, _ := read.template.Append([]byte("EXPLAIN "), nil, spell)
			plan := ""
			err = read.connector.use(t.Context(), func(s *session) error {
				return s.query(t.Context(), string(text), eachRow(func(r []string) { plan += strings.Join(r, " ") }))
			})
			if got := c.Table("t").KeyOrdered; err != nil || got != want || (strings.Contains(plan, "filesort") || strings.Contains(plan, "-> Sort")) == want {
				t.Errorf("%s: KeyOrdered is %v, with the error %v and the plan %s", definition, got, err, plan)
			}
		}
	}
}
