package format

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// Bounds on the top of a file, from which its layout is found. Comments and blank lines count only as bytes.
const (
	topLines = 200
	topBytes = 4 << 20
)

// top is the first lines of a delimited file.
type top struct {
	lines []string
	// skipped counts the lines above them.
	skipped int
	// declared is the separator that a first line such as "sep=;" gives.
	declared string
	quote    string
	// comments are those of the option.
	comments []string
	// fenced is set where a line has said that the table begins, as in a GEO series matrix.
	fenced bool
}

// The lines around the table of a GEO series matrix, and the starts of those above it, which may be very many and long.
const (
	matrixBegin = "!series_matrix_table_begin"
	matrixEnd   = "!series_matrix_table_end"
)

var matrixNotes = []string{"!Series_", "!Sample_"}

func (t *top) lineAt(number int) string { return t.lines[number-t.skipped-1] }

// record is a row of the top that is not blank.
type record struct {
	line       int
	cells      []string
	afterBlank bool
}

func readTop(lines *lineReader, s *Settings, quote string) (*top, error) {
	t := &top{quote: quote, comments: s.Comments}
	for size, count := 0, 0; count < 2 || (count < topLines && size < topBytes); {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		declared, declares := strings.CutPrefix(strings.Trim(withoutEnding(line), `"`), "sep=")
		blank := strings.TrimSpace(line) == ""
		switch {
		case lines.number == 1 && declares && CanSeparate(declared):
			t.declared = declared
			t.skipped++
		case strings.HasPrefix(line, matrixBegin):
			t.lines = nil
			t.skipped = lines.number
			t.fenced = true
			size, count = 0, 0
		case t.fenced && strings.HasPrefix(line, matrixEnd), s.LastLine > 0 && lines.number > s.LastLine:
			count = topLines
		case s.HeaderRow != nil && lines.number < *s.HeaderRow:
			t.skipped++
		case len(t.lines) == 0 && (blank || startsWithAny(line, s.Comments) || startsWithAny(line, matrixNotes)):
			t.skipped++
		default:
			t.lines = append(t.lines, line)
			size += len(line)
			if (!blank && !isComment(line)) || size >= topBytes {
				count++
			}
		}
	}
	if len(t.lines) == 0 && (s.HeaderRow == nil || *s.HeaderRow == 0 || lines.number == 0) {
		return nil, fault.At(1, "the file is empty")
	}
	return t, nil
}

// records splits the top as far as it can. A fault further down is left for the whole read to report.
func (t *top) records(separator string) ([]record, error) {
	var records []record
	at, afterBlank, inComments := 0, false, true
	reader := recordReader{separator: separator, quote: t.quote, escapes: separator == " ", ignored: t.comments, line: t.skipped}
	reader.nextLine = func() (string, error) {
		if at == len(t.lines) {
			return "", io.EOF
		}
		at++
		return t.lines[at-1], nil
	}
	for at < len(t.lines) {
		line := t.lines[at]
		inComments = inComments && (isComment(line) || strings.TrimSpace(line) == "")
		if inComments && strings.Count(line, `"`)%2 == 1 {
			at, reader.line = at+1, reader.line+1 // its stray quote must not swallow the table
			continue
		}
		cells, err := reader.next()
		switch {
		case isEnd(err):
			return records, nil
		case err != nil && inComments:
			continue
		case err != nil:
			return records, err
		case extent(cells) > 0:
			records = append(records, record{reader.start, slices.Clone(cells), afterBlank})
		}
		afterBlank = extent(cells) == 0
	}
	return records, nil
}

// commonWidth is the commonest width above 1, if any, with the share of the records that have it.
func commonWidth(records []record) (width int, share float64) {
	if start := slices.IndexFunc(records, func(r record) bool { return !isComment(r.cells[0]) }); start > 0 {
		records = records[start:]
	}
	counts := map[int]int{}
	width = 1
	for _, r := range records {
		if n := len(r.cells); n > 1 {
			counts[n]++
			if counts[n] > counts[width] || (counts[n] == counts[width] && n > width) {
				width = n
			}
		}
	}
	return width, float64(counts[width]) / float64(max(len(records), 1))
}

// separator is the one that splits the top most evenly.
func (t *top) separator(usual string) string {
	candidates := []string{"\t", ";", ",", "|"}
	if usual == "|" {
		slices.Reverse(candidates)
	}
	best, bestShare, bestWidth, bestHasDecimals := usual, 0.0, 1, false
	for _, candidate := range candidates {
		records, err := t.records(candidate)
		width, share := commonWidth(records)
		if err != nil && len(t.lines) < topLines {
			share /= 2
		}
		// A few cells of a single column may hold any character.
		if width == 1 || (candidate != usual && share < 0.5 && len(records[0].cells) == 1) {
			continue
		}
		hasDecimals := commasAreDecimal(records)
		winsTie := best != "\t" && !bestHasDecimals && (hasDecimals || width > bestWidth)
		if share > bestShare || (share == bestShare && winsTie) {
			best, bestShare, bestWidth, bestHasDecimals = candidate, share, width, hasDecimals
		}
	}
	if bestWidth == 1 && t.partedBySpaces(usual) {
		return " "
	}
	return best
}

