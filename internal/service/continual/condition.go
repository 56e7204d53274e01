package continual

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/internal/service/sheet"
	"qis/query"
)

var wholeSelect = regexp.MustCompile(`(?is)^(\s|--[^\n]*\n|/\*.*?\*/)*(select|with)\b`)

// holds evaluates a condition on a result, and on how its first sheet has changed. An expression holds if it is
// true of the whole or of any row. So does a SELECT of one Boolean column, and any other SELECT if it gives a row.
func holds(ctx context.Context, condition string, sheets []sheet.Sheet, changes sheet.Changes) (bool, error) {
	named := func(name string, s sheet.Sheet) sheet.Sheet {
		s.Layout = sheets[0].Layout
		s.Name = name
		return s
	}
	tables := []sheet.Sheet{named("result", sheets[0]), named("added", changes.Added), named("changed", changes.Changed), named("removed", changes.Removed)}
	for _, s := range sheets {
		if !slices.ContainsFunc(tables, func(table sheet.Sheet) bool { return table.Name == s.Name }) {
			tables = append(tables, s)
		}
	}
	sql, isExpression := condition, !wholeSelect.MatchString(condition)
	if isExpression {
		sql = "SELECT (\n" + condition + "\n) FROM result"
	}
	answer, err := sheet.Select(ctx, "condition", sql, tables)
	if unbound, ok := errors.AsType[*sqltext.Error](err); ok && isExpression && unbound.Line > 1 {
		unbound.Line--
	}
	if _, unbound := errors.AsType[*sqltext.Error](err); !unbound {
		err = cmp.Or(sheet.RefuseLost(sql, tables), err)
	}
	switch {
	case err != nil:
		return false, err
	case len(answer.Columns) == 1 && answer.Columns[0].Type.Is(catalog.Boolean):
		return slices.ContainsFunc(answer.Rows, func(row sheet.Row) bool { return string(row[0]) == "true" }), nil
	case isExpression:
		return false, errors.New("it must be true or false, as count(*) > 100 is")
	}
	return len(answer.Rows) > 0, nil
}

// checkConditions finds what is wrong with a definition's SQL, whatever the rows.
func (d *Definition) checkConditions(ctx context.Context, layouts []sheet.Layout) error {
	sheets := make([]sheet.Sheet, len(layouts))
	for i, layout := range layouts {
		sheets[i].Layout = layout
	}
	for _, c := range []struct{ what, sql string }{{"notify", d.Notify.Condition}, {"end", d.End.Condition}} {
		if c.sql == "" {
			continue
		}
		// An error of data, such as a division by a count of 0, may be that of the empty sheets alone.
		_, err := holds(ctx, c.sql, sheets, sheet.Changes{})
		if code := query.CodeOf(err); err != nil && (code == "" || code == query.QueryObsolete) {
			return query.BadInput("the condition to %s on: %v", c.what, err)
		}
	}
	return nil
}
