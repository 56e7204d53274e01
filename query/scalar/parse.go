package scalar

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"
	"github.com/google/uuid"

	"qis/catalog"
)

var (
	errSyntax = errors.New("bad syntax")
	errRange  = errors.New("out of range")
	number    = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?$`)
)

var examples = map[catalog.Kind]string{
	catalog.Boolean:       "true or false",
	catalog.Date:          "2024-03-10",
	catalog.Time:          "14:30:00",
	catalog.LocalDateTime: "2024-03-10T14:30:00, with no time zone",
	catalog.DateTime:      "2024-03-10T14:30:00Z",
	catalog.Bytes:         "base64",
	catalog.Interval:      "1 year 2 months 3 days 04:05:06",
}

// Parse reads a value as clients and SQL write it, or as its canonical text, without rounding it.
// Dates are in ISO 8601, and a DateTime without a zone is in UTC. Bytes are base64, or \x and hex.
func Parse(t catalog.Type, text string) (Value, error) {
	value, err := parse(t, text)
	switch {
	case err == nil:
		return value, nil
	case errors.Is(err, errRange):
		return nil, fmt.Errorf("%s is out of range for %s", Excerpt(text), t)
	case !t.List && examples[t.Kind] != "":
		return nil, fmt.Errorf("%s is not a valid %s (write %s)", Excerpt(text), t, examples[t.Kind])
	}
	return nil, fmt.Errorf("%s is not a valid %s", Excerpt(text), t)
}

// Excerpt quotes a value for a message, cut to a readable length.
func Excerpt(text string) string {
	const most = 60
	if utf8.RuneCountInString(text) > most {
		text = string([]rune(text)[:most]) + "…"
	}
	return strconv.Quote(text)
}

func parse(t catalog.Type, text string) (Value, error) {
	if t.List {
		return mapList(Value(text), func(item Value) (Value, error) { return parse(t.Kind.Type(), string(item)) })
	}
	switch t.Kind {
	case catalog.Int:
		return parseInteger(text, 32)
	case catalog.BigInt:
		return parseInteger(text, 64)
	case catalog.Decimal:
		return parseDecimal(text)
	case catalog.Float:
		return parseFloat(text)
	case catalog.Boolean:
		return parseBoolean(text)
	case catalog.Date, catalog.Time, catalog.LocalDateTime, catalog.DateTime:
		return parseTemporal(t.Kind, text)
	case catalog.UUID:
		id, err := uuid.Parse(text)
		return Text(id.String()), err
	case catalog.Bytes:
		return parseBytes(text)
	case catalog.Interval:
		span, err := parseInterval(text)
		if err != nil {
			return nil, err
		}
		return span.Value()
	case catalog.JSON:
		if !json.Valid([]byte(text)) {
			return nil, errSyntax
		}
	case catalog.String:
		// No source can be sent a NUL or broken UTF-8 in text with the same result.
		if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			return nil, errSyntax
		}
	}
	return Text(text), nil
}

func parseInteger(text string, bits int) (Value, error) {
	n, err := strconv.ParseInt(text, 10, bits)
	if errors.Is(err, strconv.ErrRange) {
		return nil, errRange
	}
	return Integer(n), err
}

func parseDecimal(text string) (Value, error) {
	if !number.MatchString(text) {
		return nil, errSyntax
	}
	d, _, err := apd.NewFromString(text)
	if err != nil {
		return nil, errRange
	}
	return fromDecimal(d), nil
}

func parseFloat(text string) (Value, error) {
	if !number.MatchString(text) {
		return nil, errSyntax
	}
	f, err := strconv.ParseFloat(text, 64)
	digits, _, _ := strings.Cut(strings.ToLower(text), "e")
	if err != nil || (f == 0 && strings.ContainsAny(digits, "123456789")) {
		return nil, errRange
	}
	return AppendFloat(nil, f), nil
}

func parseBoolean(text string) (Value, error) {
	switch strings.ToLower(text) {
	case "t", "true", "y", "yes", "on", "1":
		return Bool(true), nil
	case "f", "false", "n", "no", "off", "0":
		return Bool(false), nil
	}
	return nil, errSyntax
}

func parseBytes(text string) (Value, error) {
	decode := base64.StdEncoding.DecodeString
	if digits, ok := strings.CutPrefix(text, `\x`); ok {
		decode, text = hex.DecodeString, digits
	}
	raw, err := decode(text)
	return AppendBytes(nil, raw), err
}

// AppendBytes appends the canonical text of raw bytes.
func AppendBytes(dst Value, raw []byte) Value { return hex.AppendEncode(append(dst, `\x`...), raw) }

var (
	localLayouts = []string{"2006-01-02 15:04:05", "2006-01-02 15:04", DateLayout}
	inputLayouts = map[catalog.Kind][]string{
		catalog.Date:          {DateLayout},
		catalog.Time:          {"15:04:05", "15:04"},
		catalog.LocalDateTime: localLayouts,
		catalog.DateTime: append([]string{
			"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04Z07:00",
		}, localLayouts...),
	}
	canonicalLayouts = map[catalog.Kind]string{
		catalog.Date:          DateLayout,
		catalog.Time:          TimeLayout,
		catalog.LocalDateTime: LocalDateTimeLayout,
		catalog.DateTime:      DateTimeLayout,
	}
)

func parseTemporal(kind catalog.Kind, text string) (Value, error) {
	text = strings.Replace(text, "T", " ", 1)
	for _, layout := range inputLayouts[kind] {
		moment, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		year := moment.UTC().Year()
		if moment.Nanosecond()%int(time.Microsecond) != 0 || (kind != catalog.Time && (year < 1 || year > 9999)) {
			return nil, errRange
		}
		return FromTime(kind, moment), nil
	}
	return nil, errSyntax
}

// FromTime is the date or time of a kind that a moment has in UTC.
func FromTime(kind catalog.Kind, moment time.Time) Value {
	return moment.UTC().AppendFormat(nil, canonicalLayouts[kind])
}

// ToTime reads a date or time as a moment in UTC. It fails on infinity and on years outside 1 to 9999.
func ToTime(kind catalog.Kind, v Value) (time.Time, error) {
	moment, err := time.Parse(canonicalLayouts[kind], string(v))
	if err != nil {
		return moment, fmt.Errorf("%s is out of range for %s", Excerpt(string(v)), kind)
	}
	return moment.UTC(), nil
}
