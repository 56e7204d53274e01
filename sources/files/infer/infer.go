// Package infer finds the type of each column from the text of all its cells, and converts the cells to values.
package infer

import (
	"cmp"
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
	// Earlier is the type that it had to keep, if any.
	Earlier catalog.Type
	// Inference is FromNothing for as long as it has never held a value.
	Inference catalog.Inference
	// Infinite is set where a cell is an infinity.
	Infinite bool
	// commaInDoubt is set where it is text, since its commas may part the items of lists.
	commaInDoubt bool
	mark         byte
	order        dateOrder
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

// habits is what the columns that can be read in only one way show of a file.
type habits struct {
	separator                          string
	point, comma, dayFirst, monthFirst bool
}

func habitsOf(surveys []survey, separator string) habits {
	h := habits{separator: separator}
	for i := range surveys {
		s := &surveys[i]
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
	spelledAsCodes := c.Hint.Literals == 0 && chosen.places.paddedFraction() && codeLikeName.MatchString(c.Name)
	c.Infinite = seen.infinite.line != 0
	switch {
	case seen.values == 0 && c.Infinite:
		c.Found = catalog.String
	case seen.values == 0:
		c.Found = c.Hint.known().Kind
	case !seen.pure(seen.family), !chosen.holds(), c.only == NoFamily && (mayBeNames || quoted || spelledAsCodes):
		c.Found = catalog.String
	case c.Infinite && chosen.kind != catalog.Int && chosen.kind != catalog.Float:
		c.Found = catalog.String
	case c.Infinite:
		c.Found = catalog.Float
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
	case !point.holds() && comma.traits&hasFraction != 0 && (!commaFile || h.separator != ";" && comma.places.paddedFraction() && comma.places.uneven()):
		// 12,8 beside 7,10 is more likely two pairs, since whoever pads decimals pads them all.
		c.commaInDoubt = seen.pure(numberFamily) && c.Hint.Literals&StringLiteral == 0
		c.mark = ',' // for a column that types makes a number
		return reading{}, nil
	case !point.holds() && commaFile, h.separator == ";" && h.comma && !h.point:
		c.mark = ','
		return comma, nil
	case !point.holds():
		return reading{}, nil // addresses such as 10.100.200.123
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
	cell = c.prepared(cell)
	statedFloat := c.Declared.Is(catalog.Float) || c.Hint.Stated.Is(catalog.Float)
	switch {
	case cell == "":
		return nil, nil
	case IsMarker(cell) && !c.Type.Is(catalog.JSON, catalog.Bytes) && (!statedFloat || !strings.EqualFold(cell, "NaN")):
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
