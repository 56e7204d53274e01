package plan

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

// A value that the gateway has already joined, merged or read in another statement is still in the column that it came from.
// So its source can compare that column's distinct values, and the gateway match those to its own by their exact text.

// domain is the distinct values that an expression can have. The planner narrows it to those that it has met, as for any join.
type domain struct {
	rows query.Node
	// exact is a value as plain text, and typed the same value as its source compares it.
	exact, typed query.Ref
}

// domainOf is false for a value that was computed, or that no one source holds.
func (p *planner) domainOf(e query.Expr) (domain, bool) {
	as := p.comparisons.Of(e)
	// A domain that its source would not run cannot be helped by another.
	ofDomain := slices.ContainsFunc(as.Origins, func(origin query.ColumnOfScan) bool { return p.domainScans[origin.Scan] })
	if as.Computed || as.Source == "" || len(as.Origins) == 0 || ofDomain {
		return domain{}, false
	}
	union := &query.SetOp{Kind: query.Union, All: true}
	add := func(rows query.Node, value query.Expr) {
		exact := query.Computed{Ref: p.slots.New(e.Type()), Expr: query.AsText(value)}
		typed := query.Computed{Ref: p.slots.New(e.Type()), Expr: value}
		rows = withColumns(rows, []query.Computed{exact, typed})
		union.Inputs = append(union.Inputs, query.SetInput{Node: rows, Columns: []query.Ref{exact.Ref, typed.Ref}})
	}
	var seen []*catalog.ColumnDef
	for _, origin := range as.Origins {
		if slices.Contains(seen, origin.Column.Def) {
			continue
		}
		seen = append(seen, origin.Column.Def)
		scan, column := *origin.Scan, origin.Column
		column.Ref = p.slots.New(column.Of)
		scan.Columns = []query.ScanColumn{column}
		p.domainScans[&scan] = true
		add(&scan, column.Ref)
	}
	for _, constant := range as.Constants {
		add(&query.Values{Rows: [][]query.Expr{{}}}, constant)
	}
	values := &query.Aggregate{Input: union.Inputs[0].Node, Keys: union.Inputs[0].Columns}
	if len(union.Inputs) > 1 {
		union.Columns = []query.Ref{p.slots.New(e.Type()), p.slots.New(e.Type())}
		values = &query.Aggregate{Input: union, Keys: union.Columns}
	}
	d := domain{rows: values, exact: values.Keys[0], typed: values.Keys[1]}
	p.delegated[d.exact.Slot] = true
	p.comparisons.Learn(values)
	return d, true
}

func (p *planner) isDomain(n query.Node) bool {
	values, ok := n.(*query.Aggregate)
	return ok && len(values.Keys) > 0 && p.delegated[values.Keys[0].Slot]
}

// withOperand copies a call with another nth operand.
func withOperand(call *query.Call, n int, operand query.Expr) *query.Call {
	changed := call.MapArgs(query.Keep)
	changed.Args[n] = operand
	return changed
}

// soleInput finds the one part of a call that varies from row to row, and that its source holds unchanged. It may be nil.
// Where that part is null, so is the call.
func (p *planner) soleInput(call *query.Call) query.Expr {
	varying := slices.DeleteFunc(slices.Clone(call.Args), query.RowIndependent)
	if len(varying) != 1 || call.Op.Operator().Nulls == query.NullAware {
		return nil
	}
	if !p.comparisons.Of(varying[0]).Computed {
		return varying[0]
	}
	if reads := query.Reads(call); len(reads) == 1 && nullOnNulls(varying[0]) && len(query.Subqueries(call)) == 0 {
		return reads[0]
	}
	return nil
}

// lookedUp gives the rows of n with a column that the source computes for each value in the domain of its sole input.
// It is nil if that cannot be done.
func (p *planner) lookedUp(n query.Node, column query.Computed) query.Node {
	value := p.soleInput(column.Expr.(*query.Call))
	if value == nil || ordered(n) {
		return nil
	}
	d, ok := p.domainOf(value)
	if !ok {
		return nil
	}
	answer := query.Computed{Ref: p.slots.New(column.Of), Expr: query.Replace(column.Expr, func(part query.Expr) query.Expr {
		if part == value {
			return d.typed
		}
		return nil
	})}
	p.delegated[answer.Slot] = true
	answers := withColumns(d.rows, []query.Computed{answer})
	if !p.pushable(answers, answer.Ref) {
		return nil
	}
	joined := &query.Join{Kind: query.LeftJoin, Left: n, Right: answers, On: query.Test(query.OpEq, value, d.exact)}
	// A source that gives no one moment may have lost a value between two statements.
	lost := query.And(query.Not(isNull(value)), isNull(d.exact))
	message := query.Apply(query.OpCase, text, lost, query.Literal(text, "the rows changed while they were being read"), query.Null(text))
	checkedAnswer := query.Apply(query.OpCase, column.Of, query.Test(query.OpRaise, message), answer.Ref, query.Null(column.Of))
	delete(p.delegated, column.Slot)
	return withColumns(joined, []query.Computed{{Ref: column.Ref, Expr: checkedAnswer}})
}

