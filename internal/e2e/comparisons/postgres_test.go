package comparisons

import (
	"database/sql"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/testkit/pgtest"
	"qis/sources/postgres"
)

func newPostgres18(t *testing.T, statements string) harness.Database {
	db := must(sql.Open("pgx", pgtest.New(t).URL))
	defer db.Close()
	if version := harness.TextRows(db, "SHOW server_version_num")[1][0]; version < "180000" {
		t.Skip("this needs PostgreSQL 18")
	}
	return harness.NewPostgres(t, statements)
}

func TestANotNullThatIsNotValidIsNullable(t *testing.T) {
	t.Parallel()
	db := newPostgres18(t, `CREATE TABLE t (id integer PRIMARY KEY, n integer); INSERT INTO t VALUES (1, NULL);
		ALTER TABLE t ADD CONSTRAINT filled NOT NULL n NOT VALID`)
	harness.Serve(t, db.Connect("s")).Expect(`{ s_t { n } }`, `{"s_t":[{"n":null}]}`)
}

func TestAPeriodJoinsByContainment(t *testing.T) {
	t.Parallel()
	db := newPostgres18(t, `CREATE EXTENSION btree_gist;
		CREATE TABLE price (id integer, during daterange, cents integer, PRIMARY KEY (id, during WITHOUT OVERLAPS));
		CREATE TABLE sale (n integer, id integer, during daterange, FOREIGN KEY (id, PERIOD during) REFERENCES price (id, PERIOD during));
		INSERT INTO price VALUES (1, '[2024-01-01,2024-07-01)', 100), (1, '[2024-07-01,2025-01-01)', 120), (2, '[2024-01-01,)', 5);
		INSERT INTO sale VALUES (1, 1, '[2024-02-01,2024-03-01)'), (2, 1, '[2024-08-01,2024-09-01)'), (3, 1, '[2024-06-01,2024-08-01)')`)
	harness.EachPlan(t, serving(db), func(c harness.Client) {
		c.Expect(`{ s_sale(order_by: {n: asc}) { price { cents } } }`, `{"s_sale":[{"price":{"cents":100}},{"price":{"cents":120}},{"price":null}]}`)
		c.Expect(`{ s_price(order_by: {cents: asc}) { sales { n } } }`, `{"s_price":[{"sales":[]},{"sales":[{"n":1}]},{"sales":[{"n":2}]}]}`)
		c.Expect(`{ s_sale(where: {price: {cents: {_eq: 120}}}) { n } }`, `{"s_sale":[{"n":2}]}`)
	})
}

func TestAValueThatTheEncodingLacksMatchesNothing(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t)
	server.Exec(t, `CREATE DATABASE latin ENCODING 'LATIN1' LC_COLLATE 'C' LC_CTYPE 'C' TEMPLATE template0`)
	latin := &pgtest.DB{URL: server.URL[:strings.LastIndex(server.URL, "/")] + "/latin?sslmode=disable&client_encoding=UTF8"}
	latin.Exec(t, `CREATE TABLE w (id integer PRIMARY KEY, word text); INSERT INTO w VALUES (1, 'e'), (2, 'é')`)
	c := harness.Serve(t, harness.PostgresAt(latin.URL, "s"))
	expectIDs(c, `s_w(where: {word: {_in: ["é", "日本"]}})`, 2)
	expectIDs(c, `s_w(where: {word: {_eq: "日本"}})`)
	expectIDs(c, `s_w(where: {word: {_neq: "日本", _gt: "e", _like: "_"}})`, 2)
}

func TestAURLTakesLibpqsOptions(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(t, `CREATE TABLE t (id integer); INSERT INTO t VALUES (1)`)
	named := strings.Replace(db.URL, "127.0.0.1", "db.invalid", 1)
	c := harness.Serve(t, harness.PostgresAt(named+"&hostaddr=127.0.0.1&keepalives=1&keepalives_idle=30&keepalives_count=3&gssencmode=disable"+
		"&tcp_user_timeout=1000&fallback_application_name=app&ssl_min_protocol_version=TLSv1.2", "s"))
	expectIDs(c, `s_t`, 1)
	for option, says := range map[string]string{
		"gssencmode=require": "not supported", "sslcrl=list.pem": "not supported", "keepalives=yes": "whole number", "hostaddr=db": "numeric address",
	} {
		if _, err := postgres.New(db.URL+"&"+option, nil); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: %v", option, err)
		}
	}
}

// With no other way to read the table, the planner shows whether an index can serve a statement.
func TestAnIndexServesATypeOfTheSourcesOwn(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(t, `CREATE EXTENSION citext; CREATE TYPE grade AS ENUM ('mild', 'severe'); CREATE DOMAIN graded AS grade;
		CREATE TABLE t (g grade, h graded, d interval, ip inet, c citext, name text COLLATE "und-x-icu");
		CREATE INDEX ON t (g); CREATE INDEX ON t (h); CREATE INDEX ON t (d); CREATE INDEX ON t (ip); CREATE INDEX ON t (c); CREATE INDEX ON t (name)`)
	c := harness.Serve(t, harness.PostgresAt(db.URL, "s"))
	direct := must(sql.Open("pgx", db.URL+"&enable_seqscan=off&enable_sort=off&default_query_exec_mode=simple_protocol"))
	defer direct.Close()
	for column, value := range map[string]string{"g": "mild", "h": "mild", "d": "1 day", "ip": "10.1.1.1", "c": "Ann", "name": "Ann"} {
		for arguments, given := range map[string]string{
			`where: {$c: {_eq: "$v"}}`: value, `where: {$c: {_gt: "$v"}}`: value, `where: {$c: {_in: ["$v"]}}`: `{"` + value + `"}`, `order_by: {$c: asc}`: "",
		} {
			text := strings.NewReplacer("$c", column, "$v", value).Replace(`{ s_t(` + arguments + `) { $c } }`)
			response := c.AskAs("admin", gateway.Request{Query: text, Options: gateway.Options{Explain: true}})
			statement := strings.ReplaceAll(harness.Statements(response)[0].Text, "$1", harness.Quoted(given))
			plan := ""
			for _, line := range harness.TextRows(direct, "EXPLAIN "+statement) {
				plan += line[0] + "\n"
			}
			if strings.Contains(plan, "Seq Scan") || strings.Contains(plan, "Sort") || given != "" && !strings.Contains(plan, "Index Cond") {
				t.Errorf("%s\n%s\n%s", text, statement, plan)
			}
		}
	}
}
