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

// brokenOperations names the persisted operations and continual queries that a curator's change would break, or make invalid as a whole.
func (g *Gateway) brokenOperations(before, after *catalog.Catalog) (names []string) {
	nouns := map[DependentKind]string{OperationDependent: "persisted operation ", ContinualDependent: "continual query "}
	at := func(c *catalog.Catalog) []dependent {
		return append(g.operationDependents(c), g.continualDependents(c)...)
	}
	for _, c := range compareDependents(at(before), at(after)) {
		if c.now.invalid && !c.was.invalid || c.impact().Breaks() {
			names = append(names, nouns[c.now.kind]+c.now.name)
		}
	}
	return names
}

// allBreakage is breakage, with what would happen to the persisted operations and continual queries.
func (g *Gateway) allBreakage(before, after *catalog.Catalog) []string {
	breaks := breakage(before, after)
	for _, name := range g.brokenOperations(before, after) {
		breaks = append(breaks, name+" would be broken")
	}
	return breaks
}
