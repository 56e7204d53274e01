package gateway

import (
	"context"
	"slices"

	"qis/catalog"
	"qis/graph/project"
	"qis/internal/access"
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

// useIndex finds the stored queries that use a table or column, by its id.
type useIndex map[catalog.ID][]*storedQuery

func indexUses(queries []*storedQuery) useIndex {
	index := useIndex{}
	for _, stored := range queries {
		for _, use := range stored.uses() {
			for _, id := range elementsBehind(use) {
				index[id] = append(index[id], stored)
			}
		}
	}
	return index
}

// elementsBehind lists the tables and columns of a use. A use of an alias is also one of what it stands for.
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
	for _, stored := range index[element] {
		if stored.Baseline < before {
			users = append(users, stored)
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

// DependentUse is one way in which a stored query, a view or a persisted operation uses a table or column.
type DependentUse struct {
	versioning.Use
	Kind DependentKind
	Name string
}

// Uses lists how a table or column is used.
func (g *Gateway) Uses(ctx context.Context, source, element string) (uses []DependentUse, err error) {
	gen := g.generationOf(ctx)
	table, column, err := versioning.Resolve(gen.catalog, source, element)
	if err != nil {
		return nil, mistake(err)
	}
	id := table.ID
	if column != nil {
		id = column.ID
	}
	for _, d := range g.dependentsAt(gen.catalog, gen.queries) {
		if d.kind == RoleDependent && gen.policy.Role.Name != access.Admin {
			continue
		}
		for _, use := range d.uses {
			if slices.Contains(elementsBehind(use), id) {
				uses = append(uses, DependentUse{use, d.kind, d.name})
			}
		}
	}
	return uses, nil
}

// Delta is a change, with the stored queries, views and roles that it affects.
type Delta struct {
	store.Delta
	Affected      []QueryStatus
	AffectedViews []ViewStatus
	AffectedRoles []RoleStatus
	// AffectedContinual names continual queries.
	AffectedContinual []string
}

// impactOn gives a function that adds to a delta what it affects in the generation.
func (g *Gateway) impactOn(gen *generation) func(store.Delta) Delta {
	queries, views, roles := indexUses(gen.queries), examineViews(gen.catalog), indexRoles(gen.policies)
	continual := g.continualDependents(gen.catalog)
	return func(delta store.Delta) Delta {
		return Delta{
			delta, statuses(queries.affectedBy(delta.Delta)), viewsAffectedBy(views, delta.Delta), roles.affectedBy(delta.Delta),
			namesAffectedBy(continual, delta.Delta),
		}
	}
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
	withImpact := g.impactOn(gen)
	var deltas []Delta
	for _, delta := range stored {
		if delta.Version <= gen.catalog.Version && versioning.Exported(gen.catalog, delta.Delta) {
			deltas = append(deltas, withImpact(delta))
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
