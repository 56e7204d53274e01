package access

import "qis/catalog"

// SeenColumns says which columns of a table the role may read. It is nil where the role does not see the table.
func (p *Policy) SeenColumns(source *catalog.Source, table *catalog.Table) func(*catalog.Column) bool {
	columns, _ := p.sees(placed{source, table})
	return columns
}
