package postgres

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/testkit/pgtest"
	"qis/query"
	"qis/sources"
	st "qis/sources/sourcetest"
)

func expectProblems(t *testing.T, c *st.Captured, want ...string) {
	t.Helper()
	var got []string
	for _, problem := range c.Schema.Problems {
		got = append(got, problem.Table.Name+": "+problem.Message)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got the problems %q, want %q", got, want)
	}
}

func TestCapture(t *testing.T) {
	_, c := prepare(t, `CREATE SCHEMA other; CREATE SCHEMA unlisted; CREATE TABLE unlisted.u(id int PRIMARY KEY);
		CREATE TABLE parts(id int PRIMARY KEY) PARTITION BY HASH (id);
		CREATE TABLE part0 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
		CREATE TABLE part1 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
		INSERT INTO parts VALUES (1), (2), (3);
		CREATE TABLE secret(id int PRIMARY KEY); ALTER TABLE secret ENABLE ROW LEVEL SECURITY;
		CREATE TABLE other.t(gone int, a int REFERENCES parts, b int REFERENCES secret, c int, d int REFERENCES unlisted.u, e numeric(10,2) NOT NULL);
		ALTER TABLE other.t DROP gone, ADD FOREIGN KEY (c) REFERENCES parts NOT VALID;
		CREATE UNIQUE INDEX ON other.t(b, a) INCLUDE (c); CREATE UNIQUE INDEX ON other.t(c) WHERE c > 0; CREATE UNIQUE INDEX ON other.t(d, abs(e));
		COMMENT ON TABLE other.t IS 'A table.'; COMMENT ON COLUMN other.t.e IS 'A price.';
		CREATE TABLE base(id int PRIMARY KEY); CREATE TABLE heir() INHERITS (base);
		CREATE TABLE bare(); CREATE VIEW v AS TABLE parts; CREATE MATERIALIZED VIEW m AS TABLE parts`, "public", "other", "typo")
	var names []string
	for _, table := range c.Schema.Tables {
		names = append(names, table.Name.String())
	}
	if got := strings.Join(names, " "); got != "other.t base heir m parts secret v" {
		t.Errorf("got the tables %s", got)
	}
	expectProblems(t, c, `: the schema "typo" does not exist`, "bare: bare has no columns")

	table, id := c.Table("other.t"), []string{"id"}
	want := catalog.TableDef{
		Name: catalog.TableName{Schema: "other", Name: "t"}, Comment: "A table.", Origin: table.Origin, Uniques: [][]string{{"b", "a"}},
		ForeignKeys: []catalog.ForeignKey{
			{Columns: []string{"a"}, Target: catalog.TableName{Name: "parts"}, TargetColumns: id, Enforced: true},
			{Columns: []string{"b"}, Target: catalog.TableName{Name: "secret"}, TargetColumns: id},
			{Columns: []string{"c"}, Target: catalog.TableName{Name: "parts"}, TargetColumns: id},
		},
	}
	price := catalog.ColumnDef{Name: "e", Type: catalog.Decimal.Type(), Native: "numeric(10,2)", NotNull: true, Lossy: true, Comment: "A price.", Origin: "6"}
	arbiters := slices.DeleteFunc(slices.Clone(table.Constraints), func(c catalog.Constraint) bool { return !c.Arbiter })
	if len(arbiters) != 1 || !slices.Equal(arbiters[0].Columns, want.Uniques[0]) {
		t.Errorf("an upsert can act on %v", arbiters)
	}
	want.Constraints = table.Constraints
	if !reflect.DeepEqual(table.TableDef, want) || table.Columns[4] != price {
		t.Errorf("got %+v", table)
	}
	if c.Table("base").Key != nil {
		t.Error("a key does not cover the rows of inheriting tables")
	}
	for _, name := range []string{"parts", "v", "m"} {
		scan, _ := c.Scan(name)
		c.Expect(scan, query.Outputs(scan), "1", "2", "3")
	}
}

