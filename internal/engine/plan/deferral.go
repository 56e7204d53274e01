package plan

import (
	"cmp"
	"slices"

	"qis/catalog"
	"qis/query"
)

var text = catalog.String.Type()

// trouble is an error or a notice that travels with its row, until a rule has let that row through.
type trouble struct {
	// flag is the operand of OpRaise, and element its Element.
	flag    query.Ref
	element string
	// message stands for the flag's text where only its presence can be told, as from a subquery.
	message string
	// apart marks trouble that can take its row away, which a check must therefore look for.
	apart bool
}

// deferral rewrites a view's tree so that nothing in it fails or gives a notice, and its rows carry their troubles.
type deferral struct {
	*planner
	// checking makes the tree of the check, which also keeps the rows that trouble takes away.
	checking bool
	// doubtful holds the slots whose value cannot be trusted in a row that has trouble.
	doubtful []query.Ref
}

// deferred filters n by rules, and then raises the troubles of the rows that are left.
func (s *shield) deferred(n query.Node, rules []query.Expr) query.Node {
	searched := (&deferral{planner: s.planner, checking: true}).node(n)
	if apart, _ := partition(searched.troubles, func(t trouble) bool { return t.apart }); len(apart) > 0 {
		all := &query.Aggregate{Input: underRules(searched.rows, rules)}
		apart = s.gathered(all, apart)
		s.checks = append(s.checks, check{rows: s.fenced(checked(raising(all, apart)), nil)})
	}
	d := &deferral{planner: s.planner}
	f := d.node(n)
	carried, _ := partition(f.troubles, func(t trouble) bool { return !t.apart })
	if len(carried) == 0 {
		return underRules(f.rows, rules)
	}
	// This limit keeps every row. It lets only conditions on sound columns down, as others could drop a row that has an error to raise.
	_, sound := partition(query.Outputs(n), func(ref query.Ref) bool { return slices.Contains(d.doubtful, ref) })
	return &query.Limit{Input: raising(underRules(f.rows, rules), carried), Per: query.AsExprs(sound)}
}

func raising(rows query.Node, troubles []trouble) query.Node {
	return query.Where(rows, query.Map(troubles, func(t trouble) query.Expr {
		return &query.Call{Op: query.OpRaise, Args: []query.Expr{t.flag}, Of: catalog.Boolean.Type(), Element: t.element}
	})...)
}

// gathered adds to an aggregate the calls by which each group has the troubles of its rows.
func (p *planner) gathered(n *query.Aggregate, troubles []trouble) []trouble {
	troubles = slices.Clone(troubles)
	for i, t := range troubles {
		troubles[i].flag = p.slots.New(text)
		n.Calls = append(n.Calls, query.AggregateCall{Ref: troubles[i].flag, Func: query.Min, Arg: t.flag, CodePoint: true})
	}
	return troubles
}

// flagged is rows with the troubles that they carry.
type flagged struct {
	rows     query.Node
	troubles []trouble
}

// flag has rows carry one more trouble, and gives its slot.
func (d *deferral) flag(f *flagged, e query.Expr, t trouble) query.Ref {
	t.flag = d.slots.New(text)
	f.rows = withColumns(f.rows, []query.Computed{{Ref: t.flag, Expr: e}})
	f.troubles = append(f.troubles, t)
	return t.flag
}

// safe gives the form of e that neither fails nor gives a notice, and the flags of the troubles that rows now carry for it.
func (d *deferral) safe(f *flagged, e query.Expr, apart bool) (_ query.Expr, flags []query.Ref) {
	e, flags = d.safeSubqueries(f, e)
	if d.checking {
		for _, conversion := range conversionsIn(e) {
			lost := tried(quiet(loses(conversion, conversion.Args[0])))
			t := trouble{element: conversion.Element, message: conversion.Of.String(), apart: true}
			flags = append(flags, d.flag(f, t.where(lost), t))
		}
	}
	e = quiet(e)
	if fallible(e) && (d.checking || !apart) {
		flags = append(flags, d.flag(f, query.Apply(query.OpFailure, text, e), trouble{apart: apart}))
	}
	return tried(e), flags
}

// safeSubqueries is safe for the subqueries of e. A row has the troubles of the rows that a subquery finds for it.
func (d *deferral) safeSubqueries(f *flagged, e query.Expr) (_ query.Expr, flags []query.Ref) {
	e = changeSubqueries(e, func(subquery query.Node) query.Node {
		if !treeFails(subquery) && !treeConverts(subquery) {
			return subquery
		}
		if d.checking {
			found := d.node(subquery)
			for _, t := range found.troubles {
				met := &query.Exists{Query: query.Where(found.rows, query.Not(isNull(t.flag)))}
				t.apart = true
				flags = append(flags, d.flag(f, t.where(met), t))
			}
		}
		return (&deferral{planner: d.planner}).node(subquery).rows
	})
	return e, flags
}

