package execute

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"qis/internal/engine/plan"
	"qis/internal/telemetry"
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
	return explained(op, c.depth-1, compiled)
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

// sink puts a source's rows in the frame.
type sink struct {
	rows  int
	frame *frame
	fetch *plan.Fetch
	emit  func() error
	// err is that of a later step, as against the source's own.
	err error
	// unreadable holds the bad cells of a screened row, until its filter lets it through.
	unreadable []int
	// deferred holds the slots of the next row's bad cells that are among Fetch.Deferred.
	deferred []query.Slot
}

func (s *sink) Row(values []scalar.Value) error {
	slots := s.frame.slots
	for i, column := range s.fetch.Columns {
		slots[column.Slot] = values[i]
	}
	s.rows++
	if s.rows%progressStep == 0 {
		s.frame.progress(progressStep)
	}
	if len(s.unreadable) > 0 {
		s.frame.doubtful = s
	}
	if s.fetch.Deferred != nil {
		s.frame.unreadable = s.deferred
		s.deferred = nil
	}
	s.err = s.emit()
	s.unreadable = s.unreadable[:0]
	return s.err
}

func (s *sink) Unreadable(column int) {
	if slot := s.fetch.Columns[column].Slot; slices.Contains(s.fetch.Deferred, slot) {
		s.deferred = append(s.deferred, slot)
		return
	}
	s.unreadable = append(s.unreadable, column)
	if !s.fetch.Screened {
		s.giveNotices()
	}
}

func (s *sink) giveNotices() {
	for _, column := range s.unreadable {
		s.frame.Unconvertible(s.fetch.Elements[column], s.fetch.Columns[column].Of)
	}
	s.unreadable = s.unreadable[:0]
}

// computedArgs returns the step that fills in the arguments which the gateway computes for a source.
func (c *compiler) computedArgs(args []plan.ComputedArg) func(*frame) error {
	computed := query.Map(args, func(arg plan.ComputedArg) argument { return c.argument(arg.Expr) })
	return func(f *frame) (err error) {
		for i := 0; i < len(args) && err == nil; i++ {
			f.args[args[i].Index], err = computed[i](f)
		}
		return err
	}
}

func (c *compiler) fetch(fetch *plan.Fetch) operator {
	computeArgs := c.computedArgs(fetch.Computed)
	measured := telemetry.SourceNamed(fetch.Source)
	return func(f *frame, emit func() error) error {
		if err := computeArgs(f); err != nil {
			return err
		}
		rows := &sink{frame: f, fetch: fetch, emit: emit}
		ctx, running := measured.Start(f.ctx, fetch.Statement)
		err := fetch.Statement.Run(ctx, f.args, rows)
		f.progress(rows.rows % progressStep)
		if err == nil || rows.err != nil {
			running.End(rows.rows, nil)
			return rows.err
		}
		running.End(rows.rows, cmp.Or(f.ctx.Err(), err))
		return f.sourceError(fetch.Source, err)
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
	case *query.SetOp:
		return c.setOp(n, inputs)
	case *query.Sort:
		return c.sort(n, inputs[0], op.Columns)
	case *query.Limit:
		return c.limit(n, inputs[0])
	}
	panic(fmt.Sprintf("execute: %T cannot run in the gateway", op.Node))
}
