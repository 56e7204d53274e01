package infer

import (
	"context"
	"slices"
	"strings"

	"qis/catalog"
)

// Known is what is known of a table's columns before its cells are read, by their names.
type Known struct {
	// Declared has the types that the configuration gives.
	Declared map[string]catalog.Type
	// Earlier has the columns of the last capture.
	Earlier map[string]catalog.ColumnDef
}

// Kept is the type that a column has to keep, or none.
func (k Known) Kept(name string) catalog.Type {
	if earlier := k.Earlier[name]; earlier.Inference != catalog.FromNothing {
		return earlier.Type
	}
	return catalog.Type{}
}

// Result is what one read of a whole table shows.
type Result struct {
	Columns []Column
	Rows    int
}

// twinSuffix ends the name of the column that gives a better type to one that must stay text.
const twinSuffix = "_v2"

// Columns reads a whole table to find the type and spelling of each column, and puts its doubts to the table's Inquiry.
// If the last row is a total, it is left out of table.
func Columns(ctx context.Context, table *Cells, options *Options, known Known) (*Result, error) {
	names := table.Names()
	columns := make([]Column, len(names))
	surveys := make([]survey, len(names))
	var unsettled []int
	for i, name := range names {
		h := table.hint(i)
		columns[i] = Column{Name: name, Position: i, Hint: h, Declared: known.Declared[name], Options: options.forColumn(h)}
		columns[i].applyAnswers(table.Inquiry)
		settled := h.Serial || (h.Stated.Kind > catalog.Int && (columns[i].Declared.Kind == 0 || !h.Stated.Is(catalog.String)))
		if !settled {
			unsettled = append(unsettled, i)
		}
	}
	found := &Result{}
	err := table.eachButTotal(ctx, options, func(line int, cells []string) {
		for _, i := range unsettled {
			surveys[i].add(line, cells[i], columns[i].Options)
		}
		found.Rows++
	})
	if err != nil {
		return nil, err
	}
	habits := habitsOf(surveys, table.Separator)
	var twins []Column
	var searches []*mergeSearch
	for i := range columns {
		c, seen := &columns[i], &surveys[i]
		if table.DropBlank && seen.values+seen.markers == 0 && seen.infinite.line == 0 && strings.TrimSpace(table.Header[i]) == "" {
			continue
		}
		ambiguous := c.choose(seen, habits)
		c.settle(seen, known, table.Inquiry)
		if ambiguous != nil && !c.Type.Is(catalog.String) {
			return nil, ambiguous
		}
		if twin, needed := c.twin(seen, known); needed && ambiguous == nil && !slices.Contains(names, twin.Name) {
			twins = append(twins, twin)
			c.ask(table.Inquiry, keptBesideTwin, seen.first)
		} else if doubt, cell, raised := c.doubtOfText(seen, table.Inquiry.Table); raised && c.Type.Is(catalog.String) {
			c.ask(table.Inquiry, doubt, cell)
		}
		if search := c.mergeSearch(seen); search != nil {
			searches = append(searches, search)
		}
		found.Columns = append(found.Columns, *c)
	}
	found.Columns = append(found.Columns, twins...)
	if err := findMerges(ctx, table, searches); err != nil {
		return nil, err
	}
	for _, search := range searches {
		if search.found.line != 0 {
			search.column.ask(table.Inquiry, trailingZeros, search.found)
		}
	}
	return found, nil
}

// inferred is false where an option or an answer has given the type.
func (c *Column) inferred() bool { return c.Declared.Kind == 0 && !c.AllText }

func (c *Column) ask(inquiry *Inquiry, doubt Doubt, cell witness) (choice string) {
	if !c.inferred() {
		return ""
	}
	return inquiry.Ask(c.Name, doubt, cell.line, cell.cell)
}

// settle gives the column its type.
func (c *Column) settle(seen *survey, known Known, inquiry *Inquiry) {
	earlier := known.Earlier[c.Name]
	c.Earlier = known.Kept(c.Name)
	if c.Found.Type().Numeric() && c.mayBeSerials(seen, c.Earlier) && c.ask(inquiry, serialDates, seen.first) == asDates {
		c.Declared = catalog.LocalDateTime.Type()
		if c.Found == catalog.Int {
			c.Declared = catalog.Date.Type()
		}
	}
	kept := c.Earlier
	if kept.Is(catalog.String) && c.Found != 0 && (c.only != NoFamily || inquiry.Answer(c.Name, yearTopic)+inquiry.Answer(c.Name, commaTopic) != "") {
		kept = catalog.Type{} // a curator has asked for the narrower type
	}
	c.Type = c.typeOf(c.Declared, c.Found, kept)
	c.Inference = catalog.FromCells
	// A catalog of format 4 tells of a column's values only by its sample.
	neverHeld := kept.Kind == 0 || earlier.Inference == "" && kept.Is(catalog.String) && earlier.Sample == ""
	if c.Found == 0 && c.inferred() && neverHeld {
		c.Inference = catalog.FromNothing
	}
}

// twin is the same cells under their better type, where a catalog of format 4 has published them as text.
// The text stays as it is, since clients may count on a marker or on trailing zeros.
func (c *Column) twin(seen *survey, known Known) (twin Column, needed bool) {
	twin = *c
	twin.Name += twinSuffix
	twin.Earlier = known.Kept(twin.Name)
	twin.Type = c.typeOf(known.Declared[twin.Name], c.Found, twin.Earlier)
	wasTwin := twin.Earlier.Kind != 0 && known.Earlier[twin.Name].Comment == twinOrigin(c.Name)
	released := c.Earlier.Is(catalog.String) && known.Earlier[c.Name].Inference == ""
	twin.Hint.Origin = twinOrigin(c.Name)
	improves := seen.values > 0 && c.Found != catalog.String
	return twin, c.Type.Is(catalog.String) && (wasTwin || released && improves && c.inferred())
}

func twinOrigin(name string) string {
	return "The cells of " + name + ", under the type that they have."
}

// mergeSearch is nil unless two of the column's cells may become one number.
func (c *Column) mergeSearch(seen *survey) *mergeSearch {
	places := &seen.point.places
	if c.mark == ',' {
		places = &seen.comma.places
	}
	if !c.inferred() || !c.Type.Numeric() || c.Hint.Literals != 0 || !places.mayMerge() || quantityLikeName.MatchString(c.Name) {
		return nil
	}
	return &mergeSearch{column: c, places: places, written: map[float64]int8{}}
}

// Widened reports whether the column has its type only because it had it before.
func (c *Column) Widened() bool {
	return c.Type != c.typeOf(c.Declared, c.Found, catalog.Type{})
}
