package execute

import (
	"errors"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// These are the operators by which an error or a notice waits for a rule on a view.

// attempt is OpTry or OpFailure.
func attempt(operand evaluator, op query.Op) evaluator {
	return func(f *frame) (scalar.Value, error) {
		v, err := operand(f)
		if _, coded := errors.AsType[*query.Error](err); coded || f.ctx.Err() != nil {
			return nil, err // a limit, or a bad argument, is not the row's doing
		}
		switch {
		case op == query.OpTry && err == nil:
			return v, nil
		case op == query.OpFailure && err != nil:
			return scalar.Text(err.Error()), nil
		}
		return nil, nil
	}
}

func unreadable(column query.Ref) evaluator {
	name := scalar.Text(column.Of.String())
	return func(f *frame) (scalar.Value, error) {
		if slices.Contains(f.unreadable, column.Slot) {
			return name, nil
		}
		return nil, nil
	}
}

func raise(flag evaluator, element string) evaluator {
	return func(f *frame) (scalar.Value, error) {
		v, err := flag(f)
		if v == nil {
			return scalar.Bool(true), err
		}
		if element == "" {
			return nil, errors.New(string(v))
		}
		t, err := catalog.ParseType(string(v))
		f.Unconvertible(element, t)
		return scalar.Bool(true), err
	}
}
