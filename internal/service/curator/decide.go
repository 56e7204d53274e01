package curator

import (
	"context"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/versioning"
)

// ConfirmRename makes a removed table or column an alias of a live one. Unless forced, it refuses two columns that share no values.
func (s *Service) ConfirmRename(ctx context.Context, source, from, to string, force bool) (*catalog.Source, error) {
	s.catchUpWith(ctx, source)
	disjoint := !force && s.shareNoValues(ctx, source, from, to)
	return s.decide(ctx, "confirm rename", source, from, func(draft *versioning.Draft) error {
		if err := draft.ConfirmRename(source, from, to); err != nil || !disjoint {
			return err
		}
		return fmt.Errorf("%s and %s share no values, so old clients would be given other data: "+
			"restore it from an expression, or pass force: true if it is a rename all the same", from, to)
	})
}

// shareNoValues is false where either name is not that of a column, or either column has no values to go by.
func (s *Service) shareNoValues(ctx context.Context, name, from, to string) bool {
	gen := s.gateway.Current()
	table, old, _ := versioning.Resolve(gen.Catalog, name, from)
	_, heir, _ := versioning.Resolve(gen.Catalog, name, to)
	source := gen.Sources.Find(name)
	if old == nil || heir == nil || source == nil || source.Service() != nil {
		return false
	}
	if disjoint, known := source.Sampler.Disjoint(ctx, gen.Catalog.Source(name), table, old, heir); known {
		return disjoint
	}
	overlap, known := old.Def.Sample.Overlap(heir.Def.Sample)
	return known && overlap == 0
}

// AcceptChange takes a table or column as it is now.
func (s *Service) AcceptChange(ctx context.Context, source, element string) (*catalog.Source, error) {
	s.catchUpWith(ctx, source)
	if found := s.gateway.Current().Catalog.Source(source); found != nil && found.Service != nil && !isAdmin(ctx) {
		return nil, query.Errorf(query.Forbidden, "only an admin may accept that a restriction is lifted, since that decides who reads the field")
	}
	table, column, _ := versioning.Resolve(s.gateway.Current().Catalog, source, element)
	if table != nil && column == nil && table.Status == catalog.Live && !isAdmin(ctx) {
		return nil, query.Errorf(query.Forbidden, "only an admin may accept a table, since that decides which roles read it")
	}
	return s.decide(ctx, "accept change", source, element, func(draft *versioning.Draft) error { return draft.Accept(source, element) })
}

// UndoDecision takes back the last decision about a table or column.
func (s *Service) UndoDecision(ctx context.Context, source, element string) (*catalog.Source, error) {
	before := s.gateway.Current().Catalog.Source(source)
	after, err := s.decide(ctx, "undo decision", source, element, func(draft *versioning.Draft) error { return draft.Undo(source, element) })
	if err != nil || before == nil || slices.Equal(before.Answers, after.Answers) {
		return after, err
	}
	return s.gateway.Capture(ctx, source)
}

// decide is curateSource for a decision that an admin may also take about a table which an export keeps back until then.
func (s *Service) decide(ctx context.Context, action, source, element string, edit func(*versioning.Draft) error) (*catalog.Source, error) {
	return s.curateSource(ctx, action, source, element, func(draft *versioning.Draft) error {
		if review := s.gateway.Current().Policies.ExportReview(source); review != nil && isAdmin(ctx) {
			for _, wait := range review.Waits {
				draft.Reveal(wait.Table.ID)
			}
			draft.RevealSuccessors(source, element)
		}
		return edit(draft)
	})
}

// PendingChanges lists what waits for a decision in a source. Only admins are told what roles and exports wait for.
func (s *Service) PendingChanges(ctx context.Context, name string) []versioning.Pending {
	source := s.gateway.Catalog(ctx).Source(name)
	if source == nil {
		return nil
	}
	pending := versioning.PendingChanges(source)
	if !isAdmin(ctx) {
		return pending
	}
	for _, d := range s.Dependents(ctx) {
		for _, wait := range d.Waits {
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
