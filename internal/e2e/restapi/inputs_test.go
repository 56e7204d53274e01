package restapi_test

import (
	"net/http"
	"testing"

	"qis/internal/e2e/harness"
)

func required(name, in, schema string) string {
	return "{name: " + name + ", in: " + in + ", required: true, schema: " + schema + "}"
}

func TestRequiredParametersAreArguments(t *testing.T) {
	const pet = "{properties: {id: {type: integer}, tags: {type: array, items: {type: string}}}}"
	s := serve(t, "/owners/a%2Fb%20c/pets", `[{"id": 2, "tags": ["x"]}, {"id": 1}]`, "/owners/ann/pets/7", `{"id": 7}`, "/found", oneRow)
	s.document(get("/owners/{owner}/pets", listOf(pet), required("owner", "path", text)) +
		get("/owners/{owner}/pets/{id}", pet, required("owner", "path", text), required("id", "path", integer)) +
		get("/found", listOf(pet), required("status", "query", listOf(text)), required("since", "query", "{type: string, format: date-time}"), required("sold", "query", "{type: boolean}")))
	c := s.openWith("openapi: ORIGIN/doc", `queries: {petsOf: {sql: "SELECT id FROM s.pets(owner => :who) ORDER BY id"}}`)

	c.Expect(`{ s_pets(args: {owner: "a/b c"}, limit: 1) { id tags } }`, `{"s_pets": [{"id": 2, "tags": ["x"]}]}`)
	c.Expect(`{ petsOf(who: "a/b c") { id } }`, `{"petsOf": `+harness.WithIDs(1, 2)+`}`)
	s.asked()
	c.Expect(`{ s_pets(args: {owner: "ann"}, where: {id: {_eq: 7}}) { id } }`, `{"s_pets": [{"id": 7}]}`)
	s.expectAsked("/owners/ann/pets/7")
	c.Expect(`{ s_found(args: {status: ["a&b", "c"], since: "2024-03-10T02:30:00+01:00", sold: true}) { id } }`, `{"s_found": [{"id": 1}]}`)
	s.expectAsked("/found?since=2024-03-10T01%3A30%3A00Z&sold=true&status=a%26b&status=c")

	expectFailure(c, `{ s_pets(args: {owner: "nobody"}) { id } }`, "DATA_ERROR", "404")
	s.asked()
	for _, owner := range []string{"", "..", "a/../.."} {
		expectFailure(c, `{ s_pets(args: {owner: "`+owner+`"}) { id } }`, "BAD_USER_INPUT", "part of a path")
	}
	s.expectAsked()
}

func TestAnExampleShowsTheColumnsOfAListWithArguments(t *testing.T) {
	s := serve(t, "/o/ann/t?kind=new&v=2", oneRow, "/o/bo/t?kind=old&v=2", `[{"id": 2}]`)
	c := s.open(`endpoints: {t: {path: "/o/{who}/t?kind={what}&v=2", example: {who: ann, what: new}}, u: "/o/{who}/u"}`)
	c.Expect(`{ s_t(args: {who: "bo", what: "old"}) { id } }`, `{"s_t": [{"id": 2}]}`)
	expectText(t, problems(c), "give a value of who under example")
}

func TestANewRequiredParameterMakesOldRequestsObsolete(t *testing.T) {
	s := serve(t, "/t", `[{"id": 1, "name": "a"}]`)
	c := s.documented(get("/t", listOf(thing)), "")
	s.document(get("/t", listOf(thing), required("shop", "query", integer)))
	s.handle("/t", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) })
	s.set("/t?shop=5", `[{"id": 1, "name": "a"}]`)
	c.Recapture()
	expectFailure(c, readAll, harness.DriftObsolete, "shop")
	c.Expect(`{ s_t(args: {shop: 5}) { id } }`, oneAnswer)
}
