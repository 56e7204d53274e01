package versioning

import (
	"cmp"
	"slices"
	"time"

	"qis/catalog"
	"qis/query/scalar"
	"qis/versioning/evidence"
)

// Witness supplies a capture with evidence of what columns mean. A table is known by the id of its live element.
type Witness interface {
	// Due reports whether a table's rows are worth comparing even if its columns look the same.
	Due(table catalog.ID, now *catalog.CapturedTable) bool
	// Unexplained reports that the source's schema has been changed, though no table shows it.
	// That is all that SQLite tells of a column that was dropped and added again as it was.
	Unexplained() bool
	// History is empty for a table that has never been sampled.
	History(table catalog.ID) evidence.History
	// Rows is nil for a table that cannot be read.
	Rows(now *catalog.CapturedTable) *evidence.Rows
	// Spell writes a column's name as SQL does, for the expression that is proposed.
	Spell(column string) string
}

// Consult has later captures weigh evidence. With none, they take names and types on trust.
func (d *Draft) Consult(witness Witness) { d.witness = witness }

// examination is the work of finding whether one table's columns mean what they did.
type examination struct {
	// was and table are the element before binding and after it, and now is what it stands for.
	was, table *catalog.Table
	now        *catalog.CapturedTable
	// sameTable and otherTable say what the source proves. Neither is set where it cannot tell.
	sameTable, otherTable bool
	// reshaped says that the table has other columns or types, and altered that it has been changed in any way.
	reshaped, altered bool
	// onlyTwin says that the one sign of a change is another table of the same revision, which has come or gone.
	onlyTwin bool
	// isFile says that new values come with each new version, and so are no sign of a migration.
	isFile bool
	// renamed maps the old names of columns to their new ones.
	renamed map[string]string
	// places holds the positions of now's columns, counted from 1.
	places map[string]int

	history     evidence.History
	rows        *evidence.Rows
	comparisons map[*evidence.Sample]*evidence.Comparison
}

// examineTables follows binding. It supersedes each column that has changed meaning, and records each name that has changed hands.
func (c *capture) examineTables() {
	if c.draft.witness == nil || c.source.HoldsViews() || len(c.before.Tables) == 0 {
		return
	}
	examined := make([]*examination, len(c.source.Tables))
	twins := c.revisionsOnTheMove()
	for i := range c.before.Tables {
		e := c.examination(i, twins)
		if e == nil {
			continue
		}
		examined[i] = e
		for j, old := range e.was.Columns {
			c.record(i, j, e, e.examine(old, c.source.Tables[i].Columns[j]))
		}
	}
	c.traceTables(examined)
}

// revisionsOnTheMove holds the revisions of the tables that have come or gone. Two MySQL tables that were made
// alike in one second share theirs, so one of them can take the other's name with no other sign.
func (c *capture) revisionsOnTheMove() map[string]bool {
	revisions := map[string]bool{}
	if c.sameEpoch || c.copied {
		return revisions
	}
	for i, table := range c.source.Tables {
		wasLive := i < len(c.before.Tables) && c.before.Tables[i].Status == catalog.Live
		switch isLive := table.Status == catalog.Live; {
		case isLive && !wasLive && c.bindings[i] != nil:
			revisions[c.bindings[i].Revision] = true
		case wasLive && !isLive:
			if sample := c.draft.witness.History(table.ID).Latest(); sample != nil {
				revisions[sample.Revision] = true
			}
		}
	}
	delete(revisions, "")
	return revisions
}

// examination gathers the evidence about the table at an index. It is nil where nothing calls for any.
func (c *capture) examination(i int, twins map[string]bool) *examination {
	was, now := c.before.Tables[i], c.bindings[i]
	if now == nil || now.IsCalled() || !was.Bound() && now.Name != was.Def.Name {
		return nil // someone has vouched for a late rename
	}
	e := &examination{was: was, table: c.source.Tables[i], now: now, isFile: c.copied}
	provable := c.sameEpoch && was.Bound() && was.Def.Origin != "" && now.Origin != ""
	nameRetaken := was.Status == catalog.Renamed && c.source.Tables[i].Status == catalog.Live
	e.sameTable = provable && was.Def.Origin == now.Origin
	e.otherTable = !e.sameTable && (provable || nameRetaken || !was.Bound() || was.Def.View != now.View)
	e.altered = e.otherTable
	if c.owns(i) {
		e.compareDefinitions()
	}
	sampled := c.before.Tables[c.index[was.Def.Name]].ID
	if !e.altered && !twins[now.Revision] && !c.draft.witness.Due(sampled, now) {
		return nil
	}
	e.history = c.draft.witness.History(sampled)
	e.rows = c.draft.witness.Rows(now)
	if latest := e.history.Latest(); latest != nil && (latest.Revision != now.Revision || c.draft.witness.Unexplained()) {
		e.altered = true
	}
	e.onlyTwin = !e.altered && twins[now.Revision]
	e.altered = e.altered || e.onlyTwin
	return e
}

