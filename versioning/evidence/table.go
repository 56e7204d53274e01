package evidence

import (
	"slices"

	"qis/catalog"
)

// SameRows reports whether the table has the sampled rows, with their values in at least half of the columns that can tell.
func (c *Comparison) SameRows() bool { return c.sameRowsBeside("") }

// sameRowsBeside is SameRows for all the columns but one.
func (c *Comparison) sameRowsBeside(column string) bool {
	same, other := 0, 0
	for _, was := range c.sample.Columns {
		now := c.successor(was.Name)
		if now == nil || was.Name == column || slices.Contains(c.sample.Key, was.Name) {
			continue
		}
		p := c.pairs(was.Name, now.def.Name)
		switch n := p.count(); {
		case n.equal > n.other+n.emptied:
			same++
		case n.other+n.emptied > 0 && !p.moving():
			other++
		}
	}
	return len(c.matches) > 0 && same >= other && (same > 0 || !c.byPlace)
}

// Identical reports whether the table has the sampled rows, and nothing more than they had.
func (c *Comparison) Identical() bool {
	switch {
	case len(c.columns) > len(c.sample.Columns), 10*len(c.matches) < 9*c.sample.Rows, len(c.matches) == 0:
		return false
	case c.sample.Whole && len(c.today.Values) > c.sample.Rows:
		return false
	}
	return !slices.ContainsFunc(c.columns, func(now *present) bool {
		p := c.pairs(now.def.Name, now.def.Name)
		return p == nil || p.count().all < len(p.rows) && !p.moving()
	})
}

// RulesOut reports whether a column of today is more like what it was than like what a rival was.
func (c *Comparison) RulesOut(rival, was, now string) bool {
	own, crossed := c.pairs(was, now), c.pairs(rival, now)
	if own == nil || crossed == nil {
		return false
	}
	ours, theirs := own.count(), crossed.count()
	return ours.all+ours.near > theirs.all+theirs.near
}

// ShowsLabels reports whether the sample has all the rows of its table, or a row for each label of an enum.
func (s *Sample) ShowsLabels(name string, enum catalog.Enum) bool {
	column := s.Column(name)
	if column == nil {
		return false
	}
	seen := map[cell]bool{}
	for row := range s.Rows {
		seen[column.cell(row)] = true
	}
	unseen := func(label catalog.Label) bool { return !seen[s.Salt.hash(readText(label.Name))] }
	return s.Whole || !slices.ContainsFunc(enum.Unpack().Labels, unseen)
}

// Disjoint reports whether a sampled column and one of today both have values, and none in common.
func (c *Comparison) Disjoint(was, now string) bool {
	p := c.pairs(was, now)
	if p == nil {
		return false
	}
	hadValues := false
	for row := range c.sample.Rows {
		then := p.was.cell(row)
		if !c.blank(then) && slices.Contains(p.now.cells, then) {
			return false
		}
		hadValues = hadValues || !c.blank(then)
	}
	return hadValues && len(p.now.cells) > 0
}
