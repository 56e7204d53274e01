package curator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/internal/impact"
	"qis/versioning"
)

// QueryEdit is a stored query as a curator submits it. What is nil stays as it is in an existing query,
// but for the settings of parameters that the text no longer names.
type QueryEdit struct {
	Name, SQL           string
	Description, Author *string
	Params              map[string]catalog.ParamSpec
	Cache, Refresh      *time.Duration
	// Revision is the one that the edit began from, 0 for a new query, or nil for any.
	Revision *int
	// baseline, if it is not 0, is the catalog version that the text was written at.
	baseline int
}

// definition is what the edit makes of old, which is nil for a new query.
func (e QueryEdit) definition(c *catalog.Catalog, old *catalog.Query) catalog.Query {
	definition := catalog.Query{Name: e.Name}
	if old != nil {
		definition = *old
	}
	if e.Description != nil {
		definition.Description = strings.TrimSpace(*e.Description)
	}
	if e.Author != nil {
		definition.Author = strings.TrimSpace(*e.Author)
	}
	if e.Params != nil {
		definition.Params = e.Params
	}
	if e.Cache != nil {
		definition.Cache = *e.Cache
		if definition.Cache == 0 {
			definition.Refresh = 0
		}
	}
	if e.Refresh != nil {
		definition.Refresh = *e.Refresh
	}
	// The same text keeps its meaning. A new one is read against the sources as they are now.
	definition.SQL = e.SQL
	if old == nil || old.SQL != e.SQL || !maps.Equal(old.Params, definition.Params) {
		definition.Baseline = cmp.Or(e.baseline, c.Version)
	}
	if e.Params == nil && len(definition.Params) > 0 && impact.Examine(c, &definition).Err != nil {
		named := sqltext.ParamNames(e.SQL)
		definition.Params = maps.Clone(definition.Params)
		maps.DeleteFunc(definition.Params, func(name string, _ catalog.ParamSpec) bool { return !slices.Contains(named, name) })
	}
	return definition
}

// SaveQuery creates or revises a stored query. Unless forced, it refuses a change that breaks anything.
func (s *Service) SaveQuery(ctx context.Context, edit QueryEdit, force bool) (*impact.StoredQuery, error) {
	s.gateway.CatchUp(ctx)
	gen, err := s.curate(ctx, "save query", edit.Name, func(draft *versioning.Draft) error {
		breaks, err := s.putQuery(ctx, draft, edit)
		if err != nil {
			return err
		}
		return unlessForced(force, "save", edit.Name, breaks)
	})
	if err != nil {
		return nil, err
	}
	return gen.Admin.Query(edit.Name), nil
}

// ValidateQuery says what SaveQuery would make of a query, and what that would break. The name may be empty.
func (s *Service) ValidateQuery(ctx context.Context, edit QueryEdit) (status *impact.StoredQuery, breaks []string, err error) {
	c := s.gateway.Catalog(ctx).Whole()
	if edit.Name == "" {
		definition := edit.definition(c, nil)
		return impact.Examine(c, &definition), nil, s.gateway.Current().Declared.Vet(c, &definition)
	}
	draft := versioning.Next(c, time.Now())
	if breaks, err = s.putQuery(ctx, draft, edit); err != nil {
		return nil, nil, err
	}
	c = draft.Catalog()
	return impact.Examine(c, c.Query(edit.Name)), breaks, nil
}

// DeleteQuery deletes a stored query, and returns it as it was. Unless forced, it refuses while another reads it.
func (s *Service) DeleteQuery(ctx context.Context, name string, force bool) (deleted *impact.StoredQuery, err error) {
	_, err = s.curate(ctx, "delete query", name, func(draft *versioning.Draft) error {
		before := draft.Catalog()
		old := before.Query(name)
		switch {
		case old == nil:
			return fmt.Errorf("there is no stored query %q", name)
		case old.Declared:
			return readOnly(name)
		}
		deleted = impact.Examine(before, old)
		draft.DeleteQuery(name)
		return unlessForced(force, "delete", name, impact.Breakage(s.inventories(ctx, before, draft.Catalog())))
	})
	return deleted, err
}

func readOnly(name string) error {
	return fmt.Errorf("query %s is declared in qis.yaml, and can be changed only there", name)
}

func unlessForced(force bool, verb, name string, breaks []string) error {
	if force || len(breaks) == 0 {
		return nil
	}
	return fmt.Errorf("cannot %s query %s without force: true, since %s", verb, name, strings.Join(breaks, "; "))
}

// putQuery puts a sound query in a draft, and lists what that breaks.
func (s *Service) putQuery(ctx context.Context, draft *versioning.Draft, edit QueryEdit) ([]string, error) {
	before := draft.Catalog()
	old := before.Query(edit.Name)
	if old != nil && old.Declared {
		return nil, readOnly(edit.Name)
	}
	if err := checkRevision(edit, old); err != nil {
		return nil, err
	}
	definition := edit.definition(before, old)
	if old == nil {
		first, err := s.firstRevision(ctx, edit.Name)
		if err != nil {
			return nil, err
		}
		definition.Revision = first
	}
	if err := draft.PutQuery(definition); err != nil {
		return nil, err
	}
	after := draft.Catalog()
	if err := cmp.Or(after.Query(edit.Name).CheckCache(), s.gateway.Current().Declared.Vet(after, after.Query(edit.Name))); err != nil {
		return nil, fmt.Errorf("query %s: %w", edit.Name, err)
	}
	return impact.Breakage(s.inventories(ctx, before, after)), nil
}
