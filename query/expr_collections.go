package query

// Operators on JSON, with the meaning that jsonb gives them.
const (
	OpContains Op = "@>" // also of two lists
	OpHasKey   Op = "?"
	// OpHasAnyKey and OpHasAllKeys take a list of keys, and OpAtPath and OpWithoutPath one of steps.
	OpHasAnyKey   Op = "?|"
	OpHasAllKeys  Op = "?&"
	OpAtPath      Op = "#>"
	OpWithoutPath Op = "#-"
	// OpMember and OpWithout take a key or a position.
	OpMember  Op = "->"
	OpWithout Op = "jsonb -"
	OpMerge   Op = "jsonb ||"
	// OpJSONText is what ->> makes of the result of ->.
	OpJSONText   Op = "jsonb text"
	OpJSONType   Op = "jsonb_typeof"
	OpJSONLength Op = "jsonb_array_length"
	// OpPath reads a path as clients write it, and gives its steps.
	OpPath Op = "path"
)

// Operators on lists.
const (
	OpOverlaps    Op = "&&"
	OpAmong       Op = "= ANY"
	OpItem        Op = "[]" // a list, and a position from 1
	OpCardinality Op = "cardinality"
	OpJoinItems   Op = "array_to_string"
)

// Operators that look for something in text.
const (
	OpRegexp         Op = "~"
	OpCaselessRegexp Op = "~*"
	OpRegexpMatch    Op = "regexp_match"   // text, pattern, flags
	OpRegexpReplace  Op = "regexp_replace" // text, pattern, replacement, flags
	// OpSearch takes a stored column, words as people type them, and any further columns of the same full-text index.
	// OpRelevance takes the same, and gives a Float that is greater for a better match.
	OpSearch    Op = "search"
	OpRelevance Op = "relevance"
	// OpValidRegexp and OpValidSearch give their operand, which must be what they say.
	OpValidRegexp Op = "valid regexp"
	OpValidSearch Op = "valid search"
)
