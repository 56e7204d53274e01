package gateway

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/internal/sqltext"
	"qis/query"
	"qis/versioning"
)

// ViewStatus is a view with its grade, and all that it uses.
type ViewStatus struct {
	*catalog.View
	Grade   versioning.Grade
	Reasons []string
	Uses    []versioning.Use
}

// Views grades each view against the sources as they are.
func (g *Gateway) Views(ctx context.Context) []ViewStatus {
	gen := g.generationOf(ctx)
	c := gen.catalog
	statuses := examineViews(c)
	for _, view := range gen.declared.Views {
		if c.View(view.Name) == nil {
			reasons := []string{"it waits for a source or table that has never been read, or does not fit one"}
			statuses = append(statuses, ViewStatus{View: &view.View, Grade: versioning.Broken, Reasons: reasons})
		}
	}
	slices.SortFunc(statuses, func(a, b ViewStatus) int { return cmp.Compare(a.Name, b.Name) })
	return statuses
}

func examineViews(c *catalog.Catalog) []ViewStatus {
	var statuses []ViewStatus
	for _, table := range c.Views() {
		status := ViewStatus{View: table.Definition}
		report := examineView(c, table)
		status.Grade, status.Reasons = report.Grade()
		status.Uses = slices.DeleteFunc(report.Uses, func(use versioning.Use) bool { return use.Table == table })
		statuses = append(statuses, status)
	}
	return statuses
}

// examineView repairs a reading of all the columns that a view's definition gives.
func examineView(c *catalog.Catalog, table *catalog.Table) *versioning.Report {
	slots, scan := &query.Slots{}, &query.Scan{Table: table.ID}
	reading := &sqltext.Statement{Root: scan}
	// Where the definition does not bind, repair says so.
	if statement, err := sqltext.BindView(table.Definition, sqltext.Env{Catalog: c}, nil); err == nil {
		for _, output := range statement.Columns {
			if column := table.Column(output.Name); column != nil {
				output.Ref = slots.New(output.Ref.Of)
				scan.Columns = append(scan.Columns, query.ScanColumn{Ref: output.Ref, Column: column.ID})
				reading.Columns = append(reading.Columns, output)
			}
		}
	}
	_, report := repair(c, selectAll(reading), slots)
	return report
}

// viewsAffectedBy keeps the views that were written before a delta, and use what it changed.
func viewsAffectedBy(views []ViewStatus, delta versioning.Delta) []ViewStatus {
	changed := func(use versioning.Use) bool {
		return slices.Contains(elementsBehind(use), cmp.Or(delta.Column, delta.Table))
	}
	return slices.DeleteFunc(slices.Clone(views), func(view ViewStatus) bool {
		return view.Baseline >= delta.Version || retiresRelation(delta) || !slices.ContainsFunc(view.Uses, changed)
	})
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
