package sqlite

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources/sqlgen"
)

// dialect computes with every value in its Clean form.
type dialect struct {
	// utf16 is set for a file in which the BINARY collation is not code point order.
	utf16 bool
}

// Traits implements sqlgen.Limited.
func (dialect) Traits() sqlgen.Traits { return sqlgen.Traits{Values: true, LaxValues: true} }

func (dialect) Table(def *catalog.TableDef) string { return sqlgen.QuoteIdentifier(def.Name.Name) }

func (dialect) Quote(name string) string { return sqlgen.QuoteIdentifier(name) }

func (dialect) Placeholder(n int) string { return "?" + strconv.Itoa(n) }

func (dialect) Typed(sql string, _ catalog.Type) string { return sql }

func (d dialect) Form(t sqlgen.Term, use sqlgen.Use) string {
	equates := use == sqlgen.Equated || use == sqlgen.Grouped
	switch {
	case use == sqlgen.Output:
		return t.SQL
	case t.Reading() == readChecked && (use == sqlgen.Operand || use == sqlgen.Grouped):
		return sqlgen.Declined // the gateway must see each mistyped cell, to declare it
	case equates && !t.Type.Ordered(), use == sqlgen.SortedByCodePoint && d.utf16 && t.Type.Is(catalog.String):
		return sqlgen.Declined
	case t.Type.Is(catalog.Decimal):
		return "(" + cleaned(t) + " COLLATE " + decimalCollation + ")"
	case t.As != nil && t.Type.Is(catalog.String) && (use == sqlgen.Sorted || use == sqlgen.Keyed):
		return collated(t)
	case t.Reading() == readCollated && use != sqlgen.Sorted:
		return "(" + t.SQL + " COLLATE BINARY)"
	}
	return cleaned(t)
}

// collated is a text under the collation that it is compared by.
func collated(t sqlgen.Term) string {
	switch collation := t.As.Collation; {
	case t.As.Unordered:
		return sqlgen.Declined
	case t.Reading() == readCollated && t.Stored.Collation == collation:
		return t.SQL
	case collation == catalog.IgnoreASCIICase, collation == catalog.IgnoreTrailingSpaces:
		return "(" + cleaned(t) + " COLLATE " + string(collation) + ")"
	}
	return cleaned(t)
}

// cleaned is the Clean form of a term, with null for a mistyped cell.
func cleaned(t sqlgen.Term) string {
	switch reading := t.Reading(); {
	case reading == readChecked && t.Type.Integer():
		return "iif(typeof(" + t.SQL + ") = 'integer', " + t.SQL + ", NULL)"
	case reading == readChecked, reading == readAsText, reading == readUncollated:
		return fmt.Sprintf("%s(%s, %d, %d)", funcRead, t.SQL, t.Type.Kind, declaredScale(t.Stored))
	}
	return t.SQL
}

func (d dialect) Call(call *query.Call, args []sqlgen.Term) string {
	switch call.Op {
	case query.OpLike:
		return selective(sqlgen.Function(funcLike, sqlgen.Forms(d, args, sqlgen.Sorted)...))
	case query.OpILike:
		return selective(sqlgen.Function(funcILike, sqlgen.Forms(d, args, sqlgen.Sorted)...))
	case query.OpRegexp, query.OpCaselessRegexp, query.OpContains, query.OpHasKey, query.OpHasAnyKey, query.OpHasAllKeys:
		return d.test(call, args)
	case query.OpSearch, query.OpRelevance:
		return search(call, args)
	case query.OpConcat:
		return sqlgen.Infix(call.Op, sqlgen.Forms(d, args, sqlgen.Operand)...)
	case query.OpFit:
		return fit(args[0], call.Of)
	case query.OpCast:
		return d.cast(args[0], call.Of)
	}
	return sqlgen.Standard(d, call, args)
}

