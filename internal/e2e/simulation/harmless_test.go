//go:build linux

package simulation

import (
	"fmt"
	"slices"
	"strings"
)

var harmless = []migration{
	{kind: "widen a column", apply: (*episode).widen},
	{kind: "retype with equal values", apply: (*episode).retypeAlike},
	{kind: "add a column", apply: (*episode).addSomeColumn},
	{kind: "drop a column", apply: (*episode).dropSomeColumn},
	{kind: "add or drop an index", apply: (*episode).toggleIndex},
	{kind: "expand and contract (pgroll)", apply: (*episode).backfill},
	{kind: "rename a column", apply: (*episode).renameSomeColumn},
	{kind: "rename a table", apply: (*episode).renameSomeTable},
	{kind: "reuse a table's former name", apply: (*episode).reuseAlias},
	{kind: "swap tables in two steps", apply: (*episode).swapInTwoSteps},
	{kind: "rebuild (nightly)", apply: (*episode).rebuildNightly},
	{kind: "rebuild (dbt)", on: []engine{postgres, mariadb}, apply: (*episode).rebuildAsDBT},
	{kind: "rebuild (Rails)", on: []engine{sqlite}, apply: (*episode).rebuildAsRails},
	{kind: "rebuild (Django)", on: []engine{sqlite}, apply: (*episode).rebuildAsDjango},
	{kind: "rebuild (Alembic)", on: []engine{sqlite}, apply: (*episode).rebuildAsAlembic},
	{kind: "rebuild (gh-ost)", on: []engine{mariadb}, apply: (*episode).rebuildAsGhost},
	{kind: "rebuild (pt-online-schema-change)", on: []engine{mariadb}, apply: (*episode).rebuildAsPercona},
}

var wider = map[sqlType]sqlType{integer: bigint, decimal: wideDecimal, varchar: wideVarchar}

// someSubject picks one that no foreign key refers to.
func (e *episode) someSubject() *subject {
	return e.subjects[pick(e.plan, []string{"item", "item", "item", "doc", "doc", "event", "news"})]
}

// someField picks one of a list such as "item.price event.amount". It is nil if that one is not free to change.
func (e *episode) someField(list string) *field {
	subjectName, name, _ := strings.Cut(pick(e.plan, strings.Fields(list)), ".")
	f := e.subjects[subjectName].field(name)
	if !f.changeable() {
		return nil
	}
	return f
}

// changeable reports whether a field is read from the column of its name, with no change waiting for a curator.
func (f *field) changeable() bool {
	c := f.column()
	return c != nil && c.name == f.presentName() && (!f.disturbed || f.decided)
}

// widenable picks a column that has a wider type, or nil.
func (e *episode) widenable(t *table) *column {
	c := pick(e.plan, t.columns)
	if wider[c.sqlType] == "" || c.name == "owner_id" {
		return nil
	}
	return c
}

func (e *episode) widen() bool {
	t := e.someSubject().holder
	c := e.widenable(t)
	if c == nil {
		return false
	}
	e.retype(t, c, wider[c.sqlType], c.name)
	e.step()
	return true
}

func (e *episode) retypeAlike() bool {
	f := e.someField("item.price item.hits event.amount")
	if f == nil || !f.column().sqlType.whole() {
		return false
	}
	f.retyped = true
	e.retype(f.subject.holder, f.column(), wideDecimal, f.presentName())
	e.step()
	return true
}

func (e *episode) extraColumn() *column {
	c := define(e.fresh("extra"), integer)
	c.options = pick(e.plan, []string{"", "NOT NULL DEFAULT 0", "DEFAULT 7"})
	return c
}

func (e *episode) addSomeColumn() bool {
	t := e.someSubject().holder
	c := e.extraColumn()
	e.addColumn(t, c)
	if chance(e.plan, 50) {
		e.maybeStep()
		e.queue("UPDATE %s SET %s = 3%s", t.name, c.name, e.touching(t))
	}
	e.step()
	return true
}

