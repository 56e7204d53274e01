package wire

import (
	"bytes"
	"encoding/json"
	"slices"

	"qis/catalog"
	"qis/query/scalar"
)

// plausible is a quick check of a value from a site. A gateway copies most values into its JSON as they
// are, and another organization's server must not be able to write there what it likes.
func plausible(t catalog.Type, v scalar.Value) bool {
	if t.List {
		items, flat := scalar.Items(v) // any other is shown as null, with a notice
		return !flat || !slices.ContainsFunc(items, func(item scalar.Value) bool { return item != nil && !plausible(t.Kind.Type(), item) })
	}
	switch t.Kind {
	case catalog.Int, catalog.BigInt:
		return isInteger(v)
	case catalog.Decimal:
		whole, fraction, pointed := bytes.Cut(v, []byte("."))
		return isInteger(whole) && (!pointed || len(fraction) > 0 && digits.hold(fraction)) || isOneOf(v, "NaN", "Infinity", "-Infinity")
	case catalog.Float:
		return numberCharacters.hold(v) && json.Valid(v) || isOneOf(v, "NaN", "Infinity", "-Infinity")
	case catalog.Boolean:
		return isOneOf(v, "t", "f")
	case catalog.Date, catalog.Time, catalog.LocalDateTime, catalog.DateTime:
		return len(v) >= shortestMoment[t.Kind] && momentCharacters.hold(v) || t.Kind != catalog.Time && isOneOf(v, "infinity", "-infinity")
	case catalog.UUID:
		return len(v) == len("00000000-0000-0000-0000-000000000000") && uuidCharacters.hold(v)
	case catalog.Bytes:
		return bytes.HasPrefix(v, []byte(`\x`))
	case catalog.JSON:
		return json.Valid(v)
	}
	return true
}

var shortestMoment = [...]int{
	catalog.Date: len("2024-03-10"), catalog.Time: len("02:30:00"),
	catalog.LocalDateTime: len("2024-03-10 02:30:00"), catalog.DateTime: len("2024-03-10 02:30:00+00"),
}

func isInteger(v []byte) bool {
	v = bytes.TrimPrefix(v, []byte("-"))
	return len(v) > 0 && digits.hold(v) && (v[0] != '0' || len(v) == 1)
}

func isOneOf(v scalar.Value, words ...string) bool { return slices.Contains(words, string(v)) }

type characters [256]bool

var (
	digits           = digitsAnd("")
	numberCharacters = digitsAnd("+-.e")
	momentCharacters = digitsAnd("+-.: BC")
	uuidCharacters   = digitsAnd("-abcdef")
)

func digitsAnd(others string) *characters {
	var set characters
	for _, c := range []byte("0123456789" + others) {
		set[c] = true
	}
	return &set
}

func (set *characters) hold(v []byte) bool {
	return !slices.ContainsFunc(v, func(c byte) bool { return !set[c] })
}
