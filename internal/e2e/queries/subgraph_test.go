package queries

import (
	"strings"
	"testing"

	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

func TestEntitiesComeInOrderFromOneStatementAType(t *testing.T) {
	harness.EachEngine(t, harness.SubgraphTables, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, db.Connect("s"))
		const text = `query($r: [_Any!]!) { _entities(representations: $r) { __typename ... on s_author { v: name } ...edition } }
			fragment edition on _Entity { ... on s_edition { author_id } }`
		response := c.Ask(text, `{"r": [
			{"__typename": "s_author", "id": 2}, {"__typename": "s_edition", "isbn": "a", "price": 1.5}, {"__typename": "s_author", "id": 9},
			{"__typename": "s_edition", "isbn": "b", "price": "2.000"}, {"__typename": "s_edition", "isbn": "b", "price": "1.5"},
			{"__typename": "s_author", "id": 1, "extra": true}, {"__typename": "s_author", "id": 2}, {"__typename": "s_author", "id": null}]}`)
		c.Verify(response, text, `{"_entities": [
			{"__typename": "s_author", "v": "Joyce"}, {"__typename": "s_edition", "author_id": 1}, null, {"__typename": "s_edition", "author_id": 1}, null,
			{"__typename": "s_author", "v": "Austen"}, {"__typename": "s_author", "v": "Joyce"}, null]}`)
		if sent := harness.Statements(response); len(sent) != 2 {
			t.Errorf("sent %v", sent)
		}
		c.Verify(c.Ask(text, `{"r": []}`), "none", `{"_entities": []}`)

		response = c.Expect(`{ __typename e: _entities(representations: [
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
	db := harness.NewSQLite(t, harness.SubgraphTables)
	c := harness.Serve(t, db.Connect("s"))
	ask := func(selection string) string {
		return `{ _entities(representations: [{__typename: "s_author", id: 9}, {__typename: "s_author", id: 2}]) { ... on s_author { ` + selection + ` } } }`
	}
	db.Exec(t, "ALTER TABLE author DROP COLUMN born")
	const partial = `{"_entities": [null, {"born": null}]}`
	if denied := c.Expect(ask("born"), partial, "ELEMENT_REMOVED"); len(denied.Errors) != 1 {
		t.Errorf("by default: %s", denied.JSON())
	}
	allowed := c.Execute(harness.AsOwner(t), gateway.Request{Query: ask("born"), Options: gateway.Options{AllowPartial: true}})
	if c.Verify(allowed, "allowed", partial, "ELEMENT_REMOVED"); len(allowed.Errors) != 0 {
		t.Errorf("allowed: %s", allowed.JSON())
	}
	db.Exec(t, "DROP TABLE edition")
	if failed := c.Expect(ask("editions { isbn }"), `{"_entities": [null, {"editions": null}]}`, "QUERY_OBSOLETE"); failed.Errors[0].Path.String() != "_entities[1].editions" {
		t.Errorf("path: %s", failed.JSON())
	}
	db.Exec(t, "DROP TABLE author")
	c.Expect(ask("name"), `{"_entities": [null, null]}`, "QUERY_OBSOLETE")
}

func TestEntityWhoseDeclaredKeyRepeats(t *testing.T) {
	source := harness.NewSQLite(t, "CREATE TABLE t (k text, v text); INSERT INTO t VALUES ('a', '1'), ('a', '2'), ('b', '3')").Connect("s")
	source.Options.Keys = map[string][]string{"t": {"k"}}
	harness.Serve(t, source).Expect(`{ _entities(representations: [{__typename: "s_t", k: "a"}, {__typename: "s_t", k: "b"}]) { ... on s_t { v } } }`,
		`{"_entities": [null, {"v": "3"}]}`, "DATA_ERROR")
}

func TestSubgraphSDL(t *testing.T) {
	sdl := string(harness.Serve(t, harness.NewSQLite(t, harness.SubgraphTables).Connect("s")).Ask("{ _service { sdl } }").Data)
	for text, want := range map[string]bool{
		`type s_edition @key(fields: \"isbn price\")`: true, "type s_note {": true, "type PageInfo @shareable": true, "type Qis": false, "interface Node": false, "implements": false, "node(": false, "_entities": false,
	} {
		if strings.Contains(sdl, text) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
}

func TestViewsAreEntities(t *testing.T) {
	var view declare.View
	view.Name, view.SQL, view.Key = "writers", "SELECT id, upper(name) AS name FROM s.author", []string{"id"}
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{harness.NewSQLite(t, harness.SubgraphTables).Connect("s")}, Views: []declare.View{view}})
	c.Expect(`{ _entities(representations: [{__typename: "writers", id: 2}]) { ... on writers { name } } }`, `{"_entities": [{"name": "JOYCE"}]}`)
}
