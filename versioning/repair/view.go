package repair

import (
	"fmt"
	"slices"

	"qis/catalog"
	"qis/query"
)

// Expander binds a view for some of its columns, taking its slots from the tree under repair.
type Expander func(view *catalog.View, columns []string) (*Expansion, error)

// Expansion is the tree of a view.
type Expansion struct {
	Root query.Node
	// Outputs lacks the columns that the definition no longer gives.
	Outputs map[string]query.Ref
	// Unreadable lists the tables that Root would have read, but that have never been captured.
	Unreadable []string
}

// Views that each read the one before twice stand for 2ⁿ trees, so there is a bound on those inside one view, and in all.
const (
	maxViewsWithin = 1000
	maxViews       = 20_000
)

// mayExpand counts a view that is about to be written out.
func (r *repairer) mayExpand() bool {
	if len(r.expanding) == 0 {
		r.viewsWithin = 0
	}
	r.viewsWithin, r.views = r.viewsWithin+1, r.views+1
	if r.viewsWithin <= maxViewsWithin && r.views <= maxViews {
		return true
	}
	r.broken = query.Errorf(query.LimitExceeded, "the query is too large once its views are written out")
	return false
}

// view puts the repaired tree of a view in the place of a scan of it.
func (r *repairer) view(n *query.Scan, mayLose bool) query.Node {
	source, table := r.catalog.Table(n.Table)
	use := Use{Source: source, Table: table, Role: Read}
	r.report.Uses = addUses(r.report.Uses, use)
	if !r.mayExpand() {
		return n
	}
	expansion, err := r.expansion(table, n.Columns)
	if err != nil {
		r.fail(use.Element(), err, table.Status == catalog.Removed)
		return n
	}
	for _, name := range expansion.Unreadable {
		if cause := fmt.Errorf("table %s of view %s has never been readable", name, table.Name); mayLose {
			r.notice(query.SourceSkipped, name, "rows are missing from a union or merge: "+cause.Error())
		} else {
			r.fail(name, cause, true)
		}
	}
	r.expanding = append(r.expanding, table)
	repaired := &query.Project{Input: r.node(expansion.Root, mayLose)}
	r.expanding = r.expanding[:len(r.expanding)-1]
	for _, want := range n.Columns {
		use.Column, use.As = table.ColumnByID(want.Column), want.Of
		repaired.Columns = append(repaired.Columns, query.Computed{Ref: want.Ref, Expr: r.viewColumn(use, want.Ref, expansion.Outputs)})
	}
	return repaired
}

func (r *repairer) expansion(table *catalog.Table, wanted []query.ScanColumn) (*Expansion, error) {
	switch {
	case table.Status == catalog.Removed:
		return nil, fmt.Errorf("view %s is no longer configured", table.Name)
	case slices.Contains(r.expanding, table):
		return nil, fmt.Errorf("view %s reads itself", table.Name)
	}
	names := make([]string, len(wanted))
	for i, want := range wanted {
		names[i] = table.ColumnByID(want.Column).Def.Name
	}
	expansion, err := r.expand(table.Definition, names)
	if err != nil {
		err = fmt.Errorf("view %s no longer binds: %w", table.Name, err)
	}
	return expansion, err
}

func (r *repairer) viewColumn(use Use, want query.Ref, outputs map[string]query.Ref) query.Expr {
	output, given := outputs[use.Column.Def.Name]
	if !given {
		r.provenance[want.Slot] = []Use{use}
		if !use.Lost() {
			r.fail(use.Element(), fmt.Errorf("view %s no longer gives column %s", use.Table.Name, use.Column.Name), false)
		}
		return query.Null(want.Of)
	}
	r.origins.name(want.Slot, use, output)
	// A column that is lost with one of a source is reported under that one's name.
	r.provenance[want.Slot] = slices.Clone(r.provenance[output.Slot])
	if !use.Lost() {
		r.provenance[want.Slot] = addUses(r.provenance[want.Slot], use)
	}
	if want.Of != output.Of {
		r.repaired("column %s is now %s, and is converted to %s", use.Element(), output.Of, want.Of)
	}
	return query.Convert(output, want.Of, use.Element())
}
