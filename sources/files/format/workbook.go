package format

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"qis/sources/files/fault"
)

// workbook reads XLSX itself, since the libraries give a cell's raw value with its format only from a sheet held whole in memory.
type workbook struct {
	in    *Input
	parts map[string]*zip.File

	strings []string
	styles  []cellFormat
	// from1904 is set where days count from 1904, as on old Macs.
	from1904 bool
}

type sheetEntry struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	ID    string `xml:"id,attr"`
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// readWorkbook gives a table for each visible sheet that is not empty.
func readWorkbook(ctx context.Context, in *Input) (tables []*Table, err error) {
	err = in.readAt(ctx, func(content *io.SectionReader) error {
		w := &workbook{in: in, parts: map[string]*zip.File{}}
		if err := w.open(content); err != nil {
			return err
		}
		tables, err = w.tables(ctx)
		return err
	})
	return tables, err
}

func (w *workbook) open(content *io.SectionReader) error {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return fault.At(0, "this is no XLSX workbook: it may be cut short, protected by a password, or in another format")
	}
	// The sizes can be trusted: package zip fails on a part that is longer than it says.
	var unzipped int64
	for _, part := range archive.File {
		w.parts[strings.ToLower(part.Name)] = part
		unzipped += int64(min(part.UncompressedSize64, 1<<62))
		if err := w.in.Limits.checkUnzipped(unzipped, w.in.File.Size); err != nil {
			return err
		}
	}
	return nil
}

func (w *workbook) tables(ctx context.Context) ([]*Table, error) {
	var book struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []sheetEntry `xml:"sheets>sheet"`
	}
	var related struct {
		All []relationship `xml:"Relationship"`
	}
	if err := w.decode(ctx, "workbook.xml", &book); err != nil {
		return nil, err
	}
	if err := w.decode(ctx, "_rels/workbook.xml.rels", &related); err != nil {
		return nil, err
	}
	w.from1904 = book.Properties.Date1904
	sheetParts, err := w.readShared(ctx, related.All)
	if err != nil {
		return nil, err
	}
	sheets := slices.DeleteFunc(book.Sheets, func(s sheetEntry) bool {
		return sheetParts[s.ID] == "" || strings.Contains(strings.ToLower(s.State), "hidden")
	})
	if len(sheets) > maxTables {
		return nil, fault.At(0, "the workbook has more than the limit of %d sheets", maxTables)
	}
	names := make([]naming, len(sheets))
	for i, entry := range sheets {
		names[i] = w.in.names.inFile("Sheet "+entry.Name, strings.TrimSpace(entry.Name))
		w.in.names.keep(&names[i])
	}
	var tables []*Table
	for i, entry := range sheets {
		w.in.Progress.Enter("reading " + entry.Name)
		s := &sheet{book: w}
		if err := w.parse(ctx, sheetParts[entry.ID], s.take); err != nil {
			return nil, err
		}
		if s.count > 0 || s.err != nil {
			w.in.names.choose(&names[i])
			table := s.table()
			table.Name, table.Origin, table.Sheet = names[i].chosen, w.in.names.qualified(names[i].origin), entry.Name
			tables = append(tables, table)
		}
	}
	if len(tables) == 0 {
		return nil, fault.At(0, "the workbook is empty")
	}
	return tables, nil
}

// readShared reads the strings and styles, and returns the parts of the sheets by their ids.
func (w *workbook) readShared(ctx context.Context, related []relationship) (sheets map[string]string, err error) {
	sheets = map[string]string{}
	for _, r := range related {
		switch r.Type[strings.LastIndex(r.Type, "/")+1:] {
		case "worksheet":
			sheets[r.ID] = r.Target
		case "sharedStrings":
			err = w.readStrings(ctx, r.Target)
		case "styles":
			var styles styleSheet
			err = w.decode(ctx, r.Target, &styles)
			w.styles = styles.cellFormats()
		}
		if err != nil {
			return nil, err
		}
	}
	return sheets, nil
}

func (w *workbook) readStrings(ctx context.Context, target string) error {
	var text cellText
	return w.parse(ctx, target, func(token xml.Token) error {
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "si" {
			w.strings = append(w.strings, text.finish())
		}
		return text.take(token)
	})
}

// read passes use a decoder of one part, and the guard of its tokens.
func (w *workbook) read(ctx context.Context, target string, use func(*xml.Decoder, *meter) error) error {
	name, absolute := strings.CutPrefix(target, "/")
	if !absolute {
		name = "xl/" + name
	}
	part := w.parts[strings.ToLower(name)]
	if part == nil {
		return fault.At(0, "this is no XLSX workbook: it lacks %s", name)
	}
	content, err := part.Open()
	if err == nil {
		defer content.Close()
		w.in.Progress.begin(int64(part.UncompressedSize64))
		counted := &meter{ctx: ctx, from: content, check: func(count int64) error {
			w.in.Progress.reach(count)
			return nil
		}}
		guard := tokenGuard(ctx, counted, new(int64(maxRecordBytes)))
		err = use(xml.NewDecoder(guard), guard)
	}
	if err != nil && !explained(ctx, err) {
		return fault.At(0, "the workbook is damaged in %s (%v)", name, err)
	}
	return err
}

func (w *workbook) decode(ctx context.Context, target string, into any) error {
	return w.read(ctx, target, func(decoder *xml.Decoder, _ *meter) error { return decoder.Decode(into) })
}

func (w *workbook) parse(ctx context.Context, target string, take func(xml.Token) error) error {
	return w.read(ctx, target, func(decoder *xml.Decoder, guard *meter) error {
		for depth := 0; ; guard.count = 0 {
			token, err := decoder.RawToken()
			switch token.(type) {
			case xml.StartElement:
				depth++
			case xml.EndElement:
				depth--
			}
			switch {
			case errors.Is(err, io.EOF) && depth == 0:
				return nil
			case err == nil:
				err = take(token)
			}
			if err != nil {
				return err
			}
		}
	})
}
