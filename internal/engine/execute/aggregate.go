package execute

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// accumulator is the state of one aggregate function in one group.
type accumulator struct {
	count int64
	// whole and float are running sums, and whole also the rank of the extreme. value is the rest of an exact sum, or the extreme so far.
	whole int64
	float float64
	value scalar.Value
	// items are where those of string_agg or array_agg start among the cells of aggregation.items.
	items []int
}

// aggregation is what the calls of one step hold beside their accumulators.
type aggregation struct {
	distinct groups
	items    table
}

func (a *aggregation) free(f *frame) {
	a.distinct.free(f)
	a.items.free(f)
}

type aggregateCall struct {
	query.AggregateCall
	arg     evaluator
	argType catalog.Type
	compare query.Order
	// rank, if it is set, is what the extreme is chosen by.
	rank      evaluator
	collector *collector
}

func (c *compiler) aggregateCall(call query.AggregateCall, ranks map[query.Slot]query.Expr) aggregateCall {
	arg := call.Arg
	if arg == nil {
		arg = query.Bool(true)
	}
	return aggregateCall{call, c.expr(arg), arg.Type(), comparer(call.As, arg.Type()), c.expr(ranks[call.Slot]), c.collector(call)}
}

func (c *compiler) aggregate(n *query.Aggregate, ranks map[query.Slot]query.Expr, input operator) operator {
	groupKey := c.key(query.Map(n.Keys, func(key query.Ref) query.Expr { return cmp.Or(ranks[key.Slot], query.Expr(key)) }))
	calls := query.Map(n.Calls, func(call query.AggregateCall) aggregateCall { return c.aggregateCall(call, ranks) })
	return func(f *frame, emit func() error) error {
		var found groups
		var held aggregation
		var states []accumulator
		charged := 0
		defer func() {
			found.free(f)
			held.free(f)
			f.free(charged)
		}()
		enter := func() (int, error) {
			key, _ := groupKey.grouping(f) // slots cannot fail
			if n.Merges() {
				key = apartIfNull(f, n.Keys, key, found.keys.count)
			}
			group, added, err := found.insert(f, key)
			if added && err == nil {
				states = append(states, make([]accumulator, len(calls))...)
				err = errors.Join(found.rows.add(f, n.Keys), holdAccumulators(f, group, len(calls), &charged))
			}
			return group, err
		}
		err := input(f, func() error {
			group, err := enter()
			for i := 0; i < len(calls) && err == nil; i++ {
				err = calls[i].feed(f, states, group*len(calls)+i, &held)
			}
			if n.Merges() && err == nil {
				err = repeatedKey(f, n, states[group*len(calls):])
			}
			return err
		})
		if err == nil && len(n.Keys) == 0 {
			_, err = enter()
		}
		if err != nil {
			return err
		}
		return found.rows.each(f, n.Keys, func() (err error) {
			for i, call := range calls {
				if f.slots[call.Slot], err = call.result(f, states[i], &held); err != nil {
					return err
				}
			}
			states = states[len(calls):]
			return emit()
		})
	}
}

// holdAccumulators counts the memory of some groups at a time, and adds it to charged.
func holdAccumulators(f *frame, group, calls int, charged *int) error {
	const step = 256
	if group%step != step-1 {
		return nil
	}
	bytes := step * calls * int(unsafe.Sizeof(accumulator{}))
	err := f.hold(bytes)
	if err == nil {
		*charged += bytes
	}
	return err
}

// feed adds the current row to one of states.
func (c *aggregateCall) feed(f *frame, states []accumulator, which int, held *aggregation) error {
	if c.collector != nil {
		return c.collect(f, states, which, held)
	}
	v, err := c.arg(f)
	if v == nil && c.Func != query.Only || err != nil {
		return err
	}
	if isNew, err := c.isNew(f, v, which, held); !isNew || err != nil {
		return err
	}
	state := &states[which]
	state.count++
	if c.rank != nil {
		return c.feedRanked(f, state, v)
	}
	switch c.Func {
	case query.Sum, query.Avg:
		return state.add(c.argType, v)
	case query.Only:
		if state.count > 1 && c.Element != "" {
			return fmt.Errorf("%s has more than one row", c.Element)
		}
		state.value = v.Clone()
	case query.Min, query.BoolAnd, query.Once:
		if state.count == 1 || c.compare(v, state.value) <= 0 {
			state.value = v.Clone()
		}
	case query.Max, query.BoolOr:
		if state.count == 1 || c.compare(v, state.value) >= 0 {
			state.value = v.Clone()
		}
	}
	return nil
}

// isNew is false for a value that a call with DISTINCT has met in its group.
func (c *aggregateCall) isNew(f *frame, v scalar.Value, which int, held *aggregation) (bool, error) {
	if !c.Distinct {
		return true, nil
	}
	f.key = scalar.AppendKey(binary.AppendUvarint(f.key[:0], uint64(which)), c.argType, v)
	_, added, err := held.distinct.insert(f, f.key)
	return added, err
}

// feedRanked keeps the value with the least or the greatest rank.
func (c *aggregateCall) feedRanked(f *frame, state *accumulator, v scalar.Value) error {
	ranked, err := c.rank(f)
	if err != nil {
		return err
	}
	rank := ranked.Int64()
	if state.count == 1 || c.Func == query.Min && rank < state.whole || c.Func == query.Max && rank > state.whole {
		state.whole = rank
		state.value = v.Clone()
	}
	return nil
}

func (a *accumulator) add(t catalog.Type, v scalar.Value) (err error) {
	switch {
	case t.Is(catalog.Float):
		a.float += v.Float64()
		return nil
	case t.Is(catalog.Interval):
		a.value, err = a.value.Interval().Add(v.Interval()).Value()
		return err
	case t.Integer():
		if sum, fits := scalar.AddIntegers(a.whole, v.Int64()); fits {
			a.whole = sum
			return nil
		}
	}
	if a.value == nil {
		a.value = scalar.Integer(0)
	}
	a.value = scalar.AddDecimal(a.value, v)
	return nil
}

func (c *aggregateCall) result(f *frame, a accumulator, held *aggregation) (scalar.Value, error) {
	switch {
	case c.collector != nil:
		return c.collected(f, a.items, &held.items)
	case c.Func == query.Count:
		return scalar.Integer(a.count), nil
	case a.count == 0 || (c.Func != query.Sum && c.Func != query.Avg):
		return a.value, nil
	case c.Of.Is(catalog.Interval) && c.Func == query.Avg:
		mean, _ := a.value.Interval().Scaled(func(part float64) float64 { return part / float64(a.count) }) // it is no larger than the sum
		return mean.Value()
	case c.Of.Is(catalog.Interval):
		return a.value, nil
	case c.Of.Is(catalog.Float) && c.Func == query.Avg:
		return scalar.AppendFloat(nil, a.float/float64(a.count)), nil
	case c.Of.Is(catalog.Float):
		return scalar.AppendFloat(nil, a.float), nil
	}
	sum := scalar.Integer(a.whole)
	if a.value != nil {
		sum = scalar.AddDecimal(sum, a.value)
	}
	if c.Func == query.Avg {
		return scalar.DivDecimal(sum, scalar.Integer(a.count))
	}
	return scalar.Cast(catalog.Decimal.Type(), c.Of, sum)
}
