package gateway

import (
	"context"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/query"
	"qis/versioning"
)

// ConfirmRename makes a removed table or column an alias of a live one. Unless forced, it refuses two columns that share no values.
func (g *Gateway) ConfirmRename(ctx context.Context, source, from, to string, force bool) (*catalog.Source, error) {
	g.catchUpWith(ctx, source)
	disjoint := !force && g.shareNoValues(ctx, source, from, to)
	return g.decide(ctx, "confirm rename", source, from, func(draft *versioning.Draft) error {
		if err := draft.ConfirmRename(source, from, to); err != nil || !disjoint {
			return err
		}
		return fmt.Errorf("%s and %s share no values, so old clients would be given other data: "+
			"restore it from an expression, or pass force: true if it is a rename all the same", from, to)
	})
}

// shareNoValues is false where either name is not that of a column, or either column has no values to go by.
func (g *Gateway) shareNoValues(ctx context.Context, name, from, to string) bool {
	gen := g.current.Load()
	table, old, _ := versioning.Resolve(gen.catalog, name, from)
	_, heir, _ := versioning.Resolve(gen.catalog, name, to)
	source := gen.declared.source(name)
	if old == nil || heir == nil || source == nil {
		return false
	}
	if disjoint, known := source.sampler.Disjoint(ctx, gen.catalog.Source(name), table, old, heir); known {
		return disjoint
	}
	overlap, known := old.Def.Sample.Overlap(heir.Def.Sample)
	return known && overlap == 0
}

// AcceptChange takes a table or column as it is now.
func (g *Gateway) AcceptChange(ctx context.Context, source, element string) (*catalog.Source, error) {
	g.catchUpWith(ctx, source)
	table, column, _ := versioning.Resolve(g.current.Load().catalog, source, element)
	if table != nil && column == nil && table.Status == catalog.Live && !g.isAdmin(ctx) {
		return nil, query.Errorf(query.Forbidden, "only an admin may accept a table, since that decides which roles read it")
	}
	return g.decide(ctx, "accept change", source, element, func(draft *versioning.Draft) error { return draft.Accept(source, element) })
}

// UndoDecision takes back the last decision about a table or column.
func (g *Gateway) UndoDecision(ctx context.Context, source, element string) (*catalog.Source, error) {
	return g.decide(ctx, "undo decision", source, element, func(draft *versioning.Draft) error { return draft.Undo(source, element) })
}

// decide is curateSource for a decision that an admin may also take about a table which an export keeps back until then.
func (g *Gateway) decide(ctx context.Context, action, source, element string, edit func(*versioning.Draft) error) (*catalog.Source, error) {
	return g.curateSource(ctx, action, source, element, func(draft *versioning.Draft) error {
		if review := g.current.Load().policies.ExportReview(source); review != nil && g.isAdmin(ctx) {
			for _, wait := range review.Waits {
				draft.Reveal(wait.Table.ID)
			}
			draft.RevealSuccessors(source, element)
		}
		return edit(draft)
	})
}

func (g *Gateway) isAdmin(ctx context.Context) bool {
	caller, denied := g.caller(ctx)
	return denied == nil && caller.Role == access.Admin
}

// PendingChanges lists what waits for a decision in a source. Only admins are told what roles and exports wait for.
func (g *Gateway) PendingChanges(ctx context.Context, name string) []versioning.Pending {
	source := g.Catalog(ctx).Source(name)
	if source == nil {
		return nil
	}
	pending := versioning.PendingChanges(source)
	if !g.isAdmin(ctx) {
		return pending
	}
	for _, d := range g.Dependents(ctx) {
		for _, wait := range d.waits {
			element := wait.Element()
			listed := slices.ContainsFunc(pending, func(p versioning.Pending) bool { return p.Element == element })
			if wait.Source.Name == name && !listed {
				message := fmt.Sprintf("For %s %s, %v.", d.Kind, d.Name, wait.Reason)
				pending = append(pending, versioning.Pending{Kind: versioning.PendingRights, Element: element, Message: message})
			}
		}
	}
	return pending
}
