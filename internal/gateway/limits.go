package gateway

import (
	"context"
	"errors"

	"github.com/99designs/gqlgen/graphql"

	"qis/internal/engine/access"
	"qis/internal/engine/sqltext"
	"qis/internal/limits"
	"qis/query"
)

// Limits gives those of a role.
func (g *Gateway) Limits(role string) *limits.Limits { return g.declared().Limits.Of(role) }

// limits are those of the callers who see a generation so.
func (gen *generation) limits() *limits.Limits { return gen.declared.Limits.Of(gen.policy.Role.Name) }

// roleOf is the role of a request, or "" if there is none such, since a token can claim any and the metrics are labelled by it.
func (g *Gateway) roleOf(ctx context.Context) string {
	switch caller := access.CallerOf(ctx); {
	case caller == nil:
		return access.Admin
	case g.HasRole(caller.Role):
		return caller.Role
	}
	return ""
}

// warnOfLimits cannot refuse a role that does not exist, since an admin may create it later.
func (g *Gateway) warnOfLimits(settings *limits.Settings) {
	if settings == nil {
		return
	}
	for role := range settings.Roles {
		if !g.HasRole(role) {
			g.config.Log.Warn("limits.roles names a role that does not exist", "role", role)
		}
	}
}

// limitSQL bounds the argument `sql` of every field of the static API.
func (gen *generation) limitSQL(ctx context.Context, next graphql.Resolver) (any, error) {
	text, _ := graphql.GetFieldContext(ctx).Args["sql"].(string)
	if optional, _ := graphql.GetFieldContext(ctx).Args["sql"].(*string); optional != nil {
		text = *optional
	}
	if err := gen.limits().CheckSQL(text); err != nil {
		return nil, err
	}
	return next(ctx)
}

// codeOfMistake tells SQL that is too large from any other mistake of the caller's.
func codeOfMistake(err error) query.Code {
	if unbound, ok := errors.AsType[*sqltext.Error](err); ok && unbound.TooLarge {
		return query.LimitExceeded
	}
	return query.BadUserInput
}
