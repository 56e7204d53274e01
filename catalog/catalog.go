package catalog

import (
	"errors"
	"sync"
	"time"
)

// Catalog is one version of everything that qis has published. It is immutable once shared:
// a change makes a new Catalog, which points to the same sources and tables where they are unchanged.
type Catalog struct {
	Stamp
	// LastID is the highest element id ever given out.
	LastID  ID
	Sources []*Source
	Queries []*Query
	// Operations are in order of id.
	Operations []*Operation

	// whole is set on a Part.
	whole *Catalog
	// Grants says which fields of services a Part has. With nil it has none.
	Grants func(*Column) bool

	deriveOnce sync.Once
	derived    any
	namesOnce  sync.Once
	names      map[string]bool

	indexOnce sync.Once
	tables    map[ID]placedTable
}

type placedTable struct {
	source *Source
	table  *Table
}

// Query is the definition of a stored query.
type Query struct {
	Name        string               `json:"name"`
	Description string               `json:"description,omitempty"`
	SQL         string               `json:"sql"`
	Params      map[string]ParamSpec `json:"params,omitempty"`
	Cache       time.Duration        `json:"cache,omitempty"`
	// Refresh is how often cached results are computed again ahead of requests, or 0.
	Refresh time.Duration `json:"refresh,omitempty"`
	// Declared marks a query from qis.yaml, which is read-only through the API.
	Declared bool   `json:"declared,omitempty"`
	Author   string `json:"author,omitempty"`
	Revision int    `json:"revision"`
	// Baseline is the catalog version that the SQL was first bound to. Its columns keep
	// the types that they had then. It is 0 while a source that it names has never been captured.
	Baseline int `json:"baseline"`
}

// LeastRefresh is the shortest Refresh of a query.
const LeastRefresh = time.Second

// CheckCache finds what is wrong with a query's Cache and Refresh.
func (q *Query) CheckCache() error {
	if q.Refresh != 0 && (q.Refresh < LeastRefresh || q.Refresh >= q.Cache) {
		return errors.New("refresh must be at least 1s, and needs a cache that is longer")
	}
	return nil
}

// ParamSpec is what an author may say of a parameter, beyond what its use in the SQL shows.
type ParamSpec struct {
	Description string `json:"description,omitempty"`
	Type        Type   `json:"type,omitzero"`
	// Default is the default value as JSON, or empty.
	Default string `json:"default,omitempty"`
}

// Source finds a source that is being served.
func (c *Catalog) Source(name string) *Source {
	return find(c.Sources, func(s *Source) bool { return s.Name == name && !s.Detached })
}

// Query finds a stored query.
func (c *Catalog) Query(name string) *Query {
	return find(c.Queries, func(q *Query) bool { return q.Name == name })
}

// Table finds a table element and its source. Call it only on a catalog that is complete.
func (c *Catalog) Table(id ID) (*Source, *Table) {
	c.indexOnce.Do(func() {
		c.tables = map[ID]placedTable{}
		for _, source := range c.Sources {
			for _, table := range source.Tables {
				c.tables[table.ID] = placedTable{source, table}
			}
		}
	})
	placed := c.tables[id]
	return placed.source, placed.table
}
