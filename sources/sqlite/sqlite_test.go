package sqlite

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	st "qis/sources/sourcetest"
)

func TestCells(t *testing.T) {
	for _, test := range []struct {
		declared, cells string
		kind            catalog.Kind
		want            []string
	}{
		{"INTEGER", "(1), ('n/a'), (1.5), (x'01'), ('2')", catalog.Int, []string{"1", "?", "?", "?", "2"}},
		{"UNSIGNED BIG INT", "(4294967295)", catalog.BigInt, []string{"4294967295"}},
		{"DOUBLE", "(1), (1.5), ('')", catalog.Float, []string{"1", "1.5", "?"}},
		{"decimal(10, 2)", "(1.5), (2), (0.1 + 0.2), ('x'), (9e999)", catalog.Decimal, []string{"1.50", "2.00", "0.30000000000000004", "?", "?"}},
		{"NUMERIC", "(1.50), (1e20), (9007199254740993)", catalog.Decimal, []string{"1.5", "100000000000000000000", "9007199254740993"}},
		{"BOOLEAN", "(0), ('true'), (7)", catalog.Boolean, []string{"f", "t", "?"}},
		{"DATE", "('2024-03-10'), ('2024-03-11 00:00:00'), ('2024-03-10 01:00'), ('2024-02-30'), (20240310)", catalog.Date,
			[]string{"2024-03-10", "2024-03-11", "?", "?", "?"}},
		{"DATETIME", "('2024-03-10T02:30:00.120'), ('2024-03-10'), ('2024-03-10 23:30:00-05:00'), ('soon')", catalog.LocalDateTime,
			[]string{"2024-03-10 02:30:00.12", "2024-03-10 00:00:00", "2024-03-11 04:30:00", "?"}},
		{"BLOB", "(x'00ff'), (x'')", catalog.Bytes, []string{`\x00ff`, `\x`}},
		{"TEXT", "('2024-03-10'), (5)", catalog.String, []string{"2024-03-10", "5"}},
		{"TEXT", "('a'), (x'62')", catalog.String, []string{"a", "b"}},
		{"TEXT COLLATE RTRIM", "('ab'), ('ab ')", catalog.String, []string{"ab", "ab "}},
		{"UUID", "('a0ee'), ('007')", catalog.String, []string{"a0ee", "7"}},
		{"", "(1), (2)", catalog.Int, []string{"1", "2"}},
		{"", "(1), (2.5)", catalog.Float, []string{"1", "2.5"}},
		{"", "(10), (2.5), ('x'), ('07'), (x'79')", catalog.String, []string{"10", "2.5", "x", "07", "y"}},
	} {
		t.Run(test.declared, func(t *testing.T) {
			_, c := prepare(t, "CREATE TABLE t(v "+test.declared+"); CREATE INDEX i ON t(v); CREATE VIEW w AS SELECT v FROM t; INSERT INTO t VALUES "+test.cells)
			for _, table := range []string{"t", "w"} {
				scan, column := c.Scan(table)
				v := column("v")
				if v.Of != test.kind.Type() {
					t.Fatalf("%s.v is a %s, want %s", table, v.Of, test.kind)
				}
				c.Expect(scan, st.Refs(v), test.want...)
				var unreadable []string
				for _, value := range test.want {
					if value == st.Unreadable {
						unreadable = append(unreadable, value)
						continue
					}
					c.Expect(query.Where(scan, st.Compare(v, query.OpEq, value)), st.Refs(v), value)
					c.Expect(query.Where(scan, st.In(v, value)), st.Refs(v), value)
					if test.kind != catalog.String {
						c.Expect(query.Where(scan, st.Compare(v, query.OpGe, value), st.Compare(v, query.OpLe, value)), st.Refs(v), value)
					}
				}
				c.Expect(query.Where(scan, query.Test(query.OpIsNull, v)), st.Refs(v), unreadable...)
			}
		})
	}
}

