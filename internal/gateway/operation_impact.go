package gateway

import (
	"slices"

	"qis/catalog"
)

// operationDependents tells the operations that share a name apart by their ids.
func (inv inventory) operationDependents() (graded []*Dependent) {
	if len(inv.catalog.Operations) == 0 {
		return nil
	}
	namesakes := map[string]int{}
	for _, operation := range inv.catalog.Operations {
		namesakes[operation.Label()]++
	}
	for _, o := range inv.operations() {
		d := &Dependent{
			Kind: OperationDependent, Name: o.Label(), Grade: o.Grade, Reasons: o.Reasons,
			author: o.Author, uses: o.uses, text: o.Text, invalid: !o.valid, operation: o.Operation,
		}
		if namesakes[d.Name] > 1 {
			d.Name += " " + o.ID
		}
		graded = append(graded, d)
	}
	return graded
}

// brokenOperations names the persisted operations, continual queries and boards that a curator's change would break.
func (g *Gateway) brokenOperations(before, after *catalog.Catalog) (names []string) {
	saved := g.savedOrLog(g.declared())
	at := func(c *catalog.Catalog) []*Dependent {
		inv := g.inventoryAt(c, saved)
		continual := inv.continualDependents()
		return slices.Concat(inv.operationDependents(), continual, boardDependents(saved.Boards, continual))
	}
	for _, c := range compareDependents(at(before), at(after)) {
		if c.breaks() {
			names = append(names, c.now.label())
		}
	}
	return names
}

// allBreakage is breakage, with what would happen to the persisted operations, continual queries and boards.
func (g *Gateway) allBreakage(before, after *catalog.Catalog) []string {
	breaks := breakage(before, after)
	for _, name := range g.brokenOperations(before, after) {
		breaks = append(breaks, name+" would be broken")
	}
	return breaks
}