// compareDefinitions notes how the columns of the element, which is now bound, differ from before.
func (e *examination) compareDefinitions() {
	e.renamed = map[string]string{}
	e.reshaped = len(liveColumns(e.was)) != len(e.now.Columns)
	for j, old := range e.was.Columns {
		if old.Status != catalog.Live {
			continue
		}
		column := e.table.Columns[j]
		if column.Status == catalog.Renamed {
			e.renamed[old.Def.Name] = column.Def.Name
		}
		e.reshaped = e.reshaped || column.Status != catalog.Live || retyped(old.Def, column.Def)
		e.altered = e.altered || column.Position != old.Position || e.sameTable && replaced(old.Def.Origin, column.Def.Origin)
	}
	e.altered = e.altered || e.reshaped
}

func retyped(was, now catalog.ColumnDef) bool {
	return was.Type != now.Type || was.Native != now.Native
}

// widens reports whether a type holds every value of another, as it is.
func widens(was, now catalog.Type) bool {
	wider := map[catalog.Kind][]catalog.Kind{
		catalog.Int:    {catalog.BigInt, catalog.Decimal, catalog.Float},
		catalog.BigInt: {catalog.Decimal},
		catalog.Float:  {catalog.Decimal},
		catalog.Date:   {catalog.LocalDateTime},
	}
	return was == now || was.List == now.List && slices.Contains(wider[was.Kind], now.Kind)
}

// outcome is what is to become of one column element.
type outcome struct {
	evidence.Finding
	// unconfirmed and vindicated set and lift a doubt. takeover says that the name has gone to another column.
	unconfirmed, vindicated, takeover bool
	// rivals are the columns that it may have gone to, where From does not say.
	rivals []string
}

// examine decides about a column, given as it was before binding and as it is after.
func (e *examination) examine(old, column *catalog.Column) outcome {
	switch {
	case old.Superseded() && !column.Bound():
		return outcome{vindicated: e.hasOldValuesAgain(old)}
	case old.Def.Inference == catalog.FromNothing && old.Bound(): // it had no meaning to lose
		return outcome{}
	case !column.Bound(), !old.Bound() && column.Def.Name != old.Def.Name:
		return outcome{}
	}
	o := e.examineChange(old, column)
	if o.Verdict == evidence.Changed {
		return o
	}
	if !o.takeover && e.mayHideLabel(old, column) {
		o.takeover = true
		o.rivals = []string{old.Def.Name} // a takeover by itself denies only the rules that read it
	}
	if late := e.examineRetype(old, column); late.Verdict == evidence.Changed {
		return outcome{Finding: late, takeover: o.takeover || !late.Converted}
	}
	if old.Unconfirmed() && !o.unconfirmed {
		return e.examineDoubt(old, column, o)
	}
	return o
}

// examineChange compares a column with its last sample, if the table has been altered since.
func (e *examination) examineChange(old, column *catalog.Column) outcome {
	if !e.altered {
		return outcome{}
	}
	sample := e.history.Latest()
	returned := !old.Bound()
	if returned {
		sample = e.history.Before(old.Left.Version, old.Def.Name)
	}
	nameRetaken := old.Status == catalog.Renamed && column.Status == catalog.Live && !e.sameTable
	isNew := returned || nameRetaken || e.sameTable && replaced(old.Def.Origin, column.Def.Origin) || e.mayBeRenamedOver(old, column)
	narrowed := !widens(old.Def.Type, column.Def.Type)
	moved := !e.sameTable && !e.otherTable && e.moved(old, column)
	finding := e.judge(sample, old, evidence.Question{
		Now:      column.Def.Name,
		Altered:  retyped(old.Def, column.Def),
		Suspect:  isNew || narrowed || moved,
		MayBeNew: !e.sameTable,
		Last:     !e.reshaped && !e.onlyTwin && !e.isFile && column.Position == len(e.now.Columns)-1,
		Reshaped: e.reshaped,
		IsFile:   e.isFile,
	})
	isNew = isNew || finding.Replaced || finding.From != ""
	isNew = isNew || finding.Weak && e.displaced(old, column)
	wasEmpty := e.rows != nil && sample.Empty(e.rows.At)
	// A type that is inferred turns to text or a list with one odd value, which is a change to data alone.
	outgrown := old.Def.Native == column.Def.Native && (column.Def.Type.Is(catalog.String) || column.Def.Type.List)
	answered := old.Def.Question.Message != "" && column.Def.Question.Message == ""
	o := outcome{Finding: finding, unconfirmed: finding.Verdict == evidence.Unknown && (isNew || narrowed && !outgrown && !answered) && !wasEmpty}
	o.From = cmp.Or(e.provedFormerName(column, old), finding.From)
	switch {
	case finding.Verdict == evidence.Changed:
		o.takeover = !finding.Converted && (isNew || !e.sameTable)
	case finding.Verdict == evidence.Same:
		o.takeover = isNew && finding.Weak && !e.isLater(o.From, old) || finding.From != "" && !e.isLater(finding.From, old)
	case wasEmpty && len(e.rows.Values) == 0:
		o.takeover = o.From != "" && !e.isLater(o.From, old)
	case isNew:
		o.takeover = true
	default:
		o.rivals = e.rivals(sample, old, column, moved)
		o.takeover = len(o.rivals) > 0
		o.unconfirmed = o.unconfirmed || o.takeover && moved && !e.isFile
	}
	return o
}

