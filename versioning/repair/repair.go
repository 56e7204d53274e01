// Package repair binds a query tree to the sources as a catalog version has them, and reports what the
// tree uses and what it has lost. It does no I/O.
package repair

import (
	"fmt"
	"slices"

	"qis/catalog"
	"qis/query"
)

// Restorer binds the expression of a restored column, taking its slots from the tree under repair.
type Restorer func(table *catalog.Table, column *catalog.Column) (query.Expr, []query.ScanColumn, error)

type repairer struct {
	catalog    *catalog.Catalog
	slots      *query.Slots
	restore    Restorer
	expand     Expander
	guard      Guard
	expanding  []*catalog.Table
	provenance provenance
	origins    origins
	report     Report
	labels     labelNotes
	// broken is why the field under repair must fail, and missing says that a table is the reason.
	broken  *query.Error
	missing bool
	// matching counts the joins and subqueries around the node under repair.
	matching int
	// ruling counts the row rules around it.
	ruling int
	// views counts those that have been written out, and viewsWithin those since the outermost began.
	views, viewsWithin int
}

// Repair binds a selection to the sources as the catalog has them. It follows renames, converts
// types, and gives null for what is gone. A field whose rows would differ gets an Err instead.
// guard may be nil.
func Repair(root *query.Object, slots *query.Slots, c *catalog.Catalog, restore Restorer, expand Expander, guard Guard) (*query.Object, *Report) {
	r := &repairer{catalog: c, slots: slots, restore: restore, expand: expand, guard: guard, provenance: provenance{}, origins: origins{}}
	return r.object(root), &r.report
}

func (r *repairer) object(object *query.Object) *query.Object {
	repaired := &query.Object{Fields: slices.Clone(object.Fields)}
	for i := range repaired.Fields {
		switch field := &repaired.Fields[i]; {
		case field.Value != nil:
			r.use(Output, field.Value)
			field.Value = r.value(field.Value)
		case field.Object != nil:
			field.Object = r.object(field.Object)
		case field.Nest != nil:
			field.Nest, field.Err = r.nest(*field.Nest)
		}
	}
	return repaired
}

func (r *repairer) nest(n query.Nest) (*query.Nest, *query.Error) {
	defer func(outer *query.Error) { r.broken = outer }(r.broken)
	r.broken = nil
	notices := len(r.report.Notices)

	n.From = r.node(n.From, true)
	r.use(Join, slices.Concat(n.ParentKeys, n.ChildKeys)...)
	n.Object = r.object(n.Object)
	n.From = r.relabel(n.From)
	if n.Total != nil && r.broken == nil {
		n.Total, r.broken = r.nest(*n.Total)
	}
	if r.broken != nil {
		r.report.Notices, r.report.Errors = r.report.Notices[:notices], append(r.report.Errors, r.broken)
		return nil, r.broken
	}
	return &n, nil
}

// node repairs a tree. mayLose says that rows missing from it would only be missing from the answer.
func (r *repairer) node(n query.Node, mayLose bool) query.Node {
	switch n := n.(type) {
	case *query.Scan:
		return r.guarded(n, mayLose)
	case *query.SetOp:
		return r.setOp(n, mayLose)
	case *query.Aggregate:
		return r.aggregate(n, mayLose)
	case *query.Window:
		return r.window(n)
	case *query.Project:
		repaired := &query.Project{Input: r.node(n.Input, mayLose)}
		for _, column := range n.Columns {
			if !reconciles(n) {
				r.needWhereNullsCount(column.Expr)
			}
			r.provenance[column.Slot] = r.provenance.of(column.Expr)
			r.origins.add(column.Slot, column.Expr)
			repaired.Columns = append(repaired.Columns, query.Computed{Ref: column.Ref, Expr: r.value(column.Expr)})
		}
		return repaired
	case *query.Join:
		// A row missing from the optional side of an outer join would show as a false "no match".
		r.matching++
		defer func() { r.matching-- }()
		left, right := r.node(n.Left, mayLose && n.Kind != query.FullJoin), r.node(n.Right, mayLose && n.Kind == query.InnerJoin)
		r.use(Join, n.On)
		return &query.Join{Kind: n.Kind, Left: left, Right: right, On: r.condition(n.On, mayLose && n.Kind == query.InnerJoin)}
	case *query.Filter:
		input := r.node(n.Input, mayLose)
		r.use(Filter, n.Cond)
		return &query.Filter{Input: input, Cond: r.condition(n.Cond, mayLose)}
	}
	role := Sort
	if limit, ok := n.(*query.Limit); ok && len(limit.Per) > 0 {
		// Another row would take the place of a missing one, as if it were the first of its group.
		role, mayLose = Group, false
		if _, fixed := limit.Count.(*query.Const); fixed {
			role = distinct // DISTINCT ON, and not a relation's limit
		}
	} else if ok && r.matching > 0 {
		mayLose = false // the row that took its place would match other rows
	}
	return query.Rebuild(n, func(input query.Node) query.Node { return r.node(input, mayLose) }, func(e query.Expr) query.Expr {
		r.use(role, e)
		return r.condition(e, false)
	})
}

