package plan

import (
	"errors"
	"slices"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/query"
	"qis/sources"
)

// Write is how to make one write from a request's arguments.
type Write struct {
	Source string
	// Template lacks its Rows, and has parameters in its conditions.
	Template query.Write
	// Keys fetches what the conditions need from other sources, and Computed follows.
	Keys     Sequence
	Computed []ComputedArg
	// Cells is Template's Rows, with nil to leave a value to the source.
	Cells [][]query.Expr
	// Returned defines the slots that were asked for, by those of Template's Returning.
	Returned    []query.Computed
	Slots, Args int
}

// NewWrite plans a write. Its source must test every condition itself, within the transaction.
func NewWrite(w *access.Write, options Options) (*Write, *query.Error) {
	root, slots, args := w.Tree()
	p := newPlanner(options, slots, args)
	where := p.collate(root.Fields[0].Nest.From).(*query.Filter)
	check := where.Input.(*query.Filter)
	visible := check.Input.(*query.Filter)
	ruled := p.inline(visible.Input)
	ruled = pushDown(ruled, p.substitute(visible.Cond))
	var rules query.Expr
	if filter, ok := ruled.(*query.Filter); ok {
		ruled = filter.Input
		rules = filter.Cond
	}
	scan := *ruled.(*query.Scan)
	planned := &Write{Source: scan.Source, Cells: w.Rows, Template: query.Write{Kind: w.Kind, Table: &scan, MostReturned: w.MostReturned}}
	template := &planned.Template
	p.hoistArguments(planned)
	chosen := p.substitute(query.And(where.Cond))
	chooses := w.Kind == query.Update || w.Kind == query.Delete || w.Conflict != nil
	if chooses {
		planned.Keys = p.checkWidenings(&query.Filter{Input: &scan, Cond: query.And(rules), Rule: true}, chosen)
	}
	rules = p.atSource(planned, rules)
	if chooses {
		template.Where = query.And(onlyWhere(rules, p.atSource(planned, chosen)), rules)
	}
	if after := query.And(p.atSource(planned, check.Cond), rules); w.Kind != query.Delete && !query.IsTrue(after) {
		template.Check = after
	}
	for _, ref := range w.Returning {
		planned.Returned = append(planned.Returned, query.Computed{Ref: ref, Expr: p.substitute(ref)})
		template.Returning = query.AddRefs(template.Returning, query.Reads(p.substitute(ref))...)
	}
	for _, column := range w.Set {
		template.Columns = append(template.Columns, p.slotOf(&scan, w, column.Def.Name))
		if column.Status == catalog.Renamed {
			scan.FormerColumns = append(slices.Clip(scan.FormerColumns), column.Name)
		}
	}
	for _, ref := range w.Keys {
		template.Keys = append(template.Keys, query.Reads(p.substitute(ref))[0])
	}
	if slices.ContainsFunc(w.Edits, func(edit query.Edit) bool { return edit != "" }) {
		template.Edits = w.Edits
	}
	if w.Conflict != nil {
		slotOf := func(name string) query.Ref { return p.slotOf(&scan, w, name) }
		template.Conflict = &query.Conflict{Columns: query.Map(w.Conflict.Columns, slotOf), Update: query.Map(w.Conflict.Update, slotOf), Visible: rules}
	}
	if w.Kind == query.Invoke && len(scan.Columns) == 0 {
		p.slotOf(&scan, w, w.Table.Columns[0].Def.Name)
	}
	for _, name := range w.Table.Def.Key {
		if w.Table.Holder(name) != nil && w.Kind != query.Invoke {
			p.slotOf(&scan, w, name)
		}
	}
	p.refuseUndelegated(planned.Keys)
	planned.Slots, planned.Args = slots.Count, p.args
	return planned, p.err
}

// hoistArguments has the gateway compute those of a routine.
func (p *planner) hoistArguments(planned *Write) {
	fetch := &Fetch{}
	scan := planned.Template.Table
	scan.Args = p.hoist(scan, fetch).(*query.Scan).Args
	planned.Computed = fetch.Computed
}

