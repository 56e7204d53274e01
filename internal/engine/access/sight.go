package access

import "qis/catalog"

// SeesAllRows reports whether a table is under no row rule, of the role or of its source's export.
func (p *Policy) SeesAllRows(id catalog.ID) bool {
	source, table := p.all.catalog.Table(id)
	_, allRows := p.sees(placed{source, table})
	return allRows
}
