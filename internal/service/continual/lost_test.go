package continual_test

import (
	"strings"
	"testing"
	"time"
)

const lostNote = "has no values, since its source has dropped or changed it"

func TestAConditionOnADroppedColumnFailsAndNamesIt(t *testing.T) {
	const remarks = `graphql: "{ f: north_frog { id remark: note } }", `
	for _, arguments := range []string{
		remarks + `notify: {condition: "remark IS NULL"}`,
		remarks + `end: {condition: "SELECT 1 FROM f WHERE remark IS NULL"}`,
		remarks + `key: ["remark"]`,
		`storedQuery: "remarks", notify: {condition: "count(remark) = 0"}`,
		`graphql: "{ remarks { remark } }", notify: {condition: "count(remark) = 0"}`,
		`graphql: "{ north_frog_connection { edges { node { remark: note } } } }", notify: {condition: "remark IS NULL"}`,
		`graphql: "{ north_frog_aggregate { aggregate { last: max { remark: note } } } }", notify: {condition: "last_remark IS NULL"}`,
	} {
		l := newLab(t)
		l.expect(`mutation { qisSaveQuery(name: "remarks", sql: "SELECT id, upper(note) AS remark FROM north.frog") { name } }`)
		l.save(arguments + `, trigger: "1h"`)
		l.exec("north", `ALTER TABLE frog DROP COLUMN note`)
		l.pass(time.Hour)
		const standing = `{ qis { continualQueries { state status history(limit: 1) { errors { code message } } notifications { kind } } } }`
		l.expect(standing, `"state":"WAITING","status":"BROKEN"`, "QUERY_OBSOLETE", "remark of ", lostNote, `{"kind":"FAILED"}]`)
		if strings.Contains(arguments, "notify") && strings.Contains(l.ask(standing), "RESULT") {
			t.Errorf("%s: a false alarm was raised", arguments)
		}
	}
}

func TestAConditionOnTheOtherColumnsGoesOn(t *testing.T) {
	l := newLab(t)
	l.save(sightings + `, notify: {condition: "SELECT * FROM result WHERE seen_by IS NULL"}`)
	l.exec("north", `ALTER TABLE frog DROP COLUMN note`)
	l.addFrogs(1)
	l.pass(time.Hour)
	l.news(0, "q meets its condition, and has 3 rows: 1 added, 0 changed, 0 removed.")
}

func TestAPanelWorksNothingOutFromADroppedColumn(t *testing.T) {
	l := newLab(t)
	l.save(sightings)
	l.exec("north", `ALTER TABLE frog DROP COLUMN note`)
	l.pass(time.Hour)
	preview := func(panel string) string {
		return `{ qis { previewBoard(panels: [{name: "t", kind: TABLE, query: "q", columns: ["id", "note"]}, {name: "p", ` + panel + `}]) { error } } }`
	}
	for _, panel := range []string{
		`kind: FIGURE, query: "q", summary: COUNT, filters: [{column: "note", test: IS, value: "calling"}]`,
		`kind: FIGURE, query: "q", summary: COUNT, y: "note"`,
		`kind: BAR, query: "q", summary: COUNT, x: "species", split: "note"`,
		`kind: TABLE, from: "t", filters: [{column: "note", test: EMPTY}]`,
	} {
		l.expect(preview(panel), `[{"error":null},{"error":"the column note of `, lostNote)
	}
	l.expect(preview(`kind: FIGURE, from: "t", y: "id", summary: SUM`), `[{"error":null},{"error":null}]`)
}

func TestABoardSaysAtOnceThatItsQueryIsBroken(t *testing.T) {
	l := newLab(t)
	l.save(`graphql: "{ north_frog(where: {note: {_eq: \"calling\"}}) { id } }", trigger: "1h"`)
	id := l.board(`{name: "n", kind: FIGURE, query: "q", summary: COUNT}`)
	next := l.subscribe(`subscription { qisBoard(id: "` + id + `") { contents { warnings } } }`)
	l.hears(next, `"warnings":[]`)
	l.exec("north", `ALTER TABLE frog DROP COLUMN note`)
	l.gateway.CatchUp(l.ctx)
	l.hears(next, `The query is broken, so the next update will fail: column frog.note was removed`)
}
