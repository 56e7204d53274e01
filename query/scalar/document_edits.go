package scalar

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// These may change the document that they are given.

// Merge is ||. Two objects give one, in which the second's members win. Anything else gives an array.
func Merge(a, b Document) Document {
	first, isObject := a.(map[string]Document)
	second, alsoObject := b.(map[string]Document)
	if isObject && alsoObject {
		maps.Copy(first, second)
		return first
	}
	return append(asArray(a), asArray(b)...)
}

func asArray(document Document) []Document {
	if items, ok := document.([]Document); ok {
		return items
	}
	return []Document{document}
}

var errScalarDocument = errors.New("nothing can be deleted from a JSON scalar")

// WithoutKey is - with a key. Of an array it takes the strings that equal the key.
func WithoutKey(document Document, key string) (Document, error) {
	switch document := document.(type) {
	case map[string]Document:
		delete(document, key)
		return document, nil
	case []Document:
		return slices.DeleteFunc(document, func(item Document) bool { return item == Document(key) }), nil
	}
	return nil, errScalarDocument
}

// WithoutElement is - with a position.
func WithoutElement(document Document, position int64) (Document, error) {
	items, ok := document.([]Document)
	if !ok {
		return nil, fmt.Errorf("a JSON %s has no positions to delete from", TypeOf(document))
	}
	if i, found := indexIn(items, position); found {
		items = slices.Delete(items, i, i+1)
	}
	return items, nil
}

// WithoutPath is #-.
func WithoutPath(document Document, path []Value) (Document, error) {
	if !isContainer(document) {
		return nil, errScalarDocument
	}
	if items, ok := document.([]Document); ok && len(items) == 0 {
		return document, nil
	}
	return withoutPath(document, path)
}

func withoutPath(document Document, path []Value) (_ Document, err error) {
	switch {
	case len(path) == 0:
		return document, nil
	case path[0] == nil:
		return nil, errors.New("a step of a path cannot be null")
	}
	step := string(path[0])
	switch document := document.(type) {
	case map[string]Document:
		if len(path) == 1 {
			return WithoutKey(document, step)
		}
		if member, found := document[step]; found {
			document[step], err = withoutPath(member, path[1:])
		}
	case []Document:
		position, notNumber := strconv.ParseInt(step, 10, 32)
		if notNumber != nil {
			return nil, fmt.Errorf("the step %s of the path is no position in an array", Excerpt(step))
		}
		if len(path) == 1 {
			return WithoutElement(document, position)
		}
		if i, found := indexIn(document, position); found {
			document[i], err = withoutPath(document[i], path[1:])
		}
	}
	return document, err
}
