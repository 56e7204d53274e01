package execute

import (
	"errors"

	"qis/internal/engine/plan"
	"qis/query"
	"qis/query/scalar"
)

func (c *compiler) index(op *plan.Index) operator {
	from, key, set := c.operator(op.From), c.key(op.Keys), c.newSet()
	matches := matcher{c.key(op.OuterKeys), op.Columns, c.expr(op.Residual)}
	c.subqueries[op.Subquery] = func(f *frame, emit func() error) error {
		return matches.each(f, f.sets[set], func(int32) error { return emit() })
	}
	return func(f *frame, _ func() error) (err error) {
		f.sets[set], err = hashRows(f, from, key, op.Columns, nil)
		return err
	}
}

func (c *compiler) dependent(op *plan.Dependent) operator {
	c.perRow = true
	c.subqueries[op.Subquery] = c.operator(op.Rows)
	c.perRow = false
	return func(*frame, func() error) error { return nil }
}

var errFound = errors.New("the subquery has a row")

func (c *compiler) exists(subquery *query.Exists) evaluator {
	rows := c.subqueries[subquery]
	if value, ok := subquery.Value(); ok {
		return func(f *frame) (v scalar.Value, _ error) {
			err := rows(f, func() error {
				v = f.slots[value.Slot].Clone()
				return nil
			})
			return v, errors.Join(err, f.ctx.Err())
		}
	}
	return func(f *frame) (scalar.Value, error) {
		err := rows(f, func() error { return errFound })
		if errors.Is(err, errFound) {
			return scalar.Bool(true), nil
		}
		return scalar.Bool(false), errors.Join(err, f.ctx.Err())
	}
}
