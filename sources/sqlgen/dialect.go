// Package sqlgen writes a query tree as one SQL statement. It owns the shape of the statement;
// a Dialect says how its database reads, compares and computes values.
package sqlgen

import (
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
)

// Declined stands in for SQL that cannot be written exactly. A Dialect may build on it like on any
// other SQL: text that holds it anywhere declines the whole tree.
const Declined = marker + "declined" + marker

// marker can be in no identifier, and values never enter the text.
const marker = "\x00"

// Dialect is what differs between databases. Each expression that it gets or gives can stand as an
// operand without further parentheses.
type Dialect interface {
	// Table names a table, and Quote a column.
	Table(def *catalog.TableDef) string
	Quote(name string) string

	// Placeholder is the nth parameter, counted from 1. It may be written more than once.
	Placeholder(n int) string
	// Typed gives a type to a placeholder, or to NULL.
	Typed(sql string, t catalog.Type) string

	// Form is a term as one use needs it.
	Form(t Term, use Use) string
	// Call applies an operator other than OpIn. Standard has those that databases agree on.
	Call(call *query.Call, args []Term) string
	// Hint is a condition that an index can serve and that holds wherever the call is true, or "".
	Hint(call *query.Call, args []Term) string
	In(test Membership) string
	// Aggregate applies an aggregate function other than count.
	Aggregate(call query.AggregateCall, arg Term) string
	SetOperator(op *query.SetOp) string

	// Nulls is the clause, if one is needed, that puts the nulls of a sort key in their place.
	Nulls(t Term, key query.SortKey) string
	// Limit is the clause for a count and an offset, of which one may be "" and either may be null.
	Limit(count, offset string) string
}

// Term is a value in a statement.
type Term struct {
	SQL  string
	Type catalog.Type
	// Stored is set where SQL is a column as its table holds it, which only Form makes exact.
	Stored *catalog.ColumnDef
	// Row is set where the statement reads that column straight from its table.
	Row Row
	// NotNull is set for a column that is declared so, and that no outer join has touched.
	NotNull bool
	// As is set on an operand of a comparison that is not one of plain text.
	As *query.Comparison
	// Given is set on a constant or parameter that is compared with a value of the row.
	Given bool
}

// Row is a table under its alias.
type Row struct {
	Table *catalog.TableDef
	Alias string
}

// Calling is a Dialect whose source has tables with inputs.
type Calling interface {
	// Called is what stands in FROM for such a table. args has the SQL of those that are given, by name.
	Called(def *catalog.TableDef, args map[string]string) string
}

// Computing is a Dialect whose source has columns that routines compute.
type Computing interface {
	Computed(column *catalog.ColumnDef, alias string) string
}

// ComparedAs names the source's own type that a use compares the term as, or is empty.
func (t Term) ComparedAs(use Use) string {
	if t.As == nil || use == Output || use == Operand || use == SortedByCodePoint {
		return ""
	}
	return t.As.ComparedAs
}

// Reading is the connector's note on a stored column, and "" for a computed value.
func (t Term) Reading() string {
	if t.Stored == nil {
		return ""
	}
	return t.Stored.Reading
}

// Use is what a statement does with a term.
type Use uint8

// The uses.
const (
	// Output is a column of the result.
	Output Use = iota
	// Operand is a value that others are computed from. It has no collation of its own.
	Operand
	// Sorted is the value under the source's collation. Conditions and tests for null use it too.
	Sorted
	// SortedByCodePoint is the value with text in code point order.
	SortedByCodePoint
	// Equated is equal only to the very same value, unless Term.As names a type with an equality of its own.
	Equated
	// Keyed is equal where a key of the column that Term.As describes would say so.
	Keyed
	// Grouped is Equated, for a value that goes on to stand for its group.
	Grouped
)

// Ordering is the use for a term that is sorted, or compared with < and >.
func Ordering(codePoint bool) Use {
	if codePoint {
		return SortedByCodePoint
	}
	return Sorted
}

// Membership is a call of OpIn.
type Membership struct {
	Keys []Term
	// Sets has a *query.Const or query.Param for each key.
	Sets []query.Expr
	// Bind makes one parameter of one or more of the sets. BindAs is for a set whose key has Term.As.
	Bind   func(sets ...query.Expr) string
	BindAs func(set query.Expr, as *query.Comparison) string
	// Filters is set where the test must be true for a row to be kept. False and null are then
	// alike, and a hint may be added.
	Filters bool
}

// QuoteIdentifier quotes a name as standard SQL does.
func QuoteIdentifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Forms is Form for each of the terms.
func Forms(d Dialect, terms []Term, use Use) []string {
	return query.Map(terms, func(term Term) string { return d.Form(term, use) })
}

// Infix puts an operator between operands.
func Infix(op query.Op, operands ...string) string {
	return "(" + strings.Join(operands, " "+string(op)+" ") + ")"
}

// shallow groups a long run of AND or OR in parentheses, since SQLite counts each operand of one as a level of nesting.
func shallow(op query.Op, operands []string) []string {
	const longest = 64
	if len(operands) <= longest {
		return operands
	}
	var groups []string
	for group := range slices.Chunk(operands, longest) {
		groups = append(groups, Infix(op, group...))
	}
	return shallow(op, groups)
}

// Function calls a function. Without a name, it makes a row.
func Function(name string, args ...string) string { return name + "(" + strings.Join(args, ", ") + ")" }

// Standard writes logic, comparisons and choices as standard SQL does, and declines all else.
func Standard(d Dialect, call *query.Call, args []Term) string {
	switch call.Op {
	case query.OpAnd, query.OpOr:
		return Infix(call.Op, shallow(call.Op, Forms(d, args, Sorted))...)
	case query.OpNot:
		return "(NOT " + d.Form(args[0], Sorted) + ")"
	case query.OpIsNull:
		return "(" + d.Form(args[0], Sorted) + " IS NULL)"
	case query.OpEq, query.OpNe, query.OpNotDistinct:
		return Infix(call.Op, Forms(d, args, Equated)...)
	case query.OpKeyEq:
		return Infix(query.OpEq, Forms(d, args, Keyed)...)
	case query.OpLt, query.OpLe, query.OpGt, query.OpGe:
		return Infix(call.Op, Forms(d, args, Ordering(call.CodePoint))...)
	case query.OpOpaque:
		return d.Form(args[0], Operand)
	case query.OpCoalesce:
		if len(args) == 1 {
			return d.Form(args[0], Operand)
		}
		return Function("coalesce", Forms(d, args, Operand)...)
	case query.OpCase:
		return caseOf(Forms(d, args, Operand))
	}
	return Declined
}

func caseOf(args []string) string {
	if len(args) == 1 {
		return args[0]
	}
	sql := "(CASE"
	for ; len(args) > 1; args = args[2:] {
		sql += " WHEN " + args[0] + " THEN " + args[1]
	}
	if len(args) == 1 {
		sql += " ELSE " + args[0]
	}
	return sql + " END)"
}

// NullsClause says outright where the nulls of a key go.
func NullsClause(key query.SortKey) string {
	if key.NullsFirst {
		return " NULLS FIRST"
	}
	return " NULLS LAST"
}
