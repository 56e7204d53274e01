package impact

import (
	"errors"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/lower"
	"qis/internal/engine/schema"
)

// RoleSchema is the GraphQL schema of a role, for its part of a catalog and the stored queries that it may run.
// static is the schema of the curator API, whose directives say who may use each field.
func RoleSchema(static *ast.Schema, policy *access.Policy, part *catalog.Catalog, queries []*StoredQuery, reuse *schema.Reuse) *schema.Schema {
	var signatures []*schema.Stored
	for _, stored := range queries {
		if stored.Signature != nil {
			signatures = append(signatures, stored.Signature)
		}
	}
	api := reuse.Build(schema.StaticFor(static, rankOf(policy.Role.Name)), part, signatures)
	if policy.Writes() {
		api.AddWrites(policy.Settable)
	}
	if policy.MutatesServices() {
		api.AddServiceMutations()
	}
	api.DropEmptyRoots()
	return api
}

// AdminSchema is the schema that admins would see of a whole catalog.
func AdminSchema(static *ast.Schema, c *catalog.Catalog, queries []*StoredQuery) *schema.Schema {
	admin := access.New(c, nil).Of(access.Admin)
	return RoleSchema(static, admin, admin.Catalog(), queries, &schema.Reuse{})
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

// GrantedQueries keeps the stored queries that a role may run, without what their deprecations say of the tables behind them.
func GrantedQueries(policy *access.Policy, all []*StoredQuery) (granted []*StoredQuery) {
	if access.Curates(policy.Role.Name) {
		return all
	}
	for _, stored := range all {
		if !policy.HasQuery(stored.Name) {
			continue
		}
		granted = append(granted, stored)
		if stored.Signature == nil {
			continue
		}
		signature := *stored.Signature
		if signature.Deprecation != "" {
			signature.Deprecation = "The query is obsolete since its source changed."
		}
		signature.Columns = slices.Clone(signature.Columns)
		for i, column := range signature.Columns {
			if column.Deprecation != "" {
				signature.Columns[i].Deprecation = "The column behind it has been removed, changed or deprecated."
			}
		}
		granted[len(granted)-1] = &StoredQuery{Query: stored.Query, Signature: &signature}
	}
	return granted
}

// Validate gives the first reason why a GraphQL document does not fit a schema.
func Validate(schema *schema.Schema, text string) error {
	if _, errs := lower.Parse(schema.Schema, text); errs != nil {
		return errors.New(errs[0].Message)
	}
	return nil
}
