package format

import (
	"slices"
	"strconv"
	"strings"

	"qis/query/scalar"
	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// belowComments drops the comments at the top, but not a header or rows that begin with the same mark.
func belowComments(records []record) []record {
	width, _ := commonWidth(records)
	for len(records) > 0 && isComment(records[0].cells[0]) {
		cells := records[0].cells
		if len(cells) == width && extent(cells) > 1 && len(records) > 1 {
			prose := strings.HasPrefix(cells[0][1:], " ") || strings.HasPrefix(cells[0], "##")
			next := compareWithRest(records[1:])
			aboveData := next.unlike == 0 && (!prose || (len(next.like) > 0 && !isComment(records[1].cells[0])))
			if aboveData {
				break
			}
		}
		records = records[1:]
	}
	return records
}

// belowTitles drops what stands above the table: rows of one cell, and notes that a blank row sets apart.
func belowTitles(records []record, separator string) ([]record, error) {
	widest := 0
	for _, r := range records {
		widest = max(widest, filled(r.cells))
	}
	if width, share := commonWidth(records); widest < 2 || width < 2 || (share < 0.5 && len(records) > 20) {
		return records, nil
	}
	isTitle := func(r record) bool { return extent(r.cells) == 1 || (filled(r.cells) == 1 && widest > 2) }
	start := slices.IndexFunc(records, func(r record) bool { return !isTitle(r) })
	if wide := slices.IndexFunc(records, func(r record) bool { return extent(r.cells) > 2 }); wide > 0 && records[wide].afterBlank {
		start = wide
	}
	if start <= 0 {
		return records, nil
	}
	first, contrast := records[start], compareWithRest(records[start:])
	allNames := len(contrast.like) == 0 && filled(first.cells) == extent(first.cells)
	if contrast.unlike > 0 || (allNames && (first.afterBlank || filled(first.cells) > 2)) {
		return records[start:], nil
	}
	if separator == "" {
		return nil, fault.At(records[0].line, "this may be a title or the header, since line %d has more cells: set header_row", first.line)
	}
	return nil, fault.At(records[0].line,
		"this may be a title or the header, since line %d has more cells when split at %q: set header_row, or separator", first.line, separator)
}

func filled(cells []string) int {
	count := 0
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

// contrast is how the first of some records compares with the others.
type contrast struct {
	// like lists the columns where it has a number, date or Boolean, as the others do.
	like []int
	// unlike counts the columns where the others have one of those, and it has something else.
	unlike int
	// recurs is set where one of its texts comes again in the same column.
	recurs bool
}

func compareWithRest(records []record) contrast {
	var c contrast
	for i, cell := range records[0].cells {
		own, below := infer.FamilyOf(cell), infer.NoFamily
		for _, r := range records[1:] {
			if i < len(r.cells) {
				below = below.With(infer.FamilyOf(r.cells[i]))
				c.recurs = c.recurs || (own == infer.TextFamily && r.cells[i] == cell)
			}
		}
		switch {
		case own == infer.NoFamily || below == infer.TextFamily:
		case own != infer.TextFamily && (own == below || len(records) == 1):
			c.like = append(c.like, i)
		case below != infer.NoFamily:
			c.unlike++
		}
	}
	return c
}

// startsWithHeader takes the first record for a header, unless it holds values like those below it.
func startsWithHeader(records []record, s *Settings) (bool, error) {
	first, c := records[0], compareWithRest(records)
	if len(records) > 2 && groupsNames(first, records[1:]) {
		return false, fault.At(first.line, "the header seems to go on in line %d: set header_row to the line with the column names", records[1].line)
	}
	years := !slices.ContainsFunc(c.like, func(i int) bool { return !isYear(first.cells[i]) })
	switch {
	case c.unlike > 0 || len(c.like) == 0:
		return true, nil
	case c.recurs || (c.like[0] == 0 && (!years || len(c.like) == 1)):
		s.Log.Debug("the first row holds values, so columns are named by position", "line", first.line)
		return false, nil
	case years && len(c.like) > 1:
		return true, nil
	}
	return false, fault.At(first.line, "this may be the header or a row, since it holds %s: set header_row to %d, or to 0 for no header",
		scalar.Excerpt(first.cells[c.like[0]]), first.line)
}

// laterHeader is the line of a row of names that a blank row sets apart, and that has numbers or dates below it, or 0.
func laterHeader(records []record, s *Settings) int {
	isValue := func(cell string) bool {
		return infer.FamilyOf(cell) != infer.TextFamily || slices.Contains(s.Nulls, cell)
	}
	for i := 1; i+1 < len(records); i++ {
		r := records[i]
		names := r.cells[:extent(r.cells)]
		if r.afterBlank && !records[i+1].afterBlank && len(names) > 1 && !slices.ContainsFunc(names, isValue) && compareWithRest(records[i:]).unlike > 0 {
			return r.line
		}
	}
	return 0
}

// groupsNames recognises a row with gaps above a full row of names.
func groupsNames(first record, rest []record) bool {
	named := extent(rest[0].cells)
	if named < 2 || named > len(first.cells) || filled(first.cells[1:named]) == named-1 {
		return false
	}
	c := compareWithRest(rest)
	return filled(rest[0].cells) == named && c.unlike > 0 && len(c.like) == 0
}

func isYear(cell string) bool {
	year, err := strconv.Atoi(cell)
	return err == nil && 1800 <= year && year <= 2200
}

// hasRowNames recognises a table as R writes it, whose header has no name for the first column.
// A header of one name is as likely to be a title, unless the file has another sign of R.
func hasRowNames(records []record, likeR bool) bool {
	names, rows := records[0].cells, records[1:]
	if len(rows) == 0 || filled(names) < len(names) || len(names) == 1 && !likeR || rows[0].afterBlank {
		return false
	}
	seen := map[string]bool{}
	lastFilled := false
	for _, r := range rows {
		if len(r.cells) != len(names)+1 || seen[r.cells[0]] {
			return false
		}
		seen[r.cells[0]] = true
		lastFilled = lastFilled || r.cells[len(names)] != ""
	}
	// The first row must be one of values. If it could be a header, what stands above it may be a title.
	hasValue := func(cells []string) bool {
		return slices.ContainsFunc(cells, func(cell string) bool { return infer.FamilyOf(cell) != infer.TextFamily })
	}
	firstIsRow := hasValue(rows[0].cells) || len(names) > 1
	return lastFilled && !hasValue(names) && firstIsRow && compareWithRest(rows).unlike == 0
}

// refuseNarrowRows refuses a header that is wider than every row, where the first of those could be the real one.
func refuseNarrowRows(records []record, found *layout) error {
	rows := slices.DeleteFunc(slices.Clone(records), func(r record) bool { return r.line <= found.line || isComment(r.cells[0]) })
	if len(rows) < 2 || slices.ContainsFunc(rows, func(r record) bool { return len(r.cells) >= extent(found.header) }) {
		return nil
	}
	if len(rows[0].cells) > 1 && len(compareWithRest(rows).like) > 0 {
		return nil
	}
	return fault.At(found.line, "this may be a title or the header, since no row below has its %d cells when split at %q: set header_row, or separator",
		extent(found.header), found.separator)
}
