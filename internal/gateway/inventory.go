package gateway

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/schema"
	"qis/versioning/repair"
)

// Saved is what the services that stand on the gateway keep, and a change in a source can break.
type Saved struct {
	Boards []Board
	// Mapped names the tables and columns that have concept mappings. FindMapped finds one in a catalog.
	Mapped     []string
	FindMapped func(c *catalog.Catalog, element string) (repair.Use, error)

	standing []Standing
}

// Board is what the gateway knows of a board.
type Board struct {
	ID, Owner string
	// Queries holds the continual queries that it shows, each with the owner that it must have, or "" for any.
	Queries map[string]string
}

// readSaved gives as much as it could read, even with an error.
func (g *Gateway) readSaved(ctx context.Context, declared *declaration) (saved Saved, err error) {
	if declared.Saved != nil {
		saved, err = declared.Saved(ctx, g.config.Store)
	}
	if g.config.Store == nil {
		saved.standing = g.tried
		return saved, err
	}
	standing, standingErr := ListStanding(ctx, g.config.Store)
	saved.standing = standing
	return saved, errors.Join(err, standingErr)
}

// savedOrLog is readSaved for those who can do with a part.
func (g *Gateway) savedOrLog(declared *declaration) Saved {
	saved, err := g.readSaved(cmp.Or(g.life, context.Background()), declared)
	if err != nil {
		g.config.Log.Error("continual queries, boards and mappings cannot be graded", "error", err)
	}
	return saved
}

// inventoryOf takes a generation that is complete.
func inventoryOf(gen *generation, saved Saved) inventory {
	gen = gen.whole()
	return inventory{
		catalog: gen.catalog, queries: gen.queries, policies: gen.policies, saved: saved,
		schema: func() *schema.Schema { return gen.schema }, operations: gen.operations,
	}
}

// inventoryAt is the inventory of any catalog version, under the roles in force.
func (g *Gateway) inventoryAt(c *catalog.Catalog, saved Saved) inventory {
	gen := g.current.Load()
	if gen.catalog == c && gen.schema != nil {
		return inventoryOf(gen, saved)
	}
	queries := examineQueries(c)
	api := sync.OnceValue(func() *schema.Schema { return g.project(c, queries) })
	return inventory{
		catalog: c, queries: queries, policies: access.New(c, gen.policies.Roles()), saved: saved,
		schema: api, operations: func() []OperationStatus { return gradeOperations(api()) },
	}
}

// dependentsAt lists the dependents of any catalog version.
func (g *Gateway) dependentsAt(c *catalog.Catalog) []*Dependent {
	return g.inventoryAt(c, g.savedOrLog(g.declared())).dependents()
}

// dependentsSeenIn lists the dependents that the callers of a generation may know of. Only admins know the roles.
func (g *Gateway) dependentsSeenIn(gen *generation) []*Dependent {
	all := inventoryOf(gen, g.savedOrLog(gen.declared)).dependents()
	return slices.DeleteFunc(all, func(d *Dependent) bool { return d.Kind == RoleDependent && gen.policy.Role.Name != access.Admin })
}

// Dependents grades all that is stored and reads the sources.
func (g *Gateway) Dependents(ctx context.Context) []*Dependent {
	return g.dependentsSeenIn(g.generationOf(ctx))
}

// gradeDependents also counts as broken what reads a part of one source that its capture could not.
func (g *Gateway) gradeDependents(c *catalog.Catalog, source string, capture *catalog.Schema) []*Dependent {
	graded := g.dependentsAt(c)
	for _, problem := range capture.Problems {
		whole := !slices.ContainsFunc(capture.Tables, func(t *catalog.CapturedTable) bool { return t.Name == problem.Table })
		unreadable := func(use repair.Use) bool {
			return use.Source.Name == source && use.Table.Def.Name == problem.Table &&
				(whole || use.Column != nil && slices.Contains(problem.Denied, use.Column.Def.Name))
		}
		for _, d := range graded {
			if slices.ContainsFunc(d.allUses(), unreadable) {
				d.Grade = repair.Broken
				d.Reasons = slices.Concat(d.Reasons, []string{problem.Message})
			}
		}
	}
	return graded
}
