package applications

import (
	"fmt"
	"testing"

	"qis/catalog"
	"qis/internal/e2e/harness"
)

func TestJSONIsFilteredAndReadByPath(t *testing.T) {
	eachShop(t, func(c harness.Client, _ harness.Database) {
		for where, want := range map[string]string{
			`_contains: {uses: ["car"]}`:       `[{"id":1}]`,
			`_contained_in: [3, 2, 1, 0]`:      `[{"id":2}]`,
			`_has_key: "size"`:                 `[{"id":1}]`,
			`_has_keys_any: ["size", "other"]`: `[{"id":1}]`,
			`_has_keys_all: ["size", "other"]`: `[]`,
		} {
			c.Expect(`{ s_item(where: {spec: {`+where+`}}) { id } }`, `{"s_item":`+want+`}`)
		}
		c.Expect(`{ s_item_by_pk(id: 1) { a: spec(path: "$.size.mm") b: spec(path: "uses[1]") c: spec(path: "none") } }`, `{"s_item_by_pk":{"a":8,"b":"bike","c":null}}`)
		for _, pattern := range []string{"(", "(^|$|a?){20}x"} {
			c.Expect(`{ s_item(where: {name: {_regex: "`+pattern+`"}}) { id } }`, `{"s_item":null}`, "BAD_USER_INPUT")
		}
	})
}

func TestJoiningTablesAndOneToOneKeysGiveDirectFields(t *testing.T) {
	eachShop(t, func(c harness.Client, _ harness.Database) {
		c.LoadedSchema()
		c.Expect(`{ s_item(order_by: {id: asc}) { tags(order_by: {id: desc}, limit: 1) { word } tags_aggregate { aggregate { count } } leaflet { pages } } }`,
			`{"s_item":[{"tags":[{"word":"small"}],"tags_aggregate":{"aggregate":{"count":2}},"leaflet":{"pages":12}},
			{"tags":[{"word":"metal"}],"tags_aggregate":{"aggregate":{"count":1}},"leaflet":{"pages":3}},
			{"tags":[],"tags_aggregate":{"aggregate":{"count":0}},"leaflet":null}]}`)
		c.Expect(`{ s_item(where: {tags: {word: {_eq: "metal"}}}, order_by: {leaflet: {pages: asc}}) { id } }`, `{"s_item":[{"id":2},{"id":1}]}`)

		ann := c.As("clerk", "sub", "ann")
		ann.Expect(`{ s_tag(order_by: {id: asc}) { items { name } items_aggregate { aggregate { count } } } }`,
			`{"s_tag":[{"items":[{"name":"bolt"}],"items_aggregate":{"aggregate":{"count":1}}},{"items":[{"name":"bolt"}],"items_aggregate":{"aggregate":{"count":1}}}]}`)
		ann.Expect(`{ s_tag(where: {items_aggregate: {count: {predicate: {_gt: 1}}}}) { id } }`, `{"s_tag":[]}`)
		ann.CannotName(`{ s_tag(order_by: {items_aggregate: {sum: {cost: asc}}}) { id } }`)
	})
}

func TestRelayFindsARowByItsIDAndPagesThroughRelations(t *testing.T) {
	eachShop(t, func(c harness.Client, _ harness.Database) {
		const byID = `query($id: ID!) { node(nodeId: $id) { __typename ... on s_item { name } ... on s_item_tag { tag_id } } }`
		withID := func(id string) string { return `{"id":"` + id + `"}` }
		nut := firstString(c.Ask(`{ s_item_by_pk(id: 2) { nodeId } }`), "nodeId")
		pair := firstString(c.Ask(`{ s_item_tag_by_pk(item_id: 1, tag_id: 2) { nodeId } }`), "nodeId")
		c.Verify(c.Ask(byID, withID(nut)), nut, `{"node":{"__typename":"s_item","name":"nut"}}`)
		c.Verify(c.Ask(byID, withID(pair)), pair, `{"node":{"__typename":"s_item_tag","tag_id":2}}`)
		c.Verify(c.Ask(byID, withID("2")), "2", `{"node":null}`, "BAD_USER_INPUT")
		c.Expect(`{ node(nodeId: "`+nut+`") { ... on Node { nodeId } } }`, `{"node":{"nodeId":"`+nut+`"}}`)
		c.As("admin").CannotName(`{ s_item { ... on s_tag { id } } }`, `{ node(nodeId: "") { ...page } } fragment page on PageInfo { hasNextPage }`)
		c.As("clerk", "sub", "ann").Expect(`{ node(nodeId: "`+nut+`") { nodeId } }`, `{"node":null}`)

		const pages = `{ s_item(order_by: {id: asc}) { parts_connection(first: 1 %s) { totalCount nodes { weight } pageInfo { hasNextPage } } } }`
		page := func(total int, nodes string, more bool) string {
			return fmt.Sprintf(`{"parts_connection":{"totalCount":%d,"nodes":[%s],"pageInfo":{"hasNextPage":%t}}}`, total, nodes, more)
		}
		c.Expect(fmt.Sprintf(pages, ""), `{"s_item":[`+page(2, `{"weight":2}`, true)+","+page(1, `{"weight":9}`, false)+","+page(0, "", false)+`]}`)
		cursor := firstString(c.Ask(`{ s_item_by_pk(id: 1) { parts_connection(first: 1) { pageInfo { endCursor } } } }`), "endCursor")
		c.Expect(fmt.Sprintf(pages, `after: "`+cursor+`"`), `{"s_item":[`+page(2, `{"weight":4}`, false)+","+page(1, `{"weight":9}`, false)+","+page(0, "", false)+`]}`)
		c.As("clerk", "sub", "ann").Expect(`{ s_item_connection(first: 0) { totalCount } }`, `{"s_item_connection":{"totalCount":2}}`)
	})
}

