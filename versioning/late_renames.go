package versioning

import (
	"fmt"

	"qis/catalog"
)

// lateRenames reports the elements that were taken for removed, until their source said what they were renamed to.
func lateRenames(before, after *catalog.Source) (deltas []Delta) {
	report := func(table, column catalog.ID, from, to string) {
		deltas = append(deltas, Delta{
			Kind: Renamed, Element: from, Table: table, Column: column, From: from, To: to,
			Message: fmt.Sprintf("The source says that %s was renamed to %s.", from, to),
		})
	}
	for i, old := range before.Tables {
		table := after.Tables[i]
		if !old.Bound() && table.Status == catalog.Renamed && table.Def.Name != old.Def.Name {
			report(table.ID, 0, table.Name.String(), table.Def.Name.String())
		}
		if table == old || old.Status != catalog.Live || table.Status != catalog.Live {
			continue
		}
		for j, was := range old.Columns {
			if column := table.Columns[j]; !was.Bound() && column.Status == catalog.Renamed && !column.Superseded() && column.Def.Name != was.Def.Name {
				report(table.ID, column.ID, columnElement(table.Name, column.Name), columnElement(table.Name, column.Def.Name))
			}
		}
	}
	return deltas
}
