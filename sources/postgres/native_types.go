package postgres

import (
	"cmp"
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources/sqlgen"
)

// A type that qis does not know is served as its text, and compared by the server, with the operators of the type's own index.
// Those are named with their schema: off the search path, `=` on citext would quietly be that of text.

// nativeType is what a statement needs to compare the values of one type.
type nativeType struct {
	// name is empty where the account may not use the type's schema.
	name string
	// operators lacks those that the type does not have.
	operators map[query.Op]string
	// extremes is the schema of its min and max, if it has them.
	extremes string
	isRange  bool
}

// typeFacts is what the catalog says of a type.
type typeFacts struct {
	nativeType
	title, plainName string
	// kind is pg_type.typtype.
	kind string
	// parts are the types of an array's elements, or of a composite's fields.
	parts []uint32
}

// nativeTypesQuery takes `=`, min and max only from the type's own schema, since any user may define them in another.
const nativeTypesQuery = `SELECT t.oid, format_type(t.oid, NULL), t.typname, t.typtype,
		CASE WHEN has_schema_privilege(t.typnamespace, 'USAGE') THEN t.typnamespace::regnamespace || '.' || quote_ident(t.typname) END,
		ARRAY(SELECT CASE WHEN has_schema_privilege(o.oprnamespace, 'USAGE') THEN o.oprnamespace::regnamespace || '.' || o.oprname END
			FROM (SELECT c.opcfamily, c.opcintype FROM pg_catalog.pg_opclass c JOIN pg_catalog.pg_am m ON m.oid = c.opcmethod
				WHERE m.amname = 'btree' AND c.opcdefault AND (c.opcintype = t.oid OR c.opcintype IN
					(SELECT casttarget FROM pg_catalog.pg_cast WHERE castsource = t.oid AND castmethod = 'b' AND castcontext = 'i'))
				ORDER BY c.opcintype = t.oid DESC LIMIT 1) class
			JOIN pg_catalog.pg_amop a ON a.amopfamily = class.opcfamily AND a.amoplefttype = class.opcintype AND a.amoprighttype = class.opcintype
			JOIN pg_catalog.pg_operator o ON o.oid = a.amopopr ORDER BY a.amopstrategy),
		t.typnamespace::regnamespace,
		EXISTS (SELECT FROM pg_catalog.pg_operator WHERE oprname = '=' AND oprleft = t.oid AND oprright = t.oid AND oprnamespace = t.typnamespace),
		EXISTS (SELECT FROM pg_catalog.pg_proc WHERE proname = 'min' AND prokind = 'a' AND proargtypes[0] = t.oid AND pronamespace = t.typnamespace),
		ARRAY(SELECT atttypid FROM pg_catalog.pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped)
	FROM pg_catalog.pg_type t WHERE t.oid = ANY($1::oid[])`

// strategies are the operators of a B-tree, in the order of their numbers.
var strategies = []query.Op{query.OpLt, query.OpLe, query.OpEq, query.OpGe, query.OpGt}

// spelledOneWay lists the types in which equal values have the same text. Any other is taken to be catalog.Comparison.Loose.
var spelledOneWay = strings.Fields(`inet cidr macaddr macaddr8 money bit varbit timetz tsvector pg_lsn name char oid tid xid xid8 cid
	int4range int8range daterange tsrange tstzrange int4multirange int8multirange datemultirange tsmultirange tstzmultirange ltree hstore`)

// typeCatalog holds the types of the columns that are read through a cast, and the types within those.
type typeCatalog struct {
	facts   map[uint32]*typeFacts
	derived map[uint32]derivedType
}

