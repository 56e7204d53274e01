package resolvers

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"qis/catalog"
	"qis/graph"
	"qis/internal/engine/schema"
	"qis/internal/impact"
	"qis/internal/service/curator"
	"qis/internal/service/curator/model"
	"qis/internal/store"
	"qis/query"
	"qis/versioning/repair"
)

func (r overview) Queries(ctx context.Context, _ *model.Qis) ([]*graph.QisQuery, error) {
	shown := each(r.curator.Queries(ctx), r.curator.Past(ctx).Query)
	return each(shown, queryOf), nil
}

func (r overview) Query(ctx context.Context, _ *model.Qis, name string) (*graph.QisQuery, error) {
	for _, stored := range r.curator.Queries(ctx) {
		if stored.Name == name {
			return queryOf(r.curator.Past(ctx).Query(stored)), nil
		}
	}
	return nil, nil
}

func (r queryFields) Revisions(ctx context.Context, parent *graph.QisQuery) ([]*graph.QisQueryRevision, error) {
	revisions, err := r.curator.QueryRevisions(ctx, parent.Name)
	revisions = each(revisions, r.curator.Past(ctx).Revision)
	return each(revisions, revisionOf), err
}

func revisionOf(q store.QueryRevision) *graph.QisQueryRevision {
	return &graph.QisQueryRevision{
		Revision: q.Revision, Version: q.Version, At: q.At, SavedBy: q.Actor, SQL: q.SQL, Description: optional(q.Description),
		Author: optional(q.Author), Cache: durationText(q.Cache), Refresh: durationText(q.Refresh),
		Params: each(slices.Sorted(maps.Keys(q.Params)), func(name string) *graph.QisParameterSetting {
			spec := q.Params[name]
			return &graph.QisParameterSetting{Name: name, Type: declaredType(spec), Default: optional(spec.Default), Description: optional(spec.Description)}
		}),
	}
}

func (r overview) ValidateQuery(ctx context.Context, _ *model.Qis, name *string, sql string, params []*graph.QisParameterInput) (*graph.QisValidation, error) {
	specs, err := specsOf(params)
	if err != nil {
		return &graph.QisValidation{Error: new(err.Error())}, nil
	}
	status, breaks, err := r.curator.ValidateQuery(ctx, curator.QueryEdit{Name: given(name), SQL: sql, Params: specs})
	if err != nil {
		return &graph.QisValidation{Error: new(err.Error())}, nil
	}
	return &graph.QisValidation{Breaks: breaks, Query: queryOf(status)}, nil
}

func (r mutations) QisSaveQuery(
	ctx context.Context, name, sql string, description *string, params []*graph.QisParameterInput, author, cache, refresh *string,
	revision *int, force bool,
) (*graph.QisQuery, error) {
	specs, err := specsOf(params)
	if err != nil {
		return nil, err
	}
	edit := curator.QueryEdit{Name: name, SQL: sql, Description: description, Author: author, Params: specs, Revision: revision}
	if edit.Cache, err = durationOf("cache", cache); err != nil {
		return nil, err
	}
	if edit.Refresh, err = durationOf("refresh", refresh); err != nil {
		return nil, err
	}
	saved, err := r.curator.SaveQuery(ctx, edit, force)
	if err != nil {
		return nil, err
	}
	return queryOf(saved), nil
}

func (r mutations) QisRestoreQuery(ctx context.Context, name string, version int, revision *int, force bool) (*graph.QisQuery, error) {
	restored, err := r.curator.RestoreQuery(ctx, name, version, revision, force)
	if err != nil {
		return nil, err
	}
	return queryOf(restored), nil
}

func (r mutations) QisDeleteQuery(ctx context.Context, name string, force bool) (*graph.QisQuery, error) {
	deleted, err := r.curator.DeleteQuery(ctx, name, force)
	if err != nil {
		return nil, err
	}
	return queryOf(r.curator.Past(ctx).Query(deleted)), nil
}

// specsOf is nil only where no list was given.
func specsOf(params []*graph.QisParameterInput) (map[string]catalog.ParamSpec, error) {
	if params == nil {
		return nil, nil
	}
	specs := map[string]catalog.ParamSpec{}
	for _, param := range params {
		name := strings.TrimPrefix(param.Name, ":")
		if _, twice := specs[name]; twice {
			return nil, query.BadInput("params names :%s twice", name)
		}
		spec := catalog.ParamSpec{Description: given(param.Description)}
		if param.Type != nil {
			var err error
			if spec.Type, err = catalog.ParseType(*param.Type); err != nil {
				return nil, query.BadInput("parameter :%s: %v", name, err)
			}
		}
		if value, set := param.Default.ValueOK(); value != nil {
			spec.Default = string(*value)
		} else if set {
			spec.Default = "null"
		}
		specs[name] = spec
	}
	return specs, nil
}

func queryOf(stored *impact.StoredQuery) *graph.QisQuery {
	shown := &graph.QisQuery{
		Name: stored.Name, Status: stored.Grade, Reasons: stored.Reasons, SQL: stored.SQL, Description: optional(stored.Description),
		Author: optional(stored.Author), Declared: stored.Declared, Revision: stored.Revision,
		Cache: durationText(stored.Cache), Refresh: durationText(stored.Refresh),
		Uses: each(stored.Uses, func(use repair.Use) *graph.QisUse { return useOf(impact.StoredQueryDependent, stored.Name, use) }),
	}
	if stored.Signature != nil {
		shown.Parameters, shown.Columns = each(stored.Signature.Arguments, parameterOf), each(stored.Signature.Columns, resultColumnOf)
	}
	return shown
}

func parameterOf(argument schema.StoredArgument) *graph.QisParameter {
	return &graph.QisParameter{
		Name: argument.Name, Type: argument.Definition().Type.String(), DeclaredType: declaredType(argument.Spec),
		Default: optional(model.JSON(argument.Spec.Default)), Description: optional(argument.Spec.Description),
	}
}

// declaredType is nil where a parameter's use decides its type.
func declaredType(spec catalog.ParamSpec) *string {
	if spec.Type == (catalog.Type{}) {
		return nil
	}
	return new(spec.Type.String())
}

func resultColumnOf(column schema.StoredColumn) *graph.QisResultColumn {
	return &graph.QisResultColumn{Name: column.Name, Type: column.Type.String(), Nullable: !column.NonNull, Deprecation: optional(column.Deprecation)}
}

// durationOf reads an argument such as "5m". It is nil where none was given, and 0 for empty text.
func durationOf(argument string, text *string) (*time.Duration, error) {
	if text == nil {
		return nil, nil
	}
	duration, err := time.ParseDuration(cmp.Or(*text, "0"))
	if err != nil || duration < 0 {
		return nil, query.BadInput("%s must be a duration with its unit, such as 30s or 5m, or 0 for none", argument)
	}
	return &duration, nil
}

func durationText(duration time.Duration) *string {
	if duration == 0 {
		return nil
	}
	return new(duration.String())
}
