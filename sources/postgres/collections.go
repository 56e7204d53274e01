package postgres

import (
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources/sqlgen"
)

// onCollections writes the operators of JSON and lists, and is empty for any other.
func (d dialect) onCollections(call *query.Call, args []sqlgen.Term) string {
	operands := func() []string { return d.operands(call, args) }
	switch call.Op {
	case query.OpContains, query.OpOverlaps:
		return d.containment(call.Op, args)
	case query.OpHasKey, query.OpHasAnyKey, query.OpHasAllKeys, query.OpMember, query.OpAtPath, query.OpWithoutPath:
		return sqlgen.Infix(call.Op, operands()...)
	case query.OpWithout:
		return sqlgen.Infix(query.OpSub, operands()...)
	case query.OpMerge:
		return sqlgen.Infix(query.OpConcat, operands()...)
	case query.OpJSONText:
		return "(" + operands()[0] + " #>> '{}')"
	case query.OpJSONType, query.OpJSONLength, query.OpCardinality, query.OpJoinItems:
		return sqlgen.Function(string(call.Op), operands()...)
	case query.OpAmong:
		return "(" + operands()[0] + " = ANY(" + operands()[1] + "))"
	}
	return ""
}

// containment leaves a column of varchar[] as it is, and casts the other side, so that its index serves.
func (d dialect) containment(op query.Op, args []sqlgen.Term) string {
	operands := sqlgen.Forms(d, args, sqlgen.Equated)
	for i, arg := range args {
		if arg.Stored != nil && arg.Stored.Native == "character varying[]" && arg.Reading() == readCast && args[1-i].Given {
			operands[i] = arg.SQL
			operands[1-i] += "::varchar[]"
		}
	}
	return sqlgen.Infix(op, operands...)
}

// searchVector is the Search of a column that holds a tsvector. It and any other may be followed by a space and the name of a configuration.
const (
	searchVector = "vector"
	searchText   = "text"
)

// search has the form of the usual expression index, so that one serves.
func (d dialect) search(call *query.Call, args []sqlgen.Term) string {
	if len(args) > 2 || args[0].Stored == nil || args[0].Stored.Search == "" {
		return sqlgen.Declined
	}
	method, configuration := splitSearch(args[0].Stored.Search)
	var configured []string
	if configuration != "" {
		configured = []string{quoteText(configuration) + "::regconfig"}
	}
	vector := args[0].SQL
	if method != searchVector {
		vector = sqlgen.Function("to_tsvector", append(configured, cast(vector, catalog.String.Type()))...)
	}
	words := sqlgen.Function("websearch_to_tsquery", append(configured, args[1].SQL)...)
	if call.Op == query.OpRelevance {
		return sqlgen.Function("ts_rank", vector, words) + "::float8"
	}
	return sqlgen.Infix("@@", vector, words)
}

func splitSearch(search string) (method, configuration string) {
	method, configuration, _ = strings.Cut(search, " ")
	return method, configuration
}

// quoteText writes a name from the server's own catalog as a literal.
func quoteText(text string) string {
	return "E'" + strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(text) + "'"
}
