// Package infer finds the type of each column from the text of all its cells, and converts the cells to values.
package infer

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources/files/fault"
)

// Column is how the cells at one position become values.
type Column struct {
	Name     string
	Position int
	Hint     Hint
	// Declared is the type that `types` gives, if any.
	Declared catalog.Type
	*Options
	Type catalog.Type
	// Found is the kind that the values alone call for, or 0 if there are none.
	Found catalog.Kind
	mark  byte
	order dateOrder
	// ambiguous says that some cell would give another value by the other mark or order.
	ambiguous bool
}

// Convention says how the cells were read, where that decides their values.
func (c *Column) Convention() string {
	switch {
	case !c.ambiguous:
		return ""
	case c.Type.Numeric() && c.mark == ',':
		return "a decimal comma"
	case c.Type.Numeric():
		return "a decimal point"
	case !c.Type.Is(catalog.Date, catalog.LocalDateTime, catalog.DateTime):
		return ""
	case c.order.dayFirst:
		return "the day first"
	}
	return "the month first"
}

// Result is what one read of a whole table shows.
type Result struct {
	Columns  []Column
	Rows     int
	Warnings []string
}

// Columns reads a whole table to find the type and spelling of each column. declared and earlier hold, by name,
// the types that the configuration gives and those of the last capture. If the last row is a total, it is left out of table.
func Columns(ctx context.Context, table *Cells, options *Options, declared, earlier map[string]catalog.Type) (*Result, error) {
	names := table.Names()
	columns := make([]Column, len(names))
	surveys := make([]survey, len(names))
	var unsettled []int
	for i, name := range names {
		h := table.hint(i)
		columns[i] = Column{Name: name, Position: i, Hint: h, Declared: declared[name], Options: options.forColumn(h)}
		settled := h.Serial || (h.Stated.Kind > catalog.Int && (declared[name].Kind == 0 || !h.Stated.Is(catalog.String)))
		if !settled {
			unsettled = append(unsettled, i)
		}
	}
	found := &Result{}
	warning, err := table.eachButTotal(ctx, table.Hints == nil && !options.AllText, func(line int, cells []string) {
		for _, i := range unsettled {
			surveys[i].add(line, cells[i], columns[i].Options)
		}
		found.Rows++
	})
	if err != nil {
		return nil, err
	}
	found.warn(warning)
	habits := habitsOf(surveys, table.Separator)
	for i, c := range columns {
		seen := &surveys[i]
		if table.DropBlank && seen.values == 0 && strings.TrimSpace(table.Header[i]) == "" {
			continue
		}
		doubt := c.choose(seen, habits)
		c.Type = c.TypeOf(c.Declared, c.Found, earlier[c.Name])
		if doubt != nil && !c.Type.Is(catalog.String) {
			return nil, doubt
		}
		found.warn(c.warning(seen, earlier[c.Name]))
		found.Columns = append(found.Columns, c)
	}
	return found, nil
}

func (i *Result) warn(warning string) {
	if warning != "" {
		i.Warnings = append(i.Warnings, warning)
	}
}

// habits is what the columns that can be read in only one way show of a file.
type habits struct {
	separator                          string
	point, comma, dayFirst, monthFirst bool
}

func habitsOf(surveys []survey, separator string) habits {
	h := habits{separator: separator}
	for _, s := range surveys {
		if s.pure(numberFamily) {
			h.point = h.point || (s.point.holds() && s.comma.failed && s.point.traits&hasFraction != 0)
			h.comma = h.comma || (s.comma.holds() && s.point.failed && s.comma.traits&hasFraction != 0)
		}
		if s.pure(momentFamily) {
			h.dayFirst = h.dayFirst || (s.dayFirst.holds() && s.monthFirst.failed)
			h.monthFirst = h.monthFirst || (s.monthFirst.holds() && s.dayFirst.failed)
		}
	}
	return h
}

