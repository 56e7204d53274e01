package access

import (
	"slices"
	"strings"

	"qis/catalog"
	"qis/versioning/repair"
)

// precedent is a pattern's rule as it was examined on one table. Where it reads only plain columns of its own row,
// it fares the same on each table that has those, which saves binding it thousands of times.
type precedent struct {
	claims []claim
	uses   []repair.Use
	source *catalog.Source
}

// precedentOf is nil where a rule's report says nothing of other tables.
func precedentOf(r *rule, report *repair.Report) *precedent {
	// A dot may qualify a column by its table's name.
	if strings.Contains(r.text, ".") || r.source.HoldsViews() || slices.ContainsFunc(report.Uses, func(use repair.Use) bool {
		return use.Table != r.table || use.Column != nil && !plain(use.Column)
	}) {
		return nil
	}
	return &precedent{r.claims, report.Uses, r.source}
}

func plain(c *catalog.Column) bool {
	unchanged := c.Change == nil && c.Takeover == nil && c.Original == "" && len(c.Fields) == 1
	return unchanged && c.Status == catalog.Live && c.Retired == 0 && !c.Withheld && c.Current().Type == c.Def.Type && !c.HasLabels()
}

// appendUses adds what the rule uses of another table. It is false, and adds nothing, if that is not alike.
func (p *precedent) appendUses(uses []repair.Use, other placed) ([]repair.Use, bool) {
	if p == nil || other.source != p.source || other.table.Status != catalog.Live || other.table.Retired != 0 {
		return uses, false
	}
	more := uses
	for _, use := range p.uses {
		use.Table = other.table
		if use.Column != nil {
			twin := soleColumn(other.table, use.Column.Name)
			if twin == nil || !plain(twin) || twin.Def.Type != use.Column.Def.Type {
				return uses, false
			}
			use.Column = twin
		}
		more = append(more, use)
	}
	return more, true
}

// soleColumn is the column of a name, unless another differs from it only in case.
func soleColumn(table *catalog.Table, name string) (sole *catalog.Column) {
	for _, column := range table.Columns {
		if column.Name == name {
			sole = column
		} else if strings.EqualFold(column.Name, name) {
			return nil
		}
	}
	return sole
}
