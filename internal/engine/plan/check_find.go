package plan

import (
	"reflect"
	"slices"

	"qis/query"
)

// checkFinder walks a tree from the top, and finds for each conversion that decides which rows come back the rows
// to check: those that the rules and the other conditions leave. No other row can matter, and it may be hidden.
type checkFinder struct {
	*planner
	found []check
}

// descent is what the nodes above say of the rows of a node.
type descent struct {
	// conditions are those that convert nothing.
	conditions []query.Expr
	// pending are conversions that still need their rows.
	pending []*query.Call
	// deciding are the slots that conditions read. A node below may compute one by a conversion.
	deciding []query.Ref
	// unlinked says that a condition which was left out may be what links the sides of a join.
	unlinked bool
	// enclosing gives the rows that a subquery is run for, if they are known.
	enclosing query.Node
	optional  bool
}

// findChecks lists the checks of a tree whose rows must also meet a condition.
func (p *planner) findChecks(tree query.Node, condition query.Expr) []check {
	f := &checkFinder{planner: p}
	f.visit(&query.Filter{Input: tree, Cond: condition}, descent{})
	return f.found
}

func (d descent) with(condition query.Expr) descent {
	converting, plain := partition(query.Conjuncts(condition), converts)
	d.conditions = slices.Concat(plain, d.conditions)
	d.deciding = query.AddRefs(d.deciding, query.Reads(condition)...)
	for _, part := range converting {
		d.pending = slices.Concat(d.pending, conversionsIn(part), conversionsOfOuterRow(part))
		d.unlinked = d.unlinked || len(query.Reads(part)) > 1
	}
	return d
}

// conversionsOfOuterRow lists the conversions within the subqueries of e that read the row which e is computed for.
func conversionsOfOuterRow(e query.Expr) (found []*query.Call) {
	for _, subquery := range query.Subqueries(e) {
		outer := query.OuterReads(subquery.Query)
		query.Walk(subquery.Query, func(n query.Node) {
			for _, inner := range query.Exprs(n) {
				own, _ := partition(conversionsIn(inner), func(conversion *query.Call) bool { return readsOnly(conversion, outer) })
				found = append(found, own...)
			}
		})
	}
	return found
}

func (f *checkFinder) visit(n query.Node, d descent) {
	if len(d.pending) == 0 && !treeConverts(n) {
		return
	}
	switch n := n.(type) {
	case *query.Filter:
		if n.Rule {
			f.visit(n.Input, f.settle(n, d, nil))
			return
		}
		d = d.with(n.Cond)
		f.visitSubqueries(n, n.Input, d)
		f.visit(n.Input, d)
	case *query.Join:
		f.visitJoin(n, d)
	case *query.Project:
		f.visitSubqueries(n, n.Input, descent{enclosing: d.enclosing, optional: d.optional})
		f.visit(n.Input, f.settle(n, d, query.Outputs(n.Input)).through(n.Columns))
	case *query.SetOp:
		d = f.settle(n, d, nil)
		for _, input := range n.Inputs {
			below := d.through(inputColumns(n, input))
			below.optional = d.optional || n.Partial && !input.Needed
			f.visit(input.Node, below)
		}
	case *query.Scan, *query.Values:
		f.settle(n, d, nil)
	default:
		input := query.Inputs(n)[0]
		d = f.settle(n, d, passingSlots(n))
		d.conditions, _ = partition(d.conditions, func(condition query.Expr) bool { return passes(condition, n) })
		f.visitSubqueries(n, input, d)
		f.visit(input, d)
	}
}

// passingSlots are the slots of which a sort, aggregate or limit keeps each value that its input has.
func passingSlots(n query.Node) []query.Ref {
	switch n := n.(type) {
	case *query.Aggregate:
		return n.Keys
	case *query.Window:
		return query.Reads(n.Partition...)
	case *query.Limit:
		return query.Reads(n.Per...)
	}
	return query.Outputs(n)
}

// through restates a descent in terms of the expressions behind some columns.
func (d descent) through(columns []query.Computed) descent {
	conditions := rebind(d.conditions, columns)
	d.conditions = nil
	for _, column := range columns {
		if slices.Contains(d.deciding, column.Ref) {
			d.pending = slices.Concat(d.pending, conversionsIn(column.Expr))
			d.deciding = query.AddRefs(d.deciding, query.Reads(column.Expr)...)
		}
	}
	return d.with(query.And(conditions...))
}

