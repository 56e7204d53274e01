package infer

import (
	"context"
	"strconv"
	"strings"

	"qis/catalog"
)

// Cells is the cells of a table, as a format gives them.
type Cells struct {
	// Header has a name for each column. Names may be empty or repeated.
	Header []string
	// Hints is nil, or has one for each column.
	Hints []Hint
	// DropBlank drops the columns that have neither a name nor a value.
	DropBlank bool
	// Separator is evidence of the decimal mark, in the formats that have one.
	Separator string
	// MayEndInTotal is set in the formats that people add a row of sums to.
	MayEndInTotal bool
	// Inquiry takes the questions of the table. Each may add to it.
	Inquiry *Inquiry
	// Each visits the records, which are as wide as the header. It is called more than once.
	// The slice of cells is valid only until visit returns.
	Each func(ctx context.Context, visit func(line int, cells []string) error) error
}

// Null is the null of the formats that tell it from empty text. It is not UTF-8, so no text equals it.
const Null = "\xff"

// Hint is what a format knows of a column beyond the text of its cells.
type Hint struct {
	Origin string
	// Stated is the type that the file declares, if it does.
	Stated catalog.Type
	// Literals are the kinds of value that the file writes in the column.
	Literals Literal
	// Serial marks a column of row numbers, which qis adds and no option touches.
	Serial bool
}

// Literal is a set of the ways in which a format writes values. Plain text is none of them.
type Literal uint8

const (
	// NumberLiteral is a number that the format itself types, so its decimal mark is a point.
	NumberLiteral Literal = 1 << iota
	// StringLiteral is quoted text, which is no number however it looks.
	StringLiteral
	// EmptyLiteral is a string of no characters that is not a null.
	EmptyLiteral
	// NumberCell is a spreadsheet's number, which is spelled with the decimal mark of the options.
	NumberCell
)

// known is the type of a column whatever its cells, or where that is Int, the narrowest that it may have.
func (h Hint) known() catalog.Type {
	if h.Serial {
		return catalog.Int.Type()
	}
	return h.Stated
}

func (t *Cells) hint(position int) Hint {
	if t.Hints == nil {
		return Hint{}
	}
	return t.Hints[position]
}

// Names lists the columns. It names unnamed columns by position, and numbers the repeats of a name.
func (t *Cells) Names() []string {
	names := make([]string, len(t.Header))
	taken := map[string]bool{}
	for i, cell := range t.Header {
		if name := strings.TrimSpace(cell); name != "" && !taken[name] {
			names[i] = name
			taken[name] = true
		}
	}
	for i, cell := range t.Header {
		if names[i] != "" {
			continue
		}
		wanted := strings.TrimSpace(cell)
		if wanted == "" {
			wanted = "column_" + strconv.Itoa(i+1)
		}
		names[i] = Numbered(wanted, func(name string) bool { return taken[name] })
		taken[names[i]] = true
	}
	return names
}

// Numbered is the first of wanted, wanted_2, wanted_3 and so on that is not taken.
func Numbered(wanted string, taken func(string) bool) string {
	name := wanted
	for n := 2; taken(name); n++ {
		name = wanted + "_" + strconv.Itoa(n)
	}
	return name
}

// Trim is strings.TrimSpace, but costs next to nothing for the usual cell, which has no padding.
func Trim(cell string) string {
	if cell == "" || (cell[0]-'!' <= '~'-'!' && cell[len(cell)-1]-'!' <= '~'-'!') {
		return cell
	}
	return strings.TrimSpace(cell)
}
