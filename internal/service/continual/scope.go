package continual

import (
	"context"
	"slices"

	"qis/internal/engine/access"
	"qis/internal/engine/schema"
	"qis/internal/gateway/generation"
	"qis/internal/impact"
	"qis/query"
	"qis/versioning/repair"
)

// scopeOf is the rights with which the caller would run a reading now.
// Where the reading cannot be run, the scope is all of the caller's rights, and runs is false.
func (s *Service) scopeOf(ctx context.Context, r impact.Reading) (scope *access.Scope, runs bool) {
	caller := access.CallerOf(ctx)
	view, bound, err := bind(ctx, s.config.Gateway, r)
	if view == nil {
		return &access.Scope{}, false
	}
	if err != nil {
		return view.Policy.OpaqueScopeOf(caller), false
	}
	var uses []repair.Use
	for _, report := range authorize(view, bound) {
		uses = append(uses, report.Uses...)
	}
	queries, opaque := roots(view.Schema, bound)
	scope = view.Policy.ScopeOf(caller, uses, queries)
	for _, use := range uses {
		if source := view.Sources.Find(use.Source.Name); source != nil && source.ByRole {
			scope.Roles = []string{caller.Role}
		}
	}
	if opaque {
		scope = scope.With(view.Policy.OpaqueScopeOf(caller))
	}
	return scope, true
}

// roots names the stored queries that a reading calls. opaque says that it has a field of neither a table nor a stored query.
func roots(api *schema.Schema, bound *impact.BoundReading) (queries []string, opaque bool) {
	if bound.Stored != nil {
		return []string{bound.Stored.Name}, false
	}
	opaque = bound.Trees[0].Services != nil
	for _, field := range bound.Fields {
		switch root := api.Roots[field.Name]; {
		case root.Stored != nil:
			queries = append(queries, root.Stored.Name)
		case root.Table == nil:
			opaque = true
		}
	}
	return queries, opaque
}

// covers says whether the caller may see what a reading gave under a scope.
func (s *Service) covers(ctx context.Context, r impact.Reading, scope *access.Scope) access.Coverage {
	view, denied := s.config.Gateway.ViewFor(ctx)
	if denied != nil {
		return access.Narrowed
	}
	policy := view.Policies.Of(view.Policy.Role.Name) // whatever claims the caller lacks
	coverage := policy.Covers(access.CallerOf(ctx), scope)
	if coverage != access.Covered || view.Curates() {
		return coverage
	}
	if view.Persisted.Only && !mayStillCall(view, r) || hasLosses(policy) && s.isDenied(ctx, r) {
		return access.Suspended
	}
	return access.Covered
}

// hasLosses reports whether changes at the sources have cost a role anything.
func hasLosses(policy *access.Policy) bool {
	grade, _ := policy.Review().Grade()
	return grade == repair.Broken || grade == repair.Partial
}

// isDenied reports whether a rule of the caller's role, or of an export, refuses a part of a reading.
func (s *Service) isDenied(ctx context.Context, r impact.Reading) bool {
	view, bound, err := bind(ctx, s.config.Gateway, r)
	if err != nil {
		return view == nil || hasLosses(view.Policy)
	}
	return slices.ContainsFunc(authorize(view, bound), func(report *repair.Report) bool {
		return slices.ContainsFunc(report.Errors, func(err *query.Error) bool { return err.Code == query.Forbidden })
	})
}

// mayStillCall reports whether a reading is among the few things that a role with persisted_only may send.
func mayStillCall(view *generation.View, r impact.Reading) bool {
	if r.GraphQL != "" {
		return view.Persisted.Admit(r.GraphQL, nil) == nil
	}
	return view.Query(r.Stored) != nil || view.Persisted.Has(r.Stored)
}
