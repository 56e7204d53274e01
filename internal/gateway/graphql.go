package gateway

import (
	"context"
	"iter"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/internal/engine/lower"
	"qis/internal/telemetry"
	"qis/query"
)

// operation is a valid request, on one generation.
type operation struct {
	*prepared
	request    Request
	document   *ast.QueryDocument
	definition *ast.OperationDefinition
	args       []query.Arg
	variables  *lower.Variables
}

// Execute answers a query or mutation.
func (g *Gateway) Execute(ctx context.Context, request Request) *Response {
	return g.serve(ctx, request.Options, func(ctx context.Context, gen *generation) attempt {
		op, refused := gen.operation(request)
		switch {
		case refused != nil:
			hintAtPrefixes(gen.schema.Schema, refused)
			return g.blameUnread(gen, refused)
		case op.definition.Operation == ast.Subscription:
			return attempt{Response: refusal(Invalid, present(
				query.Errorf(query.BadUserInput, "a subscription needs a WebSocket, or Accept: text/event-stream"), nil))}
		}
		telemetry.Describe(ctx, "graphql.operation.name", op.definition.Name)
		return g.answer(ctx, gen, op)
	})
}

// answer runs an operation once.
func (g *Gateway) answer(ctx context.Context, gen *generation, op operation) attempt {
	switch {
	case len(op.Writes) > 0:
		return g.mutate(ctx, gen, op)
	case len(op.StaticNames) == 0:
		return op.run(ctx, op.args, op.request.Explain)
	case len(op.Apart) > 0:
		return g.runApart(ctx, gen, op)
	}
	return g.runWithStatic(ctx, gen, op)
}

// Subscribe answers any operation: a subscription until ctx ends, and any other once.
func (g *Gateway) Subscribe(ctx context.Context, request Request) iter.Seq[*Response] {
	return func(yield func(*Response) bool) {
		gen, denied := g.generationFor(ctx)
		if denied != nil {
			yield(refusal(Answered, present(denied, nil)))
			return
		}
		op, refused := gen.operation(request)
		switch {
		case refused != nil:
			hintAtPrefixes(gen.schema.Schema, refused)
			yield(g.finish(gen, g.blameUnread(gen, refused), request.Options))
		case op.definition.Operation != ast.Subscription:
			yield(g.Execute(ctx, request))
		case op.isLive():
			g.follow(ctx, op, yield)
		default:
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			for next := g.dispatch(ctx, gen, op); ; {
				if event := next(); event == nil || !yield(event) {
					return
				}
			}
		}
	}
}

// Prefixes keep the kinds of cache key apart.
const (
	documentKey = 'd'
	planKey     = 'p'
	storedKey   = 's'
	apartKey    = 'a'
)

// document parses and validates a text, whose key is documentKey and the text.
func (gen *generation) document(key []byte, text string) (_ *ast.QueryDocument, errs gqlerror.List) {
	document := cached(gen, key, func() (document *ast.QueryDocument, valid bool) {
		document, errs = lower.ParseWithin(gen.schema.Schema, text, gen.limits())
		return document, errs == nil
	})
	return document, errs
}

// operation takes a request as far as its plan, through the caches.
func (gen *generation) operation(request Request) (operation, *Response) {
	if request.Reference != nil || gen.persisted.only {
		var refused *Response
		if request.Query, refused = gen.persisted.text(request); refused != nil {
			return operation{}, refused
		}
	}
	const room = 128
	key := append(append(make([]byte, 0, len(request.Query)+room), documentKey), request.Query...)
	document, errs := gen.document(key, request.Query)
	if errs != nil {
		return operation{}, refusal(Invalid, errs...)
	}
	definition, err := lower.Select(document, request.OperationName)
	if err != nil {
		return operation{}, refusal(Invalid, err)
	}
	if request.ReadOnly && definition.Operation == ast.Mutation {
		return operation{}, refusal(MutationRefused, present(query.Errorf(query.BadUserInput, "a mutation must be sent by POST"), nil))
	}
	if err := gen.limits().CheckVariables(request.Variables); err != nil {
		return operation{}, refusal(Invalid, present(err, nil))
	}
	variables, err := lower.Coerce(gen.schema.Schema, definition.VariableDefinitions, request.Variables)
	if err != nil {
		return operation{}, refusal(Invalid, err)
	}
	variables.Depth = gen.limits().Depth

	// Neither a name nor a shape holds a NUL, so no two requests can spell one key.
	key[0] = planKey
	key = append(append(append(append(key, 0), definition.Name...), 0), variables.Shape...)
	ready := cached(gen, key, func() (*prepared, bool) {
		var lowered *lower.Lowered
		if lowered, err = lower.Operation(gen.schema, definition, variables); err != nil {
			return nil, false
		}
		if len(lowered.Writes) > 0 {
			return &prepared{Lowered: lowered}, true
		}
		return gen.prepare(lowered, len(variables.Args)), true
	})
	if err != nil {
		return operation{}, refusal(Invalid, err)
	}
	return operation{ready, request, document, definition, variables.Args, variables}, nil
}
