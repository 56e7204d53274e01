package impact

import (
	"slices"

	"qis/catalog"
	"qis/versioning"
	"qis/versioning/repair"
)

// ReadersOf names the dependents that read a source, but for those that are a part of it and would go with it.
func (inv Inventory) ReadersOf(source string) (names []string) {
	for _, d := range inv.Dependents() {
		if d.Kind == RestoredDependent || d.Kind == ExportDependent && d.Name == source {
			continue
		}
		if slices.ContainsFunc(d.allUses(), func(use repair.Use) bool { return use.Source.Name == source }) {
			names = append(names, string(d.Kind)+" "+d.Name)
		}
	}
	return names
}

// UsersOfRetired names the dependents that need what a delta retires, or that would break without it.
// Only admins may be told the names of roles.
func UsersOfRetired(before, after Inventory, retired versioning.Delta, nameRoles bool) (names []string) {
	was := before.Dependents()
	broken := map[*Dependent]bool{}
	for _, c := range Compare(was, after.Dependents()) {
		broken[c.Was] = c.Fails()
	}
	for _, d := range was {
		if !broken[d] && !d.needs(retired) {
			continue
		}
		name := d.label()
		if d.Kind == RoleDependent && !nameRoles {
			name = "a role"
		}
		names = append(names, name)
	}
	return slices.Compact(names)
}

// needs reports whether a dependent stands against a retirement, even if that would not change its grade.
func (d *Dependent) needs(retired versioning.Delta) bool {
	uses := slices.DeleteFunc(slices.Clone(d.Uses), func(use repair.Use) bool { return !isRetiredBy(use, retired) })
	if len(uses) == 0 {
		return false
	}
	switch d.Kind {
	case StoredQueryDependent:
		return true
	case ViewDependent:
		// Retiring is how a dropped table or column leaves a view that picked it up by itself.
		return d.view.Definition.Tables == nil && d.view.Definition.Unpivot == ""
	case LinkDependent:
		return retired.From == "" // a link joins on columns, whatever their fields
	case RestoredDependent:
		return retired.Column != 0 // it goes with its table
	case RoleDependent, ExportDependent:
		// A column that is merely listed is not missed. A named table, or a column in a rule, decides what is hidden.
		return slices.ContainsFunc(uses, func(use repair.Use) bool { return use.Role != repair.Output })
	default:
		// Those written in GraphQL break if they name it. For a mapping, retiring is how the notice of a drop ends.
		return false
	}
}

// isRetiredBy reports whether a use is of the table, the column or the superseded field that a delta retires.
func isRetiredBy(use repair.Use, retired versioning.Delta) bool {
	switch {
	case retiresRelation(retired) || use.Table.ID != retired.Table:
		return false
	case retired.Column == 0:
		return true
	case use.Column == nil || use.Column.ID != retired.Column:
		return false
	case retired.From == "":
		return true
	}
	return slices.ContainsFunc(use.Column.Fields, func(f catalog.Field) bool { return f.Name == retired.From && f.Type == use.As })
}
