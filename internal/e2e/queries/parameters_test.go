package queries

import (
	"testing"

	"qis/catalog"
	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

func TestAQueryInheritsDefaultsAndDescriptions(t *testing.T) {
	inner := harness.StoredQuery("above", "SELECT id FROM db.t WHERE id > :least")
	inner.Params = map[string]catalog.ParamSpec{"least": {Default: "1", Description: "The bound."}}
	overriding := harness.StoredQuery("overriding", "SELECT id FROM above ORDER BY id")
	overriding.Params = map[string]catalog.ParamSpec{"least": {Default: "2"}}
	c := harness.Open(t, gateway.Config{
		Sources: []gateway.Source{harness.NewSQLite(t, threeRows).Connect("db")},
		Queries: []declare.Query{
			inner, overriding,
			harness.StoredQuery("plain", "SELECT id FROM above ORDER BY id"),
			harness.StoredQuery("outermost", "SELECT id FROM overriding ORDER BY id"),
		},
	})
	c.Expect(`{ plain { id } }`, `{"plain": [{"id": 2}, {"id": 3}]}`)
	c.Expect(`{ plain(least: 2) { id } }`, `{"plain": [{"id": 3}]}`)
	c.Expect(`{ overriding { id } outermost { id } }`, `{"overriding": [{"id": 3}], "outermost": [{"id": 3}]}`)
	c.Expect(`{ qis { query(name: "outermost") { parameters { default description } } } }`,
		`{"qis": {"query": {"parameters": [{"default": 2, "description": "The bound."}]}}}`)
}
