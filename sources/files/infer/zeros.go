package infer

import (
	"context"
	"math/bits"
	"strconv"
	"strings"
)

// The codes 250.1 and 250.10 differ, and the numbers do not. Two cells can be merged in that way only if they have the same
// significant places and are written with different numbers of places. The survey notes that, and only then is the table read again.

// placeCounts has, for each number of significant places, a bit for each number of places that such a number was written with.
type placeCounts [floatDigits + 1]uint16

// placesOf counts the digits after the point, without and with the trailing zeros.
func placesOf(n number) (significant, written int) {
	written = n.digits - n.whole
	significant = written
	for significant > 0 && n.text[len(n.text)-1-(written-significant)] == '0' {
		significant--
	}
	return min(significant, floatDigits), min(written, floatDigits)
}

func (p *placeCounts) add(n number) {
	if n.traits&hasExponent == 0 {
		significant, written := placesOf(n)
		p[significant] |= 1 << written
	}
}

// paddedFraction reports whether some number that is not whole was written with a trailing zero.
func (p *placeCounts) paddedFraction() bool {
	for significant := 1; significant < len(p); significant++ {
		if p[significant]>>significant > 1 {
			return true
		}
	}
	return false
}

// uneven reports whether the numbers were not all written with as many places.
func (p *placeCounts) uneven() bool {
	var all uint16
	for _, written := range p {
		all |= written
	}
	return bits.OnesCount16(all) > 1
}

func (p *placeCounts) contested(significant int) bool { return bits.OnesCount16(p[significant]) > 1 }

func (p *placeCounts) mayMerge() bool {
	for significant := range p {
		if p.contested(significant) {
			return true
		}
	}
	return false
}

// mergeSearch looks for two cells of a column that differ only in trailing zeros.
type mergeSearch struct {
	column *Column
	places *placeCounts
	// written holds the places of each number that has been met.
	written map[float64]int8
	found   witness
}

func (m *mergeSearch) add(line int, cell string) {
	n, isNumber := readNumber(Trim(cell), m.column.mark)
	if !isNumber || n.traits&hasExponent != 0 || m.column.IsNull(cell) {
		return
	}
	significant, written := placesOf(n)
	if !m.places.contested(significant) {
		return
	}
	value, _ := strconv.ParseFloat(n.text, 64) // it has been read as a number
	if before, met := m.written[value]; met && int(before) != written {
		m.found.note(line, strings.Clone(cell))
	}
	m.written[value] = int8(written)
}

// findMerges reads a table once more, for all the searches.
func findMerges(ctx context.Context, table *Cells, searches []*mergeSearch) error {
	if len(searches) == 0 {
		return nil
	}
	return table.Each(ctx, func(line int, cells []string) error {
		for _, search := range searches {
			if search.found.line == 0 {
				search.add(line, cells[search.column.Position])
			}
		}
		return nil
	})
}
