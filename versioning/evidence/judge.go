package evidence

import (
	"math"
	"slices"
	"time"

	"qis/catalog"
)

// Question asks whether a column means what a column of the sample did. The rest is what its definition suggests.
type Question struct {
	Was, Now string
	// Altered says that its type changed in any way. Suspect says that it was retyped by more than a widening, or replaced, or moved.
	Altered, Suspect bool
	// MayBeNew says that the source cannot prove it to be the same column. Last says that it is where a new one would be.
	MayBeNew, Last bool
	// Reshaped says that the table has other columns or types, and was not just filled again.
	Reshaped bool
	// IsFile says that new values come with each new version.
	IsFile bool
	// Explained asks only for a change that a conversion or a swap explains.
	Explained bool
}

// Verdict is what rows say of a column.
type Verdict uint8

// The verdicts.
const (
	Unknown Verdict = iota
	Same
	Changed
)

// Finding answers a Question.
type Finding struct {
	Verdict Verdict
	// Sampled is when the sample behind it was taken.
	Sampled time.Time
	// Evidence ends a sentence that starts "its values".
	Evidence string
	// Restore writes SQL that gives the old values, given a way to write a present column's name. It may be nil.
	Restore func(quote func(string) string) string
	// From is the sampled column whose values it has now, and To the present one that has its old values. Each may be empty.
	From, To string
	// Converted says that the values are its own, in another form.
	Converted bool
	// Replaced says that it looks like a new column, or that a file's cells are read another way.
	Replaced bool
	// Exact marks a verdict of Same that hardly a row goes against.
	// Weak marks one that rests on a single value, which any default could have given.
	Exact, Weak bool
}

// Judge says what the rows show of a column.
func (c *Comparison) Judge(q Question) Finding {
	finding := c.judge(q)
	finding.Sampled = c.sample.Taken
	return finding
}

func (c *Comparison) judge(q Question) Finding {
	p := c.pairs(q.Was, q.Now)
	if p == nil || len(p.rows) == 0 {
		return Finding{Replaced: p != nil && p.reread()}
	}
	n := p.count()
	if p.reread() {
		return p.judgeReread()
	}
	if n.all < len(p.rows) {
		if converted := p.conversion(q.Altered || q.Suspect); converted != nil {
			restore := func(quote func(string) string) string {
				return converted.restore(quote(q.Now), p.was.Type, p.now.def.Type)
			}
			return Finding{Verdict: Changed, Evidence: converted.describe, Restore: restore, Converted: true}
		}
		if swapped, found := p.judgeSwap(q, n); found {
			return swapped
		}
	}
	switch {
	case n.equal > 0 && n.near+n.other+n.emptied == 0:
		onlyRow := c.today.Whole && len(c.today.Values) == 1
		return Finding{Verdict: Same, Exact: true, Weak: p.variety() == 1 && !onlyRow}
	case n.equal > 4*n.emptied && p.agreesBeyondChance() && (!q.Suspect || !p.recodes()):
		return Finding{Verdict: Same, Exact: n.equal >= 4*(n.near+n.other) && n.equal >= 16*n.emptied}
	case p.wasCopied(), p.keptCounting():
		return Finding{Verdict: Same}
	case q.Explained || c.byPlace:
		return Finding{}
	}
	return p.judgeOtherValues(q, n)
}

// judgeSwap looks for the column's new values in another column of the sample, and for its old ones in another of today.
func (p *pairs) judgeSwap(q Question, own counts) (_ Finding, found bool) {
	f := Finding{Verdict: Changed, From: p.donor(q, own), To: p.recipient(q, own)}
	switch {
	case f.From == "" && f.To == "":
		return Finding{}, false
	case !q.Suspect && !q.Reshaped && (f.From == "" || f.To == ""):
		return Finding{}, false // values that move one way are data, as today's become yesterday's
	case !q.Suspect && !q.MayBeNew && f.To == "" && own.comparable()+own.emptied == 0:
		return Finding{}, false // a backfill of an empty column
	case own.equal > 0 && own.near+own.other+own.emptied == 0:
		return Finding{Verdict: Same, From: f.From}, true // a copy in which the nulls were filled
	case 5*own.equal >= 4*own.comparable() && own.equal > own.emptied:
		return Finding{From: f.From, Replaced: true}, true // a copy that has strayed
	case f.To != "":
		f.Evidence = "are now in column " + catalog.QuoteName(f.To)
		f.Restore = func(quote func(string) string) string { return quote(f.To) }
	default:
		f.Evidence = "are those that column " + catalog.QuoteName(f.From) + " had"
	}
	return f, true
}

// donor is the column of the sample that has given up its values to this one, if any has.
func (p *pairs) donor(q Question, own counts) (name string) {
	best := own.all
	for _, other := range p.sample.Columns {
		crossed := p.pairs(other.Name, q.Now)
		n := crossed.count()
		kept := p.successor(other.Name)
		if other.Name == q.Was || n.all <= best || !crossed.holds(n, own, q.Suspect || kept == nil && q.MayBeNew && !p.moving()) {
			continue
		}
		if kept == nil || kept == p.now || q.Suspect || p.pairs(other.Name, kept.def.Name).count().all < n.all {
			name = other.Name
			best = n.all
		}
	}
	return name
}

