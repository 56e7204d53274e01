package postgres

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/catalog"
	"qis/internal/testkit/pgtest"
	"qis/query"
	"qis/sources"
	st "qis/sources/sourcetest"
)

const customTypes = `CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('on hold', '', '2x'); CREATE TYPE pair AS (a int, b int);
	CREATE DOMAIN integers AS int[]; CREATE DOMAIN positive AS int2 CHECK (VALUE > 0);
	CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);`

func TestTypes(t *testing.T) {
	db, c := prepare(t, customTypes)
	for _, test := range []struct{ native, served, cells, want string }{
		{"int2", "Int", "1|2", ""},
		{"positive", "Int", "1|2", ""},
		{"numeric", "Decimal", "12345678901234567.890|12345678901234567.891|NaN", ""},
		{"float8", "Float", "Infinity|NaN|1.5", ""},
		{"float4", "Float", "0.1|1e6", "0.1|1000000"},
		{"date", "Date", "infinity|0044-03-15 BC", ""},
		{"varchar(5)", "String", "ab|AB|ab ", ""},
		{"char(5)", "String", "ab|AB", ""},
		{"name", "String", "ab|AB", ""},
		{"citext", "String", "ab|AC", ""},
		{"text COLLATE caseless", "String", "ab|AB", ""},
		{`text COLLATE "und-x-icu"`, "String", "ab|AB", ""},
		{"mood", "String", "|on hold|2x", ""},
		{"point", "String", "(1,2)|(3,4)", ""},
		{"pair", "String", "(,)|(1,2)", ""},
		{"json", "JSON", `{"b":1,  "a":9007199254740993}|[1]`, ""},
		{"integers", "[Int]", "{4,NULL}|{}", ""},
		{"positive[]", "[Int]", "{4}|{5}", ""},
		{"float4[]", "[Float]", "{0.1}|{1e6}", "{0.1}|{1000000}"},
		{"mood[]", "[String]", `{"on hold",""}|{2x}`, ""},
		{"varchar[]", "[String]", "{a}|{A}", ""},
	} {
		db.Exec(t, "DROP TABLE IF EXISTS t; CREATE TABLE t(v "+test.native+"); INSERT INTO t VALUES ('"+strings.ReplaceAll(test.cells, "|", "'), ('")+"')")
		c.Recapture()
		scan, column := c.Scan("t")
		v := column("v")
		if v.Of.String() != test.served {
			t.Errorf("%s is served as %s, want %s", test.native, v.Of, test.served)
		}
		if test.want == "" {
			test.want = test.cells
		}
		values := strings.Split(test.want, "|")
		c.Expect(scan, st.Refs(v), values...)
		c.Expect(query.Where(scan, query.Test(query.OpIsNull, v)), st.Refs(v))
		other, otherColumn := c.Scan("t")
		c.Expect(&query.Join{Left: scan, Right: other, On: query.Test(query.OpEq, v, otherColumn("v"))}, st.Refs(v), values...)
		c.Expect(&query.Aggregate{Input: scan, Keys: st.Refs(v)}, nil, make([]string, len(values))...)
		for _, value := range values {
			c.Expect(query.Where(scan, st.Compare(v, query.OpEq, value)), st.Refs(v), value)
			if !v.Of.List {
				c.Expect(query.Where(scan, st.In(v, value)), st.Refs(v), value)
			}
			if v.Of.Is(catalog.String) {
				c.Expect(query.Where(scan, st.Compare(v, query.OpLike, value)), st.Refs(v), value)
			}
		}
	}
}

func TestCollations(t *testing.T) {
	_, c := prepare(t, `CREATE TABLE t(icu text COLLATE "und-x-icu", c text COLLATE "C"); INSERT INTO t VALUES ('a', 'É'), ('B', 'B')`)
	scan, column := c.Scan("t")
	icu := column("icu")
	groups := &query.Aggregate{Input: scan, Keys: st.Refs(icu)}
	c.Expect(&query.Sort{Input: groups, Keys: []query.SortKey{{Expr: icu}}}, st.Refs(icu), "a", "B")
	c.Expect(st.Ascending(scan, icu), st.Refs(icu), "B", "a")
	c.Expect(query.Where(scan, query.Test(query.OpEq, icu, column("c"))), st.Refs(icu), "B")
	c.Expect(query.Where(scan, st.Compare(column("c"), query.OpILike, "é")), st.Refs(icu), "a")
}

