package postgres

import (
	"strconv"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources/sqlgen"
)

// asText is a value of a native type as the server prints it. Only for inet does the cast give something else.
func asText(sql, comparedAs string, t catalog.Type) string {
	switch comparedAs {
	case "inet":
		return "abbrev(" + sql + ")"
	case "inet[]":
		return sql + "::text::text[]"
	}
	return cast(sql, t)
}

// native is a term in the type that it is compared as.
func (d dialect) native(t sqlgen.Term, use sqlgen.Use) string {
	native, known := d.natives[t.As.ComparedAs]
	stored := t.Stored != nil && t.Stored.ComparedAs == t.As.ComparedAs
	plain := t
	plain.As = nil
	switch {
	case !known, use == sqlgen.Sorted && t.As.Unordered:
		return sqlgen.Declined
	case stored && (use == sqlgen.Grouped || use == sqlgen.Sorted):
		return t.SQL
	case len(native.operators) == 0 && sqlgen.IsParameter(t.SQL): // with no equality, the text is compared as the server would print it
		return native.typed(t.SQL) + "::text"
	case len(native.operators) == 0:
		return d.Form(plain, sqlgen.Operand)
	case stored, sqlgen.IsParameter(t.SQL):
		return native.typed(t.SQL) // a domain over an enum has no operators of its own
	case native.name == "":
		return sqlgen.Declined
	}
	return native.typed(d.Form(plain, sqlgen.Operand))
}

// typed leaves it to the server to infer a type that the account may not name.
func (n nativeType) typed(sql string) string {
	if n.name == "" {
		return sql
	}
	return sql + "::" + n.name
}

func (n nativeType) array(parameter string) string {
	switch {
	case n.name == "":
		return parameter
	case len(n.operators) == 0:
		return parameter + "::" + n.name + "[]::text[]"
	}
	return parameter + "::" + n.name + "[]"
}

func (n nativeType) operator(op query.Op) string {
	switch operator, found := n.operators[op]; {
	case found:
		return operator
	case op == query.OpEq && len(n.operators) == 0:
		return "="
	}
	return sqlgen.Declined
}

// nativeCall compares values of a native type.
func (d dialect) nativeCall(call *query.Call, args []sqlgen.Term) string {
	as := args[0].As.ComparedAs
	native := d.natives[as]
	operands := sqlgen.Forms(d, args, sqlgen.Equated)
	infix := func(op query.Op) string { return sqlgen.Infix(query.Op(native.operator(op)), operands...) }
	if args[0].As.Unordered && call.Op.Operator().Compares == query.Ordering {
		return sqlgen.Declined
	}
	switch call.Op {
	case query.OpEq, query.OpKeyEq:
		return infix(query.OpEq)
	case query.OpNe:
		return "(NOT " + infix(query.OpEq) + ")"
	case query.OpNotDistinct:
		nulls := sqlgen.Function("num_nulls", operands...)
		return sqlgen.Function("coalesce", infix(query.OpEq), nulls+" = 2")
	case query.OpWithin:
		if !native.isRange {
			return sqlgen.Declined
		}
		return sqlgen.Infix(call.Op, operands...)
	case query.OpContains, query.OpOverlaps:
		if len(native.operators) == 0 {
			return sqlgen.Declined
		}
		return sqlgen.Infix(call.Op, operands...)
	case query.OpGreatest, query.OpLeast:
		return asText(sqlgen.Function(string(call.Op), operands...), as, call.Of)
	}
	return infix(call.Op)
}

// nativeIn tests the membership of keys of which some have a native type.
func (d dialect) nativeIn(test sqlgen.Membership, keys, arrays []string) string {
	equals := make([]string, len(keys))
	for i, key := range test.Keys {
		equals[i] = "="
		if key.ComparedAs(sqlgen.Equated) != "" {
			equals[i] = d.natives[key.As.ComparedAs].operator(query.OpEq)
		}
	}
	if len(keys) == 1 {
		return "(" + keys[0] + " " + equals[0] + " ANY(" + arrays[0] + "))"
	}
	if !test.Filters {
		return sqlgen.Declined // EXISTS is never null
	}
	// In FROM, unnest would spread a composite over several columns.
	members := make([]string, len(keys))
	pairs := make([]string, len(keys))
	for i := range keys {
		name := "m" + strconv.Itoa(i)
		members[i] = "unnest(" + arrays[i] + ") AS " + name
		pairs[i] = keys[i] + " " + equals[i] + " members." + name
	}
	return "(EXISTS (SELECT FROM (SELECT " + strings.Join(members, ", ") + ") members WHERE " + strings.Join(pairs, " AND ") + "))"
}

// nativeExtreme is min or max. Most types that can be sorted have neither, and their least value is the first in order.
func (d dialect) nativeExtreme(function query.AggregateFunc, arg sqlgen.Term) string {
	native := d.natives[arg.As.ComparedAs]
	value := d.Form(arg, sqlgen.Sorted)
	if native.extremes != "" {
		extreme := sqlgen.Function(native.extremes+"."+string(function), native.typed(value))
		return asText(native.typed(extreme), arg.As.ComparedAs, arg.Type)
	}
	direction := ""
	if function == query.Max {
		direction = " DESC"
	}
	text := asText(value, arg.As.ComparedAs, arg.Type)
	return "(array_agg(" + text + " ORDER BY " + value + direction + " NULLS LAST))[1]"
}
