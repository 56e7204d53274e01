package query

import (
	"time"

	"qis/catalog"
	"qis/query/scalar"
)

// Function computes a call from the values of its operands. If the operator is Strict, none of them is null.
// The slice is valid only until it returns, and the result may share memory with an operand.
type Function func(run Run, args []scalar.Value) (scalar.Value, error)

// Run is what a Function needs of the request that it serves.
type Run interface {
	Started() time.Time
	// CheckLength refuses to make a text of more bytes than the request may have, or any once the request has ended.
	CheckLength(bytes int) error
	// Unconvertible gives the notice that a value of an element does not fit a type.
	Unconvertible(element string, t catalog.Type)
	// Drifted has a source checked for changes before the result stands.
	Drifted(source string)
}

// Order compares two values that are not null, as cmp.Compare does.
type Order = func(a, b scalar.Value) int

type compute = func(call *Call, order Order) Function

// always is the Compute of an operator that does the same in every call.
func always(f Function) compute {
	return func(*Call, Order) Function { return f }
}

func first(_ Run, args []scalar.Value) (scalar.Value, error) { return args[0], nil }

func not(_ Run, args []scalar.Value) (scalar.Value, error) {
	return scalar.Bool(!args[0].IsTrue()), nil
}

func isNull(_ Run, args []scalar.Value) (scalar.Value, error) {
	return scalar.Bool(args[0] == nil), nil
}

func comparison(holds func(sign int) bool) *Operator {
	return &Operator{Accepts: ordered, Risk: never, Compares: Ordering, Compute: func(_ *Call, order Order) Function {
		return func(_ Run, args []scalar.Value) (scalar.Value, error) {
			return scalar.Bool(holds(order(args[0], args[1]))), nil
		}
	}}
}

// equality is exact. The planner leaves any other kind to the source.
func equality(equal bool) compute {
	return func(call *Call, _ Order) Function {
		compare := scalar.Comparer(call.Args[0].Type())
		return func(_ Run, args []scalar.Value) (scalar.Value, error) {
			return scalar.Bool(same(compare, args[0], args[1]) == equal), nil
		}
	}
}

// same takes two nulls to be equal.
func same(compare Order, a, b scalar.Value) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return compare(a, b) == 0
}

func nullIf(call *Call, _ Order) Function {
	compare := scalar.Comparer(call.Args[0].Type())
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		if same(compare, args[0], args[1]) {
			return nil, nil
		}
		return args[0], nil
	}
}

// extreme picks the greatest operand for a direction of 1, and the least for -1.
func extreme(direction int) compute {
	return func(_ *Call, compare Order) Function {
		return func(_ Run, args []scalar.Value) (best scalar.Value, _ error) {
			for _, v := range args {
				if v != nil && (best == nil || direction*compare(v, best) > 0) {
					best = v
				}
			}
			return best, nil
		}
	}
}

func cast(call *Call, _ Order) Function {
	from := call.Args[0].Type()
	return func(_ Run, args []scalar.Value) (scalar.Value, error) { return scalar.Cast(from, call.Of, args[0]) }
}

func convert(call *Call, _ Order) Function {
	from := call.Args[0].Type()
	return func(run Run, args []scalar.Value) (scalar.Value, error) {
		if converted, ok := scalar.Convert(from, call.Of, args[0]); ok {
			return converted, nil
		}
		if call.Element != "" {
			run.Unconvertible(call.Element, call.Of)
		}
		return nil, nil
	}
}

func rowCount(_ Run, args []scalar.Value) (scalar.Value, error) {
	if args[0].Int64() < 0 {
		return nil, Errorf(BadUserInput, "a limit or offset cannot be negative, and one is %s", args[0])
	}
	return args[0], nil
}
