package format

import (
	"errors"
	"io"
	"strings"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// recordReader splits lines into cells. Unlike encoding/csv, it keeps line endings within quotes,
// and tells the padding around a cell from spaces that quotes protect.
type recordReader struct {
	nextLine  func() (string, error)
	separator string
	// quote is empty where nothing is quoted. With escapes, a backslash protects one.
	quote   string
	escapes bool
	// ignored are the starts of the lines that are no records, and last that of the line which ends them, if any does.
	ignored []string
	last    string
	ended   bool
	// keepPadding leaves the spaces around a cell that has no quotes.
	keepPadding bool
	// line counts the lines read, and start is the first line of the last record.
	line, start int
	// hadQuotes tells a last record of "" from a blank line.
	hadQuotes bool
	// misquoted is set after a fault that is due to a quote.
	misquoted bool
	// lines are those of the last record.
	lines  []string
	cells  []string
	quoted []byte
}

// next returns cells that are valid until it is called again, or io.EOF.
func (r *recordReader) next() ([]string, error) {
	rest, err := r.firstLine()
	if err != nil {
		return nil, err
	}
	r.start = r.line
	r.lines = append(r.lines[:0], rest)
	r.cells = r.cells[:0]
	r.hadQuotes = false
	for more := true; more; {
		var cell string
		if opened := r.skipSpaces(rest); r.quote != "" && strings.HasPrefix(opened, r.quote) {
			if cell, rest, more, err = r.quotedCell(opened); err != nil {
				return nil, err
			}
		} else {
			cell, rest, more = r.plainCell(rest)
		}
		r.cells = append(r.cells, cell)
		if len(r.cells) > maxColumns {
			return nil, fault.At(r.start, "the row has more cells than the limit of %d", maxColumns)
		}
	}
	return r.cells, nil
}

func (r *recordReader) firstLine() (string, error) {
	for {
		line, err := r.nextLine()
		if err != nil {
			return "", err
		}
		r.line++
		if r.last != "" && strings.HasPrefix(line, r.last) {
			r.ended = true
			return "", io.EOF
		}
		if !startsWithAny(line, r.ignored) {
			return line, nil
		}
	}
}

func startsWithAny(line string, starts []string) bool {
	for _, start := range starts {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	return false
}

func (r *recordReader) skipSpaces(text string) string {
	for text != "" && text[0] == ' ' && r.separator != " " {
		text = text[1:]
	}
	return text
}

func (r *recordReader) plainCell(text string) (cell, rest string, more bool) {
	cell, rest, more = strings.Cut(text, r.separator)
	if !more {
		cell = withoutEnding(cell)
	}
	if !r.keepPadding {
		cell = infer.Trim(cell)
	}
	return cell, rest, more
}

func (r *recordReader) quotedCell(text string) (cell, rest string, more bool, err error) {
	firstLine := r.line
	r.hadQuotes = true
	cell, rest, err = r.untilClosingQuote(text[len(r.quote):])
	if err != nil {
		return "", "", false, err
	}
	rest, more = strings.CutPrefix(r.skipSpaces(rest), r.separator)
	switch {
	case more || withoutEnding(rest) == "":
		return cell, rest, more, nil
	case r.separator == "\t" && r.line == firstLine:
		// Many writers of TSV quote nothing, so a cell may just begin with a quoted word.
		cell, rest, more = r.plainCell(text)
		return cell, rest, more, nil
	}
	r.misquoted = true
	return "", "", false, fault.At(firstLine,
		"cell %d has text after its closing quote: double the quotes within a quoted cell, or set quote or separator", len(r.cells)+1)
}

func (r *recordReader) untilClosingQuote(text string) (cell, rest string, err error) {
	firstLine := r.line
	for r.quoted = r.quoted[:0]; len(r.quoted) <= maxRecordBytes; {
		before, after, found := strings.Cut(text, r.quote)
		switch {
		case !found:
			r.quoted = append(r.quoted, text...)
			if text, err = r.nextLine(); errors.Is(err, io.EOF) {
				r.misquoted = true
				return "", "", fault.At(firstLine, "the quote that opens cell %d is never closed: if the file is not cut short, set quote to none", len(r.cells)+1)
			} else if err != nil {
				return "", "", err
			}
			r.line++
			r.lines = append(r.lines, text)
		case r.escapes && strings.HasSuffix(before, `\`) && withoutEnding(after) != "":
			r.quoted = append(append(r.quoted, before[:len(before)-1]...), r.quote...)
			text = after
		case strings.HasPrefix(after, r.quote):
			r.quoted = append(append(r.quoted, before...), r.quote...)
			text = after[len(r.quote):]
		case len(r.quoted) == 0:
			return before, after, nil
		default:
			return string(append(r.quoted, before...)), after, nil
		}
	}
	r.misquoted = true
	return "", "", fault.At(firstLine, "the quote that opens cell %d is not closed within the limit of %d MiB", len(r.cells)+1, maxRecordBytes>>20)
}

// extent is how many cells a record has, up to its last one that is not blank.
func extent(cells []string) int {
	n := len(cells)
	for n > 0 && strings.TrimSpace(cells[n-1]) == "" {
		n--
	}
	return n
}

func isComment(text string) bool { return strings.HasPrefix(text, "#") || strings.HasPrefix(text, "!") }
