package sqlite

import (
	"strings"
	"testing"

	"qis/query"
	st "qis/sources/sourcetest"
)

func TestAJoinStartsFromItsPattern(t *testing.T) {
	connector, c := prepare(t, `
		CREATE TABLE term(id TEXT, name TEXT); CREATE UNIQUE INDEX term_id ON term(id);
		CREATE TABLE edge(gene TEXT, term TEXT); CREATE INDEX by_gene ON edge(gene); CREATE INDEX by_term ON edge(term);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) INSERT INTO edge SELECT i % 1000, i % 200 FROM n;
		INSERT INTO term SELECT DISTINCT term, term FROM edge;
		ANALYZE`)
	for _, op := range []query.Op{query.OpLike, query.OpILike} {
		edges, edge := c.Scan("edge")
		terms, term := c.Scan("term")
		statement, err := c.Compile(&query.Aggregate{Keys: st.Refs(edge("gene")), Input: &query.Join{
			Left: edges, Right: query.Where(terms, st.Compare(term("name"), op, "%7%")), On: query.Test(query.OpEq, edge("term"), term("id")),
		}}, edge("gene"))
		if err != nil {
			t.Fatal(err)
		}
		if plan := queryPlan(t, connector, statement.Text()); !strings.HasPrefix(plan, "SCAN t2") {
			t.Errorf("%s\n%s", statement.Text(), plan)
		}
	}
}

func queryPlan(t *testing.T, connector *Connector, text string) (plan string) {
	t.Helper()
	err := connector.read(t.Context(), func(s *session) error {
		return s.each("EXPLAIN QUERY PLAN "+text, nil, func(r row) error {
			plan += r.string(3) + "\n"
			return nil
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}
