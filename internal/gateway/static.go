package gateway

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/internal/engine/lower"
	"qis/internal/panics"
	"qis/query"
	"qis/query/scalar"
)

type generationKey struct{}

// generationOf is the generation that a request runs on. Outside a query, it is the current one.
func (g *Gateway) generationOf(ctx context.Context) *generation {
	if gen, ok := ctx.Value(generationKey{}).(*generation); ok {
		return gen
	}
	return g.current.Load()
}

// runWithStatic has gqlgen answer the static and introspection fields, and the plan put them in their places.
func (g *Gateway) runWithStatic(ctx context.Context, gen *generation, op operation) attempt {
	if op.definition.Operation == ast.Query {
		ctx = context.WithValue(ctx, generationKey{}, gen)
	}
	static := g.dispatch(ctx, gen, op)()
	var values map[string]json.RawMessage
	if len(op.StaticNames) == len(op.Root.Fields) || json.Unmarshal(static.Data, &values) != nil || values == nil {
		return attempt{Response: static}
	}
	defer static.Release()
	args := op.args
	for _, name := range op.StaticNames {
		args = append(args, query.Arg{Value: scalar.Value(values[name])})
	}
	a := op.run(ctx, args, op.request.Explain)
	a.Errors, a.Notices = append(a.Errors, static.Errors...), union(a.Notices, static.Notices)
	return a
}

// dispatch starts the static part of an operation. Each call of the result gives its next response, or nil.
func (g *Gateway) dispatch(ctx context.Context, gen *generation, op operation) func() *Response {
	static := *op.definition
	variables := exactNumbers{}
	static.SelectionSet = variables.selections(op.Static)
	for _, definition := range static.VariableDefinitions {
		if raw, given := op.request.Variables[definition.Variable]; given {
			variables[definition.Variable], _ = lower.Plain(gen.schema.Schema, definition.Type, raw) // it has been coerced once
		} else if definition.DefaultValue != nil {
			variables[definition.Variable], _ = definition.DefaultValue.Value(nil) // only a data field's can be too large for Go
		}
	}
	heard := &notices{}
	ctx = context.WithValue(ctx, noticesKey{}, heard)
	runner := executor.New(gen.static)
	runner.SetErrorPresenter(presentStatic)
	runner.SetRecoverFunc(g.recoverStatic)
	next, ctx := runner.DispatchOperation(ctx, &graphql.OperationContext{
		RawQuery: op.request.Query, OperationName: static.Name, Doc: variables.document(op.document), Operation: &static, Variables: variables,
		RecoverFunc:            g.recoverStatic,
		ResolverMiddleware:     g.auditing(gen.limitSQL),
		RootResolverMiddleware: func(ctx context.Context, next graphql.RootResolver) graphql.Marshaler { return next(ctx) },
	})
	return func() *Response {
		answer := next(ctx)
		if answer == nil {
			return nil
		}
		if len(answer.Data) == 0 {
			answer.Data = json.RawMessage("null")
		}
		response := newResponse()
		response.fill(append(*response.buffer, answer.Data...))
		response.Errors, response.Notices = answer.Errors, heard.take()
		gen.disclose(response)
		return response
	}
}

func presentStatic(ctx context.Context, err error) *gqlerror.Error {
	located := graphql.DefaultErrorPresenter(ctx, err)
	if cause := errors.Unwrap(located); cause != nil {
		err = cause
	}
	return present(err, located.Path)
}

func (g *Gateway) recoverStatic(ctx context.Context, reason any) error {
	return panics.Log(ctx, g.config.Log, "a resolver", reason)
}
