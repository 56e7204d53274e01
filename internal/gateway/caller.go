package gateway

import (
	"context"
	"slices"

	"qis/internal/engine/access"
	"qis/query"
)

// caller is who a request is from.
func (g *Gateway) caller(ctx context.Context) (*access.Caller, *query.Error) {
	caller, _, err := g.policyOf(ctx, g.current.Load())
	return caller, err
}

// Caller is who a request is from: access.Owner, where no login is needed and none was given.
func (g *Gateway) Caller(ctx context.Context) (*access.Caller, error) {
	caller, err := g.caller(ctx)
	if err != nil {
		return nil, err
	}
	return caller, nil
}

// policyOf is the caller, and what a generation lets its role do.
func (g *Gateway) policyOf(ctx context.Context, gen *generation) (*access.Caller, *access.Policy, *query.Error) {
	caller := access.CallerOf(ctx)
	if caller == nil && g.config.RequireCaller {
		return nil, nil, query.Errorf(query.Unauthenticated, "the request needs a login")
	} else if caller == nil {
		caller = access.Owner
	}
	policy := gen.policies.Of(caller.Role)
	if policy == nil {
		return nil, nil, query.Errorf(query.Forbidden, "there is no role %q", caller.Role)
	}
	return caller, policy, nil
}

// HasRole reports whether callers can have a role.
func (g *Gateway) HasRole(name string) bool { return g.current.Load().policies.Of(name) != nil }

// Features lists those that the caller's role has or inherits.
func (g *Gateway) Features(ctx context.Context) []access.Feature {
	_, policy, err := g.policyOf(ctx, g.current.Load())
	if err != nil {
		return nil
	}
	return policy.Features()
}

// Require refuses a caller whose role lacks any of some features.
func (g *Gateway) Require(ctx context.Context, features ...access.Feature) error {
	caller, policy, err := g.policyOf(ctx, g.current.Load())
	if err != nil {
		return err
	}
	for _, feature := range features {
		if !slices.Contains(policy.Features(), feature) {
			return query.Errorf(query.Forbidden, "role %s lacks the feature %s: an admin can add it to the role's features", caller.Role, feature)
		}
	}
	return nil
}

// Rights is a key that is equal for two callers only if they see the same data, and are told the same of errors.
// It changes when their role is edited, and is empty for a caller who has no rights at all.
func (g *Gateway) Rights(ctx context.Context) string {
	caller, policy, err := g.policyOf(ctx, g.current.Load())
	if err != nil {
		return ""
	}
	return policy.Key(caller)
}
