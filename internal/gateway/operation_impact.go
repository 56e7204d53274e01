package gateway

import "qis/catalog"

// operationsAt grades the persisted operations of any catalog version.
func (g *Gateway) operationsAt(c *catalog.Catalog) []OperationStatus {
	if len(c.Operations) == 0 {
		return nil
	}
	if gen := g.current.Load(); gen != nil && gen.catalog == c && gen.operations != nil {
		return gen.operations()
	}
	return gradeOperations(g.project(c, examineQueries(c)))
}

// brokenOperations names the persisted operations that a curator's change would break, or make invalid as a whole.
func (g *Gateway) brokenOperations(before, after *catalog.Catalog) (names []string) {
	for _, c := range compareDependents(g.operationDependents(before), g.operationDependents(after)) {
		if c.now.invalid && !c.was.invalid || c.impact().Breaks() {
			names = append(names, "persisted operation "+c.now.name)
		}
	}
	return names
}

// allBreakage is breakage, with what would happen to the persisted operations.
func (g *Gateway) allBreakage(before, after *catalog.Catalog) []string {
	breaks := breakage(before, after)
	for _, name := range g.brokenOperations(before, after) {
		breaks = append(breaks, name+" would be broken")
	}
	return breaks
}
