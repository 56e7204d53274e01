// Package syntax parses SQL text into a tree, and knows nothing of a catalog or of types.
// The parser panics with an *Error at the first fault, so call it within Catch.
package syntax

import (
	"strings"

	"qis/query"
)

// Identifier is one part of a name.
type Identifier struct {
	Position
	Text   string
	Quoted bool
}

// Matches ignores case unless the identifier was quoted.
func (id Identifier) Matches(name string) bool {
	return id.Text == name || (!id.Quoted && strings.EqualFold(id.Text, name))
}

// Path is a dotted name.
type Path []Identifier

// Pos is where the first part starts.
func (p Path) Pos() Position { return p[0].Position }

// Last is the name without its qualifiers.
func (p Path) Last() Identifier { return p[len(p)-1] }

// Texts lists the parts without their quotes.
func (p Path) Texts() []string {
	texts := make([]string, len(p))
	for i, id := range p {
		texts[i] = id.Text
	}
	return texts
}

func (p Path) String() string { return Spell(p.Texts()...) }

// Expr is a Path, which names a column, or a pointer to one of the types below.
// The parser writes BETWEEN, the negated tests and the short form of CASE in terms of the others.
type Expr interface{ Pos() Position }

// LiteralKind says how a literal was written.
type LiteralKind uint8

// The kinds of literal.
const (
	NullLiteral LiteralKind = iota
	StringLiteral
	NumberLiteral
	BooleanLiteral
)

// Literal is a constant. Its Text has no quotes.
type Literal struct {
	Position
	Kind LiteralKind
	Text string
}

// Placeholder is a :name.
type Placeholder struct {
	Position
	Name string
}

// Operators that SQL has and the query tree spells in other ways.
const (
	OpIsTrue      query.Op = "IS TRUE"
	OpIsFalse     query.Op = "IS FALSE"
	OpIsUnknown   query.Op = "IS UNKNOWN"
	OpPlus        query.Op = "unary +"
	OpContainedIn query.Op = "<@"
	OpMemberText  query.Op = "->>"
	OpPathText    query.Op = "#>>"
	OpSubscript   query.Op = "subscript"
)

// Operation is an operator with its operands.
type Operation struct {
	Position
	Op   query.Op
	Args []Expr
}

// Call is a call of a function or an aggregate. Its Name is in lower case.
type Call struct {
	Position
	Name           string
	Args           []Expr
	Star, Distinct bool
	Order          []OrderItem
	Filter         Expr
	Over           *Window
}

// Case is CASE WHEN ... THEN ... END.
type Case struct {
	Position
	Conditions []Expr
	// Results ends with that of ELSE.
	Results []Expr
}

// Cast is CAST(x AS type), x::type or a typed literal.
type Cast struct {
	Position
	Operand Expr
	To      Type
}

// InList is x IN (a, b).
type InList struct {
	Position
	Operand Expr
	Items   []Expr
}

// Array is ARRAY[a, b].
type Array struct {
	Position
	Items []Expr
}

// InArray is x = ANY (list).
type InArray struct {
	Position
	Operand, List Expr
}

// Subquery is a SELECT that stands for a value.
type Subquery struct {
	Position
	Query *Query
}

// InSubquery is x IN (SELECT ...), or the same with another comparison than = and ANY.
type InSubquery struct {
	Position
	Op      query.Op
	Operand Expr
	Query   *Query
}

// Exists is EXISTS (SELECT ...).
type Exists struct {
	Position
	Query *Query
}

// Query is a SELECT or a set operation, with the clauses that apply to its result.
type Query struct {
	Position
	With []NamedQuery
	// One of Core and Set is nil.
	Core          *Select
	Set           *SetOperation
	OrderBy       []OrderItem
	Limit, Offset Expr
}

// NamedQuery is one item of WITH.
type NamedQuery struct {
	Alias
	Query *Query
}

// SetOperation is a run of one of UNION, INTERSECT and EXCEPT.
type SetOperation struct {
	Kind   query.SetKind
	All    bool
	Inputs []*Query
}

// Select is a SELECT up to and including WINDOW.
type Select struct {
	Distinct      bool
	DistinctOn    []ClauseItem
	Items         []SelectItem
	From          TableExpr
	Where, Having ClauseItem
	GroupBy       []ClauseItem
	Windows       []*Window
}

// ClauseItem is an expression and its start; an operation's own position is that of its operator.
type ClauseItem struct {
	Position
	Expr Expr
}

// SelectItem is a star where it has no expression.
type SelectItem struct {
	ClauseItem
	Alias  string
	StarOf Path
}

// OrderItem is one key of ORDER BY.
type OrderItem struct {
	ClauseItem
	Desc, NullsFirst bool
}

// TableExpr is a *TableName, *DerivedTable or *Join.
type TableExpr interface{ Pos() Position }

// Alias renames a table, unless its name is empty, and its first columns.
type Alias struct {
	Name    Identifier
	Columns []Identifier
}

// TableName is a table that FROM names.
type TableName struct {
	Path
	// Args is nil where no parentheses follow the name.
	Args  []Argument
	Alias Alias
}

// Argument is one of a routine's. Its Name has no text if it is given by its place.
type Argument struct {
	Name  Identifier
	Value Expr
}

// DerivedTable is a subquery in FROM.
type DerivedTable struct {
	Position
	Query *Query
	Alias Alias
}

// Join is a JOIN, or a comma in FROM.
type Join struct {
	Position
	Kind query.JoinKind
	// Swapped marks a right join, whose kind is LeftJoin.
	Swapped     bool
	Left, Right TableExpr
	On          Expr
	Using       []Identifier
}

// TimeZoneOperator is AT TIME ZONE among the functions. It is no word, so it takes no name from those of qis.yaml.
const TimeZoneOperator = "@zone"
