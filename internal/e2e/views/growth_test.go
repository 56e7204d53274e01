package views

import (
	"fmt"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

// Each definition uses the one before it more than once, so a short text stands for a vast one.
func TestDoublingDefinitionsAreRefused(t *testing.T) {
	const levels = 40
	db := harness.NewSQLite(t, "CREATE TABLE t (x INTEGER); INSERT INTO t VALUES (0)")
	chain := func(section string, length int, first, next string) string {
		text := section + ":\n  d0: " + first
		for i := range length {
			text += fmt.Sprintf("\n  d%d: %s", i+1, strings.ReplaceAll(next, "@", fmt.Sprint("d", i)))
		}
		return text
	}
	const table, twice = `{sql: "SELECT x FROM s.t"}`, `{args: [x], sql: "x + x"}`
	wide := func(part, between string) string { return strings.Repeat(part+between, 29) + part }
	last, call := fmt.Sprint("SELECT x FROM d", levels), fmt.Sprintf("SELECT d%d(x) FROM s.t", levels)
	for name, test := range map[string]struct{ yaml, sql string }{
		"subqueries":        {"{}", strings.Repeat("SELECT x + x AS x FROM (", levels) + "SELECT x FROM s.t" + strings.Repeat(") q", levels)},
		"arguments":         {"functions: {f: " + twice + "}", "SELECT " + strings.Repeat("f(", levels) + "x" + strings.Repeat(")", levels) + " FROM s.t"},
		"between":           {"{}", "SELECT " + strings.Repeat("(", levels) + "(x > 0)" + strings.Repeat(" BETWEEN false AND true)", levels) + " FROM s.t"},
		"case":              {"{}", "SELECT " + strings.Repeat("CASE ", levels) + "x" + strings.Repeat(" WHEN 1 THEN 2 WHEN 2 THEN 1 END", levels) + " FROM s.t"},
		"functions":         {chain("functions", 2, `{args: [x], sql: "`+wide("x", " + ")+`"}`, `{args: [x], sql: "`+wide("@(x)", " + ")+`"}`), "SELECT " + wide("d2(x)", " + ") + " FROM s.t"},
		"composition":       {chain("functions", levels, twice, `{args: [x], sql: "@(x + x)"}`), call},
		"columns of query":  {chain("queries", levels, table, `{sql: "SELECT x + x AS x FROM @"}`), last},
		"columns of views":  {chain("views", levels, table, `{sql: "SELECT x + x AS x FROM @"}`), last},
		"unions of queries": {chain("queries", 2, table, `{sql: "`+wide("SELECT x FROM @", " UNION ALL ")+`"}`), "SELECT x FROM d2" + strings.Repeat(" UNION ALL SELECT x FROM d2", 5)},
		"unions of views":   {chain("views", levels, table, `{sql: "SELECT x FROM @ UNION ALL SELECT x FROM @"}`), last},
	} {
		t.Run(name, func(t *testing.T) {
			c, err := harness.TryOpen(t, harness.Limited(t, test.yaml, db.Connect("s")))
			if err == nil {
				response := c.RunSQL(harness.AsOwner(t), test.sql, nil, gateway.Options{})
				if err = response.Errors; !strings.Contains(string(response.JSON()), "LIMIT_EXCEEDED") {
					t.Fatalf("%.300s", response.JSON())
				}
			}
			if !strings.Contains(err.Error(), "too large") {
				t.Errorf("%.300s", err)
			}
		})
	}
}
