package mysql

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/sqlgen"
)

// Values go as literals, since only a list of them lets an index serve a set. Text that is not
// plainly harmless goes in hex, which no setting of the server reads as anything else.

const (
	styleCount  = "count"
	styleOffset = "offset"
	// styleBare is a text, or a null, that takes on the collation of what it is compared with.
	styleBare = "bare"
	// styleWords is a search, in the syntax of MATCH.
	styleWords = "words"
	// styleConverted is followed by the character set and the collation that a set's members are to have.
	styleConverted = "converted "

	noLimit = "9223372036854775807"
	// The size of a DECIMAL.
	maxDigits, maxPlaces = 65, 30
)

func spell(dst []byte, style string, binding sqlgen.Binding, args []query.Arg) ([]byte, error) {
	if binding.IsSet {
		return appendMembers(dst, style, binding, args), nil
	}
	t, value := binding.Parts[0].Type(), binding.Arg(0, args).Value
	if style == styleWords {
		value = booleanSearch(value)
	}
	switch {
	case value == nil && style == styleCount:
		return append(dst, noLimit...), nil
	case value == nil && style == styleOffset:
		return append(dst, '0'), nil
	}
	// In ORDER BY and GROUP BY a bare number is a position, and a bare null gives a union no type.
	castTo := ""
	switch {
	case style == "" && t.Is(catalog.Int, catalog.BigInt, catalog.Boolean):
		castTo = "SIGNED"
	case t.Is(catalog.Decimal) && !bytes.ContainsRune(value, '.'):
		castTo = "DECIMAL(65, 0)"
	case value == nil && style != styleBare:
		castTo = cmp.Or(nullTypes[t.Kind], "CHAR")
	}
	if castTo != "" {
		dst = append(dst, "CAST("...)
	}
	dst, ok := appendLiteral(dst, t.Kind, value)
	if !ok {
		return nil, sources.Invalid.Errorf("MySQL has no %s like %s", t, scalar.Excerpt(string(value)))
	}
	if castTo != "" {
		dst = append(dst, " AS "+castTo+")"...)
	}
	return dst, nil
}

var nullTypes = map[catalog.Kind]string{
	catalog.Float: "DOUBLE", catalog.Date: "DATE", catalog.Time: "TIME(6)",
	catalog.LocalDateTime: "DATETIME(6)", catalog.DateTime: "DATETIME(6)", catalog.Bytes: "BINARY",
}

// appendMembers writes the inside of an IN. A member that the server has no form for equals none of its values.
func appendMembers(dst []byte, style string, binding sqlgen.Binding, args []query.Arg) []byte {
	before, after := "", ""
	if target, ok := strings.CutPrefix(style, styleConverted); ok {
		before, after = "CONVERT(", " USING "+strings.Replace(target, " ", ") COLLATE ", 1)
		if collation, same := strings.CutPrefix(target, "utf8mb4 "); same {
			before, after = "", " COLLATE "+collation
		}
	} else if len(binding.Parts) > 1 {
		before, after = "(", ")"
	}
	start := len(dst)
	for member := range binding.Arg(0, args).Set {
		kept, ok := len(dst), true
		dst = append(dst, before...)
		for part := 0; part < len(binding.Parts) && ok; part++ {
			dst, ok = appendLiteral(dst, binding.Parts[part].Type().Kind, binding.Arg(part, args).Set[member])
			dst = append(dst, ',')
		}
		dst = append(append(dst[:len(dst)-1], after...), ',')
		if !ok {
			dst = dst[:kept]
		}
	}
	if len(dst) == start {
		return append(dst, "SELECT NULL"+strings.Repeat(", NULL", len(binding.Parts)-1)+" FROM dual WHERE FALSE"...)
	}
	return dst[:len(dst)-1]
}

var (
	floatText  = regexp.MustCompile(`^-?\d+(\.\d+)?(e[+-]\d+)?$`)
	momentText = regexp.MustCompile(`^(\d{4}-\d\d-\d\d ?)?(\d\d:\d\d:\d\d(\.\d+)?)?$`)
)

// appendLiteral is false for a value that the server has no form for, such as NaN. It trusts no text to be canonical.
func appendLiteral(dst []byte, kind catalog.Kind, v scalar.Value) ([]byte, bool) {
	switch {
	case v == nil:
		return append(dst, "NULL"...), true
	case kind == catalog.Int, kind == catalog.BigInt, kind == catalog.Decimal:
		return appendExact(dst, v)
	case kind == catalog.Float && bytes.ContainsRune(v, 'e'):
		return append(dst, v...), floatText.Match(v)
	case kind == catalog.Float:
		return append(append(dst, v...), "e0"...), floatText.Match(v)
	case kind == catalog.Boolean && v.IsTrue():
		return append(dst, '1'), true
	case kind == catalog.Boolean:
		return append(dst, '0'), true
	case kind == catalog.Bytes:
		raw, err := hex.DecodeString(strings.TrimPrefix(string(v), `\x`))
		return fmt.Appendf(dst, "_binary X'%x'", raw), err == nil
	}
	if keyword, ok := momentKeywords[kind]; ok {
		v = bytes.TrimSuffix(v, []byte("+00"))
		padding := ""
		if kind == catalog.Time && len(v) >= len(time.TimeOnly) {
			padding = "00:00:00.000000"[min(len(v), 15):]
		}
		return fmt.Appendf(dst, "%s'%s%s'", keyword, v, padding), momentText.Match(v)
	}
	return appendText(dst, v), true
}

var momentKeywords = map[catalog.Kind]string{
	catalog.Date: "DATE", catalog.Time: "TIME", catalog.LocalDateTime: "TIMESTAMP", catalog.DateTime: "TIMESTAMP",
}

func appendExact(dst []byte, v scalar.Value) ([]byte, bool) {
	whole, places, pointed := bytes.Cut(bytes.TrimPrefix(v, []byte("-")), []byte("."))
	for len(places) > maxPlaces && places[len(places)-1] == '0' {
		places, v = places[:len(places)-1], v[:len(v)-1]
	}
	return append(dst, v...), allDigits(whole) && (!pointed || allDigits(places)) && len(places) <= maxPlaces && len(whole)+len(places) <= maxDigits
}

func allDigits(text []byte) bool {
	return len(text) > 0 && !slices.ContainsFunc(text, func(c byte) bool { return c < '0' || c > '9' })
}

func appendText(dst []byte, v scalar.Value) []byte {
	if slices.ContainsFunc(v, func(c byte) bool { return c < ' ' || c > '~' || c == '\'' || c == '\\' }) {
		return append(hex.AppendEncode(append(dst, "_utf8mb4 X'"...), v), '\'')
	}
	return append(append(append(dst, '\''), v...), '\'')
}
