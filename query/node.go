package query

import (
	"cmp"

	"qis/catalog"
)

// Node is a *Scan, *Values, *Filter, *Project, *Join, *Aggregate, *Window, *SetOp, *Sort or *Limit.
// Filter, Project and Limit keep the order of their input; no other node does.
type Node interface{ node() }

// Scan reads a table.
type Scan struct {
	Table   catalog.ID
	Columns []ScanColumn
	// Routine, unless it is 0, is the table of a routine that gives the rows of Table. Repair makes Def that one's.
	Routine catalog.ID
	// Args are the values of the table's inputs.
	Args []ScanArg
	// Field is set where the rows are the objects that a root field of a GraphQL service lists.
	Field *RootField
	// Unique lists the columns whose unique constraint an upsert acts on.
	Unique []catalog.ID
	// Granted marks a scan within a stored query, a view or a rule, whose reader needs no right to the table itself.
	Granted bool
	// Baseline is the catalog version at which the SQL that names the table was written. It is 0 for a client's request.
	Baseline int
	// Moved is set where the table is reached by a relation whose foreign key now refers to something else.
	Moved *catalog.Relation
	// Source and Def are set by repair: the table that the id stands for today.
	Source string
	Def    *catalog.TableDef
	// FormerName and FormerColumns are set by repair too: the names that the reader asked for and that the source
	// had given up, by a rename or a drop. A statement fails as drift once the source has one of them again.
	FormerName    *catalog.TableName
	FormerColumns []string
	// original is the scan that Rebuild has copied this one from.
	original *Scan
}

// Identity is the same for a scan and for the copies that Rebuild makes of it.
func (n *Scan) Identity() *Scan { return cmp.Or(n.original, n) }

// ScanArg gives an input a value, which reads no row.
type ScanArg struct {
	Name string
	Expr Expr
}

// ScanColumn reads a column into a slot. Before repair, the slot has the type that the reader expects;
// after it, the type of Def.
type ScanColumn struct {
	Ref
	Column catalog.ID
	Def    *catalog.ColumnDef
	// KeyLost marks a column that a query reads from groups by a key which has since stopped determining it.
	KeyLost bool
}

// Values is rows written out. One row of no columns is a SELECT without FROM.
type Values struct {
	Columns []Ref
	Rows    [][]Expr
}

// Filter keeps the rows for which Cond is true.
type Filter struct {
	Input Node
	Cond  Expr
	// Rule marks a row rule. Nothing may show that the rows which it drops were there.
	Rule bool
}

// Project adds computed columns to those of its input. They cannot read each other.
type Project struct {
	Input   Node
	Columns []Computed
}

// Computed defines a slot by an expression.
type Computed struct {
	Ref
	Expr Expr
}

// JoinKind says which unmatched rows a join keeps. A right join is a left join with its inputs swapped.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	FullJoin
)

// Join pairs the rows for which On is true.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	On          Expr
}

// Aggregate has a row for each distinct value of Keys, or one row if there are none.
// Its columns are Keys and Calls. With no calls it is DISTINCT.
type Aggregate struct {
	Input Node
	Keys  []Ref
	Calls []AggregateCall
}

// Window adds to each row the results of functions over the rows that share its Partition.
type Window struct {
	Input     Node
	Partition []Expr
	Order     []SortKey
	Frame     Frame
	Calls     []AggregateCall
}

// Frame is the rows of its partition that a function sees from one row: those from Start to End places after it.
type Frame struct {
	Start, End int64
	// Peers makes a bound of 0 take in the rows that Order ties with the row.
	Peers bool
}

// Unbounded is a Frame's distance to the end of the partition, and its negative that to the start.
const Unbounded = 1 << 40

// WholePartition is the frame of all rows.
var WholePartition = Frame{Start: -Unbounded, End: Unbounded}

// SetKind is a set operator, by its name in SQL.
type SetKind string

// The set operators.
const (
	Union     SetKind = "UNION"
	Intersect SetKind = "INTERSECT"
	Except    SetKind = "EXCEPT"
)

// SetOp combines two or more inputs, from left to right, into Columns.
type SetOp struct {
	Kind    SetKind
	All     bool
	Inputs  []SetInput
	Columns []Ref
	// Partial is set by repair on a union that may go on without an input whose source is down.
	Partial bool
}

// SetInput is one input of a SetOp, with a slot of the same type for each of the SetOp's columns.
type SetInput struct {
	Node    Node
	Columns []Ref
	// Skipped, in a merge, is a column of the SetOp that is true in every row if the union goes on without this input.
	Skipped *Ref
	// Needed marks an input that even a Partial union cannot do without.
	Needed bool
	// Expendable marks an input that stands for one column, and so is skipped when that is dropped.
	Expendable bool
}

// Sort orders rows.
type Sort struct {
	Input Node
	Keys  []SortKey
}

// SortKey is one term of an ordering.
type SortKey struct {
	Expr       Expr
	Desc       bool
	NullsFirst bool
	// CodePoint and As are as in a Call.
	CodePoint bool
	As        *Comparison
}

// Limit skips Offset rows and keeps Count. Each is nil, or an integer that reads no slot and
// is not negative; null means none. With Per, both count for each distinct value of Per, and
// the input's order is kept only among rows that share one.
type Limit struct {
	Input         Node
	Count, Offset Expr
	Per           []Expr
	// Fence marks an offset of 0 that the planner has put over a row rule. A source runs it as any other.
	Fence bool
}

func (*Scan) node()      {}
func (*Values) node()    {}
func (*Filter) node()    {}
func (*Project) node()   {}
func (*Join) node()      {}
func (*Aggregate) node() {}
func (*Window) node()    {}
func (*SetOp) node()     {}
func (*Sort) node()      {}
func (*Limit) node()     {}
