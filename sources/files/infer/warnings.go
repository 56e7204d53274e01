package infer

import (
	"fmt"
	"regexp"
	"strings"

	"qis/catalog"
	"qis/query/scalar"
)

var dateLikeName = regexp.MustCompile(`(?i:(^|[^a-z])(date|datum|day|dob|born|birthday|birthdate|created|updated|modified)($|[^a-z])|_(at|on)$)|[a-z](Date|At)$`)

var codeLikeName = regexp.MustCompile(`(?i:(^|[^a-z])(icd\d*(cm)?|code|version)($|[^a-z]))|[a-z](Code|Version)$`)

// formattedAmount matches $5, 5 €, 5%, (5), 5- and full-width digits.
var formattedAmount = regexp.MustCompile(`^(-?\p{Sc} ?-?[\d.,]+|-?[\d.,]+ ?[\p{Sc}%]|\(\p{Sc}?[\d.,]+\)|[\d.,]+-|[０-９．]+)$`)

// warning says why a column has another type than its owner may expect, and what would change that. It is usually empty.
func (c *Column) warning(seen *survey, earlier catalog.Type) string {
	if c.Declared.Kind != 0 || c.AllText || seen.values == 0 {
		return ""
	}
	wasDate := earlier.Is(catalog.Date, catalog.LocalDateTime)
	switch {
	case seen.serials == seen.values && c.Hint.Literals == 0 && (wasDate || dateLikeName.MatchString(c.Name)):
		return fmt.Sprintf("column %q may hold a spreadsheet's dates as numbers: if so, make it a Date under types", c.Name)
	case c.Found == catalog.Float && c.Hint.Literals == 0 && codeLikeName.MatchString(c.Name):
		return fmt.Sprintf("column %q is read as numbers, so that 1.10 is 1.1: if it holds codes, make it a String under types", c.Name)
	case c.Found != catalog.String || c.Hint.Literals&StringLiteral != 0:
	case seen.odd > 0 && seen.shortYears == seen.odd:
		return fmt.Sprintf("line %d: column %q is text, since the year in %s is unclear: set date_order to dmy or mdy",
			seen.firstOdd.line, c.Name, scalar.Excerpt(seen.firstOdd.cell))
	case seen.odd > 0 && seen.amounts == seen.odd:
		return fmt.Sprintf("line %d: column %q is text, since %s is not a plain number: save the column without its formatting to compare or sum it",
			seen.firstOdd.line, c.Name, scalar.Excerpt(seen.firstOdd.cell))
	case seen.odd > maxOddCells || seen.typed <= seen.odd || seen.family == TextFamily:
	case seen.firstOdd.line != 0 && !AllDigits(seen.firstOdd.cell):
		return fmt.Sprintf("line %d: column %q is text because of %s: list that under nulls if it stands for no value, or set types",
			seen.firstOdd.line, c.Name, scalar.Excerpt(seen.firstOdd.cell))
	case seen.family == momentFamily:
		return fmt.Sprintf("column %q is text, since it mixes orders of day and month, or times with and without a zone: set types", c.Name)
	}
	return ""
}

// mayBeSerial is true of the day numbers that a spreadsheet gives to the years from 1927 to 2064.
func mayBeSerial(cell string) bool { return countDigits(cell) == 5 && cell[0] <= '5' }

// hasShortYear is true of 1/31/24 and 31-Jan-24, but not of a version such as 1.2.10.
func hasShortYear(cell string) bool {
	_, dayFirst := readMoment(cell, dateOrder{dayFirst: true, stated: true})
	_, monthFirst := readMoment(cell, dateOrder{stated: true})
	return (dayFirst || monthFirst) && (!strings.Contains(cell, ".") || hasShape(cell, "00.00.00"))
}
