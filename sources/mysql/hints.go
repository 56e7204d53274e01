package mysql

import (
	"strconv"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources/sqlgen"
)

// A hint restates a condition on a column as it is stored, so that an index can serve. It may hold
// for too many rows, since the exact condition follows it, but never for too few.

func (d dialect) Hint(call *query.Call, args []sqlgen.Term) string {
	switch call.Op {
	case query.OpEq, query.OpLt, query.OpLe, query.OpGt, query.OpGe:
	default:
		return ""
	}
	left, right := parseReading(args[0].Reading()), parseReading(args[1].Reading())
	switch {
	case left.method == readChecked, right.method == readChecked:
		return sqlgen.Infix(call.Op, args[0].SQL, args[1].SQL)
	case call.Op != query.OpEq:
		return d.labelsInRange(call, args)
	case isCastable(args[0].As):
		return ""
	case left.method == readText && right.method == readText && left.collation == right.collation,
		args[0].Type.Is(catalog.UUID) && (args[0].Stored != nil || args[1].Stored != nil):
		return sqlgen.Infix(query.OpEq, args[0].SQL, args[1].SQL)
	}
	var hints []string
	for i, r := range []reading{left, right} {
		if r.collated() {
			hints = append(hints, sqlgen.Infix(query.OpEq, args[i].SQL, converted(d.Form(args[1-i], sqlgen.Output), r.charset, r.collation)))
		}
	}
	return strings.Join(hints, " AND ")
}

// labelsInRange lists the labels that a comparison of an enum with a given value holds for. The server works the list out once.
func (d dialect) labelsInRange(call *query.Call, args []sqlgen.Term) string {
	const maxLabels = 64
	column, value := args[0], args[1]
	if !value.Given || column.As == nil || column.Stored == nil || column.As.Enum == "" || column.Stored.Enum != column.As.Enum {
		return ""
	}
	names := column.As.Enum.Unpack().Names()
	if len(names) > maxLabels {
		return ""
	}
	r := parseReading(column.Reading())
	labels := make([]string, len(names))
	for i, name := range names {
		holds := sqlgen.Infix(call.Op, strconv.Itoa(i), d.position(value))
		labels[i] = sqlgen.Function("if", holds, converted(textLiteral(name), r.charset, r.collation), "NULL")
	}
	return "(" + column.SQL + " IN " + sqlgen.Function("", labels...) + ")"
}

func (r reading) collated() bool {
	return (r.method == readText || r.method == readLabel) && r.charset != ""
}

func (d dialect) In(test sqlgen.Membership) string {
	var hints string
	keys := sqlgen.Forms(d, test.Keys, sqlgen.Equated)
	for i, key := range test.Keys {
		switch r := parseReading(key.Reading()); {
		case key.Type.List:
			return sqlgen.Declined
		case key.Type.Is(catalog.Time): // MySQL looks a time up by its text, so all get six places
			keys[i] = "CAST(" + keys[i] + " AS TIME(6))"
		case !test.Filters, isCastable(key.As):
		case r.collated():
			hints += "(" + key.SQL + " IN (" + sqlgen.Styled(styleConverted+r.charset+" "+r.collation, test.Bind(test.Sets[i])) + ")) AND "
		case r.method == readChecked, r.method == readAsText && key.Type.Is(catalog.UUID):
			hints += "(" + key.SQL + " IN (" + test.Bind(test.Sets[i]) + ")) AND "
		}
	}
	exact := "(" + sqlgen.Function("", keys...) + " IN (" + test.Bind(test.Sets...) + "))"
	if len(keys) > 1 && !test.Filters {
		// To tell false from null, the server reads the whole set at each miss. Only a null key needs that.
		return "if(" + strings.Join(keys, " IS NULL OR ") + " IS NULL, " + exact + ", if(" + exact + ", 1, 0))"
	}
	return hints + exact
}
