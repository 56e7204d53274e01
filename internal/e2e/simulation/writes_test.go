//go:build linux

package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// write is a mutation of one row by an old client.
type write struct {
	as      *role
	subject *subject
	// verb is insert, update or delete.
	verb string
	// anchor is the value of the row's first field.
	anchor value
	set    map[*field]value
}

func (w *write) document() string {
	var members []string
	for f, v := range w.set {
		members = append(members, f.name+": "+graphqlLiteral(v))
	}
	slices.Sort(members)
	set := strings.Join(members, ", ")
	name := w.subject.anchor().name
	arguments := fmt.Sprintf("where: {%s: {_eq: %s}}", name, graphqlLiteral(w.anchor))
	switch w.verb {
	case "insert":
		arguments = fmt.Sprintf("objects: [{%s: %s, %s}]", name, graphqlLiteral(w.anchor), set)
	case "update":
		arguments += ", _set: {" + set + "}"
	}
	return fmt.Sprintf("mutation { done: %s_s_%s(%s) { affected_rows } }", w.verb, w.subject.name, arguments)
}

// newWrite sets those of the fields for which it finds a value that their GraphQL type takes.
func (e *episode) newWrite(as *role, verb string, s *subject, fields []*field) *write {
	id := 1 + e.clients.IntN(s.lastID)
	if verb == "insert" {
		// Far from the ids that the owner's application gives.
		id = 1_000_000 + e.clients.IntN(1_000_000_000)
	}
	w := &write{as: as, subject: s, verb: verb, anchor: e.cell(e.clients, s.holder, s.anchor().fact, id), set: map[*field]value{}}
	for _, f := range fields {
		v := f.encode(e.cell(e.clients, s.holder, f.fact, id))
		if slices.Contains(editable, f.name) && f.fits(v) {
			w.set[f] = v
		}
	}
	return w
}

func (e *episode) checkRandomWrite() {
	s := e.subjects[pick(e.clients, []string{"item", "item", "event", "doc"})]
	as := pick(e.clients, []*role{admin, clerk})
	fields := []*field{pick(e.clients, s.fields), pick(e.clients, s.fields)}
	if len(e.harmed) > 0 && chance(e.clients, 50) {
		fields = []*field{pick(e.clients, e.harmed)}
		s = fields[0].subject
	}
	verb := pick(e.clients, []string{"insert", "insert", "update", "update", "update", "delete"})
	switch s.name {
	case "event":
		as = admin
	case "doc":
		fields = s.some("title")
		verb = strings.Replace(verb, "insert", "update", 1)
	}
	if verb == "delete" {
		fields = nil
	}
	if w := e.newWrite(as, verb, s, fields); verb == "delete" || len(w.set) > 0 {
		e.checkWrite(w)
	}
}

// checkWrite sends a write, and compares the table before and after it.
func (e *episode) checkWrite(w *write) *response {
	target := e.tables[w.subject.accepted]
	before := e.stored(target)
	got := e.ask(w.as, w.document())
	after := e.stored(target)
	if *showRows {
		e.note("  -- %s: %s", w.as.name, w.document())
	}
	verdict, reason := judgeWrite(w, got, target, before, after)
	if verdict == misplaced {
		e.fault(misplaced, "%s sent %s\n  and got %s\n  %s", w.as.name, w.document(), got.summary(), reason)
	} else {
		e.count(verdict)
	}
	delete(e.truths, w.subject)
	if e.triggers != nil {
		e.runTriggers()
	}
	return got
}

// stored returns a table's rows by their first column.
func (e *episode) stored(t *table) map[value]row {
	if t == nil {
		return nil
	}
	rows, err := e.read(t)
	e.require(err)
	byAnchor := map[value]row{}
	for _, r := range rows {
		byAnchor[r[t.columns[0].name]] = r
	}
	return byAnchor
}

func sameRows(a, b map[value]row) bool {
	return maps.EqualFunc(a, b, maps.Equal)
}

func judgeWrite(w *write, got *response, target *table, before, after map[value]row) (outcome, string) {
	switch {
	case got.failed() && sameRows(before, after):
		return writeRefused, ""
	case got.failed():
		return misplaced, "it was refused, yet the table changed"
	case target == nil:
		return misplaced, "no table has the name " + w.subject.accepted + ", and no curator has accepted another"
	}
	for f := range w.set {
		if got.hasNotice(f, "MEANING_UNCONFIRMED") {
			return writeDeclared, ""
		}
	}
	want, affected := w.applyTo(target, before)
	if !sameRows(want, after) {
		return misplaced, fmt.Sprintf("in %s the row was %v\n  and is %v\n  but should be %v", target.name, before[w.anchor], after[w.anchor], want[w.anchor])
	}
	if said := flattenRows(got.Data["done"]); len(said) != 1 || said[0]["affected_rows"] != affected {
		return misplaced, fmt.Sprintf("it affected %v rows of %s", affected, target.name)
	}
	return written, ""
}

// applyTo returns the rows as they should be after the write, and how many it affects.
func (w *write) applyTo(t *table, before map[value]row) (map[value]row, float64) {
	rows := maps.Clone(before)
	changed := maps.Clone(before[w.anchor])
	switch {
	case w.verb == "insert":
		changed = row{}
		for _, c := range t.columns {
			changed[c.name] = c.defaultValue()
		}
		changed[t.columns[0].name] = w.anchor
	case changed == nil || !w.as.sees(w.subject, changed):
		return rows, 0
	case w.verb == "delete":
		delete(rows, w.anchor)
		return rows, 1
	}
	for f, v := range w.set {
		if c := t.holding(f.fact); c != nil {
			changed[c.name] = c.encode(f.decode(v))
		} else {
			changed[f.name] = lost{}
		}
	}
	rows[w.anchor] = changed
	return rows, 1
}

func (c *column) defaultValue() value {
	_, literal, ok := strings.Cut(c.options, "DEFAULT ")
	if !ok {
		return nil
	}
	return parseValue(strings.Trim(literal, "'"))
}
