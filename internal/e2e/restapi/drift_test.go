package restapi_test

import (
	"net/http"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
)

// eachWay runs a test with the columns from a document, and from the answers.
func eachWay(t *testing.T, test func(s *service, keys string)) {
	for name, keys := range map[string]string{"document": "openapi: ORIGIN/doc", "answers": plainT} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, "/t", `[{"id": 1, "name": "a", "note": "n"}, {"id": 2, "name": "b"}]`)
			s.document(get("/t", listOf(thing)))
			test(s, keys)
		})
	}
}

func expectDeltas(c harness.Client, parts ...string) {
	c.T.Helper()
	expectText(c.T, harness.DeltasOf(c), parts...)
}

func TestAnAbsentOptionalMemberIsOnlyNull(t *testing.T) {
	eachWay(t, func(s *service, keys string) {
		c := s.open(keys)
		before := harness.DeltasOf(c)
		s.set("/t", `[{"id": 1, "name": "a"}, {"id": 2}]`)
		c.Expect(`{ s_t { name note } }`, `{"s_t": [{"name": "a", "note": null}, {"name": null, "note": null}]}`)
		c.Recapture()
		if after := harness.DeltasOf(c); after != before {
			s.t.Errorf("the deltas are %s", after)
		}
	})
}

func TestARequiredMemberThatGoesIsADelta(t *testing.T) {
	eachWay(t, func(s *service, keys string) {
		catalogs := harness.LastingStore(s.t)
		c := s.openOn(catalogs, keys)
		s.set("/t", `[{"id": 1, "title": "a"}]`)
		c.Expect(`{ s_t { id name } }`, `{"s_t": [{"id": 1, "name": null}]}`, harness.DriftRemoved)
		expectFailure(c, `{ s_t(where: {name: {_eq: "a"}}) { id } }`, harness.DriftObsolete, "name")
		expectDeltas(c, "REMOVED t.name", "ADDED t.title")
		c.Settle("qisConfirmRename", `from: "t.name", to: "t.title"`)
		c.Expect(`{ s_t { name } }`, `{"s_t": [{"name": "a"}]}`)

		deltas := harness.DeltasOf(c)
		c.Close()
		c = s.openOn(catalogs, keys)
		c.Expect(`{ s_t { name title } }`, `{"s_t": [{"name": "a", "title": "a"}]}`)
		if now := harness.DeltasOf(c); now != deltas {
			s.t.Errorf("a restart made the deltas %s", now)
		}
	})
}

func TestAMemberThatComesBackIsReadAgain(t *testing.T) {
	eachWay(t, func(s *service, keys string) {
		c := s.open(keys)
		s.set("/t", oneRow)
		c.Expect(`{ s_t { name } }`, `{"s_t": [{"name": null}]}`, harness.DriftRemoved)
		s.set("/t", `[{"id": 1, "name": "a"}]`)
		c.Expect(readAll, oneAnswer)
		c.CatchUp(s.t.Context())
		c.Expect(`{ s_t { name } }`, `{"s_t": [{"name": "a"}]}`, "MEANING_UNCONFIRMED")
	})
}

func TestAValueOfAnotherTypeIsADelta(t *testing.T) {
	eachWay(t, func(s *service, keys string) {
		c := s.open(keys)
		s.set("/t", ">Link: <?p=2>; rel=next\n"+`[{"id": 1, "name": "a"}]`, "/t?p=2", `[{"id": 5000000000, "name": "b"}]`)
		c.Expect(readAll, `{"s_t": [{"id": 1}, {"id": null}]}`, harness.DriftUnconvertible)
		c.Expect(`{ s_t { id_v2 } }`, `{"s_t": [{"id_v2": "1"}, {"id_v2": "5000000000"}]}`)
		s.set("/t", `[{"id": 1, "name": 7}]`)
		c.Expect(`{ s_t { name } }`, `{"s_t": [{"name": "7"}]}`, "MEANING_UNCONFIRMED")
		expectDeltas(c, "t.id", "t.name")
		s.set("/t", `[{"id": 1, "name": {"first": "a"}}]`)
		c.Expect(`{ s_t { name_v2 } }`, `{"s_t": [{"name_v2": null}]}`, harness.DriftUnconvertible)
	})
}

func TestAMemberThatOnlyALaterPageLacksIsOptional(t *testing.T) {
	s := serve(t, "/t", `[{"id": 1, "name": "a"}]`)
	c := s.open(plainT)
	s.set("/t", ">Link: <?p=2>; rel=next\n"+`[{"id": 1, "name": "a"}]`, "/t?p=2", `[{"id": 2}]`)
	c.Expect(`{ s_t { name } }`, `{"s_t": [{"name": "a"}, {"name": null}]}`)
}

func TestColumnsArriveWithTheirFirstValues(t *testing.T) {
	s := serve(t, "/t", `[{"id": 1, "price": null}]`, "/empty", `[]`)
	c := s.open("endpoints: {t: /t, empty: {path: /empty, key: id}}")
	c.Expect(`{ s_empty_aggregate { aggregate { count } } }`, `{"s_empty_aggregate": {"aggregate": {"count": 0}}}`)
	s.set("/t", `[{"id": 1, "price": 3, "extra": true}]`, "/empty", oneRow)
	c.Expect(`{ s_t { price } }`, `{"s_t": [{"price": 3}]}`)
	c.Expect(`{ s_t { extra } }`, `{"s_t": [{"extra": true}]}`)
	c.Recapture()
	c.Expect(`{ s_empty_by_pk(id: 1) { id } }`, `{"s_empty_by_pk": {"id": 1}}`)
}

func TestTheDocumentsChangesAreFollowed(t *testing.T) {
	s := serve(t, "/t", `[{"id": 1, "name": "a"}]`, "/u", oneRow)
	c := s.documented(get("/t", listOf(thing))+get("/u", listOf(thing)), "")
	s.document(get("/t", listOf(strings.Replace(thing, "note:", "remark:", 1))))
	s.handle("/u", http.NotFound)
	expectFailure(c, `{ s_u { id } }`, harness.DriftObsolete, "u")
	expectDeltas(c, "REMOVED t.note", "ADDED t.remark", "REMOVED u")

	s.set("/doc", "<html>Back soon</html>")
	c.Recapture()
	expectText(t, problems(c), "the last version is in use")
	c.Expect(readAll, oneAnswer)
}
