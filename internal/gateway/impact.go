package gateway

import (
	"context"
	"slices"

	"qis/catalog"
	"qis/graph/project"
	"qis/internal/store"
	"qis/versioning"
)

// QueryStatus is a stored query with its grade. Signature and Uses are nil where its text does not bind.
type QueryStatus struct {
	*catalog.Query
	Grade     versioning.Grade
	Reasons   []string
	Signature *project.Stored
	Uses      []versioning.Use
}

func (q *storedQuery) status() QueryStatus {
	status := QueryStatus{Query: q.Query, Signature: q.signature, Uses: q.uses()}
	status.Grade, status.Reasons = q.grade()
	return status
}

func (q *storedQuery) uses() []versioning.Use {
	if q.report == nil {
		return nil
	}
	return q.report.Uses
}

func statuses(queries []*storedQuery) []QueryStatus {
	list := make([]QueryStatus, len(queries))
	for i, stored := range queries {
		list[i] = stored.status()
	}
	return list
}

// Queries grades each stored query against the sources as they are.
func (g *Gateway) Queries(ctx context.Context) []QueryStatus {
	return statuses(g.generationOf(ctx).queries)
}

// QueryUse is one way in which a stored query uses a table or column.
type QueryUse struct {
	versioning.Use
	Query string

	stored *storedQuery
}

// useIndex finds the uses of a table or column by its id. A use of an alias is also one of what it stands for.
type useIndex map[catalog.ID][]QueryUse

func indexUses(queries []*storedQuery) useIndex {
	index := useIndex{}
	for _, stored := range queries {
		for _, use := range stored.uses() {
			for _, id := range elementsBehind(use) {
				index[id] = append(index[id], QueryUse{use, stored.Name, stored})
			}
		}
	}
	return index
}

func elementsBehind(use versioning.Use) []catalog.ID {
	tables := []*catalog.Table{use.Table}
	if use.Table.Def.Name != use.Table.Name {
		if heir := use.Source.Table(use.Table.Def.Name); heir != nil {
			tables = append(tables, heir)
		}
	}
	var ids []catalog.ID
	for _, table := range tables {
		ids = append(ids, table.ID)
		for _, column := range table.Columns {
			if use.Column != nil && (column.Name == use.Column.Name || column.Name == use.Column.Def.Name) {
				ids = append(ids, column.ID)
			}
		}
	}
	return ids
}

// users lists the queries that use an element and were written before a version.
func (index useIndex) users(element catalog.ID, before int) []*storedQuery {
	var users []*storedQuery
	for _, use := range index[element] {
		if use.stored.Baseline < before {
			users = append(users, use.stored)
		}
	}
	return slices.Compact(users)
}

func (index useIndex) affectedBy(delta versioning.Delta) []*storedQuery {
	switch {
	case delta.Column != 0:
		return index.users(delta.Column, delta.Version)
	case retiresRelation(delta):
		return nil
	}
	return index.users(delta.Table, delta.Version)
}

func retiresRelation(delta versioning.Delta) bool {
	return delta.Kind == versioning.Retired && delta.Column == 0 && delta.From != ""
}

// Uses lists how stored queries use a table or column.
func (g *Gateway) Uses(ctx context.Context, source, element string) ([]QueryUse, error) {
	gen := g.generationOf(ctx)
	table, column, err := versioning.Resolve(gen.catalog, source, element)
	switch {
	case err != nil:
		return nil, mistake(err)
	case column != nil:
		return indexUses(gen.queries)[column.ID], nil
	}
	return indexUses(gen.queries)[table.ID], nil
}

// Delta is a change, with the stored queries and views that it affects.
type Delta struct {
	store.Delta
	Affected      []QueryStatus
	AffectedViews []ViewStatus
}

// Deltas lists the changes after a version, of one source or, for no name, of all.
func (g *Gateway) Deltas(ctx context.Context, source string, since int) ([]Delta, error) {
	gen := g.generationOf(ctx)
	// A source that is no longer configured keeps its history.
	if source != "" && !slices.ContainsFunc(gen.catalog.Sources, func(s *catalog.Source) bool { return s.Name == source }) {
		if _, err := g.source(source); err != nil {
			return nil, err
		}
	}
	stored, err := g.config.Store.Deltas(ctx, source, since)
	index, views := indexUses(gen.queries), examineViews(gen.catalog)
	var deltas []Delta
	for _, delta := range stored {
		if delta.Version <= gen.catalog.Version {
			deltas = append(deltas, Delta{delta, statuses(index.affectedBy(delta.Delta)), viewsAffectedBy(views, delta.Delta)})
		}
	}
	return deltas, err
}

// Versions is the audit trail after a version.
func (g *Gateway) Versions(ctx context.Context, since int) ([]store.AuditEntry, error) {
	entries, err := g.config.Store.Audit(ctx)
	current := g.Catalog(ctx).Version
	return slices.DeleteFunc(entries, func(e store.AuditEntry) bool { return e.Version <= since || e.Version > current }), err
}