// readNativeTypes says of each column whose type qis does not know how it is compared.
func (c *capture) readNativeTypes(derived map[uint32]derivedType) {
	types := typeCatalog{map[uint32]*typeFacts{}, derived}
	var wanted []uint32
	for column := range c.allColumns {
		if types.isNative(column) {
			wanted = append(wanted, column.baseType)
		}
	}
	for len(wanted) > 0 {
		slices.Sort(wanted)
		asked := oidList(slices.Compact(wanted))
		wanted = nil
		c.each(nativeTypesQuery, asked, func(r row) { wanted = append(wanted, types.add(r).parts...) })
		wanted = slices.DeleteFunc(wanted, func(oid uint32) bool { return types.facts[oid] != nil })
	}
	c.dialect.natives = map[string]nativeType{}
	for column := range c.allColumns {
		if types.isNative(column) && c.err == nil {
			types.describe(column, c.dialect.natives)
		}
	}
}

// isNative leaves out lists of what qis can compare itself, among them labels.
func (types typeCatalog) isNative(column *column) bool {
	served := mapType(column.baseType, types.derived)
	if served.List {
		served = mapType(types.derived[column.baseType].element, types.derived)
		if column.Enum != "" || types.derived[column.baseType].element == 0 {
			return false
		}
	}
	return served.Is(catalog.String) && (served.method == readCast || served.method == readCaseless)
}

func (types typeCatalog) add(r row) *typeFacts {
	facts := &typeFacts{title: string(r[1]), plainName: string(r[2]), kind: string(r[3])}
	facts.name = string(r[4])
	facts.isRange = facts.kind == "r" || facts.kind == "m"
	facts.operators = map[query.Op]string{}
	operators, _ := scalar.Items(r[5])
	for i, operator := range operators {
		facts.operators[strategies[i]] = "OPERATOR(" + cmp.Or(string(operator), sqlgen.Declined) + ")"
	}
	if len(operators) == 0 && r.flag(7) {
		facts.operators[query.OpEq] = "OPERATOR(" + string(r[6]) + ".=)"
	}
	if r.flag(8) {
		facts.extremes = string(r[6])
	}
	fields, _ := scalar.Items(r[9])
	for _, field := range fields {
		facts.parts = append(facts.parts, baseOf(uint32(field.Int64()), types.derived))
	}
	if element := types.derived[r.number(0)].element; element != 0 {
		facts.parts = append(facts.parts, baseOf(element, types.derived))
	}
	types.facts[r.number(0)] = facts
	return facts
}

// sortable reports whether a type has an order. Enums, ranges, arrays and composites share operators that serve all of their kind.
func (types typeCatalog) sortable(oid uint32) bool {
	switch facts := types.facts[oid]; {
	case facts.operators[query.OpLt] != "", facts.kind == "e", facts.isRange:
		return true
	default:
		return len(facts.parts) > 0 && !slices.ContainsFunc(facts.parts, func(part uint32) bool { return !types.sortable(part) })
	}
}

func (types typeCatalog) loose(oid uint32) bool {
	facts := types.facts[oid]
	if element := types.derived[oid].element; element != 0 {
		return types.loose(baseOf(element, types.derived))
	}
	hasEquality := len(facts.operators) > 0 || types.sortable(oid)
	return facts.kind != "e" && hasEquality && !slices.Contains(spelledOneWay, facts.plainName)
}

func (types typeCatalog) describe(column *column, natives map[string]nativeType) {
	facts := types.facts[column.baseType]
	sortable := types.sortable(column.baseType)
	if column.Type.List && !sortable {
		return // its items are compared as text
	}
	if sortable && len(facts.operators) == 0 {
		for _, op := range strategies {
			facts.operators[op] = "OPERATOR(pg_catalog." + string(op) + ")"
		}
	}
	if facts.kind == "e" || facts.plainName == "cidr" {
		facts.extremes = "pg_catalog"
	}
	column.ComparedAs = facts.title
	if facts.plainName == catalog.Caseless {
		column.ComparedAs = catalog.Caseless
	}
	column.Unordered = !sortable
	column.Loose = types.loose(column.baseType)
	natives[column.ComparedAs] = facts.nativeType
}
