// Package query is the logical query tree. GraphQL selections and stored SQL both lower to it,
// so that repair, planning and execution are each written once. Trees are immutable.
package query

import (
	"qis/catalog"
	"qis/query/scalar"
)

// Slot numbers a column within one tree. Exactly one node defines each slot.
type Slot int

// Slots hands out the slots of one tree.
type Slots struct{ Count int }

// New returns a reference to a fresh slot.
func (s *Slots) New(t catalog.Type) Ref {
	s.Count++
	return Ref{Slot: Slot(s.Count - 1), Of: t}
}

// Expr is a Ref, *Const, Param, *Call or *Exists.
type Expr interface{ Type() catalog.Type }

// Ref reads a slot of the current row, or of an enclosing row inside Exists.
type Ref struct {
	Slot Slot
	Of   catalog.Type
}

// Arg is the value of a constant or parameter: Value, or Set where it is the right side of OpIn.
type Arg struct {
	Value scalar.Value
	Set   []scalar.Value
}

// Const is a literal. For a set, Of is the type of its members.
type Const struct {
	Arg
	Of    catalog.Type
	IsSet bool
	// Given marks a literal that a client gave for a parameter of a stored query.
	Given bool
}

// Param is the Arg at an index of those that a run is given. For a set, Of is the type of its members.
type Param struct {
	Index int
	Of    catalog.Type
	IsSet bool
}

// Call applies an operator. Operands that it compares or combines have one type already,
// except that Int and BigInt mix.
type Call struct {
	Op   Op
	Args []Expr
	Of   catalog.Type
	// CodePoint compares the operands as plain text, whatever their source would do.
	CodePoint bool
	// As, which the planner sets, says how the operands compare: for OpIn each key, and otherwise all of them.
	// Without it equality is exact, and order is that of a stored operand.
	As []Comparison
	// Element names the column in the notice for a value that OpConvert turns to null. Empty means no notice.
	Element string
	// Invertible marks the body of a function that has an inverse. It is a hint to the planner.
	Invertible bool
	// Mapped is set on OpMapped.
	Mapped *Mapped
	// Labels is set on OpLabel.
	Labels *Labels
	// Baseline, until repair, is the catalog version at which the call was written in SQL, or 0 if that is not recorded.
	Baseline int
}

// Exists is true where Query, which may read slots of the enclosing row, has a row. It is never null.
// If Query is an aggregate whose first call is Only, it is that call's value instead: see Value.
type Exists struct{ Query Node }

// Value is the slot that a subquery gives, if it stands for a value and is no test.
func (e *Exists) Value() (Ref, bool) {
	n := e.Query
	for {
		project, ok := n.(*Project)
		if !ok {
			break
		}
		n = project.Input
	}
	if aggregate, ok := n.(*Aggregate); ok && len(aggregate.Calls) > 0 && aggregate.Calls[0].Func == Only {
		return aggregate.Calls[0].Ref, true
	}
	return Ref{}, false
}

// Type implements Expr.
func (r Ref) Type() catalog.Type { return r.Of }

// Type implements Expr.
func (c *Const) Type() catalog.Type { return c.Of }

// Type implements Expr.
func (p Param) Type() catalog.Type { return p.Of }

// Type implements Expr.
func (c *Call) Type() catalog.Type { return c.Of }

// Type implements Expr.
func (e *Exists) Type() catalog.Type {
	if value, ok := e.Value(); ok {
		return value.Of
	}
	return catalog.Boolean.Type()
}

// Op is an operator or function. Each has PostgreSQL's meaning, for nulls and errors too, and an entry in the table of operators.
type Op string

