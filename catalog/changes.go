package catalog

import (
	"cmp"
	"time"
)

// Change records that a column may no longer mean what it did.
type Change struct {
	At Stamp `json:"at"`
	// Proved is set where rows show another meaning. The element then acts as a dropped column does, and
	// a new element serves the source's column. Otherwise the rows showed nothing, and the element is served on.
	Proved bool `json:"proved,omitempty"`
	// Column is the source's name for the column that the element would have gone on reading.
	Column string `json:"column,omitempty"`
	// Evidence says what the rows showed, and Restoring is SQL that would give the old values, if any is known.
	// Both are for curators alone, since they may name the column Other.
	Evidence  string `json:"evidence,omitempty"`
	Restoring string `json:"restoring,omitempty"`
	Other     string `json:"other,omitempty"`
	// Sampled is when the sample was taken that shows a superseded column's old values.
	Sampled time.Time `json:"sampled,omitzero"`
	// Accepted is the version in which the column was taken as it is, or 0.
	Accepted int `json:"accepted,omitempty"`
	// Undone marks a change whose acceptance was taken back, after which only a curator accepts it again.
	Undone bool `json:"undone,omitempty"`
}

// Takeover records that a name has come to stand for another table or column, which some roles may not have seen.
type Takeover struct {
	At Stamp `json:"at"`
	// From lists the names that the new holder has had. Unknown says that it may have had others.
	From    []string `json:"from,omitempty"`
	Unknown bool     `json:"unknown,omitempty"`
	// Copy marks a table that is only a rebuild of the one whose name it took.
	Copy bool `json:"copy,omitempty"`
	// Accepted is the version in which an admin let roles read the new holder, or 0.
	Accepted int `json:"accepted,omitempty"`
}

// Open reports whether there is a takeover that no admin has accepted.
func (t *Takeover) Open() bool { return t != nil && t.Accepted == 0 }

// SourceName is the name in the source that the element stands for while the source has it.
func (c *Column) SourceName() string { return cmp.Or(c.Original, c.Name) }

// Superseded reports whether the source's column has changed meaning since the element was published.
func (c *Column) Superseded() bool { return c.Change != nil && c.Change.Proved }

// Unconfirmed reports whether the column was retyped or replaced, and neither rows nor a curator have vouched for it.
func (c *Column) Unconfirmed() bool {
	return c.Change != nil && !c.Change.Proved && c.Change.Accepted == 0
}

// Holder finds the element that serves the source's column of a name, in the meaning that it has now.
func (t *Table) Holder(name string) *Column {
	return find(t.Columns, func(c *Column) bool { return c.SourceName() == name && !c.Superseded() })
}

// FirstSeen is the version in which the table appeared, under this name or one that it was renamed from.
func (t *Table) FirstSeen() int { return cmp.Or(t.Inherited, t.Added) }

// StoodInFor reports whether an alias is the scratch name under which a table was built, before it took an older name.
// What other tables had the scratch name before is then of no account.
func (t *Table) StoodInFor(live *Table) bool {
	return t.Added > live.Added && (!t.Takeover.Open() || len(t.Takeover.From) == 0)
}

// AwaitsRename reports whether a table is an alias whose rename no curator has accepted, or that has since been renamed again.
func (s *Source) AwaitsRename(t *Table) bool {
	left := 0
	for alias := t; alias != nil && alias.Status == Renamed && alias.Left.Version >= left; alias = s.Table(alias.Via) {
		if alias.RenameAccepted == 0 && (alias == t || alias.Left.Version > t.RenameAccepted) {
			return true
		}
		left = alias.Left.Version + 1
	}
	return false
}
