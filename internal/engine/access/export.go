package access

import (
	"maps"
	"slices"

	"qis/catalog"
	"qis/versioning"
)

// exports is what the sources of a catalog let out.
type exports struct {
	held    holdings
	reviews map[string]*Review
	// guarded holds, by source, the patterns that grant no later tables.
	guarded map[string]map[string]bool
}

func (ps *Policies) resolveExports() *exports {
	c := ps.catalog
	e := &exports{held: holdings{}, reviews: map[string]*Review{}, guarded: map[string]map[string]bool{}}
	for _, source := range c.Sources {
		if source.Export == nil || source.Detached {
			continue
		}
		grants := make([]Grant, len(source.Export))
		for i, share := range source.Export {
			grants[i].Share, grants[i].Table = share, exportName(source, share)
		}
		r := &resolver{catalog: c, directory: ps.directory(), export: true}
		held := r.resolve(grants)
		w := newWarden(r, held, ps.moves(), grants)
		w.since = func(source *catalog.Source, pattern *Grant) int {
			return source.RuleBaselines[patternKey("", pattern.Table)]
		}
		w.enforce()
		e.guarded[source.Name] = w.guarded
		maps.Copy(e.held, held)
		e.reviews[source.Name] = &r.Review
	}
	return e
}

func exportName(source *catalog.Source, share catalog.Share) string {
	return catalog.QuoteName(source.Name) + "." + share.Table
}

// of is nil for a table that is not exported.
func (e *exports) of(p placed) *holding {
	// Whoever has listed a routine under its source has named it. The rows of a table stay under that one's export.
	if p.source.Export == nil || p.table.Def.IsRoutine() {
		return everything
	}
	if h := e.held[p.key()]; h != nil && !h.hidden {
		return h
	}
	return nil
}

// SetExport makes a captured source's export that of qis.yaml. A rule whose text is the same keeps its baseline.
func SetExport(draft *versioning.Draft, name string, export []catalog.Share) {
	source := draft.Catalog().Source(name)
	if source == nil || source.Export == nil && export == nil {
		return
	}
	export = slices.Clone(export)
	for i, share := range export {
		if j := slices.IndexFunc(source.Export, func(old catalog.Share) bool { return old.Table == share.Table && old.Rows == share.Rows }); j >= 0 {
			export[i].Baseline = source.Export[j].Baseline
		}
	}
	draft.SetRules(name, export, source.RuleBaselines)
	if export == nil {
		withhold(draft, source, func(placed) *holding { return everything })
	}
}

// Withhold marks in a draft what its sources do not export. It must follow each capture, before anything is bound.
func Withhold(draft *versioning.Draft) {
	policies := New(draft.Catalog(), nil)
	for _, source := range policies.catalog.Sources {
		if source.Export != nil && !source.Detached {
			withhold(draft, source, policies.exports().of)
		}
	}
}

func withhold(draft *versioning.Draft, source *catalog.Source, of func(placed) *holding) {
	draft.Withhold(source.Name, func(table *catalog.Table) (bool, func(*catalog.Column) bool, bool) {
		h := of(placed{source, table})
		if h == nil || !slices.ContainsFunc(table.Columns, h.hasColumn) {
			return false, nil, false
		}
		return true, h.hasColumn, h.allRows()
	})
}
