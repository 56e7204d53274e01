package connectors

import (
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/sources/eav"
)

const classTables = `
	CREATE TABLE class (id integer PRIMARY KEY, name text);
	CREATE TABLE attribute (id integer PRIMARY KEY, class integer, name text, type text, many text, target integer);
	CREATE TABLE object (id integer PRIMARY KEY, class integer NOT NULL, name text NOT NULL);
	CREATE TABLE texts (o integer, a integer, v text, serial integer);
	CREATE TABLE links (o integer, a integer, v integer);
	CREATE TABLE note (o integer REFERENCES object, body text);
	INSERT INTO class VALUES (1, 'neuron'), (2, 'region');
	INSERT INTO attribute VALUES (1, 1, 'region', 'object', 'N', 2), (2, 1, 'targets', 'object', 'Y', 2), (3, 1, 'synonyms', 'text', 'Y', NULL),
		(4, 1, 'size', 'Number', NULL, NULL), (5, 2, 'part_of', 'object', 'N', 2), (6, 1, 'image', 'picture', 'N', NULL);
	INSERT INTO object VALUES (1, 1, 'Purkinje'), (2, 1, 'granule'), (10, 2, 'cerebellum'), (11, 2, 'hindbrain');
	INSERT INTO texts VALUES (1, 3, 'z, "first"', 1), (1, 3, 'a', 2), (1, 4, '30', NULL), (2, 4, '6.5', NULL);
	INSERT INTO links VALUES (1, 1, 10), (2, 1, 10), (1, 2, 11), (1, 2, 10), (10, 5, 11)`

func classOptions() eav.Options {
	facts := func(table, order string) eav.Facts {
		return eav.Facts{Table: table, Entity: []string{"o"}, Attribute: "a", Value: "v", Order: order}
	}
	return eav.Options{Classes: &eav.Classes{
		Classes:    eav.Names{Table: "class", ID: "id", Name: "name"},
		Attributes: eav.Attributes{Names: eav.Names{Table: "attribute", ID: "id", Name: "name"}, Class: "class", Type: "type", Many: "many", References: "target"},
		Objects:    eav.Objects{Table: "object", ID: "id", Class: "class"},
		Values: []eav.Values{
			{Datatype: "text", Facts: facts("texts", "serial")}, {Datatype: "object", Facts: facts("links", "")},
			{Datatype: "number", Facts: facts("texts", ""), Kind: catalog.Float},
		},
	}}
}

func TestClassesBecomeTablesWithRelations(t *testing.T) {
	harness.EachEngine(t, classTables, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, harness.Pivoting(db.Connect("b"), classOptions()))
		c.Expect(`{ b_neuron(order_by: {size: desc}) { name size synonyms targets region { name part_of { name } } } }`, `{"b_neuron": [
			{"name": "Purkinje", "size": 30, "synonyms": ["z, \"first\"", "a"], "targets": [10, 11], "region": {"name": "cerebellum", "part_of": {"name": "hindbrain"}}},
			{"name": "granule", "size": 6.5, "synonyms": [], "targets": [], "region": {"name": "cerebellum", "part_of": {"name": "hindbrain"}}}]}`)
		c.Expect(`{ b_region_by_pk(id: 10) { neurons(order_by: {id: asc}, limit: 1) { neuron_targets(order_by: {region_id: desc}) { region { name } } } } }`,
			`{"b_region_by_pk": {"neurons": [{"neuron_targets": [{"region": {"name": "hindbrain"}}, {"region": {"name": "cerebellum"}}]}]}}`)
		response := c.Expect(`{ b_neuron(where: {neuron_synonyms: {value: {_eq: "a"}}, region: {name: {_like: "c%"}}}) { id } }`, `{"b_neuron": [{"id": 1}]}`)
		if sent := harness.Statements(response); len(sent) != 1 || sent[0].Rows != 1 {
			t.Errorf("the source did not filter: %+v", sent)
		}
		c.Expect(`{ b_note { body } }`, `{"b_note": []}`)
		if response := c.Ask(`{ b_texts { v } }`); len(response.Errors) == 0 {
			t.Error("a table of values is served")
		}
		if problems := c.Health()[0].Problems; len(problems) != 1 || !strings.Contains(problems[0], `neuron.image is not served, since values has no table for its type "picture"`) {
			t.Errorf("the problems are %q", problems)
		}
	})
}

func TestClassesChange(t *testing.T) {
	harness.EachEngine(t, classTables, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, harness.Pivoting(db.Connect("b"), classOptions()))
		db.Exec(t, `INSERT INTO attribute VALUES (7, 2, 'volume', 'number', 'N', NULL)`)
		expectEAVDeltas(c, "b", "ADDED region.volume")

		db.Exec(t, `UPDATE attribute SET name = 'diameter' WHERE id = 4`)
		c.Expect(`{ b_neuron(where: {size: {_lt: 10}}) { size } }`, `{"b_neuron": [{"size": 6.5}]}`)
		c.Expect(`{ b_neuron_by_pk(id: 1) { diameter } }`, `{"b_neuron_by_pk": {"diameter": 30}}`)
		db.Exec(t, `UPDATE class SET name = 'area' WHERE id = 2`)
		c.Expect(`{ b_region_by_pk(id: 11) { name } }`, `{"b_region_by_pk": {"name": "hindbrain"}}`)
		c.Expect(`{ b_area_by_pk(id: 10) { neurons_aggregate { aggregate { count } } } }`, `{"b_area_by_pk": {"neurons_aggregate": {"aggregate": {"count": 2}}}}`)

		db.Exec(t, `INSERT INTO texts VALUES (1, 4, '31', NULL)`)
		c.Expect(`{ b_neuron(order_by: {diameter: asc}) { diameter } }`, `{"b_neuron": [{"diameter": 6.5}, {"diameter": null}]}`, "VALUE_UNCONVERTIBLE")

		db.Exec(t, `DELETE FROM attribute WHERE id = 4`)
		c.Expect(`{ b_neuron(where: {size: {_lt: 10}}) { id } }`, `{"b_neuron": null}`, "QUERY_OBSOLETE")
		c.Expect(`{ b_neuron_by_pk(id: 2) { name size } }`, `{"b_neuron_by_pk": {"name": "granule", "size": null}}`, "ELEMENT_REMOVED")
	})
}
