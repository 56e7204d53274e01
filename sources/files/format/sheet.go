package format

import (
	"cmp"
	"slices"
	"strings"

	"qis/sources/files/fault"
)

// sheet spools the rows of a worksheet that are not blank, whatever the format of its workbook. A row's line is its number.
type sheet struct {
	in    *Input
	name  string
	rows  stream
	count int
	// used marks the columns that hold anything.
	used   []bool
	merges []merge
	// err is why the sheet cannot be served, though the others may be.
	err error

	// cells are those of the row that is being added.
	cells []string
}

// merge is a range of cells that shows as one. Rows count from 1, and columns from 0.
type merge struct{ top, bottom, left, right int }

// Neither of these is UTF-8, so no text holds them.
const (
	// cellJoint parts the cells of a spooled row.
	cellJoint = "\xfe"
	// numberMark starts a cell that the workbook stores as a number.
	numberMark = "\xfd"
)

func (s *sheet) fail(line int, format string, args ...any) {
	if s.err == nil {
		s.err = fault.At(line, format, args...)
	}
}

// put adds a cell to the row, to the right of all that it has. Columns count from 1.
func (s *sheet) put(line, column int, text string) {
	switch {
	case text == "" || s.err != nil:
	case column > maxColumns:
		s.fail(line, "the row has more cells than the limit of %d", maxColumns)
	case column <= len(s.cells):
		s.fail(line, "the cells are out of order")
	default:
		s.cells = append(append(s.cells, make([]string, column-1-len(s.cells))...), text)
	}
}

// endRow spools the row, as some lines from one on.
func (s *sheet) endRow(line, times int) error {
	cells := s.cells
	s.cells = s.cells[:0]
	if extent(cells) == 0 {
		return nil
	}
	s.used = append(s.used, make([]bool, max(0, len(cells)-len(s.used)))...)
	size := 0
	for i, cell := range cells {
		s.used[i] = s.used[i] || cell != ""
		size += len(cell)
		if size > maxRecordBytes {
			return fault.At(line, "the row is longer than the limit of %s", bytesText(maxRecordBytes))
		}
	}
	text := strings.Join(cells, cellJoint)
	for i := range times {
		s.count++
		if err := s.in.spool.add(&s.rows, entry{line: max(line, 1) + i, text: text}); err != nil {
			return err
		}
	}
	return nil
}

// span is some columns of a sheet, from left up to right.
type span struct{ left, right int }

// spanRow is a row of a span. numbers marks the cells that are stored as numbers. Both slices are valid only while it is visited.
type spanRow struct {
	record
	numbers []bool
}

// each visits the rows that are not blank within a span, from a line on, for as long as visit returns true.
// A cell that is merged downwards is in each of its rows.
func (s *sheet) each(within span, from int, visit func(spanRow) bool) (failure error) {
	cells := make([]string, len(s.used))
	numbers := make([]bool, len(s.used))
	filling := newFiller(s.merges, len(cells))
	lastLine := 0
	s.in.Progress.begin(int64(s.count))
	for rows := s.in.spool.open(&s.rows, &failure); rows.place != pastEnd; rows.next() {
		s.in.Progress.done.Add(1)
		rest := rows.text
		for i := range cells {
			cells[i], rest, _ = strings.Cut(rest, cellJoint)
		}
		blank := extent(cells[within.left:within.right]) == 0
		filling.fill(rows.line, cells)
		if blank || rows.line < from {
			continue
		}
		for i := within.left; i < within.right; i++ {
			cells[i], numbers[i] = strings.CutPrefix(cells[i], numberMark)
		}
		row := record{rows.line, cells[within.left:within.right], lastLine > 0 && lastLine < rows.line-1}
		lastLine = rows.line
		if !visit(spanRow{row, numbers[within.left:within.right]}) {
			break
		}
	}
	return failure
}

// filler fills merged cells down, as the rows go by.
type filler struct {
	// ahead are the merges that have not begun, from the top.
	ahead []merge
	// For each column, the last line of its latest merge, and the value.
	until  []int
	values []string
}

func newFiller(merges []merge, width int) *filler {
	downwards := slices.DeleteFunc(slices.Clone(merges), func(m merge) bool { return m.bottom <= m.top || m.left >= width })
	slices.SortFunc(downwards, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
	return &filler{downwards, make([]int, width), make([]string, width)}
}

func (f *filler) fill(line int, cells []string) {
	for i, until := range f.until {
		if line <= until && cells[i] == "" {
			cells[i] = f.values[i]
		}
	}
	for ; len(f.ahead) > 0 && f.ahead[0].top <= line; f.ahead = f.ahead[1:] {
		if m := f.ahead[0]; m.top == line {
			f.until[m.left] = m.bottom
			f.values[m.left] = cells[m.left]
		}
	}
}
