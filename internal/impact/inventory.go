package impact

import (
	"slices"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/schema"
	"qis/versioning/repair"
)

// Inventory is all that the dependents of one catalog version are worked out from.
type Inventory struct {
	Catalog  *catalog.Catalog
	Queries  []*StoredQuery
	Policies *access.Policies
	Saved    Saved
	// Schema and Operations are costly for a version that is not being served, and are called only where needed.
	Schema     func() *schema.Schema
	Operations func() []OperationStatus
}

// NewInventory examines a catalog version that is not being served. static is the schema of the curator API.
func NewInventory(static *ast.Schema, c *catalog.Catalog, roles []access.Role, saved Saved) Inventory {
	queries := ExamineAll(c)
	api := sync.OnceValue(func() *schema.Schema { return AdminSchema(static, c, queries) })
	return Inventory{
		Catalog: c, Queries: queries, Policies: access.New(c, roles), Saved: saved,
		Schema: api, Operations: func() []OperationStatus { return GradeOperations(api()) },
	}
}

// Saved is what the services that stand on the gateway keep, and a change in a source can break.
type Saved struct {
	Boards []Board
	// Mapped names the tables and columns that have concept mappings. FindMapped finds one in a catalog.
	Mapped     []string
	FindMapped func(c *catalog.Catalog, element string) (repair.Use, error)
	Continual  []Continual
}

// Board is what the gateway knows of a board.
type Board struct {
	ID, Owner string
	// Queries holds the continual queries that it shows, each with the owner that it must have, or "" for any.
	Queries map[string]string
}

// Dependents is the one list behind impact, alerts, forecasts, and the refusal to take away what is in use.
func (inv Inventory) Dependents() []*Dependent {
	granted := inv.grantable()
	continual := inv.continualDependents()
	return slices.Concat(
		granted, ruleDependents(inv.Policies, granted), continual, boardDependents(inv.Saved.Boards, continual),
		linkDependents(inv.Catalog), restoredDependents(inv.Catalog), mappingDependents(inv.Catalog, inv.Saved),
	)
}

// grantable lists the dependents that a role can be granted.
func (inv Inventory) grantable() []*Dependent {
	return slices.Concat(queryDependents(inv.Queries), Views(inv.Catalog), inv.operationDependents())
}

func queryDependents(queries []*StoredQuery) (graded []*Dependent) {
	for _, q := range queries {
		graded = append(graded, &Dependent{
			Kind: StoredQueryDependent, Name: q.Name, Grade: q.Grade, Reasons: q.Reasons,
			author: q.Author, Uses: q.Uses, Baseline: q.Baseline, text: q.SQL,
		})
	}
	return graded
}

// NeededTables lists the tables that stored queries, views, roles and exports name.
func (inv Inventory) NeededTables() map[catalog.ID]bool {
	needed := map[catalog.ID]bool{}
	for _, d := range slices.Concat(queryDependents(inv.Queries), Views(inv.Catalog), ruleDependents(inv.Policies, nil)) {
		for _, use := range d.Uses {
			needed[use.LiveTable().ID] = true
		}
	}
	return needed
}
