package mysql

import (
	"regexp"
	"strings"
	"testing"

	"qis/catalog"
	"qis/query"
	"qis/sources"
	"qis/sources/sourcetest"
)

var (
	compare = sourcetest.Compare
	in      = sourcetest.In
	refs    = sourcetest.Refs
)

func TestTypes(t *testing.T) {
	cases := []struct {
		native, stored string
		kind           catalog.Kind
		served         string
	}{
		{"tinyint(1)", "7", catalog.Int, "7"},
		{"int unsigned", "4294967295", catalog.BigInt, "4294967295"},
		{"int(5) zerofill", "42", catalog.BigInt, "42"},
		{"bigint", "9007199254740993", catalog.BigInt, "9007199254740993"},
		{"bigint unsigned", "18446744073709551615", catalog.Decimal, "18446744073709551615"},
		{"decimal(25,3)", "12345678901234567.890", catalog.Decimal, "12345678901234567.890"},
		{"decimal(6,2) zerofill", "0.5", catalog.Decimal, "0.50"},
		{"float", "0.1", catalog.Float, "0.1"},
		{"float", "16777216", catalog.Float, "16777216"},
		{"double(8,2)", "1.5", catalog.Float, "1.5"},
		{"bit(1)", "1", catalog.Boolean, "t"},
		{"bit(9)", "257", catalog.BigInt, "257"},
		{"bit(64)", "18446744073709551615", catalog.Decimal, "18446744073709551615"},
		{"year", "2024", catalog.Int, "2024"},
		{"enum('on hold','','2x')", "''", catalog.String, ""},
		{"enum('2','1')", "'1'", catalog.String, "1"},
		{"set('a','b')", "'b,a'", catalog.String, "a,b"},
		{"char(5)", "'ab'", catalog.String, "ab"},
		{"varchar(9) CHARACTER SET latin1", "'é'", catalog.String, "é"},
		{"varchar(9) CHARACTER SET utf16", "'😀'", catalog.String, "😀"},
		{"text", `'it''s \'`, catalog.String, `it's \`},
		{"binary(3)", "X'00ff'", catalog.Bytes, `\x00ff00`},
		{"datetime(6)", "'2024-03-10 02:30:00.123450'", catalog.LocalDateTime, "2024-03-10 02:30:00.12345"},
		{"timestamp NULL", "'2024-03-10 02:30:00'", catalog.DateTime, "2024-03-10 02:30:00+00"},
		{"point", "point(1, 2)", catalog.String, "POINT(1 2)"},
	}
	var columns, cells []string
	for i, c := range cases {
		columns, cells = append(columns, strings.Repeat("c", i+1)+" "+c.native), append(cells, c.stored)
	}
	_, c := prepare(t, "CREATE TABLE t("+strings.Join(columns, ", ")+"); INSERT INTO t VALUES ("+strings.Join(cells, ", ")+"); CREATE VIEW v AS SELECT * FROM t")
	for _, table := range []string{"t", "v"} {
		scan, _ := c.Scan(table)
		for i, v := range query.Outputs(scan) {
			want := cases[i]
			if v.Of != want.kind.Type() {
				t.Errorf("%s is served as %s, want %s", want.native, v.Of, want.kind)
				continue
			}
			c.Expect(query.Where(scan, compare(v, query.OpEq, want.served), in(v, want.served)), refs(v), want.served)
			c.Expect(&query.Limit{Input: sourcetest.Ascending(scan, v), Count: query.Literal(catalog.Int.Type(), "1"), Per: []query.Expr{v}}, refs(v), want.served)
		}
	}
}

func TestImpossibleDatesAreNullAndDeclared(t *testing.T) {
	_, c := prepare(t, `SET sql_mode = 'ALLOW_INVALID_DATES'; CREATE TABLE t(id int, d date NOT NULL, m datetime, s timestamp NULL, h time);
		INSERT INTO t VALUES (1, '0000-00-00', '0000-00-00', '0000-00-00', '25:00'), (2, '2024-02-31', '2024-00-10', NULL, '-1:00'),
			(3, '2024-02-29', '2024-02-29', '2024-02-29', '23:00')`)
	scan, column := c.Scan("t")
	c.Expect(scan, query.Outputs(scan), "1|?|?|?|?", "2|?|?|NULL|?", "3|2024-02-29|2024-02-29 00:00:00|2024-02-29 00:00:00+00|23:00:00")
	id := refs(column("id"))
	for name, last := range map[string]string{"d": "2030-01-01", "m": "2030-01-01 00:00:00", "s": "2030-01-01 00:00:00+00", "h": "23:59:00"} {
		v := column(name)
		c.Expect(query.Where(scan, query.Test(query.OpIsNull, v)), id, "1", "2")
		c.Expect(query.Where(scan, compare(v, query.OpLt, last)), id, "3")
		c.Expect(query.Where(scan, query.Not(compare(v, query.OpEq, last))), id, "3")
		c.Expect(sourcetest.Ascending(scan, v, column("id")), id, "3", "1", "2")
	}
	if !c.Table("t").Columns[1].Lossy {
		t.Error("a date that may be zero is not lossy")
	}
}

// searchesIndex knows the plans of MariaDB, of MySQL 8, and of MySQL 9.
var searchesIndex = regexp.MustCompile(`"access_type": "r|"index_access_type": "index_(lookup|range_scan)"`)

func TestTextIsExactAndIndexesServe(t *testing.T) {
	db, c := prepare(t, `CREATE TABLE t(a varchar(9), b varchar(9) CHARACTER SET latin1, e enum('z','ab'), d date, KEY(a), KEY(b), KEY(d));
		INSERT INTO t WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500) SELECT i, i, 'z', '2000-01-01' FROM n;
		INSERT INTO t VALUES ('ab', 'ab', 'ab', '2024-03-10'), ('AB', 'AB', 'z', NULL), ('ab ', 'ab ', 'z', NULL), ('ac', '?', 'z', NULL); ANALYZE TABLE t`)
	scan, column := c.Scan("t")
	a, b, e, d := column("a"), column("b"), column("e"), column("d")
	pool := db.Open(t)
	for _, condition := range []query.Expr{
		compare(a, query.OpEq, "ab"), in(a, "ab", "😀"), compare(b, query.OpEq, "ab"), in(b, "ab", "😀"),
		compare(d, query.OpGt, "2024-01-01"), in(d, "2024-03-10", "infinity"),
	} {
		c.Expect(query.Where(scan, condition), refs(a), "ab")
		compiled, _ := c.Compile(query.Where(scan, condition), a, b)
		text, _ := compiled.(*statement).template.Append([]byte("EXPLAIN FORMAT=JSON "), nil, spell)
		var plan string
		if err := pool.QueryRow(string(text)).Scan(&plan); err != nil || !searchesIndex.MatchString(plan) {
			t.Errorf("%s uses no index: %v %s", text, err, plan)
		}
	}
	c.Expect(query.Where(scan, compare(b, query.OpEq, "😀")), refs(a))
	c.Expect(query.Where(scan, query.Test(query.OpEq, a, b), compare(a, query.OpLike, "a%")), refs(a), "ab", "ab ")
	c.Expect(&query.Limit{Input: &query.Sort{Input: scan, Keys: []query.SortKey{{Expr: e}}}, Count: query.Literal(catalog.Int.Type(), "1")}, refs(e), "z")
	c.Expect(query.Where(scan, compare(a, query.OpGt, "ABZ")), refs(a), "ac")
}

func TestValuesStayValues(t *testing.T) {
	_, c := prepare(t, "CREATE TABLE t(n int, f double, d date, b blob, s text); INSERT INTO t VALUES (1, 1, '2024-03-10', 'x', 'x')")
	scan, column := c.Scan("t")
	for _, text := range []string{"1 OR 1", "2024-03-10' OR '1", `\' OR 1 -- `, "'; DROP TABLE t; --", "NaN"} {
		for _, v := range query.Outputs(scan) {
			c.Expect(query.Where(scan, in(v, text)), refs(v))
			if tree := query.Where(scan, compare(v, query.OpEq, text)); v == column("s") {
				c.Expect(tree, refs(v))
			} else {
				c.ExpectFailure(tree, sources.Invalid)
			}
		}
	}
}

func TestArithmeticOfUnsignedColumns(t *testing.T) {
	_, c := prepare(t, "CREATE TABLE t(n int unsigned, big bigint); INSERT INTO t VALUES (1, 9223372036854775807), (2, 1)")
	scan, column := c.Scan("t")
	tree, less := c.Compute(scan, query.Apply(query.OpSub, catalog.BigInt.Type(), column("n"), query.Literal(catalog.Int.Type(), "2")))
	c.Expect(tree, refs(less), "-1", "0")
	c.ExpectFailure(&query.Aggregate{Input: scan, Calls: []query.AggregateCall{c.Call(query.Sum, column("big"))}}, sources.Invalid)
}
