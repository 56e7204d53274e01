package format

import (
	"context"
	"encoding/xml"
	"io"
	slashed "path"
	"strings"
)

// workbook reads XLSX itself, since the libraries give a cell's raw value with its format only from a sheet held whole in memory.
type workbook struct {
	cellSpeller
	parts   *archive
	strings []string
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func readWorkbook(ctx context.Context, in *Input) (tables []*Table, err error) {
	err = in.readAt(ctx, func(content *io.SectionReader) error {
		parts, err := openArchive(in, content, "XLSX workbook")
		if err != nil {
			return err
		}
		sheets, err := (&workbook{cellSpeller: cellSpeller{in: in}, parts: parts}).sheets(ctx)
		if err == nil {
			tables, err = tablesOfSheets(in, sheets)
		}
		return err
	})
	return tables, err
}

// relatedTo lists the parts that one refers to, or for "" those of the whole file. Each has the last word of its type, and its whole name.
func (w *workbook) relatedTo(ctx context.Context, part string) ([]relationship, error) {
	var related struct {
		All []relationship `xml:"Relationship"`
	}
	folder, name := slashed.Split(part)
	err := w.parts.decode(ctx, folder+"_rels/"+name+".rels", &related)
	for i, r := range related.All {
		target := strings.ReplaceAll(r.Target, `\`, "/")
		if !slashed.IsAbs(target) {
			target = slashed.Join(folder, target)
		}
		related.All[i] = relationship{r.ID, slashed.Base(r.Type), partKey(target)}
	}
	return related.All, err
}

// mainPart names the part that lists the sheets.
func (w *workbook) mainPart(ctx context.Context) string {
	related, _ := w.relatedTo(ctx, "") // without them, it is looked for in the usual place
	for _, r := range related {
		if r.Type == "officeDocument" {
			return r.Target
		}
	}
	return "xl/workbook.xml"
}

// sheets reads those that are visible.
func (w *workbook) sheets(ctx context.Context) (sheets []*sheet, _ error) {
	var book struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	main := w.mainPart(ctx)
	if err := w.parts.decode(ctx, main, &book); err != nil {
		return nil, err
	}
	w.from1904 = book.Properties.Date1904
	sheetParts, err := w.readShared(ctx, main)
	if err != nil {
		return nil, err
	}
	for _, entry := range book.Sheets {
		if sheetParts[entry.ID] == "" || strings.Contains(strings.ToLower(entry.State), "hidden") {
			continue
		}
		if len(sheets) == maxTables {
			return nil, errTooManySheets
		}
		w.in.Progress.Enter("reading " + entry.Name)
		s := &xlsxSheet{sheet: &sheet{in: w.in, name: entry.Name}, book: w}
		if err := w.parts.parse(ctx, sheetParts[entry.ID], s.take); err != nil {
			return nil, err
		}
		sheets = append(sheets, s.sheet)
	}
	return sheets, nil
}

// readShared reads the strings and styles, and returns the parts of the sheets by their ids.
func (w *workbook) readShared(ctx context.Context, main string) (sheets map[string]string, _ error) {
	related, err := w.relatedTo(ctx, main)
	sheets = map[string]string{}
	for _, r := range related {
		switch {
		case err != nil:
		case r.Type == "worksheet":
			sheets[r.ID] = r.Target
		case r.Type == "sharedStrings" && w.parts.parts[r.Target] != nil: // a cell that needs one says so
			err = w.readStrings(ctx, r.Target)
		case r.Type == "styles":
			var styles styleSheet
			err = w.parts.decode(ctx, r.Target, &styles)
			w.styles = styles.cellFormats()
		}
	}
	return sheets, err
}

func (w *workbook) readStrings(ctx context.Context, target string) error {
	var text cellText
	return w.parts.parse(ctx, target, func(token xml.Token) error {
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "si" {
			w.strings = append(w.strings, text.finish())
		}
		return text.take(token)
	})
}