// choose finds the column's kind and spelling. Its error matters only if the cells are to be converted.
func (c *Column) choose(seen *survey, h habits) (doubt error) {
	c.mark = cmp.Or(c.DecimalMark, ".")[0]
	c.order = dateOrder{dayFirst: c.DateOrder != "mdy", stated: c.DateOrder != ""}
	c.ambiguous = seen.ambiguous.line != 0
	var chosen reading
	switch seen.family {
	case numberFamily:
		chosen, doubt = c.chooseMark(seen, h)
	case momentFamily:
		chosen, doubt = c.chooseOrder(seen, h)
	case booleanFamily:
		chosen.kind = catalog.Boolean
	case TextFamily: // where `types` asks for dates, they may be mixed with serial numbers
		_, doubt = c.chooseOrder(seen, h)
	}
	mayBeNames := chosen.traits&(mayBeName|isQuantity) == mayBeName && c.Hint.Literals&NumberLiteral == 0
	quoted := c.Hint.Literals&StringLiteral != 0 && seen.family != momentFamily
	switch {
	case seen.values == 0:
		c.Found = c.Hint.known().Kind
	case !seen.pure(seen.family) || !chosen.holds() || mayBeNames || quoted:
		c.Found = catalog.String
	default:
		c.Found = chosen.kind
	}
	return doubt
}

func (c *Column) chooseMark(seen *survey, h habits) (reading, error) {
	point, comma := seen.point, seen.comma
	commaFile := h.separator == ";" || (h.comma && !h.point && h.separator != ",")
	switch {
	case c.DecimalMark == ",":
		return comma, nil
	case !comma.holds() || seen.ambiguous.line == 0:
		return point, nil
	case point.holds() && h.point && !h.comma:
		return point, nil
	case point.holds() && point.traits&hasGroups == 0 && !commaFile:
		return point, nil
	case !point.holds() && commaFile, h.separator == ";" && h.comma && !h.point:
		c.mark = ','
		return comma, nil
	case !point.holds() && (h.point || comma.traits&hasFraction == 0):
		return reading{}, nil // lists such as 1,2 and addresses such as 10.100.200.123
	}
	return reading{kind: catalog.Float}, fault.At(seen.ambiguous.line,
		`%s in column %q can be read in more than one way: set decimal to "." or ",", or make the column a String under types`,
		scalar.Excerpt(seen.ambiguous.cell), c.Name)
}

func (c *Column) chooseOrder(seen *survey, h habits) (reading, error) {
	switch {
	case seen.dayFirst.holds() && (seen.monthFirst.failed || seen.ambiguous.line == 0 || (h.dayFirst && !h.monthFirst)):
		return seen.dayFirst, nil
	case seen.monthFirst.holds() && (seen.dayFirst.failed || (h.monthFirst && !h.dayFirst)):
		c.order.dayFirst = false
		return seen.monthFirst, nil
	case seen.ambiguous.line == 0:
		return reading{}, nil
	}
	doubt := fault.At(seen.ambiguous.line, "%s in column %q may have the day or the month first: set date_order to dmy or mdy",
		scalar.Excerpt(seen.ambiguous.cell), c.Name)
	return seen.dayFirst, doubt
}

// Value converts a cell of a column that is not a String.
func (c *Column) Value(cell string) (scalar.Value, error) {
	cell = Trim(cell)
	switch {
	case cell == "" || c.IsNull(cell):
		return nil, nil
	case c.Type.Numeric():
		return numberValue(c.Type, cell, c.mark)
	case c.Type.Is(catalog.Date, catalog.Time, catalog.LocalDateTime, catalog.DateTime):
		return momentValue(c.Type, cell, c.order)
	}
	return scalar.Parse(c.Type, cell)
}

// PlainValue converts a plainly written number without going through its canonical text. It is nil for any other cell.
func (c *Column) PlainValue(cell string) any {
	switch {
	case c.Type == catalog.Int.Type(), c.Type == catalog.BigInt.Type():
		if n := len(cell); n > 0 && n < len("2147483647") && AllDigits(cell) {
			return int64(digitsValue(cell))
		}
	case c.Type == catalog.Float.Type():
		if n, ok := readNumber(cell, c.mark); ok {
			if f, err := strconv.ParseFloat(n.text, 64); err == nil {
				return f
			}
		}
	}
	return nil
}