func TestOriginsSurviveRenames(t *testing.T) {
	db, c := prepare(t, "CREATE TABLE a(x int)")
	before, epoch := c.Table("a"), c.Schema.Epoch
	db.Exec(t, "ALTER TABLE a RENAME x TO y; ALTER TABLE a RENAME TO b")
	c.Recapture()
	if after := c.Table("b"); after.Origin != before.Origin || after.Columns[0].Origin != "1" || c.Schema.Epoch != epoch {
		t.Errorf("got %+v, then %+v", before, after)
	}
	if _, other := prepare(t, "CREATE TABLE a(x int)"); other.Schema.Epoch == epoch {
		t.Errorf("two databases share the epoch %q", epoch)
	}
}

func TestPrivileges(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, `CREATE ROLE reader LOGIN; CREATE TABLE open(a int); CREATE TABLE part(id int PRIMARY KEY, b int); CREATE TABLE shut(a int);
		GRANT SELECT ON open TO reader; GRANT SELECT (b) ON part TO reader`)
	defer db.Exec(t, "DROP OWNED BY reader; DROP ROLE reader")
	c := st.Capture(t, connect(t, db.URL+"&user=reader"))
	expectProblems(t, c, `part: part cannot be read in full: the SELECT privilege on its columns ["id"] is missing`,
		"shut: shut cannot be read: the SELECT privilege on it is missing")
	if part := c.Table("part"); len(part.Columns) != 1 || part.Key != nil || len(c.Schema.Tables) != 2 || c.Schema.Epoch == "" {
		t.Errorf("got %+v in %+v", part, c.Schema)
	}
	scan, _ := c.Scan("open")
	c.Expect(scan, query.Outputs(scan))
	db.Exec(t, "REVOKE SELECT ON open FROM reader")
	c.ExpectFailure(scan, sources.Denied)
}

func TestFingerprint(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, "CREATE DOMAIN d AS int; CREATE TABLE t(a int, b varchar(5), c d)")
	connector := connect(t, db.URL)
	last := st.Capture(t, connector).Schema.Fingerprint
	for _, step := range []struct {
		sql     string
		changes bool
	}{
		{"INSERT INTO t VALUES (1); ANALYZE t", false},
		{"VACUUM FREEZE", false},
		{"CREATE TEMP TABLE scratch(x int PRIMARY KEY); COMMENT ON TABLE scratch IS 'x'", false},
		{"CREATE SCHEMA other; CREATE TABLE other.t(a int)", false},
		{"ALTER TABLE t ALTER b TYPE varchar(9)", true},
		{"ALTER TABLE t ALTER a SET NOT NULL", true},
		{"CREATE UNIQUE INDEX ON t(a)", true},
		{"ALTER TABLE t ADD CONSTRAINT k FOREIGN KEY (a) REFERENCES t(a) NOT VALID", true},
		{"ALTER TABLE t VALIDATE CONSTRAINT k", true},
		{"COMMENT ON COLUMN t.a IS 'x'", true},
		{"COMMENT ON COLUMN t.a IS 'y'", true},
		{"GRANT SELECT (a) ON t TO PUBLIC", true},
		{"REVOKE USAGE ON SCHEMA public FROM PUBLIC", true},
		{"ALTER DOMAIN d RENAME TO e", true},
		{"ALTER TABLE t DROP b", true},
	} {
		db.Exec(t, step.sql)
		next, err := connector.Fingerprint(t.Context())
		if err != nil || (next != last) != step.changes {
			t.Errorf("%s: changed is %v, with the error %v", step.sql, next != last, err)
		}
		last = next
	}
}

func BenchmarkLargeSchema(b *testing.B) {
	db := pgtest.New(b)
	columns := ""
	for i := range 18 {
		columns += fmt.Sprintf(", c%d varchar(20)", i)
	}
	db.Exec(b, `DO $$ BEGIN FOR i IN 0..4999 LOOP
		EXECUTE format('CREATE TABLE t%s(id int PRIMARY KEY, parent int REFERENCES t%s`+columns+`)', i, i / 2);
		IF i % 100 = 0 THEN COMMIT; END IF; END LOOP; END $$`)
	connector, _ := New(db.URL, nil)
	defer connector.Close()
	b.Run("capture", func(b *testing.B) {
		for b.Loop() {
			if schema, err := connector.Capture(b.Context(), nil); err != nil || len(schema.Tables) != 5000 {
				b.Fatal(err)
			}
		}
	})
	b.Run("fingerprint", func(b *testing.B) {
		for b.Loop() {
			if _, err := connector.Fingerprint(b.Context()); err != nil {
				b.Fatal(err)
			}
		}
	})
}
