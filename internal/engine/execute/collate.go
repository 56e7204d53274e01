package execute

import (
	"bytes"
	"cmp"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// comparer orders values as their source would. as is nil where their type says it all.
func comparer(as *query.Comparison, t catalog.Type) query.Order {
	switch {
	case as == nil:
	case as.Enum != "":
		return byLabel(as.Enum.Unpack().Names())
	case as.Collation == catalog.IgnoreASCIICase:
		return compareIgnoringASCIICase
	case as.Collation == catalog.IgnoreTrailingSpaces:
		return func(a, b scalar.Value) int { return bytes.Compare(bytes.TrimRight(a, " "), bytes.TrimRight(b, " ")) }
	}
	return scalar.Comparer(t)
}

func byLabel(labels []string) query.Order {
	places := make(map[string]int, len(labels))
	for i, label := range labels {
		places[label] = i + 1
	}
	return func(a, b scalar.Value) int { return cmp.Compare(places[string(a)], places[string(b)]) }
}

func compareIgnoringASCIICase(a, b scalar.Value) int {
	lower := func(c byte) byte {
		if 'A' <= c && c <= 'Z' {
			return c - 'A' + 'a'
		}
		return c
	}
	for i := range min(len(a), len(b)) {
		if sign := cmp.Compare(lower(a[i]), lower(b[i])); sign != 0 {
			return sign
		}
	}
	return cmp.Compare(len(a), len(b))
}
