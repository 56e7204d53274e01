package gateway

import (
	"fmt"
	"slices"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/schema"
	"qis/versioning/repair"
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
	RestoredDependent    DependentKind = "restored column"
	BoardDependent       DependentKind = "board"
	MappingDependent     DependentKind = "mapping"
)

// Dependent is something stored that reads sources, as one catalog version finds it.
type Dependent struct {
	Kind    DependentKind
	Name    string
	Grade   repair.Grade
	Reasons []string

	author string
	// uses are its own. indirect are those of the queries, views and operations that a role is granted or a board shows.
	uses, indirect []repair.Use
	// waits are what a role or an export is denied until an admin accepts.
	waits []access.Wait
	// baseline is the catalog version that a stored query or a view was written against.
	baseline int
	// text is its SQL or GraphQL, which is all that is known of what it needs while it does not bind.
	text string
	// invalid says that it names something that the schema lacks, and so cannot run at all.
	invalid bool
	// unknownName says that a role or a mapping names something that the catalog has never had.
	unknownName bool

	// view and operation are set for their kinds.
	view      *catalog.Table
	operation *catalog.Operation
}

func (d *Dependent) allUses() []repair.Use { return slices.Concat(d.uses, d.indirect) }

// identity is the same for a dependent in every catalog version.
func (d *Dependent) identity() string {
	if d.operation != nil {
		return string(d.Kind) + " " + d.operation.ID
	}
	return string(d.Kind) + " " + d.Name
}

// restOn makes a dependent no better than another that it reads through. A repair there is no concern of its own.
func (d *Dependent) restOn(other *Dependent) {
	d.indirect = append(d.indirect, other.uses...)
	if other.Grade != repair.Partial && other.Grade != repair.Broken {
		return
	}
	if d.Grade != repair.Broken {
		d.Grade = other.Grade
	}
	reason := fmt.Sprintf("%s %s is %s", other.Kind, other.Name, other.Grade)
	d.Reasons = append(slices.Clip(d.Reasons), reason)
}

// inventory is all that the dependents of one catalog version are worked out from. Its methods do no I/O.
type inventory struct {
	catalog  *catalog.Catalog
	queries  []*storedQuery
	policies *access.Policies
	saved    Saved
	// schema and operations are costly for a version that is not being served, and are called only where needed.
	schema     func() *schema.Schema
	operations func() []OperationStatus
}

// dependents is the one list behind impact, alerts, forecasts, and the refusal to take away what is in use.
func (inv inventory) dependents() []*Dependent {
	granted := inv.grantable()
	continual := inv.continualDependents()
	return slices.Concat(
		granted, ruleDependents(inv.policies, granted), continual, boardDependents(inv.saved.Boards, continual),
		linkDependents(inv.catalog), restoredDependents(inv.catalog), mappingDependents(inv.catalog, inv.saved),
	)
}

// grantable lists the dependents that a role can be granted.
func (inv inventory) grantable() []*Dependent {
	return slices.Concat(queryDependents(inv.queries), viewDependents(inv.catalog), inv.operationDependents())
}

func queryDependents(queries []*storedQuery) (graded []*Dependent) {
	for _, q := range statuses(queries) {
		graded = append(graded, &Dependent{
			Kind: StoredQueryDependent, Name: q.Name, Grade: q.Grade, Reasons: q.Reasons,
			author: q.Author, uses: q.Uses, baseline: q.Baseline, text: q.SQL,
		})
	}
	return graded
}

// regrading is a dependent as two catalog versions find it.
type regrading struct{ was, now *Dependent }

func (r regrading) impact() Impact {
	return Impact{Kind: r.now.Kind, Name: r.now.Name, Before: r.was.Grade, After: r.now.Grade, Reasons: r.now.Reasons}
}

// breaks also holds for a dependent that was broken in part, and now cannot run at all.
func (r regrading) breaks() bool { return r.now.invalid && !r.was.invalid || r.impact().Breaks() }

// compareDependents pairs the dependents that both lists have.
func compareDependents(before, after []*Dependent) (pairs []regrading) {
	earlier := map[string]*Dependent{}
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
