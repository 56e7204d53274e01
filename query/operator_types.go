package query

import (
	"slices"

	"qis/catalog"
	"qis/query/scalar"
)

// These are the Accepts of the operators whose types cannot be listed.

func anyOperands(*Call) bool { return true }

func alikeOperands(a, b Expr) bool { return alike(a.Type(), b.Type()) }

// choices accepts operands of which any can be the result.
func choices(c *Call) bool {
	return len(c.Args) > 0 && !slices.ContainsFunc(c.Args, func(arg Expr) bool { return !Fits(arg.Type(), c.Of) })
}

func orderedChoices(c *Call) bool { return choices(c) && c.Of.Ordered() }

func choiceAndMatch(c *Call) bool {
	return len(c.Args) == 2 && Fits(c.Args[0].Type(), c.Of) && alikeOperands(c.Args[0], c.Args[1])
}

func conditions(c *Call) bool { return c.Of.Is(boolean) && len(c.Args) >= 2 && choices(c) }

func keysAndSets(c *Call) bool {
	half := len(c.Args) / 2
	return c.Of.Is(boolean) && half > 0 && slices.EqualFunc(c.Args[:half], c.Args[half:], alikeOperands)
}

func equatable(c *Call) bool { return len(c.Args) == 2 && keysAndSets(c) }

func ordered(c *Call) bool { return equatable(c) && c.Args[0].Type().Ordered() }

func rankable(c *Call) bool { return len(c.Args) == 1 && c.Of.Is(catalog.BigInt) }

func castable(c *Call) bool { return len(c.Args) == 1 && scalar.Castable(c.Args[0].Type(), c.Of) }

func branches(c *Call) bool {
	args := c.Args
	for len(args) > 2 && args[0].Type().Is(boolean) && Fits(args[1].Type(), c.Of) {
		args = args[2:]
	}
	return len(args) == 1 && Fits(args[0].Type(), c.Of)
}

func fieldAndMoment(c *Call) bool {
	if len(c.Args) != 2 || !c.Of.Is(decimal) || !c.Args[1].Type().Is(date, catalog.Time, local, instant) {
		return false
	}
	field, ok := c.Args[0].(*Const)
	return ok && field.Of.Is(text) && slices.Contains(MomentFields, string(field.Value))
}
