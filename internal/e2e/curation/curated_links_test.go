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

func TestALinkToRepeatedValuesIsAList(t *testing.T) {
	c := harness.Serve(t, harness.NewSQLite(t, `
		CREATE TABLE person (id integer PRIMARY KEY, city text, badge text);
		CREATE TABLE shop (id integer PRIMARY KEY, city text, badge text);
		INSERT INTO person VALUES (1, 'Oslo', 'a');
		INSERT INTO shop VALUES (1, 'Oslo', 'a'), (2, 'Oslo', NULL), (3, 'Rome', NULL)`).Connect("s"))
	const cities = `qisAddLink(from: "s.person.city", to: "s.shop.city", name: "shops", reverse: "people"`
	refuseDecision(c, cities+`)`, "s.shop.city", "many: true")
	decide(c, cities+`, many: true)`)
	c.Expect(`{ s_person { shops { id people { id } } } }`, `{"s_person": [{"shops": [{"id": 1, "people": [{"id": 1}]}, {"id": 2, "people": [{"id": 1}]}]}]}`)
	decide(c, `qisRemoveLink(source: "s", table: "person", name: "shops")`)
	c.Expect(`{ qis { sources { tables { relations { name } } } } }`, `{"qis": {"sources": [{"tables": [{"relations": []}, {"relations": []}]}]}}`)

	// Nulls join nothing, so they may repeat.
	decide(c, `qisAddLink(from: "s.person.badge", to: "s.shop.badge", name: "employer")`)
	c.Expect(`{ s_person { employer { id } } }`, `{"s_person": [{"employer": {"id": 1}}]}`)
}

func TestRemovingALinkLeavesOthersOnItsColumns(t *testing.T) {
	c := harness.Serve(t, harness.NewSQLite(t, `
		CREATE TABLE a (x integer PRIMARY KEY);
		CREATE TABLE b (y integer PRIMARY KEY)`).Connect("s"))
	const (
		list     = `qisAddLink(from: "s.a.x", to: "s.b.y", name: "list", many: true)`
		twoWays  = `qisAddLink(from: "s.a.x", to: "s.b.y", name: "list", reverse: "back", many: true)`
		one      = `qisAddLink(from: "s.a.x", to: "s.b.y", name: "one")`
		opposite = `qisAddLink(from: "s.b.y", to: "s.a.x", name: "one")`
		backList = `qisAddLink(from: "s.b.y", to: "s.a.x", name: "back", many: true)`
	)
	remove := func(field string) {
		table, name, _ := strings.Cut(field, ".")
		decide(c, `qisRemoveLink(source: "s", table: "`+table+`", name: "`+name+`")`)
	}
	for _, links := range []struct{ first, second, removed, kept string }{
		{list, opposite, "a.list", "b.one"},
		{list, opposite, "b.one", "a.list"},
		{list, backList, "a.list", "b.back"},
		{twoWays, one, "a.one", "b.back"},
		{twoWays, one, "b.back", "a.one"},
		{twoWays, opposite, "a.list", "b.one"},
	} {
		decide(c, links.first)
		decide(c, links.second)
		remove(links.removed)
		remove(links.kept) // which is refused if it has gone too
		c.Expect(`{ qis { sources { tables { relations { name } } } } }`, `{"qis": {"sources": [{"tables": [{"relations": []}, {"relations": []}]}]}}`)
	}
}
