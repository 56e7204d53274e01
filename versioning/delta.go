package versioning

import (
	"time"

	"qis/catalog"
)

// DeltaKind is the kind of a change.
type DeltaKind string

// The kinds of change. Those from Restored on are made by people, not found in a source.
const (
	Added          DeltaKind = "ADDED"
	Removed        DeltaKind = "REMOVED"
	Renamed        DeltaKind = "RENAMED"
	Replaced       DeltaKind = "REPLACED" // the name now belongs to another table or column
	Retyped        DeltaKind = "RETYPED"
	Resized        DeltaKind = "RESIZED" // the source's type changed, and the scalar did not
	Nullability    DeltaKind = "NULLABILITY"
	Key            DeltaKind = "KEY" // the primary key, or the unique constraints
	ForeignKey     DeltaKind = "FOREIGN_KEY"
	Arguments      DeltaKind = "ARGUMENTS" // the inputs of a routine or an endpoint
	Commented      DeltaKind = "COMMENTED"
	MeaningChanged DeltaKind = "MEANING_CHANGED"
	Restored       DeltaKind = "RESTORED"
	Accepted       DeltaKind = "ACCEPTED"
	Undone         DeltaKind = "UNDONE"
	Retired        DeltaKind = "RETIRED"
	Deprecated     DeltaKind = "DEPRECATED"
	Reconfigured   DeltaKind = "RECONFIGURED" // the source's prefix, which only later tables take
)

// Delta is one change to one element. A capture reports tables first, then columns, then keys.
type Delta struct {
	Version int       `json:"version"`
	At      time.Time `json:"at"`
	Source  string    `json:"source"`
	Kind    DeltaKind `json:"kind"`
	// Element is "table" or "table.column", or empty for the source. A rename is under its old name.
	Element string     `json:"element,omitempty"`
	Table   catalog.ID `json:"table,omitempty"`
	Column  catalog.ID `json:"column,omitempty"`
	// From and To are what changed, before and after. For a rename they are written like Element, or are the labels of an enum.
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	Message string `json:"message"`
	// Patch is set on the deltas that a capture found.
	Patch *Patch `json:"patch,omitempty"`
}

// Patch is a delta as data, from which the new schema can be made out of the old one.
type Patch struct {
	Table catalog.TableName `json:"table"`
	// Column is nil in a change to the table itself.
	Column *string `json:"column,omitempty"`
	// NewTable and NewColumn hold the new state, of which a delta applies only what its kind covers.
	NewTable  *catalog.CapturedTable `json:"newTable,omitempty"`
	NewColumn *catalog.ColumnDef     `json:"newColumn,omitempty"`
	// ForeignKey was added if the delta has a To, and otherwise dropped.
	ForeignKey *catalog.ForeignKey `json:"foreignKey,omitempty"`
}
