package format

import (
	"errors"
	"io"
	"strings"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// Many writers of TSV quote nothing, so a cell may start with a quote that opens nothing. Two such cells
// look like one quoted cell that has swallowed the rows between them.

const (
	quotesTopic = "quotes"
	asQuoted    = "quoted"
	asPlain     = "plain"
)

var (
	mayBeStrayQuotes = infer.OfValues(quotesTopic,
		`has a quoted cell that spans lines, each of which could be a row: set quote to none, or to '"'`, asQuoted, asPlain)
	mayBeRealQuotes = infer.OfValues(quotesTopic,
		`is read with no quoting, though two of its quotes could enclose one cell that spans lines: set quote to none, or to '"'`, asPlain, asQuoted)
)

// spanVerdict is what the lines of a record show of whether they are rows of their own.
type spanVerdict uint8

const (
	oneRecord spanVerdict = iota
	// couldBeRows is for lines that each have the table's number of cells, and areRows for those that have numbers or dates in the same ones too.
	couldBeRows
	areRows
)

func (l *layout) judgeSpan(lines []string) spanVerdict {
	if len(lines) < 2 || len(l.header) < 2 {
		return oneRecord
	}
	first := strings.Split(withoutEnding(lines[0]), l.separator)
	verdict := couldBeRows
	for _, line := range lines {
		cells := strings.Split(withoutEnding(line), l.separator)
		if len(cells) != len(l.header) {
			return oneRecord
		}
		for i, cell := range cells {
			own := infer.FamilyOf(first[i])
			switch {
			case own == infer.NoFamily || own == infer.TextFamily:
			case own.With(infer.FamilyOf(cell)) != own:
				return oneRecord
			default:
				verdict = areRows
			}
		}
	}
	return verdict
}

// askOfSpan raises the question where a record that has been read as one may be several.
func (l *layout) askOfSpan(records *recordReader, inquiry *infer.Inquiry) {
	verdict := l.judgeSpan(records.lines)
	opening := withoutEnding(records.lines[0])
	// A quote that is a whole cell is a ditto mark.
	ditto := strings.HasSuffix(opening, l.separator+l.quote) || strings.Contains(l.separator+opening, l.separator+l.quote+l.separator)
	if verdict == areRows || verdict == couldBeRows && (ditto || l.separator == "\t") {
		inquiry.Ask("", mayBeStrayQuotes, records.start, opening)
	}
}

// quotesNothing reads a TSV file to find whether its quotes are mere text.
func (l *layout) quotesNothing(lines *lineReader, s *Settings, inquiry *infer.Inquiry) (bool, error) {
	records, err := l.openRecords(lines, s)
	spansLines := false
	for err == nil {
		if _, err = records.next(); err != nil || len(records.lines) < 2 {
			continue
		}
		switch verdict := l.judgeSpan(records.lines); {
		case verdict == areRows && !spansLines:
			return true, nil
		case verdict == couldBeRows && !spansLines:
			return inquiry.Ask("", mayBeRealQuotes, records.start, withoutEnding(records.lines[0])) == asPlain, nil
		}
		spansLines = true
	}
	switch {
	case errors.Is(err, io.EOF):
		return false, nil
	case fault.Find(err) == nil:
		return false, err
	}
	// The whole read reports any fault that is not due to a stray quote.
	return records != nil && records.misquoted && !spansLines && strings.Count(records.lines[0], l.separator) == len(l.header)-1, nil
}
