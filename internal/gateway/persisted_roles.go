package gateway

import (
	"context"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/query"
)

// refuseWidening keeps a curator from adding to what a role with persisted_only can call. The operations are all that such a role sees.
func (g *Gateway) refuseWidening(ctx context.Context, operation *catalog.Operation) error {
	gen := g.current.Load()
	caller, _, denied := g.policyOf(ctx, gen)
	if denied != nil {
		return denied
	}
	if caller.Role == access.Admin || operationWithID(gen.catalog, operation.ID) != nil {
		return nil
	}
	for _, role := range gen.policies.Roles() {
		policy := gen.policies.Of(role.Name)
		if access.BuiltIn(role.Name) || !g.persistedOnly(gen, policy) || !policy.HasOperation(operation) {
			continue
		}
		if validate(g.faceOf(gen, policy).schema, operation.Text) == nil {
			return query.Errorf(query.Forbidden, "only an admin may register this operation, since role %s, which has persisted_only, could then call it", role.Name)
		}
	}
	return nil
}

// hidesSchema reports whether a role is not told its schema. With persisted_only it cannot ask by introspection either.
func (gen *generation) hidesSchema() bool {
	return gen.persisted.only && !access.Curates(gen.policy.Role.Name)
}
