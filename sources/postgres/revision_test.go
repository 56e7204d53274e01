package postgres

import (
	"strings"
	"testing"

	"qis/internal/testkit/pgtest"
	st "qis/sources/sourcetest"
)

func TestRevision(t *testing.T) {
	db, c := prepare(t, "CREATE TABLE t(id int PRIMARY KEY, n int); CREATE TABLE twin(LIKE t)")
	execute := func(sql string) { db.Exec(t, sql) }
	for _, change := range []string{"INSERT INTO t VALUES (1, 2)", "TRUNCATE t", "VACUUM FULL FREEZE ANALYZE t", "ALTER TABLE twin ADD m int"} {
		c.ExpectRevised("t", false, change, execute)
	}
	for _, change := range []string{
		"ALTER TABLE t ALTER n TYPE int USING n * 100", "ALTER TABLE t DROP n, ADD n int", "DROP TABLE t; ALTER TABLE twin RENAME TO t", "ALTER TABLE t DROP m",
	} {
		c.ExpectRevised("t", true, change, execute)
	}
}

func TestKeyOrderedAgreesWithThePlanner(t *testing.T) {
	for columns, want := range map[string]bool{
		"a int PRIMARY KEY": true, "a smallint PRIMARY KEY": true, `a varchar(9) COLLATE "C" PRIMARY KEY`: true,
		"a uuid, b date, PRIMARY KEY (b, a)": true, "a numeric PRIMARY KEY": true,
		"a char(3) PRIMARY KEY": false, "a real PRIMARY KEY": false, "a int, b inet, PRIMARY KEY (a, b)": true,
	} {
		db := pgtest.New(t)
		db.Exec(t, "CREATE TABLE t("+columns+", other text)")
		connector := connect(t, db.URL+"&enable_sort=off")
		c := st.Capture(t, connector)
		for _, desc := range []bool{false, true} {
			tree, outputs := c.FirstByKey("t", desc)
			compiled, err := c.Compile(tree, outputs...)
			if err != nil {
				t.Fatal(err)
			}
			plan := ""
			err = connector.use(t.Context(), func(s *session) error {
				return s.each(t.Context(), "EXPLAIN "+compiled.Text(), [][]byte{[]byte("10")}, func(r row) { plan += string(r[0]) + "\n" })
			})
			if got := c.Table("t").KeyOrdered; err != nil || got != want || strings.Contains(plan, "Sort") == want {
				t.Errorf("%s: KeyOrdered is %v, with the error %v and the plan\n%s", columns, got, err, plan)
			}
		}
	}
}
