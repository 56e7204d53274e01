package scalar

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Document is a JSON value, decoded: nil, a bool, a json.Number, a string, a []Document or a map[string]Document.
// What is done with one has the meaning that PostgreSQL's jsonb gives it.
type Document = any

// Decode reads a JSON value.
func Decode(v Value) Document {
	decoder := json.NewDecoder(bytes.NewReader(v))
	decoder.UseNumber()
	var document Document
	_ = decoder.Decode(&document) // a value of the type is valid
	return document
}

// AppendDocument writes a document as jsonb does: with the shorter keys first, and no exponents.
func AppendDocument(dst Value, document Document) Value {
	switch document := document.(type) {
	case nil:
		return append(dst, "null"...)
	case bool:
		dst, _ = appendBoolean(dst, Bool(document))
	case string:
		dst, _ = AppendJSONString(dst, Value(document))
	case json.Number:
		return append(dst, digitsOf(document)...)
	case []Document:
		return appendArray(dst, document)
	case map[string]Document:
		return appendObject(dst, document)
	}
	return dst
}

func digitsOf(number json.Number) Value {
	if plain, err := parseDecimal(string(number)); err == nil {
		return plain
	}
	return Value(number)
}

func appendArray(dst Value, items []Document) Value {
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = AppendDocument(dst, item)
	}
	return append(dst, ']')
}

func appendObject(dst Value, members map[string]Document) Value {
	keys := slices.SortedFunc(maps.Keys(members), func(a, b string) int {
		return cmp.Or(len(a)-len(b), strings.Compare(a, b))
	})
	dst = append(dst, '{')
	for i, key := range keys {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = append(AppendDocument(dst, key), ": "...)
		dst = AppendDocument(dst, members[key])
	}
	return append(dst, '}')
}

// TypeOf is the word for a document's kind.
func TypeOf(document Document) string {
	switch document.(type) {
	case bool:
		return "boolean"
	case string:
		return "string"
	case json.Number:
		return "number"
	case []Document:
		return "array"
	case map[string]Document:
		return "object"
	}
	return "null"
}

func isContainer(document Document) bool {
	kind := TypeOf(document)
	return kind == "array" || kind == "object"
}

// Contains is @>. Only at the top does an array contain a bare scalar.
func Contains(whole, part Document) bool {
	if TypeOf(whole) == "array" && !isContainer(part) {
		part = []Document{part}
	}
	return contains(whole, part)
}

func contains(whole, part Document) bool {
	if TypeOf(whole) != TypeOf(part) {
		return false
	}
	switch part := part.(type) {
	case json.Number:
		return compareDecimals(digitsOf(whole.(json.Number)), digitsOf(part)) == 0
	case []Document:
		return !slices.ContainsFunc(part, func(wanted Document) bool {
			return !slices.ContainsFunc(whole.([]Document), func(item Document) bool { return contains(item, wanted) })
		})
	case map[string]Document:
		for key, wanted := range part {
			member, found := whole.(map[string]Document)[key]
			if !found || !contains(member, wanted) {
				return false
			}
		}
		return true
	}
	return whole == part
}

// HasKey is ?: an object has the key, or an array has it as a string, or the document is that string.
func HasKey(document Document, key string) bool {
	switch document := document.(type) {
	case map[string]Document:
		_, found := document[key]
		return found
	case []Document:
		return slices.Contains(document, Document(key))
	}
	return document == Document(key)
}

// Member is -> with a key.
func Member(document Document, key string) (Document, bool) {
	members, _ := document.(map[string]Document)
	member, found := members[key]
	return member, found
}

// Element is -> with a position, which counts from 0, or back from -1. To jsonb a scalar is an array of itself.
func Element(document Document, position int64) (Document, bool) {
	items, _ := document.([]Document)
	if !isContainer(document) {
		items = []Document{document}
	}
	i, found := indexIn(items, position)
	if !found {
		return nil, false
	}
	return items[i], true
}

func indexIn(items []Document, position int64) (int, bool) {
	if position < 0 {
		position += int64(len(items))
	}
	return int(position), 0 <= position && position < int64(len(items))
}
