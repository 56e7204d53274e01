package gateway

import (
	"context"
	"errors"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/lower"
	"qis/internal/engine/schema"
	"qis/internal/engine/sqltext"
	"qis/internal/telemetry"
	"qis/query"
)

// Text is a variable as a URL or a command line gives it. It is read by the variable's type.
type Text = lower.Text

// RunOperation runs a stored query by name, whose data is {name: [rows]}, or a persisted operation.
func (g *Gateway) RunOperation(ctx context.Context, name string, variables map[string]any, options Options) *Response {
	if gen, denied := g.generationFor(ctx); denied == nil && gen.persisted.byName[name] != nil {
		return g.runPersisted(ctx, gen, name, variables, options)
	}
	return g.serve(ctx, options, func(ctx context.Context, gen *generation) attempt {
		stored := gen.query(name)
		if role := gen.policy.Role.Name; stored == nil && !access.Curates(role) {
			// Whether there is one is not for it to know.
			return attempt{Response: failure(Answered, query.Forbidden, "role %s has no operation %q", role, name)}
		}
		if stored == nil {
			return attempt{Response: refusal(NotFound, present(query.Errorf(query.BadUserInput, "there is no operation %q", name), nil))}
		}
		if stored.err != nil {
			return g.unbound(gen, stored)
		}
		return gen.runWhole(ctx, stored.signature, variables, options, true)
	})
}

// unbound is the failure of a stored query whose text does not bind.
func (g *Gateway) unbound(gen *generation, stored *storedQuery) attempt {
	err := &query.Error{Code: query.QueryObsolete, Message: "query " + stored.Name + " no longer fits its sources", Cause: stored.err}
	var suspects []string
	for _, name := range g.declared().sourceNames() {
		if gen.catalog.Source(name) == nil && stored.Baseline == 0 {
			err.Code, err.Message, suspects = query.SourceUnavailable, "query "+stored.Name+" waits for a source that is down", append(suspects, name)
		}
	}
	return attempt{Response: refusal(SourceFailed, present(err, nil)), suspects: suspects}
}

// RunSQL runs SQL text that is not stored. Its data is {rows: [...]}.
func (g *Gateway) RunSQL(ctx context.Context, sql string, variables map[string]any, options Options) *Response {
	definition := &catalog.Query{Name: "rows", SQL: sql, Baseline: g.current.Load().catalog.Version}
	return g.serve(ctx, options, func(ctx context.Context, gen *generation) attempt {
		if err := gen.limits().CheckSQL(sql); err != nil {
			return attempt{Response: refusal(Invalid, present(err, nil))}
		}
		stored := examine(gen.schema.Catalog, definition)
		if err := g.uncaptured(stored.err); err != nil {
			return attempt{Response: refusal(SourceFailed, present(err, nil))}
		}
		if stored.err != nil {
			return attempt{Response: refusal(Invalid, present(mistake(stored.err), nil))}
		}
		return gen.runWhole(ctx, stored.signature, variables, options, false)
	})
}

// uncaptured is the real cause where SQL fails to bind on a configured source that has never been read.
func (g *Gateway) uncaptured(err error) *query.Error {
	if unbound, ok := errors.AsType[*sqltext.Error](err); ok {
		for _, source := range g.Health() {
			if !source.Captured && strings.EqualFold(source.Name, unbound.UnknownSource) {
				return &query.Error{Code: query.SourceUnavailable, Message: "source " + source.Name + " has never been read", Cause: source.Err}
			}
		}
	}
	return nil
}

func (gen *generation) runWhole(ctx context.Context, stored *schema.Stored, given map[string]any, options Options, cache bool) attempt {
	if err := gen.limits().CheckVariables(given); err != nil {
		return attempt{Response: refusal(Invalid, present(err, nil))}
	}
	telemetry.Describe(ctx, "qis.query", stored.Name)
	variables, err := coerceExactly(gen.schema.Schema, lower.Parameters(stored), given)
	if err != nil {
		return attempt{Response: refusal(Invalid, err)}
	}
	create := func() (*prepared, bool) {
		var lowered *lower.Lowered
		if lowered, err = lower.Whole(gen.schema, stored, variables); err != nil {
			return nil, false
		}
		return gen.prepare(lowered, len(variables.Args)), true
	}
	var ready *prepared
	if cache {
		ready = cached(gen, append(append(append([]byte{storedKey}, stored.Name...), 0), variables.Shape...), create)
	} else {
		ready, _ = create()
	}
	if err != nil {
		return attempt{Response: refusal(Invalid, err)}
	}
	var a attempt
	if stored.Cache > 0 && cache {
		a = gen.results.answer(ctx, gen.newCall(ctx, stored.Query, lower.WholeResultKey(stored, variables), ready, variables.Args), options.Explain)
	} else {
		a = ready.run(ctx, variables.Args, options.Explain)
	}
	for _, column := range stored.Columns {
		a.Columns = append(a.Columns, Column{column.Name, column.Type})
	}
	return a
}

// coerceExactly also refuses a variable that has no parameter, since a typo would silently leave a default in force.
func coerceExactly(schema *ast.Schema, parameters ast.VariableDefinitionList, given map[string]any) (*lower.Variables, *gqlerror.Error) {
	if err := refuseUnknown(parameters, given); err != nil {
		return nil, err
	}
	return lower.Coerce(schema, parameters, given)
}

func refuseUnknown(parameters ast.VariableDefinitionList, given map[string]any) *gqlerror.Error {
	for name := range given {
		if parameters.ForName(name) == nil {
			names := make([]string, len(parameters))
			for i, parameter := range parameters {
				names[i] = parameter.Variable
			}
			return present(query.Errorf(query.BadUserInput, "there is no parameter %q: the parameters are %s", name, strings.Join(names, ", ")), nil)
		}
	}
	return nil
}
