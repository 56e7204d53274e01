package impact

import (
	"slices"
	"strings"

	"qis/versioning/repair"
)

// Unneeded keeps the removed tables and columns that can be retired with no harm to any dependent.
// without gives the inventory that would follow the retirement of some.
func (inv Inventory) Unneeded(elements []repair.Use, without func([]repair.Use) Inventory) []repair.Use {
	dependents := inv.Dependents()
	return harmless(notNeededBy(dependents, elements), func(batch []repair.Use) bool {
		return !slices.ContainsFunc(Compare(dependents, without(batch).Dependents()), Regrading.Fails)
	})
}

// notNeededBy keeps the elements that no dependent uses. One that does not bind may need any that its text mentions.
func notNeededBy(dependents []*Dependent, elements []repair.Use) []repair.Use {
	index := IndexUses(dependents)
	var unbound strings.Builder
	for _, d := range dependents {
		if len(d.Uses) == 0 {
			unbound.WriteString(strings.ToLower(d.text) + "\n")
		}
	}
	mentions := func(name string) bool { return strings.Contains(unbound.String(), strings.ToLower(name)) }
	return slices.DeleteFunc(elements, func(element repair.Use) bool {
		if len(index[element.ID()]) > 0 {
			return true
		}
		if column := element.Column; column != nil {
			return mentions(column.Name) || mentions(column.Fields[0].Name)
		}
		return mentions(element.Table.Name.Name) || mentions(element.Table.Published)
	})
}

// harmless keeps the elements that can go, by halving each batch that cannot. Uses do not show all that a
// GraphQL document needs to stay valid, such as the type of a variable.
func harmless(elements []repair.Use, canGo func([]repair.Use) bool) []repair.Use {
	if len(elements) == 0 || canGo(elements) {
		return elements
	}
	if len(elements) == 1 {
		return nil
	}
	half := len(elements) / 2
	return slices.Concat(harmless(elements[:half], canGo), harmless(elements[half:], canGo))
}
