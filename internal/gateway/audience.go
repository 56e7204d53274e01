package gateway

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/schema"
	"qis/query"
)

// face is the API as one role sees it.
type face struct {
	schema  *schema.Schema
	static  graphql.ExecutableSchema
	queries []*storedQuery
	// callable are the persisted operations that it may call.
	callable []*catalog.Operation
}

// faces holds the face of each role, for one catalog version.
type faces struct {
	onFirstUse[string, *face]
	reuse schema.Reuse
}

// audience is the callers who share plans: those of one role who lack the same claims.
type audience struct{ role, lacking string }

// onFirstUse is a map whose values are each made once, by the first who asks.
type onFirstUse[K comparable, V any] struct{ values sync.Map }

func (m *onFirstUse[K, V]) get(key K, create func() V) V {
	value, found := m.values.Load(key)
	if !found {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(create))
	}
	return value.(func() V)()
}

// audiences holds a generation as each audience sees it.
type audiences struct {
	onFirstUse[audience, *generation]
	scopes atomic.Uint32
}

// generationFor is the current generation as the caller sees it.
func (g *Gateway) generationFor(ctx context.Context) (*generation, *query.Error) {
	gen := g.current.Load()
	caller, policy, err := g.policyOf(ctx, gen)
	switch {
	case err != nil:
		return nil, err
	case caller.Role == access.Admin:
		return gen, nil
	}
	lacking := policy.Lacking(caller)
	return gen.audiences.get(audience{caller.Role, lacking}, func() *generation {
		seen, f := *gen, g.faceOf(gen, policy)
		seen.origin, seen.scope, seen.policy = gen, gen.audiences.scopes.Add(1), policy.For(lacking)
		seen.schema, seen.static, seen.queries = f.schema, f.static, f.queries
		seen.persisted = g.newRegistry(f.callable, caller.Role, g.persistedOnly(gen, policy))
		return &seen
	}), nil
}

// whole is the generation as it was published, which is how admins see it.
func (gen *generation) whole() *generation {
	if gen.origin != nil {
		return gen.origin
	}
	return gen
}

func (g *Gateway) persistedOnly(gen *generation, policy *access.Policy) bool {
	if own := policy.Role.PersistedOnly; own != nil {
		return *own && !g.config.Ephemeral
	}
	return gen.declared.PersistedOnly && policy.Role.Name != access.Guest
}

// faceOf takes a whole generation.
func (g *Gateway) faceOf(gen *generation, policy *access.Policy) *face {
	return gen.faces.get(policy.Role.Name, func() *face {
		f := &face{queries: grantedQueries(policy, gen.queries), callable: policy.Catalog().Operations}
		f.schema = g.projectFor(policy, policy.Catalog(), f.queries, &gen.faces.reuse)
		f.static = g.config.Static(g, f.schema.Schema)
		if !access.Curates(policy.Role.Name) {
			// The errors of one that does not fit would name what the role may not see.
			f.callable = slices.DeleteFunc(slices.Clone(f.callable), func(o *catalog.Operation) bool {
				return !policy.NamesOperation(o) && validate(f.schema, o.Text) != nil
			})
		}
		return f
	})
}

// project is the schema that admins would see of a whole catalog.
func (g *Gateway) project(c *catalog.Catalog, queries []*storedQuery) *schema.Schema {
	admin := access.New(c, nil).Of(access.Admin)
	return g.projectFor(admin, admin.Catalog(), queries, &schema.Reuse{})
}

// projectFor is a role's schema for its part of a catalog.
func (g *Gateway) projectFor(policy *access.Policy, part *catalog.Catalog, queries []*storedQuery, reuse *schema.Reuse) *schema.Schema {
	var signatures []*schema.Stored
	for _, stored := range queries {
		if stored.signature != nil {
			signatures = append(signatures, stored.signature)
		}
	}
	api := reuse.Build(schema.StaticFor(g.static, rankOf(policy.Role.Name)), part, signatures)
	if policy.Writes() {
		api.AddWrites(policy.Settable)
	}
	api.DropEmptyRoots()
	return api
}

func rankOf(role string) schema.Rank {
	switch role {
	case access.Admin:
		return schema.Admins
	case access.Curator:
		return schema.Curators
	case access.Guest:
		return schema.Guests
	}
	return schema.Everyone
}

// grantedQueries keeps the stored queries that a role may run, without what their deprecations say of the tables behind them.
func grantedQueries(policy *access.Policy, all []*storedQuery) (granted []*storedQuery) {
	if access.Curates(policy.Role.Name) {
		return all
	}
	for _, stored := range all {
		if !policy.HasQuery(stored.Name) {
			continue
		}
		granted = append(granted, stored)
		if stored.signature == nil {
			continue
		}
		signature := *stored.signature
		if signature.Deprecation != "" {
			signature.Deprecation = "The query is obsolete since its source changed."
		}
		signature.Columns = slices.Clone(signature.Columns)
		for i, column := range signature.Columns {
			if column.Deprecation != "" {
				signature.Columns[i].Deprecation = "The column behind it has been removed, changed or deprecated."
			}
		}
		granted[len(granted)-1] = &storedQuery{Query: stored.Query, signature: &signature, report: stored.report}
	}
	return granted
}

// trial is the generation with a catalog that is not published, for one request that needs no GraphQL schema of it.
func (gen *generation) trial(c *catalog.Catalog) *generation {
	trial := *gen
	if c != gen.catalog {
		trial.catalog, trial.policy = c, access.New(c, gen.policies.Roles()).Of(gen.policy.Role.Name)
	}
	trial.schema = &schema.Schema{Schema: gen.schema.Schema, Catalog: trial.policy.Catalog()}
	return &trial
}
