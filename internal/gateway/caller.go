package gateway

import (
	"context"

	"qis/internal/access"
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

// Rights is a key that is equal for two callers only if they see the same data, and are told the same of errors.
// It changes when their role is edited, and is empty for a caller who has no rights at all.
func (g *Gateway) Rights(ctx context.Context) string {
	caller, policy, err := g.policyOf(ctx, g.current.Load())
	if err != nil {
		return ""
	}
	return policy.Key(caller)
}
