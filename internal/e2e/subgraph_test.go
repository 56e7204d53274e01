package e2e

import (
	"strings"
	"testing"

	"qis/internal/declare"
	"qis/internal/gateway"
)

const subgraphTables = `
	CREATE TABLE author (id integer PRIMARY KEY, name text NOT NULL, born integer);
	CREATE TABLE edition (isbn text NOT NULL, price numeric(6,2) NOT NULL, author_id integer REFERENCES author (id), PRIMARY KEY (isbn, price));
	CREATE TABLE note (body text);
	INSERT INTO author VALUES (1, 'Austen', 1775), (2, 'Joyce', 1882);
	INSERT INTO edition VALUES ('a', 1.50, 1), ('a', 2, 2), ('b', 2, 1)`

func TestEntitiesComeInOrderFromOneStatementAType(t *testing.T) {
	eachEngine(t, subgraphTables, func(t *testing.T, db database) {
		c := serve(t, db.connect("s"))
		const text = `query($r: [_Any!]!) { _entities(representations: $r) { __typename ... on s_author { v: name } ...edition } }
			fragment edition on _Entity { ... on s_edition { author_id } }`
		response := c.ask(text, `{"r": [
			{"__typename": "s_author", "id": 2}, {"__typename": "s_edition", "isbn": "a", "price": 1.5}, {"__typename": "s_author", "id": 9},
			{"__typename": "s_edition", "isbn": "b", "price": "2.000"}, {"__typename": "s_edition", "isbn": "b", "price": "1.5"},
			{"__typename": "s_author", "id": 1, "extra": true}, {"__typename": "s_author", "id": 2}, {"__typename": "s_author", "id": null}]}`)
		c.check(response, text, `{"_entities": [
			{"__typename": "s_author", "v": "Joyce"}, {"__typename": "s_edition", "author_id": 1}, null, {"__typename": "s_edition", "author_id": 1}, null,
			{"__typename": "s_author", "v": "Austen"}, {"__typename": "s_author", "v": "Joyce"}, null]}`)
		if sent := statements(response); len(sent) != 2 {
			t.Errorf("sent %v", sent)
		}
		c.check(c.ask(text, `{"r": []}`), "none", `{"_entities": []}`)

		response = c.expect(`{ __typename e: _entities(representations: [
			{__typename: "s_note"}, {__typename: "s_author"}, {__typename: "s_author", id: "x"}, 7, {__typename: "s_author", id: 1}
		]) { ... on s_author { editions_aggregate { aggregate { count } } } } s_author_by_pk(id: 2) { name } }`,
			`{"__typename": "Query", "e": [null, null, null, null, {"editions_aggregate": {"aggregate": {"count": 2}}}], "s_author_by_pk": {"name": "Joyce"}}`,
			"BAD_USER_INPUT")
		if len(response.Errors) != 4 || response.Errors[2].Path.String() != "e[2]" {
			t.Errorf("errors: %v", response.Errors)
		}
	})
}

func TestEntitiesUnderDrift(t *testing.T) {
	db := newSQLite(t, subgraphTables)
	c := serve(t, db.connect("s"))
	ask := func(selection string) string {
		return `{ _entities(representations: [{__typename: "s_author", id: 9}, {__typename: "s_author", id: 2}]) { ... on s_author { ` + selection + ` } } }`
	}
	db.exec(t, "ALTER TABLE author DROP COLUMN born")
	const partial = `{"_entities": [null, {"born": null}]}`
	if denied := c.expect(ask("born"), partial, "ELEMENT_REMOVED"); len(denied.Errors) != 1 {
		t.Errorf("by default: %s", denied.JSON())
	}
	allowed := c.Execute(asOwner(t), gateway.Request{Query: ask("born"), Options: gateway.Options{AllowPartial: true}})
	if c.check(allowed, "allowed", partial, "ELEMENT_REMOVED"); len(allowed.Errors) != 0 {
		t.Errorf("allowed: %s", allowed.JSON())
	}
	db.exec(t, "DROP TABLE edition")
	if failed := c.expect(ask("editions { isbn }"), `{"_entities": [null, {"editions": null}]}`, "QUERY_OBSOLETE"); failed.Errors[0].Path.String() != "_entities[1].editions" {
		t.Errorf("path: %s", failed.JSON())
	}
	db.exec(t, "DROP TABLE author")
	c.expect(ask("name"), `{"_entities": [null, null]}`, "QUERY_OBSOLETE")
}

func TestEntityWhoseDeclaredKeyRepeats(t *testing.T) {
	source := newSQLite(t, "CREATE TABLE t (k text, v text); INSERT INTO t VALUES ('a', '1'), ('a', '2'), ('b', '3')").connect("s")
	source.Options.Keys = map[string][]string{"t": {"k"}}
	serve(t, source).expect(`{ _entities(representations: [{__typename: "s_t", k: "a"}, {__typename: "s_t", k: "b"}]) { ... on s_t { v } } }`,
		`{"_entities": [null, {"v": "3"}]}`, "DATA_ERROR")
}

func TestSubgraphSDL(t *testing.T) {
	sdl := string(serve(t, newSQLite(t, subgraphTables).connect("s")).ask("{ _service { sdl } }").Data)
	for text, want := range map[string]bool{
		`type s_edition @key(fields: \"isbn price\")`: true, "type s_note {": true, "type PageInfo @shareable": true, "Qis": false, "_entities": false,
	} {
		if strings.Contains(sdl, text) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
}

func TestViewsAreEntities(t *testing.T) {
	var view declare.View
	view.Name, view.SQL, view.Key = "writers", "SELECT id, upper(name) AS name FROM s.author", []string{"id"}
	c := open(t, gateway.Config{Sources: []gateway.Source{newSQLite(t, subgraphTables).connect("s")}, Views: []declare.View{view}})
	c.expect(`{ _entities(representations: [{__typename: "writers", id: 2}]) { ... on writers { name } } }`, `{"_entities": [{"name": "JOYCE"}]}`)
}
