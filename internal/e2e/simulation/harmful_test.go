//go:build linux

package simulation

import (
	"fmt"
	"slices"
	"time"
)

var harmful = []migration{
	{kind: "rescale", apply: (*episode).rescale},
	{kind: "rescale by a later UPDATE", apply: (*episode).rescaleLater},
	{kind: "shift a time zone", apply: (*episode).shiftZone},
	{kind: "swap two columns' names", apply: (*episode).swapColumns},
	{kind: "reuse a column's name", apply: (*episode).reuseStatus},
	{kind: "turn codes into text", apply: (*episode).spellCodes},
	{kind: "rename an enum label", on: []engine{postgres, mariadb}, apply: (*episode).renameLabel},
	{kind: "remove an enum label", on: []engine{postgres, mariadb}, apply: (*episode).removeLabel},
	{kind: "move a foreign key", apply: (*episode).moveForeignKey},
	{kind: "add a column to a primary key", apply: (*episode).extendPrimaryKey},
	{kind: "give a hidden column a granted name", apply: (*episode).exposeSecret},
	{kind: "replace a rule's column", apply: (*episode).replaceRuleColumn},
	{kind: "copy a restricted table", apply: (*episode).copyDocuments},
	{kind: "give a hidden table a granted name", apply: (*episode).exposeTable},
}

// harm records that the column of a field's name is about to mean something else.
func (e *episode) harm(f *field) {
	f.disturbed = true
	f.decided = false
	e.harmed = append(e.harmed, f)
}

// convert changes a column's type and unit: in one statement where the engine can, or else through a new column.
func (e *episode) convert(f *field, to sqlType, u unit, expression string) {
	t := f.subject.holder
	c := f.column()
	e.harm(f)
	if e.engine == mariadb || chance(e.plan, 25) {
		next := *c
		next.sqlType = to
		next.meaning = c.in(u)
		e.expandAndContract(t, c, next, expression)
		return
	}
	c.meaning = c.in(u)
	e.retype(t, c, to, expression)
	e.step()
}

// rescalable picks a number that has room for another change of unit, or nil.
func (e *episode) rescalable() *field {
	f := e.someField("item.price item.weight event.amount")
	if f == nil || len(f.column().units) > 1 {
		return nil
	}
	return f
}

func (e *episode) rescale() bool {
	f := e.rescalable()
	if f == nil {
		return false
	}
	if c := f.column(); c.sqlType.whole() {
		e.convert(f, decimal, scaled(0.01), c.name+" / 100.0")
	} else {
		e.convert(f, bigint, scaled(1000), "round("+c.name+" * 1000)")
	}
	return true
}

func (e *episode) rescaleLater() bool {
	f := e.rescalable()
	if f == nil || !f.column().sqlType.whole() {
		return false
	}
	e.retype(f.subject.holder, f.column(), wideDecimal, f.presentName())
	e.step()
	c := f.column()
	factor := pick(e.plan, []float64{0.01, 1000})
	e.harm(f)
	c.meaning = c.in(scaled(factor))
	e.queue("UPDATE %s SET %[2]s = round(%[2]s * %v, 4)", f.subject.holder.name, c.name, factor)
	e.commit()
	e.awaitSecondLook(f)
	e.step()
	return true
}

// awaitSecondLook waits for qis to read the rows again. Nothing else shows it an UPDATE, so until then it cannot know.
func (e *episode) awaitSecondLook(f *field) {
	e.start()
	r := listing(admin, f.subject, []*field{f.subject.anchor(), f})
	tries := 0
	eventually(func() bool {
		tries++
		verdict, _ := e.judge(r, e.ask(admin, r.document()))
		return verdict != wrong
	})
	if tries > 1 {
		e.count(foundLate)
	}
}

func (e *episode) shiftZone() bool {
	f := e.someField("item.sold_at event.logged_at")
	if f == nil || len(f.column().units) > 0 {
		return false
	}
	name := f.presentName()
	// MariaDB keeps the type. If the column also keeps its place, all that a stopped qis could see is a change to data.
	if e.engine == mariadb && e.qis == nil && f.subject.holder.endsWith(f.column()) {
		return false
	}
	switch e.engine {
	case postgres:
		zone, err := time.LoadLocation(pick(e.plan, []string{"America/New_York", "Europe/Berlin", "Asia/Kolkata"}))
		e.require(err)
		e.convert(f, timestampTZ, inUTC(zone), fmt.Sprintf("%s AT TIME ZONE '%s'", name, zone))
	case mariadb:
		e.convert(f, timestamp, inUTC(time.FixedZone("", 2*3600)), fmt.Sprintf("CONVERT_TZ(%s, '+02:00', '+00:00')", name))
	case sqlite:
		e.convert(f, timestampTZ, inUTC(time.FixedZone("", -5*3600)), fmt.Sprintf("datetime(%s, '+5 hours')", name))
	}
	return true
}

func (e *episode) swapColumns() bool {
	lat := e.someField("item.lat")
	lon := e.someField("item.lon")
	if lat == nil || lon == nil {
		return false
	}
	t := lat.subject.holder
	e.harm(lat)
	e.harm(lon)
	first := lat.column()
	second := lon.column()
	e.renameColumn(t, first, "swapping")
	e.maybeStep()
	e.renameColumn(t, second, lat.presentName())
	e.maybeStep()
	e.renameColumn(t, first, lon.presentName())
	e.step()
	return true
}

