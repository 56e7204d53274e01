package restapi_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
)

const threeRows = `{"s_t": [{"id": 1}, {"id": 2}, {"id": 3}]}`

func TestEveryPageIsRead(t *testing.T) {
	for name, test := range map[string]struct {
		keys    string
		answers []string
	}{
		"a Link header, unasked": {"", []string{
			"/t", ">Link: </t?a=1,2>; title=\"a, b; rel=next\"; rel=prev, <ORIGIN/t?p=2>; rel=\"next last\"\n[{\"id\":1},{\"id\":2}]", "/t?p=2", `[{"id":3}]`}},
		"a relative address, unasked": {"", []string{
			"/t", `{"_embedded": {"t": [{"id":1}]}, "_links": {"next": {"href": "?p=2"}}}`, "/t?p=2", `{"_embedded": {"t": [{"id":2},{"id":3}]}, "_links": {}}`}},
		"an address in a header": {"paging: {next: 'header:X-After'}", []string{"/t", ">X-After: /t?p=2\n[{\"id\":1}]", "/t?p=2", `[{"id":2},{"id":3}]`}},
		"a cursor over an empty page": {"rows: data, paging: {cursor: after, next: meta.next}", []string{
			"/t", `{"data": [{"id":1}], "meta": {"next": "a b&c"}}`, "/t?after=a%20b%26c", `{"data": null, "meta": {"next": 7}}`,
			"/t?after=7", `{"data": [{"id":2},{"id":3}], "meta": {"after": 7}}`}},
		"a cursor that is never null": {"paging: {cursor: c, next: end, more: further}", []string{
			"/t", `{"data": [{"id":1}], "end": "x", "further": true}`, "/t?c=x", `{"data": [{"id":2},{"id":3}], "end": "y", "further": false}`}},
		"the last row": {"paging: {cursor: from, last: id}", []string{"/t", `[{"id":1},{"id":2}]`, "/t?from=2", `[{"id":3}]`, "/t?from=3", `[]`}},
		"short pages": {"paging: {page: p, first: 1, size: n}", []string{
			"/t?n=100&p=1", `[{"id":1}]`, "/t?n=100&p=2", `[{"id":2},{"id":3}]`, "/t?n=100&p=3", `[]`}},
		"pages that are counted": {"paging: {page: p, first: 0}", []string{
			"/t?p=0", `{"content": [{"id":1}], "totalPages": 2}`, "/t?p=1", `{"content": [{"id":2},{"id":3}], "totalPages": 2}`}},
		"a total that is the page's": {"paging: {offset: o}", []string{
			"/t", `{"items": [{"id":1},{"id":2}], "total": 2}`, "/t?o=2", `{"items": [{"id":3}], "total": 1}`, "/t?o=3", `{"items": [], "total": 0}`}},
		"offsets from 1":          {"paging: {offset: o, first: 1}", []string{"/t?o=1", ">X-Total-Count: 3\n[{\"id\":1},{\"id\":2}]", "/t?o=3", ">X-Total-Count: 3\n[{\"id\":3}]"}},
		"a total of another kind": {"paging: none", []string{"/t", `{"items": [{"id":1},{"id":2},{"id":3}], "total": 99}`}},
	} {
		t.Run(name, func(t *testing.T) {
			serve(t, test.answers...).open("endpoints: {t: {path: /t, "+test.keys+"}}").Expect(`{ s_t { id } }`, threeRows)
		})
	}
}

func TestAFirstPageIsNeverServedAsTheWhole(t *testing.T) {
	for _, answer := range []string{
		`{"data": [{"id":1}], "next_cursor": "x"}`, `{"data": [{"id":1}], "has_more": true}`, `{"data": [{"id":1}], "meta": {"total": 2}}`,
		`{"data": [], "nextPageToken": "x"}`, `{"data": [{"id":1}], "page": {"totalPages": 2}}`, `{"data": [{"id":1}], "isLast": false}`,
		">X-Total-Count: 5\n{\"data\": [{\"id\":1}]}", ">Content-Range: 0-0/2\n{\"data\": [{\"id\":1}]}", ">X-Next-Page: 2\n{\"data\": [{\"id\":1}]}",
	} {
		s := serve(t, "/t", answer, "/u", `{"data": [{"id":1}]}`)
		c := s.open("endpoints: {t: /t, u: /u}")
		expectText(t, problems(c), "table t: GET /t", "paging")
		c.Expect(`{ s_u { id } }`, `{"s_u": [{"id": 1}]}`)
		s.set("/u", answer)
		expectFailure(c, `{ s_u { id } }`, unavailable, "paging")
	}
}

