package continual_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// grant makes or replaces the role watcher, which sees some of the northern frogs.
func (l *lab) grant(share string) {
	l.t.Helper()
	l.expect(`mutation { qisSaveRole(name: "watcher", features: [CONTINUAL, BOARDS, SHARING, WEBHOOKS], tables: [{table: "north.frog", ` + share + `}]) { name } }`)
}

// watchers gives the lab as ann and as bob, who each see their own sightings.
func (l *lab) watchers() (ann, bob *lab) {
	l.t.Helper()
	l.grant(`rows: "seen_by = :sub"`)
	for _, name := range []string{"ann", "bob"} {
		l.expect(fmt.Sprintf(`mutation { qisCreateKey(name: %q, role: "watcher", claims: {sub: %[1]q}) { __typename } }`, name))
	}
	return l.as("ann"), l.as("bob")
}

func TestAQueryHasItsOwnersRightsAndIsNobodyElses(t *testing.T) {
	root := newLab(t)
	ann, bob := root.watchers()
	ann.expect(`mutation { qisSaveContinualQuery(name: "x", graphql: "{ south_frog { id } }", trigger: "daily") { name } }`, `Cannot query field \"south_frog\"`)
	ann.save(`graphql: "{ north_frog { id } }", trigger: "1h"`)
	ann.shows("latest", `{"latest":{"north_frog":[{"id":1}]}}`)
	root.shows("owner", `{"owner":"key:ann"}`)

	bob.shows("latest", "null")
	bob.expect(`{ qis { continualQueries { name } } }`, `"continualQueries":[]`)
	for _, verb := range []string{"Pause", "Run", "Cancel"} {
		bob.expect(`mutation { qis`+verb+`ContinualQuery(name: "q") { latest } }`, "you have no continual query named")
	}
	bob.expect(`mutation { qisDeleteContinualQuery(name: "q") }`, "you have no continual query named")
	bob.expect(`mutation { qisSaveContinualQuery(name: "q@key:ann", graphql: "{ north_frog { id } }", trigger: "1h") { name } }`, "ASCII letters")
	bob.expect(`{ qis { continualQuery(name: "q@key:ann") { latest } } }`, `"continualQuery":null`)
	bob.hears(bob.subscribe(`subscription { qisContinualQuery(name: "q") { latest } }`), "you have no continual query named")

	root.expect(`mutation { qisRevokeKey(name: "ann") }`)
	root.pass(2 * time.Minute)
	root.shows("state stateReason runs", `{"state":"STOPPED","stateReason":"key:ann can no longer log in","runs":1}`)
}

func TestAGrantedStoredQueryNamesNothingHidden(t *testing.T) {
	root := newLab(t)
	ann, _ := root.watchers()
	root.expect(`mutation { qisSaveQuery(name: "remarks", sql: "SELECT id, note AS remark FROM south.frog") { name } }`)
	root.expect(`mutation { qisSaveRole(name: "watcher", features: [CONTINUAL], queries: ["remarks"]) { name } }`)
	for _, reading := range []string{`graphql: "{ remarks { id remark } }"`, `storedQuery: "remarks"`} {
		ann.save(reading + `, trigger: "1h"`)
		ann.shows("status latest", `{"status":"OK","latest":{"remarks":[{"id":101,"remark":"spawn"}]}}`)
	}
	root.exec("south", `ALTER TABLE frog DROP COLUMN note`)
	ann.pass(time.Hour)
	got := ann.ask(`{ qis { continualQueries { status reasons latestRun { notices { element message } } notifications { notices { message } } } } }`)
	if !strings.Contains(got, `"status":"PARTIAL"`) || strings.Contains(got, "note") || strings.Contains(got, "frog") {
		t.Errorf("ann is told %s", got)
	}
}

func TestWhatARoleLosesIsDroppedAndNotReportedAsRemoved(t *testing.T) {
	root := newLab(t)
	ann, _ := root.watchers()
	ann.save(`graphql: "{ north_frog { id note } }", trigger: "@every 30d"`)
	const history = "history { number outcome changes { removed } }"

	root.grant(`rows: "true"`)
	ann.pass(2 * time.Minute)
	ann.shows("latestRun { rowCount } history { number }", `{"latestRun":{"rowCount":2},"history":[{"number":2},{"number":1}]}`)

	root.grant(`rows: "id = 2"`)
	ann.pass(2 * time.Minute)
	ann.shows("latest "+history, `{"latest":{"north_frog":[{"id":2,"note":"calling"}]},"history":[{"number":3,"outcome":"WHOLE","changes":[{"removed":[]}]}]}`)

	root.grant(`columns: ["id"]`)
	ann.pass(2 * time.Minute)
	ann.pass(2 * time.Minute)
	ann.shows("latest status "+history, `{"latest":null,"status":"BROKEN","history":[{"number":4,"outcome":"FAILED","changes":[]}]}`)
}

func TestLiveQueriesAreSharedOnlyAmongEqualRights(t *testing.T) {
	root := newLab(t)
	ann, bob := root.watchers()
	const live = `subscription { north_frog { id note } }`
	anns, bobs, roots := ann.subscribe(live), bob.subscribe(live), root.subscribe(live)
	root.hears(anns, `[{"id":1,"note":"a<b"}]`)
	root.hears(bobs, `[{"id":2,"note":"calling"}]`)
	root.hears(roots, `[{"id":1,"note":"a<b"},{"id":2,"note":"calling"}]`)

	root.exec("north", `UPDATE frog SET note = 'gone' WHERE id = 2`)
	root.hears(bobs, `[{"id":2,"note":"gone"}]`)
	root.grant(`rows: "seen_by <> :sub"`)
	root.hears(anns, `[{"id":2,"note":"gone"}]`)
	root.hears(bobs, `[{"id":1,"note":"a<b"}]`)

	root.grant(`columns: ["id"]`)
	root.hears(anns, `Cannot query field \"note\"`)
	root.hears(anns, "")
}
