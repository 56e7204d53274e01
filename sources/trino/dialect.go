package trino

import (
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources/sqlgen"
)

// dialect needs no collations: Trino compares and sorts all text by code point.
type dialect struct{ scope scope }

func (dialect) Traits() sqlgen.Traits { return sqlgen.Traits{NoValues: true, NoLateral: true} }

func (d dialect) Table(def *catalog.TableDef) string { return d.scope.sql(def.Name) }

func (dialect) Quote(name string) string { return sqlgen.QuoteIdentifier(name) }

func (dialect) Placeholder(n int) string { return sqlgen.Hole(n) }

// Witness implements sqlgen.Witnessing. Without the IF, which Trino folds away, each would cost a stage and a cross join.
func (d dialect) Witness(table *catalog.TableDef, column *catalog.ColumnDef) string {
	return "IF(false, (SELECT w." + d.Quote(column.Name) + " FROM " + d.Table(table) + " w WHERE false))"
}

func cast(sql, sqlType string) string { return "CAST(" + sql + " AS " + sqlType + ")" }

// Typed leaves it to a literal to show its type.
func (dialect) Typed(sql string, t catalog.Type) string {
	switch {
	case !t.Ordered():
		return sqlgen.Declined
	case sql == "NULL" && !t.Is(catalog.Decimal):
		return cast(sql, sqlTypes[t.Kind])
	}
	return sql
}

func (d dialect) Form(t sqlgen.Term, use sqlgen.Use) string {
	switch {
	case t.ComparedAs(use) != "":
		return ownForm(t)
	case use != sqlgen.Output && (!t.Type.Ordered() || t.Reading() == readOpaque):
		return sqlgen.Declined
	case use == sqlgen.Grouped && strings.Contains(t.SQL, "(EXISTS ("): // GROUP BY takes no subquery
		return sqlgen.Declined
	case t.Type.List:
		item := sqlgen.Term{SQL: "item", Type: t.Type.Kind.Type(), Stored: t.Stored}
		if form := d.Form(item, use); form != item.SQL {
			return "transform(" + t.SQL + ", item -> " + form + ")"
		}
	case t.Type.Is(catalog.DateTime) && (use == sqlgen.Output || use == sqlgen.Operand): // each value has a zone of its own
		return "at_timezone(" + exact(t) + ", 'UTC')"
	default:
		return exact(t)
	}
	return t.SQL
}

// exact is a single value as qis serves it.
func exact(t sqlgen.Term) string {
	switch reading := t.Reading(); {
	case reading == readSingle: // a cast to text would keep only seven digits
		return "try_cast(format('%s', " + t.SQL + ") AS double)"
	case reading == readPadded:
		return "rtrim(" + cast(t.SQL, "varchar") + ", ' ')"
	case reading == readRounded && t.Type.Is(catalog.Time): // which would round past midnight
		return cast("least("+t.SQL+", TIME '23:59:59.999999')", sqlTypes[catalog.Time])
	case reading == readRounded:
		return cast(t.SQL, sqlTypes[t.Type.Kind])
	}
	return t.SQL
}

func (dialect) Hint(*query.Call, []sqlgen.Term) string { return "" }

func (d dialect) In(test sqlgen.Membership) string {
	set := test.Bind(test.Sets...)
	if slices.ContainsFunc(test.Keys, func(key sqlgen.Term) bool { return key.ComparedAs(sqlgen.Equated) != "" }) {
		if len(test.Keys) > 1 {
			return sqlgen.Declined
		}
		set = test.BindAs(test.Sets[0], test.Keys[0].As)
	}
	in := "(" + sqlgen.Function("", sqlgen.Forms(d, test.Keys, sqlgen.Equated)...) + " IN (" + set + "))"
	switch {
	case test.Filters:
		return in
	case len(test.Keys) > 1: // a row with a null in it is false there, even where it might match
		return sqlgen.Declined
	}
	return sqlgen.Infix(query.OpAnd, sqlgen.Styled(styleAny, set), in)
}

// Aggregate declines the average of exact numbers, which the server rounds.
func (d dialect) Aggregate(call query.AggregateCall, arg sqlgen.Term) string {
	operand := d.Form(arg, sqlgen.Operand)
	switch {
	case call.Func == query.Avg && !arg.Type.Is(catalog.Float):
		return sqlgen.Declined
	case call.Func == query.Max && arg.Type.Is(catalog.Float):
		return "if(bool_or(is_nan(" + operand + ")), nan(), max(" + operand + "))"
	case call.Distinct:
		operand = "DISTINCT " + operand
	}
	return sqlgen.Function(string(call.Func), operand)
}

// SetOperator declines decimals, which would all get one scale.
func (dialect) SetOperator(op *query.SetOp) string {
	switch {
	case slices.ContainsFunc(op.Columns, isDecimal):
		return sqlgen.Declined
	case op.All:
		return string(op.Kind) + " ALL"
	}
	return string(op.Kind)
}

func isDecimal(ref query.Ref) bool { return ref.Of.Is(catalog.Decimal) }

func (dialect) Nulls(_ sqlgen.Term, key query.SortKey) string { return sqlgen.NullsClause(key) }

func (dialect) Limit(count, offset string) (clause string) {
	if offset != "" {
		clause = " OFFSET " + sqlgen.Styled(styleOffset, offset)
	}
	if count != "" {
		clause += " LIMIT " + sqlgen.Styled(styleCount, count)
	}
	return clause
}
