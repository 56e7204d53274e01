package files

import (
	"context"
	"strings"

	"qis/catalog"
	"qis/query/scalar"
)

// column is how the cells at one position become values.
type column struct {
	name     string
	position int
	hint     hint
	// declared is the type that `types` gives, if any.
	declared catalog.Type
	settings *settings
	of       catalog.Type
	// found is the kind that the values alone call for, or 0 if there are none.
	found catalog.Kind
	mark  byte
	order dateOrder
	// ambiguous says that some cell would give another value by the other mark or order.
	ambiguous bool
}

// convention says how the cells were read, where that decides their values.
func (c *column) convention() string {
	switch {
	case !c.ambiguous:
		return ""
	case c.of.Numeric() && c.mark == ',':
		return "a decimal comma"
	case c.of.Numeric():
		return "a decimal point"
	case !c.of.Is(catalog.Date, catalog.LocalDateTime, catalog.DateTime):
		return ""
	case c.order.dayFirst:
		return "the day first"
	}
	return "the month first"
}

// inference is what one read of a whole table shows.
type inference struct {
	columns  []column
	rows     int
	warnings []string
}

func infer(ctx context.Context, table *textTable, s *settings, previous *catalog.Schema) (*inference, error) {
	found, surveys := &inference{}, make([]survey, len(table.header))
	names, own, settled := columnNames(table.header), make([]*settings, len(surveys)), make([]bool, len(surveys))
	declared := s.declaredTypes(table.name, names)
	for i, name := range names {
		h := table.hint(i)
		own[i] = s.forColumn(h)
		settled[i] = h.serial || (h.stated.Kind > catalog.Int && (declared[name].Kind == 0 || !h.stated.Is(catalog.String)))
	}
	warning, err := table.eachButTotal(ctx, table.hints == nil && !s.AllText, func(line int, cells []string) {
		for i, cell := range cells {
			if !settled[i] {
				surveys[i].add(line, cell, own[i])
			}
		}
		found.rows++
	})
	if err != nil {
		return nil, err
	}
	found.warn(warning)
	habits, earlier := habitsOf(surveys, table.separator), typesIn(previous, table.name)
	for i, name := range names {
		seen, s := &surveys[i], own[i]
		if table.dropBlank && seen.values == 0 && strings.TrimSpace(table.header[i]) == "" {
			continue
		}
		c := column{name: name, position: i, hint: table.hint(i), declared: declared[name], settings: s, mark: '.', order: dateOrder{s.DateOrder != "mdy", s.DateOrder != ""}}
		if s.DecimalMark != "" {
			c.mark = s.DecimalMark[0]
		}
		c.ambiguous = seen.ambiguous.line != 0
		doubt := c.choose(seen, habits, s)
		c.of = s.typeOf(c.declared, c.found, earlier[name])
		if doubt != nil && !c.of.Is(catalog.String) {
			return nil, doubt
		}
		found.warn(c.warning(seen, earlier[name]))
		found.columns = append(found.columns, c)
	}
	return found, nil
}

func (i *inference) warn(warning string) {
	if warning != "" {
		i.warnings = append(i.warnings, warning)
	}
}

func typesIn(schema *catalog.Schema, table string) map[string]catalog.Type {
	types := map[string]catalog.Type{}
	if schema == nil {
		return types
	}
	for _, candidate := range schema.Tables {
		if candidate.Name.Name == table {
			for _, c := range candidate.Columns {
				types[c.Name] = c.Type
			}
		}
	}
	return types
}

// typeOf is the type that a column is served as.
func (s *settings) typeOf(declared catalog.Type, found catalog.Kind, earlier catalog.Type) catalog.Type {
	if declared.Kind != 0 {
		return declared
	}
	if kind := widen(found, earlier.Kind); kind != 0 && !s.AllText && !earlier.List {
		return kind.Type()
	}
	return catalog.String.Type()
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
func (c *column) choose(seen *survey, h habits, s *settings) (doubt error) {
	var chosen reading
	switch seen.family {
	case numberFamily:
		chosen, doubt = c.chooseMark(seen, h, s)
	case momentFamily:
		chosen, doubt = c.chooseOrder(seen, h)
	case booleanFamily:
		chosen.kind = catalog.Boolean
	case textFamily: // where `types` asks for dates, they may be mixed with serial numbers
		_, doubt = c.chooseOrder(seen, h)
	}
	mayBeNames := chosen.traits&(mayBeName|isQuantity) == mayBeName && c.hint.literals&numberLiteral == 0
	quoted := c.hint.literals&stringLiteral != 0 && seen.family != momentFamily
	switch {
	case seen.values == 0:
		c.found = c.hint.known().Kind
	case !seen.pure(seen.family) || !chosen.holds() || mayBeNames || quoted:
		c.found = catalog.String
	default:
		c.found = chosen.kind
	}
	return doubt
}

func (c *column) chooseMark(seen *survey, h habits, s *settings) (reading, error) {
	point, comma := seen.point, seen.comma
	commaFile := h.separator == ";" || (h.comma && !h.point && h.separator != ",")
	switch {
	case s.DecimalMark == ",":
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
	return reading{kind: catalog.Float}, faultf(seen.ambiguous.line,
		`%s in column %q can be read in more than one way: set decimal to "." or ",", or make the column a String under types`,
		scalar.Excerpt(seen.ambiguous.cell), c.name)
}

func (c *column) chooseOrder(seen *survey, h habits) (reading, error) {
	switch {
	case seen.dayFirst.holds() && (seen.monthFirst.failed || seen.ambiguous.line == 0 || (h.dayFirst && !h.monthFirst)):
		return seen.dayFirst, nil
	case seen.monthFirst.holds() && (seen.dayFirst.failed || (h.monthFirst && !h.dayFirst)):
		c.order.dayFirst = false
		return seen.monthFirst, nil
	case seen.ambiguous.line == 0:
		return reading{}, nil
	}
	doubt := faultf(seen.ambiguous.line, "%s in column %q may have the day or the month first: set date_order to dmy or mdy",
		scalar.Excerpt(seen.ambiguous.cell), c.name)
	return seen.dayFirst, doubt
}

// value converts a cell of a column that is not a String.
func (c *column) value(cell string) (scalar.Value, error) {
	switch cell = trim(cell); {
	case cell == "" || c.settings.isNull(cell):
		return nil, nil
	case c.of.Numeric():
		return numberValue(c.of, cell, c.mark)
	case c.of.Is(catalog.Date, catalog.Time, catalog.LocalDateTime, catalog.DateTime):
		return momentValue(c.of, cell, c.order)
	}
	return scalar.Parse(c.of, cell)
}
