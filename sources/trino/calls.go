package trino

import (
	"fmt"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/sources/sqlgen"
)

// functions are those whose meaning is PostgreSQL's, by their names here.
var functions = map[query.Op]string{
	query.OpConcat: "concat", query.OpLength: "length", query.OpStrpos: "strpos", query.OpLower: "lower", query.OpUpper: "upper",
	query.OpFloor: "floor", query.OpCeil: "ceil",
}

var dateParts = map[string]string{
	"year": "year(%s)", "quarter": "quarter(%s)", "month": "month(%s)", "day": "day(%s)", "dow": "day_of_week(%s) %% 7",
	"doy": "day_of_year(%s)", "hour": "hour(%s)", "minute": "minute(%s)",
}

func (d dialect) Call(call *query.Call, args []sqlgen.Term) string {
	operands := sqlgen.Forms(d, args, sqlgen.Operand)
	if name, ok := functions[call.Op]; ok {
		return sqlgen.Function(name, operands...)
	}
	switch call.Op {
	case query.OpIsNull: // of any type
		return "(" + args[0].SQL + " IS NULL)"
	case query.OpEq, query.OpNe, query.OpLt, query.OpLe, query.OpGt, query.OpGe:
		if args[0].Type.Is(catalog.Float) {
			return compareFloats(call.Op, operands[0], operands[1])
		}
	case query.OpLike:
		return "(" + operands[0] + " LIKE " + sqlgen.Styled(stylePattern, operands[1]) + ` ESCAPE '\')`
	case query.OpILike:
		return "(lower(" + operands[0] + ") LIKE lower(" + sqlgen.Styled(stylePattern, operands[1]) + `) ESCAPE '\')`
	case query.OpAdd, query.OpSub, query.OpMul, query.OpDiv, query.OpMod, query.OpNeg, query.OpAbs:
		return arithmetic(call, args[0].Type, operands)
	case query.OpTrim, query.OpLeftTrim, query.OpRightTrim, query.OpReplace, query.OpSubstr:
		return edit(call, operands)
	case query.OpCast:
		return convert(operands[0], args[0].Type, call.Of)
	case query.OpExtract:
		if part, ok := call.Args[0].(*query.Const); ok && dateParts[string(part.Value)] != "" {
			return cast(fmt.Sprintf(dateParts[string(part.Value)], operands[1]), "decimal(10, 0)")
		}
	case query.OpNullIf:
		if !call.Of.Is(catalog.Float) {
			return sqlgen.Function("nullif", operands...)
		}
	case query.OpCase, query.OpCoalesce:
		if call.Of.Is(catalog.Decimal) { // the result would get the greatest scale of all its choices
			return sqlgen.Declined
		}
	}
	return sqlgen.Standard(d, call, args)
}

// compareFloats makes NaN equal to itself and greater than every number.
func compareFloats(op query.Op, a, b string) string {
	switch op {
	case query.OpNe:
		return "(NOT " + compareFloats(query.OpEq, a, b) + ")"
	case query.OpLt:
		return compareFloats(query.OpGt, b, a)
	case query.OpLe:
		return compareFloats(query.OpGe, b, a)
	}
	other := map[query.Op]string{query.OpEq: "is_nan(%s)", query.OpGt: "NOT is_nan(%s)", query.OpGe: "%s IS NOT NULL"}[op]
	return "(" + sqlgen.Infix(op, a, b) + " OR is_nan(" + a + ") AND " + fmt.Sprintf(other, b) + ")"
}

func arithmetic(call *query.Call, first catalog.Type, operands []string) string {
	switch {
	case first.Is(catalog.Date) && call.Of.Integer():
		return sqlgen.Function("date_diff", "'day'", operands[1], operands[0])
	case first.Is(catalog.Date):
		return sqlgen.Function("date_add", "'day'", "0 "+string(call.Op)+" "+operands[1], operands[0])
	case call.Of.Integer(): // or it would overflow where a TINYINT does
		for i, operand := range operands {
			operands[i] = cast(operand, sqlTypes[call.Of.Kind])
		}
	case call.Op == query.OpDiv && call.Of.Is(catalog.Float):
		return fmt.Sprintf("if(%[2]s = 0 AND NOT is_nan(%[1]s), CAST(fail('division by zero') AS double), %[1]s / %[2]s)", operands[0], operands[1])
	case call.Op == query.OpDiv, call.Op == query.OpMod, !call.Of.Numeric():
		return sqlgen.Declined
	}
	switch call.Op {
	case query.OpNeg:
		return "(- " + operands[0] + ")"
	case query.OpAbs:
		return sqlgen.Function("abs", operands...)
	}
	return sqlgen.Infix(call.Op, operands...)
}

func edit(call *query.Call, operands []string) string {
	text, characters := operands[0], append(slices.Clip(operands), "' '")[1]
	switch call.Op {
	case query.OpTrim:
		return sqlgen.Function("ltrim", sqlgen.Function("rtrim", text, characters), characters)
	case query.OpReplace: // which would find the empty text between all characters
		return fmt.Sprintf("if(%[2]s = '' AND %[3]s IS NOT NULL, %[1]s, replace(%[1]s, %[2]s, %[3]s))", text, operands[1], operands[2])
	case query.OpSubstr: // which would count other positions from the end
		for _, arg := range call.Args[1:] {
			if number, ok := arg.(*query.Const); !ok || number.Value == nil || number.Value.Int64() < 1 {
				return sqlgen.Declined
			}
		}
		return sqlgen.Function("substr", operands...)
	}
	return sqlgen.Function(string(call.Op), text, characters)
}

// convert has the casts that round and spell as PostgreSQL's do.
func convert(sql string, from, to catalog.Type) string {
	moments := []catalog.Kind{catalog.Date, catalog.LocalDateTime, catalog.DateTime}
	switch {
	case from.Integer() && to.Is(catalog.Decimal):
		return cast(sql, "decimal(19, 0)")
	case from.Is(catalog.Decimal) && to.Is(catalog.Float):
		return cast(cast(sql, "varchar"), "double")
	case from.Integer() && to.Numeric(), from.Is(catalog.Decimal) && to.Integer(), from.Is(moments...) && to.Is(moments...),
		from.Is(catalog.Int, catalog.BigInt, catalog.Decimal, catalog.Date, catalog.UUID) && to.Is(catalog.String):
		return cast(sql, sqlTypes[to.Kind])
	}
	return sqlgen.Declined
}
