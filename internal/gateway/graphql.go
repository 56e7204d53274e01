package gateway

import (
	"context"
	"iter"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/internal/engine/lower"
	"qis/internal/gateway/generation"
	"qis/internal/telemetry"
	"qis/query"
)

// operation is a valid request, on one generation.
type operation struct {
	*Plan
	request    Request
	document   *ast.QueryDocument
	definition *ast.OperationDefinition
	args       []query.Arg
	variables  *lower.Variables
}

// Execute answers a query or mutation.
func (g *Gateway) Execute(ctx context.Context, request Request) *Response {
	return g.serve(ctx, request.Options, func(ctx context.Context, view *generation.View) attempt {
		op, refused := g.operation(view, request)
		switch {
		case refused != nil:
			hintAtPrefixes(view.Schema.Schema, refused)
			return g.blameUnread(view, refused)
		case op.definition.Operation == ast.Subscription:
			return attempt{Response: refusal(Invalid, present(
				query.BadInput("a subscription needs a WebSocket, or Accept: text/event-stream"), nil))}
		}
		telemetry.Describe(ctx, "graphql.operation.name", op.definition.Name)
		return g.answer(ctx, view, op)
	})
}

// answer runs an operation once.
func (g *Gateway) answer(ctx context.Context, view *generation.View, op operation) attempt {
	if op.services != nil {
		return g.federate(ctx, view, op)
	}
	return g.answerOwn(ctx, view, op)
}

// answerOwn answers the root fields that are not a service's.
func (g *Gateway) answerOwn(ctx context.Context, view *generation.View, op operation) attempt {
	switch {
	case len(op.Writes) > 0:
		return g.mutate(ctx, view, op)
	case len(op.StaticNames) == 0:
		return op.run(ctx, op.args, op.request.Explain)
	case len(op.Apart) > 0:
		return g.runInParts(ctx, view, op)
	}
	return g.runWithStatic(ctx, view, op)
}

// Subscribe answers any operation: a subscription until ctx ends, and any other once.
func (g *Gateway) Subscribe(ctx context.Context, request Request) iter.Seq[*Response] {
	return func(yield func(*Response) bool) {
		view, denied := g.ViewFor(ctx)
		if denied != nil {
			yield(refusal(Answered, present(denied, nil)))
			return
		}
		op, refused := g.operation(view, request)
		switch {
		case refused != nil:
			hintAtPrefixes(view.Schema.Schema, refused)
			yield(g.finish(view, g.blameUnread(view, refused), request.Options))
		case op.definition.Operation != ast.Subscription:
			yield(g.Execute(ctx, request))
		case op.isRelayed():
			g.relay(ctx, view, op, yield)
		case op.isLive():
			g.follow(ctx, op, yield)
		default:
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			for next := g.dispatch(ctx, view, op); ; {
				if event := next(); event == nil || !yield(event) {
					return
				}
			}
		}
	}
}

// parse parses and validates a text, whose key is DocumentKey and the text.
func parse(view *generation.View, key []byte, text string) (_ *ast.QueryDocument, errs gqlerror.List) {
	document := generation.Cached(view, key, func() (document *ast.QueryDocument, valid bool) {
		document, errs = lower.ParseWithin(view.Schema.Schema, text, view.Limits())
		return document, errs == nil
	})
	return document, errs
}

// operation takes a request as far as its plan, through the caches.
func (g *Gateway) operation(view *generation.View, request Request) (operation, *Response) {
	if request.Reference != nil || view.Persisted.Only {
		text, refused := view.Persisted.Text(request.Query, request.OperationName, request.Reference)
		if refused != nil {
			return operation{}, unregistered(refused)
		}
		request.Query = text
	}
	return g.operationOf(view, request)
}

// operationOf is operation for a request whose text is at hand.
func (g *Gateway) operationOf(view *generation.View, request Request) (operation, *Response) {
	const room = 128
	key := append(append(make([]byte, 0, len(request.Query)+room), generation.DocumentKey), request.Query...)
	document, errs := parse(view, key, request.Query)
	if errs != nil {
		return operation{}, refusal(Invalid, errs...)
	}
	definition, err := lower.Select(document, request.OperationName)
	if err != nil {
		return operation{}, refusal(Invalid, err)
	}
	if request.ReadOnly && definition.Operation == ast.Mutation {
		return operation{}, refusal(MutationRefused, present(query.BadInput("a mutation must be sent by POST"), nil))
	}
	if err := view.Limits().CheckVariables(request.Variables); err != nil {
		return operation{}, refusal(Invalid, present(err, nil))
	}
	variables, err := lower.Coerce(view.Schema.Schema, definition.VariableDefinitions, request.Variables)
	if err != nil {
		return operation{}, refusal(Invalid, err)
	}
	variables.Depth = view.Limits().Depth

	// Neither a name nor a shape holds a NUL, so no two requests can spell one key.
	key[0] = generation.PlanKey
	key = append(append(append(append(key, 0), definition.Name...), 0), variables.Shape...)
	var unplanned *query.Error
	ready := generation.Cached(view, key, func() (*Plan, bool) {
		var lowered *lower.Lowered
		if lowered, err = lower.Operation(view.Schema, definition, variables); err != nil {
			return nil, false
		}
		ready := &Plan{Lowered: lowered}
		if len(lowered.Writes) == 0 {
			ready = g.Prepare(view, lowered, len(variables.Args))
		}
		if lowered.Services != nil {
			ready.services, unplanned = g.prepareServices(view, lowered, len(variables.Args))
		}
		return ready, unplanned == nil
	})
	if unplanned != nil {
		return operation{}, refusalOf(Invalid, unplanned)
	}
	if err != nil {
		return operation{}, refusal(Invalid, err)
	}
	return operation{ready, request, document, definition, variables.Args, variables}, nil
}
