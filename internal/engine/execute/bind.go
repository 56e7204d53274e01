package execute

import (
	"context"
	"errors"
	"time"

	"qis/internal/engine/plan"
	"qis/internal/limits"
	"qis/query"
)

// Binder makes a planned write from a request's arguments. It is safe for concurrent use.
type Binder struct {
	plan        *plan.Write
	keys        operator
	computeArgs func(*frame) error
	cells       [][]evaluator
	sets        int
}

// CompileWrite prepares a plan.
func CompileWrite(p *plan.Write) *Binder {
	c := &compiler{subqueries: map[*query.Exists]operator{}}
	b := &Binder{plan: p, keys: c.sequence(p.Keys), computeArgs: c.computedArgs(p.Computed)}
	for _, row := range p.Cells {
		b.cells = append(b.cells, query.Map(row, func(cell query.Expr) evaluator {
			if _, later := cell.(query.EarlierValue); later {
				return nil
			}
			return c.expr(cell)
		}))
	}
	b.sets = c.sets
	return b
}

// Bind fails where a read would go on with a notice: a write leaves out no value and no row. It names the sources that may have changed.
func (b *Binder) Bind(ctx context.Context, args []query.Arg) (_ *query.Write, drifted []string, _ *query.Error) {
	r := &run{ctx: ctx, limits: limits.From(ctx), started: time.Now()}
	f := r.newFrame(b.plan.Slots, b.plan.Args, b.sets, args)
	write, err := b.bind(f)
	switch {
	case err != nil:
		return nil, r.result.Drifted, r.coded(err)
	case len(r.result.Notices) == 0:
		return write, nil, nil
	}
	notice, code := r.result.Notices[0], query.BadUserInput
	if notice.Code == query.SourceSkipped {
		code = query.SourceUnavailable
	}
	return nil, r.result.Drifted, &query.Error{
		Code: code, Element: notice.Element, Cause: errors.New(notice.Message), Message: "a value or a row would be lost on the way, so nothing was written",
	}
}

func (b *Binder) bind(f *frame) (_ *query.Write, err error) {
	if err = b.keys(f, nil); err != nil {
		return nil, err
	}
	if err = b.computeArgs(f); err != nil {
		return nil, err
	}
	write := b.plan.Template
	write.Where = f.withConstants(write.Where)
	write.Check = f.withConstants(write.Check)
	write.Table = query.Rebuild(write.Table, query.Keep, f.withConstants).(*query.Scan)
	if write.Conflict != nil {
		write.Conflict = new(*write.Conflict)
		write.Conflict.Visible = f.withConstants(write.Conflict.Visible)
	}
	write.Rows = make([][]query.Cell, len(b.cells))
	for i, row := range b.cells {
		write.Rows[i] = make([]query.Cell, len(row))
		for j, cell := range row {
			if earlier, ok := b.plan.Cells[i][j].(query.EarlierValue); ok {
				write.Rows[i][j].From = &earlier.Earlier
				continue
			}
			if cell == nil {
				write.Rows[i][j].Default = true
				continue
			}
			write.Rows[i][j].Value, err = cell(f)
			if err != nil {
				return nil, err
			}
		}
	}
	return &write, nil
}

func (f *frame) withConstants(e query.Expr) query.Expr {
	return query.Rewrite(e, func(part query.Expr) query.Expr {
		if param, ok := part.(query.Param); ok {
			return &query.Const{Arg: f.args[param.Index], Of: param.Of, IsSet: param.IsSet}
		}
		return part
	})
}
