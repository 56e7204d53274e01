package trino

import (
	"regexp"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources/sqlgen"
)

// ownLiterals has what goes around the quoted text of each type that is served as text and compared by value.
var ownLiterals = map[string]struct{ before, after string }{
	"ipaddress":              {"IPADDRESS ", ""},
	"number":                 {"NUMBER ", ""},
	"time with time zone":    {"TIME ", ""},
	"interval day to second": {"INTERVAL ", " DAY TO SECOND"},
	"interval year to month": {"INTERVAL ", " YEAR TO MONTH"},
}

var precision = regexp.MustCompile(`\(\d+\)`)

// comparisonOf says how the server compares a column.
func comparisonOf(column *catalog.ColumnDef) catalog.Comparison {
	name := precision.ReplaceAllString(column.Native, "")
	switch _, own := ownLiterals[name]; {
	case own:
		return catalog.Comparison{ComparedAs: name, Loose: name == "time with time zone"}
	case column.Reading == readOpaque && !column.Type.List:
		return catalog.Comparison{Collation: catalog.Collation(name), Unordered: true}
	}
	return catalog.Comparison{}
}

// ownForm is a term in the type that it is compared as. SQL has no sure way to make such a value of a computed text.
func ownForm(t sqlgen.Term) string {
	if sqlgen.IsParameter(t.SQL) || t.Stored != nil && t.Stored.ComparedAs == t.As.ComparedAs {
		return t.SQL
	}
	return sqlgen.Declined
}

// appendOwnValues writes one value of such a type, or the members of a set.
func appendOwnValues(dst []byte, typeName string, arg query.Arg, isSet bool) []byte {
	values := arg.Set
	if !isSet && arg.Value != nil {
		values = []scalar.Value{arg.Value}
	}
	if len(values) == 0 {
		return append(dst, "NULL"...)
	}
	around := ownLiterals[typeName]
	for i, value := range values {
		dst = append(separate(dst, i), around.before+quoteText(string(value))+around.after...)
	}
	return dst
}
