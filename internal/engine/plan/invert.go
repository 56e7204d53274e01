package plan

import (
	"strings"

	"qis/catalog"
	"qis/query"
)

// maxInversions bounds the operations that are undone, since each doubles the size of a bound.
const maxInversions = 8

var decimal = catalog.Decimal.Type()

var mirrored = map[query.Op]query.Op{
	query.OpEq: query.OpEq, query.OpLt: query.OpGt, query.OpLe: query.OpGe, query.OpGt: query.OpLt, query.OpGe: query.OpLe,
}

// withBounds adds to `function(column) < value` a bound on the bare column, which a source can use.
// The bound is a little wide and the exact condition stays, so rounding can neither lose nor add a row.
func withBounds(condition query.Expr) query.Expr {
	call, ok := condition.(*query.Call)
	if !ok || mirrored[call.Op] == "" {
		return condition
	}
	op, left, value := call.Op, call.Args[0], call.Args[1]
	if query.RowIndependent(left) {
		op, left, value = mirrored[op], value, left
	}
	function, ok := left.(*query.Call)
	if !ok || !query.RowIndependent(value) || !value.Type().Numeric() {
		return condition
	}
	function, invertible := unmarked(function)
	if !invertible {
		return condition
	}
	conditions := []query.Expr{query.Test(op, function, value)}
	if op != query.OpLt && op != query.OpLe {
		conditions = append(conditions, bound{query.Cast(value, decimal), false}.on(function))
	}
	if op != query.OpGt && op != query.OpGe {
		conditions = append(conditions, bound{query.Cast(value, decimal), true}.on(function))
	}
	return query.And(conditions...)
}

// unmarked copies a call without the marks of its invertible functions, and reports whether it had any.
// A condition is so bounded once, however often it is pushed.
func unmarked(call *query.Call) (_ *query.Call, found bool) {
	call = query.Rewrite(call, func(part query.Expr) query.Expr {
		if copied, ok := part.(*query.Call); ok && copied.Invertible {
			copied.Invertible = false
			found = true
		}
		return part
	}).(*query.Call)
	return call, found
}

// bound is a Decimal that an expression does not pass, upwards or else downwards.
type bound struct {
	value query.Expr
	upper bool
}

// on undoes e from the outside in, down to a column. It is true where e is not plainly monotonic in one.
func (b bound) on(e query.Expr) query.Expr {
	for range maxInversions {
		if !e.Type().Numeric() {
			break
		}
		b = b.widened(e)
		if column, ok := e.(query.Ref); ok {
			return b.condition(column)
		}
		call, ok := e.(*query.Call)
		if !ok {
			break
		}
		e, b = b.undo(call)
		if e == nil {
			break
		}
	}
	return query.Bool(true)
}

func arithmetic(op query.Op, args ...query.Expr) query.Expr {
	for i, arg := range args {
		args[i] = query.Cast(arg, decimal)
	}
	return query.Apply(op, decimal, args...)
}

// widened allows for all that e may round away.
func (b bound) widened(e query.Expr) bound {
	const margin = "0.000001"
	step := margin
	if asCall(e, query.OpFloor, query.OpCeil, query.OpRound) != nil || e.Type().Integer() && asCall(e, query.OpDiv, query.OpCast) != nil {
		step = "1"
	}
	if round := asCall(e, query.OpRound); round != nil && len(round.Args) == 2 && signOf(round.Args[1]) > 0 {
		if digits, ok := round.Args[1].(*query.Const); ok {
			step = "0." + strings.Repeat("0", int(min(digits.Value.Int64(), 6))-1) + "1"
		}
	}
	slack := arithmetic(query.OpAdd, arithmetic(query.OpMul, arithmetic(query.OpAbs, b.value), query.Literal(decimal, margin)), query.Literal(decimal, step))
	if b.upper {
		return bound{arithmetic(query.OpAdd, b.value, slack), true}
	}
	return bound{arithmetic(query.OpSub, b.value, slack), false}
}

// undo gives the operand of a call that varies, and the bound on that. The operand is nil where there is none.
func (b bound) undo(call *query.Call) (query.Expr, bound) {
	switch call.Op {
	case query.OpCast, query.OpFloor, query.OpCeil:
		return call.Args[0], b
	case query.OpRound:
		if len(call.Args) == 1 || signOf(call.Args[1]) > 0 || isZero(call.Args[1]) {
			return call.Args[0], b
		}
	case query.OpNeg:
		return call.Args[0], bound{arithmetic(query.OpNeg, b.value), !b.upper}
	case query.OpAdd, query.OpSub, query.OpMul, query.OpDiv:
		return b.undoArithmetic(call.Op, call.Args[0], call.Args[1])
	}
	return nil, b
}

func (b bound) undoArithmetic(op query.Op, operand, fixed query.Expr) (query.Expr, bound) {
	swapped := query.RowIndependent(operand)
	if swapped {
		operand, fixed = fixed, operand
	}
	switch sign := signOf(fixed); {
	case !query.RowIndependent(fixed):
	case op == query.OpAdd:
		return operand, bound{arithmetic(query.OpSub, b.value, fixed), b.upper}
	case op == query.OpSub && swapped:
		return operand, bound{arithmetic(query.OpSub, fixed, b.value), !b.upper}
	case op == query.OpSub:
		return operand, bound{arithmetic(query.OpAdd, b.value, fixed), b.upper}
	case op == query.OpMul && sign != 0:
		return operand, bound{arithmetic(query.OpDiv, b.value, fixed), b.upper == (sign > 0)}
	case op == query.OpDiv && sign != 0 && !swapped:
		return operand, bound{arithmetic(query.OpMul, b.value, fixed), b.upper == (sign > 0)}
	}
	return nil, b
}

// condition compares a column with the bound, as a value of the column's own type.
func (b bound) condition(column query.Ref) query.Expr {
	op, outwards, value := query.OpGe, query.OpFloor, b.value
	if b.upper {
		op, outwards = query.OpLe, query.OpCeil
	}
	if !column.Of.Integer() {
		return query.Test(op, column, query.Cast(value, column.Of))
	}
	value = arithmetic(query.OpLeast, arithmetic(outwards, value), query.Literal(decimal, "9223372036854775807"))
	value = arithmetic(query.OpGreatest, value, query.Literal(decimal, "-9223372036854775808"))
	return query.Test(op, column, query.Cast(value, catalog.BigInt.Type()))
}

func isZero(e query.Expr) bool {
	c, ok := e.(*query.Const)
	return ok && string(c.Value) == "0"
}

// signOf is 1 or -1 for a number that is written out and is not zero, and otherwise 0.
func signOf(e query.Expr) int {
	if c, ok := e.(*query.Const); ok && c.Value != nil && c.Of.Numeric() {
		switch n := c.Value.Float64(); {
		case n > 0:
			return 1
		case n < 0:
			return -1
		}
	}
	switch call := asCall(e, query.OpNeg, query.OpCast, query.OpMul, query.OpDiv); {
	case call == nil:
	case call.Op == query.OpNeg:
		return -signOf(call.Args[0])
	case call.Of.Integer(): // it may round to zero
	case call.Op == query.OpCast:
		return signOf(call.Args[0])
	default:
		return signOf(call.Args[0]) * signOf(call.Args[1])
	}
	return 0
}
