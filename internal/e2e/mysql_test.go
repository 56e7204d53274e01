package e2e

import (
	"testing"

	"qis/internal/gateway"
	"qis/internal/testkit/mysqltest"
	"qis/sources/mysql"
)

func newMySQL(t *testing.T, statements string) database {
	db := mysqltest.New(t)
	db.Exec(t, statements)
	return database{
		exec: func(t *testing.T, statements string) { t.Helper(); db.Exec(t, statements) },
		connect: func(name string) gateway.Source {
			return gateway.Source{Name: name, Connector: must(mysql.New(db.URL, nil))}
		},
	}
}

// eachDatabase is eachEngine with MySQL too.
func eachDatabase(t *testing.T, statements string, test func(t *testing.T, db database)) {
	eachEngine(t, statements, test)
	t.Run("mysql", func(t *testing.T) { test(t, newMySQL(t, statements)) })
}

func TestMySQLValues(t *testing.T) {
	c := serve(t, newMySQL(t, `CREATE TABLE t(id int PRIMARY KEY, day date NOT NULL, n int unsigned, flag tinyint(1), word varchar(9), price decimal(6,2));
		INSERT INTO t VALUES (1, '0000-00-00', 4294967295, 7, 'ab', 1), (2, '2024-03-10', 0, 0, 'AB', 1), (3, '2024-03-10', 0, 0, 'ab ', 2)`).connect("s"))
	c.expect(`{ s_t_by_pk(id: 1) { day n flag } }`, `{"s_t_by_pk":{"day":null,"n":"4294967295","flag":7}}`, driftUnconvertible)
	c.expect(`{ s_t(where: {word: {_eq: "ab"}}) { id } }`, `{"s_t":[{"id":1}]}`)
	c.expect(`{ s_t_groups(by: [word]) { aggregate { count } } }`,
		`{"s_t_groups":[{"aggregate":{"count":1}},{"aggregate":{"count":1}},{"aggregate":{"count":1}}]}`)
	averages := c.expect(`{ s_t_aggregate { aggregate { avg { price id } } } }`,
		`{"s_t_aggregate":{"aggregate":{"avg":{"price":"1.3333333333333333","id":"2.0000000000000000"}}}}`)
	if sent := statements(averages); len(sent) != 1 || sent[0].Rows != 1 {
		t.Errorf("the server did not sum and count: %+v", sent)
	}
	c.expect(`{ s_t_aggregate(where: {id: {_gt: 3}}) { aggregate { avg { id } } } }`, `{"s_t_aggregate":{"aggregate":{"avg":{"id":null}}}}`)
}
