package query

import (
	"slices"

	"qis/catalog"
)

// Comparison is how the values of an expression compare: as those of the columns that they come from.
// The zero value is for an expression on which no column has a say, such as a constant.
type Comparison struct {
	catalog.Comparison
	// Enum is set where the values are labels, which go by its order.
	Enum catalog.Enum
	// Source can compare the values. It is empty where they come from several.
	Source string
	// Parsed is set where the source must first read some text as the type ComparedAs, which can fail.
	Parsed bool
	// AsStored is set where the values that are given come from the source itself, and so are spelled as it spells them.
	AsStored bool

	// Origins and Constants are where every value comes from unchanged, unless Computed is set.
	Origins   []ColumnOfScan
	Constants []Expr
	Computed  bool

	decided bool
}

// ColumnOfScan is a column, with the scan that reads it.
type ColumnOfScan struct {
	Scan   *Scan
	Column ScanColumn
}

// StoredComparison is how a stored column compares.
func StoredComparison(def *catalog.ColumnDef) Comparison {
	c := Comparison{Comparison: def.Comparison, decided: true}
	if !def.Type.List {
		c.Enum = def.Enum
	}
	return c
}

// Native reports whether the values compare as a type of the source's own that qis does not know. An enum is known.
func (c Comparison) Native() bool { return c.ComparedAs != "" && c.Enum == "" }

// ByCodePoint reports whether no one source has a say in how the values compare.
func (c Comparison) ByCodePoint() bool {
	return !c.decided || c.Source == "" && !c.Native() && c.Enum == ""
}

// OrderNeedsSource reports whether the gateway cannot order the values by itself.
func (c Comparison) OrderNeedsSource() bool {
	return c.Native() || c.Enum == "" && !c.Collation.Reproducible()
}

// GroupingNeedsSource reports whether values that differ as text can be equal, and so belong to one group.
func (c Comparison) GroupingNeedsSource() bool {
	return c.Native() && !c.Unordered && (c.Loose || c.Parsed)
}

// AsText is how the same values compare once they are ordinary text.
func (c Comparison) AsText() Comparison {
	if c.ComparedAs == "" && c.Enum == "" {
		return c
	}
	c.decided = c.Collation != "" || c.ComparedAs == catalog.Caseless
	c.Comparison = catalog.Comparison{Collation: c.Collation, WeakCollation: c.WeakCollation}
	c.Enum = ""
	c.Parsed = false
	return c
}

// with is how the values of both compare with each other.
func (c Comparison) with(other Comparison) Comparison {
	both := prevailing(c, other)
	both.Origins = slices.Concat(c.Origins, other.Origins)
	both.Constants = slices.Concat(c.Constants, other.Constants)
	both.Computed = c.Computed || other.Computed
	both.Parsed = both.Native() && (c.Parsed || other.Parsed)
	return both
}

// constant reports whether the values are all constants or nulls, which take on the type of what they meet.
func (c Comparison) constant() bool { return !c.decided && !c.Computed && len(c.Origins) == 0 }

func prevailing(a, b Comparison) Comparison {
	switch {
	case b.constant():
		return a
	case a.constant():
		return b
	case a.Enum != "" && b.Enum != "" && isSubsequence(b.Enum, a.Enum):
		return a.alongside(b)
	case a.Enum != "" && b.Enum != "" && isSubsequence(a.Enum, b.Enum):
		return b.alongside(a)
	case a.Native() && b.Native() && a.ComparedAs == b.ComparedAs && (a.Source == b.Source || a.ComparedAs != catalog.Caseless):
		return a.alongside(b)
	}
	return prevailingText(a.AsText(), b.AsText())
}

func (c Comparison) alongside(other Comparison) Comparison {
	if c.Source != other.Source {
		c.Source = ""
	}
	return c
}

func prevailingText(a, b Comparison) Comparison {
	switch {
	case !b.decided:
		return a
	case !a.decided:
		return b
	case a.Source != b.Source:
	case a.Collation == b.Collation, b.WeakCollation && !a.WeakCollation:
		return a
	case a.WeakCollation && !b.WeakCollation:
		return b
	}
	return Comparison{decided: true}
}

// isSubsequence reports whether an enum has all the labels of a part, in their order.
func isSubsequence(part, whole catalog.Enum) bool {
	if part == whole {
		return true
	}
	wanted := part.Unpack().Names()
	for _, name := range whole.Unpack().Names() {
		if len(wanted) > 0 && wanted[0] == name {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

// NeedsSource reports whether only a source can compute the call itself, apart from its operands.
func (c *Call) NeedsSource() bool {
	operator := c.Op.Operator()
	switch {
	case operator.Place == OwnSource:
		return true
	case operator.Compares == Ordering:
		return slices.ContainsFunc(c.As, Comparison.OrderNeedsSource)
	}
	// Two stored values are spelled alike, but one that is given can be spelled in any way.
	given := slices.ContainsFunc(c.Args, RowIndependent)
	return slices.ContainsFunc(c.As, func(as Comparison) bool { return as.Native() && (given && !as.AsStored || as.Loose || as.Parsed) })
}
