package continual_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/store"
)

const (
	rowsPanel = `{name: "rows", kind: TABLE, query: "q"}`
	// findings selects all that a query can tell of its rows.
	findings = `{ withheld latest sheets { rows } latestRun { data } history { data changes { added removed before } }
		notifications { message data changes { added removed before } } }`
	// Each is only in the row of one of them.
	annsValue, bobsValue = "green", "calling"
)

// token is the lab for the holder of a token that is issued now, for a day.
func (l *lab) token(subject, role string, claims map[string]any) *lab {
	expires := start.Add(time.Duration(l.clock.Load()) + 24*time.Hour)
	other := *l
	other.ctx = access.With(l.t.Context(), &access.Caller{Name: "jwt:" + subject, Role: role, Claims: claims, Expires: expires})
	return &other
}

// seeing is a token of cy's for the frogs that someone saw.
func (l *lab) seeing(watcher string) *lab {
	return l.token("cy", "watcher", map[string]any{"sub": watcher})
}

// hookTo allows a receiver's host, and gives the argument for a webhook to it.
func (l *lab) hookTo(r *receiver) string {
	l.allow(r)
	return r.argument()
}

func (l *lab) share(board string) (link string) {
	return l.pick(fmt.Sprintf(`mutation { qisShareBoard(id: %q) { token } }`, board), "token")
}

func sharedRows(link string) string {
	return fmt.Sprintf(`{ qis { sharedBoard(token: %q) { contents { sheet { rows } } } } }`, link)
}

func (l *lab) export(shares ...catalog.Share) {
	l.config.Sources[0].Options.Export = shares
	must(0, l.gateway.Reload(l.ctx, *l.config, store.AuditEntry{}))
}

// everyWay is all that a login gets of saved results, by request and by subscription.
func (l *lab) everyWay() string {
	l.t.Helper()
	all := l.ask(`{ qis { continualQuery(name: "q") ` + findings + ` continualQueries ` + findings + ` backgroundQueries ` + findings + `
		boards { contents { sheet { rows } } } previewBoard(panels: [` + rowsPanel + `]) { sheet { rows } } } }`)
	if strings.Contains(all, `"errors"`) {
		l.t.Fatal(all)
	}
	return all + l.subscribe(`subscription { qisProgress(name: "q") `+findings+` }`)()
}

func (l *lab) neverSees(text string) {
	l.t.Helper()
	if got := l.everyWay(); strings.Contains(got, text) {
		l.t.Errorf("%q is given away in %s", text, got)
	}
}

