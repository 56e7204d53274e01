package sqlite

import (
	"bytes"
	"encoding/json"
	"math"
	"regexp"
	"strconv"
	"unicode/utf8"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources/sqlgen"
)

// verdict says how a cell fits its column.
type verdict uint8

const (
	fits verdict = iota
	// mistyped is a cell that is served as null.
	mistyped
	// outgrown is a cell that another capture would make room for.
	outgrown
)

// reader gives the cells of one column their canonical text.
type reader struct {
	kind catalog.Kind
	// scale is the fewest places that a Decimal shows.
	scale int
	// clean cells are as Store gives them, and onlyText ones were all text at the capture.
	clean, onlyText bool
}

func readerFor(t sqlgen.Term) reader {
	r := reader{kind: t.Type.Kind}
	switch t.Reading() {
	case readChecked:
		r.scale = declaredScale(t.Stored)
	case readText, readCollated:
		r.onlyText = true
	default:
		r.clean = true
	}
	if t.Type.List {
		r.kind = catalog.String
	}
	return r
}

var precision = regexp.MustCompile(`\(\s*\d+\s*,\s*(\d{1,3})\s*\)`)

func declaredScale(def *catalog.ColumnDef) int {
	if !def.Type.Is(catalog.Decimal) {
		return 0
	}
	match := precision.FindStringSubmatch(def.Native)
	if match == nil {
		return 0
	}
	scale, _ := strconv.Atoi(match[1])
	return scale
}

// read gives a cell's value, in SQLite's own memory or appended to the buffer.
func (r reader) read(c cell, buffer *[]byte) (scalar.Value, verdict) {
	class := c.class()
	switch {
	case class == classNull:
		return nil, fits
	case class == classText && (r.clean || r.kind == catalog.String):
		return c.text(), fits
	case class == classText:
		return r.readText(c.text())
	case r.onlyText:
		return nil, outgrown
	}
	start := len(*buffer)
	text, outcome := *buffer, mistyped
	switch {
	case class == classInteger:
		text, outcome = r.appendInteger(text, c.integer())
	case class == classReal:
		text, outcome = r.appendReal(text, c.real())
	case r.kind == catalog.Bytes:
		text, outcome = scalar.AppendBytes(text, c.blob()), fits
	case r.kind == catalog.String:
		return c.blob(), fits
	}
	if outcome != fits {
		return nil, outcome
	}
	*buffer = text
	return text[start:len(text):len(text)], fits
}

func (r reader) appendInteger(dst []byte, n int64) ([]byte, verdict) {
	switch r.kind {
	case catalog.Int:
		if !fitsInt(n) {
			return dst, outgrown
		}
		return strconv.AppendInt(dst, n, 10), fits
	case catalog.BigInt, catalog.String, catalog.JSON:
		return strconv.AppendInt(dst, n, 10), fits
	case catalog.Decimal:
		return padPlaces(strconv.AppendInt(dst, n, 10), 0, r.scale), fits
	case catalog.Float:
		if f := float64(n); f < math.MaxInt64 && int64(f) == n {
			return scalar.AppendFloat(dst, f), fits
		}
	case catalog.Boolean:
		if n == 0 || n == 1 {
			return append(dst, scalar.Bool(n == 1)...), fits
		}
	}
	return dst, mistyped
}

func fitsInt(n int64) bool { return n == int64(int32(n)) }

func (r reader) appendReal(dst []byte, f float64) ([]byte, verdict) {
	finite := !math.IsInf(f, 0)
	switch {
	case r.kind == catalog.Float, r.kind == catalog.String, r.kind == catalog.JSON && finite:
		return scalar.AppendFloat(dst, f), fits
	case r.kind == catalog.Decimal && f == 0:
		return r.appendInteger(dst, 0)
	case r.kind == catalog.Decimal && finite:
		start := len(dst)
		dst = strconv.AppendFloat(dst, f, 'f', -1, 64)
		_, places, _ := bytes.Cut(dst[start:], []byte("."))
		return padPlaces(dst, len(places), r.scale), fits
	}
	return dst, mistyped
}

func padPlaces(number []byte, places, scale int) []byte {
	if places == 0 && scale > 0 {
		number = append(number, '.')
	}
	for ; places < scale; places++ {
		number = append(number, '0')
	}
	return number
}

func (r reader) readText(text []byte) (scalar.Value, verdict) {
	switch r.kind {
	case catalog.JSON:
		if json.Valid(text) && utf8.Valid(text) {
			return text, fits
		}
	case catalog.Boolean, catalog.Time:
		if value, err := scalar.Parse(r.kind.Type(), string(text)); err == nil {
			return value, fits
		}
	case catalog.Date, catalog.LocalDateTime, catalog.DateTime:
		return r.readMoment(text)
	}
	return nil, mistyped
}

// readMoment moves a time that has a zone to UTC, as SQLite's own functions do. A date may be written as its midnight.
func (r reader) readMoment(text []byte) (scalar.Value, verdict) {
	if value, err := scalar.Parse(r.kind.Type(), string(text)); err == nil {
		return value, fits
	}
	if moment, err := scalar.Parse(catalog.DateTime.Type(), string(text)); err == nil {
		if value, ok := scalar.Convert(catalog.DateTime.Type(), r.kind.Type(), moment); ok {
			return value, fits
		}
	}
	return nil, mistyped
}
