package access

import (
	"fmt"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/versioning/repair"
)

// moves lists the tables that have had other names, or whose names or columns have changed hands.
type moves struct {
	keys []tableKey
	// byKey holds each one's elements, the live one first.
	byKey map[tableKey][]placed
}

func findMoves(c *catalog.Catalog) moves {
	m := moves{byKey: map[tableKey][]placed{}}
	for _, source := range c.Sources {
		if source.Detached || source.HoldsViews() {
			continue
		}
		aliases := map[tableKey][]placed{}
		for _, table := range source.Tables {
			if p := (placed{source, table}); table.Status == catalog.Renamed {
				aliases[p.key()] = append(aliases[p.key()], p)
			}
		}
		for _, table := range source.Tables {
			p := placed{source, table}
			contested := table.Takeover != nil || slices.ContainsFunc(table.Columns, func(c *catalog.Column) bool { return c.Takeover.Open() })
			if table.Status == catalog.Live && (contested || aliases[p.key()] != nil) {
				m.keys = append(m.keys, p.key())
				m.byKey[p.key()] = append([]placed{p}, aliases[p.key()]...)
			}
		}
	}
	return m
}

// follow is what remains of the holding of a table that has some names.
func (w *warden) follow(names []placed, h *holding) *holding {
	if isPattern(h.from.Table) {
		h = w.keepRestriction(names, h)
	}
	live := names[0].table
	names = slices.DeleteFunc(slices.Clone(names), func(p placed) bool {
		return p.table.StoodInFor(live) && (isPattern(h.from.Table) || !w.matcher(h.from.Table)(p))
	})
	narrowed := *h
	if taken, reason := w.distrust(names, h.from); reason != nil {
		w.wait(repair.Broken, taken, nil, reason)
		narrowed.denied = reason
		narrowed.columns = columnsBefore(taken.table, h)
		return &narrowed
	}
	narrowed.barred = map[string]*bar{}
	for _, p := range names {
		for _, column := range p.table.Columns {
			if b := barOn(p, column, h); b != nil && h.hasColumn(column) && narrowed.barred[column.Def.Name] == nil {
				narrowed.barred[column.Def.Name] = b
				w.wait(repair.Broken, p, calledBy(p.table, column), b.reason)
			}
		}
	}
	return &narrowed
}

// columnsBefore keeps the columns of a name's new holder out of the schema, so that old requests fit it and are denied.
func columnsBefore(table *catalog.Table, h *holding) map[string]bool {
	columns := map[string]bool{}
	for _, column := range table.Columns {
		if column.Added < table.Takeover.At.Version && h.hasColumn(column) {
			columns[column.Def.Name] = true
		}
	}
	return columns
}

// formers lists the elements of the names that a takeover's table has had, other than its own.
func (w *warden) formers(p placed) (formers []placed) {
	if p.table.Takeover == nil {
		return nil
	}
	for _, name := range p.table.Takeover.From {
		former, found := w.directory.find(catalog.QuoteName(p.source.Name) + "." + name)
		if found && former.table != p.table {
			formers = append(formers, former)
		}
	}
	return formers
}

// restriction is the grant of a table's former name, if that gave less than the table's grant does now.
func (w *warden) restriction(former, now placed, grant *Grant) *Grant {
	earlier := w.grantOf(former)
	if earlier == nil || !narrower(earlier, grant) {
		return nil
	}
	// A table that was built to replace this one was not meant by a pattern that happened to match it.
	built := now.table.Takeover != nil && now.table.Takeover.Copy && former.table.FirstSeen() > now.table.FirstSeen()
	if built && isPattern(earlier.Table) {
		return nil
	}
	return earlier
}

