package gateway

import (
	"cmp"
	"slices"

	"qis/catalog"
	"qis/versioning"
)

// DependentKind is a kind of thing that a change in a source can break.
type DependentKind string

// The kinds of dependent.
const (
	StoredQueryDependent DependentKind = "query"
	ViewDependent        DependentKind = "view"
	LinkDependent        DependentKind = "link"
	OperationDependent   DependentKind = "operation"
	ContinualDependent   DependentKind = "continual query"
	RoleDependent        DependentKind = "role"
	ExportDependent      DependentKind = "export"
)

// dependent is something that reads sources, as one catalog version finds it.
type dependent struct {
	kind         DependentKind
	name, author string
	uses         []versioning.Use
	grade        versioning.Grade
	reasons      []string

	// Only a persisted operation has an id, or is invalid: it names something that the schema lacks.
	id      string
	invalid bool
}

// dependentsAt lists a catalog's stored queries, views, persisted operations, roles, exports and continual queries.
func (g *Gateway) dependentsAt(c *catalog.Catalog, queries []*storedQuery) []dependent {
	return slices.Concat(queryDependents(queries), viewDependents(c), g.operationDependents(c), g.ruleDependents(c), g.continualDependents(c))
}

func queryDependents(queries []*storedQuery) (graded []dependent) {
	for _, q := range statuses(queries) {
		graded = append(graded, dependent{kind: StoredQueryDependent, name: q.Name, author: q.Author, uses: q.Uses, grade: q.Grade, reasons: q.Reasons})
	}
	return graded
}

func viewDependents(c *catalog.Catalog) (graded []dependent) {
	for _, view := range examineViews(c) {
		graded = append(graded, dependent{kind: ViewDependent, name: view.Name, uses: view.Uses, grade: view.Grade, reasons: view.Reasons})
	}
	return graded
}

// operationDependents tells the operations that share a name apart by their ids.
func (g *Gateway) operationDependents(c *catalog.Catalog) (graded []dependent) {
	namesakes := map[string]int{}
	for _, operation := range c.Operations {
		namesakes[operation.Label()]++
	}
	for _, o := range g.operationsAt(c) {
		d := dependent{
			kind: OperationDependent, name: o.Label(), author: o.Author, uses: o.uses, grade: o.Grade, reasons: o.Reasons, id: o.ID, invalid: !o.valid,
		}
		if namesakes[d.name] > 1 {
			d.name += " " + o.ID
		}
		graded = append(graded, d)
	}
	return graded
}

// identity is the same for a dependent in every catalog version.
func (d dependent) identity() string { return string(d.kind) + " " + cmp.Or(d.id, d.name) }

// regrading is a dependent as two catalog versions find it.
type regrading struct{ was, now dependent }

func (r regrading) impact() Impact {
	return Impact{r.now.kind, r.now.name, r.was.grade, r.now.grade, r.now.reasons}
}

// compareDependents pairs the dependents that both lists have.
func compareDependents(before, after []dependent) (pairs []regrading) {
	earlier := map[string]dependent{}
	for _, was := range before {
		earlier[was.identity()] = was
	}
	for _, now := range after {
		if was, existed := earlier[now.identity()]; existed {
			pairs = append(pairs, regrading{was, now})
		}
	}
	return pairs
}
