package execute

import (
	"context"
	"slices"
	"time"

	"qis/internal/limits"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// Stream gives sink, as they come, the rows of a program whose one field is a list of values. A cell that
// does not fit its type is marked in its row where that can be told, and is otherwise among the result's notices.
func (p *Program) Stream(ctx context.Context, args []query.Arg, sink sources.Sink) *Result {
	r := &run{ctx: ctx, limits: limits.From(ctx), started: time.Now()}
	f := r.newFrame(p.slots, p.args, p.sets, args)
	defer r.account.Close()
	root := &p.root.fields[0]
	if root.Err != nil {
		return &Result{Failures: []Failure{{Err: root.Err}}}
	}
	fields, count := root.nest.object.fields, 0
	values := make([]scalar.Value, len(fields))
	emit := func() (err error) {
		count++
		if count > f.limits.Rows {
			return limits.Exceeded("rows", "the result has more than %d rows", f.limits.Rows)
		}
		for i := range fields {
			if values[i], err = fields[i].value(f); err != nil {
				return err
			}
			if values[i] == nil && f.takeUnconvertible(fields[i].Element) {
				sink.Unreadable(i)
			}
		}
		return sink.Row(values)
	}
	var err error
	p.atOneMoment(r, func() { err = root.nest.rows(f, emit) })
	if err != nil {
		f.result.Failures = []Failure{{Err: f.coded(err)}}
	}
	return &f.result
}

// takeUnconvertible withdraws the notice that an element has a value which does not fit, and reports whether there was one.
func (r *run) takeUnconvertible(element string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := len(r.result.Notices)
	r.result.Notices = slices.DeleteFunc(r.result.Notices, func(n query.Notice) bool {
		return n.Code == query.ValueUnconvertible && n.Element == element
	})
	return len(r.result.Notices) < before
}

// Notice implements sources.NoticeSink.
func (s *sink) Notice(notice query.Notice) {
	if notice.Code != query.ValueUnconvertible || !slices.Contains(s.fetch.Muted, notice.Element) {
		s.frame.notice(notice)
	}
}
