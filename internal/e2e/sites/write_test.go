package sites

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/query"
)

func TestWritesThroughASite(t *testing.T) {
	source := harness.NewPostgres(t, ward).Connect("lab")
	source.Options.Writable = true
	nurse := sharing("nurse", catalog.Share{Table: "lab.bed", Rows: "id <> 2"})
	nurse.Tables[0].Write = map[query.WriteKind][]string{query.Insert: nil, query.Update: {"free"}}
	s := harness.NewSite(t, gateway.Config{Sources: []gateway.Source{source}, Roles: []access.Role{nurse}})
	remote := s.AsSource("s", "nurse")
	remote.Options.Writable = true
	c := harness.Serve(t, remote)

	c.Expect(`mutation { w: update_s_bed(where: {id: {_gt: 0}}, _set: {free: true}) { affected_rows returning { id free } } }`,
		`{"w":{"affected_rows":1,"returning":[{"id":1,"free":true}]}}`)
	for write, code := range map[string]string{
		`update_s_bed(where: {id: {_eq: 1}}, _set: {patient_id: 2})`: "FORBIDDEN",
		`delete_s_bed(where: {id: {_eq: 1}})`:                        "FORBIDDEN",
		`insert_s_bed(objects: {id: 1, patient_id: 1})`:              "CONSTRAINT_VIOLATION",
	} {
		c.Expect(`mutation { first: insert_s_bed(objects: {id: 8, patient_id: 1}) { affected_rows } w: `+write+` { affected_rows } }`, `{"first":null,"w":null}`, code)
	}

	sent := 0
	s.Between = func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/write") {
			site.ServeHTTP(w, r)
			return
		}
		sent++
		site.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}
	c.Expect(`mutation { w: insert_s_bed(objects: {id: 9, patient_id: 1}) { affected_rows } }`, `{"w":null}`, "OUTCOME_UNKNOWN")
	s.Expect(`{ lab_bed(order_by: {id: asc}) { id patient_id } }`, `{"lab_bed":[{"id":1,"patient_id":1},{"id":2,"patient_id":2},{"id":9,"patient_id":1}]}`)
	if sent != 1 {
		t.Errorf("a write whose answer was lost was sent %d times", sent)
	}
}

func TestASiteReturnsWrittenColumnsInTheTypesThatItServes(t *testing.T) {
	source := harness.Writable(harness.NewSQLite(t, `CREATE TABLE tag(id int PRIMARY KEY, code text, shown int); INSERT INTO tag VALUES (1, '7', 0), (2, 'x', 0)`).Connect("lab"))
	source.Options.Types = map[string]catalog.Type{"tag.code": catalog.Int.Type(), "tag.shown": catalog.Boolean.Type()}
	clerk := sharing("clerk", catalog.Share{Table: "lab.tag"})
	clerk.Tables[0].Write = map[query.WriteKind][]string{query.Update: nil}
	c := harness.Serve(t, harness.Writable(harness.NewSite(t, gateway.Config{Sources: []gateway.Source{source}, Roles: []access.Role{clerk}}).AsSource("s", "clerk")))
	c.Expect(`mutation { w: update_s_tag(where: {id: {_gt: 0}}, _set: {shown: true}) { returning { code shown } } }`,
		`{"w":{"returning":[{"code":7,"shown":true},{"code":null,"shown":true}]}}`, "VALUE_UNCONVERTIBLE")
}
