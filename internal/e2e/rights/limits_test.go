package rights

import (
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

const family = `
	CREATE TABLE parent (id INTEGER PRIMARY KEY, name TEXT);
	CREATE TABLE kid (id INTEGER PRIMARY KEY, parent_id INTEGER REFERENCES parent (id));
	WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) INSERT INTO parent SELECT i, hex(randomblob(300)) FROM n;
	INSERT INTO kid SELECT id, 1 FROM parent LIMIT 20`

func TestEachLimitBindsItsRoleAlone(t *testing.T) {
	db := harness.NewSQLite(t, family)
	for setting, request := range map[string]gateway.Request{
		"tokens: 5":     {Query: `{ s_kid(limit: 1) { id } }`},
		"depth: 2":      {Query: `{ s_kid(limit: 1) { parent { kids { id } } } }`},
		"depth: 3":      {Query: `query($w: s_parent_bool_exp) { s_kid { parent { kids(where: {parent: $w}) { id } } } }`, Variables: map[string]any{"w": map[string]any{}}},
		"aliases: 1":    {Query: `{ s_kid { a: id b: id } }`},
		"repeats: 2":    {Query: `{ s_kid { id id id } }`},
		"selections: 4": {Query: `{ s_kid { ...f parent { kids { ...f } } } } fragment f on s_kid { id }`},
		"values: 3":     {Query: `query($a: [Int!]) { s_kid(where: {id: {_in: $a}}) { id } }`, Variables: map[string]any{"a": []any{1, 2, 3}}},
		"sql: 10B":      {Query: `mutation { qisSaveQuery(name: "q", sql: "SELECT id FROM s.kid") { status } }`},
		"rows: 19":      {Query: `{ s_kid { id } }`},
		"result: 1kB":   {Query: `{ s_parent(limit: 5) { name } }`},
		"memory: 1MiB":  {Query: `{ s_parent { name kids { id } } }`},
	} {
		c := harness.Open(t, harness.Limited(t, "limits: {roles: {curator: {"+setting+"}}}", db.Connect("s")))
		if response := c.AskAs("admin", request); len(response.Errors) > 0 {
			t.Errorf("%s binds admin: %s", setting, response.Errors)
		}
		name, _, _ := strings.Cut(setting, ":")
		if got := string(c.AskAs("curator", request).JSON()); !strings.Contains(got, "(limits."+name+")") || !strings.Contains(got, "LIMIT_EXCEEDED") {
			t.Errorf("past %s: %.300s", setting, got)
		}
	}
}

func TestIntrospectionPassesTheLeastLimits(t *testing.T) {
	c := harness.Open(t, harness.Limited(t, "limits: {tokens: 1, depth: 1, aliases: 0, repeats: 1, selections: 1, values: 1, sql: 1B, rows: 1, result: 1B, memory: 1MiB}",
		harness.NewSQLite(t, family).Connect("s")))
	if response := c.Ask(introspection.Query); len(response.Errors) > 0 || !strings.Contains(string(response.Data), "s_kid_bool_exp") {
		t.Errorf("%.300s", response.JSON())
	}
}
