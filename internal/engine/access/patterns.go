package access

import (
	"fmt"
	"slices"

	"qis/catalog"
	"qis/versioning/repair"
)

// closeLateTables keeps a pattern that also matches a restricted table from granting the tables that appear later.
// Any of them may be a copy of the restricted one, as p_new, p_old and _p_gho are of p.
func (w *warden) closeLateTables() {
	for _, pattern := range w.grants {
		if !isPattern(pattern.Table) || w.guarded[pattern.Table] || !slices.ContainsFunc(w.grants, func(g *Grant) bool { return narrower(g, pattern) }) {
			continue
		}
		matches := matching(w.catalog, pattern.Table)
		if !slices.ContainsFunc(matches, func(p placed) bool { return w.restricts(p, pattern) }) {
			continue
		}
		w.guarded[pattern.Table] = true
		for _, p := range matches {
			h := w.held[p.key()]
			if h == nil || h.hidden || h.from.Table != pattern.Table || !w.isLateUnderAllNames(p, pattern) {
				continue
			}
			reason := fmt.Errorf("%s appeared beside a restricted table, and may be a copy of it: %s grants it once an admin accepts it", p, pattern.Table)
			w.held[p.key()] = &holding{hidden: true, late: true, denied: reason, from: h.from}
			if p.table.Status == catalog.Live {
				w.wait(repair.Partial, p, nil, reason)
			}
		}
	}
}

// restricts reports whether a table that a pattern matches is held by another grant, with less than the pattern would give.
func (w *warden) restricts(p placed, pattern *Grant) bool {
	h := w.held[p.key()]
	return h != nil && h.from != nil && !p.source.HoldsViews() && (h.columns != nil || h.rules != nil || h.hidden) && narrower(h.from, pattern)
}

// isLate reports whether a name appeared after a pattern that guards against copies was written.
func (w *warden) isLate(p placed, pattern *Grant) bool {
	if !w.guarded[pattern.Table] || p.table.Admitted != 0 {
		return false
	}
	since := w.since(p.source, pattern)
	return since != 0 && p.table.FirstSeen() > max(since, p.source.Added)
}

// isLateUnderAllNames spares a table that the pattern already granted, and that has only been renamed.
func (w *warden) isLateUnderAllNames(p placed, pattern *Grant) bool {
	return w.isLate(p, pattern) && !slices.ContainsFunc(w.moves.byKey[p.key()], func(other placed) bool {
		return w.matches[pattern](other) && !w.isLate(other, pattern) || other.table.Admitted != 0
	})
}

// quarantine closes the tables that came just as a restricted one went, and that no grant names. Where a
// source cannot prove a rename, one of them may be that table, which a pattern would then show whole.
func (w *warden) quarantine() {
	for _, source := range w.catalog.Sources {
		for _, gone := range source.Tables {
			if gone.Status != catalog.Removed || source.HoldsViews() {
				continue
			}
			if old := w.held[placed{source, gone}.key()]; old != nil && !old.hidden && (old.columns != nil || old.rules != nil) {
				w.quarantineHeirs(placed{source, gone}, old)
			}
		}
	}
}

func (w *warden) quarantineHeirs(gone placed, old *holding) {
	for _, table := range gone.source.Tables {
		p := placed{gone.source, table}
		h := w.held[p.key()]
		if table.Status != catalog.Live || max(table.Added, table.Returned) != gone.table.Left.Version || table.Admitted >= gone.table.Left.Version {
			continue
		}
		if h != nil && (h.from == old.from || h.from == nil || !isPattern(h.from.Table)) {
			continue
		}
		reason := fmt.Errorf("%s may be %s under a new name: confirm the rename, accept the new table, or name it", p, gone.table.Name)
		w.held[p.key()] = &holding{hidden: true, denied: reason}
		if h != nil {
			w.wait(repair.Partial, p, nil, reason)
		}
	}
}

// lateInView is why a table may not be read through a view of tables by pattern, or nil.
// Such a view would pick up a copy of a table that the role has a rule on, and show it whole.
func (w *warden) lateInView(p placed) error {
	for _, view := range w.catalog.Views() {
		for _, pattern := range view.Definition.Tables {
			if p.table.Admitted != 0 || p.table.FirstSeen() <= view.Definition.Baseline || !fits(pattern)(p) {
				continue
			}
			ruled := func(other placed) bool {
				h := w.held[other.key()]
				return h != nil && h.rules != nil
			}
			if !ruled(p) && slices.ContainsFunc(matching(w.catalog, pattern), ruled) {
				return fmt.Errorf("%s appeared in view %s beside a table with a row rule, and may be a copy of it: an admin must accept it", p, view.Name)
			}
		}
	}
	return nil
}
