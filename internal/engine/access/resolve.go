package access

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/versioning"
	"qis/versioning/repair"
)

// holdings is all that a role has, or a source exports.
type holdings map[tableKey]*holding

// resolver binds grants to the tables of a catalog.
type resolver struct {
	catalog   *catalog.Catalog
	directory directory
	// export is set where the grants are a source's export.
	export bool
	// precedents holds, by its text, how each rule of the pattern at hand has fared.
	precedents map[string]*precedent
	Review
}

// resolve gives each table to the most precise grant that covers it.
func (r *resolver) resolve(grants []Grant) holdings {
	held, named := holdings{}, map[tableKey]placed{}
	for _, grant := range byPrecision(grants) {
		if isPattern(grant.Table) {
			r.pattern(grant, held)
			continue
		}
		// Where two names have come to mean one table, the grant under its present name holds.
		p, ok := r.table(grant)
		if ok && named[p.key()].table == p.table {
			r.mistake(grant, fmt.Errorf("it names %s twice", p))
			held[p.key()] = &holding{denied: errors.New("it is named twice"), hidden: true, from: grant}
		} else if ok && (held[p.key()] == nil || named[p.key()].table.Status != catalog.Live) {
			held[p.key()], named[p.key()] = r.holding(grant, p), p
		}
	}
	return held
}

func (r *resolver) table(grant *Grant) (placed, bool) {
	p, found := r.directory.find(grant.Table)
	switch {
	case !found:
		r.mistake(grant, unknown(r.catalog, grant.Table))
		return p, false
	case p.table.Def.IsRoutine():
		r.mistake(grant, fmt.Errorf("%s is a routine, not a table: a role lists it under routines, and an export need not", p))
		return p, false
	case p.table.Withheld && !r.export:
		r.note(repair.Partial, "its source does not export %s", p)
		return p, false
	case p.table.Status == catalog.Removed:
		r.note(repair.Partial, "%s was removed", p)
	case p.table.Status == catalog.Renamed:
		r.note(repair.Repaired, "table %s is now %s", p, p.table.Def.Name)
	}
	r.Uses = append(r.Uses, p.use())
	return p, true
}

// pattern gives a grant the tables that are still free. One that its rule or its columns do not fit is closed to it.
func (r *resolver) pattern(grant *Grant, held holdings) {
	matches := matching(r.catalog, grant.Table)
	parts := catalog.SplitName(grant.Table)
	isItsSource := func(s *catalog.Source) bool { return strings.EqualFold(s.Name, parts[0]) && !s.Detached }
	if len(matches) == 0 && len(parts) > 1 && !isPattern(parts[0]) && !slices.ContainsFunc(r.catalog.Sources, isItsSource) {
		r.mistake(grant, unknown(r.catalog, grant.Table))
	}
	r.precedents = map[string]*precedent{}
	defer func() { r.precedents = nil }()
	var unruled *holding
	var misfit error
	fitted := false
	// A present name comes before an alias, whose rule might bind to columns that have since gone.
	slices.SortStableFunc(matches, func(a, b placed) int { return cmp.Compare(a.table.Status, b.table.Status) })
	for _, p := range matches {
		if held[p.key()] != nil || p.table.Withheld && !r.export {
			continue
		}
		h := unruled
		if h == nil {
			h = r.holding(grant, p)
		}
		if grant.Rows == "" && len(grant.Columns)+len(grant.Write) == 0 {
			unruled = h
		}
		held[p.key()] = h
		if h.hidden {
			misfit = h.denied
		} else {
			fitted = true
		}
	}
	if !fitted && misfit != nil && grant.Baseline == 0 {
		r.mistake(grant, misfit)
	}
}

func (r *resolver) holding(grant *Grant, p placed) *holding {
	h := &holding{from: grant, columns: r.columns(grant, p, grant.Columns)}
	r.restrict(h, p, grant.Rows, grant.Baseline)
	rows := holding{from: grant}
	if !h.hidden {
		r.restrict(&rows, p, grant.WriteRows, grant.WriteBaseline)
		r.presets(&rows, grant, p)
	}
	for operation, names := range grant.Write {
		write := rows
		write.columns = h.columns
		if len(names) > 0 {
			write.columns = r.columns(grant, p, names)
		}
		if h.writes == nil {
			h.writes = map[query.WriteKind]*holding{}
		}
		h.writes[operation] = &write
	}
	return h
}

