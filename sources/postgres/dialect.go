package postgres

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources/sqlgen"
)

const (
	// defaultCollation is the database's, under which only the same texts are equal.
	defaultCollation   = `"default"`
	codePointCollation = `"C"`
)

// dialect holds what a capture has learnt of the database.
type dialect struct {
	firstSchema string
	// folding is a collation that maps case letter by letter over all of Unicode, or "" if there is none.
	folding string
	utf8    bool
	// codePointDefault is set where the database's own collation is the order of code points.
	codePointDefault bool
	// natives has the types that columns are compared as.
	natives map[string]nativeType
	// asBytes tests text for equality in UTF-8, since a value has a character that the database's encoding lacks.
	asBytes bool
	// largeSets asks for tests of membership that hash their set.
	largeSets bool
}

// Traits implements sqlgen.Limited.
func (dialect) Traits() sqlgen.Traits {
	return sqlgen.Traits{Windows: true, Collects: true, Intervals: true, Values: true}
}

func (d dialect) Table(def *catalog.TableDef) string {
	schema := def.Name.Schema
	if schema == "" {
		schema = d.firstSchema
	}
	return d.Quote(schema) + "." + d.Quote(def.Name.Name)
}

func (dialect) Quote(name string) string { return sqlgen.QuoteIdentifier(name) }

func (dialect) Placeholder(n int) string { return "$" + strconv.Itoa(n) }

func (d dialect) Typed(sql string, t catalog.Type) string {
	if d.asBytes && t.Is(catalog.String) {
		return fromBytes + sql + "::bytea, 'UTF8')"
	}
	return cast(sql, t)
}

func cast(sql string, t catalog.Type) string { return sql + "::" + typeName(t) }

func collate(sql, collation string) string { return "(" + sql + " COLLATE " + collation + ")" }

func (d dialect) Form(t sqlgen.Term, use sqlgen.Use) string {
	if t.ComparedAs(use) != "" {
		return d.native(t, use)
	}
	if use == sqlgen.Output && t.Type.Is(catalog.Interval) {
		return sqlgen.Declined // its text depends on the server's IntervalStyle
	}
	r, sql := parseReading(t.Reading()), t.SQL
	switch {
	case t.Stored != nil && t.Stored.ComparedAs != "":
		sql = asText(sql, t.Stored.ComparedAs, t.Type)
	case r.method == readPlain, r.method == readSmall && use != sqlgen.Operand, r.method == readJSON && use == sqlgen.Output:
	case r.method == readReal:
		sql = cast(cast(sql, catalog.Type{Kind: catalog.String, List: t.Type.List}), t.Type)
	default:
		sql = cast(sql, t.Type)
	}
	switch {
	case t.Type.Kind != catalog.String:
	case use == sqlgen.SortedByCodePoint && !d.utf8:
		return sqlgen.Declined
	case use == sqlgen.SortedByCodePoint:
		return collate(sql, codePointCollation)
	case use == sqlgen.Operand && r.collation != "", (use == sqlgen.Equated || use == sqlgen.Grouped) && r.loose:
		sql = collate(sql, defaultCollation)
	case use == sqlgen.Keyed && t.As.Padded:
		return d.collated(t, sql+"::bpchar")
	case t.As != nil && (use == sqlgen.Sorted || use == sqlgen.Keyed):
		return d.collated(t, sql)
	}
	if d.asBytes && use == sqlgen.Equated && t.Type.Is(catalog.String) {
		return toBytes(sql)
	}
	return sql
}

// collated gives the SQL of a text the collation that it is compared by, unless it has that already.
// A parameter takes on that of the other operand.
func (d dialect) collated(t sqlgen.Term, sql string) string {
	wanted := string(t.As.Collation)
	switch {
	case t.Stored != nil && t.Stored.Collation == t.As.Collation, t.Given:
		return sql
	case t.Stored == nil && (wanted == defaultCollation || wanted == "" && d.codePointDefault):
		return sql
	}
	return collate(sql, cmp.Or(wanted, codePointCollation))
}

// collationsClash reports whether PostgreSQL would refuse to choose between the collations of terms.
func collationsClash(terms []sqlgen.Term) bool {
	first := ""
	for _, term := range terms {
		switch collation := parseReading(term.Reading()).collation; {
		case first == "":
			first = collation
		case collation != "" && collation != first:
			return true
		}
	}
	return false
}

// indexedType is the type whose equality the index on a column serves, where the exact form of the
// column is another. Texts that are the same are equal in that type too.
func indexedType(t sqlgen.Term) (name string, ok bool) {
	switch r := parseReading(t.Reading()); {
	case t.Type.List, t.ComparedAs(sqlgen.Equated) != "":
	case r.method == readPadded:
		return "bpchar", true
	case r.method == readCaseless:
		return t.Stored.Native, t.Stored.Native == "citext" // else it is a domain, or off the search path
	case r.method == readPlain && r.loose:
		return "text", true
	}
	return "", false
}

