package connectors

import (
	"net/url"
	"testing"

	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/testkit/pgtest"
	"qis/internal/testkit/trinotest"
	"qis/sources/trino"
	"qis/versioning"
)

func TestTrinoRunsWholeJoinsAndAggregates(t *testing.T) {
	tpch := trinotest.New(t, "tpch")
	source := func() gateway.Source {
		s := gateway.Source{Name: "s", Connector: must(trino.New(tpch.URL+"/tiny", nil))}
		s.Options.Keys = map[string][]string{"nation": {"nationkey"}, "customer": {"custkey"}}
		return s
	}
	queries := []declare.Query{
		harness.StoredQuery("pricing", `SELECT returnflag, linestatus, sum(quantity) AS quantity, avg(linenumber) AS line, count(*) AS n FROM s.lineitem
			WHERE shipdate <= DATE '1998-12-01' - 90 GROUP BY 1, 2 ORDER BY 1, 2`),
		harness.StoredQuery("volume", `SELECT n.name, sum(l.quantity) AS quantity, count(DISTINCT c.custkey) AS buyers FROM s.customer c JOIN s.orders o USING (custkey)
			JOIN s.lineitem l USING (orderkey) JOIN s.nation n USING (nationkey) JOIN s.region r USING (regionkey)
			WHERE r.name = 'ASIA' AND extract(year FROM o.orderdate) = 1994 GROUP BY 1 ORDER BY 2 DESC LIMIT 3`),
		harness.StoredQuery("late", `SELECT orderpriority, count(*) AS n FROM s.orders o
			WHERE EXISTS (SELECT 1 FROM s.lineitem l WHERE l.orderkey = o.orderkey AND l.commitdate < l.receiptdate AND l.shipmode LIKE '%AIR') GROUP BY 1 ORDER BY 1`),
	}
	links := []versioning.Link{{From: []string{"s.customer.nationkey"}, To: []string{"s.nation.nationkey"}, Name: "nation", Reverse: "customers"}}
	pushed := harness.Open(t, gateway.Config{Sources: []gateway.Source{source()}, Queries: queries, Links: links})
	plain := harness.Open(t, gateway.Config{Sources: []gateway.Source{source()}, Queries: queries, Links: links, Plain: true})
	for _, text := range []string{
		`{ pricing { returnflag linestatus quantity line n } }`, `{ volume { name quantity buyers } }`, `{ late { orderpriority n } }`,
		`{ s_customer(where: {nation: {name: {_ilike: "p%"}}}, order_by: {acctbal: desc}, limit: 3) { name acctbal } }`,
	} {
		want := plain.Ask(text)
		got := harness.Statements(pushed.Expect(text, string(want.Data)))
		if len(want.Data) < 100 || len(got) != 1 || got[0].Rows > 5 {
			t.Errorf("%s gives %s by %+v, want one statement of a few rows", text, want.JSON(), got)
		}
	}
}

func TestACatalogThatIsDownLosesNoTables(t *testing.T) {
	memory := trinotest.New(t, "memory")
	memory.Exec(t, "CREATE TABLE t AS SELECT 1 AS n")
	db := pgtest.New(t)
	db.Exec(t, harness.GenesAndProteins)
	shown := harness.TrinoOver(t, db.URL)
	c := harness.Serve(t, gateway.Source{Name: "s", Connector: must(trino.New(shown.URL, []string{"public", memory.Name + ".default"}))})
	both := `{ s_gene(where: {id: {_eq: 1}}) { id } t: s_` + memory.Name + `_default_t { n } }`
	admit := func(allowed string) {
		name := must(url.Parse(db.URL)).Path[1:]
		pgtest.New(t).Exec(t, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS "+allowed)
		must(c.Capture(t.Context(), "s"))
	}
	admit("false")
	c.Expect(both, `{"s_gene":null,"t":[{"n":1}]}`, harness.DriftUnavailable)
	admit("true")
	c.Expect(both, `{"s_gene":[{"id":1}],"t":[{"n":1}]}`)
	if got := harness.DeltasOf(c); got != "" {
		t.Error(got)
	}
}
