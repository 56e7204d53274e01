package scalar

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"unicode/utf8"

	"qis/catalog"
)

// Encoder appends the JSON of a value that is not null. It is false where the type cannot show
// the value, such as NaN: it has then appended null, or the nearest thing that JSON can hold.
type Encoder func(dst []byte, v Value) ([]byte, bool)

// EncoderFor is the Encoder of a type.
func EncoderFor(t catalog.Type) Encoder {
	if t.List {
		return listEncoder(EncoderFor(t.Kind.Type()))
	}
	switch t.Kind {
	case catalog.Int, catalog.JSON:
		return appendPlain
	case catalog.Float:
		return only(finiteNumber, appendPlain)
	case catalog.BigInt, catalog.Time, catalog.UUID:
		return appendQuoted
	case catalog.Decimal:
		return only(finiteNumber, appendQuoted)
	case catalog.Boolean:
		return appendBoolean
	case catalog.Date:
		return only(ordinaryDate, appendQuoted)
	case catalog.LocalDateTime:
		return only(ordinaryDate, timestampEncoder("", ""))
	case catalog.DateTime:
		return only(ordinaryDate, timestampEncoder("+00", "Z"))
	case catalog.Bytes:
		return appendBase64
	}
	return AppendJSONString
}

func only(showable func(Value) bool, encode Encoder) Encoder {
	return func(dst []byte, v Value) ([]byte, bool) {
		if !showable(v) {
			return append(dst, "null"...), false
		}
		return encode(dst, v)
	}
}

func appendPlain(dst []byte, v Value) ([]byte, bool) { return append(dst, v...), true }

func appendQuoted(dst []byte, v Value) ([]byte, bool) {
	return append(append(append(dst, '"'), v...), '"'), true
}

func appendBoolean(dst []byte, v Value) ([]byte, bool) {
	if v.IsTrue() {
		return append(dst, "true"...), true
	}
	return append(dst, "false"...), true
}

func timestampEncoder(canonicalZone, zone string) Encoder {
	return func(dst []byte, v Value) ([]byte, bool) {
		dst = append(append(append(dst, '"'), v[:len(DateLayout)]...), 'T')
		dst = append(dst, v[len(DateLayout)+1:len(v)-len(canonicalZone)]...)
		return append(append(dst, zone...), '"'), true
	}
}

func appendBase64(dst []byte, v Value) ([]byte, bool) {
	raw, err := hex.AppendDecode(nil, v[len(`\x`):])
	if err != nil {
		return append(dst, "null"...), false
	}
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), raw), '"'), true
}

func listEncoder(encodeItem Encoder) Encoder {
	return func(dst []byte, v Value) ([]byte, bool) {
		items, whole := Items(v)
		if !whole {
			return append(dst, "null"...), false
		}
		dst = append(dst, '[')
		for i, item := range items {
			if i > 0 {
				dst = append(dst, ',')
			}
			if item == nil {
				dst = append(dst, "null"...)
				continue
			}
			var shown bool
			dst, shown = encodeItem(dst, item)
			whole = whole && shown
		}
		return append(dst, ']'), whole
	}
}

// plainInJSON marks the bytes that a JSON string holds as they are, with no further look.
var plainInJSON = func() (plain [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		plain[c] = c != '"' && c != '\\'
	}
	return plain
}()

// AppendJSONString is the Encoder of String. Bytes that are not UTF-8 become U+FFFD.
func AppendJSONString(dst []byte, v Value) ([]byte, bool) {
	i := 0
	for i+8 <= len(v) && arePlain(binary.LittleEndian.Uint64(v[i:])) {
		i += 8
	}
	for ; i < len(v); i++ {
		if !plainInJSON[v[i]] {
			return appendEscaped(dst, v, i)
		}
	}
	return append(append(append(dst, '"'), v...), '"'), true
}

// appendEscaped appends a string whose bytes are plain up to some position.
func appendEscaped(dst []byte, v Value, plain int) ([]byte, bool) {
	const hexDigits = "0123456789abcdef"
	dst = append(dst, '"')
	valid, start := true, 0
	for i := plain; i < len(v); i++ {
		c := v[i]
		if plainInJSON[c] {
			continue
		}
		if _, size := utf8.DecodeRune(v[i:]); size > 1 {
			i += size - 1
			continue
		}
		dst = append(dst, v[start:i]...)
		start = i + 1
		switch {
		case c >= utf8.RuneSelf:
			dst, valid = utf8.AppendRune(dst, utf8.RuneError), false
		case c == '\n':
			dst = append(dst, `\n`...)
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&0xf])
		default:
			dst = append(dst, '\\', c)
		}
	}
	return append(append(dst, v[start:]...), '"'), valid
}

// arePlain tests eight bytes at once. Subtracting from a byte that is too small sets its top bit, as does a byte beyond ASCII.
func arePlain(word uint64) bool {
	const each, tops = 0x0101010101010101, 0x8080808080808080
	control := word - each*' '
	quote := (word ^ each*'"') - each
	backslash := (word ^ each*'\\') - each
	return (word|control|quote|backslash)&tops == 0
}
