package format

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/richardlehane/mscfb"

	"qis/sources/files/fault"
)

// The records of [MS-XLS] that hold values, or say how to read them.
const (
	recordFormula    = 0x0006
	recordEnd        = 0x000A
	recordFrom1904   = 0x0022
	recordPassword   = 0x002F
	recordSheet      = 0x0085
	recordShortRun   = 0x00BD
	recordStyle      = 0x00E0
	recordMerges     = 0x00E5
	recordStrings    = 0x00FC
	recordSharedText = 0x00FD
	recordNumber     = 0x0203
	recordText       = 0x0204
	recordBoolean    = 0x0205
	recordResultText = 0x0207
	recordShort      = 0x027E
	recordFormat     = 0x041E
	recordBegin      = 0x0809

	excel97 = 0x0600
)

// oldWorkbook reads the binary format of Excel 97 to 2003. A library unpacks its container. The records are
// read here, since the libraries for those pass over formulas and errors in silence.
type oldWorkbook struct {
	cellSpeller
	stream  []byte
	strings []string
	// starts holds where each of the sheets begins in stream.
	sheets []*sheet
	starts []int
}

func readOldWorkbook(ctx context.Context, in *Input) ([]*Table, error) {
	w := &oldWorkbook{cellSpeller: cellSpeller{in: in}}
	err := in.readAt(ctx, w.unpack)
	if err == nil {
		err = w.readGlobals()
	}
	for i := 0; err == nil && i < len(w.sheets); i++ {
		in.Progress.Enter("reading " + w.sheets[i].name)
		err = cmp.Or(ctx.Err(), w.readSheet(w.sheets[i], w.starts[i]))
	}
	if err != nil && !explained(ctx, err) {
		err = fault.At(0, "this is no XLS workbook, or is damaged or cut short (%v): if it is text or XLSX, give it that extension", err)
	}
	if err != nil {
		return nil, err
	}
	return tablesOfSheets(in, w.sheets)
}

var errBefore97 = fault.At(0, "the workbook is from before Excel 97: save it as .xlsx")

func (w *oldWorkbook) unpack(content *io.SectionReader) (err error) {
	defer func() {
		if recover() != nil { // the library indexes by numbers that it reads from the file
			err = errors.New("its sectors do not fit together")
		}
	}()
	container, err := mscfb.New(content)
	if err != nil {
		return err
	}
	for _, file := range container.File {
		switch {
		case len(file.Path) > 0 || !strings.EqualFold(file.Name, "Workbook"):
		case file.Size < 0 || file.Size > content.Size():
			return io.ErrUnexpectedEOF
		default:
			w.stream = make([]byte, file.Size)
			_, err = io.ReadFull(file, w.stream)
			return err
		}
	}
	if slices.ContainsFunc(container.File, func(file *mscfb.File) bool { return strings.EqualFold(file.Name, "Book") }) {
		return errBefore97
	}
	return errors.New("it holds no workbook, or is protected by a password")
}

func (w *oldWorkbook) readGlobals() error {
	const worksheet = 0
	var styles styleSheet
	err := eachRecord(w.stream, func(r *biffRecord) error {
		switch r.kind {
		case recordBegin:
			if r.uint16() != excel97 {
				return errBefore97
			}
		case recordPassword:
			return fault.At(0, "the workbook is protected by a password")
		case recordFrom1904:
			w.from1904 = r.uint16() == 1
		case recordFormat:
			id := r.uint16()
			styles.Formats = append(styles.Formats, numberFormat{id, r.text(r.uint16())})
		case recordStyle:
			r.skip(2)
			styles.Styles = append(styles.Styles, cellStyle{r.uint16()})
		case recordStrings:
			r.skip(4)
			for count := r.uint32(); count > 0 && r.more(); count-- {
				w.strings = append(w.strings, r.text(r.uint16()))
			}
		case recordSheet:
			start := r.uint32()
			hidden := r.uint8()&3 != 0
			if kind := r.uint8(); kind == worksheet && !hidden {
				w.sheets = append(w.sheets, &sheet{in: w.in, name: r.text(r.uint8())})
				w.starts = append(w.starts, start)
			}
		}
		return nil
	})
	w.styles = styles.cellFormats()
	if len(w.sheets) > maxTables {
		return errTooManySheets
	}
	return err
}

