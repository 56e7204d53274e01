package shape

import (
	"bytes"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// These functions only find where values end. A decoder has checked the text already.

func skipSpace(text []byte, i int) int {
	for text[i] <= ' ' {
		i++
	}
	return i
}

// stringEnd takes the index of an opening quote, and returns that after the closing one.
func stringEnd(text []byte, i int) int {
	for i++; text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i + 1
}

// valueEnd takes the index at which a value within an object or a list starts, and returns that after its end.
func valueEnd(text []byte, i int) int {
	switch text[i] {
	case '"':
		return stringEnd(text, i)
	case '{', '[':
		return containerEnd(text, i)
	}
	for text[i] != ',' && text[i] != '}' && text[i] != ']' && text[i] > ' ' {
		i++
	}
	return i
}

func containerEnd(text []byte, i int) int {
	depth := 0
	for {
		switch text[i] {
		case '"':
			i = stringEnd(text, i)
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
		i++
	}
}

// nextPart takes the index after a bracket or a value, and returns that of the next member or item, or of the closing bracket.
func nextPart(text []byte, i int) int {
	i = skipSpace(text, i)
	if text[i] == ',' {
		return skipSpace(text, i+1)
	}
	return i
}

// Members gives the name, still in its quotes, and the value of each member of an object.
func Members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for i := nextPart(object, 1); object[i] != '}'; {
			nameEnd := stringEnd(object, i)
			start := skipSpace(object, skipSpace(object, nameEnd)+1)
			end := valueEnd(object, start)
			if !yield(object[i:nameEnd], object[start:end]) {
				return
			}
			i = nextPart(object, end)
		}
	}
}

// AppendItems appends the items of a list.
func AppendItems(items [][]byte, list []byte) [][]byte {
	for i := nextPart(list, 1); list[i] != ']'; {
		end := valueEnd(list, i)
		items = append(items, list[i:end])
		i = nextPart(list, end)
	}
	return items
}

// Unquote is the text of a JSON string. It may share memory with it.
func Unquote(quoted []byte) []byte {
	inner := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(inner, '\\') < 0 {
		return inner
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(inner)), quoted) // it is valid
	return text
}

// Find is the value at the end of a path, or nil.
func Find(value []byte, path Path) []byte {
	if len(path) == 0 {
		return value
	}
	if value[0] != '{' {
		return nil
	}
	for name, member := range Members(value) {
		if string(Unquote(name)) == path[0] {
			return Find(member, path[1:])
		}
	}
	return nil
}

func isNull(value []byte) bool { return value[0] == 'n' }

func isNumber(value []byte) bool { return value[0] == '-' || '0' <= value[0] && value[0] <= '9' }