// partedBySpaces recognises what R's write.table gives, in a top that no other separator splits.
func (t *top) partedBySpaces(usual string) bool {
	records, err := t.records(" ")
	if len(records) < 2 || err != nil && len(t.lines) < topLines {
		return false
	}
	width := len(records[1].cells)
	names := len(records[0].cells)
	if width < 2 || names != width && names != width-1 || slices.ContainsFunc(records[1:], func(r record) bool { return len(r.cells) != width }) {
		return false
	}
	if quotedNames.MatchString(t.lineAt(records[0].line)) {
		return true
	}
	// With no quotes, it must be told from one column of "5 kg" or of dates and times.
	last := records[1].cells[width-1]
	return usual != "," && names > 1 && infer.FamilyOf(last) != infer.TextFamily && infer.FamilyOf(t.lineAt(records[1].line)) == infer.TextFamily
}

var quotedNames = regexp.MustCompile(`^"[^"]*"( "[^"]*")*\s*$`)

// commasAreDecimal is true where there are commas below the first record, and each is within a number.
func commasAreDecimal(records []record) bool {
	found := false
	for _, r := range records[1:] {
		for _, cell := range r.cells {
			if strings.Contains(cell, ",") {
				found = infer.IsNumber(cell, ',')
				if !found {
					return false
				}
			}
		}
	}
	return found
}

func (t *top) layout(usual string, s *Settings) (*layout, error) {
	if len(t.lines) == 0 {
		return nil, fault.At(*s.HeaderRow, "header_row points here, but there are no column names")
	}
	var separator string
	switch {
	case s.Separator != "":
		separator = s.Separator
	case t.declared != "":
		separator = t.declared
	case t.fenced:
		separator = "\t"
	case t.quote == `"` && quotedNames.MatchString(t.lines[0]) && t.partedBySpaces(usual):
		separator = " " // whatever the quoted cells hold
	default:
		separator = t.separator(usual)
	}
	records, broken := t.records(separator)
	if len(records) == 0 && broken != nil {
		return nil, broken
	}
	found, err := t.findTable(records, separator, s)
	if err != nil {
		return nil, err
	}
	if s.HeaderRow == nil && broken == nil && !strings.ContainsAny(t.lineAt(found.line), "\r\n") {
		return nil, fault.At(found.line, "the file ends within its first row: is it cut short?")
	}
	found.quote = t.quote
	found.escapes = separator == " " || found.rowNames && separator == "\t"
	if t.fenced {
		found.last = matrixEnd
		found.needsLast = true
	}
	return found, nil
}

func (t *top) findTable(records []record, separator string, s *Settings) (*layout, error) {
	if t.fenced && len(records) > 0 && s.HeaderRow == nil {
		return newLayout(separator, records[0], true), nil
	}
	quotedHeader := len(records) > 0 && t.quote != "" && strings.HasPrefix(t.lineAt(records[0].line), t.quote)
	below := slices.IndexFunc(records, func(r record) bool { return !isComment(r.cells[0]) })
	if below >= 0 && (s.HeaderRow == nil || *s.HeaderRow == records[below].line) && hasRowNames(records[below:], quotedHeader || separator == "\t") {
		found := newLayout(separator, records[below], true)
		found.header = slices.Insert(found.header, 0, "")
		found.rowNames = true
		return found, nil
	}
	found, err := findTable(records, separator, s)
	if err == nil && found.named && s.HeaderRow == nil {
		err = refuseNarrowRows(records, found)
	}
	return found, err
}

// findTable finds the first row of a table among the top records of a file or a sheet. A sheet has no separator.
func findTable(records []record, separator string, s *Settings) (*layout, error) {
	if s.HeaderRow != nil && *s.HeaderRow > 0 {
		if len(records) == 0 || records[0].line != *s.HeaderRow {
			return nil, fault.At(*s.HeaderRow, "header_row points here, but there are no column names")
		}
		return newLayout(separator, records[0], true), nil
	}
	if width, _ := commonWidth(records); s.HeaderRow == nil || width > 1 { // or else each line has the table's one cell
		records = belowComments(records)
	}
	if len(records) == 0 {
		return nil, fault.At(1, "there are only comments and blank rows")
	}
	if s.HeaderRow != nil {
		return newLayout(separator, records[0], false), nil
	}
	records, err := belowTitles(records, separator)
	if err != nil {
		return nil, err
	}
	if line := laterHeader(records, s); line != 0 {
		return nil, fault.At(line, "this may be a header, below notes or another table: set header_row to %d or %d, or save each table by itself",
			records[0].line, line)
	}
	named, err := startsWithHeader(records, s)
	if err != nil {
		return nil, err
	}
	return newLayout(separator, records[0], named), nil
}

func newLayout(separator string, first record, named bool) *layout {
	header := make([]string, len(first.cells))
	if named {
		copy(header, first.cells)
		if name, marked := strings.CutPrefix(header[0], "#"); marked && name != "" && name[0] != ' ' {
			header[0] = name
		}
	}
	return &layout{separator: separator, header: header, line: first.line, named: named}
}
