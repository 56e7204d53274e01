// Package generation is one immutable version of the API, and each role's view of it.
package generation

import (
	"maps"
	"slices"
	"sync"

	"github.com/dgraph-io/ristretto/v2"

	"qis/catalog"
	"qis/internal/declare"
	"qis/internal/engine/access"
	"qis/internal/engine/federation/rows"
	"qis/internal/engine/plan"
	"qis/internal/gateway/upstream"
	"qis/internal/impact"
	"qis/internal/limits"
	"qis/internal/store"
)

// Generation is all that requests need, as of one catalog version. Once complete, it changes only in its caches.
type Generation struct {
	Setup
	Catalog *catalog.Catalog
	// Superseded says that another replica has since published a different configuration.
	Superseded bool
	// Fingerprints holds that of each source's last capture. A source has none until this process has captured it as the catalog has it.
	Fingerprints map[string]string
	// StoredRoles are those that were made through the API.
	StoredRoles *store.Reflection[access.Role]
	Meanings    Meanings

	// Complete sets the rest.
	Queries  []*impact.StoredQuery
	Policies *access.Policies
	Planning plan.Options
	Results  *Results
	// Admin is nil only before anything is served.
	Admin *View
	// These are worked out on first use.
	Operations   func() []impact.OperationStatus
	NeededTables func() map[catalog.ID]bool

	cache       *ristretto.Cache[[]byte, any]
	roleSchemas *roleSchemas
	views       *views
	// automatic holds the texts that clients have sent with their hashes. All generations share it.
	automatic *automaticQueries
}

// First is a stored catalog before anything is served from it.
func First(setup Setup, c *catalog.Catalog, stored *store.Reflection[access.Role]) *Generation {
	gen := &Generation{Setup: setup, Catalog: c, StoredRoles: stored, automatic: newAutomaticQueries()}
	gen.Policies = access.New(c, gen.RolesWith(setup.Config.Roles))
	return gen
}

// Successor starts the next generation, with a new configuration unless that is nil. The publisher edits it, and then completes it.
func (gen *Generation) Successor(setup *Setup) *Generation {
	fresh := &Generation{
		Setup: gen.Setup, Catalog: gen.Catalog, Superseded: gen.Superseded, Fingerprints: map[string]string{},
		StoredRoles: gen.StoredRoles, Meanings: gen.Meanings, Policies: gen.Policies, automatic: gen.automatic,
	}
	if setup != nil {
		fresh.Setup = *setup
		fresh.Superseded = false
	}
	for name, fingerprint := range gen.Fingerprints {
		if fresh.Sources.Find(name) == gen.Sources.Find(name) {
			fresh.Fingerprints[name] = fingerprint
		}
	}
	return fresh
}

// Complete makes a successor ready to serve. It keeps what still holds of the generation before.
func (gen *Generation) Complete(old *Generation) {
	gen.Queries = old.Queries
	if gen.Catalog != old.Catalog || old.Admin == nil {
		gen.Queries = impact.ExamineAll(gen.Catalog)
	}
	gen.roleSchemas = old.roleSchemas
	if gen.Catalog != old.Policies.Catalog() || gen.Config != old.Config || gen.StoredRoles != old.StoredRoles {
		gen.Policies = access.New(gen.Catalog, gen.RolesWith(gen.Config.Roles))
		gen.roleSchemas = &roleSchemas{}
	}
	gen.views = &views{}
	gen.Admin = gen.ViewOf(gen.Policies.Of(access.Admin), "")
	gen.Operations = sync.OnceValue(func() []impact.OperationStatus { return impact.GradeOperations(gen.Admin.Schema) })
	gen.NeededTables = sync.OnceValue(func() map[catalog.ID]bool { return gen.Inventory(gen.Catalog, impact.Saved{}).NeededTables() })
	gen.Planning = gen.planning()
	gen.Results = newResults(gen.Catalog)
	const cacheBytes, counters = 64 << 20, 20_000
	gen.cache = newCache[[]byte, any](gen, counters, limits.Memory.CacheSize(cacheBytes, plansShare))
}

// RolesWith lists some declared roles, and then the stored ones whose names are still free.
func (gen *Generation) RolesWith(declared []access.Role) []access.Role {
	var stored []access.Role
	for _, name := range slices.Sorted(maps.Keys(gen.StoredRoles.Values)) {
		stored = append(stored, *gen.StoredRoles.Values[name])
	}
	return declare.AllRoles(declared, stored)
}

func (gen *Generation) planning() plan.Options {
	options := plan.Options{Sources: map[string]plan.Source{}, Plain: gen.Config.Plain}
	for _, source := range gen.Catalog.Sources {
		if !source.Detached && !source.HoldsViews() {
			options.Sources[source.Name] = plan.Source{Connector: upstream.Unreached{}, CodePoint: source.CodePoint}
		}
	}
	for _, source := range gen.Sources {
		planned := plan.Source{Connector: upstream.Unreached{Source: source}, CodePoint: source.Options.CodePoint}
		if fingerprint, captured := gen.Fingerprints[source.Name]; captured {
			planned.Connector = source
			planned.Fingerprint = fingerprint
			if source.Service() != nil {
				planned.Connector = rows.Compiler{}
			}
		}
		options.Sources[source.Name] = planned
	}
	return options
}
