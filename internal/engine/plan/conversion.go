package plan

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

// conversionsIn lists the conversions of e, outside its subqueries, that owe a notice for a row's value.
func conversionsIn(e query.Expr) (found []*query.Call) {
	query.Inspect(e, func(part query.Expr) {
		call := asCall(part, query.OpConvert)
		if call != nil && call.Element != "" && !alwaysConverts(call) && !query.RowIndependent(call) {
			found = append(found, call)
		}
	})
	return found
}

func alwaysConverts(conversion *query.Call) bool {
	from := conversion.Args[0].Type()
	if conversion.Of.Is(catalog.LocalDateTime, catalog.DateTime) {
		return from.Is(catalog.Date, catalog.LocalDateTime, catalog.DateTime)
	}
	return conversion.Of.Is(catalog.String) || from.Is(catalog.Int) && conversion.Of.Is(catalog.Float)
}

// converts reports whether e, or one of its subqueries, has a conversion that owes a notice.
func converts(e query.Expr) bool {
	inSubquery := func(subquery *query.Exists) bool { return treeConverts(subquery.Query) }
	return len(conversionsIn(e)) > 0 || slices.ContainsFunc(query.Subqueries(e), inSubquery)
}

func treeConverts(n query.Node) bool {
	return slices.ContainsFunc(query.Exprs(n), converts) || slices.ContainsFunc(query.Inputs(n), treeConverts)
}

// quiet is e with no notices from the conversions outside its subqueries.
func quiet(e query.Expr) query.Expr {
	call, ok := e.(*query.Call)
	if !ok {
		return e
	}
	copied := call.MapArgs(quiet)
	if call.Op == query.OpConvert {
		copied.Element = ""
	}
	return copied
}

// loses is true where a conversion turns a value into null.
func loses(conversion query.Expr, value query.Expr) query.Expr {
	return query.And(query.Not(isNull(value)), isNull(conversion))
}

func isNull(e query.Expr) query.Expr { return query.Test(query.OpIsNull, e) }

// changeSubqueries copies e with the tree of each outermost subquery replaced.
func changeSubqueries(e query.Expr, change func(query.Node) query.Node) query.Expr {
	return query.Replace(e, func(part query.Expr) query.Expr {
		if subquery, ok := part.(*query.Exists); ok {
			return &query.Exists{Query: change(subquery.Query)}
		}
		return nil
	})
}

// changeConditions copies a tree with the condition of each filter and join replaced, inside subqueries too.
func changeConditions(n query.Node, change func(query.Expr) query.Expr) query.Node {
	inTree := func(input query.Node) query.Node { return changeConditions(input, change) }
	return query.Rebuild(n, inTree, func(e query.Expr) query.Expr {
		e = changeSubqueries(e, inTree)
		switch n.(type) {
		case *query.Filter, *query.Join:
			return change(e)
		}
		return e
	})
}

// checked is a tree whose checks give the notices of its conditions, so that sources can test those in their own terms.
func checked(tree query.Node) query.Node {
	return changeConditions(tree, func(condition query.Expr) query.Expr { return onWideColumns(quiet(condition)) })
}
