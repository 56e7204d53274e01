package execute

import (
	"cmp"
	"errors"

	"qis/internal/panics"
	"qis/query"
)

// maxReadAhead bounds the bytes that an input of a union holds while it waits for its turn.
const maxReadAhead = 4 << 20

var errReadAheadFull = errors.New("the input is too large to read ahead")

// streamedUnion gives the rows of each input in turn, and holds few of them. The first input streams while the others are read ahead,
// so that small inputs cost no more time than the slowest. One that turns out to be large starts again in its turn, and streams.
func streamedUnion(n *query.SetOp, inputs []operator) operator {
	return func(f *frame, emit func() error) error {
		ahead := readAhead(f, n, inputs)
		defer ahead.free(f)
		errs := make([]error, len(inputs))
		for i, input := range inputs {
			var emitErr error
			pass := func() error {
				for j, column := range n.Inputs[i].Columns {
					f.slots[n.Columns[j].Slot] = f.slots[column.Slot]
				}
				emitErr = emit()
				return emitErr
			}
			if i > 0 {
				ahead.wait()
				errs[i] = ahead.errs[i]
			}
			if i == 0 || errors.Is(errs[i], errReadAheadFull) {
				errs[i] = input(f, pass)
			} else if errs[i] == nil {
				errs[i] = ahead.tables[i].each(f, n.Inputs[i].Columns, pass)
				ahead.tables[i].free(f)
			}
			if emitErr != nil || errs[i] != nil && !canSkip(f, n, i, errs[i]) {
				// A limit above may have all the rows that it wants, which would be others if no earlier input had failed.
				return cmp.Or(skipUnavailable(f, n, errs[:i]), errs[i])
			}
		}
		return skipUnavailable(f, n, errs)
	}
}

// inputsAhead is the inputs of a union, but for the first, as far as they have been read before their turn.
type inputsAhead struct {
	tables  []table
	errs    []error
	reading panics.Group
	waited  bool
}

func readAhead(f *frame, n *query.SetOp, inputs []operator) *inputsAhead {
	ahead := &inputsAhead{tables: make([]table, len(inputs)), errs: make([]error, len(inputs))}
	own := f.fork()
	ahead.reading.Go(func() {
		together(own, len(inputs)-1, func(f *frame, later int) {
			i := later + 1
			rows := &ahead.tables[i]
			ahead.errs[i] = inputs[i](f, func() error {
				if rows.charged > min(maxReadAhead, f.limits.Memory/(4*len(inputs))) {
					return errReadAheadFull
				}
				return rows.add(f, n.Inputs[i].Columns)
			})
			if ahead.errs[i] != nil {
				rows.free(f)
			}
		})
	})
	return ahead
}

func (a *inputsAhead) wait() {
	if !a.waited {
		a.waited = true
		a.reading.Wait()
	}
}

func (a *inputsAhead) free(f *frame) {
	a.wait()
	for i := range a.tables {
		a.tables[i].free(f)
	}
}
