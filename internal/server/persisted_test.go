package server_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"qis/catalog"
)

func TestPersistedOperationsOverHTTP(t *testing.T) {
	const post, named = "POST /graphql", `query Named($id: Int!) { pharm_receptor_by_pk(receptor_id: $id) { name } }`
	register := func(arguments string) string {
		return `{"query":"mutation { qisRegisterOperation(` + arguments + `) { name status } }"}`
	}
	hashed := func(text string) string {
		return `{"persistedQuery":{"version":1,"sha256Hash":"` + catalog.Hash(text) + `"}}`
	}
	automatic := "GET /graphql?" + url.Values{"extensions": {hashed(withID)}, "variables": {`{"id":1}`}}.Encode()
	s := start(t)
	s.check(t, []exchange{
		{post, "", register(`id: \"n1\", graphql: \"` + named + `\"`), 200, `{"name":"Named","status":"OK"}`},
		{post, "", register(`id: \"n1\", graphql: \"{ __typename }\"`), 200, "another operation has the id"},
		{post, "", register(`graphql: \"{ nothing }\"`), 200, "Cannot query field"},
		{post, "", register(`graphql: \"query byID { __typename }\"`), 200, "a stored query is named byID"},
		{post, "", register(`graphql: \"mutation Capture($s: String!) { qisCapture(source: $s) { name } }\"`), 200, `"OK"`},

		{post, "", `{"documentId":"n1","variables":{"id":1}}`, 200, answer},
		{post, "", `{"doc_id":"sha256:` + catalog.Hash(named) + `","variables":{"id":1}}`, 200, answer},
		{post, "", `{"operationName":"Named","variables":{"id":1}}`, 200, answer},
		{"GET /graphql?id=n1&variables=" + url.QueryEscape(`{"id":1}`), "", "", 200, "Etag: "},
		{post, strict, `{"id":"n2"}`, 404, "PERSISTED_QUERY_NOT_FOUND"},
		{post, "", `{"id":2}`, 400, "must be a JSON string"},

		{"GET /operations/Named?id=1", "", "", 200, answer},
		{"GET /operations/Named?id=1", csv, "", 200, "M1"},
		{"GET /operations/Named?id=1&di=2", "", "", 400, `no parameter \"di\"`},
		{"GET /operations/Capture?s=pharm", "", "", 405, "Allow: POST"},
		{"POST /operations/Capture?s=pharm", "", "", 200, `{"name":"pharm"}`},

		{automatic, "", "", 200, "PersistedQueryNotFound"},
		{post, strict, `{"query":"{ __typename }","extensions":` + hashed(withID) + `}`, 400, "not the SHA-256"},
		{post, "", `{"query":"` + withID + `","variables":{"id":1},"extensions":` + hashed(withID) + `}`, 200, answer},
		{automatic, "", "", 200, answer},
	})

	first := httptest.NewRecorder()
	s.handler.ServeHTTP(first, httptest.NewRequest(http.MethodGet, s.url+"/operations/Named?id=1", nil))
	held := `If-None-Match: "other", W/` + first.Header().Get("ETag")
	s.check(t, []exchange{
		{"GET /operations/Named?id=1", held, "", 304, "Etag: "},
		{"GET /operations/Named?id=2", held, "", 200, "M2"},
		{"POST /operations/Named?id=1", held, "", 200, answer},

		{post, "", register(`id: \"n2\", graphql: \"query Named { __typename }\"`), 200, `"OK"`},
		{"GET /operations/Named", "", "", 400, "2 persisted operations are named Named"},
		{post, "", `{"query":"mutation { qisDeleteOperation(id: \"n1\") }"}`, 200, "true"},
		{"GET /operations/Named", "", "", 200, `"Query"`},
		{post, "", `{"query":"{ qis { operations { id } } }"}`, 200, `{"id":"n2"}`},
	})
}
