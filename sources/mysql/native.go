package mysql

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources"
	"qis/sources/sqlgen"
)

var (
	lineComment = regexp.MustCompile(`#.*`)
	endsInLimit = regexp.MustCompile(`(?i)\blimit\s[^()]*$`)
	// beforeCount matches the text before a place that takes only a bare number.
	beforeCount = regexp.MustCompile(`(?i)\b(limit\s+([^\s,]+\s*,\s*)?|offset\s+)$`)
)

// nativeSubquery writes a native query so that its rows keep their order.
func nativeSubquery(text string, args map[string]string) string {
	text = strings.TrimRight(text, "; \t\r\n")
	if !endsInLimit.MatchString(lineComment.ReplaceAllString(sources.BareCode(text), "")) {
		text += "\nLIMIT " + noLimit // without one, the server drops the order of a subquery
	}
	return fillParameters(text, func(name string, isCount bool) string {
		if isCount {
			return sqlgen.Styled(styleCount, args[name])
		}
		return args[name]
	})
}

// fillParameters is sources.FillParameters that also says which parameters are those of a LIMIT.
func fillParameters(text string, fill func(name string, isCount bool) string) string {
	const mark = "\x00"
	parts := strings.Split(sources.FillParameters(text, func(name string) string { return mark + name + mark }), mark)
	filled := slices.Clone(parts)
	for i := 1; i < len(parts); i += 2 {
		filled[i] = fill(parts[i], beforeCount.MatchString(strings.Join(parts[:i], "")))
	}
	return strings.Join(filled, "")
}

// addNative runs a query for no rows, to learn its columns.
func (c *capture) addNative(ctx context.Context, native sources.Native) error {
	table := &catalog.CapturedTable{TableDef: native.Def()}
	text := "SELECT * FROM " + fillParameters(native.SQL, func(name string, isCount bool) string {
		if isCount {
			return "0"
		}
		typed := sqlgen.Binding{Parts: []query.Expr{query.Null(table.Input(name).Type)}}
		literal, _ := spell(nil, "", typed, nil) // a null has a form in every type
		return string(literal)
	}) + " described LIMIT 0"
	err := c.session.query(ctx, beginReadOnly+text+";COMMIT", func(r result) error {
		for i, name := range r.Columns() {
			typeName, unsigned := strings.CutPrefix(strings.ToLower(r.ColumnTypeDatabaseTypeName(i)), "unsigned ")
			fullType := typeName
			if unsigned {
				fullType += " unsigned"
			}
			table.Columns = append(table.Columns, computedColumn(name, typeName, fullType))
		}
		return nil
	})
	if err != nil {
		c.session.rollBack(ctx)
		return err
	}
	c.schema.Tables = append(c.schema.Tables, table)
	return nil
}

const beginReadOnly = "START TRANSACTION READ ONLY;"
