package gateway

import (
	"context"
	"errors"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/lower"
	"qis/internal/engine/schema"
	"qis/internal/engine/sqltext"
	"qis/internal/gateway/generation"
	"qis/internal/impact"
	"qis/internal/telemetry"
	"qis/query"
)

// Statement is a plan whose one field is a list of rows, with its arguments.
type Statement struct {
	Plan *Plan
	Args []query.Arg
	// Columns and variables are set for SQL text.
	Columns   []schema.StoredColumn
	variables *lower.Variables
}

// RunSQL runs SQL text that is not stored. Its data is {rows: [...]}.
func (g *Gateway) RunSQL(ctx context.Context, sql string, variables map[string]any, options Options) *Response {
	build := g.fromSQL(ctx, sql, variables)
	return g.serve(ctx, options, func(ctx context.Context, view *generation.View) attempt {
		statement, err := build(view)
		if query.CodeOf(err) == query.SourceUnavailable {
			return attempt{Response: refusalOf(SourceFailed, err)}
		}
		if err != nil {
			return attempt{Response: refusalOf(Invalid, err)}
		}
		return statement.withColumns(statement.Plan.run(ctx, statement.Args, options.Explain))
	})
}

// SelectSQL is RunSQL for typed rows.
func (g *Gateway) SelectSQL(ctx context.Context, sql string, variables map[string]any, options Options) (*Rows, error) {
	return g.Select(ctx, options, g.fromSQL(ctx, sql, variables))
}

// fromSQL reads a text as of the present version, so that it is repaired if a source changes during the request.
func (g *Gateway) fromSQL(ctx context.Context, sql string, variables map[string]any) Builder {
	definition := &catalog.Query{Name: "rows", SQL: sql, Baseline: g.Current().Catalog.Version}
	return func(view *generation.View) (Statement, error) {
		if err := view.Limits().CheckSQL(sql); err != nil {
			return Statement{}, err
		}
		return g.BindSQL(ctx, view, definition, variables)
	}
}

// BindSQL plans a query that is not stored.
func (g *Gateway) BindSQL(ctx context.Context, view *generation.View, definition *catalog.Query, variables map[string]any) (Statement, error) {
	stored := impact.Examine(view.Schema.Catalog, definition)
	if unbound, ok := errors.AsType[*sqltext.Error](stored.Err); ok {
		for _, source := range g.Health() {
			if !source.Captured && strings.EqualFold(source.Name, unbound.UnknownSource) {
				return Statement{}, &query.Error{Code: query.SourceUnavailable, Message: "source " + source.Name + " has never been read", Cause: source.Err}
			}
		}
	}
	if stored.Err != nil {
		return Statement{}, Mistake(stored.Err)
	}
	return g.callStored(ctx, view, stored.Signature, variables)
}

// callStored plans all the columns of a query. The plan is cached if the query is one of the catalog's.
func (g *Gateway) callStored(ctx context.Context, view *generation.View, stored *schema.Stored, given map[string]any) (Statement, error) {
	if err := view.Limits().CheckVariables(given); err != nil {
		return Statement{}, err
	}
	telemetry.Describe(ctx, "qis.query", stored.Name)
	variables, err := lower.CoerceExactly(view.Schema.Schema, lower.Parameters(stored), given)
	if err != nil {
		return Statement{}, err
	}
	create := func() (*Plan, bool) {
		var lowered *lower.Lowered
		lowered, err = lower.Whole(view.Schema, stored, variables)
		if err != nil {
			return nil, false
		}
		return g.Prepare(view, lowered, len(variables.Args)), true
	}
	statement := Statement{Args: variables.Args, Columns: stored.Columns, variables: variables}
	if view.Catalog.Query(stored.Name) == stored.Query {
		key := slices.Concat([]byte{generation.StoredKey}, []byte(stored.Name), []byte{0}, variables.Shape)
		statement.Plan = generation.Cached(view, key, create)
	} else {
		statement.Plan, _ = create()
	}
	if err != nil {
		return Statement{}, err
	}
	return statement, nil
}

func (s Statement) withColumns(a attempt) attempt {
	for _, column := range s.Columns {
		a.Columns = append(a.Columns, Column{column.Name, column.Type})
	}
	return a
}

// Mistake marks an error as the caller's. It is nil for nil.
func Mistake(err error) error {
	if err == nil || query.CodeOf(err) == query.Conflict {
		return err
	}
	if unbound, ok := errors.AsType[*sqltext.Error](err); ok && unbound.TooLarge {
		return query.Errorf(query.LimitExceeded, "%v", err)
	}
	return query.BadInput("%v", err)
}
