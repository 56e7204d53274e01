package format

import (
	"strings"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

var mayBeSplitRow = infer.OfValues("split",
	"has two short rows that may be one, with a line break in a cell that has no quotes: mend the file, or set quote", "rows")

// rowFitter gives each record of a delimited file the table's number of cells, or refuses it.
type rowFitter struct {
	*layout
	inquiry *infer.Inquiry
	visit   func(line int, cells []string) error
	// unended is the line of a record that has no line ending, and so may have been cut short.
	unended int
	// marked is set once a row has started as a comment does.
	marked bool
	// shortWidth and shortLabel are the cells, and the family of the first, of the last row if that was short.
	shortWidth int
	shortLabel infer.Family
}

func (f *rowFitter) noteEnding(records *recordReader) {
	last := records.lines[len(records.lines)-1]
	if end := last[len(last)-1]; end != '\n' && end != '\r' {
		f.unended = records.start
	}
}

// isComment is true of a line that starts as comments do, and that does not have the table's shape.
func (f *rowFitter) isComment(cells []string, line string) bool {
	switch {
	case !isComment(line):
		return false
	case len(cells) == len(f.header):
		f.marked = true
		return false
	case len(line) == 1 || line[1] == ' ' || line[1] == line[0]:
		return true
	}
	return !f.marked && (len(cells) == 1 || extent(cells) > len(f.header))
}

func (f *rowFitter) take(line int, cells []string) error {
	width := len(f.header)
	if len(cells) == width {
		f.shortWidth = 0
		return f.visit(line, cells)
	}
	lacksNames := len(cells) < extent(f.header)
	switch {
	case lacksNames && line == f.unended:
		return fault.At(line, "the last row has %d cells of %d, and no line ending: is the file cut short, or the separator not %q?", len(cells), width, f.separator)
	case extent(cells) > width, len(cells) < width && (f.rowNames || !f.named && f.profile == nil):
		return fault.At(line, "the row has %d cells, but line %d has %d when split at %q: mend the row, or set separator, quote or header_row",
			len(cells), f.line, width, f.separator)
	case lacksNames:
		f.noteShort(line, cells)
	}
	for len(cells) < width {
		cells = append(cells, infer.Null)
	}
	return f.visit(line, cells[:width])
}

func (f *rowFitter) noteShort(line int, cells []string) {
	label := infer.FamilyOf(cells[0])
	if f.shortWidth+len(cells) == len(f.header)+1 && (label != f.shortLabel || label == infer.TextFamily) {
		f.inquiry.Ask("", mayBeSplitRow, line, strings.Join(cells, f.separator))
	}
	f.shortWidth = len(cells)
	f.shortLabel = label
}
