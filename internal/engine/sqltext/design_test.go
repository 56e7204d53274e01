package sqltext_test

import (
	"fmt"
	"strings"
	"testing"

	"qis/internal/engine/sqltext"
)

func TestDesignClauses(t *testing.T) {
	for condition, want := range map[string]string{
		"a BETWEEN -1 AND 2":                   "[a >= -1] [a <= 2]",
		"a IN (1, 2) AND b IS NOT NULL":        "[a = 1, a = 2] [not b IS NULL ]",
		"strpos(lower(a), lower('5%')) > 0":    "[a CONTAINS 5%]",
		"NOT STRPOS(lower(a), lower('x')) = 1": "[not a STARTS WITH x]",
		"has_concept(a, 'X:1')":                "[a HAS CONCEPT X:1]",
		"a NOT IN (1, 2)":                      "[not a = 1] [not a = 2]",
		"NOT (a LIKE 'x' AND NOT b > 'y')":     "[not a LIKE x, b > y]",
	} {
		design, err := sqltext.ReadDesign("SELECT DISTINCT a FROM t WHERE " + condition + " ORDER BY t.b DESC LIMIT 3")
		if err != nil {
			t.Fatal(err)
		}
		var clauses []string
		for _, clause := range design.Selects[0].Clauses {
			var tests []string
			for _, test := range clause {
				tests = append(tests, fmt.Sprintf("%s%s %s %s", map[bool]string{true: "not "}[test.Negated], test.Column.Name, test.Op, test.Value))
			}
			clauses = append(clauses, "["+strings.Join(tests, ", ")+"]")
		}
		if got := strings.Join(clauses, " "); got != want {
			t.Errorf("%s: got %s, want %s", condition, got, want)
		}
		if !design.Selects[0].Distinct || *design.Limit != 3 || *design.Order[0].Table != 0 || !design.Order[0].Descending {
			t.Errorf("%s: got %+v", condition, design)
		}
	}
}

func TestDesignObstacles(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT * FROM t":                                         "*",
		"SELECT DISTINCT ON (a) a FROM t":                         "DISTINCT",
		"SELECT a FROM t WHERE a = 1 OR a = 2 AND b = 3":          "AND inside OR",
		"SELECT a FROM t ORDER BY a NULLS FIRST":                  "NULLS FIRST",
		"SELECT a FROM t ORDER BY 2":                              "no column",
		"SELECT a FROM t ORDER BY a + 1":                          "not shown",
		"SELECT a + 1 FROM t":                                     "without a name",
		"SELECT a FROM t GROUP BY a HAVING a > 1":                 "tests no total",
		"SELECT a FROM t GROUP BY a HAVING sum(a + 1) > 1":        "not shown",
		"SELECT a FROM t LIMIT :n":                                "LIMIT",
		"SELECT a FROM t WHERE strpos(lower(a), lower('x')) > 1":  "an expression",
		"SELECT t.a FROM t JOIN u ON t.a::varchar(2) = u.a::text": "an expression",
		"SELECT a FROM t OFFSET 1":                                "OFFSET",
		"(SELECT a FROM t LIMIT 1) UNION SELECT a FROM u":         "inside a set operation",
	} {
		if _, err := sqltext.ReadDesign(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestDesignOutputs(t *testing.T) {
	for item, want := range map[string]sqltext.OutlineColumn{
		"count(*)":                          {Total: "count", As: "count"},
		"COUNT(DISTINCT t.a) n":             {Name: "a", Total: "count distinct", As: "n"},
		"sum(a) OVER () AS s":               {Formula: "sum(a) OVER ()", As: "s"},
		"date_trunc('month', a) AS m":       {Formula: "date_trunc('month', a)", As: "m"},
		"date_trunc('Month', a)::date AS m": {Name: "a", Period: "month", As: "m"},
		"(sum( a *\r\n (b + 1) )) AS s":     {Formula: "a *\r\n (b + 1)", Total: "sum", As: "s"},
		"count(DISTINCT 'é,' || a) AS n":    {Formula: "'é,' || a", Total: "count distinct", As: "n"},
		"(a + b) / 2 half":                  {Formula: "(a + b) / 2", As: "half"},
		"sum(DISTINCT a) AS s":              {Formula: "sum(DISTINCT a)", As: "s"},
		"sum(a) FILTER (WHERE b > 1) AS s":  {Formula: "sum(a) FILTER (WHERE b > 1)", As: "s"},
	} {
		design, err := sqltext.ReadDesign("SELECT 'ü' AS u,\n " + item + " FROM t")
		if err != nil {
			t.Fatal(item, err)
		}
		if got := design.Selects[0].Columns[1]; got != want {
			t.Errorf("%s: got %+v, want %+v", item, got, want)
		}
	}
}

func TestDesignFindsTheOutputThatAClauseRepeats(t *testing.T) {
	design, err := sqltext.ReadDesign(`SELECT a % 2 AS odd, sum(a*b) AS s, sum(a*c) AS u FROM t
		GROUP BY a%2 HAVING SUM(a * c) > 5 AND min(b) = 1 ORDER BY sum(a * b), 3`)
	if err != nil {
		t.Fatal(err)
	}
	s := design.Selects[0]
	got := fmt.Sprintln(*s.GroupBy[0].Output, s.Having[0][0].Column.Formula, s.Having[1][0].Column.Total, *design.Order[0].Output, *design.Order[1].Output)
	if got != "0 a*c min 1 2\n" {
		t.Errorf("got %s", got)
	}
}