func TestFoldingInTheCLocale(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, "CREATE DATABASE plain TEMPLATE template0 LC_COLLATE 'C' LC_CTYPE 'C'")
	t.Cleanup(func() { db.Exec(t, "DROP DATABASE plain") }) // after the connector has closed
	plain := &pgtest.DB{URL: db.URL + "&dbname=plain"}
	plain.Exec(t, "CREATE TABLE t(v text); INSERT INTO t VALUES ('ÉΣ')")
	c := st.Capture(t, connect(t, plain.URL))
	scan, column := c.Scan("t")
	tree, lower := c.Compute(query.Where(scan, st.Compare(column("v"), query.OpILike, "é%")), query.Apply(query.OpLower, column("v").Of, column("v")))
	c.Expect(tree, st.Refs(lower), "éσ")
}

func TestIndexesServe(t *testing.T) {
	db, c := prepare(t, customTypes)
	conn, err := pgconn.Connect(t.Context(), db.URL+"&enable_seqscan=off")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	for _, native := range []string{"int2", "varchar(5)", "char(5)", "citext", "text COLLATE caseless", `text COLLATE "C"`} {
		db.Exec(t, "DROP TABLE IF EXISTS t; CREATE TABLE t(v "+native+" PRIMARY KEY)")
		c.Recapture()
		scan, column := c.Scan("t")
		for param, test := range map[string]query.Expr{"1": st.Compare(column("v"), query.OpEq, "1"), "{1}": st.In(column("v"), "1")} {
			statement, _ := c.Compile(query.Where(scan, test))
			result := conn.ExecParams(t.Context(), "EXPLAIN (FORMAT YAML) "+statement.Text(), [][]byte{[]byte(param)}, nil, nil, nil).Read()
			if result.Err != nil || !strings.Contains(string(result.Rows[0][0]), "Index Cond") {
				t.Errorf("%s: %s\n%s %v", native, statement.Text(), result.Rows, result.Err)
			}
		}
	}
}

func TestCalls(t *testing.T) {
	_, c := prepare(t, `CREATE TABLE t(s int2, i int, b int8, d numeric, f float8, w text, day date, j json);
		INSERT INTO t VALUES (30000, 2000000000, 2, 2.345, 2.5, ' Hello ', '2024-03-10', '[1,2]')`)
	scan, column := c.Scan("t")
	s, i, b, d, f, w, day := column("s"), column("i"), column("b"), column("d"), column("f"), column("w"), column("day")
	text := func(value string) query.Expr { return query.Literal(w.Of, value) }
	greatest := query.Apply(query.OpGreatest, w.Of, w, text("a"))
	greatest.CodePoint = true
	for want, e := range map[string]query.Expr{
		"60000":      query.Apply(query.OpAdd, i.Of, s, s),
		"4000000000": query.Apply(query.OpMul, b.Of, i, b),
		"-2.5":       query.Apply(query.OpNeg, f.Of, f),
		"2.35":       query.Apply(query.OpRound, d.Of, d, b),
		"2":          query.Apply(query.OpRound, f.Of, f),
		"He":         query.Apply(query.OpSubstr, w.Of, w, b, b),
		"Hello!":     query.Apply(query.OpConcat, w.Of, query.Apply(query.OpTrim, w.Of, w), text("!")),
		"7":          query.Apply(query.OpLength, i.Of, w),
		"2024-03-12": query.Apply(query.OpAdd, day.Of, day, b),
		"0":          query.Apply(query.OpSub, i.Of, day, day),
		"2024":       query.Apply(query.OpExtract, d.Of, text("year"), day),
		"A":          query.Apply(query.OpUpper, w.Of, greatest),
		"[1,2]":      query.Cast(column("j"), w.Of),
		st.Null:      query.Apply(query.OpNullIf, b.Of, b, b),
	} {
		tree, result := c.Compute(scan, e)
		c.Expect(tree, st.Refs(result), want)
	}
	for _, e := range []query.Expr{query.Apply(query.OpAdd, i.Of, i, i), query.Cast(w, i.Of), query.Apply(query.OpDiv, i.Of, i, query.Literal(i.Of, "0"))} {
		tree, _ := c.Compute(scan, e)
		c.ExpectFailure(tree, sources.Invalid)
	}
}
