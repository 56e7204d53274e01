package gateway

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/internal/engine/lower"
	"qis/internal/engine/schema"
	"qis/internal/panics"
	"qis/query"
	"qis/query/scalar"
)

// runApart answers, all at once, the root fields that the operation's plan leaves to others, and has the plan put them in
// their places. The Data of each part is the value of its field alone.
func (g *Gateway) runApart(ctx context.Context, gen *generation, op operation) attempt {
	values := map[string]json.RawMessage{}
	static := &Response{}
	if len(op.Static) > 0 {
		static = g.dispatch(context.WithValue(ctx, generationKey{}, gen), gen, op)()
		if json.Unmarshal(static.Data, &values) != nil || values == nil {
			return attempt{Response: static}
		}
		static.Release()
	}
	parts := g.together(len(op.Apart), func(i int) attempt {
		switch field := op.Apart[i]; field.Name {
		case schema.ServiceField:
			return gen.service(op, field)
		case schema.EntitiesField:
			return g.entities(ctx, gen, op, field)
		default:
			return gen.cachedField(ctx, op, field)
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
	whole.Errors, whole.Notices = append(whole.Errors, static.Errors...), union(whole.Notices, static.Notices)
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
	a.Errors, a.Steps = append(a.Errors, part.Errors...), append(a.Steps, part.Steps...)
	a.Notices, a.deprecated = union(a.Notices, part.Notices), union(a.deprecated, part.deprecated)
	a.suspects, a.stale = union(a.suspects, part.suspects), a.stale || part.stale
	a.tables = union(a.tables, part.tables)
	part.Release()
}

// union never writes to its arguments, which a plan may share between requests.
func union[T comparable](items, more []T) []T {
	for _, item := range more {
		if !slices.Contains(items, item) {
			items = append(slices.Clip(items), item)
		}
	}
	return items
}

// together runs parts of a request at once. A panic in one fails the request, and not the process.
func (g *Gateway) together(count int, run func(i int) attempt) []attempt {
	const mostAtOnce = 16
	if count == 1 {
		return []attempt{run(0)}
	}
	parts, turns := make([]attempt, count), make(chan struct{}, mostAtOnce)
	var running sync.WaitGroup
	for i := range parts {
		turns <- struct{}{}
		running.Go(func() {
			if !panics.Run(g.config.Log, "a request", func() { parts[i] = run(i) }) {
				parts[i].Response = refusal(Answered, present(query.Errorf(query.Internal, "qis has a fault, which it has logged"), nil))
			}
			<-turns
		})
	}
	running.Wait()
	return parts
}

// planApart is the plan for a part of an operation, which takes some arguments beyond those of the variables.
func (gen *generation) planApart(op operation, part string, moreArgs int, lowerPart func() (*lower.Lowered, *gqlerror.Error)) (ready *prepared, err *gqlerror.Error) {
	key := append([]byte{apartKey}, op.request.Query+"\x00"+op.definition.Name+"\x00"+part+"\x00"...)
	ready = cached(gen, append(key, op.variables.Shape...), func() (*prepared, bool) {
		var lowered *lower.Lowered
		if lowered, err = lowerPart(); err != nil {
			return nil, false
		}
		return gen.prepare(lowered, len(op.args)+moreArgs), true
	})
	return ready, err
}
