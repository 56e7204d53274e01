package site

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/lower"
	"qis/query"
)

// sentOrder completes the orders in another gateway's tree, where the source's own may follow a column that the sender cannot see.
type sentOrder struct {
	visible *catalog.Catalog
	slots   *query.Slots
}

// settle fixes the order of a tree's rows, and so too which rows each of its limits keeps.
func (o sentOrder) settle(tree query.Node) query.Node {
	hidden := false
	query.Walk(tree, func(n query.Node) {
		if scan, ok := n.(*query.Scan); ok {
			_, table := o.visible.Table(scan.Table)
			hidden = hidden || table.ColumnsHidden
		}
	})
	if !hidden {
		return tree
	}
	return o.ordered(o.limits(tree))
}

func (o sentOrder) limits(n query.Node) query.Node {
	n = query.Rebuild(n, func(input query.Node) query.Node {
		if _, limit := input.(*query.Limit); limit && countsRows(n) {
			return query.Rebuild(input, o.limits, o.subqueries) // it is all one which rows are counted
		}
		return o.limits(input)
	}, o.subqueries)
	if _, limit := n.(*query.Limit); limit {
		return query.Rebuild(n, o.ordered, query.Keep)
	}
	return n
}

func countsRows(n query.Node) bool {
	aggregate, ok := n.(*query.Aggregate)
	return ok && len(query.Exprs(aggregate)) == 0
}

func (o sentOrder) subqueries(e query.Expr) query.Expr {
	return query.Replace(e, func(part query.Expr) query.Expr {
		if subquery, ok := part.(*query.Exists); ok {
			return &query.Exists{Query: o.limits(subquery.Query)}
		}
		return nil
	})
}

// ordered gives n an order with no ties, unless a limit in it has one already.
func (o sentOrder) ordered(n query.Node) query.Node {
	switch n := n.(type) {
	case *query.Limit:
		if len(n.Per) == 0 {
			return n
		}
		// The order that it had within each of its groups must come first.
		if sort, ok := n.Input.(*query.Sort); ok {
			return &query.Sort{Input: n, Keys: sort.Keys}
		}
	case *query.Project, *query.Filter:
		if keepsAnOrder(n) {
			return query.Rebuild(n, o.ordered, query.Keep)
		}
	case *query.Sort:
		return &query.Sort{Input: n.Input, Keys: slices.Concat(n.Keys, o.tieBreakers(n.Input))}
	case *query.Aggregate:
		if len(n.Keys) == 0 {
			return n
		}
	}
	if keys := o.tieBreakers(n); len(keys) > 0 {
		return &query.Sort{Input: n, Keys: keys}
	}
	return n
}

func keepsAnOrder(n query.Node) bool {
	switch n.(type) {
	case *query.Sort, *query.Limit:
		return true
	case *query.Project, *query.Filter:
		return keepsAnOrder(query.Inputs(n)[0])
	}
	return false
}

// tieBreakers is the key of n where it reads one table that has one, and otherwise all its columns.
func (o sentOrder) tieBreakers(n query.Node) (keys []query.SortKey) {
	switch n := n.(type) {
	case *query.Filter, *query.Project:
		return o.tieBreakers(query.Inputs(n)[0])
	case *query.Scan:
		if keys = o.key(n); keys != nil {
			return keys
		}
	}
	for _, column := range query.Outputs(n) {
		keys = append(keys, lower.ByValue(column))
	}
	return keys
}

// key has a scan read the key of its table. It is nil where there is none to sort by.
func (o sentOrder) key(scan *query.Scan) (keys []query.SortKey) {
	_, table := o.visible.Table(scan.Table)
	for _, name := range table.Def.Key {
		column := table.Column(name)
		if column == nil || !column.Def.Type.Ordered() {
			return nil
		}
		ref := o.slots.New(column.Def.Type)
		scan.Columns = append(scan.Columns, query.ScanColumn{Ref: ref, Column: column.ID})
		keys = append(keys, query.SortKey{Expr: ref})
	}
	return keys
}