func (r *resolver) columns(grant *Grant, p placed, names []string) map[string]bool {
	if len(names) == 0 {
		return nil
	}
	columns := map[string]bool{}
	for _, name := range names {
		column := columnNamed(p.table, name)
		if column == nil {
			if !isPattern(grant.Table) {
				r.mistake(grant, unknownColumn(r.catalog, p, name))
			}
			continue
		}
		switch element := query.ElementName(p.table.Name, column.Name); {
		case column.Withheld && !r.export:
			r.note(repair.Partial, "source %s does not export column %s", p.source.Name, element)
			continue
		case column.Superseded() && column.Status == catalog.Removed && column.Retired == 0:
			r.note(repair.Partial, "column %s changed meaning in source %s", element, p.source.Name)
		case column.Status == catalog.Removed && column.Retired == 0:
			r.note(repair.Partial, "column %s was removed from source %s", element, p.source.Name)
		case column.Status == catalog.Renamed:
			r.note(repair.Repaired, "column %s is now %s", element, catalog.QuoteName(column.Def.Name))
		case column.Status == catalog.Restored:
			r.note(repair.Repaired, "column %s is computed as %s", element, column.Expression)
		}
		columns[column.Def.Name] = true
		if heir := p.table.Holder(column.SourceName()); heir != nil && column.Superseded() && column.Status != catalog.Renamed {
			columns[heir.Def.Name] = true // the grant is of the source's column, in each of its meanings
		}
		r.Uses = append(r.Uses, repair.Use{Source: p.source, Table: p.table, Column: column, As: column.Current().Type, Role: repair.Output})
	}
	return columns
}

func unknownColumn(c *catalog.Catalog, p placed, name string) error {
	_, _, err := versioning.Resolve(c, p.source.Name, query.ElementName(p.table.Name, name))
	if err == nil || p.source.HoldsViews() {
		return fmt.Errorf("%s has no column %s", p, name)
	}
	return err
}

// restrict puts a holding under a rule, if there is one, or denies it where the rule cannot be trusted.
func (r *resolver) restrict(h *holding, p placed, text string, baseline int) {
	if text == "" {
		return
	}
	condition := &rule{placed: p, text: text, baseline: baseline, export: r.export}
	h.rules = []*rule{condition}
	if p.table.Status == catalog.Removed {
		h.denied = fmt.Errorf("%s was removed", p)
		return
	}
	if uses, alike := r.precedents[text].appendUses(r.Uses, p); alike {
		r.Uses, condition.claims = uses, r.precedents[text].claims
		return
	}
	report, err := condition.examine(r.catalog)
	if err != nil {
		h.denied = fmt.Errorf("the row rule on %s does not hold: %w", p, err)
	} else if r.precedents != nil {
		r.precedents[text] = precedentOf(condition, report)
	}
	switch {
	case report == nil && isPattern(h.from.Table):
		h.hidden = true
		return
	case report == nil && baseline == 0:
		r.mistake(h.from, h.denied)
		return
	case err != nil:
		r.note(repair.Broken, "%v, so the table is denied", h.denied)
		r.Waits = append(r.Waits, condition.waits...)
	}
	if report != nil {
		r.Uses = append(r.Uses, report.Uses...)
		r.bound = append(r.bound, boundRule{p.source.Name, h.from.Table, text})
		for _, mended := range report.Repairs {
			r.note(repair.Repaired, "%s", mended)
		}
	}
}

// mistake records a fault in a grant, which no change in a source can have caused.
func (r *resolver) mistake(grant *Grant, err error) {
	m := Mistake{Place: grant.Place, Err: err}
	if unbound, ok := errors.AsType[*sqltext.Error](err); ok {
		m.Source = unbound.UnknownSource
		m.Missing = unbound.UnknownTable != "" || unbound.UnknownSource != ""
	} else if _, found := r.directory.find(grant.Table); !found {
		if parts := catalog.SplitName(grant.Table); len(parts) > 1 {
			m.Source = parts[0]
		}
		m.Missing = true
	}
	r.Mistakes = append(r.Mistakes, m)
	r.note(repair.Broken, "%v", err)
}
