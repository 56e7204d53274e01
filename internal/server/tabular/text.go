package tabular

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Text aligns the table for a terminal, and counts its rows.
func (t *Table) Text() []byte {
	lines := make([][]string, 2+len(t.rows))
	widths := make([]int, len(t.columns))
	for i, column := range t.columns {
		lines[0] = append(lines[0], printable(column.Name))
		widths[i] = displayWidth(lines[0][i])
		for n, row := range t.rows {
			text, present := textAt(row, i)
			if !present {
				text = "null"
			}
			text = printable(text)
			lines[2+n] = append(lines[2+n], text)
			widths[i] = max(widths[i], displayWidth(text))
		}
		lines[1] = append(lines[1], strings.Repeat("-", widths[i]))
	}
	var out []byte
	for _, line := range lines {
		for i, text := range line {
			if i == len(line)-1 {
				out = append(append(out, text...), '\n')
			} else {
				out = append(append(out, text...), strings.Repeat(" ", widths[i]-displayWidth(text)+2)...)
			}
		}
	}
	if len(t.rows) == 1 {
		return append(out, "(1 row)\n"...)
	}
	return fmt.Appendf(out, "(%d rows)\n", len(t.rows))
}

// printable keeps a value on its line, and from sending commands to the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

func displayWidth(text string) (cells int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			cells += 2
		case !unicode.Is(unicode.Mn, r):
			cells++
		}
	}
	return cells
}