func TestResultsAreWithheldAsSoonAsRightsNarrow(t *testing.T) {
	for name, narrow := range map[string]func(root *lab){
		"another rule":     func(root *lab) { root.grant(`rows: "id = 2"`) },
		"fewer columns":    func(root *lab) { root.grant(`columns: ["id"], rows: "seen_by = :sub"`) },
		"no table":         func(root *lab) { root.expect(`mutation { qisSaveRole(name: "watcher", features: [BOARDS]) { name } }`) },
		"an export's rule": func(root *lab) { root.export(catalog.Share{Table: "frog", Rows: "id > 1"}) },
		"an export's list": func(root *lab) { root.export(catalog.Share{Table: "frog", Columns: []string{"id", "seen_by"}}) },
		"a rule's column goes": func(root *lab) {
			root.exec("north", `ALTER TABLE frog DROP COLUMN seen_by`)
			must(root.gateway.Capture(root.ctx, "north"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := newLab(t)
			ann, _ := root.watchers()
			receiver := newReceiver(t)
			receiver.answer(500, "")
			ann.expect(`mutation { qisRunInBackground(graphql: "{ north_frog { species } }") { name } }`)
			ann.save(sightings + root.hookTo(receiver))
			link := ann.share(ann.board(rowsPanel))
			root.guest(link).expect(sharedRows(link), annsValue)
			receiver.got(t, 1)

			narrow(root)
			receiver.answer(204, "")
			for _, wait := range []time.Duration{0, time.Second, 2 * time.Hour} {
				root.pass(wait)
				ann.neverSees(annsValue)
				root.guest(link).expect(sharedRows(link), `"contents"`)
				if got := root.guest(link).ask(sharedRows(link)); strings.Contains(got, annsValue) {
					t.Errorf("a guest gets %s", got)
				}
			}
			receiver.mutex.Lock()
			defer receiver.mutex.Unlock()
			if posts := string(must(json.Marshal(receiver.posts))); len(receiver.posts) == 0 || strings.Contains(posts, annsValue) {
				t.Errorf("the webhook gets %s", posts)
			}
		})
	}
}

func TestAnExportHoldsForAnAdminsResults(t *testing.T) {
	root := newLab(t)
	root.save(sightings)
	root.expect(`mutation { qisPauseContinualQuery(name: "q") { name } qisRunInBackground(graphql: "{ qis { previewTable(source: \"north\", table: \"frog\") { rows } } }") { name } }`)
	root.pass(0)
	root.expect(`{ qis { backgroundQueries { latest } } }`, annsValue)
	root.export(catalog.Share{Table: "frog", Rows: "id > 1"})
	root.neverSees(annsValue)
	root.export()
	root.shows("withheld latestRun { rowCount }", `{"withheld":null,"latestRun":{"rowCount":2}}`)
}

func TestADenialThatPassesCostsNoHistory(t *testing.T) {
	root := newLab(t)
	ann, _ := root.watchers()
	ann.save(`graphql: "{ north_frog { id } }", trigger: "1h"`)
	next := ann.subscribe(`subscription { qisContinualQuery(name: "q") { withheld } }`)
	ann.hears(next, `"withheld":null`)
	root.exec("north", `ALTER TABLE frog RENAME TO away; CREATE TABLE copy AS SELECT * FROM away; DROP TABLE away`)
	root.pass(time.Hour)
	ann.hears(next, "is denied something")
	ann.shows("status latest", `{"status":"BROKEN","latest":null}`)

	root.exec("north", `CREATE TABLE frog (id INTEGER PRIMARY KEY, species TEXT NOT NULL, seen_by TEXT, note TEXT); INSERT INTO frog SELECT * FROM copy; DROP TABLE copy`)
	root.pass(time.Hour)
	ann.shows("history { outcome }", `{"history":[{"outcome":"WHOLE"},{"outcome":"FAILED"},{"outcome":"WHOLE"}]}`)
}

func TestAGrantedQueryThatIsEditedOrTakenAway(t *testing.T) {
	root := newLab(t)
	ann, _ := root.watchers()
	grant := func(queries string) {
		root.expect(`mutation { qisSaveRole(name: "watcher", features: [CONTINUAL, BOARDS], queries: [` + queries + `]) { name } }`)
	}
	root.expect(`mutation { a: qisSaveQuery(name: "base", sql: "SELECT id, note FROM south.frog") { name } b: qisSaveQuery(name: "notes", sql: "SELECT note FROM base") { name } }`)
	grant(`"notes"`)
	ann.save(`storedQuery: "notes", trigger: "1h"`)
	grant(``)
	ann.neverSees("spawn")
	grant(`"notes"`)
	ann.shows("latest", `{"latest":{"notes":[{"note":"spawn"}]}}`)
	root.expect(`mutation { qisSaveQuery(name: "base", sql: "SELECT id, note FROM south.frog WHERE id > 200") { name } }`)
	ann.neverSees("spawn")
}

func TestTheNextTokenSeesOnlyItsOwnRows(t *testing.T) {
	root := newLab(t)
	root.watchers()
	receiver := newReceiver(t)
	first := root.seeing("ann")
	first.save(sightings + root.hookTo(receiver))
	first.expect(`mutation { qisRunInBackground(graphql: "{ north_frog { species } }") { name } }`)
	link := first.share(first.board(rowsPanel))
	root.pass(time.Second)
	receiver.got(t, 1)

	second := root.seeing("bob")
	second.shows("withheld", `{"withheld":"the results were read with rights that this login does not have"}`)
	second.neverSees(annsValue)
	second.expect(`{ qis { boards { shared token } } }`, `{"shared":true,"token":null}`)
	root.pass(0)
	second.shows("latest", `{"latest":{"north_frog":[{"id":2,"species":"wood","seen_by":"bob","note":"calling"}]}}`)
	second.neverSees(annsValue)

	// The earlier token neither sees the new rows nor takes the query back, and what was set up with it gets none of them.
	first.neverSees(bobsValue)
	root.pass(time.Minute)
	root.guest(link).expect(sharedRows(link), `[{"sheet":null}]`)
	receiver.got(t)
	second.expect(`mutation { qisResumeContinualQuery(name: "q") { latest } }`, bobsValue)
	root.pass(0)
	receiver.got(t, 2)
}

func TestNoMutationOrOtherRoleGivesResultsAway(t *testing.T) {
	root := newLab(t)
	root.watchers()
	root.expect(`mutation { qisSaveRole(name: "counter", features: [CONTINUAL, BOARDS], tables: [{table: "north.frog", columns: ["id"]}]) { name } }`)
	root.seeing("ann").save(sightings)
	root.token("cy", "counter", nil).neverSees(annsValue)
	for _, mutation := range []string{
		`qisPauseContinualQuery(name: "q")`, `qisRunContinualQuery(name: "q")`, `qisCancelContinualQuery(name: "q")`,
		`qisResumeContinualQuery(name: "q")`, `qisSaveContinualQuery(name: "q", ` + sightings + `)`,
	} {
		got := root.seeing("bob").ask(`mutation { ` + mutation + findings + ` }`)
		if strings.Contains(got, annsValue) || !strings.Contains(got, `"withheld":"`) {
			t.Errorf("%s gives %s", mutation, got)
		}
	}
}

func TestWebhooksAndLinksStopWithTheirToken(t *testing.T) {
	for _, remembered := range []time.Duration{0, 48 * time.Hour} {
		root := newLab(t)
		root.remembered.Store(int64(remembered))
		root.watchers()
		receiver := newReceiver(t)
		cy := root.seeing("ann")
		cy.save(sightings + `, notify: {when: EACH_RUN}` + root.hookTo(receiver))
		id := cy.board(rowsPanel)
		link := cy.share(id)
		root.pass(remembered + 23*time.Hour)
		receiver.got(t, 1, 2)
		next := root.guest(link).subscribe(fmt.Sprintf(`subscription { qisSharedBoard(token: %q) { title } }`, link))
		root.hears(next, "Frogs")

		root.pass(time.Hour)
		root.hears(next, "")
		cy = root.seeing("ann")
		cy.shows("runs", `{"runs":3}`)
		cy.expect(`{ qis { continualQueries { webhook { error } } } }`, "the token of jwt:cy expired")
		root.pass(time.Minute)
		receiver.got(t)
		if root.guest(link) != nil {
			t.Error("a link outlives its token")
		}

		cy.expect(`mutation { qisResumeContinualQuery(name: "q") { name } }`)
		root.pass(0)
		receiver.got(t, 3)
		root.guest(cy.share(id)).expect(sharedRows(link), annsValue)
	}
}
