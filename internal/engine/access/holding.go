package access

import (
	"errors"
	"maps"
	"slices"

	"qis/catalog"
	"qis/query"
)

// holding is what a role or an export has of one table, as one catalog version finds it.
type holding struct {
	// columns holds their names in the source today, or is nil for all.
	columns map[string]bool
	// rules are nil for all rows. A row must meet one of them.
	rules []*rule
	// denied is why no row may be read, and hidden keeps such a table out of the schema too.
	denied error
	hidden bool
	// late marks a table that is hidden only since it came after its pattern. A granted query may still read it.
	late bool
	// barred holds the columns, by their names in the source today, whose names have gone to hidden ones.
	barred map[string]*bar
	// writes holds the columns and the further rules of each kind of write.
	writes map[query.WriteKind]*holding
	// presets, on a write, are the values that it always gives.
	presets []preset
	// within, on an inherited write, holds the rules for reading of the roles that it came through.
	within [][]*rule
	// from is the grant behind it.
	from *Grant
}

var everything = &holding{}

func (h *holding) hasColumn(column *catalog.Column) bool {
	return h.columns == nil || h.columns[column.Def.Name]
}

func (h *holding) allRows() bool { return h.rules == nil && h.denied == nil }

func (h *holding) coversColumns(other *holding) bool {
	for name := range other.columns {
		if h.columns != nil && !h.columns[name] {
			return false
		}
	}
	return h.columns == nil || other.columns != nil
}

func (h *holding) coversRows(other *holding) bool {
	lacks := func(r *rule) bool { return !slices.ContainsFunc(h.rules, r.same) }
	return h.rules == nil || other.rules != nil && !slices.ContainsFunc(other.rules, lacks)
}

var errAmbiguous = errors.New("the roles that it inherits from differ in both columns and rows, so it must have an entry of its own")

// unite is all that either of two inherited holdings has. Where each has columns or rows that the other
// lacks, their sum would show cells that neither does, and so it is denied.
func unite(a, b *holding) *holding {
	if a == b || b.denied != nil {
		return a
	}
	if a.denied != nil {
		return b
	}
	sum := *a
	switch {
	case a.coversColumns(b) && a.coversRows(b):
	case b.coversColumns(a) && b.coversRows(a):
		sum = *b
	case a.coversColumns(b) && b.coversColumns(a):
		sum.rules = slices.Concat(a.rules, slices.DeleteFunc(slices.Clone(b.rules), func(r *rule) bool { return slices.ContainsFunc(a.rules, r.same) }))
	case a.coversRows(b) && b.coversRows(a):
		sum.columns = maps.Clone(a.columns)
		maps.Copy(sum.columns, b.columns)
	default:
		return &holding{denied: errAmbiguous, hidden: true, from: a.from}
	}
	// Each kind of write stays with the columns and rows of the first role that allows it.
	sum.writes = map[query.WriteKind]*holding{}
	for _, parent := range []*holding{b, a} {
		for operation, write := range parent.writes {
			narrowed := *write
			narrowed.within = append(slices.Clip(write.within), parent.rules)
			sum.writes[operation] = &narrowed
		}
	}
	return &sum
}
