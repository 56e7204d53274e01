package generation

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/schema"
	"qis/internal/impact"
	"qis/internal/limits"
	"qis/query"
)

// View is a generation as the callers of one role see it, who lack the same claims.
type View struct {
	*Generation
	roleSchema
	Policy    *access.Policy
	Persisted *Registry
	// scope keeps the view's keys in the cache apart from those of others.
	scope uint32
}

// roleSchema is the API of one role. It outlasts a generation for as long as the catalog and the roles stay the same.
type roleSchema struct {
	Schema *schema.Schema
	// Static executes the role's part of the curator API.
	Static  graphql.ExecutableSchema
	granted []*impact.StoredQuery
	// callable are the persisted operations that it may call.
	callable []*catalog.Operation
}

type roleSchemas struct {
	onFirstUse[string, roleSchema]
	reuse schema.Reuse
}

type viewKey struct{ role, lacking string }

type views struct {
	onFirstUse[viewKey, *View]
	scopes atomic.Uint32
}

// onFirstUse is a map whose values are each made once, by the first who asks.
type onFirstUse[K comparable, V any] struct{ values sync.Map }

func (m *onFirstUse[K, V]) get(key K, create func() V) V {
	value, found := m.values.Load(key)
	if !found {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(create))
	}
	return value.(func() V)()
}

// PolicyFor is what the caller's role may do. Every request passes here, so one with no caller can do nothing.
func (gen *Generation) PolicyFor(ctx context.Context) (*access.Policy, *query.Error) {
	caller := access.CallerOf(ctx)
	if caller == access.Nobody {
		return nil, query.Errorf(query.Unauthenticated, "the request needs a login")
	}
	policy := gen.Policies.Of(caller.Role)
	if policy == nil {
		return nil, query.Errorf(query.Forbidden, "there is no role %q", caller.Role)
	}
	return policy, nil
}

// ViewFor is the caller's view.
func (gen *Generation) ViewFor(ctx context.Context) (*View, *query.Error) {
	policy, denied := gen.PolicyFor(ctx)
	switch {
	case denied != nil:
		return nil, denied
	case policy.Role.Name == access.Admin:
		return gen.Admin, nil
	}
	return gen.ViewOf(policy, policy.Lacking(access.CallerOf(ctx))), nil
}

// ViewOf is the view of a role, for callers who lack some claims.
func (gen *Generation) ViewOf(policy *access.Policy, lacking string) *View {
	role := policy.Role.Name
	return gen.views.get(viewKey{role, lacking}, func() *View {
		view := &View{Generation: gen, Policy: policy.For(lacking), scope: gen.views.scopes.Add(1)}
		view.roleSchema = gen.roleSchemas.get(role, func() roleSchema { return gen.schemaOf(policy) })
		view.Persisted = gen.newRegistry(view.callable, role, gen.PersistedOnly(policy))
		return view
	})
}

func (gen *Generation) schemaOf(policy *access.Policy) roleSchema {
	r := roleSchema{granted: impact.GrantedQueries(policy, gen.Queries), callable: policy.Catalog().Operations}
	r.Schema = impact.RoleSchema(gen.Declared.Static, policy, policy.Catalog(), r.granted, &gen.roleSchemas.reuse)
	r.Static = gen.Config.Static(r.Schema.Schema)
	if !access.Curates(policy.Role.Name) {
		// The errors of one that does not fit would name what the role may not see.
		r.callable = slices.DeleteFunc(slices.Clone(r.callable), func(o *catalog.Operation) bool {
			return !policy.NamesOperation(o) && impact.Validate(r.Schema, o.Text) != nil
		})
	}
	return r
}

// PersistedOnly reports whether a role may run nothing but persisted operations.
func (gen *Generation) PersistedOnly(policy *access.Policy) bool {
	if own := policy.Role.PersistedOnly; own != nil {
		return *own && !gen.Config.Ephemeral
	}
	return gen.Config.PersistedOnly && policy.Role.Name != access.Guest
}

// Curates reports whether the role is admin or curator.
func (v *View) Curates() bool { return access.Curates(v.Policy.Role.Name) }

// Limits are those of the role.
func (v *View) Limits() *limits.Limits { return v.Config.Limits.Of(v.Policy.Role.Name) }

// Query finds a stored query that the role may run, or is nil.
func (v *View) Query(name string) *impact.StoredQuery {
	if i := slices.IndexFunc(v.granted, func(q *impact.StoredQuery) bool { return q.Name == name }); i >= 0 {
		return v.granted[i]
	}
	return nil
}

// Trial is the view with a catalog that is not published, for one request that needs no GraphQL schema of it.
func (v View) Trial(c *catalog.Catalog) *View {
	if c != v.Catalog {
		v.Generation = new(*v.Generation)
		v.Catalog = c
		v.Policy = access.New(c, v.Policies.Roles()).Of(v.Policy.Role.Name)
	}
	v.Schema = &schema.Schema{Schema: v.Schema.Schema, Catalog: v.Policy.Catalog()}
	return &v
}
