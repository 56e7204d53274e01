package wire

import (
	"encoding/json"

	"qis/catalog"
	"qis/query"
)

// Query asks for rows. Its Tree is the same for every run of a statement, so that the site can keep its plan.
type Query struct {
	Tree json.RawMessage `json:"tree"`
	Args []Arg           `json:"args,omitempty"`
}

// Trees asks for a moment, at which any of them can then be run by naming it in the parameter moment.
type Trees struct {
	Trees []json.RawMessage `json:"trees"`
}

// Moment is the answer to Trees. Its ID is empty where the site needs none to answer them alike.
type Moment struct {
	ID string `json:"id"`
}

// Tree is a query tree, with the slots to return.
type Tree struct {
	Root    Node         `json:"root"`
	Columns []query.Slot `json:"columns"`
	Params  []Param      `json:"params,omitempty"`
}

// Param is the type of an argument, or of its members if it is a set.
type Param struct {
	Type  catalog.Type `json:"type"`
	IsSet bool         `json:"isSet,omitempty"`
}

// Arg is a value in canonical text, a set of them, or with neither null or the empty set.
type Arg struct {
	Value *string  `json:"value,omitempty"`
	Set   []string `json:"set,omitempty"`
}

// Node is a query.Node. Its Kind says which of the other fields it has.
type Node struct {
	Kind   string            `json:"kind"`
	Inputs []Node            `json:"inputs,omitempty"`
	Table  catalog.TableName `json:"table,omitzero"`
	// FormerName and FormerColumns are those of a query.Scan.
	FormerName    *catalog.TableName `json:"formerName,omitempty"`
	FormerColumns []string           `json:"formerColumns,omitempty"`
	// Args are those of a table with inputs.
	Args []ScanArg `json:"args,omitempty"`
	// Slots are those that the node defines.
	Slots []Slot   `json:"slots,omitempty"`
	Rows  [][]Expr `json:"rows,omitempty"`
	Cond  *Expr    `json:"cond,omitempty"`
	// Keys are what an aggregate groups by, and Takes what a set operation takes of each input.
	Keys   []query.Slot   `json:"keys,omitempty"`
	Takes  [][]query.Slot `json:"takes,omitempty"`
	All    bool           `json:"all,omitempty"`
	Order  []SortKey      `json:"order,omitempty"`
	Count  *Expr          `json:"count,omitempty"`
	Offset *Expr          `json:"offset,omitempty"`
	Per    []Expr         `json:"per,omitempty"`
}

// ScanArg is a query.ScanArg.
type ScanArg struct {
	Name  string `json:"name"`
	Value Expr   `json:"value"`
}

// The kinds of node, besides those in joinKinds and setKinds.
const (
	scanKind      = "scan"
	valuesKind    = "values"
	filterKind    = "filter"
	projectKind   = "project"
	aggregateKind = "aggregate"
	sortKind      = "sort"
	limitKind     = "limit"
)

var (
	joinKinds = map[string]query.JoinKind{"join": query.InnerJoin, "left join": query.LeftJoin, "full join": query.FullJoin}
	setKinds  = map[string]query.SetKind{"union": query.Union, "intersect": query.Intersect, "except": query.Except}
)

// Slot defines a slot: by a Column of a scan, an Expr of a projection, or a Func of an aggregate over its Expr.
type Slot struct {
	Slot   query.Slot   `json:"slot"`
	Type   catalog.Type `json:"type"`
	Column string       `json:"column,omitempty"`
	// NotNull says that the tree counts on the column having no nulls.
	NotNull bool `json:"notNull,omitempty"`
	// Enum is the EnumDigest of the labels that the tree counts on.
	Enum      catalog.Enum        `json:"enum,omitempty"`
	Func      query.AggregateFunc `json:"func,omitempty"`
	Expr      *Expr               `json:"expr,omitempty"`
	Distinct  bool                `json:"distinct,omitempty"`
	CodePoint bool                `json:"codePoint,omitempty"`
}

// SortKey is a query.SortKey.
type SortKey struct {
	Expr       Expr `json:"expr"`
	Desc       bool `json:"desc,omitempty"`
	NullsFirst bool `json:"nullsFirst,omitempty"`
	CodePoint  bool `json:"codePoint,omitempty"`
}

// Expr is a Slot, a Param, an Exists, a call of an Op, or else a constant.
type Expr struct {
	Slot      *query.Slot  `json:"slot,omitempty"`
	Param     *int         `json:"param,omitempty"`
	Exists    *Node        `json:"exists,omitempty"`
	Op        query.Op     `json:"op,omitempty"`
	Args      []Expr       `json:"args,omitempty"`
	CodePoint bool         `json:"codePoint,omitempty"`
	Type      catalog.Type `json:"type,omitzero"`
	IsSet     bool         `json:"isSet,omitempty"`
	Arg
}
