package execute

import (
	"cmp"
	"slices"

	"qis/internal/engine/plan"
	"qis/internal/telemetry"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// statement is a source's statement with its metrics.
type statement struct {
	sources.Statement
	measured *telemetry.Source
}

func newStatement(source string, compiled sources.Statement) statement {
	return statement{compiled, telemetry.SourceNamed(source)}
}

// run gives the rows to sink. outcome then tells how many those were, and the sink's own error.
func (s statement) run(f *frame, sink sources.Sink, outcome func() (rows int, sinkErr error)) error {
	ctx, running := s.measured.Start(f.ctx, s.Statement)
	err := s.Run(ctx, f.args, sink)
	rows, sinkErr := outcome()
	if err == nil || sinkErr != nil {
		running.End(rows, nil)
		return sinkErr
	}
	running.End(rows, cmp.Or(f.ctx.Err(), err))
	return err
}

func (c *compiler) fetch(fetch *plan.Fetch) operator {
	computeArgs := c.computedArgs(fetch.Computed)
	compiled := newStatement(fetch.Source, fetch.Statement)
	part, bundled := c.parts[fetch]
	return func(f *frame, emit func() error) error {
		if bundled && f.parts != nil {
			return f.parts.replay(f, part, fetch.Columns, emit)
		}
		if err := computeArgs(f); err != nil {
			return err
		}
		rows := &sink{frame: f, fetch: fetch, emit: emit}
		err := compiled.run(f, rows, func() (int, error) { return rows.rows, rows.err })
		f.progress(rows.rows % progressStep)
		if err == nil || rows.err != nil {
			return err
		}
		return f.sourceError(fetch.Source, err)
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
