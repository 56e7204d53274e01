package evidence

import (
	"encoding/binary"
	"slices"

	"qis/catalog"
	"qis/query/scalar"
)

// Comparison is a sample beside the rows that its table has now.
type Comparison struct {
	sample *Sample
	today  *Rows
	// renamed gives the present names of the columns that are known to have others.
	renamed map[string]string
	columns []*present
	// matches holds, for each row that both have, its place in the sample and among the rows.
	matches []match
	// byPlace says that rows were matched only by their order, so that a difference proves nothing.
	byPlace bool
	zero    cell
}

type match struct{ then, now int }

// present is a column of the rows, hashed as the sample is.
type present struct {
	def    catalog.ColumnDef
	raw    []scalar.Value
	values []value
	cells  []cell
}

// Compare matches rows with those of a sample. renamed, which may be nil, maps old names of columns to new.
func Compare(sample *Sample, rows *Rows, renamed map[string]string) *Comparison {
	c := &Comparison{sample: sample, today: rows, renamed: renamed, zero: sample.Salt.hash(numberValue(0))}
	for i, def := range rows.Table.Columns {
		column := &present{def: def}
		for _, row := range rows.Values {
			v := read(def.Type, row[i])
			column.raw = append(column.raw, row[i])
			column.values = append(column.values, v)
			column.cells = append(column.cells, sample.Salt.hash(v))
		}
		c.columns = append(c.columns, column)
	}
	c.matchRows()
	return c
}

func (c *Comparison) present(name string) *present {
	i := slices.IndexFunc(c.columns, func(p *present) bool { return p.def.Name == name })
	if i < 0 {
		return nil
	}
	return c.columns[i]
}

// successor is the column that has a sampled column's name now, or nil.
func (c *Comparison) successor(was string) *present {
	if name, ok := c.renamed[was]; ok {
		return c.present(name)
	}
	return c.present(was)
}

// matchRows goes by the key, unless other columns do clearly better, as they do when a rebuild has renumbered the rows.
func (c *Comparison) matchRows() {
	c.matches = c.matchBy(c.sample.Key)
	best := c.agreement(c.matches)
	if 10*best >= 9*c.sample.Rows*len(c.sample.Columns) {
		return
	}
	for _, names := range c.otherIdentifiers() {
		matches := c.matchBy(names)
		score := c.agreement(matches)
		if 2*len(matches) >= c.sample.Rows && 4*score > 5*best {
			c.matches = matches
			best = score
		}
	}
	if len(c.matches) == 0 && len(c.sample.Key) == 0 {
		c.byPlace = true
		for row := range min(c.sample.Rows, len(c.today.Values)) {
			c.matches = append(c.matches, match{row, row})
		}
	}
}

// otherIdentifiers lists ways to know a row with no key: by all the columns that still have their values, and by single ones of those.
func (c *Comparison) otherIdentifiers() [][]string {
	const maxSingles = 4
	var unchanged []string
	var singles [][]string
	for i := range c.sample.Columns {
		was := &c.sample.Columns[i]
		now := c.successor(was.Name)
		if now == nil {
			continue
		}
		found, distinct := 0, map[cell]bool{}
		for row := range c.sample.Rows {
			distinct[was.cell(row)] = true
			if slices.Contains(now.cells, was.cell(row)) {
				found++
			}
		}
		if 2*found <= c.sample.Rows {
			continue
		}
		unchanged = append(unchanged, was.Name)
		if 2*len(distinct) > c.sample.Rows && len(singles) < maxSingles {
			singles = append(singles, []string{was.Name})
		}
	}
	return append(singles, unchanged)
}

// matchBy pairs the rows that some columns identify on both sides.
func (c *Comparison) matchBy(names []string) (matches []match) {
	then := make([][]byte, c.sample.Rows)
	now := make([][]byte, len(c.today.Values))
	for _, name := range names {
		was, is := c.sample.Column(name), c.successor(name)
		if was == nil || is == nil {
			return nil
		}
		for row := range then {
			then[row] = binary.BigEndian.AppendUint32(then[row], uint32(was.cell(row)))
		}
		for row := range now {
			now[row] = binary.BigEndian.AppendUint32(now[row], uint32(is.cells[row]))
		}
	}
	if len(names) == 0 {
		return nil
	}
	sampled, found := soleRows(then), soleRows(now)
	for row, identity := range then {
		place, ok := found[string(identity)]
		if ok && place >= 0 && sampled[string(identity)] >= 0 {
			matches = append(matches, match{row, place})
		}
	}
	return matches
}

// soleRows maps each identity to its row, or to -1 where several have it.
func soleRows(identities [][]byte) map[string]int {
	rows := make(map[string]int, len(identities))
	for row, identity := range identities {
		if _, repeated := rows[string(identity)]; repeated {
			row = -1
		}
		rows[string(identity)] = row
	}
	return rows
}

// agreement counts the cells that matched rows have in common.
func (c *Comparison) agreement(matches []match) (equal int) {
	for i := range c.sample.Columns {
		was := &c.sample.Columns[i]
		now := c.successor(was.Name)
		for _, m := range matches {
			if now != nil && was.cell(m.then) == now.cells[m.now] {
				equal++
			}
		}
	}
	return equal
}
