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
	Started  time.Time
	Duration time.Duration
	// Depth is how many steps this one works for.
	Depth int
}

// explained records what an operator does, in the runs that ask.
func (c *compiler) explained(op plan.Op, run operator) operator {
	depth := c.depth - 1
	fetch, fetches := op.(*plan.Fetch)
	part, bundled := c.parts[fetch]
	return func(f *frame, emit func() error) error {
		if !f.explain {
			return run(f, emit)
		}
		step, text := Step{Depth: depth}, func() string { return describe(op) }
		if bundled && f.parts != nil {
			text = func() string { return fmt.Sprintf("take the rows of part%d", part) }
		} else if fetches {
			step.Source = fetch.Source
		}
		return f.explained(step, text, func() (rows int, _ error) {
			err := run(f, func() error {
				rows++
				return emit()
			})
			return rows, err
		})
	}
}

// explained does the work of a step, and records it if the run is to be explained.
func (r *run) explained(step Step, text func() string, work func() (rows int, err error)) (err error) {
	if !r.explain {
		_, err = work()
		return err
	}
	step.Text = text()
	r.mu.Lock()
	position := len(r.result.Steps)
	r.result.Steps = append(r.result.Steps, step)
	r.mu.Unlock()

	step.Started = time.Now()
	step.Rows, err = work()
	step.Duration = time.Since(step.Started)

	r.mu.Lock()
	defer r.mu.Unlock()
	r.result.Steps[position] = step
	return err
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