// dropSomeColumn drops one that clients never knew, or the note, whose field then has cause for a notice.
func (e *episode) dropSomeColumn() bool {
	s := e.someSubject()
	c := pick(e.plan, s.holder.columns)
	if c.fact == "note" {
		s.field("note").disturbed = true
	} else if !strings.HasPrefix(c.fact, "extra") {
		return false
	}
	e.dropColumn(s.holder, c)
	e.step()
	return true
}

func (e *episode) toggleIndex() bool {
	t := e.someSubject().holder
	switch {
	case t.index == "":
		t.index = e.fresh("index")
		e.queue("CREATE INDEX %s ON %s (%s)", t.index, t.name, t.columns[0].name)
	case e.engine == mariadb:
		e.queue("DROP INDEX %s ON %s", t.index, t.name)
		t.index = ""
	default:
		e.queue("DROP INDEX %s", t.index)
		t.index = ""
	}
	e.step()
	return true
}

func (e *episode) backfill() bool {
	f := e.someField("item.name item.price item.weight item.status item.sold_at item.hits event.amount doc.title doc.author news.headline")
	if f == nil {
		return false
	}
	next := *f.column()
	if to, ok := wider[next.sqlType]; ok && chance(e.plan, 50) {
		next.sqlType = to
	}
	unseen := e.qis == nil
	e.expandAndContract(f.subject.holder, f.column(), next, next.name)
	if unseen && f.name == "hits" {
		e.vouchForCounter(f)
	}
	return true
}

// vouchForCounter follows the replacement of a counter while qis was down. Its values have all moved on,
// so they show nothing either way, and qis is right to ask.
func (e *episode) vouchForCounter(f *field) {
	e.capture()
	kind, element, _ := e.pendingChange(f)
	if kind == "MEANING_UNCONFIRMED" {
		e.count(counterDoubted)
		e.decide("qisAcceptChange(source: \"s\", element: %q)", element)
	}
}

// expandAndContract fills a new column beside an old one, keeps it up to date, and then gives it the old one's name.
func (e *episode) expandAndContract(t *table, old *column, next column, expression string) {
	shadow := next
	shadow.name = "_pgroll_new_" + old.name
	shadow.meaning = meaning{fact: shadow.name}
	e.addColumn(t, &shadow)
	e.step()
	fill := fmt.Sprintf("UPDATE %s SET %s = %s", t.name, shadow.name, expression)
	if slices.Contains(t.columnNames(), "id") {
		e.queue("%s%s WHERE id %% 2 = 0", fill, e.touching(t))
		e.maybeStep()
	}
	e.queue("%s%s", fill, e.touching(t))
	e.triggers = []string{fill}
	e.step()
	e.triggers = nil
	e.dropColumn(t, old)
	shadow.meaning = next.meaning
	e.maybeStep()
	e.renameColumn(t, &shadow, old.name)
	e.step()
}

func (e *episode) renameSomeColumn() bool {
	f := e.someField("item.name item.price item.lat item.status item.sold_at event.place event.amount doc.title doc.author")
	if f == nil || f.disturbed {
		return false
	}
	t := f.subject.holder
	from := t.name + "." + f.presentName()
	name := e.fresh(f.name + "_as")
	e.renameColumn(t, f.column(), name)
	f.names = append(f.names, name)
	e.step()
	if e.engine != postgres {
		e.capture()
		e.confirmRename(sourcesOf(f), from, t.name+"."+name)
	}
	return true
}

func (e *episode) renameSomeTable() bool {
	s := e.subjects[pick(e.plan, []string{"item", "doc", "event", "news", "owner"})]
	if s.disturbed {
		return false
	}
	from := s.accepted
	e.renameTable(s.holder, e.fresh(s.name+"_as"))
	e.step()
	e.capture()
	if e.engine == postgres {
		e.decide("qisAcceptChange(source: \"s\", element: %q)", from)
	} else {
		e.confirmRename(sourcesOf(s.anchor()), from, s.holder.name)
	}
	s.accepted = s.holder.name
	return true
}
