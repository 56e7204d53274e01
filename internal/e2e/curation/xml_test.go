package curation

import (
	"encoding/json"
	"testing"

	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

func TestQueriesTravelAsXML(t *testing.T) {
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{harness.NewSQLite(t, harness.SubgraphTables).Connect("s")}, Queries: []declare.Query{
		harness.StoredQuery("sorted", "SELECT name FROM s.author ORDER BY name"),
		harness.StoredQuery("original", `SELECT a.name AS who FROM s.edition e RIGHT JOIN s.author a ON a.id = e.author_id
			WHERE e.price BETWEEN 1.5 AND :most AND a.born IN (1775, 1882) MINUS SELECT name FROM s.author WHERE id NOT IN (:ids)`),
	}})
	var exported struct{ Qis struct{ XML json.RawMessage } }
	must(0, json.Unmarshal(c.Ask(`{ qis { xml: exportQuery(name: "original") } }`).Data, &exported))
	c.Verify(c.Ask(`mutation($xml: String!) { qisImportQuery(xml: $xml, name: "copy") { status } }`, `{"xml": `+string(exported.Qis.XML)+`}`),
		"import", `{"qisImportQuery": {"status": "OK"}}`)
	c.Expect(`{ original(most: 2, ids: [2]) { who } copy(most: 2, ids: [2]) { who } }`, `{"original": [{"who": "Joyce"}], "copy": [{"who": "Joyce"}]}`)
	c.Expect(`{ qis { exportQuery(name: "sorted") } }`, `{"qis": {"exportQuery": null}}`, "BAD_USER_INPUT")

	c.Expect(`mutation { qisImportQuery(xml: """<QIS_query><info name="early"/><from><set id="g" gId="s.author"/></from>
		<select><atom aId="g.name"/></select><conditions><cond aId="g.born" operator="&lt;" value="1800"/></conditions></QIS_query>""") { name } }`,
		`{"qisImportQuery": {"name": "early"}}`)
	c.Expect("{ early { name } }", `{"early": [{"name": "Austen"}]}`)
}
