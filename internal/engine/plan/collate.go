package plan

import "qis/query"

// collate marks each ordering of text that goes by code point: those over rows combined from
// several sources. It looks at the tree as it was written, so no choice of plan can change an answer.
// A mark that is there already is from the gateway that sent the tree.
func (p *planner) collate(n query.Node) query.Node {
	codePoint := p.combined(n)
	n = query.Rebuild(n, p.collate, func(e query.Expr) query.Expr { return p.collateExpr(e, codePoint) })
	// Rebuild has copied the slices that are changed here.
	switch n := n.(type) {
	case *query.Scan:
		for _, column := range n.Columns {
			if column.Def.Collation != "" {
				p.collations[column.Slot] = column.Def.Collation
			}
		}
	case *query.Sort:
		for i := range n.Keys {
			n.Keys[i].CodePoint = n.Keys[i].CodePoint || codePoint
		}
	case *query.Aggregate:
		for i := range n.Calls {
			n.Calls[i].CodePoint = n.Calls[i].CodePoint || codePoint
		}
	}
	return n
}

func (p *planner) collateExpr(e query.Expr, codePoint bool) query.Expr {
	switch e := e.(type) {
	case *query.Exists:
		return &query.Exists{Query: p.collate(e.Query)}
	case *query.Call:
		call := *e
		call.CodePoint, call.Args = e.CodePoint || codePoint, make([]query.Expr, len(e.Args))
		for i, arg := range e.Args {
			call.Args[i] = p.collateExpr(arg, codePoint)
		}
		return &call
	}
	return e
}

// combined reports whether the rows of n have no one source's collation to go by.
func (p *planner) combined(n query.Node) bool {
	names := map[string]bool{}
	var visit func(query.Node)
	visit = func(n query.Node) {
		if scan, ok := n.(*query.Scan); ok {
			names[scan.Source] = true
		}
		for _, input := range query.Inputs(n) {
			visit(input)
		}
	}
	visit(n)
	for name := range names {
		if p.Sources[name].CodePoint {
			return true
		}
	}
	return len(names) != 1
}
