package format

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// delimitedBy is the reader of CSV and its kin. usual is the separator that the extension suggests, and known is its profile or nil.
func delimitedBy(usual string, known *profile) reader {
	return func(ctx context.Context, in *Input) ([]*Table, error) {
		d := &delimited{in: in, inquiry: in.inquiryOf(in.File.Table)}
		found, err := d.findLayout(ctx, usual, known)
		if err != nil {
			return nil, err
		}
		text := infer.Cells{
			Header: found.header, Hints: found.hints, DropBlank: found.named, Separator: found.separator,
			MayEndInTotal: found.profile == nil, Inquiry: d.inquiry,
			Each: func(ctx context.Context, visit func(int, []string) error) error {
				return d.readLines(ctx, func(lines *lineReader) error { return found.eachRow(lines, in.Settings, d.inquiry, visit) })
			},
		}
		return []*Table{{Name: in.File.Table, Cells: text}}, nil
	}
}

// delimited is a file of delimited text that is being read.
type delimited struct {
	in      *Input
	inquiry *infer.Inquiry
}

func (d *delimited) readLines(ctx context.Context, use func(*lineReader) error) error {
	return d.in.read(ctx, func(content io.Reader) error { return use(newLineReader(content, d.in.Encoding)) })
}

func (d *delimited) findLayout(ctx context.Context, usual string, known *profile) (*layout, error) {
	found, err := d.byProfile(ctx, known)
	if found != nil || err != nil {
		return found, err
	}
	s := d.in.Settings
	quote := s.Quote
	answer := d.inquiry.Answer("", quotesTopic)
	if answer == asPlain && !s.QuoteStated {
		quote = ""
	}
	var top *top
	err = d.readLines(ctx, func(lines *lineReader) (err error) {
		top, err = readTop(lines, s, quote)
		return err
	})
	if err != nil {
		return nil, err
	}
	found, err = top.layout(usual, s)
	if err != nil || found.separator != "\t" || s.QuoteStated || answer != "" || strings.HasPrefix(top.lineAt(found.line), quote) {
		return found, err
	}
	err = d.readLines(ctx, func(lines *lineReader) error {
		plain, err := found.quotesNothing(lines, s, d.inquiry)
		if plain {
			top.quote = ""
			found, err = top.layout(usual, s)
		}
		return err
	})
	return found, err
}

// byProfile is nil unless the file is of a format that has a profile, and no option says how to read it.
func (d *delimited) byProfile(ctx context.Context, known *profile) (found *layout, err error) {
	if s := d.in.Settings; s.HeaderRow != nil || s.Separator != "" && s.Separator != "\t" {
		return nil, nil
	}
	if known == nil {
		err = d.readLines(ctx, func(lines *lineReader) error {
			first, _ := lines.next() // a fault is met again
			known = profileNamedBy(first)
			return nil
		})
	}
	if known == nil || err != nil {
		return nil, err
	}
	err = d.readLines(ctx, func(lines *lineReader) (err error) {
		found, err = known.layout(lines)
		return err
	})
	// Columns that have been published by their positions keep those names, and the types that their cells gave them.
	if earlier := d.in.names.earlierNamed(d.in.File.Table); found != nil && earlier != nil && earlier.Column("column_1") != nil {
		clear(found.header)
		found.hints = nil
	}
	return found, err
}

// layout says where the table lies in a delimited file.
type layout struct {
	separator string
	// quote is empty where nothing is quoted. With escapes, a backslash protects one, as R writes it.
	quote   string
	escapes bool
	header  []string
	hints   []infer.Hint
	// line is the first line of the table. It holds the header if named is set.
	line  int
	named bool
	// rowNames is set where each row starts with a cell that the header has no name for.
	rowNames bool
	// last starts the line that ends the table, if one may. With needsLast, one must.
	last      string
	needsLast bool
	profile   *profile
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) }

// openRecords gives a reader that stands at the first row.
func (l *layout) openRecords(lines *lineReader, s *Settings) (*recordReader, error) {
	for lines.number < l.line-1 {
		if _, err := lines.next(); err != nil {
			return nil, err
		}
	}
	records := &recordReader{
		nextLine: lines.next, separator: l.separator, quote: l.quote, escapes: l.escapes, keepPadding: s.AllText, line: lines.number,
	}
	if l.named {
		if _, err := records.next(); err != nil {
			return nil, err
		}
	}
	records.last = l.last
	records.ignored = s.Comments
	if l.profile != nil {
		records.ignored = slices.Concat(s.Comments, l.profile.ignored)
	}
	return records, nil
}

func (l *layout) eachRow(lines *lineReader, s *Settings, inquiry *infer.Inquiry, visit func(int, []string) error) error {
	records, err := l.openRecords(lines, s)
	rows := &rowFitter{layout: l, inquiry: inquiry, visit: visit}
	end := newEnding(s, len(l.header), true, rows.take)
	for afterBlank := false; err == nil; {
		var cells []string
		cells, err = records.next()
		switch {
		case end.isPast(records.start):
			err = io.EOF
		case err != nil:
		case l.isBlank(cells, records.hadQuotes):
			afterBlank = true
		case s.Comments == nil && rows.isComment(cells, records.lines[0]):
		default:
			if len(records.lines) > 1 && !s.QuoteStated {
				l.askOfSpan(records, inquiry)
			}
			rows.noteEnding(records)
			err = end.take(record{records.start, cells, afterBlank})
			afterBlank = false
		}
	}
	switch {
	case !isEnd(err):
		return err
	case l.needsLast && !records.ended && s.LastLine == 0:
		return fault.At(lines.number, "the line %s is missing: is the file cut short?", l.last)
	}
	return end.notes.finish(inquiry)
}

// isBlank is false of "" in a single column, which is a row.
func (l *layout) isBlank(cells []string, hadQuotes bool) bool {
	return extent(cells) == 0 && (len(l.header) > 1 || !hadQuotes)
}
