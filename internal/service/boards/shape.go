package boards

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/internal/service/sheet"
	"qis/query"
)

// tests are the SQL of each kind of filter, over a column and a value. As in a spreadsheet, an empty cell "is not" any value.
var tests = map[string]string{
	"IS": "%s = %s", "IS_NOT": "(%[1]s <> %[2]s OR %[1]s IS NULL)", "BELOW": "%s < %s", "AT_MOST": "%s <= %s", "ABOVE": "%s > %s", "AT_LEAST": "%s >= %s",
	"CONTAINS": "strpos(lower(CAST(%s AS text)), lower(%s)) > 0", "EMPTY": "%[1]s IS NULL", "NOT_EMPTY": "%[1]s IS NOT NULL",
}

func quoted(text, mark string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }

func sqlName(name string) string { return quoted(name, `"`) }

// shape gives the rows that a panel shows of its input, with no column beyond those.
// Those of a chart are X, then Split if it has one of its own, and the value last.
func (p Panel) shape(ctx context.Context, input sheet.Sheet) (sheet.Sheet, error) {
	needed := []string{p.X, p.Split, p.Y}
	var conditions []string
	for _, f := range p.Filters {
		needed = append(needed, f.Column)
		conditions = append(conditions, fmt.Sprintf(tests[f.Test], sqlName(f.Column), quoted(f.Value, "'")))
	}
	for _, name := range slices.Concat(p.Columns, needed) {
		if name != "" && input.Index(name) < 0 {
			return input, query.BadInput("%s has no column %q", input.Name, name)
		}
	}
	if err := input.Need(needed...); err != nil {
		return input, err
	}
	if p.Kind == Table && p.Summary == "" && len(p.Columns)+len(conditions) == 0 {
		return input, nil
	}
	outputs, grouping := p.outputs(input)
	sql := "SELECT " + strings.Join(outputs, ", ") + " FROM input"
	if len(conditions) > 0 {
		sql += " WHERE " + strings.Join(conditions, " AND ")
	}
	input.Name = "input"
	shown, err := selectFrom(ctx, p.Name, sql+grouping, input)
	switch {
	case err != nil:
		return shown, err
	case p.Kind == Figure && len(shown.Rows) > 1:
		return shown, query.BadInput("a figure is one value, and there are %d rows: choose a summary, or filter them", len(shown.Rows))
	}
	for i, column := range shown.Columns {
		shown.Columns[i].Lost = input.IsLost(column.Name) // for the panels that read this one
	}
	return shown, nil
}

func (p Panel) outputs(input sheet.Sheet) (outputs []string, grouping string) {
	names := slices.Compact(slices.DeleteFunc(slices.Concat(p.Columns, []string{p.X, p.Split}), func(name string) bool { return name == "" }))
	if p.Kind == Table && p.Summary == "" && len(names) == 0 {
		for _, column := range input.Columns {
			names = append(names, column.Name)
		}
	}
	for _, name := range names {
		outputs = append(outputs, sqlName(name))
	}
	if p.Summary == "" {
		if slices.Contains(names, p.Y) {
			outputs = append(outputs, sqlName(p.Y)+" AS "+sqlName(p.Y+"_2"))
		} else if p.Y != "" {
			outputs = append(outputs, sqlName(p.Y))
		}
		return outputs, ""
	}
	if len(outputs) > 0 {
		grouping = " GROUP BY " + strings.Join(outputs, ", ") + " ORDER BY 1" + strings.Repeat(", 2", len(outputs)-1)
	}
	argument, alias := sqlName(p.Y), strings.ToLower(string(p.Summary))+"_"+p.Y
	if p.Y == "" {
		argument, alias = "*", "count"
	}
	if slices.Contains(names, alias) {
		alias += "_2"
	}
	return append(outputs, fmt.Sprintf("%s(%s) AS %s", aggregates[p.Summary], argument, sqlName(alias))), grouping
}

// compute works out a formula from figures, each a sheet of its panel's name.
func (p Panel) compute(ctx context.Context, figures []sheet.Sheet) (sheet.Sheet, error) {
	values := sheet.Sheet{Layout: sheet.Layout{Name: "figures"}, Rows: []sheet.Row{{}}}
	for _, figure := range figures {
		t := figure.Columns[0].Type
		if t.Integer() {
			t = catalog.Decimal.Type() // which cannot overflow
		}
		values.Add(figure.Name, t)
		var cell json.RawMessage
		if len(figure.Rows) > 0 {
			cell = figure.Rows[0][0]
		}
		values.Rows[0] = append(values.Rows[0], cell)
	}
	shown, err := selectFrom(ctx, p.Name, "SELECT (\n"+withExactDivision(p.Formula)+"\n) AS value FROM figures", values)
	if err == nil && (len(shown.Columns) != 1 || len(shown.Rows) != 1) {
		err = query.BadInput("a formula must be one expression, such as 100 * green / total")
	}
	return shown, err
}

// division finds each / of a formula, and passes over its texts, quoted names and comments.
var division = regexp.MustCompile(`(?s)'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|/`)

// withExactDivision makes 1 / 2 a half, as in a spreadsheet, where SQL would drop the remainder of two whole numbers.
func withExactDivision(formula string) string {
	return division.ReplaceAllStringFunc(formula, func(found string) string {
		if found == "/" {
			return " * CAST(1 AS numeric) / "
		}
		return found
	})
}

// selectFrom words a mistake without its place, which is in SQL that the user has not seen.
func selectFrom(ctx context.Context, name, sql string, input sheet.Sheet) (sheet.Sheet, error) {
	shown, err := sheet.Select(ctx, name, sql, []sheet.Sheet{input})
	if unbound, ok := errors.AsType[*sqltext.Error](err); ok {
		return shown, query.BadInput("%s", unbound.Message)
	}
	return shown, err
}
