package postgres

import (
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources/sqlgen"
)

func (d dialect) Call(call *query.Call, args []sqlgen.Term) string {
	if len(args) > 0 && args[0].ComparedAs(sqlgen.Sorted) != "" {
		return d.nativeCall(call, args)
	}
	if collationsClash(args) {
		args = slices.Clone(args)
		for i, arg := range args {
			args[i] = sqlgen.Term{SQL: d.Form(arg, sqlgen.Operand), Type: arg.Type, As: arg.As}
		}
	}
	if sql := d.onCollections(call, args); sql != "" {
		return sql
	}
	switch name := string(call.Op); call.Op {
	case query.OpRegexp, query.OpCaselessRegexp:
		return sqlgen.Infix(call.Op, d.foldable(args[0]), d.Form(args[1], sqlgen.Operand))
	case query.OpSearch, query.OpRelevance:
		return d.search(call, args)
	case query.OpTruncate:
		return d.truncate(call, args)
	case query.OpFormat:
		return sqlgen.Function(name, d.operands(call, args)...)
	case query.OpLike:
		d.asBytes = false // a pattern counts characters
		return sqlgen.Infix(call.Op, sqlgen.Forms(d, args, sqlgen.Equated)...)
	case query.OpILike:
		return sqlgen.Infix(call.Op, d.foldable(args[0]), d.foldable(args[1]))
	case query.OpLower, query.OpUpper:
		return uncollated(sqlgen.Function(name, d.foldable(args[0])), d.folding != defaultCollation, args[0])
	case query.OpGreatest, query.OpLeast:
		return uncollated(sqlgen.Function(name, sqlgen.Forms(d, args, sqlgen.Ordering(call.CodePoint))...), call.CodePoint, args...)
	case query.OpAdd, query.OpSub, query.OpMul, query.OpDiv, query.OpConcat:
		return sqlgen.Infix(call.Op, d.operands(call, args)...)
	case query.OpMod:
		if call.Of.Is(catalog.Float) {
			return sqlgen.Declined
		}
		return sqlgen.Infix(call.Op, d.operands(call, args)...)
	case query.OpNeg:
		return "(- " + d.operands(call, args)[0] + ")"
	case query.OpNullIf, query.OpAbs, query.OpRound, query.OpFloor, query.OpCeil, query.OpSqrt, query.OpPower, query.OpLn, query.OpExp,
		query.OpLength, query.OpSubstr, query.OpTrim, query.OpLeftTrim, query.OpRightTrim, query.OpReplace,
		query.OpStrpos, query.OpSplitPart, query.OpLeft, query.OpRight:
		return sqlgen.Function(name, d.operands(call, args)...)
	case query.OpExtract:
		return d.extract(call.Args[0], args[1])
	case query.OpFit:
		return d.fit(args[0], call.Of)
	case query.OpCast:
		return d.convert(args[0], call.Of)
	}
	return sqlgen.Standard(d, call, args)
}

// operands gives each integer the type in which the call is to work on it: that of the result, or
// int4 for a position, a number of digits or a number of days.
func (d dialect) operands(call *query.Call, args []sqlgen.Term) []string {
	operands := sqlgen.Forms(d, args, sqlgen.Operand)
	for i, arg := range args {
		wanted := call.Of
		if !wanted.Numeric() || (call.Op == query.OpRound && i > 0) {
			wanted = catalog.Int.Type()
		}
		if arg.Type.Integer() && arg.Type != wanted {
			operands[i] = cast(operands[i], wanted)
		}
	}
	return operands
}

func (d dialect) foldable(t sqlgen.Term) string {
	switch sql := d.Form(t, sqlgen.Operand); d.folding {
	case "":
		return sqlgen.Declined
	case defaultCollation:
		return sql
	default:
		return collate(sql, d.folding)
	}
}

// extract has the one constant that is not bound: its field is a keyword.
func (d dialect) extract(field query.Expr, from sqlgen.Term) string {
	name, ok := field.(*query.Const)
	if !ok || !slices.Contains(query.MomentFields, string(name.Value)) {
		return sqlgen.Declined
	}
	if string(name.Value) == "epoch" || from.Type.Is(catalog.Interval) {
		return sqlgen.Declined // older servers round these
	}
	return "extract(" + string(name.Value) + " FROM " + d.Form(from, sqlgen.Operand) + ")::numeric"
}

// truncate has a literal for its period, so that a key of GROUP BY is the same expression wherever it is written.
func (d dialect) truncate(call *query.Call, args []sqlgen.Term) string {
	operands := sqlgen.Forms(d, args, sqlgen.Operand)
	operands[0] = quoteText(string(call.Args[0].(*query.Const).Value))
	if call.Of.Is(catalog.Date) {
		return sqlgen.Function("date_trunc", operands[0], operands[1]+"::timestamp") + "::date"
	}
	return sqlgen.Function("date_trunc", operands...)
}

func (d dialect) convert(from sqlgen.Term, to catalog.Type) string {
	switch {
	case !scalar.Castable(from.Type, to), to.Kind == catalog.Bytes: // qis reads text as base64, too
		return sqlgen.Declined
	case from.Type.Is(catalog.Interval):
		return sqlgen.Declined // its text depends on the server's IntervalStyle
	case from.Type.Is(catalog.JSON):
		return cast(d.Form(from, sqlgen.Output), to)
	}
	return cast(d.Form(from, sqlgen.Operand), to)
}
