package gateway

import (
	"fmt"
	"strings"

	"qis/catalog"
	"qis/internal/store"
	"qis/versioning"
)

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

// operationChange is a persisted operation as two catalog versions find it.
type operationChange struct{ was, now OperationStatus }

func (g *Gateway) compareOperations(before, after *catalog.Catalog) (changes []operationChange) {
	earlier := map[string]OperationStatus{}
	for _, status := range g.operationsAt(before) {
		earlier[status.ID] = status
	}
	for _, now := range g.operationsAt(after) {
		if was, existed := earlier[now.ID]; existed {
			changes = append(changes, operationChange{was, now})
		}
	}
	return changes
}

// brokenOperations names the persisted operations that a curator's change would break, or make invalid as a whole.
func (g *Gateway) brokenOperations(before, after *catalog.Catalog) (names []string) {
	for _, c := range g.compareOperations(before, after) {
		if c.was.valid && !c.now.valid || c.now.Grade == versioning.Broken && c.was.Grade != versioning.Broken {
			names = append(names, "persisted operation "+c.now.Label())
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

// operationAlerts tells of each persisted operation whose grade differs in the version after previous.
func (g *Gateway) operationAlerts(previous, next *catalog.Catalog) (raised []store.Alert) {
	for _, c := range g.compareOperations(previous, next) {
		if c.was.Grade == c.now.Grade {
			continue
		}
		message := fmt.Sprintf("Operation %s was %s and is now %s", c.now.Label(), c.was.Grade, c.now.Grade)
		if len(c.now.Reasons) > 0 {
			message += ": " + strings.Join(c.now.Reasons, "; ")
		}
		raised = append(raised, store.Alert{
			Kind: store.OperationStatusAlert, Operation: c.now.ID, Status: c.now.Grade, Recipient: c.now.Author, Message: strings.TrimSuffix(message, ".") + ".",
		})
	}
	return raised
}

// operationDependents lists the persisted operations for a forecast. Those that share a name are told apart by their ids.
func (g *Gateway) operationDependents(c *catalog.Catalog) (graded []dependent) {
	namesakes := map[string]int{}
	for _, operation := range c.Operations {
		namesakes[operation.Label()]++
	}
	for _, status := range g.operationsAt(c) {
		d := dependent{kind: OperationDependent, name: status.Label(), uses: status.uses, grade: status.Grade, reasons: status.Reasons}
		if namesakes[d.name] > 1 {
			d.name += " " + status.ID
		}
		graded = append(graded, d)
	}
	return graded
}
