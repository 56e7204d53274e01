package restapi_test

import (
	"os"
	"path/filepath"
	"testing"

	"qis/internal/e2e/harness"
)

func TestEachVersionOfDocumentIsRead(t *testing.T) {
	const answer = `responses: {200: {description: d, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Pet"}}}}}}`
	const base = `Base: {type: object, properties: {id: {type: integer, format: int64}}}`
	for version, document := range map[string]string{
		"2.0": `{"swagger": "2.0", "paths": {"/pets": {"get": {"responses": {"200": {"description": "d", "schema": {"type": "array", "items": {"$ref": "#/definitions/Pet"}}}}}}},
			"definitions": {"Pet": {"properties": {"id": {"type": "integer", "format": "int64"}, "name": {"type": "string"}, "mother": {"$ref": "#/definitions/Pet"},
				"born": {"type": "string", "format": "date-time"}}}}}`,
		"3.0": "openapi: 3.0.0\npaths: {/pets: {get: {" + answer + "}}}\ncomponents: {schemas: {" + base + `, Pet: {allOf: [{$ref: "#/components/schemas/Base"},
  {properties: {name: {type: string, nullable: true}, mother: {$ref: "#/components/schemas/Pet"}, born: {type: string, format: date-time}, pin: {type: string, writeOnly: true}}}]}}}`,
		"3.1": "openapi: 3.1.0\npaths: {/pets: {get: {" + answer + "}}}\ncomponents: {schemas: {Pet: {" + `oneOf: [{$ref: "parts.yaml#/Base"},
  {properties: {name: {type: [string, "null"]}, mother: true, born: {anyOf: [{type: "null"}, {type: string, format: date-time}]}}}]}}}`,
	} {
		t.Run(version, func(t *testing.T) {
			s := serve(t, "/doc", document, "/parts.yaml", base,
				"/pets", `[{"name": "R\u00e9x", "id": 9007199254740993, "mother": {"id":1}, "born": "2024-03-10T02:30:00.123456789+02:00", "other": 1}]`)
			s.open("openapi: ORIGIN/doc").Expect(`{ s_pets { id name mother born } __type(name: "s_pets") { fields { name } } }`,
				`{"s_pets": [{"id": "9007199254740993", "name": "Réx", "mother": {"id": 1}, "born": "2024-03-10T00:30:00.123456Z"}],
				"__type": {"fields": [{"name": "id"}, {"name": "name"}, {"name": "mother"}, {"name": "born"}]}}`)
			s.expectAsked("/pets")
		})
	}
}

func TestAnEndpointThatCannotBeServedStopsNothing(t *testing.T) {
	elsewhere := serve(t, "/part", "{type: object}")
	s := serve(t, "/good", `[{"id": 1, "name": "a"}]`)
	c := s.documented(get("/good", listOf(thing))+
		get("/dangling", `{$ref: "#/components/schemas/None"}`)+
		get("/foreign", listOf(`{$ref: "`+elsewhere.url+`/part"}`))+
		get("/local", listOf(`{$ref: "file://`+harness.WriteFile(t, filepath.Join(t.TempDir(), "part.yaml"), thing)+`"}`))+
		get("/capped", listOf(thing), inQuery("limit", integer))+
		get("/blind", listOf(thing), inQuery("cursor", text))+
		get("/guarded", listOf(thing), "{name: X-Tenant, in: header, required: true, schema: {type: string}}")+
		get("/version", "{type: object, properties: {name: {type: string}}}"), "")
	c.Expect(`{ s_good { name } }`, `{"s_good": [{"name": "a"}]}`)
	expectText(t, problems(c), "GET /dangling: the document cannot be read", "GET /foreign", "GET /local", "$ref may lead only",
		"GET /capped: the document shows that it has pages, by limit", "by cursor, and not how to reach them all: say under paging", "the header X-Tenant")
	harness.NeverSays(t, problems(c), "/version")
	elsewhere.expectAsked()
	if schema := c.LoadedSchema(); schema.Types["s_capped"] != nil || schema.Types["s_local"] != nil {
		t.Error("a refused endpoint is served")
	}
}

