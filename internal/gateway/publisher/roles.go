package publisher

import (
	"context"

	"qis/internal/engine/access"
	"qis/internal/store"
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

// HasRole reports whether callers can have a role.
func (p *Publisher) HasRole(name string) bool { return p.Current().Policies.Of(name) != nil }

// WouldHaveRole is HasRole as it would be after a Reload that declares some roles.
func (p *Publisher) WouldHaveRole(declared []access.Role) func(name string) bool {
	gen := p.Current()
	policies := access.New(gen.Catalog, gen.RolesWith(declared))
	return func(name string) bool { return policies.Of(name) != nil }
}

// FollowRoles serves the roles that the store has now, which another replica may have changed.
func (p *Publisher) FollowRoles(ctx context.Context) error {
	if err := p.roles.Refresh(ctx); err != nil {
		return err
	}
	p.publishing.Lock()
	defer p.publishing.Unlock()
	if old := p.Current(); old.StoredRoles != p.roles.Now() {
		p.serve(p.complete(old.Successor(nil)))
	}
	return nil
}

// UpdateRole stores and serves what change makes of a role, where nil stands for none.
func (p *Publisher) UpdateRole(ctx context.Context, name string, change func(old *access.Role) (*access.Role, error)) error {
	if err := p.roles.Update(ctx, name, change); err != nil {
		return err
	}
	return p.FollowRoles(context.WithoutCancel(ctx))
}
