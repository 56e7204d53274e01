package access

import (
	"fmt"
	"maps"
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/versioning/repair"
)

// preset is the value that a role's writes give a column, whatever the caller sends.
type preset struct {
	// column is its name in the source today.
	column string
	value  query.Expr
	text   string
	claims []claim
}

// presets binds those of a grant. Where one cannot be, the role may not write.
func (r *resolver) presets(write *holding, grant *Grant, p placed) {
	for _, name := range slices.Sorted(maps.Keys(grant.Set)) {
		column := columnNamed(p.table, name)
		if column == nil {
			write.hidden = true
			if !isPattern(grant.Table) {
				r.mistake(grant, unknownColumn(r.catalog, p, name))
			}
			continue
		}
		r.Uses = append(r.Uses, repair.Use{Source: p.source, Table: p.table, Column: column, As: column.Current().Type, Role: repair.Filter})
		value, parameters, err := sqltext.BindValue(grant.Set[name], column.Current().Type, r.catalog)
		switch {
		case !column.Bound() || column.Superseded():
			write.denied = fmt.Errorf("column %s, which its writes set, is gone or has changed meaning", query.ElementName(p.table.Name, column.Name))
			r.note(repair.Broken, "%v", write.denied)
		case err != nil && len(column.Fields) > 1:
			write.denied = fmt.Errorf("the value that its writes give %s no longer fits: %w", name, err)
			r.note(repair.Broken, "%v", write.denied)
		case err != nil:
			write.hidden = true
			r.mistake(grant, fmt.Errorf("set %s: %w", name, err))
		default:
			claims := query.Map(parameters, func(p sqltext.Parameter) claim { return claim{p.Name, p.Type, p.IsSet} })
			write.presets = append(write.presets, preset{column.Def.Name, value, grant.Set[name], claims})
		}
	}
}

func (h *holding) presetsColumn(column *catalog.Column) bool {
	return slices.ContainsFunc(h.presets, func(p preset) bool { return p.column == column.Def.Name })
}

func samePresets(a, b *holding) bool {
	return slices.EqualFunc(a.presets, b.presets, func(x, y preset) bool { return x.column == y.column && x.text == y.text })
}

// withPresets is a mutation that also sets what the role's writes always do. Their claims become arguments of a.
func (a *Authorized) withPresets(m *query.Mutation, table *catalog.Table, write *holding) *query.Mutation {
	if len(write.presets) == 0 || m.Kind == query.Delete {
		return m
	}
	wider := *m
	wider.Rows = slices.Clone(m.Rows)
	if m.Conflict != nil {
		wider.Conflict = new(*m.Conflict)
	}
	for _, p := range write.presets {
		column := table.Holder(p.column)
		wider.Set = append(slices.Clip(wider.Set), query.Assigned{Column: column.ID, Of: column.Current().Type})
		for i, row := range wider.Rows {
			wider.Rows[i] = append(slices.Clip(row), a.withClaims(p.value, p.claims))
		}
		if m.Conflict != nil && len(m.Conflict.Update) > 0 {
			wider.Conflict.Update = append(slices.Clip(wider.Conflict.Update), column.ID)
		}
	}
	return &wider
}