// delegateJoin gives the conditions by which the gateway can join some inputs, and changes those inputs to suit.
func (p *planner) delegateJoin(kind query.JoinKind, inputs []query.Node, conditions []query.Expr) []query.Expr {
	if !slices.ContainsFunc(conditions, needsSource) {
		return conditions
	}
	d := &delegation{p, inputs}
	conditions = query.Map(conditions, d.expr)
	// A domain repeats some rows and drops others, which is right only on a side whose unmatched rows are not kept.
	var changeable []query.Node
	switch kind {
	case query.InnerJoin:
		changeable = inputs
	case query.LeftJoin:
		changeable = inputs[1:]
	}
	for i := range slices.Backward(changeable) {
		changeable[i], conditions = p.matchByDomains(changeable[i], conditions)
	}
	return conditions
}

// delegateMatch is delegateJoin for rows that are matched with those of an enclosing query or a parent.
func (p *planner) delegateMatch(rows query.Node, conditions []query.Expr) (query.Node, []query.Expr) {
	if !slices.ContainsFunc(conditions, needsSource) {
		return rows, conditions
	}
	d := &delegation{p, []query.Node{rows}}
	conditions = query.Map(conditions, d.expr)
	return p.matchByDomains(d.inputs[0], conditions)
}

// matchByDomains makes an exact equality of each condition by which only the source can match rows with a value from elsewhere.
// The source joins the rows to that value's domain.
func (p *planner) matchByDomains(rows query.Node, conditions []query.Expr) (query.Node, []query.Expr) {
	own := query.Outputs(rows)
	conditions = slices.Clone(conditions)
	for i, condition := range conditions {
		call := asCall(condition, query.OpEq, query.OpKeyEq, query.OpWithin)
		if call == nil || !call.NeedsSource() {
			continue
		}
		other := slices.IndexFunc(call.Args, func(arg query.Expr) bool { return !readsAny(arg, own) })
		if other < 0 || !readsAny(call, own) || !readsOnly(call.Args[1-other], own) {
			continue
		}
		d, ok := p.domainOf(call.Args[other])
		if !ok {
			continue
		}
		if joined := p.joinBelow(rows, call.Args[1-other], d, withOperand(call, other, d.typed)); joined != nil {
			rows = joined
			conditions[i] = query.Test(query.OpEq, call.Args[other], d.exact)
		}
	}
	return rows, conditions
}

// joinBelow has a source join the rows of n, by a key, to a domain. It is nil if none can.
func (p *planner) joinBelow(n query.Node, key query.Expr, d domain, on *query.Call) query.Node {
	here := &query.Join{Left: n, Right: d.rows, On: on}
	if !p.Plain && p.pushable(here) {
		return here
	}
	if limit, ok := n.(*query.Limit); !ok || limit.Fence {
		hides := canLeak(on) && anyMarked(query.Scans(n), p.ruled)
		if lower := p.inInput(n, key, hides, func(input query.Node) query.Node { return p.joinBelow(input, key, d, on) }); lower != nil {
			return lower
		}
	}
	if p.Plain && p.pushable(here) {
		return here
	}
	return nil
}

// exactKeys gives a nest's rows, with keys that the gateway can match exactly.
func (p *planner) exactKeys(n *query.Nest, tree query.Node) (_ query.Node, parentKeys, childKeys []query.Expr) {
	if n.Match == nil {
		return tree, n.ParentKeys, n.ChildKeys
	}
	tree, conditions := p.delegateMatch(tree, p.keyConditions(n))
	for _, condition := range conditions {
		test, ok := condition.(*query.Call)
		if !ok || test.NeedsSource() {
			p.fail(unsupported(p.comparisons.Of(n.ChildKeys...)))
			return tree, n.ParentKeys, n.ChildKeys
		}
		parentKeys = append(parentKeys, test.Args[0])
		childKeys = append(childKeys, test.Args[1])
	}
	return tree, parentKeys, childKeys
}