func TestMistypedCellIsNull(t *testing.T) {
	_, c := prepare(t, "CREATE TABLE t(id INTEGER PRIMARY KEY, n INTEGER NOT NULL); INSERT INTO t VALUES (1, 'n/a'), (2, 5), (3, 0.5)")
	scan, column := c.Scan("t")
	id, n := column("id"), column("n")
	if defs := c.Table("t").Columns; defs[0].Lossy || !defs[0].NotNull || !defs[1].Lossy {
		t.Errorf("got %+v", defs)
	}
	c.Expect(query.Where(scan, st.Compare(n, query.OpGt, "0")), st.Refs(id), "2")
	c.Expect(query.Where(scan, query.Not(st.In(n, "5"))), st.Refs(id))
	c.Expect(st.Ascending(scan, n, id), st.Refs(id, n), "2|5", "1|?", "3|?")
	other, otherColumn := c.Scan("t")
	c.Expect(&query.Join{Left: scan, Right: other, On: query.Test(query.OpEq, n, otherColumn("n"))}, st.Refs(id), "2")

	hidden, _ := c.Compute(scan, query.Apply(query.OpCoalesce, n.Of, n, id))
	for _, tree := range []query.Node{
		hidden, &query.Aggregate{Input: scan, Keys: st.Refs(n)}, &query.Aggregate{Input: scan, Calls: []query.AggregateCall{c.Call(query.Sum, n)}},
	} {
		if statement, err := c.Compile(tree); err == nil {
			t.Errorf("%s would hide the mistyped cells", statement.Text())
		}
	}
}

func TestIndexesServe(t *testing.T) {
	for declared, value := range map[string]string{
		"INTEGER": "1", "REAL": "1.5", "NUMERIC(5,2)": "1.5", "TEXT": "a", "TEXT COLLATE NOCASE": "a", "DATE": "2024-03-10", "UUID": "a", "": "a",
	} {
		connector, c := prepare(t, "CREATE TABLE t(v "+declared+", other); CREATE INDEX i ON t(v)")
		scan, column := c.Scan("t")
		tests := []query.Expr{st.Compare(column("v"), query.OpEq, value)}
		if declared != "DATE" {
			tests = append(tests, st.In(column("v"), value))
		}
		for _, test := range tests {
			statement, err := c.Compile(query.Where(scan, test), column("other"))
			if err != nil {
				t.Fatal(err)
			}
			if plan := queryPlan(t, connector, statement.Text()); !strings.Contains(plan, "SEARCH t1 USING INDEX i") {
				t.Errorf("%q: %s\n%s", declared, statement.Text(), plan)
			}
		}
	}
}

func TestOutgrownTypeIsDrift(t *testing.T) {
	connector, c := prepare(t, "CREATE TABLE t(n INTEGER); INSERT INTO t VALUES (1)")
	scan, _ := c.Scan("t")
	execute(t, connector.path, "UPDATE t SET n = 5000000000")
	c.ExpectFailure(scan, sources.Drift)
	if fingerprint, _ := connector.Fingerprint(t.Context()); fingerprint == c.Schema.Fingerprint {
		t.Error("the fingerprint is as it was")
	}
	c.Recapture()
	scan, _ = c.Scan("t")
	c.Expect(scan, query.Outputs(scan), "5000000000")

	execute(t, connector.path, "UPDATE t SET n = 1")
	if c.Recapture(); !c.Table("t").Columns[0].Type.Is(catalog.BigInt) {
		t.Error("the type has narrowed")
	}
}

func TestReplacedFile(t *testing.T) {
	connector, c := prepare(t, "CREATE TABLE t(v TEXT); INSERT INTO t VALUES ('old')")
	scan, _ := c.Scan("t")
	c.Expect(scan, query.Outputs(scan), "old")
	next := newPath(t)
	execute(t, next, "CREATE TABLE t(v TEXT); INSERT INTO t VALUES ('new')")
	if err := os.Rename(next, connector.path); err != nil {
		t.Fatal(err)
	}
	c.ExpectFailure(scan, sources.Drift)
	c.Recapture()
	c.Expect(scan, query.Outputs(scan), "new")
}

