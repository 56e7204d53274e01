package curation

import (
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/store"
)

func TestCuratedLinks(t *testing.T) {
	genes := harness.NewSQLite(t, `CREATE TABLE gene (symbol text PRIMARY KEY); INSERT INTO gene VALUES ('A')`)
	lab := harness.NewSQLite(t, `CREATE TABLE assay (id integer PRIMARY KEY, marker text); INSERT INTO assay VALUES (1, 'A')`)
	catalog := must(store.Open(t.Context(), ""))
	t.Cleanup(func() { catalog.Close() })
	start := func() harness.Client {
		return harness.Open(t, gateway.Config{Store: catalog, Sources: []gateway.Source{genes.Connect("g"), lab.Connect("l")}})
	}
	const add = `mutation { qisAddLink(from: "l.assay.marker", to: "g.gene.symbol", name: "gene", reverse: "assays") { name } }`
	first := start()
	first.Expect(add, `{"qisAddLink": {"name": "l"}}`)
	first.Expect(add, `{"qisAddLink": null}`, "BAD_USER_INPUT")
	first.Expect(`mutation { qisAddLink(from: "l.assay.id", to: "l.assay.id") { name } }`, `{"qisAddLink": null}`, "BAD_USER_INPUT")
	first.Expect(`mutation { qisAddLink(from: "l.assay.id", to: "g.gene.symbol") { name } }`, `{"qisAddLink": null}`, "BAD_USER_INPUT")
	first.Close()

	// The link outlasts a restart, and follows its table to a new name.
	lab.Exec(t, `ALTER TABLE assay RENAME TO trial`)
	c := start()
	c.Expect(`mutation { qisConfirmRename(source: "l", from: "assay", to: "trial") { name } qisCapture(source: "l") { name } }`,
		`{"qisConfirmRename": {"name": "l"}, "qisCapture": {"name": "l"}}`)
	c.Expect(`{ l_trial { gene { assays { id } } } }`, `{"l_trial": [{"gene": {"assays": [{"id": 1}]}}]}`)

	c.Expect(`mutation { qisRegisterOperation(id: "op", graphql: "{ l_trial { gene { symbol } } }") { id } }`, `{"qisRegisterOperation": {"id": "op"}}`)
	remove := `mutation ($force: Boolean!) { qisRemoveLink(source: "g", table: "gene", name: "assays", force: $force) { name } }`
	if refused := c.Ask(remove, `{"force": false}`); len(refused.Errors) != 1 || !strings.Contains(refused.Errors[0].Message, "op") {
		t.Errorf("a link in use was removed: %s", refused.JSON())
	}
	c.Verify(c.Ask(remove, `{"force": true}`), remove, `{"qisRemoveLink": {"name": "g"}}`)
	c.Expect(`{ qis { sources { tables { relations { name } } } } }`,
		`{"qis": {"sources": [{"tables": [{"relations": []}]}, {"tables": [{"relations": []}, {"relations": []}]}]}}`)
	c.Expect(`{ qis { tablesAt(source: "l", version: 1) { name } } }`, `{"qis": {"tablesAt": [{"name": "assay"}]}}`)
	c.Expect(`{ qis { tablesAt(source: "l", version: 99) { name } } }`, `{"qis": {"tablesAt": null}}`, "BAD_USER_INPUT")
}
