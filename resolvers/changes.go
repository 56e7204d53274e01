package resolvers

import (
	"context"
	"math"
	"slices"

	"qis/graph"
	"qis/internal/impact"
	"qis/internal/service/curator"
	"qis/internal/service/curator/model"
	"qis/internal/store"
	"qis/versioning/repair"
)

func (r overview) Versions(ctx context.Context, _ *model.Qis, since int) ([]*store.AuditEntry, error) {
	versions, err := r.curator.Versions(ctx, since)
	return pointers(each(versions, r.curator.Past(ctx).Entry)), err
}

func (r overview) Deltas(ctx context.Context, _ *model.Qis, source *string, since int) ([]*graph.QisDelta, error) {
	deltas, err := r.curator.Deltas(ctx, given(source), since)
	return each(each(deltas, r.curator.Past(ctx).Delta), deltaOf), err
}

func deltaOf(delta curator.Delta) *graph.QisDelta {
	return &graph.QisDelta{
		ID: int(delta.ID), Version: delta.Version, At: delta.At, Source: delta.Source, Kind: delta.Kind, Element: delta.Element,
		From: optional(delta.From), To: optional(delta.To), Message: delta.Message,
		Annotations: annotationsOf(delta.Annotations), AffectedQueries: each(delta.Affected, queryOf),
		AffectedViews: each(delta.AffectedViews, viewOf), AffectedRoles: each(delta.AffectedRoles, roleOf), AffectedContinualQueries: delta.AffectedContinual,
		Affected: each(delta.Dependents, dependentOf),
	}
}

func (r overview) Uses(ctx context.Context, _ *model.Qis, source, element string) ([]*graph.QisUse, error) {
	uses, err := r.curator.Uses(ctx, source, element)
	return each(uses, func(use impact.DependentUse) *graph.QisUse { return useOf(use.Kind, use.Name, use.Use) }), err
}

var dependentKinds = map[impact.DependentKind]graph.QisDependentKind{
	impact.StoredQueryDependent: graph.QisDependentKindQuery,
	impact.ViewDependent:        graph.QisDependentKindView,
	impact.OperationDependent:   graph.QisDependentKindOperation,
	impact.ContinualDependent:   graph.QisDependentKindContinualQuery,
	impact.RoleDependent:        graph.QisDependentKindRole,
	impact.ExportDependent:      graph.QisDependentKindExport,
	impact.LinkDependent:        graph.QisDependentKindLink,
	impact.RestoredDependent:    graph.QisDependentKindRestoredColumn,
	impact.BoardDependent:       graph.QisDependentKindBoard,
	impact.MappingDependent:     graph.QisDependentKindMapping,
}

func (r overview) Dependents(ctx context.Context, _ *model.Qis, kind *graph.QisDependentKind) ([]*graph.QisDependent, error) {
	shown := each(r.curator.Dependents(ctx), r.curator.Past(ctx).Dependent)
	all := each(shown, dependentOf)
	return slices.DeleteFunc(all, func(d *graph.QisDependent) bool { return kind != nil && d.Kind != *kind }), nil
}

func dependentOf(d *impact.Dependent) *graph.QisDependent {
	return &graph.QisDependent{Kind: dependentKinds[d.Kind], Name: d.Name, Status: d.Grade, Reasons: d.Reasons, Sources: d.Sources()}
}

func useOf(kind impact.DependentKind, name string, use repair.Use) *graph.QisUse {
	return &graph.QisUse{Kind: dependentKinds[kind], Query: name, Source: use.Source.Name, Element: use.Element(), Role: use.Role}
}

func (r overview) DeprecatedUsage(ctx context.Context, _ *model.Qis) ([]*graph.QisUsage, error) {
	usage, err := r.gateway.Usage.Deprecated(ctx)
	usage = slices.DeleteFunc(usage, r.curator.Past(ctx).HidesUsage)
	return each(usage, func(u store.Usage) *graph.QisUsage {
		return &graph.QisUsage{Field: u.Field, Client: optional(u.Client), Count: int(min(u.Count, math.MaxInt32)), LastSeen: u.LastSeen}
	}), err
}
