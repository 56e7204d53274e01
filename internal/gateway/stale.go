package gateway

import (
	"slices"

	"qis/catalog"
	"qis/internal/gateway/publisher/sampling"
	"qis/query"
	"qis/versioning/repair"
)

// tableRead is a table that a plan reads, under the name that its source has for it.
type tableRead struct {
	source *watched
	name   catalog.TableName
	// element is its name in notices.
	element string
	// id is that of its live element. inDoubt says that one of its columns may yet prove to mean what it did.
	id      catalog.ID
	samples *sampling.Table
	inDoubt bool
}

func (gen *generation) tablesRead(uses []repair.Use) (tables []tableRead) {
	for _, use := range uses {
		source := gen.declared.source(use.Source.Name)
		if source == nil || use.Table.Status == catalog.Removed || use.Column != nil {
			continue
		}
		read := tableRead{source: source, name: use.Table.Def.Name, element: use.Table.Name.String(), id: liveTable(use).ID, inDoubt: inDoubt(use.Table)}
		read.samples = gen.declared.gateway.samples.Of(read.id)
		if !slices.Contains(tables, read) {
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
