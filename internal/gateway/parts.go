package gateway

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/internal/engine/lower"
	"qis/internal/engine/schema"
	"qis/internal/gateway/generation"
	"qis/internal/panics"
	"qis/query"
	"qis/query/scalar"
)

// runInParts answers, all at once, the root fields that the operation's plan leaves to others, and has the plan put them in
// their places. The Data of each part is the value of its field alone.
func (g *Gateway) runInParts(ctx context.Context, view *generation.View, op operation) attempt {
	values := map[string]json.RawMessage{}
	static := &Response{}
	if len(op.Static) > 0 {
		static = g.dispatch(context.WithValue(ctx, generationKey{}, view.Generation), view, op)()
		if json.Unmarshal(static.Data, &values) != nil || values == nil {
			return attempt{Response: static}
		}
		static.Release()
	}
	parts := g.together(len(op.Apart), func(i int) attempt {
		switch field := op.Apart[i]; field.Name {
		case schema.ServiceField:
			return service(view, op, field)
		case schema.EntitiesField:
			return g.entities(ctx, view, op, field)
		default:
			return g.cachedField(ctx, view, op, field)
		}
	})
	for i, part := range parts {
		if part.Data == nil {
			return part
		}
		values[op.Apart[i].Alias] = part.Data
	}
	args := slices.Clip(op.args)
	for _, name := range op.StaticNames {
		args = append(args, query.Arg{Value: scalar.Value(values[name])})
	}
	whole := op.run(ctx, args, op.request.Explain)
	whole.Errors = append(whole.Errors, static.Errors...)
	whole.Notices = query.AppendNew(whole.Notices, static.Notices...)
	for _, part := range parts {
		whole.absorb(part)
	}
	if len(parts) == len(op.Root.Fields) && !slices.ContainsFunc(parts, func(part attempt) bool { return part.Outcome != SourceFailed }) {
		whole.Outcome = SourceFailed
	}
	return whole
}

// absorb takes over all of a part but its data, and releases it.
func (a *attempt) absorb(part attempt) {
	a.Errors = append(a.Errors, part.Errors...)
	a.Steps = append(a.Steps, part.Steps...)
	a.Notices = query.AppendNew(a.Notices, part.Notices...)
	a.deprecated = query.AppendNew(a.deprecated, part.deprecated...)
	a.suspects = query.AppendNew(a.suspects, part.suspects...)
	a.stale = a.stale || part.stale
	a.tables = query.AppendNew(a.tables, part.tables...)
	part.Release()
}

// together runs parts of a request at once. A panic in one fails the request, and not the process.
func (g *Gateway) together(count int, run func(i int) attempt) []attempt {
	const maxAtOnce = 16
	if count == 1 {
		return []attempt{run(0)}
	}
	parts, turns := make([]attempt, count), make(chan struct{}, maxAtOnce)
	var running sync.WaitGroup
	for i := range parts {
		turns <- struct{}{}
		running.Go(func() {
			if !panics.Run(g.log, "a request", func() { parts[i] = run(i) }) {
				parts[i].Response = refusal(Answered, present(query.Errorf(query.Internal, "qis has a fault, which it has logged"), nil))
			}
			<-turns
		})
	}
	running.Wait()
	return parts
}

// planPart is the plan for a part of an operation, which takes some arguments beyond those of the variables.
func (g *Gateway) planPart(view *generation.View, op operation, part string, moreArgs int, lowerPart func() (*lower.Lowered, *gqlerror.Error)) (ready *Plan, err *gqlerror.Error) {
	key := append([]byte{generation.PartKey}, op.request.Query+"\x00"+op.definition.Name+"\x00"+part+"\x00"...)
	ready = generation.Cached(view, append(key, op.variables.Shape...), func() (*Plan, bool) {
		var lowered *lower.Lowered
		if lowered, err = lowerPart(); err != nil {
			return nil, false
		}
		return g.Prepare(view, lowered, len(op.args)+moreArgs), true
	})
	return ready, err
}