func TestARefStaysInTheDocumentsFolder(t *testing.T) {
	folder := t.TempDir()
	harness.WriteFile(t, filepath.Join(folder, "outside.yaml"), thing)
	inner := filepath.Join(folder, "inner")
	must(0, os.Mkdir(inner, 0o700))
	harness.WriteFile(t, filepath.Join(inner, "inside.yaml"), thing)
	document := harness.WriteFile(t, filepath.Join(inner, "doc.yaml"),
		"openapi: 3.0.3\npaths:\n"+get("/in", listOf(`{$ref: inside.yaml}`))+get("/out", listOf(`{$ref: ../outside.yaml}`)))
	c := serve(t, "/in", `[{"id": 1, "name": "a"}]`).open("openapi: " + document)
	c.Expect(`{ s_in { name } }`, `{"s_in": [{"name": "a"}]}`)
	expectText(t, problems(c), "GET /out", "under the document's folder")
}

func TestIncludeAndEndpointsChooseAmongPaths(t *testing.T) {
	s := serve(t, "/v1/pets/7", `{"id": 7, "name": "Rex"}`, "/capped?limit=9", `[{"id": 1, "name": "a"}]`)
	c := s.documented(get("/v1/pets", listOf(thing))+get("/v1/pets/{petId}", thing)+get("/v1/old/pets", listOf(thing))+get("/v1/toys", listOf(thing))+
		get("/v2/toys", listOf(thing))+get("/capped", listOf(thing), inQuery("limit", integer)),
		`include: [pets, "/v2/*", /nothing], endpoints: {all: {path: "/capped?limit=9", paging: none}}`)
	c.Expect(`{ s_pets_by_pk(id: 7) { name } s_all { name } }`, `{"s_pets_by_pk": {"name": "Rex"}, "s_all": [{"name": "a"}]}`)
	types := c.LoadedSchema().Types
	if types["s_old_pets"] == nil || types["s_toys"] == nil || types["s_v1_toys"] != nil || types["s_v2_toys"] != nil {
		t.Error("the tables are not pets, old_pets and toys")
	}
	expectText(t, problems(c), "/nothing matches no GET")
}

func TestNestedValuesAreColumnsAndRelatedTables(t *testing.T) {
	const rows = `[
		{"id": "a/1", "size": {"w": 1.50, "h": {"cm": 2}}, "size_w": "own", "tags": ["x", "y"], "parts": [{"n": 1, "bits": [true]}, {"n": 2, "bits": [false, null]}]},
		{"id": "b", "size": null, "size_w": null, "tags": [], "parts": null}]`
	for _, key := range []string{"key: id", ""} {
		s := serve(t, "/t", rows)
		c := s.open("endpoints: {t: {path: /t, " + key + "}}")
		c.Expect(`{ s_t { id size_w size_w_2 size_h_cm tags { value } parts { n bits { value } } } }`, `{"s_t": [
			{"id": "a/1", "size_w": "own", "size_w_2": "1.50", "size_h_cm": 2, "tags": [{"value": "x"}, {"value": "y"}],
				"parts": [{"n": 1, "bits": [{"value": true}]}, {"n": 2, "bits": [{"value": false}, {"value": null}]}]},
			{"id": "b", "size_w": null, "size_w_2": null, "size_h_cm": null, "tags": [], "parts": []}]}`)
		s.expectAsked("/t")
		c.Expect(`{ s_t(where: {tags: {value: {_eq: "y"}}}) { id } }`, `{"s_t": [{"id": "a/1"}]}`)
		s.expectAsked("/t")
		c.ExpectRowsOf(`SELECT p.n, count(*) AS bits FROM s.parts p JOIN s.bits b ON b._parent_id = p._row GROUP BY p.n ORDER BY 1`, `[{"n": 1, "bits": 1}, {"n": 2, "bits": 2}]`)
	}
}

func TestRolesAndViewsApply(t *testing.T) {
	s := serve(t, "/t", `[{"id": 1, "owner": "ann", "pin": 5}, {"id": 2, "owner": "bo", "pin": 6}]`)
	c := s.openWith("endpoints: {t: {path: /t, key: id, filters: [owner]}}", `
views: {pins: {sql: "SELECT sum(pin) AS total FROM s.t"}}
roles: {user: {tables: {s.t: {rows: "owner = :sub", columns: [id]}}}}`)
	member := c.As("user", "sub", "bo")
	member.Expect(`{ s_t(limit: 1) { id } s_t_by_pk(id: 1) { id } }`, `{"s_t": [{"id": 2}], "s_t_by_pk": null}`)
	member.CannotName(`{ s_t { pin } }`)
	s.expectAsked("/t?owner=bo")
	c.Expect(`{ pins { total } }`, `{"pins": [{"total": "11"}]}`)
}
