// Package sqltext turns SQL text into the typed tree of package query, with PostgreSQL's meaning.
// It resolves the names in the parsed text against a catalog, and gives every expression a type.
package sqltext

import (
	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// Error is a fault in a SQL text.
type Error = syntax.Error

// Env is what a text is bound against.
type Env struct {
	Catalog *catalog.Catalog
	// Baseline is the catalog version that the text was written at; 0 means now.
	Baseline int
	// Slots gives out every slot, so that the tree can be embedded in a larger one.
	Slots *query.Slots
	// Params declares parameters. A declared type wins over an inferred one, and a list type declares a set.
	Params map[string]catalog.ParamSpec
	// PendingViews are views that the catalog may lack, or hold out of date. To name one is an error.
	PendingViews []string
	// Given, if it is not nil, are the only tables.
	Given []Given
	// Granted marks every scan as query.Scan.Granted. Those within the stored queries that the text names always are.
	Granted bool
	// Withheld lets the text name what sources do not export.
	Withheld bool
}

// Statement is a bound SELECT.
type Statement struct {
	Root    query.Node
	Columns []Output
	// Params is what query.Param.Index indexes.
	Params []Parameter
	// Unreadable lists the tables that a view's patterns match, but that have never been captured.
	Unreadable []string
	// Ordered reports whether the outermost query has an ORDER BY.
	Ordered bool
}

// Output is a column of a statement's result.
type Output struct {
	Name    string
	Ref     query.Ref
	NonNull bool
	// Table and Column are set where the output is a plain column, also through subqueries.
	Table, Column catalog.ID
}

// Parameter is a :name in the text. For a set, Type is the type of its members.
type Parameter struct {
	Name  string
	Type  catalog.Type
	IsSet bool
	// Spec is what the query declares, completed by the stored queries that it reads.
	Spec catalog.ParamSpec
}

// Bind reads one SELECT. Every error is an *Error.
func Bind(text string, env Env) (*Statement, error) {
	return syntax.Try(func() *Statement { return newBinder(env).statement(syntax.Parse(text), env.Params) })
}

// ParamNames lists the name of each :name in a SELECT, as often as it is written. It needs no catalog,
// so it works for a text that does not bind. It is empty for one that does not parse.
func ParamNames(text string) []string {
	placeholders, _ := syntax.Try(func() []*syntax.Placeholder { return syntax.Parse(text).Placeholders })
	return each(placeholders, func(p *syntax.Placeholder) string { return p.Name })
}

// BindExpression reads an expression over the bare column names of one table, and lists the
// columns that it reads. It allows no parameters, subqueries or aggregates.
func BindExpression(text string, table *catalog.Table, env Env) (query.Expr, []query.ScanColumn, error) {
	b := newBinder(env)
	b.noSubqueries = true
	b.sourceNames = true
	scan, columns := b.scan(table)
	bound, err := syntax.Try(func() query.Expr {
		return b.typed(syntax.ParseExpr(text), &scope{columns: columns, clause: "this expression"})
	})
	return bound, scan.Columns, err
}
