package format

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// tablesOfSheets gives a table for each sheet that is not empty, and one for each further table that stands beside it.
func tablesOfSheets(in *Input, sheets []*sheet) ([]*Table, error) {
	if len(sheets) > maxTables {
		return nil, errTooManySheets
	}
	names := make([]naming, len(sheets))
	for i, s := range sheets {
		names[i] = in.names.inFile("Sheet "+s.name, strings.TrimSpace(s.name))
		in.names.keep(&names[i])
	}
	for i, s := range sheets {
		if s.count > 0 || s.err != nil {
			in.names.choose(&names[i])
		}
	}
	var tables []*Table
	for i, s := range sheets {
		if s.count == 0 && s.err == nil {
			continue
		}
		inquiry := in.inquiryOf(names[i].chosen)
		for n, within := range s.tableSpans(inquiry) {
			name := names[i]
			if n > 0 {
				name = in.names.inFile(fmt.Sprintf("%s, table %d", name.origin, n+1), fmt.Sprintf("%s_%d", name.chosen, n+1))
				in.names.keep(&name)
				in.names.choose(&name)
				inquiry = in.inquiryOf(name.chosen)
			}
			table := &Table{Name: name.chosen, Origin: in.names.qualified(name.origin), Sheet: s.name}
			table.Cells, table.Err = s.cellsOf(within, inquiry)
			tables = append(tables, table)
		}
	}
	switch {
	case len(tables) == 0:
		return nil, fault.At(0, "the workbook is empty")
	case len(tables) > maxTables:
		return nil, errTooManySheets
	}
	return tables, nil
}

var errTooManySheets = fault.At(0, "the workbook has more than the limit of %d sheets or tables", maxTables)

func (s *sheet) top(within span) (top []record, err error) {
	from := 0
	if s.in.HeaderRow != nil {
		from = *s.in.HeaderRow
	}
	err = s.each(within, from, func(row spanRow) bool {
		if s.in.LastLine > 0 && row.line > s.in.LastLine {
			return false
		}
		if !startsWithAny(row.cells[0], s.in.Comments) {
			row.cells = slices.Clone(row.cells)
			top = append(top, row.record)
		}
		return len(top) < topLines
	})
	return top, err
}

func (s *sheet) layout(within span) (*layout, error) {
	if s.err != nil {
		return nil, s.err
	}
	top, err := s.top(within)
	if err != nil {
		return nil, err
	}
	if joined := s.joinedHeader(top, within); joined != nil {
		return joined, nil
	}
	return findTable(top, "", s.in.Settings)
}

func (s *sheet) cellsOf(within span, inquiry *infer.Inquiry) (infer.Cells, error) {
	found, err := s.layout(within)
	if err != nil {
		return infer.Cells{}, err
	}
	from := found.line
	if found.named {
		from++
	}
	hints, err := s.hints(within, from)
	each := func(ctx context.Context, visit func(int, []string) error) (failure error) {
		end := newEnding(s.in.Settings, len(found.header), false, visit)
		err := s.each(within, from, func(row spanRow) bool {
			failure = ctx.Err()
			if failure != nil || end.isPast(row.line) {
				return false
			}
			if !startsWithAny(row.cells[0], s.in.Comments) {
				failure = end.take(row.record)
			}
			return failure == nil
		})
		if err = cmp.Or(err, failure); err != nil {
			return err
		}
		return end.notes.finish(inquiry)
	}
	return infer.Cells{Header: found.header, Hints: hints, DropBlank: found.named, MayEndInTotal: true, Inquiry: inquiry, Each: each}, err
}

// hints finds the columns that must stay text, since a cell that is stored as text would change as a number.
func (s *sheet) hints(within span, from int) ([]infer.Hint, error) {
	hints := make([]infer.Hint, within.right-within.left)
	err := s.each(within, from, func(row spanRow) bool {
		for i, cell := range row.cells {
			if row.numbers[i] {
				hints[i].Literals |= infer.NumberCell
			} else if s.in.ChangesAsNumber(cell) {
				hints[i].Literals |= infer.StringLiteral | infer.NumberCell // it may be meant as a number all the same
			}
		}
		return s.in.LastLine == 0 || row.line < s.in.LastLine
	})
	return hints, err
}
