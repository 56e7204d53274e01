package query

import (
	"qis/catalog"
	"qis/query/scalar"
)

// Literal is a constant from its canonical text.
func Literal(t catalog.Type, text string) *Const {
	return &Const{Arg: Arg{Value: scalar.Text(text)}, Of: t}
}

// Null is the null of a type.
func Null(t catalog.Type) *Const { return &Const{Of: t} }

// Bool is the constant true or false.
func Bool(b bool) *Const {
	return &Const{Arg: Arg{Value: scalar.Bool(b)}, Of: catalog.Boolean.Type()}
}

// IsTrue reports whether e is the constant true.
func IsTrue(e Expr) bool {
	c, ok := e.(*Const)
	return ok && c.Of.Is(catalog.Boolean) && c.Value.IsTrue()
}

// Apply calls an operator whose result has type t.
func Apply(op Op, t catalog.Type, args ...Expr) *Call { return &Call{Op: op, Args: args, Of: t} }

// Test calls an operator whose result is a Boolean.
func Test(op Op, args ...Expr) *Call { return Apply(op, catalog.Boolean.Type(), args...) }

// Not negates a condition.
func Not(e Expr) Expr { return Test(OpNot, e) }

// And is true where all the conditions are; with none, it is true.
func And(conditions ...Expr) Expr {
	var flat []Expr
	for _, condition := range conditions {
		flat = append(flat, Conjuncts(condition)...)
	}
	return connect(OpAnd, flat)
}

// Or is true where any of the conditions is; with none, it is false.
func Or(conditions ...Expr) Expr { return connect(OpOr, conditions) }

func connect(op Op, conditions []Expr) Expr {
	switch len(conditions) {
	case 0:
		return Bool(op == OpAnd)
	case 1:
		return conditions[0]
	}
	return Test(op, conditions...)
}

// Conjuncts splits a condition into those that must all hold. Nil and true have none.
func Conjuncts(e Expr) []Expr {
	if e == nil || IsTrue(e) {
		return nil
	}
	call, ok := e.(*Call)
	if !ok || call.Op != OpAnd {
		return []Expr{e}
	}
	var parts []Expr
	for _, arg := range call.Args {
		parts = append(parts, Conjuncts(arg)...)
	}
	return parts
}

// Cast gives e the type t, and leaves it alone if it has it.
func Cast(e Expr, t catalog.Type) Expr {
	if e.Type() == t {
		return e
	}
	return Apply(OpCast, t, e)
}

// AsText is a String that compares as text, even if its column is of a type that the source compares in its own way.
func AsText(e Expr) Expr { return Apply(OpCast, e.Type(), e) }

// IsAsText reports whether a call is one that AsText makes. It changes no value.
func (c *Call) IsAsText() bool { return c.Op == OpCast && c.Args[0].Type() == c.Of }

// Comparable is Cast for an operand of a comparison, where Int and BigInt need none.
func Comparable(e Expr, t catalog.Type) Expr {
	if e.Type().Integer() && t.Integer() {
		return e
	}
	return Cast(e, t)
}

// Convert gives e the type t, with null and a notice about element for each value that does not fit.
func Convert(e Expr, t catalog.Type, element string) Expr {
	if e.Type() == t || (e.Type().Integer() && t.Is(catalog.BigInt, catalog.Decimal, catalog.String)) {
		return Cast(e, t)
	}
	return &Call{Op: OpConvert, Args: []Expr{e}, Of: t, Element: element}
}

// Where filters input by the conditions, if there are any.
func Where(input Node, conditions ...Expr) Node {
	condition := And(conditions...)
	if IsTrue(condition) {
		return input
	}
	return &Filter{Input: input, Cond: condition}
}

// IsSet reports whether e is a set: a constant or parameter marked as one, OpSet, OpMapped, or a conversion of each member of one.
func IsSet(e Expr) bool {
	switch e := e.(type) {
	case *Const:
		return e.IsSet
	case Param:
		return e.IsSet
	case *Call:
		return e.Op == OpSet || e.Op == OpMapped || (e.Op == OpConvert || e.Op == OpCast || e.Op == OpLabel) && IsSet(e.Args[0])
	}
	return false
}
