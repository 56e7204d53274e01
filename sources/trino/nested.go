package trino

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"qis/query/scalar"
)

// signature is a type in its parts.
type signature struct {
	RawType   string
	Arguments []struct{ Value typeArgument }
}

// typeArgument is a type, a field of a row, or else empty.
type typeArgument struct {
	name string
	of   signature
}

// UnmarshalJSON implements json.Unmarshaler.
func (a *typeArgument) UnmarshalJSON(text []byte) error {
	if text[0] != '{' { // a length or a precision
		return nil
	}
	var parts struct {
		signature
		FieldName     struct{ Name string }
		TypeSignature *signature
	}
	err := json.Unmarshal(text, &parts)
	a.name, a.of = parts.FieldName.Name, parts.signature
	if parts.TypeSignature != nil {
		a.of = *parts.TypeSignature
	}
	return err
}

// appendNested makes an object of each row, which the server sends as an array. A field with no name goes by its position.
func appendNested(dst []byte, of *signature, cell json.RawMessage) []byte {
	var items []json.RawMessage
	var members map[string]json.RawMessage
	part := func(i int) *signature { return &of.Arguments[i].Value.of }
	member := func(i int, name string, of *signature, cell json.RawMessage) {
		dst, _ = scalar.AppendJSONString(separate(dst, i), scalar.Text(name))
		dst = appendNested(append(dst, ':'), of, cell)
	}
	switch count := len(of.Arguments); {
	case isNull(cell):
	case of.RawType == "json":
		return append(dst, unquote(cell)...)
	case of.RawType == "array" && count == 1 && json.Unmarshal(cell, &items) == nil:
		dst = append(dst, '[')
		for i, item := range items {
			dst = appendNested(separate(dst, i), part(0), item)
		}
		return append(dst, ']')
	case of.RawType == "row" && json.Unmarshal(cell, &items) == nil && len(items) == count:
		dst = append(dst, '{')
		for i, item := range items {
			member(i, cmp.Or(of.Arguments[i].Value.name, strconv.Itoa(i+1)), part(i), item)
		}
		return append(dst, '}')
	case of.RawType == "map" && count == 2 && json.Unmarshal(cell, &members) == nil:
		dst = append(dst, '{')
		for i, key := range slices.Sorted(maps.Keys(members)) {
			member(i, key, part(1), members[key])
		}
		return append(dst, '}')
	}
	return append(dst, cell...)
}

func separate(dst []byte, index int) []byte {
	if index > 0 {
		return append(dst, ',')
	}
	return dst
}