// keepRestriction puts a table that a pattern grants under the restriction that it had by a former name.
func (w *warden) keepRestriction(names []placed, h *holding) *holding {
	live := names[0]
	formers := slices.Clone(names[1:])
	for _, p := range names {
		formers = append(formers, w.formers(p)...)
	}
	kept := h
	for _, former := range formers {
		earlier := w.restriction(former, live, kept.from)
		if earlier == nil {
			continue
		}
		scratch := &resolver{catalog: w.catalog, directory: w.directory, export: w.export}
		conflicts := narrower(kept.from, earlier)
		kept = scratch.holding(earlier, live)
		if conflicts || kept.denied != nil {
			reason := fmt.Errorf("%s was %s, whose restriction cannot be applied to it: give it a grant of its own", live, former.table.Name)
			w.note(repair.Partial, "%v", reason)
			return &holding{hidden: true, denied: reason, from: earlier}
		}
		if h.writes == nil {
			kept.writes = nil
		}
	}
	return kept
}

// distrust finds a name of a table that has gone to it from a table that a grant was meant for, and says why that denies it.
func (w *warden) distrust(names []placed, grant *Grant) (placed, error) {
	for _, p := range names {
		takeover := p.table.Takeover
		if !takeover.Open() || takeover.At.Version == p.table.Added {
			continue
		}
		// A pattern that takes every new table has nothing to fear from an unknown one.
		suspect := takeover.Unknown && !takeover.Copy && (!isPattern(grant.Table) || w.guarded[grant.Table])
		for _, former := range w.formers(p) {
			earlier := w.grantOf(former)
			hidden := earlier == nil || w.isLate(former, earlier)
			suspect = suspect || hidden && !takeover.Copy || !hidden && w.restriction(former, p, grant) != nil
		}
		if suspect {
			return p, fmt.Errorf("another table has taken the name %s, so it is denied until an admin accepts that", p)
		}
	}
	return placed{}, nil
}

// bar is the denial of a column whose name has gone to one that was hidden.
type bar struct {
	reason error
	// known says that the new holder is known to be a hidden column, and is not just new.
	known bool
}

// barOn is nil unless a column's name has gone to one that a holding, which may be nil, did not give.
func barOn(p placed, column *catalog.Column, h *holding) *bar {
	takeover := column.Takeover
	if !takeover.Open() || column.Status == catalog.Removed || column.Status == catalog.Restored || h != nil && h.columns == nil {
		return nil
	}
	known := slices.ContainsFunc(takeover.From, func(name string) bool { return name != column.Def.Name && (h == nil || !lists(h.from, name)) })
	if !known && !takeover.Unknown {
		return nil
	}
	element := query.ElementName(p.table.Name, column.SourceName())
	return &bar{fmt.Errorf("another column has taken the name %s, so it is denied until an admin accepts that", element), known}
}

// calledBy is the element by which a decision names a column: the one that it has superseded, while that waits too.
func calledBy(table *catalog.Table, column *catalog.Column) *catalog.Column {
	for _, old := range table.Columns {
		if old.Superseded() && old.Status == catalog.Removed && old.Change.At.Version == column.Added && old.Change.Column == column.Def.Name {
			return old
		}
	}
	return column
}

// bars is why the holding denies a column, or nil. An old field that is null or restored shows nothing of the new holder.
func (h *holding) bars(column *catalog.Column) error {
	b := h.barred[column.Def.Name]
	if b == nil || column.Status == catalog.Restored || column.Status == catalog.Removed && !b.known {
		return nil
	}
	return b.reason
}

// contests is why a granted query or view may not read a table or column, to which the role itself needs no right. column may be nil.
func (w *warden) contests(p placed, column *catalog.Column) error {
	h := w.held[p.key()]
	if h != nil && h.late {
		h = nil
	}
	if column != nil {
		if b := barOn(p, column, h); b != nil {
			return b.reason
		}
		return nil
	}
	if h == nil {
		if _, reason := w.distrust(w.moves.byKey[p.key()], &Grant{Share: catalog.Share{Table: "a query"}}); reason != nil {
			return reason
		}
	}
	return w.lateInView(p)
}

// WaitsAmong lists what the role is denied of the tables and columns that its stored queries and views use.
func (p *Policy) WaitsAmong(uses []repair.Use) (waits []Wait) {
	w := p.resolved().warden
	if w == nil {
		return nil
	}
	for _, use := range uses {
		if reason := w.contests(placed{use.Source, use.Table}, use.Column); reason != nil {
			waits = append(waits, Wait{use, reason})
		}
	}
	return waits
}
