package gateway

import (
	"context"
	"slices"

	"qis/internal/engine/access"
	"qis/internal/engine/lower"
	"qis/query"
	"qis/versioning/repair"
)

// ScopeOf is the rights with which the caller would run a reading now. It asks no source.
// Where the reading cannot be run, the scope is all of the caller's rights, and runs is false.
func (g *Gateway) ScopeOf(ctx context.Context, r Reading) (scope *access.Scope, runs bool) {
	gen, denied := g.generationFor(ctx)
	if denied != nil {
		return &access.Scope{}, false
	}
	caller, _, _ := g.policyOf(ctx, gen) // generationFor has found both
	bound, reports, runs := gen.authorizeReading(r)
	if !runs {
		return gen.policy.OpaqueScopeOf(caller), false
	}
	var uses []repair.Use
	for _, report := range reports {
		uses = append(uses, report.Uses...)
	}
	queries, opaque := bound.roots(gen)
	scope = gen.policy.ScopeOf(caller, uses, queries)
	if slices.ContainsFunc(uses, gen.decidesByRole) {
		scope.Roles = []string{caller.Role}
	}
	if opaque {
		scope = scope.With(gen.policy.OpaqueScopeOf(caller))
	}
	return scope, true
}

// roots names the stored queries that a reading calls. opaque says that it has a field of neither a table nor a stored query.
func (b boundReading) roots(gen *generation) (queries []string, opaque bool) {
	if b.stored != nil {
		return []string{b.stored.Name}, false
	}
	for _, field := range lower.Outlines(gen.schema, b.definition, b.variables) {
		switch root := gen.schema.Roots[field.Name]; {
		case root.Stored != nil:
			queries = append(queries, root.Stored.Name)
		case root.Table == nil && field.Name != "__typename":
			opaque = true
		}
	}
	return queries, opaque
}

func (gen *generation) decidesByRole(use repair.Use) bool {
	source := gen.declared.source(use.Source.Name)
	return source != nil && source.ByRole
}

// Covers says whether the caller may see what a reading gave under a scope.
func (g *Gateway) Covers(ctx context.Context, r Reading, scope *access.Scope) access.Coverage {
	gen := g.current.Load()
	caller, policy, denied := g.policyOf(ctx, gen)
	if denied != nil {
		return access.Narrowed
	}
	coverage := policy.Covers(caller, scope)
	if coverage != access.Covered || access.Curates(caller.Role) {
		return coverage
	}
	if g.persistedOnly(gen, policy) && !g.mayStillCall(ctx, r) || hasLosses(policy) && g.IsDenied(ctx, r) {
		return access.Suspended
	}
	return access.Covered
}

// hasLosses reports whether changes at the sources have cost a role anything.
func hasLosses(policy *access.Policy) bool {
	grade, _ := policy.Review().Grade()
	return grade == repair.Broken || grade == repair.Partial
}

// IsDenied reports whether a rule of the caller's role, or of an export, refuses a part of a reading.
func (g *Gateway) IsDenied(ctx context.Context, r Reading) bool {
	gen, denied := g.generationFor(ctx)
	if denied != nil {
		return true
	}
	_, reports, runs := gen.authorizeReading(r)
	if !runs {
		return hasLosses(gen.policy)
	}
	return slices.ContainsFunc(reports, func(report *repair.Report) bool {
		return slices.ContainsFunc(report.Errors, func(err *query.Error) bool { return err.Code == query.Forbidden })
	})
}

// authorizeReading gives the report of each tree of a reading. runs is false if it does not fit the schema.
func (gen *generation) authorizeReading(r Reading) (bound boundReading, reports []*repair.Report, runs bool) {
	bound, err := r.bind(gen.schema)
	if err != nil {
		return bound, nil, false
	}
	trees, err := bound.lower(gen.schema)
	if err != nil {
		return bound, nil, false
	}
	for _, tree := range trees {
		reports = append(reports, gen.policy.Authorize(tree.Root, tree.Slots, 0).Report())
	}
	return bound, reports, true
}

// mayStillCall reports whether a reading is among the few things that a role with persisted_only may send.
func (g *Gateway) mayStillCall(ctx context.Context, r Reading) bool {
	gen, denied := g.generationFor(ctx)
	switch {
	case denied != nil:
		return false
	case r.GraphQL != "":
		return gen.persisted.admit(r.GraphQL, nil) == nil
	}
	return gen.query(r.Stored) != nil || len(gen.persisted.byName[r.Stored]) > 0
}
