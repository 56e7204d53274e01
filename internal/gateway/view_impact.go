package gateway

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/versioning/repair"
)

// ViewStatus is a view with its grade, and all that it uses.
type ViewStatus struct {
	*catalog.View
	Grade   repair.Grade
	Reasons []string
	Uses    []repair.Use
}

// Views grades each view against the sources as they are.
func (g *Gateway) Views(ctx context.Context) []ViewStatus {
	gen := g.generationOf(ctx)
	c := gen.catalog
	var statuses []ViewStatus
	for _, view := range viewDependents(c) {
		statuses = append(statuses, viewStatus(view))
	}
	for _, view := range gen.declared.Views {
		if c.View(view.Name) == nil {
			reasons := []string{"it waits for a source or table that has never been read, or does not fit one"}
			statuses = append(statuses, ViewStatus{View: &view.View, Grade: repair.Broken, Reasons: reasons})
		}
	}
	slices.SortFunc(statuses, func(a, b ViewStatus) int { return cmp.Compare(a.Name, b.Name) })
	return statuses
}

func viewStatus(d *Dependent) ViewStatus {
	return ViewStatus{View: d.view.Definition, Grade: d.Grade, Reasons: d.Reasons, Uses: d.uses}
}

func viewDependents(c *catalog.Catalog) (graded []*Dependent) {
	for _, table := range c.Views() {
		graded = append(graded, gradeView(c, table, func(*catalog.Column) bool { return true }))
	}
	return graded
}

// gradeView grades a view for those who read some of its columns.
func gradeView(c *catalog.Catalog, table *catalog.Table, reads func(*catalog.Column) bool) *Dependent {
	view := table.Definition
	report := examineView(c, table, reads)
	d := &Dependent{Kind: ViewDependent, Name: view.Name, baseline: view.Baseline, text: view.SQL, view: table}
	d.Grade, d.Reasons = report.Grade()
	d.uses = slices.DeleteFunc(report.Uses, func(use repair.Use) bool { return use.Table == table })
	return d
}

// examineView repairs a reading of some of the columns that a view's definition gives.
func examineView(c *catalog.Catalog, table *catalog.Table, reads func(*catalog.Column) bool) *repair.Report {
	slots, scan := &query.Slots{}, &query.Scan{Table: table.ID}
	reading := &sqltext.Statement{Root: scan}
	// Where the definition does not bind, repair says so.
	if statement, err := sqltext.BindView(table.Definition, sqltext.Env{Catalog: c}, nil); err == nil {
		for _, output := range statement.Columns {
			if column := table.Column(output.Name); column != nil && reads(column) {
				output.Ref = slots.New(output.Ref.Of)
				scan.Columns = append(scan.Columns, query.ScanColumn{Ref: output.Ref, Column: column.ID})
				reading.Columns = append(reading.Columns, output)
			}
		}
	}
	_, report := assess(c, selectAll(reading), slots)
	return report
}

// brokenViews describes the views that work in one catalog and not in the next.
func brokenViews(before, after *catalog.Catalog) (breaks []string) {
	for _, c := range compareDependents(viewDependents(before), viewDependents(after)) {
		if impact := c.impact(); impact.Breaks() {
			breaks = append(breaks, fmt.Sprintf("view %s would be broken (%s)", impact.Name, impact.Reasons[0]))
		}
	}
	return breaks
}
