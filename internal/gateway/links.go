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
func (g *Gateway) RemoveLink(ctx context.Context, source, table, name string, force bool) (*catalog.Source, error) {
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
