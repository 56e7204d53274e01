package execute

import (
	"errors"
	"sync"
	"sync/atomic"

	"qis/internal/engine/plan"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// bundle is a plan.Bundle made ready to run.
type bundle struct {
	*plan.Bundle
	computeArgs []func(*frame) error
	few, many   statement
	// hasManyKeys is set where the last run had too many keys for the quicker form.
	hasManyKeys atomic.Bool
}

func (c *compiler) bundle(planned *plan.Bundle) *bundle {
	b := &bundle{Bundle: planned, few: newStatement(planned.Source, planned.Few), many: newStatement(planned.Source, planned.Many)}
	for i, fetch := range planned.Parts {
		c.parts[fetch] = i
		b.computeArgs = append(b.computeArgs, c.computedArgs(fetch.Computed))
	}
	return b
}

// parts is the rows of a bundle, by part. If err is set, it is the failure of them all.
type parts struct {
	bundle *bundle
	frame  *frame
	tables []table
	err    error
	// bounded is set where the rows come from the quicker form.
	bounded bool
	// sinkErr is a failure of the gateway's own.
	sinkErr error
}

var (
	partsPool      = sync.Pool{New: func() any { return &parts{} }}
	errTooManyKeys = errors.New("a part has more rows than the bundle's quicker form takes as keys")
)

// load runs the bundle. It is nil where that has failed for a reason that may concern only some of its parts, which must then run apart.
func (b *bundle) load(f *frame) *parts {
	for _, computeArgs := range b.computeArgs {
		if computeArgs(f) != nil {
			return nil
		}
	}
	p := partsPool.Get().(*parts)
	p.bundle, p.frame = b, f
	for len(p.tables) < len(b.Parts) {
		p.tables = append(p.tables, table{})
	}
	err := errTooManyKeys
	if !b.hasManyKeys.Load() {
		err = p.fill(b.few, true)
	}
	if errors.Is(err, errTooManyKeys) {
		err = p.fill(b.many, false)
		b.hasManyKeys.Store(p.hasManyKeys())
	}
	switch {
	case err == nil:
	case p.sinkErr != nil, f.ctx.Err() != nil:
		p.err = err
	case sources.FailureOf(err) == sources.Unavailable && !errors.Is(err, sources.ErrRefused):
		p.err = f.sourceError(b.Source, err)
	default:
		p.release()
		return nil
	}
	return p
}

func (p *parts) fill(s statement, bounded bool) error {
	p.empty()
	p.bounded, p.sinkErr = bounded, nil
	return p.frame.explained(Step{Source: p.bundle.Source}, s.Text, func() (int, error) {
		rows := 0
		err := s.run(p.frame, p, func() (int, error) {
			for i := range p.bundle.Parts {
				rows += p.tables[i].count
			}
			return rows, p.sinkErr
		})
		return rows, err
	})
}

func (p *parts) hasManyKeys() bool {
	for i, linked := range p.bundle.Linked {
		if linked && p.tables[i].count > p.bundle.MaxKeys {
			return true
		}
	}
	return false
}

// Row implements sources.Sink.
func (p *parts) Row(values []scalar.Value) error {
	part := int(values[0].Int64())
	rows := &p.tables[part]
	if p.bounded && rows.count == p.bundle.MaxKeys && p.bundle.Linked[part] {
		p.sinkErr = errTooManyKeys
		return p.sinkErr
	}
	p.sinkErr = rows.addCells(p.frame, values, p.bundle.Places[part])
	return p.sinkErr
}

// Unreadable implements sources.Sink. No source that bundles has such cells.
func (*parts) Unreadable(int) {}

// replay gives the rows of one part, once.
func (p *parts) replay(f *frame, part int, columns []query.Ref, emit func() error) error {
	if p.err != nil {
		return p.err
	}
	rows := &p.tables[part]
	defer rows.free(f)
	f.progress(rows.count)
	return rows.each(f, columns, emit)
}

func (p *parts) empty() {
	for i := range p.tables {
		p.tables[i].free(p.frame)
	}
}

func (p *parts) release() {
	if p != nil {
		p.empty()
		*p = parts{tables: p.tables}
		partsPool.Put(p)
	}
}
