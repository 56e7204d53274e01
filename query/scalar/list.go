package scalar

import (
	"bytes"
	"slices"
	"strings"
)

// AppendList appends the canonical text of a list.
func AppendList(dst Value, items []Value) Value {
	size := len("{}")
	for _, item := range items {
		size += len(item) + len(",")
	}
	dst = append(slices.Grow(dst, size), '{')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendItem(dst, item)
	}
	return append(dst, '}')
}

func appendItem(dst, item Value) Value {
	if item == nil {
		return append(dst, "NULL"...)
	}
	if len(item) > 0 && !slices.ContainsFunc(item, needsQuotes) && (len(item) != len("NULL") || !strings.EqualFold(string(item), "NULL")) {
		return append(dst, item...)
	}
	dst = append(dst, '"')
	for _, c := range item {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

func needsQuotes(c byte) bool {
	return c == '{' || c == '}' || c == ',' || c == '"' || c == '\\' || c == ' ' || ('\t' <= c && c <= '\r')
}

// Items splits a list. It is false for text that is not a list of one dimension.
func Items(list Value) ([]Value, bool) {
	// PostgreSQL writes the bounds first where they do not start at 1.
	if len(list) > 0 && list[0] == '[' {
		_, list, _ = bytes.Cut(list, []byte("="))
	}
	if len(list) < 2 || list[0] != '{' || list[len(list)-1] != '}' {
		return nil, false
	}
	var items []Value
	for rest := list[1 : len(list)-1]; len(rest) > 0; {
		item, after, ok := cutItem(rest)
		if !ok || (len(after) > 0 && after[0] != ',') {
			return nil, false
		}
		items = append(items, item)
		rest = bytes.TrimPrefix(after, []byte(","))
	}
	return items, true
}

// Leaves lists the items of a list of any number of dimensions.
func Leaves(list Value) []Value {
	if items, flat := Items(list); flat {
		return items
	}
	flat := Value{'{'}
	quoted := false
	for i := max(0, bytes.IndexByte(list, '{')); i < len(list); i++ {
		switch c := list[i]; {
		case quoted && c == '\\' && i+1 < len(list):
			i++
			flat = append(flat, c, list[i])
		case quoted || c != '{' && c != '}':
			quoted = quoted != (c == '"')
			flat = append(flat, c)
		}
	}
	items, _ := Items(append(flat, '}'))
	return items
}

func cutItem(text Value) (item, rest Value, ok bool) {
	if text[0] != '"' {
		end := bytes.IndexByte(text, ',')
		if end < 0 {
			end = len(text)
		}
		if string(text[:end]) != "NULL" {
			item = text[:end]
		}
		return item, text[end:], text[0] != '{'
	}
	item = Value{}
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return item, text[i+1:], true
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		item = append(item, text[i])
	}
	return nil, nil, false
}

func mapList(list Value, change func(Value) (Value, error)) (Value, error) {
	items, ok := Items(list)
	if !ok {
		return nil, errSyntax
	}
	for i, item := range items {
		if item == nil {
			continue
		}
		var err error
		if items[i], err = change(item); err != nil {
			return nil, err
		}
	}
	return AppendList(nil, items), nil
}
