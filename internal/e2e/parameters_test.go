package e2e

import (
	"testing"

	"qis/catalog"
	"qis/internal/declare"
	"qis/internal/gateway"
)

func TestAQueryInheritsDefaultsAndDescriptions(t *testing.T) {
	inner := storedQuery("above", "SELECT id FROM db.t WHERE id > :least")
	inner.Params = map[string]catalog.ParamSpec{"least": {Default: "1", Description: "The bound."}}
	overriding := storedQuery("overriding", "SELECT id FROM above ORDER BY id")
	overriding.Params = map[string]catalog.ParamSpec{"least": {Default: "2"}}
	c := open(t, gateway.Config{
		Sources: []gateway.Source{newSQLite(t, threeRows).connect("db")},
		Queries: []declare.Query{
			inner, overriding,
			storedQuery("plain", "SELECT id FROM above ORDER BY id"),
			storedQuery("outermost", "SELECT id FROM overriding ORDER BY id"),
		},
	})
	c.expect(`{ plain { id } }`, `{"plain": [{"id": 2}, {"id": 3}]}`)
	c.expect(`{ plain(least: 2) { id } }`, `{"plain": [{"id": 3}]}`)
	c.expect(`{ overriding { id } outermost { id } }`, `{"overriding": [{"id": 3}], "outermost": [{"id": 3}]}`)
	c.expect(`{ qis { query(name: "outermost") { parameters { default description } } } }`,
		`{"qis": {"query": {"parameters": [{"default": 2, "description": "The bound."}]}}}`)
}
