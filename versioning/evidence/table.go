package evidence

import "slices"

// SameRows reports whether the table has the sampled rows, with their values in at least half of the columns that can tell.
func (c *Comparison) SameRows() bool {
	same, other := 0, 0
	for _, was := range c.sample.Columns {
		now := c.successor(was.Name)
		if now == nil || slices.Contains(c.sample.Key, was.Name) {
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
