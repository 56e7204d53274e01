package trino

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/testkit/trinotest"
	"qis/query"
	"qis/sources"
	"qis/sources/sourcetest"
)

var (
	compare = sourcetest.Compare
	refs    = sourcetest.Refs
)

// prepare captures a table t of a query's rows, and scans it.
func prepare(t *testing.T, rows string) (*sourcetest.Captured, *query.Scan, func(string) query.Ref) {
	t.Helper()
	memory := trinotest.New(t, "memory")
	memory.Exec(t, "CREATE TABLE t AS "+rows)
	c := sourcetest.Capture(t, connect(t, memory.URL+"/default"))
	scan, column := c.Scan("t")
	return c, scan, column
}

func TestTypes(t *testing.T) {
	cases := [][3]string{
		{"TINYINT '7'", "Int", "7"},
		{"DECIMAL '0.000000000000'", "Decimal", "0.000000000000"},
		{"REAL '1.2345678'", "Float", "1.2345678"},
		{"CAST(NULL AS real)", "Float", "NULL"},
		{"nan()", "Float", "NaN"},
		{"CAST('ab' AS char(5))", "String", "ab"},
		{"TIME '23:59:59.9999999'", "Time", "23:59:59.999999"},
		{"TIMESTAMP '2024-03-10 02:30:00.1234567'", "LocalDateTime", "2024-03-10 02:30:00.123457"},
		{"TIMESTAMP '2024-03-10 00:30:00 Europe/Oslo'", "DateTime", "2024-03-09 23:30:00+00"},
		{"DATE '9999-12-31' + INTERVAL '1' DAY", "Date", "?"},
		{"IPADDRESS '10.0.0.1'", "String", "10.0.0.1"},
		{"INTERVAL '1' DAY", "String", "1 00:00:00.000"},
		{"TIME '01:02:03+01:00'", "String", "01:02:03+01:00"},
		{`JSON '{"n": [9007199254740993, null]}'`, "JSON", `{"n":[9007199254740993,null]}`},
		{"ARRAY[4, NULL]", "[Int]", "{4,NULL}"},
		{"ARRAY[TIMESTAMP '2024-03-10 00:30:00 Europe/Oslo']", "[DateTime]", `{"2024-03-09 23:30:00+00"}`},
		{"ARRAY[ARRAY[9007199254740993]]", "JSON", "[[9007199254740993]]"},
		{`CAST(ROW(1, JSON '[2]') AS ROW(a int, "B c" json))`, "JSON", `{"a":1,"B c":[2]}`},
		{"MAP(ARRAY['k'], ARRAY[ROW(1.50, true)])", "JSON", `{"k":{"1":"1.50","2":true}}`},
	}
	var items, cells []string
	for i, c := range cases {
		items, cells = append(items, fmt.Sprint(c[0], " AS c", i)), append(cells, c[2])
	}
	c, scan, _ := prepare(t, "SELECT "+strings.Join(items, ", "))
	var equal []query.Expr
	for i, v := range query.Outputs(scan) {
		if v.Of.String() != cases[i][1] {
			t.Errorf("%s is served as %s, want %s", cases[i][0], v.Of, cases[i][1])
		}
		if test := compare(v, query.OpEq, cells[i]); cells[i] != "?" && cells[i] != "NULL" {
			if _, err := c.Compile(query.Where(scan, test)); err == nil {
				equal = append(equal, test)
			}
		}
	}
	if c.Expect(query.Where(scan, equal...), query.Outputs(scan), strings.Join(cells, "|")); len(equal) != 8 {
		t.Errorf("%d of the types are compared in the server, want 8", len(equal))
	}
}

