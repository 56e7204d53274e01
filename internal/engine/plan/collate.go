package plan

import (
	"slices"

	"qis/query"
)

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
		call := e.MapArgs(func(arg query.Expr) query.Expr { return p.collateExpr(arg, codePoint) })
		call.CodePoint = e.CodePoint || codePoint
		return call
	}
	return e
}

// combined reports whether the rows of n have no one source's collation to go by.
func (p *planner) combined(n query.Node) bool {
	scans := rowSources(n)
	return len(scans) == 0 || slices.ContainsFunc(scans, func(scan *query.Scan) bool {
		return scan.Source != scans[0].Source || p.Sources[scan.Source].CodePoint
	})
}