func TestRowsThatHaveLostTheirKeyHaveNoID(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, "CREATE TABLE gene(id int PRIMARY KEY); INSERT INTO gene VALUES (1)")
	c := harness.Serve(t, db.Connect("s"))
	before := firstString(c.Ask(`{ s_gene { nodeId } }`), "nodeId")
	c.AlterAndCapture("s", db, "ALTER TABLE gene ALTER id TYPE bigint")
	c.Expect(`{ s_gene { nodeId } }`, `{"s_gene":[{"nodeId":"`+before+`"}]}`)
	c.AlterAndCapture("s", db, "ALTER TABLE gene DROP CONSTRAINT gene_pkey; INSERT INTO gene VALUES (1)")
	c.Expect(`{ s_gene { nodeId } }`, `{"s_gene":null}`, "QUERY_OBSOLETE")
}

func TestNewNamesGiveWayToTablesAndColumnsThatHaveThem(t *testing.T) {
	t.Parallel()
	source := harness.NewPostgres(t, `CREATE TABLE node(id int PRIMARY KEY, "nodeId" text); CREATE TABLE "Node"(id int PRIMARY KEY);
		CREATE TABLE temp(id int PRIMARY KEY); CREATE TABLE temp_value(id int PRIMARY KEY); CREATE TABLE temp_one(id int PRIMARY KEY);
		INSERT INTO node VALUES (1, 'own'); INSERT INTO temp VALUES (1)`).Connect("s")
	source.Options.Prefix = new("")
	c := harness.Serve(t, harness.Writable(source))
	c.LoadedSchema()
	c.Expect(`{ node { nodeId } }`, `{"node":[{"nodeId":"own"}]}`)
	id := firstString(c.Ask(`{ temp { nodeId } }`), "nodeId")
	c.Expect(`{ qis_node(nodeId: "`+id+`") { ... on temp { id } } }`, `{"qis_node":{"id":1}}`)
	c.Expect(`mutation { insert_temp_one(objects: {id: 1}) { affected_rows } }`, `{"insert_temp_one":{"affected_rows":1}}`)
}

func TestWordsAreSearchedAndRankedWhereTheSourceCan(t *testing.T) {
	t.Parallel()
	const rows = `INSERT INTO post VALUES (1, 'red bicycle'), (2, 'green bicycle, green bell, green seat'), (3, 'green apple'), (4, 'plain text'), (5, 'more text');`
	const table = "CREATE TABLE post(id int PRIMARY KEY, body text);"
	for name, db := range map[string]harness.Database{
		"postgres": harness.NewPostgres(t, table+rows),
		"mysql":    harness.NewMySQL(t, table+rows+"CREATE FULLTEXT INDEX words ON post(body)"),
		"sqlite":   harness.NewSQLite(t, "CREATE VIRTUAL TABLE post USING fts5(id UNINDEXED, body);"+rows),
	} {
		t.Run(name, func(t *testing.T) {
			c := harness.Serve(t, harness.Typed(db.Connect("s"), "post.id", catalog.Int))
			for words, want := range map[string]string{
				"bicycle green": `{"id":2}`, "bicycle -green": `{"id":1}`, `\"green apple\"`: `{"id":3}`, "red or apple": `{"id":1},{"id":3}`, "'; -- (": "",
			} {
				c.Expect(`{ s_post(where: {body: {_search: "`+words+`"}}, order_by: {id: asc}) { id } }`, `{"s_post":[`+want+`]}`)
			}
			c.Expect(`{ s_post(where: {body: {_search: "green"}}, order_by: {_rank: desc}) { id } }`, `{"s_post":[{"id":2},{"id":3}]}`)
			c.Expect(`{ s_post(order_by: {_rank: desc}) { id } }`, "", "BAD_USER_INPUT")
			if name != "sqlite" { // its index has no key
				c.ExpectPages("s_post", `where: {body: {_search: "green"}} order_by: {_rank: desc}`, 2, 3)
			}
		})
	}

	c := harness.Serve(t, harness.NewSQLite(t, table+rows).Connect("s"))
	c.As("admin").CannotName(`{ s_post(where: {body: {_search: "green"}}) { id } }`, `{ s_post(order_by: {_rank: desc}) { id } }`)
}
