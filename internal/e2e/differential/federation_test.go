package differential

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/testkit/pgtest"
	"qis/internal/testkit/testenv"
	"qis/versioning"
)

// copyToSQLite makes a SQLite database with some tables of a PostgreSQL one.
func copyToSQLite(t *testing.T, url, script string, tables ...string) harness.Database {
	oracle, statements := oracleAt(t, url), "BEGIN;"
	references := map[string]string{"invoice": "customer", "invoice_line": "invoice"}
	for _, table := range tables {
		create := regexp.MustCompile(`(?s)CREATE TABLE ` + table + `\s*\(.*?\n\);`).FindString(script)
		if parent, ok := references[table]; ok {
			create = strings.TrimSuffix(create, ");") + ", FOREIGN KEY (" + parent + "_id) REFERENCES " + parent + ");"
		}
		rows := must(oracleJSON(t, oracle, `SELECT string_agg((SELECT '(' || string_agg(quote_nullable(value), ',') || ')' FROM json_each_text(to_json(r))), ',') FROM `+table+` r`))
		statements += create + "INSERT INTO " + table + " VALUES " + string(rows) + ";"
	}
	return harness.NewSQLite(t, statements+"COMMIT")
}

func TestChinookInTwoSourcesEqualsOnePostgreSQL(t *testing.T) {
	_, script, _ := strings.Cut(string(must(os.ReadFile(testenv.Data(t, "chinook/Chinook_PostgreSql.sql")))), `\c chinook;`)
	whole := pgtest.New(t)
	whole.Exec(t, script+"; ANALYZE")
	oracle, shop := oracleAt(t, whole.URL), copyToSQLite(t, whole.URL, script, "customer", "invoice", "invoice_line")
	queries := map[string]string{
		"revenue": `SELECT g.name, c.country, sum(l.unit_price * l.quantity) AS total, count(DISTINCT t.album_id) AS albums FROM music.genre g
			JOIN music.track t ON t.genre_id = g.genre_id JOIN shop.invoice_line l ON l.track_id = t.track_id
			JOIN shop.invoice i USING (invoice_id) JOIN shop.customer c USING (customer_id) WHERE t.album_id <= :upto GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2`,
		"unsold": `SELECT name FROM music.track WHERE album_id <= :upto AND track_id NOT IN (SELECT track_id FROM shop.invoice_line) ORDER BY track_id`,
		"sales": `SELECT t.name, i.invoice_date FROM music.track t LEFT JOIN shop.invoice_line l ON l.track_id = t.track_id
			LEFT JOIN shop.invoice i ON i.invoice_id = l.invoice_id WHERE t.album_id <= :upto ORDER BY t.track_id, l.invoice_line_id`,
	}
	queries["markets"] = `SELECT country, max(total) AS best FROM revenue r GROUP BY country ORDER BY country`
	config := gateway.Config{
		Sources: []gateway.Source{harness.PostgresAt(whole.URL, "music"), shop.Connect("shop")},
		Links:   []versioning.Link{{From: []string{"shop.invoice_line.track_id"}, To: []string{"music.track.track_id"}, Name: "track", Reverse: "sales"}},
	}
	for name, text := range queries {
		config.Queries = append(config.Queries, harness.StoredQuery(name, text))
	}
	c := harness.Open(t, config)
	check := func(name string, response *gateway.Response, direct string) {
		agrees(t, name, response, must(oracleJSON(t, oracle, direct)), true)
		// The most is the same for 2 albums as for all of them. It includes those that count a join's inputs,
		// and one in which PostgreSQL ranks the names of genres by its collation.
		if count, most := len(harness.Statements(response)), map[string]int{"revenue": 7, "markets": 7, "unsold": 8, "sales": 3, "nested": 4}[name]; count > most {
			t.Errorf("%s takes %d statements, want at most %d", name, count, most)
		}
	}
	for _, upto := range []string{"2", "400"} {
		for name, text := range queries {
			text = strings.Replace(text, "FROM revenue", "FROM ("+queries["revenue"]+")", 1)
			direct := strings.NewReplacer("music.", "", "shop.", "", ":upto", upto).Replace(text)
			check(name, c.RunOperation(harness.AsOwner(t), name, map[string]any{"upto": gateway.Text{upto}}, gateway.Options{Explain: true}),
				strings.Replace(rowsAsJSON(direct), "'rows'", harness.Quoted(name), 1))
		}
		check("nested", c.Ask(`{ rows: music_album(limit: `+upto+`) { title artist { name } tracks(order_by: {track_id: asc}) {
			sales(limit: 1) { unit_price track { name } invoice { total customer { email } } } } } }`),
			rowsAsJSON(`SELECT title, (SELECT json_build_object('name', name) FROM artist r WHERE r.artist_id = a.artist_id) AS artist,
				ARRAY(SELECT json_build_object('sales', ARRAY(
					SELECT json_build_object('unit_price', l.unit_price, 'track', json_build_object('name', t.name),
						'invoice', json_build_object('total', total, 'customer', json_build_object('email', email)))
					FROM invoice_line l JOIN invoice USING (invoice_id) JOIN customer USING (customer_id) WHERE l.track_id = t.track_id ORDER BY invoice_line_id LIMIT 1))
				FROM track t WHERE t.album_id = a.album_id ORDER BY track_id) AS tracks FROM album a ORDER BY album_id LIMIT `+upto))
	}
}