// mayHideLabel reports whether an enum has become text, while one of its labels was in no sampled row and so may have been respelt.
func (e *examination) mayHideLabel(old, column *catalog.Column) bool {
	return old.Def.Enum != "" && column.Def.Enum == "" && !e.history.Latest().ShowsLabels(old.Def.Name, old.Def.Enum)
}

// examineRetype looks for a rescaling UPDATE that came shortly before a column's retype, or after it.
func (e *examination) examineRetype(old, column *catalog.Column) evidence.Finding {
	if e.rows == nil {
		return evidence.Finding{}
	}
	recent := e.history.Recent(e.rows.At)
	hadOtherType := func(s *evidence.Sample) bool {
		was := s.Column(old.Def.Name)
		// A table that was built and then swapped in was never what the earlier samples of its name show.
		ownSample := e.was.Status != catalog.Renamed || s.Version >= e.was.Left.Version
		return was != nil && ownSample && e.describes(s, old) && (was.Type != column.Def.Type || was.Native != column.Def.Native)
	}
	if !slices.ContainsFunc(recent, hadOtherType) {
		return evidence.Finding{}
	}
	for _, sample := range recent {
		finding := e.judge(sample, old, evidence.Question{Now: column.Def.Name, Explained: true})
		if finding.Verdict == evidence.Changed && finding.Converted {
			return finding
		}
	}
	return evidence.Finding{}
}

// examineDoubt looks again at an unconfirmed column, which a backfill may have filled since.
func (e *examination) examineDoubt(old, column *catalog.Column, sofar outcome) outcome {
	const backfill = time.Hour // after which other values may just be the application's work
	finding := e.judge(e.history.Before(old.Change.At.Version, old.Def.Name), old, evidence.Question{
		Now: column.Def.Name, Altered: true, Suspect: true, Reshaped: true,
		Explained: e.rows != nil && e.rows.At.Sub(old.Change.At.At) > backfill,
	})
	if finding.Verdict == evidence.Changed {
		return outcome{Finding: finding, takeover: sofar.takeover}
	}
	sofar.vindicated = !sofar.takeover && vouches(finding)
	return sofar
}

// hasOldValuesAgain reports whether a change of meaning has been rolled back, or was the first half of a backfill.
func (e *examination) hasOldValuesAgain(old *catalog.Column) bool {
	if old.Status != catalog.Removed || old.Retired != 0 || old.Change.Accepted != 0 || old.Change.Undone {
		return false
	}
	sample := e.history.TakenAt(old.Change.Sampled)
	if sample == nil || e.rows == nil {
		return false
	}
	return vouches(e.compare(sample).Judge(evidence.Question{Was: old.Def.Name, Now: old.Change.Column, Suspect: true, Explained: true}))
}

// vouches is the higher bar for taking a doubt back: a migration that is half done must not pass it.
func vouches(f evidence.Finding) bool { return f.Exact && !f.Weak && f.From == "" }

// judge puts a question about a column to a sample, which may be nil.
func (e *examination) judge(sample *evidence.Sample, old *catalog.Column, q evidence.Question) evidence.Finding {
	if sample == nil || e.rows == nil || !e.describes(sample, old) {
		return evidence.Finding{}
	}
	q.Was = old.Def.Name
	return e.compare(sample).Judge(q)
}

// describes reports whether a sample shows a column in the meaning that its element stands for, and not an earlier one.
func (e *examination) describes(sample *evidence.Sample, old *catalog.Column) bool {
	return sample.Version >= cmp.Or(e.was.Holder(old.Def.Name), old).Added
}

func (e *examination) compare(sample *evidence.Sample) *evidence.Comparison {
	if e.comparisons == nil {
		e.comparisons = map[*evidence.Sample]*evidence.Comparison{}
	}
	if e.comparisons[sample] == nil {
		e.comparisons[sample] = evidence.Compare(sample, e.rowsAsSpelledIn(sample.Version), e.renamed)
	}
	return e.comparisons[sample]
}

