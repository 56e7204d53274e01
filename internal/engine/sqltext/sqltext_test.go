package sqltext

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

type testCase struct{ sql, want string }

func check(t *testing.T, cases []testCase, outcome func(t *testing.T, sql string) string) {
	for _, c := range cases {
		t.Run(c.sql[:min(len(c.sql), 80)], func(t *testing.T) {
			if got := outcome(t, c.sql); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}

func asError(t *testing.T, err error) *Error {
	t.Helper()
	var e *Error
	if !errors.As(err, &e) {
		t.Fatalf("got %v, want an *Error", err)
	}
	return e
}

// describe binds a text against the fixture, and gives its error or what show makes of it.
func describe(t *testing.T, sql string, env Env, show func(*printer, *Statement) string) string {
	t.Helper()
	env.Catalog, env.Slots = testCatalog(), &query.Slots{}
	statement, err := Bind(sql, env)
	if err != nil {
		e := asError(t, err)
		return fmt.Sprintf("%d:%d %s%s", e.Line, e.Column, e.Message, when(e.UnknownSource != "", " [source "+e.UnknownSource+"]"))
	}
	checkWellFormed(t, statement, env.Slots)
	return show(newPrinter(env.Catalog, statement.Params), statement)
}

// showTree writes the tree and then each output, with ! where it is non-null.
func showTree(p *printer, s *Statement) string {
	return p.node(s.Root) + " => " + list(s.Columns, func(c Output) string {
		slot := p.expr(c.Ref)
		return c.Name + when(slot != c.Name, "="+slot) + ":" + c.Ref.Of.String() + when(c.NonNull, "!")
	})
}

func showParameters(_ *printer, s *Statement) string {
	return list(s.Params, func(p Parameter) string { return p.Name + " " + when(p.IsSet, "set of ") + p.Type.String() })
}

func treeOf(t *testing.T, sql string) string { return describe(t, sql, Env{}, showTree) }

func driftedTreeOf(t *testing.T, sql string) string {
	return describe(t, sql, Env{Baseline: beforeDrift}, showTree)
}

func parametersOf(t *testing.T, sql string) string { return describe(t, sql, Env{}, showParameters) }

func expressionOf(t *testing.T, sql string) string {
	c := testCatalog()
	table := c.Source("shop").Table(catalog.TableName{Name: "t"})
	e, columns, err := BindExpression(sql, table, Env{Catalog: c, Slots: &query.Slots{}})
	if err != nil {
		return asError(t, err).Error()
	}
	if reads := query.Reads(e); len(reads) != len(columns) {
		t.Errorf("the expression reads %v, and its columns are %v", reads, columns)
	}
	p := newPrinter(c, nil)
	p.scan(&query.Scan{Table: table.ID, Columns: columns})
	return p.expr(e) + " : " + e.Type().String()
}

func TestExpressions(t *testing.T) { check(t, expressionCases, expressionOf) }

func TestTrees(t *testing.T) { check(t, treeCases, treeOf) }

func TestDriftKeepsTheMeaningOfAText(t *testing.T) { check(t, driftCases, driftedTreeOf) }

func TestInferredParameters(t *testing.T) { check(t, parameterCases, parametersOf) }

func TestErrors(t *testing.T) { check(t, errorCases, treeOf) }

func TestAnExpressionReadsOnlyItsRow(t *testing.T) {
	check(t, []testCase{
		{"s || :x", "line 1, column 6: parameters are not allowed in this expression"},
		{"max(i)", "line 1, column 1: aggregates are not allowed in this expression"},
		{"i IN (SELECT 1)", "line 1, column 7: subqueries are not allowed in this expression"},
		{"i i", `line 1, column 3: expected the end of the SQL, found "i"`},
	}, expressionOf)
}

func TestDeclaredParameters(t *testing.T) {
	for declared, cases := range map[catalog.Type][]testCase{
		decimalType: {
			{"SELECT :p AS x", "p Decimal"},
			{"SELECT 1 FROM shop.t WHERE i IN (:p)", "p Decimal"},
			{"SELECT * FROM typed", "p Decimal"},
			{"SELECT 1 LIMIT :p", "1:16 LIMIT needs Int, not Decimal"},
			{"SELECT 1 LIMIT :q", "1:1 the parameter p is declared, but the SQL has no :p"},
		},
		{Kind: catalog.Int, List: true}: {
			{"SELECT 1 FROM shop.t WHERE b IN (:p)", "p set of Int"},
			{"SELECT 1 FROM shop.t WHERE n IN (:p)", "1:34 the parameter :p must be a list of Decimal to be compared here, not of Int"},
			{"SELECT 1 FROM shop.t WHERE i = :p", "1:32 a comparison cannot mix Int and [Int]: add a CAST"},
		},
	} {
		check(t, cases, func(t *testing.T, sql string) string {
			return describe(t, sql, Env{Params: map[string]catalog.ParamSpec{"p": {Type: declared}}}, showParameters)
		})
	}
}

func TestOutputsKnowTheirColumnsAndLeaveEarlierSlots(t *testing.T) {
	c, slots := testCatalog(), &query.Slots{Count: 7}
	s, err := Bind("SELECT x, upper(x) FROM (SELECT title AS x FROM byArtist) s", Env{Catalog: c, Slots: slots})
	if err != nil {
		t.Fatal(err)
	}
	album := c.Source("music").Table(catalog.TableName{Name: "album"})
	if plain := s.Columns[0]; plain.Table != album.ID || plain.Column != album.Column("title").ID {
		t.Errorf("got %+v, want album.title", plain)
	}
	if computed := s.Columns[1]; computed.Table != 0 || computed.Column != 0 {
		t.Errorf("got %+v, want no column", computed)
	}
	for _, ref := range query.Outputs(s.Root) {
		if ref.Slot < 7 {
			t.Errorf("slot %d was taken already", ref.Slot)
		}
	}
}

func TestCostIsBounded(t *testing.T) {
	doubling := "WITH q0 AS (SELECT 1 AS x)"
	for i := range 40 {
		doubling += fmt.Sprintf(", q%d AS (SELECT a.x FROM q%d a, q%[2]d b)", i+1, i)
	}
	const deep, large = "nested more than 200 levels", "too large"
	for _, c := range []testCase{
		{"SELECT 1" + strings.Repeat(" ", syntax.MaxBytes), "longer than 1024 KiB"},
		{"SELECT " + strings.Repeat("(", 5000), deep},
		{"SELECT " + strings.Repeat("NOT ", 5000) + "true", deep},
		{"SELECT 1" + strings.Repeat(" + 1", 5000), deep},
		{"SELECT 1 FROM shop.t" + strings.Repeat(" CROSS JOIN shop.t", 5000), deep},
		{"SELECT 1" + strings.Repeat(" UNION SELECT 1 EXCEPT SELECT 1", 5000), deep},
		{"SELECT 1" + strings.Repeat(", 1", 5000), "at most 1664 items"},
		{"SELECT " + strings.Repeat("(", 40) + "true" + strings.Repeat(" BETWEEN true AND true)", 40), large},
		{doubling + " SELECT x FROM q40", large},
		{"SELECT '\xff'", "1:9 the SQL is not valid UTF-8"},
	} {
		if got := treeOf(t, c.sql); !strings.Contains(got, c.want) {
			t.Errorf("%.60s: got %.200s, want %s", c.sql, got, c.want)
		}
	}
}

func TestLongFlatTextsBind(t *testing.T) {
	for _, sql := range []string{
		"SELECT i FROM shop.t WHERE i IN (0" + strings.Repeat(",1", 70_000) + ")",
		"SELECT i FROM shop.t WHERE i = 0" + strings.Repeat(" OR i = 1", 5000),
		"SELECT 0" + strings.Repeat(" UNION ALL SELECT 1", 1000),
	} {
		if _, err := Bind(sql, Env{Catalog: testCatalog()}); err != nil {
			t.Errorf("%.60s: %v", sql, err)
		}
	}
}

func TestParamNames(t *testing.T) {
	check(t, []testCase{
		{"SELECT :a FROM nowhere WHERE x IN (SELECT :b) LIMIT :a", "a b a"},
		{`SELECT ':a', 1::int AS ":b" -- :c`, ""},
		{"SELECT :a FROM", ""},
	}, func(_ *testing.T, sql string) string { return strings.Join(ParamNames(sql), " ") })
}

func TestOnlyTheOutermostOrderCounts(t *testing.T) {
	for sql, want := range map[string]bool{
		"SELECT i FROM shop.t ORDER /* first */ BY i":             true,
		"(SELECT i FROM shop.t ORDER BY i) LIMIT 2":               true,
		"SELECT i FROM shop.t UNION SELECT 1 ORDER BY 1":          true,
		"SELECT 'ORDER BY' AS s":                                  false,
		"SELECT i FROM (SELECT i FROM shop.t ORDER BY i LIMIT 2)": false,
	} {
		statement, err := Bind(sql, Env{Catalog: testCatalog()})
		if err != nil {
			t.Fatal(err)
		}
		if statement.Ordered != want {
			t.Errorf("%s: Ordered is %t", sql, statement.Ordered)
		}
	}
}
