package continual_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"qis/internal/engine/access"
	"qis/internal/service/auth"
)

// These test package boards through the API. They are here for the lab, whose clock runs the queries behind a board.

const sightings = `graphql: "{ north_frog { id species seen_by note } }", trigger: "1h"`

func (l *lab) pick(request, member string) string {
	l.t.Helper()
	got := l.ask(request)
	found := regexp.MustCompile(`"` + member + `":"(\w+)"`).FindStringSubmatch(got)
	if found == nil {
		l.t.Fatalf("%s\n got: %s", request, got)
	}
	return found[1]
}

func (l *lab) board(panels string) (id string) {
	l.t.Helper()
	return l.pick(`mutation { qisSaveBoard(title: "Frogs", panels: [`+panels+`]) { id } }`, "id")
}

// guest is the lab for the holder of a link, or nil if that logs nobody in.
func (l *lab) guest(token string) *lab {
	caller, err := l.logins.Login(context.Background(), auth.Credentials{}.With(http.Header{"Authorization": {"Bearer " + token}}))
	if err != nil {
		return nil
	}
	other := *l
	other.ctx = access.With(l.t.Context(), caller)
	return &other
}

func TestWhatPanelsShow(t *testing.T) {
	l := newLab(t)
	l.addFrogs(2)
	l.save(sightings)
	const others = `{name: "all", kind: FIGURE, query: "q", summary: COUNT},
		{name: "woods", kind: TABLE, query: "q", columns: ["id"], filters: [{column: "species", test: IS, value: "wood"}]},
		{name: "wood", kind: FIGURE, from: "woods", summary: COUNT}`
	for panel, want := range map[string]string{
		`kind: SCATTER, query: "q", x: "id", y: "id", split: "species", filters: [{column: "id", test: BELOW, value: "2"}]`: `[{"id":1,"species":"green","id_2":1}]`,

		`kind: BAR, query: "q", x: "species", summary: COUNT`:                                                  `[{"species":"green","count":1},{"species":"wood","count":3}]`,
		`kind: LINE, query: "q", x: "species", split: "species", y: "id", summary: MAXIMUM`:                    `[{"species":"green","maximum_id":1},{"species":"wood","maximum_id":4}]`,
		`kind: FIGURE, from: "woods", y: "id", summary: SUM`:                                                   `[{"sum_id":"9"}]`,
		`kind: FIGURE, formula: "round(100 * Wood / \"all\" / 2, 1)"`:                                          `[{"value":"37.5"}]`,
		`kind: FIGURE, formula: "round(1/2 * (wood + \"all\"), 1) /* a / b */"`:                                `[{"value":"3.5"}]`,
		`kind: FIGURE, formula: "'1/2'"`:                                                                       `[{"value":"1/2"}]`,
		`kind: FIGURE, formula: "CASE WHEN wood > 2 THEN 'p woods' END"`:                                       `[{"value":"p woods"}]`,
		`kind: FIGURE, query: "q", summary: COUNT, filters: [{column: "seen_by", test: IS_NOT, value: "ann"}]`: `[{"count":3}]`,
		`kind: FIGURE, query: "q", y: "id", filters: [{column: "note", test: CONTAINS, value: "CALL"}]`:        `[{"id":2}]`,
		`kind: FIGURE, query: "q", summary: COUNT, filters: [{column: "note", test: EMPTY}]`:                   `[{"count":2}]`,
		`kind: TABLE, query: "q", filters: [{column: "note", test: IS, value: "x' OR 'a' = 'a"}]`:              `[]`,
	} {
		l.expect(`{ qis { previewBoard(panels: [`+others+`, {name: "p", `+panel+`}]) { error sheet { rows } } } }`, `{"error":null,"sheet":{"rows":`+want+`}}]`)
	}
	for panel, want := range map[string]string{
		`kind: TABLE`:                                                                "give one of",
		`kind: TABLE, query: "nope"`:                                                 "no continual query named nope",
		`kind: TABLE, query: "q", field: "toad"`:                                     `q has no field \"toad\"`,
		`kind: TABLE, from: "nope"`:                                                  "which the board does not have",
		`kind: BAR, query: "q", x: "colour", y: "id"`:                                `north_frog has no column \"colour\"`,
		`kind: BAR, query: "q", x: "species"`:                                        "choose the column of its values",
		`kind: FIGURE, query: "q", y: "id"`:                                          "there are 4 rows",
		`kind: FIGURE, query: "q", y: "note", summary: SUM`:                          "sum",
		`kind: FIGURE, formula: "p + 1"`:                                             "p → p",
		`kind: FIGURE, formula: "woods"`:                                             "woods is not one",
		`kind: FIGURE, formula: "wod"`:                                               "wod",
		`kind: FIGURE, formula: "1), (2"`:                                            "one expression",
		`kind: TABLE, query: "q", filters: [{column: "id", test: IS, value: "one"}]`: "one",
	} {
		l.expect(`mutation { qisSaveBoard(title: "B", panels: [`+others+`, {name: "p", `+panel+`}]) { id } }`, "BAD_USER_INPUT", want)
	}
	l.expect(`{ qis { boards { id } } }`, `"boards":[]`)
}

