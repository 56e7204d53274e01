package versioning

import (
	"slices"

	"qis/catalog"
)

// SetRules records what a source exports, and the baselines of the row rules that roles have on its tables.
func (d *Draft) SetRules(name string, export []catalog.Share, baselines map[string]int) {
	e := d.editSource(name)
	e.source.Export, e.source.RuleBaselines = append([]catalog.Share(nil), export...), cloneOrNil(baselines)
	e.commit()
}

// SetUse records whether a source that has been captured may be written to, and whether it is told its callers' claims.
func (d *Draft) SetUse(name string, writable, readsClaims bool) {
	if i := d.sourceIndex(name); i >= 0 && (d.sources[i].Writable != writable || d.sources[i].ReadsClaims != readsClaims) {
		e := d.edit(d.sources[i])
		e.source.Writable = writable
		e.source.ReadsClaims = readsClaims
		e.commit()
	}
}

// Exporter says of a table whether any of it may leave its source, which columns may, and whether all rows may.
type Exporter func(*catalog.Table) (exported bool, columns func(*catalog.Column) bool, allRows bool)

// Withhold marks the tables and columns of a source that it does not export, and drops every sample that they may be in.
func (d *Draft) Withhold(name string, export Exporter) {
	e := d.editSource(name)
	for i, table := range e.before.Tables {
		exported, columns, allRows := export(table)
		if table.Withheld == exported {
			e.table(i).Withheld = !exported
		}
		for j, column := range table.Columns {
			withheld := !exported || !columns(column)
			if column.Withheld != withheld {
				e.table(i).Columns[j].Withheld = withheld
			}
			if column.Def.Sample != "" && (withheld || !allRows) {
				e.table(i).Columns[j].Def.Sample = ""
			}
		}
	}
	e.commit()
}

// Exported reports whether a delta tells only of what its source exports, as a catalog has it.
func Exported(c *catalog.Catalog, delta Delta) bool {
	source, table := c.Table(delta.Table)
	if table == nil || source.Export == nil {
		return true
	}
	withheld := func(column *catalog.Column) bool { return column != nil && column.Withheld }
	if delta.Kind == Key || delta.Kind == ForeignKey {
		leadsOut := func(relation *catalog.Relation) bool {
			_, target := c.Table(relation.Target)
			return !relation.Many && (target.Withheld || slices.ContainsFunc(target.Columns, withheld))
		}
		return !slices.ContainsFunc(table.Columns, withheld) && !slices.ContainsFunc(table.Relations, leadsOut)
	}
	return !table.Withheld && !withheld(table.ColumnByID(delta.Column))
}

// exportedDeltas leaves out those about what is withheld. The patches of the rest, which are of whole tables, go too.
func exportedDeltas(c *catalog.Catalog, all []Delta) (deltas []Delta) {
	for _, delta := range all {
		if source := c.Source(delta.Source); source != nil && source.Export != nil {
			delta.Patch = nil
		}
		if Exported(c, delta) {
			deltas = append(deltas, delta)
		}
	}
	return deltas
}

// exportedOnly is a source as curators may name its elements.
func exportedOnly(source *catalog.Source) *catalog.Source {
	if source.Export == nil {
		return source
	}
	part := *source
	part.Tables = slices.DeleteFunc(slices.Clone(source.Tables), func(t *catalog.Table) bool { return t.Withheld })
	return &part
}
