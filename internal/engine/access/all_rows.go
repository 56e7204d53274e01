package access

import "qis/catalog"

// ReadsAllRows reports whether the role reads a table with no row rule, of its own or of the source's export.
func (p *Policy) ReadsAllRows(id catalog.ID) bool {
	source, table := p.all.catalog.Table(id)
	if table == nil {
		return false
	}
	columns, allRows := p.sees(placed{source, table})
	return columns != nil && allRows
}
