package continual_test

import (
	"testing"
	"time"
)

func saving(arguments string) string {
	return `mutation { qisSaveContinualQuery(name: "q", ` + arguments + `) { owner revision } }`
}

func TestASaveChecksTheRevisionThatItBeganFrom(t *testing.T) {
	l := newLab(t)
	l.expect(saving(frogs+", revision: 0"), `"revision":1`)
	l.expect(saving(frogs+", revision: 0"), "CONFLICT", "you already have")
	l.pass(time.Hour)
	l.expect(saving(frogs+", history: 5, revision: 1"), `"revision":2`)
	l.expect(saving(frogs+", history: 6, revision: 1"), "CONFLICT", "has been changed since")
	l.shows("historyLimit", `{"historyLimit":5}`)
	l.expect(`mutation { qisDeleteContinualQuery(name: "q") }`)
	l.expect(saving(frogs+", revision: 2"), "CONFLICT", "has been deleted since")

	l.expect(saving(frogs+", revision: 0"), `"revision":3`)
	for _, stale := range []string{"1", "2"} {
		l.expect(saving(frogs+", history: 7, revision: "+stale), "CONFLICT", "has been changed since")
	}
}

func TestAQueryStaysItsOwnersWhenAnAdminEditsIt(t *testing.T) {
	root := newLab(t)
	ann, _ := root.watchers()
	const reading = `graphql: "{ north_frog { id } }", `
	ann.save(reading + `trigger: "1h"`)
	ann.board(`{name: "rows", kind: TABLE, query: "q"}`)
	root.save(reading + `trigger: "2h"`)
	ann.shows("owner trigger history { number }", `{"owner":"key:ann","trigger":"2h","history":[{"number":2},{"number":1}]}`)
	ann.expect(`{ qis { boards { contents { sheet { rows } } } } }`, `"rows":[{"id":1}]`)
	root.expect(saving(`graphql: "{ south_frog { id } }", trigger: "1h"`), `Cannot query field \"south_frog\"`)

	root.expect(`mutation { qisRevokeKey(name: "ann") }`)
	root.expect(saving(reading+`trigger: "2h"`), `"owner":"key:root"`)
}

func TestEachOwnerHasNamesOfTheirOwn(t *testing.T) {
	root := newLab(t)
	ann, bob := root.watchers()
	const ids = `graphql: "{ north_frog { id } }", trigger: "1h"`
	const contents = `{ qis { boards { contents { sheet { rows } } } } }`
	for _, user := range []*lab{ann, bob} {
		user.save(ids)
		user.board(`{name: "rows", kind: TABLE, query: "q"}`)
	}
	ann.expect(contents, `"rows":[{"id":1}]`)
	bob.expect(contents, `"rows":[{"id":2}]`)
	root.expect(saving(ids+", revision: 0"), `"owner":"key:root"`)
	root.expect(`{ qis { continualQueries { fullName } } }`, `[{"fullName":"q@key:ann"},{"fullName":"q@key:bob"},{"fullName":"q@key:root"}]`)
	root.expect(`mutation { qisPauseContinualQuery(name: "q@key:bob") { owner state } }`, `{"owner":"key:bob","state":"PAUSED"}`)
	root.expect(`{ qis { previewBoard(panels: [{name: "p", kind: TABLE, query: "q@key:bob"}]) { sheet { rows } } } }`, `[{"id":2}]`)

	ann.expect(`mutation { qisDeleteContinualQuery(name: "q") }`)
	bob.save(ids + ", history: 3")
	bob.shows("revision runs", `{"revision":2,"runs":2}`)
	bob.expect(contents, `"rows":[{"id":2}]`)
	ann.shows("name", "null")
}

func TestANewScheduleKeepsTheCountOfRuns(t *testing.T) {
	l := newLab(t)
	const thrice = `graphql: "{ north_frog { id } }", end: {runs: 3}, `
	l.save(thrice + `trigger: "1h"`)
	l.save(thrice + `trigger: "2h"`)
	for range 4 {
		l.pass(2 * time.Hour)
	}
	const ended = `{"state":"ENDED","runs":3,"latestRun":{"number":3}}`
	l.shows("state runs latestRun { number }", ended)
	l.save(thrice + `trigger: "3h"`)
	l.shows("state runs latestRun { number }", ended)

	l.save(thrice + `trigger: "3h"`)
	l.shows("state runs", `{"state":"WAITING","runs":1}`)
}

func TestAFirstNotificationTellsOnlyWhatHasChanged(t *testing.T) {
	for notify, want := range map[string]string{
		`{condition: "count(*) < 44"}`: "q meets its condition, and has 43 rows: 0 added, 0 changed, 1 removed.",
		`{schedule: "30 13 * * *"}`:    "q has 43 rows: 0 added, 0 changed, 1 removed.",
	} {
		l := newLab(t)
		l.addFrogs(42)
		l.save(frogs + ", notify: " + notify)
		l.exec("north", `DELETE FROM frog WHERE id = 1`)
		l.pass(time.Hour)
		l.pass(30 * time.Minute)
		l.news(0, want)

		l.exec("north", `DELETE FROM frog WHERE id = 2`)
		l.save(frogs)
		l.news(1, "q has 42 rows: 0 added, 0 changed, 1 removed.")
	}
}
