package format

import (
	"slices"

	"qis/sources/files/infer"
)

const (
	sidesTopic = "sides"
	asApart    = "apart"
	asTogether = "together"
)

var (
	mayBeOneTable = infer.OfValues(sidesTopic,
		"is served apart from the columns to its right, which may belong to its rows: set header_row to keep them together", asApart, asTogether)
	mayBeTwoTables = infer.OfValues(sidesTopic,
		"has an empty column, beyond which may stand another table whose rows are unrelated: set header_row to keep them together", asTogether, asApart)
)

// block is a run of columns between empty ones. Its lines are those in which it has two cells or more.
type block struct {
	span
	first, last, lines int
	// holes counts the lines between those in which it has nothing, and another block has something.
	holes int
	names []string
}

// tableSpans parts a sheet where tables stand side by side.
func (s *sheet) tableSpans(inquiry *infer.Inquiry) []span {
	whole := span{max(0, slices.Index(s.used, true)), len(s.used)}
	if s.err != nil || s.in.HeaderRow != nil {
		return []span{whole}
	}
	blocks := s.blocks()
	if len(blocks) < 2 || !s.standApart(blocks, whole, inquiry) {
		return []span{whole}
	}
	// A stray column, such as one of notes, stays with the table to its left.
	spans := make([]span, len(blocks))
	for i, b := range blocks {
		spans[i] = span{b.left, whole.right}
		if i > 0 {
			spans[i-1].right = b.left - 1
		}
	}
	spans[0].left = whole.left
	return spans
}

// blocks lists those that are large enough to be tables.
func (s *sheet) blocks() []*block {
	var blocks []*block
	for column, used := range s.used {
		if used && (column == 0 || !s.used[column-1]) {
			blocks = append(blocks, &block{span: span{column, column}})
		}
		if used {
			blocks[len(blocks)-1].right++
		}
	}
	if len(blocks) < 2 {
		return nil
	}
	gaps := make([]int, len(blocks))
	_ = s.each(span{0, len(s.used)}, 0, func(row spanRow) bool { // a fault of the spool is met again
		for i, b := range blocks {
			switch cells := row.cells[b.left:b.right]; {
			case filled(cells) > 1:
				b.note(row.line, cells, gaps[i])
				gaps[i] = 0
			case filled(cells) == 0:
				gaps[i]++
			}
		}
		return true
	})
	return slices.DeleteFunc(blocks, func(b *block) bool { return b.lines < 2 })
}

func (b *block) note(line int, cells []string, gap int) {
	if b.lines == 0 {
		b.first = line
		b.names = slices.Clone(cells)
		gap = 0
	}
	b.last = line
	b.lines++
	b.holes += gap
}

func (s *sheet) standApart(blocks []*block, whole span, inquiry *infer.Inquiry) bool {
	left, right := blocks[0], blocks[1]
	ask := func(doubt infer.Doubt) bool {
		return inquiry.Ask("", doubt, right.first, firstFilled(right.names)) == asApart
	}
	if answer := inquiry.Answer("", sidesTopic); answer != "" {
		return answer == asApart
	}
	endTogether := !slices.ContainsFunc(blocks, func(b *block) bool { return b.last != left.last })
	top, _ := s.top(whole)
	earlier := s.in.names.earlierNamed(inquiry.Table)
	switch {
	case endTogether && s.joinedHeader(top, whole) != nil, right.holes > 0 && left.holes == 0 && right.first == left.first:
		return false // groups of columns, as journals space them, or columns that some rows leave empty
	case earlier != nil && publishedBeyond(len(earlier.Columns), left, blocks):
		return ask(mayBeTwoTables)
	case endTogether && right.first == left.first:
		return ask(mayBeOneTable)
	}
	return true
}

// publishedBeyond reports whether a table has so many columns that it must have been published with those of all the blocks.
func publishedBeyond(columns int, left *block, blocks []*block) bool {
	all := 0
	for _, b := range blocks {
		all += b.right - b.left
	}
	return columns >= all && columns > left.right-left.left
}
