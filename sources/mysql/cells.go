package mysql

import (
	"bytes"
	"database/sql/driver"
	"encoding/json"
	"math"
	"strconv"
	"time"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/sqlgen"
)

// rowReader turns the driver's values into canonical text.
type rowReader struct {
	columns []sqlgen.Term
	values  []scalar.Value
	text    []byte
}

func newRowReader(columns []sqlgen.Term) *rowReader {
	return &rowReader{columns: columns, values: make([]scalar.Value, len(columns)), text: make([]byte, 0, 256)}
}

// read gives a row that is valid until the next, and names the cells in it that do not fit their type.
func (r *rowReader) read(row []driver.Value, unreadable func(column int)) ([]scalar.Value, error) {
	r.text = r.text[:0]
	for i := range r.columns {
		kind, ok := r.columns[i].Type.Kind, true
		switch cell := row[i].(type) {
		case nil:
			r.values[i] = nil
		case []byte:
			r.values[i], ok = r.fromText(kind, cell)
		case int64:
			r.values[i], ok = r.fromInteger(kind, cell)
		case float64:
			r.values[i], ok = r.keep(scalar.AppendFloat(r.text, cell)), kind == catalog.Float
		default:
			ok = false
		}
		switch {
		case ok:
		case kind == catalog.JSON, momentKeywords[kind] != "":
			r.values[i] = nil
			unreadable(i)
		case r.columns[i].Stored == nil:
			return nil, sources.Invalid.Errorf("a result is out of range for %s", kind)
		default:
			return nil, sources.Drift.Errorf("%s is no longer a %s", r.columns[i].Stored.Name, kind)
		}
	}
	return r.values, nil
}

// keep takes over the reader's text with a value appended, and gives that value.
func (r *rowReader) keep(grown []byte) scalar.Value {
	value := grown[len(r.text):len(grown):len(grown)]
	r.text = grown
	return value
}

func (r *rowReader) fromInteger(kind catalog.Kind, n int64) (scalar.Value, bool) {
	switch kind {
	case catalog.Boolean:
		return scalar.Bool(n != 0), true
	case catalog.Int:
		return r.keep(strconv.AppendInt(r.text, n, 10)), math.MinInt32 <= n && n <= math.MaxInt32
	}
	return r.keep(strconv.AppendInt(r.text, n, 10)), kind == catalog.BigInt || kind == catalog.Decimal
}

func (r *rowReader) fromText(kind catalog.Kind, text []byte) (scalar.Value, bool) {
	switch kind {
	case catalog.Int, catalog.BigInt, catalog.Boolean: // as a sum is
		n, err := strconv.ParseInt(string(text), 10, 64)
		value, ok := r.fromInteger(kind, n)
		return value, ok && err == nil
	case catalog.Decimal:
		for len(text) > 1 && text[0] == '0' && text[1] != '.' { // ZEROFILL
			text = text[1:]
		}
		whole, places, pointed := bytes.Cut(bytes.TrimPrefix(text, []byte("-")), []byte("."))
		return text, allDigits(whole) && (!pointed || allDigits(places))
	case catalog.Float:
		f, err := strconv.ParseFloat(string(text), 64)
		return r.keep(scalar.AppendFloat(r.text, f)), err == nil
	case catalog.Date:
		return text, isDate(text)
	case catalog.Time:
		return trimFraction(text), len(text) >= len(time.TimeOnly) && text[2] == ':' && string(text[:2]) < "24"
	case catalog.LocalDateTime, catalog.DateTime:
		text = trimFraction(text)
		if kind == catalog.DateTime {
			text = r.keep(append(append(r.text, text...), "+00"...))
		}
		return text, len(text) >= len(time.DateTime) && isDate(text[:len(time.DateOnly)])
	case catalog.Bytes:
		return r.keep(scalar.AppendBytes(r.text, text)), true
	case catalog.JSON:
		return text, json.Valid(text)
	}
	return text, true
}

func isDate(text []byte) bool {
	day, err := time.Parse(time.DateOnly, string(text))
	return err == nil && day.Year() > 0
}

func trimFraction(text []byte) []byte {
	if bytes.IndexByte(text, '.') < 0 {
		return text
	}
	return bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
}
