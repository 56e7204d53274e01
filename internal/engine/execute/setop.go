package execute

import (
	"errors"
	"math"
	"slices"

	"qis/query"
	"qis/query/scalar"
)

func (c *compiler) setOp(n *query.SetOp, inputs []operator) operator {
	merges := slices.ContainsFunc(n.Inputs, func(input query.SetInput) bool { return input.Skipped != nil })
	if n.Kind == query.Union && n.All && !merges {
		return streamedUnion(n, inputs)
	}
	rowKey := c.key(query.AsExprs(n.Columns))
	return func(f *frame, emit func() error) error {
		tables, errs := make([]table, len(inputs)), make([]error, len(inputs))
		together(f, len(inputs), func(f *frame, i int) {
			errs[i] = inputs[i](f, func() error { return tables[i].add(f, n.Inputs[i].Columns) })
			if errs[i] != nil {
				tables[i].free(f)
			}
		})
		defer func() {
			for i := range tables {
				tables[i].free(f)
			}
		}()
		if err := skipUnavailable(f, n, errs); err != nil {
			return err
		}
		if n.Kind != query.Union || !n.All {
			return compareRows(f, n, tables, rowKey, emit)
		}
		emit = flagSkipped(f, n, errs, emit)
		for i := range tables {
			if err := tables[i].each(f, n.Columns, emit); err != nil {
				return err
			}
		}
		return nil
	}
}

// canSkip reports whether a union may go on without its ith input, which has failed.
func canSkip(f *frame, n *query.SetOp, i int, err error) bool {
	return n.Partial && !n.Inputs[i].Needed && f.coded(err).Code == query.SourceUnavailable
}

// skipUnavailable gives a notice for each input that has failed, if a union may go on without them. Otherwise it gives their error.
func skipUnavailable(f *frame, n *query.SetOp, errs []error) error {
	var down []*query.Error
	for i, err := range errs {
		if err == nil {
			continue
		}
		down = append(down, f.coded(err))
		if !canSkip(f, n, i, err) || len(down) == len(n.Inputs) {
			return f.coded(err)
		}
	}
	for _, err := range down {
		f.skipped(err)
	}
	return nil
}

// skipped gives the notice that a union goes on without a source.
func (r *run) skipped(err *query.Error) {
	r.notice(query.Notice{Code: query.SourceSkipped, Element: err.Element, Message: "rows are missing from a union or merge: " + err.Message})
}

// flagSkipped has emit mark each row with the inputs that a merge goes on without.
func flagSkipped(f *frame, n *query.SetOp, errs []error, emit func() error) func() error {
	for i, input := range n.Inputs {
		if next := emit; errs[i] != nil && input.Skipped != nil {
			emit = func() error {
				f.slots[input.Skipped.Slot] = scalar.Bool(true)
				return next()
			}
		}
	}
	return emit
}

// compareRows emits each distinct row as many times as the operator makes of its counts in the inputs.
func compareRows(f *frame, n *query.SetOp, tables []table, rowKey key, emit func() error) error {
	var distinct groups
	defer distinct.free(f)
	var counts []int // by row, then by input
	for i := range tables {
		err := tables[i].each(f, n.Columns, func() error {
			key, _ := rowKey.grouping(f) // slots cannot fail
			row, added, err := distinct.insert(f, key)
			if added {
				counts = append(counts, make([]int, len(tables))...)
				err = errors.Join(err, distinct.rows.add(f, n.Columns))
			}
			counts[row*len(tables)+i]++
			return err
		})
		if err != nil {
			return err
		}
	}
	return distinct.rows.each(f, n.Columns, func() (err error) {
		for left := copies(n, counts[:len(tables)]); left > 0 && err == nil; left-- {
			err = emit()
		}
		counts = counts[len(tables):]
		return err
	})
}

func copies(n *query.SetOp, counts []int) int {
	most := math.MaxInt
	if !n.All {
		most = 1
	}
	result := min(counts[0], most)
	for _, count := range counts[1:] {
		switch n.Kind {
		case query.Union:
			result = min(result+count, most)
		case query.Intersect:
			result = min(result, count)
		case query.Except:
			result -= count
		}
	}
	return result
}
