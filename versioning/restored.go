package versioning

import (
	"slices"

	"qis/catalog"
	"qis/versioning/repair"
)

// SetInputLost records whether the expression of a restored column reads a column that has been removed.
func (d *Draft) SetInputLost(restored repair.Use, lost bool) {
	e := d.edit(d.sources[d.sourceIndex(restored.Source.Name)])
	i := slices.IndexFunc(e.before.Tables, func(t *catalog.Table) bool { return t.ID == restored.Table.ID })
	e.table(i).ColumnByID(restored.Column.ID).InputLost = lost
	e.commit()
}
