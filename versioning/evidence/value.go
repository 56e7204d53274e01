package evidence

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"qis/catalog"
	"qis/query/scalar"
)

type family uint8

const (
	isNull family = iota
	isText
	isNumber
	isMoment
)

// value is a value in a form that does not depend on its column's type: 5, 5.00 and '5' are one value,
// and so are a date and its midnight.
type value struct {
	family family
	text   string
	number float64
	// moment is a time with no zone as if it were in UTC.
	moment time.Time
}

var (
	plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	startsDate  = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
)

func read(t catalog.Type, v scalar.Value) value {
	switch {
	case v == nil:
		return value{}
	case t.Numeric():
		return readNumber(t, v)
	case t.Is(catalog.Boolean):
		return readText(strconv.FormatBool(v.IsTrue()))
	case t.Is(catalog.Date, catalog.LocalDateTime, catalog.DateTime):
		if moment, err := scalar.ToTime(t.Kind, v); err == nil {
			return momentValue(moment)
		}
	case t.Is(catalog.JSON):
		var text string
		if json.Unmarshal(v, &text) == nil {
			return readText(text)
		}
	case t.List:
		if items, _ := scalar.Items(v); len(items) == 1 {
			return read(t.Kind.Type(), items[0])
		}
		if encoded, ok := scalar.Convert(t, catalog.JSON.Type(), v); ok {
			return readText(string(encoded))
		}
	}
	return readText(string(v))
}

func readNumber(t catalog.Type, v scalar.Value) value {
	f := v.Float64()
	if t.Is(catalog.Float) && f != math.Trunc(f) && float64(float32(f)) == f {
		// A real that has become a double shows digits that it never had.
		f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'g', -1, 32), 64)
	}
	number := numberValue(f)
	if whole := string(scalar.Normal(t, v)); !t.Is(catalog.Float) && f != 0 && !strings.Contains(whole, ".") {
		number.text = whole // a long key has more digits than a float holds
	}
	return number
}

// readText sees through text that a migration may give a type of its own.
func readText(text string) value {
	text = strings.TrimRight(text, " ")
	switch {
	case text == "true":
		return numberValue(1)
	case text == "false":
		return numberValue(0)
	case plainNumber.MatchString(text):
		return readNumber(catalog.Decimal.Type(), scalar.Text(text))
	case startsDate.MatchString(text):
		for _, kind := range []catalog.Kind{catalog.Date, catalog.LocalDateTime, catalog.DateTime} {
			if parsed, err := scalar.Parse(kind.Type(), text); err == nil {
				return read(kind.Type(), parsed)
			}
		}
	case strings.IndexAny(text, "{[") == 0 && json.Valid([]byte(text)):
		text = string(scalar.Normal(catalog.JSON.Type(), scalar.Text(text)))
	case uuid.Validate(text) == nil:
		text = uuid.MustParse(text).String()
	}
	return value{family: isText, text: text}
}

func numberValue(f float64) value {
	const floatDigits = 15 // arithmetic on a float spoils those after
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'g', floatDigits, 64), 64)
	if rounded == 0 {
		rounded = 0 // not minus zero
	}
	return value{family: isNumber, text: strconv.FormatFloat(rounded, 'f', -1, 64), number: rounded}
}

func momentValue(moment time.Time) value {
	return value{family: isMoment, text: "@" + strconv.FormatInt(moment.UnixMicro(), 10), moment: moment.UTC()}
}

// rough is what stays of a value when it is rounded, or grows a little: three digits of a number, the day of a time.
func (v value) rough() string {
	switch v.family {
	case isNumber:
		return strconv.FormatFloat(v.number, 'e', 2, 64)
	case isMoment:
		return v.moment.Format(time.DateOnly)
	}
	return v.text
}

// cell is the hash of a value, with that of its rough form in the low bits. It is 0 for null.
// Both are too short to tell a value by.
type cell uint32

const roughBits = 12

// near reports whether two values are equal but for rounding.
func (c cell) near(other cell) bool { return (c^other)&(1<<roughBits-1) == 0 }

// salt makes a table's hashes its own.
type salt uint32

func (s salt) hash(v value) cell {
	if v.family == isNull {
		return 0
	}
	exact := max(s.sum(v.text)>>roughBits, 1)
	return cell(exact<<roughBits | s.sum(v.rough())&(1<<roughBits-1))
}

func (s salt) sum(text string) uint32 {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint32(nil, uint32(s)), text...))
	return binary.BigEndian.Uint32(sum[:])
}
