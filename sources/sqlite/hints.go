package sqlite

import (
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources/sqlgen"
)

// A hint restates a condition on a column as it is stored, so that an index can serve. It may hold
// for too many rows, since the exact condition follows it, but never for too few.

// mirrored is the operator for swapped operands, and inclusive the one that admits equal values too.
var (
	mirrored  = map[query.Op]query.Op{query.OpEq: query.OpEq, query.OpLt: query.OpGt, query.OpLe: query.OpGe, query.OpGt: query.OpLt, query.OpGe: query.OpLe}
	inclusive = map[query.Op]query.Op{query.OpEq: query.OpEq, query.OpLt: query.OpLe, query.OpLe: query.OpLe, query.OpGt: query.OpGe, query.OpGe: query.OpGe}
)

func (d dialect) Hint(call *query.Call, args []sqlgen.Term) string {
	mirror, compares := mirrored[call.Op]
	if !compares {
		return ""
	}
	if storedAlike(args[0], args[1]) {
		return sqlgen.Infix(call.Op, args[0].SQL, args[1].SQL)
	}
	var hints []string
	for _, hint := range []string{hintComparison(args[0], call.Op, args[1]), hintComparison(args[1], mirror, args[0])} {
		if hint != "" {
			hints = append(hints, hint)
		}
	}
	return strings.Join(hints, " AND ")
}

// storedAlike reports whether two checked columns compare as they are, wherever both cells fit.
func storedAlike(a, b sqlgen.Term) bool {
	return a.Reading() == readChecked && b.Reading() == readChecked && (storedClean(a) || a.Type.Is(catalog.Decimal))
}

// storedClean reports whether the cells of a checked column that fit are in their Clean form.
func storedClean(t sqlgen.Term) bool {
	return t.Reading() == readChecked && t.Type.Is(catalog.Int, catalog.BigInt, catalog.Float, catalog.Bytes)
}

func hintComparison(column sqlgen.Term, op query.Op, other sqlgen.Term) string {
	value := cleaned(other)
	switch checked := column.Reading() == readChecked; {
	case storedClean(column), column.Reading() == readCollated && op == query.OpEq:
		return sqlgen.Infix(op, column.SQL, value)
	case column.Reading() == readAsText && op == query.OpEq:
		return orNotText(column, sqlgen.Infix(op, column.SQL, value))
	case checked && column.Type.Is(catalog.Decimal):
		return sqlgen.Infix(inclusive[op], column.SQL, sqlgen.Function(funcNumber, value))
	case checked && column.Type.Is(catalog.Date, catalog.LocalDateTime, catalog.DateTime):
		return hintDays(column.SQL, inclusive[op], value)
	}
	return ""
}

// orNotText adds the numbers and the blobs, which an index keeps below and above all text.
func orNotText(column sqlgen.Term, condition string) string {
	return sqlgen.Infix(query.OpOr, condition, "unlikely("+column.SQL+" < '')", "unlikely("+column.SQL+" >= x'')")
}

// hintDays relies on every readable moment starting with a date that is near its date in UTC.
func hintDays(column string, op query.Op, moment string) string {
	day := "substr(" + moment + ", 1, 10)"
	after := column + " >= coalesce(date(" + day + ", '-2 days'), '')"
	before := column + " < coalesce(date(" + day + ", '+3 days'), '~')"
	switch op {
	case query.OpGe:
		return after
	case query.OpLe:
		return before
	}
	return after + " AND " + before
}

// hintMembership tests those of the keys that an index could serve. in writes the test.
func hintMembership(keys []sqlgen.Term, members []string, in func(keys, members []string) string) string {
	if len(keys) == 1 && keys[0].Reading() == readAsText {
		return orNotText(keys[0], in([]string{keys[0].SQL}, members))
	}
	var columns, values []string
	needed := false
	for i, key := range keys {
		switch reading := key.Reading(); {
		case reading == readChecked && key.Type.Is(catalog.Decimal):
			columns = append(columns, key.SQL)
			values = append(values, sqlgen.Function(funcNumber, members[i]))
			needed = true
		case storedClean(key), reading == readCollated:
			columns = append(columns, key.SQL)
			values = append(values, members[i])
			needed = true
		case reading == Clean, reading == readText:
			columns = append(columns, key.SQL)
			values = append(values, members[i])
		}
	}
	if !needed {
		return ""
	}
	return in(columns, values)
}