// recipient is the column of today that has this one's old values, and did not have them before.
func (p *pairs) recipient(q Question, own counts) (name string) {
	if 2*own.equal > own.comparable()+own.emptied {
		return ""
	}
	best := own.all
	for _, other := range p.columns {
		crossed := p.pairs(q.Was, other.def.Name)
		n := crossed.count()
		before := p.pairs(other.def.Name, other.def.Name)
		if other == p.now || n.all <= best || !crossed.holds(n, own, q.Suspect || before == nil && q.MayBeNew && !p.moving()) {
			continue
		}
		if before == nil || before.count().all < n.all {
			name = other.def.Name
			best = n.all
		}
	}
	return name
}

// holds reports whether two different columns agree too well for chance.
// With grounds for suspicion, such as that one of them has just come or gone, a single row is enough.
func (p *pairs) holds(n, own counts, suspected bool) bool {
	many := n.equal >= own.equal+3 && p.variety() >= 3 && p.agreesBeyondChance() && 2*n.equal >= n.comparable()
	nearlyAll := n.equal > 0 && 10*n.all >= 9*len(p.rows)
	return many || nearlyAll && (suspected || n.all >= own.all+2 && p.variety() > 1)
}

// wasCopied reports whether the sample had an exact copy of a counter, which has since gone: it has taken the counter's name.
func (p *pairs) wasCopied() bool {
	if !p.moving() || p.variety() < 2 || p.flattened() {
		return false
	}
	return slices.ContainsFunc(p.sample.Columns, func(other Column) bool {
		kept := p.successor(other.Name)
		return other.Name != p.was.Name && (kept == nil || kept == p.now) && slices.Equal(other.Cells, p.was.Cells)
	})
}

// keptCounting reports whether a counter is still about where it was in nearly every row, and those differ too widely for chance.
func (p *pairs) keptCounting() bool {
	const minMagnitudes = 4
	magnitudes := map[string]bool{}
	rows := 0
	for _, row := range p.rows {
		if row.value.family == isNumber && !p.blank(row.then) && row.then.near(row.now) {
			magnitudes[row.value.rough()] = true
			rows++
		}
	}
	return p.moving() && len(magnitudes) >= minMagnitudes && 5*rows >= 4*p.count().comparable()
}

// judgeOtherValues weighs values that differ with no pattern. They count only if they would otherwise have held still.
func (p *pairs) judgeOtherValues(q Question, n counts) Finding {
	const minRows = 3
	still := !p.moving() && p.today.At.Sub(p.sample.Taken) < Day
	if (q.MayBeNew || q.Suspect) && p.flattened() {
		likely := q.Suspect || q.Altered || q.Last && p.sameRowsBeside(p.was.Name)
		switch {
		case n.emptied >= minRows || likely && n.emptied > 0:
			return Finding{Replaced: true}
		case n.other >= minRows && still && q.Reshaped && !q.IsFile, n.other > 0 && likely:
			return Finding{Verdict: Changed, Evidence: "differed, and are now all the same"}
		case n.other >= minRows && still && !q.IsFile && p.SameRows(): // a rebuild has left it to its default
			return Finding{Replaced: true}
		}
	}
	counter := p.was.Type.Numeric() || p.was.Type.Is(catalog.Date, catalog.Time, catalog.LocalDateTime, catalog.DateTime)
	switch {
	case !still || n.other == 0 || 10*n.other < 8*n.comparable():
		return Finding{}
	case counter && 2*p.stepped() > n.other && (!q.Suspect || !p.was.Watched):
		return Finding{}
	case !q.Suspect && (n.other < minRows || !q.Reshaped || q.IsFile || counter && !p.was.Watched || !q.Altered && !p.SameRows()):
		return Finding{}
	}
	return Finding{Verdict: Changed, Evidence: "had held still, and now differ in nearly every row"}
}

// reread reports whether a file's cells are read by another convention than before.
func (p *pairs) reread() bool {
	now := p.today.Table.Conventions[p.now.def.Name]
	return now != "" && p.was.Convention != "" && now != p.was.Convention
}

// judgeReread tells a file that was saved by another convention, whose values are the same,
// from one in which cells that nobody touched have come to mean something else.
func (p *pairs) judgeReread() Finding {
	f := Finding{Replaced: true}
	for _, row := range p.rows {
		for _, reading := range otherReadings(row.value) {
			if row.then != row.now && p.sample.Salt.hash(reading) == row.then {
				return Finding{Verdict: Changed, Converted: true, Evidence: "are read with " + p.today.Table.Conventions[p.now.def.Name] +
					", and were read with " + p.was.Convention + ", so that cells which did not change give other values"}
			}
		}
		fraction := row.value.family == isNumber && row.value.number != math.Trunc(row.value.number)
		date := row.value.family == isMoment && row.value.moment.Day() != int(row.value.moment.Month())
		if row.then == row.now && (fraction || date) {
			f = Finding{Verdict: Same}
		}
	}
	if p.sample.Whole && len(p.rows) == p.sample.Rows {
		return Finding{Verdict: Same}
	}
	return f
}

// otherReadings lists what a cell's text would give with the other decimal mark, or the other order of day and month.
func otherReadings(v value) []value {
	const thousand, months = 1000, 12
	switch t := v.moment; {
	case v.family == isNumber:
		return []value{numberValue(v.number * thousand), numberValue(v.number / thousand)}
	case v.family == isMoment && t.Day() <= months:
		swapped := time.Date(t.Year(), time.Month(t.Day()), int(t.Month()), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.UTC)
		return []value{momentValue(swapped)}
	}
	return nil
}
