package sheet

import (
	"slices"
)

// Changes is how one sheet became another. Before holds what each row of Changed was. All have the later sheet's columns.
type Changes struct {
	Added, Changed, Before, Removed Sheet
	// Reordered is set where the rows are the same, and their order, which was asked for, is not.
	Reordered bool
}

// Any reports whether anything has changed.
func (c Changes) Any() bool {
	return len(c.Added.Rows)+len(c.Changed.Rows)+len(c.Removed.Rows) > 0 || c.Reordered
}

// pairing matches the rows of a sheet with those of an earlier one, each at most once.
type pairing struct {
	old, now []Row
	// shared are the columns that both sheets have. A column that one has gained changes no row.
	shared []int
	// partner is, for each row of now, its place in old or -1.
	partner []int
	taken   []bool
}

// pair starts by matching equal rows.
func pair(old, now Sheet) *pairing {
	p := &pairing{
		old: make([]Row, len(old.Rows)), now: now.Rows, partner: slices.Repeat([]int{-1}, len(now.Rows)), taken: make([]bool, len(old.Rows)),
	}
	places := make([]int, len(now.Columns))
	for c, column := range now.Columns {
		places[c] = old.Index(column.Name)
		if places[c] >= 0 {
			p.shared = append(p.shared, c)
		}
	}
	for r, row := range old.Rows {
		p.old[r] = slices.Repeat(Row{null}, len(places))
		for _, c := range p.shared {
			p.old[r][c] = row[places[c]]
		}
	}
	p.match(p.shared, p.single())
	return p
}

// single lists the rows of now that have no partner.
func (p *pairing) single() (rows []int) {
	for r, partner := range p.partner {
		if partner < 0 {
			rows = append(rows, r)
		}
	}
	return rows
}

// match finds partners for some rows among the old ones that agree with them on some columns, and lists those that found one.
func (p *pairing) match(columns, rows []int) (matched []int) {
	if len(rows) == 0 {
		return nil
	}
	free := map[string][]int{}
	for r, row := range p.old {
		if !p.taken[r] {
			key := row.key(columns)
			free[key] = append(free[key], r)
		}
	}
	for _, r := range rows {
		key := p.now[r].key(columns)
		if found := free[key]; len(found) > 0 {
			p.partner[r], p.taken[found[0]], free[key] = found[0], true, found[1:]
			matched = append(matched, r)
		}
	}
	return matched
}

func (p *pairing) matchKeys(layout Layout) []int {
	if len(layout.Key) == 0 && !layout.Single {
		return nil
	}
	var columns []int
	for _, name := range layout.Key {
		if c := layout.Index(name); c >= 0 {
			columns = append(columns, c)
		}
	}
	if len(columns) < len(layout.Key) {
		return nil
	}
	return p.match(columns, p.single())
}

func (p *pairing) left() (rows []Row) {
	for r, row := range p.old {
		if !p.taken[r] {
			rows = append(rows, row)
		}
	}
	return rows
}

func (r Row) key(columns []int) string {
	var key []byte
	for _, c := range columns {
		key = append(append(key, r[c]...), 0) // JSON holds no NUL
	}
	return string(key)
}

// Compare finds the rows added, changed and removed. Without a key, a row that changed is one removed and one added.
func Compare(old, now Sheet) Changes {
	empty := Sheet{Layout: now.Layout}
	changes, p := Changes{Added: empty, Changed: empty, Before: empty, Removed: empty}, pair(old, now)
	for _, r := range p.matchKeys(now.Layout) {
		changes.Changed.Rows = append(changes.Changed.Rows, now.Rows[r])
		changes.Before.Rows = append(changes.Before.Rows, p.old[p.partner[r]])
	}
	for _, r := range p.single() {
		changes.Added.Rows = append(changes.Added.Rows, now.Rows[r])
	}
	changes.Removed.Rows = p.left()
	changes.Reordered = now.Ordered && !changes.Any() && !slices.IsSorted(p.partner)
	return changes
}

// Complete fills the gaps of a partial sheet from an earlier one, so that they are not taken for changes.
// A row that differs from an old one only by its nulls stays as it was. If rows may be missing, so do the old rows that are.
func Complete(old, partial Sheet, rowsMissing bool) Sheet {
	p, whole := pair(old, partial), Sheet{partial.Layout, slices.Clone(partial.Rows)}
	type gap struct{ known, rows []int }
	var gaps []*gap
	for _, r := range p.single() {
		known := slices.DeleteFunc(slices.Clone(p.shared), func(c int) bool { return isNull(partial.Rows[r][c]) })
		i := slices.IndexFunc(gaps, func(g *gap) bool { return slices.Equal(g.known, known) })
		if i < 0 {
			i = len(gaps)
			gaps = append(gaps, &gap{known: known})
		}
		gaps[i].rows = append(gaps[i].rows, r)
	}
	// The rows that say most choose first.
	slices.SortStableFunc(gaps, func(a, b *gap) int { return len(b.known) - len(a.known) })
	for _, g := range gaps {
		for _, r := range p.match(g.known, g.rows) {
			whole.Rows[r] = slices.Clone(partial.Rows[r])
			for _, c := range p.shared {
				whole.Rows[r][c] = p.old[p.partner[r]][c]
			}
		}
	}
	if rowsMissing {
		p.matchKeys(partial.Layout)
		whole.Rows = append(whole.Rows, p.left()...)
		whole.Ordered = false
	}
	return whole
}
