package evidence

import (
	"math"
	"time"

	"qis/query/scalar"
)

// pairs is one column of the sample beside one of today, row by row.
type pairs struct {
	*Comparison
	was  *Column
	now  *present
	rows []pair
}

type pair struct {
	then, now cell
	value     value
	raw       scalar.Value
}

// pairs is nil unless both columns exist.
func (c *Comparison) pairs(was, now string) *pairs {
	p := &pairs{Comparison: c, was: c.sample.Column(was), now: c.present(now)}
	if p.was == nil || p.now == nil {
		return nil
	}
	for _, m := range c.matches {
		p.rows = append(p.rows, pair{p.was.cell(m.then), p.now.cells[m.now], p.now.values[m.now], p.now.raw[m.now]})
	}
	return p
}

// blank reports whether a cell is null or zero, which most conversions leave as they are.
func (c *Comparison) blank(hashed cell) bool { return hashed == 0 || hashed == c.zero }

// counts sorts the rows by what they show. One that was null, or is zero on both sides, is in none but all.
type counts struct {
	// all counts the rows that are equal, blank or not.
	all int
	// equal, near and other compare two values. near is also a counter's step, or a clock's.
	equal, near, other int
	// emptied had a value, and has none.
	emptied int
}

func (n counts) comparable() int { return n.equal + n.near + n.other }

func (p *pairs) count() (n counts) {
	for _, row := range p.rows {
		switch {
		case row.then == row.now:
			n.all++
			if !p.blank(row.then) {
				n.equal++
			}
		case row.then == 0:
		case row.now == 0:
			n.emptied++
		case row.value.family != isText && row.then.near(row.now), p.isClock(row.value):
			n.near++
		case p.converts(row.raw):
			n.other++
		}
	}
	return n
}

// converts reports whether old clients can be given a value. One that they cannot is declared to them anyway.
func (p *pairs) converts(v scalar.Value) bool {
	_, ok := scalar.Convert(p.now.def.Type, p.was.Type, v)
	return ok
}

// isClock reports whether a value may be the time of a write since the sample, as updated_at is after a backfill.
func (p *pairs) isClock(v value) bool {
	const zones = 24 * time.Hour
	first, last := p.sample.Taken.Add(-zones), p.today.At.Add(zones)
	within := func(moment time.Time) bool { return moment.After(first) && moment.Before(last) }
	switch v.family {
	case isMoment:
		return within(v.moment)
	case isNumber:
		return within(time.Unix(int64(v.number), 0)) || within(time.UnixMilli(int64(v.number)))
	}
	return false
}

// stepped counts the rows whose whole number has grown by a few, as a counter's does.
func (p *pairs) stepped() (rows int) {
	const maxStep = 64
	for _, row := range p.rows {
		if row.value.family != isNumber || row.value.number != math.Trunc(row.value.number) {
			continue
		}
		for step := 1.0; step <= maxStep; step++ {
			if p.sample.Salt.hash(numberValue(row.value.number-step)) == row.then {
				rows++
				break
			}
		}
	}
	return rows
}

// variety counts the distinct cells that the rows had.
func (p *pairs) variety() int {
	distinct := map[cell]bool{}
	for _, row := range p.rows {
		distinct[row.then] = true
	}
	return len(distinct)
}

// agreesBeyondChance reports whether the rows that are still equal show one column, though an application has changed others.
// Two flags agree on half their rows by chance, and two names on none.
func (p *pairs) agreesBeyondChance() bool {
	then, now := map[cell]float64{}, map[cell]float64{}
	var rows, equal, chance float64
	for _, row := range p.rows {
		if row.then == 0 {
			continue
		}
		rows++
		then[row.then]++
		now[row.now]++
		if row.then == row.now {
			equal++
		}
	}
	for hashed, count := range then {
		chance += count / rows * now[hashed] / rows
	}
	kappa := (equal/rows - chance) / (1 - chance) // Cohen's
	return kappa >= 0.5 || kappa >= 0.15 && chance < 0.05 && equal >= 3
}

// recodes reports whether all the rows of some value now have one other, which no application's updates are likely to do.
func (p *pairs) recodes() bool {
	const minRows = 4
	became, rows := map[cell]cell{}, map[cell]int{}
	for _, row := range p.rows {
		if first, seen := became[row.then]; seen && first != row.now {
			rows[row.then] = math.MinInt
		}
		became[row.then] = row.now
		rows[row.then]++
	}
	for then, now := range became {
		if then != 0 && then != now && rows[then] >= minRows {
			return true
		}
	}
	return false
}

// flattened reports whether rows that differed now all have one value or none, as in a column that was dropped and added again.
func (p *pairs) flattened() bool {
	for _, hashed := range p.now.cells {
		if hashed != p.now.cells[0] {
			return false
		}
	}
	return len(p.rows) > 0 && (p.variety() > 1 || p.now.cells[0] == 0)
}

// moving reports whether the column's values change by themselves.
func (p *pairs) moving() bool { return p.today.At.Sub(p.was.Moved) < Day }