func TestNaNIsTheGreatestFloat(t *testing.T) {
	c, scan, column := prepare(t, "SELECT * FROM (VALUES 1e0, nan(), NULL) v(f)")
	f, greatest := column("f"), c.Call(query.Max, column("f"))
	c.Expect(query.Where(scan, compare(f, query.OpGt, "1")), refs(f), "NaN")
	c.Expect(query.Where(scan, compare(f, query.OpLe, "NaN")), refs(f), "1", "NaN")
	c.Expect(query.Where(scan, compare(f, query.OpNe, "NaN")), refs(f), "1")
	c.Expect(&query.Aggregate{Input: scan, Calls: []query.AggregateCall{greatest}}, refs(greatest.Ref), "NaN")
	quotient, _ := c.Compute(scan, query.Apply(query.OpDiv, f.Of, f, query.Literal(f.Of, "0")))
	c.ExpectFailure(quotient, sources.Invalid)
}

func TestFunctionsMeanWhatPostgreSQLsDo(t *testing.T) {
	c, scan, column := prepare(t, `SELECT TINYINT '100' AS n, -2.50 AS d, ' aéa ' AS s, DATE '2024-03-10' AS day, TIMESTAMP '2024-03-10 00:30:00 Europe/Oslo' AS m`)
	n, d, s, day, m := column("n"), column("d"), column("s"), column("day"), column("m")
	text := func(value string) query.Expr { return query.Literal(s.Of, value) }
	number := func(value string) query.Expr { return query.Literal(n.Of, value) }
	var tree query.Node = scan
	var results []query.Ref
	var cells []string
	for e, want := range map[query.Expr]string{
		query.Apply(query.OpMul, n.Of, n, n):                           "10000",
		query.Apply(query.OpDiv, n.Of, n, number("-7")):                "-14",
		query.Apply(query.OpMod, n.Of, number("-107"), n):              "-7",
		query.Apply(query.OpMul, d.Of, d, d):                           "6.2500",
		query.Apply(query.OpFloor, d.Of, d):                            "-3",
		query.Apply(query.OpSub, day.Of, day, n):                       "2023-12-01",
		query.Apply(query.OpSub, n.Of, day, query.Cast(m, day.Of)):     "1",
		query.Apply(query.OpExtract, d.Of, text("dow"), day):           "0",
		query.Apply(query.OpExtract, d.Of, text("hour"), m):            "23",
		query.Apply(query.OpTrim, s.Of, s):                             "aéa",
		query.Apply(query.OpRightTrim, s.Of, s, text("a ")):            " aé",
		query.Apply(query.OpReplace, s.Of, s, text(""), text("x")):     " aéa ",
		query.Apply(query.OpSubstr, s.Of, s, number("3"), number("1")): "é",
		query.Apply(query.OpUpper, s.Of, s):                            " AÉA ",
		query.Test(query.OpLike, s, text(` \a%`)):                      "t",
		query.Cast(d, n.Of):                                            "-3",
		query.Cast(d, s.Of):                                            "-2.50",
		query.Cast(d, catalog.Float.Type()):                            "-2.5",
		query.Cast(day, m.Of):                                          "2024-03-10 00:00:00+00",
	} {
		var result query.Ref
		tree, result = c.Compute(tree, e)
		results, cells = append(results, result), append(cells, want)
	}
	c.Expect(tree, results, strings.Join(cells, "|"))
}

func TestLargeSetsOfEveryKind(t *testing.T) {
	c, scan, _ := prepare(t, `SELECT 1.50 AS d, 1e20 AS f, true AS b, 'it''s "\' AS s, DATE '2024-03-10' AS day, TIME '02:30:00.12' AS h,
		TIMESTAMP '2024-03-10 00:30:00 Europe/Oslo' AS m, UUID 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' AS u, X'00ff' AS x`)
	cells := []string{"1.50", "1e+20", "t", `it's "\`, "2024-03-10", "02:30:00.12", "2024-03-09 23:30:00+00", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", `\x00ff`}
	var tests []query.Expr
	for i, v := range query.Outputs(scan) {
		tests = append(tests, sourcetest.In(v, slices.Repeat(cells[i:i+1], maxListed+1)...))
	}
	c.Expect(query.Where(scan, tests...), query.Outputs(scan), strings.Join(cells, "|"))
}
