package gateway

import (
	"context"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/internal/engine/access"
	"qis/internal/engine/lower"
	"qis/internal/gateway/generation"
	"qis/internal/impact"
	"qis/query"
)

// Text is a variable as a URL or a command line gives it. It is read by the variable's type.
type Text = lower.Text

// RunOperation runs a stored query by name, whose data is {name: [rows]}, or a persisted operation.
func (g *Gateway) RunOperation(ctx context.Context, name string, variables map[string]any, options Options) *Response {
	if view, denied := g.ViewFor(ctx); denied == nil && view.Persisted.Has(name) {
		return g.runPersisted(ctx, view, name, variables, options)
	}
	return g.serve(ctx, options, func(ctx context.Context, view *generation.View) attempt {
		stored := view.Query(name)
		if role := view.Policy.Role.Name; stored == nil && !access.Curates(role) {
			// Whether there is one is not for it to know.
			return attempt{Response: failure(Answered, query.Forbidden, "role %s has no operation %q", role, name)}
		}
		if stored == nil {
			return attempt{Response: refusal(NotFound, present(query.BadInput("there is no operation %q", name), nil))}
		}
		if stored.Err != nil {
			return unbound(view, stored)
		}
		call, err := g.callStored(ctx, view, stored.Signature, variables)
		if err != nil {
			return attempt{Response: refusalOf(Invalid, err)}
		}
		if stored.Cache == 0 {
			return call.withColumns(call.Plan.run(ctx, call.Args, options.Explain))
		}
		key := lower.WholeResultKey(stored.Signature, call.variables)
		return call.withColumns(g.runCached(ctx, view, newCall(ctx, view, stored.Query, key, call.Plan, call.Args), options.Explain))
	})
}

// unbound is the failure of a stored query whose text does not bind.
func unbound(view *generation.View, stored *impact.StoredQuery) attempt {
	err := &query.Error{Code: query.QueryObsolete, Message: "query " + stored.Name + " no longer fits its sources", Cause: stored.Err}
	var suspects []string
	for _, name := range view.Declared.SourceNames() {
		if view.Catalog.Source(name) == nil && stored.Baseline == 0 {
			err.Code = query.SourceUnavailable
			err.Message = "query " + stored.Name + " waits for a source that is down"
			suspects = append(suspects, name)
		}
	}
	return attempt{Response: refusal(SourceFailed, present(err, nil)), suspects: suspects}
}

// runPersisted runs a persisted operation by its name, and refuses a variable that it does not have.
func (g *Gateway) runPersisted(ctx context.Context, view *generation.View, name string, variables map[string]any, options Options) *Response {
	request := Request{OperationName: name, Reference: &Reference{}, Variables: variables, Options: options}
	text, refused := view.Persisted.Named(name)
	if refused != nil {
		return unregistered(refused)
	}
	document, errs := parse(view, append([]byte{generation.DocumentKey}, text...), text)
	switch {
	case errs == nil:
	case errs[0].Extensions["code"] == query.LimitExceeded:
		return refusal(Invalid, errs...)
	case impact.Validate(view.Admin.Schema, text) == nil:
		return failure(Answered, query.Forbidden, "operation %s needs more than role %s has", name, view.Policy.Role.Name)
	default:
		return refusal(SourceFailed, obsolete(name, errs))
	}
	if err := lower.RefuseUnknown(document.Operations[0].VariableDefinitions, variables); err != nil {
		return refusal(Invalid, err)
	}
	return g.Execute(ctx, request)
}

func obsolete(name string, errs gqlerror.List) *gqlerror.Error {
	return present(query.Errorf(query.QueryObsolete, "operation %s does not fit the schema: %s", name, errs[0].Message), nil)
}

// unregistered is the response to a request that the registry of persisted operations refuses.
func unregistered(err *query.Error) *Response {
	outcomes := map[query.Code]Outcome{generation.NotPersisted: NotFound, query.BadUserInput: Invalid, query.Forbidden: Answered}
	return refusalOf(outcomes[err.Code], err)
}
