package query

import (
	"math"
	"slices"

	"qis/catalog"
	"qis/query/scalar"
)

func never(*Call) Risk { return NeverFails }

func rarely(*Call) Risk { return FailsRarely }

func often(*Call) Risk { return FailsOften }

func rarelyIf(canFail bool) Risk {
	if canFail {
		return FailsRarely
	}
	return NeverFails
}

// argumentRisk is for an operator that checks a request's argument. Its failure has nothing to do with any row.
func argumentRisk(c *Call) Risk { return rarelyIf(!RowIndependent(c)) }

// sizeRisk leaves out a call that reads no row, such as one that builds a pattern, since no source computes that.
func sizeRisk(c *Call) Risk {
	if RowIndependent(c) {
		return NeverFails
	}
	return FailsOnSize
}

// narrowingRisk is for an operator that fails only where a source must first make an Int of a BigInt operand.
func narrowingRisk(c *Call) Risk {
	isWide := func(e Expr) bool { return e.Type().Is(catalog.BigInt) }
	return rarelyIf(!isWide(c) && slices.ContainsFunc(c.Args, isWide))
}

// leftRisk allows for PostgreSQL before 12.6, which fails on a count near the greatest Int.
func leftRisk(c *Call) Risk {
	count, ok := c.Args[1].(*Const)
	return max(narrowingRisk(c), rarelyIf(!ok || count.Value.Int64() > math.MaxInt16))
}

// signRisk allows for the least integer, which has no opposite.
func signRisk(c *Call) Risk { return rarelyIf(c.Of.Integer() || c.Of.Is(interval)) }

// divisionRisk trusts only a constant divisor of 1 or more. A smaller one can cause an overflow, and a Float can underflow.
func divisionRisk(c *Call) Risk {
	if divisor, ok := c.Args[1].(*Const); ok && divisor.Value.Float64() >= 1 && !c.Of.Is(float, interval) {
		return narrowingRisk(c)
	}
	return FailsOften
}

// patternRisk trusts a parameter, since the planner puts it under the validator, which checks it before any row is read.
func patternRisk(validator Op, check func(scalar.Value) error) func(*Call) Risk {
	return func(c *Call) Risk {
		switch pattern := c.Args[1].(type) {
		case *Const:
			return rarelyIf(check(pattern.Value) != nil)
		case Param:
			return NeverFails
		case *Call:
			return rarelyIf(pattern.Op != validator)
		}
		return FailsRarely
	}
}

var (
	likeRisk   = patternRisk(OpPattern, scalar.CheckPattern)
	regexpRisk = patternRisk(OpValidRegexp, scalar.CheckRegexp)
	searchRisk = patternRisk(OpValidSearch, scalar.CheckSearch)
)

func castRisk(c *Call) Risk {
	from := c.Args[0].Type()
	switch {
	case c.Of.Is(text), from.Integer() && c.Of.Is(catalog.BigInt, decimal, float):
		return NeverFails
	case from.Is(text):
		return FailsOften
	}
	return FailsRarely
}

// Risk is that of the function itself, apart from its argument. Sources give sums of Ints and Decimals many digits to spare.
func (c AggregateCall) Risk() Risk {
	switch {
	case c.Func.Collects():
		return FailsOnSize
	case c.Func == Only:
		return rarelyIf(c.Element != "")
	case c.Func != Sum && c.Func != Avg:
		return rarelyIf(c.Func == Once)
	case c.Of.Is(float, interval), c.Func == Sum && c.Arg.Type().Is(catalog.BigInt):
		return FailsRarely
	}
	return FailsOnSize
}
