package curator

import (
	"cmp"
	"context"
	"slices"

	"qis/catalog"
	"qis/internal/gateway"
	"qis/internal/gateway/generation"
	"qis/internal/impact"
	"qis/versioning"
	"qis/versioning/repair"
)

// Dependents grades all that is stored and reads the sources. Only admins are told of roles.
func (s *Service) Dependents(ctx context.Context) []*impact.Dependent {
	return dependentsIn(ctx, s.gateway.Generation(ctx))
}

func dependentsIn(ctx context.Context, gen *generation.Generation) []*impact.Dependent {
	all := gen.Inventory(gen.Catalog, gen.Saved(ctx)).Dependents()
	return slices.DeleteFunc(all, func(d *impact.Dependent) bool { return d.Kind == impact.RoleDependent && !isAdmin(ctx) })
}

// inventories gives those of the catalogs before and after an edit.
func (s *Service) inventories(ctx context.Context, before, after *catalog.Catalog) (was, now impact.Inventory) {
	gen := s.gateway.Current()
	saved := gen.Saved(ctx)
	return gen.Inventory(before, saved), gen.Inventory(after, saved)
}

// Queries grades each stored query against the sources as they are.
func (s *Service) Queries(ctx context.Context) []*impact.StoredQuery {
	return s.gateway.Generation(ctx).Queries
}

// Operations grades each persisted operation against the sources as they are.
func (s *Service) Operations(ctx context.Context) []impact.OperationStatus {
	return s.gateway.Generation(ctx).Operations()
}

// Views grades each view against the sources as they are.
func (s *Service) Views(ctx context.Context) []impact.ViewStatus {
	gen := s.gateway.Generation(ctx)
	c := gen.Catalog
	var statuses []impact.ViewStatus
	for _, view := range impact.Views(c) {
		statuses = append(statuses, view.ViewStatus())
	}
	for _, view := range gen.Config.Views {
		if c.View(view.Name) == nil {
			reasons := []string{"it waits for a source or table that has never been read, or does not fit one"}
			statuses = append(statuses, impact.ViewStatus{View: &view.View, Grade: repair.Broken, Reasons: reasons})
		}
	}
	slices.SortFunc(statuses, func(a, b impact.ViewStatus) int { return cmp.Compare(a.Name, b.Name) })
	return statuses
}

// Uses lists how a table or column is used.
func (s *Service) Uses(ctx context.Context, source, element string) ([]impact.DependentUse, error) {
	gen := s.gateway.Generation(ctx)
	table, column, err := versioning.Resolve(gen.Catalog, source, element)
	if err != nil {
		return nil, gateway.Mistake(err)
	}
	return impact.UsesOf(dependentsIn(ctx, gen), repair.Use{Table: table, Column: column}.ID()), nil
}
