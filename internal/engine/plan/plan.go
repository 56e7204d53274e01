// Package plan decides what each source is asked and what the gateway does itself.
// A Plan is data: it holds no values of a request, and serves any number of them.
package plan

import (
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// Plan is how to answer one operation.
type Plan struct {
	Root *Object
	// Slots and Args are how many of each a run needs. The request's own arguments come first.
	Slots, Args int
	// Bundle, if it is set, is tried before the fetches run apart.
	Bundle *Bundle
}

// Object mirrors query.Object.
type Object struct {
	Fields []Field
	// Present, if set, is a slot that is null where the object is: its table was joined to its parent's.
	Present *query.Ref
}

// Field mirrors query.Field. Its Value is a slot, a constant or a parameter.
type Field struct {
	Name            string
	NonNull         bool
	Value           query.Expr
	OrElse          scalar.Value
	Source, Element string
	Page            query.PagePart
	Object          *Object
	Nest            *Nest
	Err             *query.Error
}

// Nest mirrors query.Nest.
type Nest struct {
	Rows Op
	// Columns are the slots of Rows that Object and the nests inside it read.
	Columns               []query.Ref
	ParentKeys, ChildKeys []query.Expr
	// Sets are the arguments through which Rows takes the distinct ParentKeys.
	Sets []int
	// Order, whose keys are among Columns, is what the gateway sorts each parent's rows by.
	Order    []query.SortKey
	Shape    query.Shape
	Size     query.Expr
	Backward bool
	Object   *Object
	Total    *Nest
}

// Op produces rows by filling slots. It is a *Fetch, *Local, *Join, *Keys, *Index, *Matches, *Dependent, *Choose, *Check or Sequence.
// No Op starts a statement while it is reading another, so a request cannot starve itself of connections.
type Op interface{ op() }

// Fetch runs a statement at a source.
type Fetch struct {
	Source    string
	Statement sources.Statement
	Columns   []query.Ref
	// Elements names, for notices, the source column behind each of Columns.
	Elements []string
	// Computed are arguments of the statement that the gateway works out first.
	Computed []ComputedArg
	// Screened says that the next step is a filter with a row rule in it.
	Screened bool
	// Deferred lists the slots whose unreadable cells OpUnreadable looks after.
	Deferred []query.Slot
	// Muted lists the elements that a row rule reads. A source's own notice about one could be due to a hidden row.
	Muted []string
}

// ComputedArg defines an argument by an expression that reads no slot.
type ComputedArg struct {
	query.Param
	Expr query.Expr
}

// Local runs one node, other than a scan or a join, in the gateway, over the rows of Inputs.
type Local struct {
	Node   query.Node
	Inputs []Op
	// Columns are the slots that later steps read.
	Columns []query.Ref
	// Ranks, for an aggregate, has what to compare in place of a key, or of the argument of a min or max, by its slot.
	Ranks map[query.Slot]query.Expr
}

// Join holds the rows of Build in a hash table, and streams those of Probe past it.
type Join struct {
	Build, Probe               Op
	BuildColumns, ProbeColumns []query.Ref
	BuildKeys, ProbeKeys       []query.Expr
	// Sets are the arguments through which Probe takes the distinct BuildKeys, if it does.
	Sets []int
	// Residual is what else a pair must satisfy.
	Residual query.Expr
	// KeepBuild and KeepProbe keep the rows of that side that match nothing.
	KeepBuild, KeepProbe bool
}

// Keys gives no rows. It puts the distinct values of Keys in the arguments Sets.
// With no keys, it sets the one argument to whether From has a row.
type Keys struct {
	From Op
	Keys []query.Expr
	Sets []int
}

// Index gives no rows. It holds the rows of From so that later steps can evaluate Subquery:
// that is true where a row has Keys equal to OuterKeys and satisfies Residual.
type Index struct {
	Subquery        *query.Exists
	From            Op
	Columns         []query.Ref
	Keys, OuterKeys []query.Expr
	Residual        query.Expr
}

// Matches gives the rows of an earlier Index that match the enclosing row.
type Matches struct{ Subquery *query.Exists }

// Dependent gives no rows. It lets later steps evaluate a Subquery that no one Index answers, as one
// that groups or limits the matches of each enclosing row. That is true where Rows, run anew, has a row,
// or is the value in that row.
type Dependent struct {
	Subquery *query.Exists
	Rows     Op
}

// Choose runs one of several equivalent plans: the one that starts from the fewest rows.
// It asks the sources, since no statistic knows what a filter's arguments will select.
type Choose struct {
	// Options are in order of preference, for where the counts do not tell.
	Options []Option
	// Cap is the argument that holds the number at which counting stops.
	Cap int
	// Costly says that each option with no Size starts by reading all the pages of a service.
	Costly bool
}

// Option is one plan of a Choose. Size, if it is not nil, gives one row with its first input's Count.
type Option struct {
	Size  Op
	Count query.Ref
	Then  Op
	// Whole, if it is not nil, does what Then does without passing keys. It suits large inputs of
	// like size, where looking up each key would cost a source more than reading the whole table.
	Whole Op
}

// Check gives no rows. It reads Rows as far as the first, for the notices and errors that this gives.
type Check struct {
	Rows Op
	// Optional lets the run go on, with a notice, if a source is down.
	Optional bool
}

// Sequence runs its steps in turn, and gives the rows of them all.
type Sequence []Op

func (*Fetch) op()     {}
func (*Local) op()     {}
func (*Join) op()      {}
func (*Keys) op()      {}
func (*Index) op()     {}
func (*Matches) op()   {}
func (*Dependent) op() {}
func (*Choose) op()    {}
func (*Check) op()     {}
func (Sequence) op()   {}