func (f *checkFinder) visitJoin(n *query.Join, d descent) {
	on := descent{}.with(n.On)
	d.pending = slices.Concat(d.pending, on.pending)
	d.deciding = query.AddRefs(d.deciding, on.deciding...)
	// An outer join without one of its conditions would pad other rows.
	d.unlinked = d.unlinked || on.unlinked || n.Kind != query.InnerJoin && converts(n.On)
	join := &query.Join{Kind: n.Kind, Left: n.Left, Right: n.Right, On: query.And(on.conditions...)}
	f.visitSubqueries(n, nil, d)
	if !d.unlinked {
		d = f.settle(join, d, nil)
	}
	var left, right []query.Expr
	switch n.Kind {
	case query.InnerJoin:
		left = slices.Concat(on.conditions, d.conditions)
		right = left
	case query.LeftJoin:
		left = d.conditions
		right = on.conditions
	case query.FullJoin:
	}
	d = f.visitSide(n.Left, left, d)
	d = f.visitSide(n.Right, right, d)
	f.settle(join, d, nil)
}

// visitSide visits one side of a join with what reads only that side, and gives the descent with what is still pending.
func (f *checkFinder) visitSide(side query.Node, conditions []query.Expr, d descent) descent {
	outputs := query.Outputs(side)
	below := d
	below.conditions, _ = partition(conditions, func(condition query.Expr) bool { return readsOnly(condition, outputs) })
	below.pending, d.pending = partition(d.pending, func(conversion *query.Call) bool { return readsOnly(conversion, outputs) })
	f.visit(side, below)
	return d
}

// visitSubqueries visits those of a node that are run for the rows of input, which may be nil.
func (f *checkFinder) visitSubqueries(n, input query.Node, d descent) {
	for _, subquery := range query.Subqueries(query.Exprs(n)...) {
		if !treeConverts(subquery.Query) {
			continue
		}
		below := descent{optional: d.optional}
		if input != nil && !d.unlinked {
			below.enclosing = f.standAlone(input, d)
		}
		f.visit(subquery.Query, below)
	}
}

// settle makes a check on the rows of n for each pending conversion, except those that read only some slots, which can wait.
func (f *checkFinder) settle(n query.Node, d descent, waiting []query.Ref) descent {
	later, now := partition(d.pending, func(conversion *query.Call) bool { return readsOnly(conversion, waiting) })
	var done []query.Expr
	for _, conversion := range now {
		if slices.ContainsFunc(done, func(other query.Expr) bool { return reflect.DeepEqual(other, conversion) }) {
			continue
		}
		done = append(done, conversion)
		if rows := f.rowsFor(conversion, n, d); rows != nil {
			f.found = append(f.found, check{rows, conversion, d.optional})
		}
	}
	d.pending = later
	return d
}

// rowsFor gives the rows to check, as a tree that reads no enclosing row.
func (f *checkFinder) rowsFor(conversion *query.Call, n query.Node, d descent) query.Node {
	if !readsOnly(conversion, query.Outputs(n)) {
		return nil // it reads the enclosing row, and is pending there too
	}
	if rows := f.standAlone(n, d); rows != nil {
		return rows
	}
	for len(query.OuterReads(n)) > 0 {
		inputs := query.Inputs(n)
		i := slices.IndexFunc(inputs, func(input query.Node) bool { return readsOnly(conversion, query.Outputs(input)) })
		if i < 0 {
			return nil
		}
		n = inputs[i]
	}
	return f.fenced(checked(n), nil)
}

// standAlone filters n by the conditions, and joins it to the enclosing rows if it reads them. It is nil where that cannot be done.
func (f *checkFinder) standAlone(n query.Node, d descent) query.Node {
	rows := f.fenced(checked(query.Where(n, d.conditions...)), nil)
	outer := query.OuterReads(rows)
	if len(outer) == 0 {
		return rows
	}
	rows, correlated := pullUp(rows, outer)
	on := query.And(correlated...)
	switch {
	case len(query.OuterReads(rows)) > 0:
		return nil
	case d.enclosing == nil || !query.HasAll(query.Outputs(d.enclosing), outer):
		return rows
	}
	return &query.Join{Left: f.fenced(d.enclosing, correlated), Right: rows, On: on}
}
