package gateway

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"qis/internal/engine/access"
	"qis/internal/store"
	"qis/query"
	"qis/query/scalar"
	"qis/versioning/repair"
)

const roleRecords = "role"

// StoredRoles reads the roles that were made through the API.
func StoredRoles(ctx context.Context, s *store.Store) ([]access.Role, error) {
	records, err := store.RecordsOf[access.Role](s, roleRecords).List(ctx)
	roles := make([]access.Role, len(records))
	for i, record := range records {
		roles[i] = record.Value
	}
	return roles, err
}

// allRoles lists the roles of a configuration, and then those of the store whose names are still free.
func allRoles(declared, stored []access.Role) []access.Role {
	return slices.Concat(declared, slices.DeleteFunc(slices.Clone(stored), func(role access.Role) bool {
		return slices.ContainsFunc(declared, func(r access.Role) bool { return r.Name == role.Name })
	}))
}

func rolesIn(stored *store.Reflection[access.Role]) (roles []access.Role) {
	for _, name := range slices.Sorted(maps.Keys(stored.Values)) {
		roles = append(roles, *stored.Values[name])
	}
	return roles
}

// WouldHaveRole is HasRole as it would be after a Reload that declares some roles.
func (g *Gateway) WouldHaveRole(declared []access.Role) func(name string) bool {
	policies := access.New(g.current.Load().catalog, allRoles(declared, rolesIn(g.roles.Now())))
	return func(name string) bool { return policies.Of(name) != nil }
}

// followRoles serves the roles that the store has now, which another replica may have changed.
func (g *Gateway) followRoles(ctx context.Context) error {
	if err := g.roles.Refresh(ctx); err != nil {
		return err
	}
	g.publishing.Lock()
	defer g.publishing.Unlock()
	old := g.current.Load()
	if old.storedRoles == g.roles.Now() {
		return nil
	}
	fresh := old.successor(nil)
	fresh.catalog, fresh.queries = old.catalog, old.queries
	return g.swapIn(old, fresh)
}

// RoleStatus is a role with its grade, and the claims that its rules read.
type RoleStatus struct {
	access.Role
	Grade   repair.Grade
	Reasons []string
	Claims  []string
}

func roleStatus(policy *access.Policy, graded *Dependent) RoleStatus {
	return RoleStatus{Role: policy.Role, Grade: graded.Grade, Reasons: graded.Reasons, Claims: policy.Claims()}
}

// Roles lists admin, curator, the roles of qis.yaml, and those made through the API.
func (g *Gateway) Roles(ctx context.Context) []RoleStatus {
	gen := g.generationOf(ctx)
	policies, grantable := gen.policies, inventoryOf(gen, Saved{}).grantable()
	statusOf := func(name string) RoleStatus {
		return roleStatus(policies.Of(name), gradeRole(policies, name, grantable))
	}
	statuses := []RoleStatus{statusOf(access.Admin), statusOf(access.Curator)}
	for _, role := range policies.Roles() {
		if !access.BuiltIn(role.Name) {
			statuses = append(statuses, statusOf(role.Name))
		}
	}
	return statuses
}

// SaveRole creates a role, or replaces one that was made through the API.
func (g *Gateway) SaveRole(ctx context.Context, role access.Role) (RoleStatus, error) {
	g.CatchUp(ctx)
	role.Declared, role.Tables = false, slices.Clone(role.Tables)
	err := g.changeRole(ctx, "save role", role.Name, func(gen *generation, others []access.Role, old *access.Role) (*access.Role, error) {
		role.Rebase(old, 0)
		all := slices.Concat(others, []access.Role{role})
		if err := role.Check(all); err != nil {
			return nil, err
		}
		policies := access.New(gen.catalog, all)
		var errs []error
		for _, m := range policies.Of(role.Name).Review().Mistakes {
			errs = append(errs, m.Err)
		}
		for _, heir := range others {
			if mistakes := policies.Of(heir.Name).Review().Mistakes; errs == nil && len(mistakes) > 0 && len(gen.policies.Of(heir.Name).Review().Mistakes) == 0 {
				errs = append(errs, fmt.Errorf("role %s inherits from it: %w", heir.Name, mistakes[0].Err))
			}
		}
		role.Rebase(old, gen.catalog.Version)
		role.Guarded = policies.Of(role.Name).GuardedSince(old)
		return &role, errors.Join(errs...)
	})
	if err != nil {
		return RoleStatus{}, err
	}
	gen := g.current.Load()
	policies := access.New(gen.catalog, append([]access.Role{role}, gen.policies.Roles()...))
	return roleStatus(policies.Of(role.Name), gradeRole(policies, role.Name, inventoryOf(gen, Saved{}).grantable())), nil
}

// DeleteRole deletes a role that was made through the API. Whoever has it is refused from then on.
func (g *Gateway) DeleteRole(ctx context.Context, name string) error {
	return g.changeRole(ctx, "delete role", name, func(_ *generation, others []access.Role, old *access.Role) (*access.Role, error) {
		if old == nil {
			return nil, errors.New("there is no such role")
		}
		if i := slices.IndexFunc(others, func(r access.Role) bool { return slices.Contains(r.Inherits, name) }); i >= 0 {
			return nil, fmt.Errorf("role %s inherits from it", others[i].Name)
		}
		return nil, nil
	})
}

// changeRole stores what change makes of a role, where nil stands for none. Whatever it refuses is the admin's mistake.
func (g *Gateway) changeRole(
	ctx context.Context, action, name string, change func(gen *generation, others []access.Role, old *access.Role) (*access.Role, error),
) error {
	caller, denied := g.caller(ctx)
	switch {
	case denied != nil:
		return denied
	case caller.Role != access.Admin:
		return query.Errorf(query.Forbidden, "only an admin may %s", action+"s")
	case g.config.Ephemeral:
		return errEphemeral
	}
	if err := errors.Join(g.Follow(ctx), g.followRoles(ctx)); err != nil {
		return err
	}
	gen := g.current.Load()
	if known := gen.policies.Of(name); access.BuiltIn(name) {
		return mistake(fmt.Errorf("role %s is built in", name))
	} else if known != nil && known.Role.Declared {
		return mistake(fmt.Errorf("role %s is declared in qis.yaml, and can be changed only there", name))
	}
	others := slices.DeleteFunc(slices.Clone(gen.policies.Roles()), func(r access.Role) bool { return r.Name == name })
	err := g.roles.Update(ctx, name, func(old *access.Role) (*access.Role, error) {
		role, err := change(gen, others, old)
		if err != nil {
			return nil, mistake(fmt.Errorf("cannot %s %s: %w", action, scalar.Excerpt(name), err))
		}
		return role, nil
	})
	if err != nil {
		return err
	}
	return g.followRoles(context.WithoutCancel(ctx))
}
