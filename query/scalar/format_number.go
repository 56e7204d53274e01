package scalar

import (
	"fmt"
	"regexp"
	"strings"
)

// NumberFormat is a format of to_char, read: digits, with commas between those before the point.
type NumberFormat struct {
	whole, fraction string
	unpadded        bool
}

var numberFormat = regexp.MustCompile(`^(FM)?([09]+(?:,[09]+)*)(?:\.([09]+))?$`)

// ParseNumberFormat reads a format such as FM999,990.00.
func ParseNumberFormat(text string) (NumberFormat, error) {
	parts := numberFormat.FindStringSubmatch(text)
	if parts == nil {
		return NumberFormat{}, fmt.Errorf("the format %s is not supported: write 9 and 0 with commas and a point, as in 'FM999,990.00'", Excerpt(text))
	}
	return NumberFormat{whole: parts[2], fraction: parts[3], unpadded: parts[1] != ""}, nil
}

// Of writes a Decimal. One that has too many digits is shown as #.
func (f NumberFormat) Of(number Value) (Value, error) {
	if !finiteNumber(number) {
		return nil, fmt.Errorf("%s has no digits to format", number)
	}
	digits, negative := strings.CutPrefix(string(RoundDecimal(number, int64(len(f.fraction)))), "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	if len(whole) > len(f.whole)-strings.Count(f.whole, ",") {
		whole = strings.NewReplacer("9", "#", "0", "#").Replace(f.whole)
		fraction = strings.Repeat("#", len(fraction))
	} else {
		whole = f.spellWhole(whole)
	}
	sign := ""
	if negative {
		sign = "-"
	}
	if f.unpadded {
		kept := strings.LastIndex(f.fraction, "0") + 1
		fraction = fraction[:kept] + strings.TrimRight(fraction[kept:], "0")
		if whole == "" && fraction == "" {
			whole = "0"
		}
	}
	text := sign + whole
	if !f.unpadded {
		text = fmt.Sprintf("%*s", len(f.whole)+1, text)
	}
	if f.fraction != "" {
		text += "." + fraction
	}
	return Text(text), nil
}

// spellWhole writes the digits before the point, with leading zeros from the format's first 0 on.
func (f NumberFormat) spellWhole(digits string) string {
	if digits == "0" && f.fraction != "" {
		digits = ""
	}
	firstZero := strings.Index(f.whole, "0")
	text := ""
	for i := len(f.whole) - 1; i >= 0 && (digits != "" || firstZero >= 0 && i >= firstZero); i-- {
		switch {
		case f.whole[i] == ',':
			text = "," + text
		case digits == "":
			text = "0" + text
		default:
			text = digits[len(digits)-1:] + text
			digits = digits[:len(digits)-1]
		}
	}
	return text
}
