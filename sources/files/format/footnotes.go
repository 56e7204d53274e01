package format

import (
	"regexp"
	"slices"
	"strings"

	"qis/sources/files/infer"
)

// noteMark matches the start of what can only be a footnote. It needs a space, since *1 is the name of an allele.
var noteMark = regexp.MustCompile(`^([*†‡§¶¹²³⁴ᵃᵇᶜᵈ].* \S|(?i:notes?|footnotes?|sources?|abbreviations?|legend) ?:|(?i:notes|footnotes)$)`)

func isProse(cell string) bool {
	const sentenceWords = 4
	words := len(strings.Fields(cell))
	return words >= sentenceWords || words > 1 && (strings.HasSuffix(cell, ".") || strings.ContainsAny(cell, ":=<"))
}

const (
	asFootnotes = "footnotes"
	// maxFootnotes is the most lines that are held back. Any more are rows.
	maxFootnotes = 500
)

var mayBeFootnotes = infer.OfValues("footnotes",
	"is served without its last lines, which seem to be footnotes: set last_row to the line of its last row, or to end", asFootnotes, "rows")

// footnotes stands between the records of a table and their reader. It holds back each run of lines that look like
// footnotes, and passes them on only if a row follows.
type footnotes struct {
	width int
	// ragged is set in delimited text, where the number of a line's cells tells something.
	ragged bool
	pass   func(line int, cells []string) error
	held   []record
	// rows counts those that have been passed on. Of the first few, labels is the family of the first cells, and wordy says that one was prose.
	rows   int
	labels infer.Family
	wordy  bool
}

func (f *footnotes) take(r record) error {
	if f.mayBeNote(r) && len(f.held) < maxFootnotes {
		r.cells = slices.Clone(r.cells)
		f.held = append(f.held, r)
		return nil
	}
	if err := f.release(); err != nil {
		return err
	}
	f.rows++
	if f.rows <= topLines {
		f.labels = f.labels.With(infer.FamilyOf(r.cells[0]))
		f.wordy = f.wordy || isProse(r.cells[0])
	}
	return f.pass(r.line, r.cells)
}

func (f *footnotes) mayBeNote(r record) bool {
	misshapen := len(r.cells) != f.width
	if f.rows == 0 || !misshapen && !r.afterBlank && len(f.held) == 0 && (f.width == 1 || r.cells[1] != "") {
		return false // the usual row
	}
	text := firstFilled(r.cells)
	alone := f.width > 1 && filled(r.cells) == 1
	switch {
	case noteMark.MatchString(text):
		return alone || misshapen || r.afterBlank || len(f.held) > 0
	case len(f.held) > 0:
		return alone || misshapen && isProse(text)
	case r.afterBlank && alone && r.cells[0] != "" && f.labels != infer.TextFamily && infer.FamilyOf(text) == infer.TextFamily:
		return true
	}
	return isProse(text) && (r.afterBlank && (alone || misshapen) || misshapen && !f.wordy && r.cells[0] != "")
}

func firstFilled(cells []string) string {
	for _, cell := range cells {
		if cell != "" {
			return cell
		}
	}
	return ""
}

// release passes on the lines that are held, as rows.
func (f *footnotes) release() error {
	for _, r := range f.held {
		if err := f.pass(r.line, r.cells); err != nil {
			return err
		}
	}
	f.held = nil
	return nil
}

// finish decides about the lines that end the table.
func (f *footnotes) finish(inquiry *infer.Inquiry) error {
	if len(f.held) == 0 {
		return nil
	}
	first := f.held[0]
	text := firstFilled(first.cells)
	marked := noteMark.MatchString(text)
	rowShaped := slices.ContainsFunc(f.held, func(r record) bool {
		return len(r.cells) == f.width && (f.ragged || filled(r.cells) > 1 || f.width == 1)
	})
	certain := !rowShaped && (marked || first.afterBlank && !f.wordy && isProse(text))
	if certain || inquiry.Ask("", mayBeFootnotes, first.line, text) == asFootnotes {
		return nil
	}
	return f.release()
}

// ending passes on the records of a table up to its last row.
type ending struct {
	notes footnotes
	*Settings
}

func newEnding(s *Settings, width int, ragged bool, pass func(int, []string) error) *ending {
	return &ending{footnotes{width: width, ragged: ragged, pass: pass}, s}
}

// stated reports whether an option says that every line up to the last is a row.
func (e *ending) stated() bool { return e.AllText || e.LastRow != "" && e.LastRow != infer.AboveTotal }

// isPast reports whether a line lies below the one that last_row gives.
func (e *ending) isPast(line int) bool { return e.LastLine > 0 && line > e.LastLine }

func (e *ending) take(r record) error {
	if e.stated() {
		return e.notes.pass(r.line, r.cells)
	}
	return e.notes.take(r)
}