// checkWidenings plans the steps that stop a write whose condition would pass over a row because a value of it is too wide for
// its old type. A number is such a value only in a row that the condition holds for as it is stored, so a write by key goes ahead.
func (p *planner) checkWidenings(rows query.Node, condition query.Expr) (steps Sequence) {
	var numbers []*query.Call
	asStored := query.Replace(condition, func(part query.Expr) query.Expr {
		call, ok := part.(*query.Call)
		if !ok {
			return nil
		}
		wide, widenings := comparedWide(call)
		if widenings == nil || !widenings[0].column.Of.Numeric() {
			return nil
		}
		for _, w := range widenings {
			numbers = append(numbers, w.conversion)
		}
		return wide
	})
	finder := &checkFinder{planner: p}
	finder.visit(&query.Filter{Input: rows, Cond: asStored}, descent{pending: numbers})
	for _, c := range finder.found {
		if _, widened := wideningOf(c.conversion); widened {
			steps = append(steps, p.checkSteps(c)...)
		}
	}
	return steps
}

// onlyWhere is a write's fence: it keeps the parts of a condition that can fail from the rows that rules hide.
func onlyWhere(rules, condition query.Expr) query.Expr {
	return eachPart(condition, func(part query.Expr) query.Expr {
		if canLeak(part) && !query.IsTrue(rules) {
			return query.Test(query.OpCase, rules, part, query.Bool(false))
		}
		return part
	})
}

// slotOf has a scan read the column that has a name in the source.
func (p *planner) slotOf(scan *query.Scan, w *access.Write, name string) query.Ref {
	if i := slices.IndexFunc(scan.Columns, func(c query.ScanColumn) bool { return c.Def.Name == name }); i >= 0 {
		return scan.Columns[i].Ref
	}
	for _, column := range w.Table.Columns {
		if column.Def.Name == name && (column.Status == catalog.Live || column.Status == catalog.Renamed) {
			ref := p.slots.New(column.Def.Type)
			scan.Columns = append(slices.Clip(scan.Columns), query.ScanColumn{Ref: ref, Column: column.ID, Def: &column.Def})
			return ref
		}
	}
	return query.Ref{}
}

// atSource gives a condition the form in which the written source can test it.
func (p *planner) atSource(planned *Write, condition query.Expr) query.Expr {
	scan := planned.Template.Table
	rows := changeConditions(query.Where(scan, p.substitute(query.And(condition))), onWideColumns)
	filter, ok := withoutFractionTests(pushDown(rows)).(*query.Filter)
	if !ok {
		return query.Bool(true)
	}
	fetch := &Fetch{}
	condition = p.hoistExpr(query.Rewrite(filter.Cond, func(part query.Expr) query.Expr { return p.byKeys(planned, spelledOut(part)) }), fetch, false)
	planned.Computed = append(planned.Computed, fetch.Computed...)
	source := p.Sources[planned.Source]
	err := sources.ErrDeclined
	if soleSource(query.Where(scan, condition)) != "" {
		_, err = source.Connector.Compile(query.Where(scan, condition), nil, source.Fingerprint)
	}
	if errors.Is(err, sources.ErrDeclined) {
		p.fail(query.BadInput("source %s cannot itself test the write's `where`, or a row rule on it, with exactly its meaning, "+
			"so nothing was written: if it is the `where`, read the rows' keys first and write by those", planned.Source))
	}
	return condition
}

// byKeys replaces a subquery on other sources by a test against its keys. They are all fetched, since
// which of them matter is known only within the transaction.
func (p *planner) byKeys(planned *Write, e query.Expr) query.Expr {
	subquery, ok := e.(*query.Exists)
	if !ok {
		return e
	}
	readsWritten := slices.ContainsFunc(query.Scans(subquery.Query), func(scan *query.Scan) bool { return scan.Source == planned.Source })
	d, apart := p.detach(subquery)
	if readsWritten || !apart || len(d.residual) > 0 {
		return e
	}
	test, _ := p.testKeys(d, planned.Template.Table, nil, false, &planned.Keys)
	return test
}
