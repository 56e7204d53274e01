package impact

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/versioning"
	"qis/versioning/repair"
)

// restoredColumns gives, as a use of itself, each restored column that is in the schema.
func restoredColumns(c *catalog.Catalog) (restored []repair.Use) {
	for _, source := range c.Sources {
		for _, table := range source.Tables {
			if source.Detached || table.Status == catalog.Removed || table.Retired != 0 {
				continue
			}
			for _, column := range table.Columns {
				if column.Status == catalog.Restored && column.Retired == 0 && !column.Withheld {
					restored = append(restored, repair.Use{Source: source, Table: table, Column: column, As: column.Current().Type})
				}
			}
		}
	}
	return restored
}

func restoredDependents(c *catalog.Catalog) (graded []*Dependent) {
	for _, restored := range restoredColumns(c) {
		graded = append(graded, gradeRestored(c, restored))
	}
	return graded
}

// gradeRestored repairs a reading of the column. Where a query that shows it would be partial, it gives nothing, and is broken.
func gradeRestored(c *catalog.Catalog, restored repair.Use) *Dependent {
	slots := &query.Slots{}
	value := slots.New(restored.As)
	scan := &query.Scan{Table: restored.Table.ID, Columns: []query.ScanColumn{{Ref: value, Column: restored.Column.ID}}}
	_, report := Assess(c, SelectAll(&sqltext.Statement{Root: scan, Columns: []sqltext.Output{{Ref: value}}}), slots)

	d := &Dependent{Kind: RestoredDependent, Name: catalog.QuoteName(restored.Source.Name) + "." + restored.Element()}
	d.Uses = slices.DeleteFunc(report.Uses, func(use repair.Use) bool { return use.Column == nil || use.Column == restored.Column })
	d.Grade, d.Reasons = report.Grade()
	switch {
	case d.Grade == repair.Partial:
		d.Grade = repair.Broken
	case d.Grade == repair.Repaired && len(d.Reasons) == 1:
		d.Grade, d.Reasons = repair.OK, nil // the one repair is its own expression
	}
	return d
}

// MarkLostInputs records which restored columns can no longer be computed, for the schema to say so.
func MarkLostInputs(draft *versioning.Draft) {
	c := draft.Catalog()
	for _, restored := range restoredColumns(c) {
		lost := slices.ContainsFunc(gradeRestored(c, restored).Uses, repair.Use.Lost)
		if lost != restored.Column.InputLost {
			draft.SetInputLost(restored, lost)
		}
	}
}
