package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/query"
	"qis/versioning"
)

const mostPreviewed = 1000

// Preview is the first rows of something, as a JSON list of objects.
type Preview struct {
	Columns []schema.StoredColumn
	Rows    json.RawMessage
	Notices []query.Notice
}

// PreviewQuery runs a query that is not saved.
func (g *Gateway) PreviewQuery(ctx context.Context, sql string, params map[string]catalog.ParamSpec, variables map[string]any, limit int) (*Preview, error) {
	return g.preview(ctx, params, variables, limit, func(c *catalog.Catalog) (*catalog.Catalog, string, error) { return c, sql, nil })
}

// PreviewTable reads a table's first rows.
func (g *Gateway) PreviewTable(ctx context.Context, source, name string, limit int) (*Preview, error) {
	return g.preview(ctx, nil, nil, limit, func(c *catalog.Catalog) (*catalog.Catalog, string, error) {
		table, err := FindTable(c, source, name)
		if err != nil {
			return nil, "", err
		}
		return c, selectFrom(source, table, "*"), nil
	})
}

// PreviewRestore computes what Restore would, beside the columns that the expression reads.
func (g *Gateway) PreviewRestore(ctx context.Context, source, element, sql string, limit int) (*Preview, error) {
	g.catchUpWith(ctx, source)
	return g.preview(ctx, nil, nil, limit, func(c *catalog.Catalog) (*catalog.Catalog, string, error) {
		draft := versioning.Next(c, time.Now())
		table, columns, err := restoreChecked(draft, source, element, sql)
		if err != nil {
			return nil, "", err
		}
		names := make([]string, len(columns))
		for i, column := range columns {
			names[i] = quoted(column.Name)
		}
		return draft.Catalog(), selectFrom(source, table, strings.Join(names, ", ")), nil
	})
}

// FindTable finds a table by the name that a curator gave.
func FindTable(c *catalog.Catalog, source, name string) (*catalog.Table, error) {
	table, column, err := versioning.Resolve(c, source, name)
	if column != nil {
		err = fmt.Errorf("%s is a column, not a table", name)
	}
	return table, mistake(err)
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func selectFrom(source string, table *catalog.Table, columns string) string {
	path := quoted(source)
	if table.Name.Schema != "" {
		path += "." + quoted(table.Name.Schema)
	}
	return "SELECT " + columns + " FROM " + path + "." + quoted(table.Name.Name)
}

// preview runs the SQL that compose writes, on the catalog that it makes of the current one.
func (g *Gateway) preview(
	ctx context.Context, params map[string]catalog.ParamSpec, given map[string]any, limit int,
	compose func(*catalog.Catalog) (*catalog.Catalog, string, error),
) (*Preview, error) {
	if limit < 0 || limit > mostPreviewed {
		return nil, mistake(fmt.Errorf("limit must be from 0 to %d, not %d", mostPreviewed, limit))
	}
	variables := map[string]any{}
	maps.Copy(variables, given)
	variables["limit"] = json.Number(strconv.Itoa(limit))

	preview := &Preview{}
	response := g.serve(ctx, Options{}, func(ctx context.Context, gen *generation) attempt {
		c, sql, err := compose(gen.catalog)
		if err != nil {
			return attempt{Response: refusal(Invalid, present(mistake(err), nil))}
		}
		trial, definition := gen.trial(c), &catalog.Query{Name: "rows", SQL: sql, Params: params}
		if err := g.vet(trial.schema.Catalog, definition); err != nil {
			return attempt{Response: refusal(Invalid, present(mistake(err), nil))}
		}
		signature := examine(trial.schema.Catalog, definition).signature
		preview.Columns = signature.Columns
		a := trial.runWhole(ctx, signature, variables, Options{}, false)
		a.deprecated = nil // a preview is no client
		return a
	})
	defer response.Release()
	if len(response.Errors) > 0 {
		first := response.Errors[0]
		if first.Extensions["code"] == nil {
			return nil, errors.New(first.Message)
		}
		return nil, query.Errorf(query.Code(fmt.Sprint(first.Extensions["code"])), "%s", first.Message)
	}
	var data struct{ Rows json.RawMessage }
	err := json.Unmarshal(response.Data, &data)
	preview.Rows, preview.Notices = data.Rows, response.Notices
	return preview, err
}
