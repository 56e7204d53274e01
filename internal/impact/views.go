package impact

import (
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

// ViewStatus describes a dependent that is a view.
func (d *Dependent) ViewStatus() ViewStatus {
	return ViewStatus{View: d.view.Definition, Grade: d.Grade, Reasons: d.Reasons, Uses: d.Uses}
}

// Views grades the views of a catalog.
func Views(c *catalog.Catalog) (graded []*Dependent) {
	for _, table := range c.Views() {
		graded = append(graded, gradeView(c, table, func(*catalog.Column) bool { return true }))
	}
	return graded
}

// gradeView grades a view for those who read some of its columns.
func gradeView(c *catalog.Catalog, table *catalog.Table, reads func(*catalog.Column) bool) *Dependent {
	view := table.Definition
	report := examineView(c, table, reads)
	d := &Dependent{Kind: ViewDependent, Name: view.Name, Baseline: view.Baseline, text: view.SQL, view: table}
	d.Grade, d.Reasons = report.Grade()
	d.Uses = slices.DeleteFunc(report.Uses, func(use repair.Use) bool { return use.Table == table })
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
	_, report := Assess(c, SelectAll(reading), slots)
	return report
}
