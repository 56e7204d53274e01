package query

import (
	"fmt"

	"qis/query/scalar"
)

// OpLabel gives today's spelling of an enum's label, or of each in a list or set. Its operand reads no row.
// It fails on a label that Call.Labels does not take.
const OpLabel Op = "label"

// The Baselines of scans in another gateway's tree. No value in one is refused, since it may be the key of a join.
const (
	// Verbatim is for a gateway that knows the table's labels, and has already spelled them as they are today.
	Verbatim = -1
	// Unchecked is for one that does not, as for a view. Its old labels are followed.
	Unchecked = -2
)

// Labels is what one OpLabel takes.
type Labels struct {
	// Today maps each spelling to today's label.
	Today map[string]string
	// Refusal is the code of the error for any other spelling. If it is empty, others stay as they are.
	Refusal Code
	// Column names the enum for curators. Sources are those that may have gained a label since they were captured.
	Column  string
	Sources []string
}

// Spell gives today's form of one label, or of a list of them.
func (l *Labels) Spell(value scalar.Value, list bool) (scalar.Value, *Error) {
	if value == nil {
		return nil, nil
	}
	if !list {
		return l.spellOne(value)
	}
	items, flat := scalar.Items(value)
	if !flat {
		return value, nil
	}
	for i, item := range items {
		spelled, err := l.Spell(item, false)
		if err != nil {
			return nil, err
		}
		items[i] = spelled
	}
	return scalar.AppendList(nil, items), nil
}

// spellOne names the column only in the cause of its error, since the caller may not be allowed to know of it.
func (l *Labels) spellOne(value scalar.Value) (scalar.Value, *Error) {
	if today, known := l.Today[string(value)]; known {
		return scalar.Text(today), nil
	}
	if l.Refusal == "" {
		return value, nil
	}
	label := scalar.Excerpt(string(value))
	refusal := &Error{Code: l.Refusal, Cause: fmt.Errorf("column %s has no label %s", l.Column, label)}
	switch l.Refusal {
	case Forbidden:
		refusal.Message = "the rows are denied"
	case QueryObsolete:
		refusal.Message = "the query is obsolete since its source changed, and a curator has been told"
	default:
		refusal.Message = label + " is not one of the enum's labels"
	}
	return nil, refusal
}

// label computes OpLabel. A refusal stands only once the sources have been checked, since the label may have just been added.
func label(call *Call, _ Order) Function {
	return func(run Run, args []scalar.Value) (scalar.Value, error) {
		spelled, refusal := call.Labels.Spell(args[0], call.Of.List)
		if refusal == nil {
			return spelled, nil
		}
		for _, source := range call.Labels.Sources {
			run.Drifted(source)
		}
		return nil, refusal
	}
}
