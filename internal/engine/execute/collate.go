package execute

import (
	"bytes"
	"cmp"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// comparer orders the values of operands as their source would, unless codePoint is set or the columns among them disagree.
func (c *compiler) comparer(codePoint bool, operands ...query.Expr) query.Order {
	collations := map[catalog.Collation]bool{}
	for _, operand := range operands {
		if ref, ok := operand.(query.Ref); ok && !codePoint {
			collations[c.collations[ref.Slot]] = true
		}
	}
	switch {
	case len(collations) == 1 && collations[catalog.IgnoreASCIICase]:
		return compareIgnoringASCIICase
	case len(collations) == 1 && collations[catalog.IgnoreTrailingSpaces]:
		return func(a, b scalar.Value) int { return bytes.Compare(bytes.TrimRight(a, " "), bytes.TrimRight(b, " ")) }
	}
	return scalar.Comparer(operands[0].Type())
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