// where is a flag for the trouble, in the rows for which a condition holds.
func (t trouble) where(condition query.Expr) query.Expr {
	message := query.Literal(text, cmp.Or(t.message, "a subquery cannot work on the values that it met"))
	return query.Apply(query.OpCase, text, condition, message, query.Null(text))
}

func tried(e query.Expr) query.Expr {
	if !fallible(e) {
		return e
	}
	return query.Apply(query.OpTry, e.Type(), e)
}

func (d *deferral) node(n query.Node) *flagged {
	switch n := n.(type) {
	case *query.Scan:
		return d.scan(n)
	case *query.Values:
		return &flagged{rows: n}
	case *query.Filter:
		return d.filter(n)
	case *query.Join:
		return d.join(n)
	case *query.SetOp:
		return d.setOp(n)
	case *query.Aggregate:
		return d.aggregate(n)
	case *query.Window:
		return d.window(n)
	}
	return d.computing(n)
}

func (d *deferral) scan(n *query.Scan) *flagged {
	f := &flagged{rows: n}
	var flags []query.Computed
	for _, column := range n.Columns {
		if column.Def.Lossy {
			d.deferredCells[column.Slot] = true
			flag := d.slots.New(text)
			flags = append(flags, query.Computed{Ref: flag, Expr: query.Apply(query.OpUnreadable, text, column.Ref)})
			element := query.ElementName(n.Def.Name, column.Def.Name)
			f.troubles = append(f.troubles, trouble{flag: flag, element: element, message: column.Of.String()})
		}
	}
	f.rows = withColumns(n, flags)
	return f
}

// computing rewrites a node of one input that evaluates its expressions for every row.
func (d *deferral) computing(n query.Node) *flagged {
	f := d.node(query.Inputs(n)[0])
	if project, ok := n.(*query.Project); ok {
		for _, column := range project.Columns {
			if fallible(column.Expr) || readsAny(column.Expr, d.doubtful) {
				d.doubtful = append(d.doubtful, column.Ref)
			}
		}
	}
	safe := query.Rebuild(n, query.Keep, func(e query.Expr) query.Expr {
		e, _ = d.safe(f, e, false)
		return e
	})
	f.rows = query.Rebuild(safe, func(query.Node) query.Node { return f.rows }, query.Keep)
	return f
}

// window gives each row the troubles of its whole partition, since its results may rest on any row of that.
func (d *deferral) window(n *query.Window) *flagged {
	f := d.computing(n)
	if len(f.troubles) == 0 {
		return f
	}
	d.doubtful = append(d.doubtful, query.Outputs(n)[len(query.Outputs(n.Input)):]...)
	all := &query.Aggregate{}
	troubles := d.gathered(all, f.troubles)
	shared := &query.Window{Input: f.rows, Partition: f.rows.(*query.Window).Partition, Frame: query.WholePartition, Calls: all.Calls}
	return &flagged{shared, troubles}
}

// filter keeps a row for which a condition has trouble, since nobody knows whether it belongs.
func (d *deferral) filter(n *query.Filter) *flagged {
	f := d.node(n.Input)
	if n.Rule {
		f.rows = &query.Filter{Input: f.rows, Cond: eachPart(n.Cond, tried), Rule: true}
		return f
	}
	for _, condition := range query.Conjuncts(n.Cond) {
		var flags []query.Ref
		if readsAny(condition, d.doubtful) {
			flags = errorFlags(f.troubles)
		}
		holds, more := d.safe(f, condition, false)
		alternatives := []query.Expr{holds}
		for _, flag := range slices.Concat(flags, more) {
			alternatives = append(alternatives, query.Not(isNull(flag)))
		}
		f.rows = query.Where(f.rows, query.Or(alternatives...))
	}
	return f
}

func errorFlags(troubles []trouble) (flags []query.Ref) {
	for _, t := range troubles {
		if t.element == "" && !t.apart {
			flags = append(flags, t.flag)
		}
	}
	return flags
}

func eachPart(condition query.Expr, change func(query.Expr) query.Expr) query.Expr {
	return query.And(query.Map(query.Conjuncts(condition), change)...)
}

// join matches no row whose key has trouble. The check keeps such a row, with nulls for the other side.
func (d *deferral) join(n *query.Join) *flagged {
	left := d.node(n.Left)
	right := d.node(n.Right)
	before := len(left.troubles) + len(right.troubles)
	leftKeys, rightKeys, rest := splitKeys(query.Conjuncts(n.On), query.Outputs(n.Left), query.Outputs(n.Right))
	var on []query.Expr
	for i := range leftKeys {
		leftKey, _ := d.safe(left, leftKeys[i], true)
		rightKey, _ := d.safe(right, rightKeys[i], true)
		on = append(on, query.Test(query.OpEq, leftKey, rightKey))
	}
	join := &query.Join{Kind: n.Kind, Left: left.rows, Right: right.rows}
	f := &flagged{join, slices.Concat(left.troubles, right.troubles)}
	if len(f.troubles) > before {
		join.Kind = query.FullJoin
	}
	for _, condition := range rest {
		holds, flags := d.safe(f, condition, true)
		if len(flags) == 0 {
			on = append(on, holds)
		}
	}
	join.On = query.And(on...)
	return f
}

