package infer

import (
	"regexp"
	"slices"
	"strings"
)

// markers are what programs and people write for no value.
var markers = []string{"na", "n/a", "#n/a", "nan", "null", ".", "-", "nat", "<na>", `\n`}

// IsMarker is true of a cell that is null in a column of numbers, dates or Booleans.
func IsMarker(cell string) bool {
	if len(cell) > len("#N/A") || cell == "" || ('0' <= cell[0] && cell[0] <= '9') {
		return false
	}
	return slices.ContainsFunc(markers, func(marker string) bool { return strings.EqualFold(marker, cell) })
}

// isPlaceholder is also true of the cells that may stand for no value, and may not.
func isPlaceholder(cell string) bool {
	return IsMarker(cell) || slices.Contains([]string{"none", "?", "#div/0!", "#value!"}, strings.ToLower(cell))
}

// isInfinity knows the spellings of R, pandas and JavaScript.
func isInfinity(cell string) bool {
	word := strings.TrimPrefix(cell, "-")
	return word == "Inf" || word == "inf" || word == "Infinity"
}

// isCensored is true of a measurement such as <5 or ≥ 100.
func isCensored(cell string) bool {
	bound := strings.TrimLeft(cell, "<>=≤≥~ ")
	return len(bound) < len(cell) && (IsNumber(bound, '.') || IsNumber(bound, ','))
}

// formattedAmount matches $5, 5 €, 5%, (5), 5- and full-width digits.
var formattedAmount = regexp.MustCompile(`^(-?\p{Sc} ?-?[\d.,]+|-?[\d.,]+ ?[\p{Sc}%]|\(\p{Sc}?[\d.,]+\)|[\d.,]+-|[０-９．]+)$`)

// plainAmount takes the formatting off an amount, and leaves any other cell as it is.
func plainAmount(cell string) string {
	if !formattedAmount.MatchString(cell) {
		return cell
	}
	digits := strings.Map(func(r rune) rune {
		switch {
		case '０' <= r && r <= '９', r == '．':
			return r - '０' + '0'
		case '0' <= r && r <= '9', r == '.', r == ',':
			return r
		}
		return -1
	}, cell)
	if strings.ContainsAny(cell, "-(") {
		return "-" + digits
	}
	return digits
}

// mayBeSerial is true of the day numbers that a spreadsheet gives to the years from 1927 to 2064.
func mayBeSerial(cell string) bool { return countDigits(cell) == 5 && cell[0] <= '5' }

// hasShortYear is true of 1/31/24 and 31-Jan-24, but not of a version such as 1.2.10.
func hasShortYear(cell string) bool {
	_, dayFirst := readMoment(cell, dateOrder{dayFirst: true, stated: true})
	_, monthFirst := readMoment(cell, dateOrder{stated: true})
	return (dayFirst || monthFirst) && (!strings.Contains(cell, ".") || hasShape(cell, "00.00.00"))
}

// maxOddKinds is how many different texts a column may have, with few numbers or dates, and still look meant for those.
const maxOddKinds = 10

// oddCells is what a survey knows of the cells that are no number, date, Boolean or marker.
type oddCells struct {
	odd      int
	firstOdd witness
	// These count the odd cells of three sorts. kinds has the first few different ones of the rest.
	censored, amounts, shortYears int
	kinds                         []string
	// coded is set by a cell such as 007 or 12|15, which shows that the numbers beside it are codes.
	coded bool
	// withDigits is set by a cell that has digits, and so may be an identifier of another form.
	withDigits bool
}

func (o *oddCells) addOdd(line int, cell string, options *Options) {
	o.odd++
	o.firstOdd.note(line, cell)
	switch {
	case isCensored(cell):
		o.censored++
	case o.shortYears == o.odd-1 && options.DateOrder == "" && hasShortYear(cell):
		o.shortYears++
	case o.amounts == o.odd-1 && formattedAmount.MatchString(cell):
		o.amounts++
	case len(o.kinds) <= maxOddKinds:
		o.kinds = append(o.kinds, strings.Clone(cell))
		o.coded = o.coded || countDigits(cell) > 0 && strings.Trim(cell, "0123456789|;") == ""
		o.withDigits = o.withDigits || strings.ContainsAny(cell, "0123456789")
	}
}

// mostlyTyped reports whether the odd cells look like exceptions in a column of numbers or dates.
func (s *survey) mostlyTyped() bool {
	const smallShare = 10
	typed := s.typed + s.censored
	switch {
	case len(s.kinds) > maxOddKinds:
		return (s.values-typed)*smallShare <= typed
	case s.withDigits:
		return 2*typed > s.values && s.varies
	}
	return typed > 0 && typed >= len(s.kinds) && typed*smallShare >= s.values
}
