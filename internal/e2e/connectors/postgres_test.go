package connectors

import (
	"testing"

	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/testkit/pgtest"
	"qis/sources/postgres"
)

func TestSchemasAndMaterializedViewsBehindAPooler(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, harness.GenesAndProteins+`CREATE SCHEMA lab; CREATE TABLE lab.gene(id int PRIMARY KEY, origin_id int REFERENCES public.gene);
		INSERT INTO lab.gene VALUES (7, 2);
		CREATE MATERIALIZED VIEW lab.sizes AS SELECT id, size FROM gene; CREATE MATERIALIZED VIEW pending AS SELECT id FROM gene WITH NO DATA`)
	c := harness.Open(t, gateway.Config{
		Sources: []gateway.Source{{Name: "s", Connector: must(postgres.New(pgtest.Bouncer(t, db), []string{"public", "lab"}))}},
		Queries: []declare.Query{harness.StoredQuery("q", "SELECT z.size FROM s.lab.gene l JOIN s.lab.sizes z ON z.id = l.origin_id")},
	})
	c.Expect(`{ s_lab_gene { id origin { symbol } } q { size } }`, `{"s_lab_gene":[{"id":7,"origin":{"symbol":"B"}}],"q":[{"size":20}]}`)
	c.Expect(`{ s_pending { id } q { size } }`, `{"s_pending":null,"q":[{"size":20}]}`, harness.DriftUnavailable)
	db.Exec(t, "UPDATE gene SET size = 21; REFRESH MATERIALIZED VIEW lab.sizes; REFRESH MATERIALIZED VIEW pending")
	c.Expect(`{ s_pending(order_by: {id: asc}) { id } q { size } }`, `{"s_pending":[{"id":1},{"id":2}],"q":[{"size":21}]}`)
	db.Exec(t, "ALTER MATERIALIZED VIEW lab.sizes RENAME size TO length; ALTER MATERIALIZED VIEW lab.sizes SET SCHEMA public")
	c.Expect(`{ q { size } }`, `{"q":[{"size":21}]}`)
	if got := harness.DeltasOf(c); got != "RENAMED lab.sizes, RENAMED sizes.size" {
		t.Error(got)
	}
}
