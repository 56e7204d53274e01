package sqltext

import (
	"strings"

	"qis/query"
)

// identifier is one part of a name.
type identifier struct {
	position
	text   string
	quoted bool
}

// matches ignores case unless the identifier was quoted.
func (id identifier) matches(name string) bool {
	return id.text == name || (!id.quoted && strings.EqualFold(id.text, name))
}

// path is a dotted name.
type path []identifier

func (p path) pos() position { return p[0].position }

func (p path) last() identifier { return p[len(p)-1] }

func (p path) texts() []string { return each(p, func(id identifier) string { return id.text }) }

func (p path) String() string { return dotted(p.texts()...) }

// expression is a path, which names a column, or a pointer to one of the types below.
// The parser writes BETWEEN, the negated tests and the short form of CASE in terms of the others.
type expression interface{ pos() position }

type literalKind uint8

const (
	nullLiteral literalKind = iota
	stringLiteral
	numberLiteral
	booleanLiteral
)

type literal struct {
	position
	kind literalKind
	text string
}

type placeholder struct {
	position
	name string
}

// Operators that SQL has and the query tree spells in other ways.
const (
	opIsTrue    query.Op = "IS TRUE"
	opIsFalse   query.Op = "IS FALSE"
	opIsUnknown query.Op = "IS UNKNOWN"
	opPlus      query.Op = "unary +"
)

type operation struct {
	position
	op   query.Op
	args []expression
}

type functionCall struct {
	position
	name           string
	args           []expression
	star, distinct bool
	filter         expression
}

type caseExpression struct {
	position
	conditions []expression
	// results ends with that of ELSE.
	results []expression
}

type castExpression struct {
	position
	operand expression
	to      sqlType
}

type inList struct {
	position
	operand expression
	items   []expression
}

type inSubquery struct {
	position
	operand expression
	query   *queryExpression
}

type existsSubquery struct {
	position
	query *queryExpression
}

// queryExpression is a SELECT or a set operation, with the clauses that apply to its result.
type queryExpression struct {
	position
	with []namedQuery
	// One of core and set is nil.
	core          *selectCore
	set           *setOperation
	orderBy       []orderItem
	limit, offset expression
}

type namedQuery struct {
	alias
	query *queryExpression
}

type setOperation struct {
	kind   query.SetKind
	all    bool
	inputs []*queryExpression
}

type selectCore struct {
	distinct      bool
	distinctOn    []clauseItem
	items         []selectItem
	from          tableExpression
	where, having clauseItem
	groupBy       []clauseItem
}

// clauseItem is an expression and its start; an operation's own position is that of its operator.
type clauseItem struct {
	position
	expr expression
}

// selectItem is a star where it has no expression.
type selectItem struct {
	clauseItem
	alias  string
	starOf path
}

type orderItem struct {
	clauseItem
	desc, nullsFirst bool
}

// tableExpression is a *tableName, *derivedTable or *joinedTables.
type tableExpression interface{ pos() position }

// alias renames a table, unless its name is empty, and its first columns.
type alias struct {
	name    identifier
	columns []identifier
}

type tableName struct {
	path
	alias alias
}

type derivedTable struct {
	position
	query *queryExpression
	alias alias
}

type joinedTables struct {
	position
	kind query.JoinKind
	// swapped marks a right join, whose kind is LeftJoin.
	swapped     bool
	left, right tableExpression
	on          expression
	using       []identifier
}
