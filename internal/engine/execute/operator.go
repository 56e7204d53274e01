package execute

import (
	"fmt"
	"maps"

	"qis/internal/engine/plan"
	"qis/query"
	"qis/query/scalar"
)

// operator fills the frame's slots with each of its rows in turn, and calls emit for each.
// The values are valid until emit returns. An error from emit ends it, and is returned.
type operator func(f *frame, emit func() error) error

func (c *compiler) operator(op plan.Op) operator {
	if steps, ok := op.(plan.Sequence); ok {
		return c.sequence(steps)
	}
	c.depth++
	defer func() { c.depth-- }()
	var compiled operator
	switch op := op.(type) {
	case *plan.Fetch:
		compiled = c.fetch(op)
	case *plan.Local:
		compiled = c.local(op)
	case *plan.Join:
		compiled = c.join(op)
	case *plan.Keys:
		compiled = c.keys(op)
	case *plan.Index:
		compiled = c.index(op)
	case *plan.Matches:
		compiled = c.subqueries[op.Subquery]
	case *plan.Dependent:
		compiled = c.dependent(op)
	case *plan.Choose:
		compiled = c.choose(op)
	case *plan.Check:
		compiled = c.check(op)
	default:
		panic(fmt.Sprintf("execute: unknown step %T", op))
	}
	if c.perRow {
		return compiled
	}
	return c.explained(op, compiled)
}

func (c *compiler) sequence(ops plan.Sequence) operator {
	// A subquery can be prepared again inside a step that need not run, which must not hide this one.
	outer := maps.Clone(c.subqueries)
	steps := query.Map(ops, c.operator)
	c.subqueries = outer
	if len(steps) == 1 {
		return steps[0]
	}
	return func(f *frame, emit func() error) error {
		for _, step := range steps {
			if err := step(f, emit); err != nil {
				return err
			}
		}
		return nil
	}
}

func (c *compiler) keys(op *plan.Keys) operator {
	from, key := c.operator(op.From), c.key(op.Keys)
	if len(op.Keys) == 0 {
		return func(f *frame, _ func() error) error {
			f.args[op.Sets[0]].Value = scalar.Bool(false)
			return from(f, func() error {
				f.args[op.Sets[0]].Value = scalar.Bool(true)
				return nil
			})
		}
	}
	return func(f *frame, _ func() error) error {
		var seen groups
		defer seen.free(f)
		return from(f, func() error {
			_, err := key.collect(f, &seen, op.Sets)
			return err
		})
	}
}

func (c *compiler) local(op *plan.Local) operator {
	inputs := query.Map(op.Inputs, c.operator)
	switch n := op.Node.(type) {
	case *query.Values:
		return c.values(n)
	case *query.Filter:
		return c.filter(n, inputs[0])
	case *query.Project:
		return c.project(n, inputs[0])
	case *query.Aggregate:
		return c.aggregate(n, op.Ranks, inputs[0])
	case *query.Window:
		return c.window(n, op, inputs[0])
	case *query.SetOp:
		return c.setOp(n, inputs)
	case *query.Sort:
		return c.sort(n, inputs[0], op.Columns)
	case *query.Limit:
		return c.limit(n, inputs[0])
	}
	panic(fmt.Sprintf("execute: %T cannot run in the gateway", op.Node))
}
