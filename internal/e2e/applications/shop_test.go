package applications

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/engine/access"
	"qis/internal/gateway"
)

// shop has a counter, JSON, a table that only joins two others, and a one-to-one key. {id} is a key that the database gives.
const shop = `
CREATE TABLE shelf(id {id}, label varchar(20) NOT NULL, CONSTRAINT shelf_label_key UNIQUE (label));
CREATE TABLE item(id {id}, name varchar(20) NOT NULL, code varchar(20), owner varchar(20), stock int, cost int, spec {json}, shelf_id int,
  CONSTRAINT item_name_key UNIQUE (name), CONSTRAINT item_code_key UNIQUE (code), CONSTRAINT item_stock_check CHECK (stock >= 0),
  CONSTRAINT item_shelf_fkey FOREIGN KEY (shelf_id) REFERENCES shelf(id));
CREATE TABLE part(id {id}, item_id int NOT NULL, weight int NOT NULL, CONSTRAINT part_weight_check CHECK (weight > 0), FOREIGN KEY (item_id) REFERENCES item(id));
CREATE TABLE tag(id int PRIMARY KEY, word varchar(20));
CREATE TABLE item_tag(item_id int, tag_id int, PRIMARY KEY (item_id, tag_id), FOREIGN KEY (item_id) REFERENCES item(id), FOREIGN KEY (tag_id) REFERENCES tag(id));
CREATE TABLE leaflet(item_id int PRIMARY KEY, pages int, FOREIGN KEY (item_id) REFERENCES item(id));
INSERT INTO shelf(label) VALUES ('top'), ('low');
INSERT INTO item(name, code, owner, stock, cost, spec, shelf_id) VALUES
  ('bolt', 'b', 'ann', 5, 1, '{"size": {"mm": 8}, "uses": ["car", "bike"]}', 1), ('nut', 'n', 'bob', 7, 2, '[1, 2, 3]', 1), ('pin', 'p', 'ann', 0, 3, NULL, NULL);
INSERT INTO part(item_id, weight) VALUES (1, 2), (1, 4), (2, 9);
INSERT INTO tag VALUES (1, 'metal'), (2, 'small');
INSERT INTO item_tag VALUES (1, 1), (1, 2), (2, 1);
INSERT INTO leaflet VALUES (1, 12), (2, 3);`

// clerk reads and writes its own items, and does not see their cost.
const clerk = `
roles:
  clerk:
    tables:
      s.item: {columns: [id, name, code, owner, stock, spec, shelf_id], rows: "owner = :sub", write: {insert: true, update: true, delete: true, set: {owner: ":sub"}}}
      s.part: {write: {insert: true, rows: "weight < 100"}}
      s.shelf: {}
      s.tag: {}
      s.item_tag: {}
      s.leaflet: {}
`

var engines = map[string]struct {
	make  func(*testing.T, string) harness.Database
	spell *strings.Replacer
}{
	"postgres": {harness.NewPostgres, strings.NewReplacer("{id}", "serial PRIMARY KEY", "{json}", "jsonb")},
	"mysql":    {harness.NewMySQL, strings.NewReplacer("{id}", "int AUTO_INCREMENT PRIMARY KEY", "{json}", "json")},
	"sqlite":   {harness.NewSQLite, strings.NewReplacer("{id}", "integer PRIMARY KEY", "{json}", "json")},
}

func eachEngine(t *testing.T, statements string, test func(t *testing.T, db harness.Database)) {
	t.Parallel()
	for name, engine := range engines {
		t.Run(name, func(t *testing.T) { test(t, engine.make(t, engine.spell.Replace(statements))) })
	}
}

// eachShop runs a test on each database, and on one behind a source server.
func eachShop(t *testing.T, test func(c harness.Client, db harness.Database)) {
	eachEngine(t, shop, func(t *testing.T, db harness.Database) {
		test(harness.Open(t, harness.Governed(t, clerk, harness.Writable(db.Connect("s")))), db)
	})
	t.Run("site", func(t *testing.T) {
		db := harness.NewPostgres(t, engines["postgres"].spell.Replace(shop))
		site := harness.NewSite(t, gateway.Config{Sources: []gateway.Source{harness.Writable(db.Connect("lab"))}})
		test(harness.Open(t, harness.Governed(t, clerk, harness.Writable(site.AsSource("s", access.Admin)))), db)
	})
}

// firstString finds the first value of a key in a response.
func firstString(response *gateway.Response, key string) string {
	found := regexp.MustCompile(`"` + key + `":"([^"]*)"`).FindSubmatch(response.Data)
	if found == nil {
		return "none in " + string(response.JSON())
	}
	return string(found[1])
}

func expectExtensions(t *testing.T, response *gateway.Response, want string) {
	t.Helper()
	if len(response.Errors) == 0 {
		t.Fatalf("no error: %s", response.JSON())
	}
	shown := maps.Clone(response.Errors[0].Extensions)
	maps.DeleteFunc(shown, func(key string, _ any) bool {
		return !slices.Contains([]string{"constraint", "constraintName", "table", "columns"}, key)
	})
	if got := string(must(json.Marshal(shown))); got != want {
		t.Errorf("got %s, want %s, in %s", got, want, response.JSON())
	}
}
