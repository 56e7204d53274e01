package query

import (
	"iter"
	"maps"
	"slices"

	"qis/catalog"
)

// Operator is all that qis knows of an Op, apart from its spelling in each dialect.
type Operator struct {
	// Names are the functions that stand for it in SQL text. One that is written as a symbol or keyword needs none.
	Names []string
	// Signatures are the types that it takes and gives. Where those cannot be listed, Accepts tests a call's.
	Signatures []Signature
	Accepts    func(call *Call) bool
	// Risk says whether a well-typed call can fail, in the gateway or in any source. Row rules depend on the
	// answer, since a failure tells of the row that caused it. If in doubt, it can.
	Risk func(call *Call) Risk
	// Validator is the operator that checks the second operand, a pattern, before any row is read.
	Validator Op

	Nulls Nulls
	Place Place
	// Compares is set where the result depends on how the operands' source compares them.
	Compares Comparing
	// Compute prepares a call for the gateway to run. order compares its operands under their source's collation.
	Compute func(call *Call, order Order) Function
	// Special stands in for Compute where the executor must have code of its own,
	// since the operator works on sets or decides which operands to evaluate.
	Special bool
}

// Risk is how readily a computation fails. Each is a greater risk than the one before.
type Risk uint8

// The risks.
const (
	NeverFails Risk = iota
	// FailsOnSize is a failure only at a limit, such as that on the length of a text. A caller who writes
	// the expression can reach it on purpose, but data alone does not.
	FailsOnSize
	// FailsRarely is a failure on unusual values, such as an overflow.
	FailsRarely
	// FailsOften is a failure on everyday values, such as a divisor of zero, which people guard against with CASE.
	FailsOften
)

// Nulls is what an operator does with a null operand.
type Nulls uint8

// The ways to treat a null.
const (
	// Strict gives null.
	Strict Nulls = iota
	// ThreeValued gives null, unless the result would be the same for any value in its place.
	ThreeValued
	// NullAware makes something of it, so a null can change the result into another that is not null.
	NullAware
)

// Comparing is what an operator asks of a comparison.
type Comparing uint8

// What can be asked.
const (
	Equality Comparing = iota + 1
	Ordering
	// KeyEquality is the equality of a unique index, which may overlook case or padding even in ordinary text.
	KeyEquality
)

// Place is where an operator can run.
type Place uint8

// The places.
const (
	// Anywhere is in a source whose dialect has the operator, and otherwise in the gateway.
	Anywhere Place = iota
	GatewayOnly
	// SourceOnly is for an operator that one connector asks of another, which it wraps.
	SourceOnly
	// OwnSource is in the source that the operands come from, to which the planner takes the operator.
	OwnSource
	// Nowhere is for an operator that repair writes in terms of others.
	Nowhere
)

// Operator returns the entry of op, or nil if there is no such operator. The caller must not change it.
func (op Op) Operator() *Operator { return operators[op] }

// Operators yields every entry, in no order.
func Operators() iter.Seq2[Op, *Operator] { return maps.All(operators) }

// Risk is that of the call itself, apart from its operands.
func (c *Call) Risk() Risk {
	parses := slices.ContainsFunc(c.As, func(as Comparison) bool { return as.Parsed })
	return max(c.Op.Operator().Risk(c), rarelyIf(parses))
}

// RiskOf returns the greatest risk among the calls of e, outside its subqueries.
func RiskOf(e Expr) Risk {
	greatest := NeverFails
	Inspect(e, func(part Expr) {
		if call, ok := part.(*Call); ok {
			greatest = max(greatest, call.Risk())
		}
	})
	return greatest
}

// NeededNotNull lists expressions of which none can be null where a condition is true.
func NeededNotNull(condition Expr) []Expr {
	call, ok := condition.(*Call)
	switch {
	case !ok:
		return nil
	case call.Op == OpNot:
		if negated, ok := call.Args[0].(*Call); ok && negated.Op == OpIsNull {
			return negated.Args
		}
	case call.Op == OpIn, call.Op.Operator().Nulls == Strict:
		return call.Args
	}
	return nil
}

// Signature is the kind of a result, and then those of the operands. Int stands for either integer, and 0 for any type.
type Signature []catalog.Kind

// WellTyped reports whether the call's operator exists, and takes and gives the call's types.
func (c *Call) WellTyped() bool {
	operator := c.Op.Operator()
	switch {
	case operator == nil:
		return false
	case operator.Accepts != nil:
		return operator.Accepts(c)
	}
	matches := func(e Expr, kind catalog.Kind) bool { return kind == anyType || Alike(e.Type(), kind.Type()) }
	return slices.ContainsFunc(operator.Signatures, func(s Signature) bool {
		return matches(c, s[0]) && slices.EqualFunc(c.Args, s[1:], matches)
	})
}

// Alike reports whether two types can be compared with no cast.
func Alike(a, b catalog.Type) bool { return a == b || a.Integer() && b.Integer() }

// Fits reports whether each value of one type is a value of another.
func Fits(from, to catalog.Type) bool { return from == to || from.Integer() && to.Is(catalog.BigInt) }
