package versioning

import (
	"cmp"
	"fmt"

	"qis/catalog"
	"qis/versioning/repair"
)

// PendingKind says why a change waits for a decision.
type PendingKind string

// The kinds of pending change.
const (
	PendingMeaning     PendingKind = "MEANING_CHANGED"
	PendingUnconfirmed PendingKind = "MEANING_UNCONFIRMED"
	PendingRename      PendingKind = "RENAMED"
	// PendingRights is a name that some role or export is denied. Package access finds those.
	PendingRights PendingKind = "REPLACED"
)

// Pending is a change that waits for a decision.
type Pending struct {
	Kind    PendingKind
	Element string
	Message string
	// ProposedSQL would restore a column's old values, if it is not nil.
	ProposedSQL *string
}

// PendingChanges lists what waits for a curator in a source, which must hold only what is exported.
func PendingChanges(source *catalog.Source) (pending []Pending) {
	if source.Service != nil {
		return pendingRestrictions(source.Service)
	}
	for _, table := range source.Tables {
		if !table.Bound() || table.Retired != 0 {
			continue
		}
		// Nobody writes by the name of a table that was built to be swapped in.
		if table.Status == catalog.Renamed && table.RenameAccepted == 0 && source.Writable && !replacedAnother(source, table) {
			message := fmt.Sprintf("Table %s was renamed to %s. Writes by the old name wait, since another table may be about to take it.", table.Name, table.Def.Name)
			pending = append(pending, Pending{Kind: PendingRename, Element: table.Name.String(), Message: message})
		}
		for _, column := range table.Columns {
			if column.Change == nil || column.Retired != 0 || column.Change.Accepted != 0 || reportedUnderHeir(source, table, column) {
				continue
			}
			element := columnElement(table.Name, column.Name)
			switch {
			case column.Unconfirmed() && column.Bound():
				pending = append(pending, Pending{Kind: PendingUnconfirmed, Element: element, Message: "Column " + element + " " + repair.Doubt(column) + "."})
			case column.Superseded() && column.Status == catalog.Removed && !rolledBack(table, column):
				inFull := stillHolds(table, column.Change)
				change := Pending{Kind: PendingMeaning, Element: element, Message: describeChange(table, column, inFull)}
				if inFull && column.Change.Restoring != "" {
					change.ProposedSQL = &column.Change.Restoring
				}
				pending = append(pending, change)
			}
		}
	}
	return pending
}

// rolledBack reports whether an element served a meaning that has since given way to the first one again.
func rolledBack(table *catalog.Table, column *catalog.Column) bool {
	first := table.Column(column.Original)
	return first != nil && first.Superseded() && first.Change.Accepted == column.Change.At.Version
}

// stillHolds reports whether the column that a change's proposal reads is exported, and is as it was at the change.
func stillHolds(table *catalog.Table, change *catalog.Change) bool {
	if change.Restoring == "" {
		return change.Other == "" || table.Holder(change.Other) != nil
	}
	read := table.Holder(cmp.Or(change.Other, change.Column))
	return read != nil && read.Bound() && arrival(&read.Element) <= change.At.Version
}

// replacedAnother reports whether an alias leads to a name that is older than its own.
func replacedAnother(source *catalog.Source, alias *catalog.Table) bool {
	heir := source.Table(alias.Def.Name)
	return heir != nil && heir.Added < alias.Added
}