func TestAListThatGoesWrongFailsItsField(t *testing.T) {
	first := `{"data": [{"id":1},{"id":2}], "next": "a", "total_count": 4}`
	for says, second := range map[string]string{
		"repeats an earlier page":    `{"data": [{"id":1},{"id":2}], "next": "b"}`,
		"leads back":                 `{"data": [{"id":3}], "next": "a"}`,
		"two rows have one key":      `{"data": [{"id":2},{"id":3}], "next": null}`,
		"gives 3 rows, and counts 4": `{"data": [{"id":3}], "next": null}`,
		"shows that there are more":  `{"data": [{"id":3},{"id":4}], "next_cursor": "b"}`,
		"reports an error":           `{"data": [], "errors": [{"message": "no"}]}`,
		"not valid JSON":             `{"data": [{"id":3},{"id":4}]} {}`,
		"not objects":                `{"data": [3, 4]}`,
		"no value in its key":        `{"data": [{"id":3},{"id":null}]}`,
		"twice":                      `{"data": [{"id":3},{"id":4,"id":5}]}`,
	} {
		s := serve(t, "/t", `{"data": [{"id":1}]}`)
		c := s.open("endpoints: {t: {path: /t, key: id, paging: {cursor: c, next: next}}}")
		s.set("/t", first, "/t?c=a", second)
		expectFailure(c, `{ s_t { id } }`, unavailable, says)
	}
}

func TestAListWithNoEndFails(t *testing.T) {
	for says, rows := range map[string]string{"max_pages": `[{"id": %d}]`, "100 empty pages": `[], "n": %d`} {
		s := serve(t, "/t", `{"data": [{"id":1}]}`)
		c := s.open("endpoints: {t: {path: /t, paging: {cursor: c, next: next, max_pages: 120}}}")
		s.handle("/t", func(w http.ResponseWriter, r *http.Request) {
			n := len(r.URL.Query().Get("c"))
			fmt.Fprintf(w, `{"data": `+rows+`, "next": %q}`, n, strings.Repeat("x", n+1))
		})
		expectFailure(c, `{ s_t { id } }`, unavailable, says)
	}
}

func TestAListThatShrinksUnderOffsetsFails(t *testing.T) {
	s := serve(t, "/t", `{"items": []}`)
	c := s.open("endpoints: {t: {path: /t, paging: {offset: o}}}")
	s.set("/t", `{"items": [{"id":1},{"id":2}], "total": 4}`, "/t?o=2", `{"items": [{"id":4}], "total": 3}`)
	expectFailure(c, `{ s_t_aggregate { aggregate { count } } }`, unavailable, "shrunk")
}

func TestAMissingListIsNotAnEmptyOne(t *testing.T) {
	s := serve(t, "/t", `[{"id":1}]`)
	c := s.open("endpoints: {t: /t}")
	s.handle("/t", http.NotFound)
	expectFailure(c, `{ s_t { id } }`, unavailable, "404")
	s.set("/t", `{"t": [{"id":1}]}`)
	expectFailure(c, `{ s_t { id } }`, unavailable, "no list")
	s.handle("/t", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	c.Expect(`{ s_t { id } }`, `{"s_t": []}`)
}

func TestALimitStopsThePaging(t *testing.T) {
	s := serve(t, "/t?p=1", `[{"id":5},{"id":4}]`, "/t?p=2", `[{"id":3},{"id":2}]`, "/t?p=3", `[{"id":1}]`, "/t?p=4", `[]`)
	c := s.open("endpoints: {t: {path: /t, key: id, paging: {page: p, first: 1}}}")
	c.Expect(`{ s_t(limit: 2) { id } }`, `{"s_t": `+harness.WithIDs(5, 4)+`}`)
	s.expectAsked("/t?p=1")
	c.Expect(`{ s_t(limit: 1, offset: 2) { id } }`, `{"s_t": `+harness.WithIDs(3)+`}`)
	s.expectAsked("/t?p=1", "/t?p=2", "/t?p=1")
	c.ExpectRowsOf(`SELECT id + 1 AS n FROM s.t LIMIT 1`, `[{"n": 6}]`)
	s.expectAsked("/t?p=1")
	c.Expect(`{ s_t_by_pk(id: 3) { id } }`, `{"s_t_by_pk": {"id": 3}}`)
	s.expectAsked("/t?p=1", "/t?p=2", "/t?p=1")
	c.Expect(`{ s_t(limit: 1, order_by: {id: asc}) { id } }`, `{"s_t": `+harness.WithIDs(1)+`}`)
}
