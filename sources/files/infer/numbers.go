package infer

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources/files/fault"
)

// floatDigits is how many digits a Float is sure to hold.
const floatDigits = 15

// number is a cell read with one decimal mark.
type number struct {
	// text has a decimal point, and no marks between thousands.
	text string
	// whole counts the digits before the point, and digits those after it too.
	whole, digits int
	traits        numberTraits
}

type numberTraits uint8

const (
	hasFraction numberTraits = 1 << iota
	hasGroups
	hasExponent
	// mayBeName marks 1E5 and +4930, which are as likely to be an identifier and a telephone number.
	mayBeName
	// isQuantity marks what no identifier has: a fraction, a minus, or a sign in the exponent.
	isQuantity
)

func countDigits(text string) int {
	n := 0
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return n
}

// AllDigits is also true of empty text.
func AllDigits(text string) bool { return countDigits(text) == len(text) }

// IsNumber reports whether a cell is a number with the given decimal mark.
func IsNumber(cell string, mark byte) bool {
	_, ok := readNumber(cell, mark)
	return ok
}

// readNumber refuses leading zeros, since a number would lose them.
func readNumber(cell string, mark byte) (number, bool) {
	n, rest, respell := number{text: cell}, cell, false
	switch {
	case strings.HasPrefix(cell, "-"):
		rest, n.traits = cell[1:], isQuantity
	case strings.HasPrefix(cell, "−"):
		rest, n.traits, respell = cell[len("−"):], isQuantity, true
	case strings.HasPrefix(cell, "+"):
		rest, n.traits = cell[1:], mayBeName
	}
	n.whole = countDigits(rest)
	zero := strings.HasPrefix(rest, "0")
	rest = rest[n.whole:]
	if zero && n.whole > 1 {
		return n, false
	}
	if rest != "" && !zero && 1 <= n.whole && n.whole <= 3 {
		rest = n.readGroups(rest, mark)
	}
	n.digits = n.whole
	if rest != "" && rest[0] == mark {
		places := countDigits(rest[1:])
		if places == 0 {
			return n, false
		}
		rest, n.digits, respell = rest[1+places:], n.digits+places, respell || mark != '.'
		n.traits |= hasFraction | isQuantity
	}
	if n.digits == 0 || (rest != "" && !n.readExponent(rest)) {
		return n, false
	}
	if respell || n.traits&hasGroups != 0 {
		n.text = plainNumber(cell, mark)
	}
	return n, true
}

// readGroups reads thousands. A plain space joins them only beside a decimal comma, since "555 123" is seldom a number.
func (n *number) readGroups(rest string, mark byte) string {
	for _, gap := range [...]string{",", ".", "\u00a0", "\u202f", "'", " "} {
		if gap[0] == mark || (gap == " " && mark != ',') || !strings.HasPrefix(rest, gap) {
			continue
		}
		for strings.HasPrefix(rest, gap) && countDigits(rest[len(gap):]) == 3 {
			rest, n.whole = rest[len(gap)+3:], n.whole+3
			n.traits |= hasGroups
		}
		break
	}
	return rest
}

func (n *number) readExponent(rest string) bool {
	if rest[0] != 'e' && rest[0] != 'E' {
		return false
	}
	n.traits |= hasExponent | mayBeName
	rest = rest[1:]
	if strings.HasPrefix(rest, "-") || strings.HasPrefix(rest, "+") {
		rest = rest[1:]
		n.traits |= isQuantity
	}
	return rest != "" && len(rest) <= 3 && AllDigits(rest)
}

func plainNumber(cell string, mark byte) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == rune(mark):
			return '.'
		case r == '−':
			return '-'
		case strings.ContainsRune("0123456789+-eE", r):
			return r
		}
		return -1
	}, cell)
}

// kind is the narrowest that holds the number exactly.
func (n number) kind() catalog.Kind {
	switch {
	case n.traits&(hasFraction|hasExponent) == 0:
		return n.integerKind()
	case n.digits <= floatDigits && n.traits&hasExponent == 0, n.whole <= floatDigits && survivesFloat(n.text):
		return catalog.Float
	}
	return catalog.Decimal
}

func (n number) integerKind() catalog.Kind {
	if n.whole < len("2147483647") {
		return catalog.Int
	}
	switch value, err := strconv.ParseInt(n.text, 10, 64); {
	case err != nil:
		return catalog.Decimal
	case value < math.MinInt32 || value > math.MaxInt32:
		return catalog.BigInt
	}
	return catalog.Int
}

// survivesFloat reports whether a Float prints the same digits again, as it does for numbers that a program printed from one.
func survivesFloat(text string) bool {
	f, err := strconv.ParseFloat(text, 64)
	return err == nil && significantDigits(text) == significantDigits(strconv.FormatFloat(f, 'e', -1, 64))
}

func significantDigits(text string) string {
	if exponent := strings.IndexAny(text, "eE"); exponent >= 0 {
		text = text[:exponent]
	}
	return strings.Trim(strings.Replace(text, ".", "", 1), "+-0")
}

// numberValue converts a cell. Where `types` asks for a number, 007 is 7, 12.0 is 12, and a Float may be inf or NaN.
func numberValue(t catalog.Type, cell string, mark byte) (scalar.Value, error) {
	n, ok := readNumber(cell, mark)
	if !ok && t.Kind == catalog.Float {
		if f, err := strconv.ParseFloat(cell, 64); err == nil && (math.IsInf(f, 0) || math.IsNaN(f)) {
			return scalar.AppendFloat(nil, f), nil
		}
	}
	switch {
	case !ok && mark == ',' && strings.Contains(cell, "."):
		return nil, fault.At(0, "%s is not a valid %s with a decimal comma", scalar.Excerpt(cell), t)
	case !ok:
		return scalar.Parse(t, strings.Replace(cell, string(mark), ".", 1))
	case t.Integer() && n.traits&(hasFraction|hasExponent) != 0:
		if exact, err := scalar.Parse(catalog.Decimal.Type(), n.text); err == nil {
			return scalar.Parse(t, string(scalar.Normal(catalog.Decimal.Type(), exact)))
		}
	}
	return scalar.Parse(t, n.text)
}

// ChangesAsNumber reports whether a text can be read as a number, which would then be written in another way.
func (o *Options) ChangesAsNumber(cell string) bool {
	mark := cmp.Or(o.DecimalMark, ".")[0]
	n, isNumber := readNumber(cell, mark)
	if !isNumber {
		return o.DecimalMark == "" && IsNumber(cell, ',')
	}
	significant, written := placesOf(n)
	return significant != written || n.whole == 0 || n.traits&(hasGroups|mayBeName) != 0 || cell == "-0" || strings.HasPrefix(cell, "−")
}
