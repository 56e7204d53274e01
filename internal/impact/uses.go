package impact

import (
	"cmp"
	"slices"

	"qis/catalog"
	"qis/versioning"
	"qis/versioning/repair"
)

// UseIndex finds the dependents that use a table or column, by its id.
type UseIndex map[catalog.ID][]*Dependent

// IndexUses indexes some dependents.
func IndexUses(dependents []*Dependent) UseIndex {
	index := UseIndex{}
	for _, d := range dependents {
		for _, use := range d.allUses() {
			for _, id := range elementsBehind(use) {
				users := index[id]
				if len(users) == 0 || users[len(users)-1] != d {
					index[id] = append(users, d)
				}
			}
		}
	}
	return index
}

// elementsBehind lists the tables and columns of a use. A use of an alias is also one of what it stands for.
func elementsBehind(use repair.Use) []catalog.ID {
	tables := []*catalog.Table{use.Table}
	if use.Table.Def.Name != use.Table.Name {
		if heir := use.Source.Table(use.Table.Def.Name); heir != nil {
			tables = append(tables, heir)
		}
	}
	var ids []catalog.ID
	for _, table := range tables {
		ids = append(ids, table.ID)
		for _, column := range table.Columns {
			if use.Column != nil && (column.Name == use.Column.Name || column.Name == use.Column.Def.Name) {
				ids = append(ids, column.ID)
			}
		}
	}
	return ids
}

// usersBefore lists the dependents that use an element, and were written before a delta.
func (index UseIndex) usersBefore(element catalog.ID, delta versioning.Delta) []*Dependent {
	return slices.DeleteFunc(slices.Clone(index[element]), func(d *Dependent) bool {
		if d.Baseline == 0 {
			// Its age is not known, but what was added cannot have been missed by those who use it now.
			return delta.Kind == versioning.Added
		}
		return d.Baseline >= delta.Version
	})
}

// AffectedBy lists the dependents that a delta concerns.
func (index UseIndex) AffectedBy(delta versioning.Delta) []*Dependent {
	if retiresRelation(delta) {
		return nil
	}
	return index.usersBefore(cmp.Or(delta.Column, delta.Table), delta)
}

func retiresRelation(delta versioning.Delta) bool {
	return delta.Kind == versioning.Retired && delta.Column == 0 && delta.From != ""
}

// DependentUse is one way in which a dependent uses a table or column.
type DependentUse struct {
	repair.Use
	Kind DependentKind
	Name string
}

// UsesOf lists the ways in which some dependents use a table or column.
func UsesOf(dependents []*Dependent, id catalog.ID) (uses []DependentUse) {
	listed := map[DependentUse]bool{}
	for _, d := range dependents {
		for _, use := range d.allUses() {
			found := DependentUse{use, d.Kind, d.Name}
			if !listed[found] && slices.Contains(elementsBehind(use), id) {
				listed[found] = true
				uses = append(uses, found)
			}
		}
	}
	return uses
}