// Operators. The value of each is its spelling in PostgreSQL, where it has one.
const (
	OpAnd Op = "AND" // two or more operands, as for OpOr
	OpOr  Op = "OR"
	OpNot Op = "NOT"

	OpEq          Op = "="
	OpNe          Op = "<>"
	OpLt          Op = "<"
	OpLe          Op = "<="
	OpGt          Op = ">"
	OpGe          Op = ">="
	OpIsNull      Op = "IS NULL"
	OpNotDistinct Op = "IS NOT DISTINCT FROM"
	OpLike        Op = "LIKE" // a backslash escapes
	OpILike       Op = "ILIKE"
	// OpIn takes n keys and then n sets of equal length, which hold the members' parts side by side.
	// It is false for empty sets, even where a key is null. Sets hold no nulls.
	OpIn Op = "IN"

	OpAdd    Op = "+" // also Date + Int, and an Interval after a moment or another
	OpSub    Op = "-" // the same, and also of two dates or two moments
	OpMul    Op = "*"
	OpDiv    Op = "/"
	OpMod    Op = "%"
	OpNeg    Op = "negate"
	OpConcat Op = "||"

	OpCase Op = "CASE" // condition, result, ..., else
	// OpCast fails on a value that has no form in the result type.
	OpCast Op = "CAST"
	// OpConvert gives null for a value that the result type cannot hold without loss.
	OpConvert Op = "convert"
	// OpFit is scalar.Fit of a String, or else an operand of the result's own type. A cell that does not fit
	// gives null with no notice. Only a connector that wraps another uses it, and a source may decline it.
	OpFit Op = "fit"
)

// Functions, by their names in PostgreSQL.
const (
	OpCoalesce  Op = "coalesce"
	OpNullIf    Op = "nullif"
	OpGreatest  Op = "greatest"
	OpLeast     Op = "least"
	OpLower     Op = "lower"
	OpUpper     Op = "upper"
	OpLength    Op = "length"
	OpSubstr    Op = "substr" // text, from[, count]
	OpTrim      Op = "btrim"  // text[, characters], as for the next two
	OpLeftTrim  Op = "ltrim"
	OpRightTrim Op = "rtrim"
	OpReplace   Op = "replace"
	OpStrpos    Op = "strpos"
	OpSplitPart Op = "split_part"
	OpLeft      Op = "left"
	OpRight     Op = "right"
	OpAbs       Op = "abs"
	OpRound     Op = "round"
	OpFloor     Op = "floor"
	OpCeil      Op = "ceil"
	OpSqrt      Op = "sqrt"
	OpPower     Op = "power"
	OpLn        Op = "ln"
	OpExp       Op = "exp"
	// OpExtract takes a String constant among MomentFields and a date or time, and gives a Decimal.
	OpExtract Op = "extract"
	// OpAtTimeZone takes a moment and a String that names a zone. It makes a LocalDateTime of a DateTime,
	// and a DateTime of a LocalDateTime.
	OpAtTimeZone Op = "timezone"
	// OpTruncate takes a String constant among scalar.Periods, a date or a moment, and for a DateTime perhaps a zone.
	OpTruncate Op = "date_trunc"
	// OpFormat takes a moment or a Decimal, and a String constant that is a format.
	OpFormat Op = "to_char"
	// OpNow is the DateTime at which the request started.
	OpNow Op = "now"
)

// Operators that SQL text cannot name.
const (
	OpList   Op = "list"   // the list of the members of one set, or of any number of values
	OpSet    Op = "set"    // the set of those of any number of values that are not null
	OpCursor Op = "cursor" // a String that holds a String tag and any other values
	// OpFromCursor takes a cursor, the tag that it must have and an Int, and gives the value at that position.
	OpFromCursor Op = "from cursor"
	OpRowCount   Op = "row count"  // its operand, which must not be negative
	OpPattern    Op = "pattern"    // its operand, which must be a valid LIKE pattern
	OpValidZone  Op = "valid zone" // its operand, which must name a time zone
	// OpOpaque is its operand, a column that a routine computes. That can fail, and so must wait for row rules.
	OpOpaque Op = "opaque"
)

// Operators that only the source of their operands can compute.
const (
	// OpKeyEq is true where a key of the second operand's column would take the first for the same value.
	OpKeyEq Op = "key ="
	// OpWithin is true where one range lies within another.
	OpWithin Op = "<@"
	// OpRank is a BigInt that stands for its operand among the rows of one statement: it sorts as the operand does,
	// and is equal where that is. It can only be a whole column of a Project.
	OpRank Op = "rank"
)

// Operators by which the planner makes an error or a notice wait for a row rule.
const (
	// OpTry is its operand, or null where that fails. OpFailure is the message of that failure, or null.
	OpTry     Op = "try"
	OpFailure Op = "failure"
	// OpUnreadable takes a slot that has just been fetched. It is the name of its type if the source could not read the cell, or null.
	OpUnreadable Op = "unreadable"
	// OpRaise is true for null. Other text is the message of an error, or with Call.Element the type that a value of it does not fit.
	OpRaise Op = "raise"
)
