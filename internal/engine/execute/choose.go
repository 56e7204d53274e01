package execute

import (
	"errors"
	"slices"

	"qis/internal/engine/plan"
	"qis/query"
	"qis/query/scalar"
)

const (
	// Counting stops at fewRows, and only if every input reaches that, at manyRows.
	fewRows, manyRows = 2_000, 2_000_000
	// affordableRows stands in for fewRows where the other way is to read all the pages of a service.
	affordableRows = 200_000
	// likeSize is how many times larger than the smallest an input may be, and still be read whole.
	likeSize = 16
)

// option is a plan.Option whose first input can be counted.
type option struct {
	size, then, whole operator
	count             query.Ref
}

func (c *compiler) choose(op *plan.Choose) operator {
	var options []option
	// An input that is costly to count comes first only where all the others are large.
	var uncounted operator
	for _, planned := range op.Options {
		switch {
		case planned.Size != nil:
			o := option{size: c.operator(planned.Size), then: c.operator(planned.Then), count: planned.Count}
			if planned.Whole != nil {
				o.whole = c.operator(planned.Whole)
			}
			options = append(options, o)
		case uncounted == nil:
			uncounted = c.operator(planned.Then)
		}
	}
	if len(options) == 0 {
		return uncounted
	}
	few := int64(fewRows)
	if uncounted != nil && op.Costly {
		few = affordableRows
	}
	return func(f *frame, emit func() error) error {
		counts, err := countInputs(f, options, op.Cap, few)
		if err == nil && slices.Min(counts) == few {
			if uncounted != nil {
				return uncounted(f, emit)
			}
			counts, err = countInputs(f, options, op.Cap, manyRows)
		}
		if err != nil {
			return err
		}
		least, most := slices.Min(counts), slices.Max(counts)
		smallest := options[slices.Index(counts, least)]
		if smallest.whole != nil && least >= fewRows && most < min(likeSize*least, manyRows) {
			return smallest.whole(f, emit)
		}
		return smallest.then(f, emit)
	}
}

// countInputs counts the first input of each option, up to a limit that goes in the argument limitArg.
func countInputs(f *frame, options []option, limitArg int, limit int64) ([]int64, error) {
	f.args[limitArg].Value = scalar.Integer(limit)
	counts, errs := make([]int64, len(options)), make([]error, len(options))
	together(f, len(options), func(f *frame, i int) {
		errs[i] = options[i].size(f, func() error {
			counts[i] = f.slots[options[i].count.Slot].Int64()
			return nil
		})
	})
	return counts, errors.Join(errs...)
}
