package mysql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources/sqlgen"
)

// comparisonOf says how the server compares a column.
func (d dialect) comparisonOf(column *catalog.ColumnDef, r reading) catalog.Comparison {
	switch {
	case r.method == readGeometry:
		return catalog.Comparison{ComparedAs: "geometry", Unordered: true}
	case r.method == readLabel && column.Enum == "", r.method == readAsText && slices.Contains(castable, column.Native):
		return catalog.Comparison{ComparedAs: column.Native}
	case r.method == readText && r.collation != d.exact:
		// All but a few collations overlook trailing spaces, if nothing else.
		return catalog.Comparison{Collation: catalog.Collation(r.collation), WeakCollation: r.charset != "utf8mb4", Loose: true}
	}
	return catalog.Comparison{}
}

// castable lists MariaDB's types that compare by value, and that CAST makes of a text.
var castable = []string{"inet4", "inet6", "uuid"}

func isCastable(as *query.Comparison) bool {
	return as != nil && slices.Contains(castable, as.ComparedAs)
}

func isSet(as *query.Comparison) bool { return strings.HasPrefix(as.ComparedAs, "set(") }

// goesByPosition reports whether values are those of an ENUM or a SET, which ORDER BY sorts by their number and `<` by their text.
func goesByPosition(as *query.Comparison) bool {
	return as != nil && (as.Enum != "" || isSet(as) || strings.HasPrefix(as.ComparedAs, "enum("))
}

// storedAs reports whether a term is a column of the very type that it is compared as.
func storedAs(t sqlgen.Term) bool {
	return t.Stored != nil && t.Stored.ComparedAs == t.As.ComparedAs && t.Stored.Enum == t.As.Enum && t.Stored.Collation == t.As.Collation
}

// ownForm is Form for a term that is not compared as plain text.
func (d dialect) ownForm(t sqlgen.Term, use sqlgen.Use) (sql string, own bool) {
	orders := use == sqlgen.Sorted || use == sqlgen.Keyed
	switch {
	case t.As == nil, !orders && (use != sqlgen.Equated || !isCastable(t.As)):
		return "", false
	case t.As.Unordered:
		return sqlgen.Declined, true
	case goesByPosition(t.As) && !storedAs(t):
		return d.position(t), true
	case isCastable(t.As) && !storedAs(t):
		return "CAST(" + t.SQL + " AS " + t.As.ComparedAs + ")", true
	case t.As.ComparedAs != "", t.As.Enum != "":
		return t.SQL, true
	case t.As.Collation == "":
		return "", false
	case storedAs(t):
		return t.SQL, true
	}
	charset, _, _ := strings.Cut(string(t.As.Collation), "_")
	if t.Given && charset != "utf8mb4" && use == sqlgen.Sorted {
		// The server refuses a character that the column cannot hold, where CONVERT would make it a `?`.
		return sqlgen.Styled(styleBare, t.SQL), true
	}
	return converted(d.Form(t, sqlgen.Output), charset, string(t.As.Collation)), true
}

func textLiteral(text string) string { return string(appendText(nil, scalar.Text(text))) }

// position is the number that the server sorts a value of an ENUM or a SET by.
func (d dialect) position(t sqlgen.Term) string {
	text := d.Form(t, sqlgen.Operand)
	switch {
	case t.As.Enum != "":
		// The stored number is no use, since it counts from 0 or from 1 as the empty label is declared or not.
		cases := ""
		for i, name := range t.As.Enum.Unpack().Names() {
			cases += " WHEN " + textLiteral(name) + " THEN " + strconv.Itoa(i)
		}
		return "(CASE " + text + cases + " END)"
	case storedAs(t):
		return "CAST(" + t.SQL + " + 0 AS UNSIGNED)"
	case !isSet(t.As), strings.Contains(t.As.ComparedAs, "?"): // the server does not show its labels exactly
		return sqlgen.Declined
	}
	var bits []string
	for i, name := range labelsOf(t.As.ComparedAs) {
		bits = append(bits, fmt.Sprintf("((find_in_set(%s, %s) > 0) << %d)", textLiteral(name), text, i))
	}
	return sqlgen.Infix("|", bits...)
}

// extreme is min or max.
func (d dialect) extreme(function string, arg sqlgen.Term, use sqlgen.Use) string {
	switch {
	case use != sqlgen.Sorted, arg.As == nil:
	case arg.As.Enum != "":
		labels := query.Map(arg.As.Enum.Unpack().Names(), textLiteral)
		return sqlgen.Function("elt", slices.Insert(labels, 0, sqlgen.Function(function, d.position(arg))+" + 1")...)
	case goesByPosition(arg.As):
		return sqlgen.Declined
	case isCastable(arg.As):
		return "CAST(" + sqlgen.Function(function, d.Form(arg, use)) + " AS CHAR)"
	}
	return sqlgen.Function(function, d.Form(arg, use))
}

// keyEquality tests a value against a key under the key's collation.
func (d dialect) keyEquality(value, key sqlgen.Term) string {
	keyed := d.Form(value, sqlgen.Keyed)
	equal := sqlgen.Infix(query.OpEq, keyed, d.Form(key, sqlgen.Keyed))
	if storedAs(value) || !value.As.WeakCollation {
		return equal
	}
	// The key's character set may have no form for the value.
	return sqlgen.Infix(query.OpAnd, equal, sqlgen.Infix(query.OpEq, d.exactly(keyed), d.Form(value, sqlgen.Operand)))
}
