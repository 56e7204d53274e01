package catalog

import (
	"slices"
	"strings"
)

// ConstraintKind is what a constraint demands, in the word that a write's error has.
type ConstraintKind string

// The kinds of constraint that have names.
const (
	UniqueConstraint     ConstraintKind = "UNIQUE"
	ForeignKeyConstraint ConstraintKind = "FOREIGN_KEY"
	CheckConstraint      ConstraintKind = "CHECK"
)

// Constraint is a rule that a source enforces on a table's rows.
type Constraint struct {
	Name    string         `json:"name"`
	Kind    ConstraintKind `json:"kind"`
	Columns []string       `json:"columns,omitempty"`
	// Arbiter marks a unique constraint on which an upsert can act.
	Arbiter bool `json:"arbiter,omitempty"`
}

// Equal reports whether two constraints are the same in all respects.
func (c Constraint) Equal(other Constraint) bool {
	return c.Name == other.Name && c.Kind == other.Kind && c.Arbiter == other.Arbiter && slices.Equal(c.Columns, other.Columns)
}

// UniqueName is what PostgreSQL would call a unique constraint that was given no name.
func UniqueName(table string, columns []string, primary bool) string {
	if primary {
		return table + "_pkey"
	}
	return table + "_" + strings.Join(columns, "_") + "_key"
}

// Arbiter is a unique constraint as it was published for upserts. It stands for its columns,
// so it works for as long as those are unique, whatever the source has come to call them or it.
type Arbiter struct {
	Name    string `json:"name"`
	Columns []ID   `json:"columns"`
}

// ConstraintOf finds the constraint that an arbiter stands for today. It is nil if there is none.
func (t *Table) ConstraintOf(arbiter Arbiter) *Constraint {
	var names []string
	for _, id := range arbiter.Columns {
		column := t.ColumnByID(id)
		if column == nil || !column.Bound() {
			return nil
		}
		names = append(names, column.Def.Name)
	}
	return t.Def.ArbiterOn(names)
}

// ArbiterOn finds the unique constraint of just some columns, in any order, if an upsert can act on it.
func (t *TableDef) ArbiterOn(columns []string) *Constraint {
	isOther := func(name string) bool { return !slices.Contains(columns, name) }
	for i, constraint := range t.Constraints {
		if constraint.Arbiter && len(constraint.Columns) == len(columns) && !slices.ContainsFunc(constraint.Columns, isOther) {
			return &t.Constraints[i]
		}
	}
	return nil
}

// ViewWrites says which writes a source takes through one of its own views.
type ViewWrites struct {
	Insert bool `json:"insert,omitempty"`
	Update bool `json:"update,omitempty"`
	Delete bool `json:"delete,omitempty"`
}
