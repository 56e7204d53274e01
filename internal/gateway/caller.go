package gateway

import (
	"context"
	"slices"

	"qis/internal/engine/access"
	"qis/internal/gateway/generation"
	"qis/internal/limits"
	"qis/query"
)

// ViewFor is the current generation as the caller sees it.
func (g *Gateway) ViewFor(ctx context.Context) (*generation.View, *query.Error) {
	return g.Current().ViewFor(ctx)
}

// Policy is what the caller may do in the request's generation. One who has no rights is a guest, who reads nothing.
func (g *Gateway) Policy(ctx context.Context) *access.Policy {
	gen := g.Generation(ctx)
	if policy, denied := gen.PolicyFor(ctx); denied == nil {
		return policy
	}
	return gen.Policies.Of(access.Guest)
}

// Require refuses a caller whose role lacks any of some features.
func (g *Gateway) Require(ctx context.Context, features ...access.Feature) error {
	policy, denied := g.Current().PolicyFor(ctx)
	if denied != nil {
		return denied
	}
	for _, feature := range features {
		if !slices.Contains(policy.Features(), feature) {
			return query.Errorf(query.Forbidden, "role %s lacks the feature %s: an admin can add it to the role's features", policy.Role.Name, feature)
		}
	}
	return nil
}

// Rights is a key that is equal for two callers only if they see the same data, and are told the same of errors.
// It changes when their role is edited, and is empty for a caller who has no rights at all.
func (g *Gateway) Rights(ctx context.Context) string {
	policy, denied := g.Current().PolicyFor(ctx)
	if denied != nil {
		return ""
	}
	return policy.Key(access.CallerOf(ctx))
}

// Limits gives those of a role.
func (g *Gateway) Limits(role string) *limits.Limits { return g.Current().Config.Limits.Of(role) }
