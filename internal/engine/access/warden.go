package access

import (
	"cmp"
	"slices"
	"strings"

	"qis/catalog"
	"qis/versioning/repair"
)

// warden sees to it that no change at a source widens what a role or an export has.
// Grants go by names, so it looks at what has come to stand behind each.
type warden struct {
	*resolver
	held holdings
	// grants are all that the holdings come from, in the order in which they apply to a table.
	grants []*Grant
	// since gives the version after which a pattern grants no new table of a source, or 0 if none is recorded yet.
	since func(source *catalog.Source, pattern *Grant) int
	// guarded holds the patterns that also match a restricted table.
	guarded map[string]bool
	moves   moves
	matches map[*Grant]func(placed) bool
}

// Wait is a table or column that is denied until an admin accepts a change.
type Wait struct {
	repair.Use
	Reason error
}

// newWarden takes the grants of a role and then those of each role that it inherits from.
func newWarden(r *resolver, held holdings, moves moves, levels ...[]Grant) *warden {
	w := &warden{resolver: r, held: held, moves: moves, guarded: map[string]bool{}, matches: map[*Grant]func(placed) bool{}}
	for _, grants := range levels {
		w.grants = append(w.grants, byPrecision(grants)...)
	}
	for _, grant := range w.grants {
		w.matches[grant] = r.matcher(grant.Table)
	}
	return w
}

func byPrecision(grants []Grant) []*Grant {
	ordered := make([]*Grant, len(grants))
	for i := range grants {
		ordered[i] = &grants[i]
	}
	slices.SortStableFunc(ordered, func(a, b *Grant) int { return cmp.Compare(precision(b.Table), precision(a.Table)) })
	return ordered
}

// matcher tests whether a grant's name or pattern is that of a table element itself.
func (r *resolver) matcher(name string) func(placed) bool {
	if isPattern(name) {
		return fits(name)
	}
	named, _ := r.directory.find(name)
	return func(p placed) bool { return p.table == named.table }
}

// enforce narrows the holdings.
func (w *warden) enforce() {
	w.quarantine()
	w.closeLateTables()
	for _, key := range w.moves.keys {
		if h := w.held[key]; h != nil && !h.hidden {
			w.held[key] = w.follow(w.moves.byKey[key], h)
		}
	}
}

// grantOf is the grant that a name has, whatever table it leads to, or nil.
func (w *warden) grantOf(p placed) *Grant {
	for _, grant := range w.grants {
		if w.matches[grant](p) {
			return grant
		}
	}
	return nil
}

// narrower reports whether a grant holds back a column or a row that another gives.
func narrower(a, b *Grant) bool {
	unlisted := func(name string) bool { return !lists(a, name) }
	return a.Rows != "" && a.Rows != b.Rows || len(a.Columns) > 0 && (len(b.Columns) == 0 || slices.ContainsFunc(b.Columns, unlisted))
}

func lists(grant *Grant, column string) bool {
	return slices.ContainsFunc(grant.Columns, func(name string) bool { return strings.EqualFold(name, column) })
}

// wait records that an element is denied until an admin decides.
func (w *warden) wait(grade repair.Grade, p placed, column *catalog.Column, reason error) {
	w.Waits = append(w.Waits, Wait{repair.Use{Source: p.source, Table: p.table, Column: column, Role: repair.Read}, reason})
	w.note(grade, "%v", reason)
}
