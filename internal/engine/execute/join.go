package execute

import (
	"qis/internal/engine/plan"
	"qis/query"
	"qis/query/scalar"
)

// hashRows holds the rows of from, chained by key, and appends the distinct keys to the arguments in sets.
func hashRows(f *frame, from operator, k key, columns []query.Ref, sets []int) (*groups, error) {
	held := &groups{}
	return held, from(f, func() error {
		group, err := k.collect(f, held, sets)
		if err != nil {
			return err
		}
		return held.chain(f, group, columns)
	})
}

// matcher finds the held rows that match the current one.
type matcher struct {
	key      key
	columns  []query.Ref
	residual evaluator
}

// each makes every match current in turn.
func (m matcher) each(f *frame, held *groups, visit func(row int32) error) error {
	key, err := m.key.matching(f)
	for row, tried := held.firstRow(key), 1; row >= 0 && err == nil; row, tried = held.nextRow(row), tried+1 {
		held.rows.load(f, int(row), m.columns)
		var holds scalar.Value
		if holds, err = m.residual(f); err == nil && holds.IsTrue() {
			err = visit(row)
		}
		// A join without keys can work for long between two rows from a source.
		if tried%256 == 0 && err == nil {
			err = f.ctx.Err()
		}
	}
	return err
}

func (c *compiler) join(op *plan.Join) operator {
	build, probe, buildKey := c.operator(op.Build), c.operator(op.Probe), c.key(op.BuildKeys)
	matches := matcher{c.key(op.ProbeKeys), op.BuildColumns, c.expr(op.Residual)}
	return func(f *frame, emit func() error) error {
		held, err := hashRows(f, build, buildKey, op.BuildColumns, op.Sets)
		defer held.free(f)
		if err != nil {
			return err
		}
		matched, found := make([]bool, held.rows.count), false
		pair := func(row int32) error {
			found = true
			if op.KeepBuild {
				matched[row] = true
			}
			return emit()
		}
		if held.keys.count > 0 || op.KeepProbe {
			err = probe(f, func() error {
				found = false
				if err := matches.each(f, held, pair); err != nil || found || !op.KeepProbe {
					return err
				}
				clearSlots(f, op.BuildColumns)
				return emit()
			})
		}
		for row := 0; op.KeepBuild && row < len(matched) && err == nil; row++ {
			if !matched[row] {
				clearSlots(f, op.ProbeColumns)
				held.rows.load(f, row, op.BuildColumns)
				err = emit()
			}
		}
		return err
	}
}

func (c *compiler) newSet() int {
	c.sets++
	return c.sets - 1
}
