package curator

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/gateway/generation"
	"qis/internal/impact"
	"qis/query"
	"qis/query/scalar"
)

// Roles lists admin, curator, the roles of qis.yaml, and those made through the API.
func (s *Service) Roles(ctx context.Context) []impact.RoleStatus {
	gen := s.gateway.Generation(ctx)
	names := []string{access.Admin, access.Curator}
	for _, role := range gen.Policies.Roles() {
		if !access.BuiltIn(role.Name) {
			names = append(names, role.Name)
		}
	}
	return gen.Inventory(gen.Catalog, impact.Saved{}).Roles(names...)
}

// RoleRevision differs after each change to a role. It is empty for nil.
func RoleRevision(role *access.Role) string {
	if role == nil {
		return ""
	}
	return catalog.RevisionOf(role)
}

// SaveRole creates a role, or replaces one that was made through the API.
// Unless revision is nil, the role must still have it.
func (s *Service) SaveRole(ctx context.Context, role access.Role, revision *string) (impact.RoleStatus, error) {
	s.gateway.CatchUp(ctx)
	role.Declared = false
	role.Tables = slices.Clone(role.Tables)
	err := s.changeRole(ctx, "save role", role.Name, revision, func(gen *generation.Generation, others []access.Role, old *access.Role) (*access.Role, error) {
		role.Rebase(old, 0)
		all := slices.Concat(others, []access.Role{role})
		if err := role.Check(all); err != nil {
			return nil, err
		}
		policies := access.New(gen.Catalog, all)
		var errs []error
		for _, m := range policies.Of(role.Name).Review().Mistakes {
			errs = append(errs, m.Err)
		}
		for _, heir := range others {
			if mistakes := policies.Of(heir.Name).Review().Mistakes; errs == nil && len(mistakes) > 0 && len(gen.Policies.Of(heir.Name).Review().Mistakes) == 0 {
				errs = append(errs, fmt.Errorf("role %s inherits from it: %w", heir.Name, mistakes[0].Err))
			}
		}
		role.Rebase(old, gen.Catalog.Version)
		role.Guarded = policies.Of(role.Name).GuardedSince(old)
		return &role, errors.Join(errs...)
	})
	if err != nil {
		return impact.RoleStatus{}, err
	}
	gen := s.gateway.Current()
	inventory := gen.Inventory(gen.Catalog, impact.Saved{})
	inventory.Policies = access.New(gen.Catalog, append([]access.Role{role}, gen.Policies.Roles()...))
	return inventory.Roles(role.Name)[0], nil
}

// DeleteRole deletes a role that was made through the API. Whoever has it is refused from then on.
func (s *Service) DeleteRole(ctx context.Context, name string, revision *string) error {
	return s.changeRole(ctx, "delete role", name, revision, func(_ *generation.Generation, others []access.Role, old *access.Role) (*access.Role, error) {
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
func (s *Service) changeRole(
	ctx context.Context, action, name string, revision *string,
	change func(gen *generation.Generation, others []access.Role, old *access.Role) (*access.Role, error),
) error {
	if s.config.Ephemeral {
		return errEphemeral
	}
	if err := errors.Join(s.gateway.Follow(ctx), s.gateway.FollowRoles(ctx)); err != nil {
		return err
	}
	gen := s.gateway.Current()
	if known := gen.Policies.Of(name); access.BuiltIn(name) {
		return gateway.Mistake(fmt.Errorf("role %s is built in", name))
	} else if known != nil && known.Role.Declared {
		return gateway.Mistake(fmt.Errorf("role %s is declared in qis.yaml, and can be changed only there", name))
	}
	others := slices.DeleteFunc(slices.Clone(gen.Policies.Roles()), func(r access.Role) bool { return r.Name == name })
	return s.gateway.UpdateRole(ctx, name, func(old *access.Role) (*access.Role, error) {
		if err := query.CheckRevision("the role "+scalar.Excerpt(name), revision, RoleRevision(old)); err != nil {
			return nil, err
		}
		role, err := change(gen, others, old)
		if err != nil {
			return nil, gateway.Mistake(fmt.Errorf("cannot %s %s: %w", action, scalar.Excerpt(name), err))
		}
		return role, nil
	})
}
