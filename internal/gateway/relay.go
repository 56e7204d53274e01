package gateway

import (
	"bytes"
	"context"
	"net/http"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/federation/gather"
	"qis/internal/engine/federation/selection"
	"qis/internal/gateway/generation"
	"qis/query"
	"qis/sources"
)

// isRelayed reports whether a subscription is to a service.
func (op operation) isRelayed() bool {
	return op.services != nil && op.services.Root.Own.Fields[0].Kind == selection.Served
}

// relay subscribes to a service, and answers each of its events as a request of its own.
func (g *Gateway) relay(ctx context.Context, view *generation.View, op operation, yield func(*Response) bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.Life, cancel)()
	g.Usage.Count(op.Deprecated, op.request.Client)
	end := func(err error) {
		path := ast.Path{ast.PathName(op.services.Root.Own.Fields[0].Alias)}
		yield(g.finish(view, attempt{Response: refusal(SourceFailed, present(err, path))}, op.request.Options))
	}
	index, body, refused := gather.Subscription(op.services.Plan, op.variables.Plain())
	if refused != nil {
		end(refused)
		return
	}
	to, source := op.services.API.Graph.Subgraphs[index], op.services.sources[index]
	if source == nil {
		end(unconfigured(to))
		return
	}
	request := &sources.ServiceRequest{Body: body, MaxBytes: view.Limits().Result}
	op.address(request, to)
	for event, err := range source.Service().Subscribe(ctx, request) {
		if err != nil {
			if ctx.Err() == nil {
				end(callError(ctx, to, request, err))
			}
			return
		}
		response := g.serve(ctx, op.request.Options, func(ctx context.Context, view *generation.View) attempt {
			return g.answerEvent(ctx, view, op.request, body, event)
		})
		if ended := response.Data == nil; !yield(response) || ended {
			return
		}
	}
}

// answerEvent plans a subscription again, since the schema or the subscriber's rights may have changed since it began.
func (g *Gateway) answerEvent(ctx context.Context, view *generation.View, request Request, subscribed, event []byte) attempt {
	op, refused := g.operation(view, request)
	if refused != nil {
		return attempt{Response: refused}
	}
	err := query.Errorf(query.QueryObsolete, "what the subscription asks of its service has changed since it began: subscribe again")
	if !op.isRelayed() {
		return attempt{Response: refusalOf(SourceFailed, err)}
	}
	switch _, body, denied := gather.Subscription(op.services.Plan, op.variables.Plain()); {
	case denied != nil:
		return attempt{Response: refusalOf(Answered, denied)}
	case !bytes.Equal(body, subscribed):
		return attempt{Response: refusalOf(SourceFailed, err)}
	}
	a, _ := g.gather(ctx, view, op, op.services.Plan, event)
	a.deprecated = nil // it is counted once
	return a
}

// forwarded is equal for two requests only if every service would be passed the same headers for them.
func (g *Gateway) forwarded(header *http.Header) (key string) {
	for _, source := range g.Current().Sources {
		if service := source.Service(); service != nil && header != nil {
			for _, name := range service.Forwarded() {
				for _, value := range (*header)[name] {
					key += name + strconv.Quote(value)
				}
			}
		}
	}
	return key
}
