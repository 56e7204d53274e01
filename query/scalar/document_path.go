package scalar

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// AtPath is #>. A step is a key of an object, or a position in an array.
func AtPath(document Document, path []Value) (Document, bool) {
	for _, step := range path {
		position, notNumber := strconv.ParseInt(string(step), 10, 32)
		found := false
		switch {
		case step == nil:
		case TypeOf(document) == "object":
			document, found = Member(document, string(step))
		case TypeOf(document) == "array" && notNumber == nil:
			document, found = Element(document, position)
		}
		if !found {
			return nil, false
		}
	}
	return document, true
}

var pathStep = regexp.MustCompile(`^(?:\.?([\pL\pN_-]+)|\.?\[(?:(-?\d+)|'([^']*)'|"([^"]*)")\])`)

// ParsePath reads the steps of a path as clients write it: $.sizes[0]['in cm'], or the same without the $ and the first dot.
func ParsePath(text string) ([]Value, error) {
	var steps []Value
	for rest := strings.TrimPrefix(text, "$"); rest != ""; {
		parts := pathStep.FindStringSubmatch(rest)
		if parts == nil {
			return nil, fmt.Errorf("%s is not a path: write it as $.name[0]['other name']", Excerpt(text))
		}
		steps = append(steps, Text(strings.Join(parts[1:], "")))
		rest = rest[len(parts[0]):]
	}
	return steps, nil
}
