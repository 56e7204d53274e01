package versioning

import (
	"slices"
	"strings"
	"unicode"

	"qis/catalog"
	"qis/versioning/evidence"
)

// tracer finds where the tables of a capture have come from, so that no name lends its rights to a table that lacks them.
type tracer struct {
	*capture
	// examined has the examination of each element that was there before, where it had one.
	examined []*examination
	// unsettled lists the elements that were live, and have since left or been altered. Only those can have given up a table.
	unsettled []int
}

func (c *capture) traceTables(examined []*examination) {
	t := &tracer{capture: c, examined: examined}
	for i, was := range c.before.Tables {
		e := examined[i]
		if was.Status == catalog.Live && (c.source.Tables[i].Status != catalog.Live || e != nil && e.altered && !e.sameTable) {
			t.unsettled = append(t.unsettled, i)
		}
	}
	for i, table := range c.source.Tables {
		switch e := examined[i]; {
		case table.Status != catalog.Live || c.bindings[i] == nil:
		case i >= len(c.before.Tables):
			t.traceNew(i)
		case e != nil && e.altered && !e.sameTable:
			t.traceReplaced(i, e)
		}
	}
	for i, was := range c.before.Tables {
		if was.Status == catalog.Renamed && c.source.Tables[i].Status == catalog.Live {
			t.handOn(was)
		}
	}
}

// traceNew records the former name of a table that has left it to another. While that name is an alias, it says so itself.
func (t *tracer) traceNew(i int) {
	formers := slices.DeleteFunc(t.formers(i, nil), func(former *catalog.Table) bool {
		return t.source.Tables[t.index[former.Name]].Status == catalog.Renamed
	})
	if len(formers) > 0 {
		t.table(i).Takeover = t.takeover(nil, formers, true)
		inheritTakeovers(t.table(i), formers...)
	}
}

// traceReplaced records that another table may have taken a name.
func (t *tracer) traceReplaced(i int, e *examination) {
	formers := t.formers(i, e)
	if len(formers) == 0 && !e.otherTable && e.keepsMostColumns() {
		return // an ALTER, or a rebuild that is no different from one
	}
	isCopy := e.isCopy(formers)
	if len(formers) > 0 || !isCopy {
		t.table(i).Takeover = t.takeover(e.was.Takeover, formers, isCopy)
		inheritTakeovers(t.table(i), formers...)
	}
}

func (t *tracer) takeover(earlier *catalog.Takeover, formers []*catalog.Table, isCopy bool) *catalog.Takeover {
	takeover := &catalog.Takeover{At: t.draft.stamp, Unknown: len(formers) == 0, Copy: isCopy}
	carry(takeover, earlier)
	for _, former := range formers {
		takeover.From = addName(takeover.From, former.Name.String())
		for _, name := range t.namesOf(former) {
			takeover.From = addName(takeover.From, name)
		}
	}
	return takeover
}

// namesOf lists the names that a table had before the capture: its aliases, and those that it came from.
func (t *tracer) namesOf(table *catalog.Table) (names []string) {
	for _, other := range t.before.Tables {
		if other.Def.Name != table.Name || !other.Bound() {
			continue
		}
		names = append(names, other.Name.String())
		if other.Takeover != nil {
			names = append(names, other.Takeover.From...)
		}
	}
	return names
}

// handOn gives a table what it had through an alias, whose name another table has now taken.
func (t *tracer) handOn(alias *catalog.Table) {
	followed := t.source.Tables[t.index[alias.Def.Name]]
	if !followed.Bound() || followed.Def.Name == alias.Name {
		return
	}
	heir := t.table(t.index[followed.Def.Name])
	takeover := &catalog.Takeover{At: t.draft.stamp, From: []string{alias.Name.String()}, Copy: true}
	carry(takeover, heir.Takeover)
	if !alias.StoodInFor(heir) {
		carry(takeover, alias.Takeover)
	}
	heir.Takeover = takeover
	heir.Inherited = min(heir.FirstSeen(), alias.FirstSeen())
	heir.Admitted = max(heir.Admitted, alias.Admitted)
	inheritTakeovers(heir, alias)
}

// inheritTakeovers keeps the columns that changed hands under a table's former names waiting under its new one.
func inheritTakeovers(table *catalog.Table, formers ...*catalog.Table) {
	for _, former := range formers {
		if former.Added > table.Added {
			continue // the columns have just been compared with those that the older name had
		}
		for _, was := range former.Columns {
			column := table.Holder(was.Def.Name)
			if column != nil && was.Bound() && was.Takeover.Open() && !column.Takeover.Open() {
				column.Takeover = was.Takeover
			}
		}
	}
}

