package plan

import "qis/query"

// maxGrowth bounds the parts that a tree's expressions gain once each column is written out where it is read.
// Inlining does that, as do push-down and the sources' own planners, and n levels of `x + x AS x` make 2ⁿ parts.
const maxGrowth = 200_000

// maxScans bounds the reads of tables in one tree, since planning cannot be cancelled and grows faster than they do.
const maxScans = 5000

// checkGrowth takes time in proportion to the tree as it is.
func checkGrowth(tree query.Node) *query.Error {
	g := growth{gained: map[query.Slot]int{}}
	g.node(tree)
	if g.total > maxGrowth {
		return query.Errorf(query.LimitExceeded, "the query is too large once each computed column is written out where it is used")
	}
	if g.scans > maxScans {
		return query.Errorf(query.LimitExceeded, "the query is too large: it reads more than %d tables once its views and stored queries are written out", maxScans)
	}
	return nil
}

type growth struct {
	// gained is how many parts more than one a slot stands for.
	gained       map[query.Slot]int
	total, scans int
}

func (g *growth) node(n query.Node) {
	for _, input := range query.Inputs(n) {
		g.node(input)
	}
	switch n := n.(type) {
	case *query.Scan:
		g.scans++
	case *query.Project:
		for _, column := range n.Columns {
			g.gained[column.Slot] = g.size(column.Expr) - 1
		}
	case *query.Aggregate:
		for _, call := range n.Calls {
			if call.Arg != nil {
				g.gained[call.Slot] = g.size(call.Arg)
			}
		}
	case *query.SetOp:
		for _, input := range n.Inputs {
			for i, column := range input.Columns {
				g.gained[n.Columns[i].Slot] = max(g.gained[n.Columns[i].Slot], g.gained[column.Slot])
			}
		}
	default:
		for _, e := range query.Exprs(n) {
			g.size(e)
		}
	}
}

// size counts the parts of an expression that has been written out, up to the bound.
func (g *growth) size(e query.Expr) int {
	size := 1
	switch e := e.(type) {
	case query.Ref:
		size += g.gained[e.Slot]
		g.total += g.gained[e.Slot]
	case *query.Exists:
		before := g.total
		g.node(e.Query)
		size += g.total - before
	case *query.Call:
		if e.Op == query.OpSet {
			break // a long list is one argument to a source
		}
		for _, arg := range e.Args {
			size += g.size(arg)
		}
	}
	return min(size, maxGrowth+2)
}
