package gateway

import (
	"context"
	"errors"

	"github.com/99designs/gqlgen/graphql"

	"qis/internal/access"
	"qis/internal/limits"
	"qis/internal/plan"
	"qis/internal/sqltext"
	"qis/query"
	"qis/sources"
)

// Limits gives those of a role.
func (g *Gateway) Limits(role string) *limits.Limits { return g.declared().Limits.Of(role) }

// limits are those of the callers who see a generation so.
func (gen *generation) limits() *limits.Limits { return gen.declared.Limits.Of(gen.policy.Role.Name) }

// roleOf is the role that a request claims. Whether it may have it is found later.
func roleOf(ctx context.Context) string {
	if caller := access.CallerOf(ctx); caller != nil {
		return caller.Role
	}
	return access.Admin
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

// Running is how many statements a source is running.
func (g *Gateway) Running(name string) int {
	if source := g.declared().source(name); source != nil {
		return source.gate.Running()
	}
	return 0
}

// gated compiles statements that keep to their source's limits.
type gated struct {
	plan.Compiler
	gate *limits.Gate
}

func (g gated) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	statement, err := g.Compiler.Compile(tree, columns, fingerprint)
	return &gatedStatement{statement, g.gate}, err
}

type gatedStatement struct {
	sources.Statement
	gate *limits.Gate
}

func (s *gatedStatement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	return s.gate.Run(ctx, s.Statement, args, sink)
}
