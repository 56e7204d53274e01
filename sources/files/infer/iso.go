package infer

import (
	"bytes"
	"time"

	"qis/catalog"
	"qis/query/scalar"
)

// readISO reads the full forms of ISO 8601, which most dates have, several times as fast as scalar.Parse.
func readISO(cell string) (moment, bool) {
	const dateEnd, clockEnd, maxPlaces = len(time.DateOnly), len(time.DateTime), 6
	if !hasShape(cell, "0000-00-00") || !validDate(digitsValue(cell[:4]), digitsValue(cell[5:7]), digitsValue(cell[8:10])) {
		return moment{}, false
	}
	if len(cell) == dateEnd {
		return moment{catalog.Date, scalar.Value(cell)}, true
	}
	clock := cell[dateEnd+1:]
	if (cell[dateEnd] != 'T' && cell[dateEnd] != ' ') || !hasShape(clock, "00:00:00") || clock[:2] > "23" || clock[3] > '5' || clock[6] > '5' {
		return moment{}, false
	}
	end := clockEnd
	if end < len(cell) && cell[end] == '.' {
		places := countDigits(cell[end+1:])
		end += 1 + places
		if places == 0 || places > maxPlaces {
			return moment{}, false
		}
	}
	value := append(make(scalar.Value, 0, end+len("+00")), cell[:end]...)
	value[dateEnd] = ' '
	if end > clockEnd {
		value = bytes.TrimSuffix(bytes.TrimRight(value, "0"), []byte("."))
	}
	switch cell[end:] {
	case "":
		return moment{catalog.LocalDateTime, value}, true
	case "Z", "+00", "+00:00":
		return moment{catalog.DateTime, append(value, "+00"...)}, true
	}
	return parseMoment(catalog.DateTime, cell)
}

// hasShape reports whether text begins with a shape, in which 0 stands for any digit.
func hasShape(text, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if text[i] != shape[i] && (shape[i] != '0' || text[i]-'0' > 9) {
			return false
		}
	}
	return true
}

func digitsValue(digits string) (n int) {
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

func validDate(year, month, day int) bool {
	return year >= 1 && month >= 1 && month <= 12 && day >= 1 &&
		(day <= 28 || time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day)
}
