package tabular

import (
	"regexp"
	"strings"
	"unicode"

	"qis/catalog"
)

// CSV writes a header and the rows. Null is an empty cell, and empty text is "".
func (t *Table) CSV() []byte {
	if len(t.columns) == 0 {
		return nil
	}
	var out []byte
	for _, column := range t.columns {
		out = append(appendField(out, defuse(column.Name, catalog.String.Type())), ',')
	}
	out[len(out)-1] = '\n'
	for _, row := range t.rows {
		for i, column := range t.columns {
			// Readers skip an empty line, so a lone null is written like empty text.
			if text, present := textAt(row, i); present || len(t.columns) == 1 {
				out = appendField(out, defuse(text, column.Type))
			}
			out = append(out, ',')
		}
		out[len(out)-1] = '\n'
	}
	return out
}

func appendField(out []byte, text string) []byte {
	if text != "" && !strings.ContainsAny(text, "\",;\t\r\n") {
		return append(out, text...)
	}
	return append(append(append(out, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

var negativeNumber = regexp.MustCompile(`^-\d+(\.\d+)?([eE][-+]?\d+)?$`)

// defuse puts an apostrophe before text that a spreadsheet would run as a formula.
// A sign alone, as for a DNA strand, is no formula.
func defuse(text string, columnType catalog.Type) string {
	visible := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	switch {
	case strings.IndexAny(visible, "=+-@＝＋－＠") != 0, text == "-", text == "+":
		return text
	case !columnType.Is(catalog.String) && negativeNumber.MatchString(text):
		return text
	}
	return "'" + text
}