// rowsAsSpelledIn gives enum labels the spellings that they had in a catalog version, since a renamed label means the same.
func (e *examination) rowsAsSpelledIn(version int) *evidence.Rows {
	rows := *e.rows
	for _, column := range liveColumns(e.table) {
		renamed := column.RenamedSince(version)
		position := e.position(column.Def.Name)
		if len(renamed) == 0 || position < 0 {
			continue
		}
		rows.Values = slices.Clone(rows.Values)
		for i, row := range rows.Values {
			if then, found := renamed[string(row[position])]; found {
				rows.Values[i] = slices.Clone(row)
				rows.Values[i][position] = scalar.Text(then)
			}
		}
	}
	return &rows
}

// moved reports whether a column that stood where old did has changed places with another that the table still has.
func (e *examination) moved(old, column *catalog.Column) bool {
	return slices.ContainsFunc(e.was.Columns, func(other *catalog.Column) bool {
		now := e.position(other.Def.Name)
		return other.Status == catalog.Live && now >= 0 && now != column.Position && other.Position != old.Position && (other.Position < old.Position) != (now < column.Position)
	})
}

// mayBeRenamedOver reports whether a column has taken on the type of one that has just gone, in a source that cannot prove a rename.
func (e *examination) mayBeRenamedOver(old, column *catalog.Column) bool {
	return !e.sameTable && retyped(old.Def, column.Def) && slices.ContainsFunc(liveColumns(e.was), func(other *catalog.Column) bool {
		return e.position(other.Def.Name) < 0 && !retyped(other.Def, column.Def) && e.moved(old, column)
	})
}

// rivals lists the columns that may have been renamed to this one's name: they had its type and its place, and the
// rows do not rule them out. Where a source cannot prove a rename, that looks the same as if they had been dropped or moved.
func (e *examination) rivals(sample *evidence.Sample, old, column *catalog.Column, moved bool) (names []string) {
	if e.sameTable || e.rows == nil || len(e.rows.Values) == 0 {
		return nil
	}
	for _, other := range e.was.Columns {
		left := moved || e.position(other.Def.Name) < 0
		if other == old || other.Status != catalog.Live || !left || retyped(other.Def, column.Def) || e.moved(other, column) {
			continue
		}
		if sample == nil || !e.compare(sample).RulesOut(other.Def.Name, old.Def.Name, column.Def.Name) {
			names = append(names, other.Def.Name)
		}
	}
	return names
}

// displaced reports whether a column has gone to the end, as an ADD would put it: past others, or leaving its place to a new one of its type.
func (e *examination) displaced(old, column *catalog.Column) bool {
	if e.sameTable || e.otherTable || e.isFile || column.Position != len(e.now.Columns)-1 {
		return false
	}
	if e.moved(old, column) {
		return true
	}
	usurper := e.now.Columns[min(old.Position, column.Position)]
	return e.was.Holder(usurper.Name) == nil && !retyped(old.Def, usurper)
}

// position is that of a column in the table as it is now, or -1.
func (e *examination) position(name string) int {
	if e.places == nil {
		e.places = map[string]int{}
		for i, def := range e.now.Columns {
			e.places[def.Name] = i + 1
		}
	}
	return e.places[name] - 1
}

// provedFormerName is the other name that the source proves a column to have had, if any.
func (e *examination) provedFormerName(column, old *catalog.Column) string {
	for _, other := range liveColumns(e.was) {
		if e.sameTable && other.Def.Origin != "" && other.Def.Origin == column.Def.Origin && other.Def.Name != old.Def.Name {
			return other.Def.Name
		}
	}
	return ""
}

// isLater reports whether a column arrived after another, as a copy that is made to replace it does.
func (e *examination) isLater(name string, than *catalog.Column) bool {
	column := e.was.Holder(name)
	return column != nil && arrival(&column.Element) > than.Added
}

// Reconsider reports whether new rows of a table, whose definition is as the catalog has it, would change what its elements stand for.
func Reconsider(source *catalog.Source, history evidence.History, rows *evidence.Rows) bool {
	latest := history.Latest()
	for _, table := range source.Tables {
		if !table.Bound() || table.Def.Name != rows.Table.Name {
			continue
		}
		e := &examination{was: table, table: table, now: rows.Table, history: history, rows: rows}
		e.sameTable = table.Def.Origin != "" && source.Epoch != ""
		e.altered = latest != nil && latest.Revision != rows.Table.Revision
		for _, column := range table.Columns {
			if o := e.examine(column, column); o.Verdict == evidence.Changed || o.vindicated {
				return true
			}
		}
	}
	return false
}
