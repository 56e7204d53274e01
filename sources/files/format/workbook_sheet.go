package format

import (
	"context"
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// sheet spools the rows of a worksheet that are not blank. A row's line is its number.
type sheet struct {
	book  *workbook
	rows  stream
	count int
	// left and right bound the columns that hold anything.
	left, right int
	// err is why the sheet cannot be served, though the others may be.
	err error

	line  int
	cells []string
	cell  rawCell
	text  cellText
}

// cellJoint parts the cells of a spooled row. It is not UTF-8, so no cell holds it.
const cellJoint = "\xfe"

func (s *sheet) take(token xml.Token) error {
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
			return s.endRow()
		}
	}
	return s.text.take(token)
}

func (s *sheet) start(element xml.StartElement) (err error) {
	switch element.Name.Local {
	case "row":
		s.line, s.cells, s.cell = s.line+1, s.cells[:0], rawCell{}
		if number := attribute(element, "r"); number != "" {
			s.line, err = strconv.Atoi(number)
		}
	case "c":
		s.cell = rawCell{column: s.cell.column + 1, kind: attribute(element, "t"), style: attribute(element, "s")}
		if place := attribute(element, "r"); place != "" {
			s.cell.column = columnNumber(place)
		}
		if s.cell.column <= len(s.cells) {
			return fmt.Errorf("the cells of row %d are out of order", s.line)
		}
	case "f":
		s.cell.formula = true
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

// columnNumber is 1 for A7, and 27 for AA7.
func columnNumber(place string) (number int) {
	for i := 0; i < min(len(place), len("XFD")) && 'A' <= place[i] && place[i] <= 'Z'; i++ {
		number = number*26 + int(place[i]-'A') + 1
	}
	return number
}

func (s *sheet) endCell() {
	text, err := s.book.textOf(s.cell, s.text.finish())
	switch {
	case s.err != nil:
	case err != nil:
		s.err = fault.At(s.line, "cell %d %v", s.cell.column, err)
	case text != "" && s.cell.column > maxColumns:
		s.err = fault.At(s.line, "the row has more cells than the limit of %d", maxColumns)
	case text != "":
		s.cells = append(append(s.cells, make([]string, s.cell.column-1-len(s.cells))...), text)
	}
}

func (s *sheet) endRow() error {
	if extent(s.cells) == 0 {
		return nil
	}
	size := 0
	for _, cell := range s.cells {
		size += len(cell)
		if size > maxRecordBytes {
			return fault.At(s.line, "the row is longer than the limit of %s", bytesText(maxRecordBytes))
		}
	}
	if left := slices.IndexFunc(s.cells, func(cell string) bool { return cell != "" }); s.count == 0 || left < s.left {
		s.left = left
	}
	s.count, s.right = s.count+1, max(s.right, len(s.cells))
	return s.book.in.spool.add(&s.rows, entry{line: max(s.line, 1), text: strings.Join(s.cells, cellJoint)})
}

// each visits the rows from a line on, all of one width, for as long as visit returns true.
func (s *sheet) each(from int, visit func(line int, cells []string) bool) (failure error) {
	cells := make([]string, s.right)
	s.book.in.Progress.begin(int64(s.count))
	for rows := s.book.in.spool.open(&s.rows, &failure); rows.place != pastEnd; rows.next() {
		rest := rows.text
		for i := range cells {
			cells[i], rest, _ = strings.Cut(rest, cellJoint)
		}
		s.book.in.Progress.done.Add(1)
		if rows.line >= from && !visit(rows.line, cells[s.left:]) {
			break
		}
	}
	return failure
}

func (s *sheet) table() *Table {
	found, err := s.layout()
	if err != nil {
		return &Table{Err: err}
	}
	from := found.line
	if found.named {
		from++
	}
	each := func(ctx context.Context, visit func(int, []string) error) (failure error) {
		err := s.each(from, func(line int, cells []string) bool {
			failure = ctx.Err()
			if failure == nil {
				failure = visit(line, cells)
			}
			return failure == nil
		})
		if err != nil {
			return err
		}
		return failure
	}
	return &Table{Cells: infer.Cells{Header: found.header, DropBlank: found.named, Each: each}}
}

func (s *sheet) layout() (*layout, error) {
	if s.err != nil {
		return nil, s.err
	}
	options, from := s.book.in.Settings, 0
	if options.HeaderRow != nil {
		from = *options.HeaderRow
	}
	var top []record
	err := s.each(from, func(line int, cells []string) bool {
		top = append(top, record{line, slices.Clone(cells), len(top) > 0 && top[len(top)-1].line < line-1})
		return len(top) < topLines
	})
	if err != nil {
		return nil, err
	}
	return findTable(top, "", options)
}
