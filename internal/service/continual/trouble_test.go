package continual_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"qis/internal/impact"
	"qis/internal/service/continual"
	"qis/internal/store"
)

// keeps checks how many results and notifications are in the store.
func (l *lab) keeps(results, notifications int) {
	l.t.Helper()
	for kind, want := range map[string]int{"continual result": results, "continual notification": notifications} {
		if got := len(must(store.RecordsOf[json.RawMessage](l.store, kind).List(l.ctx))); got != want {
			l.t.Errorf("%d records of kind %s, not %d", got, kind, want)
		}
	}
}

const bothPonds = `mutation { qisSaveQuery(name: "ponds", sql: "SELECT id, note FROM north.frog UNION ALL SELECT id, note FROM south.frog") { name } }`

func TestOutageRemovesNoRowsAndIsTriedAgainSoon(t *testing.T) {
	for _, reading := range []string{`storedQuery: "ponds"`, `graphql: "{ a: north_frog { id } b: south_frog { id } }"`} {
		l := newLab(t)
		l.expect(bothPonds)
		l.save(reading + `, trigger: "@every 1d"`)
		mend := l.cut("south")
		l.pass(day)
		l.pass(time.Minute)
		l.shows("runs latestRun { number rowCount } nextRun", `{"runs":1,"latestRun":{"number":1,"rowCount":3},"nextRun":"2030-10-02T12:01:30Z"}`)
		mend()
		l.pass(time.Minute)
		l.shows("runs notifications(after: 1) { kind } latestRun { changes { field } }",
			`{"runs":2,"notifications":[{"kind":"FAILED"},{"kind":"RECOVERED"}],"latestRun":{"changes":[]}}`)
	}
}

func TestAcceptedPartialResultRemovesNoRows(t *testing.T) {
	l := newLab(t)
	l.expect(bothPonds)
	l.save(`storedQuery: "ponds", trigger: "@every 1h", acceptPartial: true`)
	mend := l.cut("south")
	l.addFrogs(1)
	l.pass(time.Hour)
	l.pass(time.Hour)
	l.shows("latestRun { outcome notices { code } }", `{"latestRun":{"outcome":"PARTIAL","notices":[{"code":"SOURCE_SKIPPED"}]}}`)
	mend()
	l.exec("north", `DELETE FROM frog WHERE id = 1`)
	l.pass(time.Hour)
	l.news(1, "q has 3 rows: 1 added, 0 changed, 0 removed.", "q has 3 rows: 0 added, 0 changed, 1 removed.")
}

func TestDeltasGradeContinualQueries(t *testing.T) {
	l := newLab(t)
	l.save(`graphql: "query($w: north_frog_bool_exp) { north_frog(where: $w) { species note } }", variables: {w: {seen_by: {_neq: "cy"}}}, trigger: "@every 1h"`)
	l.exec("north", `ALTER TABLE frog DROP COLUMN note`)
	l.pass(time.Hour)
	l.shows("status latest latestRun { changes { field } notices { code } }", `{"status":"PARTIAL",`+
		`"latest":{"north_frog":[{"species":"green","note":null},{"species":"wood","note":null}]},"latestRun":{"changes":[],"notices":[{"code":"ELEMENT_REMOVED"}]}}`)
	l.expect(`mutation { qisRetireField(source: "north", element: "frog.note") { version } }`, "used by continual query q")

	l.exec("north", `ALTER TABLE frog DROP COLUMN seen_by`)
	l.pass(time.Hour)
	l.shows("status runs history(limit: 1) { outcome errors { code } }", `{"status":"BROKEN","runs":2,"history":[{"outcome":"FAILED","errors":[{"code":"QUERY_OBSOLETE"}]}]}`)
	l.expect(`{ qis { deltas { element affectedContinualQueries } alerts(recipient: "key:root") { kind status } uses(source: "north", element: "frog.seen_by") { kind query role } } }`,
		`{"element":"frog.seen_by","affectedContinualQueries":["q"]}`, `{"kind":"CONTINUAL_QUERY","query":"q","role":"FILTER"}`,
		`[{"kind":"CONTINUAL_QUERY_STATUS","status":"PARTIAL"},{"kind":"CONTINUAL_QUERY_STATUS","status":"BROKEN"}]`)
}

