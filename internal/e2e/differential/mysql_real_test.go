package differential

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/testkit/mysqltest"
	"qis/internal/testkit/pgtest"
	"qis/internal/testkit/testenv"
	"qis/sources/mysql"
)

func TestSakila(t *testing.T) {
	db := mysqltest.Load(t, "sakila", testenv.Data(t, "sakila/sakila-mv-schema.sql"), testenv.Data(t, "sakila/sakila-mv-data.sql"))
	db.Exec(t, "ANALYZE TABLE payment, rental, inventory, film, film_category, film_actor, store, staff") // or its views take minutes
	connector := must(mysql.New(db.URL, nil))
	schema := must(connector.Capture(t.Context(), nil))
	if len(schema.Tables) != 23 || len(schema.Problems) > 0 {
		t.Errorf("got %d tables and views, and the problems %v", len(schema.Tables), schema.Problems)
	}
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{{Name: "s", Connector: connector}}, Queries: []declare.Query{
		harness.StoredQuery("takings", `SELECT c.name AS category, sum(p.amount) AS total_sales FROM s.payment p JOIN s.rental r USING (rental_id)
			JOIN s.inventory i USING (inventory_id) JOIN s.film_category f USING (film_id) JOIN s.category c USING (category_id) GROUP BY 1 ORDER BY 2 DESC`),
	}})
	direct := db.Open(t)
	for _, table := range schema.Tables {
		var fields []string
		for _, column := range table.Columns {
			fields = append(fields, strings.ReplaceAll(column.Name, " ", "_"))
		}
		response := c.Ask("{ rows: s_" + table.Name.Name + " { " + strings.Join(fields, " ") + " } }")
		var got struct{ Rows []json.RawMessage }
		_ = json.Unmarshal(response.Data, &got)
		if want := harness.TextRows(direct, "SELECT count(*) FROM "+table.Name.Name)[1][0]; fmt.Sprint(len(got.Rows)) != want || harness.Codes(response) != nil {
			t.Errorf("%s: got %d rows and %v, want %s", table.Name, len(got.Rows), response.Errors, want)
		}
	}
	c.Expect(`{ s_film_by_pk(film_id: 1) { title release_year rating special_features rental_rate last_update
			language { name } original_language { name } film_actors(limit: 1) { actor { last_name } } inventories_aggregate { aggregate { count } } } }`,
		`{"s_film_by_pk":{"title":"ACADEMY DINOSAUR","release_year":2006,"rating":"PG","special_features":"Deleted Scenes,Behind the Scenes",
			"rental_rate":"0.99","last_update":"2006-02-15T05:03:42Z","language":{"name":"English"},"original_language":null,
			"film_actors":[{"actor":{"last_name":"GUINESS"}}],"inventories_aggregate":{"aggregate":{"count":8}}}}`)
	c.Expect(`{ s_payment_aggregate { aggregate { count sum { amount } } } s_actor(where: {last_name: {_eq: "guiness"}}) { actor_id } }`,
		`{"s_payment_aggregate":{"aggregate":{"count":16049,"sum":{"amount":"67416.51"}}},"s_actor":[]}`)
	view := c.Ask(`{ rows: s_sales_by_film_category(order_by: {total_sales: desc}) { category total_sales } }`)
	if joined := c.Expect(`{ rows: takings { category total_sales } }`, string(view.Data)); len(harness.Statements(joined)) != 1 {
		t.Errorf("the join was not pushed down whole: %v", harness.Statements(joined))
	}
}

func TestChinookOnMySQLEqualsPostgreSQL(t *testing.T) {
	_, script, _ := strings.Cut(string(must(os.ReadFile(testenv.Data(t, "chinook/Chinook_PostgreSql.sql")))), `\c chinook;`)
	pg, my := pgtest.New(t), mysqltest.Load(t, "Chinook", testenv.Data(t, "chinook/Chinook_MySql.sql"))
	pg.Exec(t, script)
	onPostgres, onMySQL := harness.Serve(t, harness.PostgresAt(pg.URL, "s")), harness.Serve(t, gateway.Source{Name: "s", Connector: must(mysql.New(my.URL, nil))})
	// MySQL's script names things in PascalCase, and PostgreSQL's in snake_case.
	snake := func(text string) string {
		return strings.ToLower(regexp.MustCompile(`([a-z])([A-Z])`).ReplaceAllString(text, "${1}_$2"))
	}
	for _, text := range []string{
		`{ a: s_Artist { b: Name c: Albums { d: Title e: Tracks { f: UnitPrice g: Genre { h: Name } } } } }`,
		`{ a: s_Invoice(order_by: [{Total: desc}, {InvoiceId: asc}], limit: 50) { b: InvoiceDate c: Customer { d: Email e: SupportRep { f: LastName } } } }`,
		`{ a: s_Track_groups(by: [GenreId]) { key { b: GenreId } aggregate { count sum { c: Bytes } avg { d: UnitPrice e: Milliseconds } } } }`,
		`{ a: s_Artist(where: {Name: {_ilike: "%é%"}, Albums: {Tracks: {Composer: {_is_null: false}}}}) { b: Name } }`,
		`{ a: s_Album { b: Tracks(order_by: [{Milliseconds: desc}, {TrackId: asc}], limit: 2) { c: TrackId d: PlaylistTracks_aggregate { aggregate { count } } } } }`,
	} {
		want := onPostgres.Ask(snake(text))
		if harness.Codes(want) != nil || len(want.Data) < 100 {
			t.Fatalf("%s gives %s", snake(text), want.JSON())
		}
		agrees(t, text, onMySQL.Ask(text), want.Data, false)
	}
}
