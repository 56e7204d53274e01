package gather

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/internal/engine/execute"
	"qis/internal/engine/federation/route"
	"qis/internal/panics"
	"qis/query"
	"qis/sources"
)

// fetch is one request of a wave, to a subgraph or to tables.
type fetch struct {
	batches []*batch
	// from and to are the entities that it asks for, where a batch takes several requests.
	from, to int

	request sources.ServiceRequest
	buffer  *[]byte

	answer []byte
	errors gqlerror.List
	err    error
	began  time.Time
	took   time.Duration
}

func (f *fetch) jump() *route.Jump { return f.batches[0].jump }

// send makes the jumps that are due, all at once, and merges their answers.
func (r *run) send() {
	batches := r.collect()
	fetches := r.group(batches)
	r.wave++

	r.askAll(fetches)
	for _, f := range fetches {
		if r.fatal == nil {
			r.explain(f)
			r.receive(f)
		}
	}
	for _, b := range batches {
		r.freeBatch(b)
	}
}

// collect makes a batch of each part that is due.
func (r *run) collect() (batches []*batch) {
	for i := 0; i < len(r.due[r.wave]); i++ { // enlist may add to them
		w := r.due[r.wave][i]
		delete(r.waiting, waitingKey{w.jump, r.wave})
		at := slices.IndexFunc(batches, func(b *batch) bool {
			return b.jump.Part == w.jump.Part && (w.jump.Part != nil || b.jump.Link == w.jump.Link)
		})
		if at < 0 {
			at = len(batches)
			batches = append(batches, r.newBatch(w.jump))
		}
		before := len(batches[at].keys)
		for _, object := range w.objects {
			r.enlist(batches[at], object, w.jump)
		}
		const perTarget, uncounted = 160, 64 << 10
		if bytes := perTarget*len(w.objects) + 4*(len(batches[at].keys)-before); bytes > uncounted && r.fatal == nil {
			r.fatal = r.hold(bytes)
		}
	}
	return batches
}

// group puts the entities that one subgraph is asked for in one request.
func (r *run) group(batches []*batch) (fetches []*fetch) {
	for _, b := range batches {
		part := b.jump.Part
		shared := slices.IndexFunc(fetches, func(f *fetch) bool {
			return asksEntities(b.jump) && asksEntities(f.jump()) && f.jump().Part.Subgraph == part.Subgraph
		})
		switch {
		case len(b.targets) == 0 || r.fatal != nil:
		case shared >= 0:
			fetches[shared].batches = append(fetches[shared].batches, b)
		case part != nil && part.Via != nil && !part.Via.List:
			for from := 0; from < len(b.ends); from += route.ViaBatch {
				fetches = append(fetches, &fetch{batches: []*batch{b}, from: from, to: min(from+route.ViaBatch, len(b.ends))})
			}
		default:
			fetches = append(fetches, &fetch{batches: []*batch{b}, to: len(b.ends)})
		}
	}
	for _, f := range fetches {
		if f.jump().Part != nil {
			r.prepare(f)
		}
	}
	return fetches
}

func asksEntities(jump *route.Jump) bool { return jump.Part != nil && jump.Part.Typename != "" }

func (r *run) prepare(f *fetch) {
	// The body is not pooled, since net/http may still be sending it after a call has failed.
	f.request = sources.ServiceRequest{MaxBytes: r.limits.Result, Reserve: r.hold}
	f.buffer = r.newBuffer()
	switch jump := f.jump(); {
	case jump.Kind == route.ToRoot && r.isMutation(jump):
		f.request.Mutation = true
		f.request.Field = jump.Then.Branches[0].Picks[0].Field.Def.String()
		f.request.Body = appendRootRequest(nil, ast.Mutation, jump.Part, r.Variables)
	case jump.Kind == route.ToRoot:
		f.request.Body = appendRootRequest(nil, ast.Query, jump.Part, r.Variables)
	case asksEntities(jump):
		f.request.Body = entitiesRequest(f.batches, r.Variables)
	default:
		f.request.Body = viaRequest(f, r.Variables)
	}
}

func (r *run) isMutation(jump *route.Jump) bool {
	return r.Plan.Kind == ast.Mutation && jump.Then.Branches[0].Type == r.Plan.Root.Type
}

// askAll keeps the last fetch for its own goroutine, so that a wave of one starts none.
func (r *run) askAll(fetches []*fetch) {
	var others panics.Group
	defer others.Wait()
	for i, f := range fetches {
		if i < len(fetches)-1 {
			others.Go(func() { r.ask(f) })
		} else {
			r.ask(f)
		}
	}
}

// ask may run beside other fetches, and so writes only to its own.
func (r *run) ask(f *fetch) {
	started := time.Now()
	switch jump := f.jump(); {
	case jump.Kind == route.ToTables:
		f.answer = r.World.Tables(r.ctx)
	case jump.Kind == route.ToRows:
		f.answer, f.errors = r.World.Rows(r.ctx, jump.Link.Link.Plan, columnSets(f.batches[0]))
	case r.Event != nil && r.wave == 1:
		f.answer = r.Event
	default:
		f.answer, f.err = r.World.Call(r.ctx, jump.Part.Subgraph, &f.request, *f.buffer)
		if f.err == nil {
			*f.buffer = f.answer
		}
	}
	f.began = started
	f.took = time.Since(started)
}

func (r *run) explain(f *fetch) {
	if !r.Explain || f.jump().Part == nil {
		return
	}
	step := execute.Step{
		Source: r.Plan.API.Graph.Subgraphs[f.jump().Part.Subgraph].Source, Text: queryIn(f.request.Body),
		Rows: f.to - f.from, Started: f.began, Duration: f.took, Depth: r.wave - 1,
	}
	for _, b := range f.batches[1:] {
		step.Rows += len(b.ends)
	}
	r.result.Steps = append(r.result.Steps, step)
}

// Coded gives an error of a run, or of a call, a code if it has none.
func Coded(ctx context.Context, err error) *query.Error {
	coded, isCoded := errors.AsType[*query.Error](err)
	switch {
	case isCoded:
		return coded
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return query.Errorf(query.Timeout, "the request took longer than its time limit")
	case ctx.Err() != nil:
		return query.Errorf(query.Timeout, "the request was cancelled")
	}
	return nil
}
