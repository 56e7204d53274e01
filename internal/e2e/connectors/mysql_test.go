package connectors

import (
	"testing"

	"qis/internal/e2e/harness"
)

func TestMySQLValues(t *testing.T) {
	c := harness.Serve(t, harness.NewMySQL(t, `CREATE TABLE t(id int PRIMARY KEY, day date NOT NULL, n int unsigned, flag tinyint(1), word varchar(9), price decimal(6,2));
		INSERT INTO t VALUES (1, '0000-00-00', 4294967295, 7, 'ab', 1), (2, '2024-03-10', 0, 0, 'AB', 1), (3, '2024-03-10', 0, 0, 'ab ', 2)`).Connect("s"))
	c.Expect(`{ s_t_by_pk(id: 1) { day n flag } }`, `{"s_t_by_pk":{"day":null,"n":"4294967295","flag":7}}`, harness.DriftUnconvertible)
	c.Expect(`{ s_t(where: {word: {_eq: "ab"}}) { id } }`, `{"s_t":[{"id":1}]}`)
	c.Expect(`{ s_t_groups(by: [word]) { aggregate { count } } }`,
		`{"s_t_groups":[{"aggregate":{"count":1}},{"aggregate":{"count":1}},{"aggregate":{"count":1}}]}`)
	averages := c.Expect(`{ s_t_aggregate { aggregate { avg { price id } } } }`,
		`{"s_t_aggregate":{"aggregate":{"avg":{"price":"1.3333333333333333","id":"2.0000000000000000"}}}}`)
	if sent := harness.Statements(averages); len(sent) != 1 || sent[0].Rows != 1 {
		t.Errorf("the server did not sum and count: %+v", sent)
	}
	c.Expect(`{ s_t_aggregate(where: {id: {_gt: 3}}) { aggregate { avg { id } } } }`, `{"s_t_aggregate":{"aggregate":{"avg":{"id":null}}}}`)
}
