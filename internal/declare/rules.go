package declare

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/versioning"
)

// AllRoles lists the roles of a configuration, and then those of the store whose names are still free.
func AllRoles(declared, stored []access.Role) []access.Role {
	return slices.Concat(declared, slices.DeleteFunc(slices.Clone(stored), func(role access.Role) bool {
		return slices.ContainsFunc(declared, func(r access.Role) bool { return r.Name == role.Name })
	}))
}

// declareExports makes what may leave and enter the draft's sources what the configuration says. It comes before any SQL is bound.
func (d *Declaration) declareExports(draft *versioning.Draft) {
	for _, source := range d.Sources {
		access.SetExport(draft, source.Name, source.Options.Export)
		draft.SetUse(source.Name, source.Options.Writable, source.Options.ReadsClaims)
	}
}

// declareRules finds the mistakes in the exports and roles of the configuration, and records the baselines of their rules.
// What a source has since changed is no mistake, since drift never stops qis.
func (d *Declaration) declareRules(draft *versioning.Draft) error {
	c := draft.Catalog()
	roles := slices.DeleteFunc(slices.Clone(d.Roles), func(role access.Role) bool { return !role.Declared })
	policies := access.New(c, roles)
	var errs []error
	review := func(place, what string, review *access.Review) {
		for _, m := range review.Mistakes {
			if d.awaits(c, m) {
				d.Log.Warn("a "+what+" waits for a source", "error", m.Err)
			} else {
				errs = append(errs, placed(cmp.Or(m.Place, place), what, m.Err))
			}
		}
	}
	for _, source := range d.Sources {
		if export := policies.ExportReview(source.Name); export != nil {
			review(source.Options.Place, "source "+source.Name+": export", export)
		}
	}
	for _, role := range roles {
		errs = append(errs, placed(role.Place, "role "+role.Name, role.Check(roles)))
		review(role.Place, "role "+role.Name, policies.Of(role.Name).Review())
	}
	policies.RecordBaselines(draft)
	return errors.Join(errs...)
}

// awaits reports whether a mistake may be due to a source or a table that has never been readable.
func (d *Declaration) awaits(c *catalog.Catalog, m access.Mistake) bool {
	return m.Missing && slices.ContainsFunc(d.SourceNames(), func(name string) bool {
		incomplete := c.Source(name) == nil || isPartlyRead(c.Source(name))
		return incomplete && (m.Source == "" || strings.EqualFold(m.Source, name))
	})
}

// isPartlyRead reports whether a source has something that the catalog lacks.
func isPartlyRead(source *catalog.Source) bool {
	return len(source.Unreadable) > 0 || source.Service != nil && source.Service.Rejected
}
