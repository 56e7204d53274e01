package curator

import (
	"context"
	"errors"
	"slices"
	"time"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/gateway/generation"
	"qis/internal/impact"
	"qis/internal/store"
	"qis/query"
	"qis/versioning"
)

// Delta is a change, with all that it affects.
type Delta struct {
	store.Delta
	Dependents []*impact.Dependent
	// The rest are some kinds of Dependents again, in more detail.
	Affected      []*impact.StoredQuery
	AffectedViews []impact.ViewStatus
	AffectedRoles []impact.RoleStatus
	// AffectedContinual names continual queries.
	AffectedContinual []string
}

// impactOn gives a function that adds to a delta what it affects in the generation, as far as its caller may know.
func (s *Service) impactOn(ctx context.Context, gen *generation.Generation) func(store.Delta) Delta {
	index := impact.IndexUses(dependentsIn(ctx, gen))
	return func(stored store.Delta) Delta {
		delta := Delta{Delta: stored, Dependents: index.AffectedBy(stored.Delta)}
		for _, d := range delta.Dependents {
			switch d.Kind {
			case impact.StoredQueryDependent:
				delta.Affected = append(delta.Affected, gen.Admin.Query(d.Name))
			case impact.ViewDependent:
				delta.AffectedViews = append(delta.AffectedViews, d.ViewStatus())
			case impact.RoleDependent:
				delta.AffectedRoles = append(delta.AffectedRoles, d.RoleStatus(gen.Policies))
			case impact.ContinualDependent:
				delta.AffectedContinual = append(delta.AffectedContinual, d.Name)
			default:
			}
		}
		return delta
	}
}

// Deltas lists the changes after a version, of one source or, for no name, of all.
func (s *Service) Deltas(ctx context.Context, source string, since int) ([]Delta, error) {
	gen := s.gateway.Generation(ctx)
	// A source that is no longer configured keeps its history.
	if source != "" && !slices.ContainsFunc(gen.Catalog.Sources, func(s *catalog.Source) bool { return s.Name == source }) {
		if _, err := s.gateway.Source(source); err != nil {
			return nil, err
		}
	}
	oldest, err := s.config.Store.OldestVersion(ctx)
	if err != nil {
		return nil, err
	}
	if since > 0 && since < oldest {
		return nil, query.BadInput("the deltas up to version %d are no longer all kept: ask for those since that version, or since 0 for what there is", oldest)
	}
	stored, err := s.config.Store.Deltas(ctx, source, since)
	withImpact := s.impactOn(ctx, gen)
	var deltas []Delta
	for _, delta := range stored {
		if delta.Version <= gen.Catalog.Version && versioning.Exported(gen.Catalog, delta.Delta) {
			deltas = append(deltas, withImpact(delta))
		}
	}
	return deltas, err
}

// Versions is the audit trail after a version.
func (s *Service) Versions(ctx context.Context, since int) ([]store.AuditEntry, error) {
	entries, err := s.config.Store.Audit(ctx)
	current := s.gateway.Catalog(ctx).Version
	return slices.DeleteFunc(entries, func(e store.AuditEntry) bool { return e.Version <= since || e.Version > current }), err
}

// CatalogAt is the catalog as it was in a version, less what sources did not export then or do not now.
func (s *Service) CatalogAt(ctx context.Context, version int) (*catalog.Catalog, error) {
	if current := s.gateway.Catalog(ctx); version == current.Version {
		return current, nil
	}
	earlier, err := s.config.Store.At(ctx, version)
	if errors.Is(err, store.ErrNotFound) {
		return nil, query.BadInput("there is no version %d of the catalog", version)
	}
	if err != nil {
		return nil, err
	}
	part, _ := s.gateway.Generation(ctx).Policies.Of(access.Admin).Earlier(earlier)
	return part, nil
}

// Actions reads the audit log, newest first.
func (s *Service) Actions(ctx context.Context, filter store.ActionFilter, limit int) ([]store.Action, error) {
	const most = 10_000
	if limit < 0 || limit > most {
		return nil, gateway.Mistake(errors.New("limit must be from 0 to 10000: page with `before`"))
	}
	return s.config.Store.Actions(ctx, filter, limit)
}

// PruneActions deletes and counts the entries of the audit log from before a time.
func (s *Service) PruneActions(ctx context.Context, before time.Time) (int64, error) {
	if s.config.Ephemeral {
		return 0, errEphemeral
	}
	return s.config.Store.PruneActions(ctx, before)
}
