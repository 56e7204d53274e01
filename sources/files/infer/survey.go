package infer

import (
	"slices"
	"strings"

	"qis/catalog"
)

// Family is a group of types that a column may mix.
type Family uint8

// The families. NoFamily is that of a missing value, and TextFamily that of a mixture.
const (
	NoFamily Family = iota
	numberFamily
	momentFamily
	booleanFamily
	TextFamily
)

// With is the family of a column that holds cells of both.
func (f Family) With(other Family) Family {
	switch {
	case f == NoFamily:
		return other
	case other == NoFamily || other == f:
		return f
	}
	return TextFamily
}

// FamilyOf says what one cell looks like.
func FamilyOf(cell string) Family {
	cell = strings.TrimSpace(cell)
	if cell == "" || isPlaceholder(cell) {
		return NoFamily
	}
	var s survey
	return s.classify(0, cell, &Options{})
}

// witness is the first cell that showed something.
type witness struct {
	line int
	cell string
}

func (w *witness) note(line int, cell string) {
	if w.line == 0 {
		*w = witness{line, cell}
	}
}

// reading is what a column would be under one decimal mark or one order of dates.
type reading struct {
	// kind is 0 until a cell fits.
	kind   catalog.Kind
	traits numberTraits
	places placeCounts
	long   bool
	failed bool
}

func (r *reading) holds() bool { return r.kind != 0 && !r.failed }

func (r *reading) addNumber(n number, ok bool) {
	r.failed = r.failed || !ok
	if r.failed {
		return
	}
	r.traits |= n.traits
	r.long = r.long || n.whole > floatDigits
	r.places.add(n)
	switch kind := n.kind(); {
	case r.kind == catalog.Decimal || kind == catalog.Decimal, r.long && max(r.kind, kind) == catalog.Float:
		r.kind = catalog.Decimal
	default:
		r.kind = max(r.kind, kind)
	}
}

func (r *reading) addMoment(m moment, ok bool) {
	r.failed = r.failed || !ok
	if !r.failed {
		r.kind = widen(r.kind, m.kind)
	}
}

// widen is the narrowest kind that holds the values of both. 0 is the kind of no values.
func widen(a, b catalog.Kind) catalog.Kind {
	low, high := min(a, b), max(a, b)
	switch {
	case low == 0 || low == high:
		return high
	case high == catalog.Float && low != catalog.Int:
		return catalog.Decimal
	case high.Type().Numeric(), low == catalog.Date && high == catalog.LocalDateTime:
		return high
	}
	return catalog.String
}

// survey gathers what all the cells of a column have in common.
type survey struct {
	family Family
	// values counts the cells that are neither null nor a marker, typed those of them that are of some family,
	// and serials those that would be dates if an option said so.
	values, typed, serials int
	markers                int
	oddCells
	// isText is set once nothing more can be learned.
	isText bool
	// varies is set once two typed cells have differed.
	varies bool
	// first is the first typed cell, infinite the first infinity, and ambiguous the first that two readings disagree on.
	first, infinite, ambiguous witness
	point, comma               reading
	dayFirst, monthFirst       reading
}

func (s *survey) add(line int, cell string, options *Options) {
	if s.isText {
		return
	}
	cell = options.prepared(cell)
	switch {
	case cell == "":
		return
	case len(s.kinds) > 0 && slices.Contains(s.kinds, cell): // the usual cell in a column of categories
		s.values++
		s.odd++
		return
	}
	switch f := s.classify(line, cell, options); {
	case f != TextFamily:
		s.family = s.family.With(f)
		s.first.note(line, cell)
		s.varies = s.varies || cell != s.first.cell
		if s.serials == s.values && f == numberFamily && mayBeSerial(cell) {
			s.serials++
		}
		s.typed++
		s.values++
	case IsMarker(cell):
		s.markers++
	case isInfinity(cell):
		s.infinite.note(line, cell)
	default:
		s.values++
		s.addOdd(line, cell, options)
		s.isText = len(s.kinds) > maxOddKinds && s.odd > s.typed+s.censored
	}
}

func (s *survey) classify(line int, cell string, options *Options) Family {
	switch {
	case s.addNumber(line, cell, options):
		return numberFamily
	case strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false"):
		return booleanFamily
	case strings.ContainsAny(cell, "0123456789") && s.addMoment(line, cell, options):
		return momentFamily
	}
	return TextFamily
}

func (s *survey) addNumber(line int, cell string, options *Options) bool {
	byPoint, pointFits := readNumber(cell, '.')
	byComma, commaFits := byPoint, pointFits
	if !pointFits || byPoint.traits&(hasFraction|hasGroups) != 0 {
		byComma, commaFits = readNumber(cell, ',')
	}
	pointFits, commaFits = pointFits && options.DecimalMark != ",", commaFits && options.DecimalMark != "."
	if !pointFits && !commaFits {
		return false
	}
	if commaFits && (!pointFits || byPoint.text != byComma.text) {
		s.ambiguous.note(line, cell)
	}
	s.point.addNumber(byPoint, pointFits)
	s.comma.addNumber(byComma, commaFits)
	return true
}

func (s *survey) addMoment(line int, cell string, options *Options) bool {
	stated := options.DateOrder != ""
	byDay, dayFits := readMoment(cell, dateOrder{dayFirst: options.DateOrder != "mdy", stated: stated})
	byMonth, monthFits := byDay, dayFits
	if !stated && dependsOnOrder(cell) {
		byMonth, monthFits = readMoment(cell, dateOrder{})
	}
	if !dayFits && !monthFits {
		return false
	}
	if dayFits && monthFits && string(byDay.value) != string(byMonth.value) {
		s.ambiguous.note(line, cell)
	}
	s.dayFirst.addMoment(byDay, dayFits)
	s.monthFirst.addMoment(byMonth, monthFits)
	return true
}

// pure reports whether every value is of one family.
func (s *survey) pure(f Family) bool { return s.family == f && s.typed == s.values }
