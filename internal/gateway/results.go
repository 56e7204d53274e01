package gateway

import (
	"context"
	"slices"
	"time"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/lower"
	"qis/internal/gateway/generation"
	"qis/internal/gateway/upstream"
	"qis/internal/limits"
	"qis/query"
)

// call is a stored query with its arguments and selection.
type call struct {
	query *catalog.Query
	key   []byte
	plan  *Plan
	args  []query.Arg
	// caller is one of those who share the result.
	caller *access.Caller
}

// newCall keeps apart the results of callers for whom the plan's row rules differ, or a source's own.
func newCall(ctx context.Context, view *generation.View, stored *catalog.Query, key []byte, plan *Plan, args []query.Arg) call {
	caller := access.CallerOf(ctx)
	if slices.ContainsFunc(view.Sources, func(source *upstream.Source) bool { return source.ByRole && slices.Contains(plan.read, source.Name) }) {
		key = slices.Concat(key, []byte("\x00role\x00"+caller.Role))
	}
	return call{stored, plan.authorized.AppendKey(key, caller), plan, args, caller}
}

// cachedField answers the root field of a cached query.
func (g *Gateway) cachedField(ctx context.Context, view *generation.View, op operation, field lower.Apart) attempt {
	ready, err := g.planPart(view, op, field.Alias, 0, func() (*lower.Lowered, *gqlerror.Error) { return field.Field(view.Schema, op.variables) })
	if err != nil {
		return attempt{Response: refusal(Invalid, err)}
	}
	c := newCall(ctx, view, view.Schema.Roots[field.Name].Stored.Query, field.ResultKey(view.Schema, op.variables), ready, op.args)
	a := g.runCached(ctx, view, c, op.request.Explain)
	if a.Data != nil {
		a.Data = c.rowsIn(a.Data)
	}
	return a
}

// opening is what comes before the rows in the data of a call.
func (c call) opening() string { return `{"` + c.plan.Root.Fields[0].Name + `":` }

func (c call) rowsIn(data []byte) []byte { return data[len(c.opening()) : len(data)-1] }

// runCached runs a call, unless its rows are at hand.
func (g *Gateway) runCached(ctx context.Context, view *generation.View, c call, explain bool) attempt {
	if c.plan.readsService {
		if forwardsHeaders(ctx) {
			return c.plan.run(ctx, c.args, explain)
		}
		c.key = slices.Concat(c.key, []byte("\x00rights\x00"+g.Rights(ctx))) // a service may ask for a login or a scope
	}
	if c.query.Refresh > 0 {
		view.Results.Remember(c.query.Name, generation.Call{Key: c.key, Refresh: func() { g.refresh(view.Generation, c) }})
	}
	rows, found := view.Results.Get(c.key)
	if !found {
		// Of equal calls that miss together, the first runs. The others then find its rows, or run too if it kept none.
		done := view.Results.Await(ctx, c.key)
		if done != nil {
			defer done()
		}
		rows, found = view.Results.Peek(c.key)
	}
	if !found {
		return c.fill(ctx, view.Results, explain)
	}
	response := newResponse()
	if err := response.reserve(ctx, len(rows)); err != nil {
		return attempt{Response: refusalOf(Overloaded, err)}
	}
	response.fill(append(append(append(*response.buffer, c.opening()...), rows...), '}'))
	response.Notices = c.plan.noticesWith(nil)
	if explain {
		response.Steps = []Step{{Text: "cached result of " + c.query.Name}}
	}
	return attempt{Response: response, deprecated: c.plan.Deprecated}
}

// fill runs a call, and keeps its rows if they are whole.
func (c call) fill(ctx context.Context, results *generation.Results, explain bool) attempt {
	a := c.plan.run(ctx, c.args, explain)
	if len(a.Errors)+len(a.suspects) == 0 && slices.Equal(a.Notices, c.plan.notices) && !slices.ContainsFunc(a.Notices, query.Notice.Lacks) {
		results.Put(c.key, c.rowsIn(a.Data), c.query.Cache)
	}
	return a
}

// keepResultsFresh refreshes each query that has a schedule when that is due, and after its results are emptied.
func (g *Gateway) keepResultsFresh() {
	var known *generation.Generation
	var due map[string]time.Time
	for now := range limits.Every(g.Life, catalog.LeastRefresh) {
		if gen := g.Current(); gen != known {
			known = gen
			due = map[string]time.Time{}
		}
		for _, stored := range known.Catalog.Queries {
			if stored.Cache > 0 && stored.Refresh > 0 && !now.Before(due[stored.Name]) {
				due[stored.Name] = now.Add(stored.Refresh - catalog.LeastRefresh/2) // ticks are not exact
				g.refreshQuery(known, stored.Name)
			}
		}
	}
}

// refreshQuery runs a query's recent calls again, or with none its defaults.
func (g *Gateway) refreshQuery(gen *generation.Generation, name string) {
	calls := gen.Results.Recent(name)
	if len(calls) == 0 {
		g.RunOperation(access.With(g.Life, access.Owner), name, nil, Options{Client: "qis refresh"}).Release()
	}
	for _, c := range calls {
		c.Refresh()
	}
}

// refresh runs a call again while its generation is in force. If it fails, its old rows stay until they expire.
func (g *Gateway) refresh(gen *generation.Generation, c call) {
	g.serve(access.With(g.Life, c.caller), Options{}, func(ctx context.Context, view *generation.View) attempt {
		if view.Generation != gen {
			return attempt{Response: &Response{}}
		}
		a := c.fill(ctx, gen.Results, false)
		a.deprecated = nil // no client asked
		return a
	}).Release()
}
