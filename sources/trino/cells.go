package trino

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"time"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources/sqlgen"
)

func isNull(cell json.RawMessage) bool { return string(cell) == "null" }

// unquote is the text of a JSON string, or any other JSON as it is.
func unquote(cell json.RawMessage) scalar.Value {
	switch {
	case cell[0] != '"':
		return scalar.Value(cell)
	case bytes.IndexByte(cell, '\\') < 0:
		return scalar.Value(cell[1 : len(cell)-1])
	}
	var text string
	_ = json.Unmarshal(cell, &text) // its page was valid
	return scalar.Text(text)
}

// readCell gives canonical text, or null and false for a value that does not fit the column's type.
func readCell(column sqlgen.Term, of *signature, cell json.RawMessage) (scalar.Value, bool) {
	switch {
	case isNull(cell):
		return nil, true
	case column.Reading() == readNested:
		return appendNested(nil, of, cell), true
	case !column.Type.List:
		return readScalar(column.Type.Kind, cell)
	}
	var cells []json.RawMessage
	fits := json.Unmarshal(cell, &cells) == nil
	items := make([]scalar.Value, len(cells))
	for i := 0; i < len(cells) && fits; i++ {
		if !isNull(cells[i]) {
			items[i], fits = readScalar(column.Type.Kind, cells[i])
		}
	}
	if !fits {
		return nil, false
	}
	return scalar.AppendList(nil, items), true
}

func readScalar(kind catalog.Kind, cell json.RawMessage) (scalar.Value, bool) {
	text, fits := unquote(cell), true
	switch kind {
	case catalog.Boolean:
		text = scalar.Bool(string(text) == "true")
	case catalog.Float:
		f, err := strconv.ParseFloat(string(text), 64)
		text, fits = scalar.AppendFloat(nil, f), err == nil
	case catalog.Bytes:
		raw, err := base64.StdEncoding.AppendDecode(nil, text)
		text, fits = scalar.AppendBytes(nil, raw), err == nil
	case catalog.Date:
		fits = hasPlainYear(text)
	case catalog.Time:
		text = trimFraction(text)
	case catalog.LocalDateTime:
		text, fits = trimFraction(text), hasPlainYear(text)
	case catalog.DateTime:
		local, inUTC := bytes.CutSuffix(text, []byte(" UTC"))
		text = append(trimFraction(local), "+00"...)
		fits = inUTC && hasPlainYear(local)
	}
	if !fits {
		return nil, false
	}
	return text, true
}

// hasPlainYear reports whether a date is of the years 1 to 9999. Others have a sign, or are 0000.
func hasPlainYear(text []byte) bool {
	return len(text) >= len(time.DateOnly) && text[4] == '-' && string(text[:4]) > "0000"
}

func trimFraction(text []byte) []byte {
	if bytes.IndexByte(text, '.') < 0 {
		return text
	}
	return bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
}
