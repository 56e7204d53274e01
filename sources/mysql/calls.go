package mysql

import (
	"cmp"
	"math"

	"qis/catalog"
	"qis/query"
	"qis/sources/sqlgen"
)

// functions are those whose meaning is PostgreSQL's, by their names here.
var functions = map[query.Op]string{
	query.OpConcat: "concat", query.OpLength: "char_length", query.OpReplace: "replace", query.OpStrpos: "instr", query.OpAbs: "abs",
}

var dateParts = map[string]string{"year": "year", "quarter": "quarter", "month": "month", "day": "dayofmonth", "doy": "dayofyear"}

func (d dialect) Call(call *query.Call, args []sqlgen.Term) string {
	operands := func() []string { return sqlgen.Forms(d, args, sqlgen.Operand) }
	if name, ok := functions[call.Op]; ok {
		return sqlgen.Function(name, operands()...)
	}
	switch call.Op {
	case query.OpEq, query.OpNe, query.OpNotDistinct:
		return d.equality(call.Op, args)
	case query.OpLt, query.OpLe, query.OpGt, query.OpGe:
		if goesByPosition(args[0].As) {
			return sqlgen.Infix(call.Op, d.position(args[0]), d.position(args[1]))
		}
	case query.OpKeyEq:
		return d.keyEquality(args[0], args[1])
	case query.OpTrim, query.OpLeftTrim, query.OpRightTrim, query.OpLeft, query.OpRight, query.OpSubstr:
		return d.cut(call, operands())
	case query.OpLike:
		return sqlgen.Infix(call.Op, operands()...)
	case query.OpILike:
		return sqlgen.Infix(query.OpLike, d.folded(query.OpLower, args[0]), d.folded(query.OpLower, args[1]))
	case query.OpLower, query.OpUpper:
		return d.folded(call.Op, args[0])
	case query.OpAdd, query.OpSub, query.OpMul:
		if !call.Of.Numeric() || !args[0].Type.Numeric() || call.Op == query.OpMul && !productFits(call, args) {
			return sqlgen.Declined
		}
		return sqlgen.Infix(call.Op, operands()...)
	case query.OpCast:
		return d.cast(args[0], call.Of)
	case query.OpTruncate:
		return d.truncate(call, args)
	case query.OpSearch, query.OpRelevance:
		return d.search(call, args)
	case query.OpExtract:
		if part, ok := call.Args[0].(*query.Const); ok && dateParts[string(part.Value)] != "" {
			return sqlgen.Function(dateParts[string(part.Value)], d.Form(args[1], sqlgen.Operand))
		}
	case query.OpCase, query.OpCoalesce:
		if call.Of.Is(catalog.Decimal) { // the result would get the greatest scale of all its choices
			return sqlgen.Declined
		}
	}
	return sqlgen.Standard(d, call, args)
}

// periodStarts are the formats that give the start of a period.
var periodStarts = map[string]string{
	"year": "%Y-01-01", "month": "%Y-%m-01", "day": "%Y-%m-%d",
	"hour": "%Y-%m-%d %H:00:00", "minute": "%Y-%m-%d %H:%i:00", "second": "%Y-%m-%d %H:%i:%s",
}

// truncate leaves zones to the gateway, since a server need not have their tables.
func (d dialect) truncate(call *query.Call, args []sqlgen.Term) string {
	format := periodStarts[string(call.Args[0].(*query.Const).Value)]
	if format == "" || len(args) > 2 {
		return sqlgen.Declined
	}
	start := sqlgen.Function("date_format", d.Form(args[1], sqlgen.Operand), "'"+format+"'")
	if call.Of.Is(catalog.Date) {
		return "CAST(" + start + " AS DATE)"
	}
	return "CAST(" + start + " AS DATETIME(6))"
}

func (d dialect) equality(op query.Op, args []sqlgen.Term) string {
	if op == query.OpNotDistinct {
		op = "<=>"
	}
	return sqlgen.Infix(op, sqlgen.Forms(d, args, sqlgen.Equated)...)
}

// cut has the forms that mean the same here: trimming spaces, and cutting at a constant place that is counted from the start.
func (dialect) cut(call *query.Call, operands []string) string {
	trims := map[query.Op]string{query.OpTrim: "trim", query.OpLeftTrim: "ltrim", query.OpRightTrim: "rtrim"}
	for _, arg := range call.Args[1:] {
		place, constant := arg.(*query.Const)
		if trims[call.Op] != "" || !constant || place.Value.Int64() < 1 || place.Value.Int64() > math.MaxInt16 {
			return sqlgen.Declined
		}
	}
	return sqlgen.Function(cmp.Or(trims[call.Op], string(call.Op)), operands...)
}

func (d dialect) folded(op query.Op, t sqlgen.Term) string {
	return d.exactly(sqlgen.Function(string(op), converted(d.Form(t, sqlgen.Output), "utf8mb4", d.folding)))
}

// productFits reports whether a product is sure to have no more places than the server keeps.
func productFits(call *query.Call, args []sqlgen.Term) bool {
	if !call.Of.Is(catalog.Decimal) {
		return true
	}
	for _, arg := range call.Args {
		if cast, ok := arg.(*query.Call); ok && cast.Op == query.OpCast && cast.Args[0].Type().Integer() {
			return true
		}
	}
	left, leftKnown := scaleOf(args[0])
	right, rightKnown := scaleOf(args[1])
	return leftKnown && rightKnown && left+right <= maxPlaces
}

// cast has only those casts that cannot fail.
func (d dialect) cast(from sqlgen.Term, to catalog.Type) string {
	sql := d.Form(from, sqlgen.Operand)
	switch {
	case from.Type.Integer() && to.Is(catalog.BigInt), from.Type.Is(catalog.UUID) && to.Is(catalog.String):
		return sql
	case from.Type.Integer() && to.Is(catalog.Decimal):
		return "CAST(" + sql + " AS DECIMAL(65, 0))"
	case from.Type.Integer() && to.Is(catalog.Float):
		return "(" + sql + " + 0e0)"
	case from.Type.Is(catalog.Int, catalog.BigInt, catalog.Date) && to.Is(catalog.String):
		return "CAST(" + sql + " AS CHAR)"
	case from.Type.Is(catalog.Date) && to.Is(catalog.LocalDateTime, catalog.DateTime):
		return "CAST(" + sql + " AS DATETIME(6))"
	}
	return sqlgen.Declined
}
