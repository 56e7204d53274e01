package format

import (
	"context"
	"errors"
	"io"
	"strings"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// delimitedBy is the reader of CSV and its kin. usual is the separator that the extension suggests.
func delimitedBy(usual string) reader {
	return func(ctx context.Context, in *Input) ([]*Table, error) {
		s := in.Settings
		var found *layout
		err := in.read(ctx, func(content io.Reader) error {
			top, err := readTop(newLineReader(content, s.Encoding), s)
			if err == nil {
				found, err = top.layout(usual, s)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		text := infer.Cells{
			Header: found.header, DropBlank: found.named, Separator: found.separator,
			Each: func(ctx context.Context, visit func(int, []string) error) error {
				return in.read(ctx, func(content io.Reader) error {
					return found.eachRecord(newLineReader(content, s.Encoding), s.AllText, visit)
				})
			},
		}
		return []*Table{{Name: in.File.Table, Cells: text}}, nil
	}
}

// layout says where the table lies in a delimited file.
type layout struct {
	separator string
	header    []string
	// line is the first line of the table. It holds the header if named is set.
	line  int
	named bool
}

func (l *layout) eachRecord(lines *lineReader, keepPadding bool, visit func(int, []string) error) error {
	var err error
	for err == nil && lines.number < l.line-1 {
		_, err = lines.next()
	}
	records := recordReader{nextLine: lines.next, separator: l.separator, keepPadding: keepPadding, line: lines.number}
	if err == nil && l.named {
		_, err = records.next()
	}
	for err == nil {
		var cells []string
		if cells, err = records.next(); err != nil || l.skips(cells, records.hadQuotes) {
			continue
		}
		if cells, err = l.fit(records.start, cells); err == nil {
			err = visit(records.start, cells)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// skips is true of blank rows, and of comments that cannot be rows. In a single column, "" is a row.
func (l *layout) skips(cells []string, hadQuotes bool) bool {
	if len(l.header) == 1 {
		return extent(cells) == 0 && !hadQuotes
	}
	return extent(cells) == 0 || (len(cells) == 1 && extent(l.header) > 1 && strings.HasPrefix(cells[0], "# "))
}

// fit forgives only a difference in separators at the end of a row, where no value can be misplaced.
func (l *layout) fit(line int, cells []string) ([]string, error) {
	width := len(l.header)
	if len(cells) == width {
		return cells, nil
	}
	if extent(cells) > width || (len(cells) < width && (!l.named || len(cells) < extent(l.header))) {
		return nil, fault.At(line, "the row has %d cells, but line %d has %d when split at %q: mend the row, or set separator or header_row",
			len(cells), l.line, width, l.separator)
	}
	for len(cells) < width {
		cells = append(cells, "")
	}
	return cells[:width], nil
}
