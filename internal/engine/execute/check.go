package execute

import (
	"errors"

	"qis/internal/engine/plan"
	"qis/query"
)

// check reads up to one row, for the notices that this gives.
func (c *compiler) check(op *plan.Check) operator {
	rows := c.operator(op.Rows)
	return func(f *frame, _ func() error) error {
		err := rows(f, func() error { return errFound })
		if err == nil || errors.Is(err, errFound) {
			return nil
		}
		if coded := f.coded(err); op.Optional && coded.Code == query.SourceUnavailable {
			f.skipped(coded)
			return nil
		}
		return err
	}
}
