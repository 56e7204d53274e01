package format

import (
	"encoding/xml"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// xlsxSheet turns the tokens of a worksheet's part into the rows of a sheet.
type xlsxSheet struct {
	*sheet
	book *workbook
	line int
	cell rawCell
	text cellText
}

// rawCell is a cell of a sheet, less its value. Columns count from 1.
type rawCell struct {
	column      int
	kind, style string
	formula     bool
}

func (s *xlsxSheet) take(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		if err := s.start(token); err != nil {
			return err
		}
	case xml.EndElement:
		switch token.Name.Local {
		case "c":
			s.endCell()
		case "row":
			return s.endRow(s.line, 1)
		}
	}
	return s.text.take(token)
}

func (s *xlsxSheet) start(element xml.StartElement) (err error) {
	switch element.Name.Local {
	case "row":
		s.line++
		s.cell = rawCell{}
		if number := attribute(element, "r"); number != "" {
			s.line, err = strconv.Atoi(number)
		}
	case "c":
		s.text.finish()
		s.cell = rawCell{column: s.cell.column + 1, kind: attribute(element, "t"), style: attribute(element, "s")}
		if place := attribute(element, "r"); place != "" {
			s.cell.column, _ = placeOf(place)
		}
	case "f":
		s.cell.formula = true
	case "is":
		s.text.finish() // some writers give a value beside the text
		s.cell.kind = "inlineStr"
	case "mergeCell":
		from, to, _ := strings.Cut(attribute(element, "ref"), ":")
		left, top := placeOf(from)
		right, bottom := placeOf(to)
		if 0 < left && left <= right {
			s.merges = append(s.merges, merge{top, bottom, left - 1, right - 1})
		}
	}
	return err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// placeOf gives 27 and 7 for AA7.
func placeOf(place string) (column, line int) {
	letters := 0
	for ; letters < min(len(place), len("XFD")) && 'A' <= place[letters] && place[letters] <= 'Z'; letters++ {
		column = column*26 + int(place[letters]-'A') + 1
	}
	line, _ = strconv.Atoi(place[letters:])
	return column, line
}

func (s *xlsxSheet) endCell() {
	text, err := s.textOf(s.cell, s.text.finish())
	if err != nil {
		s.fail(s.line, "cell %d %v", s.cell.column, err)
	}
	s.put(s.line, s.cell.column, text)
}

var errUnsavedResult = errors.New("has a formula whose result was not saved: open the workbook in a spreadsheet, and save it")

// textOf spells a cell as a clean CSV file would.
func (s *xlsxSheet) textOf(cell rawCell, value string) (string, error) {
	w := s.book
	switch {
	case value == "" && cell.formula && cell.kind != "str" && cell.kind != "inlineStr":
		return "", errUnsavedResult
	case value == "":
		return "", nil
	case cell.kind == "b":
		return strconv.FormatBool(value == "1" || value == "true"), nil
	case cell.kind == "" || cell.kind == "n":
		style, _ := strconv.Atoi(cell.style)
		return w.numberText(infer.Trim(value), w.formatAt(style)), nil
	case cell.kind == "s":
		index, err := strconv.Atoi(infer.Trim(value))
		if err != nil || index < 0 || index >= len(w.strings) {
			return "", errors.New("refers to a text that the workbook lacks")
		}
		value = w.strings[index]
	}
	return w.plainText(value), nil
}

// cellText gathers the text of a cell or a shared string, without the phonetic guides of Japanese.
type cellText struct {
	text             []byte
	within, phonetic bool
	// inline is set once a cell has had its text, after which a value beside that counts for nothing.
	inline bool
}

func (c *cellText) take(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		c.phonetic = c.phonetic || token.Name.Local == "rPh"
		c.inline = c.inline || token.Name.Local == "is"
		c.within = !c.phonetic && (token.Name.Local == "t" || token.Name.Local == "v" && !c.inline)
	case xml.EndElement:
		c.within, c.phonetic = false, c.phonetic && token.Name.Local != "rPh"
	case xml.CharData:
		if c.within {
			c.text = append(c.text, token...)
		}
	}
	if len(c.text) > maxRecordBytes {
		return fault.At(0, "a cell is longer than the limit of %s", bytesText(maxRecordBytes))
	}
	return nil
}

var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func (c *cellText) finish() string {
	text := string(c.text)
	c.text = c.text[:0]
	c.inline = false
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseInt(escape[2:6], 16, 32)
		return string(rune(code))
	})
}
