package query

import (
	"qis/catalog"
	"qis/query/scalar"
)

// WriteKind is what a Write does, by its name in qis.yaml.
type WriteKind string

// The kinds of write.
const (
	Insert WriteKind = "insert"
	Update WriteKind = "update"
	Delete WriteKind = "delete"
)

// Write changes the rows of one table. Its expressions hold constants and no parameters, and their
// subqueries read only the table's source.
type Write struct {
	Kind WriteKind
	// Table has a slot for each column that the rest of the write names, and for each of its key.
	Table *Scan

	// Columns are the slots of Table that are given values, and Rows has a value for each:
	// a row for each that is inserted, and one row for an update. A delete has neither.
	Columns []Ref
	Rows    [][]Cell

	// Where chooses the rows to update or delete, as they are before the change. An insert has none.
	Where Expr
	// Check, unless it is nil, must be true of each inserted or updated row as it is after the change.
	Check Expr

	// Returning lists the slots of Table to give back: as they are after an insert or update, and before a delete.
	Returning []Ref
	// MostReturned, unless it is 0, fails a write that has more rows to give back.
	MostReturned int
}

// Cell is a value to write, of its column's type.
type Cell struct {
	Value scalar.Value
	// Default leaves the value to the source. Only an insert has it.
	Default bool
}

// Mutation is a write as it is asked for: by the ids of elements, and before any rule or repair.
type Mutation struct {
	Kind WriteKind
	// Table has the columns that Where, Check and Returning read.
	Table *Scan

	// Set lists the columns that are given values. Rows is as in Write, with nil to leave a value to the source.
	Set  []Assigned
	Rows [][]Expr

	// Where and Check may be nil.
	Where, Check Expr
	Returning    []Ref
}

// Assigned is a column that a Mutation sets, with the type in which its values are given.
type Assigned struct {
	Column catalog.ID
	Of     catalog.Type
}

// Codes of errors that only writes have.
const (
	// ConstraintViolation is a write that breaks one of the source's own rules.
	ConstraintViolation Code = "CONSTRAINT_VIOLATION"
	// OutcomeUnknown is a transaction that may or may not have been committed.
	OutcomeUnknown Code = "OUTCOME_UNKNOWN"
)