func TestUnreadableFile(t *testing.T) {
	connector := New(newPath(t))
	defer connector.Close()
	expect := func(cause string) {
		t.Helper()
		_, err := connector.Capture(t.Context(), nil)
		if sources.FailureOf(err) != sources.Unavailable || !strings.Contains(err.Error(), connector.path+": "+cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	expect("there is no such file")
	if _, err := os.Stat(connector.path); err == nil {
		t.Error("the file was created")
	}
	if err := os.WriteFile(connector.path, []byte(strings.Repeat("a,b\n", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	expect("file is not a database")
}

func TestCapture(t *testing.T) {
	_, c := prepare(t, `PRAGMA journal_mode = WAL;
		CREATE TABLE Parent(Id INTEGER PRIMARY KEY, code TEXT UNIQUE, loose TEXT);
		CREATE UNIQUE INDEX partial ON Parent(loose) WHERE Id > 0;
		CREATE UNIQUE INDEX computed ON Parent(lower(loose));
		CREATE TABLE child(a INT REFERENCES PARENT, b TEXT REFERENCES parent(CODE), c TEXT REFERENCES parent(loose), d INT REFERENCES nowhere) STRICT;
		INSERT INTO Parent VALUES (1, 'x', 'y');
		CREATE VIEW totals AS SELECT count(*) AS n, 1.5 * Id AS ratio, upper(code) AS code FROM Parent;
		CREATE VIEW broken AS SELECT * FROM gone`)
	parent, child := c.Table("Parent"), c.Table("child")
	if !reflect.DeepEqual(parent.Uniques, [][]string{{"code"}}) || parent.Columns[1].Sample != catalog.NewSample([]string{"x"}) {
		t.Errorf("got %+v", parent)
	}
	want := []catalog.ForeignKey{
		{Columns: []string{"a"}, Target: parent.Name, TargetColumns: []string{"Id"}},
		{Columns: []string{"b"}, Target: parent.Name, TargetColumns: []string{"code"}},
	}
	if !reflect.DeepEqual(child.ForeignKeys, want) || child.Columns[0].Lossy {
		t.Errorf("got %+v", child)
	}
	scan, column := c.Scan("totals")
	c.Expect(scan, query.Outputs(scan), "1|1.5|X")
	if !scan.Def.View || !column("n").Of.Is(catalog.Int) || !column("ratio").Of.Is(catalog.Float) {
		t.Errorf("got %+v", c.Table("totals"))
	}
	if problems := c.Schema.Problems; len(problems) != 1 || problems[0].Table.Name != "broken" || !strings.Contains(problems[0].Message, "gone") {
		t.Errorf("got %v", problems)
	}
}

func TestOwnersCollation(t *testing.T) {
	_, c := prepare(t, `CREATE TABLE t(v TEXT COLLATE NOCASE); INSERT INTO t VALUES ('b'), ('a');
		PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, 'NOCASE', 'LOCALIZED')`)
	scan, column := c.Scan("t")
	c.Expect(st.Ascending(query.Where(scan, st.In(column("v"), "a", "b")), column("v")), query.Outputs(scan), "a", "b")
}

func TestBadPatternIsInvalid(t *testing.T) {
	_, c := prepare(t, "CREATE TABLE t(v TEXT); INSERT INTO t VALUES ('a')")
	scan, column := c.Scan("t")
	c.ExpectFailure(query.Where(scan, st.Compare(column("v"), query.OpLike, `a\`)), sources.Invalid)
}

type discard struct{}

func (discard) Row([]scalar.Value) error { return nil }

func (discard) Unreadable(int) {}

func TestRowsAllocateNothing(t *testing.T) {
	_, c := prepare(t, `CREATE TABLE t(n INT, s TEXT, d NUMERIC(5,2));
		WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r LIMIT 1000) INSERT INTO t SELECT n, 'w' || n, n / 4.0 FROM r`)
	scan, _ := c.Scan("t")
	statement, _ := c.Compile(scan, query.Outputs(scan)...)
	if allocations := testing.AllocsPerRun(10, func() { _ = statement.Run(t.Context(), nil, discard{}) }); allocations > 30 {
		t.Errorf("1,000 rows took %v allocations", allocations)
	}
}