func TestCytokineGenesSurviveTheLossOfTheirLocation(t *testing.T) {
	hgnc := testenv.Data(t, "hgnc/hgnc_complete_set.txt.gz")
	ask := func(genes gateway.Source) (harness.Client, func() (symbols string, located int, found []string)) {
		c := harness.Open(t, gateway.Config{
			Sources: []gateway.Source{genes, harness.FileSource("go", strings.TrimSuffix(testenv.Data(t, "gene2go-mf/SOURCE.md"), "SOURCE.md"))},
			Queries: []declare.Query{harness.StoredQuery("cytokines", `SELECT g.symbol, g.location FROM genes.hgnc_complete_set g WHERE g.entrez_id IN (
				SELECT e.source_id FROM go.edge_Gene_enables_MolecularFunction e JOIN go.node_MolecularFunction f ON f.identifier = e.target_id
				WHERE f.name LIKE '%cytokine%') ORDER BY g.symbol`)},
		})
		return c, func() (symbols string, located int, found []string) {
			response := c.Ask(`{ cytokines { symbol location } }`)
			var data struct {
				Cytokines []struct{ Symbol, Location string }
			}
			must(0, json.Unmarshal(response.Data, &data))
			for _, gene := range data.Cytokines {
				symbols, located = symbols+gene.Symbol+" ", located+min(len(gene.Location), 1)
			}
			return symbols, located, harness.Codes(response)
		}
	}
	_, fromFiles := ask(harness.FileSource("genes", hgnc))
	want, located, found := fromFiles()
	if count := len(strings.Fields(want)); count != 511 || located != 511 || len(found) > 0 {
		t.Fatalf("the files give %d genes, %d locations and %v", count, located, found)
	}

	db, file := pgtest.New(t), must(os.Open(hgnc))
	defer file.Close()
	columns := make([]string, 54)
	for i := range columns {
		columns[i] = fmt.Sprintf("c%d text", i)
	}
	columns[1], columns[6], columns[18] = "symbol text", "location text", "entrez_id int"
	db.Exec(t, "CREATE UNLOGGED TABLE hgnc_complete_set ("+strings.Join(columns, ",")+")")
	must(oracleAt(t, db.URL).PgConn().CopyFrom(harness.AsOwner(t), must(gzip.NewReader(file)), `COPY hgnc_complete_set FROM STDIN (FORMAT csv, HEADER, DELIMITER E'\t')`))
	c, fromPostgres := ask(harness.PostgresAt(db.URL, "genes"))
	if got, located, found := fromPostgres(); got != want || located != 511 || len(found) > 0 {
		t.Fatalf("PostgreSQL gives %.80s, %d locations and %v", got, located, found)
	}
	db.Exec(t, "ALTER TABLE hgnc_complete_set DROP location")
	if got, located, found := fromPostgres(); got != want || located != 0 || fmt.Sprint(found) != "[ELEMENT_REMOVED]" {
		t.Errorf("after the drop there are %.80s, %d locations and %v", got, located, found)
	}
	c.Expect(`{ __type(name: "cytokines_row") { fields(includeDeprecated: true) { name isDeprecated } } }`,
		`{"__type": {"fields": [{"name": "symbol", "isDeprecated": false}, {"name": "location", "isDeprecated": true}]}}`)
}

