package catalog

// Share is a part of some tables: what a source exports, or what a role may read.
type Share struct {
	// Table is a dotted name, in which * stands for any characters.
	Table string `json:"table"`
	// Columns is empty for all columns, those that come later too.
	Columns []string `json:"columns,omitempty"`
	// Rows is a SQL condition, or empty for all rows. Baseline is the catalog version that it was first bound to, or 0.
	Rows     string `json:"rows,omitempty"`
	Baseline int    `json:"baseline,omitempty"`
}

// Part is a catalog of the same version that holds only some of c.
func (c *Catalog) Part(sources []*Source, queries []*Query, operations []*Operation) *Catalog {
	return &Catalog{Stamp: c.Stamp, LastID: c.LastID, Sources: sources, Queries: queries, Operations: operations, whole: c.Whole()}
}

// Whole is the catalog that c is a part of, or c itself. Stored queries and views are read against it.
func (c *Catalog) Whole() *Catalog {
	if c.whole != nil {
		return c.whole
	}
	return c
}