// condition repairs the subqueries of an expression.
func (r *repairer) condition(e query.Expr, mayLose bool) query.Expr {
	switch e := e.(type) {
	case *query.Exists:
		r.matching++
		defer func() { r.matching-- }()
		return &query.Exists{Query: r.node(e.Query, mayLose)}
	case *query.Call:
		connects := e.Op == query.OpAnd || e.Op == query.OpOr
		call := e.MapArgs(func(arg query.Expr) query.Expr { return r.condition(arg, mayLose && connects) })
		if call.Op.Operator().Compares == query.Ordering {
			r.askOfOrder(call.Args...)
		}
		if call.Op == query.OpSearch {
			r.requireIndex(call)
		}
		if call.Op == query.OpConcept {
			return r.concept(call)
		}
		return call
	}
	return e
}

// value repairs an expression that is computed for its own sake. If a column in it is lost it is null
// as a whole, since coalesce or CASE would otherwise pass off a default as the truth.
func (r *repairer) value(e query.Expr) query.Expr {
	if _, plain := e.(query.Ref); !plain && slices.ContainsFunc(r.provenance.of(e), Use.Lost) {
		return query.Null(e.Type())
	}
	return r.condition(e, false)
}

func (r *repairer) setOp(n *query.SetOp, mayLose bool) query.Node {
	repaired := &query.SetOp{Kind: n.Kind, All: n.All, Columns: n.Columns, Partial: mayLose && n.Kind == query.Union}
	var skipped *query.Error
	gone := map[query.Ref]*query.Error{}
	for _, input := range n.Inputs {
		sound := r.broken == nil
		// A merge would reconcile without a row that is missing from an input, so it takes each whole or not at all.
		input.Node = r.node(input.Node, repaired.Partial && input.Skipped == nil)
		if sound && r.broken != nil && r.broken.Code != query.Forbidden && r.broken.Code != query.LimitExceeded && (r.missing || input.Expendable) && repaired.Partial && !input.Needed {
			r.notice(query.SourceSkipped, r.broken.Element, "rows are missing from a union or merge: "+r.broken.Cause.Error())
			if skipped, r.broken = r.broken, nil; input.Skipped != nil {
				gone[*input.Skipped] = skipped
			}
			continue
		}
		for i, column := range n.Columns {
			r.provenance[column.Slot] = addUses(r.provenance[column.Slot], r.provenance[input.Columns[i].Slot]...)
			r.origins.add(column.Slot, input.Columns[i])
		}
		repaired.Inputs = append(repaired.Inputs, input)
	}
	r.flagSkipped(repaired, gone)
	if n.Kind != query.Union || !n.All {
		r.use(Compare, query.AsExprs(n.Columns)...)
	}
	switch len(repaired.Inputs) {
	case 0:
		r.broken, r.missing = skipped, true
	case 1:
		return soleInput(repaired)
	}
	return repaired
}

func soleInput(n *query.SetOp) query.Node {
	renamed := &query.Project{Input: n.Inputs[0].Node}
	for i, column := range n.Columns {
		renamed.Columns = append(renamed.Columns, query.Computed{Ref: column, Expr: n.Inputs[0].Columns[i]})
	}
	if n.All {
		return renamed
	}
	return &query.Aggregate{Input: renamed, Keys: n.Columns}
}

// use records that expressions play a role, and what follows for those that read a lost column.
func (r *repairer) use(role Role, exprs ...query.Expr) {
	verb := roleVerbs[role]
	if role == distinct {
		role = Group
	}
	if role == Output || role == Filter {
		r.needWhereNullsCount(exprs...)
	} else {
		r.need(exprs...)
	}
	if role == Sort {
		r.askOfOrder(exprs...)
	}
	for _, use := range r.provenance.of(exprs...) {
		r.ask(use, false)
		if use.merged != nil {
			continue
		}
		use.Role = role
		r.report.Uses = addUses(r.report.Uses, use)
		if use.unconfirmed() && r.ruling == 0 {
			doubt := use.doubt()
			r.notice(doubt.Code, doubt.Element, doubt.Message)
		}
		if !use.Lost() {
			continue
		}
		code, what := loss(use)
		if role == Output {
			r.notice(code, use.sourceElement(), what+", so it is null")
		} else {
			r.fail(use.sourceElement(), fmt.Errorf("%s, and the query %s it", what, verb), false)
		}
	}
}

func (r *repairer) notice(code query.Code, element, message string) {
	if notice := (query.Notice{Code: code, Element: element, Message: message}); !slices.Contains(r.report.Notices, notice) {
		r.report.Notices = append(r.report.Notices, notice)
	}
}

func (r *repairer) fail(element string, cause error, missingTable bool) {
	if r.broken == nil {
		r.missing = missingTable
		r.broken = &query.Error{
			Code: query.QueryObsolete, Element: element, Cause: cause,
			Message: "the query is obsolete since its source changed, and a curator has been told",
		}
	}
}
