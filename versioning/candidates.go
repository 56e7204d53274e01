package versioning

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/jinzhu/inflection"

	"qis/catalog"
)

// LinkEnd is a column with its place.
type LinkEnd struct {
	Source *catalog.Source
	Table  *catalog.Table
	Column *catalog.Column
}

// String is the column as a link in qis.yaml names it.
func (e LinkEnd) String() string {
	return catalog.QuoteName(e.Source.Name) + "." + e.Table.Name.String() + "." + catalog.QuoteName(e.Column.Name)
}

// LinkCandidate is a column that may refer to a key, though nothing declares that it does.
type LinkCandidate struct {
	From, To LinkEnd
	// Named says that the column's name points to the key, and Cast that the two compare only as text.
	Named, Cast bool
}

// LinkCandidates lists, for the columns of one source or of all, the keys that their names point to, and then
// those that only their types allow. Integers are never among the latter, since any two counters overlap.
func LinkCandidates(c *catalog.Catalog, source string) iter.Seq[LinkCandidate] {
	columns, byName, byType := linkEnds(c)
	columns = slices.DeleteFunc(columns, func(from LinkEnd) bool { return source != "" && from.Source.Name != source || from.refers() })
	return func(yield func(LinkCandidate) bool) {
		named := map[[2]catalog.ID]bool{}
		for _, from := range columns {
			for _, to := range keysNamedBy(from.Column.Name, byName) {
				candidate, possible := pairEnds(from, to)
				if pair := [2]catalog.ID{from.Column.ID, to.Column.ID}; possible && !named[pair] {
					named[pair], candidate.Named = true, true
					if !yield(candidate) {
						return
					}
				}
			}
		}
		for _, from := range columns {
			for _, to := range byType[from.Column.Def.Type] {
				if candidate, possible := pairEnds(from, to); possible && !named[[2]catalog.ID{from.Column.ID, to.Column.ID}] && !yield(candidate) {
					return
				}
			}
		}
	}
}

// linkEnds lists the columns that a link could use, and indexes those that are keys.
func linkEnds(c *catalog.Catalog) (columns []LinkEnd, byName map[string][]LinkEnd, byType map[catalog.Type][]LinkEnd) {
	byName, byType = map[string][]LinkEnd{}, map[catalog.Type][]LinkEnd{}
	current := func(e catalog.Element) bool { return e.Status == catalog.Live && e.Retired == 0 }
	for _, source := range c.Sources {
		for _, table := range source.Tables {
			for _, column := range table.Columns {
				if !source.Detached && !source.HoldsViews() && source.Service == nil && current(table.Element) && current(column.Element) &&
					column.Def.Type.Is(catalog.Int, catalog.BigInt, catalog.String, catalog.UUID) {
					columns = append(columns, LinkEnd{source, table, column})
				}
			}
		}
	}
	for _, key := range columns {
		if alone := []string{key.Column.Name}; !slices.Equal(key.Table.Def.Key, alone) && !key.Table.Def.Unique(alone) {
			continue
		}
		for _, name := range key.namesOfReferrers() {
			byName[name] = append(byName[name], key)
		}
		if t := key.Column.Def.Type; !t.Integer() {
			byType[t] = append(byType[t], key)
		}
	}
	return columns, byName, byType
}

// namesOfReferrers are what a column that refers to this key is likely to be called, as bareName has it.
func (e LinkEnd) namesOfReferrers() []string {
	thing, key := bareName(inflection.Singular(e.Table.Name.Name)), bareName(e.Column.Name)
	names := []string{thing + key}
	if slices.Equal(e.Table.Def.Key, []string{e.Column.Name}) {
		names = append(names, thing, thing+"id")
	}
	if !slices.Contains([]string{"id", "key", "code", "name", "title", "uuid", "number", "no", "pk"}, key) {
		names = append(names, key)
	}
	return names
}

// keysNamedBy also tries each ending of a name, so that billing_customer_id finds a customer.
func keysNamedBy(name string, byName map[string][]LinkEnd) (keys []LinkEnd) {
	previous := '_'
	for i, r := range name {
		if !inName(previous) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			keys = append(keys, byName[bareName(name[i:])]...)
		}
		previous = r
	}
	return keys
}

func inName(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func bareName(name string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !inName(r) }), ""))
}

// refers reports whether a foreign key or link already starts from the column.
func (e LinkEnd) refers() bool {
	return slices.ContainsFunc(e.Table.Relations, func(r *catalog.Relation) bool { return !r.Many && slices.Contains(r.Columns, e.Column.ID) })
}

func pairEnds(from, to LinkEnd) (LinkCandidate, bool) {
	joins := func(a, b LinkEnd) bool {
		return slices.ContainsFunc(a.Table.Relations, func(r *catalog.Relation) bool {
			return slices.Contains(r.Columns, a.Column.ID) && slices.Contains(r.TargetColumns, b.Column.ID)
		})
	}
	_, related := catalog.Common(from.Column.Def.Type, to.Column.Def.Type)
	convertible := from.Column.Def.Type.Is(catalog.String) || to.Column.Def.Type.Is(catalog.String)
	return LinkCandidate{From: from, To: to, Cast: !related}, (related || convertible) && from.Column != to.Column && !joins(from, to) && !joins(to, from)
}
