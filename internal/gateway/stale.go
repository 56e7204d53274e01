package gateway

import (
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/versioning"
)

// tableRead is a table that a plan reads, under the name that its source has for it.
type tableRead struct {
	source *watched
	name   catalog.TableName
	// element is its name in notices.
	element string
}

func (gen *generation) tablesRead(uses []versioning.Use) (tables []tableRead) {
	for _, use := range uses {
		read := tableRead{gen.declared.source(use.Source.Name), use.Table.Def.Name, use.Table.Name.String()}
		if read.source != nil && use.Table.Status != catalog.Removed && !slices.Contains(tables, read) {
			tables = append(tables, read)
		}
	}
	return tables
}

// staleNotices declares the tables that are answered from a copy which the last check could not bring up to date.
func (p *prepared) staleNotices() (notices []query.Notice) {
	for _, read := range p.tables {
		if health := read.source.health.Load(); health != nil && health.stale(read.name) {
			notices = append(notices, query.Notice{
				Code: query.SourceStale, Element: read.element,
				Message: "the latest version of " + read.source.Name + "." + read.element + " cannot be read, so its rows are those of the last that could",
			})
		}
	}
	return notices
}

func (h *SourceHealth) stale(table catalog.TableName) bool {
	return h.copied && (h.Err != nil || slices.Contains(h.staleTables, table))
}