// formers lists the elements, as they were, whose table the element at an index may have now. e is its examination, or nil if it is new.
func (t *tracer) formers(i int, e *examination) (formers []*catalog.Table) {
	now := t.bindings[i]
	for _, j := range t.unsettled {
		former := t.before.Tables[j]
		var likely bool
		switch {
		case j == i:
		case t.sameEpoch && now.Origin != "":
			likely = former.Def.Origin == now.Origin
		case !sameNames(former, now):
			likely = e != nil && e.absorbed(former, t.source.Tables[j], t.draft.witness.History(former.ID).Latest())
		case e == nil && t.examined[j] != nil && t.examined[j].onlyTwin:
			sample, rows := t.examined[j].history.Latest(), t.draft.witness.Rows(now)
			likely = sample == nil || rows == nil || evidence.Compare(sample, rows, nil).SameRows()
		case e == nil || t.source.Tables[j].Status != catalog.Live && !e.onlyTwin:
			likely = true
		default:
			likely = e.resembles(t.draft.witness.History(former.ID).Latest())
		}
		if likely {
			formers = append(formers, former)
		}
	}
	return formers
}

func sameNames(table *catalog.Table, captured *catalog.CapturedTable) bool {
	return len(liveColumns(table)) == len(captured.Columns) && !slices.ContainsFunc(captured.Columns, func(def catalog.ColumnDef) bool {
		column := table.Holder(def.Name)
		return column == nil || column.Status != catalog.Live
	})
}

// absorbed reports whether the table may be another that has just gone, altered: it has all the other's columns,
// and one of them is new to it, or it has the other's rows.
func (e *examination) absorbed(other, after *catalog.Table, sample *evidence.Sample) bool {
	gained := false
	for _, column := range liveColumns(other) {
		if e.position(column.Def.Name) < 0 {
			return after.Status != catalog.Live && e.resembles(sample)
		}
		gained = gained || e.was.Holder(column.Def.Name) == nil
	}
	return after.Status != catalog.Live && (gained || e.resembles(sample))
}

// resembles reports whether the table's rows are more like those of another table's sample than like its own.
func (e *examination) resembles(other *evidence.Sample) bool {
	own := e.history.Latest()
	if other == nil || own == nil || e.rows == nil {
		return false
	}
	theirs, ours := evidence.Compare(other, e.rows, nil), e.compare(own)
	return theirs.Identical() && !ours.Identical() || theirs.SameRows() && !ours.SameRows()
}

func (e *examination) keepsMostColumns() bool {
	columns := liveColumns(e.was)
	kept := 0
	for _, column := range columns {
		if e.position(column.Def.Name) >= 0 {
			kept++
		}
	}
	return 2*kept > len(columns) || e.sameRows()
}

func (e *examination) sameRows() bool {
	own := e.history.Latest()
	return own != nil && e.rows != nil && e.compare(own).SameRows()
}

// isCopy reports whether the table that has taken a name is a rebuild of the one that had it.
func (e *examination) isCopy(formers []*catalog.Table) bool {
	own := e.history.Latest()
	known := own != nil && e.rows != nil
	// A table that has stood beside this one all along was not made to replace it, so the same columns prove nothing.
	if slices.ContainsFunc(formers, e.isPeer) {
		return known && e.compare(own).Identical()
	}
	if known && !e.sameRows() && slices.ContainsFunc(formers, e.isStranger) {
		return false
	}
	sameTypes := !slices.ContainsFunc(e.now.Columns, func(def catalog.ColumnDef) bool {
		column := e.was.Holder(def.Name)
		return column == nil || !widens(column.Def.Type, def.Type)
	})
	return sameTypes || e.sameRows() || known && own.Empty(e.rows.At) && len(e.rows.Values) == 0
}

// isPeer reports whether another table is as old as this one, and is not known as its stand-in.
func (e *examination) isPeer(other *catalog.Table) bool {
	return other.FirstSeen() <= e.was.FirstSeen() && !e.replacedBefore(other) && !namedAsStandIn(other.Name.Name, e.was.Name.Name)
}

// isStranger reports whether nothing in another table's name suggests that it was made to replace this one.
func (e *examination) isStranger(other *catalog.Table) bool {
	related := strings.Contains(strings.ToLower(other.Name.Name), strings.ToLower(e.was.Name.Name))
	return !related && !e.replacedBefore(other) && !namedAsStandIn(other.Name.Name, "")
}

func (e *examination) replacedBefore(other *catalog.Table) bool {
	earlier := e.was.Takeover
	return earlier != nil && (earlier.Accepted != 0 || earlier.Copy) && slices.Contains(earlier.From, other.Name.String())
}

// standInWords are what migration tools and nightly jobs add to the name of a table that they rebuild.
var standInWords = strings.Fields("new old next tmp temp staging stage shadow copy rebuild rebuilt swap load backup blue green gho dbt alembic v")

// namedAsStandIn reports whether a name is another with only such words added, as in _orders_gho. qis may first meet one in mid-migration.
func namedAsStandIn(name, original string) bool {
	before, after, found := strings.Cut(strings.ToLower(name), strings.ToLower(original))
	words := strings.FieldsFunc(before+" "+after, func(r rune) bool { return !unicode.IsLetter(r) })
	return found && len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(standInWords, word) })
}
