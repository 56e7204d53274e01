package execute

import (
	"fmt"
	"strings"
	"time"

	"qis/internal/engine/plan"
	"qis/query"
)

// Step is one thing that a run did. Its time includes that of the steps that gave it rows or took its rows.
type Step struct {
	// Source is empty for the gateway's own work.
	Source   string
	Text     string
	Rows     int
	Duration time.Duration
	// Depth is how many steps this one works for.
	Depth int
}

// explained records what an operator does, in the runs that ask.
func explained(op plan.Op, depth int, run operator) operator {
	return func(f *frame, emit func() error) error {
		if !f.explain {
			return run(f, emit)
		}
		step := Step{Text: describe(op), Depth: depth}
		if fetch, ok := op.(*plan.Fetch); ok {
			step.Source = fetch.Source
		}
		f.mu.Lock()
		position := len(f.result.Steps)
		f.result.Steps = append(f.result.Steps, step)
		f.mu.Unlock()

		start := time.Now()
		err := run(f, func() error {
			step.Rows++
			return emit()
		})
		step.Duration = time.Since(start)

		f.mu.Lock()
		defer f.mu.Unlock()
		f.result.Steps[position] = step
		return err
	}
}

func describe(op plan.Op) string {
	switch op := op.(type) {
	case *plan.Fetch:
		return op.Statement.Text()
	case *plan.Join:
		switch {
		case op.KeepProbe:
			return "full hash join"
		case op.KeepBuild:
			return "left hash join"
		}
		return "hash join"
	case *plan.Keys:
		return "collect keys"
	case *plan.Index:
		return "hash a subquery"
	case *plan.Dependent:
		return "run a subquery for each row, over the hashed rows"
	case *plan.Choose:
		return "count the inputs, and start from the smallest"
	case *plan.Check:
		return "look for a value that cannot be converted"
	case *plan.Local:
		if set, ok := op.Node.(*query.SetOp); ok {
			return strings.ToLower(string(set.Kind))
		}
		return strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%T", op.Node), "*query."))
	}
	return ""
}