// oldCell is a cell that holds something. Lines and columns count from 1.
type oldCell struct {
	line, column int
	text         string
}

func (w *oldWorkbook) readSheet(s *sheet, start int) error {
	var cells []oldCell
	err := eachRecord(w.stream[min(start, len(w.stream)):], func(r *biffRecord) error {
		switch r.kind {
		case recordMerges:
			for count := r.uint16(); count > 0 && r.more(); count-- {
				s.merges = append(s.merges, merge{r.uint16() + 1, r.uint16() + 1, r.uint16(), r.uint16()})
			}
		case recordResultText: // it follows its formula
			if len(cells) > 0 {
				cells[len(cells)-1].text = w.plainText(r.text(r.uint16()))
			}
		case recordShortRun:
			const styleAndNumber = 6
			cell := oldCell{line: r.uint16() + 1, column: r.uint16()}
			for len(r.data) >= styleAndNumber {
				cell.column++
				cell.text = w.cellText(recordShort, r)
				cells = append(cells, cell)
			}
		case recordFormula, recordSharedText, recordNumber, recordText, recordBoolean, recordShort:
			cells = append(cells, oldCell{r.uint16() + 1, r.uint16() + 1, w.cellText(r.kind, r)})
		}
		return nil
	})
	slices.SortStableFunc(cells, func(a, b oldCell) int { return cmp.Or(a.line-b.line, a.column-b.column) })
	for i := 0; i < len(cells) && err == nil; i++ {
		s.put(cells[i].line, cells[i].column, cells[i].text)
		if i+1 == len(cells) || cells[i+1].line != cells[i].line {
			err = s.endRow(cells[i].line, 1)
		}
	}
	return err
}

// cellText reads a cell's style and value.
func (w *oldWorkbook) cellText(kind int, r *biffRecord) string {
	format := w.formatAt(r.uint16())
	number := func(value float64) string { return w.numberText(strconv.FormatFloat(value, 'g', -1, 64), format) }
	switch kind {
	case recordText:
		return w.plainText(r.text(r.uint16()))
	case recordSharedText:
		index := r.uint32()
		if index >= len(w.strings) {
			r.err = errors.New("a cell refers to a text that it lacks")
			return ""
		}
		return w.plainText(w.strings[index])
	case recordBoolean:
		value := r.uint8()
		return booleanOrError(value, r.uint8() == 1)
	case recordShort:
		return number(shortNumber(uint32(r.uint32())))
	}
	bits := uint64(r.uint32()) | uint64(r.uint32())<<32
	if kind == recordNumber || bits>>48 != 0xFFFF {
		return number(math.Float64frombits(bits))
	}
	// The result of a formula that is no number has its sort in the first byte, and its value in the third.
	const boolean, failure = 1, 2
	if sort := uint8(bits); sort == boolean || sort == failure {
		return booleanOrError(int(uint8(bits>>16)), sort == failure)
	}
	return ""
}

// shortNumber unpacks 30 bits of an integer or of a float, which may stand for a hundredth of that.
func shortNumber(bits uint32) float64 {
	const hundredths, integer = 1, 2
	value := math.Float64frombits(uint64(bits&^3) << 32)
	if bits&integer != 0 {
		value = float64(int32(bits) >> 2)
	}
	if bits&hundredths != 0 {
		value /= 100
	}
	return value
}

var oldErrors = map[int]string{0x00: "#NULL!", 0x07: "#DIV/0!", 0x0F: "#VALUE!", 0x17: "#REF!", 0x1D: "#NAME?", 0x24: "#NUM!", 0x2A: "#N/A"}

func booleanOrError(value int, isError bool) string {
	if isError {
		return cmp.Or(oldErrors[value], "#ERROR!")
	}
	return strconv.FormatBool(value != 0)
}
