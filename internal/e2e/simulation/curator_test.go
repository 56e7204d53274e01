//go:build linux

package simulation

import (
	"fmt"
	"slices"
	"strings"
)

func (e *episode) capture() {
	e.start()
	e.note("-- qisCapture")
	got := e.ask(admin, `mutation { s: qisCapture(source: "s") { version } x: qisCapture(source: "x") { version } }`)
	if got.failed() {
		e.fault(broken, "a capture gave %s", got.summary())
	}
	e.reportFaults()
}

// decide sends one of the curator's mutations, which must succeed.
func (e *episode) decide(format string, args ...any) {
	call := fmt.Sprintf(format, args...)
	e.note("-- %s", call)
	got := e.ask(admin, "mutation { "+call+" { version } }")
	if got.failed() {
		e.fault(broken, "%s gave %s", call, got.summary())
	}
	e.reportFaults()
	if strings.HasPrefix(call, "qisUndoDecision") {
		e.count(undone)
	} else {
		e.count(decided)
	}
}

// sourcesOf lists the sources in which clients read a field.
func sourcesOf(f *field) []string {
	if f.subject.name == "doc" && slices.Contains(outsider.fieldsOf(f.subject), f) {
		return []string{"s", "x"}
	}
	return []string{"s"}
}

// confirmRename is needed where the source cannot prove one. At times the curator takes it back, and confirms it again.
func (e *episode) confirmRename(sources []string, from, to string) {
	for _, source := range sources {
		e.decide("qisConfirmRename(source: %q, from: %q, to: %q)", source, from, to)
		if chance(e.curator, 20) {
			e.decide("qisUndoDecision(source: %q, element: %q)", source, from)
			e.decide("qisConfirmRename(source: %q, from: %q, to: %q)", source, from, to)
		}
	}
}

// pendingChange returns the kind of change that waits for a decision about a field, and the expression proposed for it.
func (e *episode) pendingChange(f *field) (kind, element, expression string) {
	got := e.ask(admin, `{ qis { source(name: "s") { pendingChanges { kind element proposedSql } } } }`)
	if got.failed() {
		e.fault(broken, "the list of pending changes gave %s", got.summary())
	}
	e.reportFaults()
	api, _ := got.Data["qis"].(map[string]any)
	source, _ := api["source"].(map[string]any)
	changes, _ := source["pendingChanges"].([]any)
	for _, listed := range changes {
		change, _ := listed.(map[string]any)
		if change["element"] == f.subject.accepted+"."+f.presentName() {
			kind, _ = change["kind"].(string)
			element, _ = change["element"].(string)
			expression, _ = change["proposedSql"].(string)
			break
		}
	}
	return kind, element, expression
}

// curate counts what qis made of the last migration's changes of meaning, and decides some of them.
func (e *episode) curate() {
	for _, f := range e.harmed {
		e.count(meaningChanged)
		kind, element, expression := e.pendingChange(f)
		switch kind {
		case "MEANING_CHANGED":
			e.count(found)
		case "MEANING_UNCONFIRMED":
			e.count(unconfirmed)
		default:
			continue
		}
		// To accept a change to the documents would be to grant what is hidden.
		if f.subject.name != "doc" {
			e.curateField(f, element, expression)
		}
	}
}

func (e *episode) curateField(f *field, element, expression string) {
	if expression != "" {
		e.restore(f, element, expression)
		if chance(e.curator, 50) {
			return
		}
		e.undo(f, element, f.meaning)
	}
	if chance(e.curator, 50) {
		return
	}
	before := f.meaning
	e.decide("qisAcceptChange(source: \"s\", element: %q)", element)
	f.meaning = f.subject.holder.named(f.presentName()).meaning
	f.decided = true
	clear(e.truths)
	e.traffic()
	if chance(e.curator, 30) {
		e.undo(f, element, before)
	}
}

// restore takes qis's proposal, after which the field must be right again.
func (e *episode) restore(f *field, element, expression string) {
	e.count(proposed)
	e.decide("qisRestoreField(source: \"s\", element: %q, sql: %q)", element, expression)
	f.decided = true
	verdict, _ := e.checkRead(listing(admin, f.subject, []*field{f.subject.anchor(), f}))
	if verdict == right {
		e.count(proposedRight)
	}
	e.traffic()
}

func (e *episode) undo(f *field, element string, before meaning) {
	e.decide("qisUndoDecision(source: \"s\", element: %q)", element)
	f.meaning = before
	f.decided = false
	clear(e.truths)
	e.traffic()
}