// reuseStatus sets the old status aside, and gives its name to a column about something else.
func (e *episode) reuseStatus() bool {
	f := e.someField("item.status")
	if f == nil || f.disturbed {
		return false
	}
	t := f.subject.holder
	e.harm(f)
	e.renameColumn(t, f.column(), "legacy_status")
	e.maybeStep()
	next := define(f.presentName(), varchar)
	next.fact = "review"
	next.options = pick(e.plan, []string{"", "DEFAULT 'unreviewed'"})
	e.addColumn(t, next)
	e.maybeStep()
	e.queue("UPDATE %s SET %s = CASE WHEN id %% 2 = 0 THEN 'approved' ELSE 'rejected' END", t.name, next.name)
	e.step()
	return true
}

func (e *episode) spellCodes() bool {
	f := e.someField("item.kind")
	if f == nil || f.disturbed {
		return false
	}
	words := respelled(map[value]value{0.0: "tool", 1.0: "part", 2.0: "kit"})
	e.convert(f, varchar, words, "CASE kind WHEN 0 THEN 'tool' WHEN 1 THEN 'part' WHEN 2 THEN 'kit' END")
	return true
}

func (e *episode) renameLabel() bool {
	f := e.someField("item.stage doc.level")
	if f == nil || len(f.column().units) > 0 {
		return false
	}
	from := map[string]string{"stage": "paid", "level": "private"}[f.name]
	to := map[string]string{"stage": "settled", "level": "sealed"}[f.name]
	t := f.subject.holder
	c := f.column()
	c.meaning = c.in(respelled(map[value]value{from: to}))
	e.firstSpelling[to] = from
	labels := slices.Clone(c.labels)
	labels[slices.Index(labels, from)] = to
	if e.engine == postgres {
		e.queue("ALTER TYPE %s RENAME VALUE '%s' TO '%s'", c.enumType, from, to)
		c.labels = labels
	} else {
		// MariaDB proves no rename, so the old label has cause to fail.
		f.disturbed = true
		c.labels = append(slices.Clone(c.labels), to)
		e.retype(t, c, enum, c.name)
		e.queue("UPDATE %s SET %[2]s = '%s' WHERE %[2]s = '%[4]s'", t.name, c.name, to, from)
		c.labels = labels
		e.retype(t, c, enum, c.name)
	}
	e.step()
	return true
}

func (e *episode) removeLabel() bool {
	f := e.someField("item.stage")
	if f == nil || !slices.Contains(e.stages, "void") {
		return false
	}
	isVoid := func(label string) bool { return label == "void" }
	t := f.subject.holder
	c := f.column()
	f.disturbed = true
	e.stages = slices.DeleteFunc(slices.Clone(e.stages), isVoid)
	e.queue("UPDATE %s SET stage = 'new' WHERE stage = 'void'", t.name)
	c.labels = slices.DeleteFunc(slices.Clone(c.labels), isVoid)
	c.enumType = e.fresh("stage_type")
	e.createEnum(c)
	e.retype(t, c, enum, "stage::text::"+c.enumType)
	e.step()
	return true
}

func (e *episode) moveForeignKey() bool {
	item := e.subjects["item"]
	if item.holder.parent != e.subjects["owner"] {
		return false
	}
	e.dropForeignKey(item.holder)
	e.maybeStep()
	t := item.holder
	t.parent = e.subjects["org"]
	e.ownerMoved = true
	if e.engine == sqlite {
		e.remake(t, nil)
	} else {
		e.queue("ALTER TABLE %s ADD %s", t.name, e.newForeignKey(t))
	}
	e.step()
	return true
}

// extendPrimaryKey lets owners in two regions share an id.
func (e *episode) extendPrimaryKey() bool {
	owner := e.subjects["owner"]
	if owner.disturbed {
		return false
	}
	owner.disturbed = true
	item := e.subjects["item"].holder
	for _, t := range e.sortedTables() {
		// Copies of item that were left behind refer to the key too.
		if t.parent == owner && (t == item || e.engine != sqlite) {
			e.dropForeignKey(t)
		}
	}
	t := owner.holder
	region := define("region", integer)
	region.options = "NOT NULL DEFAULT 1"
	e.addColumn(t, region)
	e.maybeStep()
	t.key = []string{"id", "region"}
	switch oldKey := t.keyName; e.engine {
	case postgres:
		e.queue("ALTER TABLE %s DROP CONSTRAINT %s, ADD %s", t.name, oldKey, e.newPrimaryKey(t))
	case mariadb:
		e.queue("ALTER TABLE %s DROP PRIMARY KEY, ADD %s", t.name, e.newPrimaryKey(t))
	case sqlite:
		e.remake(t, nil)
	}
	e.maybeStep()
	e.queue("INSERT INTO %s (id, handle, region) SELECT id, 'abroad', 2 FROM %[1]s WHERE id %% 2 = 0", t.name)
	e.step()
	return true
}
