package curator

import (
	"context"
	"fmt"
	"strings"

	"qis/catalog"
	"qis/internal/impact"
	"qis/query"
	"qis/versioning"
)

// AddLink keeps a curator's link between two columns in the catalog. It returns the source that the link leads from.
func (s *Service) AddLink(ctx context.Context, link versioning.Link) (*catalog.Source, error) {
	for _, column := range []string{link.From[0], link.To[0]} {
		parts := catalog.SplitName(column)
		if len(parts) < 3 {
			return nil, query.BadInput("%q is not of the form source.table.column", column)
		}
		if _, err := s.gateway.Source(parts[0]); err != nil {
			return nil, err
		}
		s.catchUpWith(ctx, parts[0])
	}
	gen, err := s.curate(ctx, "add link", link.From[0]+" to "+link.To[0], func(draft *versioning.Draft) error {
		return draft.AddLink(link, s.gateway.Current().Declared.SourceNames())
	})
	if err != nil {
		return nil, err
	}
	return gen.Catalog.Source(catalog.SplitName(link.From[0])[0]), nil
}

// RemoveLink removes a curator's link. Unless forced, it refuses while a persisted operation uses it.
// It returns the source, which is nil if that is no longer configured.
func (s *Service) RemoveLink(ctx context.Context, source, table, name string, force bool) (*catalog.Source, error) {
	if detachedTable(s.gateway.Current().Catalog, source, table) != nil {
		_, err := s.curate(ctx, "remove link", source+"."+table+"."+name, func(draft *versioning.Draft) error {
			found := detachedTable(draft.Catalog(), source, table)
			if found == nil {
				return fmt.Errorf("source %s has just come back: try again", source)
			}
			return draft.RemoveLink(source, found, name)
		})
		return nil, err
	}
	return s.curateSource(ctx, "remove link", source, table+"."+name, func(draft *versioning.Draft) error {
		before := draft.Catalog()
		found, err := FindTable(before, source, table)
		if err != nil {
			return err
		}
		if err := draft.RemoveLink(source, found, name); err != nil || force {
			return err
		}
		if users := impact.BrokenOperations(s.inventories(ctx, before, draft.Catalog())); len(users) > 0 {
			return fmt.Errorf("cannot remove %s, which is used by %s: change what uses it, or pass force: true", name, strings.Join(users, ", "))
		}
		return nil
	})
}

// detachedTable finds a table of a source that is no longer configured, or is nil.
func detachedTable(c *catalog.Catalog, sourceName, tableName string) *catalog.Table {
	for _, source := range c.Sources {
		if !source.Detached || source.Name != sourceName {
			continue
		}
		for _, table := range source.Tables {
			if table.Name.String() == tableName {
				return table
			}
		}
	}
	return nil
}
