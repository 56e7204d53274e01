package postgres

import (
	"qis/catalog"
	"qis/query/scalar"
	"qis/sources/sqlgen"
)

var integerRanges = map[catalog.Kind]string{
	catalog.Int:    "-2147483648 AND 2147483647",
	catalog.BigInt: "-9223372036854775808 AND 9223372036854775807",
}

// fit guards a cast with CASE, the one construct whose order of evaluation PostgreSQL promises.
func (d dialect) fit(from sqlgen.Term, to catalog.Type) string {
	text, pattern := d.Form(from, sqlgen.Operand), scalar.PlainPattern(to.Kind)
	switch {
	case from.Type == to:
		return text
	case pattern == "":
		return sqlgen.Declined
	}
	value := cast(text, to)
	if to.Integer() {
		value = "CASE WHEN " + text + "::numeric BETWEEN " + integerRanges[to.Kind] + " THEN " + value + " END"
	}
	return "(CASE WHEN " + collate(text, codePointCollation) + " ~ '" + pattern + "' THEN " + value + " END)"
}
