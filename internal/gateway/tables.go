package gateway

import (
	"context"
	"slices"
	"time"

	"qis/catalog"
	"qis/internal/gateway/generation"
	"qis/internal/gateway/upstream"
	"qis/internal/gateway/upstream/sampling"
	"qis/query"
	"qis/versioning/evidence"
	"qis/versioning/repair"
)

// tableRead is a table that a plan reads, under the name that its source has for it.
type tableRead struct {
	source *upstream.Source
	name   catalog.TableName
	// element is its name in notices.
	element string
	// id is that of its live element. inDoubt says that one of its columns may yet prove to mean what it did.
	id      catalog.ID
	samples *sampling.Table
	inDoubt bool
}

func (g *Gateway) tablesRead(view *generation.View, uses []repair.Use) (tables []tableRead) {
	for _, use := range uses {
		source := view.Sources.Find(use.Source.Name)
		if source == nil || use.Table.Status == catalog.Removed || use.Column != nil {
			continue
		}
		read := tableRead{source: source, name: use.Table.Def.Name, element: use.Table.Name.String(), id: use.LiveTable().ID, inDoubt: inDoubt(use.Table)}
		read.samples = g.Samples.Of(read.id)
		if !slices.Contains(tables, read) {
			tables = append(tables, read)
		}
	}
	return tables
}

// staleNotices declares the tables that are answered from a copy which the last check could not bring up to date.
func (p *Plan) staleNotices() (notices []query.Notice) {
	for _, read := range p.tables {
		if read.source.Health().Stale(read.name) {
			notices = append(notices, query.Notice{
				Code: query.SourceStale, Element: read.element,
				Message: "the latest version of " + read.source.Name + "." + read.element + " cannot be read, so its rows are those of the last that could",
			})
		}
	}
	return notices
}

// inDoubt reports whether a column of a table has had a change of late that a backfill may yet resolve.
func inDoubt(table *catalog.Table) bool {
	return slices.ContainsFunc(table.Columns, func(c *catalog.Column) bool {
		return c.Change != nil && c.Change.Accepted == 0 && c.Status != catalog.Restored && time.Since(c.Change.At.At) < evidence.Day
	})
}

// glanceAt notes that a request uses some tables, and looks at those whose rows may have changed meaning with no sign.
// It reports whether that has changed the catalog, so that the request must run again.
func (g *Gateway) glanceAt(ctx context.Context, view *generation.View, tables []tableRead, writing bool) (changed bool) {
	if view.Config.Ephemeral {
		return false
	}
	for _, read := range tables {
		read.source.Sampler.Use(read.samples)
		if !read.inDoubt && !read.samples.Watched() {
			continue
		}
		source, table := view.Catalog.Table(read.id)
		glance := read.source.Sampler.Glance
		if writing {
			glance = read.source.Sampler.GlanceNow
		}
		if glance(ctx, source, table) {
			_ = g.Check(ctx, read.source, time.Now(), true) // if it fails, so does the source
		}
		_, now := g.Current().Catalog.Table(read.id)
		changed = changed || now != table
	}
	return changed
}
