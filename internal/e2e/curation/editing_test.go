package curation

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
)

// refuseStale runs a mutation that must fail as a conflict, and make no version.
func refuseStale(c harness.Client, mutation string) {
	c.T.Helper()
	before := c.Catalog(c.T.Context()).Version
	c.Expect("mutation { it: "+mutation+" { __typename } }", `{"it":null}`, "CONFLICT")
	if c.Catalog(c.T.Context()).Version != before {
		c.T.Errorf("%s made a version", mutation)
	}
}

type note struct{ ID, Revision, Text string }

func (n note) String() string { return fmt.Sprintf("noteId: %q, revision: %q", n.ID, n.Revision) }

// notesOf reads the one list of notes that some fields of qis lead to.
func notesOf(c harness.Client, path string) (notes []note) {
	response := c.Ask("{ qis { " + fmt.Sprintf(path, "annotations { id revision text }") + " } }")
	list := regexp.MustCompile(`"annotations":(\[.*?\])`).FindSubmatch(response.Data)[1]
	must(0, json.Unmarshal(list, &notes))
	return notes
}

func TestNotesAreNamedByTheirIDs(t *testing.T) {
	for _, holder := range []struct{ path, add, edit, remove, subject string }{
		{`source(name: "s") { %s }`, "qisAnnotate", "qisEditAnnotation", "qisRemoveAnnotation", `source: "s"`},
		{`source(name: "s") { table(name: "receptor") { %s } }`, "qisAnnotate", "qisEditAnnotation", "qisRemoveAnnotation", `source: "s", element: "receptor"`},
		{`deltas { %s }`, "qisAnnotateDelta", "qisEditDeltaAnnotation", "qisRemoveDeltaAnnotation", `id: 1`},
	} {
		db := harness.NewSQLite(t, curatedTables)
		c := harness.Serve(t, db.Connect("s"))
		c.AlterAndCapture("s", db, `ALTER TABLE receptor DROP COLUMN location`)
		for _, text := range []string{"one", "two", "three"} {
			decide(c, fmt.Sprintf(`%s(%s, note: {text: %q})`, holder.add, holder.subject, text))
		}
		seen := notesOf(c, holder.path)
		edit := func(n note, text string) string {
			return fmt.Sprintf(`%s(%s, %v, note: {text: %q})`, holder.edit, holder.subject, n, text)
		}
		remove := func(n note) string { return fmt.Sprintf(`%s(%s, %v)`, holder.remove, holder.subject, n) }

		decide(c, remove(seen[0]))
		refuseStale(c, remove(seen[0]))
		refuseStale(c, edit(seen[0], "late"))
		decide(c, edit(seen[1], "second"))
		refuseStale(c, edit(seen[1], "late"))
		refuseStale(c, remove(seen[1]))
		refuseDecision(c, fmt.Sprintf(`%s(%s)`, holder.remove, holder.subject), "noteId")
		refuseDecision(c, fmt.Sprintf(`%s(%s, noteId: "x")`, holder.remove, holder.subject), "no note")

		now := notesOf(c, holder.path)
		if len(now) != 2 || now[0].ID != seen[1].ID || now[0].Text != "second" || now[1] != seen[2] {
			t.Errorf("%s: %#v became %#v", holder.subject, seen, now)
		}
	}
}

func TestAnEditedNoteFollowsItsColumnIntoTheSchema(t *testing.T) {
	db := harness.NewSQLite(t, curatedTables)
	c := harness.Serve(t, db.Connect("s"))
	decide(c, `qisAnnotate(source: "s", element: "receptor.name", note: {text: "Draft."})`)
	id := c.Catalog(t.Context()).Source("s").Tables[0].Column("name").Annotations[0].ID()
	c.AlterAndCapture("s", db, `ALTER TABLE receptor RENAME COLUMN name TO label`)
	decide(c, `qisConfirmRename(source: "s", from: "receptor.name", to: "receptor.label")`)
	decide(c, fmt.Sprintf(`qisEditAnnotation(source: "s", element: "receptor.label", noteId: %q, note: {text: "Final."})`, id))
	described := string(c.Ask(`{ __type(name: "s_receptor") { fields(includeDeprecated: true) { description } } }`).Data)
	if strings.Count(described, "Final.") != 2 || strings.Contains(described, "Draft.") {
		t.Error(described)
	}
}

func TestDecisionsBeginFromARevision(t *testing.T) {
	db := harness.NewSQLite(t, curatedTables)
	c := harness.Serve(t, db.Connect("s"))
	c.AlterAndCapture("s", db, splitOfLocation)
	// seen checks what could be undone of the column, and gives the arguments that name it as it is now.
	seen := func(decision string) string {
		t.Helper()
		data := c.Ask(`{ qis { source(name: "s") { table(name: "receptor") { columns { name decision revision } } } } }`).Data
		found := regexp.MustCompile(`"location","decision":"?(\w+)"?,"revision":("\w+")`).FindStringSubmatch(string(data))
		if found[1] != decision {
			t.Errorf("the decision is %s, not %s", found[1], decision)
		}
		return `source: "s", element: "receptor.location", revision: ` + found[2]
	}

	removed := seen("null")
	decide(c, `qisAnnotate(source: "s", element: "receptor.location", note: {text: "A note is no decision."})`)
	decide(c, `qisRestoreField(`+removed+`, sql: "first_band")`)
	refuseStale(c, `qisRestoreField(`+removed+`, sql: "last_band")`)
	refuseStale(c, `qisRetireField(`+removed+`)`)
	refuseStale(c, `qisAcceptChange(`+removed+`)`)
	refuseStale(c, `qisDeprecateField(`+removed+`, reason: "Old.")`)
	refuseStale(c, `qisConfirmRename(`+strings.Replace(removed, "element", "from", 1)+`, to: "receptor.last_band", force: true)`)

	decide(c, `qisRetireField(`+seen("EXPRESSION")+`)`)
	retired := seen("RETIREMENT")
	decide(c, `qisUndoDecision(`+retired+`)`)
	refuseStale(c, `qisUndoDecision(`+retired+`)`)
	decide(c, `qisUndoDecision(`+seen("EXPRESSION")+`)`)
	seen("null")
}
