package trino

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/sqlgen"
)

// Trino's protocol has no parameters but literals. Each value goes in quotes, within which only a quote is special.

const (
	styleCount   = "count"
	styleOffset  = "offset"
	stylePattern = "pattern"
	// styleAny is whether a set has a member.
	styleAny = "any"

	maxDigits = 38
	// maxListed bounds a list of literals, which reaches a catalog's own source but takes quadratic time to plan.
	maxListed = 256
)

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func spell(dst []byte, style string, binding sqlgen.Binding, args []query.Arg) ([]byte, error) {
	kind, arg := binding.Parts[0].Type().Kind, binding.Arg(0, args)
	switch {
	case style == styleAny:
		return strconv.AppendBool(dst, len(arg.Set) > 0), nil
	case binding.As != nil:
		return appendOwnValues(dst, binding.As.ComparedAs, arg, binding.IsSet), nil
	case binding.IsSet:
		return appendSet(dst, binding, args)
	case style == styleCount && arg.Value == nil:
		return append(dst, "ALL"...), nil
	case style == styleCount, style == styleOffset:
		return strconv.AppendInt(dst, arg.Value.Int64(), 10), nil
	case arg.Value == nil:
		return append(dst, cast("NULL", cmp.Or(sqlTypes[kind], "decimal(1, 0)"))...), nil
	case style == stylePattern:
		arg.Value = needlessEscape.ReplaceAll(arg.Value, []byte("$1$2"))
	}
	if !isHeld(kind, arg.Value) {
		return nil, noSuchValue(kind, arg.Value)
	}
	return append(dst, literal(kind, arg.Value)...), nil
}

// needlessEscape finds a backslash before a character that needs none, which Trino refuses.
var needlessEscape = regexp.MustCompile(`(?s)(\\[\\%_])|\\(.)`)

func noSuchValue(kind catalog.Kind, v scalar.Value) error {
	return sources.Invalid.Errorf("%s cannot be sent to Trino as a %s", scalar.Excerpt(string(v)), kind)
}

// isHeld is false for a value that Trino has no form for, and that therefore equals none of its values.
func isHeld(kind catalog.Kind, v scalar.Value) bool {
	switch kind {
	case catalog.Decimal:
		whole, places := digitsOf(v)
		return whole+places <= maxDigits && !bytes.ContainsAny(v, "NI")
	case catalog.Date, catalog.LocalDateTime, catalog.DateTime:
		return hasPlainYear(v) && !bytes.HasSuffix(v, []byte("BC"))
	}
	return utf8.Valid(v)
}

func digitsOf(decimal scalar.Value) (whole, places int) {
	before, after, _ := bytes.Cut(bytes.TrimLeft(decimal, "-0"), []byte("."))
	return len(before), len(after)
}

// textOf is the text that Trino casts to a value.
func textOf(kind catalog.Kind, v scalar.Value) string {
	switch kind {
	case catalog.Bytes:
		return strings.TrimPrefix(string(v), `\x`)
	case catalog.DateTime:
		return strings.TrimSuffix(string(v), "+00") + " UTC"
	}
	return string(v)
}

func literal(kind catalog.Kind, v scalar.Value) string {
	quoted := quoteText(textOf(kind, v))
	switch kind {
	case catalog.String:
		return quoted
	case catalog.Decimal:
		return "DECIMAL " + quoted
	}
	return fromText(quoted, sqlTypes[kind])
}

func fromText(sql, sqlType string) string {
	if sqlType == sqlTypes[catalog.Bytes] {
		return "from_hex(" + sql + ")"
	}
	return cast(sql, sqlType)
}

// appendSet writes the inside of an IN.
func appendSet(dst []byte, binding sqlgen.Binding, args []query.Arg) ([]byte, error) {
	var members [][]scalar.Value
	for i := range binding.Arg(0, args).Set {
		member, held := make([]scalar.Value, len(binding.Parts)), true
		for part, set := range binding.Parts {
			member[part] = scalar.Normal(set.Type(), binding.Arg(part, args).Set[i])
			if set.Type().Is(catalog.Float) && string(member[part]) == "NaN" { // which is equal to nothing there
				return nil, noSuchValue(catalog.Float, member[part])
			}
			held = held && isHeld(set.Type().Kind, member[part])
		}
		if held {
			members = append(members, member)
		}
	}
	if len(binding.Parts) > 1 || len(members) > maxListed || len(members) == 0 && len(binding.Arg(0, args).Set) > 0 {
		return appendTable(dst, binding.Parts, members), nil
	}
	if len(members) == 0 {
		return append(dst, "NULL"...), nil
	}
	for i, member := range members {
		dst = append(separate(dst, i), literal(binding.Parts[0].Type().Kind, member[0])...)
	}
	return dst, nil
}

// appendTable writes a query of the members, which come from one JSON array for each part.
func appendTable(dst []byte, parts []query.Expr, members [][]scalar.Value) []byte {
	var items, arrays, names []string
	for part, set := range parts {
		kind, name, array := set.Type().Kind, "v"+strconv.Itoa(part), []byte{'['}
		maxWhole, maxPlaces := 1, 0
		for i, member := range members {
			array = separate(array, i)
			if set.Type().Integer() {
				array = strconv.AppendInt(array, member[part].Int64(), 10)
				continue
			}
			whole, places := digitsOf(member[part])
			maxWhole, maxPlaces = max(maxWhole, whole), max(maxPlaces, places)
			array, _ = scalar.AppendJSONString(array, scalar.Text(textOf(kind, member[part])))
		}
		decimal := fmt.Sprintf("decimal(%d, %d)", min(maxWhole+maxPlaces, maxDigits), maxPlaces)
		items = append(items, fromText(name, cmp.Or(sqlTypes[kind], decimal)))
		names = append(names, name)
		arrays = append(arrays, cast("json_parse("+quoteText(string(array)+"]")+")", "array(varchar)"))
	}
	return fmt.Appendf(dst, "SELECT %s FROM %s %s", strings.Join(items, ", "), sqlgen.Function("UNNEST", arrays...), sqlgen.Function("members", names...))
}
