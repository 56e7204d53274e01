package gateway

import (
	"bytes"
	"context"
	"net/http"

	"qis/internal/engine/access"
	"qis/internal/engine/federation/published"
	"qis/internal/engine/federation/rows"
	"qis/internal/engine/lower"
	"qis/internal/gateway/generation"
	"qis/query"
	"qis/sources"
)

// withServices lets the SQL of a request read root fields of services, which are passed the client's headers that they list.
func (g *Gateway) withServices(ctx context.Context, gen *generation.Generation, header *http.Header) context.Context {
	if published.Of(gen.Catalog) == nil {
		return ctx
	}
	if g.forwarded(header) != "" {
		ctx = context.WithValue(ctx, forwardingKey{}, true)
	}
	return rows.With(ctx, func(ctx context.Context, document string, variables map[string]any) ([]byte, []query.Notice, error) {
		return g.askServices(ctx, gen, Request{Query: document, Variables: variables, Options: Options{Header: header}})
	})
}

type forwardingKey struct{}

// forwardsHeaders reports whether a service may get a header of the request's, and so give it rows of its own.
func forwardsHeaders(ctx context.Context) bool { return ctx.Value(forwardingKey{}) != nil }

func (op operation) asksServices() bool { return op.services != nil || op.readsService }

// askServices asks as an admin, within the caller's limits: the scan has been authorized, and a stored query needs no grant of what it reads.
func (g *Gateway) askServices(ctx context.Context, gen *generation.Generation, request Request) ([]byte, []query.Notice, error) {
	view, denied := gen.ViewFor(access.With(ctx, &access.Caller{Name: "qis", Role: access.Admin}))
	if denied != nil {
		return nil, nil, denied
	}
	op, refused := g.operationOf(view, request)
	if refused != nil {
		return nil, nil, lower.Coded(refused.Errors[0])
	}
	a := g.answer(ctx, view, op)
	defer a.Release()
	switch {
	case len(a.suspects) > 0 && g.Recheck(ctx, gen, a.suspects...):
		return nil, nil, sources.Drift.Errorf("the service has changed")
	case len(a.Errors) > 0:
		return nil, nil, lower.Coded(a.Errors[0])
	}
	return bytes.Clone(a.Data), a.Notices, nil
}
