// Package impact works out what depends on each table and column, and how it fares in a catalog version. It does no I/O.
package impact

import (
	"fmt"
	"slices"

	"qis/catalog"
	"qis/internal/engine/access"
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
	// Uses are its own. indirect are those of the queries, views and operations that a role is granted or a board shows.
	Uses, indirect []repair.Use
	// Waits are what a role or an export is denied until an admin accepts.
	Waits []access.Wait
	// Baseline is the catalog version that a stored query or a view was written against.
	Baseline int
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

func (d *Dependent) allUses() []repair.Use { return slices.Concat(d.Uses, d.indirect) }

// Sources names those that it reads, also through others, in order.
func (d *Dependent) Sources() []string {
	var names []string
	for _, use := range d.allUses() {
		if !use.Source.HoldsViews() && !slices.Contains(names, use.Source.Name) {
			names = append(names, use.Source.Name)
		}
	}
	slices.Sort(names)
	return names
}

// identity is the same for a dependent in every catalog version.
func (d *Dependent) identity() string {
	if d.operation != nil {
		return string(d.Kind) + " " + d.operation.ID
	}
	return string(d.Kind) + " " + d.Name
}

// restOn makes a dependent no better than another that it reads through. A repair there is no concern of its own.
func (d *Dependent) restOn(other *Dependent) {
	d.indirect = append(d.indirect, other.Uses...)
	if other.Grade != repair.Partial && other.Grade != repair.Broken {
		return
	}
	if d.Grade != repair.Broken {
		d.Grade = other.Grade
	}
	reason := fmt.Sprintf("%s %s is %s", other.Kind, other.Name, other.Grade)
	d.Reasons = append(slices.Clip(d.Reasons), reason)
}

// label names a dependent in a refusal.
func (d *Dependent) label() string {
	switch d.Kind {
	case StoredQueryDependent:
		return "stored query " + d.Name
	case OperationDependent:
		return "persisted operation " + d.Name
	case RestoredDependent:
		return "the expression that restores " + d.Name
	case ExportDependent:
		return "the export of source " + d.Name
	case MappingDependent:
		return "the mapping of " + d.Name
	default:
		return string(d.Kind) + " " + d.Name
	}
}
