package e2e

import (
	"net/url"
	"testing"

	"qis/internal/declare"
	"qis/internal/gateway"
	"qis/internal/testkit/pgtest"
	"qis/internal/testkit/trinotest"
	"qis/sources/trino"
	"qis/versioning"
)

// trinoOver is a catalog that shows a PostgreSQL database.
func trinoOver(t *testing.T, databaseURL string) *trinotest.Catalog {
	target := must(url.Parse(databaseURL))
	return trinotest.New(t, "postgresql", `"connection-user" = `+quoted(target.User.Username()),
		`"connection-url" = `+quoted("jdbc:postgresql://"+target.Host+target.Path))
}

// newTrino has its owner change the database behind Trino's back. Each table's key is id.
func newTrino(t *testing.T, statements string) database {
	db := pgtest.New(t)
	shown := trinoOver(t, db.URL)
	db.Exec(t, statements)
	return database{
		exec: func(t *testing.T, statements string) { t.Helper(); db.Exec(t, statements) },
		connect: func(name string) gateway.Source {
			source := gateway.Source{Name: name, Connector: must(trino.New(shown.URL+"/public", nil))}
			source.Options.Keys = map[string][]string{"gene": {"id"}, "protein": {"id"}, "pseudo": {"id"}}
			return source
		},
	}
}

func TestTrinoRunsWholeJoinsAndAggregates(t *testing.T) {
	tpch := trinotest.New(t, "tpch")
	source := func() gateway.Source {
		s := gateway.Source{Name: "s", Connector: must(trino.New(tpch.URL+"/tiny", nil))}
		s.Options.Keys = map[string][]string{"nation": {"nationkey"}, "customer": {"custkey"}}
		return s
	}
	queries := []declare.Query{
		storedQuery("pricing", `SELECT returnflag, linestatus, sum(quantity) AS quantity, avg(linenumber) AS line, count(*) AS n FROM s.lineitem
			WHERE shipdate <= DATE '1998-12-01' - 90 GROUP BY 1, 2 ORDER BY 1, 2`),
		storedQuery("volume", `SELECT n.name, sum(l.quantity) AS quantity, count(DISTINCT c.custkey) AS buyers FROM s.customer c JOIN s.orders o USING (custkey)
			JOIN s.lineitem l USING (orderkey) JOIN s.nation n USING (nationkey) JOIN s.region r USING (regionkey)
			WHERE r.name = 'ASIA' AND extract(year FROM o.orderdate) = 1994 GROUP BY 1 ORDER BY 2 DESC LIMIT 3`),
		storedQuery("late", `SELECT orderpriority, count(*) AS n FROM s.orders o
			WHERE EXISTS (SELECT 1 FROM s.lineitem l WHERE l.orderkey = o.orderkey AND l.commitdate < l.receiptdate AND l.shipmode LIKE '%AIR') GROUP BY 1 ORDER BY 1`),
	}
	links := []versioning.Link{{From: []string{"s.customer.nationkey"}, To: []string{"s.nation.nationkey"}, Name: "nation", Reverse: "customers"}}
	pushed := open(t, gateway.Config{Sources: []gateway.Source{source()}, Queries: queries, Links: links})
	plain := open(t, gateway.Config{Sources: []gateway.Source{source()}, Queries: queries, Links: links, Plain: true})
	for _, text := range []string{
		`{ pricing { returnflag linestatus quantity line n } }`, `{ volume { name quantity buyers } }`, `{ late { orderpriority n } }`,
		`{ s_customer(where: {nation: {name: {_ilike: "p%"}}}, order_by: {acctbal: desc}, limit: 3) { name acctbal } }`,
	} {
		want := plain.ask(text)
		got := statements(pushed.expect(text, string(want.Data)))
		if len(want.Data) < 100 || len(got) != 1 || got[0].Rows > 5 {
			t.Errorf("%s gives %s by %+v, want one statement of a few rows", text, want.JSON(), got)
		}
	}
}

func TestACatalogThatIsDownLosesNoTables(t *testing.T) {
	memory := trinotest.New(t, "memory")
	memory.Exec(t, "CREATE TABLE t AS SELECT 1 AS n")
	db := pgtest.New(t)
	db.Exec(t, genesAndProteins)
	shown := trinoOver(t, db.URL)
	c := serve(t, gateway.Source{Name: "s", Connector: must(trino.New(shown.URL, []string{"public", memory.Name + ".default"}))})
	both := `{ s_gene(where: {id: {_eq: 1}}) { id } t: s_` + memory.Name + `_default_t { n } }`
	admit := func(allowed string) {
		name := must(url.Parse(db.URL)).Path[1:]
		pgtest.New(t).Exec(t, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS "+allowed)
		must(c.Capture(t.Context(), "s"))
	}
	admit("false")
	c.expect(both, `{"s_gene":null,"t":[{"n":1}]}`, driftUnavailable)
	admit("true")
	c.expect(both, `{"s_gene":[{"id":1}],"t":[{"n":1}]}`)
	if got := deltasOf(c); got != "" {
		t.Error(got)
	}
}