func (d dialect) Hint(call *query.Call, args []sqlgen.Term) string {
	if call.Op != query.OpEq || collationsClash(args) || d.asBytes {
		return ""
	}
	for i, column := range args {
		if name, ok := indexedType(column); ok {
			other := args[1-i]
			if other.Stored != nil && parseReading(column.Reading()).loose {
				return "" // the server can fail a merge join on one pair of columns under two collations
			}
			if otherName, ok := indexedType(other); ok && otherName == name {
				return sqlgen.Infix(query.OpEq, column.SQL, other.SQL)
			}
			if other.Stored == nil || other.Reading() == readPlain {
				return sqlgen.Infix(query.OpEq, column.SQL, other.SQL+"::"+name)
			}
		}
	}
	return ""
}

func (d dialect) In(test sqlgen.Membership) string {
	keys := sqlgen.Forms(d, test.Keys, sqlgen.Equated)
	arrays := make([]string, len(keys))
	var hints string
	for i, set := range test.Sets {
		key := test.Keys[i]
		switch {
		case set.Type().List:
			return sqlgen.Declined
		case key.ComparedAs(sqlgen.Equated) != "":
			arrays[i] = d.natives[key.As.ComparedAs].array(test.BindAs(set, key.As))
		case d.asBytes && key.Type.Is(catalog.String):
			arrays[i] = test.Bind(set) + "::bytea[]"
		default:
			arrays[i] = cast(test.Bind(set), catalog.Type{Kind: set.Type().Kind, List: true})
		}
		if name, ok := indexedType(key); ok && test.Filters && !d.asBytes {
			hints += d.member(key.SQL, arrays[i]+"::"+name+"[]", true) + " AND "
		}
	}
	if slices.ContainsFunc(test.Keys, func(key sqlgen.Term) bool { return key.ComparedAs(sqlgen.Equated) != "" }) {
		return hints + d.nativeIn(test, keys, arrays)
	}
	if len(keys) > 1 {
		return hints + "(" + sqlgen.Function("", keys...) + " IN (SELECT * FROM " + sqlgen.Function("unnest", arrays...) + "))"
	}
	if d.largeSets && !test.Filters && test.Keys[0].Type.Integer() {
		// ANY hashes only where both sides have one type.
		return d.member(keys[0]+"::int8", arrays[0]+"::int8[]", false)
	}
	if !d.largeSets && test.Keys[0].Type.Is(catalog.Int, catalog.BigInt, catalog.UUID) && !strings.HasPrefix(arrays[0], "ARRAY(") {
		// Shown a short array, the server would plan again for every run, which costs more than the run.
		arrays[0] = "(SELECT " + arrays[0] + ")::" + arrays[0][strings.LastIndex(arrays[0], "::")+2:]
	}
	return hints + d.member(keys[0], arrays[0], test.Filters)
}

// member lets the planner join with a large set where it can, and so choose between an index and a hash.
func (d dialect) member(key, array string, filters bool) string {
	if d.largeSets && filters {
		return "(" + key + " IN (SELECT unnest(" + array + ")))"
	}
	return "(" + key + " = ANY(" + array + "))"
}

func (d dialect) Aggregate(call query.AggregateCall, arg sqlgen.Term) string {
	if call.Func == query.Min || call.Func == query.Max {
		return d.extreme(call, arg)
	}
	sql := d.Form(arg, sqlgen.Operand)
	if call.Distinct {
		sql = "DISTINCT " + sql
	}
	sql = sqlgen.Function(string(call.Func), sql)
	if call.Func == query.Sum && arg.Type.Is(catalog.BigInt) {
		return cast(sql, call.Of)
	}
	return sql
}

// extreme is min or max, which PostgreSQL lacks for some types that it can sort.
func (d dialect) extreme(call query.AggregateCall, arg sqlgen.Term) string {
	name, sql := string(call.Func), d.Form(arg, sqlgen.Ordering(call.CodePoint))
	switch {
	case !arg.Type.Ordered():
		return sqlgen.Declined
	case arg.ComparedAs(sqlgen.Ordering(call.CodePoint)) != "":
		return d.nativeExtreme(call.Func, arg)
	case arg.Type.Is(catalog.Boolean):
		return sqlgen.Function(name, sql+"::int4") + "::bool"
	case arg.Type.Is(catalog.UUID, catalog.Bytes):
		return cast(sqlgen.Function(name, collate(sql+"::text", codePointCollation)), arg.Type)
	}
	return uncollated(sqlgen.Function(name, sql), call.CodePoint, arg)
}

// uncollated takes from a result the collation by which it was chosen from among args.
func uncollated(sql string, codePoint bool, args ...sqlgen.Term) string {
	collated := func(t sqlgen.Term) bool {
		return strings.Contains(t.Reading(), collateMark) || t.As != nil && t.As.Collation != defaultCollation
	}
	if args[0].Type.Kind == catalog.String && (codePoint || slices.ContainsFunc(args, collated)) {
		return collate(sql, defaultCollation)
	}
	return sql
}

func (dialect) SetOperator(op *query.SetOp) string {
	if op.All {
		return string(op.Kind) + " ALL"
	}
	return string(op.Kind)
}

func (dialect) Nulls(t sqlgen.Term, key query.SortKey) string {
	if t.NotNull || key.NullsFirst == key.Desc {
		return ""
	}
	return sqlgen.NullsClause(key)
}

func (dialect) Limit(count, offset string) (clause string) {
	if count != "" {
		clause = " LIMIT " + count
	}
	if offset != "" {
		clause += " OFFSET " + offset
	}
	return clause
}