func sumsBigInts(call query.AggregateCall) bool {
	return call.Func == query.Sum && call.Arg.Type().Is(catalog.BigInt)
}

// withDecimalSums moves the overflow of an aggregate's sums into casts above it.
func (d *deferral) withDecimalSums(n *query.Aggregate) query.Node {
	groups := &query.Aggregate{Input: n.Input, Keys: n.Keys, Calls: slices.Clone(n.Calls)}
	var casts []query.Computed
	for i, call := range n.Calls {
		if sumsBigInts(call) {
			groups.Calls[i].Ref = d.slots.New(decimal)
			groups.Calls[i].Arg = query.Cast(call.Arg, decimal)
			casts = append(casts, query.Computed{Ref: call.Ref, Expr: query.Cast(groups.Calls[i].Ref, call.Of)})
		}
	}
	return withColumns(groups, casts)
}

func (d *deferral) aggregate(n *query.Aggregate) *flagged {
	if slices.ContainsFunc(n.Calls, sumsBigInts) {
		return d.node(d.withDecimalSums(n))
	}
	f := d.node(n.Input)
	groups := &query.Aggregate{Keys: n.Keys}
	var repeats []query.Expr
	for _, call := range n.Calls {
		call = call.MapExprs(func(e query.Expr) query.Expr {
			e, _ = d.safe(f, e, false)
			return e
		})
		if call.Of.Is(catalog.Float) && call.Risk() > query.FailsOnSize {
			// This keeps the sum in the gateway, where it overflows to infinity. In a source it would fail.
			call.Arg = query.Apply(query.OpTry, call.Of, call.Arg)
		}
		if call.Element == "" {
			groups.Calls = append(groups.Calls, call)
			continue
		}
		count := query.AggregateCall{Ref: d.slots.New(catalog.BigInt.Type()), Func: query.Count}
		repeated := query.Test(query.OpGt, count.Ref, query.Literal(count.Of, "1"))
		var message query.Expr = query.Literal(text, call.Element+" has more than one row")
		if call.Func == query.Once {
			count.Arg = call.Arg
			message = query.Apply(query.OpConcat, text, query.Literal(text, call.Element+" is not unique in "), call.Ref)
		}
		repeats = append(repeats, query.Apply(query.OpCase, text, repeated, message, query.Null(text)))
		call.Element = ""
		groups.Calls = append(groups.Calls, call, count)
	}
	if len(repeats) > 0 || len(errorFlags(f.troubles)) > 0 {
		d.doubtful = slices.Concat(d.doubtful, query.Outputs(n)[len(n.Keys):])
	}
	groups.Input = f.rows
	f = &flagged{groups, d.gathered(groups, f.troubles)}
	for _, message := range repeats {
		d.flag(f, message, trouble{})
	}
	return f
}

// setOp gives a union a column for each trouble. The other operators have no row to carry one in, so the check takes them for unions.
func (d *deferral) setOp(n *query.SetOp) *flagged {
	union := &query.SetOp{Kind: query.Union, All: true, Columns: slices.Clone(n.Columns), Inputs: slices.Clone(n.Inputs), Partial: n.Partial}
	var troubles [][]trouble
	for i, input := range n.Inputs {
		own := d.node(input.Node)
		union.Inputs[i].Node = own.rows
		troubles = append(troubles, own.troubles)
		for j, column := range input.Columns {
			if slices.Contains(d.doubtful, column) {
				d.doubtful = append(d.doubtful, n.Columns[j])
			}
		}
	}
	if len(slices.Concat(troubles...)) == 0 || n.Kind != query.Union && !d.checking {
		union.Kind = n.Kind
		union.All = n.All
		return &flagged{rows: union}
	}
	f := &flagged{rows: union}
	for i, own := range troubles {
		for _, t := range own {
			t.flag = d.addColumn(union, i, t.flag)
			t.apart = t.apart || n.Kind != query.Union
			f.troubles = append(f.troubles, t)
		}
	}
	if !n.All {
		distinct := &query.Aggregate{Input: union, Keys: n.Columns}
		return &flagged{distinct, d.gathered(distinct, f.troubles)}
	}
	return f
}

// addColumn adds a column to a union that one input fills, and that is null in the others.
func (d *deferral) addColumn(union *query.SetOp, from int, column query.Ref) query.Ref {
	for i := range union.Inputs {
		input := &union.Inputs[i]
		given := column
		if i != from {
			given = d.slots.New(column.Of)
			input.Node = withColumns(input.Node, []query.Computed{{Ref: given, Expr: query.Null(column.Of)}})
		}
		input.Columns = append(slices.Clip(input.Columns), given)
	}
	added := d.slots.New(column.Of)
	union.Columns = append(union.Columns, added)
	return added
}
