package curator

import (
	"context"
	"fmt"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/internal/gateway"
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
	repeats, err := s.findsSeveral(ctx, link)
	if err != nil {
		return nil, err
	}
	gen, err := s.curate(ctx, "add link", link.From[0]+" to "+link.To[0], func(draft *versioning.Draft) error {
		if err := draft.AddLink(link, s.gateway.Current().Declared.SourceNames()); err != nil || !repeats {
			return err
		}
		return fmt.Errorf("several rows have the same value in %s, so the link must lead to a list: pass many: true", link.To[0])
	})
	if err != nil {
		return nil, err
	}
	return gen.Catalog.Source(catalog.SplitName(link.From[0])[0]), nil
}

// findsSeveral reports whether a link that is to lead to one row would find more. Where no constraint says, the rows do.
func (s *Service) findsSeveral(ctx context.Context, link versioning.Link) (bool, error) {
	source, element, _ := strings.Cut(link.To[0], ".")
	table, column, _ := versioning.Resolve(s.gateway.Catalog(ctx), source, element)
	if link.Many || column == nil || table.Def.Kind != "" || table.Def.Unique([]string{column.Def.Name}) {
		return false, nil
	}
	sql := fmt.Sprintf("SELECT count(*) AS n FROM %s t WHERE t.%s IS NOT NULL GROUP BY t.%[2]s HAVING count(*) > 1 LIMIT 1",
		spellTable(source, table.Name), sqltext.Spell(column.Name))
	rows, err := s.gateway.SelectSQL(ctx, sql, nil, gateway.Options{})
	if err != nil {
		return false, err
	}
	return len(rows.Values) > 0, nil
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
