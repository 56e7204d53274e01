package query

import (
	"slices"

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
	// Invoke calls a routine. Its Check chooses which of the rows that this gives are returned.
	Invoke WriteKind = "call"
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
	// Edits, unless it is nil, has for each of Columns how an update applies its value.
	Edits []Edit
	// Conflict makes an insert an upsert.
	Conflict *Conflict
	// Keys are the slots of Table that later writes take values from. Only an insert has them.
	Keys []Ref
	// Where chooses the rows to update or delete, as they are before the change. Only an upsert has one among inserts.
	Where Expr
	// Check, unless it is nil, must be true of each inserted or updated row as it is after the change.
	Check Expr

	// Returning lists the slots of Table to give back: as they are after an insert or update, and before a delete.
	Returning []Ref
	// MostReturned, unless it is 0, fails a write that has more rows to give back.
	MostReturned int
}

// Conflict says what an insert does with a row that has its values in some unique Columns already.
type Conflict struct {
	Columns []Ref
	// Update lists the columns that take the values which the new row would have had. With none, the old row is left alone.
	Update []Ref
	// Visible is true of the rows that the write may touch. Any other fails it, as it would a plain insert.
	Visible Expr
}

// Earlier stands for one of the Keys of a row that an earlier write of the transaction has inserted.
type Earlier struct {
	Write int `json:"write"`
	Row   int `json:"row"`
	Key   int `json:"key"`
}

// Within reports whether some writes have the key.
func (e Earlier) Within(writes []*Write) bool {
	within := func(i, count int) bool { return 0 <= i && i < count }
	return within(e.Write, len(writes)) && within(e.Row, len(writes[e.Write].Rows)) && within(e.Key, len(writes[e.Write].Keys))
}

// EarlierValue is an Earlier among the Rows of a Mutation. It can stand nowhere else.
type EarlierValue struct {
	Earlier
	Of catalog.Type
}

// Type implements Expr.
func (v EarlierValue) Type() catalog.Type { return v.Of }

// DefOf is the column that a repaired scan reads into a slot.
func (n *Scan) DefOf(ref Ref) *catalog.ColumnDef {
	return n.Columns[slices.IndexFunc(n.Columns, func(c ScanColumn) bool { return c.Slot == ref.Slot })].Def
}

// Key lists the slots of a repaired scan that hold the table's primary key. It is nil unless it has them all.
func (n *Scan) Key() (key []Ref) {
	for _, name := range n.Def.Key {
		i := slices.IndexFunc(n.Columns, func(c ScanColumn) bool { return c.Def.Name == name })
		if i < 0 || n.Def.KeyAssumed {
			return nil
		}
		key = append(key, n.Columns[i].Ref)
	}
	return key
}

// Cell is a value to write, of its column's type.
type Cell struct {
	Value scalar.Value
	// Default leaves the value to the source.
	Default bool
	From    *Earlier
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
	Where, Check    Expr
	Returning, Keys []Ref
	// Conflict, if it is set, needs Table.Unique.
	Conflict *OnConflict
	// MostReturned, unless it is 0, is as in a Write.
	MostReturned int
}

// OnConflict is a Conflict as it is asked for.
type OnConflict struct {
	Update []catalog.ID
	// Visible, which may be nil, holds the rules of the gateway that a site has the write from.
	Visible Expr
}

// Assigned is a column that a Mutation sets, with the type in which its values are given.
type Assigned struct {
	Column catalog.ID
	// Of is the type of the column, and with an Edit says that of the values.
	Of   catalog.Type
	Edit Edit
}

// Codes of errors that only writes have.
const (
	// ConstraintViolation is a write that breaks one of the source's own rules.
	ConstraintViolation Code = "CONSTRAINT_VIOLATION"
	// OutcomeUnknown is a transaction that may or may not have been committed.
	OutcomeUnknown Code = "OUTCOME_UNKNOWN"
)
