package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/query"
	"qis/versioning"
)

// declareExports makes what may leave and enter the draft's sources what the configuration says. It comes before any SQL is bound.
func (d *declaration) declareExports(draft *versioning.Draft) {
	for _, source := range d.Sources {
		access.SetExport(draft, source.Name, source.Options.Export)
		draft.SetWritable(source.Name, source.Options.Writable)
	}
}

// declareRules finds the mistakes in the exports and roles of the configuration, and records the baselines of their rules.
// What a source has since changed is no mistake, since drift never stops qis.
func (d *declaration) declareRules(draft *versioning.Draft) error {
	c := draft.Catalog()
	roles := slices.DeleteFunc(slices.Clone(d.Roles), func(role access.Role) bool { return !role.Declared })
	policies := access.New(c, roles)
	var errs []error
	fault := func(place, what string, err error) {
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", strings.TrimPrefix(place+": "+what, ": "), err))
		}
	}
	review := func(place, what string, review *access.Review) {
		for _, m := range review.Mistakes {
			if d.awaits(c, m) {
				d.Log.Warn("a "+what+" waits for a source", "error", m.Err)
			} else {
				fault(cmp.Or(m.Place, place), what, m.Err)
			}
		}
	}
	for _, source := range d.Sources {
		if export := policies.ExportReview(source.Name); export != nil {
			review(source.Options.Place, "source "+source.Name+": export", export)
		}
	}
	for _, role := range roles {
		fault(role.Place, "role "+role.Name, role.Check(roles))
		review(role.Place, "role "+role.Name, policies.Of(role.Name).Review())
	}
	policies.RecordBaselines(draft)
	return errors.Join(errs...)
}

// awaits reports whether a mistake may be due to a source or a table that has never been readable.
func (d *declaration) awaits(c *catalog.Catalog, m access.Mistake) bool {
	return m.Missing && slices.ContainsFunc(d.sourceNames(), func(name string) bool {
		incomplete := c.Source(name) == nil || len(c.Source(name).Unreadable) > 0
		return incomplete && (m.Source == "" || strings.EqualFold(m.Source, name))
	})
}

// refuseUnlessAdmin refuses a curator's change that alters what a role sees, or what a source exports.
func (g *Gateway) refuseUnlessAdmin(ctx context.Context, before *generation, after *catalog.Catalog) error {
	caller, _, denied := g.policyOf(ctx, before)
	switch {
	case denied != nil:
		return denied
	case caller.Role == access.Admin:
		return nil
	}
	switch role, export := access.Altered(before.policies, access.New(after, before.policies.Roles())); {
	case export:
		return query.Errorf(query.Forbidden, "only an admin may make this change, since it alters what a source exports")
	case role != "":
		return query.Errorf(query.Forbidden, "only an admin may make this change, since it alters what role %s sees", role)
	}
	return nil
}

// refuseOrphans keeps a stored query or an operation that qis.yaml grants, without which qis would not start again.
func refuseOrphans(before *generation, after *catalog.Catalog) error {
	has := func(c *catalog.Catalog, name string) bool {
		return c.Query(name) != nil || slices.ContainsFunc(c.Operations, func(o *catalog.Operation) bool { return o.Name == name || o.ID == name })
	}
	for _, role := range before.declared.Roles {
		for _, name := range slices.Concat(role.Queries, role.Operations) {
			if has(before.catalog, name) && !has(after, name) {
				return query.Errorf(query.BadUserInput, "role %s is granted %s in qis.yaml: take it out there first", role.Name, name)
			}
		}
	}
	return nil
}
