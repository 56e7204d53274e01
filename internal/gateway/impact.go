package gateway

import (
	"cmp"
	"context"
	"slices"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/internal/store"
	"qis/versioning"
	"qis/versioning/repair"
)

// QueryStatus is a stored query with its grade. Signature and Uses are nil where its text does not bind.
type QueryStatus struct {
	*catalog.Query
	Grade     repair.Grade
	Reasons   []string
	Signature *schema.Stored
	Uses      []repair.Use
}

func (q *storedQuery) status() QueryStatus {
	status := QueryStatus{Query: q.Query, Signature: q.signature, Uses: q.uses()}
	status.Grade, status.Reasons = q.grade()
	return status
}

func (q *storedQuery) uses() []repair.Use {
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

// useIndex finds the dependents that use a table or column, by its id.
type useIndex map[catalog.ID][]*Dependent

func indexUses(dependents []*Dependent) useIndex {
	index := useIndex{}
	for _, d := range dependents {
		for _, use := range d.allUses() {
			for _, id := range elementsBehind(use) {
				users := index[id]
				if len(users) == 0 || users[len(users)-1] != d {
					index[id] = append(users, d)
				}
			}
		}
	}
	return index
}

// elementsBehind lists the tables and columns of a use. A use of an alias is also one of what it stands for.
func elementsBehind(use repair.Use) []catalog.ID {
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

// usersBefore lists the dependents that use an element, and were written before a delta.
func (index useIndex) usersBefore(element catalog.ID, delta versioning.Delta) []*Dependent {
	return slices.DeleteFunc(slices.Clone(index[element]), func(d *Dependent) bool {
		if d.baseline == 0 {
			// Its age is not known, but what was added cannot have been missed by those who use it now.
			return delta.Kind == versioning.Added
		}
		return d.baseline >= delta.Version
	})
}

func (index useIndex) affectedBy(delta versioning.Delta) []*Dependent {
	if retiresRelation(delta) {
		return nil
	}
	return index.usersBefore(cmp.Or(delta.Column, delta.Table), delta)
}

func retiresRelation(delta versioning.Delta) bool {
	return delta.Kind == versioning.Retired && delta.Column == 0 && delta.From != ""
}

// DependentUse is one way in which a dependent uses a table or column.
type DependentUse struct {
	repair.Use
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
	listed := map[DependentUse]bool{}
	for _, d := range g.dependentsSeenIn(gen) {
		for _, use := range d.allUses() {
			found := DependentUse{use, d.Kind, d.Name}
			if !listed[found] && slices.Contains(elementsBehind(use), id) {
				listed[found] = true
				uses = append(uses, found)
			}
		}
	}
	return uses, nil
}

// Delta is a change, with all that it affects.
type Delta struct {
	store.Delta
	Dependents []*Dependent
	// The rest are some kinds of Dependents again, in more detail.
	Affected      []QueryStatus
	AffectedViews []ViewStatus
	AffectedRoles []RoleStatus
	// AffectedContinual names continual queries.
	AffectedContinual []string
}

// impactOn gives a function that adds to a delta what it affects in the generation, as far as its caller may know.
func (g *Gateway) impactOn(gen *generation) func(store.Delta) Delta {
	index := indexUses(g.dependentsSeenIn(gen))
	return func(stored store.Delta) Delta {
		delta := Delta{Delta: stored, Dependents: index.affectedBy(stored.Delta)}
		for _, d := range delta.Dependents {
			switch d.Kind {
			case StoredQueryDependent:
				delta.Affected = append(delta.Affected, gen.whole().query(d.Name).status())
			case ViewDependent:
				delta.AffectedViews = append(delta.AffectedViews, viewStatus(d))
			case RoleDependent:
				delta.AffectedRoles = append(delta.AffectedRoles, roleStatus(gen.policies.Of(d.Name), d))
			case ContinualDependent:
				delta.AffectedContinual = append(delta.AffectedContinual, d.Name)
			default:
			}
		}
		return delta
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