// test has the gateway's own code make a test of text or JSON.
func (d dialect) test(call *query.Call, args []sqlgen.Term) string {
	if args[0].Type.List {
		return sqlgen.Declined
	}
	operands := sqlgen.Forms(d, args, sqlgen.Sorted)
	return selective(sqlgen.Function(funcTest, operands[0], operands[1], "'"+string(call.Op)+"'"))
}

// selective tells SQLite to start a join from this condition. It assumes that a function keeps nearly every row.
func selective(condition string) string { return sqlgen.Function("unlikely", condition) }

// cast has only those casts that cannot fail.
func (d dialect) cast(from sqlgen.Term, to catalog.Type) string {
	sql := d.Form(from, sqlgen.Operand)
	switch {
	case from.Type.Integer() && to.Is(catalog.BigInt),
		from.Type.Is(catalog.Date, catalog.UUID) && to.Is(catalog.String):
		return sql
	case from.Type.Integer() && to.Is(catalog.Decimal, catalog.String):
		return "CAST(" + sql + " AS TEXT)"
	case from.Type.Integer() && to.Is(catalog.Float):
		return "CAST(" + sql + " AS REAL)"
	}
	return sqlgen.Declined
}

func (d dialect) In(test sqlgen.Membership) string {
	from := " FROM json_each(" + test.Bind(test.Sets...) + "))"
	in := func(keys, members []string) string {
		return "(" + sqlgen.Function("", keys...) + " IN (SELECT " + strings.Join(members, ", ") + from + ")"
	}
	members := make([]string, len(test.Keys))
	for i, key := range test.Keys {
		members[i] = "value"
		if len(members) > 1 {
			members[i] = "(value ->> " + strconv.Itoa(i) + ")"
		}
		if key.Type.Is(catalog.Float, catalog.Bytes) {
			members[i] = fmt.Sprintf("%s(%s, %d)", funcStore, members[i], key.Type.Kind)
		}
	}
	keys := sqlgen.Forms(d, test.Keys, sqlgen.Equated)
	exact := in(keys, members)
	if test.Filters {
		if hint := hintMembership(test.Keys, members, in); hint != "" {
			return hint + " AND " + exact
		}
	} else if len(keys) > 1 {
		// To tell false from null, SQLite reads the whole set at each miss. Only a null key needs that.
		return "(CASE WHEN " + strings.Join(keys, " IS NULL OR ") + " IS NULL THEN " + exact + " WHEN " + exact + " THEN 1 ELSE 0 END)"
	}
	return exact
}

func (d dialect) Aggregate(call query.AggregateCall, arg sqlgen.Term) string {
	if arg.Reading() == readChecked {
		return sqlgen.Declined
	}
	ordered := d.Form(arg, sqlgen.Ordering(call.CodePoint))
	switch {
	case call.Func == query.Min, call.Func == query.BoolAnd:
		return "min(" + ordered + ")"
	case call.Func == query.Max, call.Func == query.BoolOr:
		return "max(" + ordered + ")"
	case call.Func == query.Sum && arg.Type.Integer() && call.Distinct:
		return "sum(DISTINCT " + ordered + ")"
	case call.Func == query.Sum && arg.Type.Integer():
		return "sum(" + ordered + ")"
	}
	return sqlgen.Declined
}

func (dialect) SetOperator(op *query.SetOp) string {
	const maxInputs = 500 // SQLITE_MAX_COMPOUND_SELECT
	switch {
	case len(op.Inputs) > maxInputs, op.All && op.Kind != query.Union:
		return sqlgen.Declined
	case op.All:
		return "UNION ALL"
	}
	return string(op.Kind)
}

func (dialect) Nulls(t sqlgen.Term, key query.SortKey) string {
	if key.NullsFirst != key.Desc || (t.NotNull && t.Reading() != readChecked) {
		return ""
	}
	return sqlgen.NullsClause(key)
}

func (dialect) Limit(count, offset string) string {
	clause := " LIMIT coalesce(" + cmp.Or(count, "NULL") + ", -1)"
	if offset != "" {
		clause += " OFFSET coalesce(" + offset + ", 0)"
	}
	return clause
}
