package curator

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/internal/gateway"
	"qis/internal/gateway/generation"
	"qis/versioning"
)

const maxPreviewed = 1000

// PreviewQuery runs a query that is not saved. With a nil limit it gives all the rows.
func (s *Service) PreviewQuery(ctx context.Context, sql string, params map[string]catalog.ParamSpec, variables map[string]any, limit *int) (*gateway.Rows, error) {
	return s.preview(ctx, params, variables, limit, func(c *catalog.Catalog) (*catalog.Catalog, string, error) { return c, sql, nil })
}

// PreviewTable reads a table's first rows.
func (s *Service) PreviewTable(ctx context.Context, source, name string, limit int) (*gateway.Rows, error) {
	return s.preview(ctx, nil, nil, &limit, func(c *catalog.Catalog) (*catalog.Catalog, string, error) {
		table, err := FindTable(c, source, name)
		if err != nil {
			return nil, "", err
		}
		return c, "SELECT * FROM " + spellTable(source, table.Name), nil
	})
}

// PreviewRestore computes what Restore would, beside the columns that the expression reads.
func (s *Service) PreviewRestore(ctx context.Context, source, element, sql string, limit int) (*gateway.Rows, error) {
	s.catchUpWith(ctx, source)
	return s.preview(ctx, nil, nil, &limit, func(c *catalog.Catalog) (*catalog.Catalog, string, error) {
		draft := versioning.Next(c, time.Now())
		table, columns, err := restoreChecked(draft, source, element, sql)
		if err != nil {
			return nil, "", err
		}
		names := make([]string, len(columns))
		for i, column := range columns {
			names[i] = sqltext.Spell(column.Name)
		}
		return draft.Catalog(), "SELECT " + strings.Join(names, ", ") + " FROM " + spellTable(source, table.Name), nil
	})
}

// FindTable finds a table by the name that a curator gave.
func FindTable(c *catalog.Catalog, source, name string) (*catalog.Table, error) {
	table, column, err := versioning.Resolve(c, source, name)
	if column != nil {
		err = fmt.Errorf("%s is a column, not a table", name)
	}
	return table, gateway.Mistake(err)
}

// spellTable writes a table's name as SQL does.
func spellTable(source string, name catalog.TableName) string {
	if name.Schema == "" {
		return sqltext.Spell(source, name.Name)
	}
	return sqltext.Spell(source, name.Schema, name.Name)
}

// preview runs the SQL that compose writes, on the catalog that it makes of the current one.
func (s *Service) preview(
	ctx context.Context, params map[string]catalog.ParamSpec, given map[string]any, limit *int,
	compose func(*catalog.Catalog) (*catalog.Catalog, string, error),
) (*gateway.Rows, error) {
	variables := map[string]any{}
	maps.Copy(variables, given)
	if limit != nil {
		if *limit < 0 || *limit > maxPreviewed {
			return nil, gateway.Mistake(fmt.Errorf("limit must be from 0 to %d, not %d", maxPreviewed, *limit))
		}
		variables["limit"] = json.Number(strconv.Itoa(*limit))
	}
	return s.gateway.Select(ctx, gateway.Options{}, func(view *generation.View) (gateway.Statement, error) {
		c, sql, err := compose(view.Catalog)
		if err != nil {
			return gateway.Statement{}, gateway.Mistake(err)
		}
		trial := view.Trial(c)
		definition := &catalog.Query{Name: "rows", SQL: sql, Params: params}
		if err := view.Declared.Vet(trial.Schema.Catalog, definition); err != nil {
			return gateway.Statement{}, gateway.Mistake(err)
		}
		return s.gateway.BindSQL(ctx, trial, definition, variables)
	})
}
