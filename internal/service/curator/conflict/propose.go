package conflict

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// comparison is the values of one column in the rows that two inputs both have.
type comparison struct {
	first, second string
	numeric       bool
	pairs         []pair
}

// propose gives the simplest rule that fits every pair.
func (c comparison) propose() string {
	differing := 0
	for _, p := range c.pairs {
		if p.differs(c.numeric) {
			differing++
		}
	}
	if differing == 0 {
		return ""
	}
	proposal := c.spelling()
	if c.numeric {
		proposal = c.arithmetic()
	}
	// A few slips can look like a code table too.
	if proposal == "" && 2*differing > len(c.pairs) {
		proposal = c.codeTable()
	}
	return proposal
}

func (c comparison) spelling() string {
	tidy := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, rule := range []struct {
		what, fix string
		normal    func(string) string
	}{
		{"case", "lower()", strings.ToLower},
		{"spacing", "trim() or replace()", tidy},
		{"case and spacing", "lower(), and trim() or replace()", func(text string) string { return tidy(strings.ToLower(text)) }},
	} {
		if !slices.ContainsFunc(c.pairs, func(p pair) bool { return rule.normal(p.first) != rule.normal(p.second) }) {
			return fmt.Sprintf("%s and %s differ only in %s: apply %s to both.", c.first, c.second, rule.what, rule.fix)
		}
	}
	return ""
}

// arithmetic looks for an offset or a factor. It takes two different values to tell one from the other.
func (c comparison) arithmetic() string {
	var firsts, seconds []float64
	var digits int
	for _, p := range c.pairs {
		a, b, ok := p.numbers()
		if !ok {
			return ""
		}
		first, _ := a.Float64()
		second, _ := b.Float64()
		firsts, seconds = append(firsts, first), append(seconds, second)
		for _, text := range []string{p.first, p.second} {
			_, fraction, _ := strings.Cut(text, ".")
			digits = max(digits, len(fraction))
		}
	}
	if slices.Min(seconds) == slices.Max(seconds) {
		return ""
	}
	// Values with a fraction may have been rounded, on either side.
	rounding := 0.0
	if digits > 0 {
		rounding = math.Pow10(-digits) / 2
	}
	offsets, factors := everything, everything
	for i, first := range firsts {
		second := seconds[i]
		noise := 1e-12 * (math.Abs(first) + math.Abs(second))
		offsets.narrow(first-second, noise)
		if second != 0 {
			factors.narrow(first/second, (noise+rounding*(1+math.Abs(first/second)))/math.Abs(second))
		} else if math.Abs(first) > rounding {
			factors = span{1, 0}
		}
	}
	if offset := offsets.simplest(); offset != "" && offset != "0" {
		term := strings.Replace("+ "+offset, "+ -", "- ", 1)
		return fmt.Sprintf("A constant offset: %s = %s %s.", c.first, c.second, term)
	}
	if factor := factors.simplest(); factor != "" && factor != "0" && factor != "1" {
		return fmt.Sprintf("A constant factor: %s = %s * %s.", c.first, c.second, factor)
	}
	return ""
}

// span is the constants that fit the rows so far.
type span struct{ low, high float64 }

var everything = span{math.Inf(-1), math.Inf(1)}

func (s *span) narrow(middle, tolerance float64) {
	s.low, s.high = max(s.low, middle-tolerance), min(s.high, middle+tolerance)
}

// simplest is the member with the fewest decimals, or empty if there is none.
func (s span) simplest() string {
	const mostDecimals = 15
	for decimals := range mostDecimals {
		scale := math.Pow10(decimals)
		if n := math.Round((s.low+s.high)/2*scale) / scale; s.low <= n && n <= s.high {
			return strconv.FormatFloat(cmp.Or(n, 0), 'f', decimals, 64)
		}
	}
	return ""
}

// codeTable looks for a one-to-one mapping. Only values that repeat can show one.
func (c comparison) codeTable() string {
	const mostCodes = 50
	forward, backward := map[string]string{}, map[string]string{}
	for _, p := range c.pairs {
		first, seenSecond := forward[p.second]
		second, seenFirst := backward[p.first]
		if seenSecond && first != p.first || seenFirst && second != p.second {
			return ""
		}
		forward[p.second], backward[p.first] = p.first, p.second
	}
	if len(forward) == len(c.pairs) || len(forward) > mostCodes {
		return ""
	}
	var codes []string
	for _, second := range slices.Sorted(maps.Keys(forward)) {
		codes = append(codes, fmt.Sprintf("WHEN %s THEN %s", c.literal(second), c.literal(forward[second])))
	}
	return fmt.Sprintf("A one-to-one code table: %s = CASE %s %s END.", c.first, c.second, strings.Join(codes, " "))
}

func (c comparison) literal(value string) string {
	if c.numeric {
		return value
	}
	return "'" + strings.ReplaceAll(value, "'", "''") + "'"
}
