package format

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"qis/sources/files/fault"
)

// odsReader turns the content of an OpenDocument spreadsheet into sheets.
type odsReader struct {
	cellSpeller
	sheets []*sheet
	// hidden holds the names of the styles that hide a sheet, and style is that of the one being read.
	hidden map[string]bool
	style  string

	// sheet is nil within one that is hidden.
	sheet             *sheet
	line, column      int
	rowRepeats, depth int
	// cell is the start of the cell that is being read, at cellDepth, and aside the depth of a comment or drawing within it.
	cell             xml.StartElement
	cellDepth, aside int
	text             strings.Builder
	paragraphs       int
	inParagraph      bool
}

// maxSheetRows is that of LibreOffice's largest sheets.
const maxSheetRows = 1 << 24

func readOpenDocument(ctx context.Context, in *Input) (tables []*Table, err error) {
	err = in.readAt(ctx, func(content *io.SectionReader) error {
		parts, err := openArchive(in, content, "OpenDocument spreadsheet")
		if err != nil {
			return err
		}
		r := &odsReader{cellSpeller: cellSpeller{in: in}, hidden: map[string]bool{}}
		if err := parts.parse(ctx, "content.xml", r.take); err != nil {
			return err
		}
		tables, err = tablesOfSheets(in, r.sheets)
		return err
	})
	return tables, err
}

// countIn is an attribute that says how many there are of something, or 1.
func countIn(element xml.StartElement, name string) int {
	count, _ := strconv.Atoi(attribute(element, name))
	return min(max(count, 1), maxSheetRows)
}

func (r *odsReader) take(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		r.depth++
		if r.cellDepth > 0 {
			r.startInCell(token)
		} else {
			r.start(token)
		}
	case xml.CharData:
		if r.inParagraph && r.aside == 0 {
			r.text.Write(token)
		}
	case xml.EndElement:
		r.depth--
		return r.end(token.Name.Local)
	}
	switch {
	case r.text.Len() > maxRecordBytes:
		return fault.At(r.line, "a cell is longer than the limit of %s", bytesText(maxRecordBytes))
	case len(r.sheets) > maxTables:
		return errTooManySheets
	}
	return nil
}

func (r *odsReader) start(element xml.StartElement) {
	switch element.Name.Local {
	case "style":
		r.style = attribute(element, "name")
	case "table-properties":
		r.hidden[r.style] = attribute(element, "display") == "false"
	case "table":
		r.sheet = nil
		r.line = 1
		if !r.hidden[attribute(element, "style-name")] {
			r.sheet = &sheet{in: r.in, name: attribute(element, "name")}
			r.sheets = append(r.sheets, r.sheet)
		}
	case "table-row":
		r.column = 1
		r.rowRepeats = countIn(element, "number-rows-repeated")
	case "table-cell", "covered-table-cell":
		r.cell = element.Copy()
		r.cellDepth = r.depth
		r.paragraphs = 0
		r.text.Reset()
	}
}

func (r *odsReader) startInCell(element xml.StartElement) {
	switch name := element.Name.Local; {
	case r.aside > 0:
	case name == "p" && r.depth == r.cellDepth+1:
		if r.paragraphs > 0 {
			r.text.WriteByte('\n')
		}
		r.paragraphs++
		r.inParagraph = true
	case !r.inParagraph, name == "annotation", name == "ruby-text":
		r.aside = r.depth
	case name == "s":
		r.text.WriteString(strings.Repeat(" ", countIn(element, "c")))
	case name == "tab":
		r.text.WriteByte('\t')
	case name == "line-break":
		r.text.WriteByte('\n')
	}
}

func (r *odsReader) end(name string) error {
	switch {
	case r.aside > 0:
		if r.depth < r.aside {
			r.aside = 0
		}
	case r.cellDepth > 0 && r.depth < r.cellDepth:
		r.cellDepth = 0
		r.endCell()
	case r.cellDepth > 0:
		r.inParagraph = r.depth > r.cellDepth
	case name == "table":
		r.sheet = nil
	case name == "table-row" && r.sheet != nil:
		r.line += r.rowRepeats
		return r.sheet.endRow(r.line-r.rowRepeats, r.rowRepeats)
	}
	return nil
}

func (r *odsReader) endCell() {
	repeats := countIn(r.cell, "number-columns-repeated")
	column := max(r.column, 1)
	r.column = column + repeats
	if r.sheet == nil || r.cell.Name.Local == "covered-table-cell" {
		return
	}
	rows, columns := countIn(r.cell, "number-rows-spanned"), countIn(r.cell, "number-columns-spanned")
	if rows > 1 || columns > 1 {
		r.sheet.merges = append(r.sheet.merges, merge{r.line, r.line + rows - 1, column - 1, column + columns - 2})
	}
	text := r.cellText()
	for i := 0; i < repeats && text != "" && r.sheet.err == nil; i++ {
		r.sheet.put(r.line, column+i, text)
	}
}

var odsDuration = regexp.MustCompile(`^PT(\d+)H(\d+)M(\d+)(\.\d+)?S$`)

// cellText spells the cell as a clean CSV file would.
func (r *odsReader) cellText() string {
	shown := r.text.String()
	kind := attribute(r.cell, "value-type")
	// LibreOffice says in an attribute of its own that a formula has failed.
	failed := slices.ContainsFunc(r.cell.Attr, func(a xml.Attr) bool { return a.Name.Local == "value-type" && a.Value == "error" })
	switch {
	case failed:
	case kind == "float", kind == "percentage", kind == "currency":
		var format cellFormat
		if strings.HasPrefix(shown, "0") && strings.Trim(shown, "0123456789") == "" {
			format.digits = len(shown)
		}
		return r.numberText(attribute(r.cell, "value"), format)
	case kind == "boolean":
		return attribute(r.cell, "boolean-value")
	case kind == "date":
		return strings.Replace(attribute(r.cell, "date-value"), "T", " ", 1)
	case kind == "time":
		if parts := odsDuration.FindStringSubmatch(attribute(r.cell, "time-value")); parts != nil {
			return fmt.Sprintf("%02s:%02s:%02s%s", parts[1], parts[2], parts[3], parts[4])
		}
	case kind == "" && shown == "" && attribute(r.cell, "formula") != "" && r.paragraphs == 0:
		r.sheet.fail(r.line, "cell %d %v", r.column-1, errUnsavedResult)
	}
	return r.plainText(cmp.Or(attribute(r.cell, "string-value"), shown))
}
