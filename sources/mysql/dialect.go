package mysql

import (
	"cmp"
	"fmt"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources/sqlgen"
)

// dialect holds what a capture has learnt of the server.
type dialect struct {
	firstSchema string
	// exact is the collation that orders by code point and pads nothing. folding is the one that knows the case of most letters.
	exact, folding string
	mariaDB        bool
}

func newDialect(version, firstSchema string) dialect {
	if !strings.Contains(version, "MariaDB") {
		return dialect{firstSchema, "utf8mb4_0900_bin", "utf8mb4_0900_ai_ci", false}
	}
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor)
	if major == 10 && minor < 10 {
		return dialect{firstSchema, "utf8mb4_nopad_bin", "utf8mb4_unicode_520_ci", true}
	}
	return dialect{firstSchema, "utf8mb4_nopad_bin", "utf8mb4_uca1400_ai_ci", true}
}

func (dialect) Traits() sqlgen.Traits {
	return sqlgen.Traits{Values: true, NoFullJoin: true, NoHaving: true, NoValues: true, NoLateral: true, UnsignedRowNumbers: true}
}

func (d dialect) Table(def *catalog.TableDef) string {
	return quote(cmp.Or(def.Name.Schema, d.firstSchema)) + "." + quote(def.Name.Name)
}

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func (dialect) Quote(name string) string { return quote(name) }

func (dialect) Placeholder(n int) string { return sqlgen.Hole(n) }

// Typed leaves it to a literal to show its type.
func (dialect) Typed(sql string, t catalog.Type) string {
	if t.List {
		return sqlgen.Declined
	}
	return sql
}

func converted(sql, charset, collation string) string {
	return "(CONVERT(" + sql + " USING " + charset + ") COLLATE " + collation + ")"
}

func (d dialect) exactly(sql string) string { return converted(sql, "utf8mb4", d.exact) }

func (d dialect) Form(t sqlgen.Term, use sqlgen.Use) string {
	method := parseReading(t.Reading()).method
	if sql, own := d.ownForm(t, use); own {
		return sql
	}
	switch {
	case method == readVector && use != sqlgen.Output:
		return "CAST(" + t.SQL + " AS BINARY)"
	case t.Type.Is(catalog.JSON) && use != sqlgen.Output && use != sqlgen.Sorted:
		return sqlgen.Declined
	case method == readChecked && (use == sqlgen.Operand || use == sqlgen.Grouped):
		return sqlgen.Declined // the gateway must see each impossible date, to declare it
	case method == readChecked && use != sqlgen.Output:
		return possibleOrNull(t)
	case method == readUnsigned && use == sqlgen.Operand:
		return signed(t)
	case method == readNumber && t.Type.Is(catalog.Float):
		return "(" + t.SQL + " + 0e0)"
	case method == readNumber && t.Type.Is(catalog.Decimal):
		return "CAST(" + t.SQL + " + 0 AS DECIMAL(20, 0))"
	case method == readNumber:
		return "CAST(" + t.SQL + " + 0 AS SIGNED)"
	case method == readSingle:
		// The six digits if they tell the value, so that 0.1 stays 0.1, and otherwise all.
		short := "(concat(" + t.SQL + ") + 0e0)"
		return "if(CAST(" + short + " AS FLOAT) = " + t.SQL + " + 0e0, " + short + ", " + t.SQL + " + 0e0)"
	case method == readGeometry:
		return d.exactly("ST_AsText(" + t.SQL + ")")
	case method == readAsText:
		return d.exactly("CAST(" + t.SQL + " AS CHAR)")
	case t.Type.Is(catalog.String, catalog.UUID):
		return d.text(t, method, use)
	}
	return t.SQL
}

func (d dialect) text(t sqlgen.Term, method string, use sqlgen.Use) string {
	if use == sqlgen.Output || use == sqlgen.Sorted && (method == readText || method == readLabel || t.Given) {
		return t.SQL
	}
	return d.exactly(t.SQL)
}

func possibleOrNull(t sqlgen.Term) string {
	if t.Type.Is(catalog.Time) {
		return fmt.Sprintf("if(%[1]s >= TIME'00:00:00' AND %[1]s < TIME'24:00:00', %[1]s, NULL)", t.SQL)
	}
	return fmt.Sprintf("if(year(%[1]s) > 0 AND dayofmonth(%[1]s) BETWEEN 1 AND dayofmonth(last_day(%[1]s)), %[1]s, NULL)", t.SQL)
}

func signed(t sqlgen.Term) string {
	if t.Type.Integer() {
		return "CAST(" + t.SQL + " AS SIGNED)"
	}
	scale, _ := scaleOf(t)
	return fmt.Sprintf("CAST(%s AS DECIMAL(65, %d))", t.SQL, scale)
}

// scaleOf is the number of places of a stored Decimal.
func scaleOf(t sqlgen.Term) (scale int, known bool) {
	if t.Stored == nil {
		return 0, false
	}
	_, _ = fmt.Sscanf(t.Stored.Native, "decimal(%d,%d)", new(int), &scale)
	return scale, true
}

// Aggregate declines the average of exact numbers, which the server rounds to a few places.
func (d dialect) Aggregate(call query.AggregateCall, arg sqlgen.Term) string {
	switch {
	case !arg.Type.Ordered(), call.Func == query.Avg && !arg.Type.Is(catalog.Float):
		return sqlgen.Declined
	case call.Func == query.Min, call.Func == query.BoolAnd:
		return d.extreme("min", arg, sqlgen.Ordering(call.CodePoint))
	case call.Func == query.Max, call.Func == query.BoolOr:
		return d.extreme("max", arg, sqlgen.Ordering(call.CodePoint))
	case call.Distinct:
		return sqlgen.Function(string(call.Func), "DISTINCT "+d.Form(arg, sqlgen.Operand))
	}
	return sqlgen.Function(string(call.Func), d.Form(arg, sqlgen.Operand))
}

// SetOperator has only unions, as older servers do, and none of decimals, which would all get one scale.
func (dialect) SetOperator(op *query.SetOp) string {
	for _, column := range op.Columns {
		if column.Of.Is(catalog.Decimal) {
			return sqlgen.Declined
		}
	}
	switch {
	case op.Kind != query.Union:
		return sqlgen.Declined
	case op.All:
		return "UNION ALL"
	}
	return "UNION"
}

// Nulls has no clause to give: the server takes null for the least value. NullsKey moves them.
func (dialect) Nulls(sqlgen.Term, query.SortKey) string { return "" }

// NullsKey implements sqlgen.NullsByKey.
func (d dialect) NullsKey(t sqlgen.Term, key query.SortKey) string {
	if key.NullsFirst != key.Desc || t.NotNull && parseReading(t.Reading()).method != readChecked {
		return ""
	}
	t.As = nil
	isNull := "(" + d.Form(t, sqlgen.Sorted) + " IS NULL)"
	if key.NullsFirst {
		return isNull + " DESC"
	}
	return isNull
}

func (dialect) Limit(count, offset string) string {
	clause := " LIMIT " + noLimit
	if count != "" {
		clause = " LIMIT " + sqlgen.Styled(styleCount, count)
	}
	if offset != "" {
		clause += " OFFSET " + sqlgen.Styled(styleOffset, offset)
	}
	return clause
}
