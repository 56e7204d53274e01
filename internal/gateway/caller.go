package gateway

import (
	"context"

	"qis/catalog"
	"qis/internal/access"
	"qis/query"
)

// caller is who a request is from.
func (g *Gateway) caller(ctx context.Context) (*access.Caller, *query.Error) {
	switch caller := access.CallerOf(ctx); {
	case caller != nil && !g.HasRole(caller.Role):
		return nil, query.Errorf(query.Forbidden, "there is no role %q", caller.Role)
	case caller != nil:
		return caller, nil
	case g.config.RequireCaller:
		return nil, query.Errorf(query.Unauthenticated, "the request needs a login")
	}
	return access.Owner, nil
}

// HasRole reports whether callers can have a role.
func (g *Gateway) HasRole(name string) bool { return name == access.Admin || name == access.Curator }

// Rights is a key that is equal for two callers only if they see the same data.
func (g *Gateway) Rights(ctx context.Context) string {
	caller, err := g.caller(ctx)
	if err != nil {
		return ""
	}
	return caller.Role
}

// Visible is the catalog with only the tables, columns, relations and stored queries that the caller may read.
func (g *Gateway) Visible(ctx context.Context) *catalog.Catalog {
	if _, err := g.caller(ctx); err != nil {
		return &catalog.Catalog{}
	}
	return g.Catalog(ctx)
}
