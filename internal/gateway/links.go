package gateway

import (
	"context"
	"fmt"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/versioning"
)

// AddLink keeps a curator's link between two columns in the catalog. It returns the source that the link leads from.
func (g *Gateway) AddLink(ctx context.Context, link versioning.Link) (*catalog.Source, error) {
	for _, column := range []string{link.From[0], link.To[0]} {
		parts := catalog.SplitName(column)
		if len(parts) < 3 {
			return nil, query.Errorf(query.BadUserInput, "%q is not of the form source.table.column", column)
		}
		if _, err := g.source(parts[0]); err != nil {
			return nil, err
		}
		g.catchUpWith(ctx, parts[0])
	}
	gen, err := g.curate(ctx, "add link", link.From[0]+" to "+link.To[0], func(draft *versioning.Draft) error {
		return draft.AddLink(link, g.declared().sourceNames())
	})
	if err != nil {
		return nil, err
	}
	return gen.catalog.Source(catalog.SplitName(link.From[0])[0]), nil
}

// RemoveLink removes a curator's link. Unless forced, it refuses while a persisted operation uses it.
// It returns the source, which is nil if that is no longer configured.
func (g *Gateway) RemoveLink(ctx context.Context, source, table, name string, force bool) (*catalog.Source, error) {
	if detachedTable(g.current.Load().catalog, source, table) != nil {
		_, err := g.curate(ctx, "remove link", source+"."+table+"."+name, func(draft *versioning.Draft) error {
			found := detachedTable(draft.Catalog(), source, table)
			if found == nil {
				return fmt.Errorf("source %s has just come back: try again", source)
			}
			return draft.RemoveLink(source, found, name)
		})
		return nil, err
	}
	return g.curateSource(ctx, "remove link", source, table+"."+name, func(draft *versioning.Draft) error {
		before := draft.Catalog()
		found, err := FindTable(before, source, table)
		if err != nil {
			return err
		}
		if err := draft.RemoveLink(source, found, name); err != nil || force {
			return err
		}
		if users := g.brokenOperations(before, draft.Catalog()); len(users) > 0 {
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