func TestOnlyTheMatchesOfAFilteredSideLeaveTheOtherSource(t *testing.T) {
	const fill = `CREATE TABLE t (id int PRIMARY KEY, k int, tag int);
		INSERT INTO t WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) SELECT i, i, i % 500 FROM n`
	pg, lite := harness.NewPostgres(t, fill), harness.NewSQLite(t, fill)
	for _, pair := range [][2]harness.Database{{pg, lite}, {lite, pg}} {
		c := harness.Linked(t, "a.t.k", "b.t.id", false, pair[0].Connect("a"), pair[1].Connect("b"))
		check := func(text string, response *gateway.Response) {
			if rows := strings.Count(string(response.Data), `"tag"`); rows != 10 || len(response.Errors) > 0 {
				t.Errorf("%s gives %d rows and %v", text, rows, response.Errors)
			}
			for _, step := range harness.Statements(response) {
				if step.Rows > 10 {
					t.Errorf("%s takes %d rows from %s by %s", text, step.Rows, step.Source, step.Text)
				}
			}
		}
		for _, text := range []string{
			`x.tag FROM a.t x JOIN b.t y ON x.k = y.k WHERE x.tag = 7`,
			`x.tag FROM a.t x JOIN b.t y ON x.k = y.k WHERE y.tag = 7`,
			`x.tag FROM a.t x, b.t y WHERE x.k = y.k AND x.tag >= 0 AND y.tag = 7`,
			`x.tag FROM a.t x JOIN b.t y ON x.k = y.k WHERE x.k <= 10`,
			`x.tag FROM a.t x JOIN b.t y ON x.k = y.k JOIN a.t z ON z.id = y.id WHERE z.tag = 7`,
			`x.tag FROM a.t x LEFT JOIN b.t y ON x.k = y.k WHERE x.tag = 7`,
			`x.tag FROM a.t x LEFT JOIN b.t y ON x.k = y.k WHERE y.tag = 7`,
			`x.tag FROM a.t x RIGHT JOIN b.t y ON x.k = y.k WHERE y.tag = 7`,
			`x.tag FROM a.t x FULL JOIN b.t y ON x.k = y.k WHERE y.tag = 7`,
			`x.tag FROM a.t x FULL JOIN b.t y ON x.k = y.k WHERE x.tag = 7`,
			`x.tag FROM a.t x JOIN (SELECT k FROM b.t ORDER BY id LIMIT 10) y ON x.k = y.k`,
			`x.tag FROM (SELECT k, count(*) AS n FROM b.t GROUP BY k) y JOIN a.t x ON x.k = y.k WHERE x.tag = 7`,
			`x.tag FROM (SELECT k FROM b.t UNION SELECT k FROM a.t) y JOIN a.t x ON x.k = y.k WHERE x.tag = 7`,
			`tag FROM a.t WHERE k IN (SELECT k FROM b.t WHERE tag = 7)`,
			`tag FROM a.t WHERE tag = 7 AND k IN (SELECT k FROM b.t)`,
			`tag FROM a.t WHERE tag = 7 AND -k NOT IN (SELECT k FROM b.t)`,
			`tag FROM (SELECT * FROM a.t ORDER BY id LIMIT 10) x WHERE k IN (SELECT k FROM b.t)`,
			`tag FROM a.t x WHERE tag = 7 AND EXISTS (SELECT 1 FROM b.t y WHERE y.k = x.k)`,
			`tag FROM a.t x WHERE tag = 7 AND EXISTS (SELECT 1 FROM b.t y WHERE y.k = x.k AND y.id >= x.id)`,
			`tag FROM a.t x WHERE EXISTS (SELECT 1 FROM b.t y WHERE y.k = x.k AND y.id >= x.id AND y.tag = 7)`,
		} {
			check(text, c.RunSQL(harness.AsOwner(t), "SELECT "+text, nil, gateway.Options{Explain: true}))
		}
		for _, text := range []string{
			`{ a_t(where: {tag: {_eq: 7}}) { far { tag } } }`, `{ a_t(where: {far: {tag: {_eq: 7}}}) { tag } }`,
			`{ b_t(where: {tag: {_eq: 7}, near: {tag: {_gte: 0}}}) { tag } }`, `{ a_t(where: {tag: {_eq: 7}}, order_by: {far: {k: desc}}) { tag } }`,
		} {
			check(text, c.Ask(text))
		}
	}
}
