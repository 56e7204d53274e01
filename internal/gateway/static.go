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
	"qis/internal/gateway/generation"
	"qis/internal/panics"
	"qis/query"
	"qis/query/scalar"
)

// runWithStatic has gqlgen answer the static and introspection fields, and the plan put them in their places.
func (g *Gateway) runWithStatic(ctx context.Context, view *generation.View, op operation) attempt {
	if op.definition.Operation == ast.Query {
		ctx = context.WithValue(ctx, generationKey{}, view.Generation)
	}
	static := g.dispatch(ctx, view, op)()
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
	a.Errors, a.Notices = append(a.Errors, static.Errors...), query.AppendNew(a.Notices, static.Notices...)
	return a
}

// dispatch starts the static part of an operation. Each call of the result gives its next response, or nil.
func (g *Gateway) dispatch(ctx context.Context, view *generation.View, op operation) func() *Response {
	static := *op.definition
	variables := exactNumbers{}
	static.SelectionSet = variables.selections(op.Static)
	for _, definition := range static.VariableDefinitions {
		if raw, given := op.request.Variables[definition.Variable]; given {
			variables[definition.Variable], _ = lower.Plain(view.Schema.Schema, definition.Type, raw) // it has been coerced once
		} else if definition.DefaultValue != nil {
			variables[definition.Variable], _ = definition.DefaultValue.Value(nil) // only a data field's can be too large for Go
		}
	}
	heard := &notices{}
	ctx = context.WithValue(ctx, noticesKey{}, heard)
	runner := executor.New(view.Static)
	runner.SetErrorPresenter(presentStatic)
	runner.SetRecoverFunc(g.recoverStatic)
	next, ctx := runner.DispatchOperation(ctx, &graphql.OperationContext{
		RawQuery: op.request.Query, OperationName: static.Name, Doc: variables.document(op.document), Operation: &static, Variables: variables,
		RecoverFunc:            g.recoverStatic,
		ResolverMiddleware:     g.auditing(limitSQL(view)),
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
		disclose(view, response)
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
	return panics.Log(ctx, g.log, "a resolver", reason)
}

// limitSQL bounds the argument `sql` of every field of the static API.
func limitSQL(view *generation.View) graphql.FieldMiddleware {
	return func(ctx context.Context, next graphql.Resolver) (any, error) {
		text, _ := graphql.GetFieldContext(ctx).Args["sql"].(string)
		if optional, _ := graphql.GetFieldContext(ctx).Args["sql"].(*string); optional != nil {
			text = *optional
		}
		if err := view.Limits().CheckSQL(text); err != nil {
			return nil, err
		}
		return next(ctx)
	}
}
