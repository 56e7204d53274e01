package impact

import (
	"fmt"

	"qis/catalog"
	"qis/versioning/repair"
)

// mappingDependents grades the concept mappings of each element together, since they stand or fall with it.
func mappingDependents(c *catalog.Catalog, saved Saved) (graded []*Dependent) {
	for _, element := range saved.Mapped {
		d := &Dependent{Kind: MappingDependent, Name: element, Grade: repair.OK}
		graded = append(graded, d)
		use, err := saved.FindMapped(c, element)
		if err != nil {
			d.Grade, d.Reasons = repair.Broken, []string{err.Error()}
			d.unknownName = true
			continue
		}
		d.Uses = []repair.Use{use}
		switch {
		case use.Lost():
			d.Grade, d.Reasons = repair.Broken, []string{fmt.Sprintf("%s was removed", element)}
		case use.Table.Status == catalog.Renamed || use.Column != nil && use.Column.Status == catalog.Renamed:
			d.Grade, d.Reasons = repair.Repaired, []string{fmt.Sprintf("%s has another name now", element)}
		}
	}
	return graded
}
