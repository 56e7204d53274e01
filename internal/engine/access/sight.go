package access

import (
	"cmp"
	"slices"
	"strings"

	"qis/catalog"
)

// sight says what of a table is seen: nothing where columns is nil, and otherwise some columns of all or some rows.
type sight func(placed) (columns func(*catalog.Column) bool, allRows bool)

// sees is the role's sight of the catalog that the policy was made for.
func (p *Policy) sees(table placed) (func(*catalog.Column) bool, bool) {
	exported, held := p.all.exports().of(table), p.of(table)
	if exported == nil || held == nil || held.hidden || table.table.Withheld {
		return nil, false
	}
	return func(c *catalog.Column) bool {
		// A denied name stays, so that old requests fit the schema. The column that has taken it does not appear.
		return !c.Withheld && exported.hasColumn(c) && p.hasColumn(table.source, held, c) && (c.Original == "" || p.bars(table, c) == nil)
	}, exported.allRows() && held.allRows()
}

// bars is why the role or the export denies a column of a table that both hold, or nil.
func (p *Policy) bars(table placed, column *catalog.Column) error {
	return cmp.Or(p.all.exports().of(table).bars(column), p.of(table).bars(column))
}

// SeenColumns says which columns of a table the role may read. It is nil where the role does not see the table.
func (p *Policy) SeenColumns(source *catalog.Source, table *catalog.Table) func(*catalog.Column) bool {
	columns, _ := p.sees(placed{source, table})
	return columns
}

// ReadsAllRows reports whether the role reads a table with no row rule, of its own or of the source's export.
func (p *Policy) ReadsAllRows(id catalog.ID) bool {
	source, table := p.all.catalog.Table(id)
	if table == nil {
		return false
	}
	_, allRows := p.sees(placed{source, table})
	return allRows
}

// MayKnowOf reports whether the role curates, or has a grant that names a source, which the catalog may not have yet.
func (p *Policy) MayKnowOf(source string) bool {
	return Curates(p.Role.Name) || slices.ContainsFunc(p.lineage, func(role *Role) bool {
		names := func(name string) bool {
			parts := catalog.SplitName(name)
			return len(parts) > 1 && strings.EqualFold(parts[0], source)
		}
		return slices.ContainsFunc(role.Fields, names) || slices.ContainsFunc(role.Tables, func(grant Grant) bool { return names(grant.Table) })
	})
}

// Restricts reports whether some role sees only some of a table's rows.
func (ps *Policies) Restricts(id catalog.ID) bool {
	return slices.ContainsFunc(ps.roles, func(role Role) bool {
		policy := ps.Of(role.Name)
		_, seen := policy.Catalog().Table(id)
		return seen != nil && !policy.ReadsAllRows(id)
	})
}