func TestDeadReplicasRunIsTakenOverAndItsLateResultRefused(t *testing.T) {
	l := newLab(t)
	l.save(frogs + ", notify: {when: EACH_RUN}")
	l.clock.Add(int64(time.Hour))
	wake := must(l.replica().DieClaiming(l.ctx, "q"))
	l.pass(time.Second)
	l.shows("runs state", `{"runs":1,"state":"RUNNING"}`)
	l.pass(10 * time.Second)
	if wake() == nil {
		t.Error("a run was stored under a claim that had lapsed")
	}
	l.shows("runs state notifications { run }", `{"runs":2,"state":"WAITING","notifications":[{"run":1},{"run":2}]}`)

	l.clock.Add(int64(time.Hour))
	for range 3 {
		must(l.replica().DieClaiming(l.ctx, "q"))
		l.clock.Add(int64(time.Minute))
	}
	l.pass(0)
	l.news(2, "q failed: qis went down 3 times while it ran this query.")
}

func TestBackgroundQueries(t *testing.T) {
	l := newLab(t)
	launch := func(arguments string) string {
		var answer struct {
			Data struct{ Job struct{ Name string } }
		}
		must(0, json.Unmarshal([]byte(l.ask(`mutation { job: qisRunInBackground(`+arguments+`) { name } }`)), &answer))
		return `(name: "` + answer.Data.Job.Name + `")`
	}
	job := launch(`graphql: "{ south_frog { id } }"`)
	l.pass(0)
	progress := l.subscribe(`subscription { qisProgress` + job + ` { state latest } }`)
	l.hears(progress, `{"state":"ENDED","latest":{"south_frog":[{"id":101}]}}`)
	l.hears(progress, "")

	l.addFrogs(3000)
	l.expect(`mutation { qisSaveQuery(name: "slow", sql: "SELECT count(*) FROM north.frog a, north.frog b, north.frog c, south.frog d WHERE a.id + b.id + c.id < d.id - 200") { name } }`)
	job = launch(`storedQuery: "slow"`)
	settled := make(chan struct{})
	go func() { l.pass(0); close(settled) }()
	progress = l.subscribe(`subscription { qisProgress` + job + ` { state progress { rowsRead } } }`)
	for event := progress(); !strings.Contains(event, "RUNNING") || strings.Contains(event, `"rowsRead":0}`); event = progress() {
		if !strings.Contains(event, "state") {
			t.Fatal(event)
		}
	}
	l.expect(`mutation { qisCancelContinualQuery`+job+` { state stateReason history { outcome } } }`, `"ENDED","stateReason":"it was cancelled","history":[{"outcome":"CANCELLED"}]`)
	<-settled

	l.expect(`{ qis { continualQueries { name } backgroundQueries { state } } }`, `[],"backgroundQueries":[{"state":"ENDED"},{"state":"ENDED"}]`)
	l.pass(8 * day)
	l.expect(`{ qis { backgroundQueries { name } } }`, `[]`)
	l.keeps(0, 0)
}

func TestDeclaredQueriesFollowTheFile(t *testing.T) {
	l := newLab(t)
	declare := func(text string) error {
		d := continual.Declared{Name: "q", Role: "curator", Place: "qis.yaml:3"}
		d.Reading, d.Trigger = impact.Reading{GraphQL: text}, "@every 1h"
		must(0, d.Check())
		defer l.pass(0)
		return l.service.Configure(l.ctx, continual.Settings{Queries: []continual.Declared{d}})
	}
	must(0, declare("{ south_frog { id } }"))
	must(0, declare("{ south_frog { id } }"))
	if err := declare("{ south_frog { idd } }"); err == nil || !strings.HasPrefix(err.Error(), "qis.yaml:3: continual query q: Cannot query") {
		t.Error(err)
	}
	l.shows("runs declared latest", `{"runs":1,"declared":true,"latest":{"south_frog":[{"id":101}]}}`)
	l.expect(`mutation { qisDeleteContinualQuery(name: "q") }`, "remove it there")
	l.expect(`mutation { qisSaveContinualQuery(name: "q", `+frogs+`) { name } }`, "change it there")
	must(0, l.service.Configure(l.ctx, continual.Settings{}))
	l.shows("name", "null")
}
