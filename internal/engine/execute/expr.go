package execute

import (
	"fmt"
	"slices"

	"qis/query"
	"qis/query/scalar"
)

// evaluator computes an expression for the current row. Its result may share memory with the row.
type evaluator func(f *frame) (scalar.Value, error)

// argument computes a value or a set that reads no row.
type argument func(f *frame) (query.Arg, error)

func (c *compiler) exprs(exprs []query.Expr) []evaluator { return query.Map(exprs, c.expr) }

// expr is nil for nil.
func (c *compiler) expr(e query.Expr) evaluator {
	switch e := e.(type) {
	case nil:
		return nil
	case query.Ref:
		return func(f *frame) (scalar.Value, error) { return f.slots[e.Slot], nil }
	case *query.Const:
		return func(*frame) (scalar.Value, error) { return e.Value, nil }
	case query.Param:
		return func(f *frame) (scalar.Value, error) { return f.args[e.Index].Value, nil }
	case *query.Exists:
		return c.exists(e)
	case *query.Call:
		return c.call(e)
	}
	panic(fmt.Sprintf("execute: unknown expression %T", e))
}

func (c *compiler) call(call *query.Call) evaluator {
	operator := call.Op.Operator()
	if operator.Special {
		return c.special(call)
	}
	args := c.exprs(call.Args)
	apply := c.function(call)
	strict := operator.Nulls == query.Strict
	return func(f *frame) (scalar.Value, error) {
		// Operands go on a stack in the frame, to save an allocation for each row.
		base := len(f.operands)
		defer func() { f.operands = f.operands[:base] }()
		for _, arg := range args {
			v, err := arg(f)
			if err != nil || (v == nil && strict) {
				return nil, err
			}
			f.operands = append(f.operands, v)
		}
		return apply(f.run, f.operands[base:])
	}
}

func (c *compiler) function(call *query.Call) query.Function {
	var order query.Order
	if len(call.As) > 0 {
		order = comparer(&call.As[0], call.Args[0].Type())
	} else if len(call.Args) > 0 {
		order = comparer(nil, call.Args[0].Type())
	}
	return call.Op.Operator().Compute(call, order)
}

// special compiles the operators that are no function of their operands' values. Those that give a set are left to argument.
func (c *compiler) special(call *query.Call) evaluator {
	switch call.Op {
	case query.OpAnd, query.OpOr:
		return connective(c.exprs(call.Args), call.Op == query.OpOr)
	case query.OpCase:
		return firstCase(c.exprs(call.Args))
	case query.OpCoalesce:
		return coalesce(c.exprs(call.Args))
	case query.OpIn:
		return c.in(call)
	case query.OpList:
		return c.list(call)
	case query.OpTry, query.OpFailure:
		return attempt(c.expr(call.Args[0]), call.Op)
	case query.OpUnreadable:
		return unreadable(call.Args[0].(query.Ref))
	case query.OpRaise:
		return raise(c.expr(call.Args[0]), call.Element)
	}
	panic(fmt.Sprintf("execute: no code for the operator %q", call.Op))
}

// connective is AND, which false decides, or OR, which true decides.
func connective(args []evaluator, decisive bool) evaluator {
	return func(f *frame) (scalar.Value, error) {
		result := scalar.Bool(!decisive)
		for _, arg := range args {
			switch v, err := arg(f); {
			case err != nil:
				return nil, err
			case v == nil:
				result = nil
			case v.IsTrue() == decisive:
				return v, nil
			}
		}
		return result, nil
	}
}

func firstCase(args []evaluator) evaluator {
	return func(f *frame) (scalar.Value, error) {
		for i := 0; i+1 < len(args); i += 2 {
			if holds, err := args[i](f); err != nil {
				return nil, err
			} else if holds.IsTrue() {
				return args[i+1](f)
			}
		}
		return args[len(args)-1](f)
	}
}

func coalesce(args []evaluator) evaluator {
	return func(f *frame) (scalar.Value, error) {
		for _, arg := range args {
			if v, err := arg(f); v != nil || err != nil {
				return v, err
			}
		}
		return nil, nil
	}
}

func (c *compiler) argument(e query.Expr) argument {
	switch e := e.(type) {
	case *query.Const:
		return func(*frame) (query.Arg, error) { return e.Arg, nil }
	case query.Param:
		return func(f *frame) (query.Arg, error) { return f.args[e.Index], nil }
	case *query.Call:
		if e.Op == query.OpSet {
			members := c.key(e.Args)
			return func(f *frame) (query.Arg, error) {
				values, err := members.values(f, nil)
				return query.Arg{Set: slices.DeleteFunc(values, func(v scalar.Value) bool { return v == nil })}, err
			}
		}
		if e.Op == query.OpMapped {
			return c.mapped(e)
		}
		if query.IsSet(e) {
			return c.convertedSet(e)
		}
	}
	value := c.expr(e)
	return func(f *frame) (query.Arg, error) {
		v, err := value(f)
		return query.Arg{Value: v}, err
	}
}

// convertedSet casts or converts each member of a set, and leaves out those that become null.
func (c *compiler) convertedSet(call *query.Call) argument {
	set := c.argument(call.Args[0])
	convert := c.function(call)
	return func(f *frame) (converted query.Arg, err error) {
		members, err := set(f)
		for i := 0; i < len(members.Set) && err == nil; i++ {
			var v scalar.Value
			if v, err = convert(f.run, members.Set[i:i+1]); v != nil {
				converted.Set = append(converted.Set, v)
			}
		}
		return converted, err
	}
}

func (c *compiler) list(call *query.Call) evaluator {
	if len(call.Args) == 1 && query.IsSet(call.Args[0]) {
		set := c.argument(call.Args[0])
		return func(f *frame) (scalar.Value, error) {
			members, err := set(f)
			return scalar.AppendList(nil, members.Set), err
		}
	}
	items := c.key(call.Args)
	return func(f *frame) (scalar.Value, error) {
		values, err := items.values(f, nil)
		return scalar.AppendList(nil, values), err
	}
}

// in tests against a hash table that it builds at the first row. Unlike SQL's, a tuple with any null in it gives null.
func (c *compiler) in(call *query.Call) evaluator {
	width := len(call.Args) / 2
	k := c.key(call.Args[:width])
	table := c.newSet()
	sets := query.Map(call.Args[width:], c.argument)
	return func(f *frame) (_ scalar.Value, err error) {
		if f.sets[table] == nil {
			if f.sets[table], err = hashMembers(f, k, sets); err != nil {
				return nil, err
			}
		}
		key, err := k.matching(f)
		if key == nil && f.sets[table].keys.count > 0 {
			return nil, err
		}
		return scalar.Bool(f.sets[table].find(key) >= 0), err
	}
}

func hashMembers(f *frame, k key, sets []argument) (*groups, error) {
	parts := make([]query.Arg, len(sets))
	for i, set := range sets {
		var err error
		if parts[i], err = set(f); err != nil {
			return nil, err
		}
	}
	members, member := &groups{}, make([]scalar.Value, len(sets))
	for row := range parts[0].Set {
		for i := range parts {
			member[i] = parts[i].Set[row]
		}
		if _, _, err := members.insert(f, k.join(f, member)); err != nil {
			return nil, err
		}
	}
	return members, nil
}
