package generation

import (
	"context"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/internal/impact"
)

// ReadSaved gives as much of what services keep as it could read, even with an error.
func (gen *Generation) ReadSaved(ctx context.Context) (impact.Saved, error) {
	if gen.Config.Saved == nil {
		return impact.Saved{}, nil
	}
	return gen.Config.Saved(ctx, gen.Config.Store)
}

// Saved is ReadSaved for those who can do with a part.
func (gen *Generation) Saved(ctx context.Context) impact.Saved {
	saved, err := gen.ReadSaved(ctx)
	if err != nil {
		gen.Config.Log.Error("continual queries, boards and mappings cannot be graded", "error", err)
	}
	return saved
}

// Inventory is that of any catalog version, under the generation's roles.
func (gen *Generation) Inventory(c *catalog.Catalog, saved impact.Saved) impact.Inventory {
	if c != gen.Catalog || gen.Admin == nil {
		return impact.NewInventory(gen.Declared.Static, c, gen.Policies.Roles(), saved)
	}
	return impact.Inventory{
		Catalog: c, Queries: gen.Queries, Policies: gen.Policies, Saved: saved,
		Schema: func() *schema.Schema { return gen.Admin.Schema }, Operations: gen.Operations,
	}
}
