package query

import (
	"slices"

	"qis/catalog"
	"qis/query/scalar"
)

// These are the Accepts of the operators whose types cannot be listed.

func anyOperands(*Call) bool { return true }

func alikeOperands(a, b Expr) bool { return Alike(a.Type(), b.Type()) }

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
	if len(c.Args) != 2 || !c.Of.Is(decimal) || !c.Args[1].Type().Is(date, catalog.Time, local, instant, interval) {
		return false
	}
	field, ok := c.Args[0].(*Const)
	return ok && field.Of.Is(text) && slices.Contains(MomentFields, string(field.Value))
}

// typed accepts just one type for the result, and one for each operand.
func typed(result catalog.Type, operands ...catalog.Type) func(*Call) bool {
	return func(c *Call) bool { return c.Of == result && slices.Equal(Map(c.Args, Expr.Type), operands) }
}

func lists(c *Call) bool { return equatable(c) && c.Args[0].Type().List }

func containers(c *Call) bool { return lists(c) || equatable(c) && c.Args[0].Type().Is(document) }

func oneList(c *Call) bool { return len(c.Args) == 1 && c.Args[0].Type().List && c.Of.Is(integer) }

func itemAndList(c *Call) bool {
	return len(c.Args) == 2 && c.Of.Is(boolean) && c.Args[1].Type().List && c.Args[0].Type().Is(c.Args[1].Type().Kind)
}

func listAndPosition(c *Call) bool {
	return len(c.Args) == 2 && c.Args[0].Type().List && c.Of.Is(c.Args[0].Type().Kind) && c.Args[1].Type().Integer()
}

func searches(result catalog.Kind) func(*Call) bool {
	return func(c *Call) bool {
		return len(c.Args) >= 2 && c.Of.Is(result) && !slices.ContainsFunc(c.Args, func(arg Expr) bool { return !arg.Type().Is(text) })
	}
}

// constantText is the value of a String constant that is not null.
func constantText(e Expr) (string, bool) {
	constant, ok := e.(*Const)
	if !ok || !constant.Of.Is(text) || constant.Value == nil {
		return "", false
	}
	return string(constant.Value), true
}

func periodAndMoment(c *Call) bool {
	zoned := len(c.Args) == 3 && c.Of.Is(instant) && c.Args[2].Type().Is(text)
	if len(c.Args) != 2 && !zoned || !c.Of.Is(date, local, instant) || c.Args[1].Type() != c.Of {
		return false
	}
	period, _ := constantText(c.Args[0])
	return slices.Contains(scalar.Periods, period)
}

func valueAndFormat(c *Call) bool {
	if len(c.Args) != 2 || !c.Of.Is(text) {
		return false
	}
	format, constant := constantText(c.Args[1])
	_, notOfNumber := scalar.ParseNumberFormat(format)
	_, notOfMoment := scalar.ParseMomentFormat(format)
	t := c.Args[0].Type()
	return constant && (t.Is(decimal) && notOfNumber == nil || t.Is(local, instant) && notOfMoment == nil)
}