func TestABoardFollowsItsResultsAndSaysWhenTheyAreStale(t *testing.T) {
	l := newLab(t)
	l.save(sightings)
	id := l.board(`{name: "n", kind: FIGURE, query: "q", summary: COUNT}, {name: "twice", kind: FIGURE, formula: "2 * n"}`)
	next := l.subscribe(fmt.Sprintf(`subscription { qisBoard(id: %q) { contents { sheet { rows } warnings error } } }`, id))
	until := func(want string) {
		t.Helper()
		for got := next(); !strings.Contains(got, want); got = next() {
			if !strings.HasPrefix(got, `{"data"`) {
				t.Fatalf("heard %q, and never %s", got, want)
			}
		}
	}
	l.hears(next, `{"value":"4"}`)
	l.addFrogs(1)
	l.pass(time.Hour)
	until(`{"value":"6"}`)
	mend := l.cut("north")
	l.pass(time.Hour)
	until(`[{"value":"6"}]},"warnings":["The last update failed: `)
	mend()

	save := func(arguments string) string {
		return fmt.Sprintf(`mutation { qisSaveBoard(id: %q, %s) { revision } }`, id, arguments)
	}
	l.expect(save(`panels: [{name: "twice", kind: FIGURE, formula: "2 * n"}]`), "BAD_USER_INPUT")
	l.expect(`mutation { qisDeleteContinualQuery(name: "q") }`)
	until(`"error":"it reads n, which cannot be shown"`)
	l.expect(save(`title: "Toads", revision: 1`), `"revision":2`)
	l.expect(save(`title: "Newts", revision: 1`), "CONFLICT", "has been changed since")
	l.expect(fmt.Sprintf(`mutation { qisDeleteBoard(id: %q) }`, id))
	for got := next(); got != ""; got = next() {
		if !strings.HasPrefix(got, `{"data"`) {
			t.Fatalf("the stream did not end: %s", got)
		}
	}
}

func TestASharedBoardShowsOnlyItsPanelsUntilRevoked(t *testing.T) {
	root := newLab(t)
	ann, bob := root.watchers()
	ann.save(sightings)
	id := ann.board(`{name: "bars", kind: BAR, query: "q", x: "species", y: "id"}`)
	share, revoke := fmt.Sprintf(`mutation { qisShareBoard(id: %q) { token } }`, id), fmt.Sprintf(`mutation { qisRevokeBoard(id: %q) { shared } }`, id)
	bob.expect(share, "you have no board")
	bob.expect(fmt.Sprintf(`{ qis { boards { id } board(id: %q) { id } } }`, id), `{"boards":[],"board":null}`)
	bob.expect(`{ qis { previewBoard(panels: [{name: "p", kind: TABLE, query: "q"}]) { sheet { rows } } } }`, `[{"sheet":null}]`)

	token := ann.pick(share, "token")
	guest := root.guest(token)
	for _, request := range []string{`{ north_frog { id } }`, `{ qis { boards { id } } }`, `{ qis { continualQueries { latest } } }`} {
		guest.expect(request, "Cannot query field")
	}
	guest.expect(revoke, `"errors"`)
	guest.expect(fmt.Sprintf(`{ qis { sharedBoard(token: %q) { title } } }`, token+"x"), "FORBIDDEN")
	next := guest.subscribe(fmt.Sprintf(`subscription { qisSharedBoard(token: %q) { contents { sheet { rows } warnings } } }`, token))
	guest.hears(next, `[{"sheet":{"rows":[{"species":"green","id":1}]},"warnings":[]}]`)
	ann.expect(`mutation { qisPauseContinualQuery(name: "q") { name } }`)
	guest.hears(next, `"warnings":["Updates are paused."]`)
	ann.expect(revoke, `"shared":false`)
	guest.hears(next, "")

	again := ann.pick(share, "token")
	if root.guest(token) != nil || root.guest(again) == nil {
		t.Error("sharing again must give a new token, and leave the old one dead")
	}
	root.expect(`mutation { qisRevokeKey(name: "ann") }`)
	if root.guest(again) != nil {
		t.Error("a link outlives its owner's key")
	}
}

func TestWhoeverTakesAQuerysNameDoesNotGetOnABoard(t *testing.T) {
	root := newLab(t)
	ann, _ := root.watchers()
	root.save(sightings)
	root.board(`{name: "rows", kind: TABLE, query: "q"}`)
	root.expect(`mutation { qisDeleteContinualQuery(name: "q") }`)
	ann.save(sightings)
	root.expect(`{ qis { boards { contents { sheet { rows } error } } } }`, `"sheet":null,"error":"there is no continual query named q`)
}

func TestAnEditMayNotBreakThePanelsThatReadIt(t *testing.T) {
	l := newLab(t)
	l.save(sightings)
	const (
		figure  = `{name: "n", kind: FIGURE, query: "q", summary: COUNT}`
		table   = `{name: "rows", kind: TABLE, query: "q"}`
		readers = `{name: "twice", kind: FIGURE, formula: "2 * n"}, {name: "top", kind: FIGURE, from: "rows", y: "id", summary: MAXIMUM}`
	)
	id := l.board(figure + table + readers)
	for panels, want := range map[string]string{
		`{name: "n", kind: TABLE, query: "q"}` + table:                                  "twice: a formula reads figures, and n is not one",
		`{name: "n", kind: FIGURE, query: "q", y: "species", summary: MAXIMUM}` + table: "twice: ",
		figure + `{name: "rows", kind: TABLE, query: "q", columns: ["note"]}`:           `top: rows has no column \"id\"`,
	} {
		l.expect(fmt.Sprintf(`mutation { qisSaveBoard(id: %q, panels: [%s]) { id } }`, id, panels+readers), "BAD_USER_INPUT", want)
	}
}
