package curator

import (
	"context"
	"maps"
	"slices"

	"qis/catalog"
	"qis/internal/impact"
	"qis/internal/store"
	"qis/query"
)

// QueryRevisions lists the revisions of a stored query, oldest first.
func (s *Service) QueryRevisions(ctx context.Context, name string) ([]store.QueryRevision, error) {
	return s.config.Store.QueryRevisions(ctx, name)
}

// RestoreQuery saves the revision that a catalog version wrote as a query's next one. current is as QueryEdit.Revision.
func (s *Service) RestoreQuery(ctx context.Context, name string, version int, current *int, force bool) (*impact.StoredQuery, error) {
	revisions, err := s.QueryRevisions(ctx, name)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(revisions, func(r store.QueryRevision) bool { return r.Version == version })
	if i < 0 {
		return nil, query.BadInput("version %d holds no revision of query %s", version, name)
	}
	old := revisions[i]
	if s.Past(ctx).Revision(old).SQL != old.SQL {
		return nil, query.Errorf(query.Forbidden, "revision %d of query %s names what a source no longer exports", old.Revision, name)
	}
	edit := QueryEdit{
		Name: name, SQL: old.SQL, Description: &old.Description, Author: &old.Author, Cache: &old.Cache, Refresh: &old.Refresh,
		Params: map[string]catalog.ParamSpec{}, Revision: current, baseline: old.Baseline,
	}
	maps.Copy(edit.Params, old.Params)
	return s.SaveQuery(ctx, edit, force)
}

// checkRevision refuses an edit that would replace what its maker has not seen. old is nil where there is no query.
func checkRevision(edit QueryEdit, old *catalog.Query) error {
	switch {
	case edit.Revision == nil:
	case old == nil && *edit.Revision != 0:
		return query.Errorf(query.Conflict, "query %s has been deleted since revision %d", edit.Name, *edit.Revision)
	case old != nil && *edit.Revision == 0:
		return query.Errorf(query.Conflict, "there is already a query named %s", edit.Name)
	case old != nil && *edit.Revision != old.Revision:
		return query.Errorf(query.Conflict, "query %s has been changed since revision %d, and is now at revision %d", edit.Name, *edit.Revision, old.Revision)
	}
	return nil
}

// firstRevision follows those of any deleted query of the name, so that an edit of that one cannot pass for an edit of the new one.
func (s *Service) firstRevision(ctx context.Context, name string) (int, error) {
	revisions, err := s.QueryRevisions(ctx, name)
	last := 0
	for _, r := range revisions {
		last = max(last, r.Revision)
	}
	return last + 1, err
}
